//! `framed = true`: what is drawn round a board and across it is no part of it.

use crate::source::{Text, offset_in};
use crate::spec::Drawing;
use crate::spec::board::Shape;

fn is_box_drawing(character: char) -> bool {
    ('\u{2500}'..='\u{257f}').contains(&character)
}

fn is_bar(character: char) -> bool {
    "|¦!│┃║┆┇┊┋╎╏".contains(character)
}

fn is_ruled(line: &str) -> bool {
    !line.contains(char::is_alphanumeric)
        && (["+", "--", "==", "–", "—"].iter().any(|stroke| line.contains(stroke))
            || line.contains(|it| is_box_drawing(it) && !is_bar(it)))
}

/// The text with white space in place of ruled lines, bars, brackets and quotes.
pub fn without_frames(text: &Text, drawing: Drawing) -> Text {
    let cols = if let Some(Shape::Grid(_, cols)) = drawing.shape { cols } else { 0 };
    let cells = |line: &str| line.chars().filter(|&it| !it.is_whitespace() && !is_bar(it)).count();
    let is_row_with_dash = |line: &str| line.contains('-') && cells(line) == cols;
    // Where other rows have dashes for cells, a row of nothing else is one more.
    let has_dash_cells = drawing.has_sign('-')
        && text
            .value
            .lines()
            .any(|line| is_row_with_dash(line) && line.contains(char::is_alphanumeric));
    let is_empty_row = |line: &str| has_dash_cells && is_row_with_dash(line) && !line.contains('+');
    // A ruled line takes its line break with it, lest it pass for the end of a paragraph.
    let ruled =
        text.value.lines().filter(|line| is_ruled(line) && !is_empty_row(line)).map(|line| {
            let start = offset_in(&text.value, line);
            start.saturating_sub(1)..start + line.len()
        });
    let mut ruled = ruled.peekable();
    // Among numbers these separate values already, and a table needs its quotes.
    let wrapping = if drawing.is_numeric { "" } else { "[](){}'\"" };
    text.masked(|at, character| {
        while ruled.next_if(|range| range.end <= at).is_some() {}
        ruled.peek().is_some_and(|range| range.contains(&at))
            || ((is_bar(character) || wrapping.contains(character)) && !drawing.has_sign(character))
    })
}
