//! Loops and comprehensions, and the names that they bind.

use std::sync::Arc;

use super::collections::{field, keys_and_values};
use super::context::{Checked, Checker};
use super::errors::mismatch;
use crate::lang::expr::{self, Clause, Comprehension, Expr, Kind, Op, Stage};
use crate::lang::syntax::{self, Form, Name, Syntax, Target};
use crate::lang::types::Type;
use crate::lang::value::Value;
use crate::source::wording::count;
use crate::source::{Code, Diagnostic, Span};

/// What a loop goes through.
pub struct Source {
    pub items: Expr,
    /// `enumerate`, `zip` and `items` make no tuples: the items are places, and each name reads
    /// one of these lists there, or is the place itself.
    columns: Vec<Option<Expr>>,
}

impl Source {
    /// Whether it is `[]`, so that its items have no type and nothing after it can run.
    pub fn is_void(&self) -> bool {
        self.items.ty.item() == Some(&Type::Nothing)
    }

    /// Whether the first name is the item itself.
    pub fn is_enumerated(&self) -> bool {
        matches!(self.columns[..], [None, ..])
    }
}

impl Checker {
    pub(super) fn comprehension(
        &mut self,
        item: &Syntax,
        clauses: &[syntax::Clause],
        is_generator: bool,
        span: &Span,
    ) -> Checked<Expr> {
        let Some(clauses) = self.clauses(clauses).transpose() else {
            return Ok(expr::constant(Value::list(Vec::new()), Type::list(Type::Nothing), span));
        };
        let item = self.expression(item)?;
        let ty = Type::list(item.ty.clone());
        let comprehension = Comprehension { clauses: clauses?, item, is_generator };
        Ok(expr::branch(Kind::Comprehension(comprehension), ty, span))
    }

    /// Checks clauses and binds their names. `None` if one loops over `[]`.
    pub fn clauses(&mut self, clauses: &[syntax::Clause]) -> Checked<Option<Vec<Clause>>> {
        let mut checked = Vec::new();
        for clause in clauses {
            checked.push(match clause {
                syntax::Clause::If(condition) => self.condition(condition).map(Clause::If),
                syntax::Clause::For(target, source) => match self.source(target, source) {
                    Ok(source) if source.is_void() => return Ok(None),
                    source => source.and_then(|source| {
                        let (clause, item) =
                            self.unnamed_loop(Arc::clone(&source.items), target.span())?;
                        self.bind_item(target, &source, item).map(|()| clause)
                    }),
                },
            });
        }
        checked.into_iter().collect::<Checked<_>>().map(Some)
    }

    pub fn loop_over(&mut self, name: &Name, source: Checked<Expr>) -> Checked<Clause> {
        let bound = source.and_then(|source| self.unnamed_loop(source, &name.span));
        self.bind(name.clone(), bound.clone().map(|(_, local)| local));
        bound.map(|(clause, _)| clause)
    }

    /// A loop, and the expression that reads its item.
    pub fn unnamed_loop(&mut self, source: Expr, span: &Span) -> Checked<(Clause, Expr)> {
        let item = self.item_type(&source, "a loop")?;
        let stage = if source.stage == Stage::Constant { source.stage } else { Stage::Varying };
        let (slot, local) = self.local(item, stage, span);
        Ok((Clause::For { slot, source }, local))
    }

    /// After an error, the target's names are bound to it, so that their uses stay quiet.
    pub fn source(&mut self, target: &Target, syntax: &Syntax) -> Checked<Source> {
        let source = match target {
            Target::Parts(parts, _) => self.source_of_parts(parts.len(), syntax),
            Target::Name(_) => self.plain_source(syntax),
        };
        source.inspect_err(|&reported| _ = self.unpack(target, Err(reported)))
    }

    fn plain_source(&mut self, syntax: &Syntax) -> Checked<Source> {
        let items = self.expression(syntax).and_then(|it| self.iterable(&it))?;
        self.item_type(&items, "a loop").map(|_| Source { items, columns: Vec::new() })
    }

    fn source_of_parts(&mut self, parts: usize, syntax: &Syntax) -> Checked<Source> {
        let (name, arguments) = match &syntax.form {
            Form::Call { function: Name { text, .. }, arguments, default: None }
                if self.bound(text).is_none()
                    && (self.scope.is_builtin || self.global(text).is_none()) =>
            {
                (&**text, &arguments[..])
            }
            Form::Method(name, arguments) if name.text == "items" => (".items", &arguments[..]),
            _ => ("", &[][..]),
        };
        if matches!((name, arguments.len(), parts), ("enumerate" | ".items", 1, 2))
            || (name == "zip" && arguments.len() == parts)
        {
            let arguments = self.expressions(arguments)?;
            return self.columns(name, &arguments, &syntax.span);
        }
        let source = self.plain_source(syntax)?;
        match &source.items.ty {
            Type::Grid(item) if !item.is_cell() && !matches!(**item, Type::Tuple(_)) => {
                Ok(Source { items: self.rows_of(&source.items)?, ..source })
            }
            _ => Ok(source),
        }
    }

