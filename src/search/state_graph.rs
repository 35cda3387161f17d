//! The reachable states, the moves between them, and each state's distance to a goal.

use indexmap::{IndexMap, IndexSet};

use super::dijkstra::distances;
use super::index::Index;
use super::limits::{Ending, Limit, Stats, Status};
use super::memory::{Budget, OutOfMemory, filled};
use super::nodes::{NodeId, Nodes};
use super::space::{DEAD_END, FORBIDDEN, MAX_COST, Path, Space, Successors};
use super::stop::Stop;
use super::verdict::Halt;
use super::watch::Watch;

/// Kept in hand for each state: its distance, its estimate and its place in the open list.
const LATER_BYTES: usize = 24;
/// States expanded together, so that their cache misses overlap.
const BATCH: usize = 16;

#[derive(Clone, Copy, Default)]
struct Edge {
    other: NodeId,
    /// The index of its cost. A puzzle has few different costs.
    cost_index: u32,
}

/// Whether play goes on from a goal.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum AtGoal {
    /// A goal has no moves.
    Stop,
    /// A goal is a state like any other.
    GoOn,
}

/// States are numbered in the order of a breadth-first search.
pub struct StateGraph {
    nodes: Nodes<0>,
    edges: Vec<Edge>,
    /// Where the edges that leave each expanded state end.
    ends: Vec<u32>,
    costs: IndexSet<u64, foldhash::fast::FixedState>,
    goals: Vec<NodeId>,
    /// What stopped the exploration, if it does not cover every reachable state.
    pub cut_short: Option<Ending>,
    pub peak_bytes: u64,
}

