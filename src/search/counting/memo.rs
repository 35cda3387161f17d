//! What a depth-first count remembers of the states that it has been at. It may forget any of it.

use num_bigint::BigUint;

use crate::search::index::Index;
use crate::search::memory::{Budget, OutOfMemory};
use crate::search::nodes::Nodes;

/// In place of a node's parent: what is known of the solutions through it.
const UNKNOWN: u32 = u32::MAX;
const NONE: u32 = 0;
/// A hit pays for this many look-ups.
const LOOK_UPS_PER_HIT: u64 = 12;
/// Look-ups that have not paid get another trial of this many, once in so many arrivals.
const TRIAL: (u64, u64) = (1 << 16, 1 << 22);

pub enum Recalled<'a> {
    /// This is the cheapest way to the state so far, and the first.
    Nothing,
    /// No cheapest solution comes this way.
    CheaperWay,
    /// It has been reached at this cost, but the solutions from there have to be counted again.
    Visited,
    Solutions(&'a BigUint),
}

pub struct Memo {
    /// A node is marked as expanded if it lies on a loop of free moves.
    stores: Option<(Nodes<0>, Index)>,
    counts: Vec<BigUint>,
    shape: (usize, u32),
    room: (usize, Option<u64>),
    budget: Budget,
    peak_bytes: u64,
    credit: u64,
    arrivals: u64,
}

impl Memo {
    /// The `shape` is the words and the bits of a state, and the `room` is as for [`Budget::among`].
    pub fn new(shape: (usize, u32), room: (usize, Option<u64>)) -> Memo {
        let mut budget = Budget::among(room.0, room.1);
        Memo {
            stores: Index::new(shape.1, &mut budget).ok().map(|index| (Nodes::new(shape.0), index)),
            counts: vec![BigUint::ZERO],
            peak_bytes: 0,
            credit: TRIAL.0,
            arrivals: 0,
            shape,
            room,
            budget,
        }
    }

    pub fn peak_bytes(&self) -> u64 {
        self.peak_bytes.max(self.budget.peak())
    }

    /// Counts an arrival at a state, and says whether to look it up.
    #[inline]
    pub fn pays(&mut self) -> bool {
        self.arrivals += 1;
        if self.arrivals.is_multiple_of(TRIAL.1) {
            self.credit = self.credit.max(TRIAL.0);
        }
        self.credit > 0
    }

    /// Notes the arrival too. The solutions from a state on a loop of free moves depend on the way
    /// there, unless the last move `was_paid`.
    pub fn recall(&mut self, state: &[u64], cost: u64, was_paid: bool) -> Recalled<'_> {
        self.credit = self.credit.saturating_sub(1);
        let Some((nodes, index)) = &mut self.stores else { return Recalled::Nothing };
        let node = match index.find(state, nodes) {
            Ok(node) if nodes.cost(node) <= cost => {
                self.credit += LOOK_UPS_PER_HIT;
                return match nodes.parent(node) {
                    _ if nodes.cost(node) < cost => Recalled::CheaperWay,
                    UNKNOWN => Recalled::Visited,
                    _ if nodes.was_expanded(node) && !was_paid => Recalled::Visited,
                    place => Recalled::Solutions(&self.counts[place as usize]),
                };
            }
            Ok(node) => Ok(node),
            Err(vacancy) => nodes
                .push(state, &mut self.budget)
                .and_then(|node| index.insert(vacancy, nodes, &mut self.budget).and(Ok(node))),
        };
        if node.and_then(|node| nodes.link(node, UNKNOWN, cost, &mut self.budget)).is_err() {
            self.forget();
        }
        Recalled::Nothing
    }

    pub fn note(&mut self, state: &[u64], cost: u64, solutions: &BigUint, is_on_loop: bool) {
        if self.try_to_note(state, cost, solutions, is_on_loop).is_err() {
            self.forget();
        }
    }

    fn try_to_note(
        &mut self,
        state: &[u64],
        cost: u64,
        solutions: &BigUint,
        is_on_loop: bool,
    ) -> Result<(), OutOfMemory> {
        let Some((nodes, index)) = &mut self.stores else { return Ok(()) };
        let is_awaited = |&node: &u32| nodes.cost(node) == cost && nodes.parent(node) == UNKNOWN;
        let Some(node) = index.find(state, nodes).ok().filter(is_awaited) else { return Ok(()) };
        let mut place = NONE;
        if *solutions != BigUint::ZERO {
            self.budget.reserve(&mut self.counts)?;
            self.budget.claim(32 + solutions.bits() as usize / 8)?;
            place = self.counts.len() as u32;
            self.counts.push(solutions.clone());
        }
        nodes.link(node, place, cost, &mut self.budget)?;
        if is_on_loop {
            nodes.mark_expanded(node);
        }
        Ok(())
    }

    /// For when a solution turns up that is cheaper than all those that were counted.
    pub fn discard_counts(&mut self) {
        self.counts.fill(BigUint::ZERO);
    }

    /// A depth-first search mostly meets again what it met of late, so a full memo starts afresh.
    #[cold]
    fn forget(&mut self) {
        let (peak_bytes, credit, arrivals) = (self.peak_bytes(), self.credit, self.arrivals);
        self.stores = None;
        *self = Memo { peak_bytes, credit, arrivals, ..Memo::new(self.shape, self.room) };
    }
}
