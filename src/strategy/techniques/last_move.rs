//! A state that is no goal is at least one move from one. Knowing that, a search with no estimate
//! stops when it makes a goal, and so saves its last and largest layer.

use crate::search::engine::Procedure;
use crate::strategy::compiled::Transformation;
use crate::strategy::configuration::Growth;
use crate::strategy::reduction::Reduction;
use crate::strategy::run::Run;
use crate::strategy::technique::{Declaration, Technique, Turn};

pub const DECLARATION: Declaration =
    Declaration::reduction::<LastMove>(Reduction::LastMove, |it| {
        it.growth == Growth::FromNothing && !it.counts() && !it.has_ranks()
    });

/// By then every other estimate has had two trials.
const WAIT: u64 = 450_000;

#[derive(Clone, Default)]
struct LastMove {
    has_looked: bool,
}

struct EarlyGoalTest;

impl Transformation for EarlyGoalTest {
    fn reduction(&self) -> Reduction {
        Reduction::LastMove
    }

    fn suits(&self, procedure: Procedure) -> bool {
        procedure != Procedure::Bidirectional
    }

    fn charges_last_move(&self) -> bool {
        true
    }
}

/// Whether each layer is at least twice as large as the one before, which pays for the goal tests.
fn is_growing(run: &Run) -> bool {
    run.latest.is_some_and(|latest| {
        let (stats, is_depth_first) = (latest.stats, run.plan().procedure.is_depth_first());
        let found = if is_depth_first { stats.generated } else { stats.distinct };
        found.saturating_mul(run.resources.schedule.leniency) >= 2 * stats.expanded
    })
}

impl Technique for LastMove {
    fn due(&self, run: &Run) -> Option<u64> {
        let is_blind = run.course.approach.compiled.estimator.is_blind();
        (!self.has_looked && is_blind && run.latest.is_some()).then(|| run.after(WAIT))
    }

    fn take_turn(&mut self, run: &mut Run) -> Turn {
        self.has_looked = true;
        if is_growing(run) && EarlyGoalTest.suits(run.plan().procedure) {
            let approach = run.compile(run.plan().with(EarlyGoalTest));
            if approach.compiled.reductions.contains(&Reduction::LastMove) {
                run.note("A state that is no goal needs one more move, at least.".to_owned());
                run.adopt(approach);
            }
        }
        Ok(())
    }

    fn copy(&self) -> Option<Box<dyn Technique>> {
        Some(Box::new(self.clone()))
    }
}
