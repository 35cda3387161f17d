//! What building tables may use, and how it reports.

use std::path::Path;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Instant;

use crate::search::team::STACK_BYTES;
use crate::search::{Limit, Limits, Status};

pub struct Workshop<'a> {
    /// The time limit counts from `began`. The memory limit is for the work of building.
    pub limits: Limits,
    pub began: Instant,
    /// The most that the finished tables may take.
    pub table_bytes: u64,
    pub cache: Option<&'a Path>,
    pub threads: usize,
    pub tell: &'a (dyn Fn(Report) + Sync),
}

pub enum Report {
    /// How many states are done, of about how many.
    Progress {
        done: u64,
        total: u64,
    },
    NotCached(std::io::Error),
}

/// One round of building, on several threads.
pub struct Job<'a> {
    pub workshop: &'a Workshop<'a>,
    done: AtomicU64,
    total: AtomicU64,
}

impl Workshop<'_> {
    pub fn run<T: Send, E: Send + From<Status>>(
        &self,
        work: impl FnOnce(&Job) -> Result<T, E> + Send,
    ) -> Result<T, E> {
        let pool =
            rayon::ThreadPoolBuilder::new().num_threads(self.threads).stack_size(STACK_BYTES);
        let job = Job { workshop: self, done: AtomicU64::new(0), total: AtomicU64::new(0) };
        pool.build().map_err(|_| Status::Limit(Limit::Memory))?.install(|| work(&job))
    }
}

impl Job<'_> {
    pub fn expect(&self, states: u64) {
        self.total.fetch_add(states, Ordering::Relaxed);
    }

    /// Counts finished states, and says whether to stop.
    pub fn advance(&self, states: u64) -> Result<(), Status> {
        let done = self.done.fetch_add(states, Ordering::Relaxed) + states;
        (self.workshop.tell)(Report::Progress {
            done,
            total: self.total.load(Ordering::Relaxed).max(done),
        });
        self.workshop.limits.check(self.workshop.began.elapsed())
    }
}
