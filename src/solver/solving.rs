//! The public ways to check and solve a puzzle.

use std::time::Instant;

use super::run::Solver;
use super::stack::on_large_stack;
use super::{Audit, Event, Options, Outcome, Puzzle};
use crate::heuristics;
use crate::source::{Diagnostic, Error};

impl Puzzle {
    /// Checks everything that can be checked without searching, and gives the warnings.
    pub fn check(&self) -> Result<Vec<Diagnostic>, Error> {
        self.with_solver(
            &Options::default(),
            |_| (),
            |mut solver| {
                solver.try_start()?;
                solver.warn_of_unused_names(&self.document);
                solver.warn_of_idle_rules();
                Ok(solver.warnings)
            },
        )
    }

    /// The file's heuristics, then the built-in ones that can be derived from its rules.
    pub fn usable_heuristics(&self) -> Result<Vec<String>, Error> {
        self.with_solver(
            &Options::default(),
            |_| (),
            |mut solver| {
                let names =
                    heuristics::names(self.document.file.heuristics.keys().map(String::as_str));
                Ok(names
                    .filter(|name| solver.with_recipe(0, |recipe| recipe.check(name, None)).is_ok())
                    .map(str::to_owned)
                    .collect())
            },
        )
    }

    /// Holds each heuristic against the true distances, in as many reachable states as the
    /// limits allow. Without a memory limit, it uses up to 1 GiB.
    pub fn audit(
        &self,
        options: &Options,
        observer: impl FnMut(Event) + Send,
    ) -> Result<Audit, Error> {
        self.with_solver(options, observer, |mut solver| solver.audit())
    }

    /// Searches for a cheapest solution.
    pub fn solve(&self, options: &Options) -> Result<Outcome, Error> {
        self.solve_with(options, |_| ())
    }

    /// Like [`solve`](Self::solve), telling `observer` of warnings and progress as they come.
    pub fn solve_with(
        &self,
        options: &Options,
        observer: impl FnMut(Event) + Send,
    ) -> Result<Outcome, Error> {
        let began = Instant::now();
        let outcome = self.with_solver(options, observer, |solver| solver.solve(began))?;
        Ok(Outcome { load_time: outcome.load_time + self.read_time, ..outcome })
    }

    pub(crate) fn with_solver<T: Send>(
        &self,
        options: &Options,
        mut observer: impl FnMut(Event) + Send,
        work: impl FnOnce(Solver) -> Result<T, Diagnostic> + Send,
    ) -> Result<T, Error> {
        on_large_stack(|| {
            let (model, warnings) = self.model(options)?;
            let mut solver = Solver::new(
                &model,
                options,
                &self.shelf.clone().unwrap_or_default(),
                &mut observer,
            );
            warnings.into_iter().for_each(|warning| solver.warn(warning));
            Ok(work(solver)?)
        })
    }
}
