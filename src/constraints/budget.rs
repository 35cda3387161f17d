//! What encoding and solving may spend, and what they have spent.

use std::cell::{Cell, OnceCell};

use crate::search::free_memory::available_bytes;
use crate::search::schedule::Schedule;
use crate::search::stop::Stop;
use crate::search::{Limit, Stats, Status};

const STEPS_PER_LOOK: u64 = 64;
/// The system is not asked how much memory it has until this much is wanted.
const ALWAYS_AVAILABLE: u64 = 64 << 20;

/// One is shared by all the solvers that work on a question.
pub struct Budget<'a> {
    stop: &'a Stop,
    pub schedule: &'a Schedule,
    observer: &'a dyn Fn(Stats),
    most_bytes: OnceCell<u64>,
    steps: Cell<u64>,
    conflicts: Cell<u64>,
    /// Those that stay in use beside what any one solver holds.
    kept_bytes: Cell<u64>,
    held_bytes: Cell<u64>,
    peak_bytes: Cell<u64>,
    halt: Cell<Option<Status>>,
}

impl<'a> Budget<'a> {
    pub fn new(stop: &'a Stop, schedule: &'a Schedule, observer: &'a dyn Fn(Stats)) -> Self {
        let [steps, conflicts, kept_bytes, held_bytes, peak_bytes] = Default::default();
        let (most_bytes, halt) = Default::default();
        Budget {
            stop,
            schedule,
            observer,
            most_bytes,
            steps,
            conflicts,
            kept_bytes,
            held_bytes,
            peak_bytes,
            halt,
        }
    }

    /// Once this fails, it always does.
    pub fn check(&self) -> Result<(), Status> {
        self.halt.get().map_or(Ok(()), Err)
    }

    /// The same, after a look at the clock.
    pub fn look(&self) -> Result<(), Status> {
        self.halt.update(|it| it.or_else(|| self.stop.check().err()));
        self.check()
    }

    /// Counts one choice of a solver's.
    pub fn step(&self) -> Result<(), Status> {
        if self.stop.limits.nodes.is_some_and(|most| self.steps.get() >= most) {
            self.halt.set(self.halt.get().or(Some(Status::Limit(Limit::Nodes))));
        }
        self.check()?;
        self.steps.update(|it| it + 1);
        if self.steps.get().is_multiple_of(STEPS_PER_LOOK) {
            (self.observer)(self.stats());
            self.look()?;
        }
        Ok(())
    }

    /// Counts work on terms or clauses, of which about 16 take as long as one choice.
    pub fn spend(&self, items: usize) -> Result<(), Status> {
        self.steps.update(|it| it + items as u64 / 16);
        self.step().and_then(|()| self.look())
    }

    pub fn count_conflict(&self) {
        self.conflicts.update(|it| it + 1);
    }

    /// Notes that so many more bytes are in use until the end.
    pub fn keep(&self, bytes: u64) -> Result<(), Status> {
        self.kept_bytes.update(|it| it + bytes);
        self.hold(self.held_bytes.get());
        self.check()
    }

    /// Notes what the solver or the encoder that is at work holds now.
    pub fn hold(&self, bytes: u64) {
        self.held_bytes.set(bytes);
        let bytes = bytes + self.kept_bytes.get();
        self.peak_bytes.update(|it| it.max(bytes));
        let available = || available_bytes().map_or(u64::MAX, |it| it / 5 * 4);
        let is_over = match self.stop.limits.memory {
            Some(most) => bytes > most,
            None => bytes > ALWAYS_AVAILABLE && bytes > *self.most_bytes.get_or_init(available),
        };
        if is_over {
            self.halt.set(self.halt.get().or(Some(Status::Limit(Limit::Memory))));
        }
    }

    pub fn steps(&self) -> u64 {
        self.steps.get()
    }

    pub fn conflicts(&self) -> u64 {
        self.conflicts.get()
    }

    pub fn stats(&self) -> Stats {
        Stats { expanded: self.steps.get(), peak_bytes: self.peak_bytes.get(), ..Stats::default() }
    }
}
