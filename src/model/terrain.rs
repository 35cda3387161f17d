//! Cells and the steps between them, for `reachable`, `distance` and `route`.

use super::graph::Graph;
use crate::lang::value::{Seq, Value};
use crate::source::limits;

pub type Cell = (i64, i64);

/// Cells are numbered row by row.
#[derive(Debug, PartialEq, Eq, Hash)]
pub struct Terrain {
    pub cells: Vec<Cell>,
    /// The first cell and the size of the rectangle around them.
    pub corner: Cell,
    pub size: Cell,
    /// For each cell of that rectangle, its number, or else the number of cells.
    pub numbers: Vec<u32>,
    pub graph: Graph,
}

impl Terrain {
    pub fn is_per_cell(steps: &Seq) -> bool {
        steps.len() > 0 && matches!(steps.get(0), Value::Seq(_))
    }

    /// `steps` is a list of directions, or has one such list for each of the `listed` cells.
    /// `None` if the cells lie too far apart, or have too many steps.
    pub fn new(listed: &[Cell], steps: &Seq) -> Option<Terrain> {
        let extent = |part: fn(&Cell) -> i64| {
            let (low, high) = (
                listed.iter().map(part).min().unwrap_or(0),
                listed.iter().map(part).max().unwrap_or(0),
            );
            Some((low, high.checked_sub(low)?.checked_add(1)?))
        };
        let ((top, rows), (left, cols)) = (extent(|cell| cell.0)?, extent(|cell| cell.1)?);
        let area = rows.checked_mul(cols).filter(|&area| area <= limits::LIST_ITEMS as i64)?;
        let mut order: Vec<_> = (0..listed.len()).collect();
        order.sort_by_key(|&at| listed[at]);
        order.dedup_by_key(|at| listed[*at]);
        let cells: Vec<_> = order.iter().map(|&at| listed[at]).collect();
        let mut numbers = vec![cells.len() as u32; area as usize];
        (0..).zip(&cells).for_each(|(number, (row, col))| {
            numbers[((row - top) * cols + (col - left)) as usize] = number
        });
        let mut terrain = Terrain {
            cells,
            corner: (top, left),
            size: (rows, cols),
            numbers,
            graph: Graph::new(0, Vec::new()),
        };
        let mut edges = Vec::new();
        let (is_per_cell, mut tried) = (Terrain::is_per_cell(steps), 0);
        for (from, at) in (0..).zip(order) {
            let own = (is_per_cell && at < steps.len()).then(|| steps.get(at));
            let own = if is_per_cell { own.as_ref().map(|it| &**it.as_seq()) } else { Some(steps) };
            tried = Some(tried + own.map_or(0, Seq::len) as u64)
                .filter(|&all| all <= limits::LOOP_STEPS)?;
            for (down, right) in own.into_iter().flat_map(Seq::iter).map(|step| step.cell()) {
                let to = listed[at].0.checked_add(down).zip(listed[at].1.checked_add(right));
                edges.extend(to.and_then(|to| terrain.number(to)).map(|to| (from, to as u32, 1)));
            }
        }
        terrain.graph = Graph::new(terrain.cells.len(), edges);
        Some(terrain)
    }

    pub fn number(&self, (row, col): Cell) -> Option<usize> {
        let within = |part: i64, first: i64, count: i64| {
            part.checked_sub(first).filter(|it| (0..count).contains(it))
        };
        let (row, col) =
            (within(row, self.corner.0, self.size.0)?, within(col, self.corner.1, self.size.1)?);
        Some(self.numbers[(row * self.size.1 + col) as usize] as usize)
            .filter(|&it| it < self.cells.len())
    }

    /// The steps of a shortest walk.
    pub fn route(&self, from: Cell, to: Cell) -> Option<Vec<Cell>> {
        let nodes = self.graph.route(self.number(from)?, self.number(to)?)?;
        let steps = nodes.windows(2).map(|pair| {
            let (earlier, later) = (self.cells[pair[0]], self.cells[pair[1]]);
            (later.0 - earlier.0, later.1 - earlier.1)
        });
        Some(steps.collect())
    }
}
