//! Tries a permutation on a few states. Most guesses fail there, at a fraction of the cost of a proof.

use fastrand::Rng;

use super::permutation::Permutation;
use crate::task::effects::Effect;
use crate::task::{Task, Valuation};

/// The states on a walk from the start, and those that are the start shuffled.
const WALKED: usize = 8;
const SHUFFLED: usize = 24;
/// Successors are written out, up to about this many codes in all.
const MOST_CODES: usize = 1 << 17;

/// Each successor's cost and codes.
type Successors = Vec<(i64, Vec<u64>)>;

pub struct Counterexamples<'a> {
    effects: &'a [Effect],
    valuation: Valuation<'a>,
    /// A proof covers every state, so they need not be reachable.
    samples: Vec<(Vec<u64>, Successors)>,
    /// About how many terms and codes it has gone through.
    work: usize,
}

impl<'a> Counterexamples<'a> {
    pub fn new(task: &'a Task, effects: &'a [Effect]) -> Self {
        let valuation = Valuation::new(&task.terms);
        let mut all = Counterexamples { effects, valuation, samples: Vec::new(), work: 0 };
        if task.start.len() * effects.len() > MOST_CODES {
            return all;
        }
        let (mut random, mut state) = (Rng::with_seed(0), task.start.clone());
        let mut codes = 0;
        while all.samples.len() < WALKED + SHUFFLED
            && codes < MOST_CODES
            && let Some(successors) = all.successors(&state)
        {
            let step = random.choice(&successors).filter(|_| all.samples.len() < WALKED);
            let next = step.map_or_else(|| shuffled(task, &mut random), |(_, codes)| codes.clone());
            codes += (1 + successors.len()) * state.len();
            all.samples.push((std::mem::replace(&mut state, next), successors));
        }
        all
    }

    /// After one symmetry, the next guesses are likely to hold, and their proofs are cheaper.
    pub fn keep_few(&mut self) {
        self.samples.truncate(2);
    }

    /// If some state's image has other successors than the images of the state's own, the work that
    /// it took to find that.
    pub fn refute(&mut self, permutation: &Permutation) -> Option<usize> {
        self.work = 0;
        let refuting = (0..self.samples.len()).find(|&number| {
            let (state, successors) = &self.samples[number];
            let images = successors.iter().map(|(cost, codes)| (*cost, permutation.apply(codes)));
            let mut images = Vec::from_iter(images);
            images.sort_unstable();
            self.successors(&permutation.apply(state)).is_some_and(|found| found != images)
        });
        // The next guess is likely to fail in the same state.
        self.samples[..=refuting?].rotate_right(1);
        Some(self.work)
    }

    /// In order. `None` if they cannot be worked out directly.
    fn successors(&mut self, state: &[u64]) -> Option<Successors> {
        let (valuation, mut all) = (&mut self.valuation, Successors::new());
        valuation.enter(state);
        for effect in self.effects {
            if valuation.value(effect.applies)? != 0 {
                let mut next = state.to_vec();
                for (&slot, &code) in &effect.writes {
                    next[slot] = valuation.value(code)? as u64;
                }
                if next != state {
                    all.push((valuation.value(effect.cost)?, next));
                }
            }
        }
        self.work += valuation.work() + self.effects.len() + all.len() * state.len() / 4;
        all.sort_unstable();
        Some(all)
    }
}

/// The start, with each variable's cells in a new order, apart from the frozen ones.
fn shuffled(task: &Task, random: &mut Rng) -> Vec<u64> {
    let mut state = task.start.clone();
    for variable in task.variables.iter() {
        let slots = Vec::from_iter(variable.slots().filter(|&slot| !task.is_frozen[slot]));
        (1..slots.len()).for_each(|at| state.swap(slots[at], slots[random.usize(..=at)]));
    }
    state
}
