//! Finds where each instance begins and ends in a run of values.
//!
//! The layout alone decides that, unless the data plainly has an instance on each line or in each
//! paragraph. Then a bad instance cannot take values from its neighbours.

use std::sync::Arc;

use super::fields::{Column, delimiters, delimiters_before};
use super::found::{Found, bad, is_double_spaced, take_line};
use super::layout::Layout;
use super::titles::{reads_as_title, stands_over_rows};
use super::values::{Cutter, Values};
use crate::model::build::Replacement;
use crate::source::{Diagnostic, Span, Text, offset_in};
use crate::spec::board::Shape;

/// The lines, paragraphs or instances that are tried to see how the data is laid out.
const SAMPLE: usize = 50;

#[derive(Clone, Copy, PartialEq)]
enum Unit {
    Line,
    /// It ends at a blank line or a title.
    Paragraph,
}

#[derive(Clone, Copy)]
enum Division {
    /// The instances follow one another, all in the layout of this index.
    Run(usize),
    Units(Unit),
    Column(Column),
}

#[derive(Clone)]
pub struct Stream {
    /// The offset of what has not been read.
    at: usize,
    division: Division,
    is_double_spaced: bool,
    /// A line above the first record that is no part of it.
    header: Option<Span>,
    /// The delimiters on the line of the last record, and those before its instance.
    last_record: Option<(usize, usize)>,
}

impl Stream {
    pub fn new(layout: &Layout, text: &Arc<Text>) -> Stream {
        let has_lists =
            layout.ways.iter().flatten().any(|it| it.target.is_some_and(|it| it.is_ragged));
        let is_double_spaced = (layout.has_open_size || has_lists) && is_double_spaced(&text.value);
        let cutter = Cutter { layout, text, is_double_spaced };
        let from = |at, division| Stream {
            at,
            division,
            is_double_spaced,
            header: None,
            last_record: None,
        };
        if let Some((at, column)) = cutter.named_column() {
            return from(at, Division::Column(column));
        }
        let is_whole = |stream: &Stream| stream.trial(layout, text).take(SAMPLE).all(|it| it);
        let unit = [Unit::Line, Unit::Paragraph].into_iter().find(|&it| cutter.holds_instances(it));
        let mut runs = (0..layout.ways.len()).map(|way| from(0, Division::Run(way)));
        let stream = match unit {
            Some(unit) => from(0, Division::Units(unit)),
            None if layout.has_fixed_size || layout.ways.len() == 1 => from(0, Division::Run(0)),
            None => runs.find(is_whole).unwrap_or(from(0, Division::Run(0))),
        };
        if let Some((at, header)) = cutter.header() {
            return Stream { at, header: Some(header), ..stream };
        }
        stream.past_count(&cutter).unwrap_or(stream)
    }

