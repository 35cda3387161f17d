//! Values on their way to and from Python.

use puzzle_solve::{Amount, State, Step, Value};
use pyo3::IntoPyObjectExt;
use pyo3::exceptions::{PyKeyError, PyTypeError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::{
    PyBool, PyBytes, PyDict, PyFloat, PyFrozenSet, PyInt, PyMapping, PySequence, PySet, PyString,
    PyTuple,
};

/// As in a puzzle file. It also ends a list that holds itself.
const DEEPEST: usize = 32;

type Object<'py> = Bound<'py, PyAny>;
pub type PlainStep<'py> = (String, Object<'py>, Bound<'py, PyDict>);

/// Lists become tuples, and sets frozen ones, so that states can be hashed.
pub fn plain<'py>(py: Python<'py>, value: &Value) -> PyResult<Object<'py>> {
    let all = |items: &[Value]| items.iter().map(|it| plain(py, it)).collect::<PyResult<Vec<_>>>();
    match value {
        Value::Bool(it) => it.into_bound_py_any(py),
        Value::Int(it) => it.into_bound_py_any(py),
        Value::Float(it) => it.into_bound_py_any(py),
        Value::Symbol(it) => it.into_bound_py_any(py),
        Value::Cell(row, col) | Value::Direction(row, col) => (row, col).into_bound_py_any(py),
        Value::List(items) | Value::Tuple(items) => Ok(PyTuple::new(py, all(items)?)?.into_any()),
        Value::Set(members) => Ok(PyFrozenSet::new(py, all(members)?)?.into_any()),
        Value::Map(entries) => {
            let map = PyDict::new(py);
            for (key, value) in entries {
                map.set_item(plain(py, key)?, plain(py, value)?)?;
            }
            Ok(map.into_any())
        }
        other => other.to_string().into_bound_py_any(py),
    }
}

pub fn plain_named<'py, 'v>(
    py: Python<'py>,
    named: impl Iterator<Item = (&'v str, &'v Value)>,
) -> PyResult<Bound<'py, PyDict>> {
    let values = PyDict::new(py);
    for (name, value) in named {
        values.set_item(name, plain(py, value)?)?;
    }
    Ok(values)
}

/// An `int` if it is whole.
pub fn plain_amount(py: Python<'_>, amount: Amount) -> PyResult<Object<'_>> {
    match amount.as_integer() {
        Some(whole) => whole.into_bound_py_any(py),
        None if amount.as_f64() < 0.0 => (amount.as_f64() as i64).into_bound_py_any(py),
        None => amount.as_f64().into_bound_py_any(py),
    }
}

pub fn plain_steps<'py>(py: Python<'py>, steps: &[Step]) -> PyResult<Vec<PlainStep<'py>>> {
    let step = |it: &Step| {
        Ok((it.name.clone(), plain_amount(py, it.cost)?, plain_named(py, it.state.iter())?))
    };
    steps.iter().map(step).collect()
}

/// Every sequence and array becomes a list, unless it is in a set.
pub fn value(object: &Object) -> PyResult<Value> {
    nested(object, 0)
}

