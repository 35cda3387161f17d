//! Whole solutions of a linear program. Where a column's amount is a fraction, one branch rounds it
//! down and the other up. Rows that a solution breaks, the *cuts*, are added as they are found.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::pseudocosts::Pseudocosts;
use super::simplex::{Row, Simplex, Solved};
use crate::search::stop::Stop;
use crate::search::{Limit, Status};

/// Between looks at the limits.
const PIVOTS: usize = 50;
/// Of cuts, before it branches: at the root, and at any other node.
const MOST_ROUNDS: [u32; 2] = [200, 4];
/// Beyond so many cuts, those that do not bind are dropped.
const KEPT_CUTS: usize = 400;

/// A row and its demand, which every true solution meets.
pub type Cut = (Row, f64);

/// Finds some that these amounts break, and adds to a count of work.
pub type Cuts<'a> = &'a dyn Fn(&[f64], &mut u64) -> Vec<Cut>;

/// A node of the tree, which narrows one column's bounds.
#[derive(Clone, Copy)]
struct Branch {
    parent: Option<u32>,
    column: u32,
    bounds: [u32; 2],
    /// The parent's cost, and its amount of the column.
    before: [f64; 2],
}

/// A node that has yet to be solved, after the least that its solutions cost. The root is `None`.
type Open = (u64, Reverse<Option<u32>>);

/// A node that is being solved.
#[derive(Default)]
struct Current {
    node: Option<u32>,
    bound: u64,
    pivots: usize,
    rounds_of_cuts: u32,
    is_refreshed: bool,
}

pub struct BranchAndCut {
    simplex: Simplex,
    first_cut: usize,
    most_rows: usize,
    root_bounds: Vec<[f64; 2]>,
    branches: Vec<Branch>,
    open: BinaryHeap<Reverse<Open>>,
    current: Option<Current>,
    /// Of the nodes that have been left with a whole solution, or unsolved.
    least_left: u64,
    pseudocosts: Pseudocosts,
    /// How many there were, and how many found some.
    looks_for_cuts: (usize, usize),
    /// Solutions that cost this much are no longer wanted.
    pub cutoff: u64,
}

impl BranchAndCut {
    /// The costs must be whole.
    pub fn new(simplex: Simplex, most_rows: usize) -> BranchAndCut {
        BranchAndCut {
            first_cut: simplex.height(),
            most_rows,
            root_bounds: (0..simplex.width()).map(|it| simplex.bounds(it)).collect(),
            branches: Vec::new(),
            open: BinaryHeap::new(),
            current: Some(Current::default()),
            least_left: u64::MAX,
            pseudocosts: Pseudocosts::new(simplex.width()),
            looks_for_cuts: (0, 0),
            cutoff: u64::MAX,
            simplex,
        }
    }

    /// No true solution costs less.
    pub fn bound(&self) -> u64 {
        self.least_open().min(self.least_left).min(self.cutoff)
    }

    pub fn is_over(&self) -> bool {
        self.least_open() >= self.cutoff
    }

    pub fn has_branched(&self) -> bool {
        !self.branches.is_empty()
    }

    pub fn work(&self) -> u64 {
        self.simplex.work
    }

    pub fn bytes(&self) -> u64 {
        (size_of::<f64>() * self.simplex.width() * self.simplex.height()
            + size_of::<Branch>() * self.branches.capacity()
            + size_of::<Open>() * self.open.capacity()) as u64
    }

    fn least_open(&self) -> u64 {
        let bounds = [self.open.peek().map(|it| it.0.0), self.current.as_ref().map(|it| it.bound)];
        bounds.into_iter().flatten().min().unwrap_or(u64::MAX)
    }

    /// The amounts of another whole solution that breaks no cut, unless its work comes to the `most` first.
    pub fn next(&mut self, cuts: Cuts, most: u64, stop: &Stop) -> Result<Option<Vec<u32>>, Status> {
        while !self.is_over() && self.work() < most {
            stop.check()?;
            if stop.limits.memory.is_some_and(|limit| self.bytes() > limit / 2) {
                return Err(Status::Limit(Limit::Memory));
            }
            let mut current = self.current.take().unwrap_or_else(|| self.take_best());
            let solved = self.simplex.solve(PIVOTS);
            let cost = self.simplex.least_cost();
            current.bound = current.bound.max(cost.ceil() as u64);
            if let (Some(node), 0, Solved::Optimal) = (current.node, current.rounds_of_cuts, solved)
            {
                self.learn_pseudocost(node, cost);
            }
            if solved == Solved::Infeasible || current.bound >= self.cutoff {
                continue;
            } else if solved == Solved::Unfinished {
                self.persist(current);
                continue;
            }
            let column = self.pseudocosts.branching_column(self.simplex.amounts());
            let most_rounds = MOST_ROUNDS[usize::from(current.node.is_some())];
            let (looks, finds) = self.looks_for_cuts;
            let is_worth_a_look = current.rounds_of_cuts < most_rounds
                && looks <= 4 * finds + self.branches.len() / 64;
            if (column.is_none() || is_worth_a_look) && self.add_cuts(cuts) {
                self.current = Some(Current {
                    rounds_of_cuts: current.rounds_of_cuts + 1,
                    pivots: 0,
                    ..current
                });
            } else if let Some(column) = column {
                self.branch(&current, column, cost);
            } else {
                return Ok(Some(self.leave_whole(&current)));
            }
        }
        Ok(None)
    }

