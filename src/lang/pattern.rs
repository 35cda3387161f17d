//! Patterns such as `crate+!target`, and rewrites such as `{t} ? E -> E ? {t}`.

use super::phrases::{is_name, parse_part};
use super::syntax::{Name, Syntax};
use crate::source::wording::count;
use crate::source::{Code, Diagnostic, Span, Text, offset_in};

/// One thing that is said of a cell: `crate`, `!wall`, `red|blue`, `{b:block}` or `player:>`.
#[derive(Debug)]
pub struct Atom {
    pub is_negated: bool,
    pub name: Option<Name>,
    /// Values or classes, of which the cell holds one.
    pub words: Vec<Text>,
    pub mark: Option<Text>,
    pub span: Span,
}

/// One cell, or a run of like cells such as `?{k}`.
#[derive(Debug)]
pub struct Cell {
    /// `?` has none.
    pub atoms: Vec<Atom>,
    pub length: Option<Length>,
    /// How many `;` come before it, and how many `/` since the last of those.
    pub part: usize,
    pub row: usize,
    pub span: Span,
}

#[derive(Debug)]
pub enum Length {
    Written(Syntax),
    /// `...`.
    Gap,
}

/// Whether a word is one of the board's values. If so, its signs have no other meaning.
pub type IsValue<'a> = &'a dyn Fn(&str) -> bool;

fn error(message: impl std::fmt::Display) -> Diagnostic {
    Diagnostic::new(Code::Rewrite, message.to_string())
}

impl Atom {
    /// Whether both say the same, marks apart.
    pub fn is_like(&self, other: &Atom) -> bool {
        let [own, others] = [self, other].map(|it| it.words.iter().map(|word| &word.value));
        match (&self.name, &other.name) {
            _ if self.is_negated != other.is_negated => false,
            (Some(own), Some(other)) => own.text == other.text,
            (None, None) => own.eq(others),
            _ => false,
        }
    }
}

impl Cell {
    pub fn is_gap(&self) -> bool {
        matches!(self.length, Some(Length::Gap))
    }
}

pub fn parse_pattern(text: &Text, is_value: IsValue) -> Result<Vec<Cell>, Diagnostic> {
    if let Some(at) = text.value.find("->") {
        let arrow = text.span(at..at + 2);
        return Err(error("this pattern only looks at the board, so it has no `->`")
            .at(&arrow, "not here")
            .help("to change cells, use `rewrite`"));
    }
    let found = cells(text, &text.value, is_value)?;
    match found.is_empty() {
        true => Err(error("a pattern needs a cell").at(&text.whole, "this is empty")),
        false => Ok(found),
    }
}

/// The cells before and after.
pub fn parse_rewrite(text: &Text, is_value: IsValue) -> Result<[Vec<Cell>; 2], Diagnostic> {
    let sides: Vec<_> = text.value.split("->").map(str::trim).collect();
    let [before, after] = sides[..] else {
        return Err(error("a rewrite needs exactly one `->`")
            .at(&text.content(), format!("this has {}", sides.len() - 1))
            .help("write the cells before and after, as in `{t} 0 -> 0 {t}`"));
    };
    let (left, right) = (cells(text, before, is_value)?, cells(text, after, is_value)?);
    if left.is_empty() || right.is_empty() {
        return Err(error("a rewrite needs cells on both sides of `->`")
            .at(&text.content(), "a side is empty"));
    }
    if left.len() != right.len() {
        return Err(error("the two sides of a rewrite differ in length")
            .at(&text.span_of(after), count(right.len(), "cell"))
            .at(&text.span_of(before), count(left.len(), "cell"))
            .help("separate cells by spaces, and write `?` for a cell that stays as it is"));
    }
    let sides = |message: &str| {
        error(message).at(&text.span_of(after), "this side").at(&text.span_of(before), "and this")
    };
    if left.iter().zip(&right).any(|(a, b)| (a.part, a.row) != (b.part, b.row)) {
        return Err(sides("the two sides of a rewrite differ in shape")
            .help("each `/` and `;` must come after as many cells on both sides"));
    }
    let lengths = |side: &[Cell]| {
        let each = side.iter().filter_map(|cell| match cell.length.as_ref()? {
            Length::Written(length) => Some((cell.part, length.span.text().to_owned())),
            Length::Gap => Some((cell.part, "...".to_owned())),
        });
        let mut lengths = Vec::from_iter(each);
        lengths.sort();
        lengths
    };
    if lengths(&left) != lengths(&right) {
        let has_gap = left.iter().chain(&right).any(Cell::is_gap);
        return Err(sides("the two sides of a rewrite have different runs").help(match has_gap {
            true => "each `...` must be on both sides",
            false => "each run's length, such as `{k}`, must be on both sides, written alike",
        }));
    }
    Ok([left, right])
}