impl StateGraph {
    /// Spreads out from the `seeds` for as long as the limits allow. It pauses at a number of states,
    /// where a search pauses at one of expansions.
    pub fn explore<'a, S: Space>(
        space: &mut S,
        seeds: impl Iterator<Item = &'a [u64]>,
        at_goal: AtGoal,
        watch: Watch,
    ) -> Result<StateGraph, S::Fault> {
        let mut graph = StateGraph {
            nodes: Nodes::new(space.width()),
            edges: Vec::new(),
            ends: Vec::new(),
            costs: IndexSet::default(),
            goals: Vec::new(),
            cut_short: None,
            peak_bytes: 0,
        };
        let budget = &mut Budget::new(watch.memory());
        match graph.spread(space, seeds, at_goal, watch, budget) {
            Ok(()) => {}
            Err(Halt::Stopped(ending)) => graph.cut_short = Some(ending),
            Err(Halt::Fault(fault)) => return Err(fault),
        }
        graph.edges.truncate(graph.ends.last().map_or(0, |&end| end as usize));
        Ok(StateGraph { peak_bytes: budget.peak(), ..graph })
    }

    fn spread<'a, S: Space>(
        &mut self,
        space: &mut S,
        seeds: impl Iterator<Item = &'a [u64]>,
        at_goal: AtGoal,
        mut watch: Watch,
        budget: &mut Budget,
    ) -> Result<(), Halt<S::Fault>> {
        let index = &mut Index::new(space.state_bits(), budget)?;
        for seed in seeds {
            self.admit(space, seed, index, budget)?;
        }
        let mut batch: [Successors; BATCH] = Default::default();
        while self.ends.len() < self.len() {
            let (expanded, distinct) = (self.ends.len() as u64, self.len() as u64);
            if distinct > watch.quota.pause {
                return Err(Ending::Paused.into());
            } else if expanded >= watch.quota.limit {
                return Err(Limit::Nodes.into());
            }
            let stats = Stats { expanded, distinct, peak_bytes: budget.peak(), ..Stats::default() };
            watch.check(0, || stats)?;

            let waiting = expanded as NodeId..self.nodes.len();
            let allowed = (watch.quota.limit - expanded).min(BATCH as u64) as usize;
            let batch = &mut batch[..waiting.len().min(allowed)];
            for (from, successors) in waiting.zip(batch.iter_mut()) {
                successors.clear();
                if at_goal == AtGoal::GoOn || self.goals.binary_search(&from).is_err() {
                    space.expand(self.nodes.state(from), 0, successors)?;
                }
                successors.records(space.width()).for_each(|(_, _, state)| index.prefetch(state));
            }
            for successors in batch {
                for (cost, _, state) in successors.records(space.width()) {
                    if let Some(to) = self.admit(space, state, index, budget)? {
                        self.add_edge(to, cost, budget)?;
                    }
                }
                budget.reserve(&mut self.ends)?;
                self.ends.push(u32::try_from(self.edges.len()).map_err(|_| OutOfMemory)?);
            }
        }
        Ok(())
    }

    fn add_edge(&mut self, to: NodeId, cost: u64, budget: &mut Budget) -> Result<(), OutOfMemory> {
        let cost_index = match self.edges.last() {
            Some(last) if self.costs[last.cost_index as usize] == cost => last.cost_index,
            _ => self.costs.insert_full(cost).0 as u32,
        };
        // Finding the distances takes a reversed copy of each edge.
        budget.claim(size_of::<Edge>())?;
        budget.reserve(&mut self.edges)?;
        self.edges.push(Edge { other: to, cost_index });
        Ok(())
    }

    /// The state's node, unless it may not be entered.
    #[inline]
    fn admit<S: Space>(
        &mut self,
        space: &mut S,
        state: &[u64],
        index: &mut Index,
        budget: &mut Budget,
    ) -> Result<Option<NodeId>, Halt<S::Fault>> {
        let vacancy = match index.find(state, &self.nodes) {
            Ok(known) => return Ok(Some(known)),
            Err(_) if space.estimate(state).map_err(Halt::Fault)? == FORBIDDEN => return Ok(None),
            Err(vacancy) => vacancy,
        };
        let is_goal = space.is_goal(state).map_err(Halt::Fault)?;
        budget.claim(LATER_BYTES)?;
        budget.reserve(&mut self.goals)?;
        let node = self.nodes.push(state, budget)?;
        self.goals.extend(is_goal.then_some(node));
        index.insert(vacancy, &self.nodes, budget)?;
        Ok(Some(node))
    }

    /// What cut short an exploration that was not told to pause.
    pub fn stopped_by(&self) -> Option<Status> {
        self.cut_short.map(|ending| match ending {
            Ending::Paused => Status::Limit(Limit::Nodes),
            Ending::Over(status) => status,
        })
    }

    pub fn len(&self) -> usize {
        self.nodes.len() as usize
    }

    pub fn state(&self, number: usize) -> &[u64] {
        self.nodes.state(number as NodeId)
    }

    pub fn expanded(&self) -> usize {
        self.ends.len()
    }

    pub fn move_count(&self) -> usize {
        self.edges.len()
    }

    pub fn goal_count(&self) -> usize {
        self.goals.len()
    }

    pub fn has_moves(&self, number: usize) -> bool {
        !span(&self.ends, number).is_empty()
    }

    /// Every known move: where from, its cost, and where to.
    pub fn moves(&self) -> impl Iterator<Item = (usize, u64, usize)> {
        (0..self.ends.len()).flat_map(move |from| {
            let edges = self.edges[span(&self.ends, from)].iter();
            edges.map(move |edge| (from, self.costs[edge.cost_index as usize], edge.other as usize))
        })
    }

    /// The cost of each state's cheapest known way to a goal, or [`DEAD_END`].
    pub fn distances(&self, stop: &Stop) -> Result<Vec<u64>, Status> {
        self.distances_at(|cost| cost, stop)
    }

    /// The same, with a `price` in place of each cost.
    pub fn distances_at(
        &self,
        price: impl Fn(u64) -> u64,
        stop: &Stop,
    ) -> Result<Vec<u64>, Status> {
        let watch = &mut Watch::new(stop);
        let mut ends = filled(self.len(), 0u32)?;
        self.edges.iter().for_each(|edge| ends[edge.other as usize] += 1);
        ends.iter_mut().fold(0, |start, count| start + std::mem::replace(count, start));
        let mut reversed = filled(self.edges.len(), Edge::default())?;
        for from in 0..self.ends.len() {
            watch.poll()?;
            for &Edge { other, cost_index } in &self.edges[span(&self.ends, from)] {
                reversed[ends[other as usize] as usize] =
                    Edge { other: from as NodeId, cost_index };
                ends[other as usize] += 1;
            }
        }
        self.cheapest(&self.goals, &reversed, &ends, price, watch)
    }

    /// A cheapest known path from the first state to a goal, and its cost.
    pub fn cheapest_solution(&self, stop: &Stop) -> Result<Option<(Path, u64)>, Status> {
        let left = self.distances(stop)?;
        // Free moves may lead in circles, so the cheapest moves are followed breadth first.
        let mut reached = IndexMap::<usize, usize, foldhash::fast::FixedState>::from_iter([(0, 0)]);
        let mut at = 0;
        while let Some((&from, _)) = reached.get_index(at).filter(|_| left[0] < MAX_COST) {
            if self.goals.binary_search(&(from as NodeId)).is_ok() {
                let back = std::iter::successors(Some(from), |&it| (it != 0).then(|| reached[&it]));
                let mut path = Path::default();
                Vec::from_iter(back)
                    .iter()
                    .rev()
                    .for_each(|&it| path.push(self.state(it), left[0] - left[it]));
                return Ok(Some((path, left[0])));
            }
            for edge in self.ends.get(from).map_or(&[][..], |_| &self.edges[span(&self.ends, from)])
            {
                let (to, cost) = (edge.other as usize, self.costs[edge.cost_index as usize]);
                if left[to].saturating_add(cost) == left[from] {
                    reached.entry(to).or_insert(from);
                }
            }
            at += 1;
        }
        Ok(None)
    }

    /// The cheapest cost of each state from the first, or [`DEAD_END`] where a graph that was cut
    /// short cannot tell.
    pub fn costs(&self) -> Result<Vec<u64>, Status> {
        let mut costs = match self.costs.first() {
            Some(&each) if self.costs.len() == 1 => self.depths(each)?,
            _ if self.len() == 0 => Vec::new(),
            _ => self.distances_from(0, &Stop::default())?,
        };
        let horizon = costs[self.ends.len()..].iter().copied().min().unwrap_or(DEAD_END);
        costs.iter_mut().filter(|cost| **cost >= horizon).for_each(|cost| *cost = DEAD_END);
        Ok(costs)
    }

    /// The cost of the cheapest known way from one state to each, or [`DEAD_END`].
    pub fn distances_from(&self, state: usize, stop: &Stop) -> Result<Vec<u64>, Status> {
        self.cheapest(&[state as NodeId], &self.edges, &self.ends, |it| it, &mut Watch::new(stop))
    }

    /// With one cost for every move, the states are already in the order of their costs.
    fn depths(&self, each: u64) -> Result<Vec<u64>, OutOfMemory> {
        let (mut costs, mut reached) = (filled(self.len(), DEAD_END)?, 1);
        costs[0] = 0;
        for (from, _, to) in self.moves() {
            if to == reached {
                (costs[to], reached) = ((costs[from] + each).min(MAX_COST), reached + 1);
            }
        }
        Ok(costs)
    }

    /// Dijkstra's algorithm from the `sources`, along `edges` that `ends` divides among the states.
    fn cheapest(
        &self,
        sources: &[NodeId],
        edges: &[Edge],
        ends: &[u32],
        price: impl Fn(u64) -> u64,
        watch: &mut Watch,
    ) -> Result<Vec<u64>, Status> {
        let (prices, mut polled) = (Vec::from_iter(self.costs.iter().copied().map(price)), Ok(()));
        let found = distances(self.len(), sources.iter().map(|&node| node as usize), |node| {
            // With no more edges, the search soon runs out.
            polled = polled.and_then(|()| watch.poll());
            let is_open = node < ends.len() && polled.is_ok();
            let leaving = if is_open { &edges[span(ends, node)] } else { &[] };
            leaving.iter().map(|edge| (edge.other as usize, prices[edge.cost_index as usize]))
        })?;
        polled.map(|()| found)
    }
}

fn span(ends: &[u32], number: usize) -> std::ops::Range<usize> {
    number.checked_sub(1).map_or(0, |before| ends[before] as usize)..ends[number] as usize
}
