//! Which heuristic a name stands for.

use crate::heuristics::BUILT_IN;
use crate::model::Model;
use crate::source::wording::{listing, suggest};
use crate::source::{Code, Diagnostic, Span};

/// The name of the heuristic to use when the run does not choose one.
pub fn default_name(model: &Model) -> Result<(&str, Option<&Span>), Diagnostic> {
    if let Some(name) = &model.default_heuristic {
        return Ok((&name.text, Some(&name.span)));
    }
    let mut declared = model.heuristics.iter();
    match (declared.next(), declared.next()) {
        (None, _) => Ok(("zero", None)),
        (Some((only, _)), None) => Ok((only, None)),
        (Some((name, first)), Some((_, second))) => {
            let message = format!(
                "it is not clear which heuristic to use: {}",
                listing(model.heuristics.keys())
            );
            Err(Diagnostic::new(Code::Ambiguous, message)
                .at(first.span(), "one is declared here")
                .at(second.span(), "and another here")
                .help(format!(
                    "add `heuristic = \"{name}\"` to `[search]`, or pass `--heuristic {name}`"
                )))
        }
    }
}

/// The declared names, then the built-in ones that those do not hide.
pub fn names<'a>(
    declared: impl Iterator<Item = &'a str> + Clone,
) -> impl Iterator<Item = &'a str> + Clone {
    let hiding = declared.clone();
    declared.chain(
        BUILT_IN.iter().map(|it| it.name).filter(move |name| hiding.clone().all(|it| it != *name)),
    )
}

/// The heuristic's own spelling of its name, which may have been given in another letter case.
pub fn resolve<'a>(
    name: &str,
    asked_at: Option<&Span>,
    declared: impl Iterator<Item = &'a str> + Clone,
) -> Result<&'a str, Diagnostic> {
    let known = names(declared);
    let alike: Vec<_> = known
        .clone()
        .filter(|known| known.replace('_', "-").eq_ignore_ascii_case(&name.replace('_', "-")))
        .collect();
    if let Some(found) = alike.iter().find(|known| **known == name || alike.len() == 1) {
        return Ok(found);
    }
    let error = unknown(name, asked_at, known);
    Err(match name.contains(['(', ' ']) {
        true => error.help("to use an expression, give it a name in `[heuristics]`"),
        false => error,
    })
}

pub fn unknown<'a>(
    name: &str,
    asked_at: Option<&Span>,
    known: impl Iterator<Item = &'a str> + Clone,
) -> Diagnostic {
    Diagnostic::new(Code::UnknownName, format!("there is no heuristic `{name}`"))
        .at_if_known(asked_at, "unknown heuristic")
        .help(suggest(name, "heuristics", known))
}
