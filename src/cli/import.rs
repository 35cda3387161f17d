//! `solve import`.

use std::path::PathBuf;

use puzzle_solve::Puzzle;

use super::Exit;
use super::console::Console;

#[derive(clap::Args)]
pub struct ImportArgs {
    /// A PuzzleScript game, ending in .txt, or a puzzle file in RON
    file: PathBuf,
}

pub fn run(args: &ImportArgs, console: &mut Console) -> Result<Exit, Exit> {
    let text = Puzzle::load(&args.file).and_then(|puzzle| puzzle.to_toml());
    let text = text.map_err(|error| console.fail(&error))?;
    console.print(&text);
    Ok(Exit::Success)
}
