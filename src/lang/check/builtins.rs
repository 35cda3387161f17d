//! The built-in values and functions.

use std::ops::RangeInclusive;
use std::sync::Arc;

use super::{Checked, Checker, mismatch};
use crate::lang::expr::{self, Clause, Comprehension, Expr, Kind, Op, Reducer, apply};
use crate::lang::syntax::{Name, Operator};
use crate::lang::types::Type;
use crate::lang::value::{DIRECTIONS, Value};
use crate::source::{Code, Diagnostic, Span};

/// Each function, how many arguments it takes, and how it is written.
pub const FUNCTIONS: [(&str, RangeInclusive<usize>, &str); 30] = [
    ("range", 1..=3, "range(stop)` or `range(start, stop, step)"),
    ("len", 1..=1, "len(list)"),
    ("abs", 1..=1, "abs(number)"),
    ("sum", 1..=1, "sum(list)"),
    ("any", 1..=1, "any(list)"),
    ("all", 1..=1, "all(list)"),
    ("min", 1..=usize::MAX, "min(a, b)` or `min(list, default=d)"),
    ("max", 1..=usize::MAX, "max(a, b)` or `max(list, default=d)"),
    ("argmin", 1..=1, "argmin(score for x in list)"),
    ("argmax", 1..=1, "argmax(score for x in list)"),
    ("cells", 1..=1, "cells(board)"),
    ("rows", 1..=1, "rows(grid)"),
    ("cols", 1..=1, "cols(grid)"),
    ("inside", 2..=2, "inside(board, place)"),
    ("find", 2..=2, "find(board, value)"),
    ("manhattan", 2..=2, "manhattan(cell, cell)"),
    ("chebyshev", 2..=2, "chebyshev(cell, cell)"),
    ("octile", 2..=2, "octile(cell, cell)"),
    ("euclidean", 2..=2, "euclidean(cell, cell)"),
    ("popcount", 1..=1, "popcount(integer)"),
    ("sqrt", 1..=1, "sqrt(number)"),
    ("gcd", 2..=usize::MAX, "gcd(a, b)"),
    ("sorted", 1..=1, "sorted(list)"),
    ("reversed", 1..=1, "reversed(list)"),
    ("enumerate", 1..=1, "for i, x in enumerate(list)"),
    ("zip", 2..=2, "for x, y in zip(list, list)"),
    ("matching", 1..=1, "matching([[cost for y in ys] for x in xs])"),
    ("reachable", 2..=3, "reachable(cell, cells)` or `reachable(cell, cells, steps)"),
    ("distance", 3..=4, "distance(cell, cell, cells)` or `distance(cell, cell, cells, steps)"),
    ("route", 3..=4, "route(cell, cell, cells)` or `route(cell, cell, cells, steps)"),
];

pub const VALUES: [&str; 8] =
    ["up", "down", "left", "right", "orthogonal", "diagonal", "knight", "inf"];

pub const ORTHOGONAL: [(i64, i64); 4] = [(-1, 0), (1, 0), (0, -1), (0, 1)];
const DIAGONAL: [(i64, i64); 4] = [(-1, -1), (-1, 1), (1, -1), (1, 1)];
const KNIGHT: [(i64, i64); 8] =
    [(-2, -1), (-2, 1), (-1, -2), (-1, 2), (1, -2), (1, 2), (2, -1), (2, 1)];

pub fn is_function(name: &str) -> bool {
    FUNCTIONS.iter().any(|function| function.0 == name)
}

pub fn value(name: &str, span: &Span) -> Option<Expr> {
    let steps: &[(i64, i64)] = match name {
        "inf" => return Some(expr::constant(Value::INF, Type::IntOrInf, span)),
        "orthogonal" => &ORTHOGONAL,
        "diagonal" => &DIAGONAL,
        "knight" => &KNIGHT,
        _ => {
            let &(_, row, col) = DIRECTIONS.iter().find(|direction| direction.0 == name)?;
            return Some(expr::constant(Value::Cell(row, col), Type::Direction, span));
        }
    };
    Some(expr::directions(steps, span))
}

/// What to write in place of one of Python's built-in functions.
pub fn python_advice(name: &str) -> Option<&'static str> {
    Some(match name {
        "map" | "filter" | "list" | "tuple" => "write a comprehension: `[f(x) for x in xs if c]`",
        "set" | "dict" => "there are only lists and grids; test membership with `in`",
        "int" | "floor" | "round" => "booleans count as 0 and 1 already, and `a // b` rounds down",
        "ceil" => "`(a + b - 1) // b` divides and rounds up",
        "float" => "`/` gives a float, and infinity is `inf`",
        "bool" => "compare with zero: `x != 0`",
        "pow" => "write `a ** b`",
        "divmod" => "write `a // b` and `a % b`",
        "str" | "ord" | "chr" => "symbols are only compared; to number them, write `find(list, x)`",
        "print" => "to print a value with the solution, name it in `[report]`",
        "swap" => "statements read the old state, so `[\"a = b\", \"b = a\"]` swaps",
        _ => return None,
    })
}

