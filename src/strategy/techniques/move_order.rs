//! IDA* makes independent moves in one order only, if a trial shows that this halves its work.

use std::sync::Arc;

use super::move_pruning::applies;
use crate::source::wording::count;
use crate::strategy::reduction::Reduction;
use crate::strategy::run::Run;
use crate::strategy::technique::{Declaration, Technique, Turn};
use crate::strategy::trial::Trial;

pub const DECLARATION: Declaration =
    Declaration::reduction::<MoveOrder>(Reduction::MovePruning, applies);

/// Until its table of transpositions is full, IDA* needs no other way to tell two orders apart.
const WAIT: u64 = 8_000_000;

#[derive(Clone, Default)]
struct MoveOrder {
    has_tried: bool,
}

impl Technique for MoveOrder {
    fn due(&self, run: &Run) -> Option<u64> {
        let is_of_use = run.plan().procedure.is_depth_first()
            && !run.plan().has(Reduction::MovePruning)
            && run.course.plain.program.is_some();
        let since = run.course.algorithm_since.max(run.analysis_due());
        (is_of_use && !self.has_tried).then(|| since.saturating_add(run.after(WAIT)))
    }

    fn take_turn(&mut self, run: &mut Run) -> Turn {
        self.has_tried = true;
        let found = run.instance.analyses().ok().and_then(|it| it.independent_moves());
        let Some((automaton, latest)) = found.zip(run.latest) else { return Ok(()) };
        let pairs = count(automaton.needless, "pair");
        let what = format!("Trying {pairs} of independent moves in one order only");
        // The search may have begun at a high bound, so it is measured again.
        let (present, expanded) = (run.course.approach.clone(), latest.stats.expanded);
        let before = run.expansions_to_reach(&present, latest.bound, expanded)?.unwrap_or(expanded);
        let pruned = run.compile(present.plan.with(Arc::clone(automaton)));
        let trial = Trial { bound: latest.bound, allowed: before / 2, before };
        run.adopt_if_better(&what, pruned, trial).map(drop)
    }

    fn copy(&self) -> Option<Box<dyn Technique>> {
        Some(Box::new(self.clone()))
    }
}