    fn take_best(&mut self) -> Current {
        let Reverse((bound, Reverse(node))) = self.open.pop().expect("it is not over");
        self.enter(node, bound)
    }

    fn enter(&mut self, node: Option<u32>, bound: u64) -> Current {
        let mut bounds = self.root_bounds.clone();
        let branch = |node: Option<u32>| node.map(|it| self.branches[it as usize]);
        for it in std::iter::successors(branch(node), |it| branch(it.parent)) {
            let [least, most] = &mut bounds[it.column as usize];
            (*least, *most) = (least.max(it.bounds[0].into()), most.min(it.bounds[1].into()));
            self.simplex.work += 16;
        }
        self.simplex.work += 200 + 16 * bounds.len() as u64;
        bounds.into_iter().enumerate().for_each(|(column, it)| self.simplex.set_bounds(column, it));
        Current { node, bound, ..Current::default() }
    }

    /// Goes on with a node, unless its program seems to go round in circles even from a fresh tableau.
    fn persist(&mut self, mut current: Current) {
        current.pivots += PIVOTS;
        self.simplex.work += (PIVOTS * self.simplex.height()) as u64;
        if current.pivots > 20 * (PIVOTS + self.simplex.height()) {
            if current.is_refreshed {
                self.least_left = self.least_left.min(current.bound);
                return;
            }
            self.simplex.refresh();
            (current.pivots, current.is_refreshed) = (0, true);
        }
        self.current = Some(current);
    }

    fn add_cuts(&mut self, cuts: Cuts) -> bool {
        let mut work = 0;
        let found = cuts(self.simplex.amounts(), &mut work);
        self.simplex.work += work;
        self.looks_for_cuts.0 += 1;
        self.looks_for_cuts.1 += usize::from(!found.is_empty());
        if self.simplex.height() + found.len() > self.most_rows.min(self.first_cut + KEPT_CUTS) {
            self.simplex.drop_slack_rows(self.first_cut);
        }
        let before = self.simplex.height();
        for (row, demand) in found.into_iter().take(self.most_rows.saturating_sub(before)) {
            self.simplex.add_row(row, demand);
        }
        self.simplex.height() > before
    }

    fn learn_pseudocost(&mut self, node: u32, cost: f64) {
        let Branch { column, bounds, before: [before, amount], .. } = self.branches[node as usize];
        let rounding = amount.clamp(bounds[0].into(), bounds[1].into()) - amount;
        self.pseudocosts.learn(column as usize, rounding, cost - before);
    }

    fn add_branch(
        &mut self,
        parent: Option<u32>,
        column: usize,
        bounds: [u32; 2],
        cost: f64,
    ) -> Option<u32> {
        let before = [cost, self.simplex.amounts()[column]];
        self.branches.push(Branch { parent, column: column as u32, bounds, before });
        Some(self.branches.len() as u32 - 1)
    }

    /// It goes on with the nearer branch at once, since its program is nearly solved.
    fn branch(&mut self, &Current { node, bound, .. }: &Current, column: usize, cost: f64) {
        let amount = self.simplex.amounts()[column];
        let mut both = [[0, amount as u32], [amount as u32 + 1, u32::MAX]]
            .map(|it| self.add_branch(node, column, it, cost));
        if amount.fract() < 0.5 {
            both.reverse();
        }
        self.open.push(Reverse((bound, Reverse(both[0]))));
        self.current = Some(self.enter(both[1], bound));
    }

    /// A whole solution may be no true one, so the node's others are kept, but for those that only add to it.
    fn leave_whole(&mut self, &Current { mut node, bound, .. }: &Current) -> Vec<u32> {
        self.least_left = self.least_left.min(bound);
        let amounts = Vec::from_iter(self.simplex.amounts().iter().map(|it| it.round() as u32));
        for (column, &amount) in amounts.iter().enumerate() {
            if f64::from(amount) > self.simplex.bounds(column)[0] {
                let fewer = self.add_branch(node, column, [0, amount - 1], bound as f64);
                self.open.push(Reverse((bound, Reverse(fewer))));
                node = self.add_branch(node, column, [amount, u32::MAX], bound as f64);
            }
        }
        amounts
    }
}
