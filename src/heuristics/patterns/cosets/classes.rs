//! Rows that a symmetry takes to one another form a *class*, and a table stores one row for each.

use super::coordinate::Coordinate;
use crate::search::memory::OutOfMemory;
use crate::task::operations::Binary;
use crate::task::table::{Large, Table};
use crate::task::term::{Term, Terms};

/// The low bits of an entry for a row are the number of a symmetry.
const SYMMETRY_BITS: u32 = 6;
pub const MOST_ROWS: usize = 1 << 22;

/// The image of each move.
pub type Symmetry = Vec<u8>;

pub struct Classes {
    /// For each row: its class, above the symmetry that takes it to the class's representative.
    pub of_row: Vec<u32>,
    pub representatives: Vec<u32>,
    /// For each of the two column coordinates, each value and each symmetry: the image.
    images: [Vec<u16>; 2],
    symmetry_count: usize,
    /// The same for terms.
    tables: (Table, [Table; 2]),
}

/// The value of some coordinates after a move. The first is the most significant.
pub fn after(coordinates: &[Coordinate], mut value: usize, by: usize) -> usize {
    let (mut moved, mut stride) = (0, 1);
    for coordinate in coordinates.iter().rev() {
        moved += stride * usize::from(coordinate.after((value % coordinate.len) as u16, by));
        (value, stride) = (value / coordinate.len, stride * coordinate.len);
    }
    moved
}

fn table<T: bytemuck::Pod>(entries: &[T]) -> Result<Table, OutOfMemory> {
    let mut table = Large::zeroed(entries.len(), size_of::<T>())?;
    table.bytes.copy_from_slice(bytemuck::cast_slice(entries));
    Ok(table.into())
}

/// A way from the goal to each value of some coordinates that has one.
struct SpanningTree<'a> {
    coordinates: &'a [Coordinate],
    len: usize,
    /// A value, and the move by which it is reached from an earlier one.
    edges: Vec<(u32, u8, u32)>,
}

impl<'a> SpanningTree<'a> {
    fn new(coordinates: &'a [Coordinate], moves: usize) -> Self {
        let len = coordinates.iter().map(|it| it.len).product();
        let (mut edges, mut is_seen) = (Vec::with_capacity(len), vec![false; len]);
        let (mut from, mut done) = (Some(0), 0);
        is_seen[0] = true;
        while let Some(value) = from.filter(|_| edges.len() + 1 < len) {
            for by in 0..moves {
                let to = after(coordinates, value as usize, by);
                if !std::mem::replace(&mut is_seen[to], true) {
                    edges.push((to as u32, by as u8, value));
                }
            }
            (from, done) = (edges.get(done).map(|it| it.0), done + 1);
        }
        SpanningTree { coordinates, len, edges }
    }

    /// The image of a value is where the images of its moves lead.
    fn images(&self, symmetry: &Symmetry) -> Vec<u32> {
        let mut images = vec![0; self.len];
        for &(to, by, from) in &self.edges {
            let by = usize::from(symmetry[usize::from(by)]);
            images[to as usize] =
                after(self.coordinates, images[from as usize] as usize, by) as u32;
        }
        images
    }
}

impl Classes {
    /// The first symmetry is the identity. Each must keep the `rows` as a whole, and each column.
    pub fn new(
        rows: &[Coordinate],
        columns: &[Coordinate; 2],
        symmetries: &[Symmetry],
    ) -> Result<Classes, OutOfMemory> {
        let moves = symmetries[0].len();
        let tree = SpanningTree::new(rows, moves);
        // Each row goes to its least image. Those that no moves reach are all as one.
        let mut least: Vec<_> = (0..tree.len as u32).map(|row| row << SYMMETRY_BITS).collect();
        let mut is_reached = vec![false; tree.len];
        tree.edges.iter().for_each(|edge| is_reached[edge.0 as usize] = true);
        for (number, symmetry) in (0..).zip(symmetries).skip(1) {
            for (least, image) in least.iter_mut().zip(tree.images(symmetry)) {
                *least = (image << SYMMETRY_BITS | number).min(*least);
            }
        }
        let mut unreached = (1..tree.len).filter(|&row| !is_reached[row]).peekable();
        if let Some(&first) = unreached.peek() {
            unreached.for_each(|row| least[row] = (first as u32) << SYMMETRY_BITS);
        }

        let (mut class_of, mut representatives) = (vec![None; tree.len], Vec::new());
        for entry in &mut least {
            let (row, symmetry) = Classes::unpack(*entry);
            let class = *class_of[row].get_or_insert_with(|| {
                representatives.push(row as u32);
                representatives.len() as u32 - 1
            });
            *entry = class << SYMMETRY_BITS | symmetry as u32;
        }
        let images: [Vec<u16>; 2] = columns.each_ref().map(|column| {
            let tree = SpanningTree::new(std::slice::from_ref(column), moves);
            let all: Vec<_> = symmetries.iter().map(|it| tree.images(it)).collect();
            (0..column.len).flat_map(|value| all.iter().map(move |it| it[value] as u16)).collect()
        });
        let tables = (table(&least)?, [table(&images[0])?, table(&images[1])?]);
        Ok(Classes {
            of_row: least,
            representatives,
            images,
            symmetry_count: symmetries.len(),
            tables,
        })
    }

    #[inline(always)]
    pub fn image(&self, column: usize, value: u16, symmetry: usize) -> u16 {
        self.images[column][usize::from(value) * self.symmetry_count + symmetry]
    }

    pub fn image_term(
        &self,
        terms: &mut Terms,
        column: usize,
        value: Term,
        symmetry: Term,
    ) -> Term {
        let first = terms.with(Binary::Mul, value, self.symmetry_count as i64);
        let index = terms.add(first, symmetry);
        terms.look_up_in(&self.tables.1[column], index)
    }

    /// The class and the symmetry of a row.
    pub fn term(&self, terms: &mut Terms, row: Term) -> (Term, Term) {
        let entry = terms.look_up_in(&self.tables.0, row);
        let class = terms.with(Binary::ShrUnsigned, entry, SYMMETRY_BITS.into());
        (class, terms.with(Binary::And, entry, (1 << SYMMETRY_BITS) - 1))
    }

    /// The class and the symmetry in an entry of [`Self::of_row`].
    #[inline(always)]
    pub fn unpack(entry: u32) -> (usize, usize) {
        ((entry >> SYMMETRY_BITS) as usize, (entry % (1 << SYMMETRY_BITS)) as usize)
    }
}
