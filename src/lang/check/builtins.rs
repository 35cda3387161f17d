//! Calls of the built-in functions.

use std::sync::Arc;

use super::context::{Checked, Checker};
use super::errors::mismatch;
use super::glossary::functions;
use crate::lang::expr::{self, Expr, Joining, Kind, Op, Reducer, TextOp, apply};
use crate::lang::syntax::{Name, Operator};
use crate::lang::types::Type;
use crate::lang::value::Value;
use crate::source::{Code, Diagnostic, Span};

impl Checker {
    /// `xs.count(x)` means the built-in function, whatever the file has named so.
    pub(super) fn method(&mut self, name: &Name, arguments: &[Expr], span: &Span) -> Checked<Expr> {
        match (name.text.as_str(), arguments) {
            (name @ ("keys" | "values" | "items" | "get"), _) => {
                self.map_method(name, arguments, span)
            }
            ("append" | "extend" | "pop", _) => self.fail(
                Diagnostic::new(
                    Code::Assignment,
                    format!("`{}` is a statement, and has no value", name.text),
                )
                .at(span, "it is inside an expression here")
                .help("give it a line of its own in `do`; the last item is `last(xs)`"),
            ),
            ("join", [separator, words]) => self.join(separator, words, span),
            ("join", _) => {
                let error = Diagnostic::new(Code::Arguments, "wrong arguments for `join`");
                let error = error.at(span, format!("called with {}", arguments.len() - 1));
                self.fail(error.help("it is written `''.join(list)`"))
            }
            ("index", _) => {
                self.builtin(&Name { text: "find".into(), ..name.clone() }, arguments, None, span)
            }
            _ => self.builtin(name, arguments, None, span),
        }
    }

    pub(super) fn builtin(
        &mut self,
        function: &Name,
        arguments: &[Expr],
        default: Option<Expr>,
        span: &Span,
    ) -> Checked<Expr> {
        let name = function.text.as_str();
        let takes_default = matches!(name, "min" | "max" | "next") && arguments.len() == 1;
        let misused = functions().find(|it| {
            it.name == name
                && (!it.arity.contains(&arguments.len()) || (default.is_some() && !takes_default))
        });
        if let Some(misused) = misused {
            let given = arguments.len() + usize::from(default.is_some());
            let error = Diagnostic::new(Code::Arguments, format!("wrong arguments for `{name}`"));
            let error = error.at(span, format!("called with {given}"));
            return self.fail(error.help(format!("it is written {}", misused.usage())));
        }
        let Some(first) = arguments.first() else {
            return Ok(expr::constant(Value::list(Vec::new()), Type::set(Type::Nothing), span));
        };
        if let Some(solid) = self.solid_function(name, arguments, span) {
            return solid;
        }
        let are_strings = arguments.iter().all(|it| it.ty == Type::Symbol);
        let first = &match name {
            "len" | "count" | "find" if are_strings => {
                let op = match name {
                    "len" => TextOp::Length,
                    "count" => TextOp::Count,
                    _ => TextOp::Find,
                };
                return Ok(expr::branch(
                    Kind::Apply(Op::Text(op), arguments.to_vec()),
                    Type::Int,
                    span,
                ));
            }
            "len" if let Some(fields) = first.ty.field_count() => {
                return self.derived(&fields.to_string(), &[first], span);
            }
            "min" | "max" if arguments.len() > 1 => Arc::clone(first),
            "len" | "sum" | "prod" | "any" | "all" | "min" | "max" | "count" | "set" | "sorted"
            | "reversed" | "list" | "distinct" | "runs" | "dict" | "next" | "last" | "groups" => {
                self.sequence(first)?
            }
            _ => Arc::clone(first),
        };
        let what = format!("`{name}`");
        match name {
            "len" => self.measure(name, std::slice::from_ref(first), span),
            "set" => self.set_of(first, span),
            "dict" if first.ty.item().and_then(Type::field_count) == Some(2) => {
                self.derived("{key: value for key, value in a}", &[first], span)
            }
            "dict" => self.fail(
                mismatch(first, "`dict` needs a list of pairs")
                    .help("or write `{key: value for ...}`"),
            ),
            "count" => {
                let value = &arguments[1];
                self.search(Op::Contains, first, value, span)?;
                let list = self.searched(first, value)?;
                self.derived("sum(x == b for x in a)", &[&list, value], span)
            }
            "next" => self.first_item(first, default.or(arguments.get(1).cloned()), span),
            "last" if matches!(first.ty, Type::List(_)) => {
                let end = self.derived("len(a) - 1", &[first], span)?;
                self.index(first, &end, span)
            }
            "last" => self.fail(mismatch(first, "`last` needs a list")),
            "groups" => self.groups(first, span),
            "runs" => self.runs(first, &arguments[1], span),
            "connected" => self.connected(arguments, span),
            "enumerate" | "zip" => self.zipped(name, arguments, span),
            "rotated" | "reflected" | "rotations" | "orientations" => {
                self.transform(name, first, span)
            }
            "int" | "str" | "ord" | "chr" | "lower" | "upper" | "islower" | "isupper"
            | "isdigit" | "isalpha" => self.text_function(name, first, span),
            "range" => self.range(arguments, span),
            "cells" | "rows" | "cols" | "inside" => self.measure(name, arguments, span),
            "find" => self.search(Op::Find, first, &arguments[1], span),
            "sum" => self.reduce(Reducer::Sum, first, None, &what, span),
            "prod" => self.reduce(Reducer::Product, first, None, &what, span),
            "implies" if let Some(other) = arguments.iter().find(|it| it.ty != Type::Bool) => self
                .fail(
                    mismatch(other, "`implies` needs two conditions")
                        .help("compare it, as in `x == 1`"),
                ),
            "implies" => {
                let parts =
                    [Arc::clone(first), Arc::clone(&arguments[1]), expr::boolean(true, span)];
                Ok(expr::branch(Kind::If(parts), Type::Bool, span))
            }
            "column" | "columns" | "lines" | "blocks" | "windows" | "neighbours" | "ray"
            | "corners" => self.grid_function(name, arguments, span),
            "edge" | "edges" | "sides" => self.edge_function(name, arguments, span),
            "loop" => self.joining(Joining::Loop, &[], first, span),
            "path" => self.joining(Joining::Path, &arguments[..2], &arguments[2], span),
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
            "sorted" | "reversed" | "list" | "distinct" | "matching" => {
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
                    Type::IntOrInf | Type::Extended if name == "abs" => Type::Extended,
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
            _ if board.ty.is_set() => self.fail(
                mismatch(board, "a set's members have no places")
                    .help("test with `in`, or write `sorted(s)`"),
            ),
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
}
