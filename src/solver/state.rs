//! States and values as callers see them.

use std::borrow::Cow;
use std::fmt;
use std::sync::{Arc, OnceLock};

use serde::{Serialize, Serializer};

use crate::lang::types::Type;
use crate::lang::value::{self, DIRECTIONS, Symbols};
use crate::model::{self, Model};

/// The value of each variable, in the order of the file.
#[derive(Clone)]
pub struct State {
    names: Arc<[String]>,
    values: OnceLock<Vec<Value>>,
    /// What the values are made from when they are first asked for. A batch seldom asks.
    stored: Option<(Arc<Stored>, usize)>,
}

/// The states of a solution as the model has them, one after another.
struct Stored {
    reading: Arc<Reading>,
    values: Vec<value::Value>,
}

/// How to read a model's states.
pub struct Reading {
    names: Arc<[String]>,
    variables: Vec<model::Variable>,
    symbols: Arc<Symbols>,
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
    /// Any tuple but a pair of integers, which is a cell.
    Tuple(Vec<Value>),
    /// The members of a set, in order.
    Set(Vec<Value>),
    /// Keys and their values.
    Map(Vec<(Value, Value)>),
}

impl Reading {
    pub fn of(model: &Model) -> Arc<Reading> {
        let (variables, symbols) = (model.variables.clone(), Arc::clone(&model.symbols));
        Arc::new(Reading { names: names(model), variables, symbols })
    }

    /// The `values` are those of one state after another.
    pub fn states(self: &Arc<Self>, values: Vec<value::Value>) -> impl Iterator<Item = State> {
        let firsts = (0..values.len()).step_by(self.variables.len());
        let stored = Arc::new(Stored { reading: Arc::clone(self), values });
        firsts.map(move |first| State {
            names: Arc::clone(&self.names),
            values: OnceLock::new(),
            stored: Some((Arc::clone(&stored), first)),
        })
    }
}

fn names(model: &Model) -> Arc<[String]> {
    model.variables.iter().map(|variable| variable.name.text.clone()).collect()
}

fn shown(variables: &[model::Variable], symbols: &Symbols, state: &[value::Value]) -> Vec<Value> {
    let shown = variables.iter().zip(state).map(|(it, value)| it.shown(value));
    shown.map(|(value, ty)| Value::new(&value, &ty, symbols)).collect()
}

impl State {
    fn new(names: Arc<[String]>, values: Vec<Value>) -> State {
        State { names, values: values.into(), stored: None }
    }

    fn values(&self) -> &[Value] {
        self.values.get_or_init(|| self.read())
    }

    fn read(&self) -> Vec<Value> {
        self.stored.as_ref().map_or_else(Vec::new, |(stored, first)| {
            let Reading { variables, symbols, .. } = &*stored.reading;
            shown(variables, symbols, &stored.values[*first..])
        })
    }

    /// What a puzzle has that was never loaded.
    pub(crate) fn empty() -> State {
        State::new([].into(), Vec::new())
    }

    pub(crate) fn of_start(model: &Model) -> State {
        let start = State::of(model, &model.shown_start);
        match model.is_fill_in() {
            true => start.emptied(model, |variable, position| variable.is_unknown(position)),
            false => start,
        }
    }

    /// The same, with the sign for an unknown in the cells that `is_open`.
    pub(crate) fn emptied(
        &self,
        model: &Model,
        is_open: impl Fn(&model::Variable, usize) -> bool,
    ) -> State {
        let cells: Vec<_> = self.values().iter().map(|it| it.rows().concat()).collect();
        self.with_cells(|index, position| {
            let variable = &model.variables[index];
            match variable.unknown.as_ref().filter(|_| is_open(variable, position)) {
                Some(unknown) => Value::new(&unknown.sign, &Type::Int, &model.symbols),
                None => cells[index][position].clone(),
            }
        })
    }

    pub(crate) fn of(model: &Model, state: &model::State) -> State {
        State::new(names(model), shown(&model.variables, &model.symbols, state))
    }

    /// Another state of the same puzzle.
    pub(crate) fn with(&self, model: &Model, state: &model::State) -> State {
        State::new(Arc::clone(&self.names), shown(&model.variables, &model.symbols, state))
    }

    /// The same variables, with what `cell` gives for each variable and position in it.
    pub(crate) fn with_cells(&self, cell: impl Fn(usize, usize) -> Value) -> State {
        fn fill(value: &Value, next: &mut impl FnMut() -> Value) -> Value {
            match value {
                Value::List(items) => Value::List(items.iter().map(|it| fill(it, next)).collect()),
                _ => next(),
            }
        }
        let values = self.values().iter().enumerate().map(|(variable, value)| {
            let mut cells = (0..).map(|position| cell(variable, position));
            fill(value, &mut || cells.next().expect("it is endless"))
        });
        State::new(Arc::clone(&self.names), values.collect())
    }

