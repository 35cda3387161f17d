//! A search from both ends with a potential, if it gets further in an eighth of the expansions.
//! That pays where an estimate is close to the cost, and yet nearly every state looks as good.

use std::sync::Arc;

use crate::heuristics::{Heuristic, Max, Potential};
use crate::search::engine::Procedure;
use crate::strategy::approach::Plan;
use crate::strategy::compiled::Estimator;
use crate::strategy::configuration::Growth;
use crate::strategy::reduction::Reduction;
use crate::strategy::run::Run;
use crate::strategy::technique::{Declaration, Technique, Turn};
use crate::strategy::trial::Trial;

pub const DECLARATION: Declaration =
    Declaration::reduction::<GuidedEnds>(Reduction::BothEnds, |it| {
        it.is_free_to_search() && it.growth != Growth::Fixed
    });

const FIRST_WAIT: u64 = 400_000;
/// The linear program gets an entry for each expansion so far, up to this many.
const MOST_ENTRIES: u64 = 8_000_000;

#[derive(Clone, Default)]
struct GuidedEnds {
    potential: Option<Arc<dyn Heuristic>>,
    /// The effort at its last turn.
    last: Option<u64>,
    has_given_up: bool,
}

impl Technique for GuidedEnds {
    fn due(&self, run: &Run) -> Option<u64> {
        let is_open = match run.plan().procedure {
            Procedure::Bidirectional => run.plan().estimator.is_blind(),
            procedure => procedure == run.configuration.procedure(),
        };
        let due = self.last.map_or(run.after(FIRST_WAIT), |it| it.saturating_mul(6).max(it + 1));
        (is_open && !self.has_given_up && !run.is_out_of_memory()).then_some(due)
    }

    fn take_turn(&mut self, run: &mut Run) -> Turn {
        self.last = Some(run.effort);
        let (Some(latest), Ok(analyses)) = (run.latest, run.instance.analyses()) else {
            return Ok(());
        };
        if self.potential.is_none() {
            let earned = run.effort.saturating_mul(run.resources.schedule.haste);
            let (start, stop) = (run.instance.start(), &run.resources.stop);
            let found = Potential::of(analyses, start, earned.min(MOST_ENTRIES), stop);
            stop.check()?;
            self.has_given_up = found.is_none() && earned >= MOST_ENTRIES;
            self.potential = found.map(|it| Arc::new(it) as _);
        }
        let Some(potential) = &self.potential else { return Ok(()) };
        let derived = Max { parts: vec![Arc::clone(potential)] };
        let estimator = Arc::new(Estimator { derived, ..Estimator::default() });
        let plan = run.plan().with_procedure(Procedure::Bidirectional, Some(Reduction::BothEnds));
        let other = run.compile(Plan { estimator, estimator_by: None, ..plan });
        // One that leaves most of the cost unexplained does little more than none.
        let estimate = run.first_estimate_by(&other);
        if estimate <= latest.bound / 2 {
            self.has_given_up = true;
            return Ok(());
        }
        // A search that seldom meets a state twice is far from seeing all that look as good.
        if latest.is_nearly_a_tree() && estimate <= run.first_estimate() {
            return Ok(());
        }
        let what = format!("A search from both ends with {}", potential.description());
        let before = latest.stats.expanded;
        let trial = Trial { bound: latest.bound + 1, allowed: before / 8, before };
        run.adopt_if_better(&(what + ","), other, trial).map(drop)
    }

    fn copy(&self) -> Option<Box<dyn Technique>> {
        Some(Box::new(self.clone()))
    }
}
