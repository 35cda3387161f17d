//! The algorithms, by name.

use std::fmt;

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
    /// A* with the estimate multiplied by a weight, which bounds how much dearer its solution is.
    Weighted,
    /// Weighted A* that goes on finding better solutions until the last is a cheapest one.
    Anytime,
    /// Depth first, going on until no cheaper solution is left.
    BranchAndBound,
    /// Breadth first, keeping only so many states at each depth.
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

impl fmt::Display for Algorithm {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self.name())
    }
}
