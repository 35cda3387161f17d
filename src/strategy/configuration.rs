//! What a run is asked for, and what that leaves to the strategy.

use super::reduction::Reduction;
use crate::search::engine::Procedure;
use crate::search::order::Order;
use crate::search::question::Deepening;

#[derive(Clone, PartialEq)]
pub struct Configuration {
    pub aim: Aim,
    pub growth: Growth,
    /// What may be chosen.
    pub allowed: Vec<Reduction>,
    /// Whether the file or the command names the algorithm.
    pub is_algorithm_named: bool,
}

/// Each has only what can go with it.
#[derive(Clone, Copy, PartialEq)]
pub enum Aim {
    /// One solution, or a count.
    Search(Procedure),
    /// A*, which goes on as IDA* at the memory limit.
    FallBack,
    /// Any good solution.
    Quick { is_depth_first: bool },
    /// A* on ranks, be it only one that saves itself.
    OnRanks,
}

/// What becomes of the heuristic as a search grows.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Growth {
    Fixed,
    /// `auto` was asked for.
    Auto,
    /// None was asked for. Each level has to show that it saves work.
    FromNothing,
    /// The same, beside the file's own, which is likely to be better.
    BesideOwn,
}

impl Growth {
    pub fn is_unasked(self) -> bool {
        matches!(self, Growth::FromNothing | Growth::BesideOwn)
    }
}

impl Configuration {
    pub fn allows(&self, reduction: Reduction) -> bool {
        self.allowed.contains(&reduction)
    }

    /// What the optimal search begins as.
    pub fn procedure(&self) -> Procedure {
        match self.aim {
            Aim::Search(procedure) => procedure,
            Aim::Quick { is_depth_first: true } => Procedure::IterativeDeepening { floor: 0 },
            _ => Procedure::BestFirst(Order::Cheapest),
        }
    }

    pub fn counts(&self) -> bool {
        matches!(self.aim, Aim::Search(Procedure::Count(_)))
    }

    /// Whether one cheapest solution is wanted, however it is found.
    pub fn is_free_to_find_one(&self) -> bool {
        !self.is_algorithm_named && !self.counts()
    }

    /// The same, in a run that need not keep to A* for the sake of its ranks or its checkpoint.
    pub fn is_free_to_search(&self) -> bool {
        self.is_free_to_find_one() && !self.has_ranks()
    }

    pub fn is_quick(&self) -> bool {
        matches!(self.aim, Aim::Quick { .. })
    }

    pub fn has_ranks(&self) -> bool {
        self.aim == Aim::OnRanks
    }

    /// Whether the search is to go on depth first when it has no more room, with no trial.
    pub fn falls_back(&self) -> bool {
        match self.aim {
            Aim::Search(Procedure::Count(it)) => it.deepening == Deepening::WhenItPays,
            aim => aim == Aim::FallBack,
        }
    }
}
