//! The order in which to fill the targets. It is found backwards, by pulling the boxes off them.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use foldhash::fast::FixedState;
use indexmap::IndexMap;

use super::{Floor, Position};
use crate::analysis::places::Set;
use crate::search::Status;
use crate::search::watch::Watch;

const MOST_EXPANSIONS: usize = 1000;

impl<const WORDS: usize> Floor<WORDS> {
    /// The places that are to hold boxes, stage by stage, from none to the targets. Some stages park
    /// a box, where it would be in the way on its target and could not get there later.
    pub fn packing_order(&self, watch: &mut Watch) -> Result<Vec<Set<WORDS>>, Status> {
        let sources = self.boxes - self.targets;
        let (depths, possible) = (
            self.distances(&self.pushes, sources, Set::EMPTY),
            self.reached(&self.pushes, self.boxes, Set::EMPTY),
        );
        // Each position has the number of the one before it. A box that gets to a source is taken off.
        let (mut seen, mut open) = (IndexMap::<_, _, FixedState>::default(), BinaryHeap::new());
        for region in self.regions(self.targets) {
            let (number, _) = seen.insert_full(Position { boxes: self.targets, region }, None);
            open.push(Reverse((
                self.targets.count(),
                0,
                0,
                (self.places - region).count(),
                number,
            )));
        }
        let mut best = None;
        for _ in 0..MOST_EXPANSIONS {
            let Some(Reverse((count, parked, _, _, number))) = open.pop() else { break };
            let Position { boxes, region } = *seen.get_index(number).expect("it has been seen").0;
            best = best.into_iter().chain([(count, parked, number)]).min();
            if boxes - (self.boxes & self.targets) == Set::EMPTY {
                break;
            }
            watch.poll()?;
            let mut reach = |position: Position<WORDS>, parked, crowding, distance| {
                if !seen.contains_key(&position) {
                    let crowding = crowding + self.regions(position.boxes).count();
                    open.push(Reverse((
                        position.boxes.count(),
                        parked,
                        crowding,
                        distance,
                        seen.len(),
                    )));
                    seen.insert(position, Some(number));
                }
            };
            for place in boxes.members() {
                let others = boxes - Set::of([place]);
                let pulled = &self.carry(&self.pulls, [(place, region)], others, possible)[1..];
                if let Some(out) = pulled.iter().rfind(|it| sources.has(it.place)) {
                    let region = self.neighbours.region(out.place, others);
                    reach(
                        Position { boxes: others, region },
                        parked,
                        0,
                        depths[place].unwrap_or(0),
                    );
                    continue;
                }
                for it in pulled {
                    let boxes = others.with(it.place);
                    reach(
                        Position { boxes, region: it.region },
                        parked + 1,
                        (boxes & self.targets).count(),
                        it.shifts,
                    );
                }
            }
        }
        let numbers = std::iter::successors(best.map(|it| it.2), |&it| seen[it]);
        let found = Vec::from_iter(numbers.filter_map(|it| Some(seen.get_index(it)?.0.boxes)));
        // Of the boxes that it could not take off, the deepest are put in place first.
        let mut rest = Vec::from_iter(found.first().into_iter().flat_map(|it| it.members()));
        rest.sort_by_key(|&it| Reverse((self.boxes.has(it), depths[it])));
        Ok((0..rest.len())
            .map(|count| Set::of(rest[..count].iter().copied()))
            .chain(found)
            .collect())
    }
}
