//! Replacements given as values, not as text.

use super::restart::{array, expression, word};
use crate::solver::{Puzzle, Value};

impl Puzzle {
    /// Like [`set`](Self::set), from a value. A grid is a list of rows.
    ///
    /// ```
    /// let mut puzzle = puzzle_solve::Puzzle::load("puzzles/jugs.toml")?;
    /// puzzle.set_value("size", [4, 9]).set_value("want", 6);
    /// # Ok::<(), puzzle_solve::Error>(())
    /// ```
    pub fn set_value(&mut self, name: &str, value: impl Into<Value>) -> &mut Self {
        self.set(name, &written(&value.into()))
    }

    /// Like [`set_start`](Self::set_start), from a value.
    pub fn set_start_value(&mut self, board: impl Into<Value>) -> &mut Self {
        self.set_start(&written(&board.into()))
    }

    /// Like [`set_goal`](Self::set_goal), from a value.
    pub fn set_goal_value(&mut self, board: impl Into<Value>) -> &mut Self {
        self.set_goal(&written(&board.into()))
    }
}

/// The text that reads back as `value`, and that a diagnostic can point into.
fn written(value: &Value) -> String {
    let is_compound = |it: &Value| matches!(it, Value::Set(_) | Value::Tuple(_));
    match value {
        Value::Map(_) => literal(value),
        _ if value.rows().into_iter().flatten().any(is_compound) => expression(value),
        Value::List(_) => array(value),
        _ => word(value),
    }
}

/// As a value of TOML.
fn literal(value: &Value) -> String {
    let listed = |items: Vec<String>| items.join(", ");
    match value {
        Value::Map(entries) => {
            let key = |key: &Value| literal(&Value::Symbol(key.to_string()));
            format!(
                "{{{}}}",
                listed(
                    entries.iter().map(|(k, v)| format!("{} = {}", key(k), literal(v))).collect()
                )
            )
        }
        Value::List(items) | Value::Tuple(items) | Value::Set(items) => {
            format!("[{}]", listed(items.iter().map(literal).collect()))
        }
        Value::Cell(row, col) | Value::Direction(row, col) => format!("[{row}, {col}]"),
        _ => array(value),
    }
}

macro_rules! value_from {
    ($($variant:ident: $($source:ty),*;)*) => {$($(
        impl From<$source> for Value {
            fn from(value: $source) -> Value {
                Value::$variant(value.into())
            }
        }
    )*)*};
}

value_from! {
    Bool: bool;
    Int: i8, i16, i32, i64, u8, u16, u32;
    Float: f32, f64;
    Symbol: char, &str, String;
}

impl<T: Into<Value>> FromIterator<T> for Value {
    fn from_iter<I: IntoIterator<Item = T>>(items: I) -> Value {
        Value::List(items.into_iter().map(Into::into).collect())
    }
}

impl<T: Into<Value>> From<Vec<T>> for Value {
    fn from(items: Vec<T>) -> Value {
        items.into_iter().collect()
    }
}

impl<T: Into<Value>, const N: usize> From<[T; N]> for Value {
    fn from(items: [T; N]) -> Value {
        items.into_iter().collect()
    }
}

impl<T: Into<Value> + Clone> From<&[T]> for Value {
    fn from(items: &[T]) -> Value {
        items.iter().cloned().collect()
    }
}
