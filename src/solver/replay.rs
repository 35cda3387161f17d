//! Plays a path again on the plain evaluator, which names its moves and vouches for it.

use super::{Amount, State, Step, Value};
use crate::model::path::Paths;
use crate::model::play::{Interpreter, Successor, describe};
use crate::model::{self, Model, Report, Role};
use crate::search::space::{DEAD_END, Path, Space};
use crate::source::{Code, Diagnostic, Span};
use crate::task::layout::Layout;

const LONG_PATH: usize = 64;

pub struct Replayed {
    pub steps: Vec<Step>,
    pub cost: u64,
    pub report: Vec<(String, Value)>,
    /// What has been paid on reaching each state.
    paid: Vec<u64>,
}

pub fn replay(
    model: &Model,
    layout: &Layout,
    path: &Path,
    start: &State,
) -> Result<Replayed, Diagnostic> {
    let [mut interpreter, mut normaliser] = [(); 2].map(|()| Interpreter::new(model));
    let (mut state, mut steps, mut paid, mut cost) =
        (model.shown_start.clone(), Vec::new(), vec![0], 0u64);
    let (mut last, mut paths) = (None, Paths::new(model));
    for ((packed, claimed), &repeat) in path.iter().zip(&path.repeats).skip(1) {
        let next = layout.unpack(model, packed);
        // A long path mostly goes straight on.
        let enough = claimed.saturating_sub(cost);
        let again = last
            .filter(|_| path.repeats.len() > LONG_PATH && !path.is_one_of_many)
            .and_then(|id| interpreter.attempt(id, &state));
        let again = again.filter(|it| {
            it.state == next
                && it.cost == enough
                && interpreter.is_avoided(&next).is_ok_and(|is_avoided| !is_avoided)
        });
        let Successor { id, cost: step_cost, state: next } = match again {
            Some(again) => again,
            None => find_move([&mut interpreter, &mut normaliser], &state, &next, enough, repeat)?,
        };
        last = Some(id);
        let name = interpreter.name(id, &state)?;
        steps.push(Step {
            name,
            cost: Amount::new(step_cost, model),
            state: start.with(model, &next),
            path: paths.steps(id, &state)?,
        });
        (state, cost) = (next, cost.saturating_add(step_cost));
        paid.push(cost);
    }
    if interpreter.is_avoided(&model.start)? || !interpreter.is_goal(&state)? {
        return Err(mismatch(model, &state, "the path found is not a solution"));
    }
    let mut report =
        Vec::from_iter(model.horizon.map(|_| ("score".to_owned(), Value::Int(-model.net(cost)))));
    for (name, entry) in &model.reports {
        let value = match entry {
            Report::Formula(function) => {
                let value = interpreter.evaluate(
                    function,
                    vec![model.scale.value(model.net(cost))],
                    &state,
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
    Ok(Replayed { steps, cost, report, paid })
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
    let is_unshown = model.rules.last().is_some_and(|rule| rule.role == Role::Unshown);
    match best.filter(|best| best.cost <= enough || !is_unshown) {
        Some(best) if !interpreter.is_avoided(&best.state)? => Ok(best),
        _ => Err(mismatch(model, from, "the path found has a step that the rules do not allow")),
    }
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

impl Replayed {
    /// A warning, if somewhere on the path the `heuristic` claims more than the rest of it costs.
    pub fn overestimate(
        &self,
        model: &Model,
        layout: &Layout,
        path: &Path,
        space: &mut impl Space<Fault = Diagnostic>,
        heuristic: &Span,
    ) -> Result<Option<Diagnostic>, Diagnostic> {
        for ((packed, _), paid) in path.iter().zip(&self.paid).rev() {
            let (estimate, left) = (space.estimate(packed)?, self.cost - paid);
            if estimate > left {
                let claimed = if estimate == DEAD_END {
                    "inf".into()
                } else {
                    Amount::new(estimate, model).to_string()
                };
                let label = format!(
                    "this gives {claimed} where a path of cost {} is left",
                    Amount::new(left, model)
                );
                let message = "the heuristic overestimates, so a cheaper solution may exist";
                let warning = Diagnostic::warning(Code::Overestimate, message).at(heuristic, label);
                return Ok(Some(warning.help(format!(
                    "in the state {}",
                    describe(model, &layout.unpack(model, packed))
                ))));
            }
        }
        Ok(None)
    }
}

pub fn bug(what: &str) -> Diagnostic {
    Diagnostic::new(Code::Internal, what)
        .help("this is a bug in `solve`; please report it with the puzzle file")
        .help("`--backend interpreter` may get round it")
}
