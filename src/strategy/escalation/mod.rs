//! Spends in step with the search: whenever the work so far would have paid for something better,
//! such as larger tables, it makes that, and starts again if it is a gain. Work is counted in states,
//! so every run escalates alike, and so do all the ranks of one run.

mod algorithms;
mod levels;

use std::sync::Arc;

use super::brief::{Brief, Context};
use super::compiled::{Compiled, Estimator, Form};
use super::facts::Facts;
use super::reduction::Reduction;
use super::schedule::{Growth, NEVER, after};
use crate::analysis::toggles::Toggles;
use crate::heuristics::auto::LEVELS;
use crate::heuristics::{Heuristic, Resources};
use crate::search::Stats;
use crate::search::engine::Procedure;
use crate::search::limits::Setback;
use crate::search::parallel::checkpoint::Levels;
use crate::search::parallel::transport::Transport;
use crate::source::Diagnostic;

const DEEPENING: Procedure = Procedure::IterativeDeepening { floor: 0 };

/// How far the last search had come.
#[derive(Clone, Copy)]
pub struct Standing {
    pub bound: u64,
    pub stats: Stats,
    pub is_out_of_memory: bool,
}

/// A way to search.
#[derive(Clone)]
pub struct Approach {
    pub compiled: Arc<Compiled>,
    pub procedure: Procedure,
}

/// How far one way of searching has come, over all the instances of a batch.
#[derive(Default)]
pub struct Escalation {
    pub(super) levels: Levels,
    /// States expanded.
    pub(super) effort: u64,
    /// What was found and tried, in sentences.
    pub(super) notes: Vec<String>,
    approach: Option<Approach>,
    facts: Option<Facts>,
    /// Whether the search had met no state twice when the facts were first due.
    is_tree: bool,
    misses: usize,
    /// Larger tables wait for two to this power times the usual effort, since smaller ones were of no use.
    reluctance: u32,
    /// With the present estimate.
    has_tried_deepening: bool,
    /// The effort from which a search from both ends may be tried again.
    both_ends_due: u64,
    /// Whether A* is known to come to an end.
    is_small: bool,
    /// For each level, the effort at which it is due, once the tables have been previewed.
    dues: Option<[u64; LEVELS.len()]>,
    /// Of the tables that were tried last.
    fingerprint: Option<u128>,
    /// The effort at which other algorithms get a trial.
    trial_due: Option<u64>,
    /// The effort at which A* gets another, if it has been given up for IDA*.
    retrial_due: Option<u64>,
    /// The effort at which IDA* tries independent moves in one order only.
    ordering_due: Option<u64>,
}

impl Escalation {
    /// Starts again, unless the tables hold for this start too.
    pub(super) fn keep_for(&mut self, start: &[u64]) {
        if !self.covers(start) {
            *self = Escalation::default();
        }
    }

    pub(super) fn covers(&self, start: &[u64]) -> bool {
        self.approach.as_ref().is_none_or(|it| it.compiled.estimator.derived.covers(start))
    }

    /// Goes to where a checkpoint or another rank is. What a machine has in its cache then counts
    /// for nothing, so that all change tables at the same moment.
    pub(super) fn set_to(
        &mut self,
        levels: Levels,
        effort: u64,
        Context { brief, resources, .. }: Context,
    ) {
        let levels = Levels { level: levels.level.min(LEVELS.len() - 1), ..levels };
        let approach = self.approach.take().filter(|_| self.levels.level == levels.level);
        let resources = &Resources { cache: None, ..resources.clone() };
        let dues = (brief.growth() == Growth::Auto)
            .then(|| Growth::Auto.dues(0, |it| brief.preview(it, resources)));
        *self = Escalation { levels, effort, approach, dues, ..Escalation::default() };
    }

    pub(super) fn toggles(&self) -> Option<Arc<Toggles>> {
        self.facts.as_ref()?.toggles.clone()
    }

    /// The levels still to try, each with the effort at which it is due.
    fn ahead(&self, brief: &dyn Brief) -> impl Iterator<Item = (usize, u64)> + use<> {
        let dues = self.dues.unwrap_or_else(|| brief.growth().first_dues());
        let levels = dues.into_iter().enumerate().skip(self.levels.tried.saturating_add(1));
        let factor = 1 << self.reluctance;
        levels
            .filter(|&(_, due)| due != NEVER)
            .map(move |(level, due)| (level, due.saturating_mul(factor)))
    }

    fn analysis_due(&self, brief: &dyn Brief) -> Option<u64> {
        let mut wanted = Reduction::ALL.iter().filter(|&&it| it != Reduction::Heuristics);
        let is_wanted = self.facts.is_none() && wanted.any(|&it| brief.allows(it));
        is_wanted.then(|| brief.growth().analysis_due(self.is_tree))
    }

