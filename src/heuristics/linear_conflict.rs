//! Linear conflict: pieces in their goal line cannot pass one another without leaving it.
//!
//! Each piece pays for the rows and columns between it and its goal. In each line, the cheapest
//! set of pieces whose absence leaves the rest in order also pays for a step out and a step back.
//! After Hansson, Mayer and Yung (1992).

use std::sync::Arc;

use super::charges::{Charge, Charges};
use super::combine::Sum;
use super::lookups::{Address, Key, Lookups, Probe, Weight, narrow};
use super::obstacle::Obstacle;
use super::sliding::{Piece, Sliding};
use super::{Derived, Request};
use crate::search::memory::OutOfMemory;
use crate::search::space::MAX_COST;

/// A line's table has an entry for each way to fill it. A longer line is taken in parts.
const LONGEST_LINE: usize = 5;

/// Reads a row or a column from a place.
type Axis = fn((usize, usize)) -> usize;
const AXES: [Axis; 2] = [|place| place.0, |place| place.1];

pub fn derive(request: &Request) -> Derived {
    let task = &mut request.unrolled()?;
    let board = Sliding::of(task)?;
    if board.ways.iter().any(|&(from, to)| !board.are_neighbours(from, to)) {
        let name = &task.variables[board.variable].label;
        let why =
            format!("a piece of `{name}` can go further than one step up, down, left or right");
        return Err(Obstacle::in_variable(board.variable, why).into());
    }
    let mut amounts = vec![vec![0; board.code_count]; board.slots.len()];
    let mut lookups = Lookups { sums: vec![Vec::new()], ..Lookups::default() };
    for axis in AXES {
        let along = |cell: usize| axis(board.places[cell]);
        let step = |piece: &Piece| {
            let crossing = piece.costs.iter().filter(|((from, to), _)| along(*from) != along(*to));
            crossing.map(|(_, &cost)| cost.min(MAX_COST >> 12)).min().unwrap_or(0)
        };
        for piece in &board.pieces {
            for (cell, amounts) in amounts.iter_mut().enumerate() {
                amounts[piece.code] += step(piece) * along(cell).abs_diff(along(piece.home)) as u64;
            }
        }
        let mut cells: Vec<_> = (0..board.slots.len()).collect();
        cells.sort_by_key(|&cell| along(cell));
        for line in
            cells.chunk_by(|&a, &b| along(a) == along(b)).flat_map(|line| line.chunks(LONGEST_LINE))
        {
            let residents = board.pieces.iter().filter(|piece| line.contains(&piece.home));
            let residents: Vec<_> = residents.map(|piece| (piece.code, 2 * step(piece))).collect();
            add_line(&mut lookups, &board, line, &residents)?;
        }
    }
    let charges = board.slots.iter().copied().zip(amounts.into_iter().map(Charge::ByCode));
    let distances = Arc::new(Charges::new(charges.collect(), 1));
    Ok(Arc::new(Sum { parts: vec![distances, Arc::new(lookups)] }))
}

/// The `residents` are the codes whose homes are in the line, in order, and the cost of a detour.
fn add_line(
    lookups: &mut Lookups,
    board: &Sliding,
    line: &[usize],
    residents: &[(usize, u64)],
) -> Result<(), OutOfMemory> {
    if residents.len() < 2 {
        return Ok(());
    }
    // Each cell is a digit: 0, or one more than the rank of the resident in it.
    let base = residents.len() + 1;
    let weights = line.iter().enumerate().map(|(place, &cell)| {
        let mut weights = vec![0; board.code_count];
        for (rank, &(code, _)) in residents.iter().enumerate() {
            weights[code] = ((rank + 1) * base.pow(place as u32)) as u64;
        }
        (board.slots[cell], Weight::ByCode(weights))
    });
    let len = base.pow(line.len() as u32);
    let detours = |index: usize| {
        let digits = (0..line.len()).map(|place| index / base.pow(place as u32) % base);
        // The dearest set in order that ends below each rank.
        let (mut all, mut staying) = (0, [0; LONGEST_LINE + 1]);
        for rank in digits.filter_map(|digit| digit.checked_sub(1)) {
            let ending_here = staying[rank] + residents[rank].1;
            staying[rank + 1..].iter_mut().for_each(|best| *best = ending_here.max(*best));
            all += residents[rank].1;
        }
        all - staying[LONGEST_LINE]
    };
    let entries: Vec<_> = (0..len).map(detours).collect();
    let (table, scale) = narrow(len, entries.iter().copied().enumerate())?;
    let (key, table) = (lookups.keys.len(), lookups.add_table(table));
    lookups.keys.push(Key { first: 0, weights: weights.collect() });
    lookups.sums[0].push(Probe {
        key,
        address: Address::Field { shift: 0, bits: 32 },
        table,
        scale,
    });
    Ok(())
}
