//! The commands that do something other than solve.

use clap::Subcommand;

use super::console::Console;
use super::{Exit, explore, generate, import, lsp, manual, pack, play, test, verify};

#[derive(Subcommand)]
pub enum Tool {
    /// Count the reachable states, the goals and the dead ends, and find the hardest starts
    #[command(
        after_help = "Exit codes: 0 complete, 2 bad file or usage, 3 stopped by a limit, 130 interrupted."
    )]
    Explore(explore::ExploreArgs),
    /// Invent clues or levels, or find starts whose cheapest solution has a given cost
    #[command(
        after_help = "Exit codes: 0 all made, 1 there are fewer, 2 bad file or usage, 3 stopped by a limit, 130 interrupted."
    )]
    Generate(Box<generate::GenerateArgs>),
    /// Try the rules by hand, with undo, hints, and the reason why a move is not legal
    Play(play::PlayArgs),
    /// Write a page on which anyone can play a puzzle's levels, with no network
    Pack(pack::PackArgs),
    /// Replay a saved solution, and report its cost or its first illegal move
    #[command(after_help = "Exit codes: 0 a legal path to a goal, 1 not one, 2 bad file or usage.")]
    Verify(verify::VerifyArgs),
    /// Run the [[tests]] in puzzle files
    #[command(
        after_help = "Exit codes: 0 all passed, 1 a test failed, 2 bad file or no tests, 3 stopped by a limit, 130 interrupted."
    )]
    Test(test::TestArgs),
    /// Print a PuzzleScript game as a TOML puzzle file
    Import(import::ImportArgs),
    /// Help an editor with puzzle files, as a language server on standard input and output
    Lsp(lsp::LspArgs),
    /// Print the completion script for a shell
    Completions(manual::CompletionsArgs),
    /// Print the man page, or write one for each command
    Man(manual::ManArgs),
}

impl Tool {
    /// `program` gives the definition of all the arguments.
    pub fn run(&self, program: fn() -> clap::Command, console: &mut Console) -> Exit {
        let (Ok(exit) | Err(exit)) = match self {
            Tool::Explore(args) => explore::run(args, console),
            Tool::Generate(args) => generate::run(args, console),
            Tool::Play(args) => play::run(args, console),
            Tool::Pack(args) => pack::run(args, console),
            Tool::Verify(args) => verify::run(args, console),
            Tool::Test(args) => test::run(args, console),
            Tool::Import(args) => import::run(args, console),
            Tool::Lsp(_) => lsp::run(console),
            Tool::Completions(args) => Ok(manual::completions(args, program(), console)),
            Tool::Man(args) => manual::man(args, program(), console),
        };
        exit
    }
}
