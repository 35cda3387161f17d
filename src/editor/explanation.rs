//! What the word at the cursor means.

use std::ops::Range;

use super::context::{Content, Context, content, named_by_keys};
use super::declarations::{Category, Declaration, GLOBALS};
use crate::lang::check::glossary::{BuiltIn, METHODS, VALUES, functions};
use crate::model::build::Survey;
use crate::source::wording::shortened;
use crate::spec::lenient_reader::Target;
use crate::spec::schema::{choices_at, keys_at, strings};

const LONGEST_LINE: usize = 500;

pub struct Explanation {
    /// The word that it explains.
    pub range: Range<usize>,
    /// Plain text. The first says what the word is.
    pub paragraphs: Vec<String>,
    /// Where the file declares it.
    pub declaration: Option<Range<usize>>,
}

pub fn explain(context: &Context) -> Option<Explanation> {
    let word = context.word.text();
    let named = |categories| context.declared(categories).find(|it| it.name.text == word);
    let keys = context.keys();
    match (&context.cursor.target, context.content()) {
        _ if word.is_empty() => None,
        (Target::Key { span, .. }, _) => {
            let own = context
                .declarations
                .iter()
                .find(|it| span.contains(&it.name.span) && it.name.text == word);
            match own.or(named(named_by_keys(&keys))) {
                Some(found) => Some(declared(context, found, None)),
                None => key(context).or_else(|| local(context, &context.survey(None))),
            }
        }
        _ if let Some(code) = context.code_before() => name(context, code),
        (_, Content::Pattern) => {
            let found = named(&[Category::Class, Category::Piece, Category::Variable])?;
            Some(declared(context, found, None))
        }
        (_, Content::Name(categories)) => Some(declared(context, named(categories)?, None)),
        _ => {
            let mut schemas = choices_at(&keys).into_iter();
            let listing = schemas.find(|it| strings(&it["enum"]).contains(&word))?;
            Some(explanation(context, [listing["description"].as_str()?.to_owned()]))
        }
    }
}

fn explanation(context: &Context, paragraphs: impl IntoIterator<Item = String>) -> Explanation {
    let paragraphs = paragraphs.into_iter().filter(|it| !it.is_empty()).collect();
    Explanation { range: context.word.original_range(), paragraphs, declaration: None }
}

/// A word of an expression, after this `code`.
fn name(context: &Context, code: &str) -> Option<Explanation> {
    let word = context.word.text();
    let built_in = |it: &BuiltIn| explanation(context, [it.usage(), it.meaning.to_owned()]);
    if code.trim_end().ends_with('.') {
        return METHODS.iter().find(|it| it.name == word).map(built_in);
    }
    let global = context.declared(GLOBALS).find(|it| it.name.text == word);
    let survey = context.survey(global.map(|_| word));
    local(context, &survey)
        .or_else(|| global.map(|it| declared(context, it, Some(survey))))
        .or_else(|| functions().chain(VALUES).find(|it| it.name == word).map(built_in))
}

fn local(context: &Context, survey: &Survey) -> Option<Explanation> {
    let word = &context.word;
    let mentions =
        survey.mentions.iter().filter(|it| it.name.span == *word && it.name.text == word.text());
    let declaration = Some(mentions.clone().next()?.binding.original_range());
    // A function is checked for each way in which it is called.
    let mut types = Vec::from_iter(mentions.filter_map(|it| Some(it.ty.as_ref()?.to_string())));
    types.sort();
    types.dedup();
    let title =
        title(word.text(), Category::Local, Some(types.join(" or ")).filter(|it| !it.is_empty()));
    Some(Explanation { declaration, ..explanation(context, [title]) })
}

fn title(signature: &str, category: Category, ty: Option<String>) -> String {
    let ty = ty.map(|it| format!(": {it}")).unwrap_or_default();
    format!("{} `{signature}`{ty}", category.noun())
}

/// `survey` is of its name, if that has been made already.
fn declared(context: &Context, it: &Declaration, survey: Option<Survey>) -> Explanation {
    let survey = survey.unwrap_or_else(|| match it.category {
        Category::Heuristic => context.survey(it.body.as_deref()),
        Category::Param | Category::Variable | Category::Definition => {
            context.survey(Some(&it.name.text))
        }
        _ => Survey::default(),
    });
    let title = title(&it.signature, it.category, survey.ty.as_ref().map(ToString::to_string));
    let body = it.body.as_ref().map(|it| format!("= {}", shortened(it.trim(), LONGEST_LINE)));
    let paragraphs = [title, body.unwrap_or_default(), it.comment(), in_the_start(&survey)];
    Explanation {
        declaration: Some(it.name.span.original_range()),
        ..explanation(context, paragraphs)
    }
}

fn in_the_start(survey: &Survey) -> String {
    let value = survey.value.as_ref().map(|it| shortened(it, LONGEST_LINE));
    value.map(|it| format!("In the start: {it}")).unwrap_or_default()
}

/// A fixed key, or the name of a report or a condition. If its expression needs no local name, it has a value.
fn key(context: &Context) -> Option<Explanation> {
    let (table, word) = (context.keys(), context.word.text());
    let description = keys_at(&table).into_iter().find(|it| it.0 == word).map(|it| it.1);
    let is_code = content(&[&table[..], &[word]].concat()) == Content::Code
        && matches!(table.first(), Some(&("goal" | "avoid" | "require" | "report")));
    let value = context.node(context.cursor.path.len()).and_then(|it| it.find(word));
    let code = value.and_then(|it| it.as_text()).filter(|_| is_code);
    if description.is_none() && code.is_none() {
        return None;
    }
    let start = code.map(|it| in_the_start(&context.survey(Some(it)))).unwrap_or_default();
    let description = description.unwrap_or_default().to_owned();
    Some(explanation(context, [title(word, Category::Key, None), description, start]))
}
