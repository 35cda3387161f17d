//! What each operator can do to each slot. Unlike in [cases](super::cases), what it writes may be known only
//! within bounds, so an operator that adds to many numbers need not be taken apart.

use std::collections::BTreeMap;

use super::cases::{Condition, Splitter};
use super::domains::{Domains, Support};
use super::effects::Effect;
use super::operations::Bounds;
use super::term::{Node, Term};
use super::{Rewriter, Substitution, TooLarge};

/// The slots whose codes one case may fix.
pub const MOST_PIVOTS: usize = 3;

/// One case of an operator.
pub struct Change {
    /// As it reads in this case.
    pub effect: Effect,
    /// The least that it may be.
    pub cost: u64,
    pub condition: Condition,
    /// By slot: each code that it may hold, with those that it may get. None if it has too many.
    pub writes: BTreeMap<usize, Vec<(usize, Bounds)>>,
}

/// A case is split by the codes of its `pivot`, if it has one.
pub fn all(
    splitter: &mut Splitter,
    effects: &[Effect],
    most_cases: usize,
    pivot: impl Fn(&Splitter, &Effect, &Domains) -> Option<usize>,
) -> Result<Vec<Change>, TooLarge> {
    let (mut changes, began, mut begun) = (Vec::new(), splitter.propagator.work, 0);
    let mut waiting = Vec::from_iter(effects.iter().map(|it| (it.clone(), Domains::default(), 0)));
    while let Some((mut effect, domains, pivots)) = waiting.pop() {
        begun += usize::from(pivots == 0);
        let Some(condition) = splitter.condition(domains, vec![(effect.applies, true)]) else {
            continue;
        };
        let (terms, domains) = (&mut splitter.task.terms, &condition.domains);
        let mut known = splitter.propagator.within(terms, domains);
        for term in effect.writes.values_mut().chain([&mut effect.cost, &mut effect.applies]) {
            *term = known.rewrite(terms, *term);
        }
        effect.writes.retain(|&slot, code| terms.node(*code) != Node::Slot(slot));
        match pivot(splitter, &effect, domains).filter(|_| pivots < MOST_PIVOTS) {
            Some(slot) => {
                let terms = &mut splitter.task.terms;
                let codes = splitter.propagator.codes(terms, domains, slot).ok_or(TooLarge)?;
                for code in codes.ones() {
                    let is_there = terms.holds(slot, code as u64);
                    let applies = terms.and(is_there, effect.applies);
                    waiting.push((
                        Effect { applies, ..effect.clone() },
                        domains.clone(),
                        pivots + 1,
                    ));
                }
            }
            None if effect.writes.is_empty() => {}
            None => changes.push(change(splitter, effect, condition)?),
        }
        splitter.forecast(began, begun, effects.len());
        if splitter.is_exhausted() || changes.len() + waiting.len() > most_cases {
            return Err(TooLarge);
        }
    }
    Ok(changes)
}

fn change(
    splitter: &mut Splitter,
    effect: Effect,
    condition: Condition,
) -> Result<Change, TooLarge> {
    let (cost, mut writes) =
        (splitter.task.terms.bounds(effect.cost).low.max(0) as u64, BTreeMap::new());
    for (&slot, &code) in &effect.writes {
        writes.insert(slot, results(splitter, &condition.domains, slot, code));
        if splitter.propagator.work > splitter.most_work {
            return Err(TooLarge);
        }
    }
    Ok(Change { effect, cost, condition, writes })
}

/// For each code that a slot may hold, the bounds of a term. None if it has too many.
fn results(
    Splitter { task, propagator, .. }: &mut Splitter,
    domains: &Domains,
    slot: usize,
    term: Term,
) -> Vec<(usize, Bounds)> {
    let terms = &mut task.terms;
    let codes = propagator.codes(terms, domains, slot).unwrap_or_default();
    propagator.work += 1 + codes.len() as u64 / 8;
    match propagator.support(terms, term) {
        _ if codes.is_clear() => Vec::new(),
        Support::Nothing => codes.ones().map(|code| (code, terms.bounds(term))).collect(),
        Support::One(own) if own == slot => {
            let values = terms.by_code(term, slot);
            codes
                .ones()
                .map(|code| (code, Bounds { low: values[code], high: values[code] }))
                .collect()
        }
        _ => Vec::from_iter(codes.ones().map(|code| {
            let mut known = Substitution::of_pins(terms, &[(slot, code as u64)]);
            let result = known.rewrite(terms, term);
            propagator.work += known.work() as u64;
            (code, terms.bounds(result))
        })),
    }
}
