//! The rules of a puzzle, played on the plain evaluator.

use std::ops::ControlFlow;
use std::sync::Arc;

use smallvec::SmallVec;

use super::eval::{self, Evaluated, Evaluator, GO_ON, Memo};
use super::numbers::combine;
use super::{Model, Prefix, Role, Rule, State, Variable};
use crate::lang::expr::{Function, Statement, Write};
use crate::lang::syntax::Piece;
use crate::lang::value::{Symbols, Value};
use crate::source::wording::listing;
use crate::source::{Code, Diagnostic, Span};

/// One move of one rule.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct MoveId {
    pub rule: usize,
    pub index: usize,
}

pub struct Successor {
    pub id: MoveId,
    /// In the model's units.
    pub cost: u64,
    pub state: State,
}

pub struct Interpreter<'m> {
    pub model: &'m Model,
    memo: Memo,
    normalising_memo: Memo,
    /// Room for the names of one move, which a replay would otherwise allocate at every step.
    frame: Vec<Value>,
}

/// A cell that a move has written, and the statement that did it.
type Written<'a> = (usize, usize, &'a Span);

impl<'m> Interpreter<'m> {
    pub fn new(model: &'m Model) -> Self {
        let (memo, normalising_memo) = Default::default();
        Interpreter { model, memo, normalising_memo, frame: Vec::new() }
    }

    pub fn evaluate(
        &mut self,
        function: &Function,
        arguments: Vec<Value>,
        state: &State,
    ) -> Evaluated<Value> {
        let model = self.model;
        let mut evaluator = model.evaluator(state, &mut self.memo);
        evaluator.run(function, arguments).map_err(|fault| in_state(fault, model, state))
    }

    pub fn is_goal(&mut self, state: &State) -> Evaluated<bool> {
        let goal = &self.model.goal;
        if !goal.cells.is_empty() {
            let codes: Vec<_> = self.model.encode(state).collect();
            if goal.cells.iter().any(|&(slot, code)| codes[slot] != code) {
                return Ok(false);
            }
        }
        goal.when.as_ref().map_or(Ok(true), |when| self.holds(when, state))
    }

    pub fn is_avoided(&mut self, state: &State) -> Evaluated<bool> {
        self.model.avoid.as_ref().map_or(Ok(false), |when| self.holds(when, state))
    }

    fn holds(&mut self, condition: &Function, state: &State) -> Evaluated<bool> {
        Ok(self.evaluate(condition, Vec::new(), state)?.is_true())
    }

    /// Visits the moves that apply, in the order of the file, before `[avoid]` has its say,
    /// for as long as `visit` gives true.
    pub fn each_move(
        &mut self,
        state: &State,
        visit: &mut dyn FnMut(Successor) -> bool,
    ) -> Evaluated<()> {
        let model = self.model;
        let mut evaluator = model.evaluator(state, &mut self.memo);
        for (number, rule) in
            model.rules.iter().enumerate().filter(|(_, rule)| rule.role == Role::Move)
        {
            let mut frame = eval::frame(rule.frame_size);
            for index in 0..moves_to_try(rule, &mut evaluator, &mut frame) {
                evaluator.heed_stop(1, &rule.span)?;
                let id = MoveId { rule: number, index };
                rule.bind(index, &mut frame);
                match try_move(model, rule, state, &mut evaluator, &mut frame) {
                    Ok(Some((cost, state))) => {
                        let state =
                            normalised(model, Role::Shown, state, &mut self.normalising_memo)?;
                        if !visit(Successor { id, cost, state }) {
                            return Ok(());
                        }
                    }
                    Ok(None) => {}
                    Err(fault) => {
                        let name = self.name_anyhow(id, state);
                        return Err(in_state(
                            fault.help(format!("in the move `{name}`")),
                            model,
                            state,
                        ));
                    }
                }
            }
        }
        Ok(())
    }

    /// Makes one move, if it applies and does not fault.
    pub fn attempt(&mut self, id: MoveId, state: &State) -> Option<Successor> {
        let (model, rule) = (self.model, &self.model.rules[id.rule]);
        let (mut evaluator, frame) = (model.evaluator(state, &mut self.memo), &mut self.frame);
        frame.resize(rule.frame_size, Value::Bool(false));
        rule.bind(id.index, frame);
        let (cost, next) = try_move(model, rule, state, &mut evaluator, frame).ok()??;
        Some(Successor { id, cost, state: self.normalised(Role::Shown, next).ok()? })
    }

