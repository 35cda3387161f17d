//! The statements of `do`. Every write comes out as a write to one cell.

use std::sync::Arc;

use super::context::{Checked, Checker, Meaning};
use super::errors::{ONE_WORD, disagreement, mismatch, not_an_integer};
use super::idle_loops::idle_loop;
use crate::lang::expr::{self, Clause, Expr, Kind, Op, Stage, Statement, Write};
use crate::lang::syntax::{self, Form, Operator, Syntax};
use crate::lang::types::Type;
use crate::lang::value::bits::Words;
use crate::source::{Code, Diagnostic, Span};

impl Checker {
    pub fn statements(&mut self, all: &[syntax::Statement]) -> Checked<Vec<Statement>> {
        let checked: Vec<_> = all.iter().map(|one| self.statement(one)).collect();
        checked.into_iter().collect::<Checked<Vec<_>>>().map(|all| all.concat())
    }

    fn statement(&mut self, statement: &syntax::Statement) -> Checked<Vec<Statement>> {
        match statement {
            syntax::Statement::For(written, body) => self.scoped(|checker| {
                let Some(header) = checker.clauses(std::slice::from_ref(written)).transpose()
                else {
                    return Ok(Vec::new());
                };
                let body = checker.statements(body)?;
                let header = header?.remove(0);
                if let (Clause::For { slot, .. }, syntax::Clause::For(target, source)) =
                    (&header, written)
                    && let Some(warning) = idle_loop(*slot, &body, &target.span().to(&source.span))
                {
                    checker.reporter.report(warning);
                }
                Ok(vec![Statement::Block(header, body)])
            }),
            // Both tests read the old state, so exactly one of them holds.
            syntax::Statement::If(condition, bodies) => {
                let (condition, [then, otherwise]) =
                    (self.condition(condition), bodies.each_ref().map(|it| self.statements(it)));
                let opposite = condition.clone().map(|it| expr::not(&it, &it.span));
                let blocks = [(condition?, then?), (opposite?, otherwise?)]
                    .into_iter()
                    .filter(|(_, body)| !body.is_empty());
                Ok(blocks.map(|(test, body)| Statement::Block(Clause::If(test), body)).collect())
            }
            syntax::Statement::Method(method, arguments, span) => {
                self.resize(method, arguments, span)
            }
            syntax::Statement::Assign { target, update, value } => {
                let span = target.span.to(&value.span);
                if let (Form::Slice(list, bounds), None) = (&target.form, update) {
                    let (list, value) = (self.variable(list), self.expression(value));
                    let indices = self.slice_indices(&list.clone()?, bounds, &target.span)?;
                    return Ok(vec![self.assign_slice(&list?, &indices, &value?, &span)?]);
                }
                let (target, value) = (self.target(target), self.expression(value));
                Ok(vec![self.assign(&target?, *update, &value?, &span)?])
            }
        }
    }

    /// A statement that is repeated for each item of a list.
    pub fn repeated(
        &mut self,
        list: &Expr,
        body: impl FnOnce(&mut Self, &Expr) -> Checked<Statement>,
    ) -> Checked<Statement> {
        let (header, item) = self.unnamed_loop(Arc::clone(list), &list.span)?;
        Ok(Statement::Block(header, vec![body(self, &item)?]))
    }

    /// `board[place] = value`.
    pub fn store(
        &mut self,
        board: &Expr,
        place: &Expr,
        value: &Expr,
        span: &Span,
    ) -> Checked<Statement> {
        let cell = self.index(board, place, span)?;
        self.assign(&cell, None, value, span)
    }

    /// Stores each of the `values` at the place that is listed in the same position.
    pub fn assign_slice(
        &mut self,
        board: &Expr,
        places: &Expr,
        values: &Expr,
        span: &Span,
    ) -> Checked<Statement> {
        if !matches!(values.ty, Type::List(_)) {
            return self.fail(mismatch(values, "a slice must be assigned a list"));
        }
        let only = expr::apply(Op::MakeList, [values], Type::list(values.ty.clone()), span);
        self.repeated(&only, |checker, values| {
            let fits = checker.derived("len(a) == len(b)", &[places, values], span)?;
            let positions = checker.measure("cells", std::slice::from_ref(places), span)?;
            let each = checker.repeated(&positions, |checker, position| {
                let [place, value] =
                    [places, values].map(|list| checker.index(list, position, &list.span));
                checker.store(board, &place?, &value?, span)
            })?;
            Ok(Statement::Block(
                Clause::If(expr::apply(Op::RequireShape, [&fits], Type::Bool, span)),
                vec![each],
            ))
        })
    }

