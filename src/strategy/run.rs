//! What the techniques of one instance share: the optimal search, the best solution and the bound.

use std::sync::Arc;
use std::time::Duration;

use web_time::Instant;

use super::approach::{Approach, Plan};
use super::compiled::{Compiled, Estimator};
use super::configuration::{Configuration, Growth};
use super::ranks::Ranks;
use super::reduction::Reduction;
use super::search::Search;
use super::{Instance, Job};
use crate::heuristics::auto::{LAST_FIXED_LEVEL, LEVELS};
use crate::heuristics::{RelaxedPlan, Resources};
use crate::search::engine::Procedure;
use crate::search::journal::Journal;
use crate::search::limits::Abort;
use crate::search::space::Path;
use crate::search::verdict::{Findings, Verdict};
use crate::search::{Limit, Stats, Status};
use crate::source::Diagnostic;
use crate::task::layout::Layout;

pub struct Run<'a> {
    pub job: &'a dyn Job,
    pub instance: &'a dyn Instance,
    pub configuration: &'a Configuration,
    /// Its `stop` is that of the turn under way.
    pub resources: Resources,
    pub ranks: Option<&'a mut Ranks>,
    pub course: Course,
    /// The states that the optimal search has expanded, each times its [price](Run::price).
    /// Work is counted in these, so that every run
    /// chooses alike, and so do all the ranks of one.
    pub effort: u64,
    /// The part of that which earlier instances of its batch made.
    pub inherited: u64,
    /// What this instance and the rest of its batch are expected to take.
    pub forecast: u64,
    /// The effort at which the next technique is due.
    pub next_due: u64,
    /// Until this effort, an approach that has won its trial has the run to itself. It may need no more.
    pub undisturbed_until: u64,
    /// Every wait is two to this power times as long as usual.
    pub backoff: u32,
    /// The optimal search, unless it has to begin again, and what its last turn came to.
    pub search: Option<Search>,
    pub latest: Option<Latest>,
    pub best: Option<Solution>,
    /// The bound and what has been seen, of all the searches, and the count of the last.
    pub findings: Findings,
    /// A bound that no search has come to, and so no trial has to.
    pub counted_bound: u64,
    /// Whether a technique holds a solution that it may not offer until that is proved cheapest.
    pub has_unproved_solution: bool,
    /// What the search without bookkeeping lacked, if the run has come to its limit there.
    pub inner_lack: Option<&'static str>,
    /// Whether the file's own heuristic has had a part in the findings.
    pub trusts_formulas: bool,
    /// Whether a search that keeps the cheapest solution has come to its end.
    pub is_final: bool,
    /// Reductions that are no part of the approach.
    pub used: Vec<Reduction>,
    pub guides: Guides,
    /// What techniques hold between their turns.
    pub kept_bytes: u64,
    /// One for the first optimal search, and one for the last, if the run is being watched.
    pub recordings: Vec<Recording>,
    /// The work of the searches that are over.
    pub earlier: Stats,
    pub began_searching: Option<Instant>,
}

/// What has been chosen so far. It holds for any start that its tables cover.
#[derive(Clone)]
pub struct Course {
    /// The rules and the heuristic just as they were asked for.
    pub plain: Arc<Compiled>,
    pub approach: Approach,
    /// What was found and tried, in sentences.
    pub notes: Vec<String>,
    /// The effort at which another estimate was last tried.
    pub estimate_tried_at: Option<u64>,
    /// The effort at which the present algorithm was taken up.
    pub algorithm_since: u64,
    /// Whether the search had met no state twice when the rules were first due to be analysed.
    pub is_tree: bool,
    /// How many ordinary expansions make as many successors as one of its own, once that is known.
    pub breadth: Option<u64>,
}

