//! The values of loops that read no state, for the instances of a batch to share. A table of
//! distances in `[define]` is then worked out once, and not once for each instance.

use std::sync::{Arc, Mutex};

use foldhash::HashMap;

use super::expr::{Clause, Expr, Kind, Op, with_value_of};
use super::syntax_cache::{Place, place_of};
use super::value::Symbols;
use crate::search::threads::lock;

/// A file has few places, but a batch may bring ever more.
const MOST_PLACES: usize = 1 << 10;
const MOST_COMPARED: usize = 10_000;

/// For each place, the last such expression that stood there, and the names that its symbols had.
#[derive(Default)]
pub struct ConstantCache(Mutex<HashMap<Place, (Expr, Symbols)>>);

impl ConstantCache {
    /// The same expression. If an earlier instance had its like, they keep their value in one cell.
    pub fn shared(&self, expr: Expr, symbols: &Symbols) -> Expr {
        let loops = matches!(
            expr.kind,
            Kind::Comprehension(_)
                | Kind::Reduce { .. }
                | Kind::Apply(Op::Routine(_) | Op::Graph { .. }, _)
        );
        if !loops || !expr.is_closed() {
            return expr;
        }
        let place = place_of(&expr.span);
        let mut places = lock(&self.0);
        if let Some((earlier, names)) = places.get(&place)
            && names == symbols
            && have_one_value(earlier, &expr)
        {
            return with_value_of(&expr, earlier);
        }
        if places.len() < MOST_PLACES && have_one_value(&expr, &expr) {
            places.insert(place, (Arc::clone(&expr), symbols.clone()));
        }
        expr
    }
}

fn have_one_value(a: &Expr, b: &Expr) -> bool {
    let mut waiting = vec![(a, b)];
    for _ in 0..MOST_COMPARED {
        let Some((a, b)) = waiting.pop() else { return true };
        let children = [a, b].map(|it| it.kind.children());
        if a.ty != b.ty || children[0].len() != children[1].len() || !do_alike(&a.kind, &b.kind) {
            return false;
        }
        let [a, b] = children;
        waiting.extend(a.into_iter().zip(b));
    }
    false
}

/// Whether they make the same of the same children. A variable's shape may differ between instances,
/// and an operation on text adds to the symbols of its own instance alone.
fn do_alike(a: &Kind, b: &Kind) -> bool {
    let slot = |clause: &Clause| match clause {
        Clause::For { slot, .. } => Some(*slot),
        Clause::If(_) => None,
    };
    match (a, b) {
        (Kind::Constant(a), Kind::Constant(b)) => a == b,
        (Kind::Local(a), Kind::Local(b)) => a == b,
        (Kind::Apply(a, _), Kind::Apply(b, _)) => a == b && !matches!(a, Op::Text(_)),
        (Kind::Call(..), Kind::Call(..)) | (Kind::If(_), Kind::If(_)) => true,
        (Kind::Comprehension(a), Kind::Comprehension(b)) => {
            a.is_generator == b.is_generator
                && a.clauses.iter().map(slot).eq(b.clauses.iter().map(slot))
        }
        (Kind::Reduce { reducer: a, .. }, Kind::Reduce { reducer: b, .. }) => a == b,
        _ => false,
    }
}
