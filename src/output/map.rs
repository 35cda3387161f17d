//! A path drawn on the map that it crosses.

use std::collections::HashMap;

use unicode_width::UnicodeWidthStr;

use super::{CHANGED, FAINT, Painter};
use crate::run::{MapView, Outcome, Value};
use crate::source::wording::printable;

/// A map with a longer side than this is scaled down.
const LONGEST_SIDE: usize = 120;
const ARROWS: [[&str; 3]; 3] = [["↖", "↑", "↗"], ["←", "•", "→"], ["↙", "↓", "↘"]];

pub fn draw(outcome: &Outcome, view: &MapView, painter: Painter) -> Vec<String> {
    let MapView { map, symbols } = view;
    let (rows, cols) = map.grid.size();
    let scale = rows.max(cols).div_ceil(LONGEST_SIDE);
    let states = [&outcome.start].into_iter().chain(outcome.steps.iter().map(|step| &step.state));
    let mut path: Vec<_> = states
        .filter_map(|state| match state.iter().nth(map.walker)?.1 {
            &Value::Cell(row, col) => Some((row as usize / scale, col as usize / scale)),
            _ => None,
        })
        .collect();
    path.dedup();
    let heading = |from: usize, to: usize| (to.cmp(&from) as i8 + 1) as usize;
    let arrows = path.windows(2).map(|pair| {
        (pair[0], ARROWS[heading(pair[0].0, pair[1].0)][heading(pair[0].1, pair[1].1)])
    });
    let ends = path
        .first()
        .zip(path.last())
        .into_iter()
        .flat_map(|(&first, &last)| [(first, "S"), (last, "G")]);
    let marks: HashMap<_, _> = arrows.chain(ends).collect();

    let ground = |row: usize, col: usize| {
        let cell = map.grid.get(row * scale * cols + col * scale);
        let drawn =
            map.glyphs.iter().find(|(value, _)| *value == cell).map(|(_, glyph)| glyph.clone());
        printable(&drawn.unwrap_or_else(|| symbols.show(&cell, &map.ty))).into_owned()
    };
    let places = |row| (0..cols.div_ceil(scale)).map(move |col| (row, col));
    let width =
        (0..rows.div_ceil(scale)).flat_map(places).map(|(row, col)| ground(row, col).width()).max();
    let cell = |(row, col)| {
        let (style, glyph) = marks
            .get(&(row, col))
            .map_or_else(|| (FAINT, ground(row, col)), |&mark| (CHANGED, mark.into()));
        " ".repeat(1 + width.unwrap_or(1).saturating_sub(glyph.width()))
            + &painter.paint(style, &glyph)
    };
    let mut lines: Vec<String> =
        (0..rows.div_ceil(scale)).map(|row| places(row).map(cell).collect()).collect();
    if scale > 1 {
        lines.push(format!(" (one cell here is {scale} by {scale} of the map's {rows} by {cols})"));
    }
    lines
}
