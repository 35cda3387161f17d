//! Replacements given as values, not as text.

use super::restart::{array, expression, word};
use crate::solver::{Puzzle, Value};
use crate::spec::Drawing;
use crate::spec::board::Shape;

impl Puzzle {
    /// Like [`set`](Self::set), from a value. A grid is a list of rows, each of which may be
    /// one string if the file draws it so.
    ///
    /// ```
    /// let mut puzzle = puzzle_solve::Puzzle::load("puzzles/jugs.toml")?;
    /// puzzle.set_value("size", [4, 9]).set_value("want", 6);
    /// # Ok::<(), puzzle_solve::Error>(())
    /// ```
    pub fn set_value(&mut self, name: &str, value: impl Into<Value>) -> &mut Self {
        let value = value.into();
        // An earlier start for the same board would win.
        if self.is_main(name, &value) {
            self.replacements.start = None;
        }
        self.set(name, &self.written_for(Some(name), &value))
    }

    /// Like [`set_start`](Self::set_start), from a value.
    pub fn set_start_value(&mut self, board: impl Into<Value>) -> &mut Self {
        self.set_start(&self.written_for(None, &board.into()))
    }

    /// Like [`set_goal`](Self::set_goal), from a value.
    pub fn set_goal_value(&mut self, board: impl Into<Value>) -> &mut Self {
        self.set_goal(&self.written_for(None, &board.into()))
    }

    /// Whether `name`, which is to hold `value`, is the main board.
    fn is_main(&self, name: &str, value: &Value) -> bool {
        let file = &self.document.file;
        let is_drawn = |it: Drawing| it.shape.is_some_and(|shape| shape != Shape::Scalar);
        let is_board = || {
            matches!(value, Value::List(_))
                || Drawing::named(&self.document, name).is_some_and(is_drawn)
        };
        match &file.input.main {
            Some(main) => main == name,
            None => file.state.contains_key(name) && (file.state.len() == 1 || is_board()),
        }
    }

    /// The text for what has this `name`, or else for the main board.
    fn written_for(&self, name: Option<&str>, value: &Value) -> String {
        let (file, Value::List(rows)) = (&self.document.file, value) else { return written(value) };
        // A list with an item for each cell is folded into the grid.
        let is_other_grid = |shape| matches!(shape, Shape::Grid(r, c) if r * c != rows.len());
        let is_picture = |name: &str| {
            Drawing::named(&self.document, name)
                .is_some_and(|it| it.has_one_character_cells && it.shape.is_some_and(is_other_grid))
        };
        let takes_lines = || match name.or(file.input.main.as_deref()) {
            Some(name) => is_picture(name),
            None => file.state.keys().any(|name| is_picture(name)),
        };
        let is_line = |it: &Value| matches!(it, Value::Symbol(row) if row.chars().count() > 1);
        if !(rows.iter().any(is_line) && takes_lines()) {
            return written(value);
        }
        rows.iter()
            .map(|row| row.to_string().trim_end_matches(['\r', '\n']).to_owned() + "\n")
            .collect()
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
