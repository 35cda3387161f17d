//! The usual picture of a variable that no layer draws.

use super::item::{Item, joined};
use super::palette::{self, ACCENT, FLOOR, Palette, SLOT, WALL};
use crate::model::Variable;
use crate::model::display::Look;
use crate::solver::{Scenery, State, Value};
use crate::source::wording::printable;
use crate::spec::board::Shape;
use crate::spec::display::Figure;

/// A longer list is wrapped.
const LONGEST_ROW: usize = 24;
/// The colours of a variable with more values than this go by those that it starts with.
const MOST_LISTED_VALUES: u64 = 64;

fn own(state: &State, variable: usize) -> impl Iterator<Item = &Value> {
    state.iter().nth(variable).into_iter().flat_map(|(_, value)| value.rows().into_iter().flatten())
}

/// A set counts as its members.
fn cells(state: &State, variable: usize) -> impl Iterator<Item = &Value> {
    own(state, variable).flat_map(Value::members)
}

/// A list or a grid as tiles, or a single value as one.
pub struct Board {
    pub variable: usize,
    pub panel: usize,
    cols: usize,
    /// The rows of a slice, after which one is left empty.
    slice_rows: usize,
    palette: Palette,
    /// Whether its values move about, and do not just change.
    has_pieces: bool,
}

impl Board {
    pub fn new(scenery: &Scenery, variable: usize, panel: usize, states: &[&State]) -> Board {
        let (declared, blank) = (&scenery.variables[variable], &scenery.blanks[variable]);
        let ty = declared.ty.of_cell();
        let values: Vec<_> = match declared.domain.code_count() {
            _ if let Some((universe, sets)) = &declared.sets => {
                let ty = if sets.is_set() { sets.of_cell() } else { sets.of_cell().of_cell() };
                universe.iter().map(|it| Value::new(&it, ty, &scenery.symbols)).collect()
            }
            ..=MOST_LISTED_VALUES => {
                declared.domain.values(ty).map(|it| Value::new(&it, ty, &scenery.symbols)).collect()
            }
            _ => cells(states[0], variable).cloned().collect(),
        };
        let shown = values.iter().filter(|it| Some(*it) != blank.as_ref()).map(Value::to_string);
        let palette = Palette::of(shown.filter(|it| !scenery.display.walls.contains(it)));
        let sorted = |state| {
            let mut values: Vec<_> = cells(state, variable).map(Value::to_string).collect();
            values.sort_unstable();
            values
        };
        let is_conserved =
            || states.iter().take(16).all(|state| sorted(state) == sorted(states[0]));
        let has_layers = panel == 0 && !scenery.display.layers.is_empty();
        let cols = match declared.shape {
            _ if declared.sets.is_some() => usize::MAX,
            Shape::Grid(_, cols) => cols,
            Shape::List(length) if length > LONGEST_ROW && !has_layers => length.isqrt().max(16),
            _ => usize::MAX,
        };
        let has_pieces = blank.is_some()
            || declared.padding.is_some()
            || (!matches!(palette, Palette::Switches) && is_conserved());
        let slice_rows = if declared.depth > 1 {
            declared.shape.cell_count() / cols / declared.depth
        } else {
            usize::MAX
        };
        Board { variable, panel, cols, slice_rows, palette, has_pieces }
    }

    fn place(&self, position: usize) -> [i64; 2] {
        let row = position / self.cols;
        [(row + row / self.slice_rows) as i64, (position % self.cols) as i64]
    }

    /// The places for its tiles.
    pub fn slots(&self, scenery: &Scenery) -> Option<Item> {
        let Variable { shape, ref sets, .. } = scenery.variables[self.variable];
        let blank = scenery.blanks[self.variable].as_ref();
        (sets.is_none() && shape != Shape::Scalar && shape.cell_count() > 0).then(|| Item {
            panel: self.panel,
            cells: (0..shape.cell_count()).map(|position| self.place(position)).collect(),
            glyph: blank.map(|blank| scenery.glyph(self.variable, blank)),
            ..Item::new(Figure::Tile, [0.0; 2], SLOT)
        })
    }

