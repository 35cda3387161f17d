//! Groups of moves, such that two of different groups do the same in either order, and neither
//! makes the other possible or impossible.

use std::collections::BTreeSet;

use foldhash::HashMap;
use indexmap::IndexSet;
use petgraph::unionfind::UnionFind;

use crate::task::effects::Effect;
use crate::task::term::{Node, Term, Terms};
use crate::task::unpacked::{Source, Unpacked};
use crate::task::{Goal, Task};

/// Parts times groups.
const MOST_ENTRIES: usize = 1 << 20;

pub struct Groups {
    pub count: usize,
    /// By the id of a move.
    pub of_move: Vec<usize>,
    /// Some parts of the goal, each with the groups that can change it. Those with the fewest come first.
    parts: Vec<(Term, BTreeSet<usize>)>,
    terms: Terms,
    sources: Vec<Source>,
}

/// By slot: the id of each move that writes it, and the code.
type Writes = HashMap<usize, Vec<(usize, Term)>>;

fn interfering(task: &Task, effects: &[Effect], writes: &Writes, ids: usize) -> UnionFind<usize> {
    let (mut joined, mut is_read) = (UnionFind::new(ids), vec![false; task.start.len()]);
    for effect in effects {
        for slot in task.terms.slots_touched(effect.terms()) {
            is_read[slot] = true;
            writes.get(&slot).inspect(|all| _ = joined.union(effect.id, all[0].0));
        }
    }
    for (&slot, all) in writes {
        // Moves that all write one code, which none of them reads, do not mind one another.
        if is_read[slot]
            || all.iter().any(|it| it.1 != all[0].1 || task.terms.constant(it.1).is_none())
        {
            all.iter().for_each(|it| _ = joined.union(it.0, all[0].0));
        }
    }
    joined
}

impl Groups {
    /// `None` unless some part of the goal leaves a group out. No state may be avoided or normalised.
    pub fn of(Unpacked { mut task, sources }: Unpacked) -> Option<Groups> {
        let (effects, mut writes) = (task.effects().ok()?, Writes::default());
        for Effect { id, writes: own, .. } in &effects {
            own.iter().for_each(|(&slot, &code)| writes.entry(slot).or_default().push((*id, code)));
        }
        let ids = effects.iter().map(|it| it.id + 1).max()?;
        let joined = interfering(&task, &effects, &writes, ids);
        let groups = IndexSet::<usize>::from_iter(effects.iter().map(|it| joined.find(it.id)));
        let count = Some(groups.len()).filter(|&it| it > 1)?;
        let of_move =
            Vec::from_iter((0..ids).map(|id| groups.get_index_of(&joined.find(id)).unwrap_or(0)));

        let (goal, mut terms) = (Goal::of(&mut task), task.terms);
        let mut parts = Vec::new();
        for is_met in goal.parts(&mut terms).into_iter().take(MOST_ENTRIES / count) {
            let is_simple =
                |&it: &Term| terms.node(it).is_plain() || matches!(terms.node(it), Node::Slot(_));
            let writers =
                terms.slots_touched([is_met]).into_iter().filter_map(|it| writes.get(&it));
            let own = BTreeSet::from_iter(writers.flatten().map(|it| of_move[it.0]));
            if own.len() < count && terms.cone([is_met], |_| false).iter().all(is_simple) {
                parts.push((is_met, own));
            }
        }
        parts.sort_by_key(|it| it.1.len());
        (!parts.is_empty()).then_some(Groups { count, of_move, parts, terms, sources })
    }

    /// In the terms of a real task: the number of the first part that is not met, or else their count.
    pub fn first_unmet(&self, terms: &mut Terms) -> Term {
        let none = terms.int(self.parts.len() as i64);
        self.parts.iter().enumerate().rfold(none, |later, (number, part)| {
            let is_met = terms
                .import_with(&self.terms, part.0, |terms, slot| self.sources[slot].term(terms));
            let number = terms.int(number as i64);
            terms.select(is_met, later, number)
        })
    }

    /// For each of those numbers and then each group, whether it must be tried.
    pub fn tried(&self) -> impl Iterator<Item = bool> {
        let rows =
            self.parts.iter().flat_map(|it| (0..self.count).map(|group| it.1.contains(&group)));
        rows.chain(std::iter::repeat_n(true, self.count))
    }
}
