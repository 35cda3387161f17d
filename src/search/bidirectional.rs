//! Dijkstra's algorithm from both ends at once.

use super::engine::{Findings, Halt};
use super::index::Index;
use super::limits::{Limit, Stats, Watch};
use super::memory::Budget;
use super::nodes::{NodeId, Nodes};
use super::open::{Entry, Open};
use super::space::{FORBIDDEN, MAX_COST, Space, Successors};

struct Side<'a, S: ?Sized> {
    space: &'a mut S,
    nodes: Nodes<0>,
    index: Index,
    open: Open,
    /// No open state on this side was reached for less.
    radius: u64,
}

struct Search<'a, S: ?Sized> {
    /// Forwards, then backwards.
    sides: [Side<'a, S>; 2],
    budget: Budget,
    stats: Stats,
    /// The cheapest path so far: its cost, and the node on each side where its halves meet.
    best: Option<(u64, [NodeId; 2])>,
    overflowed: bool,
}

/// The moves of `backward` undo those of `forward`. The `goals` lie one after another.
pub fn run<S: Space + ?Sized>(
    [forward, backward]: [&mut S; 2],
    [start, goals]: [&[u64]; 2],
    mut watch: Watch,
    findings: &mut Findings,
) -> (Result<(), Halt<S::Fault>>, Stats) {
    let mut budget = Budget::new(watch.limits().memory);
    let sides = [forward, backward].map(|space| {
        let (nodes, index) =
            (Nodes::new(space.width()), Index::new(space.state_bits(), &mut budget));
        index.map(|index| Side { space, nodes, index, open: Open::new(), radius: 0 })
    });
    let [Ok(forward), Ok(backward)] = sides else {
        return (Err(Limit::Memory.into()), Stats::default());
    };
    let (sides, stats) = ([forward, backward], Stats::default());
    let mut search = Search { sides, budget, stats, best: None, overflowed: false };
    let ending = search.run([start, goals], &mut watch);
    (findings.bound, findings.overflowed) = (search.bound(), search.overflowed);
    findings.solution = search.best.map(|(cost, [near, far])| {
        let mut path = search.sides[0].nodes.path_to(near);
        for (state, left) in search.sides[1].nodes.path_to(far).iter().rev().skip(1) {
            path.push(state, cost - left);
        }
        (path, cost)
    });
    (ending, Stats { elapsed: watch.elapsed(), ..search.stats() })
}

impl<S: Space + ?Sized> Search<'_, S> {
    fn run(&mut self, ends: [&[u64]; 2], watch: &mut Watch) -> Result<(), Halt<S::Fault>> {
        let width = self.sides[0].space.width();
        for (side, states) in ends.into_iter().enumerate() {
            states.chunks_exact(width).try_for_each(|state| self.reach(side, state, None, 0))?;
        }
        let mut successors = Successors::default();
        loop {
            let side = usize::from(self.sides[1].nodes.len() < self.sides[0].nodes.len());
            let Side { open, nodes, radius, .. } = &mut self.sides[side];
            let Some(Entry { f: cost, node, .. }) = open.pop(u64::MAX, &mut self.budget) else {
                return Ok(());
            };
            if nodes.was_expanded(node) {
                continue;
            }
            *radius = cost;
            if self.best.is_some_and(|(best, _)| self.bound() >= best) {
                return Ok(());
            }
            if watch.limits().nodes.is_some_and(|limit| self.stats.expanded >= limit) {
                return Err(Limit::Nodes.into());
            }
            self.expand(side, node, &mut successors)?;
            watch.check(self.bound(), || self.stats()).map_err(Halt::Stopped)?;
        }
    }

    fn expand(
        &mut self,
        side: usize,
        node: NodeId,
        successors: &mut Successors,
    ) -> Result<(), Halt<S::Fault>> {
        let Side { space, nodes, .. } = &mut self.sides[side];
        space.expand(nodes.state(node), 0, successors)?;
        nodes.mark_expanded(node);
        self.stats.expanded += 1;
        let (paid, parent) = (nodes.cost(node), nodes.parent(node));
        for (cost, _, state) in successors.records(space.width()) {
            if !self.sides[side].nodes.holds(parent, state) {
                self.stats.generated += 1;
                self.reach(side, state, Some(node), paid.saturating_add(cost))?;
            }
        }
        Ok(())
    }

    fn reach(
        &mut self,
        side: usize,
        state: &[u64],
        parent: Option<NodeId>,
        cost: u64,
    ) -> Result<(), Halt<S::Fault>> {
        let Side { space, nodes, index, open, .. } = &mut self.sides[side];
        let node = match index.find(state, nodes) {
            Ok(known) if nodes.cost(known) <= cost => return Ok(()),
            Ok(known) => known,
            Err(_) if space.estimate(state).map_err(Halt::Fault)? == FORBIDDEN => {
                self.stats.generated -= u64::from(parent.is_some());
                return Ok(());
            }
            Err(_) if cost > MAX_COST => {
                self.overflowed = true;
                return Ok(());
            }
            Err(vacancy) => {
                let node = nodes.push(state, &mut self.budget)?;
                index.insert(vacancy, nodes, &mut self.budget)?;
                node
            }
        };
        nodes.link(node, parent.unwrap_or(node), cost, &mut self.budget)?;
        open.push(Entry { f: cost, h: 0, node }, &mut self.budget)?;

        let other = &self.sides[1 - side];
        if let Ok(met) = other.index.find(state, &other.nodes) {
            let total = cost + other.nodes.cost(met);
            self.overflowed |= total > MAX_COST;
            if total <= MAX_COST && self.best.is_none_or(|(best, _)| total < best) {
                self.best = Some((total, if side == 0 { [node, met] } else { [met, node] }));
            }
        }
        Ok(())
    }

    fn bound(&self) -> u64 {
        (self.sides[0].radius + self.sides[1].radius).min(self.best.map_or(MAX_COST, |best| best.0))
    }

    fn stats(&self) -> Stats {
        let distinct =
            self.sides.iter().map(|side| u64::from(side.nodes.len())).sum::<u64>().max(1);
        Stats { distinct, peak_bytes: self.budget.peak(), ..self.stats }
    }
}
