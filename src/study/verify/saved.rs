//! Reads solutions: the output of `--json`, or the names of moves.

use std::io::Read;
use std::sync::Arc;

use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::value::RawValue;

use crate::source::{Code, Diagnostic, Error, Source, Span, limits, offset_in};

/// A solution that someone has written down, for [`Puzzle::verify`](crate::Puzzle::verify).
#[derive(Debug, Clone)]
pub struct Saved {
    pub(super) span: Span,
    pub(super) moves: Moves,
    instance: Option<usize>,
    /// The JSON of what it says besides.
    pub(super) start: Option<Span>,
    pub(super) cost: Option<Span>,
    pub(super) length: Option<Span>,
    /// The JSON of its status, if it says that it has no solution.
    pub(super) failure: Option<Span>,
}

#[derive(Debug, Clone)]
pub(super) enum Moves {
    /// Names may hold commas and spaces, so only the rules can tell where one ends.
    Text,
    Steps(Vec<Claim>),
}

/// One move, and the JSON of what is said about it.
#[derive(Debug, Clone)]
pub(super) struct Claim {
    pub name: String,
    pub span: Span,
    pub cost: Option<Span>,
    pub state: Option<Span>,
}

#[derive(Deserialize)]
#[serde(expecting = "an object with `steps`")]
struct Line<'a> {
    #[serde(borrow)]
    steps: Vec<&'a RawValue>,
    instance: Option<usize>,
    start: Option<&'a RawValue>,
    cost: Option<&'a RawValue>,
    length: Option<&'a RawValue>,
    status: Option<&'a RawValue>,
}

#[derive(Deserialize)]
#[serde(expecting = "a move's name, or an object with `move`")]
struct Step<'a> {
    #[serde(borrow, rename = "move")]
    name: &'a RawValue,
    cost: Option<&'a RawValue>,
    state: Option<&'a RawValue>,
}

impl Saved {
    /// Reads JSON objects as `--json` prints them, one solution each, or else the moves of one
    /// solution: a JSON array, or names on lines or between commas. Diagnostics call it `name`.
    pub fn read(name: &str, data: impl Read) -> Result<Vec<Saved>, Error> {
        let source = Source::read(name, data, limits::DATA_BYTES)?;
        let json = Json(&source);
        let Some(text) = json_in(&source.text) else {
            return Ok(vec![Saved::bare(source.whole(), Moves::Text)]);
        };
        let mut all = Vec::new();
        for value in serde_json::Deserializer::from_str(text).into_iter::<&RawValue>() {
            let value = value.map_err(|error| json.malformed(text, &error))?;
            let items: Vec<&RawValue> = serde_json::from_str(value.get()).unwrap_or_default();
            if value.get().starts_with('{') {
                all.push(json.solution(value)?);
            } else if items.first().is_some_and(|it| json.parse::<Line>(it).is_ok()) {
                for item in items {
                    all.push(json.solution(item)?);
                }
            } else {
                all.push(Saved::bare(json.span(value), json.steps(&json.parse::<Vec<_>>(value)?)?));
            }
        }
        Ok(all)
    }

    /// The number of the instance that it says it is for.
    pub fn instance(&self) -> Option<usize> {
        self.instance
    }

    fn bare(span: Span, moves: Moves) -> Saved {
        Saved { span, moves, instance: None, start: None, cost: None, length: None, failure: None }
    }
}

/// A comment, or the fence around a block of Markdown.
pub fn is_remark(line: &str) -> bool {
    ["#", "//", "```"].iter().any(|sign| line.starts_with(sign))
}

/// The JSON between any remarks. A move's name may begin with a bracket too.
fn json_in(text: &str) -> Option<&str> {
    let is_json = |rest: &&str| {
        let inner = rest.get(1..).unwrap_or_default().trim_start();
        let is_array =
            || serde_json::from_str::<Vec<IgnoredAny>>(rest).is_ok_and(|it| it.is_empty());
        match rest.chars().next() {
            Some('{') => inner.starts_with(['"', '}']) || inner.is_empty(),
            Some('[') => inner.starts_with(['"', '{']) || is_array(),
            _ => false,
        }
    };
    let mut lines = text.lines().map(str::trim).filter(|line| !line.is_empty() && !is_remark(line));
    let first = lines.next()?;
    let last = lines.next_back().unwrap_or(first);
    Some(&text[offset_in(text, first)..offset_in(text, last) + last.len()]).filter(is_json)
}

struct Json<'a>(&'a Arc<Source>);

impl Json<'_> {
    fn span(&self, value: &RawValue) -> Span {
        let start = offset_in(&self.0.text, value.get());
        self.0.span(start..start + value.get().len())
    }

    fn parse<'v, T: Deserialize<'v>>(&self, value: &'v RawValue) -> Result<T, Diagnostic> {
        serde_json::from_str(value.get()).map_err(|error| self.malformed(value.get(), &error))
    }

    /// The `error` has its line and column within `part` of the source.
    fn malformed(&self, part: &str, error: &serde_json::Error) -> Diagnostic {
        let lines_before = part.split_inclusive('\n').take(error.line().saturating_sub(1));
        let within = lines_before.map(str::len).sum::<usize>() + error.column().saturating_sub(1);
        let (at, message) = (offset_in(&self.0.text, part) + within, error.to_string());
        Diagnostic::new(Code::Syntax, "this JSON is not a saved solution")
            .at(&self.0.span(at..at + 1), message.split(" at line ").next().unwrap_or_default())
            .help("give the output of `solve --json`, or the moves' names, one on each line")
    }

    fn solution(&self, value: &RawValue) -> Result<Saved, Diagnostic> {
        let line: Line = self.parse(value)?;
        let has_failed = |status: &&RawValue| line.cost.is_none() && status.get() != "\"solved\"";
        let [start, cost, length, failure] =
            [line.start, line.cost, line.length, line.status.filter(has_failed)]
                .map(|value| value.map(|it| self.span(it)));
        Ok(Saved {
            span: self.span(value),
            moves: self.steps(&line.steps)?,
            instance: line.instance,
            start,
            cost,
            length,
            failure,
        })
    }

    fn steps(&self, items: &[&RawValue]) -> Result<Moves, Diagnostic> {
        let claim = |&item: &&RawValue| {
            let step = match item.get().starts_with('"') {
                true => Step { name: item, cost: None, state: None },
                false => self.parse(item)?,
            };
            let [cost, state] = [step.cost, step.state].map(|value| value.map(|it| self.span(it)));
            Ok(Claim { name: self.parse(step.name)?, span: self.span(step.name), cost, state })
        };
        items.iter().map(claim).collect::<Result<_, _>>().map(Moves::Steps)
    }
}
