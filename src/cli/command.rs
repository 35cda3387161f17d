//! The program's subcommands.

use clap::{Parser, Subcommand};

use super::args::{CheckArgs, CompareArgs, SolveArgs};

const EXIT_CODES: &str = "Exit codes: 0 solved, 1 unsolvable, 2 bad file, data or usage, \
    3 stopped by a limit, 130 interrupted. With several instances, the highest.";

/// Find a cheapest solution to a puzzle described in a TOML or RON file, or to a PuzzleScript game.
#[derive(Parser)]
#[command(name = "solve", version, after_help = EXIT_CODES, arg_required_else_help = true)]
#[command(
    args_conflicts_with_subcommands = true,
    subcommand_negates_reqs = true,
    args_override_self = true
)]
pub struct Args {
    #[command(subcommand)]
    pub command: Option<Command>,
    #[command(flatten)]
    pub solve: SolveArgs,
}

#[derive(Subcommand)]
pub enum Command {
    /// Load and lint puzzle files, without searching
    Check(CheckArgs),
    /// Run several heuristics and algorithms on the same instances
    Compare(CompareArgs),
    #[command(flatten)]
    Tool(super::tools::Tool),
    /// List the puzzles that are built in
    List,
    /// Copy a built-in puzzle to a new file
    New(super::gallery::NewArgs),
    /// Print the JSON Schema of a puzzle file
    Schema,
}
