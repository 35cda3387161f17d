//! Runs one rank until all have run out of work, or one of them asks for a pause.
//!
//! Work goes in f-layers. The layer is the lowest f that is open or in flight anywhere; a rank that has
//! few states there widens it with its next best, so that finely graded costs need no barrier for
//! each state. A state that was taken too early is reopened like any other.

use std::time::Duration;

use web_time::Instant;

use super::message::{Message, Refusal};
use super::report::{Counts, Finds, Pause, Report, Reports};
use super::transport::{IDLE, Transport};
use crate::search::limits::Ending;
use crate::search::watch::Watch;
use crate::source::Diagnostic;

/// How long a rank works between two exchanges, for each so many ranks that it has to write to.
/// An exchange wakes the network's threads, which take the core from the search.
const SLICE: Duration = Duration::from_millis(3);
const RANKS_PER_SLICE: usize = 24;

pub trait Work {
    /// The lowest f that is waiting and of use, or [`IDLE`].
    fn lowest(&mut self) -> u64;

    /// About how many states are open.
    fn waiting(&self) -> u64 {
        let Counts { distinct, reopened, expanded, .. } = self.counts();
        distinct.saturating_add(reopened).saturating_sub(expanded)
    }

    /// Expands a few states of the lowest f, no more than are `allowed`, and says how many.
    /// Their successors go into the `outbox` of their owners.
    fn step(&mut self, allowed: u64, outbox: &mut [Vec<u64>]) -> Result<u64, Pause>;

    fn absorb(&mut self, from: usize, records: &[u64]) -> Result<(), Refusal>;

    /// The f from which states are of no further use.
    fn incumbent(&mut self) -> &mut u64;

    fn counts(&self) -> Counts;

    fn finds(&self) -> Finds {
        Finds::default()
    }

    /// Takes in what a step has sent to its own `rank`.
    #[inline(always)]
    fn absorb_own(&mut self, rank: usize, outbox: &mut [Vec<u64>]) -> Result<(), Pause> {
        self.absorb(rank, &outbox[rank]).map_err(|_| Pause::Memory)?;
        outbox[rank].clear();
        Ok(())
    }
}

/// The fewest states that a rank takes in a layer: enough to be worth a barrier, and too little of
/// its open list to be reopened often.
fn layer_size(work: &dyn Work) -> u64 {
    (work.waiting() / 4).clamp(32, 4096)
}

/// When an epoch pauses for a checkpoint.
#[derive(Clone, Copy)]
pub struct SaveTimes {
    /// The first layer that closes after this is followed by one.
    pub between_layers: Instant,
    pub within_layer: Instant,
}

struct Epoch<'a, 'w> {
    work: &'a mut dyn Work,
    transport: &'a mut dyn Transport,
    watch: &'a mut Watch<'w>,
    save_times: Option<SaveTimes>,
    /// The expansions that this rank may still make.
    allowance: u64,
    layer: u64,
    /// How many more states this rank may take from beyond the layer's lowest f.
    room: u64,
    pause: Option<Pause>,
    /// What the others know of the incumbent, and of this rank's pause.
    told: (u64, bool),
    outbox: Vec<Vec<u64>>,
    /// The last that was heard from each rank.
    counts: Vec<Counts>,
    next_look: Instant,
}

/// Where the ranks stand, with nothing in flight.
pub fn reports(
    work: &mut dyn Work,
    transport: &mut dyn Transport,
    layer: u64,
    pause: Option<Pause>,
) -> Result<Reports, Diagnostic> {
    let (lowest, counts, finds) = (work.lowest(), work.counts(), work.finds());
    let mine = Report { pause, layer, lowest, counts, sent_bytes: transport.sent_bytes(), finds };
    transport.gather(&mine).map(Reports)
}

/// Saves the work between two epochs.
pub trait Saving<W> {
    /// When the next save is due.
    fn times(&self) -> SaveTimes;

    fn save(
        &mut self,
        work: &W,
        transport: &mut dyn Transport,
        reports: &Reports,
    ) -> Result<(), Diagnostic>;
}

/// Runs epochs until the work is done, or else says what stopped it. The watch's quota is for all
/// ranks together, and no solution costs less than the `floor`.
pub fn drive<W: Work>(
    work: &mut W,
    transport: &mut dyn Transport,
    floor: u64,
    mut saving: Option<&mut dyn Saving<W>>,
    watch: &mut Watch,
) -> Result<(Reports, Option<Ending>), Diagnostic> {
    let (mut latest, quota) = (reports(work, transport, floor, None)?, watch.quota);
    while !latest.is_finished() {
        let (pause, stats) = (latest.pause(), latest.stats());
        let left = quota.left(stats.expanded);
        let spent = (pause == Some(Pause::Nodes) && left == 0).then(|| quota.ending());
        let is_worth_saving = matches!(pause, Some(Pause::Save | Pause::Time | Pause::Interrupt))
            || spent.is_some_and(|it| it != Ending::Paused);
        if let Some(saving) = saving.as_mut().filter(|_| is_worth_saving) {
            saving.save(work, transport, &latest)?;
        }
        if let stop @ Some(_) = pause.and_then(Pause::status).map(Ending::Over).or(spent) {
            return Ok((latest, stop));
        }
        let times =
            saving.as_ref().map(|it| it.times()).filter(|_| transport.membership().rank == 0);
        latest = run(work, transport, &latest, left, times, watch)?;
    }
    Ok((latest, None))
}

