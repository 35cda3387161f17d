//! The cost of reaching each fact of a relaxation from a state, by Dijkstra's algorithm.

use std::cell::RefCell;
use std::cmp::Reverse;
use std::collections::BinaryHeap;

use crate::analysis::relaxation::{ALWAYS, Fact, Relaxation};

pub const UNREACHED: u64 = u64::MAX;
/// In place of a fact or an action.
pub const NONE: u32 = u32::MAX;
/// Costs are held below this, so that no sum overflows.
pub const DEAREST: u64 = 1 << 44;

/// What an action costs to reach, given what its facts do.
#[derive(Clone, Copy, PartialEq)]
pub enum Combine {
    Greatest,
    Sum,
}

#[derive(Default)]
pub struct Exploration {
    /// By label.
    pub prices: Vec<u64>,
    /// By fact: its cost, and the action that gave that.
    pub costs: Vec<u64>,
    pub makers: Vec<u32>,
    /// By action: its dearest fact, once it has them all.
    pub dearest: Vec<Fact>,
    missing: Vec<u32>,
    /// Facts that cost as much as the last one taken, and those that cost more.
    level: (u64, Vec<Fact>),
    later: BinaryHeap<Reverse<(u64, Fact)>>,
    /// The links that it has followed.
    pub steps: u64,
}

/// Runs `work` with this thread's tables.
pub fn with_exploration<T>(work: impl FnOnce(&mut Exploration) -> T) -> T {
    thread_local!(static SPARE: RefCell<Exploration> = RefCell::default());
    SPARE.with_borrow_mut(work)
}

fn refill<T: Clone>(items: &mut Vec<T>, len: usize, item: T) {
    items.clear();
    items.resize(len, item);
}

impl Exploration {
    /// The `codes` are those of the relaxation's slots. By sums, it stops at the goal.
    pub fn explore(&mut self, graph: &Relaxation, prices: &[u64], codes: &[i64], combine: Combine) {
        let (facts, actions) = (graph.made_by.len(), graph.needs.len());
        prices.clone_into(&mut self.prices);
        refill(&mut self.costs, facts, UNREACHED);
        refill(&mut self.makers, facts, NONE);
        refill(&mut self.dearest, actions, NONE);
        self.missing.clear();
        self.missing.extend((0..actions as u32).map(|it| graph.needs.of(it).len() as u32));
        (self.level.0, self.steps) = (0, (facts + actions) as u64 / 4);
        self.level.1.clear();
        self.later.clear();
        let held = graph.slots.iter().zip(codes).map(|(&(_, first), &code)| first + code as Fact);
        held.chain([ALWAYS]).for_each(|fact| self.reach(fact, 0, NONE));
        while let Some(fact) =
            self.take().filter(|&it| it != graph.goal || combine == Combine::Greatest)
        {
            self.steps += graph.needed_by.of(fact).len() as u64;
            for &action in graph.needed_by.of(fact) {
                self.missing[action as usize] -= 1;
                if self.missing[action as usize] == 0 {
                    self.dearest[action as usize] = fact;
                    let needs = graph.needs.of(action).iter().map(|&it| self.costs[it as usize]);
                    let before = if combine == Combine::Sum { needs.sum() } else { self.level.0 };
                    self.apply(graph, action, before);
                }
            }
        }
    }

    /// About how many simple instructions it has taken. Most steps mispredict a branch.
    pub fn work(&self) -> u64 {
        12 * self.steps
    }

    /// Brings the greatest costs up to date, after these labels have become cheaper.
    pub fn cheapen(&mut self, graph: &Relaxation, labels: &[u32]) {
        self.level.0 = 0;
        for &action in labels.iter().flat_map(|&it| graph.labelled.of(it)) {
            if self.dearest[action as usize] != NONE {
                self.apply_again(graph, action);
            }
        }
        while let Some(fact) = self.take() {
            self.steps += graph.needed_by.of(fact).len() as u64;
            for &action in graph.needed_by.of(fact) {
                if self.dearest[action as usize] == fact {
                    self.apply_again(graph, action);
                }
            }
        }
    }

    #[inline]
    fn apply_again(&mut self, graph: &Relaxation, action: u32) {
        let mut dearest = self.dearest[action as usize];
        for &fact in graph.needs.of(action) {
            if self.costs[fact as usize] > self.costs[dearest as usize] {
                dearest = fact;
            }
        }
        self.steps += graph.needs.of(action).len() as u64;
        self.dearest[action as usize] = dearest;
        self.apply(graph, action, self.costs[dearest as usize]);
    }

    #[inline]
    fn apply(&mut self, graph: &Relaxation, action: u32, before: u64) {
        let cost = (before + self.prices[graph.label_of[action as usize] as usize]).min(DEAREST);
        self.steps += 1;
        graph.makes.of(action).iter().for_each(|&fact| self.reach(fact, cost, action));
    }

    #[inline]
    fn reach(&mut self, fact: Fact, cost: u64, by: u32) {
        if cost < self.costs[fact as usize] {
            (self.costs[fact as usize], self.makers[fact as usize]) = (cost, by);
            if cost <= self.level.0 {
                self.level.1.push(fact)
            } else {
                self.later.push(Reverse((cost, fact)))
            }
        }
    }

    #[inline]
    fn take(&mut self) -> Option<Fact> {
        self.level.1.pop().or_else(|| {
            loop {
                let Reverse((cost, fact)) = self.later.pop()?;
                self.steps += 4;
                if cost == self.costs[fact as usize] {
                    self.level.0 = cost;
                    return Some(fact);
                }
            }
        })
    }
}
