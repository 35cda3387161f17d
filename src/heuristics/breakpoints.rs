//! Neighbours in a list that are not neighbours in the goal must be parted, and a move that reverses
//! or shifts whole runs parts only a few. For pancakes this is Helmert's gap heuristic (2010).

use std::collections::BTreeSet;
use std::sync::Arc;

use super::Heuristic;
use crate::task::effects::Effect;
use crate::task::operations::Binary;
use crate::task::term::{Term, Terms};
use crate::task::{Goal, Task, Variable};

const MOST_CODES: u64 = 256;
/// Where moves part more pairs than this, the estimate is not worth its time.
const MOST_PARTED: usize = 4;
/// Only so many lists are tried in twos.
const MOST_JOINED: usize = 6;

/// Two places side by side, or one at an end of the list, given twice.
type Pair = (usize, usize);
/// A place, and what each of its codes becomes.
type Source = (usize, Vec<i64>);

/// A variable that is a list, or a column of one whose rows are pairs.
#[derive(Clone)]
struct List {
    slots: Vec<usize>,
    code_count: u64,
}

struct Breakpoints {
    /// Read as one list, whose codes have a digit from each: a pancake's size, and which side is up.
    lists: Vec<List>,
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
    let lists = task.variables.iter().flat_map(lists_in);
    let lists = Vec::from_iter(lists.filter(|it| it.slots.len() > 3));
    let mut choices = Vec::from_iter(lists.iter().map(|it| vec![it.clone()]));
    for (at, second) in lists.iter().enumerate().take(MOST_JOINED) {
        let firsts = lists[..at].iter().filter(|first| first.slots.len() == second.slots.len());
        choices.extend(firsts.map(|first| vec![first.clone(), second.clone()]));
    }
    let (fixed, terms) = (Goal::of(task).codes, &mut task.terms);
    let found = choices.into_iter().filter_map(|lists| of_lists(terms, &effects, &fixed, lists));
    found.map(|it| Arc::new(it) as Arc<dyn Heuristic>).collect()
}

fn lists_in(variable: &Variable) -> impl Iterator<Item = List> + '_ {
    let cols = variable.cols.unwrap_or(1);
    (0..if cols <= 2 { cols } else { 0 }).map(move |col| List {
        slots: variable.slots().skip(col).step_by(cols).collect(),
        code_count: variable.code_count,
    })
}

/// `None` unless all the `lists` take their new codes at this place from one place of their own.
fn source(terms: &mut Terms, effect: &Effect, lists: &[List], at: usize) -> Option<Source> {
    let (mut place, mut codes) = (None, vec![0]);
    for list in lists {
        let (slot, count) = (list.slots[at], list.code_count as i64);
        let code = effect.writes.get(&slot).copied().unwrap_or_else(|| terms.slot(slot));
        let from = list.slots.binary_search(&terms.sole_slot(code)?).ok()?;
        if *place.get_or_insert(from) != from {
            return None;
        }
        let digits = terms.by_code(code, list.slots[from]);
        // A code out of range is a fault, and leads to no state.
        let joined = |high: i64, low: i64| match high >= 0 && (0..count).contains(&low) {
            true => high * count + low,
            false => -1,
        };
        codes =
            codes.iter().flat_map(|&it| digits.iter().map(move |&low| joined(it, low))).collect();
    }
    Some((place?, codes))
}

