//! What may be written at the cursor.

use std::ops::Range;

use foldhash::HashSet;

use super::context::{Content, Context, named_by_keys};
use super::declarations::{Category, Declaration, GLOBALS};
use crate::heuristics::BUILT_IN;
use crate::lang::check::glossary::{BuiltIn, METHODS, VALUES, functions};
use crate::lang::lexer::{Token, tokens};
use crate::lang::types::Type;
use crate::model::build::Survey;
use crate::search::Algorithm;
use crate::spec::lenient_reader::{Step, Target};
use crate::spec::schema::{choices_at, keys_at, strings};

const KEYWORDS: [&str; 9] = ["and", "or", "not", "in", "if", "else", "for", "true", "false"];

pub struct Completions {
    /// What each of them replaces.
    pub range: Range<usize>,
    /// The likeliest first.
    pub items: Vec<Completion>,
}

pub struct Completion {
    pub text: String,
    pub category: Category,
    /// Its type, or how it is written.
    pub detail: String,
    pub documentation: String,
}

impl Completion {
    fn new(text: &str, category: Category) -> Completion {
        let (detail, documentation) = (category.noun().to_owned(), String::new());
        Completion { text: text.to_owned(), category, detail, documentation }
    }

    fn typed(self, ty: Option<&Type>) -> Completion {
        Completion { detail: ty.map_or(self.detail, Type::to_string), ..self }
    }
}

impl From<&Declaration> for Completion {
    fn from(it: &Declaration) -> Completion {
        let mut completion = Completion::new(&it.name.text, it.category);
        if it.category == Category::Function {
            completion.detail = it.signature.clone();
        }
        Completion { documentation: it.comment(), ..completion }
    }
}

impl From<&BuiltIn> for Completion {
    fn from(it: &BuiltIn) -> Completion {
        let completion = Completion::new(it.name, Category::BuiltIn);
        let detail = it.forms.first().map_or(completion.detail, |&it| it.to_owned());
        Completion { detail, documentation: it.meaning.to_owned(), ..completion }
    }
}

pub fn complete(context: &Context) -> Option<Completions> {
    let declared = |categories| context.declared(categories).map(Completion::from).collect();
    let choice = |text: &str| Completion::new(text, Category::Choice);
    let mut items: Vec<Completion> = match (&context.cursor.target, context.content()) {
        (Target::Key { is_in_header, .. }, _) => keys(context, *is_in_header),
        (Target::Word, _) => fixed_values(context, true),
        _ if let Some(code) = context.code_before() => match code.trim_end().ends_with('.') {
            true => METHODS.iter().map(Completion::from).collect(),
            false => names(context),
        },
        (_, Content::Pattern) => declared(&[Category::Class, Category::Piece]),
        (_, Content::Name(categories @ [Category::Heuristic])) => {
            let own: Vec<_> = declared(categories);
            own.into_iter().chain(BUILT_IN.iter().map(|it| choice(it.name))).collect()
        }
        (_, Content::Name(categories)) => declared(categories),
        (_, Content::Algorithm) => Algorithm::ALL.iter().map(|it| choice(it.name())).collect(),
        _ => fixed_values(context, false),
    };
    // An earlier name hides a later one.
    let mut seen = HashSet::default();
    items.retain(|it| seen.insert(it.text.clone()));
    (!items.is_empty()).then(|| Completions { range: context.word.original_range(), items })
}

fn keys(context: &Context, is_in_header: bool) -> Vec<Completion> {
    let (path, table) = (context.keys(), context.node(context.cursor.path.len()));
    let is_table = |key: &str| {
        choices_at(&[&path[..], &[key]].concat())
            .iter()
            .any(|it| strings(&it["type"]).contains(&"object"))
    };
    let is_given = |key: &str| {
        table.is_some_and(|it| it.find(key).is_some() && !it.key(key).contains(&context.word))
    };
    let fixed = keys_at(&path).into_iter().map(|(key, description)| Completion {
        documentation: description.to_owned(),
        ..Completion::new(key, Category::Key)
    });
    let all = fixed.chain(context.declared(named_by_keys(&path)).map(Completion::from));
    all.filter(|it| if is_in_header { is_table(&it.text) } else { !is_given(&it.text) }).collect()
}

