//! How far a state is from the goal, judged by the goal's wording alone. It may be too high, so it
//! can guide a search but gives no bound.

use crate::task::Task;
use crate::task::operations::Binary;
use crate::task::term::{Node, Term};

const MOST_PARTS: usize = 4096;
/// A comparison of numbers that may lie further apart counts as met or not.
const WIDEST_GAP: u64 = 1 << 20;

/// Each part of the goal that is not met counts 1, or by how much a sum misses its mark.
pub fn goal_gap(task: &mut Task) -> Term {
    let terms = &mut task.terms;
    let parts = terms.literals(task.goal.value, MOST_PARTS);
    parts.into_iter().fold(Term::ZERO, |total, (part, wanted)| {
        let is_sum =
            |it: Term| matches!(terms.node(it), Node::Binary(Binary::Add | Binary::Sub, ..));
        let is_near = |it: Term| {
            terms.bounds(it).low.unsigned_abs().max(terms.bounds(it).high.unsigned_abs())
                < WIDEST_GAP
        };
        let gap = match (terms.node(part), wanted) {
            (Node::Binary(op @ (Binary::Eq | Binary::Less), a, b), _)
                if (is_sum(a) || is_sum(b))
                    && is_near(a)
                    && is_near(b)
                    && (wanted || op == Binary::Less) =>
            {
                let [over, under] = [(a, b), (b, a)].map(|(a, b)| terms.binary(Binary::Sub, a, b));
                let gap = match (op, wanted) {
                    (Binary::Eq, _) => terms.binary(Binary::Max, over, under),
                    (_, true) => terms.with(Binary::Add, over, 1),
                    (_, false) => under,
                };
                terms.with(Binary::Max, gap, 0)
            }
            (_, true) => terms.not(part),
            (_, false) => terms.select(part, Term::ONE, Term::ZERO),
        };
        terms.add(total, gap)
    })
}
