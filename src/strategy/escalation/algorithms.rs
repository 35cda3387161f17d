//! The trials of other algorithms against the one that is running.

use std::sync::Arc;

use super::{Approach, DEEPENING, Escalation, Standing};
use crate::analysis::independence;
use crate::search::Stats;
use crate::search::engine::Procedure;
use crate::source::wording::count;
use crate::strategy::brief::Context;
use crate::strategy::compiled::Estimator;
use crate::strategy::reduction::Reduction;
use crate::strategy::schedule::{Growth, after};
use crate::strategy::trial::{expansions_to_reach, judgement};

impl Escalation {
    /// Gives IDA* a trial, or else a search from both ends.
    pub(super) fn other_algorithm(
        &mut self,
        context: Context,
        current: &Approach,
        standing: Standing,
    ) -> Option<Approach> {
        let Standing {
            bound,
            stats: Stats { expanded, generated, distinct, .. },
            is_out_of_memory,
        } = standing;
        let Approach { compiled, procedure } = current;
        (*procedure == context.brief.procedure() && !self.is_small).then_some(())?;
        let is_informed = self.levels.level > 0 || context.brief.growth() != Growth::FromNothing;
        // IDA* meets a state again for each path to it, and never runs out of a small space.
        let is_tree = 10 * distinct >= 7 * generated
            || self.facts.as_ref().is_some_and(|it| it.pruning.is_some());
        let is_first_try = !std::mem::replace(&mut self.has_tried_deepening, true);
        let may_meet = self.effort >= self.both_ends_due;
        if may_meet {
            self.both_ends_due = self.effort.saturating_mul(6);
        }
        let is_vast = compiled.layout.bits >= 40 || cfg!(test);
        let mut trial = |estimator: Estimator, procedure, bound, allowed, what: &str| {
            let other = self.approach(context, estimator, procedure);
            let took = expansions_to_reach(
                (context.instance, context.resources),
                (&other.compiled, procedure),
                bound,
                allowed,
            );
            self.notes.push(judgement(what, took, expanded));
            took.map(|_| other)
        };
        let deepens = context.brief.allows(Reduction::DepthFirst)
            && (is_out_of_memory || (is_first_try && is_informed && is_tree && is_vast));
        let allowed = if is_out_of_memory { 8 * expanded } else { expanded };
        let deepening = deepens.then(|| {
            trial(
                compiled.estimator.clone(),
                DEEPENING,
                bound,
                allowed,
                "IDA*, which is quicker for each state and needs little memory,",
            )
        });
        let meets = context.brief.allows(Reduction::BothEnds)
            && may_meet
            && !compiled.is_symmetric()
            && !is_out_of_memory;
        deepening.flatten().or_else(|| {
            meets.then(|| {
                trial(
                    Estimator::default(),
                    Procedure::Bidirectional,
                    bound + 1,
                    expanded / after(8),
                    "A search from both ends",
                )
            })?
        })
    }

    /// Gives IDA* a trial in which it makes independent moves in one order only.
    pub(super) fn in_one_order(
        &mut self,
        context: Context,
        current: &Approach,
        standing: Standing,
    ) -> Option<Approach> {
        self.facts.as_ref().filter(|it| it.symmetries.is_none() && it.pruning.is_none())?;
        matches!(current.procedure, Procedure::IterativeDeepening { .. }).then_some(())?;
        let mut task =
            context.instance.task().and_then(|it| it.closed()?.clone().unrolled()).ok()?;
        let automaton = Arc::new(independence::automaton(&mut task)?);
        let what = format!(
            "Trying {} of independent moves in one order only",
            count(automaton.needless, "pair")
        );
        let reaches = |approach: &Approach, allowed| {
            let (with, by) =
                ((context.instance, context.resources), (&*approach.compiled, DEEPENING));
            expansions_to_reach(with, by, standing.bound, allowed)
        };
        let before = reaches(current, standing.stats.expanded).unwrap_or(standing.stats.expanded);
        self.facts.as_mut()?.pruning = Some(automaton);
        let other = self.approach(context, current.compiled.estimator.clone(), current.procedure);
        let took = reaches(&other, if cfg!(test) { 100 * before } else { before / 2 });
        self.notes.push(judgement(&what, took, before));
        self.facts.as_mut()?.pruning.take_if(|_| took.is_none());
        took.map(|_| other)
    }

    /// IDA* never runs out of states, so if there is no solution only A* can say so. It is given a
    /// small share of the effort, again and again.
    pub(super) fn exhaustive(&mut self, context: Context, current: &Approach) -> Option<Approach> {
        let (procedure, allowed) = (context.brief.procedure(), self.effort / after(500));
        let other = self.approach(context, current.compiled.estimator.clone(), procedure);
        let took = expansions_to_reach(
            (context.instance, context.resources),
            (&other.compiled, procedure),
            u64::MAX,
            allowed,
        );
        self.is_small = took.is_some();
        self.retrial_due = took.is_none().then(|| self.effort.saturating_mul(4));
        self.notes.extend(
            took.map(|_| "A* was taken up again, since it can see every state.".to_owned()),
        );
        took.map(|_| other)
    }
}
