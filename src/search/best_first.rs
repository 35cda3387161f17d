//! A*, and the searches that differ from it only in which open state they take next.

use std::time::Duration;

use super::engine::{Findings, Halt};
use super::grain::Grain;
use super::index::Index;
use super::journal::{Arrival, Fate};
use super::limits::{Limit, Stats, Watch};
use super::memory::Budget;
use super::nodes::{NodeId, Nodes};
use super::open::{Entry, Open};
use super::solutions;
use super::space::{DEAD_END, FORBIDDEN, MAX_COST, NOT_ESTIMATED, Space, Successors};

/// A large search waits on memory, so it expands this many ties together to overlap the waits.
const BATCH: usize = 16;
/// With fewer nodes than this, states are expanded strictly one by one.
const FITS_IN_CACHE: u32 = 1 << 16;
/// A team gains nothing on a search that is brief, or that has few states to choose from.
/// Unit tests hand over at once, so that their small puzzles reach the team too.
const TEAM_AFTER: Duration = Duration::from_millis(if cfg!(test) { 0 } else { 250 });
const TEAM_OPEN_STATES: u64 = if cfg!(test) { 2 } else { 1 << 15 };

#[derive(Clone, Copy, PartialEq)]
pub enum Aim {
    Solve,
    /// The same, unless the search grows large enough for a team. It then stops, [`Unfinished`].
    HandOver,
    /// Counts the cheapest solutions, and lists up to this many.
    Count {
        listed: usize,
    },
}

pub struct Unfinished {
    pub nodes: Nodes<0>,
    /// The best first, each with its cost plus its estimate.
    pub open: Vec<Entry>,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Order {
    /// A*.
    Cheapest,
    /// A*, which treats costs that differ only by rounding as ties.
    Leaning(Grain),
    /// Counts the estimate this many times.
    Weighted(f64),
    /// The same, but goes on looking for better solutions until there can be none.
    Anytime(f64),
    Nearest,
    Shallowest,
    /// Expands only this many states at each depth, those with the lowest estimates.
    Beam(u64),
    Deepest,
    /// Depth first, going on as `Anytime` does.
    BranchAndBound,
}

impl Order {
    #[inline(always)]
    fn key(self, parent_key: u64, cost: u64, estimate: u64) -> u64 {
        match self {
            Order::Cheapest => cost + estimate,
            Order::Leaning(grain) => cost + estimate + grain.lean(estimate),
            Order::Weighted(weight) | Order::Anytime(weight) => {
                let extra = ((weight - 1.0) * estimate as f64) as u64;
                (cost + estimate).saturating_add(extra)
            }
            Order::Nearest => estimate,
            Order::Shallowest | Order::Beam(_) => parent_key + 1,
            Order::Deepest | Order::BranchAndBound => parent_key - 1,
        }
    }

    /// What the lowest key in the open list says of the cheapest solution.
    #[inline(always)]
    fn bound(self, key: u64) -> u64 {
        match self {
            Order::Cheapest => key,
            Order::Leaning(grain) => key - grain.lean(key),
            Order::Weighted(weight) | Order::Anytime(weight) => {
                (key as f64 / weight * (1.0 - 1e-15)) as u64
            }
            _ => 0,
        }
    }

    fn keeps_first_path(self) -> bool {
        matches!(self, Order::Nearest | Order::Shallowest | Order::Beam(_) | Order::Deepest)
    }
}

#[derive(Default)]
struct Expansion {
    entry: Entry,
    cost: u64,
    parent: NodeId,
    successors: Successors,
}

struct Search<'a, 'w, S, const W: usize> {
    space: &'a mut S,
    findings: &'a mut Findings,
    order: Order,
    aim: Aim,
    /// From this time on the watch, the search may be handed over.
    team_time: Duration,
    watch: Watch<'w>,
    budget: Budget,
    nodes: Nodes<W>,
    open: Open,
    stats: Stats,
    node_limit: u64,
    /// A state whose cost and estimate add up to this is of no further use.
    too_dear: u64,
    /// The depth that a beam has reached, and the states that it has taken there.
    layer: (u64, u64),
    has_narrowed: bool,
}

pub fn run<S: Space, const W: usize>(
    space: &mut S,
    start: &[u64],
    order: Order,
    aim: Aim,
    watch: Watch,
    findings: &mut Findings,
) -> (Result<(), Halt<S::Fault>>, Stats) {
    let mut search = Search::<S, W> {
        budget: Budget::new(watch.limits().memory),
        nodes: Nodes::new(space.width()),
        open: Open::new(),
        stats: Stats::default(),
        node_limit: watch.limits().nodes.unwrap_or(u64::MAX),
        too_dear: u64::MAX,
        layer: (0, 0),
        has_narrowed: false,
        team_time: watch.elapsed() + TEAM_AFTER,
        aim,
        space,
        findings,
        order,
        watch,
    };
    (search.run(start), search.stats())
}

impl<S: Space, const W: usize> Search<'_, '_, S, W> {
    fn run(&mut self, start: &[u64]) -> Result<(), Halt<S::Fault>> {
        let estimate = self.space.estimate(start).map_err(Halt::Fault)?;
        if estimate == FORBIDDEN {
            return Ok(());
        }
        self.findings.bound = estimate.min(MAX_COST);
        let mut index = Index::new(self.space.state_bits(), &mut self.budget)?;
        // Keys that count depth start where they can go either way.
        self.reach(&mut index, start, Entry { f: MAX_COST, ..Entry::default() }, 0, estimate)?;
        self.exhaust(&mut index)?;

        let best = self.findings.solution.as_ref().map(|(_, cost)| *cost);
        if let (Aim::Count { listed }, Some(best)) = (self.aim, best) {
            let (stats, Self { space, nodes, watch, budget, .. }) = (self.stats(), &mut *self);
            let mut keep_going = || watch.check(best, || stats);
            let graph = solutions::Graph::of(*space, nodes, &index, best, budget, &mut keep_going)?;
            self.findings.all =
                Some(graph.solutions(nodes, listed, &mut keep_going).map_err(Halt::Stopped)?);
        }
        if self.has_narrowed && best.is_none() { Err(Limit::Width.into()) } else { Ok(()) }
    }

