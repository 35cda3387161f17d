//! A TOML or RON document as one kind of tree, with the place of every key and value.

use indexmap::IndexMap;
use serde_json::Value as Json;

use crate::source::{Code, Diagnostic, Span, Text, limits};

#[derive(Debug, Clone)]
pub struct Node {
    pub kind: Kind,
    pub span: Span,
}

#[derive(Debug, Clone)]
pub enum Kind {
    Boolean(bool),
    Integer(i64),
    Float(f64),
    Text(String),
    Array(Vec<Node>),
    Table(Box<Fields>),
    /// Something that no key accepts, described in words.
    Other(&'static str),
}

pub type Fields = IndexMap<String, Field, foldhash::fast::RandomState>;

#[derive(Debug, Clone)]
pub struct Field {
    pub key: Span,
    pub value: Node,
}

impl Node {
    pub fn new_text(text: &str, span: &Span) -> Node {
        Node { kind: Kind::Text(text.to_owned()), span: span.clone() }
    }

    /// A table whose keys have the places of their values.
    pub fn table<'a>(fields: impl IntoIterator<Item = (&'a str, Node)>, span: &Span) -> Node {
        let mut table = Node::empty_table(span);
        fields.into_iter().for_each(|(key, value)| table.insert(key, value));
        table
    }

    pub fn as_text(&self) -> Option<&str> {
        if let Kind::Text(text) = &self.kind { Some(text) } else { None }
    }

    /// The keys of a table, each with its field.
    pub fn fields(&self) -> impl Iterator<Item = (&str, &Field)> {
        let fields = if let Kind::Table(fields) = &self.kind { Some(fields) } else { None };
        fields.into_iter().flat_map(|it| it.iter()).map(|(key, field)| (key.as_str(), field))
    }

    /// Sets a key of this table. If the key is new, its place is that of its value.
    pub fn insert(&mut self, key: &str, value: Node) {
        let place = self.field(key).map_or(&value.span, |field| &field.key).clone();
        self.insert_at(key, &place, value);
    }

    pub fn insert_at(&mut self, key: &str, place: &Span, value: Node) {
        if let Kind::Table(fields) = &mut self.kind {
            fields.insert(key.to_owned(), Field { key: place.clone(), value });
        }
    }

    pub fn remove(&mut self, key: &str) {
        if let Kind::Table(fields) = &mut self.kind {
            fields.shift_remove(key);
        }
    }

    pub fn array(items: impl IntoIterator<Item = Node>, span: &Span) -> Node {
        Node { kind: Kind::Array(items.into_iter().collect()), span: span.clone() }
    }

    pub fn empty_table(span: &Span) -> Node {
        Node { kind: Kind::Table(Box::default()), span: span.clone() }
    }

    /// The items of an array.
    pub fn items(&self) -> &[Node] {
        if let Kind::Array(items) = &self.kind { items } else { &[] }
    }

    fn field(&self, key: &str) -> Option<&Field> {
        match &self.kind {
            Kind::Table(fields) => fields.get(key),
            _ => None,
        }
    }

    pub fn find(&self, key: &str) -> Option<&Node> {
        self.field(key).map(|field| &field.value)
    }

    /// The value under `key`, or this node, as the nearest place, if there is none.
    pub fn get(&self, key: &str) -> &Node {
        self.find(key).unwrap_or(self)
    }

    /// The place of `key` itself.
    pub fn key(&self, key: &str) -> &Span {
        self.field(key).map_or(&self.span, |field| &field.key)
    }

    /// The item at `index`, or this node if it stands alone.
    pub fn item(&self, index: usize) -> &Node {
        match &self.kind {
            Kind::Array(items) => items.get(index).unwrap_or(self),
            _ => self,
        }
    }

    /// Ties the `value` that was read from this node to its place.
    pub fn text(&self, value: &str) -> Text {
        Text::decoded(value, self.span.clone())
    }

    /// Adds the words of every string within.
    pub fn add_words<'a>(&'a self, found: &mut foldhash::HashSet<&'a str>) {
        match &self.kind {
            Kind::Text(text) => {
                found.extend(text.split(|c: char| !c.is_alphanumeric() && c != '_'))
            }
            Kind::Array(items) => items.iter().for_each(|item| item.add_words(found)),
            Kind::Table(fields) => fields.values().for_each(|field| field.value.add_words(found)),
            _ => {}
        }
    }

    pub fn describe(&self) -> &'static str {
        match self.kind {
            Kind::Boolean(_) => "a boolean",
            Kind::Integer(_) => "an integer",
            Kind::Float(_) => "a fraction",
            Kind::Text(_) => "a string",
            Kind::Array(_) => "an array",
            Kind::Table(_) => "a table",
            Kind::Other(description) => description,
        }
    }

    pub fn to_json(&self) -> Json {
        match &self.kind {
            Kind::Boolean(value) => (*value).into(),
            Kind::Integer(value) => (*value).into(),
            Kind::Float(value) => (*value).into(),
            Kind::Text(value) => value.as_str().into(),
            Kind::Array(items) => items.iter().map(Node::to_json).collect(),
            Kind::Table(fields) => {
                fields.iter().map(|(key, field)| (key.as_str(), field.value.to_json())).collect()
            }
            Kind::Other(_) => Json::Null,
        }
    }
}

impl Kind {
    pub fn float(value: f64) -> Kind {
        if value.is_finite() {
            Kind::Float(value)
        } else {
            Kind::Other("a number that is not finite")
        }
    }

    pub const HUGE_INTEGER: Kind = Kind::Other("an integer of more than 64 bits");
}

pub fn too_deep(span: &Span) -> Diagnostic {
    let message = format!("the file is nested deeper than the limit of {}", limits::FILE_DEPTH);
    Diagnostic::new(Code::Limit, message).at(span, "too deep here")
}
