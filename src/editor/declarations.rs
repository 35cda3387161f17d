//! The names that a file declares, and the comments that go with them.

use crate::lang::parse_signature;
use crate::lang::syntax::Name;
use crate::source::{Span, Text};
use crate::spec::{Field, LEVEL, Node};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Category {
    Key,
    /// One of a key's fixed values.
    Choice,
    Param,
    Variable,
    Definition,
    /// A definition with arguments.
    Function,
    /// Bound by a loop, a `let`, a pattern or a function.
    Local,
    Heuristic,
    Class,
    Piece,
    BuiltIn,
    Keyword,
}

impl Category {
    pub fn noun(self) -> &'static str {
        match self {
            Category::Key => "key",
            Category::Choice => "choice",
            Category::Param => "param",
            Category::Variable => "variable",
            Category::Definition => "definition",
            Category::Function => "function",
            Category::Local => "local name",
            Category::Heuristic => "heuristic",
            Category::Class => "class",
            Category::Piece => "piece",
            Category::BuiltIn => "built-in",
            Category::Keyword => "keyword",
        }
    }
}

/// Those that an expression can use.
pub const GLOBALS: &[Category] =
    &[Category::Variable, Category::Param, Category::Definition, Category::Function];

pub struct Declaration {
    pub name: Name,
    pub category: Category,
    /// The name, with any arguments.
    pub signature: String,
    pub arguments: Vec<Name>,
    /// The expression that it stands for.
    pub body: Option<String>,
    value: Span,
}

pub fn declarations(root: &Node) -> Vec<Declaration> {
    let layers = root.find(LEVEL).and_then(|it| it.find("layers"));
    let sections = [
        (root.find("state"), Category::Variable),
        (layers, Category::Variable),
        (root.find("params"), Category::Param),
        (root.find("define"), Category::Definition),
        (root.find("heuristics"), Category::Heuristic),
        (root.find("classes"), Category::Class),
    ];
    let mut all = Vec::new();
    for (section, category) in sections {
        let fields = section.into_iter().flat_map(Node::fields);
        all.extend(fields.map(|(key, field)| declaration(key, field, category)));
    }
    for (_, Field { value, .. }) in layers.into_iter().flat_map(Node::fields) {
        for line in value.items().iter().chain([value]) {
            let text = line.text(line.as_text().unwrap_or_default());
            let pieces = text.value.split_whitespace().map(|it| Name::new(it, &text.span_of(it)));
            all.extend(pieces.map(|it| Declaration::plain(it, Category::Piece, &line.span)));
        }
    }
    all
}

fn declaration(key: &str, field: &Field, category: Category) -> Declaration {
    let mut declared = Declaration::plain(Name::new(key, &field.key), category, &field.value.span);
    if matches!(category, Category::Definition | Category::Heuristic) {
        declared.body = field.value.as_text().map(str::to_owned);
    }
    if category == Category::Definition
        && let Ok((name, Some(arguments))) = parse_signature(&Text::decoded(key, field.key.clone()))
    {
        return Declaration { name, arguments, category: Category::Function, ..declared };
    }
    declared
}

impl Declaration {
    fn plain(name: Name, category: Category, value: &Span) -> Declaration {
        let (signature, value) = (name.text.clone(), value.clone());
        Declaration { name, category, signature, arguments: Vec::new(), body: None, value }
    }

    /// The lines of comment just above it, and the comment after its value.
    pub fn comment(&self) -> String {
        let text = &self.value.source.text;
        let above = text[..self.name.span.range().start].rsplit('\n').skip(1);
        let mut comments = Vec::from_iter(above.map_while(comment));
        comments.reverse();
        let after = text[self.value.range().end..].lines().next().unwrap_or_default();
        comments.extend(comment(after.trim_start_matches(',')));
        comments.join("\n")
    }
}

/// Those that begin `#:` or `#!` are for programs.
fn comment(line: &str) -> Option<&str> {
    let text = line.trim().strip_prefix('#').or(line.trim().strip_prefix("//"))?;
    (!text.starts_with([':', '!'])).then(|| text.trim_start_matches(['#', '/']).trim())
}
