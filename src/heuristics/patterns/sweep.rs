//! The table of one group of sliding pieces: the cost of their own moves from each placement.
//!
//! It is Dijkstra's algorithm, backwards from the goal, over placements and the blank's cell. Other
//! pieces move for nothing, so the blank spreads at once over all the cells that it can get to.
//! The table is cut into blocks that fit a processor's cache. A thread works on one block at a
//! time, and posts what it reaches to the blocks that own it.

use std::collections::BTreeMap;
use std::sync::Mutex;

use bytemuck::Pod;

use super::bit_sweep;
use crate::heuristics::builder::Builder;
use crate::heuristics::lookups::{Scale, common_divisor};
use crate::heuristics::sliding::Sliding;
use crate::search::Status;
use crate::search::memory::Budget;
use crate::search::pages::Pages;
use crate::search::space::MAX_COST;
use crate::search::threads::on_threads;
use crate::task::table::{Large, Table};

/// A set of cells is one word.
pub const MOST_CELLS: usize = 64;
pub const MOST_PIECES: usize = 12;
const BLOCK_BITS: u32 = 17;
/// Costs are rounded down to whole units, of which the dearest move has at most this many.
const MOST_UNITS: u64 = 255;
/// A move counts for no more than this, so that no sum of entries overflows.
const DEAREST: u64 = MAX_COST >> 28;

/// For each block, placements within it, each above the blank's cell in the low byte.
type Mail = Vec<Vec<u32>>;

/// A placement is a number whose digits are the cells of the pieces.
struct Sweep {
    cell_count: u32,
    strides: Vec<u32>,
    /// For each byte of a set of cells, where the blank may have been one free move earlier.
    spread: Vec<[u64; 256]>,
    /// For each piece and cell, the cells that it may have come from.
    sources: Vec<[u64; MOST_CELLS]>,
    /// For each piece and cell, the cost in units of coming from each other cell.
    units: Vec<[[u8; MOST_CELLS]; MOST_CELLS]>,
    block_count: usize,
}

/// The ways to put `pieces` on different cells.
pub fn placements(cell_count: usize, pieces: usize) -> u64 {
    (0..pieces).fold(1, |count, placed| count.saturating_mul((cell_count - placed) as u64))
}

pub fn entry_bytes(board: &Sliding) -> usize {
    let mut costs = board.pieces.iter().flat_map(|piece| piece.costs.values());
    let first = costs.next();
    if costs.all(|cost| Some(cost) == first) { 1 } else { 2 }
}

pub fn table(
    board: &Sliding,
    group: &[usize],
    builder: &Builder,
) -> Result<(Table, Scale), Status> {
    let mut costs = group.iter().flat_map(|&piece| board.pieces[piece].costs.values());
    if let Some(&unit @ 1..=DEAREST) = costs.next()
        && entry_bytes(board) == 1
        && board.slots.len() <= bit_sweep::MOST_CELLS
        && group.len() >= 2
    {
        let (table, reached) = bit_sweep::table(board, group, builder)?;
        let has_dead_ends = reached < placements(board.slots.len(), group.len());
        return Ok((table.into(), Scale { unit, has_dead_ends }));
    }
    by_dijkstra(board, group, builder)
}

fn by_dijkstra(
    board: &Sliding,
    group: &[usize],
    builder: &Builder,
) -> Result<(Table, Scale), Status> {
    match (board.slots.len(), entry_bytes(board)) {
        (_, 1) => fill::<u64, u8>(board, group, builder),
        (..=16, _) => fill::<u16, u16>(board, group, builder),
        _ => fill::<u64, u16>(board, group, builder),
    }
}

trait Word: Pod + Send + Sync + Into<u64> {
    const ALL_ONES: u64;
    fn low_bits(of: u64) -> Self;
}

macro_rules! words {
    ($($word:ty),*) => {$(
        impl Word for $word {
            const ALL_ONES: u64 = u64::MAX >> (64 - <$word>::BITS);
            fn low_bits(of: u64) -> Self {
                of as $word
            }
        }
    )*};
}
words!(u8, u16, u64);

