//! New starts whose cheapest solution has a given cost.
//!
//! A small space is explored whole, and the starts are drawn evenly from it. In a large one they
//! are found by walking. Either way each is read back from the text that stands for it.

mod clues;
mod levels;
mod walking;

use std::sync::Arc;

use fastrand::Rng;
use indexmap::IndexMap;
use web_time::Instant;

use super::AtGoal;
use super::explore::Explored;
use crate::model::Model;
use crate::search::space::DEAD_END;
use crate::search::stop::Stop;
use crate::search::{Limit, Limits, Status};
use crate::solver::{
    Algorithm, Amount, Event, Optimal, Options, Pruning, Puzzle, Solver, State, on_large_stack,
};
use crate::source::wording::count;
use crate::source::{Code, Diagnostic, Error};
use clues::check_count;
pub use clues::{Design, Designs};
pub use levels::{Level, Levels};
use walking::the_goal;

/// A space with more states than this is walked before it is explored.
const SMALL: u64 = 500_000;
/// The memory for the last resort, the exploration of a large space, unless there is a limit.
const EXPLORING_BYTES: u64 = 1 << 30;

/// What [`Puzzle::generate`] made.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Generated {
    /// Different starts, for [`Puzzle::settings`] or [`Puzzle::data`] to write out.
    pub starts: Vec<State>,
    /// What a cheapest solution of each costs.
    pub cost: Amount,
    /// How sure it is that none has a cheaper solution.
    pub optimal: Optimal,
    /// Why there are fewer than were wanted, if there are.
    pub shortfall: Option<Diagnostic>,
    /// What stopped it, if there may be more.
    pub cut_short: Option<Status>,
}

pub(super) struct Generator<'a> {
    pub puzzle: Puzzle,
    pub options: Options,
    pub observer: &'a mut (dyn FnMut(Event) + Send),
    pub cost: Amount,
    pub random: Rng,
    pub optimal: Optimal,
    /// The highest cheapest cost of any state seen.
    pub dearest: Option<Amount>,
    wanted: usize,
    found: IndexMap<Vec<(String, String)>, State>,
    began: Instant,
}

/// Why the work ends early.
pub(super) enum End {
    Enough,
    Stopped(Status),
    Failed(Error),
}

impl From<Error> for End {
    fn from(error: Error) -> End {
        End::Failed(error)
    }
}

impl Puzzle {
    /// Finds `wanted` starts whose cheapest solution has exactly this `cost`, among the states that
    /// can be reached from the start or from the goal. The same `seed` gives the same starts.
    pub fn generate(
        &self,
        cost: Amount,
        wanted: usize,
        seed: u64,
        options: &Options,
        mut observer: impl FnMut(Event) + Send,
    ) -> Result<Generated, Error> {
        check_count(wanted)?;
        let (model, warnings) = on_large_stack(|| self.model(options))?;
        if cost < Amount::ZERO && model.horizon.is_none() {
            return Err(Diagnostic::new(Code::Usage, "a cost is zero or more").into());
        }
        warnings.iter().for_each(|warning| observer(Event::Warning(warning)));
        // What is in a cache could change which path a search finds, and so the starts.
        let mut options =
            Options { algorithm: Some(Algorithm::AStar), cache: None, ..options.clone() };
        if options.heuristic.is_none() && model.heuristics.is_empty() {
            options.heuristic = Some("auto".to_owned());
        }
        let mut puzzle = self.clone();
        puzzle.tasks = Some(Arc::default());
        let mut generator = Generator {
            puzzle,
            options,
            observer: &mut |event| match event {
                Event::Warning(warning) if warning.kind() == Code::Overestimate => {}
                event => observer(event),
            },
            cost,
            random: Rng::with_seed(seed),
            optimal: Pruning::exhaustive(&model).claim(Status::Solved).0,
            dearest: None,
            wanted,
            found: IndexMap::new(),
            began: Instant::now(),
        };
        let cut_short = match on_large_stack(|| generator.run(&model)) {
            Ok(()) | Err(End::Enough) => None,
            Err(End::Stopped(status)) => Some(status),
            Err(End::Failed(error)) => return Err(error),
        };
        Ok(Generated {
            shortfall: generator.shortfall(cut_short),
            cost,
            optimal: generator.optimal,
            starts: generator.found.into_values().collect(),
            cut_short,
        })
    }
}

