//! Neighbours in a list that are not neighbours in the goal must be parted, and a move that reverses
//! or shifts whole runs parts only a few. For pancakes this is Helmert's gap heuristic (2010).

use std::collections::BTreeSet;
use std::sync::Arc;

use super::Heuristic;
use crate::task::Task;
use crate::task::effects::Effect;
use crate::task::operations::Binary;
use crate::task::term::{Term, Terms};

const MOST_CODES: u64 = 256;
/// Where moves part more pairs than this, the estimate is not worth its time.
const MOST_PARTED: usize = 4;

/// Two slots side by side, or one at an end of the list, given twice.
type Pair = (usize, usize);
/// A slot, and what each of its codes becomes.
type Source = (usize, Vec<i64>);

struct Breakpoints {
    /// Each pair, with whether each two codes are apart in the goal.
    pairs: Vec<(Pair, Arc<[i64]>)>,
    code_count: i64,
    /// The most pairs that a move parts, and the least that it costs.
    parted: i64,
    cost: i64,
}

/// The task must have been unrolled.
pub fn all(task: &mut Task) -> Vec<Arc<dyn Heuristic>> {
    let Ok(effects) = task.effects() else { return Vec::new() };
    let lists = (0..task.variables.len()).filter_map(|variable| of_list(task, &effects, variable));
    lists.map(|it| Arc::new(it) as Arc<dyn Heuristic>).collect()
}

fn of_list(task: &mut Task, effects: &[Effect], variable: usize) -> Option<Breakpoints> {
    let list = task.variables[variable].clone();
    (list.cols.is_none() && list.len > 3 && list.code_count <= MOST_CODES).then_some(())?;
    let goal: Vec<_> = task.goal_codes()[list.slots()].iter().copied().collect::<Option<_>>()?;
    let terms = &mut task.terms;
    let effects =
        effects.iter().filter(|it| it.writes.keys().any(|slot| list.slots().contains(slot)));
    let cost = effects.clone().map(|it| terms.bounds(it.cost).low).min()?.min(1 << 40);
    let sources = |effect: &Effect| {
        let source = |slot: usize| {
            let code = effect.writes.get(&slot).copied().unwrap_or_else(|| terms.slot(slot));
            let from = terms.sole_slot(code).filter(|from| list.slots().contains(from))?;
            Some((from - list.first_slot, terms.by_code(code, from)))
        };
        list.slots().map(source).collect::<Option<Vec<Source>>>()
    };
    let moves: Vec<_> = effects.map(sources).collect::<Option<_>>().filter(|_| cost > 0)?;

    // The list is tried as a ring, and as a line that stands on either end, or on neither.
    let (last, line) = (list.len - 1, (1..list.len).map(|at| (at - 1, at)));
    let shapes = [Some((last, last)), Some((0, 0)), Some((last, 0)), None];
    let shapes = shapes.map(|extra| line.clone().chain(extra).collect::<Vec<_>>());
    let most_parted = |pairs: &Vec<Pair>| {
        let parted = |by: &Vec<Source>| {
            pairs.len() - BTreeSet::from_iter(kept(pairs, by).map(|it| it.1)).len()
        };
        moves.iter().map(parted).max().unwrap_or(0)
    };
    let (parted, pairs) =
        shapes.into_iter().map(|it| (most_parted(&it), it)).min_by_key(|it| it.0)?;
    (1..=MOST_PARTED).contains(&parted).then_some(())?;

    let count = list.code_count as usize;
    let table = |is_close: &dyn Fn(usize, usize) -> bool| -> Arc<[i64]> {
        (0..count * count).map(|at| i64::from(!is_close(at / count, at % count))).collect()
    };
    let close = close_codes(&pairs, &moves, &goal);
    let side_by_side = table(&|a, b| close.contains(&(a, b)));
    let pairs = pairs.iter().map(|&(a, b)| {
        let apart =
            if a == b { table(&|code, _| code as u64 == goal[a]) } else { side_by_side.clone() };
        ((list.first_slot + a, list.first_slot + b), apart)
    });
    Some(Breakpoints {
        pairs: pairs.collect(),
        code_count: count as i64,
        parted: parted as i64,
        cost,
    })
}

/// Each pair after a move that holds what some pair held before it: the new pair, the old one, and
/// whether it has been turned round. An end counts only if it is left as it is.
fn kept<'a>(pairs: &'a [Pair], by: &'a [Source]) -> impl Iterator<Item = (Pair, Pair, bool)> + 'a {
    pairs.iter().filter_map(move |&(a, b)| {
        let (from, is_same) =
            ((by[a].0, by[b].0), by[a].1.iter().copied().eq(0..by[a].1.len() as i64));
        match a == b {
            true => (from == (a, b) && is_same).then_some(((a, b), from, false)),
            false if from.0 == from.1 => None,
            false if pairs.contains(&from) => Some(((a, b), from, false)),
            false => pairs.contains(&(from.1, from.0)).then_some(((a, b), (from.1, from.0), true)),
        }
    })
}

/// The codes that lie side by side in the goal, and all that a move which keeps a pair makes those from.
fn close_codes(pairs: &[Pair], moves: &[Vec<Source>], goal: &[u64]) -> BTreeSet<(usize, usize)> {
    let inner = |&(a, b): &Pair| a != b;
    let changes: BTreeSet<_> = (moves.iter())
        .flat_map(|by| {
            kept(pairs, by)
                .filter(|it| inner(&it.0))
                .map(|((a, b), _, is_turned)| (&by[a].1, &by[b].1, is_turned))
        })
        .collect();
    let causes = |map: &Vec<i64>, code: usize| {
        Vec::from_iter((0..map.len()).filter(|&it| map[it] == code as i64))
    };
    let mut waiting: Vec<_> = pairs
        .iter()
        .filter(|it| inner(it))
        .map(|&(a, b)| (goal[a] as usize, goal[b] as usize))
        .collect();
    let mut close = BTreeSet::new();
    while let Some((a, b)) = waiting.pop() {
        if close.insert((a, b)) {
            for &(to_a, to_b, is_turned) in &changes {
                for (a, b) in causes(to_a, a)
                    .into_iter()
                    .flat_map(|a| causes(to_b, b).into_iter().map(move |b| (a, b)))
                {
                    waiting.push(if is_turned { (b, a) } else { (a, b) });
                }
            }
        }
    }
    close
}

impl Heuristic for Breakpoints {
    fn description(&self) -> String {
        format!("neighbours that must be parted, {} at most by each move", self.parted)
    }

    fn term(&self, terms: &mut Terms) -> Term {
        let mut count = terms.int(self.parted - 1);
        for ((a, b), apart) in &self.pairs {
            let (a, b, table) = (terms.slot(*a), terms.slot(*b), terms.add_table(apart));
            let row = terms.with(Binary::Mul, a, self.code_count);
            let index = terms.add(row, b);
            let is_apart = terms.lookup(table, index);
            count = terms.add(count, is_apart);
        }
        let moves = terms.with(Binary::Quotient, count, self.parted);
        terms.with(Binary::Mul, moves, self.cost)
    }
}
