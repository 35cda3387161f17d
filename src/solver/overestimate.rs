//! A reachable state in which the file's own heuristic claims too much.

use super::Amount;
use crate::model::play::describe;
use crate::model::{Declared, Model};
use crate::search::space::{DEAD_END, Path, Space};
use crate::source::{Code, Diagnostic};
use crate::strategy::{Compiled, Instance};
use crate::task::layout::Layout;

#[derive(Clone)]
pub struct Overestimate {
    label: String,
    state: String,
}

pub fn estimate_text(units: u64, model: &Model) -> String {
    if units == DEAD_END { "inf".to_owned() } else { Amount::new(units, model).to_string() }
}

impl Overestimate {
    /// A path that costs `left` leads from the packed `state` to a goal.
    pub fn new(model: &Model, layout: &Layout, state: &[u64], estimate: u64, left: u64) -> Self {
        let [estimate, left] = [estimate, left].map(|it| estimate_text(it, model));
        Overestimate {
            label: format!("this gives {estimate} where a path of cost {left} is left"),
            state: describe(model, &layout.unpack(model, state)),
        }
    }

    /// The last state of a solution in which the estimate is more than the rest of it costs.
    pub fn along(
        solution: &Path,
        model: &Model,
        instance: &dyn Instance,
        compiled: &Compiled,
    ) -> Result<Option<Self>, Diagnostic> {
        if compiled.is_rough {
            return Ok(None);
        }
        let mut space = instance.space(compiled);
        let cost = solution.cost();
        for (state, paid) in solution.iter().rev() {
            let (estimate, left) = (space.estimate(state)?, cost - paid);
            if estimate > left {
                return Ok(Some(Self::new(model, &compiled.layout, state, estimate, left)));
            }
        }
        Ok(None)
    }
}

/// Points at the heuristic with this `name`, and shows the `example` if one is known.
pub fn warning(
    message: &str,
    name: &str,
    example: Option<&Overestimate>,
    model: &Model,
) -> Diagnostic {
    let place = model.heuristics.get(name).map(Declared::span);
    let warning = Diagnostic::warning(Code::Overestimate, message);
    match example {
        Some(Overestimate { label, state }) => {
            warning.at_if_known(place, label).help(format!("in the state {state}"))
        }
        None => warning.at_if_known(place, "this claims too much somewhere on a cheapest solution"),
    }
}
