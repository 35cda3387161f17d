//! Bounds by the triangle inequality, from each state's distance to a few others, the *pivots*.
//! They serve every goal in one space, and so a batch whose instances differ in start and goal.
//! The field calls this a differential heuristic, or ALT (Goldberg and Harrelson, 2005).

use super::Heuristic;
use crate::search::Status;
use crate::search::memory::OutOfMemory;
use crate::search::space::DEAD_END;
use crate::search::state_graph::StateGraph;
use crate::search::stop::Stop;
use crate::source::wording::count;
use crate::task::layout::Layout;
use crate::task::operations::{Binary, Bounds};
use crate::task::table::{Large, Table};
use crate::task::term::{Node, Term, Terms};
use crate::task::{Goal, Operator, Task};

/// Ways to fill the slots, and values of a goal's key.
const MOST_NUMBERS: u64 = 1 << 24;

/// A space that is the same for all run-time params, which only say where its goal is.
pub struct SharedSpace {
    terms: Terms,
    /// A number below `size` that no two states share.
    number: Term,
    pub size: u64,
    /// A number below `key_count` for each state, and the one that every goal has.
    key: Term,
    goal_key: Term,
    key_count: u64,
}

impl SharedSpace {
    pub fn of(mut task: Task) -> Option<SharedSpace> {
        let rules = task.operators.iter().flat_map(Operator::terms);
        let rules = task.terms.cone(rules.chain([task.avoid.value, task.avoid.fault]), |_| false);
        let is_param = |it: Term| matches!(task.terms.node(it), Node::Param(_));
        if task.reactions.is_some() || rules.into_iter().any(is_param) {
            return None;
        }
        let asked = Goal::of(&mut task).equal_to_params(&task.terms);
        let changing = Vec::from_iter((0..task.start.len()).filter(|&it| !task.is_frozen[it]));
        let terms = &mut task.terms;
        let slots = Vec::from_iter(changing.into_iter().map(|it| terms.slot(it)));
        let (number, size) = numbered(terms, slots.iter().map(|&it| (it, it)))?;
        let (key, key_count) =
            numbered(terms, asked.iter().map(|&(of_state, _)| (of_state, of_state)))?;
        let (goal_key, _) = numbered(terms, asked.iter().copied())?;
        let terms = task.terms;
        (key_count > 1).then_some(SharedSpace { terms, number, size, key, goal_key, key_count })
    }

    /// What the tables take at most, for so many states and pivots.
    pub fn bytes(&self, states: usize, pivots: usize) -> u64 {
        4 * (self.size + 2 * self.key_count) + 16 * (states * pivots) as u64
    }

    fn values(&self, term: Term, graph: &StateGraph, layout: &Layout) -> Vec<i64> {
        let codes =
            |slot| (0..graph.len()).map(move |it| layout.code(graph.state(it), slot) as i64);
        let parts = self.terms.cone([term], |_| false);
        self.terms.columns(&parts, graph.len(), |slot| codes(slot).collect())
    }
}

/// One number for some digits, and how many there are. Each comes after a term with its range.
fn numbered(terms: &mut Terms, digits: impl Iterator<Item = (Term, Term)>) -> Option<(Term, u64)> {
    let (mut number, mut count) = (Term::ZERO, 1u64);
    for (like, digit) in digits {
        let bounds @ Bounds { low, .. } = terms.bounds(like);
        let base = bounds.spread().checked_add(1)?;
        count = count.checked_mul(base).filter(|&it| it <= MOST_NUMBERS)?;
        let (higher, digit) =
            (terms.with(Binary::Mul, number, base as i64), terms.with(Binary::Sub, digit, low));
        number = terms.add(higher, digit);
    }
    Some((number, count))
}

pub struct Pivots {
    /// With the terms of a [`SharedSpace`].
    source: Terms,
    number: Term,
    goal_key: Term,
    /// Rows with a distance from each pivot. Row 0 is for what the graph did not have.
    distances: Table,
    /// By a state's number, its row.
    rows: Table,
    /// By key, the rows with the least and the greatest distances of the states that have it.
    nearest: Table,
    furthest: Table,
    /// For each pivot, whether no move lowers the distance from it by more than its cost.
    is_two_way: Vec<bool>,
}

