//! Dijkstra's algorithm from both ends at once.
//!
//! It may have a *potential*: a consistent estimate. Each move is then charged only what it costs
//! beyond its gain on that estimate, and each side has to cover just half of this waste.

use super::frontier::{Frontier, Reached};
use super::limits::Stats;
use super::memory::{Budget, OutOfMemory};
use super::nodes::NodeId;
use super::open::Entry;
use super::order::Order;
use super::space::{FORBIDDEN, MAX_COST, Space, Successors};
use super::verdict::{Findings, Halt, Verdict};
use super::watch::Watch;

const FORWARD: usize = 0;
const BACKWARD: usize = 1;

/// States among which are all the goals.
pub type Goals<'a> = &'a mut dyn Iterator<Item = Vec<u64>>;

/// The search between two of its turns.
pub struct Bidirectional {
    /// Each one's bound is its radius: no open state on that side has a lower key.
    sides: [Frontier<0>; 2],
    /// The start's, to which higher ones are lowered. Forwards a state's estimate is its own, and
    /// backwards what that lacks of this.
    potential: u64,
    /// They are taken one by one, since they may be far more than the search will ever need.
    has_all_goals: bool,
    budget: Budget,
    /// The cheapest path so far: its cost, and the node on each side where its halves meet.
    best: Option<(u64, [NodeId; 2])>,
}

impl Bidirectional {
    /// The `potential` is the forward space's estimate for the start, or 0 to do without.
    pub fn new(
        space: &(impl Space + ?Sized),
        potential: u64,
        watch: &Watch,
    ) -> Result<Self, OutOfMemory> {
        let mut budget = Budget::new(watch.memory());
        let mut side = || Frontier::new(space, Order::Cheapest, &mut budget);
        let sides = [side()?, side()?];
        Ok(Bidirectional { sides, potential, has_all_goals: false, budget, best: None })
    }

    /// The second space's moves undo the first's. Each turn goes on with the same `goals`.
    pub fn run<S: Space + ?Sized>(
        &mut self,
        spaces: [&mut S; 2],
        start: &[u64],
        goals: Goals,
        watch: &mut Watch,
    ) -> Result<Verdict, S::Fault> {
        let end = self.take_turn(spaces, start, goals, watch);
        let solution = self.best.map(|(cost, [near, far])| {
            let mut path = self.sides[FORWARD].nodes.path_to(near);
            for (state, left) in self.sides[BACKWARD].nodes.path_to(far).iter().rev().skip(1) {
                path.push(state, cost - left);
            }
            (path, cost)
        });
        let mut findings = Findings { solution, bound: self.bound(), ..Findings::default() };
        findings.seen.overflow = self.sides.iter().any(|it| it.seen.overflow);
        Verdict::new(end, findings, self.stats())
    }

    fn take_turn<S: Space + ?Sized>(
        &mut self,
        mut spaces: [&mut S; 2],
        start: &[u64],
        goals: Goals,
        watch: &mut Watch,
    ) -> Result<(), Halt<S::Fault>> {
        let spaces = &mut spaces;
        if self.sides[FORWARD].nodes.len() == 0 {
            self.reach(spaces, FORWARD, start, None, 0)?;
        }
        let mut successors = Successors::default();
        loop {
            watch.check(self.bound(), || self.stats())?;
            let side =
                usize::from(self.sides[BACKWARD].nodes.len() < self.sides[FORWARD].nodes.len());
            if side == BACKWARD && !self.has_all_goals {
                match goals.next() {
                    Some(state) => self.open_if_goal(spaces, &state)?,
                    None => self.has_all_goals = true,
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
                self.sides[side].put_back(entry, &mut self.budget)?;
                return Err(watch.quota.ending().into());
            }
            self.sides[side].expand(spaces[side], entry, &mut successors)?;
            let way_back = self.sides[side].nodes.parent(entry.node);
            let so_far = entry.f - entry.h;
            for (cost, _, state) in successors.records(spaces[side].width()) {
                if !self.sides[side].nodes.holds(way_back, state) {
                    self.reach(spaces, side, state, Some(entry), so_far.saturating_add(cost))?;
                }
            }
        }
    }

    fn open_if_goal<S: Space + ?Sized>(
        &mut self,
        spaces: &mut [&mut S; 2],
        state: &[u64],
    ) -> Result<(), Halt<S::Fault>> {
        match spaces[BACKWARD].is_goal(state).map_err(Halt::Fault)? {
            true => self.reach(spaces, BACKWARD, state, None, 0),
            false => Ok(()),
        }
    }

    fn reach<S: Space + ?Sized>(
        &mut self,
        spaces: &mut [&mut S; 2],
        side: usize,
        state: &[u64],
        parent: Option<Entry>,
        cost: u64,
    ) -> Result<(), Halt<S::Fault>> {
        let (frontier, budget, highest) = (&mut self.sides[side], &mut self.budget, self.potential);
        let estimate = || match (spaces[side].estimate(state)?, side) {
            (FORBIDDEN, _) => Ok(FORBIDDEN),
            _ if highest == 0 => Ok(0),
            (potential, FORWARD) => Ok(potential.min(highest)),
            _ => Ok(highest.saturating_sub(spaces[FORWARD].estimate(state)?)),
        };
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
                self.sides[side].seen.overflow |= total > MAX_COST;
                if total <= MAX_COST && self.best.is_none_or(|(best, _)| total < best) {
                    self.best =
                        Some((total, if side == FORWARD { [node, met] } else { [met, node] }));
                }
            }
            Err(_) if side == FORWARD && !self.has_all_goals => self.open_if_goal(spaces, state)?,
            Err(_) => {}
        }
        Ok(())
    }

    fn bound(&self) -> u64 {
        // Each side's keys begin at the potential.
        let wastes = self.sides.iter().map(|it| it.bound.saturating_sub(self.potential));
        let radii = wastes.fold(self.potential, u64::saturating_add);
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
