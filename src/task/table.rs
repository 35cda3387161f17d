//! Constant arrays that terms look values up in.

use std::hash::{Hash, Hasher};
use std::sync::Arc;

use super::operations::Bounds;
use crate::search::memory::OutOfMemory;
use crate::search::pages::Pages;

/// Entries are stored in the narrowest type that holds them all.
#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Table {
    U8(Arc<[u8]>),
    I16(Arc<[i16]>),
    I32(Arc<[i32]>),
    I64(Arc<[i64]>),
    Large(Arc<Large>),
}

/// Unsigned entries that are too many to compare, so that such a table equals only itself.
pub struct Large {
    pub bytes: Pages<u8>,
    entry_bytes: usize,
}

impl Large {
    /// An entry takes 1, 2, 4 or 8 bytes.
    pub fn zeroed(len: usize, entry_bytes: usize) -> Result<Large, OutOfMemory> {
        const HUGE_PAGE: usize = 2 << 20;
        assert!(matches!(entry_bytes, 1 | 2 | 4 | 8));
        let size = len.max(1).checked_mul(entry_bytes).ok_or(OutOfMemory)?;
        let bytes = Pages::zeroed(size)?;
        Ok(Large {
            bytes: if size < HUGE_PAGE { bytes } else { bytes.with_huge_pages() },
            entry_bytes,
        })
    }

    /// Keeps the low bytes of `value`.
    pub fn set(&mut self, index: usize, value: u64) {
        match self.entry_bytes {
            1 => self.bytes[index] = value as u8,
            2 => bytemuck::cast_slice_mut(&mut self.bytes)[index] = value as u16,
            4 => bytemuck::cast_slice_mut(&mut self.bytes)[index] = value as u32,
            _ => bytemuck::cast_slice_mut(&mut self.bytes)[index] = value,
        }
    }

    fn get(&self, index: usize) -> i64 {
        match self.entry_bytes {
            1 => self.bytes[index].into(),
            2 => bytemuck::cast_slice::<_, u16>(&self.bytes)[index].into(),
            4 => bytemuck::cast_slice::<_, u32>(&self.bytes)[index].into(),
            _ => bytemuck::cast_slice(&self.bytes)[index],
        }
    }
}

impl PartialEq for Large {
    fn eq(&self, other: &Large) -> bool {
        std::ptr::eq(self, other)
    }
}

impl Eq for Large {}

impl Hash for Large {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        std::ptr::hash(self, hasher);
    }
}

impl From<Large> for Table {
    fn from(large: Large) -> Table {
        Table::Large(Arc::new(large))
    }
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
            Table::Large(large) => (&large.bytes, large.entry_bytes),
        }
    }

    pub fn len(&self) -> usize {
        self.bytes().0.len() / self.bytes().1
    }

    /// An unsigned entry with every bit set.
    pub fn all_ones(&self) -> i64 {
        (u64::MAX >> (64 - 8 * self.bytes().1)) as i64
    }

    /// An index out of bounds gives the last entry.
    pub fn get(&self, index: i64) -> i64 {
        let at = |len: usize| (index as u64).min(len as u64 - 1) as usize;
        match self {
            Table::U8(entries) => entries[at(entries.len())].into(),
            Table::I16(entries) => entries[at(entries.len())].into(),
            Table::I32(entries) => entries[at(entries.len())].into(),
            Table::I64(entries) => entries[at(entries.len())],
            Table::Large(large) => large.get(at(self.len())),
        }
    }
}
