//! Where the goal fixes a sum over the slots, such as the number of pegs, what is still to be gained
//! or lost is charged at the best rate that any move offers.
//!
//! If every move changes the sum at that rate, all solutions cost the same, this is that cost, and
//! A* goes depth first to the first one.

use std::sync::Arc;

use super::Heuristic;
use crate::search::space::DEAD_END;
use crate::task::effects::Effect;
use crate::task::operations::Binary;
use crate::task::term::{Term, Terms};
use crate::task::{Goal, Linear, Rewriter, Substitution, Task, Weights};

const MOST_SUMS: usize = 8;
/// Costs are kept below this, so that no product with a weight overflows.
const DEAREST: i64 = 1 << 31;

/// A sum that must come down to `most`.
struct Counting {
    weights: Weights,
    most: i64,
    /// The least cost, and how much of the sum it takes off. `None` if no move takes any.
    rate: Option<(i64, i64)>,
}

/// The task must have been unrolled.
pub fn all(task: &mut Task) -> Vec<Arc<dyn Heuristic>> {
    let Ok(effects) = task.effects() else { return Vec::new() };
    let goal = Goal::of(task);
    let limits = Vec::from_iter(
        goal.linear()
            .filter(|it| it.is_long())
            .cloned()
            .chain(in_goal_board(task, &goal))
            .take(MOST_SUMS),
    );
    let charged = limits.into_iter().filter_map(|Linear { weights, most }| {
        let rate = best_rate(&mut task.terms, &effects, &weights);
        let is_free = rate.is_some_and(|(cost, _)| cost == 0);
        (!is_free).then(|| Arc::new(Counting { weights, most, rate }) as Arc<dyn Heuristic>)
    });
    charged.collect()
}

/// How often each code occurs in a variable of few codes that the goal fixes whole.
fn in_goal_board(task: &Task, Goal { codes: goal, .. }: &Goal) -> Vec<Linear> {
    let mut limits = Vec::new();
    for (index, variable) in task.variables.iter().enumerate().filter(|(_, it)| it.code_count <= 4)
    {
        let slots = variable.slots().filter(|&slot| !task.is_frozen[slot]);
        if slots.clone().count() > 2
            && slots.clone().all(|slot| goal[slot].is_some())
            && !task.conserves(index)
        {
            for code in 0..variable.code_count {
                let count = slots.clone().filter(|&slot| goal[slot] == Some(code)).count();
                limits.push(Linear::of_count(slots.clone(), code, variable.code_count, count));
            }
        }
    }
    limits
}

fn best_rate(terms: &mut Terms, effects: &[Effect], weights: &Weights) -> Option<(i64, i64)> {
    let rates = effects.iter().map(|effect| {
        let pins = terms.pins(effect.applies);
        let mut known = Substitution::of_pins(terms, &pins);
        let written = effect
            .writes
            .iter()
            .filter_map(|(slot, code)| Some((*slot, *code, weights.get(slot)?)));
        let falls = written.map(|(slot, code, weights)| {
            let [before, after] = [terms.slot(slot), code].map(|code| {
                let code = known.rewrite(terms, code);
                let weight = terms.tabulated(weights, code);
                terms.bounds(weight)
            });
            before.high - after.low
        });
        let fall: i64 = falls.sum();
        (terms.bounds(effect.cost).low.clamp(0, DEAREST), fall)
    });
    let by_rate = |a: &(i64, i64), b: &(i64, i64)| {
        (i128::from(a.0) * i128::from(b.1)).cmp(&(i128::from(b.0) * i128::from(a.1)))
    };
    rates.filter(|(_, fall)| *fall > 0).min_by(by_rate)
}

impl Heuristic for Counting {
    fn description(&self) -> String {
        "a count that the goal fixes, and that each move changes by little".to_owned()
    }

    fn term(&self, terms: &mut Terms) -> Term {
        let mut excess = terms.int(-self.most);
        for (&slot, weights) in &self.weights {
            let code = terms.slot(slot);
            let weight = terms.tabulated(weights, code);
            excess = terms.add(excess, weight);
        }
        let excess = terms.with(Binary::Max, excess, 0);
        let Some((cost, fall)) = self.rate else {
            let (is_met, dead_end) =
                (terms.with(Binary::Eq, excess, 0), terms.int(DEAD_END as i64));
            return terms.select(is_met, Term::ZERO, dead_end);
        };
        let charge = terms.with(Binary::Mul, excess, cost);
        let raised = terms.with(Binary::Add, charge, fall - 1);
        terms.with(Binary::Quotient, raised, fall)
    }
}
