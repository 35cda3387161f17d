//! Constant arrays that terms look values up in.

use std::sync::Arc;

use super::operations::Bounds;

/// Entries are stored in the narrowest type that holds them all.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum Table {
    U8(Arc<[u8]>),
    I16(Arc<[i16]>),
    I32(Arc<[i32]>),
    I64(Arc<[i64]>),
}

impl Table {
    pub fn new(entries: &[i64]) -> (Table, Bounds) {
        let (low, high) = (entries.iter().min(), entries.iter().max());
        let bounds = Bounds { low: *low.unwrap_or(&0), high: *high.unwrap_or(&0) };
        let fits = |low: i64, high: i64| bounds.is_within(Bounds { low, high });
        let entries = entries.iter();
        let table = if fits(0, u8::MAX.into()) {
            Table::U8(entries.map(|&entry| entry as u8).collect())
        } else if fits(i16::MIN.into(), i16::MAX.into()) {
            Table::I16(entries.map(|&entry| entry as i16).collect())
        } else if fits(i32::MIN.into(), i32::MAX.into()) {
            Table::I32(entries.map(|&entry| entry as i32).collect())
        } else {
            Table::I64(entries.copied().collect())
        };
        (table, bounds)
    }

    /// The entries' bytes, and the size of one entry.
    pub fn bytes(&self) -> (&[u8], usize) {
        match self {
            Table::U8(entries) => (entries, 1),
            Table::I16(entries) => (bytemuck::cast_slice(entries), 2),
            Table::I32(entries) => (bytemuck::cast_slice(entries), 4),
            Table::I64(entries) => (bytemuck::cast_slice(entries), 8),
        }
    }

    pub fn len(&self) -> usize {
        self.bytes().0.len() / self.bytes().1
    }

    /// An index out of bounds gives the last entry.
    pub fn get(&self, index: i64) -> i64 {
        let at = |len: usize| (index as u64).min(len as u64 - 1) as usize;
        match self {
            Table::U8(entries) => entries[at(entries.len())].into(),
            Table::I16(entries) => entries[at(entries.len())].into(),
            Table::I32(entries) => entries[at(entries.len())].into(),
            Table::I64(entries) => entries[at(entries.len())],
        }
    }
}
