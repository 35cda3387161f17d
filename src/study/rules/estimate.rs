//! One heuristic, asked about one state at a time.

use super::{Rules, stopped};
use crate::heuristics::Heuristic;
use crate::model::Declared;
use crate::search::limits::Abort;
use crate::search::space::DEAD_END;
use crate::solver::supplied::tolls_left;
use crate::solver::{Event, Options, State, naming, own_estimate};
use crate::source::Error;
use crate::task::Formula;
use crate::task::ground::variables;
use crate::task::term::Terms;

/// A heuristic that is ready, with any tables that it needs.
pub struct Estimate {
    rules: Rules,
    /// The numbers of the file's own heuristics in it.
    formulas: Vec<usize>,
    derived: Formula,
}

impl Rules {
    /// The heuristic that the `options` name, or else the file's choice. `auto` is what that
    /// begins with.
    pub fn heuristic(
        &self,
        options: &Options,
        observer: impl FnMut(Event) + Send,
    ) -> Result<Estimate, Error> {
        self.with_solver(options, observer, |solver| {
            let model = solver.model;
            let (name, span) = naming::chosen(model, options)?;
            let resources = solver.resources();
            let estimator = match solver.deriving(0, Some(&resources), |it| it.named(name, span)) {
                Ok(estimator) => estimator,
                Err(Abort::Refused(error)) => return Err(error),
                Err(Abort::Stopped(_)) => return Err(stopped("the tables were built")),
            };
            let mut terms = Terms::new(&variables(model));
            let term = estimator.derived.term(&mut terms);
            let derived = Formula::new(terms, term);
            Ok(Estimate { rules: self.clone(), formulas: estimator.formulas, derived })
        })
    }
}

impl Estimate {
    /// The cost still to pay from `state`, or infinity at a dead end. A derived heuristic holds
    /// for the states that can be reached from the start.
    pub fn of(&self, state: &State) -> Result<f64, Error> {
        self.rules.as_searched(state, |interpreter, state| {
            let model = interpreter.model;
            let tolls = tolls_left(model, &state);
            let cost = |units: u64| match units {
                DEAD_END => f64::INFINITY,
                _ => (units as i64 - tolls.unwrap_or(0) as i64) as f64 / model.scale.unit() as f64,
            };
            let derived = self.derived.value(&Vec::from_iter(model.encode(&state)));
            self.formulas.iter().try_fold(cost(derived as u64), |greatest, &index| {
                Ok(greatest.max(match &model.heuristics[index] {
                    // As the file gives it, before a search rounds it to its units.
                    Declared::Formula(formula) if tolls.is_none() => {
                        interpreter.evaluate(formula, Vec::new(), &state)?.float()
                    }
                    _ => cost(own_estimate(interpreter, index, &state)?),
                }))
            })
        })
    }
}
