//! Boxes that a walker pushes are matched with their targets, by [distances](Distances) that know
//! which side of each the walker is on.

use std::sync::Arc;

use crate::analysis::packing::{Distances, Floor};
use crate::analysis::places::Set;
use crate::analysis::walks::{Meaning, Walks};
use crate::heuristics::computed::Computed;
use crate::search::space::{DEAD_END, MAX_COST};
use crate::source::wording::count;
use crate::task::kernel::Estimate;
use crate::task::unpacked::Source;

struct Pushed<const WORDS: usize> {
    /// Each with what its codes mean.
    slots: Vec<(Source, Vec<Meaning>)>,
    floor: Floor<WORDS>,
    distances: Distances,
}

/// It charges nothing for the `walks` themselves.
pub fn of(walks: &Walks, start: &[u64]) -> Option<Arc<dyn Computed>> {
    if walks.place_count() <= 192 {
        Pushed::<3>::of(walks, start)
    } else {
        Pushed::<8>::of(walks, start)
    }
}

impl<const WORDS: usize> Pushed<WORDS> {
    fn of(walks: &Walks, start: &[u64]) -> Option<Arc<dyn Computed>> {
        let floor = walks.floor::<WORDS>(start)?;
        Some(Arc::new(Pushed { slots: walks.meanings()?, distances: Distances::of(&floor), floor }))
    }

    /// The boxes and the walker, unless the state is unlike those that the pushes were proved for.
    fn read(&self, codes: &[i64]) -> Option<(Set<WORDS>, usize)> {
        let (mut boxes, mut walker, mut count) = (Set::EMPTY, None, 0);
        for ((_, meanings), &code) in self.slots.iter().zip(codes) {
            match meanings[code as usize] {
                Meaning::Nothing => {}
                Meaning::Closes(place) if !self.floor.places.has(place) => {}
                Meaning::Closes(place) => (boxes, count) = (boxes.with(place), count + 1),
                Meaning::Walker(place) if walker.is_none() => walker = Some(place),
                Meaning::Walker(_) | Meaning::Stray => return None,
            }
        }
        let is_whole = count == self.floor.targets.count() && count == boxes.count();
        Some((boxes, walker.filter(|&it| is_whole && (self.floor.places - boxes).has(it))?))
    }
}

impl<const WORDS: usize> Estimate for Pushed<WORDS> {
    fn of(&self, codes: &[i64]) -> u64 {
        let Some((boxes, walker)) = self.read(codes) else { return 0 };
        if self.floor.frozen(boxes, self.floor.places) - self.floor.targets != Set::EMPTY {
            return DEAD_END;
        }
        let pushes = self.distances.least_total(boxes, walker);
        pushes.map_or(DEAD_END, |it| it.saturating_mul(self.floor.least_cost).min(MAX_COST))
    }
}

impl<const WORDS: usize> Computed for Pushed<WORDS> {
    fn sources(&self) -> Vec<Source> {
        self.slots.iter().map(|it| it.0).collect()
    }

    fn summary(&self) -> String {
        let pieces = count(self.floor.targets.count(), "piece");
        format!("the pushes that each of {pieces} needs, from the side that the walker is on")
    }

    fn work(&self, codes: &[i64]) -> u64 {
        let boxes = self.floor.targets.count();
        (4 * codes.len() + 40 * boxes + boxes * boxes * (4 + boxes / 2)) as u64
    }

    fn bytes(&self) -> u64 {
        self.distances.bytes()
    }

    fn applies_to(&self, codes: &[i64]) -> bool {
        self.read(codes).is_some()
    }
}
