//! `solve verify FILE SOLUTION`.

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};

use puzzle_solve::search::Status;
use puzzle_solve::study::{Saved, Verification};
use puzzle_solve::{Error, Puzzle};

use super::Exit;
use super::args::{InstanceArgs, LimitArgs};
use super::console::Console;
use super::session::{Session, exit_for, instances};

#[derive(clap::Args)]
pub struct VerifyArgs {
    /// A puzzle file, ending in .toml or .ron, or a PuzzleScript game, ending in .txt
    file: PathBuf,
    /// Saved --json output, or the moves' names on lines or between commas; - is standard input
    solution: PathBuf,
    /// Also search, and exit with 1 if there is a cheaper solution
    #[arg(long)]
    cheapest: bool,
    /// Read instances as the file's [input] says, one for each saved solution
    #[arg(long, value_name = "PATH")]
    input: Option<PathBuf>,
    /// Print one JSON object for each solution, each on one line
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    instance: InstanceArgs,
    #[command(flatten)]
    limits: LimitArgs,
}

pub fn run(args: &VerifyArgs, console: &mut Console) -> Result<Exit, Exit> {
    let puzzle = args.instance.load(&args.file).map_err(|error| console.fail(&error))?;
    if args.input.as_ref().is_some_and(|it| it == Path::new("-") && *it == args.solution) {
        let message = "the solution and the input cannot both be standard input";
        return Err(console.complain("solve::usage", message, None));
    }
    let solutions = read(&args.solution, console)?;
    let puzzles: Vec<_> = match &args.input {
        Some(input) => instances(puzzle, Some(input), console)?
            .collect::<Result<_, _>>()
            .map_err(|it| console.fail(&it))?,
        None => solutions.iter().map(|it| with_level_of(&puzzle, it)).collect(),
    };
    if puzzles.len() != solutions.len() {
        let message = format!(
            "the instances number {}, and the solutions {}",
            puzzles.len(),
            solutions.len()
        );
        return Err(console.complain(
            "solve::usage",
            &message,
            Some("give one solution for each instance".into()),
        ));
    }
    let mut exit = Exit::Success;
    for (puzzle, saved) in puzzles.iter().zip(&solutions) {
        exit =
            exit.max(verify(puzzle, saved, args, console).unwrap_or_else(|it| console.fail(&it)));
        if exit == Exit::Interrupted {
            break;
        }
    }
    Ok(exit)
}

/// A solution is for the level that it names, unless `--instance` has chosen one.
fn with_level_of(puzzle: &Puzzle, saved: &Saved) -> Puzzle {
    let mut puzzle = puzzle.clone();
    if let Some(number) = saved.instance().filter(|_| puzzle.level_count() > 1) {
        puzzle.select(number..=number);
    }
    puzzle
}

fn read(path: &Path, console: &mut Console) -> Result<Vec<Saved>, Exit> {
    let name = path.display().to_string();
    let solutions = match name.as_str() {
        "-" => Saved::read("standard input", io::stdin().lock()),
        _ => Saved::read(
            &name,
            File::open(path).map_err(|error| console.cannot("read", path, &error))?,
        ),
    };
    solutions.map_err(|error| console.fail(&error))
}

fn verify(
    puzzle: &Puzzle,
    saved: &Saved,
    args: &VerifyArgs,
    console: &mut Console,
) -> Result<Exit, Error> {
    let checked = puzzle.verify(saved)?;
    checked.warnings.iter().chain(&checked.flaw).for_each(|it| console.show(it));
    console.print(&if args.json { checked.to_json() + "\n" } else { checked.to_text() });
    match checked.flaw {
        Some(_) => Ok(Exit::Negative),
        None if args.cheapest => compare(puzzle, &checked, args, console),
        None => Ok(Exit::Success),
    }
}

fn compare(
    puzzle: &Puzzle,
    checked: &Verification,
    args: &VerifyArgs,
    console: &mut Console,
) -> Result<Exit, Error> {
    let session = Session::new(args.limits.options());
    let best = puzzle.solve_surely(&session.options, &mut |event| console.observe(event))?;
    let (text, exit) = match best.cost {
        Some(cost) if cost < checked.cost => {
            (format!("A cheaper solution costs {cost}.\n"), Exit::Negative)
        }
        _ if best.status == Status::Solved && best.cost == Some(checked.cost) => {
            (best.qualification() + "\n", Exit::Success)
        }
        _ => (
            "The search could not tell whether there is a cheaper one.\n".to_owned(),
            exit_for(best.status).max(Exit::Limit),
        ),
    };
    if args.json {
        console.note(&text)
    } else {
        console.print(&text)
    }
    Ok(exit)
}
