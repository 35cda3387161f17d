//! What a value is made of.

use std::hash::{Hash, Hasher};
use std::sync::Arc;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Symbol(pub u32);

#[derive(Debug, Clone)]
pub enum Value {
    Bool(bool),
    Int(i64),
    /// Also the `inf` of the types of integer that have one.
    Float(f64),
    Symbol(Symbol),
    Cell(i64, i64),
    Seq(Arc<Seq>),
    Tuple(Arc<[Value]>),
}

/// A list, a grid row by row, or the members of a set in order.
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

    /// A map, whose keys all differ.
    pub fn map(keys: Vec<Value>, values: Vec<Value>) -> Value {
        Value::list(vec![Value::list(keys), Value::list(values)])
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

    pub fn fields(&self) -> &[Value] {
        match self {
            Value::Tuple(fields) => fields,
            _ => unreachable!("type-checked as a tuple"),
        }
    }

    pub fn as_seq(&self) -> &Arc<Seq> {
        match self {
            Value::Seq(seq) => seq,
            _ => unreachable!("type-checked as a list or a grid"),
        }
    }

    /// A list's items before its padding, or the list of those for each row of a grid.
    pub fn trimmed(&self, padding: &Value) -> Value {
        let (seq, (rows, cols)) = (self.as_seq(), self.as_seq().size());
        let row = |row: usize| {
            Value::list(
                (0..cols)
                    .map(|col| seq.get(row * cols + col))
                    .take_while(|it| it != padding)
                    .collect(),
            )
        };
        if seq.cols.is_some() { Value::list((0..rows).map(row).collect()) } else { row(0) }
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
    #[inline]
    fn eq(&self, other: &Value) -> bool {
        match (self, other) {
            (Value::Bool(a), Value::Bool(b)) => a == b,
            (Value::Int(a), Value::Int(b)) => a == b,
            (Value::Float(a), Value::Float(b)) => a == b,
            (Value::Symbol(a), Value::Symbol(b)) => a == b,
            (Value::Cell(..), Value::Cell(..)) => self.cell() == other.cell(),
            (Value::Tuple(a), Value::Tuple(b)) => a == b,
            (Value::Seq(a), Value::Seq(b)) => Arc::ptr_eq(a, b) || a.equals(b),
            _ => false,
        }
    }
}

/// A float that is not a number is a fault, so it is never a value.
impl Eq for Value {}

impl Hash for Value {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        match self {
            // Adding zero makes the two zeros one.
            Value::Float(value) => (value + 0.0).to_bits().hash(hasher),
            Value::Cell(row, col) => (row, col).hash(hasher),
            Value::Tuple(fields) => fields.hash(hasher),
            Value::Seq(seq) => {
                // A range may be longer than anything could go through.
                const HASHED: usize = 1024;
                seq.len().hash(hasher);
                seq.iter().take(HASHED).for_each(|item| item.hash(hasher));
            }
            _ => self.int().hash(hasher),
        }
    }
}

impl Seq {
    pub fn of(items: Vec<Value>) -> Arc<Seq> {
        Arc::new(Seq { items: Items::Values(items), cols: None })
    }

    pub fn len(&self) -> usize {
        match &self.items {
            Items::Values(items) => items.len(),
            Items::Ints(items) => items.len(),
            Items::Range { len, .. } => *len,
            Items::Cells { rows, cols } => rows * cols,
        }
    }

    fn equals(&self, other: &Seq) -> bool {
        self.cols == other.cols
            && match (&self.items, &other.items) {
                (Items::Values(a), Items::Values(b)) => a == b,
                _ => self.len() == other.len() && self.iter().eq(other.iter()),
            }
    }

    /// Rows and columns. A list is one row.
    pub fn size(&self) -> (usize, usize) {
        self.cols.map_or((1, self.len()), |cols| (self.len() / cols, cols))
    }

    #[inline]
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
    #[inline]
    pub fn position(&self, place: &Value) -> Option<usize> {
        let (row, col) = match *place {
            Value::Cell(row, col) => (row, col),
            Value::Tuple(_) => return None,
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
