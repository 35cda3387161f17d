//! IDA* makes independent moves in one order only, if a trial shows that this halves its work.

use std::sync::Arc;

use super::move_pruning::applies;
use crate::source::wording::count;
use crate::strategy::reduction::Reduction;
use crate::strategy::run::Run;
use crate::strategy::technique::{Declaration, Technique, Turn};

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
        let Some(automaton) = found else { return Ok(()) };
        let pairs = count(automaton.needless, "pair");
        let what = format!("Trying {pairs} of independent moves in one order only");
        let Some(trial) = run.measured_trial(|before| before / 2)? else { return Ok(()) };
        let pruned = run.compile(run.plan().with(Arc::clone(automaton)));
        run.adopt_if_better(&what, pruned, trial).map(drop)
    }

    fn copy(&self) -> Option<Box<dyn Technique>> {
        Some(Box::new(self.clone()))
    }
}
