//! The rules of a puzzle, played on the plain evaluator.

use std::sync::Arc;

use super::eval::{self, Calls, Evaluated, Evaluator, Memo};
pub use super::moving::{describe, explain_values, negative_cost};
use super::moving::{in_state, moves_to_try, try_move};
pub use super::react::Frame;
use super::react::Reacting;
use super::{Model, Role, State, shaped};
use crate::lang::expr::Function;
use crate::lang::syntax::Piece;
use crate::lang::value::{Items, Value};
use crate::reactions::turn::{Ending, World};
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
    /// Whether it has led back to the start, which no cheapest solution does.
    pub restarts: bool,
    /// The states on the way to `state`, if the interpreter keeps them.
    pub frames: Vec<Frame>,
}

/// What the reactions make of a move.
pub struct Reacted {
    pub ending: Ending,
    pub state: State,
    pub frames: Vec<Frame>,
    /// The reaction that last gave a command.
    pub commander: Option<Span>,
}

pub struct Interpreter<'m> {
    pub model: &'m Model,
    pub keeps_frames: bool,
    memo: Memo,
    normalising_memo: Memo,
    /// Room for the names of one move, which a replay would otherwise allocate at every step.
    frame: Vec<Value>,
    /// A replay asks several things of each state, which mostly use the same definitions.
    last_calls: Option<(State, Calls)>,
}

impl<'m> Interpreter<'m> {
    pub fn new(model: &'m Model) -> Self {
        let (memo, normalising_memo) = Default::default();
        Interpreter {
            model,
            keeps_frames: false,
            memo,
            normalising_memo,
            frame: Vec::new(),
            last_calls: None,
        }
    }

    fn evaluating<T>(&mut self, state: &State, work: impl FnOnce(&mut Evaluator) -> T) -> T {
        const WORTH_KEEPING: usize = 8;
        let mut evaluator = self.model.evaluator(state, &mut self.memo);
        evaluator.calls = self.last_calls.take().filter(|it| it.0 == *state).unwrap_or_default().1;
        let result = work(&mut evaluator);
        self.last_calls =
            (evaluator.calls.len() >= WORTH_KEEPING).then(|| (state.clone(), evaluator.calls));
        result
    }

