//! The types that operators take and give.

use std::sync::Arc;

use super::context::{Checked, Checker};
use super::errors::{disagreement, mismatch};
use super::growing::trimmed;
use super::solids::is_vector;
use crate::lang::expr::{self, Expr, Kind, Op, TextOp, apply};

use crate::lang::syntax::{Name, Operator, Prefix, Syntax};
use crate::lang::types::Type;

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
            (_, Type::IntOrInf | Type::Extended) => Type::Extended,
            (_, Type::Float) => Type::Float,
            (_, Type::Cell | Type::Direction) => operand.ty.clone(),
            (_, ty) if is_vector(ty) => {
                let sign = expr::integer(if prefix == Prefix::Plus { 1 } else { -1 }, span);
                return self.binary(Operator::Multiply, &operand, &sign, span);
            }
            _ => return self.fail(mismatch(&operand, "a sign needs a number or a cell")),
        };
        let operand = self.convert(&operand, &ty);
        Ok(if prefix == Prefix::Plus { operand } else { apply(Op::Negate, [&operand], ty, span) })
    }

    pub fn binary(&mut self, operator: Operator, a: &Expr, b: &Expr, span: &Span) -> Checked<Expr> {
        use Operator::{Add, BitAnd, BitOr, BitXor, Multiply, Subtract};
        let (left, right, result) = match (operator, &a.ty, &b.ty) {
            (_, x, y) if x.is_number() && y.is_number() => match numeric_types(operator, a, b) {
                Some((left, right)) => (left.clone(), right, left),
                None => return self.fail(cannot_apply(operator, a, b)),
            },
            (Add | Subtract, x, y) if x.is_cell() && y.is_cell() => {
                (x.clone(), y.clone(), Type::Cell)
            }
            (Multiply, x, y) if x.is_cell() && y.is_whole() => (x.clone(), Type::Int, Type::Cell),
            (Add | Subtract, x, y) if is_vector(x) && x == y => {
                return self.by_parts(operator, a, b, span);
            }
            (Multiply, x, y) if is_vector(x) && y.is_whole() => {
                return self.by_parts(operator, a, b, span);
            }
            (Multiply, x, y) if x.is_whole() && (y.is_cell() || is_vector(y)) => {
                return self.binary(operator, b, a, span);
            }
            (BitOr | BitAnd | BitXor | Subtract, Type::Set(_), Type::Set(_)) => {
                return self.combine_sets(operator, [a, b], span);
            }
            (Add, Type::Symbol, Type::Symbol) => {
                return Ok(apply(Op::Text(TextOp::Concatenate), [a, b], Type::Symbol, span));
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
        // Python divides integers exactly, and rounds only the quotient.
        let is_ratio = operator == Operator::Divide && a.ty != Type::Float && b.ty != Type::Float;
        let [a, b] = [(a, &left), (b, &right)].map(|(operand, ty)| match is_ratio {
            true => apply(Op::ExactFloat, [operand], Type::Float, &operand.span),
            false => self.convert(operand, ty),
        });
        Ok(apply(Op::Binary(operator), [&a, &b], result, span))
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
        match &base.ty {
            Type::Map(_) => self.entry(base, index, span),
            Type::Symbol => {
                self.iterable(base).and_then(|letters| self.index(&letters, index, span))
            }
            ty if ty.field_count().is_some() => self.tuple_item(base, index, span),
            _ => self.index(base, index, span),
        }
    }

    pub fn index(&mut self, base: &Expr, index: &Expr, span: &Span) -> Checked<Expr> {
        match &base.ty {
            // One of a variable's sets is read without the others.
            Type::List(set) if let Kind::Apply(Op::Members, of) = &base.kind => {
                let index = self.place(base, index)?;
                let words = self.index(&of[0], &index, span)?;
                return Ok(apply(Op::Members, [&words, &of[1]], Type::clone(set), span));
            }
            // So is one of its lists that grow.
            Type::List(row)
                if let (Kind::Apply(Op::Trimmed, of), Type::List(_)) = (&base.kind, &**row) =>
            {
                if index.ty.is_cell() {
                    let list = self.index(base, &apply(Op::Row, [index], Type::Int, span), span)?;
                    return self.index(&list, &apply(Op::Col, [index], Type::Int, span), span);
                }
                let index = self.place(base, index)?;
                return Ok(trimmed(&self.index(&of[0], &index, span)?, &of[1], span));
            }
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
            Type::Grid(_) if let Some(cell) = self.cell_in_solid(base, index) => cell,
            Type::Grid(_) if index.ty.is_cell() => Ok(Arc::clone(index)),
            Type::Grid(_)
                if let Kind::Apply(Op::MakeTuple, parts) = &index.kind
                    && let Some(other) = parts.iter().find(|it| !it.ty.is_whole()) =>
            {
                self.integer(other, "a cell's row or column")
            }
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
            Type::Set(_) => self.fail(
                mismatch(base, "a set cannot be indexed")
                    .help("test with `in`, or write `sorted(s)[i]`"),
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
                    Type::Tuple(_) => error.help("its parts are `t[0]`, `t[1]` and so on"),
                    Type::Map(_) => {
                        error.help(format!("write `{}['{}']`", base.span.text(), field.text))
                    }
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
        (Subtract, Type::IntOrInf) if b.ty == Type::IntOrInf => Type::Extended,
        (Add | Subtract | Multiply | FloorDivide | Min | Max, Type::Extended) => Type::Extended,
        (Power, Type::Extended) => Type::Float,
        (Subtract | FloorDivide, Type::IntOrInf) => return Some((Type::IntOrInf, Type::Int)),
        _ => Type::Int,
    };
    Some((ty.clone(), ty))
}

fn cannot_apply(operator: Operator, a: &Expr, b: &Expr) -> Diagnostic {
    let message = format!("cannot apply `{}` to {} and {}", operator.sign(), a.ty, b.ty);
    let error = mismatch(a, &message).at(&b.span, format!("this is {}", b.ty));
    match (&a.ty, &b.ty) {
        (Type::Set(_), Type::Set(_)) => error.help("sets have `|`, `&`, `-` and `^`"),
        (Type::Set(_), other) if !other.is_collection() => {
            error.help(format!("make a set of it: `{{{}}}`", b.span.text()))
        }
        (Type::Set(_), _) | (_, Type::Set(_)) => error.help("make a set of a list with `set(xs)`"),
        (Type::Symbol, _) | (_, Type::Symbol) => {
            error.help("if a board has any cell that is not an integer, all its cells are symbols; a `legend` can rename that cell")
        }
        (Type::Int, Type::Direction) | (Type::Direction, Type::Int) => {
            error.help("along a list, a direction's step is its `.col`")
        }
        _ => error,
    }
}
