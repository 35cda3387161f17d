//! Lists the [pushes](super::pushes) that are worth trying in a state.
//!
//! A *corral* is an area that the walker is fenced out of. Suppose that the goal needs something in it
//! or in its fence to change, and that the first such push can only be one into the corral that the walker
//! could make now. That push hinders nothing outside, so it may as well be made first, and no other need
//! be tried. Sokoban's solvers call this a PI-corral.

use super::places::{Neighbours, Set};
use super::pushes::{Push, Pushes};
use crate::task::layout::Field;

pub struct Corrals<const WORDS: usize> {
    from: Vec<Vec<Push<Field>>>,
    closed_count: usize,
    must_be_open: Set<WORDS>,
    must_be_closed: Set<WORDS>,
}

/// A state without its walker.
pub struct Position<'a, const WORDS: usize> {
    pub state: &'a [u64],
    pub closed: Set<WORDS>,
    /// The walker's.
    pub region: Set<WORDS>,
    pub neighbours: &'a Neighbours<WORDS>,
}

impl<const WORDS: usize> Corrals<WORDS> {
    pub fn new(
        Pushes { from, closed_count, must_be_open, must_be_closed, .. }: Pushes<Field>,
    ) -> Self {
        Corrals {
            from,
            closed_count,
            must_be_open: Set::of(must_be_open),
            must_be_closed: Set::of(must_be_closed),
        }
    }

    /// The places that have to be opened or closed. `None` if the position may be a goal, or is none
    /// that the pushes were proved for.
    #[inline]
    pub fn wrong(&self, closed: Set<WORDS>) -> Option<Set<WORDS>> {
        let wrong = (closed & self.must_be_open) | (self.must_be_closed - closed);
        (wrong != Set::EMPTY && closed.count() == self.closed_count).then_some(wrong)
    }

    /// `None` where [`wrong`](Self::wrong) is.
    pub fn pushes<'a>(
        &'a self,
        position: &'a Position<WORDS>,
    ) -> Option<impl Iterator<Item = (usize, &'a Push<Field>)>> {
        let &Position { closed, region, neighbours, .. } = position;
        let wrong = self.wrong(closed)?;
        let within_reach = closed & neighbours.of(region);
        let (mut best, mut beyond) =
            ((usize::MAX, within_reach), neighbours.of(within_reach) - closed - region);
        while let Some(place) = beyond.first() {
            let area = neighbours.region(place, closed);
            beyond = beyond - area;
            if let Some(corral) =
                self.closed_off(position, area).filter(|&it| it & wrong != Set::EMPTY)
            {
                let count = self.legal(position, corral & within_reach).count();
                best = if count < best.0 { (count, corral & within_reach) } else { best };
            }
        }
        Some(self.legal(position, best.1))
    }

    /// Those from some closed places that can be made now, each after its place.
    #[inline]
    pub fn legal<'a>(
        &'a self,
        position: &'a Position<WORDS>,
        places: Set<WORDS>,
    ) -> impl Iterator<Item = (usize, &'a Push<Field>)> {
        let all =
            places.members().flat_map(|from| self.from[from].iter().map(move |it| (from, it)));
        all.filter(|(_, it)| {
            position.region.has(it.at) && !position.closed.has(it.to) && position.finds(it)
        })
    }

    /// An `area` with its fence, and with all else that has to change before a push from the fence
    /// can be made. `None` if one can be made outwards.
    fn closed_off(&self, position: &Position<WORDS>, area: Set<WORDS>) -> Option<Set<WORDS>> {
        let &Position { closed, region, neighbours, .. } = position;
        let fenced = |area| area | neighbours.of(area);
        let (mut corral, mut done) = (fenced(area), Set::EMPTY);
        while let Some(from) = ((corral & closed) - done).first() {
            done = done | Set::of([from]);
            for push in &self.from[from] {
                if corral.has(push.at) || (corral & closed).has(push.to) {
                    continue;
                }
                let hindrance = match (region.has(push.at), region.has(push.to)) {
                    _ if closed.has(push.to) => push.to,
                    (false, _) => push.at,
                    (true, false) if corral.has(push.to) => continue,
                    (true, false) => push.to,
                    (true, true) => return None,
                };
                corral = corral
                    | match closed.has(hindrance) {
                        true => Set::of([hindrance]),
                        false => fenced(neighbours.region(hindrance, closed)),
                    };
            }
        }
        Some(corral)
    }
}

impl<const WORDS: usize> Position<'_, WORDS> {
    fn finds(&self, push: &Push<Field>) -> bool {
        push.changes.iter().all(|&(field, before, _)| field.read(self.state) == before)
    }
}
