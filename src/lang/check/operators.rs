//! The types that operators take and give.

use std::sync::Arc;

use super::{Checked, Checker, disagreement, mismatch};
use crate::lang::expr::{self, Expr, Kind, Op, apply};
use crate::lang::parser::unsupported;
use crate::lang::syntax::{Comparison, Name, Operator, Prefix, Syntax};
use crate::lang::types::Type;
use crate::lang::value::Value;
use crate::source::{Code, Diagnostic, Span};

impl Checker {
    pub(super) fn prefix(
        &mut self,
        prefix: Prefix,
        operand: &Syntax,
        span: &Span,
    ) -> Checked<Expr> {
        if prefix == Prefix::Not {
            return Ok(expr::not(&self.condition(operand)?, span));
        }
        let operand = self.expression(operand)?;
        let ty = match (prefix, &operand.ty) {
            (Prefix::Invert, _) => {
                let operand = self.integer(&operand, "the operand of `~`")?;
                return self.binary(Operator::BitXor, &operand, &expr::integer(-1, span), span);
            }
            (_, Type::Bool | Type::Int) => Type::Int,
            (_, Type::IntOrInf | Type::Float) => Type::Float,
            (_, Type::Cell | Type::Direction) => operand.ty.clone(),
            _ => return self.fail(mismatch(&operand, "a sign needs a number or a cell")),
        };
        let operand = self.convert(&operand, &ty);
        Ok(if prefix == Prefix::Plus { operand } else { apply(Op::Negate, [&operand], ty, span) })
    }

    pub fn binary(&mut self, operator: Operator, a: &Expr, b: &Expr, span: &Span) -> Checked<Expr> {
        use Operator::{Add, Multiply, Subtract};
        let (left, right, result) = match (operator, &a.ty, &b.ty) {
            (_, x, y) if x.is_number() && y.is_number() => match numeric_types(operator, a, b) {
                Some((left, right)) => (left.clone(), right, left),
                None => return self.fail(cannot_apply(operator, a, b)),
            },
            (Add | Subtract, x, y) if x.is_cell() && y.is_cell() => {
                (x.clone(), y.clone(), Type::Cell)
            }
            (Multiply, x, y) if x.is_cell() && y.is_whole() => (x.clone(), Type::Int, Type::Cell),
            (Multiply, x, y) if x.is_whole() && y.is_cell() => {
                return self.binary(operator, b, a, span);
            }
            (Add, Type::List(_), Type::List(_)) => {
                let (ty, _) = self.unify(&[a, b].map(Arc::clone), "the lists to be joined")?;
                (ty.clone(), ty.clone(), ty)
            }
            (Multiply, Type::List(_), y) if y.is_whole() => {
                return self.derived("[x for i in range(b) for x in a]", &[a, b], span);
            }
            (Multiply, x, Type::List(_)) if x.is_whole() => {
                return self.binary(operator, b, a, span);
            }
            _ => return self.fail(cannot_apply(operator, a, b)),
        };
        let (a, b) = (self.convert(a, &left), self.convert(b, &right));
        Ok(apply(Op::Binary(operator), [&a, &b], result, span))
    }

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
            Type::List(_) if is_empty(a) || is_empty(b) => "len(a) == len(b)",
            Type::List(_) => "len(a) == len(b) and all(a[i] == b[i] for i in cells(a))",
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
            Some(Type::Symbol) => [a, b].map(|symbol| apply(Op::Rank, [symbol], Type::Int, span)),
            Some(Type::Cell | Type::Direction) => {
                let body = "a.row < b.row or a.row == b.row and a.col < b.col";
                return self.derived(body, &[a, b], span);
            }
            Some(ty) if ty.is_number() => [a, b].map(|number| self.convert(number, &ty)),
            Some(_) => {
                let advice = "compare them item by item, with `all(...)`";
                return self.fail(unsupported("ordering lists and grids is", span, advice));
            }
        };
        Ok(apply(Op::Less, pair.each_ref(), Type::Bool, span))
    }

    /// `Op::Contains` or `Op::Find`.
    pub(super) fn search(
        &mut self,
        op: Op,
        list: &Expr,
        wanted: &Expr,
        span: &Span,
    ) -> Checked<Expr> {
        let item = self.item_type(list, if op == Op::Find { "`find`" } else { "`in`" })?;
        if !item.compares_with(&wanted.ty) {
            let message = format!("{} is never in {}", wanted.ty, list.ty);
            return self.fail(disagreement(&message, wanted, list));
        }
        self.note_comparison(list, wanted);
        let is_plain = item.item().is_none() && item.join(&wanted.ty).as_ref() == Some(&item)
            || item.is_cell();
        let result = match (op, &list.ty) {
            (Op::Contains, _) => Type::Bool,
            (_, Type::Grid(_)) => Type::Cell,
            _ => Type::Int,
        };
        if is_plain {
            return Ok(apply(op, [list, &self.convert(wanted, &item)], result, span));
        }
        let body = match op {
            Op::Contains => "any(x == b for x in a)",
            _ => "cells(a)[find([x == b for x in a] + [False], True)]",
        };
        self.derived(body, &[list, wanted], span)
    }

    /// `g[r][c]` reads one cell, without making the row.
    pub(super) fn subscript(&mut self, base: &Expr, index: &Expr, span: &Span) -> Checked<Expr> {
        if let Kind::Apply(Op::GridRow, of) = &base.kind {
            let col = self.integer(index, "a column")?;
            return self.index(
                &of[0],
                &apply(Op::MakeCell, [&of[1], &col], Type::Cell, span),
                span,
            );
        }
        self.index(base, index, span)
    }

    pub fn index(&mut self, base: &Expr, index: &Expr, span: &Span) -> Checked<Expr> {
        match &base.ty {
            Type::Grid(item) if index.ty.is_whole() => {
                let (row, ty) = (self.convert(index, &Type::Int), Type::List(Arc::clone(item)));
                return Ok(apply(Op::GridRow, [base, &row], ty, span));
            }
            Type::List(row) if index.ty.is_cell() && matches!(**row, Type::List(_)) => {
                return self.derived("a[b.row][b.col]", &[base, index], span);
            }
            _ => {}
        }
        let place = self.place(base, index)?;
        let item = match base.ty.of_cell() {
            Type::Nothing => Type::Int,
            item => item.clone(),
        };
        Ok(apply(Op::Index, [base, &place], item, span))
    }

    /// Checks that `index` names one item of `base`.
    pub(super) fn place(&mut self, base: &Expr, index: &Expr) -> Checked<Expr> {
        match &base.ty {
            Type::Grid(_) if index.ty.is_cell() => Ok(Arc::clone(index)),
            Type::Grid(_) => self.fail(
                disagreement("a grid's index must be a cell", index, base)
                    .help("write `g[row, col]`, or `g[p]` for a cell `p`"),
            ),
            Type::List(_) if index.ty.is_cell() => {
                self.fail(disagreement("a list's index must be an integer", index, base).help(
                    "a board of one row is a list; along it, a direction's step is `dir.col`",
                ))
            }
            Type::List(_) => self.integer(index, "a list's index"),
            Type::Cell | Type::Direction => self.fail(
                mismatch(base, "a cell cannot be indexed").help("its parts are `.row` and `.col`"),
            ),
            _ => self.fail(mismatch(base, "only a list or a grid can be indexed")),
        }
    }

    pub(super) fn field(&mut self, base: &Expr, field: &Name, span: &Span) -> Checked<Expr> {
        let op = match field.text.as_str() {
            _ if !base.ty.is_cell() => {
                let error = mismatch(base, &format!("only a cell has fields, not {}", base.ty));
                return self.fail(match base.ty {
                    Type::List(_) => error.help("its length is `len(...)`"),
                    Type::Grid(_) => error.help("its size is `rows(...)` by `cols(...)`"),
                    _ => error,
                });
            }
            "row" => Op::Row,
            "col" => Op::Col,
            other => {
                let error = Diagnostic::new(Code::UnknownName, format!("a cell has no `{other}`"));
                return self.fail(
                    error.at(&field.span, "unknown field").help("its fields are `row` and `col`"),
                );
            }
        };
        Ok(apply(op, [base], Type::Int, span))
    }
}

