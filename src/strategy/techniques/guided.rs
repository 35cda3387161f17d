//! What the quick searches that follow an estimate have in common. Each begins afresh in every turn.

use std::sync::Arc;
use std::time::Duration;

use crate::analysis::relaxation::Relaxation;
use crate::heuristics::{Computed, RelaxedPlan};
use crate::search::engine::{Procedure, search_in_order};
use crate::search::limits::{Abort, Ending};
use crate::search::novelty::{Novelty, Preference};
use crate::search::order::Order;
use crate::search::stop::Stop;
use crate::search::verdict::Verdict;
use crate::search::watch::Watch;
use crate::search::{Limit, Status};
use crate::source::Diagnostic;
use crate::strategy::compiled::{Compiled, Estimator, Form, Transformation};
use crate::strategy::configuration::Growth;
use crate::strategy::reduction::Reduction;
use crate::strategy::run::{Run, Solution};
use crate::strategy::search::Search;
use crate::strategy::trial::{SHORT_WALK, is_better};
use crate::task::cases::affordable;
use crate::task::unpacked::Unpacked;

/// The levels of `auto` that guide the searches, each with the time from which it is worth building.
const GUIDES: [(usize, Duration); 3] =
    [(2, Duration::ZERO), (3, Duration::from_millis(700)), (4, Duration::from_secs(15))];

/// The time that the first may take to build.
const FIRST_BUILD: Duration = Duration::from_millis(250);

/// A search may take this long, or as long as the run has so far.
const EARLY_TURN: Duration = Duration::from_millis(150);

type Guided<T> = Result<T, Abort<Diagnostic>>;

/// The expansions in a turn, after so many that brought nothing. They begin as few, since one may take long.
pub fn turn_length(run: &Run, failures: u32) -> u64 {
    run.resources.schedule.after(200) << failures.min(40)
}

/// What the estimates of a guide are. Only the first gives a bound.
#[derive(Clone, Copy, PartialEq)]
pub enum Guidance {
    /// The best that the time so far has earned.
    Bound,
    /// The same, plus the gap to the goal.
    Gap,
    RelaxedPlan,
}

/// The terms that may be gone through to make the relaxation.
const RELAXATION_WORK: u64 = 4_000_000;

pub fn relaxed_plan_of(task: Unpacked, stop: &Stop) -> Option<RelaxedPlan> {
    let graph = Relaxation::of(task, affordable(RELAXATION_WORK, stop), stop).ok()?;
    Some(RelaxedPlan::new(Arc::new(graph)))
}

pub fn relaxed_plan(run: &mut Run) -> Guided<Option<Arc<RelaxedPlan>>> {
    if run.guides.relaxed_plan.is_none() {
        let analyses = run.instance.analyses().ok().filter(|it| it.permutations().is_none());
        let analyses = analyses.filter(|_| run.configuration.growth != Growth::Fixed);
        let task = analyses.and_then(|it| it.unpacked_from(run.instance.start()).ok());
        let relaxed = task.and_then(|it| relaxed_plan_of(it, &run.resources.stop));
        run.resources.stop.check()?;
        run.guides.relaxed_plan = Some(relaxed.map(Arc::new));
    }
    Ok(run.guides.relaxed_plan.clone().flatten())
}

/// The rules, with an estimate and the reductions that help to find some solution.
pub fn guide(run: &mut Run, guidance: Guidance) -> Guided<Arc<Compiled>> {
    let reductions = Vec::from_iter(helpful(run).iter().map(|it| it.reduction()));
    if reductions != run.guides.reductions {
        (run.guides.reductions, run.guides.made) = (reductions, Default::default());
    }
    if let Some(&(level, due)) = GUIDES.get(run.guides.tried)
        && matches!(run.configuration.growth, Growth::Auto | Growth::FromNothing)
        && let began = run.resources.stop.elapsed()
        && began >= due.max(run.guides.next_try)
    {
        run.guides.tried += 1;
        let estimator = within(run, FIRST_BUILD + 2 * due, |run| run.estimator(level, false));
        run.resources.stop.check()?;
        // Where one level takes too long so may the next, and the searches must get their turns.
        let (took, times) =
            (run.resources.stop.elapsed() - began, if estimator.is_ok() { 2 } else { 16 });
        run.guides.next_try = began + times * took;
        let present = guide(run, Guidance::Bound)?;
        if let Ok(estimator) = estimator
            && let larger = compile(run, Arc::clone(&estimator), Guidance::Bound)
            && is_better(run.instance, &larger, &present, SHORT_WALK)
        {
            (run.guides.estimator, run.guides.made) = (Some(estimator), [Some(larger), None, None]);
            run.used.extend(run.configuration.growth.is_unasked().then_some(Reduction::Heuristics));
        }
    }
    if let Some(made) = &run.guides.made[guidance as usize] {
        return Ok(Arc::clone(made));
    }
    let mut estimator =
        Arc::clone(run.guides.estimator.as_ref().unwrap_or(&run.course.plain.estimator));
    if guidance == Guidance::RelaxedPlan
        && let Some(relaxed) = relaxed_plan(run)?
    {
        Arc::make_mut(&mut estimator).derived.parts.push(Arc::new(relaxed as Arc<dyn Computed>));
    }
    let is_plain = guidance == Guidance::Bound
        && run.guides.estimator.is_none()
        && run.guides.reductions.is_empty();
    let made =
        if is_plain { Arc::clone(&run.course.plain) } else { compile(run, estimator, guidance) };
    Ok(Arc::clone(run.guides.made[guidance as usize].insert(made)))
}

