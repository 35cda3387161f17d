//! A puzzle's rules, for a caller who searches by itself.

mod distances;
mod estimate;

use std::sync::Arc;

use web_time::Instant;

pub use distances::Distances;
pub use estimate::Estimate;

use super::play::position::Position;
use crate::model::play::Interpreter;
use crate::model::{self, Model, Role};
use crate::solver::{
    Amount, Event, Options, Puzzle, Scenery, Solver, State, Step, TaskCache, on_large_stack,
};
use crate::source::wording::shortened;
use crate::source::{Code, Diagnostic, Error};

/// Expressions up to this height fit on any stack, which spares each call a thread.
const SHALLOW: usize = 40;

/// The start, the moves and the goal of one instance, on the plain evaluator. Copies are cheap.
///
/// ```
/// let rules = puzzle_solve::Puzzle::load("puzzles/bbwwe.toml")?.rules()?;
/// assert!(!rules.is_goal(rules.start())?);
/// assert_eq!(rules.successors(rules.start())?.len(), 3);
/// # Ok::<(), puzzle_solve::Error>(())
/// ```
#[derive(Clone)]
pub struct Rules {
    model: Arc<Model>,
    scenery: Arc<Scenery>,
    start: State,
    /// For a fill-in puzzle, an error that says so.
    has_moves: Result<(), Diagnostic>,
}

impl Puzzle {
    /// Its rules, to be asked about any state. A fill-in puzzle's can only give the start, and
    /// [`check`](Rules::check) a state.
    pub fn rules(&self) -> Result<Rules, Error> {
        let (model, _) = on_large_stack(|| self.any_model(&Options::default()))?;
        let (scenery, start) = (Arc::new(Scenery::of(&model)), State::of_start(&model));
        Ok(Rules { model: Arc::new(model), scenery, start, has_moves: self.require_moves() })
    }
}

impl Rules {
    /// The state at the start. [`State::try_map`] makes others from it.
    pub fn start(&self) -> &State {
        &self.start
    }

    /// An error unless `state` is one of this puzzle's.
    pub fn check(&self, state: &State) -> Result<(), Error> {
        Ok(self.scenery.values(state).map(drop).ok_or_else(|| self.refusal(state))?)
    }

    /// Whether a solution may end in `state`.
    pub fn is_goal(&self, state: &State) -> Result<bool, Error> {
        self.evaluating(state, |interpreter, state| {
            Ok(!interpreter.is_avoided(&state)? && interpreter.is_goal(&state)?)
        })
    }

    /// The legal moves from `state`, in the order of the file.
    pub fn successors(&self, state: &State) -> Result<Vec<Step>, Error> {
        self.evaluating(state, |interpreter, state| {
            let moves = Position { state, paid: 0 }.moves(interpreter)?.into_iter();
            let steps = moves.map(|legal| Step {
                name: legal.name,
                cost: Amount::new(legal.cost, &self.model),
                state: self.start.with(&self.model, &legal.next.state),
                path: Vec::new(),
                frames: Vec::new(),
            });
            Ok(steps.collect())
        })
    }

    fn evaluating<T: Send>(
        &self,
        state: &State,
        work: impl FnOnce(&mut Interpreter, model::State) -> Result<T, Diagnostic> + Send,
    ) -> Result<T, Error> {
        self.has_moves.clone()?;
        let state = self.scenery.values(state).ok_or_else(|| self.refusal(state))?;
        let run = || work(&mut Interpreter::new(&self.model), state);
        Ok(if self.model.height <= SHALLOW { run() } else { on_large_stack(run) }?)
    }

    /// The same, in the state that a search would put in its place.
    fn as_searched<T: Send>(
        &self,
        state: &State,
        work: impl FnOnce(&mut Interpreter, model::State) -> Result<T, Diagnostic> + Send,
    ) -> Result<T, Error> {
        self.evaluating(state, |interpreter, state| {
            let searched = interpreter.normalised(Role::Unshown, state)?;
            work(interpreter, searched)
        })
    }

    fn with_solver<T: Send>(
        &self,
        options: &Options,
        mut observer: impl FnMut(Event) + Send,
        work: impl FnOnce(&Solver) -> Result<T, Diagnostic> + Send,
    ) -> Result<T, Error> {
        self.has_moves.clone()?;
        let (tasks, began) = (TaskCache::default(), Instant::now());
        Ok(on_large_stack(|| {
            work(&Solver::new(&self.model, options, &tasks, &mut observer, began))
        })?)
    }

    /// Names the first variable that keeps `state` from being one of this puzzle's.
    fn refusal(&self, state: &State) -> Diagnostic {
        let is_at_fault = |name: &str| {
            let alone = self.start.try_map(|other, value| match other == name {
                true => state.get(name).cloned().ok_or(()),
                false => Ok(value.clone()),
            });
            alone.ok().and_then(|it| self.scenery.values(&it)).is_none()
        };
        let error = Diagnostic::new(Code::NotAValue, "this is not one of the puzzle's states");
        let Some(variable) = self.model.variables.iter().find(|it| is_at_fault(&it.name.text))
        else {
            return error;
        };
        let label = match state.get(&variable.name.text) {
            Some(value) => format!("this cannot be {}", shortened(&value.to_string(), 200)),
            None => "it lacks this".to_owned(),
        };
        let help =
            "each variable keeps the shape of its start, and its cells hold only its `values`";
        error.at(&variable.name.span, label).help(help)
    }
}

fn stopped(what: &str) -> Diagnostic {
    Diagnostic::new(Code::Limit, format!("the work was stopped before {what}"))
}
