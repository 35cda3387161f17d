//! A search over the values of a linear system's variables. It learns nothing, but a sum costs it
//! a few additions where it costs a SAT solver thousands of clauses.

use std::collections::VecDeque;

use super::budget::Budget;
use super::linear::{Linear, System};
use crate::search::Status;

/// The failures before the first restart. Each restart allows half as many more.
const FIRST_PATIENCE: u64 = 100;

/// The values that each variable may still have.
#[derive(Clone, Default)]
struct Domains {
    /// The least and the greatest.
    ends: Vec<[i64; 2]>,
    /// A bit for each value, set if it is ruled out.
    holes: Vec<u64>,
}

pub enum Progress {
    /// The code of each slot.
    Found(Vec<u64>),
    Paused,
    /// There is no answer that is cheap enough.
    Exhausted,
}

pub struct Backtracking<'a> {
    system: &'a System,
    /// The system's, and last the limit on its objective.
    linears: Vec<Linear>,
    /// For each variable: the bit for the value 0, the linears that read it, and its place in each `distinct`.
    origins: Vec<i64>,
    readers: Vec<Vec<usize>>,
    rivals: Vec<Vec<(usize, usize)>>,
    /// For each variable, one more than the failures that it has had a part in.
    weights: Vec<u64>,
    now: Domains,
    root: Domains,
    /// What is still to be tried: the domains before a choice, the variable, and the value that it had.
    choices: Vec<(Domains, usize, i64)>,
    spare: Vec<Domains>,
    queue: VecDeque<usize>,
    is_queued: Vec<bool>,
    fixed: Vec<usize>,
    is_alive: bool,
    failures: u64,
    patience: u64,
    work: u64,
    random: fastrand::Rng,
}

impl<'a> Backtracking<'a> {
    pub fn new(system: &'a System, givens: impl IntoIterator<Item = (usize, u64)>) -> Self {
        let (count, mut bits) = (system.bounds.len(), 0);
        let origins = Vec::from_iter(system.bounds.iter().map(|it| {
            bits += it.spread() as i64 + 1;
            bits - 1 - it.high
        }));
        let mut linears = system.linears.clone();
        linears.extend(system.objective.clone().map(|it| Linear { total: i64::MAX / 2, ..it }));
        let (mut readers, mut rivals) = (vec![Vec::new(); count], vec![Vec::new(); count]);
        for (number, linear) in linears.iter().enumerate() {
            linear.addends.iter().for_each(|it| readers[it.0].push(number));
        }
        for (number, items) in system.distincts.iter().enumerate() {
            items.iter().enumerate().for_each(|(at, it)| rivals[it.0].push((number, at)));
        }
        let mut ends = Vec::from_iter(system.bounds.iter().map(|it| [it.low, it.high]));
        givens.into_iter().for_each(|(slot, code)| ends[slot] = [code as i64; 2]);
        let mut new = Backtracking {
            fixed: (0..count).filter(|&it| ends[it][0] == ends[it][1]).collect(),
            now: Domains { ends, holes: vec![0; (bits as usize).div_ceil(64)] },
            root: Domains::default(),
            queue: (0..linears.len()).collect(),
            is_queued: vec![true; linears.len()],
            weights: vec![1; count],
            choices: Vec::new(),
            spare: Vec::new(),
            is_alive: true,
            failures: 0,
            // Proving a best answer takes the whole search, which a restart would only repeat.
            patience: if system.objective.is_some() { u64::MAX } else { FIRST_PATIENCE },
            work: 0,
            random: fastrand::Rng::with_seed(0),
            system,
            linears,
            origins,
            readers,
            rivals,
        };
        new.is_alive = new.propagate();
        new.root = new.now.clone();
        new
    }

    /// From now on, an answer costs no more than this.
    pub fn limit_cost(&mut self, most: i64) {
        if let (Some(objective), Some(limit)) = (&self.system.objective, self.linears.last_mut()) {
            limit.total = most - objective.total;
            self.wake_limit();
            self.is_alive = self.is_alive && self.propagate();
        }
    }

    fn wake_limit(&mut self) {
        let last = self.linears.len() - 1;
        if self.system.objective.is_some() && !std::mem::replace(&mut self.is_queued[last], true) {
            self.queue.push_back(last);
        }
    }

    /// Goes on while any `work` is left, from which it takes one for each addend or item that it looks at.
    pub fn run(&mut self, work: &mut u64, budget: &Budget) -> Result<Progress, Status> {
        while *work > 0 {
            *work = work.saturating_sub(1 + std::mem::take(&mut self.work));
            budget.step()?;
            if self.is_alive {
                let Some((slot, value)) = self.choose() else {
                    self.is_alive = false;
                    return Ok(Progress::Found(
                        self.now.ends[..self.system.slot_count]
                            .iter()
                            .map(|it| it[0] as u64)
                            .collect(),
                    ));
                };
                let mut before = self.spare.pop().unwrap_or_default();
                before.ends.clone_from(&self.now.ends);
                before.holes.clone_from(&self.now.holes);
                self.choices.push((before, slot, value));
                self.is_alive = self.narrow(slot, [value; 2]) && self.propagate();
                continue;
            }
            let Some((before, slot, value)) = self.choices.pop() else {
                return Ok(Progress::Exhausted);
            };
            self.spare.push(std::mem::replace(&mut self.now, before));
            self.queue.drain(..).for_each(|it| self.is_queued[it] = false);
            self.fixed.clear();
            self.failures += 1;
            if self.failures > self.patience {
                (self.failures, self.patience) = (0, self.patience + self.patience / 2);
                (self.now, self.is_alive) = (self.root.clone(), true);
                self.spare.extend(self.choices.drain(..).map(|it| it.0));
            } else {
                self.wake_limit();
                self.is_alive = self.remove(slot, value) && self.propagate();
            }
        }
        Ok(Progress::Paused)
    }

