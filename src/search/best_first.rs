//! A* on one thread, and the searches that differ from it only in which open state they take next.

use std::time::Duration;

use super::frontier::{Expansion, Frontier, Reached, Visited};
use super::index::Vacancy;
use super::journal::{Arrival, Fate};
use super::limits::{Ending, Limit, Stats, Watch};
use super::memory::Budget;
use super::nodes::{NodeId, Nodes};
use super::open::Entry;
use super::order::Order;
use super::question::{Deepening, Question};
use super::recent_estimates::RecentEstimates;
use super::sieve::{SIFTED, Sieve};
use super::space::{FORBIDDEN, MAX_COST, NOT_ESTIMATED, Space};
use super::verdict::{Findings, Halt, Solutions, Unfinished, Verdict};

/// The ties that a large search expands together.
const BATCH: usize = 16;
/// Threads gain nothing on a search that is brief, or that has few states to choose from.
/// Unit tests hand over at once, so that their small puzzles reach the threads too.
const THREADS_AFTER: Duration = Duration::from_millis(if cfg!(test) { 0 } else { 250 });
const THREADS_OPEN_STATES: u64 = if cfg!(test) { 2 } else { 1 << 15 };
/// From this many states on, a count gives up its stores if they seldom hold a successor already.
const TREE_STATES: u64 = if cfg!(test) { 20 } else { 1 << 19 };

#[derive(Clone, Copy, PartialEq)]
pub enum Aim {
    Solve,
    /// The same, unless the search grows large enough for threads. It then pauses, [`Unfinished`].
    HandOver,
    /// Only a solution that costs less is of use.
    Improve {
        below: u64,
    },
    /// Goes on until every cheapest solution has been seen, or enough of them.
    Count(Question),
}

/// A search that has come to an end, from which another may go on.
pub struct Explored<'w, F> {
    pub end: Result<(), Halt<F>>,
    pub findings: Findings,
    pub stats: Stats,
    pub watch: Watch<'w>,
}

struct Search<'a, 'w, S, const W: usize> {
    space: &'a mut S,
    frontier: Frontier<W>,
    estimates: RecentEstimates,
    sieve: Sieve,
    findings: Findings,
    aim: Aim,
    /// The goals that have been reached at the best cost.
    goals: usize,
    /// From this time on the watch, the search may be handed over.
    threads_time: Duration,
    watch: Watch<'w>,
    budget: Budget,
}

pub fn run<S: Space, const W: usize>(
    space: &mut S,
    start: &[u64],
    order: Order,
    aim: Aim,
    watch: Watch,
) -> Result<Verdict, S::Fault> {
    let (Explored { end, findings, stats, .. }, _) =
        explore::<S, W>(space, start, order, aim, watch);
    Verdict::new(end, findings, stats)
}

/// Gives the stores too, if there was room to begin.
pub fn explore<'w, S: Space, const W: usize>(
    space: &mut S,
    start: &[u64],
    order: Order,
    aim: Aim,
    watch: Watch<'w>,
) -> (Explored<'w, S::Fault>, Option<(Frontier<W>, Budget)>) {
    let (mut budget, findings) = (Budget::new(watch.limits().memory), Findings::default());
    let Ok(frontier) = Frontier::<W>::new(space, order, &mut budget) else {
        let stats = Stats { distinct: 1, ..Stats::default() };
        return (Explored { end: Err(Limit::Memory.into()), findings, stats, watch }, None);
    };
    let threads_time = watch.elapsed() + THREADS_AFTER;
    let (estimates, sieve) = (RecentEstimates::new(), Sieve::new());
    let mut search = Search {
        space,
        frontier,
        estimates,
        sieve,
        findings,
        aim,
        goals: 0,
        threads_time,
        watch,
        budget,
    };
    let (end, stats) = (search.run(start), search.stats());
    let Search { frontier, findings, goals, watch, budget, .. } = search;
    let Frontier { bound, trusted_dead_ends, overflowed, met_inconsistency, .. } = frontier;
    // Each goal ends a solution of its own, however they are told apart.
    let all = (matches!(aim, Aim::Count(_)) && goals > 0).then(|| Solutions {
        count: goals.into(),
        listed: Vec::new(),
        is_complete: false,
    });
    let findings =
        Findings { bound, all, trusted_dead_ends, overflowed, met_inconsistency, ..findings };
    (Explored { end, findings, stats, watch }, Some((frontier, budget)))
}