    /// The expansions until the next step is due.
    pub(super) fn allowance(&self, brief: &dyn Brief) -> Option<u64> {
        let dues = self
            .ahead(brief)
            .map(|(_, due)| due)
            .chain(self.analysis_due(brief))
            .chain(self.trial_due)
            .chain(self.retrial_due)
            .chain(self.ordering_due);
        dues.min().map(|due| due.saturating_sub(self.effort))
    }

    /// The expansions until the next level is due.
    pub(super) fn to_next_level(&self, brief: &dyn Brief) -> Option<u64> {
        self.ahead(brief).map(|(_, due)| due.saturating_sub(self.effort)).min()
    }

    /// Takes the steps that are due, and gives what to search with.
    pub(super) fn catch_up(
        &mut self,
        context: Context,
        transport: &mut dyn Transport,
        standing: Option<Standing>,
    ) -> Result<Approach, Setback<Diagnostic>> {
        let Context { brief, resources, .. } = context;
        let current = self.approach.clone().map_or_else(
            || {
                Ok(self.approach(
                    context,
                    brief.estimator(self.levels.level, false, resources)?,
                    brief.procedure(),
                ))
            },
            Ok,
        );
        let mut current = transport.agree(current)?;
        let (mut standing, effort) = (standing, self.effort);
        if self.analysis_due(brief).is_some_and(|due| due <= effort) {
            // This may put the analysis off.
            self.is_tree |= standing.is_some_and(|it| it.stats.generated < it.stats.distinct);
        }
        if self.analysis_due(brief).is_some_and(|due| due <= effort) {
            let formulas = &current.compiled.estimator.formulas;
            self.facts = Some(Facts::of(context, formulas, &mut self.notes));
            current = self.reduced(context, current)?;
            self.ordering_due = ordering_due(brief, &current, effort);
            // Otherwise the trials follow the tables.
            self.trial_due = (brief.growth() == Growth::Fixed).then(|| after(90_000).max(effort));
        }
        let is_cramped = standing.is_some_and(|it| it.is_out_of_memory);
        if (self.trial_due.take_if(|due| *due <= effort).is_some() || is_cramped)
            && let Some(other) = standing.and_then(|it| self.other_algorithm(context, &current, it))
        {
            self.retrial_due =
                (other.procedure == DEEPENING && !is_cramped).then(|| effort + after(20_000_000));
            self.ordering_due = ordering_due(brief, &other, effort);
            (current, standing) = (other, None);
        }
        if self.ordering_due.take_if(|due| *due <= effort).is_some()
            && let Some(pruned) = standing.and_then(|it| self.in_one_order(context, &current, it))
        {
            (current, standing) = (pruned, None);
        }
        if self.retrial_due.take_if(|due| *due <= effort).is_some() {
            current = self.exhaustive(context, &current).unwrap_or(current);
        }
        self.approach = Some(current.clone());
        if self.toggles().is_none()
            && let Some(better) = self.next_level(context, transport, &current, standing)?
        {
            current = self.approach.insert(better).clone();
        }
        Ok(current)
    }

    fn approach(&self, context: Context, estimator: Estimator, procedure: Procedure) -> Approach {
        let (facts, is_depth_first) =
            (self.facts.as_ref(), matches!(procedure, Procedure::IterativeDeepening { .. }));
        let form = Form {
            is_whole: procedure == Procedure::Bidirectional,
            is_depth_first: is_depth_first || context.instance.may_fall_back(),
            adds_goal_gap: false,
            symmetries: facts
                .and_then(|it| it.symmetries.as_ref())
                .filter(|_| procedure != Procedure::Bidirectional),
            pruning: facts.and_then(|it| it.pruning.as_ref()).filter(|_| is_depth_first),
        };
        Approach {
            compiled: Arc::new(Compiled::new(
                context.instance,
                estimator,
                form,
                context.resources.jit,
            )),
            procedure,
        }
    }

    /// The same approach, with what has been found in the rules.
    fn reduced(
        &self,
        context: Context,
        current: Approach,
    ) -> Result<Approach, Setback<Diagnostic>> {
        let estimator = match (&self.facts, current.procedure) {
            (Some(Facts { symmetries: Some(_), .. }), _) => {
                context.brief.estimator(self.levels.level, true, context.resources)?
            }
            (Some(Facts { pruning: Some(_), .. }), Procedure::IterativeDeepening { .. }) => {
                current.compiled.estimator.clone()
            }
            _ => return Ok(current),
        };
        Ok(self.approach(context, estimator, current.procedure))
    }
}

/// Until its table of transpositions is full, IDA* needs no other way to tell two orders of moves apart.
fn ordering_due(brief: &dyn Brief, approach: &Approach, effort: u64) -> Option<u64> {
    let is_depth_first = matches!(approach.procedure, Procedure::IterativeDeepening { .. });
    let wait = if cfg!(test) { 5 } else { 8_000_000 };
    (is_depth_first && brief.allows(Reduction::MovePruning)).then(|| effort + wait)
}
