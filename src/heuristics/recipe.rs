//! From a heuristic's name to the heuristic.

use std::sync::Arc;

use super::patterns::{Patterns, Plan};
use super::{Heuristic, Obstacle, Setback, Workshop, conflicts, manhattan, misplaced};
use crate::model::{Declared, Model};
use crate::source::{Code, Diagnostic, Span};
use crate::task::ground::{Fallible, Ground};
use crate::task::term::Term;

/// One of the ever larger sets of tables that `auto` moves on to.
pub struct Level {
    /// The states in each table.
    states: u64,
    /// The expansions after which it is worth building.
    pub due: u64,
    /// The same for surveyed tables, which are slow to build once they outgrow the processor's cache.
    survey_due: u64,
}

pub const LEVELS: [Level; 7] = [
    Level { states: 0, due: 0, survey_due: 0 },
    Level { states: 20_000, due: 500, survey_due: 500 },
    Level { states: 160_000, due: 8_000, survey_due: 8_000 },
    Level { states: 1_200_000, due: 80_000, survey_due: 80_000 },
    Level { states: 9_000_000, due: 2_000_000, survey_due: 16_000_000 },
    Level { states: 72_000_000, due: 100_000_000, survey_due: 100_000_000 },
    Level { states: 600_000_000, due: 1_000_000_000, survey_due: 1_000_000_000 },
];

/// What is known of a level's tables before they are built.
pub struct Preview {
    /// Tells them from all others.
    pub fingerprint: u128,
    /// The expansions after which they are worth building.
    pub due: u64,
    pub cached_bytes: Option<u64>,
}

/// The states in each table of `pattern-db`, if the file names no groups.
const PATTERN_STATES: u64 = 1_200_000;

pub struct Recipe<'a> {
    pub model: &'a Model,
    /// `None` if the rules are too large.
    pub ground: Option<&'a Ground>,
    /// The code in each slot at the start.
    pub start: &'a [u64],
    pub workshop: &'a Workshop<'a>,
    /// The index of the level that `auto` stands for.
    pub level: usize,
}

impl<'a> Recipe<'a> {
    /// Whether the heuristic of this name depends on the level.
    pub fn grows(model: &Model, name: &str) -> bool {
        match model.heuristics.get(name) {
            Some(Declared::Max(names, _)) => names.iter().any(|it| Recipe::grows(model, &it.text)),
            declared => declared.is_none() && name == "auto",
        }
    }

    /// Finds what [`Self::named`] would refuse, as far as that can be told without building tables.
    pub fn check(&self, name: &str, asked_at: Option<&Span>) -> Result<Heuristic, Diagnostic> {
        match self.derive(name, asked_at, false) {
            Err(Setback::Refused(error)) => Err(error),
            derived => Ok(derived.unwrap_or(Heuristic::Zero)),
        }
    }

    /// The name has passed [`resolve`](super::resolve), and `asked_at` is where it is written.
    pub fn named(
        &self,
        name: &str,
        asked_at: Option<&Span>,
    ) -> Result<Heuristic, Setback<Diagnostic>> {
        self.derive(name, asked_at, true)
    }

    fn derive(
        &self,
        name: &str,
        asked_at: Option<&Span>,
        builds: bool,
    ) -> Result<Heuristic, Setback<Diagnostic>> {
        let tables = |patterns| {
            let plan = self.plan(patterns)?;
            Ok(if builds {
                Heuristic::Lookups(Arc::new(plan.carry_out(self.workshop)?))
            } else {
                Heuristic::Zero
            })
        };
        let derived = match self.model.heuristics.get_full(name) {
            Some((index, _, Declared::Formula(_))) => return Ok(Heuristic::Formula(index)),
            Some((.., Declared::Max(names, _))) => {
                let parts = names.iter().map(|it| self.derive(&it.text, Some(&it.span), builds));
                return parts.collect::<Result<_, _>>().map(Heuristic::Max);
            }
            Some((.., Declared::Patterns(Some(groups), _))) => tables(Patterns::Named(groups)),
            Some(_) => tables(Patterns::Chosen(PATTERN_STATES)),
            None if name == "pattern-db" => tables(Patterns::Chosen(PATTERN_STATES)),
            None => self.built_in(name),
        };
        derived.map_err(|setback| match setback {
            Setback::Stopped(status) => Setback::Stopped(status),
            Setback::Refused(Obstacle { why, span, label }) => Setback::Refused(
                Diagnostic::new(
                    Code::Heuristic,
                    format!("`{name}` cannot be derived for this puzzle: {why}"),
                )
                .at_if_known(asked_at, "asked for here")
                .at(&span, label)
                .help("use `auto`, or declare a heuristic in `[heuristics]`"),
            ),
        })
    }

    fn unrolled(&self) -> Result<Ground, Obstacle> {
        let mut ground = self.ground.ok_or_else(|| Obstacle::too_large(self.model))?.clone();
        ground.start = self.start.to_vec();
        if self.model.normalises() {
            // A state is avoided only once it has been normalised.
            ground.avoid = Fallible::safe(Term::FALSE);
        }
        ground.unroll().map_err(|_| Obstacle::too_large(self.model))?;
        Ok(ground)
    }

    fn built_in(&self, name: &str) -> Result<Heuristic, Setback> {
        let (model, tally) = (self.model, |tally| Heuristic::Tally(Arc::new(tally)));
        match name {
            "zero" => Ok(Heuristic::Zero),
            "misplaced" => {
                let ground = self.ground.ok_or_else(|| Obstacle::too_large(model))?;
                Ok(tally(misplaced::derive(model, ground)?))
            }
            "manhattan" => Ok(tally(manhattan::derive(model, &mut self.unrolled()?)?)),
            "linear-conflict" => conflicts::derive(model, &mut self.unrolled()?),

            _ => self.auto(),
        }
    }

    fn plan(&self, patterns: Patterns<'a>) -> Result<Plan<'a>, Setback> {
        Plan::new(self.model, self.unrolled()?, patterns, self.workshop.table_bytes)
    }

    pub fn preview(&self) -> Option<Preview> {
        let Level { states, due, survey_due } = LEVELS[self.level];
        let plan = self.plan(Patterns::Chosen(states)).ok()?;
        Some(Preview {
            fingerprint: plan.fingerprint(),
            due: if plan.is_surveyed() { survey_due } else { due },
            cached_bytes: plan.cached_bytes(self.workshop),
        })
    }

    fn auto(&self) -> Result<Heuristic, Setback> {
        let quick = || ["manhattan", "misplaced"].iter().find_map(|name| self.built_in(name).ok());
        if self.level == 0 {
            return Ok(quick().unwrap_or(Heuristic::Zero));
        }
        let plan = self.plan(Patterns::Chosen(LEVELS[self.level].states))?;
        let beside = (!plan.covers_manhattan()).then(quick).flatten();
        let tables = Heuristic::Lookups(Arc::new(plan.carry_out(self.workshop)?));
        Ok(Heuristic::Max([tables].into_iter().chain(beside).collect()))
    }
}
