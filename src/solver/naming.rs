//! Which heuristic a name stands for.

use super::Options;
use crate::heuristics::BUILT_IN;
use crate::model::Model;
use crate::search::Algorithm;
use crate::source::wording::{listing, suggest};
use crate::source::{Code, Diagnostic, Reporter, Span};
use crate::spec::{Document, Heuristic};

/// The heuristic that the options or else the file ask for, and where they do.
pub fn chosen<'a>(
    model: &'a Model,
    options: &Options,
) -> Result<(&'a str, Option<&'a Span>), Diagnostic> {
    let (name, span) = match &options.heuristic {
        Some(name) => (name.as_str(), None),
        None => default_name(model)?,
    };
    Ok((resolve(name, span, model.heuristics.keys().map(String::as_str))?, span))
}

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

/// Checks the heuristic that is `asked` for, and the names in `[search]` and in each `max`. They need
/// no model, and so can be reported beside its errors.
pub fn check_names(document: &Document, asked: Option<&String>, reporter: &mut Reporter) {
    let (search, node) = (&document.file.search, document.root.get("search"));
    if let Some(name) = search.algorithm.as_ref().filter(|name| Algorithm::named(name).is_none()) {
        reporter.report(
            Diagnostic::new(Code::UnknownName, format!("there is no algorithm `{name}`"))
                .at(&node.get("algorithm").span, "unknown algorithm")
                .help(suggest(name, "algorithms", Algorithm::ALL.iter().map(|it| it.name()))),
        );
    }
    let declared = || document.file.heuristics.keys().map(String::as_str);
    let written = search.heuristic.as_ref().map(|name| (name, Some(&node.get("heuristic").span)));
    for (name, span) in written.into_iter().chain(asked.map(|name| (name, None))) {
        let _reported = reporter.check(resolve(name, span, declared()));
    }
    for (whole, heuristic) in &document.file.heuristics {
        let Heuristic::Derived(derivation) = heuristic else { continue };
        let (node, known) = (document.root.get("heuristics").get(whole), names(declared()));
        for (index, name) in derivation.of.iter().flatten().enumerate() {
            if known.clone().all(|it| it != name) {
                reporter.report(unknown(
                    name,
                    Some(&node.get("of").item(index).span),
                    known.clone(),
                ));
            }
        }
    }
}
