//! Puzzles in which every move flips some two-valued slots, as in Lights Out. Order does not matter
//! and no move is worth making twice, so a solution solves linear equations modulo 2.

use fixedbitset::FixedBitSet;

use crate::search::space::MAX_COST;
use crate::task::term::Term;
use crate::task::{Goal, Task};

/// Every way to choose the free unknowns is tried, so there may be only this many.
const MOST_FREE: usize = 24;
const MOST_MOVES: usize = 4096;

pub struct Toggles {
    /// For each move, its operator's id and its cost.
    moves: Vec<(usize, u64)>,
    /// Slots, each with the code that it must have.
    goal: Vec<(usize, u64)>,
    /// Sums of moves: what they flip among the goal's slots, and which they are. Each flips a slot
    /// that comes before all that it flips besides, and that no later one flips.
    basis: Vec<(FixedBitSet, FixedBitSet)>,
    /// Sets of moves that flip none of them.
    idle: Vec<FixedBitSet>,
}

impl Toggles {
    /// The task must have been unrolled.
    pub fn of(task: &mut Task) -> Option<Toggles> {
        let is_plain = task.avoid.value == Term::FALSE && !task.may_fault() && !task.normalises();
        if !is_plain || task.operators.len() > MOST_MOVES {
            return None;
        }
        let goal = Goal::of(task).pins()?;
        let effects = task.effects().ok()?;
        let (terms, mut toggles) = (&mut task.terms, Toggles::without_moves(goal));
        for (number, effect) in effects.iter().enumerate() {
            let cost = terms.constant(effect.cost).filter(|_| effect.applies == Term::TRUE)? as u64;
            for (&slot, &code) in &effect.writes {
                let is_binary = terms.extents[terms.owner(slot)].code_count == 2;
                if !(is_binary
                    && terms.sole_slot(code) == Some(slot)
                    && terms.by_code(code, slot) == [1, 0])
                {
                    return None;
                }
            }
            toggles
                .moves
                .push((effect.id, Some(cost).filter(|&it| it < MAX_COST / MOST_MOVES as u64)?));
            let mut alone = FixedBitSet::with_capacity(effects.len());
            alone.insert(number);
            match toggles.reduce(toggles.flips(|slot, _| effect.writes.contains_key(&slot)), alone)
            {
                (flips, moves) if flips.is_clear() => toggles.idle.push(moves),
                independent => toggles.basis.push(independent),
            }
        }
        (toggles.idle.len() <= MOST_FREE).then_some(toggles)
    }

    fn without_moves(goal: Vec<(usize, u64)>) -> Toggles {
        Toggles { moves: Vec::new(), goal, basis: Vec::new(), idle: Vec::new() }
    }

    /// The equations, and the unknowns that they leave free.
    pub fn size(&self) -> (usize, usize) {
        (self.goal.len(), self.idle.len())
    }

    fn flips(&self, is_flipped: impl Fn(usize, u64) -> bool) -> FixedBitSet {
        let mut flips = FixedBitSet::with_capacity(self.goal.len());
        self.goal
            .iter()
            .enumerate()
            .for_each(|(at, &(slot, code))| flips.set(at, is_flipped(slot, code)));
        flips
    }

    /// Gaussian elimination: adds moves that undo as many of the `flips` as can be.
    fn reduce(&self, mut flips: FixedBitSet, mut moves: FixedBitSet) -> (FixedBitSet, FixedBitSet) {
        for (their_flips, their_moves) in &self.basis {
            if their_flips.minimum().is_some_and(|first| flips[first]) {
                flips ^= their_flips;
                moves ^= their_moves;
            }
        }
        (flips, moves)
    }

    /// The ids of the operators in a cheapest solution, or `None` if there is no solution.
    pub fn solve(&self, start: &[u64]) -> Option<Vec<usize>> {
        let none = FixedBitSet::with_capacity(self.moves.len());
        let (left, mut chosen) = self.reduce(self.flips(|slot, code| start[slot] != code), none);
        if !left.is_clear() {
            return None;
        }
        let is_uniform = self.moves.windows(2).all(|pair| pair[0].1 == pair[1].1);
        let cost = |set: &FixedBitSet| match is_uniform {
            true => set.count_ones(..) as u64,
            false => set.ones().map(|number| self.moves[number].1).sum(),
        };
        // A Gray code goes through every solution, changing one free unknown at a time.
        let mut best = (cost(&chosen), chosen.clone());
        for step in 1..1u32 << self.idle.len() {
            chosen ^= &self.idle[step.trailing_zeros() as usize];
            if let total = cost(&chosen)
                && total < best.0
            {
                best = (total, chosen.clone());
            }
        }
        Some(best.1.ones().map(|number| self.moves[number].0).collect())
    }
}
