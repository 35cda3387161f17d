//! `[goal]`, or the board that replaces it.

use std::sync::Arc;

use super::growing::padded;
use super::replacements::drawn_text;
use super::starts::stack_rows;
use super::variables::Resolved;
use super::{Builder, Replacement, Replacements, all};
use crate::lang::check::Checked;
use crate::lang::expr::{self, Expr, Function, Kind};
use crate::lang::types::Type;
use crate::lang::value::Value;
use crate::model::eval::Evaluator;
use crate::model::{Condition, Goal, Objective, State};
use crate::source::wording::{count, suggest};
use crate::source::{Code, Diagnostic, Reported, Span, Text};
use crate::spec::board::{Board, Shape};
use crate::spec::{Document, Node, Split};

/// Slots, and the code that each must hold.
type Fixed = Vec<(usize, u64)>;

pub fn call(condition: &Arc<Function>) -> Expr {
    expr::branch(Kind::Call(Arc::clone(condition), Vec::new()), Type::Bool, &condition.body.span)
}

/// A balanced tree of `and`s, so that many conditions do not make a deep one.
fn conjunction(all: &[Condition], span: &Span) -> Expr {
    match all.split_at(all.len() / 2) {
        ([], [only]) => call(&only.function),
        (first, second) => expr::and(conjunction(first, span), conjunction(second, span), span),
    }
}