    /// `enumerate`, `zip` or `.items`.
    fn columns(&mut self, name: &str, arguments: &[Expr], span: &Span) -> Checked<Source> {
        let lists = match name {
            ".items" => keys_and_values(self.require_map(&arguments[0], "items")?).to_vec(),
            _ => arguments.iter().map(|it| self.sequence(it)).collect::<Checked<_>>()?,
        };
        if name == "enumerate" {
            let items = self.measure("cells", &lists, span)?;
            return Ok(Source { items, columns: vec![None, Some(Arc::clone(&lists[0]))] });
        }
        if let Some(other) = lists.iter().find(|it| !matches!(it.ty, Type::List(_))) {
            return self.fail(mismatch(other, "`zip` needs lists"));
        }
        let mut length = self.measure("len", &lists[..1], span)?;
        for list in &lists[1..] {
            length = self.derived("min(a, len(b))", &[&length, list], span)?;
        }
        let items = self.derived("range(a)", &[&length], span)?;
        Ok(Source { items, columns: lists.into_iter().map(Some).collect() })
    }

    /// The same three, as a list of tuples.
    pub(super) fn zipped(&mut self, name: &str, arguments: &[Expr], span: &Span) -> Checked<Expr> {
        let source = self.columns(name, arguments, span)?;
        let (clause, place) = self.unnamed_loop(Arc::clone(&source.items), span)?;
        let item =
            self.read_columns(&source, &place).and_then(|fields| self.tuple(fields, span))?;
        let ty = Type::list(item.ty.clone());
        let all = Comprehension { clauses: vec![clause], item, is_generator: false };
        Ok(expr::branch(Kind::Comprehension(all), ty, span))
    }

    fn read_columns(&mut self, source: &Source, place: &Expr) -> Checked<Vec<Expr>> {
        let each = source.columns.iter().map(|column| match column {
            Some(list) => self.index(list, place, &source.items.span),
            None => Ok(Arc::clone(place)),
        });
        each.collect()
    }

    /// Gives the target's names their meanings, for one of the source's items.
    pub fn bind_item(&mut self, target: &Target, source: &Source, item: Expr) -> Checked<()> {
        match target {
            Target::Parts(parts, _) if !source.columns.is_empty() => {
                let values = self.read_columns(source, &item);
                self.unpack_each(parts, values)
            }
            _ => self.unpack(target, Ok(item)),
        }
    }

    /// Binds a name to a value, or several to its parts.
    pub fn unpack(&mut self, target: &Target, value: Checked<Expr>) -> Checked<()> {
        match target {
            Target::Name(name) => {
                self.bind(name.clone(), value.clone());
                value.map(drop)
            }
            Target::Parts(parts, span) => {
                let values = value.and_then(|value| self.parts_of(&value, parts.len(), span));
                self.unpack_each(parts, values)
            }
        }
    }

    fn unpack_each(&mut self, targets: &[Target], values: Checked<Vec<Expr>>) -> Checked<()> {
        let each = targets.iter().enumerate().map(|(at, target)| {
            self.unpack(target, values.as_ref().map(|all| Arc::clone(&all[at])).map_err(|it| *it))
        });
        each.fold(Ok(()), Result::and)
    }

    fn parts_of(&mut self, value: &Expr, wanted: usize, span: &Span) -> Checked<Vec<Expr>> {
        match &value.ty {
            Type::List(_) | Type::Symbol => {
                let list = self.iterable(value)?;
                let list = expr::apply(Op::Unpack(wanted), [&list], list.ty.clone(), span);
                (0..wanted)
                    .map(|at| self.index(&list, &expr::integer(at as i64, span), span))
                    .collect()
            }
            ty if ty.field_count() == Some(wanted) => {
                Ok((0..wanted).map(|at| field(value, at, span)).collect())
            }
            ty => {
                let message = format!("{ty} cannot be taken apart into {}", count(wanted, "name"));
                let error = Diagnostic::new(Code::Type, message);
                let error = error.at(span, "these names");
                self.fail(match ty.field_count() {
                    Some(fields) => error.help(format!("it has {}", count(fields, "part"))),
                    None => error.help("several loops are written `i in xs, j in ys`; for an index, use `enumerate`"),
                })
            }
        }
    }
}
