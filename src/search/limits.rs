//! When a search gives up, and what it counts on the way.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use web_time::Instant;

use super::journal::Journal;
use super::memory::OutOfMemory;
use super::space::Path;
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
    /// It has done as much as it was given to do, and its caller is to choose what comes next.
    Paused,
}

/// Why something that a search needs could not be made.
pub enum Setback<Why> {
    Refused(Why),
    Stopped(Status),
}

impl Ending {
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

impl<Why> From<Status> for Setback<Why> {
    fn from(status: Status) -> Self {
        Setback::Stopped(status)
    }
}

impl<Why> From<OutOfMemory> for Setback<Why> {
    fn from(full: OutOfMemory) -> Self {
        Setback::Stopped(full.into())
    }
}

impl From<Diagnostic> for Setback<Diagnostic> {
    fn from(error: Diagnostic) -> Self {
        Setback::Refused(error)
    }
}

/// The expansions after which a search meets [`Limits::nodes`], and after which it pauses.
#[derive(Debug, Clone, Copy)]
pub struct Quota {
    pub limit: u64,
    pub pause: u64,
}

impl Quota {
    pub const UNLIMITED: Quota = Quota { limit: u64::MAX, pause: u64::MAX };

    #[inline(always)]
    pub fn left(self, expanded: u64) -> u64 {
        self.limit.min(self.pause).saturating_sub(expanded)
    }

    /// How a search ends when none are left.
    pub fn ending(self) -> Ending {
        if self.pause < self.limit { Ending::Paused } else { Status::Limit(Limit::Nodes).into() }
    }
}

pub enum News<'a> {
    /// The lower bound and the counts, many times a second.
    Progress(u64, Stats),
    /// A solution, from a search that goes on to look for a better one.
    Solution(&'a Path),
    /// The search is about to pause, unless it is given a later count of expansions to pause at.
    Due(u64, Stats, &'a mut Option<u64>),
}

pub type Observer<'a> = &'a mut (dyn FnMut(News) + Send);

/// Reads the clock about once a millisecond, however long a step takes.
pub struct Watch<'a> {
    limits: &'a Limits,
    observer: Observer<'a>,
    began: Instant,
    last_look: Duration,
    stride: u32,
    countdown: u32,
    pub quota: Quota,
    pub journal: Option<&'a mut Journal>,
}

impl<'a> Watch<'a> {
    pub fn new(limits: &'a Limits, observer: Observer<'a>) -> Self {
        Watch::since(Instant::now(), limits, observer)
    }

    /// For work whose time began to count earlier.
    pub fn since(began: Instant, limits: &'a Limits, observer: Observer<'a>) -> Self {
        Watch {
            limits,
            observer,
            began,
            last_look: began.elapsed(),
            stride: 1,
            countdown: 1,
            quota: Quota { limit: limits.nodes.unwrap_or(u64::MAX), pause: u64::MAX },
            journal: None,
        }
    }

    /// The same watch, for a search that keeps this journal.
    pub fn keeping<'j>(self, journal: Option<&'j mut Journal>) -> Watch<'j>
    where
        'a: 'j,
    {
        Watch { journal, quota: self.quota, ..Watch::since(self.began, self.limits, self.observer) }
    }

    pub fn pausing_after(mut self, expansions: u64) -> Self {
        self.quota.pause = expansions;
        self
    }

    pub fn limits(&self) -> &'a Limits {
        self.limits
    }

    pub fn elapsed(&self) -> Duration {
        self.began.elapsed()
    }

    /// About how many steps there are between looks.
    pub fn stride(&self) -> u64 {
        self.stride.into()
    }

    /// Counts a step, and says whether it is time to [`look`](Self::look).
    #[inline]
    pub fn tick(&mut self) -> bool {
        self.countdown -= 1;
        self.countdown == 0
    }

    /// A tick, and a look if one is due.
    #[inline]
    pub fn check(&mut self, bound: u64, stats: impl FnOnce() -> Stats) -> Result<(), Status> {
        if self.tick() { self.look(bound, stats()) } else { Ok(()) }
    }

    /// For when the quota has run out. The search may go on if its pause is put off.
    #[cold]
    pub fn put_off(&mut self, bound: u64, stats: Stats) -> Result<(), Ending> {
        let mut later = None;
        if self.quota.ending() == Ending::Paused {
            (self.observer)(News::Due(bound, stats, &mut later));
        }
        self.quota.pause = later.ok_or(self.quota.ending())?.max(stats.expanded + 1);
        Ok(())
    }

    /// A look, which says how many more states may be expanded before the next.
    pub fn allow(&mut self, bound: u64, stats: Stats) -> Result<u64, Ending> {
        self.look(bound, stats)?;
        while self.quota.left(stats.expanded) == 0 {
            self.put_off(bound, stats)?;
        }
        Ok(self.quota.left(stats.expanded).min(self.stride()))
    }

    pub fn announce(&mut self, solution: &Path) {
        (self.observer)(News::Solution(solution));
    }

    #[cold]
    pub fn look(&mut self, bound: u64, stats: Stats) -> Result<(), Status> {
        let stats = Stats { elapsed: self.elapsed(), ..stats };
        let too_soon = stats.elapsed - self.last_look < Duration::from_millis(1);
        self.stride =
            if too_soon { (self.stride * 2).min(1 << 16) } else { 1.max(self.stride / 4) };
        self.countdown = self.stride;
        self.last_look = stats.elapsed;
        (self.observer)(News::Progress(bound, stats));
        self.limits.check(stats.elapsed)
    }
}

impl Limits {
    /// Whether to stop, after this much time.
    pub(crate) fn check(&self, elapsed: Duration) -> Result<(), Status> {
        if self.interrupt.as_ref().is_some_and(|flag| flag.load(Ordering::Relaxed)) {
            return Err(Status::Interrupted);
        }
        if self.time.is_some_and(|limit| elapsed >= limit) {
            return Err(Status::Limit(Limit::Time));
        }
        Ok(())
    }
}
