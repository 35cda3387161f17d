//! Solves a permutation puzzle in phases, each of which leaves a position that fewer kinds of move
//! can solve. The many ways out of one phase give the next a choice.

use std::sync::Arc;

use super::phase::{Partial, Phase};
use super::standing::{Method, Solution, Standing, Turn};
use crate::analysis::group::{Element, MOST_POINTS, Tick};
use crate::analysis::permutations::Permutations;
use crate::analysis::subgroups::{Subgroup, subgroups};
use crate::search::memory::Budget;
use crate::search::space::Space;
use crate::search::{Limit, Stats, Status};
use crate::source::wording::count;
use crate::strategy::Instance;
use crate::strategy::compiled::{Compiled, Estimator, Form, Walk};

/// In the first turns, a phase has up to two to these powers of cosets. The last stays.
const PHASE_BITS: [f64; 3] = if cfg!(test) { [2.0, 4.0, 8.0] } else { [21.0, 28.0, 35.0] };
/// With a larger step from one subgroup to the next, the method is of no use.
const LARGEST_STEP_BITS: f64 = 42.0;
/// Steps of building the subgroups, times the square of the places. Larger groups count as too large to hold.
const MOST_GROUP_WORK: u64 = 20_000_000_000;
const MOST_WIDTH: usize = 1 << 20;

#[derive(Default)]
pub struct Phases {
    turns: usize,
    puzzle: Option<Puzzle>,
    /// In the order in which they are played.
    phases: Vec<Phase>,
    held: Option<Budget>,
}

struct Puzzle {
    permutations: Permutations,
    operator_ids: Vec<usize>,
    subgroups: Vec<Subgroup>,
    /// Where the piece that belongs in each place lies at the start.
    start: Element,
}

impl Puzzle {
    fn of(instance: &dyn Instance, tick: Tick) -> Result<Option<Puzzle>, Status> {
        let task = instance.task().and_then(|it| it.closed()?.clone().unrolled());
        let Ok(mut task) = task else { return Ok(None) };
        let permutations = Permutations::of(&mut task).filter(|it| it.slots.len() <= MOST_POINTS);
        let Some((permutations, pins)) = permutations.zip(task.goal_pins()) else {
            return Ok(None);
        };
        let narrow = |by: &Vec<u16>| by.iter().map(|&it| it as u8).collect();
        let (moves, slots) =
            (Vec::from_iter(permutations.moves.iter().map(narrow)), &permutations.slots);
        let mut steps_left = MOST_GROUP_WORK / (slots.len() as u64).pow(2);
        let subgroups = subgroups(&moves, &mut fastrand::Rng::with_seed(0), &mut || {
            steps_left = steps_left.checked_sub(1).ok_or(Status::Limit(Limit::Memory))?;
            tick()
        })?;
        let is_steep =
            |pair: &[Subgroup]| pair[1].group.bits() - pair[0].group.bits() > LARGEST_STEP_BITS;
        let wanted = |slot: &usize| pins.iter().find(|pin| pin.0 == *slot).map(|pin| pin.1);
        let goal: Vec<_> = slots.iter().map(wanted).collect();
        let suits =
            |home: usize, at: usize| goal[home].is_none_or(|it| instance.start()[slots[at]] == it);
        let whole = subgroups.last().filter(|_| !subgroups.windows(2).any(is_steep));
        let start = whole.and_then(|it| it.group.find(suits, 1_000_000));
        let operator_ids = task.operators.iter().map(|it| it.id).collect();
        Ok(start.map(|start| Puzzle { permutations, operator_ids, subgroups, start }))
    }

    /// As few as there can be, if each is to have at most two to the power of `bits` cosets.
    fn phases(&self, bits: f64) -> Vec<Phase> {
        let (mut phases, mut rest) = (Vec::new(), &self.subgroups[..]);
        while let [goal, next, ..] = rest {
            let fits =
                |it: &Subgroup| it.group.bits() <= next.group.bits().max(goal.group.bits() + bits);
            rest = &rest[rest.partition_point(fits) - 1..];
            phases.insert(0, Phase::new(&self.permutations, &rest[0].moves, goal.group.clone()));
        }
        phases
    }
}

impl Phases {
    /// A solution of at most so many moves.
    fn search(
        &mut self,
        instance: &dyn Instance,
        most: usize,
        memory: Option<u64>,
        tick: Tick,
    ) -> Result<Option<Vec<u8>>, Status> {
        self.turns += 1;
        if self.turns == 1 {
            self.puzzle = Puzzle::of(instance, tick)?;
        }
        let Some(puzzle) = &self.puzzle else { return Ok(None) };
        if let Some(&bits) = PHASE_BITS.get(self.turns - 1) {
            (self.phases, self.held) = (puzzle.phases(bits), None);
        }
        let budget = self.held.get_or_insert_with(|| Budget::new(memory));
        let width =
            (4usize << (2 * self.turns.saturating_sub(PHASE_BITS.len())).min(20)).min(MOST_WIDTH);
        let mut partials = vec![Partial { moves: Vec::new(), places: puzzle.start.clone() }];
        for (left, phase) in self.phases.iter_mut().rev().enumerate().rev() {
            partials =
                phase.exits(&partials, (if left == 0 { 1 } else { width }, most), budget, tick)?;
        }
        Ok(partials.pop().map(|it| it.moves))
    }
}

impl Method for Phases {
    fn description(&self) -> String {
        format!("A search in {}, each with fewer kinds of move,", count(self.phases.len(), "phase"))
    }

    fn is_ready(&self, _: &Standing) -> bool {
        self.turns == 0 || (self.puzzle.is_some() && self.turns < PHASE_BITS.len() + 10)
    }

    fn take_turn(&mut self, standing: &mut Standing) -> Turn {
        let (instance, jit) = (standing.run.instance, standing.run.resources.jit);
        let moves = standing.best.as_ref().map_or(usize::MAX, |it| it.path.iter().len() - 1);
        let compiled =
            Arc::new(Compiled::new(instance, Estimator::default(), Form::default(), jit));
        let (limits, mut stats) = (standing.run.limits_left(&compiled), Stats::default());
        let found = standing.run.with_watch(&compiled, &limits, |mut watch| {
            self.search(instance, moves.saturating_sub(1), limits.memory, &mut || {
                (watch.quota.left(stats.expanded) > 0)
                    .then_some(())
                    .ok_or(Status::Limit(Limit::Nodes))?;
                stats.expanded += 1;
                watch.check(0, || stats)
            })
        });
        let peak_bytes = self.held.as_ref().map_or(0, Budget::peak);
        standing.run.count(Stats { generated: stats.expanded, peak_bytes, ..stats });
        let (Some(moves), Some(puzzle)) = (found?, &self.puzzle) else { return Ok(()) };

        // Where pieces look alike, the goal may come before each is in a place of its own.
        let (mut walk, mut space, mut moves) =
            (Walk::new(instance, &compiled), instance.space(&compiled), moves.iter());
        while let Some((state, cost)) = { walk.path.iter().next_back() } {
            if space.is_goal(state)? {
                standing.offer(Solution { compiled: Arc::clone(&compiled), path: walk.path, cost });
                break;
            }
            let Some(&by) = moves.next() else { break };
            walk.step(|id, _| id == puzzle.operator_ids[usize::from(by)])?;
        }
        Ok(())
    }
}