    /// The target as an expression: a variable, or an index into one.
    pub(super) fn target(&mut self, target: &Syntax) -> Checked<Expr> {
        let span = &target.span;
        let (variable, index) = match &target.form {
            Form::Name(_) => return self.variable(target),
            Form::Index(pair) => match &pair[0].form {
                Form::Index(row) => {
                    let variable = self.variable(&row[0])?;
                    if matches!(variable.kind, Kind::Apply(Op::Trimmed, _)) {
                        return self.expression(target);
                    }
                    if !matches!(variable.ty, Type::Grid(_)) {
                        let error = Diagnostic::new(
                            Code::Assignment,
                            "only a whole cell can be assigned to",
                        );
                        return self.fail(error.at(span, "this is a part of one"));
                    }
                    let [row, col] = [&row[1], &pair[1]].map(|part| {
                        let part = self.expression(part)?;
                        self.integer(&part, "a row or a column")
                    });
                    (variable, Ok(expr::apply(Op::MakeCell, [&row?, &col?], Type::Cell, span)))
                }
                _ => (self.variable(&pair[0])?, self.expression(&pair[1])),
            },
            _ => return self.variable(target),
        };
        if variable.ty.field_count().is_some() || variable.ty == Type::Symbol {
            let error =
                Diagnostic::new(Code::Assignment, format!("{} is assigned whole", variable.ty));
            return self.fail(error.at(span, "this is a part of one"));
        }
        if matches!(variable.kind, Kind::Apply(Op::Trimmed, _)) {
            return self.index(&variable, &index?, span);
        }
        let place = self.place(&variable, &index?)?;
        self.index(&variable, &place, span)
    }

    fn variable(&mut self, target: &Syntax) -> Checked<Expr> {
        let checked = self.expression(target)?;
        let error = |label: &str| {
            Diagnostic::new(Code::Assignment, "only the state can be assigned to")
                .at(&target.span, label)
        };
        let error = match &target.form {
            Form::Name(name) if self.bound(name).is_some() => {
                error("this is a name that the move binds")
                    .help("assign to a variable of `[state]`")
            }
            Form::Name(name) => match self.global(name) {
                Some(global) if matches!(global.meaning, Meaning::Variable(..)) => {
                    return Ok(checked);
                }
                Some(global) => error("this is not a state variable")
                    .at(&global.span, "declared here")
                    .help(format!("to let moves change it, declare it as `[state.{name}]`")),
                None => error("this is built in"),
            },
            Form::Field(..) => error("this is part of a cell")
                .help("assign the whole cell, as in `here = (0, here.col)` or `here += up`"),
            _ => error("this is not a variable, or a cell of one"),
        };
        self.fail(error)
    }

    pub fn assign(
        &mut self,
        target: &Expr,
        update: Option<Operator>,
        value: &Expr,
        span: &Span,
    ) -> Checked<Statement> {
        if let Some(assigned) = self.assign_growing(target, update, value, span) {
            return assigned;
        }
        if let Kind::Apply(Op::Members, of) = &target.kind {
            return match target.ty {
                Type::Set(_) => self.assign_set(target, of, update, value, span),
                _ => self.assign_whole(target, update, value, span),
            };
        }
        let (holder, place) = match &target.kind {
            Kind::Apply(_, operands) => (&operands[0], Some(Arc::clone(&operands[1]))),
            _ => (target, None),
        };
        let Kind::Variable(variable) = holder.kind else { unreachable!("`target` checked it") };
        if target.ty.item().is_some() {
            return self.assign_whole(target, update, value, span);
        }
        let result = match update {
            Some(operator) => self.binary(operator, target, value, span)?,
            None => Arc::clone(value),
        };
        let fits = match target.ty {
            Type::Int if result.ty == Type::Float => {
                return self.fail(not_an_integer(&result, "a value in the state"));
            }
            Type::Int => result.ty.is_whole(),
            Type::Tuple(_) => target.ty.join_keys(&result.ty).is_some(),
            _ => result.ty == target.ty || (result.ty.is_cell() && target.ty.is_cell()),
        };
        if !fits {
            let message = format!("cannot store {} in place of {}", result.ty, target.ty);
            let error = disagreement(&message, &result, target);
            return self.fail(match target.ty {
                Type::Bool => error.help("write `true`, `false` or `not ...`"),
                _ => error,
            });
        }
        let value = if target.ty == Type::Bool || !value.ty.is_whole() {
            Arc::clone(value)
        } else {
            self.convert(value, &Type::Int)
        };
        let ty = target.ty.clone();
        Ok(Statement::Write(Write {
            variable,
            place,
            update,
            resize: None,
            value,
            ty,
            span: span.clone(),
        }))
    }

