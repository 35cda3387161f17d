//! A level as text: one sign for all that a cell holds.

use super::Scenery;
use crate::model::display::Color;
use crate::solver::state::{State, Value};
use crate::source::wording::printable;

/// What stands for a cell, and the colour of its top piece if the file gives one.
pub type Sign = (String, Option<Color>);

impl Scenery {
    /// Whether a variable is shown as part of the level, or else not at all.
    pub fn is_hidden(&self, variable: usize) -> bool {
        variable < self.display.layer_count || self.display.flags.contains(&variable)
    }

    /// The legend's sign for a piece with the least beside it, or else its initial.
    pub fn sign_of(&self, layer: usize, piece: &str) -> String {
        let signs = self.display.signs.iter().filter(|it| it.1[layer].as_deref() == Some(piece));
        let sign = signs.min_by_key(|it| it.1.iter().flatten().count()).map(|it| it.0.clone());
        sign.unwrap_or_else(|| piece.chars().take(1).flat_map(char::to_uppercase).collect())
    }

    /// Row by row. It is empty if there is no level.
    pub fn level(&self, state: &State) -> Vec<Vec<Sign>> {
        let layers =
            Vec::from_iter(state.iter().take(self.display.layer_count).map(|it| it.1.rows()));
        let Some(first) = layers.first() else { return Vec::new() };
        let mut known = foldhash::HashMap::default();
        let mut cell = |row: usize, col: usize| {
            let held =
                layers.iter().zip(&self.blanks).map(|(layer, blank)| match &layer[row][col] {
                    cell @ Value::Symbol(name) if Some(cell) != blank.as_ref() => {
                        Some(name.as_str())
                    }
                    _ => None,
                });
            known.entry(Vec::from_iter(held)).or_insert_with_key(|held| self.sign(held)).clone()
        };
        (0..first.len())
            .map(|row| (0..first[row].len()).map(|col| cell(row, col)).collect())
            .collect()
    }

    /// A layer that the legend never draws is decoration, such as a shadow, and hides nothing.
    fn sign(&self, held: &[Option<&str>]) -> Sign {
        let signs = &self.display.signs;
        let is_drawn = |layer: usize| signs.values().any(|it| it[layer].is_some());
        let pieces =
            || held.iter().enumerate().rev().filter_map(|(layer, piece)| Some((layer, (*piece)?)));
        let Some((layer, top)) = pieces().find(|it| is_drawn(it.0)).or(pieces().next()) else {
            return (super::GAP.to_owned(), None);
        };
        let is_held = |pieces: &[Option<String>]| {
            pieces.iter().zip(held).all(|(a, b)| a.is_none() || a.as_deref() == *b)
        };
        let fitting = signs.iter().rev().filter(|it| it.1[layer].is_some() && is_held(it.1));
        let fullest = fitting.max_by_key(|it| it.1.iter().flatten().count()).map(|it| it.0.clone());
        let look = self.display.looks.get(top);
        let sign = look
            .and_then(|it| it.glyph.clone())
            .or(fullest)
            .unwrap_or_else(|| self.sign_of(layer, top));
        (printable(&sign).into_owned(), look.and_then(|it| it.color))
    }
}
