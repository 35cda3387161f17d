//! Finds where each instance begins and ends in a run of values.
//!
//! The layout alone decides that, unless the data plainly has an instance on each line or in each
//! paragraph. Then a bad instance cannot take values from its neighbours.

use std::sync::Arc;

use super::layout::Layout;
use super::values::{Cutter, Values};
use super::{Found, take_line};
use crate::source::{Code, Diagnostic, Span, Text, offset_in};
use crate::spec::board::Shape;

/// The lines and paragraphs that are tried to see how the data is laid out.
const SAMPLE: usize = 50;

#[derive(Clone, Copy, PartialEq)]
enum Unit {
    Line,
    /// It ends at a blank line or a title.
    Paragraph,
}

#[derive(Clone)]
pub struct Stream {
    /// The offset of what has not been read.
    at: usize,
    /// What holds one instance, if anything does.
    unit: Option<Unit>,
    has_met_title: bool,
    pub first_title: Option<Span>,
}

impl Stream {
    pub fn new(layout: &Layout, text: &Arc<Text>) -> Stream {
        let cutter = Cutter { layout, text };
        let holds_instances = |&unit: &Unit| {
            let mut at = 0;
            let mut next = || {
                at = cutter.past_titles(at, &mut None);
                Some(cutter.take(unit, &mut at)).filter(|part| !part.is_empty())
            };
            layout.has_fixed_size
                && std::iter::from_fn(&mut next)
                    .take(SAMPLE)
                    .any(|part| cutter.exactly(part).is_some())
        };
        let unit = [Unit::Line, Unit::Paragraph].into_iter().find(holds_instances);
        Stream { at: 0, unit, has_met_title: false, first_title: None }
    }

    /// Without a unit to go by, an error ends the data.
    pub fn next(&mut self, layout: &Layout, text: &Arc<Text>) -> Option<Result<Found, Diagnostic>> {
        let (cutter, mut title) = (Cutter { layout, text }, None);
        text.value.get(self.at..)?;
        let start = cutter.past_titles(self.at, &mut title);
        if title.is_some() && !std::mem::replace(&mut self.has_met_title, true) {
            self.first_title = title;
        }
        let mut values = Some(cutter.values(&text.value[start..])).filter(|it| !it.is_empty())?;
        if let Some(unit) = self.unit {
            self.at = start;
            return Some(cutter.next_in(unit, &mut self.at));
        }
        let found = cutter.instance(&layout.ways[0], &mut values);
        let end = offset_in(&text.value, values.rest);
        self.at = if found.is_ok() && end > self.at { end } else { usize::MAX };
        Some(found)
    }
}

impl<'a> Cutter<'a> {
    fn values(&self, rest: &'a str) -> Values<'a> {
        Values {
            rest,
            are_numbers: !self.layout.first_board().has_letters,
            ignored: &self.layout.ignored,
        }
    }

    fn begins_line(&self, at: usize) -> bool {
        at == 0 || self.text.value[..at].ends_with('\n')
    }

    /// The instance that `part` holds, if it holds nothing else.
    fn exactly(&self, part: &'a str) -> Option<Found> {
        self.layout.ways.iter().find_map(|entries| {
            let mut values = self.values(part);
            self.instance(entries, &mut values).ok().filter(|_| values.is_empty())
        })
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
        let (start, usual) = (*at, &self.layout.ways[0]);
        let part = self.take(unit, at);
        if let Some(found) = self.exactly(part) {
            return Ok(found);
        }
        let mut values = self.values(&self.text.value[start..]);
        if let Ok(found) = self.instance(usual, &mut values) {
            let end = offset_in(&self.text.value, values.rest);
            if end > start && self.is_clean_end(unit, start, end) {
                *at = end;
                return Ok(found);
            }
        }
        // The way that gets furthest is the one that was meant.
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
        Err(error.unwrap_or_else(|| {
            Diagnostic::new(Code::Input, "an instance has too many values")
                .at(&self.text.span_of(values.rest.trim()), "left over")
                .at(&usual[0].read.span, "after this is read")
        }))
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
        loop {
            let rest = &self.text.value[at..];
            let is_blank = |c: char| c != '\n' && self.values(&rest[..0]).is_separator(c);
            let content = rest.trim_start_matches(is_blank);
            let mut next = offset_in(&self.text.value, content);
            let line = (self.begins_line(at) || content.starts_with('\n'))
                .then(|| take_line(&self.text.value, &mut next));
            match line.flatten() {
                Some("") if !self.layout.first_board().keeps_spaces() || rest.starts_with('\n') => {
                }
                Some(line) if self.is_title(line) => {
                    _ = title.get_or_insert_with(|| self.text.span_of(line))
                }
                _ => return at,
            }
            at = next;
        }
    }

    fn is_title(&self, line: &'a str) -> bool {
        const LONGEST_WORD: usize = 24;
        if line.starts_with("```") {
            return true;
        }
        let (board, values) = (self.layout.first_board(), self.values(line));
        if line.matches(char::is_alphabetic).nth(2).is_none()
            || board.keeps_spaces() && board.has_letters
        {
            return false;
        }
        let is_word =
            |value: &&str| value.contains(char::is_alphabetic) && value.len() <= LONGEST_WORD;
        let (all, words) = (values.clone().count(), values.clone().filter(is_word).count());
        let first = values.clone().next().unwrap_or_default();
        let is_remark = ["#", "//"].contains(&first) || line.starts_with("; ");
        let reads_as_words = match board.shape {
            _ if !board.has_letters => {
                is_remark
                    || 2 * words
                        >= all
                            + usize::from(
                                first.starts_with(|c: char| c.is_ascii_digit() || c == '-'),
                            )
            }
            // Among rows of letters, a title is made of words that could not be rows.
            Some(Shape::Grid(rows, cols))
                if board.has_one_character_cells && self.layout.has_fixed_size =>
            {
                let lengths = || values.clone().map(|value| value.chars().count());
                let is_near = |length: usize| length.abs_diff(cols) <= 1;
                lengths().any(|length| length > 1)
                    && (is_remark
                        || (lengths().all(|length| 2 * length < rows * cols)
                            && (all > 1 || !lengths().all(is_near))))
            }
            _ => false,
        };
        reads_as_words && !(self.layout.has_fixed_size && self.exactly(line).is_some())
    }
}
