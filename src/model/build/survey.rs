//! What an editor wants to know of a file's names. Mistakes only leave gaps in it.

use foldhash::HashMap;

use super::{Builder, Replacements};
use crate::lang::check::{Meaning, Mention};
use crate::lang::expr::Stage;
use crate::lang::syntax::Name;
use crate::lang::types::Type;
use crate::search::stop::Stop;
use crate::spec::Document;

#[derive(Default)]
pub struct Survey {
    /// Of the params, the variables and the definitions that take no arguments.
    pub types: HashMap<String, Type>,
    pub mentions: Vec<Mention>,
    /// The type of the expression that was asked about, and its value in the start.
    pub ty: Option<Type>,
    pub value: Option<String>,
}

/// `names` are those whose types are wanted.
pub fn survey(
    document: &Document,
    names: &[Name],
    expression: Option<&str>,
    stop: &Stop,
) -> Survey {
    let mut builder = Builder { stop: stop.clone(), ..Builder::new(document) };
    let (mut survey, replacements) = (Survey::default(), Replacements::default());
    builder.checker.mentions = Some(Vec::new());
    builder.accept(&replacements);
    builder.declare_everything();
    for Name { text, span } in names {
        let takes_arguments = builder.checker.global(text).is_none_or(
            |it| matches!(&it.meaning, Meaning::Definition(Ok(it)) if it.parameters.is_some()),
        );
        if !takes_arguments
            && let Ok(function) = builder.checker.function(|it| it.global_name(text, span))
        {
            survey.types.insert(text.clone(), function.body.ty.clone());
        }
    }
    if let Some(expression) = expression
        && let Ok(syntax) = builder.parse_text(expression, &document.root)
        && let Ok(function) = builder.checker.function(|it| it.expression(&syntax))
    {
        let ty = &function.body.ty;
        // The cells that are to be filled in hold stand-ins.
        let is_known = !document.file.is_fill_in() || function.body.stage == Stage::Constant;
        let value = is_known.then(|| builder.evaluate(&function).ok()).flatten();
        survey.value = value.map(|it| builder.checker.symbols.show(&it, ty));
        survey.ty = Some(ty.clone());
    }
    let _only_for_its_mentions = builder.model("", &replacements);
    Survey { mentions: builder.checker.mentions.unwrap_or_default(), ..survey }
}
