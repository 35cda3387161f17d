//! `sum`, `prod`, `any`, `all`, `min`, `max`, `argmin`, `argmax` and `next`.

use std::sync::Arc;

use super::context::{Checked, Checker};
use super::errors::{disagreement, mismatch};
use crate::lang::expr::{self, Clause, Comprehension, Expr, Kind, Reducer};
use crate::lang::types::Type;
use crate::source::{Code, Diagnostic, Span};

impl Checker {
    pub(super) fn reduce(
        &mut self,
        reducer: Reducer,
        list: &Expr,
        default: Option<Expr>,
        what: &str,
        span: &Span,
    ) -> Checked<Expr> {
        let item = self.item_type(list, what)?;
        let ty = match (reducer, &item) {
            (Reducer::Any | Reducer::All, Type::Bool | Type::Nothing) => Type::Bool,
            (Reducer::Any | Reducer::All, _) => {
                let error = mismatch(list, &format!("{what} needs booleans"));
                return self.fail(error.help("compare each item, as in `x != 0 for x in xs`"));
            }
            (Reducer::Sum | Reducer::Product, Type::Bool) | (_, Type::Nothing) => Type::Int,
            (Reducer::Product, Type::Int | Type::Float) => item,
            (Reducer::Product, _) => {
                return self.fail(mismatch(list, "`prod` needs finite numbers"));
            }
            _ if item.is_number() => item,
            (Reducer::Sum, _) => return self.fail(mismatch(list, "`sum` needs numbers")),
            _ => {
                let error = mismatch(list, &format!("{what} needs numbers"));
                return self.fail(error.help("to choose by a score, use `argmin` or `argmax`"));
            }
        };
        let ty = match &default {
            Some(default) if !default.ty.is_number() => {
                return self.fail(mismatch(default, "`default` must be a number"));
            }
            Some(default) => ty.join(&default.ty).unwrap_or(ty),
            None => ty,
        };
        let default = default.map(|default| self.convert(&default, &ty));
        Ok(expr::branch(Kind::Reduce { reducer, list: Arc::clone(list), default }, ty, span))
    }

    /// `next`, which looks no further than the first item.
    pub(super) fn first_item(
        &mut self,
        list: &Expr,
        default: Option<Expr>,
        span: &Span,
    ) -> Checked<Expr> {
        let item = self.item_type(list, "`next`")?;
        let ty = match default.as_ref().map(|it| {
            (
                it,
                item.join_keys(&it.ty)
                    .or(item.join(&it.ty).filter(|it| *it == item || it.is_number())),
            )
        }) {
            Some((default, None)) => {
                return self.fail(disagreement(
                    "the default differs in type from the items",
                    default,
                    list,
                ));
            }
            Some((_, Some(ty))) => ty,
            None if item == Type::Nothing => Type::Int,
            None => item,
        };
        let default = default.map(|default| self.convert(&default, &ty));
        Ok(expr::branch(
            Kind::Reduce { reducer: Reducer::First, list: Arc::clone(list), default },
            ty,
            span,
        ))
    }

    pub(super) fn best_argument(
        &mut self,
        reducer: Reducer,
        list: &Expr,
        name: &str,
        span: &Span,
    ) -> Checked<Expr> {
        let (clauses, item) = match &list.kind {
            Kind::Comprehension(Comprehension { clauses, item, .. }) => (&clauses[..], Some(item)),
            _ => (&[][..], None),
        };
        let loops: Vec<_> = clauses.iter().filter(|c| matches!(c, Clause::For { .. })).collect();
        let ([only], Some(item)) = (&loops[..], item) else {
            if list.ty.item() == Some(&Type::Nothing) {
                return self.reduce(Reducer::Min, list, None, name, span);
            }
            let message = format!("`{name}` needs a comprehension with one `for`");
            return self.fail(
                Diagnostic::new(Code::Arguments, message)
                    .at(&list.span, "this is not one")
                    .help(format!("write `{name}(xs[i] for i in cells(xs))`")),
            );
        };
        if !item.ty.is_number() {
            return self.fail(mismatch(item, &format!("`{name}` compares numbers")));
        }
        let ty = only.operand().ty.of_cell().clone();
        Ok(expr::branch(Kind::Reduce { reducer, list: Arc::clone(list), default: None }, ty, span))
    }
}
