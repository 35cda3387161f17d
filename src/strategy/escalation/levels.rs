//! The step to larger tables.

use super::{Approach, Escalation, Standing};
use crate::heuristics::Heuristic;
use crate::heuristics::auto::{LEVELS, Preview};
use crate::search::engine::Procedure;
use crate::search::limits::Setback;
use crate::search::parallel::transport::Transport;
use crate::search::{Limit, Status};
use crate::source::Diagnostic;
use crate::source::wording::count;
use crate::strategy::brief::Context;
use crate::strategy::reduction::Reduction;
use crate::strategy::schedule::{Growth, LAST_FIXED_LEVEL, after};
use crate::strategy::trial::{expansions_to_reach, is_better, judgement};

/// Levels in a row that may bring nothing before no more are tried.
const PATIENCE: usize = 3;

/// Whether A* will have seen every state before these tables could pay for themselves.
fn is_nearly_over(current: &Approach, standing: Standing, tables: &Preview) -> bool {
    let states = 1u64.checked_shl(current.compiled.layout.bits).unwrap_or(u64::MAX);
    // A table saves on storing states, not on generating them, so many moves make it dearer.
    let branching = standing.stats.generated / standing.stats.expanded.max(1);
    let price = after(tables.work).saturating_mul((branching / 3).clamp(2, 10));
    matches!(current.procedure, Procedure::BestFirst(_))
        && !standing.is_out_of_memory
        && tables.cached_bytes.is_none()
        && states <= standing.stats.expanded.saturating_add(price)
}

impl Escalation {
    /// The highest level that is due, if that is a gain.
    pub(super) fn next_level(
        &mut self,
        context @ Context { instance, brief, resources }: Context,
        transport: &mut dyn Transport,
        current: &Approach,
        standing: Option<Standing>,
    ) -> Result<Option<Approach>, Setback<Diagnostic>> {
        let (growth, effort) = (brief.growth(), self.effort);
        let last_fixed = if growth.is_unasked() { 1 } else { LAST_FIXED_LEVEL };
        let is_time_to_preview = match growth {
            Growth::Auto => effort >= LEVELS[last_fixed].due,
            _ => self.levels.tried >= last_fixed && self.trial_due.is_none(),
        };
        if self.dues.is_none() && is_time_to_preview {
            self.dues = Some(growth.dues(last_fixed, |level| brief.preview(level, resources)));
        }
        let Some((level, _)) = self.ahead(brief).filter(|&(_, due)| due <= effort).last() else {
            return Ok(None);
        };
        self.levels.tried = level;
        if [Reduction::DepthFirst, Reduction::BothEnds].into_iter().any(|it| brief.allows(it))
            && effort >= after(50_000)
        {
            self.trial_due = Some(effort + after(30_000).max(effort / 4));
        }
        let preview = brief.preview(level, resources);
        let tables = preview.as_ref().map(|it| it.fingerprint);
        if tables.is_some() && std::mem::replace(&mut self.fingerprint, tables) == tables {
            return Ok(None);
        }
        if growth.is_unasked()
            && let Some((preview, standing)) = preview.zip(standing)
            && is_nearly_over(current, standing, &preview)
        {
            self.notes.push(
                "Larger tables would have taken about as long as the states that were left."
                    .to_owned(),
            );
            self.levels.tried = LEVELS.len();
            return Ok(None);
        }
        let forward = if current.procedure == Procedure::Bidirectional {
            brief.procedure()
        } else {
            current.procedure
        };
        // A first estimate slows every state, and its gain tends to shrink as the search goes on.
        let is_blind = growth.is_unasked() && self.levels.level == 0;
        let are_images = self.facts.as_ref().is_some_and(|it| it.symmetries.is_some());
        let larger = brief
            .estimator(level, are_images, resources)
            .map(|it| self.approach(context, it, forward));
        match transport.agree(larger) {
            Ok(larger)
                if transport.follow(&is_better(
                    instance,
                    &larger.compiled,
                    &current.compiled,
                ))? =>
            {
                let what = format!(
                    "An estimate from the rules ({})",
                    larger.compiled.estimator.derived.description()
                );
                let trial = standing.filter(|it| growth.is_unasked() && !it.is_out_of_memory).map(
                    |Standing { bound, stats, .. }| {
                        let took = expansions_to_reach(
                            (instance, resources),
                            (&larger.compiled, forward),
                            bound,
                            stats.expanded / if is_blind && !cfg!(test) { 8 } else { 3 },
                        );
                        (took.is_some(), judgement(&what, took, stats.expanded))
                    },
                );
                let (is_a_gain, note) = trial.unwrap_or_else(|| {
                    (true, format!("{what} was taken up after {}.", count(effort, "expansion")))
                });
                self.notes.push(note);
                if is_a_gain {
                    (self.levels.level, self.misses, self.reluctance) = (level, 0, 0);
                    self.has_tried_deepening = false;
                    return Ok(Some(larger));
                }
                self.misses += 1;
            }
            Ok(_) | Err(Setback::Refused(_)) => {
                self.notes.push(format!(
                    "After {}, the rules gave no better estimate.",
                    count(effort, "expansion")
                ));
                self.misses += 1;
            }
            Err(Setback::Stopped(Status::Limit(Limit::Memory))) => self.misses = PATIENCE,
            Err(stopped) => return Err(stopped),
        }
        if is_blind {
            self.reluctance += 2;
        }
        if self.misses >= PATIENCE {
            self.levels.tried = LEVELS.len();
        }
        Ok(None)
    }
}
