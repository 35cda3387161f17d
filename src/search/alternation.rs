//! A greedy search that takes turns among several open lists, so that one guide helps another off
//! its plateaus. After Richter and Westphal's LAMA (2010).
//!
//! The adviser is slow, so it is asked only of the states that are expanded, and their successors
//! wait under their parent's estimate.

use super::index::Index;
use super::limits::Stats;
use super::memory::Budget;
use super::nodes::{NodeId, Nodes};
use super::open::{Entry, Open};
use super::space::{MAX_COST, Path, Space, Successors};
use super::verdict::{Findings, Halt, Verdict};
use super::watch::Watch;

/// The turns that preferred moves gain whenever the adviser's estimate is the lowest so far.
const BOOST: i64 = 1000;

/// The open lists: by the adviser's estimate, the same for preferred moves alone, and by the space's own.
const ADVISED: usize = 0;
const PREFERRED: usize = 1;
const OWN: usize = 2;

/// Gives a state's estimate, and fills a list with the ids of the operators that it prefers.
pub type Adviser<'a> = &'a mut dyn FnMut(&[u64], &mut Vec<usize>) -> u64;

struct Search<'a, S> {
    space: &'a mut S,
    nodes: Nodes<0>,
    index: Index,
    /// Each with the turns that it has had.
    lists: [(Open, i64); 3],
    budget: Budget,
    stats: Stats,
}

/// One turn, which ends at the first solution.
pub fn alternate<S: Space>(
    space: &mut S,
    adviser: Adviser,
    start: &[u64],
    watch: &mut Watch,
) -> Result<Verdict, S::Fault> {
    let mut budget = Budget::new(watch.memory());
    let index = match Index::new(space.state_bits(), &mut budget) {
        Ok(index) => index,
        Err(full) => return Ok(Verdict::of(full.into())),
    };
    let (nodes, lists) = (Nodes::new(start.len()), [(); 3].map(|()| (Open::new(), 0)));
    let (mut search, mut findings) = (
        Search { space, nodes, index, lists, budget, stats: Stats::default() },
        Findings::default(),
    );
    let end = search.run(adviser, start, watch).map(|found| findings.solution = found);
    Verdict::new(end, findings, search.stats())
}

impl<S: Space> Search<'_, S> {
    fn run(
        &mut self,
        adviser: Adviser,
        start: &[u64],
        watch: &mut Watch,
    ) -> Result<Option<(Path, u64)>, Halt<S::Fault>> {
        let (mut successors, mut preferred, mut lowest) =
            (Successors::default(), Vec::new(), u64::MAX);
        self.open(start, (0, 0), 0, false)?;
        while let Some(node) = self.take() {
            let (state, paid) = (self.nodes.state(node), self.nodes.cost(node));
            if self.space.is_goal(state).map_err(Halt::Fault)? {
                return Ok(Some((self.nodes.path_to(node), paid)));
            } else if watch.quota.left(self.stats.expanded) == 0 {
                return Err(watch.quota.ending().into());
            }
            watch.check(0, || self.stats())?;
            preferred.clear();
            let advised = adviser(state, &mut preferred);
            self.stats.expanded += 1;
            if advised > MAX_COST {
                continue;
            } else if advised < lowest {
                (lowest, self.lists[PREFERRED].1) = (advised, self.lists[PREFERRED].1 - BOOST);
            }
            self.space.expand(state, 0, &mut successors)?;
            self.budget.hold_elsewhere(self.space.bytes())?;
            for (operator, (cost, _, next)) in
                successors.operators(start.len()).zip(successors.records(start.len()))
            {
                self.stats.generated += 1;
                self.open(
                    next,
                    (node, paid.saturating_add(cost)),
                    advised,
                    preferred.contains(&operator),
                )?;
            }
        }
        Ok(None)
    }

    fn take(&mut self) -> Option<NodeId> {
        let mut order = [ADVISED, PREFERRED, OWN];
        order.sort_by_key(|&it| self.lists[it].1);
        order.into_iter().find_map(|list| {
            let (open, turns) = &mut self.lists[list];
            let mut popped = std::iter::from_fn(|| open.pop(u64::MAX, &mut self.budget));
            let node = popped.find(|it| !self.nodes.was_expanded(it.node))?.node;
            self.nodes.mark_expanded(node);
            *turns += 1;
            Some(node)
        })
    }

    fn open(
        &mut self,
        state: &[u64],
        (parent, cost): (NodeId, u64),
        advised: u64,
        is_preferred: bool,
    ) -> Result<(), Halt<S::Fault>> {
        let Err(vacancy) = self.index.find(state, &self.nodes) else { return Ok(()) };
        let own = self.space.estimate(state).map_err(Halt::Fault)?;
        if own > MAX_COST || cost > MAX_COST {
            return Ok(());
        }
        let node = self.nodes.push(state, &mut self.budget)?;
        self.index.insert(vacancy, &self.nodes, &mut self.budget)?;
        self.nodes.link(node, parent, cost, &mut self.budget)?;
        let entries = [(ADVISED, advised, own), (OWN, own, advised), (PREFERRED, advised, own)];
        for (list, f, h) in entries.into_iter().take(2 + usize::from(is_preferred)) {
            self.lists[list].0.push(Entry { f, h, node }, &mut self.budget)?;
        }
        Ok(())
    }

    fn stats(&self) -> Stats {
        Stats {
            distinct: u64::from(self.nodes.len()).max(1),
            peak_bytes: self.budget.peak(),
            ..self.stats
        }
    }
}
