//! Each cell that lacks its goal value is charged the cheapest share of a move that could set it.

use std::sync::Arc;

use super::charges::{Charge, Charges, common_multiple, share};
use super::nearest_goal;
use super::{Derived, Request};
use crate::search::space::DEAD_END;
use crate::task::Board;

pub fn derive(request: &Request) -> Derived {
    nearest_goal::derive(request, towards)
}

pub fn towards(request: &Request, mut goal: Board) -> Derived {
    let task = (request.analyses)()?.task();
    for (slot, code) in goal.iter_mut().enumerate() {
        code.take_if(|code| Some(*code) == task.owner(slot).blank);
    }
    let terms = &task.terms;
    // For each move, the cells that it could put right, and how many of them at once.
    let repairs = task.operators.iter().map(|candidate| {
        let by_store = candidate.stores.iter().map(|store| {
            let could_fit = |slot: &usize| {
                goal[*slot].is_some_and(|code| terms.bounds(store.code).contains(code as i64))
            };
            store.reach(terms).filter(could_fit)
        });
        let at_once = by_store.clone().filter(|slots| slots.clone().next().is_some()).count();
        (by_store.flatten(), at_once, terms.bounds(candidate.cost.value).low.max(0) as u64)
    });
    let repairs = repairs.filter(|(_, at_once, _)| *at_once > 0);
    let divisor = common_multiple(repairs.clone().map(|(_, at_once, _)| at_once));
    let mut amounts = vec![DEAD_END; goal.len()];
    for (slots, at_once, cost) in repairs {
        slots.for_each(|slot| amounts[slot] = amounts[slot].min(share(cost, at_once, divisor)));
    }
    let charges = goal.iter().zip(amounts).enumerate().filter_map(|(slot, (code, amount))| {
        Some((slot, Charge::Unless { code: (*code)?, amount }))
    });
    Ok(Arc::new(Charges::new(charges.collect(), divisor)))
}
