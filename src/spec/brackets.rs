//! Lists and grids as programs print them: `(1, 2)`, `[[1 2] [3 4]]`, `{'a', 'b'}`, `[True, False]`.

use std::sync::Arc;

use super::board::{self, Board, Cells, Shape, range_in};
use crate::source::{Code, Diagnostic, Text};

pub const OPENING: [char; 3] = ['[', '(', '{'];
pub const CLOSING: [char; 3] = [']', ')', '}'];

/// Short rows are an error, unless it `pads` them.
pub fn read_brackets(text: &Text, pads: bool) -> Result<Board, Diagnostic> {
    let error = |message: &str, at: &str, label: &str| {
        Diagnostic::new(Code::Board, message).at(&text.span_of(at), label)
    };
    let is_gap = |it: char| board::is_separator(it) || it == ';';
    // `rows` are the innermost brackets, each with its cells.
    let (mut open, mut rows, mut cells) = (Vec::<&str>::new(), Vec::new(), Vec::new());
    let (mut rest, mut is_innermost) = (text.value.trim(), false);
    while let Some(first) = rest.chars().next() {
        let length = match first {
            '\'' | '"' => rest[1..].find(first).map(|end| end + 2),
            _ if OPENING.contains(&first) || CLOSING.contains(&first) => Some(1),
            _ => rest.find(|it| is_gap(it) || OPENING.contains(&it) || CLOSING.contains(&it)),
        };
        let (token, after) = rest.split_at(length.unwrap_or(rest.len()));
        if OPENING.contains(&first) {
            if open.len() == 2 || !cells.is_empty() {
                return Err(error("brackets hold values, or rows of values", token, "not a value"));
            }
            if open.is_empty() && rows.iter().any(|(_, _, depth)| *depth == 1) {
                return Err(error(
                    "one grid is followed by another",
                    token,
                    "this begins the second",
                ));
            }
            open.push(token);
            is_innermost = true;
        } else if let Some(kind) = CLOSING.iter().position(|&it| it == first) {
            let Some(opening) = open.pop().filter(|it| it.starts_with(OPENING[kind])) else {
                return Err(error("the brackets do not match", token, "this one"));
            };
            if std::mem::take(&mut is_innermost) {
                let span = text.span_of(opening).to(&text.span_of(token));
                rows.push((span, std::mem::take(&mut cells), open.len()));
            }
        } else if is_innermost {
            let quoted = token.strip_prefix(['\'', '"']).and_then(|it| it.strip_suffix(first));
            cells.push(match quoted {
                Some("") => board::PADDING,
                _ => range_in(text, quoted.unwrap_or(token)),
            });
        } else {
            return Err(error("a value stands outside the brackets of a row", token, "this one"));
        }
        rest = after.trim_start_matches(is_gap);
    }
    if let Some(opening) = open.pop() {
        return Err(error("a bracket is never closed", opening, "opened here"));
    }
    let is_list = matches!(rows[..], [(_, _, 0)]);
    let rows = rows.into_iter().map(|(span, cells, _)| (span, cells));
    match rows.collect::<Vec<_>>() {
        mut rows if is_list => {
            let (span, cells) = rows.remove(0);
            Ok(Board {
                shape: Shape::List(cells.len()),
                span,
                cells: Cells::Drawn(Arc::new(text.clone()), cells),
            })
        }
        rows => Board::stacked(&Arc::new(text.clone()), &rows, pads),
    }
}
