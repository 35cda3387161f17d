//! Which items a state has, and in which panels.

use indexmap::{IndexMap, IndexSet};

use super::item::Item;
use super::palette::{ACCENT, LIT, Palette, SLOT};
use super::variables::{Board, tokens};
use super::{layers, level, terrain};
use crate::model;
use crate::model::display::{Layer, Mark, Place};
use crate::model::eval::{Evaluated, Evaluator, Memo};
use crate::solver::{Backdrop, Scenery, State, Value};
use crate::source::wording::printable;
use crate::source::{Code, Diagnostic};
use crate::spec::MOVES_LEFT;
use crate::spec::board::Shape;
use crate::spec::display::Figure;

/// What a cell is to a step of reasoning. A cell that is several things is shown as the last.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Highlight {
    Scope,
    Clue,
    Found,
}

/// Draws the states of one puzzle alike.
pub struct Picture<'a> {
    scenery: &'a Scenery,
    /// The title of each panel. The layers are in the first.
    pub titles: Vec<Option<String>>,
    /// What is the same in every state.
    pub fixed: Vec<Item>,
    /// How many cells of a large map are drawn as one.
    pub scale: usize,
    /// The depth from which items lie on the ground, and are not part of it.
    pub surface: usize,
    boards: Vec<Board>,
    /// The variables whose positions are tokens in the first panel.
    positions: Vec<usize>,
    /// For each layer.
    palettes: Vec<Palette>,
    /// The row and the column past the last of the first panel, clues apart.
    end: [f64; 2],
    constants: Memo,
    /// What the moves so far have left behind.
    pub trail: Vec<Item>,
    /// In a fill-in puzzle, the places of the texts that the start has. Others are set apart from those.
    givens: Option<IndexSet<[u64; 2]>>,
}

fn evaluator<'a>(
    scenery: &'a Scenery,
    state: &'a model::State,
    memo: &'a mut Memo,
) -> Evaluator<'a> {
    Evaluator::new(&scenery.symbols, state, memo).until(&scenery.stop)
}

impl<'a> Picture<'a> {
    /// Walls and colours are guessed from the `states`, which begin with the start, and from the
    /// cells that a search has `expanded`.
    pub fn new(
        scenery: &'a Scenery,
        states: &[&State],
        expanded: &[(i64, i64)],
    ) -> Evaluated<Picture<'a>> {
        let mut picture = Picture::without_layers(scenery, states, expanded);
        let (layers, values) = (&scenery.display.layers, picture.values(states[0])?);
        let mut evaluator = evaluator(scenery, &values, &mut picture.constants);
        // The start may have no move that leaves a layer behind, so that may fault there.
        let marks_of = |layer: &Layer| match layer.marks(&mut evaluator) {
            Err(_) if layer.left_by.is_some() => Ok(Vec::new()),
            marks => marks,
        };
        let marks = layers.iter().map(marks_of).collect::<Evaluated<Vec<_>>>()?;
        let palette =
            |marks: &Vec<_>| Palette::of(marks.iter().filter_map(|it: &Mark| it.value.clone()));
        picture.palettes = marks.iter().map(palette).collect();

