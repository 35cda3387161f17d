//! A path, or the positions in one state, drawn on the map that they lie on.

use std::collections::HashMap;

use anstyle::Style;
use unicode_width::UnicodeWidthStr;

use super::color::{CHANGED, FAINT, Painter, on_color};
use crate::solver::{Backdrop, Outcome, Scenery, State, Value};
use crate::source::wording::printable;

/// A map with a longer side than this is scaled down.
const LONGEST_SIDE: usize = 120;
const ARROWS: [[&str; 3]; 3] = [["↖", "↑", "↗"], ["←", "•", "→"], ["↙", "↓", "↘"]];

/// What is drawn over the map, by row and column after scaling.
type Marks = HashMap<(usize, usize), (Style, String)>;

fn scale(ground: &Backdrop) -> usize {
    let (rows, cols) = ground.grid.size();
    rows.max(cols).div_ceil(LONGEST_SIDE)
}

fn place(cell: &Value, ground: &Backdrop) -> Option<(usize, usize)> {
    let &Value::Cell(row, col) = cell else { return None };
    Some((row as usize / scale(ground), col as usize / scale(ground)))
}

/// `None` unless the puzzle is a walk across a map.
pub fn path(outcome: &Outcome, painter: Painter) -> Option<Vec<String>> {
    let ground = outcome.scenery.ground.as_ref()?;
    let walker = ground.walker?;
    let mut path: Vec<_> =
        outcome.states().filter_map(|state| place(state.iter().nth(walker)?.1, ground)).collect();
    path.dedup();
    let heading = |from: usize, to: usize| (to.cmp(&from) as i8 + 1) as usize;
    let arrows = path.windows(2).map(|pair| {
        (pair[0], ARROWS[heading(pair[0].0, pair[1].0)][heading(pair[0].1, pair[1].1)])
    });
    let marks = arrows.chain([(*path.first()?, "S"), (*path.last()?, "G")]);
    let marks = marks.map(|(at, mark)| (at, (CHANGED, mark.to_owned()))).collect();
    Some(draw(ground, &outcome.scenery, &marks, painter))
}

/// Each variable that holds positions is its glyph, or else its initial.
pub fn positions(scenery: &Scenery, state: &State, painter: Painter) -> Option<Vec<String>> {
    let (ground, mut marks) = (scenery.ground.as_ref()?, Marks::new());
    for (name, value) in state.iter() {
        let look = scenery.display.looks.get(name).cloned().unwrap_or_default();
        let initial = || printable(&name.chars().take(1).collect::<String>()).to_uppercase();
        let mark = (look.color.map_or(CHANGED, on_color), look.glyph.unwrap_or_else(initial));
        let places = value
            .rows()
            .into_iter()
            .flatten()
            .flat_map(Value::members)
            .filter_map(|cell| place(cell, ground));
        marks.extend(places.map(|at| (at, mark.clone())));
    }
    Some(draw(ground, scenery, &marks, painter))
}

fn draw(ground: &Backdrop, scenery: &Scenery, marks: &Marks, painter: Painter) -> Vec<String> {
    let ((rows, cols), scale) = (ground.grid.size(), scale(ground));
    let terrain = |row: usize, col: usize| {
        let value = ground.block((row, col), scale).swap_remove(0).0;
        let look = scenery.display.looks.get(&value).cloned().unwrap_or_default();
        (
            look.color.map_or(FAINT, on_color),
            look.glyph.unwrap_or_else(|| printable(ground.glyph(&value)).into_owned()),
        )
    };
    let cell = |row, col| marks.get(&(row, col)).cloned().unwrap_or_else(|| terrain(row, col));
    let cells: Vec<Vec<_>> = (0..rows.div_ceil(scale))
        .map(|row| (0..cols.div_ceil(scale)).map(|col| cell(row, col)).collect())
        .collect();
    let width = cells.iter().flatten().map(|(_, glyph)| glyph.width()).max().unwrap_or(1);
    let padded = |(style, glyph): &(Style, String)| {
        painter.paint(*style, &(" ".repeat(1 + width - glyph.width()) + glyph))
    };
    let mut lines: Vec<String> = cells.iter().map(|row| row.iter().map(padded).collect()).collect();
    if scale > 1 {
        lines.push(format!(" (one cell here is {scale} by {scale} of the map's {rows} by {cols})"));
    }
    lines
}