    /// Whether each instance to come is good.
    fn trial<'a>(
        &self,
        layout: &'a Layout,
        text: &'a Arc<Text>,
    ) -> impl Iterator<Item = bool> + 'a {
        let mut stream = self.clone();
        std::iter::from_fn(move || Some(stream.next(layout, text, &mut None)?.is_ok()))
    }

    /// The stream past a first line that is no instance, but the number of those that follow.
    fn past_count(&self, cutter: &Cutter) -> Option<Stream> {
        let (Cutter { layout, text, .. }, mut at) = (cutter, cutter.past_titles(0, &mut None));
        let count: usize = take_line(&text.value, &mut at)?.trim().parse().ok()?;
        let rest = Stream { at, ..self.clone() };
        let board = layout.first_board();
        let is_needed = match self.division {
            Division::Units(_) => !self.trial(layout, text).next()?,
            // Where cells are digits, `10` is a list of two.
            _ => {
                let may_be_list = board.is_numeric && board.has_one_character_cells && count > 9;
                layout.is_one_open_list()
                    && count > 0
                    && !may_be_list
                    && !board.is_column(&text.value)
            }
        };
        (is_needed && rest.trial(layout, text).count() == count).then_some(rest)
    }

    /// The first line that is passed over is put in `skipped`.
    pub fn next(
        &mut self,
        layout: &Layout,
        text: &Arc<Text>,
        skipped: &mut Option<Span>,
    ) -> Option<Result<Found, Diagnostic>> {
        let cutter = Cutter { layout, text, is_double_spaced: self.is_double_spaced };
        text.value.get(self.at..)?;
        *skipped = skipped.take().or(self.header.take());
        self.at = cutter.past_titles(self.at, skipped);
        if Values::new(&text.value[self.at..], layout).is_empty() {
            return None;
        }
        let found = self.after_size_line(&cutter).map_or_else(|| self.read(&cutter), Ok);
        // Lines after the last instance are warned of with it.
        if self.at <= text.value.len() {
            self.at = cutter.past_titles(self.at, skipped);
        }
        Some(found)
    }

    fn read(&mut self, cutter: &Cutter) -> Result<Found, Diagnostic> {
        let (text, start) = (&*cutter.text.value, self.at);
        match self.division {
            Division::Column(column) => {
                let line = take_line(text, &mut self.at).unwrap_or_default();
                let missing = || {
                    bad(
                        "a record has no instance",
                        &cutter.text.span_of(line),
                        "its column is empty",
                    )
                };
                let field = column.field(line).ok_or_else(missing)?;
                cutter.exactly(field).ok_or_else(|| cutter.fault_in(field))
            }
            Division::Units(unit) => {
                let found = cutter.next_in(unit, &mut self.at)?;
                self.check_field(cutter, &text[start..self.at]).and(Ok(found))
            }
            Division::Run(way) => {
                let (entries, mut values) =
                    (&cutter.layout.ways[way], cutter.values(&text[start..]));
                let found = cutter.instance(entries, &mut values);
                let end = offset_in(text, values.rest);
                // After an error, only a board that ends with its lines shows where the next begins.
                let goes_on = found.is_ok() || matches!(&entries[..], [only] if only.is_open());
                self.at = if goes_on && end > start { end } else { usize::MAX };
                found
            }
        }
    }

    /// A record whose instance is missing must not give the solution beside it instead.
    fn check_field(&mut self, cutter: &Cutter, line: &str) -> Result<(), Diagnostic> {
        let Some((field, _)) = cutter.in_record(line) else { return Ok(()) };
        let (all, before) = (delimiters(line), delimiters_before(line, field));
        if self.last_record.is_some_and(|last| last.0 == all && last.1 < before) {
            let label = "this is in a later column than the instances above";
            return Err(bad("a record has no instance", &cutter.text.span_of(field), label));
        }
        self.last_record = Some((all, before));
        Ok(())
    }

    /// The instance under a line that only gives the size of its one board.
    fn after_size_line(&mut self, cutter: &Cutter) -> Option<Found> {
        let (text, mut at) = (&*cutter.text.value, self.at);
        let applies = match self.division {
            Division::Run(way) => matches!(&cutter.layout.ways[way][..], [only] if only.is_open()),
            Division::Units(_) => cutter.layout.ways[0].len() == 1,
            Division::Column(_) => false,
        };
        let line = applies.then(|| take_line(text, &mut at)).flatten()?;
        let sizes = line.split([' ', '\t', ',', 'x', '×']).filter(|it| !it.is_empty()).take(3);
        let sizes: Vec<usize> = sizes.map(|it| it.parse().ok()).collect::<Option<_>>()?;
        if !(1..=2).contains(&sizes.len()) {
            return None;
        }
        let mut rest = Stream { at: cutter.past_titles(at, &mut None), ..self.clone() };
        let found = rest.read(cutter).ok()?;
        let fits = match (shape_of(&found)?, &sizes[..]) {
            (Shape::List(len), &[size]) => len == size,
            (Shape::Grid(rows, cols), &[size]) => rows == size && cols > 1,
            (Shape::Grid(rows, cols), &[a, b]) => (rows, cols) == (a, b) || (cols, rows) == (a, b),
            _ => false,
        };
        // Above a grid that is as wide, the line is one more row.
        let is_row = || {
            let whole = self.clone().read(cutter).ok();
            whole.and_then(|it| shape_of(&it)).is_some_and(|it| it.cell_count() > sizes.len())
        };
        let is_open = matches!(self.division, Division::Run(_));
        let is_list = matches!(shape_of(&found), Some(Shape::List(_)));
        (fits && !(is_open && !is_list && is_row())).then(|| {
            *self = rest;
            found
        })
    }
}

