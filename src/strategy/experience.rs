//! What the instances of a batch leave for one another. Each works on its own copy.

use std::sync::{Arc, Mutex, Weak};

use super::compiled::Estimator;
use super::run::Course;
use super::technique::Technique;
use crate::heuristics::Heuristic;
use crate::search::threads::lock;

/// What one instance had learnt by its end. It never changes.
pub struct Experience {
    pub course: Course,
    /// By their places in the list of all techniques.
    pub techniques: Vec<Option<Box<dyn Technique>>>,
    /// The turns in which it was learnt, in this instance and in those that it learnt from.
    pub turns: u64,
}

#[derive(Default)]
pub struct Batch {
    latest: Mutex<Latest>,
    /// For as long as some instance uses them.
    estimators: Mutex<Vec<(Level, Weak<Estimator>)>>,
}

/// A level of `auto`, and whether it is for images.
type Level = (usize, bool);

#[derive(Clone, Default)]
pub struct Latest {
    pub experience: Option<Arc<Experience>>,
    /// Of all the instances that are over.
    pub effort: u64,
    /// Of one, the more recent counting for more.
    pub pace: u64,
    /// Rises with each instance that derived things for its own params in vain.
    pub backoff: u32,
}

impl Experience {
    fn covers(&self, start: &[u64]) -> bool {
        let Course { plain, approach, .. } = &self.course;
        [plain, &approach.compiled].iter().all(|it| it.estimator.derived.covers(start))
    }
}

impl Batch {
    /// What holds for this start.
    pub(super) fn latest(&self, start: &[u64]) -> Latest {
        let latest = lock(&self.latest).clone();
        match &latest.experience {
            Some(experience) if !experience.covers(start) => Latest::default(),
            _ => latest,
        }
    }

    /// Keeps what an instance with this start has learnt, unless another has learnt more.
    pub(super) fn publish(&self, experience: Experience, start: &[u64]) {
        let mut latest = lock(&self.latest);
        if latest.experience.take_if(|it| !it.covers(start)).is_some() {
            latest.effort = 0;
        }
        if latest.experience.as_ref().is_none_or(|it| it.turns < experience.turns) {
            latest.experience = Some(Arc::new(experience));
        }
    }

    pub(super) fn add_effort(&self, effort: u64) {
        let mut latest = lock(&self.latest);
        latest.effort = latest.effort.saturating_add(effort);
        latest.pace = latest.pace - latest.pace.div_ceil(8) + effort.div_ceil(8);
    }

    pub(super) fn forget_pace(&self) {
        lock(&self.latest).pace = 0;
    }

    pub(super) fn back_off(&self, was_in_vain: bool) {
        let mut latest = lock(&self.latest);
        latest.backoff = if was_in_vain { (latest.backoff + 2).min(20) } else { 0 };
    }

    /// Builds tables once, however many threads want them. The others wait.
    pub fn estimator<E>(
        &self,
        key: Level,
        start: &[u64],
        build: impl FnOnce() -> Result<Estimator, E>,
    ) -> Result<Arc<Estimator>, E> {
        let mut all = lock(&self.estimators);
        all.retain(|it| it.1.strong_count() > 0);
        let mut known = all.iter().filter(|it| it.0 == key).filter_map(|it| it.1.upgrade());
        if let Some(estimator) = known.find(|it| it.derived.covers(start)) {
            return Ok(estimator);
        }
        let estimator = Arc::new(build()?);
        all.push((key, Arc::downgrade(&estimator)));
        Ok(estimator)
    }
}
