//! What a run found.

use std::time::Duration;

use super::answer::{Conflict, Filling, Reasoning};
use super::claim::Pruning;
use super::record::Record;
use super::{Algorithm, Amount, Assumption, Backend, Optimal, Scenery, Share, State, Value};
use crate::model::Model;
use crate::search::question::Distinct;
use crate::search::{Stats, Status};
use crate::source::Diagnostic;
use crate::strategy::Reduction;

/// The result of solving one instance.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Outcome {
    /// The puzzle's name.
    pub puzzle: String,
    /// How the search ended.
    pub status: Status,
    /// Why there is no solution, if that could be told without searching.
    pub reason: Option<String>,
    /// What a search that stopped at a limit lacked, and what might help.
    pub lack: Option<String>,
    /// The solution's total cost, if there is one.
    pub cost: Option<Amount>,
    /// If the search was stopped, or was a quick one that left a doubt, a cost below which there is no solution.
    pub lower_bound: Option<Amount>,
    /// How sure it is that the solution is a cheapest one, that there is none, or that the bound holds.
    pub optimal: Optimal,
    /// What that rests on, and what a weighted search's bound does. Nothing, if it is proved.
    pub assumptions: Vec<Assumption>,
    /// The algorithm that ran. It means nothing for a fill-in puzzle.
    pub algorithm: Algorithm,
    /// For a weighted search: the solution costs at most this many times the cheapest, unless the heuristic overestimates.
    pub weight: Option<f64>,
    /// The name of the heuristic that it used.
    pub heuristic: String,
    /// What ran the rules at the end, which is never `Auto`.
    pub backend: Backend,
    /// The ways to search less that `solve` chose by itself.
    pub used: Vec<Reduction>,
    /// What it found in the rules and what it tried, in sentences.
    pub explanation: Vec<String>,
    /// The state at the start.
    pub start: State,
    /// The solution, which has been replayed on the plain evaluator.
    pub steps: Vec<Step>,
    /// The number of cheapest solutions, in decimal, if they were counted.
    pub solution_count: Option<String>,
    /// If a count was stopped, how many solutions it had found at the best cost so far.
    pub solutions_so_far: Option<String>,
    /// The cheapest solutions, if they were listed.
    pub solutions: Vec<Vec<Step>>,
    /// What told solutions apart, if more than one was looked for.
    pub distinct: Option<Distinct>,
    /// Whether there is exactly one cheapest solution, if that was asked and could be settled.
    pub is_unique: Option<bool>,
    /// Another cheapest solution, if there was to be only one.
    pub second: Option<Vec<Step>>,
    /// For a fill-in puzzle, the start with every cell filled in, which the plain evaluator has checked.
    /// Its `cost` is what the goal minimises, or minus what it maximises, or else 0.
    pub answer: Option<State>,
    /// The answers if they were listed, or two of them if there was to be only one.
    pub answers: Vec<State>,
    /// If it was asked for, the start with every cell filled in on which all answers agree.
    pub certain: Option<State>,
    /// The grade of a fill-in puzzle and its steps, if they were asked for.
    pub reasoning: Option<Reasoning>,
    /// Why a fill-in puzzle has no answer, if that could be found.
    pub conflict: Option<Conflict>,
    /// The file's `[report]`, on the final state. Empty unless solved.
    pub report: Vec<(String, Value)>,
    /// The work that the search did.
    pub stats: Stats,
    /// What was done to settle whether the result may rest on the file's own heuristic.
    pub check: Option<Check>,
    /// What each rank did, if several processes shared the search.
    pub shares: Vec<Share>,
    /// Time spent reading, checking and compiling.
    pub load_time: Duration,
    /// What looked wrong.
    pub warnings: Vec<Diagnostic>,
    pub(crate) filling: Option<Filling>,
    pub(crate) was_overestimate_seen: bool,
    /// Whether a quick search would answer the same question, with less assurance.
    pub(crate) may_be_quick: bool,
    /// Whether people know its costs as scores.
    pub(crate) is_scored: bool,
    pub(crate) scenery: Scenery,
    pub(crate) record: Option<Record>,
}

