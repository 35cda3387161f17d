//! Where the packed state has the cells of the board.

use crate::reactions::pattern::{Board, Code};
use crate::task::layout::{Field, Layout, Place};

pub struct Packing {
    /// By cell, layer after layer.
    pub stored: Vec<Stored>,
    /// The code in each cell, in a state whose words are all zero.
    pub first_cells: Vec<Code>,
    /// By bit of the state, its layer and cell.
    pub owners: Vec<(u32, u32)>,
    /// By word, the bits that belong to other variables.
    pub other_bits: Vec<u64>,
    /// Pairs of lists: what a field holds for each code, and the code for each value of a field.
    pub lists: Vec<Code>,
}

/// A cell that needs no field has one of no bits.
pub struct Stored {
    pub field: Field,
    /// Where its two lists begin.
    pub values: u32,
    pub codes: u32,
}

impl Packing {
    pub fn new(board: &Board, layout: &Layout) -> Packing {
        let most_codes = board.layers.iter().map(|it| it.code_count).max().unwrap_or(0);
        let (zeros, mut starts) = (vec![0; layout.width()], foldhash::HashMap::default());
        let mut packing = Packing {
            stored: Vec::new(),
            first_cells: Vec::new(),
            owners: vec![(0, 0); 64 * layout.width()],
            other_bits: vec![u64::MAX; layout.width()],
            lists: (0..most_codes).map(|it| it as Code).collect(),
        };
        for (layer, own) in (0..).zip(&board.layers) {
            for (cell, slot) in (0..).zip(own.first_slot..own.first_slot + board.cell_count()) {
                let (field, (values, codes)) = match layout.places[slot] {
                    Place::Implied(_) => (Field { offset: 0, bits: 0 }, (0, 0)),
                    Place::Stored(field) => (field, (0, 0)),
                    Place::Listed(field, list) => {
                        let add = || packing.add_lists(&layout.lists[list], own.code_count);
                        (field, *starts.entry((list, own.code_count)).or_insert_with(add))
                    }
                };
                packing.owners[field.offset as usize..][..field.bits as usize].fill((layer, cell));
                field.write(&mut packing.other_bits, 0);
                packing.stored.push(Stored { field, values, codes });
                packing.first_cells.push(layout.code(&zeros, slot) as Code);
            }
        }
        packing
    }

    /// A code that is not listed is gone by the end of a turn, so any value will do for it.
    fn add_lists(&mut self, codes: &[u64], code_count: usize) -> (u32, u32) {
        let first = self.lists.len();
        self.lists.resize(first + code_count, 0);
        (0..).zip(codes).for_each(|(value, &code)| self.lists[first + code as usize] = value);
        self.lists.extend(codes.iter().map(|&it| it as Code));
        (first as u32, (first + code_count) as u32)
    }
}
