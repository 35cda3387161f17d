//! Pairs of moves that a depth-first search need not try in a row: two that do the same in either
//! order, unless they come in the order of their numbers, and two of which one undoes the other.

use std::collections::BTreeSet;

use super::move_pruning::Automaton;
use crate::task::effects::Effect;
use crate::task::term::Terms;
use crate::task::{Rewriter, Substitution, Task};

const MOST_MOVES: usize = 255;

struct Move {
    effect: Effect,
    /// The slots that it reads or writes.
    touched: BTreeSet<usize>,
    pins: Vec<(usize, u64)>,
}

/// The automaton's state is one more than the last move. `None` if no two moves are independent.
/// The task must have been unrolled.
pub fn automaton(task: &mut Task) -> Option<Automaton> {
    // In the other order, two moves pass through another state, which must not be avoided.
    if task.avoids() || task.normalises() || task.operators.len() > MOST_MOVES {
        return None;
    }
    let (lone, effects) = (task.lone_pieces(), task.effects().ok()?);
    let moves: Vec<_> = effects.into_iter().map(|it| Move::new(&task.terms, it)).collect();
    let terms = &mut task.terms;
    let (mut next, mut independent) = (vec![Vec::from_iter((0..moves.len()).map(entry))], 0);
    for (number, last) in moves.iter().enumerate() {
        let mut allowed = Vec::new();
        for (other, then) in moves.iter().enumerate() {
            if other < number && last.leaves_alone(then) && then.leaves_alone(last) {
                // Two that need the one blank in different places never meet anyway.
                let needs = |by: &Move, piece| {
                    by.pins.iter().any(|&(slot, code)| (terms.owner(slot), code) == piece)
                };
                independent +=
                    usize::from(!lone.iter().any(|&it| needs(last, it) && needs(then, it)));
            } else if !last.is_undone_by(then, terms) {
                allowed.push(entry(other));
            }
        }
        next.push(allowed);
    }
    (independent > 0).then(|| Automaton::of_table(next, independent))
}

fn entry(number: usize) -> (u8, u16) {
    (number as u8, number as u16 + 1)
}

impl Move {
    fn new(terms: &Terms, effect: Effect) -> Move {
        let mut touched = terms.slots_touched(effect.terms());
        touched.extend(effect.writes.keys());
        Move { pins: terms.pins(effect.applies), touched, effect }
    }

    fn leaves_alone(&self, other: &Move) -> bool {
        self.effect.writes.keys().all(|slot| !other.touched.contains(slot))
    }

    fn is_undone_by(&self, other: &Move, terms: &mut Terms) -> bool {
        let (first, second) = (&self.effect.writes, &other.effect.writes);
        first.keys().eq(second.keys())
            && second.iter().all(|(&slot, &code)| {
                let mut between = Substitution::default();
                first.iter().for_each(|(&slot, &code)| between.insert(terms.slot(slot), code));
                let is_plain = terms.slots_read(code).is_some();
                let ends = [between.rewrite(terms, code), terms.slot(slot)];
                let mut known = Substitution::of_pins(terms, &self.pins);
                is_plain && known.rewrite(terms, ends[0]) == known.rewrite(terms, ends[1])
            })
    }
}
