//! Costs that other answers rest on, which should not rest on a heuristic that may be wrong.

use crate::search::Status;
use crate::solver::{Algorithm, Assumption, Event, Optimal, Options, Outcome, Puzzle};
use crate::source::Error;

/// States that a second search may expand to bear out the first.
const SECOND_OPINION: u64 = 2_000_000;

impl Puzzle {
    /// Solves with an algorithm that looks for the cheapest. An answer that assumes the file's own
    /// heuristic is checked with `auto`, and stands as assumed only if that takes too long.
    pub fn solve_surely(
        &self,
        options: &Options,
        observer: &mut (impl FnMut(Event) + Send),
    ) -> Result<Outcome, Error> {
        let mut options = options.clone();
        if !self.algorithm(&options).is_optimal() {
            options.algorithm = Some(Algorithm::AStar);
        }
        let first = self.solve_with(&options, &mut *observer)?;
        if !first.assumptions.contains(&Assumption::Heuristic) || first.lower_bound.is_some() {
            return Ok(first);
        }
        let declared = &self.document.file.heuristics;
        let built_in = ["auto", "zero"].into_iter().find(|name| !declared.contains_key(*name));
        let algorithm = if built_in.is_some() { Algorithm::AStar } else { Algorithm::Dijkstra };
        (options.heuristic, options.algorithm) = (built_in.map(str::to_owned), Some(algorithm));
        // What has been caught overestimating is no answer at all.
        if first.optimal == Optimal::No {
            return self.solve_with(&options, observer);
        }
        options.limits.nodes = options.limits.nodes.or(Some(SECOND_OPINION));
        let second = self.solve_with(&options, observer)?;
        Ok(if matches!(second.status, Status::Limit(_)) { first } else { second })
    }

    /// The algorithm that runs with these options.
    pub(super) fn algorithm(&self, options: &Options) -> Algorithm {
        let written = self.document.file.search.algorithm.as_deref().and_then(Algorithm::named);
        let is_counting = options.tells_apart().is_some();
        options.algorithm.or(written.filter(|_| !is_counting)).unwrap_or_default()
    }
}
