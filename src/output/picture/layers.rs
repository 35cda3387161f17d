//! A layer's marks, with their colours and texts filled in.

use indexmap::IndexMap;

use super::item::{Item, joined};
use super::palette::{self, FLOOR, INK, Palette, WALL};
use crate::model::display::{Display, Layer, Mark, Place};
use crate::source::wording::{printable, shortened};
use crate::spec::display::{Figure, Side};

/// More squares than this are merged by colour, and lose their text.
const MOST_SQUARES: usize = 2500;
const LONGEST_TEXT: usize = 80;

/// `number` counts the layers, and `end` is the row and the column past the last of the board.
pub fn items(
    display: &Display,
    number: usize,
    palette: &Palette,
    marks: Vec<Mark>,
    end: [f64; 2],
) -> Vec<Item> {
    use Figure::*;
    let layer @ Layer { figure, .. } = &display.layers[number];
    let shift = match layer.place {
        Place::Beside(Side::Right, _) => [0.0, end[1]],
        Place::Beside(Side::Below, _) => [end[0], 0.0],
        _ => [0.0; 2],
    };
    let item = |mark: Mark| {
        let value = mark.value.as_deref();
        let look = value.and_then(|it| display.looks.get(it)).filter(|_| *figure != Border);
        let color = mark.color.or(look.and_then(|it| it.color));
        let usual = match (figure, value) {
            (Border | Wall | Text | Arrow, _) => INK,
            (Line | Cup, _) | (Ring | Cross, None) => WALL,
            (_, Some(value)) => palette.color(value),
            (Square, None) => FLOOR,
            _ => palette::hue(number),
        };
        let sign = look
            .and_then(|it| it.glyph.clone())
            .or_else(|| value.map(|it| printable(&shortened(it, LONGEST_TEXT)).into_owned()));
        let is_ground = *figure == Square
            && sign.as_deref().is_some_and(|it| it == "#" || palette::is_floor(it));
        let sign = sign.filter(|_| *figure != Border);
        Item {
            to: mark.to,
            size: mark.size,
            glyph: mark.glyph.or(mark.text.clone().filter(|it| !it.is_empty())).or(sign.clone()),
            text: mark.text.or(sign.filter(|_| !is_ground)).unwrap_or_default(),
            is_colored: color.is_some(),
            identity: (!matches!(figure, Square | Upward | Downward | Text))
                .then(|| mark.value.unwrap_or_default()),
            walks: layer.walks,
            is_stacked: layer.stacks,
            ..Item::new(*figure, [0, 1].map(|it| mark.at[it] + shift[it]), color.unwrap_or(usual))
        }
    };
    let items: Vec<_> = marks.into_iter().map(item).collect();
    match figure {
        Block | Border => joined(items),
        Square if items.len() > MOST_SQUARES => merged(items),
        _ => items,
    }
}

fn merged(squares: Vec<Item>) -> Vec<Item> {
    let is_plain =
        |it: &Item| it.to.or(it.size).is_none() && it.at.iter().all(|it| it.fract() == 0.0);
    let (plain, mut others): (Vec<_>, Vec<_>) = squares.into_iter().partition(is_plain);
    let mut groups = IndexMap::new();
    for square in plain {
        let cell = square.at.map(|it| it as i64);
        let key = (square.color, square.glyph.clone());
        let group = Item { at: [0.0; 2], text: String::new(), ..square };
        groups.entry(key).or_insert(group).cells.push(cell);
    }
    groups.values_mut().for_each(|group| group.cells.sort_unstable());
    others.extend(groups.into_values());
    others
}
