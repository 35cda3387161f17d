//! Goes on with an A* that has grown large, by dividing its stores between threads.

use std::sync::{Mutex, PoisonError, RwLock};

use super::in_process::Hub;
use super::message::owner_beside;
use super::partition::{Partition, Shard};
use super::transport::Transport;
use super::validator::Validator;
use crate::search::engine::BestFirst;
use crate::search::limits::{Abort, Stats};
use crate::search::memory::OutOfMemory;
use crate::search::nodes::{NodeId, Nodes};
use crate::search::open::Entry;
use crate::search::space::Space;
use crate::search::stop::Stop;
use crate::search::threads::{Workers, lock, on_threads};
use crate::search::verdict::Verdict;
use crate::search::watch::Watch;
use crate::source::Diagnostic;

struct Division {
    nodes: Nodes<0>,
    /// The best first.
    open: Vec<Entry>,
    /// For each node, its owner, and its number there.
    places: Vec<(u16, NodeId)>,
    /// How many nodes each rank gets.
    sizes: Vec<NodeId>,
}

/// The search between two of its turns.
pub struct Threaded {
    /// Until every thread has taken its part.
    division: RwLock<Option<Division>>,
    shards: Vec<Mutex<Option<Shard>>>,
    so_far: Verdict,
}

impl Threaded {
    /// Takes over from a `search` that has paused with this verdict.
    pub fn new(search: BestFirst, so_far: Verdict, threads: usize) -> Threaded {
        let division = RwLock::new(Some(Division::new(search, threads)));
        Threaded { division, shards: (0..threads).map(|_| Mutex::default()).collect(), so_far }
    }

    pub fn run<S: Space<Fault = Diagnostic>>(
        &mut self,
        workers: Workers<S>,
        watch: &mut Watch,
    ) -> Result<Verdict, Diagnostic> {
        let (count, quota) = (self.shards.len(), watch.quota);
        let memory = watch.memory().map(|limit| limit / count as u64);
        let (hub, watch) = (Hub::new(count), Mutex::new(watch));
        let ended = on_threads(count, |rank| {
            let (space, transport) = ((workers.space)(), &mut hub.endpoint(rank));
            let run = match space.width() {
                1 => Threaded::run_one::<S, 1>,
                2 => Threaded::run_one::<S, 2>,
                _ => Threaded::run_one::<S, 0>,
            };
            // The first thread minds the limits for all.
            if rank == 0 {
                return run(self, space, memory, transport, &mut lock(&watch));
            }
            let never = Stop::default();
            let mut watch = Watch::new(&never);
            watch.quota = quota;
            run(self, space, memory, transport, &mut watch)
        });
        match ended.map_err(Abort::from).and_then(|mut all| all.swap_remove(0)) {
            Ok(verdict) => self.so_far = verdict,
            Err(Abort::Stopped(status)) => self.so_far.ending = status.into(),
            Err(Abort::Refused(error)) => return Err(error),
        }
        Ok(self.so_far.clone())
    }

    fn run_one<S: Space<Fault = Diagnostic>, const W: usize>(
        &self,
        space: S,
        memory: Option<u64>,
        transport: &mut dyn Transport,
        watch: &mut Watch,
    ) -> Result<Verdict, Abort<Diagnostic>> {
        let (validator, membership) = (Validator::trusting(space.width()), transport.membership());
        let mut own = lock(&self.shards[membership.rank]);
        let shard = own.take().map_or_else(|| Shard::new(&space, membership, memory), Ok);
        let partition = shard.and_then(|shard| {
            let mut partition = Partition::<_, W>::new(shard, space, &validator, membership);
            if let Some(division) = &*self.division.read().unwrap_or_else(PoisonError::into_inner) {
                division.fill(&mut partition)?;
                if membership.rank == 0 {
                    partition.frontier.stats = Stats { distinct: 0, ..self.so_far.stats };
                    partition.frontier.seen = self.so_far.findings.seen;
                }
            }
            Ok(partition)
        });
        let mut partition = transport.agree(partition.map_err(Abort::from))?;
        self.division.write().unwrap_or_else(PoisonError::into_inner).take();
        let (verdict, _) = partition.solve(transport, self.so_far.findings.bound, None, watch)?;
        *own = Some(partition.into_shard());
        Ok(verdict)
    }
}

impl Division {
    fn new(BestFirst { mut frontier, mut stores }: BestFirst, ranks: usize) -> Division {
        let open = std::iter::from_fn(|| frontier.open.pop(u64::MAX, &mut stores.budget)).collect();
        let nodes = frontier.nodes;
        let mut sizes = vec![0; ranks];
        let place = |node| {
            let rank = owner_beside(frontier.fronts.as_deref(), nodes.state(node), ranks);
            sizes[rank] += 1;
            (rank as u16, sizes[rank] - 1)
        };
        let places = (0..nodes.len()).map(place).collect();
        Division { nodes, open, places, sizes }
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
        let (Division { nodes, open, .. }, rank) = (self, part.membership.rank);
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
