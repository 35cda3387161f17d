//! The pushes that each box needs to each target if it is alone. That depends on the side of it that
//! the walker is on: a box in a corridor may have to go out at the far end and come back.

use smallvec::SmallVec;

use super::Floor;
use crate::analysis::places::Set;
use crate::search::matching::{BARRED, least_total};

pub struct Distances {
    /// By the places of a box and of the walker, the number of a row.
    sides: Vec<Vec<u16>>,
    /// By target. [`BARRED`] if there is no way.
    rows: Vec<Vec<i64>>,
}

impl Distances {
    pub fn of<const WORDS: usize>(floor: &Floor<WORDS>) -> Distances {
        let (count, barred) = (floor.pushes.len(), vec![BARRED; floor.targets.count()]);
        let (mut sides, mut rows) = (vec![vec![0; count]; count], vec![barred.clone()]);
        for place in floor.places.members() {
            for region in floor.regions(Set::of([place])) {
                region.members().for_each(|walker| sides[place][walker] = rows.len() as u16);
                rows.push(barred.clone());
            }
        }
        for (number, target) in floor.targets.members().enumerate() {
            let starts = floor.regions(Set::of([target])).map(|region| (target, region));
            for pulled in floor.carry(&floor.pulls, starts, Set::EMPTY, floor.places) {
                let walker = pulled.region.first().expect("the walker is somewhere");
                rows[usize::from(sides[pulled.place][walker])][number] = pulled.shifts as i64;
            }
        }
        Distances { sides, rows }
    }

    /// By target.
    #[inline]
    pub fn from(&self, place: usize, walker: usize) -> &[i64] {
        &self.rows[usize::from(self.sides[place][walker])]
    }

    /// The fewest pushes that bring each box to a target of its own. `None` if none do.
    pub fn least_total<const WORDS: usize>(&self, boxes: Set<WORDS>, walker: usize) -> Option<u64> {
        let rows: SmallVec<[_; 32]> = boxes.members().map(|it| self.from(it, walker)).collect();
        least_total(&rows).map(|it| it as u64)
    }

    pub fn bytes(&self) -> u64 {
        (2 * self.sides.len().pow(2) + 8 * self.rows.len() * self.rows[0].len()) as u64
    }
}
