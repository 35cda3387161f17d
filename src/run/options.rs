//! What a caller chooses, and what it is told while it waits.

use std::fmt;

use super::Amount;
use crate::search::{Limits, Stats};
use crate::source::Diagnostic;

/// How to solve a puzzle. The default is what the file says, on native code.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct Options {
    /// Replaces the file's `[search] heuristic`.
    pub heuristic: Option<String>,
    /// Replaces the file's `[search] algorithm`.
    pub algorithm: Option<Algorithm>,
    /// What runs the rules.
    pub backend: Backend,
    /// When to give up.
    pub limits: Limits,
}

/// A way to search.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Algorithm {
    /// A*: cheapest first, counting the heuristic's estimate.
    #[default]
    AStar,
    /// Cheapest first, with no heuristic.
    Dijkstra,
}

impl Algorithm {
    /// Every algorithm.
    pub const ALL: &[Algorithm] = &[Algorithm::AStar, Algorithm::Dijkstra];

    /// Its name in a puzzle file and on the command line.
    pub fn name(self) -> &'static str {
        match self {
            Algorithm::AStar => "astar",
            Algorithm::Dijkstra => "dijkstra",
        }
    }

    /// The algorithm of this name, in any letter case.
    pub fn named(name: &str) -> Option<Algorithm> {
        let name = name.to_lowercase().replace('*', "star").replace('_', "-");
        Algorithm::ALL.iter().copied().find(|algorithm| algorithm.name() == name)
    }
}

/// What runs the rules. Both give the same answers and the same counts.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Backend {
    /// Machine code made at load time. Where none can be made, the interpreter stands in.
    #[default]
    Native,
    /// The plain evaluator.
    Interpreter,
}

impl fmt::Display for Algorithm {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self.name())
    }
}

impl fmt::Display for Backend {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            Backend::Native => "native",
            Backend::Interpreter => "interpreter",
        })
    }
}

/// Something that happens during [`Puzzle::solve_with`](super::Puzzle::solve_with).
#[derive(Debug)]
#[non_exhaustive]
pub enum Event<'a> {
    /// Something looks wrong, but the run goes on. The outcome lists these too.
    Warning(&'a Diagnostic),
    /// Sent many times a second while searching.
    Progress(Progress),
}

/// How far a search has got.
#[derive(Debug, Clone, Copy)]
#[non_exhaustive]
pub struct Progress {
    /// No solution costs less, unless the heuristic overestimates.
    pub lower_bound: Amount,
    /// The work so far.
    pub stats: Stats,
}
