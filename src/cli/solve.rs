//! `solve FILE`.

use std::fs::File;
use std::io;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use puzzle_solve::search::Status;
use puzzle_solve::{Error, Event, Instances, Options, Outcome, Puzzle};

use super::Exit;
use super::args::SolveArgs;
use super::console::Console;

pub fn run(args: &SolveArgs, console: &mut Console) -> Exit {
    let file = args.file.as_deref().expect("clap requires the file");
    let puzzle = match args.instance.load(file) {
        Ok(puzzle) => puzzle,
        Err(error) => return console.fail(&error),
    };
    let fields: Vec<_> = ["cost", "length"].into_iter().chain(puzzle.report_names()).collect();
    if let Some(field) = args.print.as_deref().filter(|field| !fields.contains(field)) {
        let help = format!("the fields are `{}`; add others in `[report]`", fields.join("`, `"));
        return console.complain(
            "solve::usage",
            &format!("there is no field `{field}` to print"),
            Some(help),
        );
    }
    match args.input.as_deref().map(|path| instances(&puzzle, path, console)) {
        None => solve_all([Ok(puzzle)].into_iter(), args, console),
        Some(Ok(instances)) => solve_all(instances, args, console),
        Some(Err(exit)) => exit,
    }
}

fn instances(puzzle: &Puzzle, path: &Path, console: &mut Console) -> Result<Instances, Exit> {
    let name = path.display().to_string();
    let instances = match name.as_str() {
        "-" => puzzle.instances("standard input", io::stdin().lock()),
        _ => match File::open(path) {
            Ok(file) => puzzle.instances(&name, file),
            Err(error) => {
                return Err(console.complain(
                    "solve::io",
                    &format!("cannot read `{name}`: {error}"),
                    None,
                ));
            }
        },
    };
    instances.map_err(|error| console.fail(&error))
}

fn solve_all(
    puzzles: impl Iterator<Item = Result<Puzzle, Error>>,
    args: &SolveArgs,
    console: &mut Console,
) -> Exit {
    let (mut options, interrupts) = (args.search.options(), Interrupts::catch());
    options.limits.interrupt = Some(Arc::clone(&interrupts.requested));
    let mut exit = Exit::Success;
    for (index, puzzle) in puzzles.enumerate() {
        exit = exit.max(
            match puzzle.and_then(|puzzle| solve(&puzzle, &options, &interrupts, console)) {
                Ok(outcome) => {
                    let text = match &args.print {
                        Some(field) => outcome.field(field).unwrap_or_default() + "\n",
                        None if args.json => outcome.to_json() + "\n",
                        None => "\n".repeat(index.min(1)) + &outcome.to_text(console.has_color()),
                    };
                    console.print(&text);
                    exit_for(outcome.status)
                }
                Err(error) => console.fail(&error),
            },
        );
        if interrupts.requested.load(Ordering::Relaxed) {
            return Exit::Interrupted;
        }
        if !console.is_open() {
            break;
        }
    }
    exit
}

fn solve(
    puzzle: &Puzzle,
    options: &Options,
    interrupts: &Interrupts,
    console: &mut Console,
) -> Result<Outcome, Error> {
    let outcome = puzzle.solve_with(options, |event| {
        if let Event::Progress(_) = event {
            interrupts.is_heeded.store(true, Ordering::Relaxed);
        }
        console.observe(event);
    });
    interrupts.is_heeded.store(false, Ordering::Relaxed);
    console.clear_progress();
    outcome
}

pub fn exit_for(status: Status) -> Exit {
    match status {
        Status::Solved => Exit::Success,
        Status::Unsolvable => Exit::Unsolvable,
        Status::Interrupted => Exit::Interrupted,
        _ => Exit::Limit,
    }
}

/// Ctrl-C asks a search to stop and report. At any other time, or a second time, it ends the program.
struct Interrupts {
    requested: Arc<AtomicBool>,
    /// Whether a search is running, and so will see the request.
    is_heeded: Arc<AtomicBool>,
}

impl Interrupts {
    fn catch() -> Interrupts {
        let (requested, is_heeded) =
            (Arc::new(AtomicBool::new(false)), Arc::new(AtomicBool::new(false)));
        let interrupts =
            Interrupts { requested: Arc::clone(&requested), is_heeded: Arc::clone(&is_heeded) };
        let _ends_the_program_if_not_caught = ctrlc::set_handler(move || {
            if requested.swap(true, Ordering::Relaxed) || !is_heeded.load(Ordering::Relaxed) {
                std::process::exit(Exit::Interrupted as i32);
            }
        });
        interrupts
    }
}
