//! Dijkstra's algorithm from both ends at once.

use super::frontier::{Frontier, Reached};
use super::limits::{Stats, Watch};
use super::memory::Budget;
use super::nodes::NodeId;
use super::open::Entry;
use super::order::Order;
use super::space::{FORBIDDEN, MAX_COST, Space, Successors};
use super::verdict::{Findings, Halt, Verdict};

const FORWARD: usize = 0;
const BACKWARD: usize = 1;

/// States among which are all the goals.
pub type Goals<'a> = &'a mut dyn Iterator<Item = Vec<u64>>;

struct Search<'a, 'g, S: ?Sized> {
    spaces: [&'a mut S; 2],
    /// Each one's bound is its radius: no open state on that side was reached for less.
    sides: [Frontier<0>; 2],
    /// `None` once all have been listed. They may be far more than the search will ever need.
    goals: Option<Goals<'g>>,
    budget: Budget,
    /// The cheapest path so far: its cost, and the node on each side where its halves meet.
    best: Option<(u64, [NodeId; 2])>,
}

/// The second space's moves undo the first's.
pub fn search_both_ways<S: Space + ?Sized>(
    spaces: [&mut S; 2],
    start: &[u64],
    goals: Goals,
    mut watch: Watch,
) -> Result<Verdict, S::Fault> {
    let mut budget = Budget::new(watch.limits().memory);
    let sides = match spaces.each_ref().map(|it| Frontier::new(&**it, Order::Cheapest, &mut budget))
    {
        [Ok(forward), Ok(backward)] => [forward, backward],
        [Err(full), _] | [_, Err(full)] => return Ok(Verdict::of(full.into())),
    };
    let mut search = Search { spaces, sides, goals: Some(goals), budget, best: None };
    let end = search.run(start, &mut watch);
    let solution = search.best.map(|(cost, [near, far])| {
        let mut path = search.sides[FORWARD].nodes.path_to(near);
        for (state, left) in search.sides[BACKWARD].nodes.path_to(far).iter().rev().skip(1) {
            path.push(state, cost - left);
        }
        (path, cost)
    });
    let (bound, overflowed) = (search.bound(), search.sides.iter().any(|it| it.overflowed));
    let findings = Findings { solution, bound, overflowed, ..Findings::default() };
    Verdict::new(end, findings, Stats { elapsed: watch.elapsed(), ..search.stats() })
}

impl<S: Space + ?Sized> Search<'_, '_, S> {
    fn run(&mut self, start: &[u64], watch: &mut Watch) -> Result<(), Halt<S::Fault>> {
        self.reach(FORWARD, start, None, 0)?;
        let mut successors = Successors::default();
        loop {
            watch.check(self.bound(), || self.stats())?;
            let side =
                usize::from(self.sides[BACKWARD].nodes.len() < self.sides[FORWARD].nodes.len());
            if let Some(goals) = self.goals.as_mut().filter(|_| side == BACKWARD) {
                match goals.next() {
                    Some(state) => self.open_if_goal(&state)?,
                    None => self.goals = None,
                }
                continue;
            }
            let frontier = &mut self.sides[side];
            let Some(entry) = frontier.open.pop(u64::MAX, &mut self.budget) else { return Ok(()) };
            if frontier.nodes.was_expanded(entry.node) {
                continue;
            }
            frontier.bound = entry.f;
            if self.best.is_some_and(|(best, _)| self.bound() >= best) {
                return Ok(());
            }
            if watch.quota.left(self.stats().expanded) == 0 {
                watch.put_off(self.bound(), self.stats())?;
            }
            self.sides[side].expand(self.spaces[side], entry, &mut successors)?;
            let way_back = self.sides[side].nodes.parent(entry.node);
            for (cost, _, state) in successors.records(self.spaces[side].width()) {
                if !self.sides[side].nodes.holds(way_back, state) {
                    self.reach(side, state, Some(entry), entry.f.saturating_add(cost))?;
                }
            }
        }
    }

    fn open_if_goal(&mut self, state: &[u64]) -> Result<(), Halt<S::Fault>> {
        match self.spaces[BACKWARD].is_goal(state).map_err(Halt::Fault)? {
            true => self.reach(BACKWARD, state, None, 0),
            false => Ok(()),
        }
    }

    fn reach(
        &mut self,
        side: usize,
        state: &[u64],
        parent: Option<Entry>,
        cost: u64,
    ) -> Result<(), Halt<S::Fault>> {
        let (frontier, space, budget) =
            (&mut self.sides[side], &mut self.spaces[side], &mut self.budget);
        let estimate = || space.estimate(state).map(|it| if it == FORBIDDEN { it } else { 0 });
        let reached = match parent {
            Some(parent) => {
                frontier.reach((state, frontier.find(state)), parent, cost, estimate, budget)
            }
            None => frontier.begin_at(state, estimate, budget),
        };
        let Reached::Improved(Entry { node, .. }) = reached? else { return Ok(()) };
        match self.sides[1 - side].find(state) {
            Ok(met) => {
                let total = cost + self.sides[1 - side].nodes.cost(met);
                self.sides[side].overflowed |= total > MAX_COST;
                if total <= MAX_COST && self.best.is_none_or(|(best, _)| total < best) {
                    self.best =
                        Some((total, if side == FORWARD { [node, met] } else { [met, node] }));
                }
            }
            Err(_) if side == FORWARD && self.goals.is_some() => self.open_if_goal(state)?,
            Err(_) => {}
        }
        Ok(())
    }

    fn bound(&self) -> u64 {
        let radii = self.sides[FORWARD].bound + self.sides[BACKWARD].bound;
        radii.min(self.best.map_or(MAX_COST, |best| best.0))
    }

    fn stats(&self) -> Stats {
        let both = |count: fn(&Frontier<0>) -> u64| self.sides.iter().map(count).sum::<u64>();
        Stats {
            expanded: both(|it| it.stats.expanded),
            generated: both(|it| it.stats.generated),
            distinct: both(|it| it.nodes.len().into()).max(1),
            peak_bytes: self.budget.peak(),
            ..Stats::default()
        }
    }
}
