//! Collections of levels: the XSB and SOK text formats, and SLC, which wraps the same rows in XML.
//!
//! In text, a level is a run of rows, and every other line is a title or a comment. In a row, a
//! number repeats the cell or the bracketed group after it, and `|` starts a new row.

use std::collections::VecDeque;
use std::ops::Range;
use std::sync::Arc;

use xmlparser::{ElementEnd, Token, Tokenizer};

use super::found::{Found, bad, take_line};
use super::layout::Layout;
use crate::model::build::Replacement;
use crate::source::{Code, Diagnostic, Text, limits, offset_in};
use crate::spec::board::{Board, Cells, PADDING, Shape, range_in};

const CELLS: &str = "#@+$*. -_pPbB";
const PLAYERS: [char; 4] = ['@', '+', 'p', 'P'];
const MOST_CELLS: usize = 1 << 20;

type Cell = (u32, u32);
/// Stands for `|` among the cells.
const ROW_END: Cell = (u32::MAX, 0);

/// The lines of each level still to come.
#[derive(Clone)]
pub struct Levels(VecDeque<Result<Vec<Range<usize>>, Diagnostic>>);

#[derive(Clone, Copy, PartialEq)]
enum Line {
    Blank,
    /// A row wherever it stands.
    Row,
    /// A row only between two others: floor alone, or one with a slip in it.
    Inner,
    /// Boxes on goals without a wall, which are a row only next to another.
    Edge,
    Text,
}

/// Web pages keep a level's shape with spaces that do not break.
fn is_other_space(character: char) -> bool {
    character.is_whitespace() && !character.is_ascii()
}

fn is_notation(character: char) -> bool {
    CELLS.contains(character)
        || character.is_ascii_digit()
        || "()|".contains(character)
        || is_other_space(character)
}

fn kind_of(line: &str) -> Line {
    let is_margin =
        |c: char| c.is_whitespace() || c.is_ascii_digit() || "-_()|\u{fffd}".contains(c);
    let (inner, is_plain) = (line.trim_matches(is_margin), line.trim().chars().all(is_notation));
    let has_word = || {
        inner.split(|c: char| !c.is_alphabetic() || "pPbB".contains(c)).any(|word| word.len() > 2)
    };
    let is_between = |signs: &[char]| inner.starts_with(signs) && inner.ends_with(signs);
    // `#1` and `#12 (2)` number a level: their digits repeat nothing.
    let is_numbering = line.trim().strip_prefix('#').is_some_and(|rest| {
        rest.contains(|c: char| c.is_ascii_digit())
            && rest.chars().all(|c| is_margin(c) || c == '.')
    });
    match inner {
        _ if line.trim().is_empty() => Line::Blank,
        _ if is_numbering => Line::Text,
        // A row with a stray character still counts, so that the stray is reported.
        _ if inner.contains('#') && (is_plain || is_between(&['#']) && !has_word()) => Line::Row,
        _ if is_plain && is_between(&['*', 'B']) && inner.contains(['@', '+', '$', '.']) => {
            Line::Row
        }
        _ if is_plain && is_between(&['*']) => Line::Edge,
        _ if is_plain && line.contains(|c| "-_$.@*+".contains(c)) => Line::Inner,
        _ if inner.starts_with('#') && inner[1..].contains('#') && !has_word() => Line::Inner,
        _ => Line::Text,
    }
}

/// Every line that is not within `Comment:` and `Comment-End:`, which become one line of text.
fn uncommented(text: &str) -> Vec<(&str, Line)> {
    let has_key = |line: &str, key: &str| {
        let name = line.split(':').next().unwrap_or(line).trim();
        name.len() == key.len() && name.replace(['_', ' '], "-").eq_ignore_ascii_case(key)
    };
    let (mut lines, mut at) = (Vec::new(), 0);
    while let Some(line) = take_line(text, &mut at) {
        if has_key(line, "comment") {
            let mut rest = text[at..].lines().take_while(|line| !has_key(line, "comment"));
            at = rest
                .find(|line| has_key(line, "comment-end"))
                .map_or(at, |end| offset_in(text, end));
        }
        lines.push((line, kind_of(line)));
    }
    lines
}

