//! Runs one rank until all have run out of work, or one of them asks for a pause.
//!
//! Work goes in bands. A band is the lowest f that is open or in flight anywhere; a rank that has
//! few states there widens it with its next best, so that finely graded costs need no barrier for
//! each state. A state that was taken too early is reopened like any other.

use std::time::{Duration, Instant};

use super::link::{IDLE, Link};
use super::post::Parcel;
use super::standing::{Counts, Finds, Pause, Standing, Standings};
use crate::search::limits::Watch;
use crate::search::memory::OutOfMemory;
use crate::source::Diagnostic;

/// How long a rank works between two exchanges, for each so many ranks that it has to write to.
/// An exchange wakes the network's threads, which take the core from the search.
const STINT: Duration = Duration::from_millis(3);
const RANKS_PER_STINT: usize = 24;

pub trait Work {
    /// The lowest f that is waiting and of use, or [`IDLE`].
    fn lowest(&mut self) -> u64;

    /// About how many states are open.
    fn waiting(&self) -> u64 {
        let Counts { distinct, reopened, expanded, .. } = self.counts();
        distinct.saturating_add(reopened).saturating_sub(expanded)
    }

    /// Expands a few states of the lowest f, no more than are `allowed`, and says how many.
    /// Their successors go into the `post` of their owners.
    fn step(&mut self, allowed: u64, post: &mut [Vec<u64>]) -> Result<u64, Pause>;

    fn absorb(&mut self, from: usize, records: &[u64]) -> Result<(), Refusal>;

    /// The f from which states are of no further use.
    fn too_dear(&mut self) -> &mut u64;

    fn counts(&self) -> Counts;

    fn finds(&self) -> Finds {
        Finds::default()
    }

    /// Takes in what a step has posted to its own `rank`.
    #[inline(always)]
    fn absorb_own(&mut self, rank: usize, post: &mut [Vec<u64>]) -> Result<(), Pause> {
        self.absorb(rank, &post[rank]).map_err(|_| Pause::Memory)?;
        post[rank].clear();
        Ok(())
    }
}

/// The fewest states that a rank takes in a band: enough to be worth a barrier, and too little of
/// its open list to be reopened often.
fn band_size(work: &dyn Work) -> u64 {
    (work.waiting() / 4).clamp(32, 4096)
}

/// Why records were not taken in.
#[derive(Debug, PartialEq)]
pub enum Refusal {
    OutOfMemory,
    Malformed,
}

impl From<OutOfMemory> for Refusal {
    fn from(_: OutOfMemory) -> Refusal {
        Refusal::OutOfMemory
    }
}

/// When a leg pauses for a checkpoint.
#[derive(Clone, Copy)]
pub struct SaveTimes {
    /// The first band that closes after this is followed by one.
    pub between_bands: Instant,
    pub within_band: Instant,
}

pub struct Leg<'a, 'w> {
    work: &'a mut dyn Work,
    link: &'a mut dyn Link,
    watch: &'a mut Watch<'w>,
    save_times: Option<SaveTimes>,
    /// The expansions that this rank may still make.
    allowance: u64,
    band: u64,
    /// How many more states this rank may take from beyond the band's lowest f.
    room: u64,
    pause: Option<Pause>,
    /// What the others know of the cost that is too dear, and of this rank's pause.
    told: (u64, bool),
    post: Vec<Vec<u64>>,
    /// The last that was heard from each rank.
    counts: Vec<Counts>,
    next_look: Instant,
}

/// Where the ranks stand, with nothing in flight.
pub fn standings(
    work: &mut dyn Work,
    link: &mut dyn Link,
    band: u64,
    pause: Option<Pause>,
) -> Result<Standings, Diagnostic> {
    let (lowest, counts, finds) = (work.lowest(), work.counts(), work.finds());
    let mine = Standing { pause, band, lowest, counts, sent_bytes: link.sent_bytes(), finds };
    link.gather(&mine).map(Standings)
}

