//! Tasks in which every move can always be made, and permutes the slots.

use crate::task::Task;
use crate::task::term::{Node, Term};

const MOST_MOVES: usize = 128;
const MOST_PLACES: usize = 1024;

/// For each place, the place whose content it gets.
pub type Permutation = Vec<u16>;

/// The slots that moves change are its *places*, numbered from 0.
#[derive(Clone)]
pub struct Permutations {
    /// No place holds this code or a higher one.
    pub code_count: u64,
    /// The slot of each place.
    pub slots: Vec<usize>,
    /// One for each of the task's operators.
    pub moves: Vec<Permutation>,
    pub ids: Vec<usize>,
    /// What every move costs, if that is one number above zero.
    pub cost: Option<u64>,
}

/// What the places hold after a move.
pub fn permuted<T: Copy>(contents: &[T], by: &[u16]) -> Vec<T> {
    by.iter().map(|&from| contents[usize::from(from)]).collect()
}

pub fn identity(len: usize) -> Permutation {
    (0..len as u16).collect()
}

impl Permutations {
    /// The task, in whose goal each slot that is no place stands for its code at the start. A goal
    /// that compares stickers with their centres then fixes them.
    pub fn with_centres_fixed(&self, task: &Task) -> Task {
        let mut task = task.clone();
        (0..task.start.len()).for_each(|slot| task.is_frozen[slot] |= !self.slots.contains(&slot));
        task.goal = task.goal.map(|term| task.simplified(term));
        task
    }

    /// The task must have been unrolled.
    pub fn of(task: &mut Task) -> Option<Permutations> {
        let is_plain = task.avoid.value == Term::FALSE && !task.may_fault() && !task.normalises();
        if !is_plain || task.operators.len() > MOST_MOVES {
            return None;
        }
        let (effects, terms) = (task.effects().ok()?, &task.terms);
        let cost = terms.bounds(effects.first()?.cost).low.max(0) as u64;
        let cost = Some(cost).filter(|it| task.has_equal_costs() && (1..1 << 40).contains(it));
        let mut slots: Vec<_> = effects.iter().flat_map(|it| it.writes.keys().copied()).collect();
        slots.sort_unstable();
        slots.dedup();
        let code_count = slots.iter().map(|&slot| task.owner(slot).code_count).max()?;
        if slots.len() > MOST_PLACES {
            return None;
        }

        let mut moves = Vec::new();
        for effect in &effects {
            if effect.applies != Term::TRUE {
                return None;
            }
            let source = |slot: &usize| match effect.writes.get(slot).map(|&code| terms.node(code))
            {
                None => slots.binary_search(slot).ok(),
                Some(Node::Slot(source)) => slots.binary_search(&source).ok(),
                Some(_) => None,
            };
            let sources: Permutation = slots
                .iter()
                .map(|slot| u16::try_from(source(slot)?).ok())
                .collect::<Option<_>>()?;
            let mut sorted = sources.clone();
            sorted.sort_unstable();
            moves.push(Some(sources).filter(|_| sorted == identity(slots.len()))?);
        }
        Some(Permutations {
            code_count,
            slots,
            moves,
            ids: effects.iter().map(|it| it.id).collect(),
            cost,
        })
    }
}
