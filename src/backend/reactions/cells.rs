//! The board as cells, as planes and as the packed state, kept in step, with a journal to go back by.

use super::compiled::{Compiled, Planes, Presence, first_word};
use super::packing::Stored;
use crate::reactions::bitboard::ones;
use crate::reactions::pattern::Code;

pub struct Cells<'a> {
    pub compiled: &'a Compiled,
    /// Layer after layer: values, then marks, and then the rigid reactions that have set those.
    pub codes: Vec<Code>,
    pub planes: Vec<u64>,
    pub present: Presence,
    /// The planes that may differ from those of the state whose moves are being played.
    pub changed: Presence,
    pub packed: Vec<u64>,
    journal: Vec<Entry>,
    /// The packed state before each change to a variable that is not on the board.
    others: Vec<u64>,
    /// For each cell, the last comparison that has met it.
    met: Vec<u32>,
    comparisons: u32,
    base: Base,
}

/// The state whose moves are being played.
#[derive(Default)]
struct Base {
    present: Presence,
    /// The codes, the planes and the packed state, if moves change so much that copying is quicker than the journal.
    copy: Option<(Vec<Code>, Vec<u64>, Vec<u64>)>,
    /// A running mean of the journal's entries after a move.
    changes: usize,
}

/// So many bytes are copied in the time that one entry of the journal is undone.
const BYTES_PER_ENTRY: usize = 300;

#[derive(Clone, Copy)]
struct Entry {
    cell: u32,
    layer: u16,
    old: Code,
}

#[derive(Clone, Copy)]
pub struct Snapshot {
    journal: usize,
    others: usize,
}

impl<'a> Cells<'a> {
    pub fn new(compiled: &'a Compiled) -> Self {
        let (count, first_cells) = (compiled.cell_count, &compiled.packing.first_cells);
        let mut cells = Cells {
            compiled,
            codes: first_cells.clone(),
            planes: vec![0; first_word(compiled.words, compiled.plane_count + 2)],
            present: 0,
            changed: Presence::MAX,
            packed: vec![0; compiled.packing.other_bits.len()],
            journal: Vec::new(),
            others: Vec::new(),
            met: vec![0; 3 * first_cells.len()],
            comparisons: 0,
            base: Base::default(),
        };
        cells.codes.resize(if compiled.has_rigid { 3 } else { 2 } * first_cells.len(), 0);
        for (at, &code) in first_cells.iter().enumerate() {
            cells.flip(
                &compiled.planes_of[compiled.first_codes[at / count] + usize::from(code)],
                at % count,
            );
        }
        cells
    }

    /// The words of a plane.
    #[inline]
    pub fn plane(&self, plane: usize) -> &[u64] {
        &self.planes[first_word(self.compiled.words, plane)..][..self.compiled.words]
    }

    /// Clears the bits of the planes that have become empty. Nothing else does, since that would be dearer.
    pub fn review_presence(&mut self) {
        self.present &= !self.changed;
        for (first, half) in [(0, self.changed as u64), (64, (self.changed >> 64) as u64)] {
            for bit in ones(half).map(|it| first + it) {
                let mut planes = (bit..self.compiled.plane_count).step_by(Presence::BITS as usize);
                let is_used =
                    planes.any(|it| self.plane(it).iter().fold(0, |all, it| all | it) != 0);
                self.present |= Presence::from(is_used) << bit;
            }
        }
    }

    /// Whether any of these planes may have changed since a snapshot.
    #[inline]
    pub fn has_touched(&self, planes: Presence, snapshot: Snapshot) -> bool {
        self.journal[snapshot.journal..].iter().any(|&Entry { cell, layer, old }| {
            let codes = [old, self.get(layer.into(), cell as usize)];
            let first = self.compiled.first_codes.get(usize::from(layer));
            first.is_some_and(|first| {
                codes
                    .iter()
                    .any(|&it| self.compiled.planes_of[first + usize::from(it)].bits & planes != 0)
            })
        })
    }

    #[inline]
    pub fn get(&self, layer: usize, cell: usize) -> Code {
        self.codes[layer * self.compiled.cell_count + cell]
    }

    #[inline(always)]
    pub fn set(&mut self, layer: usize, cell: usize, code: Code) {
        let old = self.get(layer, cell);
        if old != code {
            self.change(Entry { cell: cell as u32, layer: layer as u16, old }, code);
        }
    }

    #[inline(never)]
    fn change(&mut self, entry: Entry, code: Code) {
        self.journal.push(entry);
        self.replace(entry.layer.into(), entry.cell as usize, code);
    }

    #[inline(always)]
    fn flip(&mut self, planes: &Planes, cell: usize) {
        if planes.bits == 0 {
            return;
        }
        let (word, bit) = (cell / 64, 1 << (cell % 64));
        planes.first.iter().for_each(|&it| self.planes[it as usize + word] ^= bit);
        planes.others.iter().for_each(|&it| self.planes[it as usize + word] ^= bit);
    }

