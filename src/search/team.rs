//! The threads that a search may use.

use std::sync::{Mutex, MutexGuard, PoisonError};

use super::memory::OutOfMemory;

/// Enough for the deepest nesting that a puzzle may have, and for the deepest dive.
pub const STACK_BYTES: usize = 64 << 20;

pub struct Team<'a, S> {
    pub size: usize,
    /// Makes one thread's own view of the space.
    pub recruit: &'a (dyn Fn() -> S + Sync),
}

impl<S> Clone for Team<'_, S> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<S> Copy for Team<'_, S> {}

impl<'a, S: 'a> Team<'a, S> {
    pub fn alone() -> Self {
        Team { size: 1, recruit: &|| unreachable!("a team of one takes nobody on") }
    }
}

/// A thread that panics ends the program's work, so what it left behind is never relied on.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Runs `work` on a thread for each member, all at once.
pub fn each_member<S, T: Send>(
    team: Team<S>,
    work: impl Fn(&mut S) -> T + Sync,
) -> Result<Vec<T>, OutOfMemory> {
    on_threads(team.size, |_| work(&mut (team.recruit)()))
}

/// Runs `work` on this many threads at once, and tells each its number.
pub fn on_threads<T: Send>(
    count: usize,
    work: impl Fn(usize) -> T + Sync,
) -> Result<Vec<T>, OutOfMemory> {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(count).stack_size(STACK_BYTES);
    Ok(pool.build().map_err(|_| OutOfMemory)?.broadcast(|thread| work(thread.index())))
}
