//! The constant grid that a state's positions lie on.

use std::sync::Arc;

use indexmap::IndexMap;

use crate::lang::types::Type;
use crate::lang::value::{Items, Seq, Symbols, Value};
use crate::model::domain::Domain;
use crate::model::{Model, Variable};

/// Positions that range further than this over no map are shown only as numbers.
const LONGEST_BARE_SIDE: usize = 64;

#[derive(Debug, Clone)]
pub struct Backdrop {
    pub grid: Arc<Seq>,
    /// The variable that crosses it, if the state has just one position.
    pub walker: Option<usize>,
    symbols: Arc<Symbols>,
    /// How the file draws the values that its legend renames.
    glyphs: IndexMap<String, String>,
}

/// The rows and columns of the least grid that has all of a variable's values.
fn extent(variable: &Variable) -> Option<(usize, usize)> {
    if let Some((universe, _)) = &variable.sets {
        let past = |(row, col): (i64, i64)| {
            Some((usize::try_from(row).ok()? + 1, usize::try_from(col).ok()? + 1))
        };
        let mut ends = universe.iter().map(|cell| past(cell.cell()));
        return ends
            .try_fold((1, 1), |all, end| end.map(|end| (end.0.max(all.0), end.1.max(all.1))));
    }
    let Domain::Cells(area) = &variable.domain else { return None };
    let end = |first: i64, count: u64| usize::try_from(u64::try_from(first).ok()? + count).ok();
    end(area.top, area.rows).zip(end(area.left, area.cols))
}

impl Backdrop {
    /// Whether a variable holds cells of a map.
    pub fn has_positions(variable: &Variable) -> bool {
        *variable.sets.as_ref().map_or(&variable.ty, |(_, ty)| ty).of_cell() == Type::Cell
    }

    /// The map, or a grid param of the right size, or else bare cells.
    pub fn of(model: &Model) -> Option<Backdrop> {
        let ground = |grid: &Arc<Seq>, walker, glyphs| Backdrop {
            grid: Arc::clone(grid),
            walker,
            symbols: Arc::clone(&model.symbols),
            glyphs,
        };
        if let Some(map) = &model.map {
            let glyphs = map
                .glyphs
                .iter()
                .rev()
                .map(|(value, glyph)| (model.symbols.show(value, &map.ty), glyph.clone()));
            return Some(ground(&map.grid, Some(map.walker), glyphs.collect()));
        }
        let extents = model.variables.iter().filter(|it| Backdrop::has_positions(it)).map(extent);
        let extents = extents.collect::<Option<Vec<_>>>()?.into_iter();
        let (rows, cols) = extents.reduce(|a, b| (a.0.max(b.0), a.1.max(b.1)))?;
        let param = model.params.iter().find_map(|param| match param {
            Some(Value::Seq(grid))
                if grid.cols.is_some_and(|it| it >= cols) && grid.size().0 >= rows =>
            {
                Some(grid)
            }
            _ => None,
        });
        let has_board = model.variables.iter().any(|it| matches!(it.ty, Type::Grid(_)));
        match param {
            Some(grid) => Some(ground(grid, None, IndexMap::new())),
            None if has_board || rows.max(cols) > LONGEST_BARE_SIDE => None,
            None => {
                let mut symbols = Symbols::default();
                let items = Items::Values(vec![Value::Symbol(symbols.intern("·")); rows * cols]);
                Some(Backdrop {
                    symbols: symbols.into(),
                    ..ground(&Arc::new(Seq { items, cols: Some(cols) }), None, IndexMap::new())
                })
            }
        }
    }

    /// A cell's value, as it prints.
    pub fn value(&self, position: usize) -> String {
        self.symbols.show(&self.grid.get(position), &Type::Int)
    }

    /// The values in a square block of cells, each with its count, the commonest first.
    pub fn block(&self, (row, col): (usize, usize), side: usize) -> Vec<(String, usize)> {
        let ((rows, cols), mut counts) = (self.grid.size(), Vec::<(Value, usize)>::new());
        for row in row * side..rows.min((row + 1) * side) {
            for col in col * side..cols.min((col + 1) * side) {
                let value = self.grid.get(row * cols + col);
                match counts.iter_mut().find(|it| it.0 == value) {
                    Some((_, count)) => *count += 1,
                    None => counts.push((value, 1)),
                }
            }
        }
        counts.sort_by_key(|it| std::cmp::Reverse(it.1));
        Vec::from_iter(counts.iter().map(|(it, count)| (self.symbols.show(it, &Type::Int), *count)))
    }

    pub fn glyph<'a>(&'a self, value: &'a str) -> &'a str {
        self.glyphs.get(value).map_or(value, String::as_str)
    }
}