    #[inline(always)]
    fn replace(&mut self, layer: usize, cell: usize, code: Code) {
        let (compiled, at) = (self.compiled, layer * self.compiled.cell_count + cell);
        let old = std::mem::replace(&mut self.codes[at], code);
        let Some(&first) = compiled.first_codes.get(layer) else { return };
        let [left, entered] = [old, code].map(|it| &compiled.planes_of[first + usize::from(it)]);
        self.flip(left, cell);
        self.flip(entered, cell);
        self.present |= entered.bits;
        self.changed |= left.bits | entered.bits;
        if let Some(Stored { field, values, .. }) = compiled.packing.stored.get(at) {
            let value = u64::from(compiled.packing.lists[*values as usize + usize::from(code)]);
            field.write(&mut self.packed, value & field.mask());
        }
    }

    /// Goes to another packed state.
    #[inline]
    pub fn enter(&mut self, state: &[u64]) {
        let (packing, saved) = (&self.compiled.packing, self.others.len());
        for (word, &new) in state.iter().enumerate() {
            let mut changed = self.packed[word] ^ new;
            if changed == 0 {
                continue;
            } else if changed & packing.other_bits[word] != 0 {
                if self.others.len() == saved {
                    self.others.extend_from_slice(&self.packed);
                }
                self.packed[word] ^= changed & packing.other_bits[word];
                changed &= !packing.other_bits[word];
            }
            while changed != 0 {
                let (layer, cell) = packing.owners[64 * word + changed.trailing_zeros() as usize];
                let (layer, cell) = (layer as usize, cell as usize);
                let Stored { field, codes, .. } =
                    packing.stored[layer * self.compiled.cell_count + cell];
                self.set(layer, cell, packing.lists[codes as usize + field.read(state) as usize]);
                changed &= !(field.mask() << field.shift());
            }
        }
    }

    /// Enters the state whose moves are to be played.
    pub fn begin(&mut self, state: &[u64]) {
        self.enter(state);
        self.journal.clear();
        self.others.clear();
        self.review_presence();
        (self.base.present, self.changed) = (self.present, 0);
        if BYTES_PER_ENTRY * self.base.changes
            > size_of_val(&self.codes[..]) + size_of_val(&self.planes[..])
        {
            let (codes, planes, packed) = self.base.copy.get_or_insert_default();
            codes.clone_from(&self.codes);
            planes.clone_from(&self.planes);
            packed.clone_from(&self.packed);
        } else {
            self.base.copy = None;
        }
    }

    /// Goes back to that state, from one that has no marks either.
    #[inline]
    pub fn take_back(&mut self) {
        self.base.changes = (3 * self.base.changes + self.journal.len()) / 4;
        if let Some((codes, planes, packed)) =
            self.base.copy.as_ref().filter(|_| self.journal.len() > 4)
        {
            self.codes.copy_from_slice(codes);
            self.planes.copy_from_slice(planes);
            self.packed.copy_from_slice(packed);
            self.journal.clear();
            self.others.clear();
        }
        let layer_count = self.compiled.board.layers.len();
        while let Some(Entry { cell, layer, old }) = self.journal.pop() {
            if usize::from(layer) < layer_count {
                self.replace(layer.into(), cell as usize, old);
            }
        }
        self.restore(Snapshot { journal: 0, others: 0 });
        (self.present, self.changed) = (self.base.present, 0);
    }

    pub fn journal_len(&self) -> usize {
        self.journal.len() + self.others.len()
    }

    #[inline]
    pub fn snapshot(&self) -> Snapshot {
        Snapshot { journal: self.journal.len(), others: self.others.len() }
    }

    #[inline]
    pub fn restore(&mut self, snapshot: Snapshot) {
        while self.journal.len() > snapshot.journal
            && let Some(Entry { cell, layer, old }) = self.journal.pop()
        {
            self.replace(layer.into(), cell as usize, old);
        }
        let words = self.packed.iter_mut().zip(&self.compiled.packing.other_bits);
        for ((word, bits), old) in words.zip(&self.others[snapshot.others..]) {
            *word ^= (*word ^ old) & bits;
        }
        self.others.truncate(snapshot.others);
    }

    #[inline]
    pub fn differs(&mut self, snapshot: Snapshot) -> bool {
        if let Some(first) = self.journal.get(snapshot.journal)
            && self.get(first.layer.into(), first.cell as usize) != first.old
        {
            return true;
        }
        self.journal_len() > snapshot.journal + snapshot.others && self.differs_anywhere(snapshot)
    }

    /// The first entry for each cell says what it held.
    fn differs_anywhere(&mut self, snapshot: Snapshot) -> bool {
        self.comparisons = self.comparisons.checked_add(1).unwrap_or_else(|| {
            self.met.fill(0);
            1
        });
        let mut words = self
            .packed
            .iter()
            .zip(&self.compiled.packing.other_bits)
            .zip(&self.others[snapshot.others..]);
        words.any(|((word, bits), old)| (word ^ old) & bits != 0)
            || self.journal[snapshot.journal..].iter().any(|entry| {
                let at = usize::from(entry.layer) * self.compiled.cell_count + entry.cell as usize;
                std::mem::replace(&mut self.met[at], self.comparisons) != self.comparisons
                    && self.codes[at] != entry.old
            })
    }

    /// The cells of these `layers` that have been written since the state was entered.
    pub fn written(&self, layers: std::ops::Range<usize>) -> impl Iterator<Item = (usize, usize)> {
        let each = self.journal.iter().map(|it| (usize::from(it.layer), it.cell as usize));
        each.filter(move |it| layers.contains(&it.0))
    }
}
