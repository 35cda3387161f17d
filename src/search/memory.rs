//! Memory for the stores: counted against a limit, and never an abort when it runs out.

use std::collections::TryReserveError;

use super::free_memory::available_bytes;

#[derive(Debug, Clone, Copy)]
pub struct OutOfMemory;

impl From<TryReserveError> for OutOfMemory {
    fn from(_: TryReserveError) -> Self {
        OutOfMemory
    }
}

/// A search this small does not wait for the system to say how much memory is free.
const ASSUMED_FREE: u64 = 16 << 20;

/// The bytes that a search holds, and how many it may.
pub struct Budget {
    used: u64,
    peak: u64,
    limit: u64,
    limit_is_final: bool,
    elsewhere: u64,
    /// The processes that divide the free memory between them.
    sharers: u64,
}

impl Budget {
    pub fn new(limit: Option<u64>) -> Self {
        Budget::among(1, limit)
    }

    /// For one of several processes on a machine.
    pub fn among(sharers: usize, limit: Option<u64>) -> Self {
        Budget {
            sharers: sharers.max(1) as u64,
            used: 0,
            peak: 0,
            limit: limit.unwrap_or(ASSUMED_FREE),
            limit_is_final: limit.is_some(),
            elsewhere: 0,
        }
    }

    #[inline]
    pub fn claim(&mut self, bytes: usize) -> Result<(), OutOfMemory> {
        let wanted = self.used + bytes as u64;
        if wanted > self.limit {
            self.raise_limit(wanted)?;
        }
        self.used = wanted;
        Ok(())
    }

    /// Counts memory that has grown to `bytes` outside the stores.
    pub fn hold_elsewhere(&mut self, bytes: u64) -> Result<(), OutOfMemory> {
        self.claim(bytes.saturating_sub(self.elsewhere) as usize)?;
        self.elsewhere = self.elsewhere.max(bytes);
        Ok(())
    }

    pub fn release(&mut self, bytes: usize) {
        self.peak = self.peak();
        self.used -= bytes as u64;
    }

    pub fn used(&self) -> u64 {
        self.used
    }

    /// Counts towards the peak what others held for a while, beside what is held now.
    pub fn note_passing(&mut self, bytes: u64) {
        self.peak = self.peak.max(self.used + bytes);
    }

    pub fn peak(&self) -> u64 {
        self.peak.max(self.used)
    }

    /// Whether there is room for this many times what is held.
    pub fn allows_times(&mut self, times: u64) -> bool {
        self.raise_limit(self.used.saturating_mul(times)).is_ok()
    }

    /// Makes room for one more item.
    #[inline]
    pub fn reserve<T>(&mut self, items: &mut Vec<T>) -> Result<(), OutOfMemory> {
        if items.len() < items.capacity() {
            return Ok(());
        }
        self.enlarge(items, (items.len() / 4).max(8))
    }

    #[cold]
    pub fn enlarge<T>(&mut self, items: &mut Vec<T>, more: usize) -> Result<(), OutOfMemory> {
        let spare = items.capacity() - items.len();
        self.claim(more.saturating_sub(spare) * size_of::<T>())?;
        Ok(items.try_reserve_exact(more)?)
    }

    #[cold]
    fn raise_limit(&mut self, wanted: u64) -> Result<(), OutOfMemory> {
        if !self.limit_is_final {
            self.limit_is_final = true;
            self.limit =
                self.used + available_bytes().unwrap_or(u64::MAX / 2) / 5 * 4 / self.sharers;
        }
        if wanted > self.limit { Err(OutOfMemory) } else { Ok(()) }
    }
}

/// Like `vec![item; len]`, but never an abort.
pub fn filled<T: Clone>(len: usize, item: T) -> Result<Vec<T>, OutOfMemory> {
    let mut items = Vec::new();
    items.try_reserve_exact(len)?;
    items.resize(len, item);
    Ok(items)
}
