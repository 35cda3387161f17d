//! A stack that is deep enough for the most deeply nested expression that a file may have.

use std::cell::Cell;

use crate::search::threads::{IS_WASM, STACK_BYTES};

thread_local! {
    static HAS_LARGE_STACK: Cell<bool> = const { Cell::new(false) };
}

/// Calls inside `work` share its thread, so a batch pays for one.
pub fn on_large_stack<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    if HAS_LARGE_STACK.get() || IS_WASM {
        return work();
    }
    let mut work = Some(work);
    let mut run = || work.take().expect("the work runs once")();
    let threaded = std::thread::scope(|scope| {
        let thread =
            std::thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, || {
                HAS_LARGE_STACK.set(true);
                run()
            });
        thread
            .ok()
            .map(|thread| thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
    });
    // Without room for such a stack, most puzzles still fit on the caller's.
    threaded.unwrap_or_else(run)
}
