//! The moves that undo a puzzle's moves.
//!
//! What a move overwrote is worked out where it can be, and otherwise every code is tried. The
//! move is then made again on that earlier state, so only true predecessors get through.

use std::collections::BTreeMap;

use super::effects::Effect;
use super::operations::Binary;
use super::term::{Node, Term, Terms};
use super::{Fallible, Memo, Operator, Rewriter, Task, TooLarge, UNROLLED_OPERATORS, Variable};
use crate::search::stop::Stop;

/// Earlier states to try for one move.
const MOST_GUESSES: usize = 1024;
/// Of a large slot, that are guessed.
const MOST_BITS: usize = 3;
/// Codes of a slot whose change is undone by a table.
const MOST_CODES: u64 = 1 << 23;
/// Entries of such tables that are filled in a moment.
pub const QUICK_ENTRIES: u64 = 1 << 21;

/// A move that does more than add to a large slot, or set a few of its bits, takes a table of all its
/// codes. Those may have `most_entries` in all. It also fails once `stop` is due.
pub fn reversed(task: Task, most_entries: u64, stop: &Stop) -> Result<Task, TooLarge> {
    if task.normalises() {
        return Err(TooLarge);
    }
    let mut task = task.unrolled()?;
    // Each guess is an operator, so many moves may be left with no choice but tables.
    task.operators = undoing(&mut task, MOST_BITS, most_entries, stop)
        .or_else(|_| undoing(&mut task, 0, most_entries, stop))?;
    // No path leads through a state on which a rule faults.
    let is_avoided = task.terms.or(task.avoid.fault, task.avoid.value);
    task.avoid = Fallible::safe(is_avoided);
    task.goal = Fallible::safe(task.terms.select(task.goal.fault, Term::FALSE, task.goal.value));
    Ok(task)
}

fn undoing(
    task: &mut Task,
    most_bits: usize,
    mut entries_left: u64,
    stop: &Stop,
) -> Result<Vec<Operator>, TooLarge> {
    let mut moves = Vec::new();
    for effect in task.effects()? {
        let (variables, terms) = (&task.variables, &mut task.terms);
        for earlier in earlier_states(variables, terms, &effect, most_bits, &mut entries_left)? {
            let undoing = undo(terms, &effect, earlier)?;
            moves.extend((undoing.applies != Term::FALSE).then(|| undoing.into_operator(terms)));
        }
        if moves.len() > UNROLLED_OPERATORS || stop.check().is_err() {
            return Err(TooLarge);
        }
    }
    Ok(moves)
}

/// What the written slots may have held, as terms over the state after the move.
fn earlier_states(
    variables: &[Variable],
    terms: &mut Terms,
    effect: &Effect,
    most_bits: usize,
    entries_left: &mut u64,
) -> Result<Vec<BTreeMap<usize, Term>>, TooLarge> {
    let mut known = BTreeMap::new();
    for (slot, code) in terms.pins(effect.applies) {
        known.insert(slot, terms.int(code as i64));
    }
    known.retain(|slot, _| effect.writes.contains_key(slot));
    let mut guessed = BTreeMap::new();
    for (&slot, &code) in &effect.writes {
        let variable = &variables[terms.owner(slot)];
        if let Some(guesses) = before_simple_change(terms, variable, effect, slot, most_bits) {
            guessed.insert(slot, guesses);
            continue;
        }
        let source = terms
            .sole_slot(code)
            .filter(|it| effect.writes.contains_key(it) && !known.contains_key(it));
        if let Some(source) = source
            && let Some(before) = inverse(variables, terms, effect, [source, slot], entries_left)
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

/// What a large slot may have held, if the move adds to it, or sets or clears some of its bits. The
/// guard may leave `most_bits` of those open.
fn before_simple_change(
    terms: &mut Terms,
    variable: &Variable,
    effect: &Effect,
    slot: usize,
    most_bits: usize,
) -> Option<Vec<Term>> {
    use Binary::*;
    let is_large = variable.code_count > MOST_GUESSES as u64 && variable.gaps.is_none();
    let code = terms.unclamped(effect.writes[&slot], variable.code_count);
    let Node::Binary(op @ (Add | Xor | Or | And), own, other) = terms.node(code) else {
        return None;
    };
    let other =
        terms.constant(other).filter(|_| is_large && terms.node(own) == Node::Slot(slot))?;
    let guesses = match op {
        Add => vec![terms.with(Sub, own, other)],
        Xor => vec![terms.with(Xor, own, other)],
        _ => {
            let changed = if op == Or { other } else { !other };
            let guard = terms.literals(effect.applies, usize::MAX);
            let (mut cleared, mut open) = (terms.with(And, own, !changed), Vec::new());
            for place in (0..variable.bits()).filter(|it| changed >> it & 1 == 1) {
                let shift = terms.int(place.into());
                let test = terms.bit(own, shift);
                match guard.iter().find(|it| it.0 == test) {
                    Some((_, true)) => cleared = terms.with(Or, cleared, 1 << place),
                    Some((_, false)) => {}
                    None => open.push(1 << place),
                }
            }
            if open.len() > most_bits {
                return None;
            }
            let mut guesses = vec![cleared];
            for bit in open {
                guesses.extend(guesses.clone().into_iter().map(|it| terms.with(Or, it, bit)));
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
    [source, target]: [usize; 2],
    entries_left: &mut u64,
) -> Option<Term> {
    let (code, written) = (effect.writes[&target], terms.slot(target));
    if terms.node(code) == Node::Slot(source) && terms.owner(source) == terms.owner(target) {
        return Some(written);
    }
    let [from, to] = [source, target].map(|slot| &variables[terms.owner(slot)]);
    let entries = Some(from.code_count.max(to.code_count)).filter(|&it| it <= MOST_CODES)?;
    if entries > MOST_GUESSES as u64 {
        *entries_left = entries_left.checked_sub(entries)?;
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
