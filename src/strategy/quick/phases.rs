//! Solves a permutation puzzle in phases, each of which leaves a position that fewer kinds of move
//! can solve. The many ways out of one phase give the next a choice.

use super::phase::{Partial, Phase};
use super::scramble::Scramble;
use super::standing::{Method, Standing, Turn};
use crate::analysis::group::Tick;
use crate::analysis::subgroups::{Subgroup, subgroups};
use crate::search::memory::Budget;
use crate::search::{Stats, Status};
use crate::source::wording::count;

/// In the first turns, a phase has up to two to these powers of cosets. The last stays.
const PHASE_BITS: [f64; 3] = if cfg!(test) { [2.0, 4.0, 8.0] } else { [21.0, 28.0, 35.0] };
/// With a larger step from one subgroup to the next, the method is of no use.
const LARGEST_STEP_BITS: f64 = 40.0;
/// Each turn with the last phases looks at four times as many ways out of each.
const MOST_TURNS: usize = PHASE_BITS.len() + 9;

pub struct Phases<'a> {
    scramble: &'a Scramble,
    turns: usize,
    subgroups: Vec<Subgroup>,
    /// In the order in which they are played.
    phases: Vec<Phase>,
    budget: Budget,
    /// The generators in its shortest solution.
    shortest: usize,
}

impl<'a> Phases<'a> {
    pub fn new(scramble: &'a Scramble) -> Self {
        let (subgroups, phases) = Default::default();
        Phases {
            scramble,
            turns: 0,
            subgroups,
            phases,
            budget: Budget::new(None),
            shortest: usize::MAX,
        }
    }

    /// As few as there can be, if each is to have at most two to the power of `bits` cosets.
    fn phases(&self, bits: f64) -> Vec<Phase> {
        let (mut phases, mut rest) = (Vec::new(), &self.subgroups[..]);
        while let [goal, next, ..] = rest {
            let fits =
                |it: &Subgroup| it.group.bits() <= next.group.bits().max(goal.group.bits() + bits);
            rest = &rest[rest.partition_point(fits) - 1..];
            phases.insert(
                0,
                Phase::new(&self.scramble.generators, &rest[0].moves, goal.group.clone()),
            );
        }
        phases
    }

    fn search(&mut self, memory: Option<u64>, tick: Tick) -> Result<Option<Partial>, Status> {
        if self.turns == 0 {
            let elements: Vec<_> =
                self.scramble.generators.iter().map(|it| it.element.clone()).collect();
            let Some(found) = subgroups(&elements, LARGEST_STEP_BITS, tick)? else {
                self.turns = MOST_TURNS;
                return Ok(None);
            };
            self.subgroups = found;
        }
        if let Some(&bits) = PHASE_BITS.get(self.turns) {
            (self.phases, self.budget) = (self.phases(bits), Budget::new(memory));
        }
        self.turns += 1;
        let (width, most) = (
            4 << (2 * self.turns.saturating_sub(PHASE_BITS.len())),
            self.shortest.saturating_sub(1),
        );
        let mut partials = vec![Partial { moves: Vec::new(), places: self.scramble.start.clone() }];
        for (left, phase) in (0..self.phases.len()).rev().zip(&mut self.phases) {
            partials = phase.exits(
                &partials,
                (if left == 0 { 1 } else { width }, most),
                &mut self.budget,
                tick,
            )?;
        }
        Ok(partials.pop().inspect(|it| self.shortest = it.moves.len()))
    }
}

impl Method for Phases<'_> {
    fn description(&self) -> String {
        format!("A search in {}, each with fewer kinds of move,", count(self.phases.len(), "phase"))
    }

    fn is_ready(&self, _: &Standing) -> bool {
        self.turns < MOST_TURNS
    }

    fn take_turn(&mut self, standing: &mut Standing) -> Turn {
        let memory = standing.run.limits.memory.map(|bytes| bytes / 2);
        let found = self.scramble.watched(standing, |tick| self.search(memory, tick));
        standing.run.count(Stats { peak_bytes: self.budget.peak(), ..Stats::default() });
        found?.map_or(Ok(()), |it| self.scramble.offer(&it.moves, standing))
    }
}
