//! RON text to a tree.
//!
//! The `ron` crate keeps no positions, but it can hand over a value as a slice of the source.
//! So each value is read one level at a time, and its parts are then read from their slices.

use std::fmt;
use std::sync::Arc;

use ron::error::{Position, SpannedError};
use ron::value::RawValue;
use serde::de::{Deserialize, Deserializer, Error, MapAccess, SeqAccess, Visitor};

use super::tree::{Field, Fields, Kind, Node, too_deep};
use crate::source::{Code, Diagnostic, Source, Span, limits, offset_in};

pub fn read(source: &Arc<Source>) -> Result<Node, Diagnostic> {
    let whole: &RawValue = parse(source, &source.text)?;
    let root = convert(source, whole, 0)?;
    Ok(root.unwrap_or(Node { kind: Kind::Other("`None`"), span: source.whole() }))
}

fn parse<'a, T: Deserialize<'a>>(source: &Arc<Source>, text: &'a str) -> Result<T, Diagnostic> {
    let options = ron::Options::default().with_recursion_limit(4 * limits::FILE_DEPTH);
    options.from_str(text).map_err(|error| syntax_error(source, text, &error))
}

fn syntax_error(source: &Arc<Source>, text: &str, error: &SpannedError) -> Diagnostic {
    let offset = |position: Position| {
        let line: usize = text.split_inclusive('\n').take(position.line - 1).map(str::len).sum();
        let column: usize = text[line..].chars().take(position.col - 1).map(char::len_utf8).sum();
        offset_in(&source.text, text) + line + column
    };
    let span = source.span(offset(error.span.start)..offset(error.span.end));
    let span = match span.text().trim() {
        "" => source.span(span.range().end..span.range().end + 1),
        text => slice_span(source, text),
    };
    match error.code {
        ron::Error::ExceededRecursionLimit => too_deep(&span),
        ref code => Diagnostic::new(Code::Syntax, format!("invalid RON: {code}")).at(&span, "here"),
    }
}

fn slice_span(source: &Arc<Source>, slice: &str) -> Span {
    let start = offset_in(&source.text, slice);
    source.span(start..start + slice.len())
}

/// Gives `None` for RON's `None`, which leaves its key out.
fn convert(source: &Arc<Source>, raw: &RawValue, depth: usize) -> Result<Option<Node>, Diagnostic> {
    let text = raw.trim().get_ron();
    let span = slice_span(source, text);
    if depth > limits::FILE_DEPTH {
        return Err(too_deep(&span));
    }
    if is_empty_struct(text) {
        return Ok(Some(Node::empty_table(&span)));
    }
    let kind = match parse(source, text)? {
        // `ron` falls back on a float for digits that no integer holds.
        Level::Leaf(Kind::Float(_)) if !text.contains(['.', 'e', 'E', 'f']) => Kind::HUGE_INTEGER,
        Level::Leaf(kind) => kind,
        Level::Absent => return Ok(None),
        Level::Present(inner) => return convert(source, inner, depth + 1),
        Level::Unit => Kind::Other("a word without quotes"),
        Level::Items(items) => {
            let items = items.into_iter().map(|item| {
                let span = slice_span(source, item.get_ron());
                let none = Node { kind: Kind::Other("`None`"), span };
                Ok(convert(source, item, depth + 1)?.unwrap_or(none))
            });
            Kind::Array(items.collect::<Result<_, Diagnostic>>()?)
        }
        Level::Fields(fields) => convert_fields(source, &span, fields, depth)?,
    };
    // A whole table is too much to underline, so its first line stands for it.
    let span = match kind {
        Kind::Table(_) => slice_span(source, text.lines().next().unwrap_or(text)),
        _ => span,
    };
    Ok(Some(Node { kind, span }))
}

/// `()` or `Name()`, with nothing but comments inside. `ron` takes these for tuples.
fn is_empty_struct(text: &str) -> bool {
    let after_name = text.trim_start_matches(|it: char| it.is_alphanumeric() || it == '_');
    let inside = after_name.trim_start().strip_prefix('(').and_then(|it| it.strip_suffix(')'));
    inside.is_some_and(|inside| ron::from_str::<()>(&format!("{inside}()")).is_ok())
}

