//! Cells and the steps between them, for `reachable`, `distance` and `route`.

use smallvec::SmallVec;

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
    /// The cells that one step leads to, and where those of each cell begin.
    ways: Vec<u32>,
    firsts: Vec<u32>,
}

impl Terrain {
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
            ways: Vec::new(),
            firsts: vec![0],
        };
        let (is_per_cell, mut tried) =
            (steps.len() > 0 && matches!(steps.get(0), Value::Seq(_)), 0);
        for at in order {
            let own = (is_per_cell && at < steps.len()).then(|| steps.get(at));
            let own = if is_per_cell { own.as_ref().map(|it| &**it.as_seq()) } else { Some(steps) };
            tried = Some(tried + own.map_or(0, Seq::len) as u64)
                .filter(|&all| all <= limits::LOOP_STEPS)?;
            for (down, right) in own.into_iter().flat_map(Seq::iter).map(|step| step.cell()) {
                let to = listed[at].0.checked_add(down).zip(listed[at].1.checked_add(right));
                terrain.ways.extend(to.and_then(|to| terrain.number(to)).map(|to| to as u32));
            }
            terrain.firsts.push(terrain.ways.len() as u32);
        }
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

    /// A set of cells with all of them in it, one bit each.
    pub fn everywhere(&self) -> Vec<u64> {
        vec![u64::MAX; self.cells.len().div_ceil(64)]
    }

    fn ways_from(&self, number: usize) -> &[u32] {
        &self.ways[self.firsts[number] as usize..self.firsts[number + 1] as usize]
    }

    /// Takes out of `open` each cell that can be reached over its cells, nearest first. `visit` is told
    /// the cell, the one before it and its distance, and says whether to go on.
    #[inline]
    pub fn spread(
        &self,
        from: usize,
        open: &mut [u64],
        mut visit: impl FnMut(usize, usize, i64) -> bool,
    ) {
        let mut enter = |number: usize| {
            let (word, bit) = (&mut open[number / 64], 1 << (number % 64));
            std::mem::replace(word, *word & !bit) & bit != 0
        };
        if from >= self.cells.len() || !enter(from) || !visit(from, from, 0) {
            return;
        }
        let (mut queue, mut next) =
            (SmallVec::<[(u32, u32); 128]>::from_slice(&[(from as u32, 0)]), 0);
        while let Some(&(at, distance)) = queue.get(next) {
            next += 1;
            for &to in self.ways_from(at as usize).iter().filter(|&&to| enter(to as usize)) {
                if !visit(to as usize, at as usize, i64::from(distance) + 1) {
                    return;
                }
                queue.push((to, distance + 1));
            }
        }
    }

    /// The steps from one cell to each, or -1.
    pub fn distances(&self, from: usize) -> Vec<i64> {
        let mut distances = vec![-1; self.cells.len()];
        self.spread(from, &mut self.everywhere(), |to, _, distance| {
            distances[to] = distance;
            true
        });
        distances
    }

    /// The steps of a shortest walk.
    pub fn route(&self, from: Cell, to: Cell) -> Option<Vec<Cell>> {
        let (from, mut at, mut before) =
            (self.number(from)?, self.number(to)?, vec![None; self.cells.len()]);
        self.spread(from, &mut self.everywhere(), |to, earlier, _| {
            before[to] = Some(earlier);
            to != at
        });
        let mut steps = Vec::new();
        while at != from {
            let (later, earlier) = (self.cells[at], before[at]?);
            steps.push((later.0 - self.cells[earlier].0, later.1 - self.cells[earlier].1));
            at = earlier;
        }
        steps.reverse();
        Some(steps)
    }

    /// The same cells, with every step turned round.
    pub fn reversed(&self) -> Terrain {
        let each = (0..self.cells.len())
            .flat_map(|from| self.ways_from(from).iter().map(move |&to| (to, from as u32)));
        let mut pairs: Vec<_> = each.collect();
        pairs.sort_unstable();
        let firsts = (0..=self.cells.len() as u32)
            .map(|number| pairs.partition_point(|pair| pair.0 < number) as u32);
        let (firsts, ways) = (firsts.collect(), pairs.iter().map(|pair| pair.1).collect());
        Terrain { cells: self.cells.clone(), numbers: self.numbers.clone(), firsts, ways, ..*self }
    }
}
