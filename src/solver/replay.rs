//! Plays a path again on the plain evaluator, which names its moves and vouches for it.

use std::sync::Arc;
use std::time::Duration;

use foldhash::HashMap;

use super::state::Reading;
use super::{Amount, State, Step, Value};
use crate::backend::Runner;
use crate::lang::expr::Stage;
use crate::lang::syntax::Piece;
use crate::model::path::Paths;
use crate::model::play::{Frame, Interpreter, MoveId, Successor, describe};
use crate::model::{self, Model, Report, Role};
use crate::search::limits::Abort;
use crate::search::space::{Path, Space, Successors};
use crate::search::stop::Stop;
use crate::search::{Limit, Limits, Status};
use crate::source::{Code, Diagnostic};
use crate::task::layout::Layout;

/// A search that meets its time limit may still have a solution to show.
const GRACE: Duration = Duration::from_millis(250);
/// Solutions that take less than this are shown whatever the memory limit.
const ALWAYS_AFFORDED: u64 = 4 << 20;
/// A step's state, and about as much again to print it.
const BYTES_PER_STEP: (u64, u64) = (600, 3 * size_of::<Value>() as u64);

const FRAME_BYTES: u64 = 256 << 20;
const ILLEGAL_STEP: &str = "the path found has a step that the rules do not allow";

pub struct Replayed {
    pub steps: Vec<Step>,
    pub cost: u64,
    pub report: Vec<(String, Value)>,
    /// What has been paid on reaching each state.
    paid: Vec<u64>,
}

impl Replayed {
    /// The path that was replayed, with what its moves really cost.
    pub fn priced(&self, path: &Path) -> Path {
        let mut priced = Path::default();
        path.iter().zip(&self.paid).for_each(|((state, _), &paid)| priced.push(state, paid));
        priced
    }
}

pub struct Replayer<'a> {
    interpreter: Interpreter<'a>,
    normaliser: Interpreter<'a>,
    layout: &'a Layout,
    reading: Arc<Reading>,
    /// Says which move to try first, which spares the evaluator all the others.
    space: Runner<'a>,
    successors: Successors,
    /// Those that are the same in every state, by their rule and their index in it.
    names: HashMap<(usize, usize), String>,
    stop: Stop,
    steps_left: u64,
    frames_left: u64,
}

impl<'a> Replayer<'a> {
    pub fn new(model: &'a Model, layout: &'a Layout, space: Runner<'a>, stop: &Stop) -> Self {
        let [mut interpreter, normaliser] = [(); 2].map(|()| Interpreter::new(model));
        interpreter.keeps_frames = true;
        let step_bytes = BYTES_PER_STEP.0 + BYTES_PER_STEP.1 * model.slot_count() as u64;
        let time = stop.limits.time.map(|limit| limit.max(stop.elapsed()).saturating_add(GRACE));
        Replayer {
            stop: Stop::new(Limits { time, ..Limits::default() }, stop.began),
            steps_left: stop
                .limits
                .memory
                .map_or(u64::MAX, |it| it.max(ALWAYS_AFFORDED) / step_bytes),
            frames_left: FRAME_BYTES / step_bytes,
            successors: Successors::default(),
            names: HashMap::default(),
            reading: Reading::of(model),
            interpreter,
            normaliser,
            layout,
            space,
        }
    }

    pub fn replay(&mut self, path: &Path) -> Result<Replayed, Abort<Diagnostic>> {
        let model = self.interpreter.model;
        let left = self.steps_left.checked_sub(path.repeats.len() as u64);
        self.steps_left = left.ok_or(Status::Limit(Limit::Memory))?;
        let (mut state, mut paid, mut cost) = (model.shown_start.clone(), vec![0], 0u64);
        let (mut made_so_far, mut paths) =
            (Vec::with_capacity(path.repeats.len()), Paths::new(model));
        let mut values = Vec::with_capacity(path.repeats.len() * state.len());
        paid.reserve(path.repeats.len());
        let moves = path.iter().zip(path.iter().zip(&path.repeats).skip(1));
        for ((from, _), ((to, claimed), &repeat)) in moves {
            self.stop.check()?;
            let (next, enough) = (self.layout.unpack(model, to), claimed.saturating_sub(cost));
            let suggested = match (path.is_one_of_many, model.has_unshown_rules()) {
                (true, _) => None,
                // The search's own state may call the pieces by other names.
                (_, true) => self.suggestion(&self.layout.pack(model, &state), to, enough),
                _ => self.suggestion(from, to, enough),
            };
            let suggested = suggested.and_then(|id| self.attempt(id, &state, &next, enough));
            let both = [&mut self.interpreter, &mut self.normaliser];
            let made =
                suggested.map_or_else(|| find_move(both, &state, &next, enough, repeat), Ok)?;
            made_so_far.push((
                self.name(made.id, &state)?,
                made.cost,
                paths.steps(made.id, &state)?,
                self.frames(made.frames),
            ));
            // After the name, which finds the definitions of `state` still worked out.
            if self.interpreter.is_avoided(&made.state)? {
                return Err(mismatch(model, &state, ILLEGAL_STEP).into());
            }
            values.extend_from_slice(&made.state);
            (state, cost) = (made.state, cost.saturating_add(made.cost));
            paid.push(cost);
        }
        if self.interpreter.is_avoided(&model.start)? || !self.interpreter.is_goal(&state)? {
            return Err(mismatch(model, &state, "the path found is not a solution").into());
        }
        let steps = made_so_far.into_iter().zip(self.reading.states(values));
        let steps = Vec::from_iter(steps.map(|((name, cost, path, frames), state)| Step {
            frames,
            name,
            cost: Amount::new(cost, model),
            state,
            path,
        }));
        Ok(Replayed { report: self.report(&state, &steps, cost)?, steps, cost, paid })
    }

