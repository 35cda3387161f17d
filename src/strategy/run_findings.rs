//! The best solution of a run, and its bound.

use std::sync::Arc;

use super::approach::Approach;
use super::compiled::Compiled;
use super::run::{Run, Solution};
use crate::search::Status;
use crate::search::limits::Ending;
use crate::search::space::{FORBIDDEN, MAX_COST, Path, Space};
use crate::search::verdict::{Findings, Verdict};
use crate::search::watch::News;
use crate::source::Diagnostic;

impl Run<'_> {
    pub fn cheapest(&self) -> Option<u64> {
        self.best.as_ref().map(|it| it.cost)
    }

    /// What the present approach estimates for the start.
    pub fn first_estimate(&self) -> u64 {
        self.first_estimate_by(&self.course.approach)
    }

    pub fn first_estimate_by(&self, Approach { compiled, .. }: &Approach) -> u64 {
        self.instance
            .space(compiled)
            .estimate(&compiled.pack(self.instance.start()))
            .unwrap_or(0)
            .min(MAX_COST)
    }

    /// The bound that the optimal search has, or will have as soon as it begins.
    pub fn bound(&self) -> u64 {
        self.findings.bound.max(self.first_estimate())
    }

    pub fn is_settled(&self) -> bool {
        self.cheapest().is_some_and(|cost| cost <= self.findings.bound.max(self.counted_bound))
    }

    /// A count goes on when it has a cheapest solution, and a quick run does not.
    pub fn is_over(&self) -> bool {
        self.is_final || (self.configuration.is_quick() && self.is_settled())
    }

    pub fn offer(&mut self, solution: Solution) {
        if self.cheapest().is_none_or(|cost| solution.cost < cost) {
            if self.configuration.is_quick() {
                self.instance.tell(News::Solution(&solution.path), &solution.compiled);
            }
            self.best = Some(solution);
        }
    }

    /// Offers a path of the plain rules as far as its first goal, unless it has none, or a state
    /// that may not be entered.
    pub fn offer_if_sound(&mut self, whole: Path) -> Result<(), Diagnostic> {
        let compiled = Arc::clone(&self.course.plain);
        let (mut space, mut path) = (self.instance.space(&compiled), Path::default());
        for (state, cost) in whole.iter() {
            path.push(state, cost);
            if space.estimate(state)? == FORBIDDEN {
                break;
            } else if space.is_goal(state)? {
                self.offer(Solution { compiled: Arc::clone(&compiled), path, cost });
                break;
            }
        }
        Ok(())
    }

    /// Takes over a search's solution and its bound.
    pub fn learn(&mut self, compiled: &Arc<Compiled>, findings: Findings) {
        self.trusts_formulas |= !compiled.estimator.formulas.is_empty();
        self.findings.seen |= findings.seen;
        self.findings.bound = self.findings.bound.max(findings.bound);
        // The solutions of a count are all packed as the best is.
        if findings.all.is_some() {
            (self.findings.all, self.best) = (findings.all, None);
        }
        if let Some((path, cost)) = findings.solution {
            self.offer(Solution { compiled: Arc::clone(compiled), path, cost });
        }
    }

    /// The same, for a search that passes over no cheapest solution, and gives how it has ended.
    pub fn learn_optimal(&mut self, compiled: &Arc<Compiled>, verdict: Verdict) -> Ending {
        let Verdict { ending, findings, .. } = verdict;
        let (seen, cost) = (findings.seen, findings.solution.as_ref().map(|it| it.1));
        self.learn(compiled, findings);
        // If there is a solution after all, the file's heuristic has called a state on it a dead end.
        self.is_final = ending == Status::Solved.into()
            || (ending == Status::Unsolvable.into() && self.best.is_none());
        if self.is_final {
            // It needs nothing of the searches before it.
            self.trusts_formulas = !compiled.estimator.formulas.is_empty();
            (self.findings.seen, self.findings.bound) =
                (seen, self.findings.bound.max(cost.unwrap_or(0)));
        }
        ending
    }
}