impl<S: Space, const W: usize> Search<'_, '_, S, W> {
    fn run(&mut self, start: &[u64]) -> Result<(), Halt<S::Fault>> {
        let estimate = self.space.estimate(start).map_err(Halt::Fault)?;
        if estimate == FORBIDDEN {
            return Ok(());
        }
        self.frontier.bound = estimate.min(MAX_COST);
        if let Aim::Improve { below } = self.aim {
            self.frontier.incumbent = below;
        }
        let reached = self.frontier.begin_at(start, || Ok(estimate), &mut self.budget)?;
        self.sieve.note(0, 0)?;
        self.note_arrival(reached, 0);
        self.exhaust()?;
        let is_too_narrow = self.frontier.has_narrowed && self.findings.solution.is_none();
        if is_too_narrow { Err(Limit::Width.into()) } else { Ok(()) }
    }

    fn exhaust(&mut self) -> Result<(), Halt<S::Fault>> {
        let mut batch: [Expansion; BATCH] = Default::default();
        loop {
            let allowed = self.watch.quota.left(self.frontier.stats.expanded);
            let taken = self.frontier.take(&mut batch, allowed, &mut self.budget);
            if taken.is_empty() {
                return Ok(());
            }
            for expansion in &mut *taken {
                if self.visit(expansion, allowed > 0)? {
                    return Ok(());
                }
            }
            for expansion in &*taken {
                self.open_successors(expansion)?;
            }
            if self.stores_in_vain() {
                return Err(Limit::Memory.into());
            }
            if self.watch.tick() {
                let buffers: u64 = batch.iter().map(|it| it.successors.bytes()).sum();
                self.budget.hold_elsewhere(buffers + self.space.bytes())?;
                let stats = self.stats();
                self.watch.look(self.frontier.bound, stats)?;
                if self.calls_for_threads(stats) {
                    self.hand_over();
                    return Err(Ending::Paused.into());
                }
            }
        }
    }

    #[inline(always)]
    fn stores_in_vain(&self) -> bool {
        let distinct = u64::from(self.frontier.nodes.len());
        matches!(self.aim, Aim::Count(Question { deepening: Deepening::WhenItPays, .. }))
            && distinct >= TREE_STATES
            && 10 * distinct >= 9 * self.frontier.stats.generated
    }

    /// While the threads copy the stores there are two of each, and a list of where each node goes.
    fn calls_for_threads(&mut self, stats: Stats) -> bool {
        self.aim == Aim::HandOver
            && self.findings.solution.is_none()
            && stats.elapsed >= self.threads_time
            && stats.distinct + stats.reopened >= stats.expanded + THREADS_OPEN_STATES
            && self.budget.allows_times(4)
    }

    fn hand_over(&mut self) {
        let Frontier { open, nodes, order, .. } = &mut self.frontier;
        let open = std::iter::from_fn(|| open.pop(u64::MAX, &mut self.budget));
        let open = open.map(|it| Entry { f: it.f - order.key(0, 0, it.h) + it.h, ..it }).collect();
        let nodes = std::mem::replace(nodes, Nodes::new(self.space.width()));
        self.findings.unfinished = Some(Unfinished { nodes: nodes.of_any_width(), open });
    }

    /// Says whether the search is over.
    #[inline(always)]
    fn visit(
        &mut self,
        expansion: &mut Expansion,
        may_expand: bool,
    ) -> Result<bool, Halt<S::Fault>> {
        let Entry { f: key, node, .. } = expansion.entry;
        match self.frontier.visit(self.space, expansion, may_expand)? {
            Visited::Stale => Ok(false),
            Visited::Due => self.go_on_with(expansion).map(|()| false),
            Visited::Dropped => {
                self.note_taken(expansion, Fate::Dropped);
                Ok(self.is_settled(key))
            }
            Visited::Goal => {
                self.note_taken(expansion, Fate::Goal);
                self.accept(expansion.entry);
                Ok(self.is_settled(key))
            }
            Visited::Expanded => {
                self.note_taken(expansion, Fate::Expanded);
                if self.frontier.is_large() {
                    let Frontier { nodes, index, .. } = &self.frontier;
                    nodes.prefetch(nodes.parent(node));
                    let records = expansion.successors.records(nodes.width());
                    records.for_each(|(_, _, child)| index.prefetch(child));
                }
                Ok(false)
            }
        }
    }

    #[cold]
    fn go_on_with(&mut self, expansion: &mut Expansion) -> Result<(), Halt<S::Fault>> {
        self.watch.put_off(self.frontier.bound, self.stats())?;
        self.frontier.expand(self.space, expansion.entry, &mut expansion.successors)?;
        self.note_taken(expansion, Fate::Expanded);
        Ok(())
    }

