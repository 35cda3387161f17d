//! The values that a cell may hold, each with a small code.

use std::sync::Arc;

use indexmap::IndexSet;

use crate::lang::types::Type;
use crate::lang::value::{Items, Seq, Symbol, Value};
use crate::source::limits;

/// Booleans and symbols count as their numbers.
#[derive(Debug, Clone, PartialEq)]
pub enum Domain {
    /// The code of `first + n * step` is `n`.
    Range {
        first: i64,
        step: i64,
        count: u64,
    },
    /// The code is the position in this sorted list.
    Sorted(Arc<[i64]>),
    Cells(CellBox),
    /// The code is the position in this list.
    Tuples(Arc<Tuples>),
}

#[derive(Debug)]
pub struct Tuples {
    pub list: Arc<Seq>,
    codes: IndexSet<Value, foldhash::fast::RandomState>,
}

impl PartialEq for Tuples {
    fn eq(&self, other: &Tuples) -> bool {
        self.codes.as_slice() == other.codes.as_slice()
    }
}

/// The code of a cell is its row in the box, and below that the bits of its column.
#[derive(Debug, Clone, PartialEq)]
pub struct CellBox {
    pub top: i64,
    pub left: i64,
    pub rows: u64,
    pub cols: u64,
    /// Row by row, if only some of the box's cells are allowed.
    pub members: Option<Arc<[bool]>>,
}

fn bits_for(count: u64) -> u32 {
    u64::BITS - count.saturating_sub(1).leading_zeros()
}

impl CellBox {
    pub fn col_bits(&self) -> u32 {
        bits_for(self.cols)
    }

    fn around(cells: &[(i64, i64)]) -> Option<CellBox> {
        let extent = |part: fn(&(i64, i64)) -> i64| {
            let (low, high) = (cells.iter().map(part).min()?, cells.iter().map(part).max()?);
            Some((low, high.abs_diff(low).checked_add(1)?))
        };
        let ((top, rows), (left, cols)) = (extent(|cell| cell.0)?, extent(|cell| cell.1)?);
        let area = rows.checked_mul(cols).filter(|&area| area <= limits::LIST_ITEMS as u64)?;
        let mut members = vec![false; area as usize];
        for (row, col) in cells {
            members[(row.abs_diff(top) * cols + col.abs_diff(left)) as usize] = true;
        }
        let members = members.contains(&false).then(|| members.into());
        Some(CellBox { top, left, rows, cols, members })
    }

    fn encode(&self, row: i64, col: i64) -> Option<u64> {
        let offset = |value: i64, low: i64, count: u64| {
            u64::try_from(value.checked_sub(low)?).ok().filter(|&offset| offset < count)
        };
        let (row, col) = (offset(row, self.top, self.rows)?, offset(col, self.left, self.cols)?);
        let is_member =
            self.members.as_ref().is_none_or(|all| all[(row * self.cols + col) as usize]);
        is_member.then_some(row << self.col_bits() | col)
    }
}

impl Domain {
    /// `None` if there are no values, or if they are cells that lie too far apart.
    pub fn of(values: &Seq) -> Option<Domain> {
        let count = values.len().checked_sub(1)? as u64 + 1;
        match values.items {
            Items::Range { first, step, .. } => {
                let first = first.min(values.get(values.len() - 1).int());
                Some(Domain::Range { first, step: step.checked_abs()?, count })
            }
            Items::Cells { rows, cols } => {
                let (rows, cols) = (rows as u64, cols as u64);
                Some(Domain::Cells(CellBox { top: 0, left: 0, rows, cols, members: None }))
            }
            _ if matches!(values.get(0), Value::Cell(..)) => {
                let cells: Vec<_> = values.iter().map(|cell| cell.cell()).collect();
                CellBox::around(&cells).map(Domain::Cells)
            }
            _ if matches!(values.get(0), Value::Tuple(_)) => {
                let codes: IndexSet<_, _> = values.iter().collect();
                Some(Domain::Tuples(Arc::new(Tuples {
                    list: Seq::of(codes.iter().cloned().collect()),
                    codes,
                })))
            }
            _ => {
                let mut keys: Vec<_> = values.iter().map(|value| value.int()).collect();
                keys.sort_unstable();
                keys.dedup();
                let count = keys.len() as u64;
                Some(if keys[keys.len() - 1].abs_diff(keys[0]) == count - 1 {
                    Domain::Range { first: keys[0], step: 1, count }
                } else {
                    Domain::Sorted(keys.into())
                })
            }
        }
    }

    /// One more than the highest code.
    pub fn code_count(&self) -> u64 {
        match self {
            Domain::Range { count, .. } => *count,
            Domain::Sorted(keys) => keys.len() as u64,
            Domain::Tuples(tuples) => tuples.codes.len() as u64,
            Domain::Cells(cells) => ((cells.rows - 1) << cells.col_bits()) + cells.cols,
        }
    }

    pub fn bits(&self) -> u32 {
        bits_for(self.code_count())
    }

    pub fn encode(&self, value: &Value) -> Option<u64> {
        match self {
            Domain::Range { first, step, count } => {
                let (offset, step) = (value.int().abs_diff(*first), *step as u64);
                let code = if step == 1 { offset } else { offset / step };
                (value.int() >= *first && code * step == offset && code < *count).then_some(code)
            }
            Domain::Sorted(keys) => keys.binary_search(&value.int()).ok().map(|code| code as u64),
            Domain::Tuples(tuples) => tuples.codes.get_index_of(value).map(|code| code as u64),
            Domain::Cells(cells) => cells.encode(value.cell().0, value.cell().1),
        }
    }

    pub fn decode(&self, code: u64, ty: &Type) -> Value {
        let key = match self {
            Domain::Range { first, step, .. } => first.wrapping_add(step.wrapping_mul(code as i64)),
            Domain::Sorted(keys) => keys[code as usize],
            Domain::Tuples(tuples) => return tuples.list.get(code as usize),
            Domain::Cells(cells) => {
                let (row, col) = (code >> cells.col_bits(), code & ((1 << cells.col_bits()) - 1));
                return Value::Cell(cells.top + row as i64, cells.left.wrapping_add(col as i64));
            }
        };
        match ty {
            Type::Bool => Value::Bool(key != 0),
            Type::Symbol => Value::Symbol(Symbol(key as u32)),
            _ => Value::Int(key),
        }
    }

    /// Every code that stands for a value.
    pub fn codes(&self) -> impl Iterator<Item = u64> + '_ {
        (0..self.code_count())
            .filter(|&code| self.encode(&self.decode(code, &Type::Int)) == Some(code))
    }

    /// Every value, in the order of the codes.
    pub fn values<'a>(&'a self, ty: &'a Type) -> impl Iterator<Item = Value> + 'a {
        self.codes().map(|code| self.decode(code, ty))
    }
}
