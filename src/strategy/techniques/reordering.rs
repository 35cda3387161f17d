//! Anneals the best solution's list of moves. That suits schedules, routes and assignments, where
//! nearly any order is a solution and no estimate tells the good ones.

use std::sync::Arc;

use crate::backend::{Program, Runner};
use crate::search::Stats;
use crate::search::annealing::{Annealing, Moves, Plan};
use crate::search::space::{Space, Successors};
use crate::strategy::compiled::Walk;
use crate::strategy::run::{Run, Solution};
use crate::strategy::technique::{Declaration, Grounds, Technique, Turn};
use crate::task::Fallible;
use crate::task::layout::Field;
use crate::task::term::Term;

pub const DECLARATION: Declaration = Declaration::always::<Reordering>(Grounds::Speed);

/// The changes in the first round, for each move. Each later round is so many times as long.
const FIRST_ROUND: u64 = 100;
const GROWTH: u64 = 2;
/// It stops after so many rounds, if none has bettered its plan.
const PATIENCE: u32 = 2;
const WORK_PER_TURN: u64 = 400_000;
const LONGEST_PLAN: usize = 2000;

#[derive(Default)]
struct Reordering {
    /// Once they have been asked for.
    rules: Option<Option<Arc<OneAtATime>>>,
    round: Option<Annealing>,
    rounds: u32,
    has_gained: bool,
}

/// The rules, with a field in the state that says which move is to be made.
struct OneAtATime {
    program: Program,
    chosen: Field,
    ids: Vec<usize>,
}

struct Mover<'a> {
    rules: &'a OneAtATime,
    runner: Runner<'a>,
    successors: Successors,
}

impl OneAtATime {
    fn of(run: &Run) -> Option<OneAtATime> {
        let (task, _) = run.instance.task_with(&Default::default())?;
        let (task, slot) = task.with_chosen_move()?;
        let mut ids = Vec::from_iter(task.operators.iter().map(|it| it.id));
        ids.dedup();
        let layout = task.layout(Fallible::safe(Term::ZERO));
        let chosen = layout.places[slot].field()?;
        Some(OneAtATime { program: Program::blind(task, layout, run.resources.jit), chosen, ids })
    }
}

/// A fault in the rules is for the search itself to meet.
impl Moves for Mover<'_> {
    fn all(&self) -> &[usize] {
        &self.rules.ids
    }

    #[inline]
    fn make(&mut self, id: usize, state: &mut [u64]) -> Option<u64> {
        self.rules.chosen.write(state, id as u64);
        let expanded = self.runner.expand(state, 0, &mut self.successors);
        let made = expanded.ok().and_then(|()| self.successors.records(state.len()).next());
        let made = made.filter(|it| self.runner.is_forbidden(it.2).is_ok_and(|it| !it));
        made.inspect(|it| state.copy_from_slice(it.2));
        self.rules.chosen.write(state, 0);
        made.map(|it| it.0)
    }

    fn is_goal(&mut self, state: &[u64]) -> bool {
        self.runner.is_goal(state).unwrap_or(false)
    }
}

/// The best solution, as the `mover` plays it.
fn best_plan(run: &Run, mover: &mut Mover) -> Option<Plan> {
    let (Solution { compiled, path, .. }, plain) = (run.best.as_ref()?, &run.course.plain);
    let (mut walk, mut ids) = (Walk::new(run.instance, plain), Vec::new());
    for (state, _) in plain.repacked(path, compiled).iter().skip(1) {
        ids.push(walk.step_if_any(|_, next| next == state).ok()??);
    }
    let start = mover.rules.program.layout.pack_codes(run.instance.start().iter().copied());
    Plan::of(mover, &start, &ids)
}

impl Technique for Reordering {
    fn due(&self, run: &Run) -> Option<u64> {
        let is_suited = |it: &Solution| (3..LONGEST_PLAN).contains(&it.path.iter().len());
        let has_given_up =
            matches!(self.rules, Some(None)) || self.rounds >= PATIENCE && !self.has_gained;
        (!has_given_up && run.best.as_ref().is_some_and(is_suited)).then_some(0)
    }

    fn description(&self) -> Option<String> {
        Some("Reordering the moves of an earlier solution".to_owned())
    }

    fn take_turn(&mut self, run: &mut Run) -> Turn {
        let made = self.rules.get_or_insert_with(|| OneAtATime::of(run).map(Arc::new));
        let Some(rules) = &made.clone() else { return Ok(()) };
        let (runner, successors) = (Runner::derived(&rules.program), Successors::default());
        let mover = &mut Mover { rules, runner, successors };
        let round = self.round.take().or_else(|| {
            let plan = best_plan(run, mover)?;
            let changes = run.resources.schedule.after(FIRST_ROUND) * plan.len() as u64;
            Some(Annealing::new(plan, changes.saturating_mul(GROWTH.saturating_pow(self.rounds))))
        });
        let Some(mut round) = round else {
            self.rules = Some(None);
            return Ok(());
        };
        let (plain, before) = (Arc::clone(&run.course.plain), (round.best.cost(), round.work));
        let (ended, expanded) = run.watched(&plain, false, |_, mut watch| {
            (round.run(mover, before.1 + WORK_PER_TURN, &mut watch), watch.steps())
        });
        run.count(Stats { expanded, generated: round.work - before.1, ..Stats::default() });
        if round.best.cost() < before.0 {
            self.has_gained = true;
            let path = round.best.to_path(|it| plain.pack(&rules.program.layout.codes(it)));
            run.offer(Solution { cost: path.cost(), compiled: plain, path });
        }
        self.rounds += u32::from(round.is_over());
        self.round = Some(round).filter(|it| !it.is_over());
        Ok(ended?)
    }
}