    /// They count as steps, but are left out where there is no room for them.
    fn frames(&mut self, mut frames: Vec<Frame>) -> Vec<(Option<Arc<str>>, State)> {
        frames.truncate((self.steps_left / 2).min(self.frames_left) as usize);
        (self.steps_left, self.frames_left) =
            (self.steps_left - frames.len() as u64, self.frames_left - frames.len() as u64);
        if frames.is_empty() {
            return Vec::new();
        }
        let (names, states): (Vec<_>, Vec<_>) = frames.into_iter().unzip();
        names.into_iter().zip(self.reading.states(states.concat())).collect()
    }

    fn name(&mut self, id: MoveId, state: &model::State) -> Result<String, Diagnostic> {
        if let Some(known) = self.names.get(&(id.rule, id.index)) {
            return Ok(known.clone());
        }
        let name = self.interpreter.name(id, state)?;
        if self.interpreter.model.rules[id.rule].name.iter().all(|piece| match piece {
            Piece::Text(_) => true,
            Piece::Hole(value) | Piece::Joined(value) => value.stage == Stage::Constant,
        }) {
            self.names.insert((id.rule, id.index), name.clone());
        }
        Ok(name)
    }

    /// The first operator between two packed states that costs no more than `enough`.
    fn suggestion(&mut self, from: &[u64], to: &[u64], enough: u64) -> Option<usize> {
        self.space.expand(from, 0, &mut self.successors).ok()?;
        let mut each = self.successors.records(to.len()).zip(self.successors.operators(to.len()));
        each.find(|&((cost, _, state), _)| state.iter().eq(to) && cost <= enough).map(|(_, id)| id)
    }

    /// Makes the move of this number, if it applies and does what the path says.
    fn attempt(
        &mut self,
        id: usize,
        from: &model::State,
        to: &model::State,
        enough: u64,
    ) -> Option<Successor> {
        let made = self.interpreter.attempt(self.interpreter.model.move_numbered(id), from)?;
        let arrives = made.state == *to
            || self.normaliser.normalised(Role::Unshown, made.state.clone()).ok()? == *to;
        (arrives && made.cost <= enough).then_some(made)
    }

    fn report(
        &mut self,
        state: &model::State,
        steps: &[Step],
        cost: u64,
    ) -> Result<Vec<(String, Value)>, Diagnostic> {
        let (model, interpreter) = (self.interpreter.model, &mut self.interpreter);
        let mut report = Vec::from_iter(
            model.horizon.map(|_| ("score".to_owned(), Value::Int(-model.net(cost)))),
        );
        for (name, entry) in &model.reports {
            let value = match entry {
                Report::Formula(function) => {
                    let value = interpreter.evaluate(
                        function,
                        vec![model.scale.value(model.net(cost))],
                        state,
                    )?;
                    model::eval::check_printable(&value, &function.body.span)?;
                    Value::new(&value, &function.body.ty, &model.symbols)
                }
                Report::Moves(between) => Value::Symbol(
                    steps.iter().map(|step| &*step.name).collect::<Vec<_>>().join(between),
                ),
            };
            report.push((name.clone(), value));
        }
        Ok(report)
    }
}

/// The first legal move between two states that costs no more than `enough`, or else the cheapest,
/// after some that are `passed_over`.
fn find_move(
    [interpreter, normaliser]: [&mut Interpreter; 2],
    from: &model::State,
    to: &model::State,
    enough: u64,
    mut passed_over: u32,
) -> Result<Successor, Diagnostic> {
    let (model, mut best) = (interpreter.model, None::<Successor>);
    interpreter.each_move(from, &mut |next| {
        let arrives =
            normaliser.normalised(Role::Unshown, next.state.clone()).is_ok_and(|it| it == *to);
        if arrives && next.cost <= enough && passed_over > 0 {
            passed_over -= 1;
        } else if arrives && best.as_ref().is_none_or(|best| next.cost < best.cost) {
            best = Some(next);
        }
        best.as_ref().is_none_or(|best| best.cost > enough)
    })?;
    best.filter(|best| best.cost <= enough || !model.has_unshown_rules())
        .ok_or_else(|| mismatch(model, from, ILLEGAL_STEP))
}

/// A replay that fails is the file's fault if it calls states equivalent, and otherwise ours.
fn mismatch(model: &Model, state: &model::State, what: &str) -> Diagnostic {
    let Some(rule) = model.rules.iter().find(|rule| rule.role == Role::Unshown) else {
        return bug(what);
    };
    Diagnostic::new(Code::Normalise, "states that are searched as one do not play alike")
        .at(&rule.span, "the solution found holds only with this")
        .help("they must have the same moves, costs and goal; to make normalising a rule of the game, leave out `show = false`")
        .help(format!("in the state {}", describe(model, state)))
}

pub fn bug(what: &str) -> Diagnostic {
    Diagnostic::new(Code::Internal, what)
        .help("this is a bug in `solve`; please report it with the puzzle file")
        .help("`--backend interpreter` may get round it")
}
