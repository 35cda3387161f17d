//! Values at run time, and how they print.

use std::fmt::Write;
use std::sync::Arc;

use indexmap::IndexSet;

use super::types::Type;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Symbol(pub u32);

#[derive(Debug, Clone)]
pub enum Value {
    Bool(bool),
    Int(i64),
    /// Also the `inf` of [`Type::IntOrInf`].
    Float(f64),
    Symbol(Symbol),
    Cell(i64, i64),
    Seq(Arc<Seq>),
}

/// A list, or a grid row by row.
#[derive(Debug, Clone)]
pub struct Seq {
    pub items: Items,
    /// The width of a grid.
    pub cols: Option<usize>,
}

#[derive(Debug, Clone)]
pub enum Items {
    Values(Vec<Value>),
    /// A large map takes a third of the memory this way.
    Ints(Vec<i64>),
    Range {
        first: i64,
        step: i64,
        len: usize,
    },
    /// Every cell of a grid.
    Cells {
        rows: usize,
        cols: usize,
    },
}

impl Value {
    pub const INF: Value = Value::Float(f64::INFINITY);

    pub fn seq(items: Items, cols: Option<usize>) -> Value {
        Value::Seq(Arc::new(Seq { items, cols }))
    }

    pub fn list(items: Vec<Value>) -> Value {
        Value::seq(Items::Values(items), None)
    }

    /// An integer, or the number that stands for a boolean or a symbol.
    pub fn int(&self) -> i64 {
        match *self {
            Value::Int(value) => value,
            Value::Bool(value) => value.into(),
            Value::Symbol(symbol) => symbol.0.into(),
            _ => unreachable!("type-checked as a whole number"),
        }
    }

    pub fn is_true(&self) -> bool {
        matches!(self, Value::Bool(true))
    }

    pub fn float(&self) -> f64 {
        match *self {
            Value::Float(value) => value,
            _ => self.int() as f64,
        }
    }

    pub fn cell(&self) -> (i64, i64) {
        match *self {
            Value::Cell(row, col) => (row, col),
            _ => unreachable!("type-checked as a cell"),
        }
    }

    pub fn as_seq(&self) -> &Arc<Seq> {
        match self {
            Value::Seq(seq) => seq,
            _ => unreachable!("type-checked as a list or a grid"),
        }
    }

    /// The cells of a list or a grid, or the value itself.
    pub fn cells(&self) -> impl Iterator<Item = Value> + '_ {
        let (seq, scalar) = match self {
            Value::Seq(seq) => (Some(seq), None),
            scalar => (None, Some(scalar.clone())),
        };
        seq.into_iter().flat_map(|seq| seq.iter()).chain(scalar)
    }
}

impl PartialEq for Value {
    fn eq(&self, other: &Value) -> bool {
        match (self, other) {
            (Value::Bool(a), Value::Bool(b)) => a == b,
            (Value::Int(a), Value::Int(b)) => a == b,
            (Value::Float(a), Value::Float(b)) => a == b,
            (Value::Symbol(a), Value::Symbol(b)) => a == b,
            (Value::Cell(..), Value::Cell(..)) => self.cell() == other.cell(),
            (Value::Seq(a), Value::Seq(b)) => {
                Arc::ptr_eq(a, b)
                    || (a.cols == b.cols && a.len() == b.len() && a.iter().eq(b.iter()))
            }
            _ => false,
        }
    }
}

impl Seq {
    pub fn len(&self) -> usize {
        match &self.items {
            Items::Values(items) => items.len(),
            Items::Ints(items) => items.len(),
            Items::Range { len, .. } => *len,
            Items::Cells { rows, cols } => rows * cols,
        }
    }

    /// Rows and columns. A list is one row.
    pub fn size(&self) -> (usize, usize) {
        self.cols.map_or((1, self.len()), |cols| (self.len() / cols, cols))
    }

    pub fn get(&self, index: usize) -> Value {
        match &self.items {
            Items::Values(items) => items[index].clone(),
            Items::Ints(items) => Value::Int(items[index]),
            // The result lies between the range's ends, even if the product wraps.
            Items::Range { first, step, .. } => {
                Value::Int(first.wrapping_add(step.wrapping_mul(index as i64)))
            }
            Items::Cells { cols, .. } => Value::Cell((index / cols) as i64, (index % cols) as i64),
        }
    }

