//! Each piece is charged its cheapest way to a goal cell, as if no other piece were in the way.

use std::sync::Arc;

use super::charges::{Charge, Charges, common_multiple, share};
use super::nearest_goal;
use super::obstacle::Obstacle;
use super::{Derived, Request};
use crate::search::dijkstra;
use crate::task::Board;
use crate::task::flow::{Shift, shifts};
use crate::task::term::{Node, Term, Terms};
use crate::task::{Operator, Rewriter, Substitution, Task, Variable};

/// Cells times values, in one variable.
const MOST_ENTRIES: u64 = 1 << 22;

/// One piece's part in one move.
struct Hop<'a> {
    shift: Shift,
    by: &'a Operator,
    /// How many pieces the move may shift.
    pieces: usize,
    /// Whether the guard or the cost asks which piece it is.
    reads_piece: bool,
}

pub fn derive(request: &Request) -> Derived {
    nearest_goal::derive(request, towards)
}

pub fn towards(request: &Request, goal: Board) -> Derived {
    let task = &mut request.unrolled()?;
    let Task { terms, operators: moves, start, variables, .. } = task;
    let (mut boards, mut obstacle) = (Vec::new(), None);
    for (index, variable) in variables.iter().enumerate() {
        if variable.slots().any(|slot| goal[slot].is_some()) {
            match piece_shifts(terms, moves, index, variable) {
                Ok(shifts) => boards.push((variable, shifts)),
                Err(found) => obstacle = obstacle.or(Some(found)),
            }
        }
    }
    if let Some(obstacle) = obstacle.filter(|_| boards.is_empty()) {
        return Err(obstacle.into());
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
        let mut amounts = vec![vec![0; variable.code_count as usize]; arriving.len()];
        let mut present: Vec<_> = start[variable.slots()].to_vec();
        present.sort_unstable();
        for pieces in present.chunk_by(|a, b| a == b).filter(|same| Some(same[0]) != variable.blank)
        {
            let homes = homes(&goal[variable.slots()], pieces[0], pieces.len());
            let distances = dijkstra::distances(arriving.len(), homes, |position| {
                let hops = arriving[position].iter().filter_map(|hop| {
                    let cost = share(hop.least_cost(terms, pieces[0])?, hop.pieces, divisor);
                    Some((hop.shift.from - variable.first_slot, cost))
                });
                hops.collect::<Vec<_>>()
            })?;
            amounts
                .iter_mut()
                .zip(distances)
                .for_each(|(amounts, distance)| amounts[pieces[0] as usize] = distance);
        }
        charges.extend(variable.slots().zip(amounts.into_iter().map(Charge::ByCode)));
    }
    Ok(Arc::new(Charges::new(charges, divisor)))
}

/// For each move, the shifts of the variable's pieces. The blank is not a piece.
fn piece_shifts(
    terms: &Terms,
    moves: &[Operator],
    index: usize,
    variable: &Variable,
) -> Result<Vec<Vec<Shift>>, Obstacle> {
    let name = &variable.label;
    let of_move = |candidate: &Operator| {
        if candidate.guard.value == Term::FALSE {
            return Ok(Vec::new());
        }
        let mut shifts = shifts(terms, candidate, index).ok_or_else(|| {
            let why =
                format!("a move does more to `{name}` than shift its values between known cells");
            Obstacle::in_operator(candidate.id, why)
        })?;
        shifts.retain(|shift| shift.code.is_none() || shift.code != variable.blank);
        Ok(shifts)
    };
    let shifts = moves.iter().map(of_move).collect::<Result<_, _>>()?;
    if variable.code_count.saturating_mul(variable.slots().len() as u64) > MOST_ENTRIES {
        let why = format!("`{name}` has too many cells and values");
        return Err(Obstacle::in_variable(index, why));
    }
    Ok(shifts)
}

/// The positions where one of `count` pieces with this code may end.
fn homes(goal: &[Option<u64>], code: u64, count: usize) -> Vec<usize> {
    let has_spare = goal.iter().filter(|wanted| **wanted == Some(code)).count() < count;
    (0..goal.len()).filter(|&at| goal[at].map_or(has_spare, |wanted| wanted == code)).collect()
}

fn reads(terms: &Terms, by: &Operator, slot: usize) -> bool {
    terms
        .cone([by.guard.value, by.cost.value], |_| false)
        .iter()
        .any(|&it| terms.node(it) == Node::Slot(slot))
}

/// The least that a move costs if it shifts this piece, or `None` if it cannot.
pub(super) fn least_cost(terms: &mut Terms, by: &Operator, shift: Shift, code: u64) -> Option<u64> {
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
