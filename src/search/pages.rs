//! Large arrays, straight from the system where it has memory maps.

use std::ops::{Deref, DerefMut};
use std::ptr::NonNull;
use std::sync::atomic::{AtomicU8, AtomicU16};

use bytemuck::Pod;

use super::memory::{OutOfMemory, filled};

#[cfg(not(target_family = "wasm"))]
const SMALLEST_MAPPED: usize = (1 << 20) + 1;

/// A zeroed array. A large one comes straight from the system, and costs nothing until it is touched.
pub struct Pages<T> {
    /// Inside the `owner`. Finding them there at each use would slow every search.
    items: NonNull<[T]>,
    #[cfg_attr(not(target_os = "linux"), expect(dead_code, reason = "it is held to be dropped"))]
    owner: Owner<T>,
}

enum Owner<T> {
    /// The allocator uses its pages again, which spares a batch of small searches their faults.
    Heap(#[expect(dead_code, reason = "it is held to be dropped")] Vec<T>),
    #[cfg(not(target_family = "wasm"))]
    Map(#[cfg_attr(not(target_os = "linux"), expect(dead_code))] memmap2::MmapMut),
}

impl<T: Pod> Pages<T> {
    pub fn zeroed(len: usize) -> Result<Self, OutOfMemory> {
        #[cfg(not(target_family = "wasm"))]
        if let bytes @ SMALLEST_MAPPED.. = len.checked_mul(size_of::<T>()).ok_or(OutOfMemory)? {
            let mut map = memmap2::MmapMut::map_anon(bytes).map_err(|_| OutOfMemory)?;
            let items = bytemuck::cast_slice_mut(&mut map).into();
            return Ok(Pages { items, owner: Owner::Map(map) });
        }
        let mut items = filled(len, T::zeroed())?;
        Ok(Pages { items: items.as_mut_slice().into(), owner: Owner::Heap(items) })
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

impl Pages<u8> {
    /// For threads to write side by side.
    #[allow(unsafe_code)]
    pub fn atomic(&mut self) -> &[AtomicU8] {
        // SAFETY: the two types are laid out alike, and `self` is borrowed exclusively meanwhile.
        unsafe { std::slice::from_raw_parts(self.items.as_ptr().cast(), self.items.len()) }
    }
}

impl Pages<u16> {
    /// The same.
    #[allow(unsafe_code)]
    pub fn atomic(&mut self) -> &[AtomicU16] {
        const { assert!(align_of::<AtomicU16>() == align_of::<u16>()) };
        // SAFETY: the two types are laid out alike, and `self` is borrowed exclusively meanwhile.
        unsafe { std::slice::from_raw_parts(self.items.as_ptr().cast(), self.items.len()) }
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