impl Generator<'_> {
    /// `Ok` once every state has been seen.
    fn run(&mut self, model: &Model) -> Result<(), End> {
        let start = State::of_start(model);
        let goal = the_goal(model).filter(|goal| self.instance(goal).is_some());
        let mut large = Vec::new();
        for origin in [start].into_iter().chain(goal.clone()) {
            let limits = Limits { nodes: None, ..self.limits()? };
            // Once one space is large, the other is most likely the same one.
            if !large.is_empty() || self.draw_from_all(&origin, limits, SMALL)?.is_some() {
                large.push(origin);
            }
        }
        for origin in large.iter().rev() {
            self.walk_from(origin)?;
        }
        for origin in &large {
            let limits = self.limits()?;
            let limits = Limits { memory: limits.memory.or(Some(EXPLORING_BYTES)), ..limits };
            self.draw_from_all(origin, limits, u64::MAX)?
                .map_or(Ok(()), |status| Err(End::Stopped(status)))?;
        }
        Ok(())
    }

    /// The limits for the next piece of work. The time limit is for all of it.
    pub fn limits(&self) -> Result<Limits, End> {
        let (limits, elapsed) = (&self.options.limits, self.began.elapsed());
        Stop::new(limits.clone(), self.began).check().map_err(End::Stopped)?;
        Ok(Limits { time: limits.time.map(|time| time.saturating_sub(elapsed)), ..limits.clone() })
    }

    /// The puzzle as a user gets it from this start's settings, unless they are refused.
    pub fn instance(&self, start: &State) -> Option<Puzzle> {
        let puzzle = self.puzzle.starting_from(start);
        let (model, _) = puzzle.model(&self.options).ok()?;
        (State::of_start(&model) == *start).then_some(puzzle)
    }

    /// Says whether the start is a new one.
    pub fn keep(&mut self, start: &State) -> Result<bool, End> {
        let is_new = self.found.insert(self.puzzle.settings(start), start.clone()).is_none();
        if self.found.len() == self.wanted { Err(End::Enough) } else { Ok(is_new) }
    }

    pub fn has(&self, start: &State) -> bool {
        self.found.contains_key(&self.puzzle.settings(start))
    }

    /// Draws from all that can be reached from `origin`, or says what cut that short.
    fn draw_from_all(
        &mut self,
        origin: &State,
        limits: Limits,
        states: u64,
    ) -> Result<Option<Status>, End> {
        let (model, _) = self.puzzle.starting_from(origin).model(&self.options)?;
        let (options, tasks) = (self.options.clone(), Default::default());
        let solver = Solver::new(&model, &options, &tasks, &mut *self.observer, Instant::now());
        let explored =
            Explored::new(&solver, AtGoal::GoOn, &limits, states).or_else(|_past_the_goal| {
                Explored::new(&solver, AtGoal::Stop, &limits, states).map_err(Error::from)
            })?;
        let graph = &explored.graph;
        let distances = match graph
            .stopped_by()
            .map_or_else(|| graph.distances(&Stop::new(limits.clone(), solver.stop.began)), Err)
        {
            Ok(distances) => distances,
            Err(status) => return self.limits().map(|_| Some(status)),
        };
        let amount = |&units: &u64| (units != DEAD_END).then(|| Amount::new(units, &model));
        self.dearest = self.dearest.max(distances.iter().filter_map(amount).max());
        let mut numbers: Vec<_> =
            (0..distances.len()).filter(|&at| amount(&distances[at]) == Some(self.cost)).collect();
        self.random.shuffle(&mut numbers);
        for start in numbers.into_iter().map(|number| explored.state(&model, number)) {
            self.limits()?;
            if !self.has(&start) && self.instance(&start).is_some() {
                self.keep(&start)?;
            }
        }
        Ok(None)
    }

    fn shortfall(&self, cut_short: Option<Status>) -> Option<Diagnostic> {
        let (found, cost) = (self.found.len(), self.cost);
        let starts = if found == 0 {
            "no start".to_owned()
        } else {
            format!("only {}", count(found, "start"))
        };
        let error = |message: String| Diagnostic::new(Code::TooFew, message);
        let error = match cut_short {
            _ if found == self.wanted => return None,
            None => error(format!("{starts} within reach {} exactly {cost}", if found > 1 { "cost" } else { "costs" }))
                .help("every state that can be reached from the file's start was tried, and held to `[[require]]`")
.help("for others, begin from another start, with `--start` or `--set`"),
            Some(Status::Limit(Limit::Time) | Status::Interrupted) => {
                error(format!("found {starts} of cost {cost} in the time given"))
            }
            Some(_) => error(format!("found {starts} of cost {cost}, though there may be more"))
                .help("a higher `--memory-limit` lets it try every state of a larger space"),
        };
        Some(match self.dearest {
            Some(dearest) => error.help(format!("the dearest state seen costs {dearest}")),
            None => error.help("no state was seen from which the goal can be reached"),
        })
    }
}
