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
/// Of a large slot, that are guessed.
const MOST_BITS: usize = 3;
/// Codes of a slot whose change is undone by a table.
const MOST_CODES: u64 = 1 << 23;

impl Task {
    /// Whether its moves can be undone in a moment. One that does more than add to a large slot, or set
    /// a few of its bits, takes a table of all its codes.
    pub fn is_quickly_reversed(&self) -> bool {
        const ENTRIES_IN_A_MOMENT: u64 = 1 << 21;
        let entries = self.operators.iter().flat_map(|operator| {
            let count = operator.repeat.map_or(1, |it| it.count as u64);
            let by_table = operator.stores.iter().filter(|it| {
                simple_change(&self.terms, &self.variables[it.variable], it.code).is_none()
            });
            let codes = by_table.map(|it| self.variables[it.variable].code_count);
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
    let mut guessed = BTreeMap::new();
    for (&slot, &code) in &effect.writes {
        if let Some(guesses) =
            before_simple_change(terms, &variables[terms.owner(slot)], slot, code)
        {
            guessed.insert(slot, guesses);
            continue;
        }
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
        let codes = domain.codes().take(MOST_GUESSES + 1);
        let guesses = guessed
            .remove(&slot)
            .unwrap_or_else(|| codes.map(|code| terms.int(code as i64)).collect());
        if guesses.len() * states.len() > MOST_GUESSES {
            return Err(TooLarge);
        }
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

/// If a code of a large variable is one of its slots with something added or some bits set: how, and the two.
fn simple_change(terms: &Terms, variable: &Variable, code: Term) -> Option<(Binary, Term, Term)> {
    use Binary::*;
    let is_large = variable.code_count > MOST_GUESSES as u64 && variable.gaps.is_none();
    let Node::Binary(op @ (Add | Xor | Or | And), a, b) =
        terms.node(terms.unclamped(code, variable.code_count))
    else {
        return None;
    };
    let is_own =
        |it: Term| matches!(terms.node(it), Node::Slot(slot) if variable.slots().contains(&slot));
    let (own, other) = if is_own(a) { (a, b) } else { (b, a) };
    (is_large && is_own(own) && terms.slots_touched([other]).is_empty()).then_some((op, own, other))
}

/// What a slot may have held before such a change to itself.
fn before_simple_change(
    terms: &mut Terms,
    variable: &Variable,
    slot: usize,
    code: Term,
) -> Option<Vec<Term>> {
    let (op, own, other) =
        simple_change(terms, variable, code).filter(|it| terms.node(it.1) == Node::Slot(slot))?;
    let other = terms.constant(other)?;
    let guesses = match op {
        Binary::Add => vec![terms.with(Binary::Sub, own, other)],
        Binary::Xor => vec![terms.with(Binary::Xor, own, other)],
        _ => {
            let set = if op == Binary::Or { other } else { !other };
            let bits =
                Vec::from_iter((0..variable.bits()).map(|it| 1 << it).filter(|it| set & it != 0));
            if bits.len() > MOST_BITS {
                return None;
            }
            let mut guesses = vec![terms.with(Binary::And, own, !set)];
            for bit in bits {
                guesses
                    .extend(guesses.clone().into_iter().map(|it| terms.with(Binary::Or, it, bit)));
            }
            guesses
        }
    };
    Some(guesses.into_iter().map(|it| terms.clamp(it, variable.code_count)).collect())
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
