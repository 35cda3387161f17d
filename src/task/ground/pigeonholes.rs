//! If each of n values must be in one of the same n cells, each is in just one. A solver of clauses
//! would take very long to find that out.

use std::collections::{BTreeMap, BTreeSet};

use crate::task::Literal;
use crate::task::operations::Binary;
use crate::task::term::{Node, Term, Terms};

/// What follows in that way from some conditions that must all hold.
pub fn implied(terms: &mut Terms, required: &[Term]) -> Term {
    let mut by_cells = BTreeMap::<Vec<Term>, BTreeSet<Vec<i64>>>::new();
    for literal in required.iter().flat_map(|&it| terms.literals(it, usize::MAX)) {
        if let Some(choices) = choices(terms, literal) {
            let (cells, values) = choices.into_iter().unzip();
            by_cells.entry(cells).or_default().insert(values);
        }
    }
    let mut all = Term::TRUE;
    for (cells, wanted) in by_cells {
        let meets_only_one =
            |at: usize| BTreeSet::from_iter(wanted.iter().map(|it| it[at])).len() == wanted.len();
        if wanted.len() < cells.len() || !(0..cells.len()).all(meets_only_one) {
            continue;
        }
        for values in wanted {
            let count = cells.iter().zip(values).fold(Term::ZERO, |count, (&cell, value)| {
                let is_it = terms.with(Binary::Eq, cell, value);
                terms.add(count, is_it)
            });
            let is_once = terms.with(Binary::Eq, count, 1);
            all = terms.and(all, is_once);
        }
    }
    all
}

/// If a literal says that one of several terms has a value, each of those with its value.
fn choices(terms: &Terms, (term, wanted): Literal) -> Option<BTreeMap<Term, i64>> {
    let (ways, mut found) = (terms.literals_of((term, !wanted), usize::MAX), BTreeMap::new());
    for (way, fails) in ways {
        let (Node::Binary(Binary::Eq, cell, value), false) = (terms.node(way), fails) else {
            return None;
        };
        if found.insert(cell, terms.constant(value)?).is_some() {
            return None;
        }
    }
    (found.len() > 2).then_some(found)
}
