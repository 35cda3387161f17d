//! What a run found.

use std::fmt;
use std::str::FromStr;
use std::sync::Arc;
use std::time::Duration;

use super::{Algorithm, Backend};
use crate::lang::types::Type;
use crate::lang::value::{self, DIRECTIONS, Symbols};
use crate::model::cost::{LARGEST_SCORE, TOLL};
use crate::model::{self, Model};
use crate::output::Ground;
use crate::search::space::BILLION;
use crate::search::{Stats, Status};
use crate::source::Diagnostic;
use crate::study::record::Record;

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
    /// The solution's total cost, if there is one.
    pub cost: Option<Amount>,
    /// If the search was stopped, a cost below which there is no solution.
    pub lower_bound: Option<Amount>,
    /// How sure it is that the solution is a cheapest one, that there is none, or that the bound holds.
    pub optimal: Optimal,
    /// The algorithm that ran.
    pub algorithm: Algorithm,
    /// For a weighted search: the solution costs at most this many times the cheapest, unless the heuristic overestimates.
    pub weight: Option<f64>,
    /// The name of the heuristic that it used.
    pub heuristic: String,
    /// What ran the rules.
    pub backend: Backend,
    /// The state at the start.
    pub start: State,
    /// The solution, which has been replayed on the plain evaluator.
    pub steps: Vec<Step>,
    /// The number of cheapest solutions, in decimal, if they were counted.
    pub solution_count: Option<String>,
    /// The cheapest solutions, if they were listed.
    pub solutions: Vec<Vec<Step>>,
    /// The file's `[report]`, on the final state. Empty unless solved.
    pub report: Vec<(String, Value)>,
    /// The work that the search did.
    pub stats: Stats,
    /// What each rank did, if several processes shared the search.
    pub shares: Vec<super::Share>,
    /// Time spent reading, checking and compiling.
    pub load_time: Duration,
    /// What looked wrong.
    pub warnings: Vec<Diagnostic>,
    pub(crate) is_heuristic_suspect: bool,
    pub(crate) was_overestimate_seen: bool,
    /// Whether people know its costs as scores.
    pub(crate) is_scored: bool,
    pub(crate) scenery: Scenery,
    pub(crate) record: Option<Record>,
}

/// How far a result is established.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Optimal {
    /// It rests on no heuristic that could overestimate.
    Proved,
    /// It holds if the file's own heuristic never overestimates.
    Assumed,
    /// The algorithm does not promise it, or the heuristic was caught overestimating.
    No,
}

/// A cost, exact to nine decimal places. Where a score is maximised, the cost is minus the score.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Amount {
    whole: i64,
    billionths: u32,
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
}

/// The value of each variable, in the order of the file.
#[derive(Debug, Clone, PartialEq)]
pub struct State {
    names: Arc<[String]>,
    values: Vec<Value>,
}

/// The value of a variable or a report.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub enum Value {
    /// `true` or `false`.
    Bool(bool),
    /// A whole number.
    Int(i64),
    /// A fraction, or `inf`.
    Float(f64),
    /// A symbol, without quotes.
    Symbol(String),
    /// A row and a column, counted from 0.
    Cell(i64, i64),
    /// A step down and a step to the right.
    Direction(i64, i64),
    /// A list. A grid is a list of rows.
    List(Vec<Value>),
}

/// What drawing a solution needs beside its states.
#[derive(Debug, Clone, Default)]
pub struct Scenery {
    /// The blank of each variable.
    pub blanks: Vec<Option<Value>>,
    pub ground: Option<Ground>,
    pub looks: model::Looks,
    pub description: Option<String>,
}

impl Outcome {
    /// The start, and then the state after each move.
    pub(crate) fn states(&self) -> impl DoubleEndedIterator<Item = &State> {
        [&self.start].into_iter().chain(self.steps.iter().map(|step| &step.state))
    }
}

impl Amount {
    pub(crate) const ZERO: Amount = Amount::whole(0);

    pub(crate) const fn whole(whole: i64) -> Amount {
        Amount { whole, billionths: 0 }
    }

    pub(crate) fn new(units: u64, model: &Model) -> Amount {
        let unit = model.scale.unit();
        Amount { whole: model.net(units) / unit as i64, billionths: (units % unit) as u32 }
    }

    /// A lower bound on the total. Until it covers every toll, it says nothing of the score.
    pub(crate) fn bound(units: u64, model: &Model) -> Amount {
        match model.horizon {
            Some(moves) if units + TOLL / 2 < moves as u64 * TOLL => {
                Amount { whole: -moves * LARGEST_SCORE, billionths: 0 }
            }
            _ => Amount::new(units, model),
        }
    }

    /// The amount, if it is a whole number and not negative.
    pub fn as_integer(self) -> Option<u64> {
        self.whole.try_into().ok().filter(|_| self.billionths == 0)
    }

    /// The score that a cost stands for. Scores are whole.
    pub(crate) fn score(self) -> i64 {
        -self.whole
    }

