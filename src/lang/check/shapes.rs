//! Turns and mirror images of a grid, or of a shape: a list or a set of cells.

use std::sync::Arc;

use super::context::{Checked, Checker};
use super::errors::mismatch;
use crate::lang::expr::{Expr, Op, apply};
use crate::lang::types::Type;
use crate::source::Span;

#[derive(Clone, Copy)]
enum Change {
    None,
    /// A quarter turn, clockwise.
    Rotate,
    /// Left and right change places.
    Reflect,
}

impl Checker {
    /// `rotated`, `reflected`, `rotations` or `orientations`.
    pub(super) fn transform(&mut self, name: &str, figure: &Expr, span: &Span) -> Checked<Expr> {
        let is_figure = match &figure.ty {
            Type::List(item) => item.is_cell() || matches!(**item, Type::List(_)),
            Type::Set(member) => member.is_cell(),
            ty => matches!(ty, Type::Grid(_)),
        };
        if !is_figure {
            let error = mismatch(figure, &format!("`{name}` needs a grid, or a list of cells"));
            return self.fail(error.help("for a list of values, use `reversed` or a slice"));
        }
        let body = match name {
            "rotated" => return self.changed(figure, Change::Rotate, span),
            "reflected" => return self.changed(figure, Change::Reflect, span),
            "rotations" => "[a, rotated(a), rotated(rotated(a)), rotated(rotated(rotated(a)))]",
            _ => "rotations(a) + rotations(reflected(a))",
        };
        let first = self.changed(figure, Change::None, span)?;
        let all = self.derived(body, &[&first], span)?;
        self.derived(
            "[x for i, x in enumerate(a) if all(a[j] != x for j in range(i))]",
            &[&all],
            span,
        )
    }

    fn changed(&mut self, figure: &Expr, change: Change, span: &Span) -> Checked<Expr> {
        if let Type::Grid(_) = figure.ty {
            let (items, cols) = match change {
                Change::None => return Ok(Arc::clone(figure)),
                Change::Rotate => (
                    "[a[rows(a) - 1 - r, c] for c in range(cols(a)) for r in range(rows(a))]",
                    "rows(a)",
                ),
                Change::Reflect => ("[a[r, cols(a) - 1 - c] for r, c in cells(a)]", "cols(a)"),
            };
            let [items, cols] = [items, cols].map(|body| self.derived(body, &[figure], span));
            return Ok(apply(Op::Reshape, [&items?, &cols?], figure.ty.clone(), span));
        }
        if !figure.ty.of_cell().is_cell() {
            let body = match change {
                Change::None => "a",
                Change::Rotate => {
                    "[[row[c] for row in reversed(a)] for c in range(max([len(row) for row in a], default=0))]"
                }
                Change::Reflect => "[reversed(row) for row in a]",
            };
            return self.derived(body, &[figure], span);
        }
        let body = match change {
            Change::None => "[(r, c) for r, c in a]",
            Change::Rotate => "[(c, -r) for r, c in a]",
            Change::Reflect => "[(r, -c) for r, c in a]",
        };
        let moved = self.derived(body, &[figure], span)?;
        let corner = "(min([p.row for p in a], default=0), min([p.col for p in a], default=0))";
        let corner = self.derived(corner, &[&moved], span)?;
        let body =
            if figure.ty.is_set() { "{p - b for p in a}" } else { "sorted(p - b for p in a)" };
        self.derived(body, &[&moved, &corner], span)
    }
}
