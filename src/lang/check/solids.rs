//! Three dimensions: a position is a tuple of three integers, and a grid is its slices, one below the other.

use super::collections::field;
use super::context::{Checked, Checker};
use super::errors::mismatch;
use crate::lang::expr::{self, Expr, Kind};
use crate::lang::syntax::Operator;
use crate::lang::types::Type;
use crate::source::Span;

/// The axes and the signs of a turn or a mirror image, the turns first.
const TRANSFORMS: &str = "[(x, y, z, i, j, k) for mirror in [1, -1]
    for x, y, z, even in [(0, 1, 2, 1), (1, 2, 0, 1), (2, 0, 1, 1), (0, 2, 1, -1), (1, 0, 2, -1), (2, 1, 0, -1)]
    for i in [1, -1] for j in [1, -1] for k in [1, -1] if i * j * k * even == mirror]";

/// Whether it is a tuple of integers, which can be added like a cell.
pub fn is_vector(ty: &Type) -> bool {
    matches!(ty, Type::Tuple(parts) if parts.iter().all(|it| *it == Type::Int))
}

fn is_position(ty: &Type) -> bool {
    is_vector(ty) && ty.field_count() == Some(3)
}

impl Checker {
    pub fn give_depth(&mut self, name: &str, depth: usize) {
        self.depths.insert(name.to_owned(), depth);
    }

    /// A grid has three dimensions only under its own name.
    fn depth_of(&self, grid: &Expr) -> Option<Expr> {
        let is_named =
            matches!(grid.kind, Kind::Variable(_) | Kind::Constant(_)) && !self.scope.is_builtin;
        let depth = self.depths.get(grid.span.text()).filter(|_| is_named)?;
        Some(expr::integer(*depth as i64, &grid.span))
    }

    /// `b` is a vector, or an integer for every part.
    pub(super) fn by_parts(
        &mut self,
        operator: Operator,
        a: &Expr,
        b: &Expr,
        span: &Span,
    ) -> Checked<Expr> {
        let parts = (0..a.ty.field_count().unwrap_or(0)).map(|at| {
            let other =
                if is_vector(&b.ty) { field(b, at, span) } else { self.convert(b, &Type::Int) };
            self.binary(operator, &field(a, at, span), &other, span)
        });
        let parts = parts.collect::<Checked<_>>()?;
        self.tuple(parts, span)
    }

    /// The cell at which a position is drawn. One that is outside its slice is in no other.
    pub(super) fn cell_in_solid(&mut self, grid: &Expr, position: &Expr) -> Option<Checked<Expr>> {
        let depth = self.depth_of(grid).filter(|_| is_position(&position.ty))?;
        let body = "(b[0] * (rows(a) // c) + b[1] if 0 <= b[1] < rows(a) // c else -1, b[2])";
        Some(self.derived(body, &[grid, position, &depth], &position.span))
    }

    /// `None` unless it is a built-in that has a meaning of its own in three dimensions.
    pub(super) fn solid_function(
        &mut self,
        name: &str,
        arguments: &[Expr],
        span: &Span,
    ) -> Option<Checked<Expr>> {
        let first = &arguments[0];
        let is_shape =
            !matches!(first.ty, Type::Grid(_)) && first.ty.item().is_some_and(is_position);
        Some(match (name, self.depth_of(first)) {
            ("cells", Some(depth)) => {
                let body = "[(z, r, c) for z in range(b) for r in range(rows(a) // b) for c in range(cols(a))]";
                self.derived(body, &[first, &depth], span)
            }
            ("find", Some(depth)) => {
                let body = "(find(a, b).row // (rows(a) // c), find(a, b).row % (rows(a) // c), find(a, b).col)";
                self.derived(body, &[first, &arguments[1], &depth], span)
            }
            ("manhattan", _) if arguments.iter().all(|it| is_position(&it.ty)) => {
                self.derived("sum(abs(x - y) for x, y in zip(a, b))", &[first, &arguments[1]], span)
            }
            ("rotations" | "orientations", _) if is_shape => {
                self.turned_solids(first, name == "orientations", span)
            }
            ("rotated" | "reflected", _) if is_shape => self.fail(
                mismatch(first, &format!("`{name}` is for two dimensions"))
                    .help("in three, use `rotations` or `orientations`"),
            ),
            _ => return None,
        })
    }

    /// Each comes back sorted, and moved so that its least coordinates are 0.
    fn turned_solids(&mut self, shape: &Expr, with_mirrors: bool, span: &Span) -> Checked<Expr> {
        let transforms = format!("{TRANSFORMS}[:{}]", if with_mirrors { 48 } else { 24 });
        let turned = format!(
            "[[(p[x] * i, p[y] * j, p[z] * k) for p in a] for x, y, z, i, j, k in {transforms}]"
        );
        let turned = self.derived(&turned, &[shape], span)?;
        let corner = "(min(q[0] for q in s), min(q[1] for q in s), min(q[2] for q in s))";
        let gather = if shape.ty.is_set() { "set" } else { "sorted" };
        let moved = self.derived(
            &format!("[{gather}(p - {corner} for p in s) for s in a]"),
            &[&turned],
            span,
        )?;
        self.derived(
            "[x for i, x in enumerate(a) if all(a[j] != x for j in range(i))]",
            &[&moved],
            span,
        )
    }
}