    /// The state after the rules of this role.
    pub fn normalised(&mut self, role: Role, state: State) -> Evaluated<State> {
        normalised(self.model, role, state, &mut self.normalising_memo)
    }

    pub fn name(&mut self, id: MoveId, state: &State) -> Evaluated<String> {
        let (model, rule) = (self.model, &self.model.rules[id.rule]);
        if rule.name.is_empty() {
            return Ok(default_name(model, id));
        }
        let mut evaluator = model.evaluator(state, &mut self.memo);
        let mut frame = eval::frame(rule.frame_size);
        rule.bind(id.index, &mut frame);
        let piece = |piece: &Piece<_>| match piece {
            Piece::Text(text) => Ok(text.clone()),
            Piece::Joined(list) => {
                let items = evaluator.eval(Arc::as_ref(list), &mut frame)?;
                eval::check_printable(&items, &list.span)?;
                Ok(items.cells().map(|item| model.symbols.show(&item, list.ty.of_cell())).collect())
            }
            Piece::Hole(hole) => evaluator
                .eval(Arc::as_ref(hole), &mut frame)
                .map(|value| model.symbols.show(&value, &hole.ty)),
        };
        rule.name.iter().map(piece).collect::<Evaluated<_>>().map_err(|fault| {
            in_state(fault.help(format!("in naming `{}`", default_name(model, id))), model, state)
        })
    }

    /// A name for a message, even if the move's own name faults.
    fn name_anyhow(&mut self, id: MoveId, state: &State) -> String {
        self.name(id, state).unwrap_or_else(|_| default_name(self.model, id))
    }
}

/// If the length of its list faults, a rule's first move says so.
fn moves_to_try(rule: &Rule, evaluator: &mut Evaluator, frame: &mut [Value]) -> usize {
    rule.prefix.as_ref().map_or(rule.move_count, |Prefix { length, stride }| {
        let length =
            evaluator.eval(length, frame).map_or(usize::MAX, |length| length.int() as usize);
        length.saturating_mul(*stride).min(rule.move_count)
    })
}

fn normalised(model: &Model, role: Role, mut state: State, memo: &mut Memo) -> Evaluated<State> {
    let stages = &model.rules[model.rules.partition_point(|rule| rule.role == Role::Move)..];
    for rule in stages.iter().filter(|rule| rule.role == role) {
        let mut evaluator = model.evaluator(&state, memo);
        let changed =
            try_move(model, rule, &state, &mut evaluator, &mut eval::frame(rule.frame_size));
        if let Some((_, next)) =
            changed.map_err(|fault| in_state(fault.help("in normalising"), model, &state))?
        {
            state = next;
        }
    }
    Ok(state)
}

/// `move 2 (i = 0, j = 3)`.
fn default_name(model: &Model, id: MoveId) -> String {
    let rule = &model.rules[id.rule];
    let arguments: Vec<_> = (rule.parameters.iter().zip(rule.arguments_of(id.index)))
        .map(|(p, value)| format!("{} = {}", p.name, model.symbols.show(value, &p.ty)))
        .collect();
    match &arguments[..] {
        [] => format!("move {}", id.rule + 1),
        _ => format!("move {} ({})", id.rule + 1, arguments.join(", ")),
    }
}

/// The cost and the new state, if the move applies and changes something.
fn try_move(
    model: &Model,
    rule: &Rule,
    state: &State,
    evaluator: &mut Evaluator,
    frame: &mut [Value],
) -> Evaluated<Option<(u64, State)>> {
    for condition in &rule.guard {
        if !evaluator.eval(condition, frame)?.is_true() {
            return Ok(None);
        }
    }
    let (mut next, mut written) = (state.clone(), SmallVec::new());
    execute(&rule.statements, evaluator, frame, &mut next, &mut written)?;
    for &(variable, position, span) in written.iter().rev() {
        let (cell, variable) = (cell(&next[variable], position), &model.variables[variable]);
        if variable.domain.encode(&cell).is_none() {
            return Err(outside_values(&model.symbols, variable, position, &cell, span));
        }
    }
    if written
        .iter()
        .all(|&(at, position, _)| cell(&next[at], position) == cell(&state[at], position))
    {
        return Ok(None);
    }
    let cost = evaluator.eval(&rule.cost, frame)?;
    match model.scale.cost(&cost) {
        Some(units) => Ok(Some((units, next))),
        None => Err(negative_cost(&cost, &rule.cost.span)),
    }
}