impl Builder<'_> {
    pub(super) fn goal(&mut self, replacements: &Replacements) -> Checked<Goal> {
        let Document { file, root, .. } = self.document;
        let node = root.get("goal");
        let (conditions, objective) = (self.conditions(), self.objective());
        if let Some(text) = &replacements.goal {
            let cells = self.replaced_goal(text)?;
            return Ok(Goal {
                cells,
                when: None,
                conditions: Vec::new(),
                objective: None,
                span: text.content(),
            });
        }
        if conditions.as_ref().is_ok_and(Vec::is_empty)
            && matches!(objective, Ok(None))
            && file.goal.state.is_empty()
            && file.goal.state_from.is_empty()
            && !file.has_win()
        {
            if self.document.has_strays {
                return Err(Reported);
            }
            return self.fail(
                Diagnostic::new(Code::MissingKey, "the goal says nothing")
                    .at(root.key("goal"), "this is empty")
                    .help("add a condition, `when`, or a board, `state.NAME`"),
            );
        }
        let boards = file.goal.state.keys().map(|name| self.written_goal(name, node.get("state")));
        let boards = all::<_, Vec<_>>(boards);
        let computed = file.goal.state_from.iter().map(|(name, text)| {
            self.computed_goal(name, text, node.get("state_from"), replacements.scrambled.as_ref())
        });
        let mut cells = [all::<_, Vec<_>>(computed)?, boards?].concat().concat();
        cells.sort_unstable();
        let (conditions, objective, span) = (conditions?, objective?, root.key("goal").clone());
        let when = match &conditions[..] {
            [] => None,
            [only] => Some(Arc::clone(&only.function)),
            all => Some(self.checker.function(|_| Ok(conjunction(all, &span)))?),
        };
        Ok(Goal { cells, when, conditions, objective, span })
    }

    /// A win is a goal too, whatever the rest of the state holds.
    pub(super) fn or_won(&mut self, goal: Goal) -> Checked<Goal> {
        let Some(won) = self.won() else { return Ok(goal) };
        let (variables, span) = (self.variables_so_far()?, goal.span.clone());
        let mut conditions = goal.conditions;
        for &(slot, code) in &goal.cells {
            let index = variables.partition_point(|it| it.slots().end <= slot);
            let (variable, position) = (&variables[index], slot - variables[index].first_slot);
            let place = self.start[index]
                .cells()
                .nth(1)
                .map(|_| self.start[index].as_seq().place(position));
            let function = self.checker.function(|checker| {
                let mut cell = checker.stored(index, variable.ty.clone(), &span);
                if variable.ty.item().is_some() {
                    let first = if variable.place_type() == Type::Cell {
                        Value::Cell(0, 0)
                    } else {
                        Value::Int(0)
                    };
                    cell = checker.index(
                        &cell,
                        &expr::constant(place.unwrap_or(first), variable.place_type(), &span),
                        &span,
                    )?;
                }
                checker.equal(
                    &cell,
                    &expr::constant(variable.decode(code), cell.ty.clone(), &span),
                    &span,
                )
            })?;
            conditions.push(Condition { name: None, function });
        }
        let when = self.checker.function(|checker| {
            let won = checker.stored(won, Type::Bool, &variables[won].name.span);
            Ok(match conditions.is_empty() {
                true => won,
                false => expr::branch(
                    Kind::If([won, expr::boolean(true, &span), conjunction(&conditions, &span)]),
                    Type::Bool,
                    &span,
                ),
            })
        })?;
        Ok(Goal { cells: Vec::new(), when: Some(when), conditions: Vec::new(), ..goal })
    }

    /// `when`, and then those that have names.
    fn conditions(&mut self) -> Checked<Vec<Condition>> {
        let (goal, node) = (&self.document.file.goal, self.document.root.get("goal"));
        let when = goal.when.iter().map(|it| (None, it, node.get("when")));
        let named = goal
            .conditions
            .iter()
            .map(|(name, it)| (Some(name.clone()), it, node.get("conditions").get(name)));
        all(when.chain(named).map(|(name, formula, node)| {
            Ok(Condition { name, function: self.condition(formula, node)? })
        }))
    }

    fn objective(&mut self) -> Checked<Option<Objective>> {
        let (file, node) = (&self.document.file, self.document.root.get("goal"));
        let (key, formula) = match (&file.goal.minimise, &file.goal.maximise) {
            (None, None) => return Ok(None),
            (Some(formula), None) => ("minimise", formula),
            (None, Some(formula)) => ("maximise", formula),
            (Some(_), Some(_)) => {
                let error = Diagnostic::new(Code::Duplicate, "the goal has two objectives")
                    .at(node.key("maximise"), "this one")
                    .at(node.key("minimise"), "and this");
                return self.fail(error.help("weigh them against each other in one expression"));
            }
        };
        if !file.is_fill_in() {
            let error = Diagnostic::new(
                Code::UnknownKey,
                format!("only a fill-in puzzle has `{key}` in its goal"),
            )
            .at(node.key(key), "no variable has an `unknown`");
            return self.fail(error.help("moves have a `cost`, or with `[maximise]` a `score`"));
        }
        let syntax = self.parse(formula, node.get(key))?;
        let function = self.checker.function(|checker| {
            let value = checker.expression(&syntax)?;
            checker.integer(&value, "an objective")
        });
        Ok(Some(Objective { function: function?, is_maximised: key == "maximise" }))
    }

    fn replaced_goal(&mut self, text: &Text) -> Checked<Fixed> {
        let file = &self.document.file;
        let main = match file.input.main.clone().filter(|main| file.state.contains_key(main)) {
            Some(main) => main,
            None if file.input.main.is_some() && file.state.len() > 1 => {
                let error = Diagnostic::new(
                    Code::Ambiguous,
                    "it is not clear which variable this goal is for",
                )
                .at(&text.content(), "this needs a main variable");
                let main = &self.document.root.get("input").get("main").span;
                return self.fail(
                    error
                        .at(main, "this is a param")
                        .help("change the goal through a param, with `--set`"),
                );
            }
            None => self.main_variable(text)?,
        };
        let index = file.state.get_index_of(&main).expect("the main variable exists");
        let owner = self.resolved(index)?;
        let (shape, drawing, ty) = (owner.variable.shape, owner.drawing, owner.alphabet.ty.clone());
        let board = self.cut(&Replacement::Written(text.clone()), shape, drawing, &ty)?;
        self.fixed_cells(index, &board)
    }

    fn goal_variable(&mut self, name: &str, table: &Node) -> Checked<usize> {
        let variables = &self.document.file.state;
        let Some(index) = variables.get_index_of(name) else {
            return self.fail(
                Diagnostic::new(Code::UnknownName, format!("there is no variable `{name}`"))
                    .at(table.key(name), "not in `[state]`")
                    .help(suggest(name, "variables", variables.keys().map(String::as_str))),
            );
        };
        Ok(index)
    }

    /// `state_from`, worked out for the start, which a scramble may have replaced.
    fn computed_goal(
        &mut self,
        name: &str,
        text: &str,
        table: &Node,
        scrambled: Option<&State>,
    ) -> Checked<Fixed> {
        let (index, span) = (self.goal_variable(name, table)?, &table.get(name).span);
        if self.document.file.goal.state.contains_key(name) {
            let drawn = self.document.root.get("goal").get("state").key(name);
            let error = Diagnostic::new(Code::Duplicate, format!("`{name}` has two goals"));
            return self.fail(error.at(table.key(name), "this one").at(drawn, "and this"));
        }
        let syntax = self.parse_text(text, table.get(name))?;
        let function = self.checker.function(|checker| checker.expression(&syntax))?;
        self.fixed_params |= function.body.runtime_params;
        let start = scrambled.unwrap_or(&self.start);
        let mut evaluator =
            Evaluator::new(&self.checker.symbols, start, &mut self.memo).until(&self.stop);
        let value = evaluator.run(&function, Vec::new());
        let (mut value, mut ty) = (self.check(value)?, function.body.ty.of_cell());
        let owner = self.resolved(index)?;
        let is_grid = matches!(owner.variable.shape, Shape::Grid(..));
        let item =
            function.body.ty.item().and_then(|it| if is_grid { it.item() } else { Some(it) });
        if owner.variable.padding.is_some()
            && matches!(function.body.ty, Type::List(_))
            && item.is_some_and(|it| it.join_keys(&owner.alphabet.ty).is_some())
        {
            let lists = if is_grid { value.as_seq().iter().collect() } else { vec![value] };
            let items =
                |list: Value| list.as_seq().iter().map(|it| (Some(it), span.clone())).collect();
            return self.fixed_lists(index, lists.into_iter().map(items).collect(), span);
        }
        if let Some(cell) = ty.item() {
            (value, ty) = (self.check(stack_rows(value.as_seq(), span))?, cell);
        }
        let owner = self.resolved(index)?;
        let variable = &owner.variable;
        let is_other_grid = matches!((&value, variable.shape), (Value::Seq(seq), shape)
            if seq.cols.is_some() && Shape::Grid(seq.size().0, seq.size().1) != shape);
        if ty.join_keys(&owner.alphabet.ty).is_none()
            || variable.sets.is_some()
            || variable.padding.is_some()
            || is_other_grid
            || value.cells().count() != variable.shape.cell_count()
        {
            let cells = count(value.cells().count(), "cell");
            let error = Diagnostic::new(Code::Shape, format!("this goal does not suit `{name}`"))
                .at(span, format!("this is {}, with {cells}", function.body.ty))
                .at(
                    &owner.origin,
                    format!(
                        "the start is {}, of {}",
                        variable.shape.describe(),
                        owner.alphabet.ty.plural()
                    ),
                );
            return self.fail(error);
        }
        let codes = value.cells().map(|cell| self.code_of(&cell, owner, || span.clone()));
        let fixed = variable.slots().zip(codes).map(|(slot, code)| Ok((slot, code?))).collect();
        self.check(fixed)
    }

    fn written_goal(&mut self, name: &str, table: &Node) -> Checked<Fixed> {
        let index = self.goal_variable(name, table)?;
        let (node, owner) = (table.get(name), self.resolved(index)?);

        let board = match drawn_text(node) {
            _ if owner.alphabet.ty.is_cell() => self.literal(node, Some(Split::Words), false)?,
            Some(text) if owner.variable.shape.cell_count() == 1 => Board::whole(&text),
            _ => self.literal(node, owner.drawing.split, owner.drawing.pads)?,
        };
        self.fixed_cells(index, &board)
    }

    fn fixed_cells(&mut self, index: usize, board: &Board) -> Checked<Fixed> {
        let owner = self.resolved(index)?;
        let (variable, alphabet) = (owner.variable.clone(), owner.alphabet.clone());
        let origin = owner.origin.clone();
        if variable.sets.is_some() || matches!(alphabet.ty, Type::Tuple(_)) {
            let error = Diagnostic::new(Code::Type, "a board cannot give a set or a tuple");
            let help =
                format!("write a condition, such as `when = \"{} == ...\"`", variable.name.text);
            return self.fail(error.at(&board.span, "this goal").help(help));
        }
        let (shape, values): (_, Vec<Option<Value>>) = if alphabet.ty.is_cell() {
            let (shape, value) =
                self.replacing_value(board, variable.shape, &alphabet, &variable.name)?;
            (shape, value.cells().map(Some).collect())
        } else {
            let symbols = &mut self.checker.symbols;
            let values: Result<_, _> = (0..board.len())
                .map(|at| {
                    (board.cell(at) != "?").then(|| alphabet.cell(board, at, symbols)).transpose()
                })
                .collect();
            (board.shape, self.check(values)?)
        };
        let span = |at: usize| {
            if values.len() == board.len() { board.cell_span(at) } else { board.span.clone() }
        };
        if variable.padding.is_some() {
            let mut lists =
                vec![Vec::new(); if let Shape::Grid(rows, _) = shape { rows } else { 1 }];
            let width = values.len() / lists.len().max(1);
            values
                .iter()
                .enumerate()
                .for_each(|(at, it)| lists[at / width].push((it.clone(), span(at))));
            return self.fixed_lists(index, lists, &board.span);
        }
        let is_one_row = !matches!(shape, Shape::Grid(2.., _));
        if shape != variable.shape
            && !(is_one_row && shape.cell_count() == variable.shape.cell_count())
        {
            let name = &variable.name.text;
            let error = Diagnostic::new(
                Code::Shape,
                format!("the goal and the start of `{name}` differ in shape"),
            )
            .at(&board.span, format!("the goal is {}", shape.describe()))
            .at(&origin, format!("the start is {}", variable.shape.describe()));
            return self.fail(match self.replaced.contains_key(name) {
                true => error.help("with a start of another size, give a goal too: `--goal BOARD`"),
                false => error.help("a variable keeps its shape; `?` in a goal matches any cell"),
            });
        }
        let owner = self.resolved(index)?;
        let fixed = values.iter().enumerate().filter_map(|(at, value)| {
            let code = self.code_of(value.as_ref()?, owner, || span(at));
            Some(code.map(|code| (variable.first_slot + at, code)))
        });
        self.check(fixed.collect())
    }

    /// The goal of lists that grow. An item of `None` is any, or none.
    fn fixed_lists(
        &mut self,
        index: usize,
        lists: Vec<Vec<(Option<Value>, Span)>>,
        span: &Span,
    ) -> Checked<Fixed> {
        let owner @ Resolved { variable, .. } = self.resolved(index)?;
        let (name, padding) = (&variable.name.text, variable.padding.as_ref().ok_or(Reported)?);
        let code = |(item, span): (Option<Value>, Span)| match item {
            Some(item) if item == *padding => Err(self.not_a_value(&item, owner, &span)),
            item => item.map(|it| self.code_of(&it, owner, || span)).transpose(),
        };
        let is_item = |it: &(Option<Value>, Span)| it.0.is_none() || it.0 != variable.blank;
        let codes = lists.into_iter().map(|it| it.into_iter().filter(is_item).map(code).collect());
        let fixed = codes.collect::<Result<Vec<Vec<_>>, _>>().and_then(|lists| {
            let capacity = variable.shape.width();
            let longest = lists.iter().map(Vec::len).max().unwrap_or(0);
            let (rows, described) = (variable.shape.cell_count() / capacity, |rows, items| {
                format!("{} of up to {}", count(rows, "list"), count(items, "item"))
            });
            if lists.len() != rows || longest > capacity {
                return Err(Diagnostic::new(
                    Code::Shape,
                    format!("this goal does not fit `{name}`"),
                )
                .at(span, format!("this has {}", described(lists.len(), longest)))
                .at(&owner.origin, format!("there is room for {}", described(rows, capacity))));
            }
            let cells = padded(lists, capacity, &variable.domain.encode(padding));
            Ok(variable.slots().zip(cells).filter_map(|(slot, code)| Some((slot, code?))).collect())
        });
        self.check(fixed)
    }
}
