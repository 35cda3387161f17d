//! A search from both ends in place of A*, if it gets further in an eighth of the expansions.

use crate::search::engine::Procedure;
use crate::strategy::approach::Plan;
use crate::strategy::backward::candidate_count;
use crate::strategy::configuration::Configuration;
use crate::strategy::reduction::Reduction;
use crate::strategy::run::Run;
use crate::strategy::technique::{Declaration, Technique, Turn};
use crate::strategy::trial::Trial;

pub const DECLARATION: Declaration =
    Declaration::reduction::<BothEnds>(Reduction::BothEnds, Configuration::is_free_to_search);

const CANDIDATES_PER_EXPANSION: u64 = 4;

#[derive(Clone, Default)]
struct BothEnds {
    /// The last trial that was due.
    served: Option<u64>,
    /// After one that failed, the effort before which there is no other.
    not_before: u64,
}

impl Technique for BothEnds {
    fn due(&self, run: &Run) -> Option<u64> {
        let is_as_asked = run.plan().procedure == run.configuration.procedure();
        let due = run.trial_due().filter(|&due| self.served != Some(due) && due >= self.not_before);
        due.filter(|_| is_as_asked && !run.is_out_of_memory())
    }

    fn take_turn(&mut self, run: &mut Run) -> Turn {
        (self.served, self.not_before) = (run.trial_due(), run.effort.saturating_mul(6));
        // Trying a state as a goal is no expansion, so a trial's limit would not cut that short.
        let affordable =
            run.effort.saturating_mul(CANDIDATES_PER_EXPANSION * run.resources.schedule.haste);
        let is_cheap = run
            .instance
            .analyses()
            .is_ok_and(|it| it.quickly_reversed().is_some() && candidate_count(it) <= affordable);
        let Some(latest) = run.latest.filter(|_| is_cheap) else {
            return Ok(());
        };
        let plan = run.plan().with_procedure(Procedure::Bidirectional, Some(Reduction::BothEnds));
        let other = run.compile(Plan { estimator: Default::default(), estimator_by: None, ..plan });
        let before = latest.stats.expanded;
        let trial = Trial { bound: latest.bound + 1, allowed: before / 8, before };
        run.adopt_if_better("A search from both ends", other, trial).map(drop)
    }

    fn copy(&self) -> Option<Box<dyn Technique>> {
        Some(Box::new(self.clone()))
    }
}
