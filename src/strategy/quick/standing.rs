//! What the methods of a quick search share: the best solution, the bound, and an estimate.

use std::sync::Arc;
use std::time::Duration;

use crate::search::engine::Procedure;
use crate::search::limits::{News, Setback};
use crate::search::order::Order;
use crate::search::space::{FORBIDDEN, Path, Space};
use crate::search::verdict::{Findings, Verdict};
use crate::search::{Limit, Stats, Status};
use crate::source::Diagnostic;
use crate::strategy::brief::Brief;
use crate::strategy::compiled::{Compiled, Form};
use crate::strategy::reduction::Reduction;
use crate::strategy::rounds::Searched;
use crate::strategy::run::Run;
use crate::strategy::schedule::Growth;
use crate::strategy::trial::is_better;

/// The levels of `auto` that guide the searches, each with the time from which it is worth building.
const GUIDES: [(usize, Duration); 3] =
    [(2, Duration::ZERO), (3, Duration::from_millis(700)), (4, Duration::from_secs(15))];

/// A method that meets the memory limit gets no more turns. Any other limit ends the whole search.
pub type Turn = Result<(), Setback<Diagnostic>>;

pub trait Method {
    /// How its last turn went about it, as the subject of a sentence.
    fn description(&self) -> String;

    fn is_ready(&self, _: &Standing) -> bool {
        true
    }

    /// Works for a while, and for longer in each turn that brings nothing.
    fn take_turn(&mut self, standing: &mut Standing) -> Turn;
}

pub struct Solution {
    /// What its states are packed for.
    pub compiled: Arc<Compiled>,
    pub path: Path,
    pub cost: u64,
}

pub struct Standing<'r, 'a> {
    pub run: &'r mut Run<'a>,
    pub brief: &'r dyn Brief,
    pub best: Option<Solution>,
    /// The last optimal search.
    exact: Option<Searched>,
    guide: Option<Arc<Compiled>>,
    rough_guide: Option<Arc<Compiled>>,
    guides_tried: usize,
    findings: Findings,
    /// The methods that found a better solution, in order.
    finders: Vec<String>,
}

impl<'r, 'a> Standing<'r, 'a> {
    pub fn new(run: &'r mut Run<'a>, brief: &'r dyn Brief) -> Self {
        let (findings, finders) = Default::default();
        Standing {
            run,
            brief,
            best: None,
            exact: None,
            guide: None,
            rough_guide: None,
            guides_tried: 0,
            findings,
            finders,
        }
    }

    pub fn elapsed(&self) -> Duration {
        self.run.resources.began.elapsed()
    }

    pub fn stop_at(&mut self, time: Option<Duration>) {
        (self.run.limits.time, self.run.resources.limits.time) = (time, time);
    }

    /// Runs `work` with a time limit that is no further off than `slice`.
    pub fn within<T>(&mut self, slice: Duration, work: impl FnOnce(&mut Self) -> T) -> T {
        let (end, sooner) = (self.run.limits.time, self.elapsed() + slice);
        self.stop_at(Some(end.map_or(sooner, |end| end.min(sooner))));
        let result = work(self);
        self.stop_at(end);
        result
    }

    pub fn cheapest(&self) -> Option<u64> {
        self.best.as_ref().map(|it| it.cost)
    }

    pub fn is_settled(&self) -> bool {
        self.cheapest().is_some_and(|cost| cost <= self.run.known_bound)
    }

    pub fn offer(&mut self, solution: Solution) {
        if self.cheapest().is_none_or(|cost| solution.cost < cost) {
            self.run.instance.tell(News::Solution(&solution.path), &solution.compiled);
            self.best = Some(solution);
        }
    }

    /// Offers a path as far as its first goal, unless it has none, or a state that may not be entered.
    pub fn offer_if_sound(
        &mut self,
        compiled: &Arc<Compiled>,
        whole: Path,
    ) -> Result<(), Diagnostic> {
        let (mut space, mut path) = (self.run.instance.space(compiled), Path::default());
        for (state, cost) in whole.iter() {
            path.push(state, cost);
            if space.estimate(state)? == FORBIDDEN {
                break;
            } else if space.is_goal(state)? {
                self.offer(Solution { compiled: Arc::clone(compiled), path, cost });
                break;
            }
        }
        Ok(())
    }

    pub fn credit(&mut self, finder: String) {
        self.finders.push(finder);
    }