        let placed = layers.iter().zip(&marks).filter(|(it, _)| matches!(it.place, Place::At(_)));
        let usual = picture.fixed.iter().filter(|it| it.panel == 0).flat_map(|item| {
            let cells = item.cells.iter().map(|cell| cell.map(|it| it as f64));
            cells.chain([item.at])
        });
        picture.end = (placed.flat_map(|(_, marks)| marks).map(|mark| mark.at).chain(usual))
            .fold([0.0f64; 2], |end, at| [0, 1].map(|axis| end[axis].max(at[axis] + 1.0)));
        for (number, marks) in marks.into_iter().enumerate().filter(|it| layers[it.0].is_constant) {
            let items = picture.layer(number, marks);
            picture.fixed.extend(items);
        }
        if scenery.variables.iter().any(|it| it.unknown.is_some()) {
            let texts =
                picture.items(states[0])?.into_iter().filter(|it| it.figure == Figure::Text);
            picture.givens = Some(
                texts.filter(|it| !it.text.is_empty()).map(|it| it.at.map(f64::to_bits)).collect(),
            );
        }
        Ok(picture)
    }

    fn without_layers(scenery: &'a Scenery, states: &[&State], expanded: &[(i64, i64)]) -> Self {
        let (display, variables) = (&scenery.display, &scenery.variables);
        let (mut positions, mut others): (Vec<_>, Vec<_>) = (0..variables.len())
            .filter(|&it| !display.drawn.contains(&it) && !scenery.is_hidden(it))
            .filter(|&it| !scenery.is_scored || variables[it].name.text != MOVES_LEFT)
            .partition(|&it| Backdrop::has_positions(&variables[it]));
        let has_level = display.layer_count > 0;
        let has_layers = !display.layers.is_empty() || has_level;
        let is_list = |&it: &usize| matches!(variables[it].shape, Shape::List(_));
        let is_grid = |&it: &usize| {
            variables[it].sets.is_none() && matches!(variables[it].shape, Shape::Grid(..))
        };
        let is_decorated =
            has_layers && !has_level && display.drawn.is_empty() && positions.is_empty();
        let main = (others.iter().position(is_grid).filter(|_| !has_level))
            .or_else(|| others.iter().position(is_list).filter(|_| is_decorated))
            .map(|at| others.remove(at));
        let map = scenery
            .ground
            .as_ref()
            .filter(|_| main.is_none() && !has_level && !positions.is_empty());
        let has_first = has_layers || main.is_some() || map.is_some();
        if !has_first {
            others.append(&mut positions);
            others.sort_unstable();
        }

        let name = |it: usize| Some(printable(&variables[it].name.text).into_owned());
        let is_named = |&it: &usize| has_first || others.len() > 1 || !is_list(&it);
        let first =
            has_first.then(|| main.filter(|_| !has_layers && !others.is_empty()).and_then(name));
        let titles =
            first.into_iter().chain(others.iter().map(|it| name(*it).filter(|_| is_named(it))));
        let panels =
            main.map(|it| (0, it)).into_iter().chain((has_first.into()..).zip(others.clone()));
        let boards: Vec<_> =
            panels.map(|(panel, it)| Board::new(scenery, it, panel, states)).collect();
        let mut fixed: Vec<_> = boards.iter().filter_map(|board| board.slots(scenery)).collect();
        fixed.extend(has_level.then(|| level::floor(scenery)));
        if let Some(map) = map {
            let values = states.iter().flat_map(|state| state.iter()).flat_map(|it| it.1.rows());
            let cells = values.flatten().filter_map(|value| match *value {
                Value::Cell(row, col) => Some((row, col)),
                _ => None,
            });
            let visited: IndexSet<_> = cells.chain(expanded.iter().copied()).collect();
            fixed.extend(terrain::items(map, display, &visited));
        }
        Picture {
            scenery,
            titles: titles.collect(),
            fixed,
            scale: map.map_or(1, terrain::scale),
            surface: 1 + display.layers.iter().take_while(|it| it.is_constant).count(),
            boards,
            positions,
            palettes: Vec::new(),
            end: [0.0; 2],
            constants: Memo::default(),
            trail: Vec::new(),
            givens: None,
        }
    }

    fn values(&self, state: &State) -> Evaluated<crate::model::State> {
        let values = self.scenery.values(state);
        values.ok_or_else(|| Diagnostic::new(Code::Usage, "this is not a state of this puzzle"))
    }

    /// The usual pieces lie on the constant layers that come first, and under all the others.
    fn layer(&self, number: usize, marks: Vec<Mark>) -> Vec<Item> {
        let (display, palette) = (&self.scenery.display, &self.palettes[number]);
        let depth =
            if number + 1 < self.surface { number + 1 } else { number + 3 + display.layer_count };
        self.placed(layers::items(display, number, palette, marks, self.end), depth)
    }

    fn placed(&self, mut items: Vec<Item>, depth: usize) -> Vec<Item> {
        use Figure::*;
        // On a large map, a token of one cell would be too small to see.
        let least = self.end[0].max(self.end[1]) / 40.0;
        for item in &mut items {
            item.depth = depth;
            let is_token = matches!(item.figure, Circle | Ring | Diamond | Triangle | Star | Cross);
            if least > 2.0 && is_token && item.size.or(item.to).is_none() {
                item.size = Some([least; 2]);
            }
        }
        items
    }

    /// The items of a state, beside the fixed ones.
    pub fn items(&mut self, state: &State) -> Evaluated<Vec<Item>> {
        let (scenery, values) = (self.scenery, self.values(state)?);
        let tiles = self.boards.iter().flat_map(|board| board.items(scenery, state)).collect();
        let mut items = self.placed(tiles, self.surface);
        let count = scenery.display.layer_count;
        for layer in (0..count).filter(|it| !scenery.display.drawn.contains(it)) {
            items.extend(self.placed(level::items(scenery, layer, state), self.surface + layer));
        }
        items
            .extend(self.placed(tokens(scenery, &self.positions, state), self.surface + count + 1));
        for (number, layer) in scenery.display.layers.iter().enumerate() {
            if !layer.is_constant && layer.left_by.is_none() {
                let marks = layer.marks(&mut evaluator(scenery, &values, &mut self.constants))?;
                items.extend(self.layer(number, marks));
            }
        }
        for item in items.iter_mut().filter(|it| it.figure == Figure::Text && !it.is_colored) {
            if self.givens.as_ref().is_some_and(|all| !all.contains(&item.at.map(f64::to_bits))) {
                item.color = ACCENT;
            }
        }
        items.extend_from_slice(&self.trail);
        Ok(items)
    }

    /// Adds to the trail what the move of this name leaves behind.
    pub fn follow(&mut self, before: &State, name: &str) -> Evaluated<()> {
        let scenery = self.scenery;
        for (number, layer) in scenery.display.layers.iter().enumerate() {
            if layer.left_by.as_ref().is_some_and(|it| name.starts_with(it)) {
                let values = self.values(before)?;
                let marks = layer.marks(&mut evaluator(scenery, &values, &mut self.constants))?;
                let items = self.layer(number, marks);
                self.trail.extend(items);
            }
        }
        Ok(())
    }

    /// A frame inside each of some cells of the first panel.
    pub fn highlighted(&self, cells: &[(Highlight, (i64, i64))]) -> Vec<Item> {
        let mut cells = cells.to_vec();
        cells.sort_unstable();
        let strongest: IndexMap<_, _> =
            cells.into_iter().map(|(kind, cell)| (cell, kind)).collect();
        Vec::from_iter(strongest.into_iter().map(|((row, col), kind)| {
            let color = [SLOT, LIT, ACCENT][kind as usize];
            let frame = Item::new(Figure::Border, [row as f64, col as f64], color);
            Item { size: Some([0.8; 2]), depth: usize::from(u16::MAX), ..frame }
        }))
    }

    /// Whether the first panel shows this variable.
    pub fn shows_first(&self, variable: usize) -> bool {
        self.boards.iter().all(|board| board.variable != variable || board.panel == 0)
    }
}