fn levels_in_text(text: &str) -> Vec<Vec<&str>> {
    let mut lines = uncommented(text);
    let has_neighbours = lines.windows(2).any(|pair| pair.iter().all(|it| it.1 == Line::Row));
    if !has_neighbours && !lines.iter().any(|it| it.1 == Line::Row && it.0.contains('|')) {
        // Every row has a blank line after it, so it takes more to end a level.
        let mut was_blank = false;
        lines.retain(|it| {
            std::mem::replace(&mut was_blank, it.1 == Line::Blank) || it.1 != Line::Blank
        });
    }
    let has_player = |lines: &[(&str, Line)]| lines.iter().any(|it| it.0.contains(PLAYERS));
    let mut levels = Vec::new();
    for run in lines.split(|it| matches!(it.1, Line::Blank | Line::Text)) {
        let (mut level, mut gap, mut is_peopled) = (Vec::new(), Vec::new(), false);
        // A line that holds a whole level is a part of its own.
        let is_joined = |a: &(&str, Line), b: &(&str, Line)| {
            (a.1 == Line::Inner) == (b.1 == Line::Inner)
                && !(b.0.contains('|') && b.0.contains(PLAYERS))
        };
        for part in run.chunk_by(is_joined) {
            let rows = part.iter().map(|it| it.0.trim_end());
            if part[0].1 == Line::Inner {
                gap.extend(rows.filter(|_| !level.is_empty()));
                continue;
            }
            if is_peopled && has_player(part) {
                gap.clear();
                levels.push(std::mem::take(&mut level));
            }
            is_peopled |= has_player(part);
            level.extend(gap.drain(..).chain(rows));
        }
        levels.push(level);
    }
    // What has no wall, or is one line of walls, only adorns the file.
    let is_level = |rows: &Vec<&str>| {
        rows.iter().any(|row| row.contains(['#', '@', '+']))
            && (rows.len() > 1 || rows[0].contains(['@', '+', '$', '.', '|', 'p', 'P']))
    };
    levels.retain(is_level);
    levels
}

/// Each `<Level>` has an `<L>` for each row.
fn levels_in_xml(text: &Text) -> VecDeque<Result<Vec<Range<usize>>, Diagnostic>> {
    let (mut levels, mut rows, mut element) = (VecDeque::new(), None::<Vec<Range<usize>>>, "");
    let (xml, mut end) = (text.value.trim_start(), 0);
    let start = offset_in(&text.value, xml);
    for token in Tokenizer::from(xml) {
        let token = match token {
            Ok(token) => token,
            Err(error) => {
                let place = text.span(end..end + 1);
                levels.push_back(Err(bad(format!("invalid XML: {error}"), &place, "from here on")));
                return levels;
            }
        };
        end = start + token.span().end();
        match (token, &mut rows) {
            (Token::ElementStart { local, .. }, _) => {
                element = local.as_str();
                match &mut rows {
                    Some(rows) if element == "L" => rows.push(end..end),
                    _ if element == "Level" => rows = Some(Vec::new()),
                    _ => {}
                }
            }
            (Token::Text { text: row } | Token::Cdata { text: row, .. }, Some(rows))
                if element == "L" =>
            {
                rows.pop();
                rows.push(start + row.start()..start + row.start() + row.trim_end().len());
            }
            (Token::ElementEnd { end: ElementEnd::Close(_, name), .. }, _)
                if name.as_str() == "Level" =>
            {
                levels.extend(rows.take().filter(|rows| !rows.is_empty()).map(Ok));
            }
            (Token::ElementEnd { end: ElementEnd::Close(..) | ElementEnd::Empty, .. }, _) => {
                element = ""
            }
            _ => {}
        }
    }
    if rows.is_some() {
        levels.push_back(Err(bad(
            "the data ends within a level",
            &text.span(end.saturating_sub(1)..end),
            "here",
        )));
    }
    levels
}

impl Levels {
    pub fn new(text: &Text) -> Levels {
        if text.value.trim_start().starts_with('<') && text.value.contains("<Level") {
            return Levels(levels_in_xml(text));
        }
        let range =
            |line: &str| offset_in(&text.value, line)..offset_in(&text.value, line) + line.len();
        let levels = levels_in_text(&text.value).into_iter();
        Levels(levels.map(|lines| Ok(lines.into_iter().map(range).collect())).collect())
    }

    pub fn next(&mut self, layout: &Layout, text: &Arc<Text>) -> Option<Result<Found, Diagnostic>> {
        let board = self.0.pop_front()?.and_then(|lines| level(text, &lines));
        let name = layout.ways[0][0].read.name.clone();
        Some(board.map(|board| vec![(name, Replacement::Cut(Arc::new(board)))]))
    }
}

fn level(text: &Arc<Text>, lines: &[Range<usize>]) -> Result<Board, Diagnostic> {
    let span = text.span(lines[0].start..lines[lines.len() - 1].end);
    let cells =
        rows(text, &lines.iter().map(|line| &text.value[line.clone()]).collect::<Vec<_>>())?;
    let rows: Vec<_> = cells.split(|&cell| cell == ROW_END).filter(|row| !row.is_empty()).collect();
    let cols = rows.iter().map(|row| row.len()).max().unwrap_or(0);
    if !(1..=MOST_CELLS).contains(&(rows.len() * cols)) {
        return Err(too_large().at(&span, "this level"));
    }
    let padded = rows
        .iter()
        .flat_map(|row| row.iter().copied().chain(std::iter::repeat(PADDING)).take(cols));
    let cells = Cells::Drawn(Arc::clone(text), padded.collect());
    Ok(Board { shape: Shape::Grid(rows.len(), cols), span, cells })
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
                _ if sign.starts_with(is_other_space) => cells.push(PADDING),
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
