//! The distance to the goal from every combination of some coordinates, by breadth-first search.
//!
//! A move takes a whole row to another. So each thread fills rows of its own, from the last layer's
//! bits in a few others, and its work stays in the cache.

use std::sync::Mutex;

use super::classes::after;
use super::pattern::{BLOCK, Indexing, Packing, UNREACHED};
use crate::heuristics::builder::Builder;
use crate::reactions::bitboard::ones;
use crate::search::Status;
use crate::search::memory::Budget;
use crate::search::pages::Pages;
use crate::search::threads::{on_threads, shared_chunks};
use crate::task::table::{Large, Table};

/// Entries that a thread takes at a time.
const CHUNK: usize = 1 << 20;
/// With two bits, about one entry in so many may be no further than the base.
const SHARE_WITHIN_BASE: u64 = 32;

/// The entries at one distance.
struct Layer {
    bits: Pages<u64>,
    /// How many each row has.
    counts: Vec<u32>,
}

/// What a move, and then a symmetry, does to the values of each column.
struct Carriage {
    after: [Vec<u16>; 2],
    before: [Vec<u16>; 2],
}

struct Sweep<'a> {
    indexing: &'a Indexing,
    packing: Packing,
    /// By move, and then by symmetry.
    carriages: Vec<Vec<Carriage>>,
    /// For one value of the outer column, and for all.
    blocks_in_line: usize,
    blocks_in_row: usize,
}

/// A row of the last layer into which a move leads.
struct Target<'a> {
    bits: &'a [u64],
    count: u32,
    carriage: &'a Carriage,
}

pub fn table(indexing: &Indexing, builder: &Builder) -> Result<Table, Status> {
    let (sweep, rows) = (Sweep::new(indexing), indexing.stored_rows());
    let (packing, blocks) = (sweep.packing, rows * sweep.blocks_in_row);
    let bytes = blocks * (packing.block_bytes() + 2 * size_of::<u64>()) + 16 * rows;
    Budget::new(builder.resources.stop.limits.memory).claim(bytes)?;
    builder.has_held(bytes as u64);
    let width = indexing.shape.columns.iter().map(|it| it.len as u32).product();
    let len = rows as u64 * u64::from(width);
    builder.expect(len);

    let mut table = match packing {
        Packing::Bytes => Large::zeroed(blocks * BLOCK, 1)?,
        Packing::TwoBits => Large::zeroed(2 * blocks + 1, size_of::<u64>())?,
    };
    let new_layer = || -> Result<_, Status> {
        Ok(Layer { bits: Pages::zeroed(blocks)?.with_huge_pages(), counts: vec![0; rows] })
    };
    let (mut last, mut next, mut unreached) = (new_layer()?, new_layer()?, vec![width; rows]);
    for some in table.bytes.chunks_mut(CHUNK) {
        some.fill(UNREACHED);
        builder.advance(0)?;
    }
    packing.write(&mut table.bytes, 1, 0);
    (last.bits[0], last.counts[0], unreached[0]) = (1, 1, width - 1);

    let (mut sizes, mut base) = (vec![1u64], None);
    while let (Some(&size @ 1..), distance) = (sizes.last(), sizes.len()) {
        let expected = size.saturating_mul(size) / sizes[distance.saturating_sub(2)];
        if sizes.iter().sum::<u64>() + expected > len / SHARE_WITHIN_BASE || distance > 250 {
            base.get_or_insert(distance - 1);
        }
        let entry = match packing {
            Packing::Bytes => distance.min(usize::from(UNREACHED) - 1),
            Packing::TwoBits => base.map_or(0, |base| distance - base),
        };
        if packing == Packing::TwoBits && entry == 3 {
            break;
        }
        let rows = (&mut table.bytes[..blocks * packing.block_bytes()], &mut unreached[..]);
        sizes.push(sweep.fill_layer(rows, &last, &mut next, entry as u8, builder)?);
        std::mem::swap(&mut last, &mut next);
    }
    if packing == Packing::TwoBits {
        table.set(2 * blocks, base.unwrap_or(0) as u64);
    }
    builder.advance(len - sizes.iter().sum::<u64>())?;
    Ok(table.into())
}