    /// The sum of two amounts.
    pub fn saturating_add(self, other: Amount) -> Amount {
        let billionths = u64::from(self.billionths + other.billionths);
        let whole =
            self.whole.saturating_add(other.whole).saturating_add((billionths / BILLION) as i64);
        Amount { whole, billionths: (billionths % BILLION) as u32 }
    }

    /// The nearest float.
    pub fn as_f64(self) -> f64 {
        self.whole as f64 + f64::from(self.billionths) / 1e9
    }
}

impl fmt::Display for Amount {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let sign = if f.sign_plus() && self.whole >= 0 { "+" } else { "" };
        let decimal = format!("{sign}{}.{:09}", self.whole, self.billionths);
        f.pad(decimal.trim_end_matches('0').trim_end_matches('.'))
    }
}

/// Reads `20`, `2.5` or `1e3`, to the nearest billionth. Only a whole amount may be negative.
impl FromStr for Amount {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Amount, Self::Err> {
        let number: f64 = text.parse().or(Err("a cost is a number"))?;
        // A float loses the last digits of a large amount, so it is only the second choice.
        let exact = |text: &str| {
            let (whole, fraction) = text.split_once('.').unwrap_or((text, ""));
            let billionths =
                format!("{fraction:0<9}").parse().ok().filter(|_| fraction.len() <= 9)?;
            Some(Amount { whole: whole.parse().ok()?, billionths })
                .filter(|_| number >= 0.0 || billionths == 0)
        };
        exact(text).or_else(|| exact(&format!("{number:.9}"))).ok_or("no cost can be this")
    }
}

impl State {
    pub(crate) fn of_start(model: &Model) -> State {
        State::of(model, &model.shown_start)
    }

    pub(crate) fn of(model: &Model, state: &model::State) -> State {
        let names = model.variables.iter().map(|variable| variable.name.text.clone()).collect();
        State { names, values: Vec::new() }.with(model, state)
    }

    /// Another state of the same puzzle.
    pub(crate) fn with(&self, model: &Model, state: &model::State) -> State {
        let values = model
            .variables
            .iter()
            .zip(state)
            .map(|(it, value)| Value::new(value, &it.ty, &model.symbols));
        State { names: Arc::clone(&self.names), values: values.collect() }
    }

    /// The value of the variable with this name.
    pub fn get(&self, name: &str) -> Option<&Value> {
        self.iter().find(|(known, _)| *known == name).map(|(_, value)| value)
    }

    /// Each variable's name and value.
    pub fn iter(&self) -> impl Iterator<Item = (&str, &Value)> {
        self.names.iter().map(String::as_str).zip(&self.values)
    }
}

impl Value {
    pub(crate) fn new(value: &value::Value, ty: &Type, symbols: &Symbols) -> Value {
        match *value {
            value::Value::Bool(value) => Value::Bool(value),
            value::Value::Int(value) => Value::Int(value),
            value::Value::Float(value) => Value::Float(value),
            value::Value::Symbol(symbol) => Value::Symbol(symbols.name(symbol).to_owned()),
            value::Value::Cell(row, col) if *ty == Type::Direction => Value::Direction(row, col),
            value::Value::Cell(row, col) => Value::Cell(row, col),
            value::Value::Seq(ref seq) => {
                let mut items = seq.iter().map(|item| Value::new(&item, ty.of_cell(), symbols));
                let rows = |cols| {
                    (0..seq.size().0)
                        .map(|_| Value::List(items.by_ref().take(cols).collect()))
                        .collect()
                };
                Value::List(seq.cols.map(rows).unwrap_or_else(|| items.collect()))
            }
        }
    }

    /// Its cells, row by row. A list is one row, and so is a single value.
    pub(crate) fn rows(&self) -> Vec<&[Value]> {
        fn row(value: &Value) -> &[Value] {
            if let Value::List(cells) = value { cells } else { std::slice::from_ref(value) }
        }
        match row(self) {
            all @ [Value::List(_), ..] => all.iter().map(row).collect(),
            only => vec![only],
        }
    }
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Value::Bool(value) => value.fmt(f),
            Value::Int(value) => value.fmt(f),
            Value::Float(value) => value.fmt(f),
            Value::Symbol(name) => name.fmt(f),
            Value::Direction(row, col)
                if let Some(named) = DIRECTIONS.iter().find(|it| (it.1, it.2) == (*row, *col)) =>
            {
                named.0.fmt(f)
            }
            Value::Cell(row, col) | Value::Direction(row, col) => write!(f, "({row}, {col})"),
            Value::List(items) => {
                write!(f, "[{}]", items.iter().map(Value::to_string).collect::<Vec<_>>().join(", "))
            }
        }
    }
}

impl Scenery {
    pub fn of(model: &Model) -> Scenery {
        let blank = |it: &model::Variable| {
            Some(Value::new(it.blank.as_ref()?, it.ty.of_cell(), &model.symbols))
        };
        Scenery {
            ground: Ground::of(model),
            description: model.description.clone(),
            looks: model.looks.clone(),
            blanks: model.variables.iter().map(blank).collect(),
        }
    }
}
