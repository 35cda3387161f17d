//! Half-written TOML or RON to a tree, and the place of an editor's cursor in it.
//!
//! It refuses nothing: what is left open ends where its writer most likely meant it to, and what
//! makes no sense is passed over. No diagnostic and no solution ever comes from this tree.

use std::sync::Arc;

use super::Syntax;
use super::tree::{Field, Kind, Node};
use crate::source::{Source, Span, limits};

#[derive(Clone)]
pub enum Step {
    Key(String, Span),
    Item(usize),
}

pub struct Cursor {
    /// From the root to the table whose key it is on, or to the value.
    pub path: Vec<Step>,
    pub target: Target,
}

pub enum Target {
    /// The span is empty where one could be begun.
    Key { span: Span, is_in_header: bool },
    /// A value without quotes, or the room for one.
    Word,
    /// A string, decoded up to the cursor and as a whole.
    Text { before: String, whole: String },
}

/// The span of a table covers all of it.
pub fn read(source: &Arc<Source>, syntax: Syntax, cursor: usize) -> (Node, Option<Cursor>) {
    let mut reader = Reader {
        source,
        is_toml: syntax == Syntax::Toml,
        at: 0,
        root: Node::empty_table(&source.span(0..0)),
        path: Vec::new(),
        cursor,
        found: None,
    };
    if reader.is_toml {
        reader.toml_document();
    } else {
        reader.skip_blanks(true);
        reader.value(0);
    }
    (reader.root, reader.found)
}

struct Reader<'a> {
    source: &'a Arc<Source>,
    is_toml: bool,
    at: usize,
    root: Node,
    /// To what is being read.
    path: Vec<Step>,
    cursor: usize,
    found: Option<Cursor>,
}

fn is_in_word(character: char) -> bool {
    character.is_alphanumeric() || matches!(character, '_' | '-' | '+')
}