fn convert_fields(
    source: &Arc<Source>,
    table: &Span,
    raw_fields: Vec<(Key, &RawValue)>,
    depth: usize,
) -> Result<Kind, Diagnostic> {
    let mut fields = Fields::default();
    let mut gap_start = table.range().start;
    for (Key(name), raw) in raw_fields {
        let value = slice_span(source, raw.get_ron());
        let gap = &source.text[gap_start.min(value.range().start)..value.range().start];
        let key = gap.rfind(&name).map_or(gap.trim(), |at| &gap[at..at + name.len()]);
        let key = slice_span(source, key);
        gap_start = value.range().end;
        if let Some(first) = fields.get(&name) {
            return Err(Diagnostic::new(Code::Duplicate, format!("`{name}` is given twice"))
                .at(&key, "given again here")
                .at(&first.key, "first given here"));
        }
        if let Some(value) = convert(source, raw, depth + 1)? {
            fields.insert(name, Field { key, value });
        }
    }
    Ok(Kind::Table(Box::new(fields)))
}

/// The outermost level of a value.
enum Level<'a> {
    Leaf(Kind),
    Unit,
    Absent,
    Present(&'a RawValue),
    Items(Vec<&'a RawValue>),
    Fields(Vec<(Key, &'a RawValue)>),
}

impl<'de> Deserialize<'de> for Level<'de> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(LevelVisitor)
    }
}

/// A struct's field or a map's key.
struct Key(String);

impl<'de> Deserialize<'de> for Key {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        match Level::deserialize(deserializer)? {
            Level::Leaf(Kind::Text(name)) => Ok(Key(name)),
            Level::Leaf(Kind::Integer(number)) => Ok(Key(number.to_string())),
            _ => Err(D::Error::custom("a key between `{` and `}` needs quotes")),
        }
    }
}

struct LevelVisitor;

impl<'de> Visitor<'de> for LevelVisitor {
    type Value = Level<'de>;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a number, a boolean, a string, a list, a map or a struct")
    }

    fn visit_bool<E>(self, value: bool) -> Result<Level<'de>, E> {
        Ok(Level::Leaf(Kind::Boolean(value)))
    }

    fn visit_i64<E>(self, value: i64) -> Result<Level<'de>, E> {
        Ok(Level::Leaf(Kind::Integer(value)))
    }

    fn visit_u64<E>(self, value: u64) -> Result<Level<'de>, E> {
        Ok(Level::Leaf(value.try_into().map_or(Kind::HUGE_INTEGER, Kind::Integer)))
    }

    fn visit_i128<E>(self, _: i128) -> Result<Level<'de>, E> {
        Ok(Level::Leaf(Kind::HUGE_INTEGER))
    }

    fn visit_u128<E>(self, _: u128) -> Result<Level<'de>, E> {
        Ok(Level::Leaf(Kind::HUGE_INTEGER))
    }

    fn visit_f64<E>(self, value: f64) -> Result<Level<'de>, E> {
        Ok(Level::Leaf(Kind::float(value)))
    }

    fn visit_str<E>(self, value: &str) -> Result<Level<'de>, E> {
        Ok(Level::Leaf(Kind::Text(value.to_owned())))
    }

    fn visit_unit<E>(self) -> Result<Level<'de>, E> {
        Ok(Level::Unit)
    }

    fn visit_none<E>(self) -> Result<Level<'de>, E> {
        Ok(Level::Absent)
    }

    fn visit_some<D: Deserializer<'de>>(self, inner: D) -> Result<Level<'de>, D::Error> {
        Deserialize::deserialize(inner).map(Level::Present)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Level<'de>, A::Error> {
        let items = std::iter::from_fn(|| items.next_element().transpose());
        items.collect::<Result<_, _>>().map(Level::Items)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut fields: A) -> Result<Level<'de>, A::Error> {
        let fields = std::iter::from_fn(|| fields.next_entry().transpose());
        fields.collect::<Result<_, _>>().map(Level::Fields)
    }
}
