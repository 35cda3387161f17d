//! The ways to search less that `solve` may choose by itself.

use std::fmt;

/// A way to search less. Each keeps the cheapest solution.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Reduction {
    /// One state stands for all that differ from it only by interchangeable parts, or by a reflection.
    Symmetry,
    /// A puzzle in which moves only flip cells or turn dials is solved as linear equations.
    Elimination,
    /// Estimates and tables that are derived from the rules, where none were asked for.
    Heuristics,
    /// IDA* in place of A*.
    DepthFirst,
    /// IDA* skips sequences of moves that others make needless.
    MovePruning,
    /// A search from both ends in place of A*.
    BothEnds,
    /// The solutions of a tiling are counted by way of its exact covers.
    ExactCover,
    /// An estimate from the ways that pieces have to go, with the dead ends in which they are stuck.
    Pieces,
    /// An estimate from sets of moves of which every solution must make one.
    Landmarks,
    /// Free moves and walks are folded into the next move, and the states on the way are not stored.
    Folding,
    /// Brief depth-first searches for a solution that meets the bound.
    Dives,
    /// States are dropped in which too few of something are left for it ever to go.
    DeadEnds,
    /// States are dropped in which a piece cannot get to where a reaction that wins needs it.
    Stuck,
    /// A batch of ways through one space is estimated by the distances from a few of its states.
    Pivots,
    /// A move that is the only one is made at once, and the state before it is not stored.
    ForcedMoves,
    /// Of groups of moves that leave one another alone, only those for one part of the goal are tried.
    StubbornSets,
    /// A state is dropped if another, which costs no more, only has more of something good or less of something bad.
    Dominance,
    /// An estimate from how often each move must be made for all amounts to come out right.
    OperatorCounting,
    /// An estimate from the shortest way through the places that one walker must visit.
    Tours,
    /// The cheapest whole counts of moves are worked out, and then put in order.
    IntegerProgram,
    /// The SAT solver finds the goal state that the pieces have least far to go to, and they are taken there.
    NearestGoal,
    /// Where there is no other estimate, a state that is no goal is charged the cheapest move.
    LastMove,
    /// The puzzle is solved without a variable that only counts or limits the moves.
    Bookkeeping,
}

impl Reduction {
    /// Every reduction.
    pub const ALL: &[Reduction] = &[
        Reduction::Symmetry,
        Reduction::Elimination,
        Reduction::Heuristics,
        Reduction::DepthFirst,
        Reduction::MovePruning,
        Reduction::BothEnds,
        Reduction::ExactCover,
        Reduction::Pieces,
        Reduction::Landmarks,
        Reduction::Folding,
        Reduction::Dives,
        Reduction::DeadEnds,
        Reduction::Stuck,
        Reduction::Pivots,
        Reduction::ForcedMoves,
        Reduction::StubbornSets,
        Reduction::Dominance,
        Reduction::OperatorCounting,
        Reduction::Tours,
        Reduction::IntegerProgram,
        Reduction::NearestGoal,
        Reduction::LastMove,
        Reduction::Bookkeeping,
    ];

    /// Its name on the command line and in JSON.
    pub fn name(self) -> &'static str {
        match self {
            Reduction::Symmetry => "symmetry",
            Reduction::Elimination => "elimination",
            Reduction::Heuristics => "heuristics",
            Reduction::DepthFirst => "depth-first",
            Reduction::MovePruning => "move-pruning",
            Reduction::BothEnds => "both-ends",
            Reduction::ExactCover => "exact-cover",
            Reduction::Pieces => "pieces",
            Reduction::Landmarks => "landmarks",
            Reduction::Folding => "folding",
            Reduction::Dives => "dives",
            Reduction::DeadEnds => "dead-ends",
            Reduction::Stuck => "stuck",
            Reduction::Pivots => "pivots",
            Reduction::ForcedMoves => "forced-moves",
            Reduction::StubbornSets => "stubborn-sets",
            Reduction::Dominance => "dominance",
            Reduction::OperatorCounting => "operator-counting",
            Reduction::Tours => "tours",
            Reduction::IntegerProgram => "integer-program",
            Reduction::NearestGoal => "nearest-goal",
            Reduction::LastMove => "last-move",
            Reduction::Bookkeeping => "bookkeeping",
        }
    }
}

impl fmt::Display for Reduction {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self.name())
    }
}