fn cell(value: &Value, position: usize) -> Value {
    match value {
        Value::Seq(seq) => seq.get(position),
        scalar => scalar.clone(),
    }
}

fn execute<'a>(
    statements: &'a [Statement],
    evaluator: &mut Evaluator,
    frame: &mut [Value],
    next: &mut State,
    written: &mut SmallVec<[Written<'a>; 8]>,
) -> Evaluated<()> {
    for statement in statements {
        match statement {
            Statement::Write(write) => written.push(perform(write, evaluator, frame, next)?),
            Statement::Block(header, body) => {
                let _: ControlFlow<()> = evaluator.each(
                    std::slice::from_ref(header),
                    frame,
                    &mut |evaluator, frame| {
                        execute(body, evaluator, frame, next, written).and(GO_ON)
                    },
                )?;
            }
        }
    }
    Ok(())
}

fn perform<'a>(
    write: &'a Write,
    evaluator: &mut Evaluator,
    frame: &mut [Value],
    next: &mut State,
) -> Evaluated<Written<'a>> {
    let target = &mut next[write.variable];
    let position = match &write.place {
        Some(place) => {
            let index = evaluator.eval(place, frame)?;
            evaluator.position(target.as_seq(), &index, &place.span)?
        }
        None => 0,
    };
    let mut value = evaluator.eval(&write.value, frame)?;
    if let Some(operator) = write.update {
        value = combine(operator, &cell(target, position), &value, &write.ty, &write.span)?;
    }
    match target {
        Value::Seq(seq) => Arc::make_mut(seq).set(position, value),
        scalar => *scalar = value,
    }
    Ok((write.variable, position, &write.span))
}

fn in_state(fault: Diagnostic, model: &Model, state: &State) -> Diagnostic {
    fault.help(format!("in the state {}", describe(model, state)))
}

/// `row = [B, W, E], boat = true`.
pub fn describe(model: &Model, state: &State) -> String {
    let parts = model.variables.iter().zip(state).map(|(variable, value)| {
        let (value, ty) = variable.shown(value);
        format!("{} = {}", variable.name.text, model.symbols.show(&value, ty))
    });
    parts.collect::<Vec<_>>().join(", ")
}

pub fn negative_cost(cost: &Value, span: &Span) -> Diagnostic {
    Diagnostic::new(Code::NegativeCost, "a move's cost cannot be negative")
        .at(span, format!("this is {}", cost.float()))
        .help("to reward moves, give each a `score` and add `[maximise]`")
}

fn outside_values(
    symbols: &Symbols,
    variable: &Variable,
    position: usize,
    value: &Value,
    span: &Span,
) -> Diagnostic {
    let (cell, shown) = (variable.cell_name(position), symbols.show(value, variable.ty.of_cell()));
    let error =
        Diagnostic::new(Code::OutsideValues, format!("a move takes `{cell}` outside its `values`"))
            .at(span, format!("this makes it {shown}"));
    let error = explain_values(error, symbols, variable);
    match variable.values {
        Some(_) => error.help("rule the move out with `when`, or allow more values"),
        None => error,
    }
}

/// Points at a variable's `values`, or says how to declare them.
pub fn explain_values(error: Diagnostic, symbols: &Symbols, variable: &Variable) -> Diagnostic {
    let ty = variable.ty.of_cell();
    let values = || listing(variable.domain.values(ty).map(|value| symbols.show(&value, ty)));
    if let Some(declared) = &variable.values {
        return error.at(declared, "the values it may hold");
    }
    let example = match variable.decode(0) {
        Value::Int(_) => "\"range(10)\"",
        Value::Cell(..) => "\"cells(map)\"",
        Value::Tuple(_) => "\"[(x, y, z) for x in xs for y in ys for z in zs]\"",
        _ => "[\"A\", \"B\"]",
    };
    error.at(&variable.name.span, format!("with no `values`, it may hold only {}", values())).help(
        format!("add all that `{}` may hold, such as `values = {example}`", variable.name.text),
    )
}