/// Goes on from `before`, for at most so many `expansions` on all ranks together.
fn run(
    work: &mut dyn Work,
    transport: &mut dyn Transport,
    before: &Reports,
    expansions: u64,
    save_times: Option<SaveTimes>,
    watch: &mut Watch,
) -> Result<Reports, Diagnostic> {
    let membership = transport.membership();
    *work.incumbent() = before.incumbent();
    let mut epoch = Epoch {
        allowance: before.allowance(membership.rank, expansions),
        layer: before.bound(),
        room: layer_size(work),
        pause: None,
        told: (before.incumbent(), false),
        outbox: vec![Vec::new(); membership.ranks],
        counts: before.0.iter().map(|it| it.counts).collect(),
        next_look: Instant::now(),
        save_times,
        work,
        transport,
        watch,
    };
    epoch.transport.open_epoch();
    while epoch.take_turn()? {}
    epoch.transport.close_epoch()?;
    reports(epoch.work, epoch.transport, epoch.layer, epoch.pause)
}

impl Epoch<'_, '_> {
    /// Says whether the epoch goes on.
    fn take_turn(&mut self) -> Result<bool, Diagnostic> {
        let is_busy = self.pause.is_none() && !self.transport.is_ahead() && self.has_work();
        if is_busy && let Err(pause) = self.work_a_slice() {
            self.pause_for(pause);
        }
        self.look();
        self.send();
        self.transport.hold(if self.pause.is_some() { IDLE } else { self.work.lowest() });
        let earliest = self.transport.exchange(!is_busy)?;
        self.receive()?;
        // Ranks that pause let go of their layers, which then say nothing about the open states.
        if earliest > self.layer && earliest != IDLE && self.pause.is_none() {
            (self.layer, self.room) = (earliest, layer_size(self.work));
            if self.save_times.is_some_and(|it| Instant::now() >= it.between_layers) {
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
        lowest != IDLE && (lowest <= self.layer || self.room > 0)
    }

    fn work_a_slice(&mut self) -> Result<(), Pause> {
        let end = Instant::now() + SLICE * self.outbox.len().div_ceil(RANKS_PER_SLICE) as u32;
        loop {
            let expanded = self.work.step(self.allowance, &mut self.outbox)?;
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
        self.next_look = now + SLICE;
        self.counts[self.transport.membership().rank] = self.work.counts();
        let bound = self.layer.min(*self.work.incumbent());
        if let Err(status) = self.watch.look(bound, Counts::total(self.counts.iter().copied())) {
            self.pause_for(status.into());
        }
        if self.save_times.is_some_and(|it| now >= it.within_layer) {
            self.pause_for(Pause::Save);
        }
    }

    /// Every rank passes a pause on before it lets go of its layer, so that none can see a later
    /// layer without knowing of the pause.
    fn send(&mut self) {
        let news @ (incumbent, is_pausing) = (*self.work.incumbent(), self.pause.is_some());
        let has_news = std::mem::replace(&mut self.told, news) != news;
        let (from, counts) = (self.transport.membership().rank, self.work.counts());
        for (to, outbox) in self.outbox.iter_mut().enumerate() {
            if to != from && (has_news || !outbox.is_empty()) {
                let records = std::mem::replace(outbox, Vec::with_capacity(outbox.len() / 4 * 5));
                self.transport.send(Message { from, to, incumbent, is_pausing, counts, records });
            }
        }
    }

    fn receive(&mut self) -> Result<(), Diagnostic> {
        while let Some(message) = self.transport.receive() {
            self.counts[message.from] = message.counts;
            self.told.0 = self.told.0.min(message.incumbent);
            *self.work.incumbent() = message.incumbent.min(*self.work.incumbent());
            if message.is_pausing {
                self.pause_for(Pause::Asked);
            }
            // A store that has run out of memory is in no state to take more.
            if self.pause != Some(Pause::Memory) {
                match self.work.absorb(message.from, &message.records) {
                    Ok(()) => {}
                    Err(Refusal::OutOfMemory) => self.pause_for(Pause::Memory),
                    Err(Refusal::Malformed) => return Err(self.transport.reject(message.from)),
                }
            }
        }
        Ok(())
    }
}