    fn exhaust(&mut self, index: &mut Index) -> Result<(), Halt<S::Fault>> {
        let mut batch: [Expansion; BATCH] = Default::default();
        while let taken @ 1.. = self.take(&mut batch) {
            for expansion in &mut batch[..taken] {
                if self.expand(expansion, index)? {
                    return Ok(());
                }
            }
            for expansion in &batch[..taken] {
                self.open_successors(expansion, index)?;
            }
            if self.watch.tick() {
                let buffers: u64 = batch.iter().map(|it| it.successors.bytes()).sum();
                self.budget.hold_elsewhere(buffers + self.space.bytes())?;
                let stats = self.stats();
                self.watch.look(self.findings.bound, stats).map_err(Halt::Stopped)?;
                if self.calls_for_team(stats) {
                    self.hand_over();
                    return Err(Limit::Nodes.into());
                }
            }
        }
        Ok(())
    }

    /// While the team copies the stores there are two of each, and a list of where each node goes.
    fn calls_for_team(&mut self, stats: Stats) -> bool {
        self.aim == Aim::HandOver
            && self.findings.solution.is_none()
            && stats.elapsed >= self.team_time
            && stats.distinct + stats.reopened >= stats.expanded + TEAM_OPEN_STATES
            && self.budget.allows_times(4)
    }

    fn hand_over(&mut self) {
        let open = std::iter::from_fn(|| self.open.pop(u64::MAX, &mut self.budget));
        let open =
            open.map(|it| Entry { f: it.f - self.order.key(0, 0, it.h) + it.h, ..it }).collect();
        let nodes = std::mem::replace(&mut self.nodes, Nodes::new(self.space.width()));
        self.findings.unfinished = Some(Unfinished { nodes: nodes.of_any_width(), open });
    }

    /// Takes the best entries, which share one key, and says how many.
    #[inline(always)]
    fn take(&mut self, batch: &mut [Expansion; BATCH]) -> usize {
        let allowed = self.node_limit.saturating_sub(self.stats.expanded).clamp(1, BATCH as u64);
        let is_batched = self.nodes.len() >= FITS_IN_CACHE
            && matches!(self.order, Order::Cheapest | Order::Shallowest);
        let wanted = if is_batched { allowed as usize } else { 1 };
        let mut most_f = u64::MAX;
        for (taken, expansion) in batch[..wanted].iter_mut().enumerate() {
            let Some(entry) = self.open.pop(most_f, &mut self.budget) else { return taken };
            self.nodes.prefetch(entry.node);
            (expansion.entry, most_f) = (entry, entry.f);
        }
        wanted
    }

    /// Makes an entry's successors, and says whether the search is over.
    #[inline(always)]
    fn expand(&mut self, expansion: &mut Expansion, index: &Index) -> Result<bool, Halt<S::Fault>> {
        let Entry { f: key, h: estimate, node } = expansion.entry;
        expansion.successors.clear();
        expansion.cost = self.nodes.cost(node);
        // An entry for a dearer path to the same state comes up after the cheaper one.
        if self.nodes.was_expanded(node) {
            return Ok(false);
        }
        if expansion.cost + estimate >= self.too_dear || self.falls_outside_beam(key) {
            self.note_taken(expansion, Fate::Dropped);
            return Ok(self.is_settled(key));
        }
        self.findings.bound = self.findings.bound.max(self.order.bound(key).min(self.too_dear));
        let state = self.nodes.state(node);
        if self.space.is_goal(state).map_err(Halt::Fault)? {
            self.note_taken(expansion, Fate::Goal);
            self.accept(node);
            return Ok(self.is_settled(key));
        }
        if self.stats.expanded >= self.node_limit {
            return Err(Limit::Nodes.into());
        }
        expansion.parent = self.nodes.parent(node);
        self.nodes.prefetch(expansion.parent);
        self.space.expand(state, estimate, &mut expansion.successors)?;
        self.stats.expanded += 1;
        self.nodes.mark_expanded(node);
        self.note_taken(expansion, Fate::Expanded);
        if self.nodes.len() >= FITS_IN_CACHE {
            let records = expansion.successors.records(self.nodes.width());
            records.for_each(|(_, _, child)| index.prefetch(child));
        }
        Ok(false)
    }

