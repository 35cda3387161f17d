//! `auto`: a quick estimate at first, and then ever larger tables.

use std::sync::Arc;

use super::combine::Max;
use super::obstacle::goal_codes;
use super::patterns::{self, Patterns, Plan};
use super::{Derived, Heuristic, Obstacle, Request};
use super::{breakpoints, counting, disorder, manhattan, misplaced, sampling, unmet, zero};
use crate::search::limits::Abort;

/// One of the ever larger sets of tables that `auto` moves on to.
#[derive(Clone, Copy)]
pub struct Level {
    /// The states in each table.
    states: u64,
    /// The expansions after which it is worth building.
    pub due: u64,
    /// The same for tables from an explicit state graph, which are slow to build once they outgrow the processor's cache.
    explicit_due: u64,
}

pub const LEVELS: [Level; 7] = [
    Level { states: 0, due: 0, explicit_due: 0 },
    Level { states: 20_000, due: 500, explicit_due: 500 },
    Level { states: 160_000, due: 8_000, explicit_due: 8_000 },
    Level { states: 1_200_000, due: 80_000, explicit_due: 80_000 },
    Level { states: 9_000_000, due: 2_000_000, explicit_due: 16_000_000 },
    Level { states: 72_000_000, due: 100_000_000, explicit_due: 100_000_000 },
    Level { states: 600_000_000, due: 250_000_000, explicit_due: 1_000_000_000 },
];

/// Up to this level the cache changes only the time of `auto` for one puzzle, and never its counts.
pub const LAST_FIXED_LEVEL: usize = 3;

/// What is known of a level's tables before they are built.
pub struct Preview {
    /// Tells them from all others.
    pub fingerprint: u128,
    /// The expansions after which they are worth building, if `auto` was asked for.
    pub due: u64,
    /// The expansions that take about as long as building them.
    pub work: u64,
    pub cached_bytes: Option<u64>,
}

/// From this level on, every kind of estimate is tried.
const FIRST_THOROUGH: usize = 3;

fn is_thorough(request: &Request) -> bool {
    request.is_thorough || request.level >= FIRST_THOROUGH
}

fn plan(request: &Request) -> Result<Plan, Abort<Obstacle>> {
    let patterns = if is_thorough(request) { Patterns::Thorough } else { Patterns::Chosen };
    Plan::new(request, patterns(LEVELS[request.level].states))
}

fn quick(request: &Request) -> Option<Arc<dyn Heuristic>> {
    let goal = goal_codes((request.analyses)().ok()?.task()).ok()?;
    [manhattan::towards, misplaced::towards].iter().find_map(|it| it(request, goal.clone()).ok())
}

pub fn derive(request: &Request) -> Derived {
    if request.level == 0 {
        return quick(request).map_or_else(|| zero::derive(request), Ok);
    }
    let mut parts = match plan(request) {
        Ok(plan) if plan.covers_manhattan() => vec![plan.carry_out(request)?],
        plan if is_thorough(request) => of_every_kind(request, plan.ok())?,
        plan => [plan?.carry_out(request)?].into_iter().chain(quick(request)).collect(),
    };
    Ok(if parts.len() == 1 { parts.remove(0) } else { Arc::new(Max { parts }) })
}

/// Those that are worth their time, the cheaper ones being preferred.
fn of_every_kind(
    request: &Request,
    plan: Option<Plan>,
) -> Result<Vec<Arc<dyn Heuristic>>, Abort<Obstacle>> {
    let mut task = request.unrolled()?;
    let mut candidates = [counting::all(&mut task), breakpoints::all(&mut task)].concat();
    candidates.extend(quick(request));
    candidates.extend(unmet::of(&mut task));
    candidates.extend(disorder::all(&mut task, || (request.analyses)().ok()?.goal_boards()));
    candidates.extend(patterns::of_addends(request, LEVELS[request.level].states)?);
    match plan.map(|plan| plan.carry_out(request)) {
        Some(Ok(tables)) => candidates.push(tables),
        Some(Err(Abort::Refused(_))) | None => {}
        Some(Err(stopped)) => return Err(stopped),
    }
    Ok(sampling::useful(&task, candidates))
}

pub fn preview(request: &Request) -> Option<Preview> {
    let (Level { due, explicit_due, .. }, mut plan) = (LEVELS[request.level], plan(request).ok()?);
    let (due, work) = (if plan.is_explicit() { explicit_due } else { due }, plan.work());
    Some(Preview {
        fingerprint: plan.fingerprint(),
        due: work.filter(|_| !plan.is_explicit()).unwrap_or(due),
        work: work.unwrap_or(due),
        cached_bytes: plan.cached_bytes(request.builder.resources),
    })
}
