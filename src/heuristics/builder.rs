//! What building tables may use, and how it reports.

use std::path::PathBuf;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use crate::backend::Jit;
use crate::search::Status;
use crate::search::free_memory::available_bytes;
use crate::search::schedule::Schedule;
use crate::search::stop::Stop;

#[derive(Clone)]
pub struct Resources {
    /// Its memory limit is for the work of building.
    pub stop: Stop,
    pub schedule: &'static Schedule,
    /// The most that the finished tables may take.
    pub table_bytes: u64,
    /// Whether they may take more than that, if the machine has the room.
    pub may_take_more: bool,
    pub cache: Option<PathBuf>,
    pub threads: usize,
    pub jit: Jit,
}

impl Resources {
    /// The most for tables that have one byte for each state.
    pub(super) fn compact_table_bytes(&self) -> u64 {
        let share = || {
            self.stop.limits.memory.map(|limit| limit / 2).or_else(|| Some(available_bytes()? / 3))
        };
        self.may_take_more.then(share).flatten().unwrap_or(0).max(self.table_bytes)
    }
}

pub enum Report {
    /// How many states are done, of about how many.
    Progress {
        done: u64,
        total: u64,
    },
    NotCached(std::io::Error),
}

/// One round of building, which several threads may share.
pub struct Builder<'a> {
    pub resources: &'a Resources,
    /// If so, whatever would need tables is only checked, and comes out as zero.
    pub is_dry_run: bool,
    pub(super) tell: &'a (dyn Fn(Report) + Sync),
    done: AtomicU64,
    total: AtomicU64,
    peak_bytes: AtomicU64,
}

impl<'a> Builder<'a> {
    pub fn new(resources: &'a Resources, tell: &'a (dyn Fn(Report) + Sync)) -> Self {
        let (done, total, peak_bytes) = Default::default();
        Builder { resources, is_dry_run: false, tell, done, total, peak_bytes }
    }

    /// The most memory that the work has held.
    pub fn peak_bytes(&self) -> u64 {
        self.peak_bytes.load(Relaxed)
    }

    pub(super) fn has_held(&self, bytes: u64) {
        self.peak_bytes.fetch_max(bytes, Relaxed);
    }

    pub(super) fn expect(&self, states: u64) {
        self.total.fetch_add(states, Relaxed);
    }

    /// Counts finished states, and polls the limits.
    pub(super) fn advance(&self, states: u64) -> Result<(), Status> {
        let done = self.done.fetch_add(states, Relaxed) + states;
        (self.tell)(Report::Progress { done, total: self.total.load(Relaxed).max(done) });
        self.resources.stop.check()
    }
}