/// `fixed` has the code that the goal asks of each slot, if any.
fn of_lists(
    terms: &mut Terms,
    effects: &[Effect],
    fixed: &[Option<u64>],
    lists: Vec<List>,
) -> Option<Breakpoints> {
    let count = lists.iter().fold(1u64, |all, it| all.saturating_mul(it.code_count));
    if count > MOST_CODES {
        return None;
    }
    let (len, count) = (lists[0].slots.len(), count as usize);
    let goal_at = |at: usize| {
        lists.iter().try_fold(0, |code, it| Some(code * it.code_count + fixed[it.slots[at]]?))
    };
    let goal: Vec<_> = (0..len).map(goal_at).collect::<Option<_>>()?;
    let is_listed = |slot: &usize| lists.iter().any(|it| it.slots.binary_search(slot).is_ok());
    let effects = effects.iter().filter(|it| it.writes.keys().any(is_listed));
    let cost = effects.clone().map(|it| terms.bounds(it.cost).low).min()?.min(1 << 40);
    let sources = |effect: &Effect| {
        (0..len).map(|at| source(terms, effect, &lists, at)).collect::<Option<Vec<Source>>>()
    };
    let moves: Vec<_> = effects.map(sources).collect::<Option<_>>().filter(|_| cost > 0)?;

    // The list is tried as a ring, and as a line that stands on either end, or on neither.
    let (last, line) = (len - 1, (1..len).map(|at| (at - 1, at)));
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
    if !(1..=MOST_PARTED).contains(&parted) {
        return None;
    }

    let table = |is_close: &dyn Fn(usize, usize) -> bool| -> Arc<[i64]> {
        (0..count * count).map(|at| i64::from(!is_close(at / count, at % count))).collect()
    };
    let close = close_codes(&pairs, &moves, &goal);
    let side_by_side = table(&|a, b| close.contains(&(a, b)));
    let pairs = pairs.iter().map(|&(a, b)| {
        let apart =
            if a == b { table(&|code, _| code as u64 == goal[a]) } else { side_by_side.clone() };
        ((a, b), apart)
    });
    Some(Breakpoints {
        pairs: pairs.collect(),
        lists,
        code_count: count as i64,
        parted: parted as i64,
        cost,
    })
}

/// Each pair after a move that holds what some pair held before it: the new pair, the old one, and
/// whether it has been turned round. An end counts only if it is left as it is, and a pair only if
/// its two codes change alike: turning over the top pancake parts it from the next.
fn kept<'a>(pairs: &'a [Pair], by: &'a [Source]) -> impl Iterator<Item = (Pair, Pair, bool)> + 'a {
    pairs.iter().filter_map(move |&(a, b)| {
        let (from, is_same) =
            ((by[a].0, by[b].0), by[a].1.iter().copied().eq(0..by[a].1.len() as i64));
        match a == b {
            true => (from == (a, b) && is_same).then_some(((a, b), from, false)),
            false if from.0 == from.1 || by[a].1 != by[b].1 => None,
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
                .map(|((a, _), _, is_turned)| (&by[a].1, is_turned))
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
            for &(map, is_turned) in &changes {
                for (a, b) in causes(map, a)
                    .into_iter()
                    .flat_map(|a| causes(map, b).into_iter().map(move |b| (a, b)))
                {
                    waiting.push(if is_turned { (b, a) } else { (a, b) });
                }
            }
        }
    }
    close
}

impl Breakpoints {
    fn code(&self, terms: &mut Terms, at: usize) -> Term {
        let first = terms.slot(self.lists[0].slots[at]);
        self.lists[1..].iter().fold(first, |high, list| {
            let high = terms.with(Binary::Mul, high, list.code_count as i64);
            let low = terms.slot(list.slots[at]);
            terms.add(high, low)
        })
    }
}

impl Heuristic for Breakpoints {
    fn description(&self) -> String {
        format!("neighbours that must be parted, {} at most by each move", self.parted)
    }

    fn term(&self, terms: &mut Terms) -> Term {
        let mut count = terms.int(self.parted - 1);
        for ((a, b), apart) in &self.pairs {
            let (a, b, table) =
                (self.code(terms, *a), self.code(terms, *b), terms.add_table(apart));
            let row = terms.with(Binary::Mul, a, self.code_count);
            let index = terms.add(row, b);
            let is_apart = terms.lookup(table, index);
            count = terms.add(count, is_apart);
        }
        let moves = terms.with(Binary::Quotient, count, self.parted);
        terms.with(Binary::Mul, moves, self.cost)
    }
}
