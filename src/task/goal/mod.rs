//! A goal in its normal form. Nothing else looks at the shape of a goal's terms, so a new way to
//! write one is taught here, and every technique gains.

mod boards;
mod pins;
mod regression;
mod sums;
mod tally;
mod violations;

pub use boards::Board;
pub use pins::Pins;
pub use sums::{Linear, Weights};
pub use tally::{Tally, gain_by};
pub use violations::Violation;

use foldhash::HashMap;

use super::operations::Binary;
use super::term::{Node, Term, Terms};
use super::{Literal, Task};

const MOST_CODES: u64 = 256;
const MOST_ADDENDS: usize = 4096;
/// A comparison of numbers that may lie further apart counts as met or not.
const WIDEST_GAP: u64 = 1 << 20;

/// All of its parts must hold.
pub struct Goal {
    /// The code that it requires of each slot, if it requires one.
    pub codes: Vec<Option<u64>>,
    parts: Vec<Part>,
    may_fault: bool,
}

struct Part {
    literal: Literal,
    /// All that it asks, if it only fixes slots.
    pins: Option<Pins>,
    linear: Vec<Linear>,
}

impl Goal {
    pub fn of(task: &mut Task) -> Goal {
        let (mut codes, terms) = (task.goal_codes(), &mut task.terms);
        let literals = terms.literals(task.goal.value, usize::MAX);
        let mut first_equal = HashMap::default();
        let part = |literal| {
            let pins = match pins::equal_slots(terms, literal) {
                Some([a, b]) => {
                    codes[a].filter(|_| codes[a] == codes[b]).map(|it| vec![(a, it), (b, it)])
                }
                None => pins::pins(terms, literal),
            };
            let mut linear = Linear::of(terms, literal);
            if linear.is_empty()
                && let Some([own, other]) = slot_and_formula(terms, literal)
            {
                // Whatever a formula comes to, the slots that must equal it must equal one another.
                let are_equal = terms.equal(*first_equal.entry(other).or_insert(own), own);
                linear = Linear::of(terms, (are_equal, true));
            }
            Part { literal, pins, linear }
        };
        let parts: Vec<_> = literals.into_iter().map(part).collect();
        for &(slot, code) in parts.iter().flat_map(|it| &it.pins).flatten() {
            codes[slot].get_or_insert(code);
        }
        Goal { codes, parts, may_fault: task.goal.fault != Term::FALSE }
    }

    /// `None` unless the goal is that these slots have these codes, and nothing more.
    pub fn pins(&self) -> Option<Pins> {
        let each = self.parts.iter().map(|it| it.pins.clone()).collect::<Option<Vec<_>>>();
        each.filter(|_| !self.may_fault).map(|it| it.concat())
    }

    /// For each part, whether it is met.
    pub fn parts(&self, terms: &mut Terms) -> Vec<Term> {
        let is_met = |&Part { literal: (term, wanted), .. }: &Part| {
            if wanted { term } else { terms.not(term) }
        };
        self.parts.iter().map(is_met).collect()
    }

    /// Constraints that every goal state meets.
    pub fn linear(&self) -> impl Iterator<Item = &Linear> {
        self.parts.iter().flat_map(|it| &it.linear)
    }

    /// Terms that read only slots, each with one that reads only run-time params and that it must equal.
    pub fn equal_to_params(&self, terms: &Terms) -> Vec<(Term, Term)> {
        let reads_only = |term: Term, is_source: fn(Node) -> bool| {
            let nodes =
                Vec::from_iter(terms.cone([term], |_| false).iter().map(|&it| terms.node(it)));
            nodes.iter().all(|&it| it.is_plain() || is_source(it))
                && nodes.into_iter().any(is_source)
        };
        let sides =
            self.parts.iter().filter_map(|it| match (terms.node(it.literal.0), it.literal.1) {
                (Node::Binary(Binary::Eq, a, b), true) => Some([(a, b), (b, a)]),
                _ => None,
            });
        let is_wanted = |&(of_state, asked): &(Term, Term)| {
            reads_only(of_state, |it| matches!(it, Node::Slot(_)))
                && reads_only(asked, |it| matches!(it, Node::Param(_)))
        };
        sides.flatten().filter(is_wanted).collect()
    }

    /// Things that no goal state has. Parts that would give too many are left out.
    pub fn violations(&self, terms: &mut Terms) -> Vec<Violation> {
        let each = self.parts.iter().filter_map(|it| violations::violations(terms, it.literal));
        each.flatten().take(MOST_ADDENDS).collect()
    }

    /// How far a state is from it: each part that is not met counts 1, or by how much a sum misses
    /// its mark. That may be too high, so it can guide a search but gives no bound.
    pub fn gap(&self, terms: &mut Terms) -> Term {
        self.parts.iter().take(MOST_ADDENDS).fold(Term::ZERO, |total, part| {
            let gap = gap(terms, part.literal);
            terms.add(total, gap)
        })
    }
}

/// If a literal says that a term of one slot equals a term of several, those two.
fn slot_and_formula(terms: &Terms, (term, wanted): Literal) -> Option<[Term; 2]> {
    let (Node::Binary(Binary::Eq, a, b), true) = (terms.node(term), wanted) else { return None };
    let is_formula = |it| terms.constant(it).is_none() && terms.sole_slot(it).is_none();
    [[a, b], [b, a]].into_iter().find(|it| terms.sole_slot(it[0]).is_some() && is_formula(it[1]))
}

fn gap(terms: &mut Terms, (part, wanted): Literal) -> Term {
    let is_sum = |it: Term| matches!(terms.node(it), Node::Binary(Binary::Add | Binary::Sub, ..));
    let is_near = |it: Term| {
        terms.bounds(it).low.unsigned_abs().max(terms.bounds(it).high.unsigned_abs()) < WIDEST_GAP
    };
    match (terms.node(part), wanted) {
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
    }
}
