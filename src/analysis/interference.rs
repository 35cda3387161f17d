//! Groups of moves, such that two of different groups do the same in either order, and neither
//! makes the other possible or impossible.

use std::collections::BTreeSet;

use foldhash::HashMap;
use indexmap::IndexSet;
use petgraph::unionfind::UnionFind;

use crate::task::Task;
use crate::task::term::Term;

pub struct Groups {
    pub count: usize,
    /// By the id of a move.
    pub of_move: Vec<usize>,
    /// By slot, those that may change it.
    pub writers: Vec<BTreeSet<usize>>,
}

impl Groups {
    /// `None` if there is just one. The task must have been unrolled.
    pub fn of(task: &mut Task) -> Option<Groups> {
        // In the other order, two moves pass through another state, which must be like any other.
        let checks = [task.avoid.value, task.avoid.fault, task.goal.fault];
        if checks != [Term::FALSE; 3] || task.normalises() {
            return None;
        }
        let (effects, terms) = (task.effects().ok()?, &task.terms);
        let ids = effects.iter().map(|it| it.id + 1).max()?;
        let mut writes = HashMap::<usize, Vec<(usize, Term)>>::default();
        for effect in &effects {
            effect
                .writes
                .iter()
                .for_each(|(&slot, &code)| writes.entry(slot).or_default().push((effect.id, code)));
        }
        let (mut joined, mut is_read) = (UnionFind::new(ids), vec![false; task.start.len()]);
        for effect in &effects {
            for slot in terms.slots_touched(effect.terms()) {
                is_read[slot] = true;
                writes.get(&slot).inspect(|all| _ = joined.union(effect.id, all[0].0));
            }
        }
        for (&slot, all) in &writes {
            // Moves that all write one code, which none of them reads, do not mind one another.
            if is_read[slot]
                || all.iter().any(|it| it.1 != all[0].1 || terms.constant(it.1).is_none())
            {
                all.iter().for_each(|it| _ = joined.union(it.0, all[0].0));
            }
        }
        let groups = IndexSet::<usize>::from_iter(effects.iter().map(|it| joined.find(it.id)));
        let of_move =
            Vec::from_iter((0..ids).map(|id| groups.get_index_of(&joined.find(id)).unwrap_or(0)));
        let writers = (0..task.start.len())
            .map(|slot| writes.get(&slot).into_iter().flatten().map(|it| of_move[it.0]).collect());
        let writers = writers.collect();
        (groups.len() > 1).then_some(Groups { count: groups.len(), writers, of_move })
    }
}
