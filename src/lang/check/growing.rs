//! Lists that grow. Expressions see their items, and statements write to the padded cells behind those.

use super::context::{Checked, Checker};
use super::errors::{disagreement, mismatch};
use crate::lang::expr::{self, Clause, Expr, Kind, Op, Resize, Statement, Write, apply};
use crate::lang::syntax::{Name, Operator, Syntax};
use crate::lang::types::Type;
use crate::source::{Code, Diagnostic, Span};

/// The items of a stored list, or the lists of those in the rows of a grid.
pub fn trimmed(stored: &Expr, padding: &Expr, span: &Span) -> Expr {
    let list = Type::list(stored.ty.of_cell().clone());
    let ty = if matches!(stored.ty, Type::Grid(_)) { Type::list(list) } else { list };
    apply(Op::Trimmed, [stored, padding], ty, span)
}

/// What is stored of a list that grows, and its padding.
fn behind(list: &Expr) -> Option<(&Expr, &Expr)> {
    match &list.kind {
        Kind::Apply(Op::Trimmed, of) => Some((&of[0], &of[1])),
        _ => None,
    }
}

fn requiring(op: Op, condition: &Expr, body: Statement, span: &Span) -> Statement {
    Statement::Block(Clause::If(apply(op, [condition], Type::Bool, span)), vec![body])
}

fn resizing(write: Statement, resize: Resize) -> Statement {
    let Statement::Write(write) = write else { unreachable!("a cell is written at once") };
    Statement::Write(Write { resize: Some(resize), ..write })
}

impl Checker {
    pub fn let_grow(&mut self, variable: usize, padding: Expr) {
        self.paddings.insert(variable, padding);
    }

    /// `xs.append(x)`, `xs.extend(ys)` or `xs.pop()`.
    pub(super) fn resize(
        &mut self,
        method: &Name,
        arguments: &[Syntax],
        span: &Span,
    ) -> Checked<Vec<Statement>> {
        let (list, given) = (self.target(&arguments[0]), self.expressions(&arguments[1..]));
        let (list, given, name) = (list?, given?, method.text.as_str());
        let Some((_, padding)) = behind(&list).filter(|it| matches!(it.0.ty, Type::List(_))) else {
            let error = mismatch(&list, &format!("`{name}` needs a list that grows"));
            return self.fail(error.help(match behind(&list) {
                Some(_) => "choose one of its lists, as in `piles[i].pop()`",
                None => "give the variable a `capacity`, the most items that it may have",
            }));
        };
        let statement = match (name, &given[..]) {
            ("append", [item]) => self.resized(&list, Resize::Append, item, span),
            ("extend", [items]) => self.extend(&list, items, span),
            ("pop", []) => self.resized(&list, Resize::Pop, padding, span),
            _ => self.fail(
                Diagnostic::new(Code::Arguments, format!("wrong arguments for `{name}`"))
                    .at(span, format!("called with {}", given.len()))
                    .help("a list that grows has `xs.append(x)`, `xs.extend(ys)` and `xs.pop()`")
                    .help("to take another item than the last, assign the rest: `xs = xs[1:]`"),
            ),
        };
        Ok(vec![statement?])
    }

    fn extend(&mut self, list: &Expr, items: &Expr, span: &Span) -> Checked<Statement> {
        let items = self.sequence(items)?;
        self.repeated(&items, |checker, item| checker.resized(list, Resize::Append, item, span))
    }

    fn resized(
        &mut self,
        list: &Expr,
        resize: Resize,
        item: &Expr,
        span: &Span,
    ) -> Checked<Statement> {
        let (stored, _) = behind(list).expect("it grows");
        let first = self.subscript(stored, &expr::integer(0, span), &list.span)?;
        Ok(resizing(self.assign(&first, None, item, span)?, resize))
    }

    /// `None` unless the `target` is a list that grows, a list of those, or an item of one.
    pub(super) fn assign_growing(
        &mut self,
        target: &Expr,
        update: Option<Operator>,
        value: &Expr,
        span: &Span,
    ) -> Option<Checked<Statement>> {
        if let Kind::Apply(Op::Index, of) = &target.kind {
            return behind(&of[0])
                .map(|it| self.assign_item(target, (it.0, &of[1]), update, value, span));
        }
        let (stored, padding) = behind(target)?;
        Some(match (update, &stored.ty) {
            (Some(Operator::Add), Type::List(_)) => self.extend(target, value, span),
            (None, _)
                if matches!(value.ty, Type::List(_)) && target.ty.compares_with(&value.ty) =>
            {
                let only = apply(Op::MakeList, [value], Type::list(value.ty.clone()), span);
                self.repeated(&only, |checker, new| {
                    checker.assign_lists(target, (stored, padding), new, span)
                })
            }
            _ => {
                let message = format!("cannot store {} in place of {}", value.ty, target.ty);
                self.fail(
                    disagreement(&message, value, target)
                        .help("a list that grows takes `=` and `+=` with a list"),
                )
            }
        })
    }

    fn assign_item(
        &mut self,
        target: &Expr,
        (stored, index): (&Expr, &Expr),
        update: Option<Operator>,
        value: &Expr,
        span: &Span,
    ) -> Checked<Statement> {
        let cell = self.subscript(stored, index, &target.span)?;
        let write = resizing(self.assign(&cell, update, value, span)?, Resize::Keep);
        // Reading the item is what faults if the list was too short to have it.
        let is_there = self.derived("a == a", &[target], span)?;
        Ok(requiring(Op::RequireItem, &is_there, write, span))
    }

    fn assign_lists(
        &mut self,
        target: &Expr,
        (stored, padding): (&Expr, &Expr),
        new: &Expr,
        span: &Span,
    ) -> Checked<Statement> {
        let places = self.derived(
            if matches!(stored.ty, Type::Grid(_)) { "range(rows(a))" } else { "cells(a)" },
            &[stored],
            span,
        )?;
        if let Type::Grid(_) = stored.ty {
            let fits = self.derived("len(a) == len(b)", &[&places, new], span)?;
            let each = self.repeated(&places, |checker, row| {
                let [own, new] = [target, new].map(|it| checker.index(it, row, span));
                checker.assign(&own?, None, &new?, span)
            })?;
            return Ok(requiring(Op::RequireShape, &fits, each, span));
        }
        let new = self.convert(new, &target.ty);
        let each = self.repeated(&places, |checker, place| {
            let item =
                checker.derived("a[b] if b < len(a) else c", &[&new, place, padding], span)?;
            let cell = checker.subscript(stored, place, &target.span)?;
            checker.assign(&cell, None, &item, span)
        })?;
        let has_items = self.derived("b not in a", &[&new, padding], span)?;
        let fits = self.derived("len(a) <= len(b)", &[&new, &places], span)?;
        Ok(requiring(
            Op::RequireRoom,
            &fits,
            requiring(Op::RequireItem, &has_items, each, span),
            span,
        ))
    }
}
