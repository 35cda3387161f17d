//! `check`: what can be said of a puzzle without solving it.

mod audit;
mod lint;

use std::cell::LazyCell;

use web_time::Instant;

pub use audit::{Audit, Finding};

use crate::solver::{Algorithm, Event, Options, Puzzle, Solver, naming, on_large_stack};
use crate::source::{Code, Diagnostic, Error};

impl Puzzle {
    /// Checks everything that can be checked without searching, and gives the warnings.
    pub fn check(&self) -> Result<Vec<Diagnostic>, Error> {
        let warnings = self.check_rules()?;
        on_large_stack(|| self.check_generate()).map(|()| warnings)
    }

    fn check_rules(&self) -> Result<Vec<Diagnostic>, Error> {
        on_large_stack(|| {
            let options = Options::default();
            let (model, warnings) = self.any_model(&options)?;
            let unused = lint::unused_names(&self.document);
            if self.is_fill_in() {
                return Ok([warnings, lint::try_fillings(&model)?, unused].concat());
            }
            // Making the task takes longest, and most files can be checked without it.
            let (tasks, observer) = (self.tasks.clone().unwrap_or_default(), &mut ignore);
            let solver =
                LazyCell::new(|| Solver::new(&model, &options, &tasks, observer, Instant::now()));
            let formulas = lint::try_heuristics(&model, &options, &|| &solver)?;
            let has_applied = lint::try_start(&model, &formulas)?;
            let idle = lint::idle_rules(&model, has_applied, &|| &solver);
            Ok([warnings, unused, idle].concat())
        })
    }

    /// The file's heuristics, then the built-in ones that can be derived from its rules.
    pub fn usable_heuristics(&self) -> Result<Vec<String>, Error> {
        self.with_solver(&Options::default(), ignore, |solver| {
            let names = naming::names(self.document.file.heuristics.keys().map(String::as_str));
            let is_usable =
                |name: &&str| solver.deriving(0, None, |it| it.named(name, None)).is_ok();
            Ok(names.filter(is_usable).map(str::to_owned).collect())
        })
    }

    /// Holds each heuristic against the true distances, in as many reachable states as the
    /// limits allow. Without a memory limit, it uses up to 1 GiB.
    pub fn audit(
        &self,
        options: &Options,
        observer: impl FnMut(Event) + Send,
    ) -> Result<Audit, Error> {
        self.with_solver(options, observer, audit::audit)
    }

    /// An error unless the search would keep the one open list that a trace or a graph shows.
    pub fn check_traceable(&self, options: &Options) -> Result<(), Error> {
        self.require_moves()?;
        let algorithm = self.algorithm(options);
        if !matches!(algorithm, Algorithm::IdaStar | Algorithm::Bidirectional) {
            return Ok(());
        }
        let message = format!("`{algorithm}` has no single open list to show");
        Err(Diagnostic::new(Code::Usage, message).help("add `--algorithm astar`").into())
    }
}

fn ignore(_: Event) {}
