//! The usual picture of a level: its layers, one over the other.

use indexmap::IndexMap;

use super::item::{Item, Offset};
use super::palette::{self, FLOOR, WALL};
use crate::model::display::{Color, Look, Sprite};
use crate::solver::{Scenery, State, Value};
use crate::spec::board::Shape;
use crate::spec::display::Figure;

/// More pieces of one kind are scenery: one shape has them all, and they do not glide.
const MOST_GLIDING: usize = 24;

fn size(scenery: &Scenery) -> [i64; 2] {
    let Shape::Grid(rows, cols) = scenery.variables[0].shape else {
        unreachable!("a layer is a grid")
    };
    [rows as i64, cols as i64]
}

/// What lies under all the layers.
pub fn floor(scenery: &Scenery) -> Item {
    let [rows, cols] = size(scenery);
    let cells = (0..rows).flat_map(|row| (0..cols).map(move |col| [row, col])).collect();
    Item { cells, ..Item::new(Figure::Square, [0.0; 2], FLOOR) }
}

/// The pieces of one layer.
pub fn items(scenery: &Scenery, layer: usize, state: &State) -> Vec<Item> {
    let (cols, mut places) = (size(scenery)[1], IndexMap::<&str, Vec<Offset>>::new());
    let cells =
        state.iter().nth(layer).into_iter().flat_map(|it| it.1.rows().into_iter().flatten());
    for (at, cell) in (0..).zip(cells).filter(|it| Some(it.1) != scenery.blanks[layer].as_ref()) {
        if let Value::Symbol(name) = cell {
            places.entry(name).or_default().push([at / cols, at % cols]);
        }
    }
    let each = places.into_iter().flat_map(|(name, places)| {
        let look = scenery.display.looks.get(name).cloned().unwrap_or_default();
        match &look.sprite {
            Some(sprite) if places.len() > MOST_GLIDING => pixels(sprite, [0, 0], &places, None),
            Some(sprite) => {
                places.iter().flat_map(|&at| pixels(sprite, at, &[[0, 0]], Some(name))).collect()
            }
            None => places.iter().map(|&at| plain(scenery, (layer, name), &look, at)).collect(),
        }
    });
    each.collect()
}

/// An item for each colour of a sprite, which is drawn at each of the `places` from the `first`.
fn pixels(sprite: &Sprite, first: Offset, places: &[Offset], identity: Option<&str>) -> Vec<Item> {
    let (sides, mut by_color) = (
        [sprite.len(), sprite[0].len()].map(|it| it as i64),
        IndexMap::<Color, Vec<Offset>>::new(),
    );
    for (row, colors) in (0..).zip(sprite) {
        for (col, color) in (0..).zip(colors).filter_map(|(col, color)| Some((col, (*color)?))) {
            by_color
                .entry(color)
                .or_default()
                .extend(places.iter().map(|at| [at[0] * sides[0] + row, at[1] * sides[1] + col]));
        }
    }
    let size = sides.map(|it| 1.0 / it as f64);
    let at = [0, 1].map(|axis| first[axis] as f64 - 0.5 + size[axis] / 2.0);
    let item = |(nth, (color, mut cells)): (usize, (Color, Vec<Offset>))| {
        cells.sort_unstable();
        let identity = identity.map(|name| format!("{name} {nth}"));
        Item {
            size: Some(size),
            cells,
            glyph: Some(String::new()),
            identity,
            ..Item::new(Figure::Square, at, color)
        }
    };
    by_color.into_iter().enumerate().map(item).collect()
}

/// Walls fill their cells, the top layer has tiles, and the layers below it rings that show round those.
fn plain(scenery: &Scenery, (layer, name): (usize, &str), look: &Look, at: Offset) -> Item {
    let display = &scenery.display;
    let sign = look.glyph.clone().unwrap_or_else(|| scenery.sign_of(layer, name));
    let is_wall = sign == "#" || name == "wall";
    let (figure, size) = match layer + 1 == display.layer_count {
        _ if is_wall => (Figure::Square, None),
        true => (Figure::Tile, Some([0.8; 2])),
        false => (Figure::Ring, Some([1.55; 2])),
    };
    let number = scenery.symbols.find(name).map_or(0, |it| it.0 as usize);
    let usual = if is_wall { WALL } else { palette::named(name).unwrap_or(palette::hue(number)) };
    let initial = || {
        look.glyph
            .clone()
            .unwrap_or_else(|| name.chars().take(1).flat_map(char::to_uppercase).collect())
    };
    Item {
        size,
        text: if figure == Figure::Tile { initial() } else { String::new() },
        glyph: Some(sign),
        is_colored: look.color.is_some(),
        identity: (!is_wall).then(|| name.to_owned()),
        ..Item::new(figure, at.map(|it| it as f64), look.color.unwrap_or(usual))
    }
}
