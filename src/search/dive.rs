//! Looks depth first for a solution that costs no more than a bound, and starts again when it has
//! gone astray. Of equal moves it takes the one that leaves the fewest, as Warnsdorff's rule does.

use foldhash::HashMap;

use super::limits::{Ending, Stats};
use super::space::{MAX_COST, Path, Space, Successors};
use super::verdict::Halt;
use super::watch::Watch;

/// The states that the first try may look at. Each later one gets a tenth more.
const FIRST_TRY: u64 = 400;

struct Choice {
    state: Vec<u64>,
    cost: u64,
    /// The least comes first.
    rank: (u64, usize, u32),
}

pub struct Dive<'a, S> {
    space: &'a mut S,
    bound: u64,
    successors: [Successors; 2],
    random: fastrand::Rng,
    pub stats: Stats,
}

impl<'a, S: Space> Dive<'a, S> {
    pub fn new(space: &'a mut S, bound: u64, seed: u64) -> Self {
        Dive {
            space,
            bound,
            successors: Default::default(),
            random: fastrand::Rng::with_seed(seed),
            stats: Stats::default(),
        }
    }

    /// `None` if there is no such solution. It pauses when the watch's expansions are used up.
    pub fn run(
        &mut self,
        start: &[u64],
        watch: &mut Watch,
    ) -> Result<Option<Path>, Halt<S::Fault>> {
        let mut length = FIRST_TRY;
        loop {
            let (end, mut costs) =
                (self.stats.expanded + length, HashMap::<Vec<u64>, u64>::default());
            // At each depth, the last choice is the one that is being tried.
            let mut levels = vec![vec![Choice { state: start.to_vec(), cost: 0, rank: (0, 0, 0) }]];
            while self.stats.expanded < end + 8 * levels.len() as u64 {
                let Some(level) = levels.last_mut() else { return Ok(None) };
                let Some(Choice { state, cost, .. }) = level.last() else {
                    levels.pop();
                    levels.last_mut().map(Vec::pop);
                    continue;
                };
                if costs.get(state).is_some_and(|known| known <= cost) {
                    level.pop();
                } else if self.space.is_goal(state).map_err(Halt::Fault)? {
                    let mut path = Path::default();
                    levels
                        .iter()
                        .filter_map(|it| it.last())
                        .for_each(|it| path.push(&it.state, it.cost));
                    return Ok(Some(path));
                } else if watch.quota.left(self.stats.expanded) == 0 {
                    return Err(Ending::Paused.into());
                } else {
                    watch.check(0, || self.stats)?;
                    costs.insert(state.clone(), *cost);
                    let choices = self.choices(state, *cost)?;
                    levels.push(choices);
                }
            }
            length += length / 10;
        }
    }

    /// The best comes last.
    fn choices(&mut self, state: &[u64], paid: u64) -> Result<Vec<Choice>, Halt<S::Fault>> {
        let ([successors, further], mut choices) = (&mut self.successors, Vec::new());
        self.space.expand(state, 0, successors)?;
        self.stats.expanded += 1;
        for (cost, _, next) in successors.records(state.len()) {
            let (cost, estimate) =
                (paid.saturating_add(cost), self.space.estimate(next).map_err(Halt::Fault)?);
            self.stats.generated += 1;
            if estimate <= MAX_COST && cost.saturating_add(estimate) <= self.bound {
                choices.push(Choice {
                    state: next.to_vec(),
                    cost,
                    rank: (estimate, 0, self.random.u32(..)),
                });
            }
        }
        // With many moves, one more or less says little, and would take long to count.
        if (2..=8).contains(&choices.len()) {
            for choice in &mut choices {
                self.space.expand(&choice.state, 0, further)?;
                choice.rank.1 = further.count(state.len());
            }
        }
        choices.sort_by_key(|it| std::cmp::Reverse(it.rank));
        Ok(choices)
    }
}