fn cells(text: &Text, side: &str, is_value: IsValue) -> Result<Vec<Cell>, Diagnostic> {
    let tokens = side.split_whitespace().flat_map(|token| match token.strip_suffix(';') {
        Some(cell) if !cell.is_empty() && !is_value(token) => vec![cell, &token[cell.len()..]],
        _ => vec![token],
    });
    let (mut found, mut place, mut divider) = (Vec::<Cell>::new(), (0, 0), None);
    let lone = |divider: &str| {
        error(format!("`{divider}` needs a cell on each side"))
            .at(&text.span_of(divider), "one is missing")
            .help("`/` goes between the rows of a pattern, and `;` between patterns")
    };
    for token in tokens {
        if !matches!(token, ";" | "/") || is_value(token) {
            let (atoms, length) = cell(text, token, is_value)?;
            found.push(Cell {
                atoms,
                length,
                part: place.0,
                row: place.1,
                span: text.span_of(token),
            });
            divider = None;
        } else if divider.replace(token).is_some() || found.is_empty() {
            return Err(lone(token));
        } else {
            place = if token == ";" { (place.0 + 1, 0) } else { (place.0, place.1 + 1) };
        }
    }
    let has_rows = |part: usize| found.iter().any(|it| it.part == part && it.row > 0);
    if let Some(run) = found.iter().find(|it| it.length.is_some() && has_rows(it.part)) {
        return Err(
            error("a pattern of several rows has no runs or gaps").at(&run.span, "this is one")
        );
    }
    divider.map_or(Ok(found), |it| Err(lone(it)))
}

fn cell(
    text: &Text,
    token: &str,
    is_value: IsValue,
) -> Result<(Vec<Atom>, Option<Length>), Diagnostic> {
    let is_whole =
        |single: &str| is_value(single) || !(single.is_empty() || single.ends_with(['+', '!']));
    match token.strip_suffix('}').and_then(|rest| rest.rsplit_once('{')) {
        Some((single, length)) if is_whole(single) => {
            let start = offset_in(&text.value, length);
            let length =
                parse_part(text, start..start + length.len(), |parser| parser.expression())?;
            Ok((atoms(text, single, is_value)?, Some(Length::Written(length))))
        }
        _ if token == "..." && !is_value(token) => Ok((Vec::new(), Some(Length::Gap))),
        _ => Ok((atoms(text, token, is_value)?, None)),
    }
}

fn atoms(text: &Text, token: &str, is_value: IsValue) -> Result<Vec<Atom>, Diagnostic> {
    match token {
        "?" => Ok(Vec::new()),
        _ if is_value(token) || token.len() == 1 => Ok(vec![atom(text, token, is_value)?]),
        _ => token
            .split('+')
            .map(|it| {
                atom(text, it, is_value).map_err(|error| match it {
                    "" => not_a_cell(text, token, "`+` needs something on each side"),
                    _ => error,
                })
            })
            .collect(),
    }
}

fn not_a_cell(text: &Text, token: &str, label: &str) -> Diagnostic {
    error(format!("`{token}` is not a cell of a rewrite")).at(&text.span_of(token), label)
}

fn atom(text: &Text, token: &str, is_value: IsValue) -> Result<Atom, Diagnostic> {
    let word = |word: &str| Text::generated(word, text.span_of(word));
    let is_plain = |word: &str| word.len() == 1 || is_value(word) && !word.contains(['{', '}']);
    let mut found = Atom {
        is_negated: false,
        name: None,
        words: Vec::new(),
        mark: None,
        span: text.span_of(token),
    };
    let mut rest = token;
    if let Some(inner) = rest.strip_prefix('!').filter(|_| !is_plain(rest)) {
        (found.is_negated, rest) = (true, inner);
    }
    if let Some((inner, mark)) =
        rest.rsplit_once(':').filter(|it| !is_plain(rest) && !it.1.contains('}'))
    {
        (found.mark, rest) = (Some(word(mark)), inner);
    }
    if let Some(inner) = rest.strip_prefix('{').and_then(|rest| rest.strip_suffix('}')) {
        let (name, words) = inner.split_once(':').map_or((inner, None), |it| (it.0, Some(it.1)));
        if is_name(name) {
            found.name = Some(Name { text: name.to_owned(), span: text.span_of(name) });
            let Some(words) = words else { return Ok(found) };
            rest = words;
        }
    }
    if rest.len() > 1 && rest.contains(['{', '}']) {
        return Err(not_a_cell(text, token, "expected one name between the braces")
            .help("separate cells by spaces, as in `{a} {b}`; to compute a value, use `do`"));
    }
    found.words =
        if is_plain(rest) { vec![word(rest)] } else { rest.split('|').map(word).collect() };
    match found.words.iter().any(|it| it.value.is_empty()) {
        true => Err(not_a_cell(text, token, "a value is missing here")),
        false => Ok(found),
    }
}