/// The types that two numbers are converted to. The result has the first.
fn numeric_types(operator: Operator, a: &Expr, b: &Expr) -> Option<(Type, Type)> {
    use Operator::*;
    let widest = a.ty.join(&b.ty)?;
    let is_negative_literal =
        matches!(&b.kind, Kind::Apply(Op::Negate, of) if matches!(of[0].kind, Kind::Constant(_)));
    let ty = match (operator, widest) {
        (BitAnd | BitOr | BitXor | ShiftLeft | ShiftRight, Type::Float) => return None,
        (BitAnd | BitOr | BitXor | Min | Max, Type::Bool) => Type::Bool,
        (Divide, _) | (_, Type::Float) => Type::Float,
        (Power, _) if is_negative_literal => Type::Float,
        (Add | Multiply | Min | Max, Type::IntOrInf) => Type::IntOrInf,
        (Subtract, Type::IntOrInf) if b.ty == Type::IntOrInf => Type::Float,
        (Subtract | FloorDivide, Type::IntOrInf) => return Some((Type::IntOrInf, Type::Int)),
        _ => Type::Int,
    };
    Some((ty.clone(), ty))
}

fn cannot_apply(operator: Operator, a: &Expr, b: &Expr) -> Diagnostic {
    let message = format!("cannot apply `{}` to {} and {}", operator.sign(), a.ty, b.ty);
    let error = mismatch(a, &message).at(&b.span, format!("this is {}", b.ty));
    match (&a.ty, &b.ty) {
        (Type::Symbol, _) | (_, Type::Symbol) => {
            error.help("if a board has any cell that is not an integer, all its cells are symbols; a `legend` can rename that cell")
        }
        (Type::Int, Type::Direction) | (Type::Direction, Type::Int) => {
            error.help("along a list, a direction's step is its `.col`")
        }
        _ => error,
    }
}

fn cannot_compare(a: &Expr, b: &Expr) -> Diagnostic {
    let error = disagreement(&format!("cannot compare {} with {}", a.ty, b.ty), b, a);
    match (&a.ty, &b.ty) {
        (Type::List(_), Type::Symbol) => {
            error.help("write a list, as in `['A', 'B']`").help(super::ONE_WORD)
        }
        _ => error,
    }
}
