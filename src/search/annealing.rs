//! Betters a solution by simulated annealing (Kirkpatrick and others, 1983): it changes the list of
//! moves a little, plays it again, and keeps the change unless that is much dearer.
//!
//! A move that cannot be made waits until it can, so most changes still give a solution.

use std::ops::Range;

use super::limits::Status;
use super::space::{MAX_COST, Path};
use super::watch::Watch;

/// The temperature is steered so that this share of the changes is dearer and is kept, from the
/// beginning of a round to its end. That suits costs of any size.
const DEARER_KEPT: [f64; 2] = [0.03, 0.0003];
const STEERING: f64 = 0.05;
/// The moves that may be added where the list has run out, and those that are tried for each.
const MOST_ADDED: usize = 4;
const MOST_COMPARED: usize = 64;

/// Rules that can make one move without the others.
pub trait Moves {
    /// Their numbers.
    fn all(&self) -> &[usize];

    /// Makes a move and gives its cost, or else leaves the state as it is.
    fn make(&mut self, number: usize, state: &mut [u64]) -> Option<u64>;

    fn is_goal(&mut self, state: &[u64]) -> bool;
}

/// Moves, and the state and the cost so far before each and after the last.
#[derive(Clone, Default)]
pub struct Plan {
    moves: Vec<usize>,
    states: Vec<u64>,
    paid: Vec<u64>,
}

impl Plan {
    /// `None` unless the moves can be made, and end at a goal.
    pub fn of(rules: &mut impl Moves, start: &[u64], moves: &[usize]) -> Option<Plan> {
        let (mut plan, mut state) = (Plan::default(), start.to_vec());
        plan.begin(start, 0);
        for &number in moves {
            let cost = rules.make(number, &mut state)?;
            plan.push(number, &state, cost);
        }
        rules.is_goal(&state).then_some(plan)
    }

    pub fn cost(&self) -> u64 {
        self.paid.last().copied().unwrap_or(0)
    }

    pub fn len(&self) -> usize {
        self.moves.len()
    }

    /// With each state as `pack` gives it.
    pub fn to_path(&self, pack: impl Fn(&[u64]) -> Vec<u64>) -> Path {
        let mut path = Path::default();
        (0..=self.len()).for_each(|at| path.push(&pack(self.state(at)), self.paid[at]));
        path
    }

    fn width(&self) -> usize {
        self.states.len() / self.paid.len()
    }

    fn state(&self, at: usize) -> &[u64] {
        &self.states[at * self.width()..][..self.width()]
    }

    fn begin(&mut self, state: &[u64], paid: u64) {
        self.moves.clear();
        state.clone_into(&mut self.states);
        [paid][..].clone_into(&mut self.paid);
    }

    fn push(&mut self, number: usize, state: &[u64], cost: u64) {
        self.moves.push(number);
        self.states.extend_from_slice(state);
        self.paid.push(self.cost().saturating_add(cost));
    }

    /// Puts `other` in place of some moves. It begins where those do.
    fn splice(&mut self, Range { start, end }: Range<usize>, other: &Plan) {
        let (width, before) = (self.width(), self.paid[end]);
        self.paid[end + 1..].iter_mut().for_each(|it| *it = *it - before + other.cost());
        self.moves.splice(start..end, other.moves.iter().copied());
        self.states.splice(start * width..(end + 1) * width, other.states.iter().copied());
        self.paid.splice(start..=end, other.paid.iter().copied());
    }
}

/// One round, from hot to cold.
pub struct Annealing {
    pub best: Plan,
    current: Plan,
    temperature: f64,
    /// The changes that it has tried, and will have at its end.
    tried: u64,
    length: u64,
    random: fastrand::Rng,
    /// Of the change that is being tried: the moves still to be made, and those that have been.
    waiting: Vec<usize>,
    played: Plan,
    /// Moves that it has tried to make, as a measure of its time.
    pub work: u64,
}

impl Annealing {
    /// It tries so many `changes` to a plan that is not empty.
    pub fn new(plan: Plan, changes: u64) -> Annealing {
        let costs = plan.paid.windows(2).map(|it| it[1] - it[0]);
        let spread = costs.clone().max().unwrap_or(0) - costs.min().unwrap_or(0);
        Annealing {
            temperature: (1 + spread) as f64 / 10.0,
            best: plan.clone(),
            current: plan,
            tried: 0,
            length: changes,
            random: fastrand::Rng::with_seed(changes),
            waiting: Vec::new(),
            played: Plan::default(),
            work: 0,
        }
    }

    pub fn is_over(&self) -> bool {
        self.tried >= self.length || self.current.len() == 0
    }

    /// Goes on until it is over, or has done this much `work` in all.
    pub fn run(
        &mut self,
        rules: &mut impl Moves,
        work: u64,
        watch: &mut Watch,
    ) -> Result<(), Status> {
        let [hot, cold] = DEARER_KEPT;
        while !self.is_over() && self.work < work {
            watch.step()?;
            let (before, leeway) =
                (self.current.cost(), -self.temperature * self.random.f64().ln());
            let changed = self.propose(rules.all());
            let most = before.saturating_add(leeway as u64).min(MAX_COST);
            if let Some(replaced) = self.play(rules, changed, most) {
                self.current.splice(replaced, &self.played);
            }
            if self.current.cost() < self.best.cost() {
                self.best.clone_from(&self.current);
            }
            let wanted = hot * (cold / hot).powf(self.tried as f64 / self.length as f64);
            let kept = f64::from(self.current.cost() > before);
            self.temperature *= 1.0 + STEERING * (wanted - kept);
            self.temperature = self.temperature.min(self.best.cost() as f64);
            self.tried += 1;
        }
        Ok(())
    }

