//! Scrambles, one on each line: the moves that lead from the goal to an instance.

use std::sync::Arc;

use super::fields::Column;
use super::found::{bad, take_line};
use crate::source::{Code, Diagnostic, Source, Span, Text, offset_in};
use crate::spec::board::is_separator;
use crate::spec::{Document, Drawing};

/// The lines that are tried, to see whether the data is scrambles.
const SAMPLE: usize = 10;
const COLUMN_NAMES: [&str; 3] = ["scramble", "scrambles", "moves"];

#[derive(Clone)]
pub struct Scrambles {
    text: Arc<Text>,
    /// The offset of what has not been read.
    at: usize,
    column: Option<Column>,
    /// The first title, until it has been warned of.
    title: Option<Span>,
}

fn is_remark(line: &str) -> bool {
    let line = line.trim_start_matches(is_gap);
    line.is_empty() || ["#", "//", "```"].iter().any(|it| line.starts_with(it))
}

fn is_gap(character: char) -> bool {
    is_separator(character) || ";\"".contains(character)
}

/// A line without the numbers that stand before and after its moves, as in `3. R U2 (2f)`.
fn moves_in(line: &str) -> &str {
    let line = line.split(['#']).next().and_then(|it| it.split("//").next()).unwrap_or(line);
    let is_move = |word: &&str| word.contains(char::is_alphabetic) && !word.starts_with('(');
    let mut words = line.split(is_gap).filter(is_move);
    let Some(first) = words.next() else { return line };
    let last = words.next_back().unwrap_or(first);
    &line[offset_in(line, first)..offset_in(line, last) + last.len()]
}

impl Scrambles {
    /// Whether a puzzle's instances are apt to be given as scrambles.
    pub fn suit(document: &Document) -> bool {
        !document.file.scramble.is_empty()
            || document.file.moves.iter().any(|it| it.cycles.is_some())
    }

    /// `None` unless a header says so, or a line `is_legal` and could be no board.
    pub fn of(
        document: &Document,
        source: &Arc<Source>,
        is_legal: impl Fn(Text) -> bool,
    ) -> Option<Scrambles> {
        let text = Arc::new(Text::of(source));
        let lines = Vec::from_iter(text.value.lines().filter(|it| !is_remark(it)).take(SAMPLE));
        let from =
            |at, column, title| Some(Scrambles { text: Arc::clone(&text), at, column, title });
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
        let is_legal = |moves: &str| is_legal(text.part(moves));
        lines.iter().map(|it| moves_in(it)).find(|it| is_no_board(it) && is_legal(it))?;
        let has_moves = |line: &str| {
            let words = || moves_in(line).split(is_gap).filter(|it| !it.is_empty()).take(SAMPLE);
            2 * words().filter(|it| is_legal(it)).count() >= words().count()
        };
        let first = lines.iter().position(|it| has_moves(it)).unwrap_or(0);
        from(
            offset_in(&text.value, lines[first]),
            None,
            (first > 0).then(|| text.span_of(lines[0])),
        )
    }

    pub fn next_instance(&mut self) -> Option<Result<Text, Diagnostic>> {
        let text = &*self.text;
        let line = std::iter::from_fn(|| take_line(&text.value, &mut self.at))
            .find(|it| !is_remark(it))?;
        let moves = self.column.map_or(Some(moves_in(line)), |column| column.field(line));
        let missing =
            || bad("a record has no scramble", &text.span_of(line), "its column is empty");
        Some(moves.map(|it| text.part(it)).ok_or_else(missing))
    }

    /// A warning, once, if a line had to be taken for a title.
    pub fn take_warning(&mut self) -> Option<Diagnostic> {
        let warning =
            Diagnostic::warning(Code::SkippedLine, "lines of words in the data are skipped");
        self.title.take().map(|title| warning.at(&title, "taken for a title"))
    }
}