impl Pivots {
    /// The `graph` must have every move of each of its states.
    pub fn new(
        space: &SharedSpace,
        (graph, layout): (&StateGraph, &Layout),
        pivots: usize,
        stop: &Stop,
    ) -> Result<Pivots, Status> {
        let mut rows = Large::zeroed(space.size as usize, 4)?;
        for (state, number) in space.values(space.number, graph, layout).into_iter().enumerate() {
            rows.set(number as usize, 1 + state as u64);
        }
        let keys = space.values(space.key, graph, layout);
        let ([nearest, furthest], row_count) = rows_by_key(&keys, space.key_count as usize)?;

        let mut distances = Large::zeroed(row_count * pivots, 8)?;
        let (mut from_any, mut is_two_way) = (vec![DEAD_END; graph.len()], Vec::new());
        for pivot in 0..pivots {
            // The last state is far from the first, and each later pivot is far from the others.
            let chosen = (0..graph.len()).max_by_key(|&it| from_any[it]).unwrap_or(0);
            let mut column = graph.distances_from(chosen, stop)?;
            // A state that it cannot reach is no nearer than any that it can.
            let most = column.iter().copied().filter(|&it| it != DEAD_END).max().unwrap_or(0);
            column.iter_mut().for_each(|it| *it = most.min(*it));
            is_two_way
                .push(graph.moves().all(|(from, cost, to)| column[from] <= cost + column[to]));
            let entries: &mut [u64] = bytemuck::cast_slice_mut(&mut distances.bytes);
            for (state, (&distance, &key)) in column.iter().zip(&keys).enumerate() {
                from_any[state] = from_any[state].min(distance);
                entries[(1 + state) * pivots + pivot] = distance;
                let [near, far] =
                    [&nearest, &furthest].map(|it| it.get(key) as usize * pivots + pivot);
                // Until it is set, an entry is 0, so the least is kept as the greatest shortfall.
                if near != far {
                    entries[near] = entries[near].max(most - distance);
                    entries[far] = entries[far].max(distance);
                }
            }
            for row in (1 + graph.len()..row_count).step_by(2) {
                entries[row * pivots + pivot] = most - entries[row * pivots + pivot];
            }
        }
        Ok(Pivots {
            source: space.terms.clone(),
            number: space.number,
            goal_key: space.goal_key,
            distances: distances.into(),
            rows: rows.into(),
            nearest,
            furthest,
            is_two_way,
        })
    }
}

/// A key of one state has that state's row, and a key of several has two more. Also counts the rows.
fn rows_by_key(keys: &[i64], key_count: usize) -> Result<([Table; 2], usize), OutOfMemory> {
    let (mut nearest, mut furthest) = (Large::zeroed(key_count, 4)?, Large::zeroed(key_count, 4)?);
    let [near, far] =
        [&mut nearest, &mut furthest].map(|it| bytemuck::cast_slice_mut::<_, u32>(&mut it.bytes));
    let mut row_count = 1 + keys.len() as u32;
    for (row, &key) in (1..).zip(keys) {
        let (near, far) = (&mut near[key as usize], &mut far[key as usize]);
        if *near == 0 {
            (*near, *far) = (row, row);
        } else if near == far {
            (*near, *far, row_count) = (row_count, row_count + 1, row_count + 2);
        }
    }
    Ok(([nearest.into(), furthest.into()], row_count as usize))
}

impl Heuristic for Pivots {
    fn term(&self, terms: &mut Terms) -> Term {
        let [number, key] = [self.number, self.goal_key].map(|it| terms.import(&self.source, it));
        let rows = [(&self.rows, number), (&self.nearest, key), (&self.furthest, key)];
        let rows = rows.map(|(table, index)| terms.look_up_in(table, index));
        let last = (self.distances.len() / self.is_two_way.len()) as u64;
        let firsts = rows.map(|row| {
            let row = terms.clamp(row, last);
            terms.with(Binary::Mul, row, self.is_two_way.len() as i64)
        });
        let mut greatest = Term::ZERO;
        for (pivot, &is_two_way) in self.is_two_way.iter().enumerate() {
            let [own, near, far] = firsts.map(|first| {
                let index = terms.with(Binary::Add, first, pivot as i64);
                terms.look_up_in(&self.distances, index)
            });
            for (larger, smaller) in
                [(near, own)].into_iter().chain(is_two_way.then_some((own, far)))
            {
                let difference = terms.binary(Binary::Sub, larger, smaller);
                greatest = terms.binary(Binary::Max, greatest, difference);
            }
        }
        let is_unknown = terms.with(Binary::Eq, rows[0], 0);
        terms.select(is_unknown, Term::ZERO, greatest)
    }

    fn description(&self) -> String {
        format!("distances from {}", count(self.is_two_way.len(), "pivot"))
    }

    fn table_bytes(&self) -> u64 {
        let tables = [&self.distances, &self.rows, &self.nearest, &self.furthest];
        tables.iter().map(|it| it.bytes().0.len() as u64).sum()
    }
}
