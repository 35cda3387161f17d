//! Ways to tell whether another approach would be better, before the search is given up for it.

use std::sync::Arc;

use super::Instance;
use super::approach::Approach;
use super::compiled::Compiled;
use super::run::{Latest, Run};
use super::search::Search;
use crate::heuristics::Resources;
use crate::search::limits::{Abort, Ending};
use crate::search::random_walk::random_walk;
use crate::search::space::{MAX_COST, Space};
use crate::search::watch::Watch;
use crate::search::{Limit, Status};
use crate::source::wording::{count, grouped};
use crate::source::{Code, Diagnostic};

impl Run<'_> {
    /// The expansions, to within a twentieth of those `allowed`, in which a search from the start
    /// ends or shows that nothing costs less than the `bound`.
    pub fn expansions_to_reach(
        &mut self,
        approach: &Approach,
        bound: u64,
        allowed: u64,
    ) -> Result<Option<u64>, Abort<Diagnostic>> {
        match self.with_room(|run| run.search_briefly(approach, bound, allowed)) {
            Err(Abort::Stopped(Status::Limit(Limit::Memory))) => Ok(None),
            // A fault in the rules is for the search itself to meet.
            Err(Abort::Refused(error)) if error.kind() != Code::Cluster => Ok(None),
            result => result,
        }
    }

    fn search_briefly(
        &mut self,
        approach: &Approach,
        bound: u64,
        allowed: u64,
    ) -> Result<Option<u64>, Abort<Diagnostic>> {
        let (stride, Resources { schedule, jit, .. }) =
            (allowed.div_ceil(20).max(1), &self.resources);
        let stop = self.stop_for(&approach.compiled).with_nodes(Some(allowed.max(1)));
        let mut search = Search::new(Arc::clone(&approach.compiled), approach.plan.procedure);
        loop {
            let pause = search.stats.expanded + stride;
            let watch = &mut Watch::new(&stop).on(schedule).pausing_after(pause);
            let verdict = search.run(self.instance, *jit, 1, self.ranks.as_deref_mut(), watch)?;
            match verdict.ending {
                Ending::Over(Status::Solved | Status::Unsolvable) => break,
                Ending::Over(Status::Limit(Limit::Nodes)) | Ending::Paused
                    if verdict.findings.bound >= bound =>
                {
                    break;
                }
                Ending::Over(Status::Limit(Limit::Nodes | Limit::FreeLoops)) => return Ok(None),
                Ending::Over(status) => return Err(status.into()),
                Ending::Paused => {}
            }
        }
        Ok(Some(search.stats.expanded))
    }

    /// A trial in which the expansions `allowed` follow from those that the present approach takes
    /// to come to its bound. That is measured, since it may have begun there, or be far past it.
    pub fn measured_trial(
        &mut self,
        allowed: fn(u64) -> u64,
    ) -> Result<Option<Trial>, Abort<Diagnostic>> {
        let Some(Latest { bound, stats, .. }) = self.latest else { return Ok(None) };
        let present = self.course.approach.clone();
        let before =
            self.expansions_to_reach(&present, bound, stats.expanded)?.unwrap_or(stats.expanded);
        Ok(Some(Trial { bound, allowed: allowed(before), before }))
    }

    /// Adopts an approach if it gets further in one part in so many of the time so far.
    pub fn race(
        &mut self,
        what: &str,
        approach: Approach,
        share: u64,
    ) -> Result<bool, Abort<Diagnostic>> {
        let (allowed, before) = (self.effort / self.price() / share, self.stats().expanded);
        self.adopt_if_better(what, approach, Trial { bound: self.bound() + 1, allowed, before })
    }

    /// Adopts an approach if it reaches the `bound` in the expansions `allowed`, and notes how `what`
    /// it is did against a search that took so many `before`.
    pub fn adopt_if_better(
        &mut self,
        what: &str,
        approach: Approach,
        trial: Trial,
    ) -> Result<bool, Abort<Diagnostic>> {
        let in_plain = trial.allowed.saturating_mul(self.measured_price());
        let allowed =
            (in_plain / approach.plan.price()).saturating_mul(self.resources.schedule.leniency);
        let Some(took) = self.expansions_to_reach(&approach, trial.bound, allowed)? else {
            self.note(format!("{what} was tried, and did not save enough."));
            return Ok(false);
        };
        let (own, before) = (count(took, "expansion"), grouped(trial.before));
        self.note(format!("{what} got as far in {own} as the search before it had in {before}."));
        self.adopt(approach);
        self.undisturbed_until = self.effort + self.effort / 4;
        Ok(true)
    }
}

/// What another approach has to do to be adopted.
pub struct Trial {
    pub bound: u64,
    pub allowed: u64,
    /// The expansions that the present one took.
    pub before: u64,
}

/// The steps of a walk that stays near the start.
pub const SHORT_WALK: usize = 40;

/// Whether one heuristic's estimates are higher than another's, along a random walk from the start.
pub fn is_better(
    instance: &dyn Instance,
    compiled: &Compiled,
    than: &Compiled,
    steps: usize,
) -> bool {
    let walk = random_walk(&mut instance.space(than), &than.pack(instance.start()), steps, steps);
    let total = |it: &Compiled| -> u128 {
        let mut space = instance.space(it);
        let states = walk.iter().map(|state| it.pack(&than.layout.codes(state)));
        states.map(|state| u128::from(space.estimate(&state).unwrap_or(0).min(MAX_COST))).sum()
    };
    total(compiled) > total(than)
}
