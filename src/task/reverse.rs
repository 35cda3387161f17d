//! The moves that undo a puzzle's moves.
//!
//! What a move overwrote is worked out where it can be, and otherwise every code is tried. The
//! move is then made again on that earlier state, so only true predecessors get through.

use std::collections::BTreeMap;

use super::effects::Effect;
use super::operations::Binary;
use super::term::{Node, Term, Terms};
use super::{Fallible, Memo, Rewriter, Task, TooLarge, UNROLLED_OPERATORS, Variable};

/// Earlier states to try for one move.
const MOST_GUESSES: usize = 1024;
/// Codes of a slot whose change is undone by a table.
const MOST_CODES: u64 = 1 << 23;

impl Task {
    /// Whether its moves can be undone in a moment. Each may take a table of all the codes of a slot,
    /// and a set of 22 members has four million.
    pub fn is_quickly_reversed(&self) -> bool {
        const ENTRIES_IN_A_MOMENT: u64 = 1 << 21;
        let entries = self.operators.iter().flat_map(|operator| {
            let count = operator.repeat.map_or(1, |it| it.count as u64);
            let codes = operator.stores.iter().map(|it| self.variables[it.variable].code_count);
            codes
                .filter(|it| (MOST_GUESSES as u64..=MOST_CODES).contains(it))
                .map(move |it| it * count)
        });
        entries.sum::<u64>() <= ENTRIES_IN_A_MOMENT
    }
}

pub fn reversed(task: Task) -> Result<Task, TooLarge> {
    if task.normalises() {
        return Err(TooLarge);
    }
    let mut task = task.unrolled()?;
    let mut moves = Vec::new();
    for effect in task.effects()? {
        let terms = &mut task.terms;
        for earlier in earlier_states(&task.variables, terms, &effect)? {
            let undoing = undo(terms, &effect, earlier)?;
            moves.extend((undoing.applies != Term::FALSE).then(|| undoing.into_operator(terms)));
        }
        if moves.len() > UNROLLED_OPERATORS {
            return Err(TooLarge);
        }
    }
    task.operators = moves;
    // No path leads through a state on which a rule faults.
    let is_avoided = task.terms.or(task.avoid.fault, task.avoid.value);
    task.avoid = Fallible::safe(is_avoided);
    task.goal = Fallible::safe(task.terms.select(task.goal.fault, Term::FALSE, task.goal.value));
    Ok(task)
}

/// What the written slots may have held, as terms over the state after the move.
fn earlier_states(
    variables: &[Variable],
    terms: &mut Terms,
    effect: &Effect,
) -> Result<Vec<BTreeMap<usize, Term>>, TooLarge> {
    let mut known = BTreeMap::new();
    for (slot, code) in terms.pins(effect.applies) {
        known.insert(slot, terms.int(code as i64));
    }
    known.retain(|slot, _| effect.writes.contains_key(slot));
    for (&slot, &code) in &effect.writes {
        let source = terms
            .sole_slot(code)
            .filter(|it| effect.writes.contains_key(it) && !known.contains_key(it));
        if let Some(source) = source
            && let Some(before) = inverse(variables, terms, effect, source, slot)
        {
            known.insert(source, before);
        }
    }

    let mut states = vec![known.clone()];
    for &slot in effect.writes.keys().filter(|slot| !known.contains_key(slot)) {
        let domain = &variables[terms.owner(slot)];
        if domain.code_count.saturating_mul(states.len() as u64) > MOST_GUESSES as u64 {
            return Err(TooLarge);
        }
        let guesses: Vec<_> = domain.codes().map(|code| terms.int(code as i64)).collect();
        let with = |state: &BTreeMap<_, _>, guess| {
            state.clone().into_iter().chain([(slot, guess)]).collect()
        };
        states = states
            .iter()
            .flat_map(|state| guesses.iter().map(|&guess| with(state, guess)))
            .collect();
    }
    Ok(states)
}

/// What `source` held, if the code that the move wrote to `target` tells.
fn inverse(
    variables: &[Variable],
    terms: &mut Terms,
    effect: &Effect,
    source: usize,
    target: usize,
) -> Option<Term> {
    let (code, written) = (effect.writes[&target], terms.slot(target));
    if terms.node(code) == Node::Slot(source) && terms.owner(source) == terms.owner(target) {
        return Some(written);
    }
    let [from, to] = [source, target].map(|slot| &variables[terms.owner(slot)]);
    if from.code_count.max(to.code_count) > MOST_CODES {
        return None;
    }
    let mut applies = Term::TRUE;
    for (test, wanted) in terms.literals(effect.applies, usize::MAX) {
        if terms.sole_slot(test) == Some(source) {
            let holds = if wanted { test } else { terms.not(test) };
            applies = terms.and(applies, holds);
        }
    }
    let (applies, results) = (terms.by_code(applies, source), terms.by_code(code, source));
    let mut causes = vec![None; to.code_count as usize];
    for before in from.codes().filter(|&it| applies[it as usize] != 0) {
        if causes[results[before as usize] as usize].replace(before).is_some() {
            return None;
        }
    }
    let any = from.codes().next()?;
    let causes: Vec<_> = causes.into_iter().map(|cause| cause.unwrap_or(any) as i64).collect();
    Some(terms.tabulated(&causes, written))
}

fn undo(
    terms: &mut Terms,
    effect: &Effect,
    writes: BTreeMap<usize, Term>,
) -> Result<Effect, TooLarge> {
    let mut before = Earlier { writes: &writes, memo: Memo::default(), is_exact: true };
    let mut applies = before.rewrite(terms, effect.applies);
    for (&slot, &code) in &effect.writes {
        let (now, made) = (terms.slot(slot), before.rewrite(terms, code));
        let agrees = terms.binary(Binary::Eq, now, made);
        applies = terms.and(agrees, applies);
    }
    let cost = before.rewrite(terms, effect.cost);
    before.is_exact.then_some(Effect { id: effect.id, applies, writes, cost }).ok_or(TooLarge)
}

/// Reads a term in the state before the move.
struct Earlier<'a> {
    writes: &'a BTreeMap<usize, Term>,
    memo: Memo,
    is_exact: bool,
}

impl Rewriter for Earlier<'_> {
    fn memo(&mut self) -> &mut Memo {
        &mut self.memo
    }

    fn replace(&mut self, terms: &mut Terms, term: Term) -> Option<Term> {
        match terms.node(term) {
            Node::Slot(slot) => self.writes.get(&slot).copied(),
            Node::Find(variable, _) | Node::SlotAt(variable, _)
                if self.writes.keys().any(|&slot| terms.owner(slot) == variable) =>
            {
                let spelled_out = terms.spelled_out(term);
                self.is_exact &= spelled_out.is_some();
                Some(self.rewrite(terms, spelled_out?))
            }
            _ => None,
        }
    }
}
