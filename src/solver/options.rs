//! What a caller chooses, and what it is told while it waits.

use std::fmt;
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::sync::LazyLock;

use super::{Amount, Step};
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
    /// For `weighted` and `anytime`, how many times the estimate counts. The default is 1.5.
    pub weight: Option<f64>,
    /// For `beam`, the states kept at each depth. The default is 1,000.
    pub width: Option<u64>,
    /// Whether to count the cheapest solutions.
    pub count: bool,
    /// Counts the cheapest solutions, and lists up to this many.
    pub list: Option<usize>,
    /// Whether an A* that reaches the memory limit goes on as IDA*.
    pub fallback: bool,
    /// Records the search for a [`Page`](crate::Page), a trace or a graph, with this many expansions in full.
    pub record: Option<usize>,
    /// What runs the rules.
    pub backend: Backend,
    /// When to give up.
    pub limits: Limits,
    /// A folder in which to keep pattern databases between runs. By default they are not kept.
    pub cache: Option<PathBuf>,
    /// The most bytes for pattern databases. The default is 1 GiB, and at most half of a memory limit.
    pub table_memory: Option<u64>,
    /// How many threads may work. The default is one for each core.
    pub threads: Option<NonZeroUsize>,
    /// How many other instances are being solved beside this one.
    pub(crate) neighbours: usize,
    /// The other processes that share the search.
    #[cfg(feature = "cluster")]
    pub cluster: Option<crate::Cluster>,
    /// Where the search saves itself.
    pub checkpoint: Option<crate::Checkpoint>,
}

impl Options {
    /// A memory limit is for the whole run, so one instance may need all of it.
    pub(crate) fn allows_side_by_side(&self) -> bool {
        self.limits.memory.is_none() && !self.has_ranks()
    }

    /// The threads that one search may use.
    pub(crate) fn team_size(&self) -> usize {
        (self.thread_count() / (self.neighbours + 1)).max(1)
    }

    pub(crate) fn thread_count(&self) -> usize {
        const MOST: usize = 1024;
        static CORES: LazyLock<Option<NonZeroUsize>> =
            LazyLock::new(|| std::thread::available_parallelism().ok());
        self.threads.or_else(|| *CORES).map_or(1, NonZeroUsize::get).min(MOST)
    }
}

/// A way to search.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Algorithm {
    /// A*: cheapest first, counting the heuristic's estimate.
    #[default]
    AStar,
    /// IDA*: the same answer in little memory, by searching again under a rising bound.
    IdaStar,
    /// Cheapest first, with no heuristic.
    Dijkstra,
    /// Fewest moves first. Optimal only if all moves cost the same.
    BreadthFirst,
    /// Newest first. Any solution will do.
    DepthFirst,
    /// Lowest estimate first.
    Greedy,
    /// A* with the estimate multiplied by [`Options::weight`], which bounds how much dearer its solution is.
    Weighted,
    /// Weighted A* that goes on finding better solutions until the last is a cheapest one.
    Anytime,
    /// Depth first, going on until no cheaper solution is left.
    BranchAndBound,
    /// Breadth first, keeping only [`Options::width`] states at each depth.
    Beam,
    /// Cheapest first from the start and from the goal, with no heuristic, until the two meet.
    Bidirectional,
}

impl Algorithm {
    /// Every algorithm.
    pub const ALL: &[Algorithm] = &[
        Algorithm::AStar,
        Algorithm::IdaStar,
        Algorithm::Dijkstra,
        Algorithm::BreadthFirst,
        Algorithm::DepthFirst,
        Algorithm::Greedy,
        Algorithm::Weighted,
        Algorithm::Anytime,
        Algorithm::BranchAndBound,
        Algorithm::Beam,
        Algorithm::Bidirectional,
    ];

    /// Its name in a puzzle file and on the command line.
    pub fn name(self) -> &'static str {
        match self {
            Algorithm::AStar => "astar",
            Algorithm::IdaStar => "idastar",
            Algorithm::Dijkstra => "dijkstra",
            Algorithm::BreadthFirst => "bfs",
            Algorithm::DepthFirst => "dfs",
            Algorithm::Greedy => "greedy",
            Algorithm::Weighted => "weighted",
            Algorithm::Anytime => "anytime",
            Algorithm::BranchAndBound => "branch-and-bound",
            Algorithm::Beam => "beam",
            Algorithm::Bidirectional => "bidirectional",
        }
    }

    /// Whether it finds a cheapest solution whatever the costs, given a sound heuristic.
    pub fn is_optimal(self) -> bool {
        use Algorithm::*;
        matches!(self, AStar | IdaStar | Dijkstra | Anytime | BranchAndBound | Bidirectional)
    }

    /// Whether the heuristic has any effect on it.
    pub fn uses_heuristic(self) -> bool {
        !matches!(
            self,
            Algorithm::Dijkstra
                | Algorithm::BreadthFirst
                | Algorithm::DepthFirst
                | Algorithm::Bidirectional
        )
    }

    /// The algorithm of this name, in any letter case.
    pub fn named(name: &str) -> Option<Algorithm> {
        let name = name.to_lowercase().replace('*', "star").replace('_', "-");
        Algorithm::ALL.iter().copied().find(|algorithm| algorithm.name() == name)
    }
}

/// What runs the rules. Both give the same answers and the same counts.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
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
    /// Sent while pattern databases are being built.
    #[non_exhaustive]
    Tables {
        /// The states that are done.
        done: u64,
        /// About how many there are.
        total: u64,
    },
    /// A better solution and its cost, from a search that goes on looking.
    Solution(Amount, &'a [Step]),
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
