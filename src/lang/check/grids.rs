//! The parts of a grid: columns, blocks, neighbours, rays, corners and edges.

use std::sync::Arc;

use super::catalogue::orthogonal;
use super::context::{Checked, Checker};
use super::errors::mismatch;
use crate::lang::expr::{Expr, Op};
use crate::lang::types::Type;
use crate::source::Span;

const COLUMNS: &str = "[[a[i, j] for i in range(rows(a))] for j in range(cols(a))]";
/// The cells from `b` on in the direction `c`, as far as the grid goes.
const RAY: &str =
    "[b + c * k for k in range(1, max(rows(a), cols(a)) + 1) if inside(a, b + c * k)]";

impl Checker {
    pub(super) fn grid_function(
        &mut self,
        name: &str,
        arguments: &[Expr],
        span: &Span,
    ) -> Checked<Expr> {
        let grid = &arguments[0];
        if name == "columns"
            && matches!(&grid.ty, Type::List(row) if matches!(**row, Type::List(_)))
        {
            let body =
                "[[row[c] for row in a] for c in range(max([len(row) for row in a], default=0))]";
            return self.derived(body, &[grid], span);
        } else if !matches!(grid.ty, Type::Grid(_)) {
            return self.fail(mismatch(grid, &format!("`{name}` needs a grid first")));
        }
        match name {
            "column" => {
                let column = self.integer(&arguments[1], "a column's number")?;
                self.derived("[a[i, b] for i in range(rows(a))]", &[grid, &column], span)
            }
            "columns" => self.derived(COLUMNS, &[grid], span),
            "lines" => {
                let rows = "[[a[i, j] for j in range(cols(a))] for i in range(rows(a))]";
                self.derived(&format!("{rows} + {COLUMNS}"), &[grid], span)
            }
            "blocks" | "windows" => {
                let height = self.integer(&arguments[1], "a height")?;
                let width = self.integer(arguments.get(2).unwrap_or(&height), "a width")?;
                let corners = match name {
                    "blocks" => "y in range(0, rows(a), b) for x in range(0, cols(a), c)",
                    _ => "y in range(rows(a) - b + 1) for x in range(cols(a) - c + 1)",
                };
                let cells =
                    "i in range(y, min(y + b, rows(a))) for j in range(x, min(x + c, cols(a)))";
                let body = format!("[[a[i, j] for {cells}] for {corners}]");
                self.derived(&body, &[grid, &height, &width], span)
            }
            "corners" => {
                let body = "[(i, j) for i in range(rows(a) + 1) for j in range(cols(a) + 1)]";
                self.derived(body, &[grid], span)
            }
            "neighbours" => {
                let (cell, steps) =
                    (self.cell(&arguments[1], name)?, self.steps(arguments, 2, span)?);
                self.derived("[b + s for s in c if inside(a, b + s)]", &[grid, &cell, &steps], span)
            }
            _ => self.ray(arguments, span),
        }
    }

    fn ray(&mut self, arguments: &[Expr], span: &Span) -> Checked<Expr> {
        let (from, step) = (self.cell(&arguments[1], "ray")?, self.cell(&arguments[2], "ray")?);
        let whole = self.derived(RAY, &[&arguments[0], &from, &step], span)?;
        let Some(floor) = arguments.get(3) else { return Ok(whole) };
        self.search(Op::Contains, &arguments[0], floor, span)?;
        let body = "[b[k] for k in cells(b) if all(a[b[j]] == c for j in range(k + 1))]";
        self.derived(body, &[&arguments[0], &whole, floor], span)
    }

    /// `edge`, `edges` and `sides`. An edge is a pair of cells, the lesser first.
    pub(super) fn edge_function(
        &mut self,
        name: &str,
        arguments: &[Expr],
        span: &Span,
    ) -> Checked<Expr> {
        match name {
            "edge" => {
                let ends = [self.cell(&arguments[0], name)?, self.cell(&arguments[1], name)?];
                self.derived("(a, b) if a < b else (b, a)", &ends.each_ref(), span)
            }
            "sides" => {
                let body = "[(a, a + right), (a + down, a + (1, 1)), (a, a + down), (a + right, a + (1, 1))]";
                let cell = self.cell(&arguments[0], name)?;
                self.derived(body, &[&cell], span)
            }
            _ => {
                let cells = match &arguments[0].ty {
                    Type::Grid(_) => self.measure("cells", &arguments[..1], span)?,
                    _ => self.sequence(&arguments[0])?,
                };
                if !cells.ty.item().is_some_and(Type::is_cell) {
                    return self.fail(mismatch(&cells, "`edges` needs a grid, or a list of cells"));
                }
                let steps = self.steps(arguments, 1, span)?;
                let body = "[(p, p + s) for p in a for s in b if p < p + s and p + s in a]";
                self.derived(body, &[&cells, &steps], span)
            }
        }
    }

    fn cell(&mut self, value: &Expr, function: &str) -> Checked<Expr> {
        if value.ty.is_cell() {
            return Ok(Arc::clone(value));
        }
        let error = mismatch(value, &format!("`{function}` needs a cell or a direction here"));
        self.fail(error.help("a cell is written `(row, col)`"))
    }

    /// The argument that gives directions, if there is one, or else the four usual ones.
    fn steps(&mut self, arguments: &[Expr], at: usize, span: &Span) -> Checked<Expr> {
        match arguments.get(at) {
            None => Ok(orthogonal(span)),
            Some(steps) if matches!(&steps.ty, Type::List(it) if it.is_cell()) => {
                Ok(Arc::clone(steps))
            }
            Some(other) => self.fail(
                mismatch(other, "the steps must be a list of directions")
                    .help("write `orthogonal + diagonal`, or `knight`"),
            ),
        }
    }
}
