//! The link between the threads of one process.

use std::collections::VecDeque;
use std::sync::{Condvar, Mutex, PoisonError};
use std::time::Duration;

use super::link::{IDLE, Link, Seat};
use super::post::Parcel;
use crate::search::team::lock;
use crate::source::{Code, Diagnostic};

/// Parcels that one thread may have waiting for another before it stops making more.
const MOST_UNREAD: usize = 32;
/// The longest that an idle thread goes without a look at the limits.
const NAP: Duration = Duration::from_millis(2);

pub struct Crew {
    room: Mutex<Room>,
    bell: Condvar,
}

#[derive(Default)]
struct Room {
    desks: Vec<Desk>,
    /// What all passed to the last swap that is complete, and how many swaps that makes.
    swapped: (Vec<Vec<u8>>, u64),
    /// Whether a thread has gone, so that none may wait for it.
    is_deserted: bool,
}

#[derive(Default)]
struct Desk {
    band: u64,
    /// Each with the band that its sender held.
    inbox: VecDeque<(u64, Parcel)>,
    offer: Option<Vec<u8>>,
}

impl Room {
    fn earliest(&self) -> u64 {
        let held = self.desks.iter().map(|desk| desk.band);
        let in_flight = self.desks.iter().flat_map(|desk| &desk.inbox).map(|(band, _)| *band);
        held.chain(in_flight).fold(IDLE, u64::min)
    }
}

impl Crew {
    pub fn new(size: usize) -> Crew {
        let desks = std::iter::repeat_with(Desk::default).take(size).collect();
        Crew { room: Mutex::new(Room { desks, ..Room::default() }), bell: Condvar::new() }
    }

    pub fn member(&self, rank: usize) -> Member<'_> {
        let ranks = lock(&self.room).desks.len();
        let seat = Seat { rank, ranks, neighbours: ranks };
        Member {
            crew: self,
            seat,
            outbox: Vec::new(),
            inbox: VecDeque::new(),
            band: 0,
            earliest: 0,
            is_ahead: false,
        }
    }
}

/// One thread's end of the link. It takes the lock once a turn, in `exchange`.
pub struct Member<'a> {
    crew: &'a Crew,
    seat: Seat,
    outbox: Vec<(u64, Parcel)>,
    inbox: VecDeque<(u64, Parcel)>,
    band: u64,
    /// What the last exchange gave.
    earliest: u64,
    is_ahead: bool,
}

fn failure() -> Diagnostic {
    Diagnostic::new(Code::Internal, "a thread of the search failed").help("try `--threads 1`")
}

impl Link for Member<'_> {
    fn seat(&self) -> Seat {
        self.seat
    }

    fn name(&self, rank: usize) -> String {
        format!("thread {rank}")
    }

    fn swap(&mut self, mine: Vec<u8>) -> Result<Vec<Vec<u8>>, Diagnostic> {
        let mut room = lock(&self.crew.room);
        let before = room.swapped.1;
        room.desks[self.seat.rank].offer = Some(mine);
        if room.desks.iter().all(|desk| desk.offer.is_some()) {
            // Swaps come between legs, so all are set for the next here, before any can begin it.
            let desks = room.desks.iter_mut().map(std::mem::take);
            room.swapped = (desks.flat_map(|desk| desk.offer).collect(), before + 1);
            self.crew.bell.notify_all();
        }
        let is_waiting = |room: &mut Room| room.swapped.1 == before && !room.is_deserted;
        let room =
            self.crew.bell.wait_while(room, is_waiting).unwrap_or_else(PoisonError::into_inner);
        if room.swapped.1 == before { Err(failure()) } else { Ok(room.swapped.0.clone()) }
    }

    fn open_leg(&mut self) {
        (self.band, self.earliest, self.is_ahead) = (0, 0, false);
    }

    fn send(&mut self, parcel: Parcel) {
        self.outbox.push((self.band, parcel));
    }

    fn hold(&mut self, band: u64) {
        self.band = self.band.max(band);
    }

    fn exchange(&mut self, may_sleep: bool) -> Result<u64, Diagnostic> {
        let (rank, mut room) = (self.seat.rank, lock(&self.crew.room));
        if !self.outbox.is_empty() || room.desks[rank].band != self.band {
            self.outbox.drain(..).for_each(|it| room.desks[it.1.to].inbox.push_back(it));
            room.desks[rank].band = self.band;
            self.crew.bell.notify_all();
        }
        if may_sleep && room.desks[rank].inbox.is_empty() && room.earliest() == self.earliest {
            room = self.crew.bell.wait_timeout(room, NAP).unwrap_or_else(PoisonError::into_inner).0;
        }
        if room.is_deserted {
            return Err(failure());
        }
        self.earliest = room.earliest();
        let desk = &mut room.desks[rank];
        self.inbox.append(&mut desk.inbox);
        self.band = self.inbox.iter().fold(self.band, |band, parcel| band.min(parcel.0));
        desk.band = self.band;
        self.is_ahead =
            room.desks.iter().any(|desk| desk.inbox.len() > MOST_UNREAD * self.seat.ranks);
        Ok(self.earliest)
    }

    fn receive(&mut self) -> Option<Parcel> {
        self.inbox.pop_front().map(|(_, parcel)| parcel)
    }

    fn is_ahead(&self) -> bool {
        self.is_ahead
    }

    fn close_leg(&mut self) -> Result<(), Diagnostic> {
        Ok(())
    }

    fn reject(&mut self, _: usize) -> Diagnostic {
        failure()
    }
}

impl Drop for Member<'_> {
    fn drop(&mut self) {
        lock(&self.crew.room).is_deserted = true;
        self.crew.bell.notify_all();
    }
}
