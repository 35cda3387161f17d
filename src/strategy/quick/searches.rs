//! The methods of a quick search that are searches of the engine, each run afresh in every turn.

use std::sync::Mutex;
use std::time::Duration;

use super::standing::{Method, Standing, Turn};
use crate::search::engine::Procedure;
use crate::search::limits::{Ending, Setback};
use crate::search::order::Order;
use crate::search::parallel::transport::Alone;
use crate::search::{Limit, Status};
use crate::source::Diagnostic;
use crate::source::wording::grouped;
use crate::strategy::escalation::Escalation;
use crate::strategy::rounds;
use crate::strategy::run::Run;
use crate::strategy::schedule::after;

/// The expansions in a first turn. They are few, since one may take long.
const FIRST_TURN: u64 = after(200);
/// Unit tests leave their small puzzles to the other methods.
const FIRST_SLICE: Duration = Duration::from_millis(if cfg!(test) { 0 } else { 200 });

/// The search that would run without `--quick`. It settles small puzzles, and raises the bound.
pub struct Exact<'a> {
    /// A batch's, which only the first turn uses: one that was cut short has skipped steps.
    shared: Option<&'a Mutex<Escalation>>,
    slice: Duration,
    /// Of states, or of its share of a limit on nodes.
    has_run_out: bool,
}

pub struct Beam {
    /// Whether the gap to the goal helps to guide it. It then only looks for a first solution.
    is_rough: bool,
    width: u64,
    /// The moves that it has time for, until a solution shows how many it takes.
    depth: u64,
    /// The width of its last turn.
    tried: u64,
}

/// Weighted A*, with less weight after each solution.
#[derive(Default)]
pub struct Weighted {
    failures: u32,
    successes: usize,
    weight: f64,
}

#[derive(Default)]
pub struct Novel {
    turns: u32,
}

impl<'a> Exact<'a> {
    pub fn new(shared: &'a Mutex<Escalation>) -> Self {
        Exact { shared: Some(shared), slice: FIRST_SLICE, has_run_out: false }
    }
}

impl Method for Exact<'_> {
    fn description(&self) -> String {
        "The optimal search".to_owned()
    }

    fn is_ready(&self, _: &Standing) -> bool {
        !self.has_run_out
    }

    fn take_turn(&mut self, standing: &mut Standing) -> Turn {
        let (own, nodes) = (Mutex::default(), standing.run.limits.nodes);
        let (escalation, so_far) =
            (self.shared.take().unwrap_or(&own), standing.run.earlier.expanded);
        let slice = standing.run.limits.time.map_or(self.slice, |end| self.slice.min(end / 4));
        self.slice = 3 * slice + Duration::from_millis(1);
        standing.run.limits.nodes = nodes.map(|limit| so_far + limit.saturating_sub(so_far) / 4);
        let searched = standing.within(slice, |it| {
            rounds::search(it.run, escalation, it.brief, &mut Alone::default())
        });
        standing.run.limits.nodes = nodes;
        let status = match searched {
            Ok(mut searched) => {
                let (status, findings) =
                    (searched.verdict.ending.status(), &mut searched.verdict.findings);
                if let (Status::Solved, Some((_, cost))) = (status, &findings.solution) {
                    findings.bound = *cost;
                }
                standing.learn_exact(searched);
                status
            }
            Err(Setback::Stopped(status)) => status,
            Err(refused) => return Err(refused),
        };
        self.has_run_out = matches!(status, Status::Unsolvable | Status::Limit(Limit::Nodes));
        match status {
            Status::Solved | Status::Limit(Limit::Time | Limit::Nodes) => Ok(()),
            // The file's heuristic has called a state on the way to a solution a dead end.
            Status::Unsolvable if standing.best.is_some() => Ok(()),
            status => Err(status.into()),
        }
    }
}

/// Says whether the search came to an end within so many expansions.
fn search(
    standing: &mut Standing,
    procedure: Procedure,
    (most, is_rough): (u64, bool),
) -> Result<bool, Setback<Diagnostic>> {
    let guide = if is_rough { standing.rough_guide() } else { standing.guide() }?;
    let limits = standing.run.limits_left(&guide);
    let search = |run: &mut Run| run.search(&guide, procedure, &limits, most, &mut |_, _| None);
    let mut verdict = if is_rough { standing.run.guessing(search) } else { search(standing.run) }?;
    standing.run.conclude(&guide, &mut verdict);
    if is_rough {
        verdict.findings.bound = 0;
    }
    // Only this one opens a state again when it finds a cheaper way to it.
    let is_thorough = matches!(procedure, Procedure::Improve { order: Order::Weighted(_), .. });
    let has_run_out = verdict.ending == Status::Unsolvable.into();
    if let Some(cost) = standing.cheapest().filter(|_| has_run_out && is_thorough) {
        verdict.findings.bound = cost;
    }
    standing.learn(&guide, &mut verdict.findings);
    match verdict.ending {
        Ending::Paused => Ok(false),
        Ending::Over(Status::Solved | Status::Limit(Limit::Width)) => Ok(true),
        _ if has_run_out && standing.best.is_some() => Ok(true),
        Ending::Over(status) => Err(status.into()),
    }
}

fn improving(standing: &Standing, order: Order) -> Procedure {
    Procedure::Improve { order, below: standing.cheapest().unwrap_or(u64::MAX) }
}

fn doubled(times: u32) -> u64 {
    FIRST_TURN << times.min(40)
}

impl Beam {
    pub fn new(is_rough: bool) -> Beam {
        Beam { is_rough, width: 1, depth: FIRST_TURN, tried: 0 }
    }
}

impl Method for Beam {
    fn description(&self) -> String {
        format!("A beam search of width {}", grouped(self.tried))
    }

    fn is_ready(&self, standing: &Standing) -> bool {
        !self.is_rough || standing.best.is_none()
    }

    fn take_turn(&mut self, standing: &mut Standing) -> Turn {
        let depth = standing.best.as_ref().map_or(self.depth, |it| 2 * it.path.iter().len() as u64);
        let procedure = improving(standing, Order::Beam(self.width));
        self.tried = self.width;
        let has_ended =
            search(standing, procedure, (self.width.saturating_mul(depth), self.is_rough))?;
        let needs_depth = !has_ended && standing.best.is_none() && self.depth < 16 * self.width;
        let grown = if needs_depth { &mut self.depth } else { &mut self.width };
        *grown = (2 * *grown).min(1 << 40);
        Ok(())
    }
}

impl Method for Weighted {
    fn description(&self) -> String {
        format!("A* with a weight of {}", self.weight)
    }

    fn take_turn(&mut self, standing: &mut Standing) -> Turn {
        const WEIGHTS: [f64; 8] = [8.0, 3.0, 2.0, 1.5, 1.3, 1.2, 1.1, 1.05];
        self.weight = WEIGHTS[self.successes.min(WEIGHTS.len() - 1)];
        let procedure = improving(standing, Order::Weighted(self.weight));
        match search(standing, procedure, (doubled(self.failures), false))? {
            true => self.successes += 1,
            false => self.failures += 1,
        }
        Ok(())
    }
}

impl Method for Novel {
    fn description(&self) -> String {
        "A greedy search that prefers states with something new".to_owned()
    }

    fn is_ready(&self, standing: &Standing) -> bool {
        standing.best.is_none()
    }

    fn take_turn(&mut self, standing: &mut Standing) -> Turn {
        self.turns += 1;
        search(
            standing,
            Procedure::Novelty,
            (doubled(self.turns - 1), self.turns.is_multiple_of(2)),
        )
        .map(drop)
    }
}
