//! One line of JSON for each outcome.

use indexmap::IndexMap;
use serde::Serialize;
use serde_json::value::RawValue;

use crate::search::{Limit, Status};
use crate::solver::{Amount, Optimal, Outcome, State, StateJson, Value, ValueJson};
use crate::source::wording::is_control;

type Cells<'a> = IndexMap<&'a str, ValueJson<'a>>;

#[derive(Serialize)]
struct Line<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    instance: Option<usize>,
    puzzle: &'a str,
    status: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    limit: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    reason: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    lack: Option<&'a str>,
    cost: Option<Box<RawValue>>,
    length: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    lower_bound: Option<Box<RawValue>>,
    optimal: &'a str,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    assumptions: Vec<&'a str>,
    algorithm: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    weight: Option<f64>,
    heuristic: &'a str,
    backend: String,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    used: Vec<&'a str>,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    explanation: &'a [String],
    start: StateJson<'a>,
    steps: Vec<Step<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    solutions: Option<&'a str>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    all: Vec<Vec<Step<'a>>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    solutions_so_far: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    distinct: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    unique: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    second: Option<Vec<Step<'a>>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    answer: Option<StateJson<'a>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    answers: Vec<StateJson<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    certain: Option<StateJson<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    grade: Option<&'a str>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    reasoning: Vec<Deduction<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    conflict: Option<Conflict<'a>>,
    report: Cells<'a>,
    stats: Stats,
    #[serde(skip_serializing_if = "Option::is_none")]
    check: Option<Check>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    ranks: Vec<super::shares::Line>,
}

#[derive(Serialize)]
struct Step<'a> {
    #[serde(rename = "move")]
    name: &'a str,
    cost: Box<RawValue>,
    state: StateJson<'a>,
}

#[derive(Serialize)]
struct Conflict<'a> {
    conditions: &'a [String],
    givens: Cells<'a>,
    smallest: bool,
}

#[derive(Serialize)]
struct Deduction<'a> {
    filled: Cells<'a>,
    ruled_out: Vec<(&'a str, ValueJson<'a>)>,
    conditions: &'a [String],
    clues: Cells<'a>,
}

fn cells<'a, All: FromIterator<(&'a str, ValueJson<'a>)>>(of: &'a [(String, Value)]) -> All {
    of.iter().map(|(place, value)| (&**place, ValueJson(value))).collect()
}

#[derive(Serialize)]
struct Stats {
    expanded: u64,
    generated: u64,
    distinct: u64,
    reopened: u64,
    load_seconds: f64,
    search_seconds: f64,
    #[serde(skip_serializing_if = "Option::is_none")]
    check_seconds: Option<f64>,
    peak_bytes: u64,
}

#[derive(Serialize)]
struct Check {
    result: &'static str,
    expanded: u64,
    generated: u64,
}

/// All of its digits, which a float would lose.
pub fn number(amount: Amount) -> Box<RawValue> {
    RawValue::from_string(amount.to_string()).expect("an amount prints as a JSON number")
}

fn steps(of: &[crate::solver::Step]) -> Vec<Step<'_>> {
    of.iter()
        .map(|it| Step { name: &it.name, cost: number(it.cost), state: it.state.to_json() })
        .collect()
}

impl Outcome {
    /// The object that `solve --json` prints, on one line.
    pub fn to_json(&self) -> String {
        self.to_json_of_instance(None)
    }

    /// The same, led by the `instance`'s number in its data, as with `--input`.
    pub fn to_json_of_instance(&self, instance: Option<usize>) -> String {
        let (status, limit) = status(self.status);
        line(&Line {
            instance,
            puzzle: &self.puzzle,
            status,
            limit,
            cost: self.cost.map(number),
            length: self.cost.map(|_| self.steps.len()),
            lower_bound: self.lower_bound.map(number),
            optimal: optimal(self.optimal),
            assumptions: self.assumptions.iter().map(|it| it.name()).collect(),
            algorithm: self.filling.as_ref().map_or(self.algorithm.name(), |it| it.method()),
            heuristic: &self.heuristic,
            backend: self.backend.to_string(),
            used: self.used.iter().map(|it| it.name()).collect(),
            explanation: &self.explanation,
            start: self.start.to_json(),
            steps: steps(&self.steps),
            reason: self.reason.as_deref(),
            lack: self.lack.as_deref(),
            weight: self.weight,
            solutions: self.solution_count.as_deref(),
            all: self.solutions.iter().map(|it| steps(it)).collect(),
            solutions_so_far: self.solutions_so_far.as_deref(),
            distinct: self.distinct.map(|it| it.name()),
            unique: self.is_unique,
            second: self.second.as_deref().map(steps),
            answer: self.answer.as_ref().map(State::to_json),
            answers: self.answers.iter().map(State::to_json).collect(),
            certain: self.certain.as_ref().map(State::to_json),
            grade: self.reasoning.as_ref().map(|it| it.grade.name()),
            reasoning: Vec::from_iter(self.reasoning.iter().flat_map(|it| &it.steps).map(|it| {
                Deduction {
                    filled: cells(&it.filled),
                    ruled_out: cells(&it.ruled_out),
                    conditions: &it.conditions,
                    clues: cells(&it.clues),
                }
            })),
            conflict: self.conflict.as_ref().map(|it| Conflict {
                conditions: &it.conditions,
                givens: cells(&it.givens),
                smallest: it.is_smallest,
            }),
            report: cells(&self.report),
            ranks: super::shares::lines(&self.shares),
            stats: Stats {
                expanded: self.stats.expanded,
                generated: self.stats.generated,
                distinct: self.stats.distinct,
                reopened: self.stats.reopened,
                load_seconds: self.load_time.as_secs_f64(),
                search_seconds: self.stats.elapsed.as_secs_f64(),
                check_seconds: self.check.map(|it| it.stats.elapsed.as_secs_f64()),
                peak_bytes: self.stats.peak_bytes,
            },
            check: self.check.map(|it| Check {
                result: it.result.name(),
                expanded: it.stats.expanded,
                generated: it.stats.generated,
            }),
        })
    }
}

/// The `status`, and the `limit` if it is one.
pub fn status(of: Status) -> (&'static str, Option<&'static str>) {
    match of {
        Status::Solved => ("solved", None),
        Status::Unsolvable => ("unsolvable", None),
        Status::Interrupted => ("interrupted", None),
        Status::Limit(Limit::Time) => ("limit", Some("time")),
        Status::Limit(Limit::Memory) => ("limit", Some("memory")),
        Status::Limit(Limit::Nodes) => ("limit", Some("nodes")),
        Status::Limit(Limit::Width) => ("limit", Some("width")),
        Status::Limit(Limit::FreeLoops) => ("limit", Some("free-loops")),
    }
}

pub fn optimal(of: Optimal) -> &'static str {
    match of {
        Optimal::Proved => "proved",
        Optimal::Assumed => "assumed",
        Optimal::No => "no",
    }
}

/// JSON lets through some characters that a terminal obeys, so those are escaped too.
pub fn line(of: &impl Serialize) -> String {
    let json = serde_json::to_string(of).expect("every key is a string");
    if !json.contains(is_control) {
        return json;
    }
    json.chars()
        .map(|c| if is_control(c) { format!("\\u{:04x}", c as u32) } else { c.into() })
        .collect()
}
