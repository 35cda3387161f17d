//! The one handle that says whether work must end. Every loop that can run long polls it.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use web_time::Instant;

use super::limits::{Limit, Limits, Status};

/// Limits, and the moment from which their time counts. By default it never stops anything.
#[derive(Clone)]
pub struct Stop {
    pub limits: Limits,
    pub began: Instant,
    evaluation: Arc<Evaluation>,
}

/// What the copies of one handle share. The evaluator can only fail, so the reason is kept here.
#[derive(Default)]
struct Evaluation {
    is_lifted: AtomicBool,
    cause: OnceLock<Status>,
}

impl Default for Stop {
    fn default() -> Stop {
        Stop::new(Limits::default(), Instant::now())
    }
}

impl Stop {
    pub fn new(limits: Limits, began: Instant) -> Stop {
        Stop { limits, began, evaluation: Arc::default() }
    }

    /// The same limits, for work that has nothing to do with what went before.
    pub fn afresh(&self) -> Stop {
        Stop::new(self.limits.clone(), Instant::now())
    }

    pub fn with_memory(&self, memory: Option<u64>) -> Stop {
        Stop::new(Limits { memory, ..self.limits.clone() }, self.began)
    }

    pub fn with_nodes(&self, nodes: Option<u64>) -> Stop {
        Stop::new(Limits { nodes, ..self.limits.clone() }, self.began)
    }

    /// For work beside something that holds so many bytes.
    pub fn beside(&self, bytes: u64) -> Stop {
        self.with_memory(self.limits.memory.map(|limit| limit.saturating_sub(bytes)))
    }

    /// For work that may take no longer than this from now on.
    pub fn within(&self, time: Duration) -> Stop {
        let end = self.elapsed().saturating_add(time);
        let time = Some(self.limits.time.map_or(end, |limit| limit.min(end)));
        Stop::new(Limits { time, ..self.limits.clone() }, self.began)
    }

    pub fn elapsed(&self) -> Duration {
        self.began.elapsed()
    }

    pub fn time_left(&self) -> Option<Duration> {
        self.limits.time.map(|limit| limit.saturating_sub(self.elapsed()))
    }

    /// Fails if the time is up, or the work was interrupted.
    pub fn check(&self) -> Result<(), Status> {
        if self.limits.interrupt.as_ref().is_some_and(|flag| flag.load(Ordering::Relaxed)) {
            return Err(Status::Interrupted);
        }
        if self.limits.time.is_some_and(|limit| self.elapsed() >= limit) {
            return Err(Status::Limit(Limit::Time));
        }
        Ok(())
    }

    /// The same check, for work that has no way to say why it failed. Whoever is told so must fail.
    pub fn is_due(&self) -> bool {
        if self.evaluation.is_lifted.load(Ordering::Relaxed) {
            return false;
        }
        self.check().inspect_err(|&status| _ = self.evaluation.cause.set(status)).is_err()
    }

    /// Why such work was cut short, if any was. The failure that it ended in is then no error.
    pub fn cause(&self) -> Option<Status> {
        self.evaluation.cause.get().copied()
    }

    /// Lets all such work finish, such as the replay of a solution that was found in time.
    pub fn lift(&self) {
        self.evaluation.is_lifted.store(true, Ordering::Relaxed);
    }

    /// Takes that back, for another search.
    pub fn impose(&self) {
        self.evaluation.is_lifted.store(false, Ordering::Relaxed);
    }
}
