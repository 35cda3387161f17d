//! JSON objects, whose keys name params.

use std::fmt;

use serde::de::{Deserialize, Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;

use super::found::bad;
use super::lists::{array, item};
use super::names::{Field, Given, Instance, Meaning, Names, Role};
use crate::source::{Code, Diagnostic, Span, Text, limits};

/// Without the lines that Markdown puts round code.
fn unfenced(text: &str) -> &str {
    let inside = text.trim().strip_prefix("```").and_then(|it| it.strip_suffix("```"));
    inside.and_then(|it| it.split_once('\n')).map_or(text, |it| it.1)
}

/// Whether `text` begins with an object or an array of them. A board in brackets has no keys.
pub fn has_objects(text: &str) -> bool {
    let text = unfenced(text).trim_start();
    let object = text.strip_prefix('[').unwrap_or(text).trim_start().strip_prefix('{');
    let key = object.and_then(|it| it.trim_start().strip_prefix('"')?.split_once('"'));
    key.is_some_and(|(_, rest)| rest.trim_start().starts_with(':'))
}

/// The first key that means nothing is put in `skipped`.
pub fn instances(names: &Names, text: &Text, skipped: &mut Option<Span>) -> Vec<Instance> {
    let text = &text.part(unfenced(&text.value));
    let mut walk = Walk { names, text, skipped, found: Vec::new() };
    for raw in serde_json::Deserializer::from_str(&text.value).into_iter::<&RawValue>() {
        let tree = raw.map_err(|error| syntax_error(text, &error));
        match tree.and_then(|raw| Json::new(text, raw, 0)) {
            Ok(tree) => walk.value(&tree, &[]),
            Err(error) => walk.found.push(Err(error)),
        }
    }
    walk.found
}

fn syntax_error(text: &Text, error: &serde_json::Error) -> Diagnostic {
    let above = text.value.split_inclusive('\n').take(error.line().saturating_sub(1));
    let end = (above.map(str::len).sum::<usize>() + error.column()).min(text.value.len());
    let message = error.to_string();
    let message = message.split(" at line ").next().unwrap_or_default();
    bad(format!("invalid JSON: {message}"), &text.span(end.saturating_sub(1)..end), "here")
}

/// A value as it is written. Only objects, and arrays of them, are taken apart.
struct Json<'a> {
    raw: &'a str,
    entries: Vec<(&'a str, Json<'a>)>,
    objects: Vec<Json<'a>>,
}

/// An object's keys and values as slices of the data, repeated keys too.
struct Entries<'a>(Vec<(&'a RawValue, &'a RawValue)>);

impl<'de> Deserialize<'de> for Entries<'de> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Entries(Vec::new()))
    }
}

impl<'de> Visitor<'de> for Entries<'de> {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> Result<Self, A::Error> {
        while let Some(entry) = map.next_entry()? {
            self.0.push(entry);
        }
        Ok(self)
    }
}

impl<'a> Json<'a> {
    fn new(text: &Text, raw: &'a RawValue, depth: usize) -> Result<Json<'a>, Diagnostic> {
        let mut json = Json { raw: raw.get(), entries: Vec::new(), objects: Vec::new() };
        if !has_objects(json.raw) {
            return Ok(json);
        }
        if depth > limits::FILE_DEPTH {
            let message =
                format!("the data is nested deeper than the limit of {}", limits::FILE_DEPTH);
            return Err(Diagnostic::new(Code::Limit, message).at(&json.opening(text), "here"));
        }
        let invalid = |error| syntax_error(&text.part(raw.get()), &error);
        if json.raw.starts_with('{') {
            for (key, value) in serde_json::from_str::<Entries>(json.raw).map_err(invalid)?.0 {
                json.entries.push((key.get(), Json::new(text, value, depth + 1)?));
            }
        } else {
            for item in serde_json::from_str::<Vec<_>>(json.raw).map_err(invalid)? {
                json.objects.push(Json::new(text, item, depth + 1)?);
            }
        }
        Ok(json)
    }

    fn opening(&self, text: &Text) -> Span {
        text.span_of(self.raw.lines().next().unwrap_or(self.raw))
    }
}

struct Walk<'a> {
    names: &'a Names,
    text: &'a Text,
    skipped: &'a mut Option<Span>,
    found: Vec<Instance>,
}

impl<'a> Walk<'a> {
    /// A string loses its quotes.
    fn text_of(&self, raw: &str) -> Text {
        match serde_json::from_str::<String>(raw) {
            Ok(string) => Text::decoded(&string, self.text.span_of(raw)),
            Err(_) => self.text.part(raw),
        }
    }

    fn meaning(&self, key: &str) -> Option<&'a Meaning> {
        self.names.meaning(&self.text_of(key).value)
    }

    fn names_anything(&self, json: &Json) -> bool {
        let is_read = |key| self.meaning(key).is_some_and(|it| it.role != Role::Unread);
        json.entries.iter().any(|(key, value)| is_read(key) || self.names_anything(value))
            || json.objects.iter().any(|it| self.names_anything(it))
    }

    /// Whether the objects of an array are rows, each with one item of some lists.
    fn is_table(&self, json: &Json) -> bool {
        let mut entries = json.objects.iter().take(1).flat_map(|it| &it.entries);
        entries.any(|(key, value)| {
            self.meaning(key).is_some_and(Meaning::is_list) && value.raw.parse::<f64>().is_ok()
        })
    }

    /// An object is an instance unless it holds some, which then share its `outer` fields.
    fn value(&mut self, json: &Json, outer: &[Field<'a>]) {
        let (mut fields, mut inner) = (outer.to_vec(), Vec::new());
        if self.is_table(json) {
            match self.columns(json) {
                Ok(columns) => fields.extend(columns),
                Err(error) => return self.found.push(Err(error)),
            }
        } else {
            inner.extend(&json.objects);
        }
        for (key, value) in &json.entries {
            let span = self.text.span_of(key);
            match self.meaning(key) {
                Some(meaning) if meaning.role == Role::Unread => {}
                _ if self.names_anything(value) => inner.push(value),
                Some(meaning) => {
                    let value = Given::Text(self.text_of(value.raw));
                    fields.push(Field { meaning, key: span, value });
                }
                None => _ = self.skipped.get_or_insert(span),
            }
        }
        if !inner.is_empty() {
            return inner.into_iter().for_each(|it| self.value(it, &fields));
        }
        let place = json.opening(self.text);
        self.found.push(self.names.instance(&fields, &place).and_then(
            |found| match fields.len() {
                0 => Err(bad("no key names a param or a variable", &place, "in this value")),
                _ => Ok(found),
            },
        ));
    }

    fn columns(&mut self, table: &Json) -> Result<Vec<Field<'a>>, Diagnostic> {
        let mut columns = Vec::new();
        for (key, _) in &table.objects[0].entries {
            let span = self.text.span_of(key);
            let meaning = match self.meaning(key) {
                Some(meaning) if meaning.role == Role::Unread => continue,
                Some(meaning) => meaning,
                None => {
                    self.skipped.get_or_insert(span);
                    continue;
                }
            };
            let items = table.objects.iter().map(|row| {
                let missing =
                    || bad(format!("an item has no {key}"), &row.opening(self.text), "this one");
                let (_, value) = row.entries.iter().find(|it| it.0 == *key).ok_or_else(missing)?;
                let text = self.text_of(value.raw);
                Ok(item(&text.value, text.whole.clone(), meaning.drawing))
            });
            let value = Given::Items(array(items.collect::<Result<_, Diagnostic>>()?, &span));
            columns.push(Field { meaning, key: span, value });
        }
        Ok(columns)
    }
}
