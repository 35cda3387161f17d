//! A puzzle played by hand, one move at a time.

use web_time::Instant;

use super::position::{Legal, Position, spelled};
use super::refusal::{explain_goal, explain_refusal};
use crate::model::path::{Cell, Paths};
use crate::model::play::Interpreter;
use crate::model::{Model, Role};
use crate::solver::{
    Algorithm, Amount, Backend, Event, Options, Outcome, Puzzle, Scenery, Solver, State, Step,
    TaskCache, on_large_stack, solve,
};
use crate::source::{Diagnostic, Error};

/// A game in progress. Its moves run on the plain evaluator.
pub struct Game {
    /// Its start is wherever the last hint was asked for.
    model: Model,
    /// The start, and then the position after each move.
    history: Vec<Position>,
    /// The name of each move.
    made: Vec<String>,
    warnings: Vec<Diagnostic>,
    tasks: TaskCache,
    pub(crate) scenery: Scenery,
}

/// A move that is legal where it was offered.
pub struct Choice {
    /// Its name, its cost, and the state that it leads to.
    pub step: Step,
    /// If reactions follow it, the first state on the way that differs: what the player did.
    pub(crate) first_effect: Option<State>,
    next: Position,
}

/// What a move's name stands for in one position.
#[non_exhaustive]
pub enum Lookup {
    /// The legal moves of that name. There is at least one.
    Legal(Vec<Choice>),
    /// Why there is none.
    Illegal(Diagnostic),
}

impl Puzzle {
    /// Starts a game. Of the `options`, it checks only the names.
    pub fn play(&self, options: &Options) -> Result<Game, Error> {
        let (model, warnings) = on_large_stack(|| self.model(options))?;
        let (history, scenery) = (vec![Position::start(&model)], Scenery::of(&model));
        Ok(Game {
            model,
            history,
            made: Vec::new(),
            warnings,
            tasks: TaskCache::default(),
            scenery,
        })
    }
}

impl Game {
    /// The puzzle's name.
    pub fn puzzle(&self) -> &str {
        &self.model.name
    }

    /// What looked wrong in the file.
    pub fn warnings(&self) -> &[Diagnostic] {
        &self.warnings
    }

    fn now(&self) -> &Position {
        self.history.last().expect("the start is never undone")
    }

    /// The state now.
    pub fn state(&self) -> State {
        State::of(&self.model, &self.now().state)
    }

    pub(crate) fn start(&self) -> State {
        State::of(&self.model, &self.history[0].state)
    }

    /// The state before the last move, or else the start.
    pub(crate) fn state_before(&self) -> State {
        State::of(&self.model, &self.history[self.length().saturating_sub(1)].state)
    }

    /// Each move so far: the state before it, and its name.
    pub(crate) fn made(&self) -> impl Iterator<Item = (State, &str)> {
        self.history
            .iter()
            .zip(&self.made)
            .map(|(it, name)| (State::of(&self.model, &it.state), &**name))
    }

    /// What the moves so far have cost.
    pub fn cost(&self) -> Amount {
        Amount::new(self.now().paid, &self.model)
    }

    /// How many moves have been made.
    pub fn length(&self) -> usize {
        self.history.len() - 1
    }

    /// Why the state is not a goal, or `None` if it is one.
    pub fn why_unsolved(&self) -> Result<Option<Diagnostic>, Error> {
        Ok(on_large_stack(|| explain_goal(&self.model, self.now(), None))?)
    }

    /// The legal moves, in the order of the file.
    pub fn moves(&self) -> Result<Vec<Choice>, Error> {
        on_large_stack(|| {
            let (now, mut paths) = (self.now(), Paths::new(&self.model));
            let choice = |legal: Legal| {
                let path = paths.steps(legal.id, &now.state)?;
                Ok(self.choice(legal, path))
            };
            let mut interpreter = Interpreter::new(&self.model);
            interpreter.keeps_frames = true;
            now.moves(&mut interpreter)?.into_iter().map(choice).collect()
        })
    }

    fn choice(&self, Legal { name, cost, next, frames, .. }: Legal, path: Vec<Cell>) -> Choice {
        let (cost, state) = (Amount::new(cost, &self.model), State::of(&self.model, &next.state));
        let first = frames.iter().find(|it| **it != self.now().state);
        let first_effect = first.map(|it| State::of(&self.model, it));
        Choice { step: Step { name, cost, state, frames: Vec::new(), path }, next, first_effect }
    }

    /// The outcome of a search from the start that is stopped just after an [`Event::Solution`].
    pub fn unfinished(&self, cost: Amount, steps: &[Step]) -> Outcome {
        let mut outcome = Outcome::unsolved(&self.model, Algorithm::Anytime, Backend::Auto);
        (outcome.start, outcome.cost, outcome.steps) = (self.start(), Some(cost), steps.to_vec());
        outcome
    }

    /// The moves with this name. Letter case and spacing count only where they tell moves apart.
    pub fn look_up(&self, name: &str) -> Result<Lookup, Error> {
        Ok(on_large_stack(|| {
            let (model, now) = (&self.model, self.now());
            let interpreter = &mut Interpreter::new(model);
            let names = now.names(interpreter);
            let meant = spelled(name, names.iter().map(|(_, name)| name.as_str()));
            let mut moves = now.moves(interpreter)?;
            moves.retain(|legal| meant.contains(&legal.name.as_str()));
            Ok::<_, Diagnostic>(match moves.is_empty() {
                true => Lookup::Illegal(explain_refusal(model, now, name, None)?),
                false => {
                    Lookup::Legal(moves.into_iter().map(|it| self.choice(it, Vec::new())).collect())
                }
            })
        })?)
    }

    /// Makes a move that was offered since the last one was made or undone.
    pub fn make(&mut self, choice: Choice) {
        self.history.push(choice.next);
        self.made.push(choice.step.name);
    }

    /// Takes back the last move, and says whether there was one.
    pub fn undo(&mut self) -> bool {
        self.made.pop().is_some() && self.history.pop().is_some()
    }

    /// Searches from the state now. `[[require]]` applies only to the first state.
    pub fn solve(
        &mut self,
        options: &Options,
        mut observer: impl FnMut(Event) + Send,
    ) -> Result<Outcome, Error> {
        self.model.shown_start = self.now().state.clone();
        Ok(on_large_stack(|| {
            let here = self.model.shown_start.clone();
            self.model.start = Interpreter::new(&self.model).normalised(Role::Unshown, here)?;
            solve(&Solver::new(&self.model, options, &self.tasks, &mut observer, Instant::now()))
        })?)
    }
}
