//! Where the goal fixes a sum over the slots, such as the number of pegs, what is still to be gained
//! or lost is charged at the best rate that any move offers.
//!
//! If every move changes the sum at that rate, all solutions cost the same, this is that cost, and
//! A* goes depth first to the first one.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::Heuristic;
use crate::search::space::DEAD_END;
use crate::task::effects::Effect;
use crate::task::operations::Binary;
use crate::task::term::{Extent, Node, Term, Terms};
use crate::task::{Rewriter, Substitution, Task};

const MOST_CODES: u64 = 256;
const MOST_SUMS: usize = 8;
/// Weights and costs are kept below these, so that no product overflows.
const HEAVIEST: i64 = 1 << 16;
const DEAREST: i64 = 1 << 31;

/// For each slot, what each of its codes adds.
type Weights = BTreeMap<usize, Vec<i64>>;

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
    let mut limits: Vec<_> =
        in_goal_condition(task).into_iter().chain(in_goal_board(task)).collect();
    limits.truncate(MOST_SUMS);
    let charged = limits.into_iter().filter_map(|(weights, most)| {
        let rate = best_rate(&mut task.terms, &effects, &weights);
        let is_free = rate.is_some_and(|(cost, _)| cost == 0);
        (!is_free).then(|| Arc::new(Counting { weights, most, rate }) as Arc<dyn Heuristic>)
    });
    charged.collect()
}

fn negated((weights, total): &(Weights, i64)) -> (Weights, i64) {
    let each = weights.iter().map(|(&slot, it)| (slot, it.iter().map(|weight| -weight).collect()));
    (each.collect(), -total)
}

/// Parts of the goal that compare a sum with a number, or say that a code is nowhere.
fn in_goal_condition(task: &mut Task) -> Vec<(Weights, i64)> {
    let (terms, mut limits) = (&mut task.terms, Vec::new());
    for (literal, wanted) in terms.literals(task.goal.value, usize::MAX) {
        let Node::Binary(op @ (Binary::Eq | Binary::Less), a, b) = terms.node(literal) else {
            continue;
        };
        if let (Binary::Less, Node::Find(variable, code), false) = (op, terms.node(a), wanted)
            && let Extent { first_slot, len, code_count: count @ ..=MOST_CODES } =
                terms.extents[variable]
            && terms.constant(b) == Some(len as i64)
        {
            let is_it = Vec::from_iter((0..count).map(|it| i64::from(it == code)));
            limits.push((
                (first_slot..first_slot + len).map(|slot| (slot, is_it.clone())).collect(),
                0,
            ));
            continue;
        }
        let Some((weights, most)) = difference(terms, a, b).filter(|it| it.0.len() > 2) else {
            continue;
        };
        let at_least = negated(&(weights.clone(), most));
        match (op, wanted) {
            (Binary::Eq, true) => limits.extend([(weights, most), at_least]),
            (Binary::Less, true) => limits.push((weights, most - 1)),
            (Binary::Less, false) => limits.push(at_least),
            _ => {}
        }
    }
    limits
}

/// Weights and a total, such that `a - b` is their sum less that total.
fn difference(terms: &mut Terms, a: Term, b: Term) -> Option<(Weights, i64)> {
    let (mut weights, mut total) = (Weights::new(), 0);
    for (side, sign) in [(a, 1), (b, -1)] {
        for addend in terms.addends(side, 4096)? {
            let bounds = terms.bounds(addend);
            (-HEAVIEST < bounds.low && bounds.high < HEAVIEST).then_some(())?;
            if let Some(constant) = terms.constant(addend) {
                total -= sign * constant;
                continue;
            }
            let slot = terms.sole_slot(addend)?;
            (terms.extents[terms.owner(slot)].code_count <= MOST_CODES).then_some(())?;
            let values = terms.by_code(addend, slot);
            let sums = weights.entry(slot).or_insert_with(|| vec![0; values.len()]);
            sums.iter_mut().zip(values).for_each(|(sum, value)| *sum += sign * value);
        }
    }
    Some((weights, total))
}

/// How often each code occurs in a variable of few codes that the goal fixes whole.
fn in_goal_board(task: &Task) -> Vec<(Weights, i64)> {
    let (goal, mut limits) = (task.goal_codes(), Vec::new());
    for (index, variable) in task.variables.iter().enumerate().filter(|(_, it)| it.code_count <= 4)
    {
        let slots = variable.slots().filter(|&slot| !task.is_frozen[slot]);
        if slots.clone().count() > 2
            && slots.clone().all(|slot| goal[slot].is_some())
            && !task.conserves(index)
        {
            for code in 0..variable.code_count {
                let is_it =
                    Vec::from_iter((0..variable.code_count).map(|it| i64::from(it == code)));
                let count = slots.clone().filter(|&slot| goal[slot] == Some(code)).count();
                limits.push((
                    slots.clone().map(|slot| (slot, is_it.clone())).collect(),
                    count as i64,
                ));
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
