//! Scrambles, one on each line: the moves that lead from the goal to an instance.

use super::fields::Column;
use super::found::{bad, take_line};
use crate::source::{Diagnostic, Span, Text, offset_in};
use crate::spec::board::is_separator;
use crate::spec::{Document, Drawing};

/// The lines that are tried, to see whether the data is scrambles.
const SAMPLE: usize = 50;
const COLUMN_NAMES: [&str; 3] = ["scramble", "scrambles", "moves"];

#[derive(Clone)]
pub struct Scrambles {
    /// The offset of what has not been read.
    at: usize,
    column: Option<Column>,
}

fn is_remark(line: &str) -> bool {
    let line = line.trim_start_matches(is_gap);
    line.is_empty() || ["#", "//", "```"].iter().any(|it| line.starts_with(it))
}

fn is_gap(character: char) -> bool {
    is_separator(character) || ";\"".contains(character)
}

/// Whether a word is a number, a time, a date, or a length such as `(20f*)`.
fn is_figure(word: &str) -> bool {
    let has_fraction = word
        .as_bytes()
        .windows(3)
        .any(|it| it[0].is_ascii_digit() && b".:".contains(&it[1]) && it[2].is_ascii_digit());
    let is_number = |word: &str| {
        word.starts_with(|it: char| it.is_ascii_digit()) && !word.contains(char::is_alphabetic)
    };
    let note = word.strip_prefix('(').and_then(|it| it.strip_suffix(')'));
    let length = note.and_then(|it| it.trim_end_matches('*').strip_suffix(char::is_lowercase));
    has_fraction || is_number(word.trim_start_matches(['(', '@'])) || length.is_some_and(is_number)
}

/// A line without the figures that stand before and after its moves, as in `3. 9.51 R U2 (2f)`.
fn moves_in(line: &str) -> &str {
    let line = line.split(['#']).next().and_then(|it| it.split("//").next()).unwrap_or(line);
    let mut rest = line.trim_matches(is_gap);
    if !rest.contains(char::is_alphabetic) {
        return rest;
    }
    // The number of a line needs no space after it.
    let unnumbered =
        rest.trim_start_matches(|it: char| it.is_ascii_digit()).strip_prefix(['.', ')']);
    rest = unnumbered.filter(|it| it.starts_with(char::is_alphabetic)).unwrap_or(rest);
    while let Some((word, after)) = rest.split_once(is_gap).filter(|it| is_figure(it.0)) {
        // A time may have a remark in square brackets.
        let past_remark = rest.split_once(']').filter(|_| word.contains('['));
        rest = past_remark.map_or(after, |it| it.1).trim_start_matches(is_gap);
    }
    while let Some((before, word)) = rest.rsplit_once(is_gap).filter(|it| is_figure(it.1)) {
        // After a group, a number may be meant as its count.
        let is_count = rest[before.len()..].starts_with(' ') && word.parse::<u32>().is_ok();
        if is_count
            && before.ends_with([')', ']', '*', '^', '×'])
            && !before.rsplit(is_gap).next().is_some_and(is_figure)
        {
            break;
        }
        rest = before.trim_end_matches(is_gap);
    }
    rest
}

impl Scrambles {
    /// Whether a puzzle's instances are apt to be given as scrambles.
    pub fn suit(document: &Document) -> bool {
        !document.file.scramble.is_empty()
            || document.file.moves.iter().any(|it| it.cycles.is_some())
    }

    /// With the first title. `None` unless a header says so, or a line `is_legal` and could be no board.
    pub fn of(
        document: &Document,
        text: &Text,
        is_legal: impl Fn(&Text) -> bool,
    ) -> Option<(Scrambles, Option<Span>)> {
        let lines = Vec::from_iter(text.value.lines().filter(|it| !is_remark(it)).take(SAMPLE));
        let from = |at, column, title| Some((Scrambles { at, column }, title));
        let names = COLUMN_NAMES.map(str::to_owned);
        if let Some((line, column)) =
            lines.iter().find_map(|it| Some((it, Column::named(it, &names)?)))
        {
            lines.last().filter(|last| last.as_ptr() != line.as_ptr())?;
            return from(offset_in(&text.value, line) + line.len(), Some(column), None);
        }
        // Stickers may be named by their faces, as the turns are.
        let boards = Vec::from_iter(
            document.file.state.keys().filter_map(|it| Drawing::named(document, it)),
        );
        let cells: usize = boards.iter().filter_map(|it| Some(it.shape?.cell_count())).sum();
        let is_short = text.value.split(is_gap).map(str::len).sum::<usize>() < cells;
        let is_no_board = |moves: &str| {
            moves.contains(|it| {
                !is_gap(it) && !boards.iter().any(|board| board.has_sign(it.to_ascii_uppercase()))
            }) || (is_short && moves.split(is_gap).all(|it| it.len() <= 1))
        };
        let is_legal = |moves: &str| is_legal(&text.part(moves));
        let has_moves = |line: &str| {
            let words = moves_in(line).split(|it| is_gap(it) || "()[]:".contains(it));
            let words = words.filter(|it| it.contains(char::is_alphabetic)).take(SAMPLE);
            2 * words.clone().filter(|it| is_legal(it)).count() >= words.count().max(1)
        };
        // A line with a slip in it is still a scramble, if most of its words are moves.
        let is_scramble = |line: &str| {
            let (moves, words) = (moves_in(line), moves_in(line).split_whitespace().count());
            is_no_board(moves) && (is_legal(moves) || words > 1 && words < cells && has_moves(line))
        };
        lines.iter().find(|it| is_scramble(it))?;
        let first =
            lines.iter().position(|it| is_legal(moves_in(it)) || has_moves(it)).unwrap_or(0);
        from(
            offset_in(&text.value, lines[first]),
            None,
            (first > 0).then(|| text.span_of(lines[0])),
        )
    }

    pub fn next(&mut self, text: &Text) -> Option<Result<Text, Diagnostic>> {
        let line = std::iter::from_fn(|| take_line(&text.value, &mut self.at))
            .find(|it| !is_remark(it))?;
        let moves = self.column.map_or(Some(moves_in(line)), |column| column.field(line));
        let missing =
            || bad("a record has no scramble", &text.span_of(line), "its column is empty");
        Some(moves.map(|it| text.part(it)).ok_or_else(missing))
    }
}
