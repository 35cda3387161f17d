//! Goes on with an A* that has grown large, by dividing its stores between threads.

use std::sync::{Mutex, PoisonError, RwLock};

use super::in_process::Hub;
use super::message::owner;
use super::partition::Partition;
use super::transport::Transport;
use super::validator::Validator;
use crate::search::limits::{Limits, Quota, Setback, Stats, Watch};
use crate::search::memory::OutOfMemory;
use crate::search::nodes::NodeId;
use crate::search::space::Space;
use crate::search::threads::{IS_WASM, Workers, lock, on_threads};
use crate::search::verdict::{Unfinished, Verdict};
use crate::source::Diagnostic;

struct Division {
    unfinished: Unfinished,
    /// For each node, its owner, and its number there.
    places: Vec<(u16, NodeId)>,
    /// How many nodes each rank gets.
    sizes: Vec<NodeId>,
}

struct Handover<'a, S> {
    workers: Workers<'a, S>,
    /// Until every thread has taken its part.
    division: RwLock<Option<Division>>,
    so_far: &'a Verdict,
    quota: Quota,
    memory: Option<u64>,
}

/// Takes up a search that has left its stores unfinished. Any other verdict stands.
pub fn finish_on_threads<S: Space<Fault = Diagnostic>>(
    workers: Workers<S>,
    mut so_far: Verdict,
    watch: Watch,
) -> Result<Verdict, Diagnostic> {
    let Some(unfinished) = so_far.findings.unfinished.take().filter(|_| !IS_WASM) else {
        return Ok(so_far);
    };
    so_far.stats.distinct = unfinished.nodes.len().into();
    let run = match unfinished.nodes.width() {
        1 => Handover::run::<1>,
        2 => Handover::run::<2>,
        _ => Handover::run::<0>,
    };
    let (count, quota) = (workers.count, watch.quota);
    let memory = watch.limits().memory.map(|limit| limit / count as u64);
    let division = RwLock::new(Some(Division::new(unfinished, count)));
    let handover = Handover { workers, division, so_far: &so_far, quota, memory };
    let (hub, watch) = (Hub::new(count), Mutex::new(watch));
    // The first thread minds the limits for all.
    let ended = on_threads(count, |rank| match (rank, &mut hub.endpoint(rank)) {
        (0, transport) => run(&handover, transport, &mut lock(&watch)),
        (_, transport) => {
            run(&handover, transport, &mut Watch::new(&Limits::default(), &mut |_| {}))
        }
    });
    match ended.map_err(Setback::from).and_then(|mut all| all.swap_remove(0)) {
        Ok(verdict) => Ok(verdict),
        Err(Setback::Stopped(status)) => Ok(Verdict { ending: status.into(), ..so_far }),
        Err(Setback::Refused(error)) => Err(error),
    }
}

impl<S: Space<Fault = Diagnostic>> Handover<'_, S> {
    fn run<const W: usize>(
        &self,
        transport: &mut dyn Transport,
        watch: &mut Watch,
    ) -> Result<Verdict, Setback<Diagnostic>> {
        let (space, membership) = ((self.workers.space)(), transport.membership());
        let validator = Validator::trusting(space.width());
        let partition = Partition::<_, W>::new(space, &validator, membership, self.memory);
        let partition = partition.and_then(|mut partition| {
            let division = self.division.read().unwrap_or_else(PoisonError::into_inner);
            division.iter().try_for_each(|it| it.fill(&mut partition)).map(|()| partition)
        });
        let mut partition = transport.agree(partition.map_err(Setback::from))?;
        self.division.write().unwrap_or_else(PoisonError::into_inner).take();
        let (findings, frontier) = (&self.so_far.findings, &mut partition.frontier);
        if membership.rank == 0 {
            frontier.stats = Stats { distinct: 0, ..self.so_far.stats };
            frontier.trusted_dead_ends = findings.trusted_dead_ends;
            frontier.overflowed = findings.overflowed;
        }
        Ok(partition.solve(transport, (self.quota, findings.bound), None, watch)?.0)
    }
}

impl Division {
    fn new(unfinished: Unfinished, ranks: usize) -> Division {
        let mut sizes = vec![0; ranks];
        let place = |node| {
            let rank = owner(unfinished.nodes.state(node), ranks);
            sizes[rank] += 1;
            (rank as u16, sizes[rank] - 1)
        };
        let places = (0..unfinished.nodes.len()).map(place).collect();
        Division { unfinished, places, sizes }
    }

    fn place(&self, node: NodeId) -> (usize, NodeId) {
        let (rank, node) = self.places[node as usize];
        (rank.into(), node)
    }

    /// Fills an empty partition with its part.
    fn fill<S: Space, const W: usize>(
        &self,
        part: &mut Partition<S, W>,
    ) -> Result<(), OutOfMemory> {
        let (Unfinished { nodes, open }, rank) = (&self.unfinished, part.membership.rank);
        part.frontier.index.make_room(self.sizes[rank].into(), &mut part.budget)?;
        for old in (0..nodes.len()).filter(|&old| self.place(old).0 == rank) {
            let parent = self.place(nodes.parent(old));
            part.restore(nodes.state(old), parent, nodes.cost(old), nodes.was_expanded(old))?;
        }
        let entries = open.iter().rev().map(|entry| (self.place(entry.node), entry.h));
        let mut own = entries.filter(|((owner, _), _)| *owner == rank);
        own.try_for_each(|((_, node), estimate)| part.reopen(node, Some(estimate)))
    }
}
