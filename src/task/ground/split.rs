//! Turns a move that writes to computed positions into one move for each position, and a swap that
//! needs a gap at either end into one for each end.
//!
//! `tiles[gap] = tiles[gap + d]` then looks just like the same rule written as a rewrite.

use crate::model::Model;
use crate::task::term::{Node, Term, Terms};
use crate::task::{Operator, Pointer, Substitution, Task, UNROLLED_OPERATORS};

const MOST_CASES: u64 = 256;
const MOST_WORK: usize = 100_000;
/// Every pair of so many codes is tried on the guard of a swap.
const MOST_PAIRED: u64 = 64;

pub fn split_moves(task: &mut Task, model: &Model) {
    let mut stores = task.operators.iter().flat_map(|it| &it.stores);
    if stores.all(|it| it.slot(&task.terms).is_some()) {
        return;
    }
    let (mut moves, mut work) = (Vec::new(), 0);
    for whole in &task.operators {
        let Some(pivot) = pivot(&task.terms, whole) else {
            moves.push(whole.clone());
            continue;
        };
        for value in 0..=task.terms.bounds(pivot).high {
            let terms = &mut task.terms;
            let pins = Vec::from_iter(terms.pinned_by_case(pivot, value));
            let mut known = Substitution::of_pins(terms, &pins);
            known.insert(pivot, terms.int(value));
            let case =
                Operator { case: Some((pivot, value)), ..whole.rewritten(terms, &mut known) };
            moves.extend(Some(case).filter(Operator::is_possible));
            work += known.work();
            if work > MOST_WORK || moves.len() > UNROLLED_OPERATORS {
                return;
            }
        }
    }
    task.operators = moves;
    pin_cells_under_pointers(task, model);
}

/// Only if every move is such a swap. With the gap at both ends it changes nothing, so the two exclude each other.
pub fn split_swaps(task: &mut Task) {
    let ends = task.operators.iter().map(|it| ends_and_gap(&task.terms, it));
    let Some(ends) =
        ends.collect::<Option<Vec<_>>>().filter(|it| 2 * it.len() <= UNROLLED_OPERATORS)
    else {
        return;
    };
    let (terms, mut moves) = (&mut task.terms, Vec::new());
    for (whole, (slots, gap)) in task.operators.iter().zip(ends) {
        for slot in slots {
            let mut known = Substitution::of_pins(terms, &[(slot, gap)]);
            let mut case = whole.rewritten(terms, &mut known);
            let is_there = terms.holds(slot, gap);
            case.guard.value = terms.and(is_there, case.guard.value);
            moves.extend(Some(case).filter(Operator::is_possible));
        }
    }
    task.operators = moves;
}

/// If an operator only swaps two slots, and its guard reads just those: them, and a code that one must hold.
fn ends_and_gap(terms: &Terms, whole: &Operator) -> Option<([usize; 2], u64)> {
    let [first, second] = &whole.stores[..] else { return None };
    let ends @ [a, b] = [first.slot(terms)?, second.slot(terms)?];
    let is_swap = [(first, b), (second, a)]
        .iter()
        .all(|(it, from)| it.when == Term::TRUE && terms.node(it.code) == Node::Slot(*from));
    let count = terms.extents[first.variable].code_count;
    let is_plain = whole.case.is_none() && whole.repeat.is_none() && !whole.may_idle;
    if !is_swap
        || !is_plain
        || whole.guard.fault != Term::FALSE
        || first.variable != second.variable
    {
        return None;
    }
    let parts = terms.cone([whole.guard.value], |_| false);
    let is_read = |&it: &Term| match terms.node(it) {
        Node::Slot(slot) => ends.contains(&slot),
        node => node.is_plain(),
    };
    if !(3..=MOST_PAIRED).contains(&count)
        || !parts.iter().all(is_read)
        || !whole.pins(terms).is_empty()
    {
        return None;
    }
    let pairs = Vec::from_iter((0..count * count).map(|it| [it / count, it % count]));
    let codes = |slot| pairs.iter().map(|it| it[usize::from(slot == b)] as i64).collect();
    let passes = terms.columns(&parts, pairs.len(), codes);
    let legal = pairs.iter().zip(passes).filter(|(it, passes)| *passes != 0 && it[0] != it[1]);
    let legal = Vec::from_iter(legal.map(|it| it.0));
    let gap = legal.first()?.iter().find(|code| legal.iter().all(|it| it.contains(code)))?;
    Some((ends, *gap))
}

