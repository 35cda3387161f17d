//! Collections of levels in the XSB and SOK text formats.
//!
//! A level is a run of board lines, and every other line is a title or a comment. A board line
//! begins and ends with a wall, or a box on a goal. In it a number repeats the cell or the bracketed
//! group after it, and `|` starts a new row.

use std::sync::Arc;

use super::layout::Layout;
use super::{Found, take_line};
use crate::model::build::Replacement;
use crate::source::{Code, Diagnostic, Text, limits};
use crate::spec::board::{Board, Cells, PADDING, Shape, range_in};

const CELLS: &str = "#@+$*. -_pPbB";
const MOST_CELLS: usize = 1 << 20;

type Cell = (u32, u32);
/// Stands for `|` among the cells.
const ROW_END: Cell = (u32::MAX, 0);

#[derive(Clone)]
pub struct Levels {
    at: usize,
    /// Whether every row has a blank line after it, so that it takes more to end a level.
    is_double_spaced: bool,
}

fn is_notation(character: char) -> bool {
    CELLS.contains(character) || character.is_ascii_digit() || "()|".contains(character)
}

/// A line with a stray character still counts if it has walls at both ends, so that the stray is
/// reported, and the level is not cut in two.
fn is_board_line(line: &str) -> bool {
    let inner =
        line.trim_matches(|c: char| c.is_whitespace() || c.is_ascii_digit() || "-_()|".contains(c));
    let has_word = || {
        inner.split(|c: char| !c.is_alphabetic() || "pPbB".contains(c)).any(|word| word.len() > 2)
    };
    inner.contains('#')
        && (inner.chars().all(is_notation)
            || (inner.starts_with('#') && inner.ends_with('#') && !has_word()))
        || (inner.starts_with(['*', 'B'])
            && inner.ends_with(['*', 'B'])
            && inner.chars().all(is_notation)
            && inner.contains(['@', '$', '.']))
}

impl Levels {
    pub fn new(text: &Text) -> Levels {
        let kinds = || text.value.lines().map(is_board_line);
        let has_neighbours = kinds().zip(kinds().skip(1)).any(|(above, below)| above && below);
        let has_rows_in_line =
            text.value.lines().any(|line| line.contains('|') && is_board_line(line));
        Levels { at: 0, is_double_spaced: !has_neighbours && !has_rows_in_line }
    }

    pub fn next(&mut self, layout: &Layout, text: &Arc<Text>) -> Option<Result<Found, Diagnostic>> {
        let lines = self.next_lines(&text.value);
        let span = text.span_of(lines.first()?).to(&text.span_of(lines.last()?));
        let board = rows(text, &lines).and_then(|cells| {
            let rows: Vec<_> =
                cells.split(|&cell| cell == ROW_END).filter(|row| !row.is_empty()).collect();
            let cols = rows.iter().map(|row| row.len()).max().unwrap_or(0);
            if !(1..=MOST_CELLS).contains(&(rows.len() * cols)) {
                return Err(too_large().at(&span, "this level"));
            }
            let padded = rows
                .iter()
                .flat_map(|row| row.iter().copied().chain(std::iter::repeat(PADDING)).take(cols));
            let cells = Cells::Drawn(Arc::clone(text), padded.collect());
            Ok(Board { shape: Shape::Grid(rows.len(), cols), span, cells })
        });
        let name = layout.ways[0][0].read.name.clone();
        Some(board.map(|board| vec![(name, Replacement::Cut(Arc::new(board)))]))
    }

    fn next_lines<'a>(&mut self, text: &'a str) -> Vec<&'a str> {
        let (mut lines, mut blanks, mut is_in_comment) = (Vec::new(), 0, false);
        let is_key = |line: &str, key: &str| {
            line.trim().trim_end_matches(':').replace('_', "-").eq_ignore_ascii_case(key)
        };
        loop {
            let mut next = self.at;
            let Some(line) = take_line(text, &mut next) else { return lines };
            blanks = if line.trim().is_empty() { blanks + 1 } else { 0 };
            if !is_in_comment && is_board_line(line) {
                lines.push(line.trim_end());
            } else if !lines.is_empty() && (blanks != 1 || !self.is_double_spaced) {
                return lines;
            } else if is_key(line, "comment") {
                let mut rest = text[next..].lines().take_while(|line| !is_key(line, "comment"));
                is_in_comment = rest.any(|line| is_key(line, "comment-end"));
            } else if is_key(line, "comment-end") {
                is_in_comment = false;
            }
            self.at = next;
        }
    }
}

fn too_large() -> Diagnostic {
    Diagnostic::new(Code::Limit, "a level has from 1 to 1,048,576 cells")
}

/// The cells with their runs written out, and [`ROW_END`] after each row.
fn rows(text: &Text, lines: &[&str]) -> Result<Vec<Cell>, Diagnostic> {
    let (mut cells, mut groups, mut count) = (Vec::new(), Vec::new(), None::<usize>);
    for line in lines {
        for sign in line.matches(|_| true) {
            let error = |message: String, label| {
                Diagnostic::new(Code::Input, message).at(&text.span_of(sign), label)
            };
            if let Ok(digit) = sign.parse() {
                count = Some(count.unwrap_or(0).saturating_mul(10).saturating_add(digit));
                continue;
            }
            let (mut from, mut times) = (cells.len(), count.take().unwrap_or(1));
            match sign {
                "(" if groups.len() < limits::FILE_DEPTH => groups.push((from, times, sign)),
                ")" if let Some(group) = groups.pop() => (from, times, _) = group,
                "(" | ")" => {
                    return Err(error("the brackets of a run do not match".into(), "this one"));
                }
                "|" => cells.push(ROW_END),
                _ if CELLS.contains(sign) => cells.push(range_in(text, sign)),
                _ => {
                    return Err(error(format!("`{sign}` is not a cell of a level"), "here")
                        .help("the cells are `#`, `@`, `+`, `$`, `*`, `.`, and a space, `-` or `_` for floor"));
                }
            }
            let run = cells.split_off(from);
            if run.len().saturating_mul(times) > MOST_CELLS.saturating_sub(cells.len()) {
                return Err(too_large().at(&text.span_of(sign), "this goes past it"));
            }
            cells.extend(run.iter().cycle().take(run.len() * times));
        }
        if let Some((.., sign)) = groups.pop() {
            return Err(Diagnostic::new(Code::Input, "a run is never closed")
                .at(&text.span_of(sign), "opened here"));
        }
        if count.is_some() {
            return Err(Diagnostic::new(Code::Input, "a number has nothing to repeat")
                .at(&text.span_of(line), "at the end of this line"));
        }
        cells.push(ROW_END);
    }
    Ok(cells)
}
