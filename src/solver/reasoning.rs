//! What a result says about a fill-in puzzle's reasons: its conflict, or its steps.

use super::answer::{Conflict, Deduction, Reason, Reasoning};
use super::state::{State, Value};
use crate::constraints::Budget;
use crate::fill_in::{self, Difficulty, Givens, Parts, Reasoner};
use crate::model::Model;
use crate::search::limits::Abort;
use crate::source::wording::shortened;
use crate::source::{Code, Diagnostic};
use crate::spec::board::Shape;

const LONGEST_CONDITION: usize = 200;
/// A condition that reads more cells than this is about the whole grid, and they are not shaded.
const MOST_SHADED: usize = 32;

fn name_of(model: &Model, slot: usize) -> String {
    model.owner(slot).cell_name(slot - model.owner(slot).first_slot)
}

fn named(model: &Model, cells: &Givens) -> Vec<(String, Value)> {
    Vec::from_iter(cells.iter().map(|&(slot, code)| {
        let variable = model.owner(slot);
        (
            name_of(model, slot),
            Value::new(&variable.decode(code), variable.ty.of_cell(), &model.symbols),
        )
    }))
}

/// Where the picture has some slots. That is known only if the cells to fill in are one grid.
fn places(model: &Model, slots: impl IntoIterator<Item = usize>) -> Vec<(i64, i64)> {
    let mut unknowns = model.variables.iter().filter(|it| it.unknown.is_some());
    let (Some(grid), None) = (unknowns.next(), unknowns.next()) else { return Vec::new() };
    let Shape::Grid(_, cols) = grid.shape else { return Vec::new() };
    let positions = slots.into_iter().map(|it| it - grid.first_slot);
    positions.map(|it| ((it / cols) as i64, (it % cols) as i64)).collect()
}

fn reason(model: &Model, parts: &Parts, number: usize) -> Reason {
    let (part, scope) = (&parts.all[number], &parts.scopes[number]);
    let words: Vec<_> = part.span.text().split_whitespace().collect();
    let written = || shortened(&words.join(" "), LONGEST_CONDITION).into_owned();
    let place = match (&part.turn.bindings[..], &scope[..]) {
        ([], [first, .., last]) if part.is_one_of_several && scope.len() < model.slot_count() => {
            format!(", from {} to {}", name_of(model, *first), name_of(model, *last))
        }
        ([], _) => String::new(),
        (bindings, _) => format!(", where {}", bindings.join(", ")),
    };
    Reason {
        name: part.name.clone().unwrap_or_else(written),
        place,
        line: 1 + part.span.source.text[..part.span.range().start].matches('\n').count(),
        cells: part.turn.cells.clone(),
        shaded: places(model, scope.iter().copied().filter(|_| scope.len() <= MOST_SHADED)),
    }
}

/// For a puzzle that has no answer. `None` if nothing more can be said within the budget.
pub fn conflict<'a>(model: &Model, givens: &Givens, budget: &'a Budget<'a>) -> Option<Conflict> {
    let parts = Parts::new(model, budget).ok()??;
    let core = fill_in::conflict(&parts, givens, budget)?;
    let reasons = Vec::from_iter(core.conditions.iter().map(|&it| reason(model, &parts, it)));
    let is_in_core = |slot| core.givens.iter().any(|it| it.0 == slot);
    Some(Conflict {
        conditions: reasons.iter().map(Reason::to_string).collect(),
        givens: named(model, &core.givens),
        is_smallest: core.is_smallest,
        is_irreducible: core.is_irreducible,
        reasons,
        places: places(model, core.givens.iter().map(|it| it.0)),
        others: State::of_start(model).emptied(model, |it, at| is_in_core(it.first_slot + at)),
    })
}

pub fn parts<'a>(model: &Model, budget: &'a Budget<'a>) -> Result<Parts, Abort<Diagnostic>> {
    let too_large = || {
        Diagnostic::new(
            Code::Limit,
            "the steps cannot be found, since a condition is too large for the solver",
        )
        .at(&model.goal.span, "in this goal")
    };
    Ok(Parts::new(model, budget)?.ok_or_else(too_large)?)
}

/// The steps to an answer if they are wanted, or else only their grade.
pub fn reasoning<'a>(
    model: &Model,
    (givens, answer): (&Givens, &[u64]),
    wants_steps: bool,
    budget: &'a Budget<'a>,
) -> Result<Reasoning, Abort<Diagnostic>> {
    let parts = parts(model, budget)?;
    let mut reasoner = Reasoner::new(&parts, budget);
    if !wants_steps {
        let grade = reasoner.rate(givens, answer)?.difficulty;
        return Ok(Reasoning { grade, steps: Vec::new(), open_cells: 0 });
    }
    let steps = reasoner.steps(givens, answer)?;
    let mut is_open = Vec::from_iter(
        model
            .variables
            .iter()
            .flat_map(|variable| (0..variable.slots().len()).map(|at| variable.is_unknown(at))),
    );
    // A cell with one value to choose from needs no step.
    (0..is_open.len()).for_each(|it| is_open[it] &= model.owner(it).domain.code_count() > 1);
    let whole = State::of(model, &model.decode(|slot| answer[slot]));
    let mut deductions = Vec::new();
    for step in steps {
        budget
            .keep(size_of::<Value>() as u64 * answer.len() as u64)
            .and_then(|()| budget.look())?;
        step.filled.iter().for_each(|it| is_open[it.0] = false);
        let reasons = Vec::from_iter(step.conditions.iter().map(|&it| reason(model, &parts, it)));
        deductions.push(Deduction {
            filled: named(model, &step.filled),
            ruled_out: named(model, &step.ruled_out),
            conditions: reasons.iter().map(Reason::to_string).collect(),
            clues: named(model, &step.clues),
            state: whole.emptied(model, |it, at| is_open[it.first_slot + at]),
            reasons,
            changed: places(model, step.filled.iter().chain(&step.ruled_out).map(|it| it.0)),
            used: places(model, step.clues.iter().map(|it| it.0)),
        });
    }
    let open_cells = is_open.into_iter().filter(|&it| it).count();
    let hardest = if open_cells > 0 { usize::MAX } else { reasoner.hardest() };
    Ok(Reasoning { grade: Difficulty::of(hardest), steps: deductions, open_cells })
}
