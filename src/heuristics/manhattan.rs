//! Each piece is charged its cheapest way to a goal cell, as if no other piece were in the way.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::tally::{Charge, Tally, common_multiple, share};
use super::{Obstacle, goal_codes};
use crate::model::{Model, Variable};
use crate::search::space::{DEAD_END, MAX_COST};
use crate::task::flow::{Shift, shifts};
use crate::task::ground::{Ground, Move};
use crate::task::term::{Node, Term, Terms};
use crate::task::{Rewriter, Substitution};

/// Cells times values, in one variable.
const MOST_ENTRIES: u64 = 1 << 22;

/// One piece's part in one move.
struct Hop<'a> {
    shift: Shift,
    by: &'a Move,
    /// How many pieces the move may shift.
    pieces: usize,
    /// Whether the guard or the cost asks which piece it is.
    reads_piece: bool,
}

pub(super) fn derive(model: &Model, ground: &mut Ground) -> Result<Tally, Obstacle> {
    let goal = goal_codes(model, ground)?;
    let Ground { terms, moves, start, .. } = ground;
    let (mut boards, mut obstacle) = (Vec::new(), None);
    for (index, variable) in model.variables.iter().enumerate() {
        if variable.slots().any(|slot| goal[slot].is_some()) {
            match piece_shifts(model, terms, moves, index) {
                Ok(shifts) => boards.push((variable, shifts)),
                Err(found) => obstacle = obstacle.or(Some(found)),
            }
        }
    }
    if let Some(obstacle) = obstacle.filter(|_| boards.is_empty()) {
        return Err(obstacle);
    }
    let pieces: Vec<usize> = (0..moves.len())
        .map(|it| boards.iter().map(|(_, shifts)| shifts[it].len()).sum())
        .collect();
    let divisor = common_multiple(pieces.iter().copied().filter(|&count| count > 0));

    let mut charges = Vec::new();
    for (variable, shifts) in boards {
        let mut arriving: Vec<Vec<Hop>> = variable.slots().map(|_| Vec::new()).collect();
        for ((by, shifts), &pieces) in moves.iter().zip(shifts).zip(&pieces) {
            for shift in shifts {
                let reads_piece = reads(terms, by, shift.from);
                arriving[shift.to - variable.first_slot].push(Hop {
                    shift,
                    by,
                    pieces,
                    reads_piece,
                });
            }
        }
        let mut amounts = vec![vec![0; variable.domain.code_count() as usize]; arriving.len()];
        let mut present: Vec<_> = start[variable.slots()].to_vec();
        present.sort_unstable();
        for pieces in
            present.chunk_by(|a, b| a == b).filter(|same| Some(same[0]) != variable.blank_code())
        {
            let homes = homes(&goal[variable.slots()], pieces[0], pieces.len());
            let distances = distances(terms, variable, &arriving, pieces[0], &homes, divisor);
            amounts
                .iter_mut()
                .zip(distances)
                .for_each(|(amounts, distance)| amounts[pieces[0] as usize] = distance);
        }
        charges.extend(variable.slots().zip(amounts.into_iter().map(Charge::ByCode)));
    }
    Ok(Tally::new(charges, divisor))
}

/// For each move, the shifts of the variable's pieces. The blank is not a piece.
fn piece_shifts(
    model: &Model,
    terms: &Terms,
    moves: &[Move],
    index: usize,
) -> Result<Vec<Vec<Shift>>, Obstacle> {
    let variable = &model.variables[index];
    let name = &variable.name.text;
    let of_move = |candidate: &Move| {
        if candidate.guard.value == Term::FALSE {
            return Ok(Vec::new());
        }
        let mut shifts = shifts(terms, candidate, index).ok_or_else(|| Obstacle {
            why: format!("a move does more to `{name}` than shift its values between known cells"),
            span: model.rules[candidate.rule].span.clone(),
            label: "this move",
        })?;
        shifts.retain(|shift| shift.code.is_none() || shift.code != variable.blank_code());
        Ok(shifts)
    };
    let shifts = moves.iter().map(of_move).collect::<Result<_, _>>()?;
    if variable.domain.code_count().saturating_mul(variable.slots().len() as u64) > MOST_ENTRIES {
        let why = format!("`{name}` has too many cells and values");
        return Err(Obstacle { why, span: variable.name.span.clone(), label: "this variable" });
    }
    Ok(shifts)
}

/// The positions where one of `count` pieces with this code may end.
fn homes(goal: &[Option<u64>], code: u64, count: usize) -> Vec<usize> {
    let has_spare = goal.iter().filter(|wanted| **wanted == Some(code)).count() < count;
    (0..goal.len()).filter(|&at| goal[at].map_or(has_spare, |wanted| wanted == code)).collect()
}

/// Dijkstra's algorithm, backwards from the homes.
fn distances(
    terms: &mut Terms,
    variable: &Variable,
    arriving: &[Vec<Hop>],
    code: u64,
    homes: &[usize],
    divisor: u64,
) -> Vec<u64> {
    let mut distances = vec![DEAD_END; arriving.len()];
    let mut open: BinaryHeap<_> = homes.iter().map(|&home| Reverse((0, home))).collect();
    while let Some(Reverse((distance, position))) = open.pop() {
        if distances[position] != DEAD_END {
            continue;
        }
        distances[position] = distance;
        for hop in &arriving[position] {
            let from = hop.shift.from - variable.first_slot;
            if distances[from] == DEAD_END
                && let Some(cost) = hop.least_cost(terms, code)
            {
                open.push(Reverse((
                    (distance + share(cost, hop.pieces, divisor)).min(MAX_COST),
                    from,
                )));
            }
        }
    }
    distances
}

fn reads(terms: &Terms, by: &Move, slot: usize) -> bool {
    terms
        .cone([by.guard.value, by.cost.value], |_| false)
        .iter()
        .any(|&it| terms.node(it) == Node::Slot(slot))
}

/// The least that a move costs if it shifts this piece, or `None` if it cannot.
pub(super) fn least_cost(terms: &mut Terms, by: &Move, shift: Shift, code: u64) -> Option<u64> {
    Hop { shift, by, pieces: 1, reads_piece: reads(terms, by, shift.from) }.least_cost(terms, code)
}

impl Hop<'_> {
    fn least_cost(&self, terms: &mut Terms, code: u64) -> Option<u64> {
        let (mut guard, mut cost) = (self.by.guard.value, self.by.cost.value);
        if self.shift.code.is_some_and(|fixed| fixed != code) {
            return None;
        }
        if self.reads_piece {
            let mut known = Substitution::of_pins(terms, &[(self.shift.from, code)]);
            (guard, cost) = (known.rewrite(terms, guard), known.rewrite(terms, cost));
        }
        (guard != Term::FALSE).then(|| terms.bounds(cost).low.max(0) as u64)
    }
}
