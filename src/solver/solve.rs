//! From an instance to its outcome.

use web_time::Instant;

use super::answer::Filling;
use super::attempt::attempt;
use super::check::settle;
use super::claim::Pruning;
use super::fill_in;
use super::question::named_algorithm;
use super::solver::Solver;
use super::stack::on_large_stack;
use super::{Algorithm, Amount, Event, Options, Outcome, Puzzle};
use crate::model::cost::LARGEST_SCORE;
use crate::search::stop::Stop;
use crate::search::{Limits, Status};
use crate::source::{Diagnostic, Error, limits};

impl Puzzle {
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
        // Ranks stop together, between expansions.
        let limits = if options.has_ranks() { Limits::default() } else { options.limits.clone() };
        let stop = Stop::new(limits, began);
        let solved = match self.is_fill_in() {
            true => self.fill_in(&stop, options, observer),
            false => self.with_solver_until(
                &stop,
                options,
                options.tells_apart().is_none(),
                observer,
                solve,
            ),
        };
        let outcome = solved.or_else(|error| {
            let stopped = self.stopped_in_loading(stop.cause().ok_or(error)?, options);
            Ok::<_, Error>(Outcome { load_time: began.elapsed(), ..stopped })
        })?;
        Ok(Outcome { load_time: outcome.load_time + self.read_time, ..outcome })
    }

    /// Like [`solve_with`](Self::solve_with), for a cost that other answers rest on. The algorithm
    /// is one that looks for the cheapest, and the [check](super::Check) of a heuristic, even one that
    /// the options name, may expand 2,000,000 states.
    pub fn solve_surely(
        &self,
        options: &Options,
        observer: &mut (impl FnMut(Event) + Send),
    ) -> Result<Outcome, Error> {
        let mut options = Options { checks_thoroughly: true, ..options.clone() };
        if !self.algorithm(&options).is_optimal() {
            options.algorithm = Some(Algorithm::AStar);
        }
        self.solve_with(&options, observer)
    }

    /// The algorithm that runs with these options.
    pub(crate) fn algorithm(&self, options: &Options) -> Algorithm {
        named_algorithm(self.document.file.search.algorithm.as_deref(), options).unwrap_or_default()
    }

    fn fill_in(
        &self,
        stop: &Stop,
        options: &Options,
        mut observer: impl FnMut(Event) + Send,
    ) -> Result<Outcome, Error> {
        on_large_stack(|| {
            let (model, mut warnings) = self.model_within(options, stop)?;
            warnings.iter().for_each(|it| observer(Event::Warning(it)));
            let tasks = self.tasks.clone().unwrap_or_default();
            let mut outcome = fill_in::fill_in(&model, options, &tasks, &mut observer)?;
            warnings.append(&mut outcome.warnings);
            Ok(Outcome { warnings, ..outcome })
        })
    }

    /// With no model, all that is known is the least that any puzzle can cost.
    fn stopped_in_loading(&self, status: Status, options: &Options) -> Outcome {
        let (file, is_scored) = (&self.document.file, self.document.file.is_scored());
        let has_objective = file.goal.minimise.is_some() || file.goal.maximise.is_some();
        let least = match is_scored {
            _ if has_objective => -i64::MAX,
            true => -limits::SCORED_MOVES * LARGEST_SCORE,
            false => 0,
        };
        Outcome {
            status,
            lower_bound: Some(Amount::whole(least)),
            optimal: Pruning::NONE.claim(status).0,
            heuristic: "zero".to_owned(),
            is_scored,
            filling: file.is_fill_in().then(|| Filling { has_objective, ..Filling::default() }),
            ..Outcome::empty(self.name(), options.algorithm.unwrap_or_default(), options.backend)
        }
    }
}

pub fn solve(solver: &Solver) -> Result<Outcome, Diagnostic> {
    let outcome = settle(solver, attempt(solver)?)?;
    Ok(Outcome { warnings: solver.take_warnings(), ..outcome })
}
