//! Rewrites such as `{t} ? E -> E ? {t}`.

use super::phrases::{is_name, parse_part};
use super::syntax::{Name, Syntax};
use crate::source::wording::count;
use crate::source::{Code, Diagnostic, Text, offset_in};

#[derive(Debug)]
pub enum Cell {
    /// `?`.
    Any,
    /// `{t}`.
    Named(Name),
    Value(Text),
}

/// One cell, or a run of like cells such as `?{k}`.
#[derive(Debug)]
pub struct Part {
    pub cell: Cell,
    pub length: Option<Syntax>,
}

/// The parts before and after.
pub fn parse_rewrite(text: &Text) -> Result<[Vec<Part>; 2], Diagnostic> {
    let error = |message: &str| Diagnostic::new(Code::Rewrite, message);
    let sides: Vec<_> = text.value.split("->").map(str::trim).collect();
    let [before, after] = sides[..] else {
        return Err(error("a rewrite needs exactly one `->`")
            .at(&text.content(), format!("this has {}", sides.len() - 1))
            .help("write the cells before and after, as in `{t} 0 -> 0 {t}`"));
    };
    let cells = |side: &str| -> Result<Vec<_>, _> {
        side.split_whitespace().map(|token| part(text, token)).collect()
    };
    let (left, right) = (cells(before)?, cells(after)?);
    if left.is_empty() || right.is_empty() {
        return Err(error("a rewrite needs cells on both sides of `->`")
            .at(&text.content(), "a side is empty"));
    }
    let lengths = |side: &[Part]| {
        let mut lengths: Vec<_> =
            side.iter().map(|it| it.length.as_ref().map(|it| it.span.text().to_owned())).collect();
        lengths.sort();
        lengths
    };
    if left.len() == right.len() && lengths(&left) != lengths(&right) {
        return Err(error("the two sides of a rewrite have different runs")
            .at(&text.span_of(after), "this side")
            .at(&text.span_of(before), "and this")
            .help("each run's length, such as `{k}`, must be on both sides, written alike"));
    }
    if left.len() != right.len() {
        return Err(error("the two sides of a rewrite differ in length")
            .at(&text.span_of(after), count(right.len(), "cell"))
            .at(&text.span_of(before), count(left.len(), "cell"))
            .help("separate cells by spaces, and write `?` for a cell that stays as it is"));
    }
    Ok([left, right])
}

fn part(text: &Text, token: &str) -> Result<Part, Diagnostic> {
    match token.strip_suffix('}').and_then(|rest| rest.rsplit_once('{')) {
        Some((single, length)) if !single.is_empty() => {
            let start = offset_in(&text.value, length);
            let length =
                parse_part(text, start..start + length.len(), |parser| parser.expression())?;
            Ok(Part { cell: cell(text, single)?, length: Some(length) })
        }
        _ => Ok(Part { cell: cell(text, token)?, length: None }),
    }
}

fn cell(text: &Text, token: &str) -> Result<Cell, Diagnostic> {
    let span = text.span_of(token);
    let inner = token.strip_prefix('{').and_then(|rest| rest.strip_suffix('}'));
    match inner {
        Some(name) if is_name(name) => {
            Ok(Cell::Named(Name { text: name.to_owned(), span: text.span_of(name) }))
        }
        _ if token.len() > 1 && token.contains(['{', '}']) => {
            Err(Diagnostic::new(Code::Rewrite, format!("`{token}` is not a cell of a rewrite"))
                .at(&span, "expected one name between the braces")
                .help("separate cells by spaces, as in `{a} {b}`; to compute a value, use `do`"))
        }
        _ if token == "?" => Ok(Cell::Any),
        _ => Ok(Cell::Value(Text::generated(token, span))),
    }
}
