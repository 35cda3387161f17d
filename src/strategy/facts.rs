//! Runs the analyses that a run allows.

use std::sync::Arc;

use super::Instance;
use super::brief::Context;
use super::reduction::Reduction;
use crate::analysis::move_pruning::Automaton;
use crate::analysis::permutations::Permutations;
use crate::analysis::symmetry::Symmetries;
use crate::analysis::toggles::Toggles;
use crate::source::wording::{count, grouped};
use crate::task::Task;

/// What has been found in the rules.
#[derive(Default)]
pub struct Facts {
    pub symmetries: Option<Symmetries>,
    pub pruning: Option<Arc<Automaton>>,
    pub toggles: Option<Arc<Toggles>>,
}

impl Facts {
    /// Adds a sentence to the `notes` for each. The search uses the file's heuristics with the
    /// numbers in `formulas`.
    pub fn of(context: Context, formulas: &[usize], notes: &mut Vec<String>) -> Facts {
        let Context { instance, brief, .. } = context;
        let mut facts = Facts::default();
        let task = instance.task().and_then(Task::closed).ok().filter(|it| !it.normalises());
        let Some(task) = &mut task.and_then(|it| it.clone().unrolled().ok()) else {
            return facts;
        };
        facts.toggles =
            brief.allows(Reduction::Elimination).then(|| Toggles::of(task)).flatten().map(Arc::new);
        if let Some((equations, free)) = facts.toggles.as_ref().map(|it| it.size()) {
            let (equations, free) = (count(equations, "equation"), count(free, "free choice"));
            notes.push(format!("Every move only flips cells, so a solution solves {equations} modulo 2, with {free}."));
        } else if let Some(puzzle) = Permutations::of(task) {
            facts.pruning = brief
                .allows(Reduction::MovePruning)
                .then(|| Automaton::of(&puzzle))
                .flatten()
                .map(Arc::new);
            notes.extend(facts.pruning.as_ref().map(|it| format!(
                "{} are needless, so a depth-first search tries about {:.2} of the {} moves in each state.",
                count(it.needless, "short sequence"), it.branching, puzzle.moves.len()
            )));
        } else if brief.allows(Reduction::Symmetry) {
            facts.symmetries = match formulas {
                [] => Symmetries::of(task),
                _ => symmetries_keeping(formulas, instance),
            };
            notes.extend(facts.symmetries.as_ref().map(|it| {
                let most = if it.order() < 1e18 {
                    grouped(it.order() as u64)
                } else {
                    format!("{:.0e}", it.order())
                };
                format!("Symmetry: {}, so one state stands for up to {most}.", it.description)
            }));
        }
        facts
    }
}

/// An image of a state may be unreachable, and the file's heuristic need not be right about such a
/// state. So it must give an image what it gives the state itself.
fn symmetries_keeping(formulas: &[usize], instance: &dyn Instance) -> Option<Symmetries> {
    let (task, estimate) = instance.task_with_formulas(formulas)?;
    Symmetries::keeping(&mut task.unrolled().ok()?, &[estimate.value, estimate.fault])
}