/// Both take the bytes from a block's first on, and have a bit for each of its entries.
impl Packing {
    #[inline(always)]
    fn unreached(self, block: &[u8]) -> u64 {
        match self {
            Packing::Bytes => {
                let each = block[..BLOCK].iter().enumerate();
                each.fold(0, |bits, (at, &entry)| bits | u64::from(entry == UNREACHED) << at)
            }
            Packing::TwoBits => {
                let [low, high]: [u64; 2] = bytemuck::pod_read_unaligned(&block[..BLOCK / 4]);
                low & high
            }
        }
    }

    /// The entries must be unreached.
    #[inline(always)]
    fn write(self, block: &mut [u8], entries: u64, value: u8) {
        match self {
            Packing::Bytes => ones(entries).for_each(|at| block[at] = value),
            Packing::TwoBits => {
                let block = &mut block[..BLOCK / 4];
                let planes: [u64; 2] = bytemuck::pod_read_unaligned(block);
                let cleared = |plane: usize| if value >> plane & 1 == 0 { entries } else { 0 };
                let planes = [0, 1].map(|plane| planes[plane] & !cleared(plane));
                block.copy_from_slice(bytemuck::bytes_of(&planes));
            }
        }
    }
}

impl<'a> Sweep<'a> {
    fn new(indexing: &'a Indexing) -> Self {
        let shape = &indexing.shape;
        let carriage = |by: usize, symmetry: usize| {
            let after = [0, 1].map(|at| {
                let moved =
                    (0..shape.columns[at].len).map(|it| shape.columns[at].after(it as u16, by));
                Vec::from_iter(moved.map(|value| indexing.image(at, value, symmetry)))
            });
            let before = after.each_ref().map(|after| {
                let mut before = vec![0; after.len()];
                after
                    .iter()
                    .enumerate()
                    .for_each(|(from, &to)| before[usize::from(to)] = from as u16);
                before
            });
            Carriage { after, before }
        };
        let of_move = |by| (0..shape.symmetries.len()).map(|it| carriage(by, it)).collect();
        let (carriages, blocks_in_line) =
            ((0..shape.symmetries[0].len()).map(of_move).collect(), indexing.stride / BLOCK);
        let blocks_in_row = blocks_in_line * shape.columns[0].len;
        Sweep { indexing, packing: shape.packing, carriages, blocks_in_line, blocks_in_row }
    }

    /// Finds the entries from which a move leads into the `last` layer, and says how many they are.
    fn fill_layer(
        &self,
        (table, unreached): (&mut [u8], &mut [u32]),
        last: &Layer,
        next: &mut Layer,
        entry: u8,
        builder: &Builder,
    ) -> Result<u64, Status> {
        let (block_bytes, at_once) =
            (self.packing.block_bytes(), CHUNK.div_ceil(self.blocks_in_row * BLOCK));
        let threads = builder.resources.threads.min(unreached.len().div_ceil(at_once));
        let rows = table.chunks_mut(self.blocks_in_row * block_bytes);
        let rows = rows.zip(next.bits.chunks_mut(self.blocks_in_row));
        let rows = Mutex::new(rows.zip(next.counts.iter_mut().zip(unreached)).enumerate());
        let work = |_| {
            let mut total = 0;
            for taken in shared_chunks(&rows, at_once) {
                let before = total;
                for (row, ((entries, bits), (count, unreached))) in taken {
                    if std::mem::take(count) > 0 {
                        bits.fill(0);
                    }
                    if *unreached == 0 || !self.mark(row, last, (entries, *unreached), bits) {
                        continue;
                    }
                    let blocks = entries.chunks_exact_mut(block_bytes).zip(bits);
                    for (block, new) in blocks.filter(|it| *it.1 != 0) {
                        *new &= self.packing.unreached(block);
                        self.packing.write(block, *new, entry);
                        *count += new.count_ones();
                    }
                    (*unreached, total) = (*unreached - *count, total + u64::from(*count));
                }
                builder.advance(total - before)?;
            }
            Ok(total)
        };
        on_threads(threads, work)?.into_iter().sum()
    }

