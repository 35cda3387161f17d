//! Memory for the stores: counted against a limit, and never an abort when it runs out.

use std::collections::TryReserveError;
use std::ops::{Deref, DerefMut};
use std::ptr::NonNull;

use bytemuck::Pod;
use memmap2::MmapMut;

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

/// A zeroed array. A large one comes straight from the system, and costs nothing until it is touched.
pub struct Pages<T> {
    /// Inside the `owner`. Finding them there at each use would slow every search.
    items: NonNull<[T]>,
    owner: Owner<T>,
}

enum Owner<T> {
    /// The allocator uses its pages again, which spares a batch of small searches their faults.
    Heap(#[expect(dead_code, reason = "it is held to be dropped")] Vec<T>),
    Map(MmapMut),
}

impl<T: Pod> Pages<T> {
    pub fn zeroed(len: usize) -> Result<Self, OutOfMemory> {
        const LARGEST_ON_HEAP: usize = 256 << 10;
        let bytes = len.checked_mul(size_of::<T>()).ok_or(OutOfMemory)?;
        if bytes <= LARGEST_ON_HEAP {
            let mut items = Vec::new();
            items.try_reserve_exact(len)?;
            items.resize(len, T::zeroed());
            return Ok(Pages { items: items.as_mut_slice().into(), owner: Owner::Heap(items) });
        }
        let mut map = MmapMut::map_anon(bytes).map_err(|_| OutOfMemory)?;
        Ok(Pages { items: bytemuck::cast_slice_mut(&mut map).into(), owner: Owner::Map(map) })
    }

    /// Random access to a large store spends most of its time translating addresses.
    pub fn with_huge_pages(self) -> Self {
        #[cfg(target_os = "linux")]
        if let Owner::Map(map) = &self.owner {
            let _only_advice = map.advise(memmap2::Advice::HugePage);
        }
        self
    }
}

#[allow(unsafe_code)]
impl<T> Deref for Pages<T> {
    type Target = [T];

    #[inline(always)]
    fn deref(&self) -> &[T] {
        // SAFETY: the owner keeps the items in place for as long as `self` lives, and is never
        // used to reach them.
        unsafe { self.items.as_ref() }
    }
}

#[allow(unsafe_code)]
impl<T> DerefMut for Pages<T> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [T] {
        // SAFETY: as above, and `self` is borrowed exclusively.
        unsafe { self.items.as_mut() }
    }
}

// SAFETY: it owns its items, as a `Vec` does.
#[allow(unsafe_code)]
unsafe impl<T: Send> Send for Pages<T> {}
// SAFETY: a shared `Pages` gives only shared items.
#[allow(unsafe_code)]
unsafe impl<T: Sync> Sync for Pages<T> {}

/// Starts loading `item` into the cache.
#[inline]
#[allow(unsafe_code)]
pub fn prefetch<T>(item: &T) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: every x86-64 processor has SSE, and a prefetch changes nothing.
    unsafe {
        use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        _mm_prefetch::<_MM_HINT_T0>(std::ptr::from_ref(item).cast());
    }
    #[cfg(not(target_arch = "x86_64"))]
    let _ = item;
}
