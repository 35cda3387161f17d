//! `solve pack`.

use std::path::PathBuf;
use std::{env, fs};

use puzzle_solve::{Error, Instances, Puzzle};
use serde_json::json;

use super::Exit;
use super::console::Console;
use super::saving::Target;

/// Where the player's page has no puzzle yet.
const GAP: &str = r#"<script id="source" type="application/json">null"#;
const MOST_LEVELS: usize = 1000;

#[derive(clap::Args)]
pub struct PackArgs {
    /// A puzzle file, ending in .toml or .ron, or a PuzzleScript game, ending in .txt
    file: PathBuf,
    /// The levels, as the file's [input] says [default: the file's own]
    #[arg(long, value_name = "PATH")]
    input: Option<PathBuf>,
    /// The page to write; - is standard output
    #[arg(long, value_name = "PATH")]
    html: PathBuf,
}

pub fn run(args: &PackArgs, console: &mut Console) -> Result<Exit, Exit> {
    let read = Vec::from_iter(args.input.iter().chain([&args.file]).cloned());
    let target = Target::new(&args.html, &read, console)?;
    let data = match &args.input {
        Some(path) => fs::read(path).map_err(|error| console.cannot("read", path, &error))?,
        None => Vec::new(),
    };
    let (text, levels) = checked(args, &data).map_err(|error| console.fail(&error))?;
    if levels > MOST_LEVELS {
        return Err(console.complain("solve::limit", "a pack has a limit of 1,000 levels", None));
    }
    let player = player().and_then(|it| fs::read_to_string(it).ok()).filter(|it| it.contains(GAP));
    let Some(player) = player else {
        let help = "the wheel and the release archive have it; in a checkout, run `npm run site` \
            and set SOLVE_PLAYER to target/playground/player.html";
        return Err(console.complain(
            "solve::usage",
            "the player is not installed",
            Some(help.into()),
        ));
    };
    let name = args.file.with_extension("toml");
    let source = json!({
        "name": name.file_name().map(|it| it.to_string_lossy()), "text": text, "start": "",
        "data": encoding_rs::UTF_8.decode(&data).0,
    });
    // Within a script element, only a `<` can end the text.
    let filled = GAP.replace("null", &source.to_string().replace('<', r"\u003c"));
    target.write(&player.replacen(GAP, &filled, 1), console).map(|()| Exit::Success)
}

/// The file as TOML, and the number of levels, each of which can be drawn.
fn checked(args: &PackArgs, data: &[u8]) -> Result<(String, usize), Error> {
    let puzzle = Puzzle::load(&args.file)?;
    let levels = match &args.input {
        Some(path) => puzzle.instances(&path.display().to_string(), data)?,
        None => Instances::from(puzzle.clone()),
    };
    let mut count = 0;
    for level in levels.take(MOST_LEVELS + 1) {
        count += level?.to_svg().map(|_| 1)?;
    }
    Ok((puzzle.to_toml()?, count))
}

/// The page with the solver in it. It takes another toolchain to build, so it lies beside the program.
fn player() -> Option<PathBuf> {
    let beside = || Some(env::current_exe().ok()?.parent()?.join("../share/solve/player.html"));
    env::var_os("SOLVE_PLAYER").map(PathBuf::from).or_else(beside)
}