impl<'a> Reader<'a> {
    fn rest(&self) -> &'a str {
        &self.source.text[self.at..]
    }

    fn eat(&mut self, sign: &str) -> bool {
        let is_next = self.rest().starts_with(sign);
        self.at += if is_next { sign.len() } else { 0 };
        is_next
    }

    fn skip_until(&mut self, is_end: impl Fn(char) -> bool) -> Span {
        let start = self.at;
        self.at += self.rest().find(is_end).unwrap_or(self.rest().len());
        self.source.span(start..self.at)
    }

    /// Passes white space and comments. Says whether the cursor is in the white space.
    fn skip_blanks(&mut self, crosses_lines: bool) -> bool {
        let mut has_cursor = false;
        let mut is_after_comment = false;
        loop {
            let blank = self.skip_until(|it| !it.is_whitespace() || (it == '\n' && !crosses_lines));
            let first = blank.range().start + usize::from(is_after_comment);
            has_cursor |= (first..=self.at).contains(&self.cursor);
            if self.eat(if self.is_toml { "#" } else { "//" }) || self.eat("#!") {
                self.skip_until(|it| it == '\n');
            } else if !self.is_toml && self.eat("/*") {
                self.at += self.rest().find("*/").map_or(self.rest().len(), |end| end + 2);
            } else {
                return has_cursor;
            }
            is_after_comment = true;
        }
    }

    fn note(&mut self, target: Target) {
        self.found = Some(Cursor { path: self.path.clone(), target });
    }

    fn note_room_for_key(&mut self) {
        let span = self.source.span(self.cursor..self.cursor);
        self.note(Target::Key { span, is_in_header: false });
    }

    fn has_cursor(&self, span: &Span) -> bool {
        (span.range().start..=span.range().end).contains(&self.cursor)
    }

    /// The node at the end of the path, which is made if it is not there.
    fn node(&mut self) -> &mut Node {
        let mut node = &mut self.root;
        for step in &self.path {
            match (step, &node.kind) {
                (Step::Key(..), Kind::Table(_)) | (Step::Item(_), Kind::Array(_)) => {}
                (Step::Key(..), _) => node.kind = Kind::Table(Box::default()),
                (Step::Item(_), _) => node.kind = Kind::Array(Vec::new()),
            }
            node = match (step, &mut node.kind) {
                (Step::Key(name, key), Kind::Table(fields)) => {
                    let new = || Field { key: key.clone(), value: Node::empty_table(key) };
                    &mut fields.entry(name.clone()).or_insert_with(new).value
                }
                (&Step::Item(index), Kind::Array(items)) => {
                    items.resize(items.len().max(index + 1), Node::empty_table(&node.span));
                    &mut items[index]
                }
                _ => unreachable!("its kind has just been set"),
            };
        }
        node
    }

    fn toml_document(&mut self) {
        let mut section = 0;
        loop {
            let line_end = self.at;
            if self.skip_blanks(true) && (self.cursor > line_end || line_end == 0) {
                self.note_room_for_key();
            }
            let start = self.at;
            if self.rest().is_empty() || self.rest().starts_with('[') {
                self.node().span = self.source.span(section..start);
                if !self.eat("[") {
                    return;
                }
                section = start;
                self.header();
            } else {
                self.entry(0);
            }
            self.skip_until(|it| it == '\n');
        }
    }

    fn header(&mut self) {
        let is_array = self.eat("[");
        self.path.clear();
        while self.path.len() < limits::FILE_DEPTH && self.key(true) {
            let (count, goes_on) = (self.node().items().len(), self.eat("."));
            if is_array && !goes_on {
                self.path.push(Step::Item(count));
            } else if count > 0 {
                self.path.push(Step::Item(count - 1));
            }
            if !goes_on {
                break;
            }
        }
    }

    /// Adds a key to the path, if there is one.
    fn key(&mut self, is_in_header: bool) -> bool {
        let has_room = self.skip_blanks(false);
        let start = self.at;
        let name = match self.string() {
            Some((name, _)) => name,
            None => self.skip_until(|it| !is_in_word(it)).text().to_owned(),
        };
        let span = self.source.span(start..self.at);
        if self.has_cursor(&span) {
            self.note(Target::Key { span: span.clone(), is_in_header });
        } else if has_room && self.at == start {
            let span = self.source.span(self.cursor..self.cursor);
            self.note(Target::Key { span, is_in_header });
        }
        let is_there = self.at > start;
        self.path.extend(is_there.then_some(Step::Key(name, span)));
        self.skip_blanks(false);
        is_there
    }

    /// `key = value`, or `key: value`.
    fn entry(&mut self, depth: usize) {
        let outer = self.path.len();
        while self.path.len() < limits::FILE_DEPTH && self.key(false) && self.eat(".") {}
        if self.path.len() > outer && (self.eat("=") || self.eat(":")) {
            if self.skip_blanks(false) {
                self.note(Target::Word);
            }
            let next_line = self.rest().trim_start();
            if !self.is_toml && next_line.starts_with(['"', '[', '(', '{']) {
                self.skip_blanks(true);
            }
            self.value(depth);
        }
        self.path.truncate(outer);
    }

    /// Says whether there was one.
    fn value(&mut self, depth: usize) -> bool {
        let start = self.at;
        if depth > limits::FILE_DEPTH {
            return false;
        }
        if let Some((whole, before)) = self.string() {
            if let Some(before) = before {
                self.note(Target::Text { before, whole: whole.clone() });
            }
            *self.node() = Node { kind: Kind::Text(whole), span: self.source.span(start..self.at) };
            return true;
        }
        let word = self.skip_until(|it| !is_in_word(it) && it != '.');
        if self.eat("[") {
            self.items(depth + 1, "]");
        } else if self.eat("{") {
            self.entries(depth + 1, "}");
        } else if self.is_toml || !self.eat("(") {
            return self.word(word);
        } else if word.text() == "Some" {
            self.skip_blanks(true);
            let is_there = self.value(depth + 1);
            self.skip_blanks(true);
            self.eat(")");
            return is_there;
        } else if self.rest().trim_start().starts_with(|it: char| it.is_numeric() || it == '"') {
            self.items(depth + 1, ")");
        } else {
            self.entries(depth + 1, ")");
        }
        self.node().span = self.source.span(start..self.at);
        true
    }

    fn word(&mut self, span: Span) -> bool {
        if self.has_cursor(&span) {
            self.note(Target::Word);
        }
        let text = span.text().replace('_', "");
        let kind = (text.parse().map(Kind::Boolean).ok())
            .or(text.parse().map(Kind::Integer).ok())
            .or(text.parse().map(Kind::float).ok());
        kind.map(|kind| *self.node() = Node { kind, span }).is_some()
    }

    fn items(&mut self, depth: usize, closer: &str) {
        self.node().kind = Kind::Array(Vec::new());
        let mut count = 0;
        loop {
            let (before, _) = (self.at, self.skip_blanks(true));
            if self.is_at_toml_line(before, true) {
                self.at = before;
                return;
            } else if self.eat(closer) || self.is_at_closer() {
                return;
            }
            let start = self.at;
            self.path.push(Step::Item(count));
            count += usize::from(self.value(depth));
            self.path.pop();
            self.move_past(start);
        }
    }

    fn entries(&mut self, depth: usize, closer: &str) {
        self.node().kind = Kind::Table(Box::default());
        let mut is_after_value = false;
        loop {
            let before = self.at;
            if self.skip_blanks(true) && (self.cursor > before || !is_after_value) {
                self.note_room_for_key();
            }
            if self.is_at_toml_line(before, false) {
                self.at = before;
                return;
            } else if self.eat(closer) || self.is_at_closer() {
                return;
            }
            let start = self.at;
            is_after_value = !self.eat(",");
            if is_after_value {
                self.entry(depth);
            }
            self.move_past(start);
        }
    }

    /// Drops a character, unless something has been read since `start`.
    fn move_past(&mut self, start: usize) {
        self.at = self.at.max(self.source.text.ceil_char_boundary(start + 1));
    }

    fn is_at_closer(&self) -> bool {
        self.rest().chars().next().is_none_or(|it| matches!(it, ']' | '}' | ')'))
    }

    /// Whether a line has begun since `before` that is a header, or if it `takes_keys`, an entry.
    fn is_at_toml_line(&self, before: usize, takes_keys: bool) -> bool {
        if !self.is_toml || !self.source.text[before..self.at].contains('\n') {
            return false;
        }
        let name = self.rest().trim_start_matches('[');
        let after =
            name.trim_start_matches(|it| is_in_word(it) || it == '.').trim_start_matches(' ');
        let is_name = name.starts_with(char::is_alphabetic)
            && !["true", "false"].iter().any(|it| name.starts_with(it));
        is_name && (name.len() < self.rest().len() || (takes_keys && after.starts_with('=')))
    }

    /// A string, and the part of it before the cursor if that is inside.
    fn string(&mut self) -> Option<(String, Option<String>)> {
        let rest = self.rest();
        let (opener, closer) = self.quotes()?;
        let (inside, has_escapes) = (&rest[opener.len()..], opener.starts_with('"'));
        let is_long = closer.len() == 3 && self.is_toml;
        // On a later line, a quote that no separator follows is one that opens the next string.
        let end = closing_quote(inside, &closer, has_escapes).filter(|&end| {
            let after = inside[end + closer.len()..].trim_start_matches([' ', '\t']);
            let is_followed = after.chars().next().is_none_or(|it| ",]})#/\n".contains(it));
            !inside[..end].contains('\n') || (is_followed && (is_long || !self.is_toml))
        });
        let gap = if is_long { "\n\n" } else { "\n" };
        let length = end.or_else(|| inside.find(gap)).unwrap_or(inside.len());
        let start = self.at + opener.len();
        self.at = start + length + end.map_or(0, |_| closer.len());
        let decoded = |text: &str| {
            let literal = format!("{opener}{text}{closer}");
            let value = match self.is_toml {
                true => (toml::de::DeValue::parse(&literal).ok())
                    .and_then(|it| it.get_ref().as_str().map(str::to_owned)),
                false => ron::from_str(&literal).ok(),
            };
            value.unwrap_or_else(|| text.to_owned())
        };
        let before = self.cursor.checked_sub(start).and_then(|it| inside[..length].get(..it));
        Some((decoded(&inside[..length]), before.map(decoded)))
    }

    /// What opens the string that begins here, and what would close it.
    fn quotes(&self) -> Option<(&'a str, String)> {
        let rest = self.rest();
        if let Some(raw) = rest.strip_prefix('r').filter(|_| !self.is_toml) {
            let hashes = raw.len() - raw.trim_start_matches('#').len();
            let is_string = raw[hashes..].starts_with('"');
            return is_string.then(|| (&rest[..hashes + 2], format!("\"{}", &raw[..hashes])));
        }
        let all = &["\"\"\"", "'''", "\"", "'"][if self.is_toml { 0 } else { 2 }..];
        all.iter().find(|it| rest.starts_with(**it)).map(|&it| (it, it.to_owned()))
    }
}

fn closing_quote(text: &str, closer: &str, has_escapes: bool) -> Option<usize> {
    let backslashes_before = |at: usize| at - text[..at].trim_end_matches('\\').len();
    let mut quotes = text.match_indices(&closer[..1]).map(|it| it.0);
    quotes.find(|&at| {
        text[at..].starts_with(closer) && !(has_escapes && backslashes_before(at) % 2 == 1)
    })
}