/// The check of a result that the file's own heuristic had a part in.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub struct Check {
    /// What came of it.
    pub result: CheckResult,
    /// The work of its searches, and the time of all of it.
    pub stats: Stats,
}

/// How a [`Check`] ended.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum CheckResult {
    /// A solver proved that the heuristic never overestimates.
    Proved,
    /// A search without the heuristic gave the same result.
    Confirmed,
    /// The heuristic overestimates, so the result is that of a search without it.
    Refuted,
    /// The budget ran out, so the heuristic is still assumed.
    Unsettled,
}

impl CheckResult {
    /// Its name in JSON.
    pub fn name(self) -> &'static str {
        match self {
            CheckResult::Proved => "proved",
            CheckResult::Confirmed => "confirmed",
            CheckResult::Refuted => "refuted",
            CheckResult::Unsettled => "unsettled",
        }
    }
}

/// One move of a solution.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Step {
    /// The move's name, with its holes filled.
    pub name: String,
    /// What it costs.
    pub cost: Amount,
    /// The state after it.
    pub state: State,
    /// The states that its reactions go through, each after the name of one, or none for a whole turn.
    pub(crate) frames: Vec<(Option<std::sync::Arc<str>>, State)>,
    /// The directions of the move's `path`, if it has one.
    pub(crate) path: Vec<(i64, i64)>,
}

impl Step {
    /// Its frames if they are wanted, and its own state last, each after what has led to it.
    pub(crate) fn states(&self, has_frames: bool) -> impl Iterator<Item = (&str, &State)> {
        let frames = if has_frames { &self.frames[..] } else { &[] };
        let is_shown = frames.last().is_some_and(|it| it.1 == self.state);
        let frames =
            frames.iter().map(|(name, state)| (name.as_deref().unwrap_or("a turn"), state));
        frames.chain((!is_shown).then_some(("a turn", &self.state)))
    }
}

impl Outcome {
    /// One that has found nothing yet.
    pub(crate) fn unsolved(model: &Model, algorithm: Algorithm, backend: Backend) -> Outcome {
        Outcome {
            start: State::of_start(model),
            is_scored: model.horizon.is_some(),
            scenery: Scenery::of(model),
            ..Outcome::empty(&model.name, algorithm, backend)
        }
    }

    pub(super) fn empty(puzzle: &str, algorithm: Algorithm, backend: Backend) -> Outcome {
        Outcome {
            puzzle: puzzle.to_owned(),
            status: Status::Interrupted,
            reason: None,
            cost: None,
            lower_bound: None,
            optimal: Optimal::No,
            assumptions: Vec::new(),
            algorithm,
            weight: None,
            heuristic: String::new(),
            backend: if backend == Backend::Auto { Backend::Portable } else { backend },
            start: State::empty(),
            steps: Vec::new(),
            used: Vec::new(),
            explanation: Vec::new(),
            solution_count: None,
            solutions_so_far: None,
            solutions: Vec::new(),
            distinct: None,
            is_unique: None,
            second: None,
            answer: None,
            answers: Vec::new(),
            certain: None,
            reasoning: None,
            conflict: None,
            filling: None,
            report: Vec::new(),
            stats: Stats::default(),
            check: None,
            shares: Vec::new(),
            load_time: Default::default(),
            warnings: Vec::new(),
            was_overestimate_seen: false,
            may_be_quick: false,
            lack: None,
            is_scored: false,
            scenery: Scenery::default(),
            record: None,
        }
    }

    pub(super) fn end(&mut self, status: Status, bound: Amount, pruning: &Pruning) {
        let is_stopped = matches!(status, Status::Limit(_) | Status::Interrupted);
        (self.status, self.lower_bound) = (status, is_stopped.then_some(bound));
        (self.optimal, self.assumptions) = pruning.claim(status);
    }

    /// The start, and then the state after each move.
    pub(crate) fn states(&self) -> impl DoubleEndedIterator<Item = &State> {
        [&self.start].into_iter().chain(self.steps.iter().map(|step| &step.state))
    }
}
