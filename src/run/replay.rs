//! Plays a path again on the plain evaluator, which names its moves and vouches for it.

use super::{Amount, State, Step, Value};
use crate::analysis::layout::Layout;
use crate::heuristics::Heuristic;
use crate::model::play::{MoveId, Referee, describe};
use crate::model::{self, Model};
use crate::search::space::DEAD_END;
use crate::source::{Code, Diagnostic};

pub struct Replayed {
    pub steps: Vec<Step>,
    pub cost: u64,
    pub report: Vec<(String, Value)>,
    /// Set if the heuristic claims more, somewhere on the path, than the rest of the path costs.
    pub overestimate: Option<Diagnostic>,
}

pub fn replay(
    model: &Model,
    heuristic: &Heuristic,
    layout: &Layout,
    path: &[Vec<u64>],
    start: &State,
) -> Result<Replayed, Diagnostic> {
    let mut referee = Referee::new(model);
    let (mut state, mut steps, mut paid) = (model.start.clone(), Vec::new(), vec![0]);
    for packed in &path[1..] {
        let next = layout.unpack(model, packed);
        let (cost, id) = cheapest_move(&mut referee, &state, &next)?;
        let name = referee.name(id, &state)?;
        steps.push(Step { name, cost: Amount::new(cost, model), state: start.with(model, &next) });
        paid.push(cost.saturating_add(paid[paid.len() - 1]));
        state = next;
    }
    if referee.is_avoided(&model.start)? || !referee.is_goal(&state)? {
        return Err(bug("the path found is not a solution"));
    }
    let cost = paid[paid.len() - 1];
    let mut report = Vec::new();
    for (name, function) in &model.reports {
        let value = referee.evaluate(function, vec![model.scale.value(cost)], &state)?;
        model::eval::check_printable(&value, &function.body.span)?;
        report.push((name.clone(), Value::new(&value, &function.body.ty, &model.symbols)));
    }
    let mut overestimate = None;
    if let Heuristic::Declared(function) = heuristic {
        for (packed, paid) in path.iter().zip(paid).rev() {
            let state = layout.unpack(model, packed);
            let estimate = heuristic.estimate(&mut referee, &state)?;
            if estimate > cost - paid {
                let claimed = if estimate == DEAD_END {
                    "inf".into()
                } else {
                    Amount::new(estimate, model).to_string()
                };
                let label = format!(
                    "this gives {claimed} where a path of cost {} is left",
                    Amount::new(cost - paid, model)
                );
                let warning = Diagnostic::warning(
                    Code::Overestimate,
                    "the heuristic overestimates, so a cheaper solution may exist",
                )
                .at(&function.body.span, label)
                .help(format!("in the state {}", describe(model, &state)));
                overestimate = Some(warning);
                break;
            }
        }
    }
    Ok(Replayed { steps, cost, report, overestimate })
}

/// The first of the cheapest legal moves between two states.
fn cheapest_move(
    referee: &mut Referee,
    from: &model::State,
    to: &model::State,
) -> Result<(u64, MoveId), Diagnostic> {
    let mut best = None::<(u64, MoveId)>;
    referee.each_move(from, &mut |next| {
        if next.state == *to && best.is_none_or(|(cost, _)| next.cost < cost) {
            best = Some((next.cost, next.id));
        }
    })?;
    let is_avoided = referee.is_avoided(to)?;
    best.filter(|_| !is_avoided)
        .ok_or_else(|| bug("the path found has a step that the rules do not allow"))
}

pub fn bug(what: &str) -> Diagnostic {
    Diagnostic::new(Code::Internal, what)
        .help("this is a bug in `solve`; please report it with the puzzle file")
        .help("`--backend interpreter` may get round it")
}
