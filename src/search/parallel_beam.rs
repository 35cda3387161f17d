//! A beam search for a rough estimate. Threads share each layer, only the states that it keeps are
//! stored, and it ends once its estimates have stopped falling.

use foldhash::fast::FixedState;
use indexmap::IndexSet;

use super::limits::{Abort, Stats};
use super::memory::Budget;
use super::space::{Failure, MAX_COST, NOT_ESTIMATED, Path, Space, Successors};
use super::threads::{Workers, map_on_threads};
use super::watch::Watch;
use super::{Limit, Status};

/// The states that a thread expands at a time, and that all do between two looks at the limits.
const CHUNK: usize = 128;
const SLAB: usize = 2048;
/// Layers that may pass without a lower estimate, beyond half of those before them.
const PATIENCE: usize = 8;
/// What a state takes beside its words.
const NODE_BYTES: usize = 96;

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Candidate {
    estimate: u64,
    state: Box<[u64]>,
    cost: u64,
    parent: usize,
}

#[derive(Default)]
pub struct Beam {
    states: IndexSet<Box<[u64]>, FixedState>,
    /// For each, its parent, its cost and its estimate.
    links: Vec<(usize, u64, u64)>,
    pub stats: Stats,
}

/// What some states of a layer lead to.
#[derive(Default)]
struct Finds {
    candidates: Vec<Candidate>,
    generated: u64,
    goal: Option<usize>,
}

impl Beam {
    /// Looks for a solution that costs less than `below`, keeping so many states at each depth.
    pub fn run<S: Space>(
        &mut self,
        workers: Workers<S>,
        start: &[u64],
        (width, below): (usize, u64),
        watch: &mut Watch,
    ) -> Result<Option<Path>, Abort<S::Fault>> {
        let mut budget = Budget::new(watch.memory());
        let estimate = (workers.space)().estimate(start).map_err(Abort::Refused)?;
        self.keep(Candidate { estimate, state: start.into(), cost: 0, parent: 0 });
        let (mut layer, mut depth, mut lowest) = (0..1, 0, (u64::MAX, 0));
        while !layer.is_empty() && depth <= lowest.1 + lowest.1 / 2 + PATIENCE {
            let (mut best, mut highest) = (Vec::new(), MAX_COST);
            for slab in Vec::from_iter(layer.clone()).chunks(SLAB) {
                if watch.quota.left(self.stats.expanded) < slab.len() as u64 {
                    return Err(Status::Limit(Limit::Nodes).into());
                }
                let expand =
                    |nodes: &&[usize]| self.expand(&mut (workers.space)(), nodes, highest, below);
                let chunks = Vec::from_iter(slab.chunks(CHUNK));
                for finds in map_on_threads(workers.count, &chunks, expand)? {
                    let Finds { candidates, generated, goal } = finds?;
                    if let Some(goal) = goal {
                        return Ok(Some(self.path_to(goal)));
                    }
                    self.stats.generated += generated;
                    best.extend(candidates);
                }
                self.stats.expanded += slab.len() as u64;
                let held = (self.states.len() + best.len()) * (NODE_BYTES + size_of_val(start));
                budget.hold_elsewhere(held as u64)?;
                best.sort_unstable();
                best.dedup_by(|a, b| a.state == b.state);
                best.truncate(width);
                highest = best.get(width - 1).map_or(highest, |it| it.estimate);
                (self.stats.distinct, self.stats.peak_bytes) =
                    (self.states.len() as u64, budget.peak());
                watch.look(0, self.stats)?;
            }
            depth += 1;
            lowest = best.first().map_or(lowest, |it| lowest.min((it.estimate, depth)));
            best.into_iter().for_each(|it| self.keep(it));
            layer = layer.end..self.states.len();
        }
        Ok(None)
    }

    fn keep(&mut self, Candidate { estimate, state, cost, parent }: Candidate) {
        if self.states.insert(state) {
            self.links.push((parent, cost, estimate));
        }
    }

    /// The new successors whose estimates are at most the `highest`.
    fn expand<S: Space>(
        &self,
        space: &mut S,
        nodes: &[usize],
        mut highest: u64,
        below: u64,
    ) -> Result<Finds, Abort<S::Fault>> {
        let (mut finds, mut successors) = (Finds::default(), Successors::default());
        for &parent in nodes {
            let (state, (_, paid, own)) = (&self.states[parent], self.links[parent]);
            if space.is_goal(state).map_err(Abort::Refused)? {
                return Ok(Finds { goal: Some(parent), ..finds });
            }
            space.expand(state, own, &mut successors).map_err(|failure| match failure {
                Failure::Fault(fault) => Abort::Refused(fault),
                Failure::OutOfMemory => Status::Limit(Limit::Memory).into(),
            })?;
            for (step, known, next) in successors.records(state.len()) {
                let estimate = match known {
                    NOT_ESTIMATED => space.estimate(next).map_err(Abort::Refused)?,
                    _ => known,
                };
                let cost = paid.saturating_add(step);
                if estimate <= highest && cost < below && !self.states.contains(next) {
                    finds.candidates.push(Candidate { estimate, state: next.into(), cost, parent });
                }
            }
            finds.generated += successors.count(state.len()) as u64;
            // A few parents seldom have so many of the best, and sorting all the rest would take long.
            if finds.candidates.len() >= 16 * CHUNK {
                highest = finds.candidates.select_nth_unstable(8 * CHUNK).1.estimate;
                finds.candidates.truncate(8 * CHUNK);
            }
        }
        Ok(finds)
    }

    fn path_to(&self, goal: usize) -> Path {
        let back = std::iter::successors(Some(goal), |&it| (it > 0).then(|| self.links[it].0));
        let mut path = Path::default();
        Vec::from_iter(back)
            .into_iter()
            .rev()
            .for_each(|it| path.push(&self.states[it], self.links[it].1));
        path
    }
}