    /// Sets the bits of a row's entries from which a move leads into the `last` layer, or at least
    /// of those that are unreached. It says whether there may be any.
    fn mark(&self, row: usize, last: &Layer, own: (&[u8], u32), bits: &mut [u64]) -> bool {
        let Indexing { shape, classes, .. } = self.indexing;
        let row = classes.as_ref().map_or(row, |it| it.representatives[row] as usize);
        let targets = self.carriages.iter().enumerate().map(|(by, carriages)| {
            let (class, symmetry) = self.indexing.class(after(&shape.rows, row, by));
            let bits = &last.bits[class * self.blocks_in_row..][..self.blocks_in_row];
            Target { bits, count: last.counts[class], carriage: &carriages[symmetry] }
        });
        let targets: Vec<_> = targets.filter(|it| it.count > 0).collect();
        let (moves, arrivals) =
            (targets.len() as u64, targets.iter().map(|it| u64::from(it.count)).sum::<u64>());
        if arrivals == 0 {
            return false;
        }
        // Once few are left, or the layer is dense, each finds its way in after a few tries.
        let tries = (moves * (BLOCK * bits.len()) as u64 / arrivals).min(moves);
        match 2 * u64::from(own.1) * tries < arrivals {
            true => self.mark_unreached(&targets, own.0, bits),
            false => targets.iter().for_each(|it| self.mark_arrivals(it, bits)),
        }
        true
    }

    fn mark_arrivals(&self, target: &Target, bits: &mut [u64]) {
        let [outer, inner] = &target.carriage.before;
        for (line, &own) in target.bits.chunks_exact(self.blocks_in_line).zip(outer) {
            let own = &mut bits[usize::from(own) * self.blocks_in_line..][..self.blocks_in_line];
            for (&word, inner) in line.iter().zip(inner.chunks(BLOCK)) {
                for from in ones(word).map(|at| usize::from(inner[at])) {
                    own[from / BLOCK] |= 1 << (from % BLOCK);
                }
            }
        }
    }

    fn mark_unreached(&self, targets: &[Target], entries: &[u8], bits: &mut [u64]) {
        let (block_bytes, len) = (self.packing.block_bytes(), self.indexing.shape.columns[1].len);
        let lines = entries.chunks_exact(self.blocks_in_line * block_bytes);
        let mut waiting = Vec::new();
        for (outer, (line, own)) in
            lines.zip(bits.chunks_exact_mut(self.blocks_in_line)).enumerate()
        {
            waiting.clear();
            for (number, block) in line.chunks_exact(block_bytes).enumerate() {
                let all = ones(self.packing.unreached(block)).map(|at| number * BLOCK + at);
                waiting.extend(all.filter(|&inner| inner < len));
            }
            for Target { bits, carriage: Carriage { after, .. }, .. } in targets {
                let theirs = &bits[usize::from(after[0][outer]) * self.blocks_in_line..];
                let mut kept = 0;
                for nth in 0..waiting.len() {
                    let (inner, to) = (waiting[nth], usize::from(after[1][waiting[nth]]));
                    let is_found = theirs[to / BLOCK] >> (to % BLOCK) & 1;
                    own[inner / BLOCK] |= is_found << (inner % BLOCK);
                    (waiting[kept], kept) = (inner, kept + 1 - is_found as usize);
                }
                waiting.truncate(kept);
            }
        }
    }
}
