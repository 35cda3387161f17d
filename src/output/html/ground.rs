//! A map, as the page's scripts want it.

use indexmap::IndexSet;
use serde_json::{Value as Json, json};

use crate::lang::value::Value;
use crate::solver::Backdrop;

/// A map with a longer side than this is scaled down.
const LONGEST_SIDE: usize = 1024;

/// `visited` are cells that something stands on, and `footprints` those that were expanded.
pub fn describe(
    ground: &Backdrop,
    visited: impl Iterator<Item = (i64, i64)>,
    footprints: &[(i64, i64)],
) -> Json {
    let (height, width) = ground.grid.size();
    let scale = height.max(width).div_ceil(LONGEST_SIDE);
    let (rows, cols) = (height.div_ceil(scale), width.div_ceil(scale));
    let (mut values, mut runs) = (IndexSet::new(), Vec::<[usize; 2]>::new());
    for position in 0..rows * cols {
        let index = values
            .insert_full(ground.value(position / cols * scale * width + position % cols * scale))
            .0;
        match runs.last_mut() {
            Some([last, length]) if *last == index => *length += 1,
            _ => runs.push([index, 1]),
        }
    }
    let under =
        |(row, col)| ground.grid.position(&Value::Cell(row, col)).map(|at| ground.value(at));
    let walked: IndexSet<_> = visited.chain(footprints.iter().copied()).filter_map(under).collect();
    let terrain = values.iter().map(|value| json!({"value": value, "glyph": ground.glyph(value), "isWalked": walked.contains(value)}));
    // Only the first visit to a cell is shown, with the number of its expansion.
    let mut seen = vec![false; rows * cols];
    let shaded = footprints.iter().enumerate().filter_map(|(turn, &(row, col))| {
        let position = row as usize / scale * cols + col as usize / scale;
        (!std::mem::replace(seen.get_mut(position)?, true)).then_some([position, turn])
    });
    json!({
        "rows": rows, "cols": cols, "scale": scale,
        "terrain": terrain.collect::<Vec<_>>(), "runs": runs, "expanded": shaded.collect::<Vec<_>>(),
    })
}
