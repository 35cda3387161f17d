//! Move pruning: sequences of moves that an earlier sequence makes needless, and the automaton that
//! keeps a depth-first search from trying them. After Taylor and Korf (1993), and Holte and Burch (2014).
//!
//! Sequences are ordered by length, and then by their moves. One is needless if an earlier one does
//! the same and costs no more. The first cheapest solution has no needless part, so it is never pruned.

use std::sync::Arc;

use foldhash::{HashMap, HashSet};
use indexmap::IndexSet;

use super::permutations::{Permutation, Permutations, identity, permuted};
use crate::task::operations::Binary;
use crate::task::term::Term;
use crate::task::{Store, Task};

/// Places written while sequences are compared.
const MOST_WORK: usize = 2_000_000;
const LONGEST: usize = 32;
const MOST_STATES: usize = 20_000;

type Sequence = Vec<u8>;

/// Its state stands for the end of the path so far that may begin a needless sequence. It starts at 0.
pub struct Automaton {
    /// For each state, the moves that may be made, each with the state after it.
    pub next: Vec<Vec<(u8, u16)>>,
    /// How many shortest needless sequences there are.
    pub needless: usize,
    /// By how much the paths that are left multiply with each move.
    pub branching: f64,
}

impl Automaton {
    /// `None` if it would prune no more than a search that never undoes its last move.
    pub fn of(puzzle: &Permutations) -> Option<Automaton> {
        Some(Automaton::new(&puzzle.moves, puzzle.costs.as_ref()?))
            .filter(|it| it.branching < 0.97 * (puzzle.moves.len() - 1) as f64)
    }

    pub fn new(moves: &[Permutation], costs: &[u64]) -> Automaton {
        let (needless, moves) = (needless_sequences(moves, costs), moves.len() as u8);
        let mut beginnings = IndexSet::from([&[][..]]);
        let mut kept = HashSet::default();
        for sequence in &needless {
            if beginnings.len() > MOST_STATES {
                break;
            }
            beginnings.extend((1..sequence.len()).map(|len| &sequence[..len]));
            kept.insert(&sequence[..]);
        }
        let after = |so_far: &[u8], next: u8| {
            let longer = [so_far, &[next]].concat();
            let mut ends = (0..=longer.len()).map(|dropped| &longer[dropped..]);
            let is_needless = ends.clone().any(|end| kept.contains(end));
            let state = ends.find_map(|end| beginnings.get_index_of(end));
            state.filter(|_| !is_needless).map(|state| (next, state as u16))
        };
        let next: Vec<Vec<_>> = beginnings
            .iter()
            .map(|it| (0..moves).filter_map(|next| after(it, next)).collect())
            .collect();
        Automaton::of_table(next, kept.len())
    }

    pub(super) fn of_table(next: Vec<Vec<(u8, u16)>>, needless: usize) -> Automaton {
        Automaton { branching: branching(&next), needless, next }
    }

    /// Makes the automaton's state one more slot of the task that its moves came from.
    pub fn add_to(&self, task: &mut Task) {
        let (variable, count) = (task.variables.len(), self.next.len() as u64);
        let slot = task.add_variable(Arc::from("history"), 1, count);
        let terms = &mut task.terms;
        let history = terms.slot(slot);
        for (number, operator) in task.operators.iter_mut().enumerate() {
            let after = |moves: &Vec<(u8, u16)>| {
                moves.iter().find(|it| usize::from(it.0) == number).map_or(-1, |it| it.1.into())
            };
            let after = terms.tabulated(&self.next.iter().map(after).collect::<Vec<_>>(), history);
            let is_pruned = terms.with(Binary::Less, after, 0);
            operator.guard.value = terms.select(is_pruned, Term::FALSE, operator.guard.value);
            let code = terms.clamp(after, count);
            operator.stores.push(Store { variable, position: Term::ZERO, when: Term::TRUE, code });
        }
    }
}

/// Those that have no needless part, in order.
fn needless_sequences(moves: &[Permutation], costs: &[u64]) -> Vec<Sequence> {
    let start = identity(moves[0].len());
    let (mut cheapest, mut needless) = (HashMap::from_iter([(start.clone(), 0)]), Vec::new());
    let (mut layer, mut work) = (vec![(Sequence::new(), start)], 0);
    for _ in 0..LONGEST {
        work += layer.len() * moves.len() * moves[0].len();
        if work > MOST_WORK {
            break;
        }
        let (shorter, mut longer) =
            (HashSet::from_iter(layer.iter().map(|it| &it.0[..])), Vec::new());
        for (sequence, effect) in &layer {
            for (next, by) in (0..).zip(moves) {
                let sequence = [sequence, &[next][..]].concat();
                if shorter.contains(&sequence[1..]) {
                    let effect = permuted(effect, by);
                    let cost = sequence.iter().map(|&it| costs[usize::from(it)]).sum();
                    let known = cheapest.entry(effect.clone()).or_insert(u64::MAX);
                    if cost < *known {
                        *known = cost;
                        longer.push((sequence, effect));
                    } else {
                        needless.push(sequence);
                    }
                }
            }
        }
        layer = longer;
    }
    needless
}

fn branching(next: &[Vec<(u8, u16)>]) -> f64 {
    const DEPTHS: [i32; 2] = [20, 40];
    let (mut paths, mut totals) = (vec![0.0; next.len()], Vec::new());
    paths[0] = 1.0;
    for _ in 0..=DEPTHS[1] {
        totals.push(paths.iter().sum::<f64>());
        let before = std::mem::replace(&mut paths, vec![0.0; next.len()]);
        for (count, moves) in before.into_iter().zip(next) {
            moves.iter().for_each(|&(_, state)| paths[usize::from(state)] += count);
        }
    }
    let [near, far] = DEPTHS.map(|depth| totals[depth as usize]);
    (far / near.max(1.0)).powf(f64::from(DEPTHS[1] - DEPTHS[0]).recip())
}
