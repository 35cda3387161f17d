//! The table of one group of sliding pieces whose moves all cost the same, by a breadth-first
//! search with one bit for each state.
//!
//! A *row* has the states that differ only in the cells of the first two pieces and of the blank. It
//! has a *plane* for each cell of the blank, with a word for each cell of the second piece and a bit
//! for each of the first. A move then takes a whole plane to another in a few vector instructions.

use std::ops::{BitAnd, BitOr, Not, Shl, Shr};
use std::sync::Mutex;

use bytemuck::Pod;

use crate::heuristics::builder::Builder;
use crate::heuristics::sliding::Sliding;
use crate::search::Status;
use crate::search::memory::{Budget, filled};
use crate::search::pages::Pages;
use crate::search::threads::{on_threads, shared_chunks};
use crate::task::table::Large;

pub const MOST_CELLS: usize = 32;
/// The rows that a thread takes at a time.
const CHUNK: usize = 512;
const NO_ROW: u32 = u32::MAX;

trait Word:
    Pod
    + Send
    + Sync
    + Eq
    + From<u8>
    + Into<u32>
    + BitAnd<Output = Self>
    + BitOr<Output = Self>
    + Not<Output = Self>
    + Shl<usize, Output = Self>
    + Shr<usize, Output = Self>
{
}

impl Word for u16 {}
impl Word for u32 {}

struct Sweep<W, const N: usize> {
    cell_count: usize,
    /// For each cell of the blank, the cells where it may be one free move later.
    later: Vec<Vec<usize>>,
    /// For each piece and cell, the cells that it may go to.
    targets: Vec<Vec<Vec<usize>>>,
    /// For each cell of the blank, the states in which the first two pieces are not there.
    free: Vec<[W; N]>,
    /// The place of each row among those that are stored, which have no two pieces on one cell.
    places: Vec<u32>,
}

/// The states that are no further from the goal than some distance.
struct Reached<W> {
    words: Pages<W>,
    /// For each stored row, whether it has any at just that distance.
    has_grown: Vec<bool>,
}

/// The table, and how many placements can reach the goal. The group has at least two pieces.
pub fn table(board: &Sliding, group: &[usize], builder: &Builder) -> Result<(Large, u64), Status> {
    match board.slots.len() {
        ..=16 => Sweep::<u16, 16>::new(board, group)?.fill(board, group, builder),
        17..=25 => Sweep::<u32, 25>::new(board, group)?.fill(board, group, builder),
        _ => Sweep::<u32, MOST_CELLS>::new(board, group)?.fill(board, group, builder),
    }
}

#[inline(always)]
fn either<W: Word, const N: usize>(a: &[W; N], b: &[W; N]) -> [W; N] {
    std::array::from_fn(|at| a[at] | b[at])
}

impl<W: Word, const N: usize> Sweep<W, N> {
    fn new(board: &Sliding, group: &[usize]) -> Result<Self, Status> {
        let cell_count = board.slots.len();
        let mut later = vec![Vec::new(); cell_count];
        for &(from, to) in &board.ways {
            if !later[to].contains(&from) {
                later[to].push(from);
            }
        }
        let mut targets = vec![vec![Vec::new(); cell_count]; group.len()];
        for (targets, &piece) in targets.iter_mut().zip(group) {
            board.pieces[piece].costs.keys().for_each(|&(from, to)| targets[from].push(to));
        }
        let without = |cell: usize| {
            std::array::from_fn(|at| if at == cell { W::from(0) } else { !(W::from(1) << cell) })
        };
        let free = (0..cell_count).map(without).collect();
        let mut sweep = Sweep { cell_count, later, targets, free, places: Vec::new() };
        let mut places = filled(cell_count.pow(group.len() as u32 - 2), NO_ROW)?;
        let are_apart = |row: usize| sweep.occupied(row).count_ones() as usize + 2 == group.len();
        let stored = places.iter_mut().enumerate().filter(|it| are_apart(it.0));
        stored.zip(0..).for_each(|((_, place), number)| *place = number);
        sweep.places = places;
        Ok(sweep)
    }

    /// The cells of the pieces after the first two, each with what one more in it adds to a row.
    fn cells(&self, row: usize) -> impl Iterator<Item = (usize, usize)> {
        let (base, mut digits, mut stride) = (self.cell_count as u32, row as u32, 1);
        (2..self.targets.len()).map(move |_| {
            let own = ((digits % base) as usize, stride as usize);
            (digits, stride) = (digits / base, stride * base);
            own
        })
    }

    fn occupied(&self, row: usize) -> u32 {
        self.cells(row).fold(0, |all, (cell, _)| all | 1 << cell)
    }