fn shape_of(found: &Found) -> Option<Shape> {
    match &found[..] {
        [(_, Replacement::Cut(board))] => Some(board.shape),
        _ => None,
    }
}

impl<'a> Cutter<'a> {
    fn values(&self, rest: &'a str) -> Values<'a> {
        Values::new(rest, self.layout)
    }

    fn begins_line(&self, at: usize) -> bool {
        at == 0 || self.text.value[..at].ends_with('\n')
    }

    fn holds_instances(&self, unit: Unit) -> bool {
        let mut at = 0;
        let next = || {
            at = self.past_titles(at, &mut None);
            Some(self.take(unit, &mut at)).filter(|part| !part.is_empty())
        };
        self.layout.has_fixed_size
            && std::iter::from_fn(next).take(SAMPLE).any(|part| self.exactly(part).is_some())
    }

    /// The offset past a header that names the instances' column, and that column.
    fn named_column(&self) -> Option<(usize, Column)> {
        let (names, text) = (self.layout.columns.as_ref()?, &*self.text.value);
        let mut lines = text.lines().take(SAMPLE).take_while(|line| self.exactly(line).is_none());
        lines.find_map(|line| {
            Some((offset_in(text, line) + line.len(), Column::named(line, names)?))
        })
    }

    /// The offset of the first record, and a line above it, if all of those are a table's heading.
    fn header(&self) -> Option<(usize, Span)> {
        let text = &*self.text.value;
        let lines = || text.lines().take(SAMPLE).filter(|line| !self.values(line).is_empty());
        self.layout.columns.as_ref()?;
        let (index, record) = lines().enumerate().find(|(_, line)| self.exactly(line).is_some())?;
        let is_heading = |line: &str| {
            let is_label =
                line.contains(char::is_alphabetic) || delimiters(line) == delimiters(record);
            is_label && self.values(line).all(|it| self.is_short(it))
        };
        let is_table = delimiters(record) > 0 && self.in_record(record).is_some();
        let first = lines()
            .take(index)
            .next()
            .filter(|_| is_table && lines().take(index).all(is_heading))?;
        Some((offset_in(text, record), self.text.span_of(first)))
    }

    /// The instance that `part` holds, if it holds nothing else or is a record.
    fn exactly(&self, part: &'a str) -> Option<Found> {
        let whole = self.layout.ways.iter().find_map(|entries| {
            let mut values = self.values(part);
            self.instance(entries, &mut values).ok().filter(|_| values.is_empty())
        });
        whole.or_else(|| Some(self.in_record(part)?.1))
    }

    /// Whether a field is too short to be an instance with a slip in it.
    fn is_short(&self, field: &str) -> bool {
        2 * field.chars().count() < self.layout.first_board().shape.map_or(0, Shape::cell_count)
    }

    /// The first long field of a line and its instance, if lines may be records and it holds one.
    fn in_record(&self, line: &'a str) -> Option<(&'a str, Found)> {
        self.layout.columns.as_ref().filter(|_| !line.trim().contains('\n'))?;
        let field =
            Values { are_numbers: true, ..self.values(line) }.find(|it| !self.is_short(it))?;
        let mut values = self.values(field);
        let found = self.cut(&self.layout.ways[0], &mut values).ok()?;
        values.is_empty().then_some((field, found))
    }

    /// Takes the rest of the line or the paragraph.
    fn take(&self, unit: Unit, at: &mut usize) -> &'a str {
        let (text, start) = (&*self.text.value, *at);
        take_line(text, at);
        let mut next = *at;
        while unit == Unit::Paragraph
            && take_line(text, &mut next)
                .is_some_and(|line| !line.trim().is_empty() && !self.is_title(line))
        {
            *at = next;
        }
        &text[start..*at]
    }

