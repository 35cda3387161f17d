//! An estimate that is learnt from random walks away from the goal. It is no bound, and only guides.
//!
//! It adds up a weight for the code in each slot, and one for the codes in some pairs of slots. A step
//! of a walk mostly leads further away, so each nudges the weights to rank its end above its beginning.

use fastrand::Rng;

use super::Heuristic;
use crate::backend::Runner;
use crate::search::Status;
use crate::search::space::{Space, Successors};
use crate::search::stop::Stop;
use crate::task::Variable;
use crate::task::layout::{Field, Layout};
use crate::task::operations::Binary;
use crate::task::term::{Term, Terms};

const SLOTS: std::ops::RangeInclusive<usize> = 6..=128;
const MOST_CODES: u64 = 64;
const PAIRS_PER_SLOT: usize = 3;
/// The states from which the pairs are chosen, and the length of their walks.
const SAMPLES: usize = 4_000;
const SHORT_WALK: usize = 12;
/// How far one step that is ranked wrongly moves the estimate.
const LEARNING_RATE: f32 = 1.6;
/// Weights are rounded to one part in so many.
const RESOLUTION: f32 = 32.0;

/// Random walks with the moves reversed, each from some goal.
pub struct Walker<'a> {
    space: Runner<'a>,
    goals: &'a [Vec<u64>],
    random: Rng,
    successors: Successors,
    /// The state before the last, and the last.
    states: [Vec<u64>; 2],
    steps_left: usize,
}

impl<'a> Walker<'a> {
    /// There must be a goal.
    pub fn new(space: Runner<'a>, goals: &'a [Vec<u64>], seed: u64) -> Self {
        let (successors, states) = (Successors::default(), [goals[0].clone(), goals[0].clone()]);
        Walker { space, goals, random: Rng::with_seed(seed), successors, states, steps_left: 0 }
    }

    /// Takes a step, or else begins a walk of up to so many. Says whether it was a step.
    fn step(&mut self, longest: usize) -> bool {
        let (width, [before, last]) = (self.space.width(), &mut self.states);
        if self.steps_left > 0 && self.space.expand(last, 0, &mut self.successors).is_ok() {
            let count = self.successors.count(width);
            let first = self.random.usize(..count.max(1));
            let mut all =
                (first..count).chain(0..first).map(|it| self.successors.record(it, width).2);
            let is_open =
                |it: &&[u64]| it != before && self.space.is_forbidden(it).is_ok_and(|it| !it);
            if let Some(next) = all.find(is_open) {
                std::mem::swap(before, last);
                last.copy_from_slice(next);
                self.steps_left -= 1;
                return true;
            }
        }
        let goal = &self.goals[self.random.usize(..self.goals.len())];
        self.states.iter_mut().for_each(|it| it.copy_from_slice(goal));
        self.steps_left = self.random.usize(1..=longest);
        false
    }
}

#[derive(Clone)]
pub struct Learnt {
    /// Each slot that changes, with its field.
    slots: Vec<(usize, Field)>,
    codes: usize,
    /// Places among the slots. One slot alone is paired with itself.
    pairs: Vec<[u8; 2]>,
    /// By pair, and then by its two codes.
    weights: Vec<f32>,
}

