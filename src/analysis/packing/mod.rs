//! A puzzle of [pushes](super::pushes) in which the goal says which places are to be closed, seen as
//! boxes on a floor.

mod deadlocks;
mod distances;
mod order;

use super::places::{Neighbours, Place, Set};
use super::pushes::Pushes;
pub use deadlocks::Deadlocks;
pub use distances::Distances;

/// The push of a box, or the pull that undoes one.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Shift {
    /// Where the walker is before and after.
    pub at: usize,
    pub end: usize,
    pub to: usize,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Position<const WORDS: usize> {
    pub boxes: Set<WORDS>,
    /// The walker's.
    pub region: Set<WORDS>,
}

/// Where one box can be brought while the others stay.
#[derive(Clone, Copy)]
pub struct Carried<const WORDS: usize> {
    pub place: usize,
    pub region: Set<WORDS>,
    pub shifts: usize,
    /// The number of the one before it, and the shift from there.
    pub last: Option<(usize, Shift)>,
}

pub struct Floor<const WORDS: usize> {
    /// Those that the walker could get to if there were no boxes.
    pub places: Set<WORDS>,
    pub neighbours: Neighbours<WORDS>,
    /// By the place of the box.
    pub pushes: Vec<Vec<Shift>>,
    pub pulls: Vec<Vec<Shift>>,
    pub targets: Set<WORDS>,
    pub boxes: Set<WORDS>,
    pub walker: usize,
    /// Of a push.
    pub least_cost: u64,
}

impl<const WORDS: usize> Floor<WORDS> {
    /// `code` gives what a slot holds at the start.
    pub fn new(
        all: &[Place<usize>],
        found: &Pushes<usize>,
        code: impl Fn(usize) -> u64,
    ) -> Option<Self> {
        let (neighbours, walker) =
            (Neighbours::new(all), all.iter().position(|it| code(it.shown.0) == it.shown.1)?);
        let places = Some(neighbours.region(walker, Set::EMPTY)).filter(|it| it.count() > 1)?;
        let boxes = Set::of(places.members().filter(|&it| all[it].is_closed(&code)));
        let may_be_closed = places - Set::of(found.must_be_open.iter().copied());
        let must_be_closed = places & Set::of(found.must_be_closed.iter().copied());
        let targets =
            [must_be_closed, may_be_closed].into_iter().find(|it| it.count() == boxes.count())?;
        let [mut pushes, mut pulls] = [(); 2].map(|()| vec![Vec::new(); all.len()]);
        for from in places.members() {
            pushes[from].extend(found.from[from].iter().map(|it| Shift {
                at: it.at,
                end: it.end,
                to: it.to,
            }));
            pushes[from].sort_unstable();
            pushes[from].dedup();
            pushes[from]
                .iter()
                .for_each(|it| pulls[it.to].push(Shift { at: it.end, end: it.at, to: from }));
        }
        let least_cost = found.from.iter().flatten().map(|it| it.cost).min()?;
        Some(Floor { places, neighbours, pushes, pulls, targets, boxes, walker, least_cost })
    }

    pub fn start(&self) -> Position<WORDS> {
        Position { boxes: self.boxes, region: self.neighbours.region(self.walker, self.boxes) }
    }

    /// Those into which some closed places divide the rest.
    pub fn regions(&self, closed: Set<WORDS>) -> impl Iterator<Item = Set<WORDS>> {
        let mut open = self.places - closed;
        std::iter::from_fn(move || {
            Some(self.neighbours.region(open.first()?, closed)).inspect(|&it| open = open - it)
        })
    }

    /// The nearest first, from some places of a box and regions of the walker, by way of the `allowed` places.
    pub fn carry(
        &self,
        shifts: &[Vec<Shift>],
        starts: impl IntoIterator<Item = (usize, Set<WORDS>)>,
        others: Set<WORDS>,
        allowed: Set<WORDS>,
    ) -> Vec<Carried<WORDS>> {
        let first = starts.into_iter().map(|(place, region)| Carried {
            place,
            region,
            shifts: 0,
            last: None,
        });
        let (mut found, mut seen) = (Vec::from_iter(first), vec![Set::EMPTY; shifts.len()]);
        found.iter().for_each(|it| seen[it.place] = seen[it.place] | it.region);
        let (allowed, mut done) = (allowed - others, 0);
        while let Some(&from) = found.get(done) {
            for &shift @ Shift { at, end, to } in &shifts[from.place] {
                if from.region.has(at) && allowed.has(to) && !others.has(end) && !seen[to].has(end)
                {
                    let region = self.neighbours.region(end, others.with(to));
                    seen[to] = seen[to] | region;
                    found.push(Carried {
                        place: to,
                        region,
                        shifts: from.shifts + 1,
                        last: Some((done, shift)),
                    });
                }
            }
            done += 1;
        }
        found
    }

    /// By place, the fewest shifts that bring a box there from one of the `origins`, past some `walls`.
    pub fn distances(
        &self,
        shifts: &[Vec<Shift>],
        origins: Set<WORDS>,
        walls: Set<WORDS>,
    ) -> Vec<Option<usize>> {
        let starts = origins
            .members()
            .flat_map(|it| self.regions(walls.with(it)).map(move |region| (it, region)));
        let mut distances = vec![None; shifts.len()];
        for Carried { place, shifts, .. } in self.carry(shifts, starts, walls, self.places) {
            distances[place].get_or_insert(shifts);
        }
        distances
    }

    /// The places that have such a distance.
    pub fn reached(
        &self,
        shifts: &[Vec<Shift>],
        origins: Set<WORDS>,
        walls: Set<WORDS>,
    ) -> Set<WORDS> {
        let distances = self.distances(shifts, origins, walls);
        Set::of(self.places.members().filter(|&it| distances[it].is_some()))
    }

    /// The places without which the way between two of their neighbours is long.
    pub fn doors(&self) -> Set<WORDS> {
        const SHORT_WAY: usize = 6;
        Set::of(self.places.members().filter(|&place| {
            let (own, mut near) =
                (Set::of([place]), Set::of(self.neighbours.of(Set::of([place])).first()));
            (0..SHORT_WAY).for_each(|_| near = (near | self.neighbours.of(near)) - own);
            self.neighbours.of(own) - near != Set::EMPTY
        }))
    }
}
