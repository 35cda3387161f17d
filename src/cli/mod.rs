//! The command line: what was asked for, and which exit code it ends with.

mod args;
mod batch;
mod check;
mod checkpoint;
#[cfg_attr(not(feature = "cluster"), path = "no_cluster.rs")]
mod cluster;
mod command;
mod compare;
mod console;
mod explore;
mod gallery;
mod generate;
mod manual;
mod play;
mod saving;
mod session;
mod signals;
mod solve;
mod table;
mod test;
mod tools;
mod values;
mod verify;
mod views;

use std::process::ExitCode;

use clap::{CommandFactory, Parser};

use command::{Args, Command};
use console::Console;

/// With several instances or files, the highest wins.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Exit {
    Success = 0,
    /// The puzzle is unsolvable, or a heuristic failed its check.
    Negative = 1,
    BadInput = 2,
    Limit = 3,
    Interrupted = 130,
}

impl From<Exit> for ExitCode {
    fn from(exit: Exit) -> ExitCode {
        ExitCode::from(exit as u8)
    }
}

pub fn run() -> Exit {
    let args = Args::parse();
    let mut console = Console::new();
    let exit = match args.command {
        None => solve::run(&args.solve, &mut console),
        Some(Command::Check(args)) => check::run(&args, &mut console),
        Some(Command::Compare(args)) => compare::run(&args, &mut console),
        Some(Command::Tool(tool)) => tool.run(Args::command, &mut console),
        Some(Command::List) => gallery::list(&mut console),
        Some(Command::New(args)) => gallery::copy(&args, &mut console),
        Some(Command::Schema) => {
            console.print(&puzzle_solve::schema());
            Exit::Success
        }
    };
    if console.has_lost_output() { exit.max(Exit::BadInput) } else { exit }
}
