//! What the quick searches that follow an estimate have in common. Each begins afresh in every turn.

use std::sync::Arc;
use std::time::Duration;

use crate::search::engine::Procedure;
use crate::search::limits::{Abort, Ending};
use crate::search::order::Order;
use crate::search::verdict::Verdict;
use crate::search::watch::Watch;
use crate::search::{Limit, Status};
use crate::source::Diagnostic;
use crate::strategy::compiled::{Compiled, Form};
use crate::strategy::configuration::Growth;
use crate::strategy::reduction::Reduction;
use crate::strategy::run::Run;
use crate::strategy::search::Search;
use crate::strategy::trial::is_better;

/// The levels of `auto` that guide the searches, each with the time from which it is worth building.
const GUIDES: [(usize, Duration); 3] =
    [(2, Duration::ZERO), (3, Duration::from_millis(700)), (4, Duration::from_secs(15))];

type Guided<T> = Result<T, Abort<Diagnostic>>;

/// The expansions in a turn, after so many that brought nothing. They begin as few, since one may take long.
pub fn turn_length(run: &Run, failures: u32) -> u64 {
    run.resources.schedule.after(200) << failures.min(40)
}

/// The rules with the best estimate that the time so far has earned. A guide that `is_rough` adds
/// the gap to the goal, and so gives no bound.
pub fn guide(run: &mut Run, is_rough: bool) -> Guided<Arc<Compiled>> {
    let compile = |run: &Run, estimator, adds_goal_gap| {
        let form = Form { adds_goal_gap, ..Form::default() };
        Arc::new(Compiled::new(run.instance, estimator, form, run.resources.jit))
    };
    let mut guide = Arc::clone(run.guides.best.as_ref().unwrap_or(&run.course.plain));
    if let Some(&(level, due)) = GUIDES.get(run.guides.tried)
        && matches!(run.configuration.growth, Growth::Auto | Growth::FromNothing)
        && run.resources.stop.elapsed() >= due
    {
        run.guides.tried += 1;
        let whole = run.resources.stop.clone();
        run.resources.stop = whole.within(Duration::from_secs(1) + due);
        let estimator = run.estimator(level, false);
        run.resources.stop = whole;
        run.resources.stop.check()?;
        let larger = estimator.ok().map(|it| compile(run, it, false));
        if let Some(larger) = larger.filter(|it| is_better(run.instance, it, &guide)) {
            (guide, run.guides.rough) = (Arc::clone(run.guides.best.insert(larger)), None);
            run.used.extend(run.configuration.growth.is_unasked().then_some(Reduction::Heuristics));
        }
    }
    if !is_rough {
        return Ok(guide);
    }
    let rough = run.guides.rough.take();
    let rough = rough.unwrap_or_else(|| compile(run, Arc::clone(&guide.estimator), true));
    Ok(Arc::clone(run.guides.rough.insert(rough)))
}

/// Looks for a better solution. It says whether it came to an end within so many `expansions`.
pub fn improve(run: &mut Run, guide: Arc<Compiled>, order: Order, expansions: u64) -> Guided<bool> {
    let procedure = Procedure::Improve { order, below: run.cheapest().unwrap_or(u64::MAX) };
    let mut search = Search::new(Arc::clone(&guide), procedure);
    // Only this one opens a state again when it finds a cheaper way to it.
    let is_thorough = matches!(order, Order::Weighted(_));
    take_turn(run, &guide, is_thorough, |run, watch| {
        run.go_on(&mut search, &mut watch.pausing_after(expansions))
    })
}

/// If the `search` is thorough and runs out of states, no solution is better than the best.
pub fn take_turn(
    run: &mut Run,
    guide: &Arc<Compiled>,
    is_thorough: bool,
    search: impl FnOnce(&mut Run, Watch) -> Guided<Verdict>,
) -> Guided<bool> {
    let Verdict { ending, mut findings, stats } =
        run.watched(guide, !guide.adds_goal_gap, search)?;
    let has_run_out = ending == Status::Unsolvable.into();
    if guide.adds_goal_gap {
        findings.bound = 0;
    } else if let Some(cost) = run.cheapest().filter(|_| has_run_out && is_thorough) {
        findings.bound = cost;
    }
    run.count(stats);
    run.learn(guide, findings);
    match ending {
        Ending::Paused => Ok(false),
        Ending::Over(Status::Solved | Status::Limit(Limit::Width)) => Ok(true),
        _ if has_run_out && run.best.is_some() => Ok(true),
        Ending::Over(status) => Err(status.into()),
    }
}
