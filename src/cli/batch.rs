//! Solves one instance after another, and prints each result as it comes.

use super::Exit;
use super::args::SolveArgs;
use super::console::Console;
use super::session::{Instances, Session, exit_for};

pub fn solve_all(puzzles: Instances, args: &SolveArgs, console: &mut Console) -> Exit {
    let (session, is_text) = (Session::new(args.options()), !args.json && args.print.is_none());
    let mut exit = Exit::Success;
    for (index, puzzle) in puzzles.enumerate() {
        exit = exit.max(match puzzle.and_then(|puzzle| session.solve(&puzzle, console, is_text)) {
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
        });
        if exit == Exit::Interrupted || !console.is_open() {
            break;
        }
    }
    if session.was_interrupted() { Exit::Interrupted } else { exit }
}