    fn fill(
        &self,
        board: &Sliding,
        group: &[usize],
        builder: &Builder,
    ) -> Result<(Large, u64), Status> {
        let (stored, row_words, row_entries) = (
            self.places.iter().filter(|&&it| it != NO_ROW).count(),
            self.cell_count * N,
            self.cell_count.pow(2),
        );
        let len = self.places.len() * row_entries;
        let bytes = len + 2 * stored * row_words * size_of::<W>();
        Budget::new(builder.resources.stop.limits.memory).claim(bytes)?;
        builder.has_held(bytes as u64);
        let mut table = Large::zeroed(len, 1)?;
        table.bytes.fill(u8::MAX);
        let none = || -> Result<_, Status> {
            let words = Pages::zeroed(stored * row_words)?.with_huge_pages();
            Ok(Reached { words, has_grown: vec![false; stored] })
        };
        let (mut last, mut next) = (none()?, none()?);

        let homes = Vec::from_iter(group.iter().map(|&piece| board.pieces[piece].home));
        let goal = homes.iter().rev().fold(0, |number, home| number * self.cell_count + home);
        let (row, place) = (goal / row_entries, self.places[goal / row_entries] as usize);
        let planes = last.words[place * row_words..][..row_words].as_chunks_mut::<N>().0;
        board.blank_homes.iter().for_each(|&it| planes[it][homes[1]] = W::from(1) << homes[0]);
        self.flood(planes, self.occupied(row));
        (table.bytes[goal], last.has_grown[place]) = (0, true);

        let (mut reached, mut distance) = (1, 0);
        while last.has_grown.contains(&true) {
            distance = (distance + 1).min(u8::MAX - 1);
            let rows = table.bytes.chunks_mut(row_entries).enumerate();
            let rows = rows.filter(|it| self.places[it.0] != NO_ROW);
            let rows =
                Mutex::new(rows.zip(next.words.chunks_mut(row_words).zip(&mut next.has_grown)));
            let work = |_| {
                let mut total = 0;
                for taken in shared_chunks(&rows, CHUNK) {
                    let before = total;
                    for ((row, entries), (words, has_grown)) in taken {
                        let planes = words.as_chunks_mut().0;
                        let new = self.grow(row, &last, planes);
                        *has_grown = new.is_some();
                        total += new.map_or(0, |new| self.enter(&new, entries, distance));
                    }
                    builder.advance(total - before)?;
                }
                Ok::<_, Status>(total)
            };
            let threads = builder.resources.threads.min(stored.div_ceil(CHUNK));
            reached += on_threads(threads, work)?.into_iter().sum::<Result<u64, _>>()?;
            std::mem::swap(&mut last, &mut next);
        }
        Ok((table, reached))
    }

    /// Brings a row from the distance before the `last` to the one after it. If that adds states, it
    /// gives the placements that had none.
    fn grow(&self, row: usize, last: &Reached<W>, planes: &mut [[W; N]]) -> Option<[W; N]> {
        let (all, place) = (last.words.as_chunks::<N>().0, self.places[row] as usize);
        let (own, occupied) =
            (&all[place * self.cell_count..][..self.cell_count], self.occupied(row));
        let mut is_touched = last.has_grown[place];
        if is_touched {
            planes.copy_from_slice(own);
            self.undo_moves_within(own, planes);
        }
        for ((from, stride), targets) in self.cells(row).zip(&self.targets[2..]) {
            for &to in targets[from].iter().filter(|&to| occupied >> to & 1 == 0) {
                let after = self.places[row + to * stride - from * stride] as usize;
                if last.has_grown[after] {
                    planes[to] = either(&planes[to], &all[after * self.cell_count + from]);
                    is_touched = true;
                }
            }
        }
        if !is_touched || planes == own {
            return None;
        }
        self.flood(planes, occupied);
        let [before, after] =
            [own, planes].map(|it| it.iter().fold([W::from(0); N], |all, it| either(&all, it)));
        Some(std::array::from_fn(|at| after[at] & !before[at]))
    }

    /// Adds the states from which one of the first two pieces moves into the `after` planes.
    fn undo_moves_within(&self, after: &[[W; N]], planes: &mut [[W; N]]) {
        for (from, after) in after.iter().enumerate() {
            for &to in &self.targets[0][from] {
                let moved = after.map(|word| (word >> to & W::from(1)) << from);
                planes[to] = either(&planes[to], &moved);
            }
            for &to in &self.targets[1][from] {
                planes[to][from] = planes[to][from] | after[to];
            }
        }
    }

    /// Adds the states from which other pieces move into these. It goes to and fro over the cells.
    fn flood(&self, planes: &mut [[W; N]], occupied: u32) {
        let mut spread = |cell: usize| {
            let own = planes[cell];
            let near = self.later[cell].iter().fold(own, |all, &it| either(&all, &planes[it]));
            planes[cell] = std::array::from_fn(|at| near[at] & self.free[cell][at]);
            let new = (0..N).fold(W::from(0), |all, at| all | planes[cell][at] & !own[at]);
            new != W::from(0)
        };
        let cells = (0..self.cell_count).filter(|cell| occupied >> cell & 1 == 0);
        while cells.clone().fold(false, |any, cell| any | spread(cell))
            && cells.clone().rev().fold(false, |any, cell| any | spread(cell))
        {}
    }

    /// Gives the `new` placements of a row their distance, and counts them.
    fn enter(&self, new: &[W; N], entries: &mut [u8], distance: u8) -> u64 {
        let mut count = 0;
        for (line, &word) in entries.chunks_mut(self.cell_count).zip(new) {
            let mut bits: u32 = word.into();
            while bits != 0 {
                line[bits.trailing_zeros() as usize] = distance;
                (bits, count) = (bits & (bits - 1), count + 1);
            }
        }
        count
    }
}