/// The rules with the estimates that guide a quick run's searches.
#[derive(Default)]
pub struct Guides {
    /// One for each kind of guidance, once it has been asked for.
    pub made: [Option<Arc<Compiled>>; 3],
    /// What they were made with.
    pub estimator: Option<Arc<Estimator>>,
    pub reductions: Vec<Reduction>,
    /// The levels of tables that have been tried.
    pub tried: usize,
    /// The time before which no other is.
    pub next_try: Duration,
    /// Once it has been asked for.
    pub relaxed_plan: Option<Option<Arc<RelaxedPlan>>>,
}

impl Guides {
    pub fn may_have_relaxed_plan(&self) -> bool {
        !matches!(self.relaxed_plan, Some(None))
    }
}

/// How far the optimal search has come with its present approach.
#[derive(Clone, Copy)]
pub struct Latest {
    pub bound: u64,
    pub stats: Stats,
    pub is_out_of_memory: bool,
}

#[derive(Clone)]
pub struct Solution {
    /// What its states are packed for.
    pub compiled: Arc<Compiled>,
    pub path: Path,
    pub cost: u64,
}

pub struct Recording {
    pub journal: Journal,
    pub layout: Layout,
    pub procedure: Procedure,
    pub expanded: u64,
}

/// How a run ended.
pub struct Searched {
    /// What the solution was found with, or else what the optimal search had last.
    pub compiled: Arc<Compiled>,
    pub procedure: Procedure,
    pub verdict: Verdict,
    /// Whether the file's own heuristic had a part in the verdict.
    pub trusts_formulas: bool,
    /// Whether a solution cheaper than the verdict's may exist, though the run is over.
    pub is_unsettled: bool,
    pub used: Vec<Reduction>,
    pub notes: Vec<String>,
    /// What it lacked, if it stopped at a limit.
    pub lack: Option<&'static str>,
    pub recordings: Vec<Recording>,
    pub began_searching: Option<Instant>,
}

/// The heuristic at a level of `auto`, which another instance may have built already.
pub fn estimator(
    job: &dyn Job,
    level: usize,
    are_images: bool,
    resources: &Resources,
) -> Result<Arc<Estimator>, Abort<Diagnostic>> {
    let build = || job.estimator(level, are_images, resources);
    job.batch().estimator((level, are_images), job.instance().start(), build)
}

impl Latest {
    /// Whether it has seldom met a state twice.
    pub fn is_nearly_a_tree(&self) -> bool {
        10 * self.stats.distinct >= 7 * self.stats.generated
    }
}

impl Course {
    pub fn new(approach: Approach) -> Course {
        let (notes, estimate_tried_at, algorithm_since, is_tree, breadth) = Default::default();
        let plain = Arc::clone(&approach.compiled);
        Course { plain, approach, notes, estimate_tried_at, algorithm_since, is_tree, breadth }
    }
}

impl<'a> Run<'a> {
    pub fn new(
        job: &'a dyn Job,
        resources: Resources,
        ranks: Option<&'a mut Ranks>,
        course: Course,
    ) -> Self {
        let earlier = ranks.as_ref().map(|it| it.earlier()).unwrap_or_default();
        Run {
            job,
            instance: job.instance(),
            configuration: job.configuration(),
            effort: earlier.expanded + ranks.as_ref().map_or(0, |it| it.resumed),
            inherited: 0,
            forecast: 0,
            next_due: 0,
            undisturbed_until: 0,
            backoff: 0,
            search: None,
            latest: None,
            best: None,
            findings: Findings::default(),
            counted_bound: 0,
            has_unproved_solution: false,
            inner_lack: None,
            trusts_formulas: false,
            is_final: false,
            used: Vec::new(),
            guides: Guides::default(),
            kept_bytes: 0,
            recordings: Vec::new(),
            began_searching: None,
            resources,
            ranks,
            course,
            earlier,
        }
    }
}

