//! Where the cursor is, and so what may be written there.

use std::sync::Arc;

use super::declarations::{Category, Declaration, GLOBALS, declarations};
use crate::input::with_example;
use crate::model::build::{Survey, survey};
use crate::search::stop::Stop;
use crate::source::{Reporter, Source, Span};
use crate::spec::lenient_reader::{self, Cursor, Step, Target};
use crate::spec::{self, Document, Node, Syntax};

pub struct Context {
    pub root: Node,
    pub cursor: Cursor,
    /// The word that the cursor is in or beside, and how many of its bytes come before the cursor.
    pub word: Span,
    pub typed: usize,
    pub declarations: Vec<Declaration>,
    /// `None` if the file has too many mistakes for its names to have types.
    document: Option<Document>,
    stop: Stop,
}

/// What a string holds.
#[derive(Clone, Copy, PartialEq)]
pub enum Content {
    /// An expression, loops, a `let` or statements.
    Code,
    /// Text with `{expression}` holes.
    Template,
    Pattern,
    /// The name of one of these.
    Name(&'static [Category]),
    Algorithm,
    Other,
}

/// By the keys that lead to the string.
pub fn content(keys: &[&str]) -> Content {
    use Category::*;
    match keys {
        ["define" | "heuristics" | "report", _]
        | ["goal", "conditions" | "state_from", _]
        | ["goal", "when" | "minimise" | "maximise"]
        | ["state", _, "start_from" | "keys" | "values" | "capacity" | "depth"]
        | ["input", "fits"]
        | ["require", "that"]
        | ["avoid", "when"]
        | ["normalise", "do"]
        | ["maximise", "moves"]
        | ["generate", "when" | "where" | "values"]
        | ["moves" | "scramble", "path", ..] => Content::Code,
        ["moves" | "scramble" | "reactions", .., key] => match *key {
            "for" | "let" | "when" | "do" | "cost" | "score" | "directions" => Content::Code,
            "name" => Content::Template,
            "rewrite" | "match" | "unless" => Content::Pattern,
            "on" => Content::Name(&[Variable]),
            _ => Content::Other,
        },
        ["display", "layers", key] => match *key {
            "text" | "glyph" | "color" => Content::Template,
            "shape" | "side" | "left_by" => Content::Other,
            _ => Content::Code,
        },
        ["level", "legend", _] | ["classes", _] => Content::Pattern,
        ["heuristics", _, "on"] => Content::Name(&[Variable]),
        ["input", "main"] | ["generate", "vary"] => Content::Name(&[Variable, Param]),
        ["search", "heuristic"] | ["heuristics", _, "of"] => Content::Name(&[Heuristic]),
        ["search", "algorithm"] => Content::Algorithm,
        _ => Content::Other,
    }
}

/// What the keys of a table name, if they name something that is declared elsewhere.
pub fn named_by_keys(table: &[&str]) -> &'static [Category] {
    match table {
        ["goal", "state" | "state_from"] => &[Category::Variable],
        ["tests", "params"] | ["input", "names" | "xml"] => &[Category::Variable, Category::Param],
        ["display"] => &[Category::Variable, Category::Piece],
        _ => &[],
    }
}

impl Context {
    pub fn new(source: &Arc<Source>, syntax: Syntax, offset: usize, stop: Stop) -> Option<Context> {
        let (root, cursor) = lenient_reader::read(source, syntax, offset);
        let cursor = cursor?;
        let document = document_of(root.clone());
        let declarations = declarations(document.as_ref().map_or(&root, |it| &it.root));
        let word = source.span(offset..offset);
        let mut context = Context { root, cursor, word, typed: 0, declarations, document, stop };
        context.word = context.word_at(offset);
        context.typed = offset - context.word.range().start;
        Some(context)
    }

