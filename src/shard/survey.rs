//! Visits every state that one rank owns, cheapest first, and keeps the moves that lead to each.
//!
//! A record names the node that it comes from, and brings the cost of its move. It is flagged the
//! first time that the move is made, and not when a reopened state makes it again.

use indexmap::IndexSet;

use super::leg::{Refusal, Work};
use super::link::{IDLE, Seat};
use super::post::{Batch, Record, owner};
use super::standing::{Counts, Finds, Pause};
use super::vetter::Vetter;
use crate::search::atlas::AtGoal;
use crate::search::index::{Index, Probe};
use crate::search::memory::{Budget, OutOfMemory};
use crate::search::nodes::{NodeId, Nodes};
use crate::search::open::{Entry, Open};
use crate::search::space::{FORBIDDEN, Failure, MAX_COST, NOT_ESTIMATED, Space, Successors};

const EXPANSIONS_AT_ONCE: u64 = 32;

/// What is known of a state beside its cost.
#[derive(Clone, Copy, Default)]
pub struct Facts {
    /// The number, from 1, of the last move that was found to lead here.
    last_way_in: u32,
    pub is_goal: bool,
    was_visited: bool,
    pub has_moves: bool,
}

struct WayIn {
    /// The number of the one before it that leads to the same state, or 0.
    before: u32,
    node: NodeId,
    /// The index of its cost. A puzzle has few different costs.
    price: u32,
    rank: u16,
}

/// One rank's states, and the moves that end in them.
pub struct Region {
    pub nodes: Nodes<0>,
    pub facts: Vec<Facts>,
    ways_in: Vec<WayIn>,
    prices: IndexSet<u64, foldhash::fast::FixedState>,
    pub(super) budget: Budget,
}

impl Region {
    pub fn move_count(&self) -> u64 {
        self.ways_in.len() as u64
    }

    /// The rank and the node that each move to this one comes from, and its cost.
    pub(super) fn ways_in(&self, node: NodeId) -> impl Iterator<Item = (usize, NodeId, u64)> {
        let way = |number: u32| Some(&self.ways_in[number.checked_sub(1)? as usize]);
        std::iter::successors(way(self.facts[node as usize].last_way_in), move |it| way(it.before))
            .map(|it| (it.rank.into(), it.node, self.prices[it.price as usize]))
    }

    fn add_way_in(&mut self, to: NodeId, rank: usize, record: Record) -> Result<(), OutOfMemory> {
        self.budget.reserve(&mut self.ways_in)?;
        let number = u32::try_from(self.ways_in.len() + 1).map_err(|_| OutOfMemory)?;
        let before = std::mem::replace(&mut self.facts[to as usize].last_way_in, number);
        let price = self.prices.insert_full(record.extra).0 as u32;
        self.ways_in.push(WayIn { before, node: record.node, price, rank: rank as u16 });
        Ok(())
    }
}

pub struct Survey<'a, S> {
    space: S,
    vetter: &'a Vetter<'a>,
    seat: Seat,
    at_goal: AtGoal,
    region: Region,
    index: Index,
    open: Open,
    successors: Successors,
    counts: Counts,
    finds: Finds,
    too_dear: u64,
}

impl<'a, S: Space> Survey<'a, S> {
    /// There is no `start` if the puzzle's may not be entered.
    pub fn new(
        space: S,
        vetter: &'a Vetter,
        seat: Seat,
        memory: Option<u64>,
        start: Option<&[u64]>,
        at_goal: AtGoal,
    ) -> Result<Self, Refusal> {
        let mut budget = Budget::among(seat.neighbours, memory);
        let (index, nodes) =
            (Index::new(space.state_bits(), &mut budget)?, Nodes::new(space.width()));
        let (facts, ways_in, prices, successors, counts, finds) = Default::default();
        let region = Region { nodes, facts, ways_in, prices, budget };
        let (open, too_dear) = (Open::new(), u64::MAX);
        let mut survey = Survey {
            space,
            vetter,
            seat,
            at_goal,
            region,
            index,
            open,
            successors,
            counts,
            finds,
            too_dear,
        };
        if let Some(state) = start.filter(|start| owner(start, seat.ranks) == seat.rank) {
            survey.reach(
                seat.rank,
                Record { state, ..Record::default() },
                survey.index.probe(state),
            )?;
        }
        Ok(survey)
    }

    pub fn into_region(self) -> Region {
        self.region
    }

    /// Every reachable state is visited in the end, so any fault ends the survey.
    fn note_fault(&mut self, state: Vec<u64>) {
        (self.finds.fault, self.too_dear) = (Some((0, state)), 0);
    }