/// The one small unknown on which all of a move's positions depend.
fn pivot(terms: &Terms, whole: &Operator) -> Option<Term> {
    let is_unknown = |term| {
        matches!(
            terms.node(term),
            Node::Slot(_) | Node::Find(..) | Node::SlotAt(..) | Node::Loop(_) | Node::Call(_)
        )
    };
    let mut unknowns = terms.cone(whole.stores.iter().map(|store| store.position), is_unknown);
    unknowns.retain(|&term| is_unknown(term));
    let [only] = unknowns[..] else { return None };
    let is_plain = matches!(terms.node(only), Node::Slot(_) | Node::Find(..));
    (is_plain && whole.repeat.is_none() && terms.bounds(only).spread() <= MOST_CASES)
        .then_some(only)
}

/// The slot of `board` that the `pointer` slot names when it holds `code`.
fn pointee(model: &Model, pointer: usize, board: usize, code: u64) -> Option<usize> {
    let (owner, cells) = (model.owner(pointer), model.start[board].as_seq());
    let is_place = owner.ty.of_cell().is_cell() == cells.cols.is_some();
    let position = is_place.then(|| cells.position(&owner.decode(code)))??;
    Some(model.variables[board].first_slot + position)
}

/// If a variable such as `gap` always points at the same code in a board, the guards may say so.
fn pin_cells_under_pointers(task: &mut Task, model: &Model) {
    let Some(first) = task.operators.iter().find(|it| it.case.is_some()) else { return };
    let Some((pivot, Node::Slot(pointer))) = first.case.map(|(it, _)| (it, task.terms.node(it)))
    else {
        return;
    };
    let boards = first.stores.iter().map(|store| store.variable);
    let Some(board) = boards.into_iter().find(|&it| model.variables[it].ty.item().is_some()) else {
        return;
    };
    let target = |code: u64| pointee(model, pointer, board, code);
    let Some(code) = target(task.start[pointer]).map(|slot| task.start[slot]) else { return };

    let terms = &mut task.terms;
    let keeps_it = |candidate: &Operator| -> Option<bool> {
        let mut relevant = candidate
            .stores
            .iter()
            .filter(|it| it.variable == board || it.reach(terms).contains(&pointer));
        let Some((_, value)) = candidate.case.filter(|(it, _)| *it == pivot) else {
            return Some(relevant.next().is_none());
        };
        let Some(before) = target(value as u64) else { return Some(true) };
        let stored: Vec<_> = relevant
            .map(|it| Some((it.slot(terms)?, it.code)).filter(|_| it.when == Term::TRUE))
            .collect::<Option<_>>()?;
        let new_code =
            |slot| stored.iter().rfind(|(at, _)| *at == slot).map(|(_, code)| terms.node(*code));
        let after = match new_code(pointer) {
            None => before,
            Some(Node::Int(moved)) => target(moved as u64)?,
            Some(_) => return None,
        };
        let held = new_code(after).unwrap_or(Node::Slot(after));
        Some(held == Node::Int(code as i64) || held == Node::Slot(before))
    };
    if !task.operators.iter().all(|it| it.guard.value == Term::FALSE || keeps_it(it) == Some(true))
    {
        return;
    }
    let targets = (0..task.variables[terms.owner(pointer)].code_count).map(target).collect();
    task.pointer = Some(Pointer { slot: pointer, targets });
    // No reachable state has the pointer off the board.
    task.operators.retain(|it| {
        it.case.is_none_or(|(of, value)| of != pivot || target(value as u64).is_some())
    });
    for case in &mut task.operators {
        if let Some(slot) =
            case.case.filter(|(it, _)| *it == pivot).and_then(|(_, value)| target(value as u64))
        {
            let (cell, code) = (terms.slot(slot), terms.int(code as i64));
            let holds = terms.equal(cell, code);
            case.guard.value = terms.and(holds, case.guard.value);
        }
    }
}
