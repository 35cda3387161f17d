//! When a search gives up, and what it counts on the way.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use super::memory::OutOfMemory;

use crate::source::Diagnostic;

/// When to stop a search early. By default only memory is limited.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct Limits {
    /// Time spent searching.
    pub time: Option<Duration>,
    /// Bytes in the search's stores. `None` means four fifths of what is available.
    pub memory: Option<u64>,
    /// States expanded.
    pub nodes: Option<u64>,
    /// Setting this flag, from any thread, interrupts the search.
    pub interrupt: Option<Arc<AtomicBool>>,
}

/// One of the [`Limits`].
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Limit {
    /// [`Limits::time`].
    Time,
    /// [`Limits::memory`], or the system had no more to give.
    Memory,
    /// [`Limits::nodes`].
    Nodes,
    /// A beam was too narrow to keep every state, and found nothing among those it kept.
    Width,
    /// There are too many ways round loops of free moves to count the solutions.
    FreeLoops,
}

/// How a search ended.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Status {
    /// A goal was reached.
    Solved,
    /// No state was left to try.
    Unsolvable,
    /// A limit stopped it.
    Limit(Limit),
    /// [`Limits::interrupt`] stopped it.
    Interrupted,
}

/// The work that a search did.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Stats {
    /// States whose successors were made.
    pub expanded: u64,
    /// Successors made, apart from those that go straight back.
    pub generated: u64,
    /// Different states seen, the start included.
    pub distinct: u64,
    /// Expanded states that were later reached more cheaply.
    pub reopened: u64,
    /// The most memory that the stores held.
    pub peak_bytes: u64,
    /// Time spent searching.
    pub elapsed: Duration,
}

impl Stats {
    /// The work of two searches, one after the other.
    pub(crate) fn followed_by(self, later: Stats) -> Stats {
        Stats {
            expanded: self.expanded + later.expanded,
            generated: self.generated + later.generated,
            distinct: self.distinct.max(later.distinct),
            reopened: self.reopened + later.reopened,
            peak_bytes: self.peak_bytes.max(later.peak_bytes),
            elapsed: self.elapsed + later.elapsed,
        }
    }
}

/// Why a search has come back.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Ending {
    Over(Status),
    /// It has done as much as it was given to do, and can go on from there.
    Paused,
}

/// Why something that a search needs could not be made.
pub enum Abort<Why> {
    Refused(Why),
    Stopped(Status),
}

impl Ending {
    pub fn is_out_of_memory(self) -> bool {
        self == Ending::Over(Status::Limit(Limit::Memory))
    }

    /// For a search that was not told to pause, or that has been taken up again since.
    pub fn status(self) -> Status {
        match self {
            Ending::Over(status) => status,
            Ending::Paused => unreachable!("whoever pauses a search takes it up again"),
        }
    }
}

impl From<Status> for Ending {
    fn from(status: Status) -> Self {
        Ending::Over(status)
    }
}

impl From<OutOfMemory> for Status {
    fn from(_: OutOfMemory) -> Self {
        Status::Limit(Limit::Memory)
    }
}

impl<Why> From<Status> for Abort<Why> {
    fn from(status: Status) -> Self {
        Abort::Stopped(status)
    }
}

impl<Why> From<OutOfMemory> for Abort<Why> {
    fn from(full: OutOfMemory) -> Self {
        Abort::Stopped(full.into())
    }
}

impl From<Diagnostic> for Abort<Diagnostic> {
    fn from(error: Diagnostic) -> Self {
        Abort::Refused(error)
    }
}
