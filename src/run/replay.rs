//! Plays a path again on the plain evaluator, which names its moves and vouches for it.

use super::{Amount, State, Step, Value};
use crate::analysis::layout::Layout;
use crate::model::play::{MoveId, Referee, describe};
use crate::model::{self, Model};
use crate::search::space::{DEAD_END, Path, Space};
use crate::source::{Code, Diagnostic, Span};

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
    let mut referee = Referee::new(model);
    let (mut state, mut steps, mut paid, mut cost) =
        (model.start.clone(), Vec::new(), vec![0], 0u64);
    for ((packed, claimed), &repeat) in path.iter().zip(&path.repeats).skip(1) {
        let next = layout.unpack(model, packed);
        let (step_cost, id) =
            find_move(&mut referee, &state, &next, claimed.saturating_sub(cost), repeat)?;
        let name = referee.name(id, &state)?;
        steps.push(Step {
            name,
            cost: Amount::new(step_cost, model),
            state: start.with(model, &next),
        });
        (state, cost) = (next, cost.saturating_add(step_cost));
        paid.push(cost);
    }
    if referee.is_avoided(&model.start)? || !referee.is_goal(&state)? {
        return Err(bug("the path found is not a solution"));
    }
    let mut report = Vec::new();
    for (name, function) in &model.reports {
        let value = referee.evaluate(function, vec![model.scale.value(cost)], &state)?;
        model::eval::check_printable(&value, &function.body.span)?;
        report.push((name.clone(), Value::new(&value, &function.body.ty, &model.symbols)));
    }
    Ok(Replayed { steps, cost, report, paid })
}

/// The first legal move between two states that costs no more than `enough`, or else the cheapest,
/// after some that are `passed_over`.
fn find_move(
    referee: &mut Referee,
    from: &model::State,
    to: &model::State,
    enough: u64,
    mut passed_over: u32,
) -> Result<(u64, MoveId), Diagnostic> {
    let mut best = None::<(u64, MoveId)>;
    referee.each_move(from, &mut |next| {
        if next.state == *to && next.cost <= enough && passed_over > 0 {
            passed_over -= 1;
        } else if next.state == *to && best.is_none_or(|(cost, _)| next.cost < cost) {
            best = Some((next.cost, next.id));
        }
        best.is_none_or(|(cost, _)| cost > enough)
    })?;
    let is_avoided = referee.is_avoided(to)?;
    best.filter(|_| !is_avoided)
        .ok_or_else(|| bug("the path found has a step that the rules do not allow"))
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
