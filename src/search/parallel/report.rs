//! What each rank reports between two epochs, and what follows for the whole search.

use serde::{Deserialize, Serialize};

use crate::search::memory::OutOfMemory;
use crate::search::nodes::NodeId;
use crate::search::{Limit, Stats, Status};

/// Why a rank ended an epoch early. Where ranks differ, the last of these wins.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Pause {
    /// Another rank asked for it.
    Asked,
    /// The rank has used its part of the expansions allowed.
    Nodes,
    Save,
    Time,
    Interrupt,
    /// States have been lost, so the search can neither go on nor be saved.
    Memory,
}

impl Pause {
    /// How the search ends, if it does.
    pub fn status(self) -> Option<Status> {
        match self {
            Pause::Asked | Pause::Nodes | Pause::Save => None,
            Pause::Time => Some(Status::Limit(Limit::Time)),
            Pause::Interrupt => Some(Status::Interrupted),
            Pause::Memory => Some(Status::Limit(Limit::Memory)),
        }
    }
}

impl From<Status> for Pause {
    fn from(status: Status) -> Pause {
        match status {
            Status::Interrupted => Pause::Interrupt,
            Status::Limit(Limit::Time) => Pause::Time,
            _ => Pause::Memory,
        }
    }
}

impl From<OutOfMemory> for Pause {
    fn from(_: OutOfMemory) -> Pause {
        Pause::Memory
    }
}

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Counts {
    pub expanded: u64,
    pub generated: u64,
    pub distinct: u64,
    pub reopened: u64,
    pub peak_bytes: u64,
}

impl Counts {
    pub fn total(all: impl IntoIterator<Item = Counts>) -> Stats {
        all.into_iter().fold(Stats::default(), |sum, it| Stats {
            expanded: sum.expanded.saturating_add(it.expanded),
            generated: sum.generated.saturating_add(it.generated),
            distinct: sum.distinct.saturating_add(it.distinct),
            reopened: sum.reopened.saturating_add(it.reopened),
            peak_bytes: sum.peak_bytes.saturating_add(it.peak_bytes),
            ..sum
        })
    }
}

impl From<Stats> for Counts {
    fn from(Stats { expanded, generated, distinct, reopened, peak_bytes, .. }: Stats) -> Counts {
        Counts { expanded, generated, distinct, reopened, peak_bytes }
    }
}

/// What one rank has come across.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Finds {
    /// The cost of its cheapest goal, and the node.
    pub goal: Option<(u64, NodeId)>,
    /// The lowest f at which the rules failed, and the state in which they did.
    pub fault: Option<(u64, Vec<u64>)>,
    pub trusted_dead_ends: bool,
    pub overflowed: bool,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Report {
    pub pause: Option<Pause>,
    /// The last layer that the rank saw begin.
    pub layer: u64,
    /// The lowest f in its open list that is still of use.
    pub lowest: u64,
    pub counts: Counts,
    pub sent_bytes: u64,
    pub finds: Finds,
}

/// The report of every rank. All of them hold the same, and so decide alike.
pub struct Reports(pub Vec<Report>);

impl Reports {
    pub fn stats(&self) -> Stats {
        Counts::total(self.0.iter().map(|it| it.counts))
    }

    pub fn pause(&self) -> Option<Pause> {
        self.0.iter().filter_map(|it| it.pause).max()
    }

    pub fn any(&self, holds: impl Fn(&Finds) -> bool) -> bool {
        self.0.iter().any(|it| holds(&it.finds))
    }

    /// The cheapest goal's cost, rank and node.
    pub fn goal(&self) -> Option<(u64, usize, NodeId)> {
        let goals = self.0.iter().enumerate();
        goals.filter_map(|(rank, it)| it.finds.goal.map(|(cost, node)| (cost, rank, node))).min()
    }

    /// The f, rank and state of the first fault, unless A* would have met a goal before it.
    pub fn fault(&self) -> Option<(u64, usize, &[u64])> {
        let faults = self.0.iter().enumerate().filter_map(|(rank, it)| {
            it.finds.fault.as_ref().map(|(f, state)| (*f, rank, &state[..]))
        });
        faults.min().filter(|(f, ..)| self.goal().is_none_or(|(cost, ..)| *f < cost))
    }

    pub fn incumbent(&self) -> u64 {
        let goal = self.goal().map_or(u64::MAX, |(cost, ..)| cost);
        self.fault().map_or(goal, |(f, ..)| f)
    }

    /// No solution costs less, unless the heuristic overestimates.
    pub fn bound(&self) -> u64 {
        let layer = self.0.iter().map(|it| it.layer).max();
        let is_whole = self.pause() != Some(Pause::Memory);
        let lowest = self.0.iter().map(|it| it.lowest).min().filter(|_| is_whole);
        layer.max(lowest).unwrap_or(0).min(self.incumbent())
    }

    pub fn is_finished(&self) -> bool {
        self.bound() == self.incumbent()
    }

    /// One rank's part of so many expansions. What is left over goes where it is sure to be used.
    pub fn allowance(&self, rank: usize, expansions: u64) -> u64 {
        let ranks = self.0.len() as u64;
        let is_first = (0..self.0.len()).min_by_key(|&it| self.0[it].lowest) == Some(rank);
        expansions / ranks + if is_first { expansions % ranks } else { 0 }
    }
}