fn fill<Cells: Word, Entry: Word>(
    board: &Sliding,
    group: &[usize],
    builder: &Builder,
) -> Result<(Table, Scale), Status> {
    let costs = || {
        group
            .iter()
            .flat_map(|&piece| board.pieces[piece].costs.values())
            .map(|&it| it.min(DEAREST))
    };
    let unit = common_divisor(costs()).max(costs().max().unwrap_or(0).div_ceil(MOST_UNITS));
    let len = board.slots.len().pow(group.len() as u32);
    let sweep = Sweep::new(board, group, unit, len.div_ceil(1 << BLOCK_BITS));

    let count = placements(board.slots.len(), group.len());
    let mail_bytes = 8 * count as usize;
    let bytes = len * (size_of::<Cells>() + size_of::<Entry>()) + mail_bytes;
    Budget::new(builder.resources.stop.limits.memory).claim(bytes)?;
    builder.has_held(bytes as u64);
    let mut settled = Pages::<Cells>::zeroed(len)?.with_huge_pages();
    let mut table = Large::zeroed(len, size_of::<Entry>())?;
    table.bytes.fill(u8::MAX);

    let goal: u32 = group
        .iter()
        .zip(&sweep.strides)
        .map(|(&piece, stride)| board.pieces[piece].home as u32 * stride)
        .sum();
    let mut first = vec![Vec::new(); sweep.block_count];
    board.blank_homes.iter().for_each(|&blank| post(&mut first, goal, blank as u32));
    let (mut pending, mut reached) = (BTreeMap::from([(0, vec![first])]), 0);
    while let Some((distance, inbox)) = pending.pop_first() {
        let entries = bytemuck::cast_slice_mut::<_, Entry>(&mut table.bytes);
        let blocks = settled.chunks_mut(1 << BLOCK_BITS).zip(entries.chunks_mut(1 << BLOCK_BITS));
        let blocks = Mutex::new(blocks.enumerate());
        let entry = Entry::low_bits((Entry::ALL_ONES - 1).min(distance));
        let work = |_| {
            let (mut outbox, mut found) = (vec![Mail::new(); MOST_UNITS as usize + 1], 0);
            let next_block = || blocks.lock().ok()?.next();
            while let Some((number, (settled, entries))) = next_block() {
                let letters = inbox.iter().flat_map(|mail| &mail[number]).copied();
                let new = sweep.settle(number, letters, settled, (entries, entry), &mut outbox);
                found += new;
                if new > 0 {
                    builder.advance(new)?;
                }
            }
            Ok::<_, Status>((outbox, found))
        };
        for result in on_threads(builder.resources.threads.min(sweep.block_count), work)? {
            let (outbox, found) = result?;
            reached += found;
            for (units, mail) in (0..).zip(outbox).filter(|(_, mail)| !mail.is_empty()) {
                pending.entry(distance + units).or_default().push(mail);
            }
        }
    }
    Ok((table.into(), Scale { unit, has_dead_ends: reached < count }))
}

#[inline(always)]
fn post(mail: &mut Mail, placement: u32, blank: u32) {
    let within = placement & ((1 << BLOCK_BITS) - 1);
    mail[(placement >> BLOCK_BITS) as usize].push(within << 8 | blank);
}

impl Sweep {
    fn new(board: &Sliding, group: &[usize], unit: u64, block_count: usize) -> Sweep {
        let cell_count = board.slots.len();
        let mut spread = vec![[0; 256]; cell_count.div_ceil(8)];
        for &(from, to) in &board.ways {
            let with_it = (0..256).filter(|byte| byte >> (from % 8) & 1 == 1);
            with_it.for_each(|byte| spread[from / 8][byte] |= 1 << to);
        }
        let mut sources = vec![[0; MOST_CELLS]; group.len()];
        let mut units = vec![[[0; MOST_CELLS]; MOST_CELLS]; group.len()];
        for (member, &piece) in group.iter().enumerate() {
            for (&(from, to), cost) in &board.pieces[piece].costs {
                sources[member][to] |= 1 << from;
                units[member][to][from] = (cost / unit).min(MOST_UNITS) as u8;
            }
        }
        let strides = (0..group.len()).map(|member| cell_count.pow(member as u32) as u32).collect();
        Sweep { cell_count: cell_count as u32, strides, spread, sources, units, block_count }
    }

    /// Opens one block's letters, and says how many placements were new. Those get the `entry`.
    fn settle<Cells: Word, Entry: Word>(
        &self,
        block: usize,
        letters: impl Iterator<Item = u32>,
        settled: &mut [Cells],
        (entries, entry): (&mut [Entry], Entry),
        outbox: &mut [Mail],
    ) -> u64 {
        let mut found = 0;
        letters.for_each(|letter| {
            let (within, blank) = ((letter >> 8) as usize, 1 << (letter & 63));
            let before: u64 = settled[within].into();
            if before & blank != 0 {
                return;
            }
            let placement = (block << BLOCK_BITS | within) as u32;
            let (mut cells, mut occupied, mut digits) = ([0; MOST_PIECES], 0, placement);
            for cell in &mut cells[..self.strides.len()] {
                (digits, *cell) = (digits / self.cell_count, digits % self.cell_count);
                occupied |= 1 << *cell;
            }
            let region = self.flood(blank, !(occupied | before));
            settled[within] = Cells::low_bits(before | region);
            if before == 0 {
                (entries[within], found) = (entry, found + 1);
            }
            for (member, (&to, &stride)) in cells.iter().zip(&self.strides).enumerate() {
                let mut sources = self.sources[member][to as usize % MOST_CELLS] & region;
                while sources != 0 {
                    let from = sources.trailing_zeros();
                    sources &= sources - 1;
                    let units =
                        self.units[member][to as usize % MOST_CELLS][from as usize % MOST_CELLS];
                    let mail = &mut outbox[usize::from(units)];
                    if mail.is_empty() {
                        mail.resize(self.block_count, Vec::new());
                    }
                    post(mail, placement - to * stride + from * stride, to);
                }
            }
        });
        found
    }

    #[inline(always)]
    fn flood(&self, mut region: u64, free: u64) -> u64 {
        loop {
            let bytes = self.spread.iter().zip(region.to_le_bytes());
            let wider = region
                | bytes.fold(0, |all, (spread, byte)| all | spread[usize::from(byte)]) & free;
            if wider == region {
                return region;
            }
            region = wider;
        }
    }
}