/// Goes on from `before`, for at most so many `expansions` on all ranks together.
pub fn run(
    work: &mut dyn Work,
    link: &mut dyn Link,
    before: &Standings,
    expansions: u64,
    save_times: Option<SaveTimes>,
    watch: &mut Watch,
) -> Result<Standings, Diagnostic> {
    let seat = link.seat();
    *work.too_dear() = before.too_dear();
    let mut leg = Leg {
        allowance: before.allowance(seat.rank, expansions),
        band: before.bound(),
        room: band_size(work),
        pause: None,
        told: (before.too_dear(), false),
        post: vec![Vec::new(); seat.ranks],
        counts: before.0.iter().map(|it| it.counts).collect(),
        next_look: Instant::now(),
        save_times,
        work,
        link,
        watch,
    };
    leg.link.open_leg();
    while leg.take_turn()? {}
    leg.link.close_leg()?;
    standings(leg.work, leg.link, leg.band, leg.pause)
}

impl Leg<'_, '_> {
    /// Says whether the leg goes on.
    fn take_turn(&mut self) -> Result<bool, Diagnostic> {
        let is_busy = self.pause.is_none() && !self.link.is_ahead() && self.has_work();
        if is_busy && let Err(pause) = self.work_a_stint() {
            self.pause_for(pause);
        }
        self.look();
        self.send();
        self.link.hold(if self.pause.is_some() { IDLE } else { self.work.lowest() });
        let earliest = self.link.exchange(!is_busy)?;
        self.receive()?;
        // Ranks that pause let go of their bands, which then say nothing about the open states.
        if earliest > self.band && earliest != IDLE && self.pause.is_none() {
            (self.band, self.room) = (earliest, band_size(self.work));
            if self.save_times.is_some_and(|it| Instant::now() >= it.between_bands) {
                self.pause_for(Pause::Save);
            }
        }
        Ok(earliest != IDLE)
    }

    fn pause_for(&mut self, pause: Pause) {
        self.pause = self.pause.max(Some(pause));
    }

    fn has_work(&mut self) -> bool {
        let lowest = self.work.lowest();
        lowest != IDLE && (lowest <= self.band || self.room > 0)
    }

    fn work_a_stint(&mut self) -> Result<(), Pause> {
        let end = Instant::now() + STINT * self.post.len().div_ceil(RANKS_PER_STINT) as u32;
        loop {
            let expanded = self.work.step(self.allowance, &mut self.post)?;
            self.allowance -= expanded;
            self.room = self.room.saturating_sub(expanded);
            if !self.has_work() || Instant::now() >= end {
                return Ok(());
            }
        }
    }

    fn look(&mut self) {
        let now = Instant::now();
        if now < self.next_look {
            return;
        }
        self.next_look = now + STINT;
        self.counts[self.link.seat().rank] = self.work.counts();
        let bound = self.band.min(*self.work.too_dear());
        if let Err(status) = self.watch.look(bound, Counts::total(self.counts.iter().copied())) {
            self.pause_for(status.into());
        }
        if self.save_times.is_some_and(|it| now >= it.within_band) {
            self.pause_for(Pause::Save);
        }
    }

    /// Every rank passes a pause on before it lets go of its band, so that none can see a later
    /// band without knowing of the pause.
    fn send(&mut self) {
        let news @ (too_dear, is_pausing) = (*self.work.too_dear(), self.pause.is_some());
        let has_news = std::mem::replace(&mut self.told, news) != news;
        let (from, counts) = (self.link.seat().rank, self.work.counts());
        for (to, post) in self.post.iter_mut().enumerate() {
            if to != from && (has_news || !post.is_empty()) {
                let records = std::mem::replace(post, Vec::with_capacity(post.len() / 4 * 5));
                self.link.send(Parcel { from, to, too_dear, is_pausing, counts, records });
            }
        }
    }

    fn receive(&mut self) -> Result<(), Diagnostic> {
        while let Some(parcel) = self.link.receive() {
            self.counts[parcel.from] = parcel.counts;
            self.told.0 = self.told.0.min(parcel.too_dear);
            *self.work.too_dear() = parcel.too_dear.min(*self.work.too_dear());
            if parcel.is_pausing {
                self.pause_for(Pause::Asked);
            }
            // A store that has run out of memory is in no state to take more.
            if self.pause != Some(Pause::Memory) {
                match self.work.absorb(parcel.from, &parcel.records) {
                    Ok(()) => {}
                    Err(Refusal::OutOfMemory) => self.pause_for(Pause::Memory),
                    Err(Refusal::Malformed) => return Err(self.link.reject(parcel.from)),
                }
            }
        }
        Ok(())
    }
}