/// The words that the schema lists, and where there are no quotes yet, the booleans.
fn fixed_values(context: &Context, is_bare: bool) -> Vec<Completion> {
    let (mut all, quote) = (Vec::new(), if is_bare { "\"" } else { "" });
    for schema in choices_at(&context.keys()) {
        let documentation = schema["description"].as_str().unwrap_or_default();
        all.extend(strings(&schema["enum"]).into_iter().map(|word| Completion {
            documentation: documentation.to_owned(),
            ..Completion::new(&format!("{quote}{word}{quote}"), Category::Choice)
        }));
        if is_bare && strings(&schema["type"]).contains(&"boolean") {
            all.extend(["true", "false"].map(|it| Completion::new(it, Category::Choice)));
        }
    }
    all
}

fn names(context: &Context) -> Vec<Completion> {
    let survey = context.survey(None);
    let mut all = locals(context, &survey);
    if context.content() == Content::Pattern {
        return all;
    }
    let typed = |it: &Declaration| Completion::from(it).typed(survey.types.get(&it.name.text));
    all.extend(context.declared(GLOBALS).map(typed));
    all.extend(functions().chain(VALUES).map(Completion::from));
    all.extend(KEYWORDS.map(|it| Completion::new(it, Category::Keyword)));
    // The string may not parse yet, so the names of its own loops are read off its words.
    let Target::Text { whole, .. } = &context.cursor.target else { return all };
    let is_new = |name: &&str| all.iter().all(|it| it.text != *name);
    let looped = Vec::from_iter(loop_names(whole).into_iter().filter(is_new));
    looped.into_iter().map(|it| Completion::new(it, Category::Local)).chain(all).collect()
}

/// The names that the cursor's rule, layer or function binds.
fn locals(context: &Context, survey: &Survey) -> Vec<Completion> {
    let local = |name: &str| Completion::new(name, Category::Local);
    let path = &context.cursor.path;
    let bindings = survey.mentions.iter().filter(|it| it.name.span == it.binding);
    let own = context.node(path.len());
    let in_string =
        bindings.clone().filter(|it| own.is_some_and(|own| own.span.contains(&it.binding)));
    let mut all = Vec::from_iter(in_string.map(|it| local(&it.name.text).typed(it.ty.as_ref())));
    match (&context.keys()[..], &path[..]) {
        (["report", _], _) => all.push(local("cost")),
        (["define", _], [_, Step::Key(_, key)]) => {
            let function = context.declarations.iter().find(|it| key.contains(&it.name.span));
            all.extend(function.iter().flat_map(|it| &it.arguments).map(|it| local(&it.text)));
        }
        (["moves" | "scramble" | "reactions" | "display", ..], _) => {
            // A `path` is a table of its own, but has the names of its move.
            let rule = match context.keys()[..] {
                [_, "path", _] => context.node(2),
                _ => context.table(),
            };
            let is_shared = |binding| {
                rule.is_some_and(|rule| {
                    rule.span.contains(binding)
                        && rule.find("do").is_none_or(|it| !it.span.contains(binding))
                })
            };
            let shared = bindings.filter(|it| !it.is_nested && is_shared(&it.binding));
            all.extend(shared.map(|it| local(&it.name.text).typed(it.ty.as_ref())));
        }
        _ => {}
    }
    all.retain(|it| crate::lang::is_name(&it.text));
    all
}

/// The names that come just before an `in`, as `i` and `x` do in `for i, x in enumerate(xs)`.
fn loop_names(code: &str) -> Vec<&str> {
    let (all, mut names) = (tokens(code, 0..code.len()), Vec::new());
    for end in (0..all.len()).filter(|&at| all[at].0 == Token::In) {
        let target = all[..end].iter().rev().take_while(|it| {
            matches!(it.0, Token::Name | Token::Comma | Token::OpenRound | Token::CloseRound)
        });
        names.extend(target.filter(|it| it.0 == Token::Name).map(|it| &code[it.1.clone()]));
    }
    names
}
