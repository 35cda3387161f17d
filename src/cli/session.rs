//! What the commands that search have in common: reading instances, and heeding Ctrl-C.

use std::io;
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, LazyLock};

use puzzle_solve::search::Status;
use puzzle_solve::{Error, Event, Instances, Options, Outcome, Puzzle};

use super::Exit;
use super::console::Console;

/// The instances in the `input`, or else the puzzle as it is.
pub fn instances(
    puzzle: Puzzle,
    input: Option<&Path>,
    console: &mut Console,
) -> Result<Instances, Exit> {
    let instances = match input {
        None => Ok(puzzle.into()),
        Some(path) if path == Path::new("-") => {
            puzzle.instances("standard input", io::stdin().lock())
        }
        Some(path) => puzzle.instances_in(path),
    };
    instances.map_err(|error| console.fail(&error))
}

pub fn exit_for(status: Status) -> Exit {
    match status {
        Status::Solved => Exit::Success,
        Status::Unsolvable => Exit::Negative,
        Status::Interrupted => Exit::Interrupted,
        _ => Exit::Limit,
    }
}

/// The first Ctrl-C asks the search to stop and report. The second ends the program.
static INTERRUPT: LazyLock<Arc<AtomicBool>> = LazyLock::new(|| {
    let _ends_the_program_if_not_caught = ctrlc::set_handler(|| {
        if INTERRUPT.swap(true, Ordering::Relaxed) {
            std::process::exit(Exit::Interrupted as i32);
        }
    });
    Arc::default()
});

pub struct Session {
    pub options: Options,
    interrupt: Arc<AtomicBool>,
}

impl Session {
    pub fn new(mut options: Options) -> Session {
        let interrupt = Arc::clone(&INTERRUPT);
        options.limits.interrupt = Some(Arc::clone(&interrupt));
        Session { options, interrupt }
    }

    pub fn was_interrupted(&self) -> bool {
        self.interrupt.load(Ordering::Relaxed)
    }

    pub fn solve(
        &self,
        puzzle: &Puzzle,
        console: &mut Console,
        shows_improvements: bool,
    ) -> Result<Outcome, Error> {
        let outcome = puzzle.solve_with(&self.options, |event| match event {
            Event::Solution(cost, steps) if shows_improvements => {
                console.print(&format!(
                    "Found a solution of cost {cost} and length {}.\n",
                    steps.len()
                ));
            }
            event => console.observe(event),
        });
        console.clear_progress();
        outcome
    }
}