fn nested(object: &Object, depth: usize) -> PyResult<Value> {
    if depth > DEEPEST {
        return Err(PyValueError::new_err(format!("the value is nested more than {DEEPEST} deep")));
    }
    let items =
        || object.try_iter()?.map(|it| nested(&it?, depth + 1)).collect::<PyResult<Vec<_>>>();
    Ok(if object.is_instance_of::<PyBool>() {
        Value::Bool(object.extract()?)
    } else if object.is_instance_of::<PyInt>() {
        Value::Int(object.extract()?)
    } else if object.is_instance_of::<PyFloat>() {
        Value::Float(object.extract()?)
    } else if object.is_instance_of::<PyString>() {
        Value::Symbol(object.extract()?)
    } else if object.cast::<PySequence>().is_ok() && !object.is_instance_of::<PyBytes>() {
        Value::List(items()?)
    } else if object.is_instance_of::<PySet>() || object.is_instance_of::<PyFrozenSet>() {
        let mut members: Vec<_> = items()?.into_iter().map(as_cell).collect();
        // Python's own order may differ from run to run.
        members.sort_by_cached_key(Value::to_string);
        Value::Set(members)
    } else if let Ok(mapping) = object.cast::<PyMapping>() {
        let entry = |item: Object| {
            let (key, value): (Object, Object) = item.extract()?;
            Ok((as_cell(nested(&key, depth + 1)?), nested(&value, depth + 1)?))
        };
        Value::Map(mapping.items()?.iter().map(entry).collect::<PyResult<_>>()?)
    } else if object.hasattr("tolist")? {
        nested(&object.call_method0("tolist")?, depth + 1)?
    } else if object.hasattr("__array__")? {
        nested(&object.call_method0("__array__")?, depth + 1)?
    } else {
        let found = object.get_type().name()?;
        return Err(PyTypeError::new_err(format!(
            "a puzzle holds numbers, booleans, strings and collections of them, not {found}"
        )));
    })
}

/// A list as one cell holds it: a pair of integers is a position, and any other a tuple.
pub fn as_cell(value: Value) -> Value {
    let whole = |it| shaped_like(as_cell(it), &Value::Int(0));
    match value {
        Value::List(items) => match Vec::from_iter(items.into_iter().map(whole)) {
            fields if let [Value::Int(row), Value::Int(col)] = fields[..] => Value::Cell(row, col),
            fields => Value::Tuple(fields),
        },
        other => other,
    }
}

/// Python does not tell a list from a position, and an array may hold `1.0` for `1` or `1` for true.
pub fn shaped_like(value: Value, like: &Value) -> Value {
    match (value, like) {
        (Value::List(items), Value::List(others)) if let Some(like) = others.first() => {
            items.into_iter().map(|it| shaped_like(it, like)).collect()
        }
        (Value::List(items), Value::Set(_)) => Value::Set(items.into_iter().map(as_cell).collect()),
        (list @ Value::List(_), Value::Cell(..) | Value::Direction(..) | Value::Tuple(_)) => {
            as_cell(list)
        }
        (Value::Float(it), Value::Int(_) | Value::Bool(_)) if it == (it as i64) as f64 => {
            shaped_like(Value::Int(it as i64), like)
        }
        (Value::Int(it @ (0 | 1)), Value::Bool(_)) => Value::Bool(it == 1),
        (value, _) => value,
    }
}

/// The state with the values in `mapping`, for the puzzle that has this `start`.
pub fn state(mapping: &Object, start: &State) -> PyResult<State> {
    let mapping = mapping.cast::<PyMapping>().map_err(|_| {
        PyTypeError::new_err("a state maps the name of each variable to its value, as `start` does")
    })?;
    start.try_map(|name, like| match mapping.get_item(name) {
        Ok(given) => Ok(shaped_like(value(&given)?, like)),
        Err(error) if error.is_instance_of::<PyKeyError>(mapping.py()) => {
            Err(PyValueError::new_err(format!("the state has no value for {name:?}")))
        }
        Err(error) => Err(error),
    })
}

/// As it would be written in a puzzle file.
pub fn to_toml(value: Value) -> toml::Value {
    match value {
        Value::Bool(it) => it.into(),
        Value::Int(it) => it.into(),
        Value::Float(it) => it.into(),
        Value::Cell(row, col) => vec![row, col].into(),
        Value::List(items) | Value::Tuple(items) | Value::Set(items) => {
            toml::Value::Array(items.into_iter().map(to_toml).collect())
        }
        Value::Map(entries) => toml::Value::Table(
            entries.into_iter().map(|(key, it)| (key.to_string(), to_toml(it))).collect(),
        ),
        other => other.to_string().into(),
    }
}
