//! What a result claims, and what that rests on. Only this file may call a result proved.

use crate::model::Model;
use crate::search::Status;

/// How far a result is established.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Optimal {
    /// It rests on no assumption.
    Proved,
    /// It holds if its [assumptions](Assumption) do.
    Assumed,
    /// The algorithm does not promise it, or the heuristic was caught overestimating.
    No,
}

/// Something that the file says, and that `solve` has not established.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Assumption {
    /// The file's own heuristic never overestimates.
    Heuristic,
    /// The states that `[normalise]` merges, with `show = false`, play alike.
    Normalise,
}

/// Whatever may have dropped a path. A new way to drop one gets a field here, with no default.
#[derive(Clone, Copy)]
pub struct Pruning {
    /// Whether the algorithm passes over cheaper paths for no reason but speed.
    pub is_greedy: bool,
    /// Whether the estimate includes an expression from the file.
    pub has_own_heuristic: bool,
    /// Whether the estimate called some state a dead end.
    pub met_dead_end: bool,
    /// Whether states were searched as one on the file's word.
    pub merges_on_trust: bool,
}

impl Assumption {
    /// Its name in JSON.
    pub fn name(self) -> &'static str {
        match self {
            Assumption::Heuristic => "heuristic",
            Assumption::Normalise => "normalise",
        }
    }
}

impl Pruning {
    pub const NONE: Pruning = Pruning {
        is_greedy: false,
        has_own_heuristic: false,
        met_dead_end: false,
        merges_on_trust: false,
    };

    pub fn claim(&self, status: Status) -> (Optimal, Vec<Assumption>) {
        // A search that runs out of states has dropped only those that were called dead ends.
        let trusts_heuristic =
            self.has_own_heuristic && (status != Status::Unsolvable || self.met_dead_end);
        let grounds = [
            (Assumption::Heuristic, trusts_heuristic),
            (Assumption::Normalise, self.merges_on_trust),
        ];
        let assumptions: Vec<_> = grounds.iter().filter(|it| it.1).map(|it| it.0).collect();
        let optimal = match status {
            Status::Solved if self.is_greedy => Optimal::No,
            _ if assumptions.is_empty() => Optimal::Proved,
            _ => Optimal::Assumed,
        };
        (optimal, assumptions)
    }

    /// For a result that comes from visiting every state.
    pub fn exhaustive(model: &Model) -> Pruning {
        Pruning { merges_on_trust: model.merges_on_trust, ..Pruning::NONE }
    }
}