    /// A set is written word by word. `of` is its words, and its universe.
    fn assign_set(
        &mut self,
        target: &Expr,
        of: &[Expr],
        update: Option<Operator>,
        value: &Expr,
        span: &Span,
    ) -> Checked<Statement> {
        let [stored, universe] = of else { unreachable!("`Members` has two operands") };
        let Kind::Constant(all) = &universe.kind else { unreachable!("a universe is a constant") };
        if let Some(operator) = update {
            self.binary(operator, target, value, span)?;
        } else if !target.ty.compares_with(&value.ty) {
            let message = format!("cannot store {} in place of {}", value.ty, target.ty);
            let error = disagreement(&message, value, target);
            return self.fail(
                error.help("a set is written `{a, b}`, `set(xs)`, or `set()` if it is empty"),
            );
        }
        // What is only taken away need not be among the variable's values.
        let (update, value) = match update {
            Some(Operator::Subtract) => (
                Some(Operator::BitAnd),
                self.combine_sets(Operator::Subtract, [universe, value], span)?,
            ),
            Some(Operator::BitAnd) => {
                (update, self.combine_sets(Operator::BitAnd, [universe, value], span)?)
            }
            _ => (update, Arc::clone(value)),
        };
        let words = expr::apply(Op::Bits, [&value, universe], Type::list(Type::Int), span);
        let only = expr::apply(Op::MakeList, [&words], Type::list(words.ty.clone()), span);
        let (header, words) = self.unnamed_loop(only, span)?;
        let writes = (0..Words::of(all.as_seq()).count).map(|at| {
            let at = expr::integer(at as i64, span);
            let word = match stored.ty {
                Type::Int => Arc::clone(stored),
                _ => self.subscript(stored, &at, &target.span)?,
            };
            let new = self.index(&words, &at, span)?;
            self.assign(&word, update, &new, span)
        });
        Ok(Statement::Block(header, writes.collect::<Checked<_>>()?))
    }

    /// `row = other` becomes a loop over the cells, once the shapes are known to agree.
    fn assign_whole(
        &mut self,
        target: &Expr,
        update: Option<Operator>,
        value: &Expr,
        span: &Span,
    ) -> Checked<Statement> {
        if value.ty.is_set() {
            let error = disagreement(
                &format!("cannot store {} in place of {}", value.ty, target.ty),
                value,
                target,
            );
            return self.fail(
                error.help("a variable holds sets if its `start_from` is one, such as `set()`"),
            );
        }
        if update.is_some() {
            return self.fail(
                Diagnostic::new(Code::Assignment, "a list or a grid keeps its shape")
                    .at(span, "this would update all of it")
                    .help("update its cells: `for p in cells(board): board[p] += 1`")
                    .help("a list with a `capacity` can grow"),
            );
        }
        let nesting = |ty: &Type| match ty {
            Type::Grid(_) => 2,
            Type::List(item) => 1 + usize::from(item.item().is_some()),
            _ => 0,
        };
        if nesting(&target.ty) != nesting(&value.ty) {
            let error = disagreement(
                &format!("cannot store {} in place of {}", value.ty, target.ty),
                value,
                target,
            );
            return self.fail(if value.ty == Type::Symbol { error.help(ONE_WORD) } else { error });
        }
        let same_shape = match (&target.ty, &value.ty) {
            (Type::Grid(_), Type::List(_)) => {
                "len(b) == rows(a) and all(len(row) == cols(a) for row in b)"
            }
            _ => "rows(a) == rows(b) and cols(a) == cols(b)",
        };
        // A loop over a list of one item evaluates the value once.
        let (held, new) = self.local(value.ty.clone(), Stage::Varying, &value.span);
        let only = expr::apply(Op::MakeList, [value], Type::list(value.ty.clone()), span);
        let same_shape = self.derived(same_shape, &[target, &new], span)?;
        let places = self.measure("cells", std::slice::from_ref(target), span)?;
        let (slot, place) = self.local(places.ty.of_cell().clone(), Stage::Constant, span);
        let cell = self.index(target, &place, &target.span)?;
        let new_cell = self.index(&new, &place, &value.span)?;
        let write = self.assign(&cell, None, &new_cell, span)?;
        let check = Clause::If(expr::apply(Op::RequireShape, [&same_shape], Type::Bool, span));
        let each_cell = Statement::Block(Clause::For { slot, source: places }, vec![write]);
        let checked = Statement::Block(check, vec![each_cell]);
        Ok(Statement::Block(Clause::For { slot: held, source: only }, vec![checked]))
    }
}
