//! Positions that are lost because a box is frozen off the targets, or that seem so because an area
//! stays shut. The second is not proved, and only guides a search.

use foldhash::{HashMap, HashSet};

use super::{Floor, Position};
use crate::analysis::places::Set;

/// The positions in which an area is tried.
const MOST_TRIES: usize = 100;

/// With what it has worked out so far.
#[derive(Default)]
pub struct Deadlocks<const WORDS: usize> {
    /// By the boxes that are frozen.
    live: HashMap<Set<WORDS>, Set<WORDS>>,
    /// By the boxes of a fence, and the walker's region.
    is_shut: HashMap<Position<WORDS>, bool>,
}

impl<const WORDS: usize> Deadlocks<WORDS> {
    /// The places from which a box can still get to a target, unless the position is lost.
    pub fn live_places(
        &mut self,
        floor: &Floor<WORDS>,
        position: Position<WORDS>,
    ) -> Option<Set<WORDS>> {
        let Position { boxes, region } = position;
        let anywhere = self.live_beside(floor, Set::EMPTY);
        let frozen =
            Some(floor.frozen(boxes, anywhere)).filter(|&it| it - floor.targets == Set::EMPTY)?;
        let live = Some(self.live_beside(floor, frozen)).filter(|&it| boxes - it == Set::EMPTY)?;
        let (around, mut beyond) = (|it| floor.neighbours.of(it), floor.places - boxes - region);
        while let Some(first) = beyond.first() {
            // Areas that share a box are tried together.
            let mut area = floor.neighbours.region(first, boxes);
            while let Some(next) = (around(around(area) & boxes) & (beyond - area)).first() {
                area = area | floor.neighbours.region(next, boxes);
            }
            beyond = beyond - area;
            let fence = around(area | (around(area) & boxes)) & boxes;
            if (fence - floor.targets) | (area & floor.targets) != Set::EMPTY {
                let alone = Position {
                    boxes: fence,
                    region: floor.neighbours.region(region.first()?, fence),
                };
                if *self.is_shut.entry(alone).or_insert_with(|| floor.stays_shut(alone, area, live))
                {
                    return None;
                }
            }
        }
        Some(live)
    }

    fn live_beside(&mut self, floor: &Floor<WORDS>, frozen: Set<WORDS>) -> Set<WORDS> {
        *self
            .live
            .entry(frozen)
            .or_insert_with(|| frozen | floor.reached(&floor.pulls, floor.targets - frozen, frozen))
    }

    pub fn bytes(&self) -> usize {
        (self.live.capacity() + self.is_shut.capacity()) * size_of::<(Position<WORDS>, bool)>()
    }
}

impl<const WORDS: usize> Floor<WORDS> {
    /// The boxes that keep one another from every push to a `live` place.
    pub fn frozen(&self, boxes: Set<WORDS>, live: Set<WORDS>) -> Set<WORDS> {
        let mut frozen = boxes;
        loop {
            let before = frozen;
            for place in before.members() {
                if self.pushes[place]
                    .iter()
                    .any(|it| !frozen.has(it.at) && (live - frozen).has(it.to))
                {
                    frozen = frozen - Set::of([place]);
                }
            }
            if frozen == before {
                return frozen;
            }
        }
    }

    /// Whether no pushes open an area, though every box that leaves it and its fence is taken off.
    fn stays_shut(&self, first: Position<WORDS>, area: Set<WORDS>, live: Set<WORDS>) -> bool {
        let (mut seen, mut waiting) = (HashSet::default(), vec![first]);
        for _ in 0..MOST_TRIES {
            let Some(Position { boxes, region }) = waiting.pop() else { return true };
            for place in boxes.members() {
                for push in self.pushes[place]
                    .iter()
                    .filter(|it| region.has(it.at) && (live - boxes).has(it.to))
                {
                    let boxes = (boxes - Set::of([place])).with(push.to) & (area | first.boxes);
                    if self.frozen(boxes, live) - self.targets != Set::EMPTY {
                        continue;
                    }
                    let region = self.neighbours.region(push.end, boxes);
                    let shut = area - region - boxes;
                    let is_open = shut == Set::EMPTY && area & region != Set::EMPTY;
                    if is_open || (boxes - self.targets) | (shut & self.targets) == Set::EMPTY {
                        return false;
                    }
                    waiting.extend(Some(Position { boxes, region }).filter(|&it| seen.insert(it)));
                }
            }
        }
        false
    }
}
