//! Where the goal is a condition that very many states meet, the SAT solver finds the one that the pieces have
//! least far to go to. That is a bound, so a way there that costs no more is a cheapest solution.

use std::sync::Arc;

use crate::analysis::Analyses;
use crate::constraints::cores::{Cores, Found};
use crate::constraints::encode::Lit;
use crate::constraints::session::Session;
use crate::constraints::{Budget, GoalStates};
use crate::heuristics::{Computed, Journeys, Pieces, Refusal};
use crate::search::dive::Dive;
use crate::search::limits::{Abort, Ending};
use crate::search::space::{FORBIDDEN, Failure, MAX_COST, Space, Successors};
use crate::search::verdict::{Halt, Verdict};
use crate::search::{Limit, Status};
use crate::strategy::configuration::Growth;
use crate::strategy::reduction::Reduction;
use crate::strategy::run::{Run, Solution};
use crate::strategy::technique::{Declaration, Technique, Turn};
use crate::task::cases::affordable;
use crate::task::kernel::Estimate;
use crate::task::layout::Layout;

pub const DECLARATION: Declaration =
    Declaration::reduction::<NearestGoal>(Reduction::NearestGoal, |it| {
        it.growth != Growth::Fixed && it.is_free_to_search()
    });

/// The terms that may be gone through to find the pieces, beyond one for each unit of effort, and at most.
const LEAST_ANALYSIS: u64 = 200_000;
const MOST_ANALYSIS: u64 = 30_000_000;
/// So many are left to the estimate by pieces.
const FEW_GOALS: u64 = 256;
/// The solver's propagations for each unit of effort, while its bound is below the search's and once it is not.
const WORK_BEHIND: u64 = 2;
const WORK_AHEAD: u64 = 16;
/// Its clauses may take so many bytes, and so many more for each unit of effort.
const LEAST_BYTES: u64 = 4 << 20;
const BYTES: u64 = 32;
/// It looks for a way to so many of the nearest goals, each time with so many successors for a unit of effort.
const MOST_TARGETS: usize = 8;
const EFFORT_PER_SUCCESSOR: u64 = 8;
/// A quick run takes a way that is this many times the estimate.
const DETOUR: u64 = 3;

#[derive(Default)]
struct NearestGoal {
    journeys: Option<Journeys>,
    /// The instance's own effort at which it is next due, once it has had a turn.
    next: Option<u64>,
    has_given_up: bool,
    /// No solution costs less.
    bound: u64,
}

/// The plain rules, with an estimate of the way to one goal state.
struct Towards<'a, S> {
    rules: S,
    layout: &'a Layout,
    target: &'a Pieces,
}

impl<S: Space> Space for Towards<'_, S> {
    type Fault = S::Fault;

    fn width(&self) -> usize {
        self.rules.width()
    }

    fn is_goal(&mut self, state: &[u64]) -> Result<bool, S::Fault> {
        self.rules.is_goal(state)
    }

    fn estimate(&mut self, state: &[u64]) -> Result<u64, S::Fault> {
        if self.rules.is_forbidden(state)? {
            return Ok(FORBIDDEN);
        }
        Ok(self.target.of(&self.target.arguments(&self.layout.codes(state))))
    }

    fn expand(
        &mut self,
        state: &[u64],
        estimate: u64,
        out: &mut Successors,
    ) -> Result<(), Failure<S::Fault>> {
        self.rules.expand(state, estimate, out)
    }
}

/// Offers a way to the goal state with these codes, if a dive finds one that costs at most what its estimate `allows`.
fn approach(
    run: &mut Run,
    journeys: &mut Journeys,
    codes: &[u64],
    allows: impl Fn(u64) -> u64,
    effort: u64,
) -> Turn {
    let Some(target) = &journeys.towards(codes, &run.resources.stop) else { return Ok(()) };
    let (plain, start, stats) = (Arc::clone(&run.course.plain), run.instance.start(), run.stats());
    let estimate = target.of(&target.arguments(start));
    let bound = allows(estimate).min(run.cheapest().map_or(MAX_COST, |it| it.saturating_sub(1)));
    let breadth = (stats.generated / stats.expanded.max(1)).max(1);
    let allowed = effort / EFFORT_PER_SUCCESSOR / breadth + 100;
    let (found, stats) = run.watched(&plain, false, |run, watch| {
        let space =
            &mut Towards { rules: run.instance.space(&plain), layout: &plain.layout, target };
        let mut dive = Dive::new(space, bound, effort);
        (dive.run(&plain.pack(start), &mut watch.pausing_after(allowed)), dive.stats)
    });
    run.count(stats);
    match found {
        Ok(Some(path)) => {
            run.offer(Solution { compiled: plain, cost: path.cost(), path });
            run.used.push(Reduction::NearestGoal);
            Ok(())
        }
        Err(Halt::Stopped(Ending::Over(status))) => Err(status.into()),
        // A fault in the rules is for the search itself to meet.
        Ok(None) | Err(_) => Ok(()),
    }
}

