//! Heuristics that are functions of the calling program.

use std::sync::Arc;

use super::{Puzzle, State};
use crate::lang::value::Value;
use crate::model::cost::{LARGEST_SCORE, TOLL};
use crate::model::play::describe;
use crate::model::{self, Model, Supplied};
use crate::source::{Code, Diagnostic, Span, limits};
use crate::spec::MOVES_LEFT;

impl Puzzle {
    /// Adds a heuristic that counts as one of the file's own, in place of any of that `name`.
    ///
    /// It gives the cost still to pay, or infinity at a dead end. Where a score is maximised, that
    /// is minus the score still to gain. If it gives an error, the run ends with that message.
    ///
    /// ```
    /// # use puzzle_solve::{Optimal, Options, Puzzle};
    /// let mut puzzle = Puzzle::load("puzzles/jugs.toml")?;
    /// puzzle.add_heuristic("none", |_| Ok(0.0));
    /// let mut options = Options::default();
    /// options.heuristic = Some("none".to_owned());
    /// assert_eq!(puzzle.solve(&options)?.optimal, Optimal::Assumed);
    /// # Ok::<(), puzzle_solve::Error>(())
    /// ```
    pub fn add_heuristic(
        &mut self,
        name: &str,
        estimate: impl Fn(&State) -> Result<f64, String> + Send + Sync + 'static,
    ) -> &mut Self {
        let function =
            move |model: &Model, state: &model::State| estimate(&State::of(model, state));
        self.supplied.insert(name.to_owned(), Arc::new(function));
        // What its batch has compiled under this name is for another heuristic.
        self.tasks = None;
        self
    }
}

/// What `function` gives, in the model's units.
pub fn estimate(
    model: &Model,
    function: &Supplied,
    span: &Span,
    state: &model::State,
) -> Result<u64, Diagnostic> {
    let given = function(model, state).and_then(|cost| match cost.is_nan() {
        true => Err("it gives NaN".to_owned()),
        false => Ok(cost),
    });
    let cost = given.map_err(|why| {
        Diagnostic::new(Code::Heuristic, format!("the heuristic `{}` failed: {why}", span.text()))
            .help(format!("in the state {}", describe(model, state)))
    })?;
    Ok(match tolls_left(model, state) {
        Some(0) => 0,
        Some(tolls) if cost != f64::INFINITY => {
            let most = (LARGEST_SCORE * limits::SCORED_MOVES) as f64;
            tolls.saturating_add_signed(cost.clamp(-most, most).floor() as i64)
        }
        _ => model.scale.estimate(&Value::Float(cost)),
    })
}

/// If a score is maximised, what any solution still pays from `state` beside minus its score.
pub fn tolls_left(model: &Model, state: &model::State) -> Option<u64> {
    model.horizon?;
    let counter = model.variables.iter().position(|it| it.name.text == MOVES_LEFT)?;
    Some(state[counter].int() as u64 * TOLL)
}