    #[inline(always)]
    fn note_taken(&mut self, expansion: &Expansion, fate: Fate) {
        if let Some(journal) = &mut self.watch.journal {
            let Entry { node, h, .. } = expansion.entry;
            journal.take(node, self.nodes.state(node), expansion.cost + h, fate);
        }
    }

    #[inline(always)]
    fn note_arrival(&mut self, node: NodeId, cost: u64, opening: Option<(u64, u64)>) {
        if let Some(journal) = &mut self.watch.journal {
            journal.arrive(Arrival { node, cost, opening }, self.nodes.state(node));
        }
    }

    #[inline(always)]
    fn falls_outside_beam(&mut self, depth: u64) -> bool {
        let Order::Beam(width) = self.order else { return false };
        self.layer = (depth, if self.layer.0 == depth { self.layer.1 + 1 } else { 1 });
        self.has_narrowed |= self.layer.1 > width;
        self.layer.1 > width
    }

    #[cold]
    fn accept(&mut self, goal: NodeId) {
        let cost = self.nodes.cost(goal);
        if self.findings.solution.as_ref().is_none_or(|(_, best)| cost < *best) {
            let path = self.nodes.path_to(goal);
            if matches!(self.order, Order::Anytime(_) | Order::BranchAndBound) {
                self.watch.announce(&path);
            }
            self.findings.solution = Some((path, cost));
            self.too_dear = match (self.aim, self.order) {
                (Aim::Count { .. }, _) => cost + 1,
                (_, Order::Leaning(grain)) => (cost + 1).saturating_sub(grain.least_saving(cost)),
                _ => cost,
            };
        }
    }

    /// Whether the search is over, when no open entry has a lower key than this.
    #[cold]
    fn is_settled(&self, key: u64) -> bool {
        match self.order {
            Order::Cheapest | Order::Leaning(_) => self.order.bound(key) >= self.too_dear,
            Order::Anytime(_) | Order::BranchAndBound => false,
            _ => self.findings.solution.is_some(),
        }
    }

    #[inline(always)]
    fn open_successors(
        &mut self,
        expansion: &Expansion,
        index: &mut Index,
    ) -> Result<(), Halt<S::Fault>> {
        for (cost, estimate, child) in expansion.successors.records(self.nodes.width()) {
            if !self.nodes.holds(expansion.parent, child) {
                self.stats.generated += 1;
                self.reach(
                    index,
                    child,
                    expansion.entry,
                    expansion.cost.saturating_add(cost),
                    estimate,
                )?;
            }
        }
        Ok(())
    }

    /// Opens `state`, unless a path to it is known that costs no more.
    #[inline(always)]
    fn reach(
        &mut self,
        index: &mut Index,
        state: &[u64],
        parent: Entry,
        cost: u64,
        mut estimate: u64,
    ) -> Result<(), Halt<S::Fault>> {
        let found = index.find(state, &self.nodes);
        if let Ok(known) = found
            && (self.nodes.cost(known) <= cost || self.order.keeps_first_path())
        {
            self.note_arrival(known, cost, None);
            return Ok(());
        }
        if estimate == NOT_ESTIMATED {
            estimate = self.space.estimate(state).map_err(Halt::Fault)?;
        }
        let node = match found {
            Err(_) if estimate == FORBIDDEN => {
                self.stats.generated -= 1;
                return Ok(());
            }
            Err(_) if cost > MAX_COST => {
                self.findings.overflowed = true;
                return Ok(());
            }
            Err(vacancy) => {
                let node = self.nodes.push(state, &mut self.budget)?;
                index.insert(vacancy, &self.nodes, &mut self.budget)?;
                node
            }
            Ok(known) => {
                self.stats.reopened += u64::from(self.nodes.was_expanded(known));
                known
            }
        };
        self.nodes.link(node, parent.node, cost, &mut self.budget)?;
        if estimate == DEAD_END {
            self.findings.trusted_dead_ends = true;
            self.note_arrival(node, cost, Some((DEAD_END, DEAD_END)));
            return Ok(());
        }
        let entry = Entry { f: self.order.key(parent.f, cost, estimate), h: estimate, node };
        self.note_arrival(node, cost, Some((estimate, entry.f)));
        Ok(self.open.push(entry, &mut self.budget)?)
    }

    fn stats(&self) -> Stats {
        let distinct = u64::from(self.nodes.len()).max(1);
        Stats {
            distinct,
            peak_bytes: self.budget.peak(),
            elapsed: self.watch.elapsed(),
            ..self.stats
        }
    }
}
