//! `solve generate FILE`.

use std::path::PathBuf;

use clap::ValueEnum;
use puzzle_solve::{Amount, Error, Optimal, Puzzle, State};

use super::Exit;
use super::args::{InstanceArgs, LimitArgs};
use super::console::Console;
use super::session::{Session, exit_for};

#[derive(clap::Args)]
pub struct GenerateArgs {
    /// A puzzle file, ending in .toml or .ron, or a PuzzleScript game, ending in .txt
    file: PathBuf,
    /// What a cheapest solution of each instance costs; not for a fill-in puzzle, whose givens are taken away
    #[arg(long, allow_negative_numbers = true)]
    cost: Option<Amount>,
    /// How many instances to make
    #[arg(long, value_name = "N", default_value_t = 1)]
    count: usize,
    /// The same seed gives the same instances [default: a random one]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// How to write them [default: input if the file's [input] can say them, or else set]
    #[arg(long, value_enum, ignore_case = true)]
    format: Option<Format>,
    /// Print one JSON object for each instance, each on one line
    #[arg(long, conflicts_with = "format")]
    json: bool,
    /// The heuristic for a space too large to explore whole [default: the file's own, or auto]
    #[arg(long, value_name = "NAME")]
    heuristic: Option<String>,
    #[command(flatten)]
    instance: InstanceArgs,
    #[command(flatten)]
    limits: LimitArgs,
}

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    /// Data for --input
    Input,
    /// A line of --set options for each instance
    Set,
}

pub fn run(args: &GenerateArgs, console: &mut Console) -> Result<Exit, Exit> {
    generate(args, console).map_err(|error| console.fail(&error))
}

fn generate(args: &GenerateArgs, console: &mut Console) -> Result<Exit, Error> {
    let puzzle = args.instance.load(&args.file)?;
    if let Some(Format::Input) = args.format {
        puzzle.data(&[])?;
    }
    let mut session = Session::new(args.limits.options());
    session.options.heuristic = args.heuristic.clone();
    let seed = args.seed.unwrap_or_else(|| fastrand::u64(..));
    let Some(cost) = args.cost else {
        let made =
            puzzle.generate_givens(args.count, seed, &session.options, |it| console.observe(it))?;
        let starts: Vec<_> = made.designs.iter().map(|it| it.start.clone()).collect();
        console.print(&match args.json {
            true => made.designs.iter().map(|it| it.to_json(&puzzle) + "\n").collect(),
            false => written(&starts, &puzzle, args)?,
        });
        for (number, design) in (1..).zip(&made.designs).filter(|_| !args.json) {
            console.note(&format!("Instance {number}: {}.\n", design.rating()));
        }
        let Some(shortfall) = &made.shortfall else { return Ok(Exit::Success) };
        console.show(shortfall);
        return Ok(made.cut_short.map_or(Exit::Negative, exit_for));
    };
    if puzzle.is_fill_in() {
        let help =
            "leave it out, and givens are taken away while the answer stays unique".to_owned();
        return Ok(console.complain(
            "solve::usage",
            "`--cost` is for puzzles with moves",
            Some(help),
        ));
    }
    let made =
        puzzle.generate(cost, args.count, seed, &session.options, |it| console.observe(it))?;
    console.print(&if args.json {
        made.to_json(&puzzle)
    } else {
        written(&made.starts, &puzzle, args)?
    });
    if made.optimal != Optimal::Proved {
        console.note(
            "These costs are the cheapest if the file's heuristic never overestimates (assumed).\n",
        );
    }
    let Some(shortfall) = &made.shortfall else { return Ok(Exit::Success) };
    console.show(shortfall);
    Ok(made.cut_short.map_or(Exit::Negative, exit_for))
}

fn written(starts: &[State], puzzle: &Puzzle, args: &GenerateArgs) -> Result<String, Error> {
    let options = || starts.iter().map(|start| puzzle.arguments(start) + "\n").collect();
    match args.format {
        Some(Format::Input) => puzzle.data(starts),
        Some(Format::Set) => Ok(options()),
        None => Ok(puzzle.data(starts).unwrap_or_else(|_| options())),
    }
}
