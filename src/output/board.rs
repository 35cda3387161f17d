//! States as rows of cells, with the changed ones marked.

use unicode_width::UnicodeWidthStr;

use super::{CHANGED, Painter, on_color};
use crate::model::Look;
use crate::solver::{Scenery, State, Value};
use crate::source::wording::printable;

const GAP: &str = "·";

/// Draws several states of one puzzle, so that their columns line up.
pub struct Boards<'a> {
    scenery: &'a Scenery,
    /// The width of a cell of each variable.
    widths: Vec<usize>,
    painter: Painter,
}

impl Scenery {
    fn look(&self, cell: &Value) -> Option<&Look> {
        if self.looks.is_empty() { None } else { self.looks.get(&cell.to_string()) }
    }

    fn glyph(&self, variable: usize, cell: &Value) -> String {
        match self.look(cell).and_then(|look| look.glyph.clone()) {
            Some(glyph) => glyph,
            None if Some(cell) == self.blanks[variable].as_ref() => GAP.to_owned(),
            None => printable(&cell.to_string()).into_owned(),
        }
    }

    /// A state in few characters: `BB·WW`, `1 10 3/4 · 6`, or `TFT | (2, 3)`.
    pub fn label(&self, state: &State) -> String {
        let variables = state.iter().enumerate().map(|(variable, (_, value))| {
            let glyph = |cell: &Value| match (cell, self.glyph(variable, cell)) {
                (Value::Bool(_), glyph) if glyph == cell.to_string() => glyph[..1].to_uppercase(),
                (_, glyph) => glyph,
            };
            let rows: Vec<Vec<_>> =
                value.rows().into_iter().map(|row| row.iter().map(glyph).collect()).collect();
            let is_number_list = matches!(value.rows()[..], [[Value::Int(_), ..]]);
            let is_tight =
                !is_number_list && rows.iter().flatten().all(|it| it.chars().count() == 1);
            let rows: Vec<_> =
                rows.iter().map(|row| row.join(if is_tight { "" } else { " " })).collect();
            rows.join("/")
        });
        variables.collect::<Vec<_>>().join(" | ")
    }
}

impl<'a> Boards<'a> {
    pub fn new<'s>(
        scenery: &'a Scenery,
        states: impl Iterator<Item = &'s State>,
        painter: Painter,
    ) -> Self {
        let mut widths = vec![0; scenery.blanks.len()];
        for state in states {
            for (variable, ((_, value), width)) in state.iter().zip(&mut widths).enumerate() {
                let cells = value.rows().into_iter().flatten();
                *width = cells
                    .fold(*width, |most, cell| most.max(scenery.glyph(variable, cell).width()));
            }
        }
        Boards { scenery, widths, painter }
    }

    /// The lines that show `state`: one for all its lists and single values, then its grids.
    pub fn lines(&self, state: &State, before: &State) -> (String, Vec<String>) {
        let (mut inline, mut below) = (Vec::new(), Vec::new());
        for (index, ((name, value), (_, old))) in state.iter().zip(before.iter()).enumerate() {
            let rows = value.rows().into_iter().zip(old.rows());
            let drawn: Vec<_> = rows.map(|(row, old)| self.row(index, row, old)).collect();
            let label = (self.widths.len() > 1).then(|| format!("{}:", printable(name)));
            if drawn.len() == 1 {
                inline.push(label.into_iter().chain(drawn).collect::<String>());
            } else {
                below.extend(label.into_iter().chain(drawn));
            }
        }
        (inline.join("  "), below)
    }

    fn row(&self, variable: usize, row: &[Value], old: &[Value]) -> String {
        let cell = |(cell, old): (&Value, &Value)| {
            let glyph = self.scenery.glyph(variable, cell);
            let padded = " ".repeat(self.widths[variable] - glyph.width()) + &glyph;
            let text = if cell == old { format!(" {padded} ") } else { format!("[{padded}]") };
            match self.scenery.look(cell).and_then(|look| look.color) {
                Some(color) => self.painter.paint(on_color(color), &text),
                None if cell == old => text,
                None => self.painter.paint(CHANGED, &text),
            }
        };
        row.iter().zip(old).map(cell).collect()
    }
}
