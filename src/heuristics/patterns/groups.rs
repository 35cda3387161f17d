//! Additive tables for sliding pieces: which pieces share one, and how it is entered.

use super::sweep::{self, placements};
use crate::heuristics::builder::Builder;
use crate::heuristics::lookups::{Address, Key, Lookups, Probe};
use crate::heuristics::sliding::Sliding;
use crate::search::Status;

/// A table has an entry for each way to put its pieces on cells, even several on one.
fn entries(board: &Sliding, pieces: usize) -> u64 {
    (board.slots.len() as u64).saturating_pow(pieces as u32)
}

/// Whether tables for groups of these sizes can be made in this many bytes.
pub fn fit(board: &Sliding, mut sizes: impl Iterator<Item = usize> + Clone, bytes: u64) -> bool {
    let total = sizes.clone().map(|size| entries(board, size)).fold(0, u64::saturating_add);
    sizes.all(|size| size <= sweep::MOST_PIECES && entries(board, size) <= u32::MAX.into())
        && total.saturating_mul(sweep::entry_bytes(board) as u64) <= bytes
}

/// The most pieces in a group, if it may have this many placements and all tables this many bytes.
pub fn size(board: &Sliding, states: u64, bytes: u64) -> usize {
    const MOST_UNUSED: u64 = 16;
    let count = board.pieces.len();
    let suits = |&size: &usize| {
        placements(board.slots.len(), size) <= states
            && entries(board, size) <= MOST_UNUSED * states
            && fit(board, (0..count).step_by(size).map(|first| size.min(count - first)), bytes)
    };
    (2..=count).take_while(suits).last().unwrap_or(1)
}

/// Groups of `size` pieces. Pieces get in each other's way most if their homes are side by side,
/// and above all around the blank's home, where every solution ends.
pub fn choose(board: &Sliding, size: usize) -> Vec<Vec<usize>> {
    const TRIES: usize = 20;
    let homes: Vec<_> = board.pieces.iter().map(|piece| piece.home).collect();
    let last = board.blank_homes.first().copied().unwrap_or(0);
    let closeness = |cell: usize| {
        let (a, b) = (board.places[cell], board.places[last]);
        32usize.saturating_sub(a.0.abs_diff(b.0) + a.1.abs_diff(b.1))
    };
    let bond = |a: usize, b: usize| match board.are_neighbours(a, b) {
        true => 1 + closeness(a) + closeness(b),
        false if a != b && board.are_neighbours(a, last) && board.are_neighbours(b, last) => 128,
        false => 0,
    };
    let bonds: Vec<Vec<_>> =
        homes.iter().map(|&a| homes.iter().map(|&b| bond(a, b)).collect()).collect();
    let hold = |order: &[usize], at: usize| -> usize {
        order[at - at % size..].iter().take(size).map(|&other| bonds[order[at]][other]).sum()
    };

    let (mut random, mut best) = (fastrand::Rng::with_seed(0), (0, Vec::new()));
    for _ in 0..TRIES {
        let mut order: Vec<_> = (0..homes.len()).collect();
        random.shuffle(&mut order);
        let mut has_improved = true;
        while std::mem::take(&mut has_improved) {
            for (a, b) in (0..order.len()).flat_map(|a| (0..a - a % size).map(move |b| (a, b))) {
                let before = hold(&order, a) + hold(&order, b);
                order.swap(a, b);
                if hold(&order, a) + hold(&order, b) > before {
                    has_improved = true;
                } else {
                    order.swap(a, b);
                }
            }
        }
        best = best.max(((0..order.len()).map(|at| hold(&order, at)).sum(), order));
    }
    best.1.chunks(size).map(<[usize]>::to_vec).collect()
}

/// The `groups` share no piece. If the board has a symmetry, its mirror image is looked up too.
pub fn tables(
    board: &Sliding,
    groups: &[Vec<usize>],
    builder: &Builder,
) -> Result<Lookups, Status> {
    let cell_count = board.slots.len();
    builder.expect(groups.iter().map(|group| placements(cell_count, group.len())).sum());
    let (mut lookups, mut scales) = (Lookups::default(), Vec::new());
    for group in groups {
        let (table, scale) = sweep::table(board, group, builder)?;
        scales.push((lookups.add_table(table), scale));
    }

    for images in [(0..cell_count).collect()].into_iter().chain(board.symmetry()) {
        // As many tables as fit share a key, each with bits of its own.
        let (mut keys, mut probes, mut shift) = (Vec::new(), Vec::new(), u64::BITS);
        for (group, &(table, scale)) in groups.iter().zip(&scales) {
            let bits = entries(board, group.len()).next_power_of_two().ilog2();
            if shift + bits > u64::BITS {
                keys.push(vec![vec![0; board.code_count]; cell_count]);
                shift = 0;
            }
            let key = keys.len() - 1;
            for twin in &board.pieces {
                let is_its_image = |&piece: &usize| board.pieces[piece].home == images[twin.home];
                let Some(member) = group.iter().position(is_its_image) else { continue };
                for (weights, &image) in keys[key].iter_mut().zip(&images) {
                    weights[twin.code] = (image as u64 * entries(board, member)) << shift;
                }
            }
            let (key, address) = (lookups.keys.len() + key, Address::Field { shift, bits });
            probes.push(Probe { key, address, table, scale });
            shift += bits;
        }
        lookups.keys.extend(
            keys.into_iter().map(|it| Key { first: 0, weights: board.weights_by_slot(it) }),
        );
        lookups.sums.push(probes);
    }
    Ok(lookups)
}