    pub fn evaluate(
        &mut self,
        function: &Function,
        arguments: Vec<Value>,
        state: &State,
    ) -> Evaluated<Value> {
        let value = self.evaluating(state, |it| it.run(function, arguments));
        value.map_err(|fault| in_state(fault, self.model, state))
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
                    Ok(Some(made)) => {
                        let next = follow_up(
                            model,
                            (id, state),
                            made,
                            &mut self.normalising_memo,
                            self.keeps_frames,
                        );
                        if next?.is_some_and(|next| !visit(next)) {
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
        let mut frame = std::mem::take(&mut self.frame);
        frame.resize(rule.frame_size, Value::Bool(false));
        rule.bind(id.index, &mut frame);
        let made = self.evaluating(state, |it| try_move(model, rule, state, it, &mut frame));
        self.frame = frame;
        follow_up(model, (id, state), made.ok()??, &mut self.normalising_memo, self.keeps_frames)
            .ok()?
    }

    /// What the reactions make of a move, if it applies and has any.
    pub fn reacted(&mut self, id: MoveId, state: &State) -> Evaluated<Option<Reacted>> {
        let (model, rule) = (self.model, &self.model.rules[id.rule]);
        let mut frame = eval::frame(rule.frame_size);
        rule.bind(id.index, &mut frame);
        let made =
            try_move(model, rule, state, &mut model.evaluator(state, &mut self.memo), &mut frame)?;
        let made = made.filter(|_| rule.may_idle).map(|(_, moved)| (id, moved));
        made.map(|it| react(model, state, Some(it), &mut self.normalising_memo, false)).transpose()
    }

    /// The start as play has it: after the reactions, if the file asks, and `[normalise]`.
    pub fn settled(&mut self, mut start: State) -> Evaluated<State> {
        if self.model.reactions.as_ref().is_some_and(|it| it.runs_on_start) {
            let reacted = react(self.model, &start, None, &mut self.normalising_memo, false)?;
            if reacted.ending == Ending::Endless {
                let error = Diagnostic::new(Code::Reaction, "the turns on the start never end");
                let error =
                    error.at_if_known(reacted.commander.as_ref(), "this keeps asking for another");
                return Err(in_state(error, self.model, &reacted.state));
            }
            start = reacted.state;
        }
        self.normalised(Role::Shown, start)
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
        let mut frame = eval::frame(rule.frame_size);
        rule.bind(id.index, &mut frame);
        let mut piece = |evaluator: &mut Evaluator, piece: &Piece<_>| match piece {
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
        let name: Evaluated<String> =
            self.evaluating(state, |it| rule.name.iter().map(|next| piece(it, next)).collect());
        name.map_err(|fault| {
            in_state(fault.help(format!("in naming `{}`", default_name(model, id))), model, state)
        })
    }

    /// A name for a message, even if the move's own name faults.
    fn name_anyhow(&mut self, id: MoveId, state: &State) -> String {
        self.name(id, state).unwrap_or_else(|_| default_name(self.model, id))
    }
}

/// The successor that a move's own statements lead to, unless it comes to nothing.
fn follow_up(
    model: &Model,
    (id, before): (MoveId, &State),
    (cost, mut state): (u64, State),
    memo: &mut Memo,
    keeps_frames: bool,
) -> Evaluated<Option<Successor>> {
    let (mut restarts, mut frames) = (false, Vec::new());
    if model.rules[id.rule].may_idle {
        let reacted =
            react(model, before, Some((id, state)), memo, keeps_frames).map_err(|fault| {
                let name = Interpreter::new(model).name_anyhow(id, before);
                fault.help(format!("after the move `{name}`"))
            })?;
        if matches!(reacted.ending, Ending::Cancelled | Ending::Endless) || reacted.state == *before
        {
            return Ok(None);
        }
        (restarts, state, frames) =
            (reacted.ending == Ending::Restarted, reacted.state, reacted.frames);
    }
    let state = if restarts { state } else { normalised(model, Role::Shown, state, memo)? };
    frames.retain(|frame| frame.1 != *before);
    frames.pop_if(|frame| frame.0.is_none() && frame.1 == state);
    Ok(Some(Successor { id, cost, state, restarts, frames }))
}

/// `moved` is a move with the state that its statements leave. Without it, this is the start's turn.
fn react(
    model: &Model,
    before: &State,
    moved: Option<(MoveId, State)>,
    memo: &mut Memo,
    keeps_frames: bool,
) -> Evaluated<Reacted> {
    let reactions = model.reactions.as_ref().expect("only then is it called");
    let mut world = Reacting::new(model, &reactions.board, before, memo);
    let snapshot = world.snapshot();
    moved.iter().for_each(|(_, moved)| world.enter(moved, |it| moved[it] != before[it]));
    world.frames = keeps_frames.then(|| vec![(None, world.state())]);
    let ending = reactions.play(
        &mut world,
        moved.map(|(id, _)| model.first_move(id.rule) + id.index),
        snapshot,
    )?;
    let mut state = if ending == Ending::Restarted { model.restart.clone() } else { world.state() };
    reactions.won.filter(|_| ending == Ending::Won).inspect(|&won| state[won] = Value::Bool(true));
    Ok(Reacted {
        ending,
        state,
        frames: world.frames.unwrap_or_default(),
        commander: world.commander,
    })
}

/// Puts the codes that stand for others in their place.
fn project(model: &Model, state: &mut State) {
    let Some(projection) = &model.projection else { return };
    for (layer, codes) in projection.reactions.board.layers.iter().zip(&projection.codes) {
        let (index, variable) = (layer.variable, &model.variables[layer.variable]);
        let stand_in = |codes: &[u16], cell| {
            Some(variable.decode(codes[variable.domain.encode(&cell)? as usize].into()))
        };
        state[index] = match codes {
            Some(codes) => shaped(
                variable.shape,
                Items::Values(state[index].cells().filter_map(|it| stand_in(codes, it)).collect()),
            ),
            None => model.restart[index].clone(),
        };
    }
}

fn normalised(model: &Model, role: Role, mut state: State, memo: &mut Memo) -> Evaluated<State> {
    if role == Role::Unshown {
        project(model, &mut state);
    }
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
