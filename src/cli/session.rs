//! What the commands that search have in common: reading instances, and heeding Ctrl-C.

use std::io;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use puzzle_solve::search::Status;
use puzzle_solve::{Error, Event, Instances, Options, Outcome, Puzzle};

use super::console::Console;
use super::{Exit, allocator, signals};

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

pub struct Session {
    pub options: Options,
    interrupt: Arc<AtomicBool>,
}

impl Session {
    pub fn new(mut options: Options) -> Session {
        if options.limits.memory.is_some() {
            allocator::return_large_blocks();
        }
        let interrupt = signals::interrupt(options.checkpoint.is_some());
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