    /// As results give it, and as saved solutions are checked against it.
    pub(crate) fn to_json(&self) -> StateJson<'_> {
        StateJson(self)
    }

    /// The value of the variable with this name.
    pub fn get(&self, name: &str) -> Option<&Value> {
        self.iter().find(|(known, _)| *known == name).map(|(_, value)| value)
    }

    /// The same variables, with what `change` makes of each name and value.
    pub fn try_map<E>(
        &self,
        mut change: impl FnMut(&str, &Value) -> Result<Value, E>,
    ) -> Result<State, E> {
        let values = self.iter().map(|(name, value)| change(name, value));
        Ok(State::new(Arc::clone(&self.names), values.collect::<Result<_, _>>()?))
    }

    /// Each variable's name and value.
    pub fn iter(&self) -> impl Iterator<Item = (&str, &Value)> {
        self.names.iter().map(String::as_str).zip(self.values())
    }
}

/// A long solution has many states, so their values are written one state at a time, and not kept.
pub struct StateJson<'a>(&'a State);

impl Serialize for StateJson<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let values = self.0.values.get().map_or_else(|| Cow::Owned(self.0.read()), Cow::Borrowed);
        let entries = self.0.names.iter().zip(values.iter().map(ValueJson));
        // The move's name says as much, and saved solutions do not have it.
        serializer.collect_map(entries.filter(|it| it.0 != crate::spec::HAS_STOPPED))
    }
}

pub struct ValueJson<'a>(pub &'a Value);

impl Serialize for ValueJson<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self.0 {
            Value::Bool(it) => it.serialize(serializer),
            Value::Int(it) => it.serialize(serializer),
            Value::Float(it) if it.is_finite() => it.serialize(serializer),
            Value::Float(_) | Value::Symbol(_) => serializer.collect_str(self.0),
            Value::Cell(row, col) | Value::Direction(row, col) => (row, col).serialize(serializer),
            Value::List(items) | Value::Tuple(items) | Value::Set(items) => {
                serializer.collect_seq(items.iter().map(ValueJson))
            }
            Value::Map(entries) => serializer
                .collect_map(entries.iter().map(|it| (it.0.to_string(), ValueJson(&it.1)))),
        }
    }
}

impl PartialEq for State {
    fn eq(&self, other: &State) -> bool {
        self.iter().eq(other.iter())
    }
}

impl fmt::Debug for State {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("State").field("names", &self.names).field("values", &self.values()).finish()
    }
}

/// A state only reads its [`Reading`], so no panic can leave that broken.
impl std::panic::UnwindSafe for State {}
impl std::panic::RefUnwindSafe for State {}

impl Value {
    pub(crate) fn new(value: &value::Value, ty: &Type, symbols: &Symbols) -> Value {
        match *value {
            value::Value::Bool(value) => Value::Bool(value),
            value::Value::Int(value) => Value::Int(value),
            value::Value::Float(value) => Value::Float(value),
            value::Value::Symbol(symbol) => Value::Symbol(symbols.name(symbol).to_owned()),
            value::Value::Cell(row, col) if *ty == Type::Direction => Value::Direction(row, col),
            value::Value::Cell(row, col) => Value::Cell(row, col),
            value::Value::Tuple(ref fields) => {
                Value::Tuple(Vec::from_iter(fields.iter().enumerate().map(|(at, field)| {
                    Value::new(
                        field,
                        if let Type::Tuple(types) = ty { &types[at] } else { ty },
                        symbols,
                    )
                })))
            }
            value::Value::Seq(ref seq) if let Type::Set(member) = ty => {
                Value::Set(seq.iter().map(|it| Value::new(&it, member, symbols)).collect())
            }
            value::Value::Seq(ref seq) if let Type::Map(types) = ty => {
                let [keys, values] = [0, 1].map(|half| {
                    Vec::from_iter(
                        seq.get(half).cells().map(|it| Value::new(&it, &types[half], symbols)),
                    )
                });
                Value::Map(keys.into_iter().zip(values).collect())
            }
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

    /// What the rules make of a value that one cell can hold, or of a set of those.
    pub(crate) fn to_model(&self, symbols: &Symbols) -> Option<value::Value> {
        let all = |items: &[Value]| {
            items.iter().map(|it| it.to_model(symbols)).collect::<Option<Vec<_>>>()
        };
        Some(match *self {
            Value::Bool(it) => value::Value::Bool(it),
            Value::Int(it) => value::Value::Int(it),
            Value::Symbol(ref name) => value::Value::Symbol(symbols.find(name)?),
            Value::Cell(row, col) | Value::Direction(row, col) => value::Value::Cell(row, col),
            Value::Tuple(ref fields) => value::Value::Tuple(all(fields)?.into()),
            Value::Set(ref members) => value::Value::list(all(members)?),
            Value::Float(_) | Value::List(_) | Value::Map(_) => return None,
        })
    }

    /// The members of a set, or else the value itself.
    pub(crate) fn members(&self) -> &[Value] {
        if let Value::Set(members) = self { members } else { std::slice::from_ref(self) }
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
            Value::List(items) => write!(f, "[{}]", listed(items)),
            Value::Tuple(fields) => write!(f, "({})", listed(fields)),
            Value::Set(members) => write!(f, "{{{}}}", listed(members)),
            Value::Map(entries) => {
                write!(
                    f,
                    "{{{}}}",
                    listed(entries.iter().map(|(key, value)| format!("{key}: {value}")))
                )
            }
        }
    }
}

fn listed(items: impl IntoIterator<Item: ToString>) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(", ")
}
