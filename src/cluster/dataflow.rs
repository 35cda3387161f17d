//! The transport between ranks, as two `timely` dataflows: a loop that carries each epoch's messages, and a
//! broadcast for what the ranks tell each other between epochs.
//!
//! A timestamp in the loop is a layer and then a logical clock. A rank holds one capability, for the
//! earliest layer in which it has work, and so the loop's frontier is the earliest layer with work
//! anywhere. The clock gives the loop the progress that `timely` requires of one, and shows how far
//! behind the slowest reader is.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::rc::Rc;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use timely::WorkerConfig;
use timely::communication::allocator::ProcessBuilder;
use timely::communication::allocator::zero_copy::initialize::{
    CommsGuard, initialize_networking_from_sockets,
};
use timely::communication::{Allocator, Hooks};
use timely::container::CapacityContainerBuilder;
use timely::dataflow::channels::pact::Exchange;
use timely::dataflow::operators::vec::{Broadcast, Map};
use timely::dataflow::operators::{Capability, ConnectLoop, Feedback, Operator, Probe};
use timely::dataflow::{InputHandleVec, ProbeHandle};
use timely::scheduling::Activator;
use timely::worker::Worker;

use super::Cluster;
use super::rendezvous::{Rendezvous, no_means};
use super::wire::End;
use crate::search::parallel::message::Message;
use crate::search::parallel::transport::{IDLE, Membership, Transport};
use crate::source::{Code, Diagnostic};

/// How many turns a rank may be ahead of the slowest reader, which bounds the messages in flight.
const LEAD: u64 = 16;
/// A rank with nothing to do still has its limits to look at.
const LONGEST_SLEEP: Duration = Duration::from_millis(20);

type Time = u128;

fn time(layer: u64, clock: u64) -> Time {
    Time::from(layer) << u64::BITS | Time::from(clock)
}

fn layer_of(time: Time) -> u64 {
    (time >> u64::BITS) as u64
}

fn clock_of(time: Time) -> u64 {
    time as u64
}

/// What the search shares with the loop's operator.
#[derive(Default)]
struct Trays {
    incoming: VecDeque<(Capability<Time>, Message)>,
    outgoing: Vec<(Capability<Time>, Message)>,
    frontier: Option<Time>,
}

struct Loop {
    trays: Rc<RefCell<Trays>>,
    held: Capability<Time>,
    clock: u64,
    operator: Activator,
}

/// What a rank passed to a swap, under the swap's number and its own.
type Note = (u64, usize, Vec<u8>);

/// The fields are dropped in this order, since the network's threads outlast the worker.
pub struct Dataflow {
    epoch: Option<Loop>,
    notes_out: InputHandleVec<u64, Note>,
    notes_in: Rc<RefCell<Vec<Note>>>,
    notes_probe: ProbeHandle<u64>,
    worker: Worker,
    _threads: CommsGuard,
    rendezvous: Rendezvous,
    cluster: Cluster,
}

impl Dataflow {
    pub fn new(cluster: Cluster, rendezvous: Rendezvous) -> Result<Dataflow, Diagnostic> {
        let (hooks, ends) =
            (Hooks::default(), rendezvous.wires.iter().map(|it| it.as_ref().map(End::of)));
        let one_thread = ProcessBuilder::new_typed_vector(1, hooks.refill.clone(), None);
        let (mut builders, _threads) =
            initialize_networking_from_sockets(one_thread, ends.collect(), cluster.rank, 1, hooks)
                .map_err(|error| no_means(&error))?;
        let allocator = Allocator::Tcp(builders.remove(0).build());
        // A worker that has no clock never sleeps.
        let config = WorkerConfig::default().idle_spin(Duration::ZERO);
        let mut worker = Worker::new(config, allocator, Some(Instant::now()));

        let (mut notes_out, notes_probe) = (InputHandleVec::<u64, Note>::new(), ProbeHandle::new());
        let notes_in = Rc::<RefCell<Vec<Note>>>::default();
        let heard = Rc::clone(&notes_in);
        worker.dataflow(|scope| {
            let notes = notes_out.to_stream(scope).broadcast();
            notes.map(move |note| heard.borrow_mut().push(note)).probe_with(&notes_probe);
        });
        Ok(Dataflow {
            epoch: None,
            notes_out,
            notes_in,
            notes_probe,
            worker,
            _threads,
            rendezvous,
            cluster,
        })
    }

    fn epoch(&mut self) -> &mut Loop {
        self.epoch.as_mut().expect("an epoch is open")
    }

    fn step(&mut self, may_sleep: bool) -> Result<(), Diagnostic> {
        self.worker.step_or_park(Some(if may_sleep { LONGEST_SLEEP } else { Duration::ZERO }));
        match self.rendezvous.alarm.loss.get() {
            Some(loss) => Err(self.lose(loss)),
            None => Ok(()),
        }
    }

    fn lose(&self, loss: &str) -> Diagnostic {
        self.rendezvous.hang_up(loss);
        self.cluster.fail(Diagnostic::new(Code::Cluster, loss).help(
            "the search cannot go on without that rank; with `--checkpoint` it can be resumed",
        ))
    }
}

impl Transport for Dataflow {
    fn membership(&self) -> Membership {
        let (rank, ranks) = (self.cluster.rank, self.cluster.size());
        Membership { rank, ranks, neighbours: self.rendezvous.neighbours }
    }

