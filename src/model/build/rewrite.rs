//! Lowers a `rewrite` to loops over `at` and `dir`, a guard and writes.

use std::sync::Arc;

use super::moves::Draft;
use super::{Builder, all};
use crate::lang::check::{Checked, ORTHOGONAL, mismatch};
use crate::lang::expr::{self, Clause, Expr};
use crate::lang::parse_expression;
use crate::lang::pattern::{Cell, parse_rewrite};
use crate::lang::syntax::Name;
use crate::lang::types::Type;
use crate::source::wording::{listing, suggest};
use crate::source::{Code, Diagnostic, Reported, Span, Text};
use crate::spec::board::Shape;
use crate::spec::{Move, Node};

impl Builder<'_> {
    /// The outer error means that not even the names are known, so the rest of the move cannot
    /// be checked.
    pub(super) fn rewrite(
        &mut self,
        draft: &mut Draft,
        pattern: &str,
        written: &Move,
        node: &Node,
    ) -> Checked<Checked<()>> {
        let text = node.get("rewrite").text(pattern);
        let span = &text.content();
        let (pairs, index) = (
            self.check(parse_rewrite(&text)),
            self.board_named(written.on.as_deref(), node, "rewrite"),
        );
        let (pairs, index) = (pairs?, index?);
        let name = self.resolved(index)?.variable.name.text.clone();
        let board = self.checker.global_name(&name, span)?;
        let directions = self.directions(written, node, pairs.len());

        let loop_names: Vec<_> = draft.parameters.iter().map(|it| it.name.clone()).collect();
        let places = self.checker.measure("cells", std::slice::from_ref(&board), span);
        let (at, dir) = (
            self.add_loop(draft, "at", places, span),
            self.add_loop(draft, "dir", directions, span),
        );
        let (at, dir) = (at?, dir?);
        let step = match board.ty {
            Type::Grid(_) => dir,
            _ => {
                draft.add_clause(
                    None,
                    Clause::If(self.checker.derived("a.row == 0", &[&dir], span)?),
                );
                self.checker.derived("a.col", &[&dir], span)?
            }
        };
        let place = |builder: &mut Self, offset: usize| match offset {
            0 => Ok(Arc::clone(&at)),
            _ => builder.checker.derived(&format!("a + b * {offset}"), &[&at, &step], span),
        };
        let last = place(self, pairs.len() - 1)?;
        let fits = self.checker.measure("inside", &[Arc::clone(&board), last], span)?;
        draft.add_clause(None, Clause::If(fits));

        let cells: Vec<_> = all((0..pairs.len()).map(|offset| {
            let place = place(self, offset)?;
            self.checker.index(&board, &place, span)
        }))?;
        let mut own_names = Vec::new();
        let matched: Checked<()> = all(pairs.iter().zip(&cells).map(|((before, _), cell)| {
            if let Cell::Named(name) = before
                && !own_names.contains(&name.text)
                && !loop_names.contains(&name.text)
            {
                let clash = self.check_unclaimed(name);
                own_names.push(name.text.clone());
                self.checker.bind(&name.text, Ok(expr::moved(cell, &name.span)));
                return clash;
            }
            if let Some(wanted) = self.token(before, index)? {
                draft.guard.push(self.checker.equal(cell, &wanted, span)?);
            }
            Ok(())
        }));
        let replaced: Checked<()> = all(pairs.iter().zip(&cells).map(|((before, after), cell)| {
            if let Cell::Named(name) = after
                && !own_names.contains(&name.text)
                && !loop_names.contains(&name.text)
            {
                return self.fail(unbound(name, own_names.iter().chain(&loop_names)));
            }
            if let Some(value) = self.token(after, index)?.filter(|_| !is_same(before, after)) {
                draft.statements.push(self.checker.assign(cell, None, &value, &value.span)?);
            }
            Ok(())
        }));
        Ok(matched.and(replaced))
    }

    /// The list or grid that `on` names, or else the only one. The `key` is the one that needs it.
    pub(super) fn board_named(
        &mut self,
        on: Option<&str>,
        node: &Node,
        key: &str,
    ) -> Checked<usize> {
        let (variables, need) =
            (&self.document.file.state, format!("`{key}` needs a list or a grid in the state"));
        let Some(name) = on else {
            (0..variables.len()).try_for_each(|index| self.resolved(index).map(drop))?;
            let boards: Vec<_> = self.boards().map(|it| it.variable.name.text.as_str()).collect();
            let error = match boards[..] {
                [only] => return variables.get_index_of(only).ok_or(Reported),
                [] => Diagnostic::new(Code::Rewrite, need)
                    .at(node.key(key), "there is none")
                    .help("to change a single value, use `when` and `do`"),
                _ => Diagnostic::new(
                    Code::Ambiguous,
                    format!("it is not clear which variable `{key}` is for"),
                )
                .at(node.key(key), format!("this could be {}", listing(&boards)))
                .help(format!("add `on = \"{}\"`", boards[0])),
            };
            return self.fail(error);
        };
        let span = &node.get("on").span;
        let Some(index) = variables.get_index_of(name) else {
            return self.fail(
                Diagnostic::new(Code::UnknownName, format!("there is no variable `{name}`"))
                    .at(span, "not in `[state]`")
                    .help(suggest(name, "variables", variables.keys().map(String::as_str))),
            );
        };
        if self.resolved(index)?.variable.shape == Shape::Scalar {
            return self
                .fail(Diagnostic::new(Code::Rewrite, need).at(span, "this is a single value"));
        }
        Ok(index)
    }

    fn directions(&mut self, written: &Move, node: &Node, length: usize) -> Checked<Expr> {
        let Some(text) = &written.directions else {
            // One cell matches alike in every direction, which matters only if `dir` is read.
            let mut words = Default::default();
            node.add_words(&mut words);
            let is_one_move = length == 1 && !words.contains("dir");
            let steps = if is_one_move { &ORTHOGONAL[3..] } else { &ORTHOGONAL };
            return Ok(expr::directions(steps, &node.get("rewrite").span));
        };
        let syntax = self.check(parse_expression(&node.get("directions").text(text)))?;
        let mut directions = self.checker.expression(&syntax)?;
        self.checker.constant(&directions, "`directions`")?;
        if directions.ty.is_cell() {
            let ty = Type::list(directions.ty.clone());
            directions = expr::apply(expr::Op::MakeList, [&directions], ty, &syntax.span);
        }
        match &directions.ty {
            Type::List(item) if item.is_cell() || **item == Type::Nothing => {
                Ok(self.checker.convert(&directions, &Type::list(Type::Direction)))
            }
            _ => {
                self.fail(mismatch(&directions, "`directions` must be a list of directions").help(
                    "write `orthogonal`, `diagonal`, `knight` or a list such as `[left, (1, 2)]`",
                ))
            }
        }
    }

    fn add_loop(
        &mut self,
        draft: &mut Draft,
        name: &str,
        source: Checked<Expr>,
        span: &Span,
    ) -> Checked<Expr> {
        if let Some(Ok(earlier)) = self.checker.bound(name) {
            let error = Diagnostic::new(
                Code::Duplicate,
                format!("a rewrite gives `{name}` its own meaning"),
            )
            .at(&earlier.span, "so it cannot be a `for` variable")
            .at(span, "in a move with this")
            .help("choose another name");
            return self.fail(error);
        }
        let clause =
            self.checker.loop_over(&Name { text: name.to_owned(), span: span.clone() }, source)?;
        draft.add_clause(Some(name), clause);
        self.checker.name(name, span)
    }

    fn check_unclaimed(&mut self, name: &Name) -> Checked<()> {
        let declared = self.checker.global(&name.text).map(|global| &global.span);
        if declared.is_none() && self.checker.bound(&name.text).is_none() {
            return Ok(());
        }
        let error =
            Diagnostic::new(Code::Duplicate, format!("`{}` already has a meaning", name.text))
                .at(&name.span, "a rewrite binds a new name here");
        let error = error.at_if_known(declared, "declared here");
        self.fail(error.help("choose another name, and compare the two in `when`"))
    }

    /// The value that a token stands for; `None` for `?`.
    fn token(&mut self, token: &Cell, variable: usize) -> Checked<Option<Expr>> {
        let Text { value: written, whole: span, .. } = match token {
            Cell::Any => return Ok(None),
            Cell::Named(name) => return self.checker.name(&name.text, &name.span).map(Some),
            Cell::Value(text) => text,
        };
        let alphabet = self.resolved(variable)?.alphabet.clone();
        let value =
            alphabet.value(written, &mut self.checker.symbols).filter(|_| !alphabet.ty.is_cell());
        let owner = self.resolved(variable)?;
        let value = value
            .ok_or_else(|| alphabet.wrong_type(written, span))
            .and_then(|value| self.code_of(&value, owner, || span.clone()).and(Ok(value)))
            .map_err(|error| match alphabet.legend.get(&**written) {
                Some(meaning) => {
                    error.help(format!("the legend does not apply to rewrites; write `{meaning}`"))
                }
                None if written.len() > 1 => {
                    error.help("the cells of a rewrite are separated by spaces")
                }
                None => error,
            });
        Ok(Some(expr::constant(self.check(value)?, alphabet.ty, span)))
    }
}

fn is_same(before: &Cell, after: &Cell) -> bool {
    match (before, after) {
        (Cell::Named(before), Cell::Named(after)) => before.text == after.text,
        (Cell::Value(before), Cell::Value(after)) => before.value == after.value,
        _ => false,
    }
}

fn unbound<'a>(name: &Name, bound: impl Iterator<Item = &'a String> + Clone) -> Diagnostic {
    Diagnostic::new(Code::Rewrite, format!("`{}` is not bound by this rewrite", name.text))
        .at(&name.span, "not on the left of `->`, nor in `for`")
        .help(suggest(&name.text, "bound names", bound.map(String::as_str)))
}
