//! From a heuristic's name to what estimates, and from an obstacle to its place in the file.

use std::sync::Arc;

use super::naming;
use crate::heuristics::patterns::{self, Member};
use crate::heuristics::{BUILT_IN, Culprit, Obstacle, Request, auto};
use crate::model::{self, Declared, Group, Model};
use crate::search::limits::Abort;
use crate::source::{Code, Diagnostic, Span};
use crate::strategy::Estimator;

pub struct Deriver<'a> {
    pub model: &'a Model,
    pub request: Request<'a>,
}

/// Whether the heuristic of this name depends on the level.
pub fn grows(model: &Model, name: &str) -> bool {
    match model.heuristics.get(name) {
        Some(Declared::Max(names, _)) => names.iter().any(|it| grows(model, &it.text)),
        declared => declared.is_none() && name == "auto",
    }
}

impl Deriver<'_> {
    /// `asked_at` is where the name is written.
    pub fn named(
        &self,
        name: &str,
        asked_at: Option<&Span>,
    ) -> Result<Estimator, Abort<Diagnostic>> {
        let mut estimator = Estimator::default();
        self.add(&mut estimator, name, asked_at)?;
        if let ([], [only]) = (&estimator.formulas[..], &estimator.derived.parts[..]) {
            estimator.strongest = Some(Arc::clone(only));
        }
        Ok(Estimator { build_bytes: self.request.builder.peak_bytes(), ..estimator })
    }

    /// Adds what `auto` would give, even if the file has a heuristic of that name.
    pub fn beside(&self, mut own: Estimator) -> Result<Estimator, Abort<Diagnostic>> {
        match auto::derive(&self.request) {
            // It is kept only if it saves most of the work.
            Ok(heuristic) => own.derived.parts.push(Arc::clone(own.strongest.insert(heuristic))),
            Err(Abort::Stopped(status)) => return Err(status.into()),
            Err(Abort::Refused(_)) => {}
        }
        Ok(Estimator { build_bytes: self.request.builder.peak_bytes(), ..own })
    }

    fn add(
        &self,
        to: &mut Estimator,
        name: &str,
        asked_at: Option<&Span>,
    ) -> Result<(), Abort<Diagnostic>> {
        let (derived, groups) = match self.model.heuristics.get_full(name) {
            Some((index, _, Declared::Formula(_) | Declared::Supplied(..))) => {
                to.formulas.push(index);
                return Ok(());
            }
            Some((.., Declared::Max(names, _))) => {
                return names.iter().try_for_each(|it| self.add(to, &it.text, Some(&it.span)));
            }
            Some((.., Declared::Patterns(Some(groups), _))) => {
                let members = groups.iter().map(|it| it.members.iter().map(member).collect());
                (patterns::of_groups(&self.request, &members.collect::<Vec<_>>()), &groups[..])
            }
            Some((.., Declared::Patterns(None, _))) => (patterns::derive(&self.request), &[][..]),
            None => {
                let built_in = BUILT_IN.iter().find(|it| it.name == name);
                let unknown = || naming::unknown(name, asked_at, BUILT_IN.iter().map(|it| it.name));
                ((built_in.ok_or_else(unknown)?.derive)(&self.request), &[][..])
            }
        };
        match derived {
            Ok(heuristic) => to.derived.parts.push(heuristic),
            Err(Abort::Stopped(status)) => return Err(status.into()),
            Err(Abort::Refused(Obstacle { why, culprit, label })) => {
                let message = format!("`{name}` cannot be derived for this puzzle: {why}");
                return Err(Diagnostic::new(Code::Heuristic, message)
                    .at_if_known(asked_at, "asked for here")
                    .at(place_of(culprit, self.model, groups), label)
                    .help("use `auto`, or declare a heuristic in `[heuristics]`")
                    .into());
            }
        }
        Ok(())
    }
}

fn member(written: &model::Member) -> Member {
    let &model::Member { variable, is_variable, value, .. } = written;
    Member { variable, is_variable, value, slots: written.slots.clone() }
}

fn place_of<'a>(culprit: Culprit, model: &'a Model, groups: &'a [Group]) -> &'a Span {
    match culprit {
        Culprit::Goal => &model.goal.span,
        Culprit::LargestRule => {
            let largest = model.rules.iter().max_by_key(|rule| rule.move_count);
            largest.map_or(&model.goal.span, |rule| &rule.span)
        }
        Culprit::Variable(index) => &model.variables[index].name.span,
        Culprit::Operator(id) => &model.rules[model.move_numbered(id).rule].span,
        Culprit::Group(group) => &groups[group].span,
        Culprit::Member(group, place) => &groups[group].members[place].span,
    }
}