    #[inline(always)]
    fn open_successors(&mut self, expansion: &Expansion) -> Result<(), Halt<S::Fault>> {
        let (successors, width) = (&expansion.successors, self.frontier.nodes.width());
        let way_back = self.frontier.nodes.parent(expansion.entry.node);
        if SIFTED.contains(&successors.count(width))
            && !self.frontier.is_large()
            && self.watch.journal.is_none()
        {
            let (mut wanted, back) = self.sieve.sift(&self.frontier, expansion, way_back);
            let mut passed_over = successors.count(width) as u64 - back;
            while wanted != 0 {
                let successor = successors.record(wanted.trailing_zeros() as usize, width);
                let found = self.frontier.find(successor.2);
                if !matches!(found, Ok(known) if known == way_back) {
                    self.open(expansion, successor, found)?;
                }
                (wanted, passed_over) = (wanted & (wanted - 1), passed_over - 1);
            }
            self.frontier.stats.generated += passed_over;
            return Ok(());
        }
        for successor in successors.records(width) {
            if !self.frontier.nodes.holds(way_back, successor.2) {
                self.open(expansion, successor, self.frontier.find(successor.2))?;
            }
        }
        Ok(())
    }

    #[inline(always)]
    fn open(
        &mut self,
        parent: &Expansion,
        (cost, known, child): (u64, u64, &[u64]),
        found: Result<NodeId, Vacancy>,
    ) -> Result<(), Halt<S::Fault>> {
        let cost = parent.cost.saturating_add(cost);
        let node = found.as_ref().ok().copied();
        let Self { frontier, estimates, space, budget, .. } = self;
        let reached = frontier.reach(
            (child, found),
            parent.entry,
            cost,
            #[inline(always)]
            || match (known, node) {
                (NOT_ESTIMATED, Some(node)) if let Some(kept) = estimates.of(node) => Ok(kept),
                (NOT_ESTIMATED, _) => space.estimate(child),
                _ => Ok(known),
            },
            budget,
        )?;
        if let Reached::Improved(Entry { node, h, .. }) = reached {
            if known == NOT_ESTIMATED {
                estimates.keep(node, h);
            }
            if !frontier.is_large() {
                self.sieve.note(node, cost)?;
            }
        }
        self.note_arrival(reached, cost);
        Ok(())
    }

    #[inline(always)]
    fn note_taken(&mut self, expansion: &Expansion, fate: Fate) {
        if let Some(journal) = &mut self.watch.journal {
            let Entry { node, h, f: key } = expansion.entry;
            let is_weighted = matches!(self.frontier.order, Order::Weighted(_) | Order::Anytime(_));
            let f = if is_weighted { key } else { expansion.cost + h };
            journal.take(node, self.frontier.nodes.state(node), f, fate);
        }
    }

    #[inline(always)]
    fn note_arrival(&mut self, reached: Reached, cost: u64) {
        let Some(journal) = &mut self.watch.journal else { return };
        let (node, opening) = match reached {
            Reached::Again(node) => (node, None),
            Reached::Improved(Entry { f, h, node }) => (node, Some((h, f))),
            Reached::Refused => return,
        };
        journal.arrive(Arrival { node, cost, opening }, self.frontier.nodes.state(node));
    }

    #[cold]
    fn accept(&mut self, Entry { f: key, h, node: goal }: Entry) {
        let Frontier { nodes, order, incumbent, .. } = &mut self.frontier;
        let cost = nodes.cost(goal);
        if self.findings.solution.as_ref().is_none_or(|(_, best)| cost < *best) {
            let path = nodes.path_to(goal);
            if matches!(order, Order::Anytime(_) | Order::BranchAndBound) {
                self.watch.announce(&path);
            }
            (self.findings.solution, self.goals) = (Some((path, cost)), 0);
            *incumbent = match (self.aim, *order) {
                (Aim::Count(_), _) => cost + 1,
                (_, Order::Rounded(by)) => (cost + 1).saturating_sub(by.least_saving(cost)),
                _ => cost,
            };
        }
        // A goal that was once reached by a dearer path has a second entry.
        self.goals += usize::from(key == cost + h);
    }

    /// Whether the search is over, when no open entry has a lower key than this.
    #[cold]
    fn is_settled(&self, key: u64) -> bool {
        match self.frontier.order {
            _ if let Aim::Count(Question { enough: Some(enough), .. }) = self.aim
                && self.goals >= enough =>
            {
                true
            }
            order @ (Order::Cheapest | Order::Rounded(_)) => {
                order.bound(key) >= self.frontier.incumbent
            }
            Order::Anytime(_) | Order::BranchAndBound => false,
            _ => self.findings.solution.is_some(),
        }
    }

    fn stats(&self) -> Stats {
        Stats {
            distinct: u64::from(self.frontier.nodes.len()).max(1),
            peak_bytes: self.budget.peak(),
            elapsed: self.watch.elapsed(),
            ..self.frontier.stats
        }
    }
}
