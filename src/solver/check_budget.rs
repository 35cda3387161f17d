//! What the checks of a run or a batch may spend. Work is counted in states, expanded or generated,
//! so that a run on one thread ends alike on every machine.

use foldhash::HashMap;

use super::overestimate::Overestimate;
use crate::search::Stats;

/// What there is before anything has been earned: each takes some ten milliseconds.
const LEAST_FOR_SEARCHES: u64 = 160_000;
const LEAST_FOR_PROOFS: u64 = 100_000;
/// Searches, proofs and samples each earn one part in so many of the work of the user's searches.
const SEARCH_SHARE: u64 = 12;
const PROOF_SHARE: u64 = 16;
const SAMPLE_SHARE: u64 = 80;
/// The least that is worth a sample, and what a large one gets.
const SMALL_SAMPLE: u64 = 4_000;
const LARGE_SAMPLE: u64 = 300_000;
/// A batch cannot afford to search all its instances again, so it takes these to find a flaw early.
const LARGE_SAMPLES: u64 = 3;

pub struct Checks {
    instances: u64,
    /// What is left of the least for searches, which buys fewer states where those are slow.
    least_left: u64,
    for_searches: u64,
    for_proofs: u64,
    for_samples: u64,
    large_samples: u64,
    /// The next proof waits for this much, which is twice what the last had if that failed.
    next_proof: u64,
    /// Whether the heuristic is inconsistent among reachable states, as one that overestimates is.
    pub is_doubted: bool,
    /// The heuristics that have been caught overestimating, by name.
    pub refuted: HashMap<String, Option<Overestimate>>,
}

pub fn work_of(stats: Stats) -> u64 {
    stats.expanded + stats.generated
}

impl Default for Checks {
    fn default() -> Self {
        Checks {
            instances: 0,
            least_left: LEAST_FOR_SEARCHES,
            for_searches: 0,
            for_proofs: LEAST_FOR_PROOFS,
            for_samples: SMALL_SAMPLE,
            large_samples: LARGE_SAMPLES,
            next_proof: 0,
            is_doubted: false,
            refuted: HashMap::default(),
        }
    }
}

impl Checks {
    /// Counts an instance whose own search took this much work.
    pub fn earn(&mut self, work: u64) {
        self.instances += 1;
        // Many small searches take longer than one of the same work.
        if self.instances == 2 {
            self.least_left = self.least_left.min(LEAST_FOR_SEARCHES / 3);
        }
        self.for_searches += work / SEARCH_SHARE;
        self.for_proofs += work / PROOF_SHARE;
        self.for_samples += work / SAMPLE_SHARE;
    }

    /// The work for a second search, after one of `own` work, where a state is worth `weight` plain
    /// ones. A doubt is worth far more, and so every instance then has a budget of its own.
    pub fn for_search(&self, own: u64, weight: u64) -> u64 {
        match self.is_doubted {
            true => 8 * LEAST_FOR_SEARCHES / weight + own / 2,
            false => self.least_left / weight + self.for_searches,
        }
    }

    pub fn spend_on_search(&mut self, work: u64, weight: u64) {
        let beyond = work.saturating_sub(self.for_searches);
        self.for_searches = self.for_searches.saturating_sub(work);
        self.least_left = self.least_left.saturating_sub(beyond.saturating_mul(weight));
    }

    /// For a flaw in a state that may be unreachable. Many a sound heuristic has one, so that is
    /// worth more only to the first instance.
    pub fn doubt_once(&mut self) {
        if self.instances == 1 {
            self.least_left += 4 * LEAST_FOR_SEARCHES;
        }
    }

    /// The work for a proof, once its `preparation` is paid for. It counts as spent and as failed,
    /// unless [`proved`](Self::proved) follows.
    pub fn take_for_proof(&mut self, preparation: u64) -> Option<u64> {
        if self.for_proofs < self.next_proof.max(2 * preparation) {
            return None;
        }
        self.next_proof = 2 * self.for_proofs;
        Some(std::mem::take(&mut self.for_proofs) - preparation)
    }

    pub fn proved(&mut self, unspent: u64) {
        self.for_proofs += unspent;
        self.next_proof = self.next_proof / 2 - unspent.min(self.next_proof / 2);
    }

    /// The work for a sample, if there is enough for one.
    pub fn take_for_sample(&mut self) -> Option<u64> {
        if self.is_doubted {
            return Some(LARGE_SAMPLE);
        }
        if self.instances > 1 && self.large_samples > 0 {
            self.large_samples -= 1;
            return Some(LARGE_SAMPLE);
        }
        (self.for_samples >= SMALL_SAMPLE).then(|| std::mem::take(&mut self.for_samples))
    }
}
