//! One turn of a search: it polls the [`Stop`] for the search, and passes on its progress.

use std::time::Duration;

use super::journal::Journal;
use super::limits::{Ending, Limit, Stats, Status};
use super::schedule::Schedule;
use super::space::Path;
use super::stop::Stop;

/// The expansions after which a search meets its limit on nodes, and after which it pauses.
#[derive(Debug, Clone, Copy)]
pub struct Quota {
    pub limit: u64,
    pub pause: u64,
}

impl Quota {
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
}

pub type Observer<'a> = &'a (dyn Fn(News) + Sync);

/// Reads the clock about once a millisecond, however long a step takes.
pub struct Watch<'a> {
    pub stop: &'a Stop,
    pub schedule: &'a Schedule,
    pub quota: Quota,
    pub journal: Option<&'a mut Journal>,
    /// Whether a later turn may have more threads.
    pub awaits_threads: bool,
    /// The states that the searches before this one generated.
    pub generated_earlier: u64,
    observer: Observer<'a>,
    /// The bound and the counts at the last look.
    latest: (u64, Stats),
    stride: u32,
    countdown: u32,
}

impl<'a> Watch<'a> {
    pub fn new(stop: &'a Stop) -> Self {
        Watch {
            stop,
            schedule: Default::default(),
            quota: Quota { limit: stop.limits.nodes.unwrap_or(u64::MAX), pause: u64::MAX },
            journal: None,
            awaits_threads: false,
            generated_earlier: 0,
            observer: &|_| (),
            latest: (0, Stats { elapsed: stop.elapsed(), ..Stats::default() }),
            stride: 1,
            countdown: 1,
        }
    }

    pub fn heard_by(self, observer: Observer<'a>) -> Self {
        Watch { observer, ..self }
    }

    pub fn on(self, schedule: &'a Schedule) -> Self {
        Watch { schedule, ..self }
    }

    pub fn keeping<'j>(self, journal: Option<&'j mut Journal>) -> Watch<'j>
    where
        'a: 'j,
    {
        Watch { journal, ..self }
    }

    pub fn pausing_after(mut self, expansions: u64) -> Self {
        self.quota.pause = expansions;
        self
    }

    pub fn memory(&self) -> Option<u64> {
        self.stop.limits.memory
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

    /// The same, for work that changes neither the bound nor the counts.
    #[inline]
    pub fn poll(&mut self) -> Result<(), Status> {
        if self.tick() { self.look(self.latest.0, self.latest.1) } else { Ok(()) }
    }

    /// The same, for work that has no counts of its own. Each step counts as an expansion.
    #[inline]
    pub fn step(&mut self) -> Result<(), Status> {
        if self.steps() >= self.quota.limit {
            return Err(Status::Limit(Limit::Nodes));
        }
        self.latest.1.expanded += 1;
        self.poll()
    }

    pub fn steps(&self) -> u64 {
        self.latest.1.expanded
    }

    /// A look, which says how many more states may be expanded before the next.
    pub fn allow(&mut self, bound: u64, stats: Stats) -> Result<u64, Ending> {
        self.look(bound, stats)?;
        match self.quota.left(stats.expanded) {
            0 => Err(self.quota.ending()),
            left => Ok(left.min(self.stride())),
        }
    }

    pub fn announce(&self, solution: &Path) {
        (self.observer)(News::Solution(solution));
    }

    #[cold]
    pub fn look(&mut self, bound: u64, stats: Stats) -> Result<(), Status> {
        let stats = Stats { elapsed: self.stop.elapsed(), ..stats };
        let too_soon = stats.elapsed - self.latest.1.elapsed < Duration::from_millis(1);
        self.stride =
            if too_soon { (self.stride * 2).min(1 << 16) } else { 1.max(self.stride / 4) };
        (self.countdown, self.latest) = (self.stride, (bound, stats));
        (self.observer)(News::Progress(bound, stats));
        self.stop.check()
    }
}
