//! Makes what a search needs: the heuristic, its tables, and the rules compiled with it.

use std::sync::{Arc, Mutex};

use super::choices::Choices;
use super::reuse::Kit;
use super::run::Solver;
use super::{Algorithm, Backend, Event};
use crate::heuristics::{Heuristic, Recipe, Report, Setback, Workshop};
use crate::native::{Compiled, Unavailable};
use crate::search::team::lock;
use crate::source::{Code, Diagnostic, Span};
use crate::task::layout::Layout;

const DEFAULT_TABLE_BYTES: u64 = 1 << 30;

impl Solver<'_> {
    /// Runs `work` with the means to derive heuristics, `auto` standing for this `level`.
    pub fn with_recipe<T>(&mut self, level: usize, work: impl FnOnce(&Recipe) -> T) -> T {
        let agreed = self.agreed.clone();
        let options = agreed.as_deref().unwrap_or(self.options);
        let listener = Mutex::new((&mut self.observer, None));
        let tell = |report| match report {
            Report::Progress { done, total } => (lock(&listener).0)(Event::Tables { done, total }),
            Report::NotCached(error) => lock(&listener).1 = Some(error),
        };
        let share_of_limit = options.limits.memory.map_or(u64::MAX, |limit| limit / 2);
        let workshop = Workshop {
            limits: options.limits.clone(),
            began: self.began,
            table_bytes: options.table_memory.unwrap_or(DEFAULT_TABLE_BYTES).min(share_of_limit),
            cache: options.cache.as_deref(),
            threads: options.thread_count(),
            tell: &tell,
        };
        let ground = self.prepared.ground.as_ref().ok();
        let result = work(&Recipe {
            model: self.model,
            ground,
            start: &self.start,
            workshop: &workshop,
            level,
        });
        let failure = lock(&listener).1.take();
        if let Some((error, folder)) = failure.zip(options.cache.as_ref()) {
            let message = format!("tables cannot be kept in `{}`: {error}", folder.display());
            self.warn(
                Diagnostic::warning(Code::Io, message)
                    .help("choose a folder with `--cache-dir`, or pass `--no-cache`"),
            );
        }
        result
    }

    pub fn heuristic(
        &mut self,
        name: &str,
        asked_at: Option<&Span>,
        level: usize,
    ) -> Result<Heuristic, Setback<Diagnostic>> {
        self.with_recipe(level, |recipe| recipe.named(name, asked_at))
    }

    /// The kit of an earlier instance, if it holds for this one.
    pub fn kept_kit(&self, choices: &Choices, level: usize) -> Option<Arc<Kit>> {
        let kits = lock(&self.prepared.kits);
        kits.get(&(choices.method(self.options), level))
            .filter(|kit| kit.heuristic.covers(&self.start))
            .cloned()
    }

    pub fn kit(
        &mut self,
        choices: &Choices,
        level: usize,
    ) -> Result<Arc<Kit>, Setback<Diagnostic>> {
        let kit = match self.kept_kit(choices, level) {
            Some(kit) => kit,
            None => {
                let (name, asked_at) = choices.heuristic.unwrap_or(("", None));
                let heuristic = if choices.heuristic.is_some() {
                    self.heuristic(name, asked_at, level)?
                } else {
                    Heuristic::Zero
                };
                // The two directions must pack a state alike.
                let layout = (choices.algorithm == Algorithm::Bidirectional)
                    .then(|| Layout::new(self.model, |_| true));
                let kit = Arc::new(self.compile(heuristic, layout));
                lock(&self.prepared.kits)
                    .insert((choices.method(self.options), level), Arc::clone(&kit));
                kit
            }
        };
        if let Some(warning) = kit
            .warning
            .as_ref()
            .filter(|_| self.warnings.iter().all(|it| it.kind() != Code::Interpreted))
        {
            self.warn(warning.clone());
        }
        Ok(kit)
    }

    /// Makes native code, if it is wanted and can be had. Without a `layout`, it chooses the smallest.
    pub fn compile(&self, heuristic: Heuristic, layout: Option<Layout>) -> Kit {
        let model = self.model;
        let dives = Choices::new(model, self.options)
            .is_ok_and(|it| it.algorithm == Algorithm::IdaStar || self.options.fallback);
        let compile = || {
            let mut ground = self.prepared.ground.clone()?;
            let estimate = heuristic.term(model, &mut ground)?;
            let layout = layout.clone().unwrap_or_else(|| ground.layout(model, estimate));
            Compiled::with_dives(&mut ground, estimate, layout, dives)
        };
        let (code, warning) = match (self.options.backend == Backend::Native).then(compile) {
            Some(Ok(code)) => (Some(code), None),
            None | Some(Err(Unavailable::Processor)) => (None, None),
            Some(Err(why)) => (
                None,
                Some(
                    Diagnostic::warning(Code::Interpreted, why)
                        .help("the slower interpreter runs them instead"),
                ),
            ),
        };
        let layout = code
            .as_ref()
            .map(|code| code.layout.clone())
            .or(layout)
            .unwrap_or_else(|| Layout::new(model, |_| true));
        Kit { heuristic, layout, code, warning }
    }
}