impl NearestGoal {
    fn derive(&mut self, run: &Run, effort: u64) -> Option<Journeys> {
        self.has_given_up = true;
        let is_suited = |it: &&Analyses| !it.task().normalises();
        let task =
            run.instance.analyses().ok().filter(is_suited)?.unpacked_from(run.instance.start());
        let most_work = affordable(MOST_ANALYSIS, &run.resources.stop);
        let earned = effort.saturating_add(LEAST_ANALYSIS).min(most_work);
        let few = run.resources.schedule.after(FEW_GOALS) as usize;
        let attempt = Journeys::attempt(task.ok()?, few, earned, &run.resources.stop);
        self.has_given_up =
            attempt.as_ref().is_err_and(|it| *it == Refusal::TooLarge || earned == most_work);
        attempt.ok()
    }

    /// A solver cannot be kept between turns, so each begins again, with more work.
    fn solve(&mut self, run: &mut Run, journeys: &mut Journeys, effort: u64) -> Turn {
        let (stop, searched) = (run.stop_for(&run.course.plain), run.bound());
        let bytes = effort.saturating_mul(BYTES).saturating_add(LEAST_BYTES);
        let bytes = stop.limits.memory.map_or(bytes, |it| it.min(bytes));
        let stop = stop.with_nodes(None).with_memory(Some(bytes));
        let budget = Budget::new(&stop, run.resources.schedule, &|_| ());
        let GoalStates { encoding, penalties } = GoalStates::new(journeys, &budget)?;
        let (mut session, mut cores) =
            (Session::new(&encoding, [], None, &budget), Cores::new(&penalties));
        let divisor = journeys.divisor;
        let in_costs = |bound: u64| bound.div_ceil(divisor).min(MAX_COST);
        let most_work = |bound: u64| {
            effort.saturating_mul(if in_costs(bound) < searched { WORK_BEHIND } else { WORK_AHEAD })
        };
        let (mut latest, mut tried) = (None, 0);
        while tried < MOST_TARGETS && !run.is_settled() {
            let found = cores.next(&mut session, most_work)?;
            if tried == 0 {
                self.bound = self.bound.max(in_costs(cores.bound));
                run.counted_bound = run.counted_bound.max(self.bound);
            }
            match found {
                Found::Nothing if tried == 0 => {
                    conclude_unsolvable(run);
                    return Ok(());
                }
                Found::Assignment if tried == 0 => latest = Some(session.codes()),
                Found::Assignment => {}
                Found::Cheapest if in_costs(cores.bound) == self.bound => {
                    let (codes, bound) = (latest.insert(session.codes()), self.bound);
                    self.has_given_up = bound < searched;
                    if self.has_given_up {
                        break;
                    }
                    approach(run, journeys, codes, |_| bound, effort / MOST_TARGETS as u64)?;
                    session.block(Lit::TRUE, &session.spelling(codes));
                    tried += 1;
                }
                _ => break,
            }
        }
        match latest.filter(|_| run.configuration.is_quick() && !run.is_settled()) {
            Some(codes) => approach(run, journeys, &codes, |it| it.saturating_mul(DETOUR), effort),
            None => Ok(()),
        }
    }
}

fn conclude_unsolvable(run: &mut Run) {
    run.note("No state that the pieces can get to meets the goal.".to_owned());
    run.learn_optimal(&Arc::clone(&run.course.plain), Verdict::of(Status::Unsolvable));
    run.used.push(Reduction::NearestGoal);
    run.trusts_formulas = false;
}

impl Technique for NearestGoal {
    fn due(&self, run: &Run) -> Option<u64> {
        let first = if run.configuration.growth == Growth::BesideOwn { 8_000_000 } else { 150_000 };
        let own = self.next.unwrap_or(run.after(first));
        (!self.has_given_up).then_some(run.inherited.saturating_add(own))
    }

    fn take_turn(&mut self, run: &mut Run) -> Turn {
        let own = run.effort - run.inherited;
        let effort = own.saturating_mul(run.resources.schedule.haste);
        if let Some(mut journeys) = self.journeys.take().or_else(|| self.derive(run, effort)) {
            let turn = self.solve(run, &mut journeys, effort);
            self.journeys = Some(journeys).filter(|_| !self.has_given_up);
            // It may have more room next time.
            if !matches!(turn, Err(Abort::Stopped(Status::Limit(Limit::Memory)))) {
                turn?;
            }
        }
        let times = if self.bound > run.bound() { 3 } else { 6 };
        self.next = Some(own.saturating_mul(times).max(own + 1));
        if let Some(cost) = run.cheapest().filter(|&it| it <= self.bound) {
            run.note(
                "The pieces could go straight to the nearest state that meets the goal.".to_owned(),
            );
            (run.findings.bound, run.trusts_formulas, run.is_final) = (cost, false, true);
            run.used.push(Reduction::NearestGoal);
        }
        Ok(())
    }
}