    fn expand(&mut self, node: NodeId, post: &mut [Vec<u64>]) -> Result<(), OutOfMemory> {
        let Region { nodes, facts, .. } = &mut self.region;
        let (facts, paid) = (&mut facts[node as usize], nodes.cost(node));
        let flag = !std::mem::replace(&mut facts.was_visited, true);
        nodes.mark_expanded(node);
        if facts.is_goal && self.at_goal == AtGoal::Stop {
            return Ok(());
        }
        let mut faulty = match self.space.expand(nodes.state(node), 0, &mut self.successors) {
            Ok(()) => None,
            Err(Failure::OutOfMemory) => return Err(OutOfMemory),
            Err(Failure::Fault(_)) => Some(nodes.state(node)),
        };
        for (extra, estimate, state) in self.successors.records(nodes.width()) {
            match if estimate == NOT_ESTIMATED { self.space.estimate(state) } else { Ok(estimate) }
            {
                _ if faulty.is_some() => break,
                Err(_) => faulty = Some(state),
                Ok(FORBIDDEN) => {}
                Ok(_) => {
                    facts.has_moves = true;
                    Record { node, flag, cost: paid.saturating_add(extra), extra, state }
                        .write(&mut post[owner(state, self.seat.ranks)]);
                }
            }
        }
        faulty.map(<[u64]>::to_vec).into_iter().for_each(|state| self.note_fault(state));
        Ok(())
    }

    fn reach(&mut self, from: usize, record: Record, probe: Probe) -> Result<(), Refusal> {
        let (state, cost) = (record.state, record.cost.min(MAX_COST));
        let (node, is_cheaper) = match self.index.finish(probe, state, &self.region.nodes) {
            Ok(known) => (known, cost < self.region.nodes.cost(known)),
            Err(_) if from != self.seat.rank && !self.vetter.passes(state) => {
                return Err(Refusal::Malformed);
            }
            Err(vacancy) => {
                let is_goal = self.space.is_goal(state).unwrap_or_else(|_| {
                    self.note_fault(state.to_vec());
                    false
                });
                let Region { nodes, facts, budget, .. } = &mut self.region;
                // Its distance to a goal is kept in hand.
                budget.claim(size_of::<u64>())?;
                budget.reserve(facts)?;
                let node = nodes.push(state, budget)?;
                facts.push(Facts { is_goal, ..Facts::default() });
                self.index.insert(vacancy, nodes, budget)?;
                (node, true)
            }
        };
        if is_cheaper {
            let Region { nodes, budget, .. } = &mut self.region;
            self.counts.reopened += u64::from(nodes.was_expanded(node));
            nodes.link(node, node, cost, budget)?;
            self.open.push(Entry { f: cost, h: 0, node }, budget)?;
        }
        if record.flag {
            self.region.add_way_in(node, from, record)?;
        }
        Ok(())
    }
}

impl<S: Space> Work for Survey<'_, S> {
    fn lowest(&mut self) -> u64 {
        self.open.lowest_f(&mut self.region.budget).filter(|&f| f < self.too_dear).unwrap_or(IDLE)
    }

    fn step(&mut self, allowed: u64, post: &mut [Vec<u64>]) -> Result<u64, Pause> {
        if allowed == 0 {
            return Err(Pause::Nodes);
        }
        let (lowest, mut expanded) = (self.lowest(), 0);
        while expanded < allowed.min(EXPANSIONS_AT_ONCE)
            && let Some(Entry { node, .. }) = self.open.pop(lowest, &mut self.region.budget)
        {
            if !self.region.nodes.was_expanded(node) {
                self.expand(node, post)?;
                expanded += 1;
            }
        }
        self.counts.expanded += expanded;
        self.absorb_own(self.seat.rank, post)?;
        Ok(expanded)
    }

    fn absorb(&mut self, from: usize, mut words: &[u64]) -> Result<(), Refusal> {
        let mut batch = Batch::new();
        while !words.is_empty() {
            for (record, probe) in
                batch.take(&mut words, self.vetter, &self.index, &self.region.nodes)?
            {
                self.reach(from, record, probe)?;
            }
        }
        Ok(())
    }

    fn too_dear(&mut self) -> &mut u64 {
        &mut self.too_dear
    }

    fn counts(&self) -> Counts {
        let Region { nodes, budget, .. } = &self.region;
        Counts { distinct: nodes.len().into(), peak_bytes: budget.peak(), ..self.counts }
    }

    fn finds(&self) -> Finds {
        self.finds.clone()
    }
}
