//! `solve test PATH...`.

use std::path::{Path, PathBuf};

use puzzle_solve::study::Verdict;
use puzzle_solve::{Optimal, Puzzle};
use walkdir::{DirEntry, WalkDir};

use super::Exit;
use super::args::LimitArgs;
use super::console::{Console, plain};
use super::session::{Session, exit_for};

#[derive(clap::Args)]
pub struct TestArgs {
    /// Puzzle files, or folders to look for them in
    #[arg(value_name = "PATH", required = true)]
    paths: Vec<PathBuf>,
    #[command(flatten)]
    limits: LimitArgs,
}

pub fn run(args: &TestArgs, console: &mut Console) -> Result<Exit, Exit> {
    let (session, mut exits) = (Session::new(args.limits.options()), Vec::new());
    for entry in args.paths.iter().flat_map(|path| puzzle_files(path)) {
        match entry {
            Ok(file) => exits.extend(test_file(&file, &session, console)),
            Err((path, error)) => exits.push(console.cannot("read", &path, &error)),
        }
        if session.was_interrupted() {
            return Err(Exit::Interrupted);
        }
    }
    let Some(&worst) = exits.iter().max() else {
        let help = "add an entry such as `[[tests]]` with `cost = 7` to a puzzle file";
        return Err(console.complain(
            "solve::usage",
            "there are no tests to run",
            Some(help.into()),
        ));
    };
    let count = |exit| exits.iter().filter(|&&it| it == exit).count();
    let mut summary = format!("{} passed, {} failed", count(Exit::Success), count(Exit::Negative));
    for (exit, what) in [(Exit::Limit, "stopped by a limit"), (Exit::BadInput, "could not run")] {
        if count(exit) > 0 {
            summary += &format!(", {} {what}", count(exit));
        }
    }
    console.print(&format!("\n{summary}.\n"));
    Ok(worst)
}

/// The path itself, or the puzzle files below it, in the order of their names.
fn puzzle_files(path: &Path) -> impl Iterator<Item = Result<PathBuf, (PathBuf, std::io::Error)>> {
    let is_visible =
        |it: &DirEntry| it.depth() == 0 || !it.file_name().to_string_lossy().starts_with('.');
    let entries = WalkDir::new(path).sort_by_file_name().into_iter().filter_entry(is_visible);
    entries.filter_map(move |entry| match entry {
        Ok(entry) if entry.path().is_dir() || (entry.depth() > 0 && !is_puzzle(entry.path())) => {
            None
        }
        Ok(entry) => Some(Ok(entry.into_path())),
        Err(error) => {
            let at = error.path().unwrap_or(path).to_owned();
            Some(Err((at, error.into_io_error()?)))
        }
    })
}

/// A folder may hold other TOML, such as `Cargo.toml`. Every puzzle has a state and a goal.
fn is_puzzle(path: &Path) -> bool {
    let is_named_so = path
        .extension()
        .is_some_and(|it| it.eq_ignore_ascii_case("toml") || it.eq_ignore_ascii_case("ron"));
    let speaks_of_one = |bytes: Vec<u8>| {
        let text = encoding_rs::UTF_8.decode(&bytes).0;
        let has = |key| text.split(|c: char| !c.is_alphanumeric()).any(|word| word == key);
        text.contains("[[tests]]") || (has("state") && has("goal"))
    };
    is_named_so && path.is_file() && std::fs::read(path).map_or(true, speaks_of_one)
}

/// An exit code for each test.
fn test_file(file: &Path, session: &Session, console: &mut Console) -> Vec<Exit> {
    let name = plain(&file.display().to_string());
    let puzzle = match Puzzle::load(file) {
        Ok(puzzle) => puzzle,
        Err(error) => return vec![console.fail(&error)],
    };
    if puzzle.tests().len() == 0 {
        console.print(&format!("{name}: no tests\n"));
    }
    let tests = puzzle.tests().take_while(|_| !session.was_interrupted());
    let exits = tests.map(|test| {
        let (word, exit) = match test.run(&session.options, |event| console.observe(event)) {
            Ok(Verdict::Passed(Optimal::Proved)) => ("ok", Exit::Success),
            Ok(Verdict::Passed(_)) => ("ok, if the heuristic never overestimates", Exit::Success),
            Ok(Verdict::Failed(failure)) => {
                console.show(&failure);
                ("FAILED", Exit::Negative)
            }
            Ok(Verdict::Stopped(status)) => ("stopped", exit_for(status)),
            Ok(_) => ("unknown", Exit::BadInput),
            Err(error) => ("ERROR", console.fail(&error)),
        };
        console.print(&format!("{name}: {} ... {word}\n", plain(&test.name())));
        exit
    });
    exits.collect()
}
