//! Visits every state that one rank owns, cheapest first, and keeps the moves that lead to each.
//!
//! A record names the node that it comes from, and brings the cost of its move. It is flagged the
//! first time that the move is made, and not when a reopened state makes it again.

use std::convert::Infallible;

use indexmap::IndexSet;

use super::epoch::Work;
use super::message::{Batch, Record, Refusal, owner};
use super::report::{Counts, Finds, Pause};
use super::transport::{IDLE, Membership};
use super::validator::Validator;
use crate::search::frontier::{Frontier, Reached};
use crate::search::index::Probe;
use crate::search::memory::{Budget, OutOfMemory};
use crate::search::nodes::{NodeId, Nodes};
use crate::search::open::Entry;
use crate::search::order::Order;
use crate::search::space::{FORBIDDEN, Failure, MAX_COST, NOT_ESTIMATED, Space, Successors};
use crate::search::state_graph::AtGoal;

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
    cost_index: u32,
    rank: u16,
}

/// One rank's states, and the moves that end in them.
pub struct Subgraph {
    frontier: Frontier<0>,
    pub facts: Vec<Facts>,
    ways_in: Vec<WayIn>,
    costs: IndexSet<u64, foldhash::fast::FixedState>,
    pub(super) budget: Budget,
}

impl Subgraph {
    pub fn nodes(&self) -> &Nodes<0> {
        &self.frontier.nodes
    }

    /// The counts of some work on it.
    pub(super) fn counts(&self, work: Counts) -> Counts {
        Counts { distinct: self.nodes().len().into(), peak_bytes: self.budget.peak(), ..work }
    }

    pub fn move_count(&self) -> u64 {
        self.ways_in.len() as u64
    }

    /// The rank and the node that each move to this one comes from, and its cost.
    pub(super) fn ways_in(&self, node: NodeId) -> impl Iterator<Item = (usize, NodeId, u64)> {
        let way = |number: u32| Some(&self.ways_in[number.checked_sub(1)? as usize]);
        std::iter::successors(way(self.facts[node as usize].last_way_in), move |it| way(it.before))
            .map(|it| (it.rank.into(), it.node, self.costs[it.cost_index as usize]))
    }

    fn add_way_in(&mut self, to: NodeId, rank: usize, record: Record) -> Result<(), OutOfMemory> {
        self.budget.reserve(&mut self.ways_in)?;
        let number = u32::try_from(self.ways_in.len() + 1).map_err(|_| OutOfMemory)?;
        let before = std::mem::replace(&mut self.facts[to as usize].last_way_in, number);
        let cost_index = self.costs.insert_full(record.extra).0 as u32;
        self.ways_in.push(WayIn { before, node: record.node, cost_index, rank: rank as u16 });
        Ok(())
    }
}

pub struct Enumeration<'a, S> {
    space: S,
    validator: &'a Validator<'a>,
    membership: Membership,
    at_goal: AtGoal,
    subgraph: Subgraph,
    successors: Successors,
    finds: Finds,
}

impl<'a, S: Space> Enumeration<'a, S> {
    /// There is no `start` if the puzzle's may not be entered.
    pub fn new(
        space: S,
        validator: &'a Validator,
        membership: Membership,
        memory: Option<u64>,
        start: Option<&[u64]>,
        at_goal: AtGoal,
    ) -> Result<Self, Refusal> {
        let mut budget = Budget::among(membership.neighbours, memory);
        let frontier = Frontier::new(&space, Order::Cheapest, &mut budget)?;
        let (facts, ways_in, costs, successors, finds) = Default::default();
        let subgraph = Subgraph { frontier, facts, ways_in, costs, budget };
        let mut enumeration =
            Enumeration { space, validator, membership, at_goal, subgraph, successors, finds };
        if let Some(state) = start.filter(|start| owner(start, membership.ranks) == membership.rank)
        {
            enumeration.reach(
                membership.rank,
                Record { state, ..Record::default() },
                enumeration.subgraph.frontier.index.probe(state),
            )?;
        }
        Ok(enumeration)
    }

