//! Tries a permutation on a few states. Most guesses fail there, which may be far quicker than a proof.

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
    task: &'a Task,
    effects: &'a [Effect],
    valuation: Valuation<'a>,
    random: Rng,
    /// A proof covers every state, so they need not be reachable.
    samples: Vec<(Vec<u64>, Successors)>,
    /// The next sample, if there may be more.
    next: Option<Vec<u64>>,
    /// The terms and codes that it went through for the last state.
    work_per_state: usize,
}

impl<'a> Counterexamples<'a> {
    pub fn new(task: &'a Task, effects: &'a [Effect]) -> Self {
        let mut all = Counterexamples {
            task,
            effects,
            valuation: Valuation::new(&task.terms),
            random: Rng::with_seed(0),
            samples: Vec::new(),
            next: (task.start.len() * effects.len() <= MOST_CODES).then(|| task.start.clone()),
            work_per_state: 0,
        };
        all.add_sample();
        all
    }

    /// Looks, with at most so much work, for a state whose image has other successors than the
    /// images of its own. Gives the work that it took to find one.
    pub fn refute(&mut self, permutation: &Permutation, most_work: usize) -> Option<usize> {
        let tries = most_work / self.work_per_state.max(1);
        for number in 0..tries {
            if number == self.samples.len() {
                self.add_sample()?;
            }
            let found = self.successors(&permutation.apply(&self.samples[number].0))?;
            let own = self.samples[number].1.iter();
            let mut images = Vec::from_iter(own.map(|(cost, it)| (*cost, permutation.apply(it))));
            images.sort_unstable();
            if found != images {
                // The next guess is likely to fail in the same state.
                self.samples[..=number].rotate_right(1);
                return Some((number + 1) * self.work_per_state);
            }
        }
        None
    }

    fn add_sample(&mut self) -> Option<()> {
        let state = self.next.take()?;
        let successors = self.successors(&state)?;
        let step = self.random.choice(&successors).filter(|_| self.samples.len() < WALKED);
        let next = step.map_or_else(|| shuffled(self.task, &mut self.random), |it| it.1.clone());
        self.samples.push((state, successors));
        let codes: usize = self.samples.iter().map(|it| (1 + it.1.len()) * it.0.len()).sum();
        self.next = (self.samples.len() < WALKED + SHUFFLED && codes < MOST_CODES).then_some(next);
        Some(())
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
        self.work_per_state = valuation.work() + self.effects.len() + all.len() * state.len() / 4;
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
