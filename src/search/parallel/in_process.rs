//! The transport between the threads of one process.

use std::collections::VecDeque;
use std::sync::{Condvar, Mutex, PoisonError};
use std::time::Duration;

use super::message::Message;
use super::transport::{IDLE, Membership, Transport};
use crate::search::threads::lock;
use crate::source::{Code, Diagnostic};

/// Messages that one thread may have waiting for another before it stops making more.
const MOST_UNREAD: usize = 32;
/// The longest that an idle thread goes without a look at the limits.
const LONGEST_WAIT: Duration = Duration::from_millis(2);

pub struct Hub {
    shared: Mutex<Shared>,
    changed: Condvar,
}

#[derive(Default)]
struct Shared {
    mailboxes: Vec<Mailbox>,
    /// What all passed to the last swap that is complete, and how many swaps that makes.
    swapped: (Vec<Vec<u8>>, u64),
    /// Whether a thread has gone, so that none may wait for it.
    has_lost_a_thread: bool,
}

#[derive(Default)]
struct Mailbox {
    layer: u64,
    /// Each with the layer that its sender held.
    inbox: VecDeque<(u64, Message)>,
    offer: Option<Vec<u8>>,
}

impl Shared {
    fn earliest(&self) -> u64 {
        let held = self.mailboxes.iter().map(|mailbox| mailbox.layer);
        let in_flight =
            self.mailboxes.iter().flat_map(|mailbox| &mailbox.inbox).map(|(layer, _)| *layer);
        held.chain(in_flight).fold(IDLE, u64::min)
    }
}

impl Hub {
    pub fn new(size: usize) -> Hub {
        let mailboxes = std::iter::repeat_with(Mailbox::default).take(size).collect();
        Hub {
            shared: Mutex::new(Shared { mailboxes, ..Shared::default() }),
            changed: Condvar::new(),
        }
    }

    pub fn endpoint(&self, rank: usize) -> Endpoint<'_> {
        let ranks = lock(&self.shared).mailboxes.len();
        let membership = Membership { rank, ranks, neighbours: ranks };
        Endpoint {
            hub: self,
            membership,
            outbox: Vec::new(),
            inbox: VecDeque::new(),
            layer: 0,
            earliest: 0,
            is_ahead: false,
        }
    }
}

/// One thread's end of the transport. It takes the lock once a turn, in `exchange`.
pub struct Endpoint<'a> {
    hub: &'a Hub,
    membership: Membership,
    outbox: Vec<(u64, Message)>,
    inbox: VecDeque<(u64, Message)>,
    layer: u64,
    /// What the last exchange gave.
    earliest: u64,
    is_ahead: bool,
}

fn failure() -> Diagnostic {
    Diagnostic::new(Code::Internal, "a thread of the search failed").help("try `--threads 1`")
}

impl Transport for Endpoint<'_> {
    fn membership(&self) -> Membership {
        self.membership
    }

    fn name(&self, rank: usize) -> String {
        format!("thread {rank}")
    }

    fn swap(&mut self, mine: Vec<u8>) -> Result<Vec<Vec<u8>>, Diagnostic> {
        let mut shared = lock(&self.hub.shared);
        let before = shared.swapped.1;
        shared.mailboxes[self.membership.rank].offer = Some(mine);
        if shared.mailboxes.iter().all(|mailbox| mailbox.offer.is_some()) {
            // Swaps come between epochs, so all are set for the next here, before any can begin it.
            let mailboxes = shared.mailboxes.iter_mut().map(std::mem::take);
            shared.swapped = (mailboxes.flat_map(|mailbox| mailbox.offer).collect(), before + 1);
            self.hub.changed.notify_all();
        }
        let is_waiting =
            |shared: &mut Shared| shared.swapped.1 == before && !shared.has_lost_a_thread;
        let shared =
            self.hub.changed.wait_while(shared, is_waiting).unwrap_or_else(PoisonError::into_inner);
        if shared.swapped.1 == before { Err(failure()) } else { Ok(shared.swapped.0.clone()) }
    }

    fn open_epoch(&mut self) {
        (self.layer, self.earliest, self.is_ahead) = (0, 0, false);
    }

    fn send(&mut self, message: Message) {
        self.outbox.push((self.layer, message));
    }

    fn hold(&mut self, layer: u64) {
        self.layer = self.layer.max(layer);
    }

    fn exchange(&mut self, may_sleep: bool) -> Result<u64, Diagnostic> {
        let (rank, mut shared) = (self.membership.rank, lock(&self.hub.shared));
        if !self.outbox.is_empty() || shared.mailboxes[rank].layer != self.layer {
            self.outbox.drain(..).for_each(|it| shared.mailboxes[it.1.to].inbox.push_back(it));
            shared.mailboxes[rank].layer = self.layer;
            self.hub.changed.notify_all();
        }
        if may_sleep
            && shared.mailboxes[rank].inbox.is_empty()
            && shared.earliest() == self.earliest
        {
            shared = self
                .hub
                .changed
                .wait_timeout(shared, LONGEST_WAIT)
                .unwrap_or_else(PoisonError::into_inner)
                .0;
        }
        if shared.has_lost_a_thread {
            return Err(failure());
        }
        self.earliest = shared.earliest();
        let mailbox = &mut shared.mailboxes[rank];
        self.inbox.append(&mut mailbox.inbox);
        self.layer = self.inbox.iter().fold(self.layer, |layer, message| layer.min(message.0));
        mailbox.layer = self.layer;
        self.is_ahead = shared
            .mailboxes
            .iter()
            .any(|mailbox| mailbox.inbox.len() > MOST_UNREAD * self.membership.ranks);
        Ok(self.earliest)
    }

    fn receive(&mut self) -> Option<Message> {
        self.inbox.pop_front().map(|(_, message)| message)
    }

    fn is_ahead(&self) -> bool {
        self.is_ahead
    }

    fn close_epoch(&mut self) -> Result<(), Diagnostic> {
        Ok(())
    }

    fn reject(&mut self, _: usize) -> Diagnostic {
        failure()
    }
}

impl Drop for Endpoint<'_> {
    fn drop(&mut self) {
        lock(&self.hub.shared).has_lost_a_thread = true;
        self.hub.changed.notify_all();
    }
}