    pub fn items(&self, scenery: &Scenery, state: &State) -> Vec<Item> {
        let Variable { shape, ref sets, .. } = scenery.variables[self.variable];
        let is_scalar = shape == Shape::Scalar && sets.is_none();
        let slides = scenery.display.sliding.contains(&self.variable);
        let tile = |(place, cell): ([i64; 2], &Value)| {
            let (look, value) = (scenery.look(cell), cell.to_string());
            let is_blank = Some(cell) == scenery.blanks[self.variable].as_ref();
            let is_wall = value == "#" || (slides && scenery.display.walls.contains(&value));
            let (figure, usual) = match () {
                _ if is_scalar => (Figure::Tile, palette::named(&value).unwrap_or(FLOOR)),
                _ if is_blank => look.map(|_| (Figure::Tile, SLOT))?,
                _ if is_wall => (Figure::Square, WALL),
                _ => {
                    (if slides { Figure::Block } else { Figure::Tile }, self.palette.color(&value))
                }
            };
            let (Look { glyph, color, .. }, sign) =
                (look.cloned().unwrap_or_default(), scenery.glyph(self.variable, cell));
            let is_mute = glyph.is_none() && !is_scalar && (is_wall || is_blank);
            let moves = self.has_pieces && !(is_wall || is_blank || is_scalar);
            let at = place.map(|it| it as f64);
            Some(Item {
                panel: self.panel,
                size: is_scalar
                    .then(|| [0.8, (0.4 + 0.25 * sign.chars().count() as f64).clamp(1.2, 8.0)]),
                text: if is_mute { String::new() } else { sign.clone() },
                glyph: Some(sign),
                is_colored: color.is_some(),
                identity: moves.then_some(value),
                ..Item::new(figure, at, color.unwrap_or(usual))
            })
        };
        // Each set is a row of its members.
        let rows = state.iter().nth(self.variable).into_iter().flat_map(|it| it.1.rows());
        let cells = rows.enumerate().flat_map(|(row, cells)| (row * shape.width()..).zip(cells));
        let placed = cells.flat_map(|(position, cell)| {
            let place = move |col| {
                if sets.is_some() { [position as i64, col] } else { self.place(position) }
            };
            (0..).map(place).zip(cell.members())
        });
        let tiles = placed.filter_map(tile);
        let (blocks, mut others): (_, Vec<_>) = tiles.partition(|it| it.figure == Figure::Block);
        others.extend(joined(blocks));
        others
    }
}

/// A token for each position in these variables. Those that the rules tell apart look different.
pub fn tokens(scenery: &Scenery, variables: &[usize], state: &State) -> Vec<Item> {
    let name = |variable: usize| &*scenery.variables[variable].name.text;
    let is_set = |variable: usize| scenery.variables[variable].sets.is_some();
    let is_alone = variables.iter().flat_map(|&it| cells(state, it)).count() == 1
        && !variables.iter().any(|&it| is_set(it));
    let mut items = Vec::new();
    for (order, &variable) in variables.iter().enumerate() {
        let look = scenery.display.looks.get(name(variable)).cloned().unwrap_or_default();
        let initial = |variable| {
            name(variable).chars().take(1).flat_map(char::to_uppercase).collect::<String>()
        };
        let is_shared =
            variables.iter().any(|&it| it != variable && initial(it) == initial(variable));
        // The members of a set are alike.
        let is_scalar = scenery.variables[variable].shape == Shape::Scalar || is_set(variable);
        for (index, cell) in cells(state, variable).enumerate() {
            let &Value::Cell(row, col) = cell else { continue };
            let (index, figure) =
                if is_set(variable) { (0, Figure::Tile) } else { (index, Figure::Circle) };
            let mut sign =
                if is_scalar || variables.len() > 1 { initial(variable) } else { String::new() };
            sign.extend(is_shared.then(|| (order + 1).to_string()));
            sign.extend((!is_scalar).then(|| index.to_string()));
            let sign = look.glyph.clone().unwrap_or_else(|| printable(&sign).into_owned());
            let usual = match variables.len() {
                _ if is_alone => ACCENT,
                1 => palette::hue(index),
                _ => palette::hue(order),
            };
            let color = look.color.or_else(|| palette::named(name(variable))).unwrap_or(usual);
            items.push(Item {
                text: if is_alone && look.glyph.is_none() { String::new() } else { sign.clone() },
                glyph: Some(sign),
                is_colored: look.color.is_some(),
                identity: Some(format!("{variable} {index}")),
                walks: is_alone,
                ..Item::new(figure, [row as f64, col as f64], color)
            });
        }
    }
    items
}
