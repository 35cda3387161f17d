//! A list of lists that differ in length, with one on each line.

use super::found::{bad, is_double_spaced, number};
use crate::source::{Diagnostic, Span, Text};
use crate::spec::board::{check_size, is_separator};
use crate::spec::{Drawing, Kind, Node, read_array};

/// A word of the data as an item of a list.
pub fn item(word: &str, span: Span, drawing: Drawing) -> Node {
    let number = number(word).filter(|_| !drawing.has_letters);
    Node { kind: number.unwrap_or_else(|| Kind::Text(word.to_owned())), span }
}

/// `whole` is the place of an array that has no items.
pub fn array(items: Vec<Node>, whole: &Span) -> Node {
    let ends = items.first().zip(items.last());
    let span = ends.map_or(whole.clone(), |(first, last)| first.span.to(&last.span));
    Node { kind: Kind::Array(items), span }
}

/// Whether `text` begins as an array of arrays does.
pub fn is_nested(text: &str) -> bool {
    text.trim_start().strip_prefix('[').is_some_and(|it| it.trim_start().starts_with('['))
}

/// A list from each of these lines of `text`.
pub fn lists_on(
    lines: &[&str],
    text: &Text,
    name: &str,
    drawing: Drawing,
) -> Result<Node, Diagnostic> {
    let (is_gap, mut total) = (|it| is_separator(it) || ";\"[]()".contains(it), 0);
    let lists = lines.iter().map(|line| {
        let words = line.split(is_gap).filter(|it| !it.is_empty());
        total += 1 + words.clone().count();
        check_size(total, &text.span_of(line))?;
        let items = words.map(|word| match item(word, text.span_of(word), drawing) {
            Node { kind: Kind::Text(_), span } if drawing.is_numeric => {
                Err(bad(format!("`{word}` is not a value of `{name}`"), &span, "expected a number"))
            }
            item => Ok(item),
        });
        Ok(array(items.collect::<Result<_, _>>()?, &text.span_of(line)))
    });
    Ok(array(lists.collect::<Result<_, Diagnostic>>()?, &text.whole))
}

/// All the lists in `text`, which follows the `key` that names it.
/// A blank line is an empty one, unless there are enough without it.
pub fn lists_in(
    (key, text): (&Span, &Text),
    name: &str,
    drawing: Drawing,
    length: Option<usize>,
) -> Result<Node, Diagnostic> {
    if is_nested(&text.value) || text.value.starts_with('[') && text.value.matches(']').count() == 1
    {
        return read_array(&text.content());
    }
    let is_filled = |line: &&str| !line.trim().is_empty();
    let mut lines = Vec::from_iter(text.value.lines());
    let end = lines.iter().rposition(is_filled).map_or(0, |last| last + 1);
    match length {
        Some(length) if lines.iter().copied().filter(is_filled).count() < length => {
            lines.truncate(end.max(length))
        }
        None if !is_double_spaced(&text.value) || !is_double_spaced(key.to(&text.whole).text()) => {
            lines.truncate(end);
            lines.drain(..lines.iter().position(is_filled).unwrap_or(0));
        }
        _ => lines.retain(is_filled),
    }
    lists_on(&lines, text, name, drawing)
}
