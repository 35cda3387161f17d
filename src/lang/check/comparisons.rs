//! `==`, `<`, `in` and their kin.

use std::sync::Arc;

use super::context::{Checked, Checker};
use super::errors::{ONE_WORD, disagreement, mismatch};
use crate::lang::advice::unsupported;
use crate::lang::expr::{self, Builtin, Expr, Kind, Op, TextOp, apply};
use crate::lang::syntax::Comparison;
use crate::lang::types::Type;
use crate::lang::value::Value;
use crate::source::{Diagnostic, Span};

impl Checker {
    /// `a < b < c` is `a < b and b < c`.
    pub(super) fn chain(
        &mut self,
        comparisons: &[Comparison],
        operands: &[Expr],
        span: &Span,
    ) -> Checked<Expr> {
        let mut whole = None;
        for (comparison, pair) in comparisons.iter().zip(operands.windows(2)) {
            let link = self.compare(*comparison, &pair[0], &pair[1], span)?;
            whole = Some(match whole {
                Some(earlier) => expr::and(earlier, link, span),
                None => link,
            });
        }
        Ok(whole.unwrap_or_else(|| expr::boolean(true, span)))
    }

    fn compare(
        &mut self,
        comparison: Comparison,
        a: &Expr,
        b: &Expr,
        span: &Span,
    ) -> Checked<Expr> {
        let negated = |positive: Expr| expr::not(&positive, span);
        match comparison {
            Comparison::LessOrEqual if a.ty.is_set() => self.subset(a, b, span),
            Comparison::GreaterOrEqual if a.ty.is_set() => self.subset(b, a, span),
            Comparison::Equal => self.equal(a, b, span),
            Comparison::NotEqual => self.equal(a, b, span).map(negated),
            Comparison::Less => self.less(a, b, span),
            Comparison::Greater => self.less(b, a, span),
            Comparison::LessOrEqual => self.less(b, a, span).map(negated),
            Comparison::GreaterOrEqual => self.less(a, b, span).map(negated),
            Comparison::In => self.search(Op::Contains, b, a, span),
            Comparison::NotIn => self.search(Op::Contains, b, a, span).map(negated),
        }
    }

    pub fn equal(&mut self, a: &Expr, b: &Expr, span: &Span) -> Checked<Expr> {
        if !a.ty.compares_with(&b.ty) {
            return self.fail(cannot_compare(a, b));
        }
        self.note_comparison(a, b);
        self.note_comparison(b, a);
        let is_empty = |list: &Expr| list.ty.item() == Some(&Type::Nothing);
        let body = match a.ty {
            _ if are_mixed(&a.ty, &b.ty) => return self.exactly("a == b and c == d", [a, b], span),
            Type::Set(_) => "a <= b and b <= a",
            Type::Map(_)
                if a.ty != b.ty
                    && [a, b].iter().any(|it| it.ty == Type::map(Type::Nothing, Type::Nothing)) =>
            {
                "len(a) == len(b)"
            }
            Type::Map(_) => "len(a) == len(b) and all(key in b and a[key] == b[key] for key in a)",
            Type::Tuple(ref fields) => {
                &Vec::from_iter((0..fields.len()).map(|at| format!("a[{at}] == b[{at}]")))
                    .join(" and ")
            }
            Type::List(_) if is_empty(a) || is_empty(b) => "len(a) == len(b)",
            Type::List(_) => {
                let body = "len(a) == len(b) and all(a[i] == b[i] for i in cells(a))";
                return self.named_builtin(Builtin::ListsEqual, body, &[a, b], span);
            }
            Type::Grid(_) => {
                "rows(a) == rows(b) and cols(a) == cols(b) and all(a[p] == b[p] for p in cells(a))"
            }
            _ => {
                let (_, pair) = self.unify(&[a, b].map(Arc::clone), "these")?;
                return Ok(apply(Op::Equal, [&pair[0], &pair[1]], Type::Bool, span));
            }
        };
        self.derived(body, &[a, b], span)
    }

    /// A test of two numbers as floats, `a` and `b`, and of what rounding took from each, `c` and `d`.
    fn exactly(&mut self, test: &str, pair: [&Expr; 2], span: &Span) -> Checked<Expr> {
        let [a, b] = pair.map(|number| self.convert(number, &Type::Float));
        let [c, d] = pair.map(|number| match number.ty {
            Type::Float => expr::integer(0, span),
            _ => apply(Op::RoundingError, [number], Type::Int, span),
        });
        self.derived(test, &[&a, &b, &c, &d], span)
    }

    fn subset(&mut self, a: &Expr, b: &Expr, span: &Span) -> Checked<Expr> {
        if !a.ty.compares_with(&b.ty) {
            return self.fail(cannot_compare(a, b));
        }
        let (_, sets) = self.unify(&[a, b].map(Arc::clone), "these sets")?;
        Ok(expr::branch(Kind::Apply(Op::Subset, sets), Type::Bool, span))
    }

    /// A symbol that a variable can never hold is probably a slip, but its values come later.
    fn note_comparison(&mut self, cell: &Expr, symbol: &Expr) {
        let holder = match &cell.kind {
            Kind::Apply(Op::Index, operands) => &operands[0],
            _ => cell,
        };
        if let (Kind::Variable(variable), Kind::Constant(Value::Symbol(found))) =
            (&holder.kind, &symbol.kind)
            && symbol.span.text().contains(['\'', '"'])
        {
            self.compared.push((*variable, *found, symbol.span.clone()));
        }
    }