    /// With an objective, the slots in the file's order from their least values. Else the one with
    /// the narrowest range for its failures, and any value.
    fn choose(&mut self) -> Option<(usize, i64)> {
        let ends = &self.now.ends;
        let mut open = (0..self.system.slot_count).filter(|&it| ends[it][0] < ends[it][1]);
        if self.system.objective.is_some() {
            return open.next().map(|it| (it, ends[it][0]));
        }
        self.work += self.system.slot_count as u64;
        let slot = open.min_by_key(|&it| {
            (((ends[it][1] - ends[it][0] + 1) as u64) << 24) / self.weights[it]
        })?;
        let from = self.random.i64(ends[slot][0]..=ends[slot][1]);
        (from..).find(|&it| !self.is_hole(slot, it)).map(|it| (slot, it))
    }

    fn is_hole(&self, variable: usize, value: i64) -> bool {
        let bit = (self.origins[variable] + value) as usize;
        self.now.holes[bit / 64] >> (bit % 64) & 1 == 1
    }

    /// Each of these says whether any value is left.
    fn narrow(&mut self, variable: usize, [low, high]: [i64; 2]) -> bool {
        let old = self.now.ends[variable];
        let [mut low, mut high] = [low.max(old[0]), high.min(old[1])];
        if [low, high] == old {
            return true;
        }
        while low <= high && self.is_hole(variable, low) {
            low += 1;
        }
        while low < high && self.is_hole(variable, high) {
            high -= 1;
        }
        if low > high {
            self.weights[variable] += 1;
            return false;
        }
        self.now.ends[variable] = [low, high];
        self.fixed.extend((low == high).then_some(variable));
        for &reader in &self.readers[variable] {
            if !std::mem::replace(&mut self.is_queued[reader], true) {
                self.queue.push_back(reader);
            }
        }
        true
    }

    fn remove(&mut self, variable: usize, value: i64) -> bool {
        match self.now.ends[variable] {
            [low, high] if value == low => self.narrow(variable, [low + 1, high]),
            [low, high] if value == high => self.narrow(variable, [low, high - 1]),
            [low, high] => {
                if low < value && value < high {
                    let bit = (self.origins[variable] + value) as usize;
                    self.now.holes[bit / 64] |= 1 << (bit % 64);
                }
                true
            }
        }
    }

    fn propagate(&mut self) -> bool {
        let system = self.system;
        loop {
            if let Some(variable) = self.fixed.pop() {
                for number in 0..self.rivals[variable].len() {
                    let (distinct, own) = self.rivals[variable][number];
                    let items = &system.distincts[distinct];
                    let value = self.now.ends[variable][0] + items[own].1;
                    self.work += items.len() as u64 / 4;
                    let mut others = items[..own].iter().chain(&items[own + 1..]);
                    if !others.all(|&(other, offset)| self.remove(other, value - offset)) {
                        return false;
                    }
                }
            } else if let Some(number) = self.queue.pop_front() {
                self.is_queued[number] = false;
                let linear = std::mem::take(&mut self.linears[number].addends);
                let holds = self.tighten(
                    &linear,
                    self.linears[number].total,
                    self.linears[number].is_exact,
                );
                linear.iter().filter(|_| !holds).for_each(|it| self.weights[it.0] += 1);
                self.linears[number].addends = linear;
                if !holds {
                    return false;
                }
            } else {
                return true;
            }
        }
    }

    /// No addend can rise by more than the least sum leaves room for, nor fall by more than the greatest does.
    fn tighten(&mut self, addends: &[(usize, i64)], total: i64, is_exact: bool) -> bool {
        self.work += addends.len() as u64;
        let (mut rise, mut fall) = (total, -total);
        for &(variable, factor) in addends {
            let [a, b] = self.now.ends[variable].map(|it| it * factor);
            (rise, fall) = (rise - a.min(b), fall + a.max(b));
        }
        let fall = if is_exact { fall } else { i64::MAX / 2 };
        rise >= 0
            && fall >= 0
            && addends.iter().all(|&(variable, factor)| {
                let [low, high] = self.now.ends[variable];
                let [up, down] = if factor > 0 { [rise, fall] } else { [fall, rise] };
                let steps = |room: i64| if factor.abs() == 1 { room } else { room / factor.abs() };
                (high - low) * factor.abs() <= up.min(down)
                    || self.narrow(variable, [high - steps(down), low + steps(up)])
            })
    }
}
