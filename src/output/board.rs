//! States as rows of cells, with the changed ones marked.

use unicode_width::UnicodeWidthStr;

use super::color::{CHANGED, Painter, on_color};
use super::map;
use super::picture::{Picture, to_lines};
use crate::model::display::Color;
use crate::solver::{Scenery, State, Value};
use crate::source::wording::printable;

/// Draws several states of one puzzle, so that their columns line up.
pub struct Boards<'a> {
    scenery: &'a Scenery,
    /// The width of a cell of each variable.
    widths: Vec<usize>,
    painter: Painter,
    /// The cells of a picture that get brackets though they have not changed.
    marked: &'a [(i64, i64)],
}

/// The picture that a file's layers give, if it has any.
pub fn layered<'a>(scenery: &'a Scenery, start: &State) -> Option<Picture<'a>> {
    let has_layers = !scenery.display.layers.is_empty();
    has_layers.then(|| Picture::new(scenery, &[start], &[]).ok()).flatten()
}

impl<'a> Boards<'a> {
    pub fn new<'s>(
        scenery: &'a Scenery,
        states: impl Iterator<Item = &'s State>,
        painter: Painter,
    ) -> Self {
        let mut widths = vec![0; scenery.blanks.len()];
        for state in states {
            for (variable, ((_, value), width)) in
                state.iter().zip(&mut widths).enumerate().filter(|it| !scenery.is_hidden(it.0))
            {
                let cells = value.rows().into_iter().flatten();
                *width = cells
                    .fold(*width, |most, cell| most.max(scenery.glyph(variable, cell).width()));
            }
        }
        Boards { scenery, widths, painter, marked: &[] }
    }

    pub fn marking(self, marked: &'a [(i64, i64)]) -> Self {
        Boards { marked, ..self }
    }

    /// The lines that show `state`: one for all its lists and single values, then its grids.
    pub fn lines(&self, state: &State, before: &State) -> (String, Vec<String>) {
        self.lines_of(state, before, |_| true)
    }

    /// The same, for the variables that are `wanted`.
    pub fn lines_of(
        &self,
        state: &State,
        before: &State,
        wanted: impl Fn(usize) -> bool,
    ) -> (String, Vec<String>) {
        let (mut inline, mut below) = (Vec::new(), Vec::new());
        let variables = state.iter().zip(before.iter()).enumerate();
        if self.scenery.display.layer_count > 0 && wanted(0) {
            below = self.level(state, before);
        }
        for (index, ((name, value), (_, old))) in
            variables.filter(|(index, _)| wanted(*index) && !self.scenery.is_hidden(*index))
        {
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

    /// The same from the layers of a `picture`, unless a terminal has no room for it.
    pub fn drawn(
        &self,
        picture: &mut Picture,
        state: &State,
        before: &State,
    ) -> Option<(String, Vec<String>)> {
        let now = picture.items(state).ok()?;
        let old = (state != before).then(|| picture.items(before)).transpose().ok()?;
        let mut lines = to_lines(
            &picture.fixed,
            &now,
            (old.as_ref().unwrap_or(&now), self.marked),
            self.painter,
        )?;
        let (inline, below) = self.lines_of(state, before, |it| !picture.shows_first(it));
        lines.extend(below);
        Some((inline, lines))
    }

    /// One state by itself, with its picture or its map.
    pub fn whole(
        &self,
        picture: Option<&mut Picture>,
        state: &State,
        before: &State,
    ) -> (String, Vec<String>) {
        let (inline, mut below) = self.lines(state, before);
        let has_keys = self.scenery.variables.iter().any(|it| it.keys.is_some());
        match picture.and_then(|it| self.drawn(it, state, before)) {
            Some((_, picture)) if below.is_empty() && !has_keys => (inline, picture),
            Some(drawn) => drawn,
            None => {
                below.extend(
                    map::positions(self.scenery, state, self.painter).into_iter().flatten(),
                );
                (inline, below)
            }
        }
    }

    /// The same as lines. Several lists are the rows of a table.
    pub fn tabled(
        &self,
        picture: Option<&mut Picture>,
        state: &State,
        before: &State,
    ) -> Vec<String> {
        let (inline, below) = self.whole(picture, state, before);
        let rows =
            Vec::from_iter(state.iter().enumerate().filter(|(_, it)| it.1.rows().len() == 1));
        let lists = rows.iter().filter(|(_, it)| matches!(it.1, Value::List(_)));
        let Some(widest) =
            lists.clone().map(|it| self.widths[it.0]).max().filter(|_| lists.count() > 1)
        else {
            return [inline].into_iter().filter(|it| !it.is_empty()).chain(below).collect();
        };
        let even =
            Boards { widths: self.widths.iter().map(|it| widest.max(*it)).collect(), ..*self };
        let name_width = |name: &str| printable(name).width();
        let longest = rows.iter().map(|(_, it)| name_width(it.0)).max().unwrap_or(0);
        let table = rows.iter().map(|&(index, (name, _))| {
            " ".repeat(longest - name_width(name))
                + &even.lines_of(state, before, |it| it == index).0
        });
        table.chain(below).collect()
    }

    fn level(&self, state: &State, before: &State) -> Vec<String> {
        let [now, old] = [state, before].map(|it| self.scenery.level(it));
        let width = now.iter().flatten().map(|it| it.0.width()).max().unwrap_or(0);
        let cell = |(sign, old): (&(String, _), &(String, _))| {
            self.cell((&sign.0, width), sign.1, sign.0 != old.0)
        };
        now.iter().zip(&old).map(|(row, old)| row.iter().zip(old).map(cell).collect()).collect()
    }

    /// A list that has grown has no `old` cells at its end.
    fn row(&self, variable: usize, row: &[Value], old: &[Value]) -> String {
        let cell = |(at, cell): (usize, &Value)| {
            let color = self.scenery.look(cell).and_then(|look| look.color);
            self.cell(
                (&self.scenery.glyph(variable, cell), self.widths[variable]),
                color,
                old.get(at) != Some(cell),
            )
        };
        let cells = String::from_iter(row.iter().enumerate().map(cell));
        let is_emptied = row.is_empty() && self.scenery.variables[variable].padding.is_some();
        if is_emptied {
            self.cell(("·", self.widths[variable]), None, !old.is_empty())
        } else {
            cells
        }
    }

    fn cell(
        &self,
        (glyph, width): (&str, usize),
        color: Option<Color>,
        has_changed: bool,
    ) -> String {
        let padded = " ".repeat(width.saturating_sub(glyph.width())) + glyph;
        let text = if has_changed { format!("[{padded}]") } else { format!(" {padded} ") };
        match color {
            Some(color) => self.painter.paint(on_color(color), &text),
            None if has_changed => self.painter.paint(CHANGED, &text),
            None => text,
        }
    }
}
