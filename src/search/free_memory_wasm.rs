//! Stands in for `free_memory.rs` in WebAssembly, which has no system to ask.

/// Half of what its addresses reach.
pub fn available_bytes() -> Option<u64> {
    Some(2 << 30)
}
