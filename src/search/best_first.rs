//! A* on one thread, and the searches that differ from it only in which open state they take next.

use std::time::Duration;

use super::frontier::{Expansion, Frontier, Reached, Visited};
use super::index::Vacancy;
use super::journal::{Arrival, Fate};
use super::limits::{Ending, Limit, Stats};
use super::memory::{Budget, OutOfMemory};
use super::nodes::NodeId;
use super::open::Entry;
use super::order::Order;
use super::question::{Deepening, Question};
use super::recent_estimates::RecentEstimates;
use super::sieve::{SIFTED, Sieve};
use super::space::{FORBIDDEN, MAX_COST, NOT_ESTIMATED, Path, Space};
use super::verdict::{Findings, Halt, Solutions, Verdict};
use super::watch::Watch;

/// The ties that a large search expands together.
const BATCH: usize = 16;

#[derive(Clone, Copy, PartialEq)]
pub enum Aim {
    Solve,
    /// The same, but it pauses once it is large enough for threads.
    HandOver,
    /// Only a solution that costs less is of use.
    Improve {
        below: u64,
    },
    /// Goes on until every cheapest solution has been seen, or enough of them.
    Count(Question),
}

/// A best-first search between two of its turns.
pub struct BestFirst {
    pub frontier: Frontier<0>,
    pub stores: Stores,
}

/// What it keeps beside the frontier.
pub struct Stores {
    pub budget: Budget,
    /// Whether it has paused in favour of threads.
    pub calls_for_threads: bool,
    aim: Aim,
    estimates: RecentEstimates,
    sieve: Sieve,
    solution: Option<(Path, u64)>,
    /// The goals that have been reached at the best cost.
    goals: usize,

    /// When it began, by the clock of the limits.
    began: Duration,
}

/// One turn, with code for the width of the states.
struct Search<'a, 'w, S, const W: usize> {
    space: &'a mut S,
    frontier: Frontier<W>,
    stores: Stores,
    watch: &'a mut Watch<'w>,
}

impl BestFirst {
    pub fn new(
        space: &impl Space,
        order: Order,
        aim: Aim,
        watch: &Watch,
    ) -> Result<BestFirst, OutOfMemory> {
        let mut budget = Budget::new(watch.memory());
        let frontier = Frontier::new(space, order, &mut budget)?;
        let stores = Stores {
            budget,
            calls_for_threads: false,
            aim,
            estimates: RecentEstimates::new(),
            sieve: Sieve::new(),
            solution: None,
            goals: 0,

            began: watch.stop.elapsed(),
        };
        Ok(BestFirst { frontier, stores })
    }

    /// `W` is the width of a state in words, or 0 for code that suits any.
    pub fn run<S: Space, const W: usize>(
        self,
        space: &mut S,
        start: &[u64],
        watch: &mut Watch,
    ) -> (BestFirst, Result<Verdict, S::Fault>) {
        let (frontier, stores) = (self.frontier.of_width::<W>(), self.stores);
        let mut search = Search { space, frontier, stores, watch };
        let (end, stats) = (search.run(start), search.stats());
        let Search { frontier, stores, .. } = search;
        // Each goal ends a solution of its own, however they are told apart.
        let all = (matches!(stores.aim, Aim::Count(_)) && stores.goals > 0).then(|| Solutions {
            count: stores.goals.into(),
            listed: Vec::new(),
            is_complete: false,
        });
        let (solution, bound, seen) = (stores.solution.clone(), frontier.bound, frontier.seen);
        let findings = Findings { solution, bound, all, seen };
        (BestFirst { frontier: frontier.of_width(), stores }, Verdict::new(end, findings, stats))
    }

    /// The same, with the code that is fastest for this space.
    pub fn run_fastest<S: Space>(
        self,
        space: &mut S,
        start: &[u64],
        watch: &mut Watch,
    ) -> (BestFirst, Result<Verdict, S::Fault>) {
        let run = match space.width() {
            1 => BestFirst::run::<S, 1>,
            2 => BestFirst::run::<S, 2>,
            3 => BestFirst::run::<S, 3>,
            _ => BestFirst::run::<S, 0>,
        };
        run(self, space, start, watch)
    }
}

impl<S: Space, const W: usize> Search<'_, '_, S, W> {
    fn run(&mut self, start: &[u64]) -> Result<(), Halt<S::Fault>> {
        if self.frontier.nodes.len() == 0 {
            self.open_start(start)?;
        }

        self.exhaust()?;
        let is_too_narrow = self.frontier.seen.beam_overflow && self.stores.solution.is_none();
        if is_too_narrow { Err(Limit::Width.into()) } else { Ok(()) }
    }