impl Learnt {
    /// With no weights yet. `None` if the state is too small or too large for it.
    pub fn new(variables: &[Variable], layout: &Layout, walker: &mut Walker) -> Option<Learnt> {
        let samples = Vec::from_iter((0..SAMPLES).map(|_| {
            walker.step(SHORT_WALK);
            walker.states[1].clone()
        }));
        let changes =
            |field: &Field| samples.iter().any(|it| field.read(it) != field.read(&samples[0]));
        let (mut slots, mut codes) = (Vec::new(), 0);
        for variable in variables.iter().filter(|it| it.code_count <= MOST_CODES) {
            for slot in variable.slots() {
                if let Some(field) = layout.places[slot].field().filter(changes) {
                    slots.push((slot, field));
                    codes = codes.max(variable.code_count as usize);
                }
            }
        }
        if !SLOTS.contains(&slots.len()) {
            return None;
        }
        let column = |it: &(usize, Field)| {
            Vec::from_iter(samples.iter().map(|state| it.1.read(state) as u8))
        };
        let (columns, count) = (Vec::from_iter(slots.iter().map(column)), slots.len() as u8);
        let alone = Vec::from_iter(columns.iter().map(|it| entropy([it, it], codes)));
        // Those that tell most of each other, by their mutual information.
        let scored = (0..count).flat_map(|a| (0..a).map(move |b| [a, b])).map(|pair| {
            let [a, b] = pair.map(usize::from);
            (alone[a] + alone[b] - entropy([&columns[a], &columns[b]], codes), pair)
        });
        let mut scored = Vec::from_iter(scored);
        scored.sort_by(|a, b| b.0.total_cmp(&a.0));
        let best = scored.into_iter().take(PAIRS_PER_SLOT * slots.len()).map(|it| it.1);
        let pairs = Vec::from_iter((0..count).map(|it| [it, it]).chain(best));
        Some(Learnt { weights: vec![0.0; pairs.len() * codes * codes], slots, codes, pairs })
    }

    /// The places of the weights that a state has.
    fn features(&self, state: &[u64], out: &mut [u32]) {
        let mut codes = [0u32; 256];
        codes.iter_mut().zip(&self.slots).for_each(|(code, it)| *code = it.1.read(state) as u32);
        let count = self.codes as u32;
        for ((nth, feature), pair) in (0..).zip(out).zip(&self.pairs) {
            let [a, b] = pair.map(|it| codes[usize::from(it)]);
            *feature = (nth * count + a) * count + b;
        }
    }

    /// Learns from so many more steps, of walks with up to the `longest` number.
    pub fn train(
        &mut self,
        walker: &mut Walker,
        steps: u64,
        longest: usize,
        stop: &Stop,
    ) -> Result<(), Status> {
        let [mut nearer, mut further] = [(); 2].map(|()| vec![0; self.pairs.len()]);
        walker.steps_left = 0;
        for done in 0..steps {
            if done % 1024 == 0 {
                stop.check()?;
            }
            let is_step = walker.step(longest);
            std::mem::swap(&mut nearer, &mut further);
            self.features(&walker.states[1], &mut further);
            if !is_step {
                continue;
            }
            let each = || nearer.iter().zip(&further).map(|(&a, &b)| (a as usize, b as usize));
            let rise: f32 = each().map(|(near, far)| self.weights[far] - self.weights[near]).sum();
            let rate = LEARNING_RATE * (1.0 - done as f32 / steps as f32) / self.pairs.len() as f32;
            let nudge = rate / (1.0 + rise.exp());
            for (near, far) in each() {
                self.weights[far] += nudge;
                self.weights[near] -= nudge;
            }
        }
        Ok(())
    }
}

/// Of the pairs of codes in two columns.
fn entropy([a, b]: [&Vec<u8>; 2], codes: usize) -> f32 {
    let mut counts = vec![0u32; codes * codes];
    a.iter().zip(b).for_each(|(&a, &b)| counts[usize::from(a) * codes + usize::from(b)] += 1);
    let shares = counts.into_iter().filter(|&it| it > 0).map(|it| it as f32 / a.len() as f32);
    shares.map(|share| -share * share.ln()).sum()
}

impl Heuristic for Learnt {
    fn term(&self, terms: &mut Terms) -> Term {
        let mut sum = Term::ZERO;
        for (pair, weights) in self.pairs.iter().zip(self.weights.chunks(self.codes * self.codes)) {
            let least = weights.iter().copied().fold(f32::MAX, f32::min);
            let entries = weights.iter().map(|it| ((it - least) * RESOLUTION).round() as i64);
            let table = terms.add_table(&Vec::from_iter(entries));
            let [a, b] = pair.map(|it| terms.slot(self.slots[usize::from(it)].0));
            let row = terms.with(Binary::Mul, a, self.codes as i64);
            let index = terms.add(row, b);
            let weight = terms.lookup(table, index);
            sum = terms.add(sum, weight);
        }
        sum
    }

    fn description(&self) -> String {
        "weights that were learnt from random walks".to_owned()
    }

    fn table_bytes(&self) -> u64 {
        size_of_val(&self.weights[..]) as u64
    }
}
