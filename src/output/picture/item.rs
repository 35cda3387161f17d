//! One thing in a picture, in cells. Text and SVG are both made from these.

use std::collections::BTreeSet;

use indexmap::IndexMap;

use crate::model::display::{Color, Point};
use crate::spec::display::Figure;

/// A row and a column.
pub type Offset = [i64; 2];

#[derive(Debug, Clone)]
pub struct Item {
    pub panel: usize,
    /// Deeper items lie on top.
    pub depth: usize,
    pub figure: Figure,
    pub at: Point,
    pub to: Option<Point>,
    pub size: Option<Point>,
    /// If it covers several cells, where each is from `at`, row by row.
    pub cells: Vec<Offset>,
    pub text: String,
    /// What a terminal shows, if not the text or the figure's own sign. Empty hides it.
    pub glyph: Option<String>,
    pub color: Color,
    /// Whether the file chose the colour, so that a terminal has it too.
    pub is_colored: bool,
    /// Items of one depth and identity are the same piece, wherever they are. Others do not move.
    pub identity: Option<String>,
    pub walks: bool,
    pub is_stacked: bool,
}

impl Item {
    pub fn new(figure: Figure, at: Point, color: Color) -> Item {
        Item {
            panel: 0,
            depth: 0,
            figure,
            at,
            to: None,
            size: None,
            cells: Vec::new(),
            text: String::new(),
            glyph: None,
            color,
            is_colored: false,
            identity: None,
            walks: false,
            is_stacked: false,
        }
    }

    /// The sides that its cells do not share, clockwise, from corner to corner. A cell has the
    /// number of its top left corner.
    pub fn boundary(&self) -> Vec<[Offset; 2]> {
        let own = if self.cells.is_empty() { &[[0, 0]][..] } else { &self.cells };
        let sides = own.iter().flat_map(|&[row, col]| {
            let corners = [[row, col], [row, col + 1], [row + 1, col + 1], [row + 1, col]];
            let beyond = [[row - 1, col], [row, col + 1], [row + 1, col], [row, col - 1]];
            let outer = (0..4).filter(move |&side| own.binary_search(&beyond[side]).is_err());
            outer.map(move |side| [corners[side], corners[(side + 1) % 4]])
        });
        sides.collect()
    }
}

/// Makes one item of each run of neighbours that have one identity.
pub fn joined(items: Vec<Item>) -> Vec<Item> {
    let mut groups = IndexMap::<_, (Item, BTreeSet<Offset>)>::new();
    let mut all = Vec::new();
    for item in items {
        if item.to.is_some() || item.size.is_some() {
            all.push(item);
            continue;
        }
        let key =
            (item.identity.clone(), item.color, item.at.map(|it| (it - it.floor()).to_bits()));
        let cell = item.at.map(|it| it.floor() as i64);
        groups.entry(key).or_insert((item, BTreeSet::new())).1.insert(cell);
    }
    for (sample, mut left) in groups.into_values() {
        while let Some(first) = left.pop_first() {
            let (mut cells, mut next) = (vec![first], 0);
            while let Some(&[row, col]) = cells.get(next) {
                let near = [[row - 1, col], [row, col - 1], [row, col + 1], [row + 1, col]];
                cells.extend(near.into_iter().filter(|cell| left.remove(cell)));
                next += 1;
            }
            cells.sort_unstable();
            all.push(Item {
                at: [0, 1]
                    .map(|axis| first[axis] as f64 + sample.at[axis] - sample.at[axis].floor()),
                cells: cells.iter().map(|cell| [cell[0] - first[0], cell[1] - first[1]]).collect(),
                ..sample.clone()
            });
        }
    }
    all
}
