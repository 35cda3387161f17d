//! States as rows of cells, with the changed ones marked.

use unicode_width::UnicodeWidthStr;

use super::{CHANGED, Painter};
use crate::run::{Outcome, State, Value};
use crate::source::wording::printable;

const GAP: &str = "·";

/// Draws all the states of one solution, so that their columns line up.
pub struct Boards<'a> {
    blanks: &'a [Option<Value>],
    /// The width of a cell of each variable.
    widths: Vec<usize>,
    painter: Painter,
}

/// A variable's cells, row by row.
fn rows(value: &Value) -> Vec<&[Value]> {
    fn row(value: &Value) -> &[Value] {
        if let Value::List(cells) = value { cells } else { std::slice::from_ref(value) }
    }
    match row(value) {
        all @ [Value::List(_), ..] => all.iter().map(row).collect(),
        only => vec![only],
    }
}

fn glyph(cell: &Value, blank: &Option<Value>) -> String {
    if Some(cell) == blank.as_ref() {
        GAP.to_owned()
    } else {
        printable(&cell.to_string()).into_owned()
    }
}

impl<'a> Boards<'a> {
    pub fn new(outcome: &'a Outcome, painter: Painter) -> Self {
        let blanks = &outcome.scenery.blanks;
        let mut widths = vec![0; blanks.len()];
        for state in outcome.steps.iter().map(|step| &step.state).chain([&outcome.start]) {
            for (((_, value), blank), width) in state.iter().zip(blanks).zip(&mut widths) {
                *width = rows(value)
                    .into_iter()
                    .flatten()
                    .fold(*width, |most, cell| most.max(glyph(cell, blank).width()));
            }
        }
        Boards { blanks, widths, painter }
    }

    /// The lines that show `state`: one for all its lists and single values, then its grids.
    pub fn lines(&self, state: &State, before: &State) -> (String, Vec<String>) {
        let (mut inline, mut below) = (Vec::new(), Vec::new());
        for (index, ((name, value), (_, old))) in state.iter().zip(before.iter()).enumerate() {
            let drawn: Vec<_> = rows(value)
                .into_iter()
                .zip(rows(old))
                .map(|(row, old)| self.row(index, row, old))
                .collect();
            let label = (self.blanks.len() > 1).then(|| format!("{name}:"));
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
            let glyph = glyph(cell, &self.blanks[variable]);
            let padded = " ".repeat(self.widths[variable] - glyph.width()) + &glyph;
            if cell == old {
                format!(" {padded} ")
            } else {
                self.painter.paint(CHANGED, &format!("[{padded}]"))
            }
        };
        row.iter().zip(old).map(cell).collect()
    }
}
