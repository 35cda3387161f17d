//! Lets the time limit and the interrupt flag end slow work: loading, or one long evaluation.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};

use web_time::Instant;

use crate::search::{Limit, Status};

/// Copies share their state. By default it never stops anything.
#[derive(Clone, Default)]
pub struct Stop(Arc<Shared>);

#[derive(Default)]
struct Shared {
    deadline: Option<Instant>,
    interrupt: Option<Arc<AtomicBool>>,
    is_lifted: AtomicBool,
    cause: OnceLock<Status>,
}

impl Stop {
    pub fn new(deadline: Option<Instant>, interrupt: Option<Arc<AtomicBool>>) -> Stop {
        Stop(Arc::new(Shared { deadline, interrupt, ..Shared::default() }))
    }

    /// Whether to give up now. Whoever is told so must fail.
    pub fn is_due(&self) -> bool {
        let Shared { deadline, interrupt, is_lifted, cause } = &*self.0;
        let status = if is_lifted.load(Ordering::Relaxed) {
            return false;
        } else if interrupt.as_ref().is_some_and(|flag| flag.load(Ordering::Relaxed)) {
            Status::Interrupted
        } else if deadline.is_some_and(|deadline| Instant::now() >= deadline) {
            Status::Limit(Limit::Time)
        } else {
            return false;
        };
        cause.get_or_init(|| status);
        true
    }

    /// Why work was cut short, if any was. The failure that it ended in is then no error.
    pub fn cause(&self) -> Option<Status> {
        self.0.cause.get().copied()
    }

    /// Lets all later work finish, such as the replay of a solution that was found in time.
    pub fn lift(&self) {
        self.0.is_lifted.store(true, Ordering::Relaxed);
    }

    /// Takes that back, for another search.
    pub fn impose(&self) {
        self.0.is_lifted.store(false, Ordering::Relaxed);
    }
}