    pub fn iter(&self) -> impl Iterator<Item = Value> + '_ {
        (0..self.len()).map(|index| self.get(index))
    }

    pub fn set(&mut self, index: usize, value: Value) {
        match (&mut self.items, value) {
            (Items::Values(items), value) => items[index] = value,
            (Items::Ints(items), Value::Int(value)) => items[index] = value,
            (_, value) => {
                self.items = Items::Values(self.iter().collect());
                self.set(index, value);
            }
        }
    }

    /// The position of a list's index or a grid's cell, if it is inside.
    pub fn position(&self, place: &Value) -> Option<usize> {
        let (row, col) = match *place {
            Value::Cell(row, col) => (row, col),
            _ => (0, place.int()),
        };
        let (row, col) = (usize::try_from(row).ok()?, usize::try_from(col).ok()?);
        let cols = self.cols.unwrap_or(self.len());
        row.checked_mul(cols)?
            .checked_add(col)
            .filter(|&position| col < cols && position < self.len())
    }

    /// The inverse of [`Self::position`].
    pub fn place(&self, position: usize) -> Value {
        match self.cols {
            Some(cols) => Value::Cell((position / cols) as i64, (position % cols) as i64),
            None => Value::Int(position as i64),
        }
    }
}

pub const DIRECTIONS: [(&str, i64, i64); 8] = [
    ("up", -1, 0),
    ("down", 1, 0),
    ("left", 0, -1),
    ("right", 0, 1),
    ("up-left", -1, -1),
    ("up-right", -1, 1),
    ("down-left", 1, -1),
    ("down-right", 1, 1),
];

/// The names of a puzzle's symbols.
#[derive(Debug, Clone, Default)]
pub struct Symbols(IndexSet<String, foldhash::fast::RandomState>);

impl PartialEq for Symbols {
    fn eq(&self, other: &Symbols) -> bool {
        self.0.iter().eq(&other.0)
    }
}

impl Symbols {
    pub fn intern(&mut self, name: &str) -> Symbol {
        self.find(name).unwrap_or_else(|| Symbol(self.0.insert_full(name.to_owned()).0 as u32))
    }

    pub fn find(&self, name: &str) -> Option<Symbol> {
        self.0.get_index_of(name).map(|index| Symbol(index as u32))
    }

    pub fn name(&self, symbol: Symbol) -> &str {
        &self.0[symbol.0 as usize]
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.0.iter().map(String::as_str)
    }

    /// The symbol's place in alphabetical order.
    pub fn rank(&self, symbol: Symbol) -> i64 {
        self.0.iter().filter(|other| other.as_str() < self.name(symbol)).count() as i64
    }

    /// The rank of every symbol.
    pub fn ranks(&self) -> Vec<i64> {
        let mut sorted: Vec<_> = self.0.iter().collect();
        sorted.sort();
        self.0.iter().map(|name| sorted.partition_point(|other| *other < name) as i64).collect()
    }

    /// The value as it appears in a move's name or a message. Long lists are cut short.
    pub fn show(&self, value: &Value, ty: &Type) -> String {
        let mut text = String::new();
        self.write(&mut text, value, ty);
        text
    }

    fn write(&self, out: &mut String, value: &Value, ty: &Type) {
        const MAX_BYTES: usize = 2000;
        let _infallible = match value {
            Value::Bool(value) => write!(out, "{value}"),
            Value::Int(value) => write!(out, "{value}"),
            Value::Float(value) => write!(out, "{value}"),
            Value::Symbol(symbol) => out.write_str(self.name(*symbol)),
            Value::Cell(row, col) => {
                match DIRECTIONS.iter().find(|named| (named.1, named.2) == (*row, *col)) {
                    Some((name, ..)) if *ty == Type::Direction => out.write_str(name),
                    _ => write!(out, "({row}, {col})"),
                }
            }
            Value::Seq(seq) => {
                out.push('[');
                for (index, item) in seq.iter().enumerate() {
                    out.push_str(match seq.cols {
                        _ if index == 0 => "",
                        Some(cols) if index % cols == 0 => " / ",
                        Some(_) => " ",
                        None => ", ",
                    });
                    if out.len() > MAX_BYTES {
                        out.push('…');
                        break;
                    }
                    self.write(out, &item, ty.of_cell());
                }
                out.write_char(']')
            }
        };
    }
}
