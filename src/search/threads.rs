//! The threads that work may use. With one, the work stays on the caller's.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};
use std::thread::Builder;

use super::memory::OutOfMemory;

/// Enough for the deepest nesting that a puzzle may have, and for the deepest compiled search.
pub const STACK_BYTES: usize = 64 << 20;
/// A tree is split into no more than so many times the subtrees that are wanted. With very many
/// moves, one more whole level would fill the memory.
pub const MOST_SURPLUS: usize = 4;

/// WebAssembly has neither threads nor files. Testing this keeps their code out of the download.
pub const IS_WASM: bool = cfg!(target_family = "wasm");

pub struct Workers<'a, S> {
    pub count: usize,
    /// Makes one thread's own view of the space.
    pub space: &'a (dyn Fn() -> S + Sync),
}

impl<'a, S: 'a> Workers<'a, S> {
    pub fn alone() -> Self {
        Workers { count: 1, space: &|| unreachable!("the only worker has the caller's space") }
    }
}

/// A thread that panics ends the program's work, so what it left behind is never relied on.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// One thread's share of the `items`, so many at a time. It holds the lock only while it takes them.
pub fn shared_chunks<I: Iterator>(
    items: &Mutex<I>,
    len: usize,
) -> impl Iterator<Item = Vec<I::Item>> {
    let take = move || Vec::from_iter(lock(items).by_ref().take(len));
    std::iter::repeat_with(take).take_while(|taken| !taken.is_empty())
}

/// Runs `work` on this many threads at once, and tells each its number.
pub fn on_threads<T: Send>(
    count: usize,
    work: impl Fn(usize) -> T + Sync,
) -> Result<Vec<T>, OutOfMemory> {
    if IS_WASM {
        return Ok(vec![work(0)]);
    }
    // They may wait for one another, so none begins unless all can.
    let (work, have_all_begun) = (&work, &OnceLock::new());
    std::thread::scope(|scope| {
        let spawn = |number| {
            let work = move || bool::then(*have_all_begun.wait(), || work(number));
            Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, work)
        };
        let others: Result<Vec<_>, _> = (1..count).map(spawn).collect();
        have_all_begun.get_or_init(|| others.is_ok());
        let (others, first) = (others.map_err(|_| OutOfMemory)?, work(0));
        let others = others.into_iter().filter_map(|thread| {
            thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
        });
        Ok([first].into_iter().chain(others).collect())
    })
}

/// The result of `work` for each item, in their order.
pub fn map_on_threads<I: Sync, T: Send>(
    threads: usize,
    items: &[I],
    work: impl Fn(&I) -> T + Sync,
) -> Result<Vec<T>, OutOfMemory> {
    let next = AtomicUsize::new(0);
    let shares = on_threads(threads.min(items.len()), |_| {
        let numbers = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
        numbers.map_while(|number| Some((number, work(items.get(number)?)))).collect::<Vec<_>>()
    })?;
    let mut results: Vec<_> = shares.into_iter().flatten().collect();
    results.sort_by_key(|(number, _)| *number);
    Ok(results.into_iter().map(|(_, result)| result).collect())
}
