//! Variables that hold a set, or a list of sets. Their cells are words of bits.

use std::sync::Arc;

use super::Builder;
use crate::lang::check::Checked;
use crate::lang::expr;
use crate::lang::syntax::Name;
use crate::lang::types::Type;
use crate::lang::value::bits::Words;
use crate::lang::value::{Items, Seq, Value};
use crate::model::domain::Domain;
use crate::model::shaped;
use crate::source::wording::grouped;
use crate::source::{Code, Diagnostic, Span, limits};
use crate::spec::board::Shape;

/// A variable's sets, as they are stored.
pub struct StoredSets {
    pub universe: Arc<Seq>,
    /// What the variable is read as.
    pub ty: Type,
    pub shape: Shape,
    pub start: Value,
}

/// Whether a variable that starts with this type holds sets.
pub fn holds_sets(ty: &Type) -> bool {
    ty.is_set() || matches!(ty, Type::List(item) if item.is_set())
}

/// What each word may hold.
/// They are not listed, since in a browser a list's length has only 32 bits.
pub fn word_domain(universe: &Seq) -> Domain {
    let count = if universe.len() == 0 { 1 } else { 1 << Words::of(universe).bits };
    Domain::Range { first: 0, step: 1, count }
}

impl Builder<'_> {
    /// `values` is the type and the list of the members that the file allows, and their place.
    pub(super) fn store_sets(
        &mut self,
        (index, name): (usize, &Name),
        (start, ty, origin): (&Value, &Type, &Span),
        values: Option<(&Type, &Arc<Seq>, &Span)>,
    ) -> Checked<StoredSets> {
        let (sets, set_ty) = match ty {
            Type::List(set) => (start.cells().collect(), &**set),
            _ => (vec![start.clone()], ty),
        };
        let (member, all, span) = match values {
            Some((declared, all, span)) => {
                let Some(member) = declared.join_keys(set_ty.of_cell()) else {
                    let message = format!("the start of `{}` does not fit its values", name.text);
                    let error =
                        Diagnostic::new(Code::Type, message).at(origin, format!("this is {ty}"));
                    return self.fail(error.at(span, format!("these are {}", declared.plural())));
                };
                (member, Arc::clone(all), span)
            }
            None => (
                set_ty.of_cell().clone(),
                Seq::of(sets.iter().flat_map(Value::cells).collect()),
                origin,
            ),
        };
        if member == Type::Nothing {
            let error =
                Diagnostic::new(Code::MissingKey, format!("`{}` has no `values`", name.text));
            return self.fail(
                error
                    .at(origin, "this set is empty")
                    .help("list the members that it may have, as in `values = \"range(10)\"`"),
            );
        }
        if all.len() > limits::STATE_CELLS {
            let message = format!(
                "a set in the state has a limit of {} values",
                grouped(limits::STATE_CELLS)
            );
            return self.fail(
                Diagnostic::new(Code::Limit, message)
                    .at(span, format!("these are {}", grouped(all.len()))),
            );
        }
        let symbols = &self.checker.symbols;
        let members = symbols.set_of(all.iter().collect());
        let universe = Seq::of(members.clone());
        let (layout, mut words) = (Words::of(&universe), Vec::new());
        for set in &sets {
            let positions = set.cells().map(|it| {
                members.binary_search_by(|other| symbols.order(other, &it)).map_err(|_| {
                    let message = format!(
                        "`{}` is not a value of `{}`",
                        symbols.show(&it, &member),
                        name.text
                    );
                    Diagnostic::new(Code::NotAValue, message)
                        .at(origin, "it is in this")
                        .at(span, "the members it may have")
                })
            });
            match positions.collect::<Result<Vec<_>, _>>() {
                Ok(positions) => words.extend(layout.pack(positions)),
                Err(error) => return self.fail(error),
            }
        }
        let set_ty = Type::set(member);
        let (shape, ty) = match (ty.is_set(), layout.count) {
            (true, 1) => (Shape::Scalar, set_ty.clone()),
            (true, count) => (Shape::List(count), set_ty.clone()),
            (false, 1) => (Shape::List(sets.len()), Type::list(set_ty.clone())),
            (false, count) => (Shape::Grid(sets.len(), count), Type::list(set_ty.clone())),
        };
        let all = Value::Seq(Arc::clone(&universe));
        // Instances share their rules only if a bit means the same in each.
        self.read_from_start.push(all.clone());
        self.checker.hold_sets(index, expr::constant(all, set_ty, span), ty.clone());
        Ok(StoredSets { universe, ty, shape, start: shaped(shape, Items::Ints(words)) })
    }
}
