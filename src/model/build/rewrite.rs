//! Lowers a `rewrite` to loops over `at` and `dir`, a guard and writes.

use super::draft::Draft;
use super::{Builder, all};
use crate::lang::check::{Checked, Checker, ORTHOGONAL, mismatch};
use crate::lang::expr::{self, Clause, Expr};
use crate::lang::pattern::{Cell, Part, parse_rewrite};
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
        let (sides, index) = (
            self.check(parse_rewrite(&text)),
            self.board_named(written.on.as_deref(), node, "rewrite"),
        );
        let ([before, after], index) = (sides?, index?);
        let name = self.resolved(index)?.variable.name.text.clone();
        let board = self.checker.global_name(&name, span)?;
        let directions = self.directions(
            written,
            node,
            if before[0].length.is_none() { before.len() } else { usize::MAX },
        );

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
        let (places, length) = self.places(&before, [&at, &step], span)?;
        let (new_places, _) = self.places(&after, [&at, &step], span)?;
        let fits = self.checker.derived(
            "b > 0 and inside(a, c + d * (b - 1))",
            &[&board, &length, &at, &step],
            span,
        )?;
        draft.add_clause(None, Clause::If(fits));
        let mut own_names = Vec::new();
        let matched: Checked<()> = all(before.iter().zip(&places).map(|(part, place)| {
            if let Cell::Named(name) = &part.cell
                && !own_names.contains(&name.text)
                && !loop_names.contains(&name.text)
            {
                if part.length.is_some() {
                    return self.fail(unbound(name, own_names.iter().chain(&loop_names)).help(
                        "a run may be empty, so name its value in one cell first: `{t} {t}{k}`",
                    ));
                }
                let (clash, cell) =
                    (self.check_unclaimed(name), self.checker.index(&board, place, &name.span));
                own_names.push(name.text.clone());
                self.checker.bind(&name.text, cell);
                return clash;
            }
            if let Some(wanted) = self.token(&part.cell, index)? {
                draft.guard.push(match part.length {
                    Some(_) => self.checker.derived(
                        "all(a[p] == c for p in b)",
                        &[&board, place, &wanted],
                        span,
                    )?,
                    None => self
                        .checker
                        .index(&board, place, span)
                        .and_then(|cell| self.checker.equal(&cell, &wanted, span))?,
                });
            }
            Ok(())
        }));
        let has_runs = before.iter().any(|part| part.length.is_some());
        let replaced: Checked<()> =
            all(before.iter().zip(&after).zip(&new_places).map(|((old, part), place)| {
                if let Cell::Named(name) = &part.cell
                    && !own_names.contains(&name.text)
                    && !loop_names.contains(&name.text)
                {
                    return self.fail(unbound(name, own_names.iter().chain(&loop_names)));
                }
                if let Some(value) = self
                    .token(&part.cell, index)?
                    .filter(|_| has_runs || !is_same(&old.cell, &part.cell))
                {
                    let store = |checker: &mut Checker, place: &Expr| {
                        checker.store(&board, place, &value, &value.span)
                    };
                    draft.statements.push(match part.length {
                        Some(_) => self.checker.repeated(place, store)?,
                        None => store(&mut self.checker, place)?,
                    });
                }
                Ok(())
            }));
        Ok(matched.and(replaced))
    }

    /// The place of each cell or the list of places of each run, and the length of them all.
    fn places(
        &mut self,
        side: &[Part],
        [at, step]: [&Expr; 2],
        span: &Span,
    ) -> Checked<(Vec<Expr>, Expr)> {
        let (mut places, mut runs, mut singles) = (Vec::new(), expr::integer(0, span), 0);
        for part in side {
            let Some(length) = &part.length else {
                places.push(self.checker.derived(
                    &format!("a + b * (c + {singles})"),
                    &[at, step, &runs],
                    span,
                )?);
                singles += 1;
                continue;
            };
            let length = self.checker.expression(length)?;
            let length = self.checker.integer(&length, "the length of a run")?;
            self.checker.constant(&length, "the length of a run")?;
            places.push(self.checker.derived(
                &format!("[a + b * (c + {singles} + i) for i in range(d)]"),
                &[at, step, &runs, &length],
                span,
            )?);
            runs = self.checker.derived("a + max(b, 0)", &[&runs, &length], span)?;
        }
        Ok((places, self.checker.derived(&format!("a + {singles}"), &[&runs], span)?))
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

    pub(super) fn directions(
        &mut self,
        written: &Move,
        node: &Node,
        length: usize,
    ) -> Checked<Expr> {
        let Some(text) = &written.directions else {
            // One cell matches alike in every direction, which matters only if `dir` is read.
            let mut words = Default::default();
            node.add_words(&mut words);
            let is_one_move = length == 1 && !words.contains("dir");
            let steps = if is_one_move { &ORTHOGONAL[3..] } else { &ORTHOGONAL };
            return Ok(expr::directions(steps, &node.get("rewrite").span));
        };
        let syntax = self.parse_text(text, node.get("directions"))?;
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
