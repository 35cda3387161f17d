//! Calls from generated code to [listed operators](Listed).
#![allow(unsafe_code)]

use std::sync::Arc;

use super::Emitter;
use crate::backend::jit::instructions;
use crate::backend::listed::Listed;

/// Gives the end of the successors, or null if they need more room.
unsafe extern "C" fn expand(
    listed: &Listed,
    state: *const u64,
    next_record: *mut u64,
    end: *mut u64,
) -> *mut u64 {
    // SAFETY: the code that `keep_listed` writes passes its own state, and the rest of its buffer.
    let (state, buffer) = unsafe {
        let room = end.offset_from_unsigned(next_record);
        let state = std::slice::from_raw_parts(state, listed.width());
        (state, std::slice::from_raw_parts_mut(next_record, room))
    };
    listed.expand(state, buffer).map_or(std::ptr::null_mut(), |it| buffer[it..].as_mut_ptr())
}

impl Emitter<'_> {
    /// The code holds their address, so they must outlive it.
    pub(super) fn keep_listed(&mut self, listed: &Arc<Listed>) {
        assert!(!self.is_depth_first() && listed.width() == self.width);
        let [state, _, _, end, _] = self.arguments;
        let listed = self.int(Arc::as_ptr(listed).expose_provenance());
        let passed = [listed, state, self.builder.use_var(self.next_record), end];
        let callee = self.int((expand as *const ()).expose_provenance());
        let next = instructions::call_rust(&mut self.builder, callee, &passed);
        self.continue_if(next, true, self.full);
        self.builder.def_var(self.next_record, next);
    }
}
