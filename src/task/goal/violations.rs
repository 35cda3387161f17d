//! A goal as a list of things that must not be, such as a black tile to the left of a white one.

use std::collections::BTreeMap;

use super::MOST_ADDENDS;
use crate::task::operations::Binary;
use crate::task::term::{Node, Term, Terms};
use crate::task::{Literal, Rewriter, Substitution};

/// The most slots in a test that is taken apart code by code.
const MOST_COMPARED: usize = 2;
const DEEPEST: usize = 6;

/// Slots, each with a bit for every code that it may hold. No goal state meets all of these.
pub type Violation = BTreeMap<usize, u64>;

/// Those that a part of the goal rules out. `None` if they are too many.
pub fn violations(terms: &mut Terms, (part, wanted): Literal) -> Option<Vec<Violation>> {
    // A sum that must be 0 is violated by each of its addends.
    let zero_sum = match (terms.node(part), wanted) {
        (Node::Binary(Binary::Eq, sum, Term::ZERO), true) => terms.addends(sum, MOST_ADDENDS),
        _ => None,
    };
    match zero_sum.filter(|all| all.iter().all(|&it| terms.is_boolean(it))) {
        Some(addends) => any(terms, addends.into_iter().map(|it| (it, true)), DEEPEST),
        None => ways(terms, (part, !wanted), DEEPEST),
    }
}

/// The ways in which any of these can hold.
fn any(
    terms: &mut Terms,
    literals: impl Iterator<Item = Literal>,
    depth: usize,
) -> Option<Vec<Violation>> {
    let mut all = Vec::new();
    for literal in literals {
        all.extend(ways(terms, literal, depth)?);
        if all.len() > MOST_ADDENDS {
            return None;
        }
    }
    Some(all)
}

/// The ways in which a literal can hold.
fn ways(
    terms: &mut Terms,
    literal @ (term, wanted): Literal,
    depth: usize,
) -> Option<Vec<Violation>> {
    let (depth, slots) = (depth.checked_sub(1)?, terms.slots_read(term)?);
    let [conjuncts, negated_disjuncts] =
        [literal, (term, !wanted)].map(|it| terms.literals_of(it, usize::MAX));
    match slots[..] {
        [] => Some(Vec::from_iter(((terms.constant(term)? != 0) == wanted).then(Violation::new))),
        [slot, ..] if terms.extents[terms.owner(slot)].code_count > u64::BITS.into() => None,
        [slot] => {
            let each = terms.by_code(term, slot).into_iter().enumerate();
            let codes =
                each.fold(0, |codes, (code, it)| codes | u64::from((it != 0) == wanted) << code);
            Some(vec![Violation::from([(slot, codes)])])
        }
        _ if conjuncts.len() > 1 => conjuncts
            .into_iter()
            .try_fold(vec![Violation::new()], |so_far, it| both(&so_far, &ways(terms, it, depth)?)),
        _ if negated_disjuncts.len() > 1 => {
            any(terms, negated_disjuncts.into_iter().map(|(term, wanted)| (term, !wanted)), depth)
        }
        [slot, ..] if slots.len() <= MOST_COMPARED => {
            let mut all = Vec::new();
            for code in 0..terms.extents[terms.owner(slot)].code_count {
                let rest = Substitution::of_pins(terms, &[(slot, code)]).rewrite(terms, term);
                let pin = [Violation::from([(slot, 1 << code)])];
                all.extend(both(&pin, &ways(terms, (rest, wanted), depth)?)?);
            }
            Some(all)
        }
        _ => None,
    }
}

fn both(some: &[Violation], others: &[Violation]) -> Option<Vec<Violation>> {
    if some.len() * others.len() > MOST_ADDENDS {
        return None;
    }
    let pairs = some.iter().flat_map(|one| others.iter().map(move |other| (one.clone(), other)));
    let joined = pairs.map(|(mut one, other)| {
        other.iter().for_each(|(&slot, codes)| *one.entry(slot).or_insert(u64::MAX) &= codes);
        one
    });
    Some(joined.filter(|it| it.values().all(|&codes| codes != 0)).collect())
}
