//! A decoded string that knows where each of its characters was written.

use std::ops::Range;
use std::sync::Arc;

use super::{Source, Span, offset_in};

#[derive(Clone, Debug)]
pub struct Text {
    pub value: Arc<str>,
    /// The literal, with its quotes.
    pub whole: Span,
    /// Offsets in the value and in the source from which the two run in step.
    anchors: Vec<(usize, usize)>,
}

impl Text {
    /// Text that stands in its source as it is.
    pub fn verbatim(span: Span) -> Text {
        Text { value: span.text().into(), anchors: vec![(0, span.range().start)], whole: span }
    }

    pub fn of(source: &Arc<Source>) -> Text {
        Text::verbatim(source.whole())
    }

    /// Text that nobody wrote, which stands for what is at `whole`.
    pub fn generated(value: &str, whole: Span) -> Text {
        Text { value: value.into(), whole, anchors: Vec::new() }
    }

    /// The `value` that a TOML or RON reader decoded from the literal at `whole`.
    pub fn decoded(value: &str, whole: Span) -> Text {
        let base = whole.range().start;
        let anchors = align(value, whole.text()).unwrap_or_default();
        let anchors = anchors.into_iter().map(|(decoded, raw)| (decoded, base + raw)).collect();
        Text { value: value.into(), whole, anchors }
    }

    /// The stretch `part`, which was sliced from the value, as a text of its own.
    pub fn part(&self, part: &str) -> Text {
        let start = offset_in(&self.value, part);
        let whole = self.span_of(part);
        let within =
            self.anchors.iter().filter(|it| (start + 1..start + part.len()).contains(&it.0));
        let first = self.anchors.first().map(|_| (0, whole.range().start));
        let anchors = first.into_iter().chain(within.map(|it| (it.0 - start, it.1))).collect();
        Text { value: part.into(), whole, anchors }
    }

    /// The same text with spaces over the characters that `is_hidden` picks by offset. Places stay as they are.
    pub fn masked(&self, mut is_hidden: impl FnMut(usize, char) -> bool) -> Text {
        let mut value = String::with_capacity(self.value.len());
        for (at, character) in self.value.char_indices() {
            match is_hidden(at, character) {
                true => value.extend(std::iter::repeat_n(' ', character.len_utf8())),
                false => value.push(character),
            }
        }
        Text { value: value.into(), ..self.clone() }
    }

    pub fn span(&self, range: Range<usize>) -> Span {
        let in_source = |offset: usize, anchors_before: usize| {
            let (decoded, raw) = self.anchors.get(anchors_before.checked_sub(1)?)?;
            Some(raw + offset - decoded)
        };
        let up_to = |offset| self.anchors.partition_point(|anchor| anchor.0 <= offset);
        // A line continuation adds a second anchor at one offset: an end takes the first.
        let before_end = self.anchors.partition_point(|anchor| anchor.0 < range.end);
        let for_end = up_to(range.end).min(before_end + 1);
        match (in_source(range.start, up_to(range.start)), in_source(range.end, for_end)) {
            (Some(start), Some(end)) => self.whole.source.span(start..end),
            _ => self.whole.clone(),
        }
    }

    /// The place of `part`, which was sliced from the value.
    pub fn span_of(&self, part: &str) -> Span {
        let start = offset_in(&self.value, part);
        self.span(start..start + part.len())
    }

    /// The value without the white space around it, or the literal if that leaves nothing.
    pub fn content(&self) -> Span {
        match self.value.trim() {
            "" => self.whole.clone(),
            content => self.span_of(content),
        }
    }
}

/// Walks a literal beside its value, noting where an escape puts them out of step.
fn align(value: &str, literal: &str) -> Option<Vec<(usize, usize)>> {
    let (mut raw, has_escapes) = opening(value, literal)?;
    let mut anchors = vec![(0, raw)];
    for (decoded, character) in value.char_indices() {
        let mut rest = literal.get(raw..)?;
        while has_escapes
            && let Some(after) = rest.strip_prefix('\\')
            && after.starts_with(char::is_whitespace)
        {
            anchors.push((decoded, raw));
            rest = after.trim_start_matches([' ', '\t', '\n']);
            raw = offset_in(literal, rest);
            anchors.push((decoded, raw));
        }
        if has_escapes && rest.starts_with('\\') {
            raw += escape_length(rest)?;
            anchors.push((decoded + character.len_utf8(), raw));
        } else if rest.starts_with(character) {
            raw += character.len_utf8();
        } else {
            return None;
        }
    }
    Some(anchors)
}

/// The length of a literal's opening quotes, and whether a backslash escapes inside it.
fn opening(value: &str, literal: &str) -> Option<(usize, bool)> {
    if literal == value {
        return Some((0, false));
    }
    let has_escapes = literal.starts_with('"');
    if literal.starts_with("\"\"\"") || literal.starts_with("'''") {
        return Some((3 + usize::from(literal[3..].starts_with('\n')), has_escapes));
    }
    Some((literal.find(['"', '\''])? + 1, has_escapes))
}

fn escape_length(escape: &str) -> Option<usize> {
    Some(match escape.as_bytes().get(1..)? {
        [b'u', b'{', ..] => escape.find('}')? + 1,
        [b'u', ..] => 6,
        [b'U', ..] => 10,
        [b'x', ..] => 4,
        _ => 2,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_part_is_found_behind_any_quoting() {
        for (literal, value, written) in [
            (r#""a + bad""#, "a + bad", "bad"),
            (r#""\"é\" \u0041 bad""#, "\"é\" A bad", "bad"),
            (r#""\u{1F600} b\x61d\n""#, "😀 bad\n", r"b\x61d"),
            ("\"\"\"\na \\\n   bad\\\n  \"\"\"", "a bad", "bad"),
            ("\"\"\"bad\\\n  + 1\"\"\"", "bad+ 1", "bad"),
            ("'''\n\\ bad'''", "\\ bad", "bad"),
            (r###"r##"\n bad"##"###, r"\n bad", "bad"),
        ] {
            let text = Text::decoded(value, Source::new("test", literal).whole());
            let start = value.find("bad").unwrap();
            assert_eq!(text.span(start..start + 3).text(), written, "{literal}");
        }
    }
}