    fn word_at(&self, offset: usize) -> Span {
        let source = &self.word.source;
        let takes_dashes =
            !matches!(self.content(), Content::Code | Content::Template | Content::Pattern);
        let is_in_word =
            |it: char| it.is_alphanumeric() || it == '_' || (takes_dashes && it == '-');
        // In a string, the `n` of an escaped line break is no part of the next word.
        let before = match &self.cursor.target {
            Target::Text { before, .. } => before,
            _ => &source.text[..offset],
        };
        let length = |text: &str| text.len() - text.trim_end_matches(is_in_word).len();
        let after = &source.text[offset..];
        let end = offset + after.len() - after.trim_start_matches(is_in_word).len();
        source.span(offset - length(before).min(length(&source.text[..offset]))..end)
    }

    /// Those that lead to the cursor.
    pub fn keys(&self) -> Vec<&str> {
        let keys = self.cursor.path.iter().filter_map(|step| match step {
            Step::Key(name, _) => Some(name.as_str()),
            Step::Item(_) => None,
        });
        keys.collect()
    }

    pub fn content(&self) -> Content {
        let (keys, last) = (self.keys(), self.cursor.path.last());
        match &self.cursor.target {
            // An array of values holds symbols.
            _ if keys.last() == Some(&"values") && matches!(last, Some(Step::Item(_))) => {
                Content::Other
            }
            Target::Text { .. } => content(&keys),
            _ => Content::Other,
        }
    }

    /// The node after so many steps of the cursor's path.
    pub fn node(&self, steps: usize) -> Option<&Node> {
        self.cursor.path[..steps].iter().try_fold(&self.root, |node, step| match step {
            Step::Key(name, _) => node.find(name),
            Step::Item(index) => node.items().get(*index),
        })
    }

    /// The table that has the key which the cursor's value is under.
    pub fn table(&self) -> Option<&Node> {
        self.node(self.cursor.path.iter().rposition(|it| matches!(it, Step::Key(..)))?)
    }

    /// The code that leads up to the word, if the cursor is where a name could be: not in the plain
    /// text of a template, a symbol or a comment.
    pub fn code_before(&self) -> Option<&str> {
        let Target::Text { before, .. } = &self.cursor.target else { return None };
        let before = before.get(..before.len().checked_sub(self.typed)?)?;
        let code = match self.content() {
            Content::Code => before,
            Content::Template | Content::Pattern => open_hole(before)?,
            _ => return None,
        };
        let (mut closer, mut characters) = (None, code.chars());
        while let Some(character) = characters.next() {
            match (closer, character) {
                (Some('"' | '\''), '\\') => _ = characters.next(),
                (Some(wanted), _) if character == wanted || character == '\n' => closer = None,
                (None, '"' | '\'') => closer = Some(character),
                (None, '#') => closer = Some('\n'),
                _ => {}
            }
        }
        closer.is_none().then_some(code)
    }

    pub fn declared(&self, categories: &[Category]) -> impl Iterator<Item = &Declaration> {
        self.declarations.iter().filter(|it| categories.contains(&it.category))
    }

    /// The types of the file's names, and the value of an expression in the start.
    pub fn survey(&self, expression: Option<&str>) -> Survey {
        let Some(document) = &self.document else { return Survey::default() };
        let names = Vec::from_iter(self.declared(GLOBALS).map(|it| it.name.clone()));
        survey(document, &names, expression, &self.stop)
    }
}

/// What follows the last `{` that is still open.
fn open_hole(template: &str) -> Option<&str> {
    let (mut open, mut characters) = (Vec::new(), template.char_indices().peekable());
    while let Some((at, character)) = characters.next() {
        match character {
            '{' if open.is_empty() && characters.next_if(|it| it.1 == '{').is_some() => {}
            '{' => open.push(at),
            '}' => _ = open.pop(),
            _ => {}
        }
    }
    open.first().map(|at| &template[at + 1..])
}

/// A file that is being written may lack its last sections.
fn document_of(mut root: Node) -> Option<Document> {
    for section in ["state", "goal"] {
        if root.find(section).is_none() {
            root.insert(section, Node::empty_table(&root.span));
        }
    }
    with_example(spec::from_tree(root, &mut Reporter::default()).ok()?).ok()
}
