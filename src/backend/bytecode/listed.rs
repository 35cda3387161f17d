//! Operators that set fixed bits at a fixed cost. They need no instructions, only a row in a list.

use crate::search::space::Successors;

/// A row has a word for each of the state's, so wide states are better served by instructions.
pub const WIDEST: usize = 4;

/// A successor's record is the `header`, and then each word with some bits kept and some set.
#[derive(Clone, Copy)]
pub struct Listed {
    pub header: [u64; Successors::STATE],
    pub keep: [u64; WIDEST],
    pub set: [u64; WIDEST],
}

/// Adds a successor for each of the `chosen` rows, and gives the words then filled, if there is room.
#[inline(always)]
pub fn apply(
    rows: &[Listed],
    chosen: u64,
    state: &[u64],
    buffer: &mut [u64],
    filled: usize,
) -> Option<usize> {
    match *state {
        [a] => apply_to([a], rows, chosen, buffer, filled),
        [a, b] => apply_to([a, b], rows, chosen, buffer, filled),
        [a, b, c] => apply_to([a, b, c], rows, chosen, buffer, filled),
        _ => apply_to::<WIDEST>(state.try_into().ok()?, rows, chosen, buffer, filled),
    }
}

fn apply_to<const W: usize>(
    state: [u64; W],
    rows: &[Listed],
    mut chosen: u64,
    buffer: &mut [u64],
    mut filled: usize,
) -> Option<usize> {
    while chosen != 0 {
        let row = &rows[chosen.trailing_zeros() as usize];
        let child: [u64; W] = std::array::from_fn(|at| state[at] & row.keep[at] | row.set[at]);
        let record = buffer.get_mut(filled..)?.get_mut(..Successors::STATE + W)?;
        record[..Successors::STATE].copy_from_slice(&row.header);
        record[Successors::STATE..].copy_from_slice(&child);
        if child.iter().zip(&state).any(|(new, old)| new != old) {
            filled += record.len();
        }
        chosen &= chosen - 1;
    }
    Some(filled)
}