    /// Gives some places in the plan, and leaves `waiting` the moves to make in their stead.
    fn propose(&mut self, all: &[usize]) -> Range<usize> {
        let (random, moves) = (&mut self.random, &self.current.moves);
        // Short stretches are as likely as long ones, and quicker to play.
        let len = ((moves.len() as f64).powf(random.f64()) as usize + 1).min(moves.len());
        let (first, kind) = (random.usize(..=moves.len() - len), random.u8(..20));
        let stretch = first..first + if kind < 3 { 1 } else { len };
        let (waiting, other) = (&mut self.waiting, all[random.usize(..all.len())]);
        moves[stretch.clone()].clone_into(waiting);
        match kind {
            0 => waiting[0] = other,
            1 => waiting.insert(0, other),
            2 => waiting.clear(),
            3..6 => waiting.rotate_left(1),
            6..9 => waiting.rotate_right(1),
            9..12 => waiting.rotate_left(random.usize(..len)),
            12..16 => waiting.swap(0, len - 1),
            _ => waiting.reverse(),
        }
        stretch
    }

    /// Plays the waiting moves and then those after the `changed` ones, until it is back on the
    /// plan or at a goal. If the whole costs at most `most`, it gives the places of what it replaces.
    fn play(
        &mut self,
        rules: &mut impl Moves,
        changed: Range<usize>,
        most: u64,
    ) -> Option<Range<usize>> {
        let Annealing { current, waiting, played, random, work, .. } = self;
        let (mut state, mut next) = (current.state(changed.start).to_vec(), changed.end);
        let (most_work, mut added) = (*work + 8 * (current.len() + MOST_COMPARED) as u64, 0);
        played.begin(&state, current.paid[changed.start]);
        // The place among the waiting moves of the first that has not been tried in this state.
        let mut untried = 0;
        while played.cost() <= most && *work < most_work {
            if untried == waiting.len() && next < current.len() {
                waiting.push(current.moves[next]);
                next += 1;
            } else if untried == waiting.len() {
                added = Some(added + 1).filter(|&it| it <= MOST_ADDED)?;
                waiting.push(cheapest_of_some(rules, &state, random, work)?);
            }
            *work += 1;
            let Some(cost) = rules.make(waiting[untried], &mut state) else {
                untried += 1;
                continue;
            };
            played.push(waiting.remove(std::mem::take(&mut untried)), &state, cost);
            if state == current.state(next) {
                let rest = current.cost() - current.paid[next];
                return (played.cost().saturating_add(rest) <= most).then_some(changed.start..next);
            } else if rules.is_goal(&state) {
                return (played.cost() <= most).then_some(changed.start..current.len());
            }
        }
        None
    }
}

fn cheapest_of_some(
    rules: &mut impl Moves,
    state: &[u64],
    random: &mut fastrand::Rng,
    work: &mut u64,
) -> Option<usize> {
    let (count, first) = (rules.all().len(), random.usize(..rules.all().len()));
    *work += count.min(MOST_COMPARED) as u64;
    let costs = (0..count.min(MOST_COMPARED)).filter_map(|nth| {
        let number = rules.all()[(first + nth) % count];
        Some((rules.make(number, &mut state.to_vec())?, number))
    });
    costs.min_by_key(|it| it.0).map(|it| it.1)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::search::stop::Stop;

    /// Jobs, each with its time and its weight. A state is the set of those that are done.
    struct Jobs(Vec<(u64, u64)>, Vec<usize>);

    impl Moves for Jobs {
        fn all(&self) -> &[usize] {
            &self.1
        }

        fn make(&mut self, job: usize, state: &mut [u64]) -> Option<u64> {
            let waiting = (0..).zip(&self.0).filter(|it| state[0] >> it.0 & 1 == 0);
            let cost = self.0[job].0 * waiting.map(|it| it.1.1).sum::<u64>();
            let was_done = state[0] >> job & 1 == 1;
            state[0] |= 1 << job;
            (!was_done).then_some(cost)
        }

        fn is_goal(&mut self, state: &[u64]) -> bool {
            state[0].count_ones() as usize == self.0.len()
        }
    }

    /// By Smith's rule, the best order is that of time over weight.
    #[test]
    fn it_comes_close_to_the_best_order_whatever_the_size_of_the_costs() {
        for (seed, unit) in [(1, 1), (2, 1_000_000_000)] {
            let mut random = fastrand::Rng::with_seed(seed);
            let jobs =
                Vec::from_iter((0..30).map(|_| (unit * random.u64(1..50), random.u64(1..50))));
            let mut order = Vec::from_iter(0..jobs.len());
            let rules = &mut Jobs(jobs.clone(), order.clone());
            let mut round = Annealing::new(Plan::of(rules, &[0], &order).unwrap(), 30_000);
            round.run(rules, u64::MAX, &mut Watch::new(&Stop::default())).unwrap();
            order.sort_by(|&a, &b| (jobs[a].0 * jobs[b].1).cmp(&(jobs[b].0 * jobs[a].1)));
            let least = Plan::of(rules, &[0], &order).unwrap().cost();
            let replayed = Plan::of(rules, &[0], &round.best.moves).unwrap();
            assert_eq!(replayed.paid, round.best.paid);
            assert!(replayed.cost() <= least + least / 200, "{} for {least}", replayed.cost());
        }
    }
}
