//! The command line: what was asked for, and which exit code it ends with.
//!
//! It is in the library so that the program and the Python wheel can share it. It is no part of the
//! public API, and may change in any release.

// It is written as an outside program must be, for which the library's types are not exhaustive.
#![allow(unreachable_patterns, clippy::field_reassign_with_default)]

mod allocator;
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
mod import;
mod keywords;
mod lsp;
mod manual;
mod pack;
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

use std::ffi::OsString;
use std::process::ExitCode;

use clap::{CommandFactory, Parser};

use command::{Args, Command};
use console::Console;
pub use gallery::{built_in, built_in_names};
pub use keywords::options;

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

/// The definition of every command and option.
pub fn definition() -> clap::Command {
    Args::command()
}

/// The first of the `arguments` is the program's name.
pub fn run(arguments: impl IntoIterator<Item = OsString>) -> Exit {
    let args = Args::parse_from(arguments);
    signals::survive_size_limit();
    let mut console = Console::new();
    let exit = match args.command {
        None => solve::run(&args.solve, &mut console),
        Some(Command::Check(args)) => check::run(&args, &mut console),
        Some(Command::Compare(args)) => compare::run(&args, &mut console),
        Some(Command::Tool(tool)) => tool.run(definition, &mut console),
        Some(Command::List) => gallery::list(&mut console),
        Some(Command::New(args)) => gallery::copy(&args, &mut console),
        Some(Command::Schema) => {
            console.print(&puzzle_solve::schema());
            Exit::Success
        }
    };
    if console.has_lost_output() { exit.max(Exit::BadInput) } else { exit }
}