    /// Takes over a search's solution and its bound.
    pub fn learn(&mut self, compiled: &Arc<Compiled>, findings: &mut Findings) {
        self.findings.trusted_dead_ends |= findings.trusted_dead_ends;
        self.findings.overflowed |= findings.overflowed;
        self.run.known_bound = self.run.known_bound.max(findings.bound);
        if let Some((path, cost)) = findings.solution.take() {
            self.offer(Solution { compiled: Arc::clone(compiled), path, cost });
        }
    }

    pub fn learn_exact(&mut self, mut searched: Searched) {
        self.learn(&searched.compiled, &mut searched.verdict.findings);
        self.exact = Some(searched);
    }

    /// The rules with the best estimate that the time so far has earned.
    pub fn guide(&mut self) -> Result<Arc<Compiled>, Setback<Diagnostic>> {
        let (brief, instance) = (self.brief, self.run.instance);
        let at_level = |level: usize, it: &mut Self| {
            let estimator = brief.estimator(level, false, &it.run.resources)?;
            Ok(Arc::new(Compiled::new(instance, estimator, Form::default(), it.run.resources.jit)))
        };
        let mut guide = self.guide.clone().map_or_else(|| at_level(0, self), Ok)?;
        if let Some(&(level, due)) = GUIDES.get(self.guides_tried)
            && matches!(brief.growth(), Growth::Auto | Growth::FromNothing)
            && self.elapsed() >= due
        {
            self.guides_tried += 1;
            match self.within(Duration::from_secs(1) + due, |it| at_level(level, it)) {
                Ok(larger) if is_better(instance, &larger, &guide) => {
                    (guide, self.rough_guide) = (larger, None)
                }
                Err(Setback::Stopped(Status::Interrupted)) => {
                    return Err(Status::Interrupted.into());
                }
                _ => {}
            }
        }
        Ok(Arc::clone(self.guide.insert(guide)))
    }

    /// The same, with the gap to the goal added to the estimate.
    pub fn rough_guide(&mut self) -> Result<Arc<Compiled>, Setback<Diagnostic>> {
        let (estimator, form) =
            (self.guide()?.estimator.clone(), Form { adds_goal_gap: true, ..Form::default() });
        let compile =
            || Arc::new(Compiled::new(self.run.instance, estimator, form, self.run.resources.jit));
        Ok(Arc::clone(self.rough_guide.get_or_insert_with(compile)))
    }

    pub fn conclude(self, status: Status) -> Result<Searched, Setback<Diagnostic>> {
        let is_settled = self.is_settled();
        let Standing { run, best, exact, guide, mut findings, mut finders, .. } = self;
        let trusts_formulas = exact.as_ref().is_some_and(|it| it.trusts_formulas)
            || guide.as_ref().is_some_and(|it| !it.estimator.formulas.is_empty());
        let compiled = best
            .as_ref()
            .map(|it| &it.compiled)
            .or(exact.as_ref().map(|it| &it.compiled))
            .or(guide.as_ref());
        let compiled = Arc::clone(compiled.ok_or(status)?);
        let status = match status {
            Status::Limit(Limit::Time | Limit::Nodes | Limit::Memory) if best.is_some() => {
                Status::Solved
            }
            status => status,
        };
        let is_exact = |it: &Searched| it.verdict.ending == status.into();
        let procedure = exact.as_ref().filter(|it| is_exact(it)).map(|it| it.procedure);
        let (mut used, mut notes) = exact.map(|it| (it.used, it.notes)).unwrap_or_default();
        let is_derived = guide.is_some_and(|it| !it.estimator.derived.parts.is_empty());
        if is_derived && self.brief.growth().is_unasked() && !used.contains(&Reduction::Heuristics)
        {
            used.push(Reduction::Heuristics);
        }
        if procedure.is_none() {
            let last = finders.pop();
            notes.extend(finders.first().map(|it| format!("{it} found the first solution.")));
            notes.extend(last.map(|it| format!("{it} found the solution shown.")));
        }
        (findings.bound, findings.solution) = (run.known_bound, best.map(|it| (it.path, it.cost)));
        let stats = Stats { elapsed: run.search_time(), ..run.earlier };
        Ok(Searched {
            compiled,
            procedure: procedure.unwrap_or(Procedure::BestFirst(Order::Anytime(1.0))),
            is_unsettled: findings.solution.is_some() && !is_settled,
            verdict: Verdict { ending: status.into(), findings, stats },
            trusts_formulas,
            used,
            notes,
        })
    }
}