    fn less(&mut self, a: &Expr, b: &Expr, span: &Span) -> Checked<Expr> {
        let pair = match a.ty.join(&b.ty) {
            None => return self.fail(cannot_compare(a, b)),
            Some(Type::Symbol) => [a, b].map(Arc::clone),
            _ if are_mixed(&a.ty, &b.ty) => {
                return self.exactly("a < b or a == b and c < d", [a, b], span);
            }
            Some(Type::Set(_)) => return self.derived("a <= b and not b <= a", &[a, b], span),
            Some(Type::Tuple(fields)) => {
                let body = (0..fields.len()).rfold("False".to_owned(), |rest, at| {
                    format!("a[{at}] < b[{at}] or a[{at}] == b[{at}] and ({rest})")
                });
                return self.derived(&body, &[a, b], span);
            }
            Some(Type::Cell | Type::Direction) => {
                let body = "a.row < b.row or a.row == b.row and a.col < b.col";
                return self.derived(body, &[a, b], span);
            }
            Some(ty) if ty.is_number() => [a, b].map(|number| self.convert(number, &ty)),
            Some(_) => {
                let advice = "compare them item by item, with `all(...)`";
                return self.fail(unsupported("ordering lists, grids and maps is", span, advice));
            }
        };
        Ok(apply(Op::Less, pair.each_ref(), Type::Bool, span))
    }

    /// The items of `list` among which `wanted` is looked for. A list is looked for among a grid's
    /// rows or among the letters of words, and a word among the rows that spell one.
    pub(super) fn searched(&mut self, list: &Expr, wanted: &Expr) -> Checked<Expr> {
        let list = self.iterable(list)?;
        match (&list.ty, &wanted.ty) {
            // A board with a word on each line has it as one cell, or as a row of letters.
            (Type::Grid(cell), Type::List(_)) if **cell == Type::Symbol => {
                let body = "[list(a[r, 0]) if cols(a) == 1 else a[r] for r in range(rows(a))]";
                self.derived(body, &[&list], &list.span)
            }
            (Type::Grid(cell), Type::Symbol) if **cell == Type::Symbol && is_spelled(wanted) => {
                self.derived(
                    "[''.join(a[r]) for r in range(rows(a)) if cols(a) > 1] + list(a)",
                    &[&list],
                    &list.span,
                )
            }
            (Type::Grid(_), Type::List(_)) => self.rows_of(&list),
            (ty, Type::List(letter))
                if ty.item() == Some(&Type::Symbol) && **letter == Type::Symbol =>
            {
                self.derived("[list(word) for word in a]", &[&list], &list.span)
            }
            _ => Ok(list),
        }
    }

    /// `Op::Contains` or `Op::Find`.
    pub(super) fn search(
        &mut self,
        op: Op,
        list: &Expr,
        wanted: &Expr,
        span: &Span,
    ) -> Checked<Expr> {
        if op == Op::Contains && list.ty == Type::Symbol && wanted.ty == Type::Symbol {
            return Ok(apply(Op::Text(TextOp::Contains), [list, wanted], Type::Bool, span));
        }
        if op == Op::Find && matches!(list.ty, Type::Set(_) | Type::Map(_)) {
            return self
                .fail(mismatch(list, "`find` needs a list or a grid").help("test with `in`"));
        }
        let is_for_cell = op == Op::Find && wanted.ty == Type::Symbol && list.ty.item().is_some();
        let list = &if is_for_cell { Arc::clone(list) } else { self.searched(list, wanted)? };
        let item = self.item_type(list, if op == Op::Find { "`find`" } else { "`in`" })?;
        if !item.compares_with(&wanted.ty) {
            let message = format!("{} is never in {}", wanted.ty, list.ty);
            return self.fail(disagreement(&message, wanted, list));
        }
        self.note_comparison(list, wanted);
        let is_plain = match item {
            Type::Float => wanted.ty == item,
            _ if item.is_number() => item.join(&wanted.ty).as_ref() == Some(&item),
            _ => item.is_key() && item != Type::Nothing && item.join_keys(&wanted.ty).is_some(),
        };
        let result = match (op, &list.ty) {
            (Op::Contains, _) => Type::Bool,
            (_, Type::Grid(_)) => Type::Cell,
            _ => Type::Int,
        };
        if is_plain {
            let wanted = if item.is_number() { &self.convert(wanted, &item) } else { wanted };
            return Ok(apply(op, [list, wanted], result, span));
        }
        let body = match op {
            Op::Contains => "any(x == b for x in a)",
            _ => "cells(a)[find([x == b for x in a] + [False], True)]",
        };
        self.derived(body, &[list, wanted], span)
    }
}

fn cannot_compare(a: &Expr, b: &Expr) -> Diagnostic {
    let error = disagreement(&format!("cannot compare {} with {}", a.ty, b.ty), b, a);
    match (&a.ty, &b.ty) {
        (Type::List(_), Type::Symbol) => {
            error.help("write a list, as in `['A', 'B']`").help(ONE_WORD)
        }
        _ => error,
    }
}

/// Whether one is a float and the other an integer, which a float may not hold exactly.
fn are_mixed(a: &Type, b: &Type) -> bool {
    let is_integer = |ty: &Type| ty.is_whole() && *ty != Type::Bool;
    (*a == Type::Float && is_integer(b)) || (*b == Type::Float && is_integer(a))
}

/// Whether a string is put together from others, and so may be a whole word.
fn is_spelled(word: &Expr) -> bool {
    match &word.kind {
        Kind::Apply(Op::Alias, of) => is_spelled(&of[0]),
        Kind::Call(function, _) => is_spelled(&function.body),
        kind => matches!(
            kind,
            Kind::Apply(Op::Text(TextOp::Concatenate | TextOp::Join | TextOp::Select), _)
        ),
    }
}
