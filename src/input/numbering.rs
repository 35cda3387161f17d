//! The numbers or letters that a table has over the columns of a grid, and before its rows.

use std::ops::Range;

use super::fields::delimiters;
use super::layout::Layout;
use super::titles::reads_as_title;
use super::values::Values;
use crate::source::{Span, Text, offset_in};

/// How many `labels` there are, if they count up from 0, 1 or A.
fn counted<'a>(mut labels: impl Iterator<Item = &'a str>) -> Option<usize> {
    let rank = |label: &str| match *label.as_bytes() {
        [letter] if letter.is_ascii_alphabetic() => {
            Some(usize::from(letter.to_ascii_lowercase() - b'a'))
        }
        _ => label.parse().ok(),
    };
    let first = rank(labels.next()?).filter(|&it| it <= 1)?;
    labels.try_fold(1, |count, label| (rank(label)? == first + count).then_some(count + 1))
}

/// The text with white space in place of those labels, and the first of them. A line that counts
/// the columns is a header only if the grids below it are whole without it.
pub fn without_numbering(text: &Text, layout: &Layout) -> Option<(Text, Span)> {
    let values = |line| Values::new(line, layout);
    let range =
        |part: &str| offset_in(&text.value, part)..offset_in(&text.value, part) + part.len();
    let is_row = |line: &&str| !line.trim().is_empty() && !reads_as_title(line, layout);
    let (mut hidden, mut lines) = (Vec::<Range<usize>>::new(), text.value.lines());
    let mut begins_paragraph = true;
    while let Some(line) = lines.next() {
        let width = counted(values(line)).or_else(|| counted(line.trim().matches(|_| true)));
        let size = layout.grid_sizes().find(|it| begins_paragraph && Some(it.1) == width);
        begins_paragraph = !is_row(&line);
        let Some((height, width)) = size else { continue };
        // Blank lines may stand between the bands of a grid.
        let mut rows = Vec::new();
        for line in lines.clone() {
            if is_row(&line) {
                rows.push(line);
            } else if rows.len() >= height {
                break;
            }
        }
        if rows.is_empty() || rows.len() % height != 0 {
            continue;
        }
        hidden.push(range(line));
        let is_wider =
            |row: &&str| delimiters(row) == width || Values::new(row, layout).count() == width + 1;
        let labels = || rows.iter().filter_map(|row| values(*row).next());
        if rows.iter().all(is_wider) && counted(labels()) == Some(rows.len()) {
            let with_delimiter = |label: &str| range(label).start..range(label).end + 1;
            hidden.extend(labels().map(with_delimiter));
        }
        lines.find(|line| range(line) == range(rows[rows.len() - 1]));
        begins_paragraph = false;
    }
    let header = text.span(hidden.first()?.clone());
    let mut hidden = hidden.into_iter().peekable();
    let masked = text.masked(|at, _| {
        while hidden.next_if(|range| range.end <= at).is_some() {}
        hidden.peek().is_some_and(|range| range.contains(&at))
    });
    Some((masked, header))
}
