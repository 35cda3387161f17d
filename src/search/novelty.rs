//! Makes a greedy search try first the states that show something new, which leads it off the
//! plateaus of its estimate. After Lipovetzky and Geffner, "Best-first width search" (2017).
//!
//! A *feature* is a bit in which a state differs from the start. A state is new if one of its
//! features, or else a pair of them, has not been seen in a state with the same estimate.
//! Or else it is the better, the less often its rarest feature has been seen.

use super::memory::OutOfMemory;
use super::pages::Pages;
use super::space::{Failure, MAX_COST, Space, Successors};

/// What has been seen is kept as a bit each. A collision only makes a state seem old.
const MOST_BYTES: u64 = 32 << 20;
const MOST_FEATURES: usize = 96;

/// Features that are this far apart share a count.
const COUNTS: usize = 1 << 16;

#[derive(Clone, Copy)]
pub enum Preference {
    FirstSight,
    /// With what is added to an estimate each time that the count doubles.
    Rarity(u64),
}

/// Only its first estimate, the start's, is a bound.
pub struct Novelty<'a, S> {
    inner: &'a mut S,
    start: &'a [u64],
    preference: Preference,
    /// Bits or counts.
    seen: Pages<u64>,
    features: Vec<usize>,
    /// What a step down in novelty adds to an estimate. The first estimate sets it.
    penalty: Option<u64>,
}

impl<'a, S: Space> Novelty<'a, S> {
    pub fn new(
        inner: &'a mut S,
        start: &'a [u64],
        preference: Preference,
        memory: Option<u64>,
    ) -> Result<Self, OutOfMemory> {
        let bytes = memory.map_or(MOST_BYTES, |limit| (limit / 4).clamp(8, MOST_BYTES));
        let words = (1 << bytes.ilog2()) / 8;
        let seen = Pages::zeroed(match preference {
            Preference::FirstSight => words,
            Preference::Rarity(_) => words.min(COUNTS),
        })?;
        Ok(Novelty { inner, start, preference, seen, features: Vec::new(), penalty: None })
    }

    fn list_features(&mut self, state: &[u64], most: usize) {
        self.features.clear();
        for (number, (word, first)) in state.iter().zip(self.start).enumerate() {
            let mut changed = word ^ first;
            while changed != 0 && self.features.len() < most {
                self.features.push(64 * number + changed.trailing_zeros() as usize);
                changed &= changed - 1;
            }
        }
    }

    /// How often the count of its rarest feature has doubled.
    fn commonness(&mut self, state: &[u64]) -> u64 {
        self.list_features(state, COUNTS);
        let last = self.seen.len() - 1;
        let counts = self.features.iter().map(|&feature| {
            let count = &mut self.seen[feature & last];
            *count += 1;
            *count
        });
        counts.min().map_or(0, |it| it.ilog2().into())
    }

    /// 0 for a new feature, 1 for a new pair, and otherwise 2.
    fn staleness(&mut self, state: &[u64], estimate: u64) -> u64 {
        self.list_features(state, MOST_FEATURES);
        let origin = (estimate.wrapping_mul(0x9E37_79B9_7F4A_7C15) >> 36) as usize;
        let mut is_first_sight = |a: usize, b: usize| {
            let bit = origin.wrapping_add(a.wrapping_mul(64 * state.len()) + b)
                & (64 * self.seen.len() - 1);
            let word = &mut self.seen[bit / 64];
            std::mem::replace(word, *word | 1 << (bit % 64)) >> (bit % 64) & 1 == 0
        };
        let (mut has_feature, mut has_pair) = (false, false);
        for (nth, &feature) in self.features.iter().enumerate() {
            has_feature |= is_first_sight(feature, feature);
            self.features[..nth].iter().for_each(|&it| has_pair |= is_first_sight(feature, it));
        }
        if has_feature { 0 } else { 2 - u64::from(has_pair) }
    }
}

impl<S: Space> Space for Novelty<'_, S> {
    type Fault = S::Fault;

    fn width(&self) -> usize {
        self.inner.width()
    }

    fn state_bits(&self) -> u32 {
        self.inner.state_bits()
    }

    fn is_goal(&mut self, state: &[u64]) -> Result<bool, S::Fault> {
        self.inner.is_goal(state)
    }

    fn estimate(&mut self, state: &[u64]) -> Result<u64, S::Fault> {
        let estimate = self.inner.estimate(state)?;
        if estimate > MAX_COST {
            return Ok(estimate);
        }
        let Some(penalty) = self.penalty else {
            self.penalty = Some((2 * estimate + 1).min(MAX_COST / 4));
            return Ok(estimate);
        };
        let added = match self.preference {
            Preference::FirstSight => penalty * self.staleness(state, estimate),
            Preference::Rarity(weight) => weight * self.commonness(state),
        };
        Ok((estimate + added).min(MAX_COST))
    }

    fn expand(
        &mut self,
        state: &[u64],
        _: u64,
        out: &mut Successors,
    ) -> Result<(), Failure<S::Fault>> {
        self.inner.expand(state, 0, out).map(|()| out.estimate_each(state.len(), |_| None))
    }

    fn bytes(&self) -> u64 {
        self.inner.bytes() + 8 * self.seen.len() as u64
    }
}
