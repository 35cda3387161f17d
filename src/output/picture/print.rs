//! A picture for paper: black on white, with grey only where the file chose a colour between.

use super::item::Item;
use super::scene::Picture;
use super::shape::{Bounds, Shape, UNIT, hex};
use super::svg::{arrange, element};
use crate::model::display::Color;
use crate::model::eval::Evaluated;
use crate::solver::State;
use crate::spec::display::Figure;

const BLACK: &str = "#000";
const WHITE: &str = "#fff";
/// In units, of which a cell has 100: the lines of a grid, and round a piece.
const GRID_LINE: i64 = 2;
const OUTLINE: i64 = 4;

fn lightness([red, green, blue]: Color) -> f64 {
    (0.299 * f64::from(red) + 0.587 * f64::from(green) + 0.114 * f64::from(blue)) / 255.0
}

fn printed(item: &Item) -> Shape {
    let (shape, light) = (Shape::of(item), lightness(item.color));
    let grey = hex([(255.0 * light.max(0.75)) as u8; 3]);
    if shape.fill == "none" {
        // A pale line that the file chose, such as a thermometer, lies under the numbers.
        let stroke = if item.is_colored && light > 0.6 { grey } else { BLACK.to_owned() };
        return Shape { stroke, ink: BLACK.to_owned(), ..shape };
    }
    let (fill, ink) = match light {
        ..0.45 => (BLACK.to_owned(), WHITE),
        0.45..0.9 if item.is_colored || item.text.is_empty() => (grey, BLACK),
        _ => (WHITE.to_owned(), BLACK),
    };
    let width = if item.figure == Figure::Square { GRID_LINE } else { OUTLINE };
    Shape { fill, ink: ink.to_owned(), stroke: BLACK.to_owned(), width, ..shape }
}

/// An SVG element, and its width and height in cells.
pub fn for_print(picture: &mut Picture, state: &State) -> Evaluated<(String, [f64; 2])> {
    let own = picture.items(state)?;
    let mut shapes = Vec::from_iter(picture.fixed.iter().chain(&own).map(printed));
    shapes.sort_by_key(|it| it.depth);
    let mut bounds = vec![Bounds::NONE; picture.titles.len()];
    shapes.iter().for_each(|it| bounds[it.panel] = bounds[it.panel].union(it.bounds));
    let (shifts, [across, down]) =
        arrange(picture, &Vec::from_iter(bounds.into_iter().map(Bounds::view)));
    let body = String::from_iter(shapes.iter().map(|it| {
        format!(
            "<g transform=\"translate({} {})\">{}</g>",
            shifts[it.panel][0],
            shifts[it.panel][1],
            element(it)
        )
    }));
    Ok((
        format!("<svg viewBox=\"0 0 {across} {down}\">{body}</svg>"),
        [across, down].map(|it| it as f64 / UNIT),
    ))
}
