//! Slices, loops over pairs, and the built-in functions that take whole lists.

use std::sync::Arc;

use super::{Checked, Checker, ORTHOGONAL, mismatch};
use crate::lang::expr::{self, Clause, Expr, Kind, Op, Routine, Stage, apply};
use crate::lang::parser::unsupported;
use crate::lang::syntax::{Form, Name, Syntax};
use crate::lang::types::Type;
use crate::source::Span;

impl Checker {
    pub(super) fn list_function(&mut self, name: &str, list: &Expr, span: &Span) -> Checked<Expr> {
        let item = self.item_type(list, &format!("`{name}`"))?;
        match name {
            "enumerate" | "zip" => {
                let advice = "loop over it with two names: `for i, x in enumerate(xs)`";
                self.fail(unsupported(&format!("`{name}` as a value is"), span, advice))
            }
            "reversed" if matches!(list.ty, Type::Grid(_)) => self.fail(
                mismatch(list, "`reversed` needs a list")
                    .help("for a grid's values, row by row, write `[x for x in g]`"),
            ),
            "reversed" => self.derived("[a[len(a) - 1 - i] for i in cells(a)]", &[list], span),
            "sorted" if item.item().is_some() => {
                self.fail(mismatch(list, "`sorted` needs numbers, symbols or cells"))
            }
            "sorted" => Ok(apply(Op::Routine(Routine::Sorted), [list], Type::list(item), span)),
            _ if matches!(list.ty, Type::Grid(_)) && item.is_whole() => {
                self.derived("matching([a[r] for r in range(rows(a))])", &[list], span)
            }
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

    /// `reachable`, `distance` or `route`.
    pub(super) fn walk(&mut self, name: &str, arguments: &[Expr], span: &Span) -> Checked<Expr> {
        let (routine, ends, ty) = match name {
            "reachable" => (Routine::Reachable, 1, Type::list(Type::Cell)),
            "distance" => (Routine::Distance, 2, Type::IntOrInf),
            _ => (Routine::Route, 2, Type::list(Type::Direction)),
        };
        let mut arguments = arguments.to_vec();
        arguments.resize(ends + 2, expr::directions(&ORTHOGONAL, span));
        let (cells, steps) = (&arguments[ends], &arguments[ends + 1]);
        let has_cells =
            |ty: &Type| matches!(ty, Type::List(item) if item.is_cell() || **item == Type::Nothing);
        if let Some(end) = arguments[..ends].iter().find(|end| !end.ty.is_cell()) {
            return self.fail(
                mismatch(end, &format!("`{name}` needs a cell here"))
                    .help("a cell is written `(row, col)`"),
            );
        }
        if !has_cells(&cells.ty) {
            let error = mismatch(cells, &format!("`{name}` needs a list of the cells to walk on"));
            return self.fail(error.help("write `[p for p in cells(map) if map[p] != '#']`"));
        }
        let is_per_cell = matches!(&steps.ty, Type::List(own) if has_cells(own));
        if !is_per_cell && !has_cells(&steps.ty) {
            let error = mismatch(steps, "the steps must be a list of directions");
            return self.fail(error.help(
                "write `orthogonal + diagonal`, or give one such list for each of the cells",
            ));
        }
        if let Some(varying) =
            [cells, steps].into_iter().find(|it| it.stage != Stage::Constant && is_per_cell)
        {
            self.constant(varying, "a walk with steps for each cell")?;
        }
        Ok(expr::branch(Kind::Apply(Op::Routine(routine), arguments), ty, span))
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
            return self.fail(if list.ty.item().is_some() {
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

    /// `for i, x in enumerate(xs)`, `for x, y in zip(xs, ys)` or `for row, col in cells(g)`.
    pub(super) fn loop_over_pairs(
        &mut self,
        names: &[Name; 2],
        source: &Syntax,
    ) -> Checked<Clause> {
        let found = self.pairs(source);
        for (index, name) in names.iter().enumerate() {
            self.bind(&name.text, found.clone().map(|(_, pair)| Arc::clone(&pair[index])));
        }
        found.map(|(clause, _)| clause)
    }

    fn pairs(&mut self, source: &Syntax) -> Checked<(Clause, [Expr; 2])> {
        let span = &source.span;
        let (function, lists) = match &source.form {
            Form::Call { function: Name { text, .. }, arguments, default: None }
                if matches!((&**text, arguments.len()), ("enumerate", 1) | ("zip", 2))
                    && self.bound(text).is_none()
                    && self.global(text).is_none() =>
            {
                (&**text, self.expressions(arguments)?)
            }
            _ => ("", vec![self.expression(source)?]),
        };
        if let Some(other) =
            lists.iter().find(|it| function == "zip" && !matches!(it.ty, Type::List(_)))
        {
            return self.fail(mismatch(other, "`zip` needs two lists"));
        }
        let (places, parts) = match function {
            "enumerate" => (self.measure("cells", &lists, span)?, ["a", "b[a]"]),
            "zip" => (
                self.derived("range(min(len(a), len(b)))", &[&lists[0], &lists[1]], span)?,
                ["b[a]", "c[a]"],
            ),
            _ if lists[0].ty.item().is_some_and(Type::is_cell) => {
                (Arc::clone(&lists[0]), ["a.row", "a.col"])
            }
            _ => {
                let error =
                    mismatch(&lists[0], "two names need `enumerate`, `zip` or a list of cells");
                return self.fail(error.help("several loops are written `i in xs, j in ys`"));
            }
        };
        let (clause, place) = self.unnamed_loop(places, span)?;
        let lists = lists.iter().filter(|_| !function.is_empty());
        let arguments: Vec<_> = [&place].into_iter().chain(lists).collect();
        let [first, second] = parts.map(|part| {
            if part == "a" { Ok(Arc::clone(&place)) } else { self.derived(part, &arguments, span) }
        });
        Ok((clause, [first?, second?]))
    }
}
