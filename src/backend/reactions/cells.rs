//! The board as cells, as planes and as the packed state, kept in step, with a journal to go back by.

use super::compile::{Compiled, Presence, Stored};
use crate::reactions::pattern::Code;

pub struct Cells<'a> {
    pub compiled: &'a Compiled,
    /// Layer after layer: values, then marks, and then the rigid reactions that have set those.
    pub codes: Vec<Code>,
    pub planes: Vec<u64>,
    pub present: Presence,
    /// For each bit of that, the cells in its planes.
    counts: [u32; Presence::BITS as usize],
    pub packed: Vec<u64>,
    journal: Vec<Entry>,
    /// The packed state before each change to a variable that is not on the board.
    others: Vec<u64>,
    /// For each cell, the last comparison that has met it.
    met: Vec<u32>,
    comparisons: u32,
}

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
        let (count, words) = (compiled.cell_count, compiled.words);
        let mut cells = Cells {
            compiled,
            codes: compiled.first_cells.clone(),
            planes: vec![0; (2 * words + 1) * (compiled.plane_count + 1)],
            present: 0,
            counts: [0; _],
            packed: vec![0; compiled.other_bits.len()],
            journal: Vec::new(),
            others: Vec::new(),
            met: vec![0; 3 * compiled.first_cells.len()],
            comparisons: 0,
        };
        cells.codes.resize(3 * compiled.first_cells.len(), 0);
        for (at, &code) in compiled.first_cells.iter().enumerate() {
            cells.enter_planes(compiled.first_codes[at / count] + usize::from(code), at % count);
        }
        cells
    }

    /// It may be true of a plane that is empty.
    #[inline]
    pub fn may_have(&self, plane: u32) -> bool {
        self.counts[(plane % Presence::BITS) as usize] > 0
    }

    /// The words of a plane.
    #[inline]
    pub fn plane(&self, plane: u32) -> &[u64] {
        &self.planes[self.first_word(plane)..][..self.compiled.words]
    }

    #[inline]
    fn first_word(&self, plane: u32) -> usize {
        (2 * self.compiled.words + 1) * plane as usize + self.compiled.words
    }

    #[inline]
    pub fn get(&self, layer: usize, cell: usize) -> Code {
        self.codes[layer * self.compiled.cell_count + cell]
    }

    #[inline]
    pub fn set(&mut self, layer: usize, cell: usize, code: Code) {
        let old = self.get(layer, cell);
        if old != code {
            self.journal.push(Entry { cell: cell as u32, layer: layer as u16, old });
            self.replace(layer, cell, code);
        }
    }

    #[inline]
    fn enter_planes(&mut self, code: usize, cell: usize) {
        for &plane in &self.compiled.planes_of[code] {
            let (word, bit) = (self.first_word(plane) + cell / 64, plane % Presence::BITS);
            self.planes[word] |= 1 << (cell % 64);
            self.counts[bit as usize] += 1;
            self.present |= 1 << bit;
        }
    }

    fn replace(&mut self, layer: usize, cell: usize, code: Code) {
        let (compiled, at) = (self.compiled, layer * self.compiled.cell_count + cell);
        let old = std::mem::replace(&mut self.codes[at], code);
        let Some(&first) = compiled.first_codes.get(layer) else { return };
        for &plane in &compiled.planes_of[first + usize::from(old)] {
            let (word, bit) = (self.first_word(plane) + cell / 64, plane % Presence::BITS);
            self.planes[word] &= !(1 << (cell % 64));
            self.counts[bit as usize] -= 1;
            if self.counts[bit as usize] == 0 {
                self.present &= !(1 << bit);
            }
        }
        self.enter_planes(first + usize::from(code), cell);
        // A code that is not in a cell's list is gone by the end of the turn.
        if let Some(Some(Stored { field, listed, .. })) = compiled.stored.get(at) {
            field.write(
                &mut self.packed,
                listed.as_ref().map_or(code, |it| it[1][usize::from(code)]).into(),
            );
        }
    }

    /// Goes to another packed state.
    #[inline]
    pub fn enter(&mut self, state: &[u64]) {
        let (compiled, saved) = (self.compiled, self.others.len());
        for (word, &new) in state.iter().enumerate() {
            let mut changed = self.packed[word] ^ new;
            if changed == 0 {
                continue;
            } else if changed & compiled.other_bits[word] != 0 {
                if self.others.len() == saved {
                    self.others.extend_from_slice(&self.packed);
                }
                self.packed[word] ^= changed & compiled.other_bits[word];
                changed &= !compiled.other_bits[word];
            }
            let cells = &compiled.cells_in[word];
            while changed != 0 {
                let stored =
                    |at: u32| compiled.stored[at as usize].as_ref().expect("it is in a word");
                let at = cells[cells
                    .partition_point(|&it| stored(it).field.shift() <= changed.trailing_zeros())
                    - 1];
                let Stored { field, layer, listed } = stored(at);
                let held = field.read(state) as usize;
                let code = listed.as_ref().map_or(held as Code, |it| it[0][held]);
                self.set(*layer, at as usize - layer * compiled.cell_count, code);
                changed &= !(field.mask() << field.shift());
            }
        }
    }

    /// No earlier snapshot will be asked for.
    pub fn forget(&mut self) {
        self.journal.clear();
        self.others.clear();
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
        let words = self.packed.iter_mut().zip(&self.compiled.other_bits);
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
        let mut words =
            self.packed.iter().zip(&self.compiled.other_bits).zip(&self.others[snapshot.others..]);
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