/// When things are due.
impl Run<'_> {
    /// A wait of so many expansions, as this run's schedule has it.
    pub fn after(&self, expansions: u64) -> u64 {
        // Analyses see reactions as many free moves, which takes them longer and tells them less.
        let doubt = if self.course.plain.has_reactions() { 4 } else { 1 };
        self.resources.schedule.after(expansions).saturating_mul(doubt << self.backoff)
    }

    /// When the rules are worth a look. A search that has met no state twice seldom gains by one.
    pub fn analysis_due(&self) -> u64 {
        match self.configuration.growth {
            Growth::Auto => LEVELS[LAST_FIXED_LEVEL].due,
            _ => self.after(if self.course.is_tree { 50_000 } else { 10_000 }),
        }
    }

    /// When other algorithms are worth a trial: once the search has shown what its estimate can do.
    pub fn trial_due(&self) -> Option<u64> {
        if self.configuration.growth == Growth::Fixed {
            return Some(self.after(90_000));
        }
        let tried = self.course.estimate_tried_at.filter(|&it| it >= self.after(50_000))?;
        Some(tried.saturating_add(self.after(30_000).max(tried / 4)))
    }

    pub fn is_out_of_memory(&self) -> bool {
        self.latest.is_some_and(|it| it.is_out_of_memory)
    }
}

/// The approach.
impl Run<'_> {
    pub fn plan(&self) -> &Plan {
        &self.course.approach.plan
    }

    /// The ordinary expansions that take as long as one of the optimal search's.
    pub fn price(&self) -> u64 {
        self.measured_price() * self.course.breadth.unwrap_or(1)
    }

    /// The plan's price, less that of the estimates which known states have not needed.
    pub fn measured_price(&self) -> u64 {
        let (plan, stats) = (self.plan(), self.latest.map(|it| it.stats).unwrap_or_default());
        if plan.procedure.is_depth_first() || stats.distinct >= stats.generated {
            return plan.price();
        }
        let estimates = plan.in_use().into_iter().filter(|it| it.estimate().is_some());
        let spared = u128::from(estimates.map(|it| it.price()).sum::<u64>())
            * u128::from(stats.generated - stats.distinct);
        plan.price() - (spared / u128::from(stats.generated)) as u64
    }

    pub fn compile(&self, plan: Plan) -> Approach {
        if !plan.has_rules_of(self.plan()) {
            return plan.compile(self.instance, self.resources.jit);
        }
        let compiled = self.course.approach.compiled.with_code_shared(&plan.in_use());
        Approach { compiled: Arc::new(compiled), plan }
    }

    /// The heuristic at a level of `auto`.
    pub fn estimator(
        &mut self,
        level: usize,
        are_images: bool,
    ) -> Result<Arc<Estimator>, Abort<Diagnostic>> {
        self.with_room(|run| {
            let stop = run.stop_for(&run.course.approach.compiled);
            let made =
                estimator(run.job, level, are_images, &Resources { stop, ..run.resources.clone() });
            run.agree(made)
        })
    }

    /// The optimal search begins again, with this.
    pub fn adopt(&mut self, approach: Approach) {
        if approach.plan.procedure != self.plan().procedure {
            self.course.algorithm_since = self.effort;
        }
        self.drop_search();
        (self.course.approach, self.latest) = (approach, None);
    }

    pub fn drop_search(&mut self) {
        if let Some(search) = self.search.take() {
            self.count(search.stats);
        }
    }

    /// Does `work` beside the optimal search. If there is no room, it tries again without that.
    pub fn with_room<T>(
        &mut self,
        mut work: impl FnMut(&mut Self) -> Result<T, Abort<Diagnostic>>,
    ) -> Result<T, Abort<Diagnostic>> {
        match work(self) {
            Err(Abort::Stopped(Status::Limit(Limit::Memory))) if self.search.is_some() => {
                self.drop_search();
                work(self)
            }
            result => result,
        }
    }

    pub fn note(&mut self, sentence: String) {
        self.course.notes.push(sentence);
    }
}