    /// Reads one instance, or else passes over one line or paragraph and says what is wrong with it.
    fn next_in(&self, unit: Unit, at: &mut usize) -> Result<Found, Diagnostic> {
        let start = *at;
        let part = self.take(unit, at);
        if let Some(found) = self.exactly(part) {
            return Ok(found);
        }
        let mut values = self.values(&self.text.value[start..]);
        if let Ok(found) = self.instance(&self.layout.ways[0], &mut values) {
            let end = offset_in(&self.text.value, values.rest);
            if end > start && self.is_clean_end(unit, start, end) {
                *at = end;
                return Ok(found);
            }
        }
        let is_record = self.layout.columns.is_some() && unit == Unit::Line;
        let field = self.values(part).find(|it| is_record && !self.is_short(it));
        Err(self.fault_in(field.unwrap_or(part)))
    }

    /// Why `part` is not one instance. The way that gets furthest is the one that was meant.
    fn fault_in(&self, part: &'a str) -> Diagnostic {
        let attempts = self.layout.ways.iter().rev().map(|entries| {
            let mut values = self.values(part);
            let error = self.instance(entries, &mut values).err();
            (values, error)
        });
        let reach = |(values, error): &(Values, Option<Diagnostic>)| {
            let place = error.as_ref().and_then(Diagnostic::place);
            place.map_or(offset_in(&self.text.value, values.rest), |span| span.range().end)
        };
        let (values, error) = attempts.max_by_key(reach).expect("a layout has a way");
        error.unwrap_or_else(|| {
            bad(
                "an instance has too many values",
                &self.text.span_of(values.rest.trim()),
                "left over",
            )
            .at(&self.layout.ways[0][0].read.span, "after this is read")
        })
    }

    /// Whether an instance takes in no other, and leaves nothing but whole ones on its last line.
    fn is_clean_end(&self, unit: Unit, start: usize, end: usize) -> bool {
        let mut at = start;
        self.take(unit, &mut at);
        while at < end {
            at = self.past_titles(at, &mut None);
            if at < end && self.exactly(self.take(unit, &mut at)).is_some() {
                return false;
            }
        }
        let mut rest = self.values(&self.text.value[end..]).on_this_line();
        rest.is_empty() || self.instance(&self.layout.ways[0], &mut rest).is_ok()
    }

    /// The offset past blank lines and titles, the first of which is put in `title`.
    fn past_titles(&self, mut at: usize, title: &mut Option<Span>) -> usize {
        let (text, board) = (&*self.text.value, self.layout.first_board());
        loop {
            let rest = &text[at..];
            // A bracket on a line of its own may open the board.
            let is_opening = |c: char| self.layout.has_open_size && "[({".contains(c);
            let is_blank = |c: char| c != '\n' && self.values("").is_separator(c) && !is_opening(c);
            let content = rest.trim_start_matches(is_blank);
            let mut next = offset_in(text, content);
            let line = (self.begins_line(at) || content.starts_with('\n'))
                .then(|| take_line(text, &mut next));
            let is_over_rows = |line: &str| {
                let mut below = text[next..].lines().filter(|it| !it.trim().is_empty());
                self.layout.has_open_size
                    && !board.is_numeric
                    && stands_over_rows(line, below.next(), board)
            };
            match line.flatten() {
                Some("")
                    if !board.keeps_spaces()
                        || self.layout.has_open_size
                        || rest.starts_with('\n') => {}
                Some(line) if self.is_title(line) || is_over_rows(line) => {
                    _ = title.get_or_insert_with(|| self.text.span_of(line))
                }
                _ => return at,
            }
            at = next;
        }
    }

    fn is_title(&self, line: &'a str) -> bool {
        reads_as_title(line, self.layout)
            && !(self.layout.has_fixed_size
                && !line.starts_with('#')
                && self.exactly(line).is_some())
    }
}
