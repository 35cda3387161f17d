//! Each part of the goal that is not met is charged the cheapest share of a move that bears on it. It is
//! to any "all of" what [`misplaced`](super::misplaced) is to a board.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::Heuristic;
use super::charges::{common_multiple, share};
use crate::search::space::MAX_COST;
use crate::task::operations::Binary;
use crate::task::term::{Term, Terms};
use crate::task::{Goal, Task};

const MOST_PARTS: usize = 1024;

struct Unmet {
    /// Of the parts.
    terms: Terms,
    /// Whether a part is met, and what it costs if not.
    charges: Vec<(Term, u64)>,
    /// Charges are in units this many times smaller than the model's, so that shares are whole.
    divisor: u64,
}

/// `None` if the goal only fixes cells, or is not in parts. The task must have been unrolled.
pub fn of(task: &mut Task) -> Option<Arc<dyn Heuristic>> {
    let goal = Some(Goal::of(task)).filter(|it| it.pins().is_none())?;
    let (mut parts, mut readers) = (Vec::new(), vec![Vec::new(); task.start.len()]);
    for part in goal.parts(&mut task.terms).into_iter().take(MOST_PARTS) {
        if let Some(slots) = task.terms.slots_read(part) {
            slots.into_iter().for_each(|slot| readers[slot].push(parts.len()));
            parts.push(part);
        }
    }
    // For each move, the parts that it may change, and the least that it costs.
    let moves = task.operators.iter().map(|by| {
        let written = by.stores.iter().flat_map(|it| it.reach(&task.terms));
        let touched = BTreeSet::from_iter(written.flat_map(|slot| &readers[slot]).copied());
        (touched, task.terms.bounds(by.cost.value).low.max(0) as u64)
    });
    let divisor = common_multiple(moves.clone().map(|it| it.0.len().max(1)));
    let mut amounts = vec![MAX_COST / MOST_PARTS as u64; parts.len()];
    for (touched, cost) in moves {
        for &part in &touched {
            amounts[part] = amounts[part].min(share(cost, touched.len(), divisor));
        }
    }
    let mut terms = Terms::new(&task.variables);
    let charged = parts.into_iter().zip(amounts).filter(|it| it.1 > 0);
    let charges =
        Vec::from_iter(charged.map(|(it, amount)| (terms.import(&task.terms, it), amount)));
    (charges.len() > 1).then(|| Arc::new(Unmet { terms, charges, divisor }) as _)
}

impl Heuristic for Unmet {
    fn description(&self) -> String {
        "a charge for each part of the goal that is not yet met".to_owned()
    }

    /// True costs are whole, so the sum may be rounded up.
    fn term(&self, terms: &mut Terms) -> Term {
        let mut sum = terms.int(self.divisor as i64 - 1);
        for &(part, amount) in &self.charges {
            let (is_met, amount) = (terms.import(&self.terms, part), terms.int(amount as i64));
            let charge = terms.select(is_met, Term::ZERO, amount);
            sum = terms.add(sum, charge);
        }
        terms.with(Binary::Quotient, sum, self.divisor as i64)
    }
}
