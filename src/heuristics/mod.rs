//! Heuristics: the file's own, and those derived from its rules.

mod conflicts;
mod lookups;
mod manhattan;
mod misplaced;
mod naming;
mod patterns;
mod recipe;
mod sliding;
mod tally;
mod workshop;

use std::sync::Arc;

pub use naming::{default_name, names, resolve};
pub use recipe::{LEVELS, Recipe};
pub use workshop::{Report, Workshop};

use crate::lang::expr::Function;
use crate::model::eval::Evaluated;
use crate::model::play::Interpreter;
use crate::model::{Declared, Model, State};
use crate::search::Status;
use crate::search::memory::OutOfMemory;
use crate::search::space::{DEAD_END, MAX_COST};
use crate::source::Span;
use crate::task::ground::{Fallible, Ground, TooLarge};
use crate::task::operations::Binary;
use crate::task::term::Term;
use lookups::Lookups;
use tally::Tally;

#[derive(Clone)]
pub enum Heuristic {
    Zero,
    /// The index of an expression in the file's `[heuristics]`.
    Formula(usize),
    Tally(Arc<Tally>),
    Lookups(Arc<Lookups>),
    Sum(Vec<Heuristic>),
    Max(Vec<Heuristic>),
}

fn formula(model: &Model, index: usize) -> &Function {
    match &model.heuristics[index] {
        Declared::Formula(function) => function,
        _ => unreachable!("the index is a formula's"),
    }
}

impl Heuristic {
    fn leaves(&self) -> Vec<&Heuristic> {
        match self {
            Heuristic::Sum(parts) | Heuristic::Max(parts) => {
                parts.iter().flat_map(Heuristic::leaves).collect()
            }
            leaf => vec![leaf],
        }
    }

    fn lookups(&self) -> impl Iterator<Item = &Lookups> {
        self.leaves()
            .into_iter()
            .filter_map(|leaf| if let Heuristic::Lookups(it) = leaf { Some(&**it) } else { None })
    }

    /// Whether it cannot overestimate, by construction.
    pub fn is_admissible(&self) -> bool {
        !self.leaves().iter().any(|leaf| matches!(leaf, Heuristic::Formula(_)))
    }

    /// Whether it holds for a search from the state with these codes.
    pub fn covers(&self, start: &[u64]) -> bool {
        self.lookups().all(|it| it.covers(start))
    }

    pub fn table_bytes(&self) -> u64 {
        self.lookups().map(Lookups::bytes).sum()
    }

    /// The estimate on the plain evaluator, in the model's units.
    pub fn estimate(&self, interpreter: &mut Interpreter, state: &State) -> Evaluated<u64> {
        let model = interpreter.model;
        let codes = || model.encode(state).collect::<Vec<_>>();
        Ok(match self {
            Heuristic::Zero => 0,
            Heuristic::Formula(index) => model.scale.estimate(&interpreter.evaluate(
                formula(model, *index),
                Vec::new(),
                state,
            )?),
            Heuristic::Tally(tally) => tally.estimate(&codes()),
            Heuristic::Lookups(lookups) => lookups.estimate(&codes()),
            Heuristic::Sum(parts) | Heuristic::Max(parts) => {
                let combine =
                    if matches!(self, Heuristic::Sum(_)) { u64::saturating_add } else { u64::max };
                let mut estimates = parts.iter().map(|part| part.estimate(interpreter, state));
                match estimates.try_fold(0, |so_far, estimate| Ok(combine(so_far, estimate?)))? {
                    DEAD_END => DEAD_END,
                    estimate => estimate.min(MAX_COST),
                }
            }
        })
    }

    pub fn term(&self, model: &Model, ground: &mut Ground) -> Result<Fallible, TooLarge> {
        let (parts, op) = match self {
            Heuristic::Zero => return Ok(Fallible::safe(Term::ZERO)),
            Heuristic::Formula(index) => return ground.estimate(model, formula(model, *index)),
            Heuristic::Tally(tally) => return Ok(Fallible::safe(tally.term(ground))),
            Heuristic::Lookups(lookups) => return Ok(Fallible::safe(lookups.term(ground))),
            Heuristic::Sum(parts) => (parts, Binary::Add),
            Heuristic::Max(parts) => (parts, Binary::Max),
        };
        let (mut whole, mut is_dead) = (Fallible::safe(Term::ZERO), Term::FALSE);
        for part in parts {
            let (Fallible { value, fault }, terms) = (part.term(model, ground)?, &mut ground.terms);
            let says_dead = terms.with(Binary::Less, value, 0);
            is_dead = terms.or(is_dead, says_dead);
            whole = Fallible {
                value: terms.binary(op, whole.value, value),
                fault: terms.or(whole.fault, fault),
            };
        }
        let terms = &mut ground.terms;
        let (capped, dead_end) = (
            terms.with(Binary::MinUnsigned, whole.value, MAX_COST as i64),
            terms.int(DEAD_END as i64),
        );
        Ok(Fallible { value: terms.select(is_dead, dead_end, capped), ..whole })
    }
}

/// Why a heuristic cannot be derived.
pub struct Obstacle {
    why: String,
    span: Span,
    label: &'static str,
}

impl Obstacle {
    fn too_large(model: &Model) -> Obstacle {
        let largest = model.rules.iter().max_by_key(|rule| rule.move_count);
        let span = largest.map_or(&model.goal.span, |rule| &rule.span).clone();
        Obstacle {
            why: "its rules are too large to analyse".to_owned(),
            span,
            label: "the largest",
        }
    }
}

/// Why there is no heuristic.
pub enum Setback<Why = Obstacle> {
    Refused(Why),
    Stopped(Status),
}

impl From<Obstacle> for Setback {
    fn from(obstacle: Obstacle) -> Self {
        Setback::Refused(obstacle)
    }
}

impl<Why> From<Status> for Setback<Why> {
    fn from(status: Status) -> Self {
        Setback::Stopped(status)
    }
}

impl From<OutOfMemory> for Setback {
    fn from(error: OutOfMemory) -> Self {
        Setback::Stopped(error.into())
    }
}

/// The code that the goal requires of each slot, if it requires one.
fn goal_codes(model: &Model, ground: &Ground) -> Result<Vec<Option<u64>>, Obstacle> {
    let codes = ground.goal_codes(model);
    // A goal that no move can affect has folded away, and any estimate of it will do.
    if codes.iter().any(Option::is_some) || ground.terms.constant(ground.goal.value).is_some() {
        return Ok(codes);
    }
    let why = "its goal fixes no cell".to_owned();
    Err(Obstacle {
        why,
        span: model.goal.span.clone(),
        label: "give a board here, as `state.NAME`",
    })
}
