//! Slices, and the built-in functions that take whole lists.

use std::sync::Arc;

use super::context::{Checked, Checker};
use super::errors::mismatch;
use crate::lang::expr::{self, Builtin, Expr, Op, Routine, apply};
use crate::lang::syntax::Syntax;
use crate::lang::types::Type;
use crate::source::Span;

impl Checker {
    pub(super) fn list_function(&mut self, name: &str, list: &Expr, span: &Span) -> Checked<Expr> {
        let item = self.item_type(list, &format!("`{name}`"))?;
        match name {
            "list" if matches!(list.ty, Type::Grid(_)) => {
                self.derived("[x for x in a]", &[list], span)
            }
            "list" => Ok(Arc::clone(list)),
            "distinct" if matches!(item, Type::Map(_)) => {
                self.fail(mismatch(list, "`distinct` cannot compare maps"))
            }
            "distinct" => Ok(apply(Op::Routine(Routine::Distinct), [list], Type::Bool, span)),
            "reversed" if matches!(list.ty, Type::Grid(_)) => self.fail(
                mismatch(list, "`reversed` needs a list")
                    .help("for a grid's values, row by row, write `[x for x in g]`"),
            ),
            "reversed" => self.derived("[a[len(a) - 1 - i] for i in cells(a)]", &[list], span),
            "sorted" if item.is_collection() => {
                self.fail(mismatch(list, "`sorted` needs numbers, symbols, cells or tuples"))
            }
            "sorted" => Ok(apply(Op::Routine(Routine::Sorted), [list], Type::list(item), span)),
            _ if matches!(list.ty, Type::Grid(_)) && item.is_whole() => {
                self.derived("matching([a[r] for r in range(rows(a))])", &[list], span)
            }
            _ if item == Type::list(Type::Extended) => self.derived(
                "matching([[inf if x == inf else x | 0 for x in row] for row in a])",
                &[list],
                span,
            ),
            _ if item == Type::Nothing
                || matches!(&item, Type::List(cost) if cost.is_whole() || **cost == Type::Nothing) =>
            {
                Ok(apply(Op::Routine(Routine::Matching), [list], Type::IntOrInf, span))
            }
            _ => self.fail(
                mismatch(list, "`matching` needs rows of integers")
                    .help("write `matching([[cost for y in ys] for x in xs])`"),
            ),
        }
    }

    /// The connected groups of some cells, or of a grid's equal cells, each from its first cell on.
    pub(super) fn groups(&mut self, of: &Expr, span: &Span) -> Checked<Expr> {
        // Most cells are ruled out by a neighbour that comes before them, which spares a flood fill.
        let body = match &of.ty {
            Type::Grid(_) => {
                "[reachable(p, [q for q in cells(a) if a[q] == a[p]]) for p in cells(a)
                  if (p.row == 0 or a[p + up] != a[p]) and (p.col == 0 or a[p + left] != a[p])
                  if reachable(p, [q for q in cells(a) if a[q] == a[p]])[0] == p]"
            }
            Type::List(item) if item.is_cell() => {
                "[reachable(p, a) for p in a if reachable(p, a)[0] == p]"
            }
            _ => return self.fail(mismatch(of, "`groups` needs a grid, or a list of cells")),
        };
        self.inlined(body, of, span)
    }

    /// The lengths of the runs of a value.
    pub(super) fn runs(&mut self, list: &Expr, value: &Expr, span: &Span) -> Checked<Expr> {
        if !matches!(list.ty, Type::List(_)) {
            let error = mismatch(list, "`runs` needs a list");
            return self.fail(error.help("a grid's row is `g[r]`, and a column `column(g, c)`"));
        }
        self.search(Op::Contains, list, value, span)?;
        let end = "min(j for j in range(i + 1, len(a) + 1) if j == len(a) or a[j] != b)";
        let body =
            format!("[{end} - i for i in cells(a) if a[i] == b and (i == 0 or a[i - 1] != b)]");
        self.named_builtin(Builtin::Runs, &body, &[list, value], span)
    }

    /// The indices that a slice takes, by Python's rules.
    pub(super) fn slice_indices(
        &mut self,
        list: &Expr,
        bounds: &[Option<Syntax>; 3],
        span: &Span,
    ) -> Checked<Expr> {
        if !matches!(list.ty, Type::List(_)) {
            let error = mismatch(list, "only a list can be sliced");
            return self.fail(if matches!(list.ty, Type::Grid(_)) {
                error.help("slice one row: `g[r][a:b]`")
            } else {
                error
            });
        }
        let [start, stop, step] = bounds.each_ref().map(|bound| match bound {
            Some(bound) => {
                self.expression(bound).and_then(|it| self.integer(&it, "a slice's bound"))
            }
            None => Ok(expr::integer(1, span)),
        });
        let end = |given: &Option<Syntax>, name: &str, otherwise: &str| match given {
            Some(_) => format!(
                "max({name} + len(a), -(d < 0)) if {name} < 0 else min({name}, len(a) - (d < 0))"
            ),
            None => otherwise.to_owned(),
        };
        let (first, last) = (
            end(&bounds[0], "b", "len(a) - 1 if d < 0 else 0"),
            end(&bounds[1], "c", "-1 if d < 0 else len(a)"),
        );
        self.derived(&format!("range({first}, {last}, d)"), &[list, &start?, &stop?, &step?], span)
    }
}