impl Checker {
    pub(super) fn builtin(
        &mut self,
        function: &Name,
        arguments: &[Expr],
        default: Option<Expr>,
        span: &Span,
    ) -> Checked<Expr> {
        let name = function.text.as_str();
        let takes_default = matches!(name, "min" | "max") && arguments.len() == 1;
        let misused = FUNCTIONS.iter().find(|(known, arity, _)| {
            *known == name
                && (!arity.contains(&arguments.len()) || (default.is_some() && !takes_default))
        });
        if let Some((_, _, usage)) = misused {
            let given = arguments.len() + usize::from(default.is_some());
            let error = Diagnostic::new(Code::Arguments, format!("wrong arguments for `{name}`"));
            let error = error.at(span, format!("called with {given}"));
            return self.fail(error.help(format!("it is written `{usage}`")));
        }
        let (first, what) = (&arguments[0], format!("`{name}`"));
        match name {
            "range" => self.range(arguments, span),
            "len" | "cells" | "rows" | "cols" | "inside" => self.measure(name, arguments, span),
            "find" => self.search(Op::Find, first, &arguments[1], span),
            "sum" => self.reduce(Reducer::Sum, first, None, &what, span),
            "any" => self.reduce(Reducer::Any, first, None, &what, span),
            "all" => self.reduce(Reducer::All, first, None, &what, span),
            "min" | "max" => {
                let (reducer, operator) = match name {
                    "min" => (Reducer::Min, Operator::Min),
                    _ => (Reducer::Max, Operator::Max),
                };
                if arguments.len() == 1 {
                    return self.reduce(reducer, first, default, &what, span);
                }
                let mut others = arguments[1..].iter();
                others.try_fold(Arc::clone(first), |best, x| self.binary(operator, &best, x, span))
            }
            "argmin" => self.best_argument(Reducer::ArgMin, first, name, span),
            "argmax" => self.best_argument(Reducer::ArgMax, first, name, span),
            "gcd" => {
                let numbers: Vec<_> = arguments
                    .iter()
                    .map(|it| self.integer(it, "an argument of `gcd`"))
                    .collect::<Checked<_>>()?;
                numbers[1..].iter().try_fold(Arc::clone(&numbers[0]), |so_far, next| {
                    self.binary(Operator::Gcd, &so_far, next, span)
                })
            }
            "sorted" | "reversed" | "enumerate" | "zip" | "matching" => {
                self.list_function(name, first, span)
            }
            "reachable" | "distance" | "route" => self.walk(name, arguments, span),
            "popcount" => {
                let bits = self.integer(first, "the argument of `popcount`")?;
                Ok(apply(Op::Popcount, [&bits], Type::Int, span))
            }
            "abs" | "sqrt" if !first.ty.is_number() => {
                self.fail(mismatch(first, &format!("{what} needs a number")))
            }
            "abs" | "sqrt" => {
                let ty = match first.ty {
                    Type::Bool | Type::Int if name == "abs" => Type::Int,
                    _ => Type::Float,
                };
                let op = if name == "abs" { Op::Abs } else { Op::Sqrt };
                Ok(apply(op, [&self.convert(first, &ty)], ty, span))
            }
            _ => self.distance(name, arguments, span),
        }
    }

    fn range(&mut self, arguments: &[Expr], span: &Span) -> Checked<Expr> {
        let bounds = arguments.iter().map(|bound| self.integer(bound, "an argument of `range`"));
        let mut bounds = bounds.collect::<Checked<Vec<_>>>()?;
        if bounds.len() == 1 {
            bounds.insert(0, expr::integer(0, span));
        }
        bounds.resize(3, expr::integer(1, span));
        Ok(expr::branch(Kind::Apply(Op::Range, bounds), Type::list(Type::Int), span))
    }

    /// The functions that read only a board's shape.
    pub fn measure(&mut self, name: &str, arguments: &[Expr], span: &Span) -> Checked<Expr> {
        let board = &arguments[0];
        self.item_type(board, &format!("`{name}`"))?;
        let is_grid = matches!(board.ty, Type::Grid(_));
        match name {
            "len" if is_grid => self.fail(
                mismatch(board, "`len` of a grid is ambiguous")
                    .help("write `rows(g)`, `cols(g)`, or `rows(g) * cols(g)`"),
            ),
            "rows" | "cols" if matches!(board.ty.of_cell(), Type::List(_)) => self.fail(
                mismatch(board, &format!("`{name}` needs a grid"))
                    .help("write `len(xs)` or `len(xs[0])`"),
            ),
            "len" | "cols" => Ok(apply(Op::Cols, [board], Type::Int, span)),
            "rows" => Ok(apply(Op::Rows, [board], Type::Int, span)),
            "cells" if is_grid => Ok(apply(Op::Cells, [board], Type::list(Type::Cell), span)),
            "cells" => self.range(&[apply(Op::Cols, [board], Type::Int, span)], span),
            _ => {
                let place = self.place(board, &arguments[1])?;
                Ok(apply(Op::Inside, [board, &place], Type::Bool, span))
            }
        }
    }

    fn distance(&mut self, name: &str, cells: &[Expr], span: &Span) -> Checked<Expr> {
        if let Some(other) = cells.iter().find(|cell| !cell.ty.is_cell()) {
            let error = mismatch(other, &format!("`{name}` needs two cells"));
            return self.fail(error.help("a cell is written `(row, col)`"));
        }
        let formula = match name {
            "manhattan" => "ROWS + COLS",
            "chebyshev" => "max(ROWS, COLS)",
            "octile" => "max(ROWS, COLS) + (sqrt(2) - 1) * min(ROWS, COLS)",
            _ => "sqrt(ROWS * ROWS + COLS * COLS)",
        };
        let body =
            formula.replace("ROWS", "abs(a.row - b.row)").replace("COLS", "abs(a.col - b.col)");
        self.derived(&body, &[&cells[0], &cells[1]], span)
    }

    fn reduce(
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
            (Reducer::Sum, Type::Bool) | (_, Type::Nothing) => Type::Int,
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

    fn best_argument(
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