fn helpful<'a>(run: &'a Run) -> Vec<&'a dyn Transformation> {
    run.plan().transformations.iter().map(|it| &**it).filter(|it| it.helps_guides()).collect()
}

fn compile(run: &Run, estimator: Arc<Estimator>, guidance: Guidance) -> Arc<Compiled> {
    let form = Form {
        adds_goal_gap: guidance == Guidance::Gap,
        transformations: &helpful(run),
        ..Form::default()
    };
    let mut compiled = Compiled::new(run.instance, estimator, form, run.resources.jit);
    compiled.is_rough = guidance != Guidance::Bound;
    Arc::new(compiled)
}

/// Looks for a better solution. It says whether it came to an end within so many `expansions`.
pub fn improve(run: &mut Run, guide: Arc<Compiled>, order: Order, expansions: u64) -> Guided<bool> {
    let below = run.cheapest().filter(|_| !guide.is_rough).unwrap_or(u64::MAX);
    let procedure = Procedure::Improve { order, below };
    let mut search = Search::new(Arc::clone(&guide), procedure);
    // Only this one opens a state again when it finds a cheaper way to it.
    let is_thorough = matches!(order, Order::Weighted(_));
    take_turn(run, &guide, is_thorough, |run, watch| {
        run.go_on(&mut search, &mut watch.pausing_after(expansions))
    })
}

/// The same as [`improve`], for a search that prefers what it has seen least.
pub fn explore(
    run: &mut Run,
    guide: Arc<Compiled>,
    (order, preference): (Order, Preference),
    expansions: u64,
) -> Guided<bool> {
    take_turn(run, &guide, false, |run, watch| {
        let (space, start) = (&mut guide.reduced(run.instance), &guide.pack(run.instance.start()));
        let space = &mut Novelty::new(space, start, preference, watch.memory())?;
        let verdict = search_in_order(space, start, order, &mut watch.pausing_after(expansions))?;
        Ok(guide.with_real_solution(run.instance, verdict)?)
    })
}

/// With a slow estimate or very many moves, even a few expansions could keep all the others waiting.
pub fn in_fair_time<T>(run: &mut Run, work: impl FnOnce(&mut Run) -> T) -> T {
    let time = run.resources.stop.elapsed().max(EARLY_TURN);
    within(run, time, work)
}

/// Does some work with a time limit of its own.
fn within<T>(run: &mut Run, time: Duration, work: impl FnOnce(&mut Run) -> T) -> T {
    let whole = run.resources.stop.clone();
    run.resources.stop = whole.within(time);
    let result = work(run);
    run.resources.stop = whole;
    result
}

/// If the `search` is thorough and runs out of states, no solution is better than the best.
pub fn take_turn(
    run: &mut Run,
    guide: &Arc<Compiled>,
    is_thorough: bool,
    search: impl FnOnce(&mut Run, Watch) -> Guided<Verdict>,
) -> Guided<bool> {
    let verdict = in_fair_time(run, |run| run.watched(guide, !guide.is_rough, search));
    let Verdict { ending, mut findings, stats } = match verdict {
        Err(Abort::Stopped(Status::Limit(Limit::Time))) => return Ok(false),
        verdict => verdict?,
    };
    let has_run_out = ending == Status::Unsolvable.into();
    if guide.is_rough {
        findings.bound = 0;
    } else if let Some(cost) = run.cheapest().filter(|_| has_run_out && is_thorough) {
        findings.bound = cost;
    }
    run.count(stats);
    // Others go on from a solution, and need not pay for this guide's estimates.
    if let Some((path, cost)) = findings.solution.take_if(|_| guide.is_rough) {
        let compiled = Arc::clone(&run.course.plain);
        run.offer(Solution { path: compiled.repacked(&path, guide), compiled, cost });
    }
    run.learn(guide, findings);
    match ending {
        Ending::Paused | Ending::Over(Status::Limit(Limit::Time)) => Ok(false),
        Ending::Over(Status::Solved | Status::Limit(Limit::Width)) => Ok(true),
        _ if has_run_out && run.best.is_some() => Ok(true),
        Ending::Over(status) => Err(status.into()),
    }
}