    pub fn into_region(self) -> Subgraph {
        self.subgraph
    }

    /// Every reachable state is visited in the end, so any fault ends the enumeration.
    fn note_fault(&mut self, state: Vec<u64>) {
        (self.finds.fault, self.subgraph.frontier.incumbent) = (Some((0, state)), 0);
    }

    fn expand(&mut self, node: NodeId, outbox: &mut [Vec<u64>]) -> Result<(), OutOfMemory> {
        let Subgraph { frontier: Frontier { nodes, .. }, facts, .. } = &mut self.subgraph;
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
                        .write(&mut outbox[owner(state, self.membership.ranks)]);
                }
            }
        }
        faulty.map(<[u64]>::to_vec).into_iter().for_each(|state| self.note_fault(state));
        Ok(())
    }

    fn reach(&mut self, from: usize, record: Record, probe: Probe) -> Result<(), Refusal> {
        let (state, cost) = (record.state, record.cost.min(MAX_COST));
        let Subgraph { frontier, facts, budget, .. } = &mut self.subgraph;
        let found = frontier.index.finish(probe, state, &frontier.nodes);
        if found.is_err() && from != self.membership.rank && !self.validator.passes(state) {
            return Err(Refusal::Malformed);
        }
        let blind = || Ok::<_, Infallible>(0);
        let node = match frontier.reach((state, found), Entry::default(), cost, blind, budget) {
            Ok(Reached::Again(node) | Reached::Improved(Entry { node, .. })) => node,
            Ok(Reached::Refused) => unreachable!("its cost is in range, and it has no estimate"),
            Err(Failure::OutOfMemory) => return Err(Refusal::OutOfMemory),
        };
        if node as usize == facts.len() {
            // Its distance to a goal is kept in hand.
            budget.claim(size_of::<u64>())?;
            budget.reserve(facts)?;
            let is_goal = self.space.is_goal(state);
            facts.push(Facts { is_goal: matches!(is_goal, Ok(true)), ..Facts::default() });
            if is_goal.is_err() {
                self.note_fault(state.to_vec());
            }
        }
        if record.flag {
            self.subgraph.add_way_in(node, from, record)?;
        }
        Ok(())
    }
}

impl<S: Space> Work for Enumeration<'_, S> {
    fn lowest(&mut self) -> u64 {
        let Subgraph { frontier, budget, .. } = &mut self.subgraph;
        frontier.open.lowest_f(budget).filter(|&f| f < frontier.incumbent).unwrap_or(IDLE)
    }

    fn step(&mut self, allowed: u64, outbox: &mut [Vec<u64>]) -> Result<u64, Pause> {
        if allowed == 0 {
            return Err(Pause::Nodes);
        }
        let (lowest, mut expanded) = (self.lowest(), 0);
        while expanded < allowed.min(EXPANSIONS_AT_ONCE)
            && let Some(Entry { node, .. }) =
                self.subgraph.frontier.open.pop(lowest, &mut self.subgraph.budget)
        {
            if !self.subgraph.nodes().was_expanded(node) {
                self.expand(node, outbox)?;
                expanded += 1;
            }
        }
        self.subgraph.frontier.stats.expanded += expanded;
        self.absorb_own(self.membership.rank, outbox)?;
        Ok(expanded)
    }

    fn absorb(&mut self, from: usize, mut words: &[u64]) -> Result<(), Refusal> {
        let mut batch = Batch::new();
        while !words.is_empty() {
            for (record, probe) in
                batch.take(&mut words, self.validator, &self.subgraph.frontier)?
            {
                self.reach(from, record, probe)?;
            }
        }
        Ok(())
    }

    fn incumbent(&mut self) -> &mut u64 {
        &mut self.subgraph.frontier.incumbent
    }

    fn counts(&self) -> Counts {
        self.subgraph.counts(self.subgraph.frontier.stats.into())
    }

    fn finds(&self) -> Finds {
        self.finds.clone()
    }
}