    fn name(&self, rank: usize) -> String {
        self.cluster.name(rank)
    }

    fn swap(&mut self, mine: Vec<u8>) -> Result<Vec<Vec<u8>>, Diagnostic> {
        let number = *self.notes_out.time();
        self.notes_out.send((number, self.cluster.rank, mine));
        self.notes_out.advance_to(number + 1);
        while self.notes_probe.less_equal(&number) {
            self.step(true)?;
        }
        let mut notes: Vec<_> =
            self.notes_in.borrow_mut().extract_if(.., |note| note.0 == number).collect();
        let take = |rank| match notes.iter().position(|note| note.1 == rank) {
            Some(at) => Ok(notes.swap_remove(at).2),
            None => Err(self.lose(&format!("{} left before the search was over", self.name(rank)))),
        };
        (0..self.cluster.size()).map(take).collect()
    }

    fn open_epoch(&mut self) {
        let trays = Rc::new(RefCell::new(Trays { frontier: Some(0), ..Trays::default() }));
        let (shared, mut made) = (Rc::clone(&trays), None);
        self.worker.dataflow::<Time, _, _>(|scope| {
            let (back, messages) = scope.feedback::<Vec<Message>>(time(0, 1));
            let to_owner = Exchange::new(|message: &Message| message.to as u64);
            let sent = messages.unary_frontier::<CapacityContainerBuilder<_>, _, _, _>(
                to_owner,
                "Rank",
                |held, info| {
                    made = Some((held, scope.activator_for(info.address)));
                    move |(input, frontier), output| {
                        let mut trays = shared.borrow_mut();
                        input.for_each(|stamp, messages| {
                            let stamped = |message| Some((stamp.retain_least(0)?, message));
                            trays.incoming.extend(messages.drain(..).filter_map(stamped));
                        });
                        for (capability, message) in trays.outgoing.drain(..) {
                            output.session(&capability).give_container(&mut vec![message]);
                        }
                        trays.frontier = frontier.frontier().first().copied();
                    }
                },
            );
            sent.connect_loop(back);
        });
        self.epoch = made.map(|(held, operator)| Loop { trays, held, clock: 0, operator });
    }

    fn send(&mut self, message: Message) {
        let epoch = self.epoch();
        epoch.trays.borrow_mut().outgoing.push((epoch.held.clone(), message));
        epoch.operator.activate();
    }

    fn hold(&mut self, layer: u64) {
        let epoch = self.epoch();
        epoch.clock += u64::from(!epoch.trays.borrow().outgoing.is_empty());
        let later = time(layer.max(layer_of(*epoch.held.time())), epoch.clock);
        if later != *epoch.held.time() {
            epoch.held.downgrade(&later);
            epoch.operator.activate();
        }
    }

    fn exchange(&mut self, may_sleep: bool) -> Result<u64, Diagnostic> {
        // A message takes one step to leave the operator, and another to go round the loop.
        self.step(may_sleep)?;
        self.step(false)?;
        let trays = self.epoch().trays.borrow();
        Ok(trays.frontier.map_or(IDLE, layer_of))
    }

    fn receive(&mut self) -> Option<Message> {
        let ranks = self.cluster.size();
        let epoch = self.epoch();
        let (capability, message) = epoch.trays.borrow_mut().incoming.pop_front()?;
        epoch.clock = epoch.clock.max(clock_of(*capability.time()));
        if layer_of(*capability.time()) < layer_of(*epoch.held.time()) {
            epoch.held = capability;
        }
        epoch.operator.activate();
        if message.from >= ranks || message.from == self.cluster.rank {
            self.rendezvous.alarm.raise("a rank sent a message under a false name".to_owned());
            return None;
        }
        Some(message)
    }

    fn is_ahead(&self) -> bool {
        self.epoch.as_ref().is_some_and(|epoch| {
            epoch
                .trays
                .borrow()
                .frontier
                .is_some_and(|it| epoch.clock.saturating_sub(clock_of(it)) > LEAD)
        })
    }

    fn close_epoch(&mut self) -> Result<(), Diagnostic> {
        let Some(Loop { trays, held, operator, .. }) = self.epoch.take() else { return Ok(()) };
        drop(held);
        operator.activate();
        while trays.borrow().frontier.is_some() {
            // Only news can still come, and the reports will repeat it.
            if trays.borrow_mut().incoming.drain(..).count() > 0 {
                operator.activate();
            }
            self.step(true)?;
        }
        Ok(())
    }

    fn reject(&mut self, rank: usize) -> Diagnostic {
        self.lose(&format!("{} sent data that is no part of this search", self.name(rank)))
    }

    fn alarm(&self) -> Option<Arc<AtomicBool>> {
        (self.cluster.size() > 1).then(|| Arc::clone(&self.rendezvous.alarm.flag))
    }

    fn sent_bytes(&self) -> u64 {
        self.rendezvous.wires.iter().flatten().map(|it| it.sent_bytes.load(Ordering::Relaxed)).sum()
    }
}

/// Without this, a rank that panics would wait for the others, and they for it.
impl Drop for Dataflow {
    fn drop(&mut self) {
        if std::thread::panicking() {
            self.rendezvous.hang_up(&format!("{} has crashed", self.name(self.cluster.rank)));
        }
    }
}
