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
use crate::search::limits::{Abort, Ending};
use crate::search::space::{FORBIDDEN, MAX_COST, Path, Space};
use crate::search::stop::Stop;
use crate::search::verdict::{Findings, Verdict};
use crate::search::watch::{News, Watch};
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

/// Limits and counts.
impl Run<'_> {
    pub fn search_time(&self) -> Duration {
        self.began_searching.map_or(Duration::ZERO, |began| began.elapsed())
    }

    /// The work of all the searches so far.
    pub fn stats(&self) -> Stats {
        let running = self.search.as_ref().map(|it| it.stats).unwrap_or_default();
        Stats { elapsed: self.search_time(), ..self.earlier.followed_by(running) }
    }

    /// Adds the work of a search that is over.
    pub fn count(&mut self, work: Stats) {
        let peak_bytes =
            self.plan().estimator.build_bytes.max(work.peak_bytes + self.stored_bytes());
        self.earlier = self.earlier.followed_by(Stats { peak_bytes, ..work });
    }

    /// What the optimal search and the techniques hold in this process, without the tables.
    pub fn stored_bytes(&self) -> u64 {
        let ranks = self.ranks.as_ref().map_or(1, |it| it.transport.membership().ranks) as u64;
        let stores =
            |it: &Search| (it.stats.peak_bytes / ranks).saturating_sub(it.compiled.table_bytes());
        self.kept_bytes + self.search.as_ref().map_or(0, stores)
    }

    /// Analyses and the code that they lead to do not count their bytes, so a part of a memory
    /// limit is kept for them.
    fn reserve(&self) -> u64 {
        const UNRESERVED: u64 = 8 << 20;
        const MOST: u64 = 48 << 20;
        let may_analyse = self.configuration.growth != Growth::Fixed;
        let limit = self.resources.stop.limits.memory.filter(|_| may_analyse);
        limit.map_or(0, |it| (it.saturating_sub(UNRESERVED) / 3).min(MOST))
    }

    /// What is left for a search with these rules.
    pub fn stop_for(&self, compiled: &Compiled) -> Stop {
        let all = [compiled, &self.course.approach.compiled]
            .into_iter()
            .chain(self.guides.made.iter().flatten().map(|it| &**it));
        let mut parts = Vec::from_iter(all.flat_map(|it| &it.estimator.derived.parts));
        parts.sort_by_key(|it| Arc::as_ptr(it).addr());
        parts.dedup_by_key(|it| Arc::as_ptr(it).addr());
        let tables: u64 = parts.iter().map(|it| it.table_bytes()).sum();
        let mut stop = self.resources.stop.beside(self.stored_bytes() + tables + self.reserve());
        stop.limits.nodes = stop.limits.nodes.map(|it| it.saturating_sub(self.stats().expanded));
        stop
    }

    /// Runs work that counts as searching, and tells the user of its progress. Its bounds are
    /// passed on only if its estimates `are_bounds`.
    pub fn watched<T>(
        &mut self,
        compiled: &Compiled,
        are_bounds: bool,
        work: impl FnOnce(&mut Self, Watch) -> T,
    ) -> T {
        let began = *self.began_searching.get_or_insert_with(Instant::now);
        let (instance, known, before) = (self.instance, self.findings.bound, self.stats());
        let relay = |news: News| match news {
            News::Progress(bound, stats) => {
                let stats = Stats { elapsed: began.elapsed(), ..before.followed_by(stats) };
                let bound = if are_bounds { known.max(bound) } else { known };
                instance.tell(News::Progress(bound, stats), compiled)
            }
            News::Solution(_) => instance.tell(news, compiled),
        };
        let stop = self.stop_for(compiled);
        let watch = Watch::new(&stop).heard_by(&relay).on(self.resources.schedule);
        work(self, watch)
    }

    /// One turn of a search.
    pub fn go_on(
        &mut self,
        search: &mut Search,
        watch: &mut Watch,
    ) -> Result<Verdict, Abort<Diagnostic>> {
        search.run(
            self.instance,
            self.resources.jit,
            *self.job.threads().start(),
            self.ranks.as_deref_mut(),
            watch,
        )
    }
}

/// Solutions and bounds.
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