    fn open_start(&mut self, start: &[u64]) -> Result<(), Halt<S::Fault>> {
        let estimate = self.space.estimate(start).map_err(Halt::Fault)?;
        if estimate == FORBIDDEN {
            return Ok(());
        }
        self.frontier.bound = estimate.min(MAX_COST);
        if let Aim::Improve { below } = self.stores.aim {
            self.frontier.incumbent = below;
        }
        let reached = self.frontier.begin_at(start, || Ok(estimate), &mut self.stores.budget)?;
        self.stores.sieve.note(0, 0)?;
        self.note_arrival(reached, 0);
        Ok(())
    }

    fn exhaust(&mut self) -> Result<(), Halt<S::Fault>> {
        let mut batch: [Expansion; BATCH] = Default::default();
        loop {
            let allowed = self.watch.quota.left(self.frontier.stats.expanded);
            let taken = self.frontier.take(&mut batch, allowed, &mut self.stores.budget);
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
                self.stores.budget.hold_elsewhere(buffers + self.space.bytes())?;
                let stats = self.stats();
                self.watch.look(self.frontier.bound, stats)?;
                if self.calls_for_threads(stats) {
                    self.stores.calls_for_threads = true;
                    return Err(Ending::Paused.into());
                }
            }
        }
    }

    #[inline(always)]
    fn stores_in_vain(&self) -> bool {
        let distinct = u64::from(self.frontier.nodes.len());
        matches!(self.stores.aim, Aim::Count(Question { deepening: Deepening::WhenItPays, .. }))
            && distinct >= self.watch.schedule.tree_states
            && 10 * distinct >= 9 * self.frontier.stats.generated
    }

    /// While the threads copy the stores there are two of each, and a list of where each node goes.
    fn calls_for_threads(&mut self, stats: Stats) -> bool {
        self.stores.aim == Aim::HandOver
            && self.stores.solution.is_none()
            && self.watch.stop.elapsed() >= self.stores.began + self.watch.schedule.threads_after
            && stats.distinct + stats.reopened
                >= stats.expanded + self.watch.schedule.open_for_threads
            && self.stores.budget.allows_times(4)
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
            Visited::Due => {
                self.frontier.put_back(expansion.entry, &mut self.stores.budget)?;
                Err(self.watch.quota.ending().into())
            }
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

    #[inline(always)]
    fn open_successors(&mut self, expansion: &Expansion) -> Result<(), Halt<S::Fault>> {
        let (successors, width) = (&expansion.successors, self.frontier.nodes.width());
        let way_back = self.frontier.nodes.parent(expansion.entry.node);
        if SIFTED.contains(&successors.count(width))
            && !self.frontier.is_large()
            && self.watch.journal.is_none()
        {
            let (mut wanted, back) = self.stores.sieve.sift(&self.frontier, expansion, way_back);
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
        let Self { frontier, space, stores: Stores { estimates, sieve, budget, .. }, .. } = self;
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
                sieve.note(node, cost)?;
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
        if self.stores.solution.as_ref().is_none_or(|(_, best)| cost < *best) {
            let path = nodes.path_to(goal);
            if matches!(order, Order::Anytime(_) | Order::BranchAndBound) {
                self.watch.announce(&path);
            }
            (self.stores.solution, self.stores.goals) = (Some((path, cost)), 0);
            *incumbent = match (self.stores.aim, *order) {
                (Aim::Count(_), _) => cost + 1,
                (_, Order::Rounded(by)) => (cost + 1).saturating_sub(by.least_saving(cost)),
                _ => cost,
            };
        }
        // A goal that was once reached by a dearer path has a second entry.
        self.stores.goals += usize::from(key == cost + h);
    }

    /// Whether the search is over, when no open entry has a lower key than this.
    #[cold]
    fn is_settled(&self, key: u64) -> bool {
        match self.frontier.order {
            _ if let Aim::Count(Question { enough: Some(enough), .. }) = self.stores.aim
                && self.stores.goals >= enough =>
            {
                true
            }
            order @ (Order::Cheapest | Order::Rounded(_)) => {
                order.bound(key) >= self.frontier.incumbent
            }
            Order::Anytime(_) | Order::BranchAndBound => false,
            _ => self.stores.solution.is_some(),
        }
    }

    fn stats(&self) -> Stats {
        Stats {
            distinct: u64::from(self.frontier.nodes.len()).max(1),
            peak_bytes: self.stores.budget.peak(),

            ..self.frontier.stats
        }
    }
}
