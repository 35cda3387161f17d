//! IDA* in place of A*, where storing states saves little or there is no room for them.

use crate::search::engine::Procedure;
use crate::search::limits::Abort;
use crate::search::question::{Deepening, Question};

use crate::source::Diagnostic;
use crate::strategy::approach::Plan;
use crate::strategy::configuration::Growth;
use crate::strategy::reduction::Reduction;
use crate::strategy::run::{Latest, Run};
use crate::strategy::technique::{Declaration, Technique, Turn};
use crate::strategy::trial::Trial;

pub const DECLARATION: Declaration = Declaration {
    // `--fallback` asks for it even where nothing may be chosen.
    reduction: None,
    ..Declaration::reduction::<DepthFirst>(Reduction::DepthFirst, |it| {
        it.falls_back()
            || (it.allows(Reduction::DepthFirst) && !it.is_algorithm_named && !it.has_ranks())
    })
};

const IDA_STAR: Procedure = Procedure::IterativeDeepening { floor: 0 };
/// With a dearer estimate, storing a state is a small part of its time.
const DEAREST: u64 = 4;
const AFTER_FIRST_DIVE: u64 = 110_000;

#[derive(Clone, Default)]
struct DepthFirst {
    /// The last trial that was due, and the level of the estimate in the last that was made.
    served: Option<u64>,
    tried_level: Option<usize>,
    /// The level with which it last had a turn for want of memory.
    rescued_level: Option<usize>,
    /// When A* gets another try, if it has been given up.
    retry_due: Option<u64>,
    /// Whether A* is known to come to an end.
    is_small: bool,
}

impl Technique for DepthFirst {
    fn due(&self, run: &Run) -> Option<u64> {
        let (asked, plan) = (run.configuration, run.plan());
        let is_depth_first =
            plan.procedure_by == Some(Reduction::DepthFirst) || plan.procedure.is_depth_first();
        if is_depth_first {
            return self.retry_due.filter(|_| plan.procedure == IDA_STAR);
        } else if run.is_out_of_memory() && asked.falls_back() {
            return Some(0);
        } else if plan.procedure != asked.procedure() {
            return None;
        } else if run.is_out_of_memory() {
            return (self.rescued_level != Some(plan.level)).then_some(0);
        }
        let may_choose = asked.allows(Reduction::DepthFirst) && !asked.is_algorithm_named;
        let wants_trial = may_choose && !asked.counts() && !self.is_small;
        let due = run.trial_due().filter(|&due| wants_trial && self.served != Some(due))?;
        // A round of IDA* may never pause, so where the first estimate may be the cost, a dive comes first.
        let has_risen = run.latest.is_some_and(|it| it.bound > run.first_estimate());
        Some(if has_risen { due } else { due.max(run.after(AFTER_FIRST_DIVE)) })
    }

    fn take_turn(&mut self, run: &mut Run) -> Turn {
        if run.plan().procedure == IDA_STAR {
            return self.retry_a_star(run);
        }
        let Some(latest) = run.latest.filter(|it| it.is_out_of_memory) else {
            self.served = run.trial_due();
            let is_first = self.tried_level.replace(run.plan().level) != Some(run.plan().level);
            if let Some(latest) = run.latest.filter(|&it| is_first && is_promising(run, it))
                && try_it(run, latest, 1)?
            {
                self.retry_due = Some(run.effort + run.after(20_000_000));
            }
            return Ok(());
        };
        (self.rescued_level, self.retry_due) = (Some(run.plan().level), None);
        match run.plan().procedure {
            Procedure::Count(question) => {
                let procedure =
                    Procedure::Count(Question { deepening: Deepening::AtOnce, ..question });
                let mut approach = run.course.approach.clone();
                approach.plan =
                    approach.plan.with_procedure(procedure, Some(Reduction::DepthFirst));
                run.adopt(approach);
                run.note(
                    "The count went on depth first, since storing every state did not pay."
                        .to_owned(),
                );
            }
            _ if run.configuration.falls_back() => {
                // It begins at the bound so far, and so must trust every estimate that gave that.
                let estimator = run.estimator(run.plan().level, run.plan().has_images())?;
                run.adopt(
                    run.compile(Plan { estimator, ..run.plan().with_procedure(IDA_STAR, None) }),
                );
            }
            _ => _ = try_it(run, latest, 8)?,
        }
        Ok(())
    }

    fn copy(&self) -> Option<Box<dyn Technique>> {
        Some(Box::new(self.clone()))
    }
}

/// IDA* meets a state again for each path to it, and never runs out of a small space.
fn is_promising(run: &Run, latest: Latest) -> bool {
    let plan = run.plan();
    let is_informed = !run.course.approach.compiled.estimator.is_blind()
        || run.configuration.growth != Growth::FromNothing;
    let is_tree = latest.is_nearly_a_tree() || plan.has(Reduction::MovePruning);
    let is_vast =
        run.course.approach.compiled.layout.bits >= run.resources.schedule.bits_for_deepening;
    let has_no_repeats = run.course.is_tree && latest.stats.generated < latest.stats.distinct;
    // Where an estimate for each piece has never had to rise, their moves interleave in very many ways.
    (is_informed || has_no_repeats)
        && plan.price() <= DEAREST
        && is_tree
        && is_vast
        && (!plan.has(Reduction::Pieces) || run.first_estimate() < latest.bound)
}

/// It may take so many `times` the expansions that A* has.
fn try_it(run: &mut Run, latest: Latest, times: u64) -> Result<bool, Abort<Diagnostic>> {
    let other = run.compile(run.plan().with_procedure(IDA_STAR, Some(Reduction::DepthFirst)));
    let times = if other.compiled.searches_subtrees() { 4 * times } else { times };
    let (what, before) =
        ("IDA*, which is quicker for each state and needs little memory,", latest.stats.expanded);
    run.adopt_if_better(what, other, Trial { bound: latest.bound, allowed: times * before, before })
}

impl DepthFirst {
    /// IDA* never runs out of states, so if there is no solution only A* can say so. It is given a
    /// small share of the effort, again and again.
    fn retry_a_star(&mut self, run: &mut Run) -> Turn {
        let other = run.compile(run.plan().with_procedure(run.configuration.procedure(), None));
        let allowed = run.effort / run.resources.schedule.after(500);
        self.is_small = run.expansions_to_reach(&other, u64::MAX, allowed)?.is_some();
        self.retry_due = (!self.is_small).then(|| run.effort.saturating_mul(4));
        if self.is_small {
            run.note("A* was taken up again, since it can see every state.".to_owned());
            run.adopt(other);
        }
        Ok(())
    }
}
