//! Keeps the system's allocator from holding on to memory that a limit counts as free.

/// From now on, large blocks go back to the system when they are freed. By default glibc keeps
/// blocks of up to 32 MiB, which is quicker.
pub fn return_large_blocks() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    #[allow(unsafe_code)]
    // SAFETY: it takes two numbers, and only changes a setting, under the allocator's own lock.
    unsafe {
        libc::mallopt(libc::M_MMAP_THRESHOLD, 128 << 10);
    }
}
