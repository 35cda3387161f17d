//! Where a walker pushes boxes on to targets, each step of this search brings one box anywhere that
//! it can go. Positions are grouped by their features, and the groups take turns, so that a way
//! which first makes things worse is not starved (Shoham and Schaeffer, 2020).

use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap};
use std::iter::zip;

use foldhash::fast::FixedState;
use indexmap::IndexMap;

use crate::analysis::packing::{Deadlocks, Distances, Floor, Position, Shift};
use crate::analysis::places::Set;
use crate::analysis::walks::{Event, Walks};
use crate::search::limits::Ending;
use crate::search::matching::BARRED;
use crate::search::memory::Budget;
use crate::search::watch::Watch;
use crate::search::{Stats, Status, dijkstra};

/// The best so many places for each box are kept.
const PLACES_FOR_A_BOX: usize = 6;
/// For a box that cannot get to the next stage's place.
const FAR: usize = 50;
/// What a position takes in the index and in its group.
const BYTES_BESIDE: usize = 80;

/// The stages that are left, the regions, and the boxes that stand in doors.
type Group = [u16; 3];
/// Within a group: the pushes that can be made, and how far the boxes are from the next stage's place.
type Rank = (Reverse<u16>, u32);

struct Plan<const WORDS: usize> {
    floor: Floor<WORDS>,
    distances: Distances,
    doors: Set<WORDS>,
    /// The places that hold boxes, each with the distances to the one that the next stage adds.
    stages: Vec<(Set<WORDS>, Vec<Option<usize>>)>,
}

struct Successor<const WORDS: usize> {
    position: Position<WORDS>,
    features: (Group, Rank),
    /// From the start.
    pushes: u64,
    /// The fewest that a solution through it can have, if their number is limited.
    least_pushes: u64,
}

/// Hides the size of the sets.
pub trait Router: Send + Sync {
    /// A way whose pushes cost at most so much. `Ok(None)` if it has run out of positions.
    fn route(
        &self,
        most: Option<u64>,
        seed: u64,
        watch: &mut Watch,
        stats: &mut Stats,
    ) -> Result<Option<Vec<Event>>, Ending>;
}

pub fn router(
    walks: &Walks,
    start: &[u64],
    watch: &mut Watch,
) -> Result<Option<Box<dyn Router>>, Status> {
    (if walks.place_count() <= 192 { Plan::<3>::of } else { Plan::<8>::of })(walks, start, watch)
}

impl<const WORDS: usize> Plan<WORDS> {
    fn of(
        walks: &Walks,
        start: &[u64],
        watch: &mut Watch,
    ) -> Result<Option<Box<dyn Router>>, Status> {
        let Some(floor) = walks.floor::<WORDS>(start) else { return Ok(None) };
        let (order, mut stages) = (floor.packing_order(watch)?, Vec::new());
        for (&now, &next) in zip(&order, order.iter().skip(1).chain(order.last())) {
            stages.push((now, floor.distances(&floor.pulls, next - now, now & next)));
            watch.poll()?;
        }
        Ok(Some(Box::new(Plan {
            distances: Distances::of(&floor),
            doors: floor.doors(),
            floor,
            stages,
        })))
    }

    fn features(&self, Position { boxes, region }: Position<WORDS>) -> (Group, Rank) {
        let left = self.stages.iter().rev().position(|it| it.0 - boxes == Set::EMPTY).unwrap_or(0);
        let (packed, distances) = &self.stages[self.stages.len() - 1 - left];
        let (loose, regions) = (boxes - *packed, self.floor.regions(boxes | region).count());
        let pushes = loose.members().flat_map(|it| &self.floor.pushes[it]);
        let pushes = pushes.filter(|it| region.has(it.at) && !boxes.has(it.to)).count();
        let distance: usize = loose.members().map(|it| distances[it].unwrap_or(FAR)).sum();
        let group = [left, regions, (loose & self.doors).count()].map(|it| it as u16);
        (group, (Reverse(pushes as u16), distance as u32))
    }

    fn least_pushes(&self, Position { boxes, region }: Position<WORDS>) -> Option<u64> {
        self.distances.least_total(boxes, region.first()?)
    }

    /// For each box, the best positions that it alone can be pushed to, after so many `pushes` of the `most`.
    fn successors(
        &self,
        from: Position<WORDS>,
        live: Set<WORDS>,
        pushes: u64,
        most: Option<u64>,
    ) -> Vec<Successor<WORDS>> {
        let (floor, mut all) = (&self.floor, Vec::new());
        let spare = most
            .map(|most| most as i64 - (pushes + self.least_pushes(from).unwrap_or(most)) as i64);
        let distances =
            |place, region: Set<WORDS>| self.distances.from(place, region.first().unwrap_or(0));
        for place in (from.boxes & floor.neighbours.of(from.region)).members() {
            let (others, mut own) = (from.boxes - Set::of([place]), Vec::new());
            for to in &floor.carry(&floor.pushes, [(place, from.region)], others, live)[1..] {
                let position = Position { boxes: others.with(to.place), region: to.region };
                // A whole matching takes long, so it first asks whether the box is on its way to any target.
                let is_on_way = spare.is_none_or(|spare| {
                    let mut targets =
                        zip(distances(place, from.region), distances(to.place, to.region));
                    targets.any(|(before, &after)| {
                        after != BARRED && to.shifts as i64 + after - before <= spare
                    })
                });
                let is_alone = floor.neighbours.of(Set::of([to.place])) & others == Set::EMPTY;
                if is_on_way
                    && (is_alone
                        || floor.frozen(position.boxes, live) - floor.targets == Set::EMPTY)
                {
                    let (features, pushes) = (self.features(position), pushes + to.shifts as u64);
                    own.push(Successor { position, features, pushes, least_pushes: 0 });
                }
            }
            own.sort_by_key(|it| it.features);
            let affordable = own.into_iter().filter_map(|it| {
                let Some(most) = most else { return Some(it) };
                let least_pushes = it.pushes + self.least_pushes(it.position)?;
                (least_pushes <= most).then_some(Successor { least_pushes, ..it })
            });
            all.extend(affordable.take(PLACES_FOR_A_BOX));
        }
        all
    }

    /// The pushes that lead from a position to one of its successors, each with the place of the box.
    fn pushes(&self, from: Position<WORDS>, to: Position<WORDS>) -> Option<Vec<(usize, Shift)>> {
        (from.boxes - to.boxes).members().chain(from.boxes.members()).find_map(|place| {
            let others = from.boxes - Set::of([place]);
            let all = self.floor.carry(
                &self.floor.pushes,
                [(place, from.region)],
                others,
                self.floor.places,
            );
            let end = all
                .iter()
                .find(|it| Position { boxes: others.with(it.place), region: it.region } == to)?;
            let back = std::iter::successors(end.last, |&(before, _)| all[before].last);
            Some(
                Vec::from_iter(back.map(|(before, push)| (all[before].place, push)))
                    .into_iter()
                    .rev()
                    .collect(),
            )
        })
    }

    /// The steps and pushes that lead through some positions, from the start.
    fn events(&self, positions: &[Position<WORDS>]) -> Option<Vec<Event>> {
        let (Floor { neighbours, pushes, .. }, mut events) = (&self.floor, Vec::new());
        let (mut walker, mut boxes) = (self.floor.walker, self.floor.boxes);
        for pair in positions.windows(2) {
            for (place, push) in self.pushes(pair[0], pair[1])? {
                let beside = |place: usize| (neighbours.of(Set::of([place])) - boxes).members();
                let steps =
                    dijkstra::distances(pushes.len(), [push.at], |it| beside(it).map(|it| (it, 1)))
                        .ok()?;
                while walker != push.at {
                    walker = beside(walker).find(|&it| steps[it] < steps[walker])?;
                    events.push(Event::Arrives(walker));
                }
                events.push(Event::Closes(push.to));
                (walker, boxes) = (push.end, (boxes - Set::of([place])).with(push.to));
            }
        }
        Some(events)
    }
}

/// A group's chance of a turn is one over the number of those that are as good in every feature.
fn round<T>(groups: &BTreeMap<Group, T>, random: &mut fastrand::Rng) -> Vec<Group> {
    let as_good = |own: &Group| {
        groups.range(..=*own).filter(|it| zip(it.0, own).all(|(a, b)| a <= b)).count()
    };
    groups.keys().copied().filter(|it| random.usize(..as_good(it)) == 0).collect()
}

impl<const WORDS: usize> Router for Plan<WORDS> {
    fn route(
        &self,
        most: Option<u64>,
        seed: u64,
        watch: &mut Watch,
        stats: &mut Stats,
    ) -> Result<Option<Vec<Event>>, Ending> {
        let most = most
            .and_then(|it| it.checked_div(self.floor.least_cost))
            .map(|it| it.min(u32::MAX.into()));
        let (start, random) = (self.floor.start(), &mut fastrand::Rng::with_seed(seed));
        let (mut deadlocks, mut budget) = (Deadlocks::default(), Budget::new(watch.memory()));
        // Each position has the number of the one before it, and its pushes.
        let mut seen = IndexMap::<_, _, FixedState>::from_iter([(start, (None, 0))]);
        let (group, rank) = self.features(start);
        let mut groups = BTreeMap::from([(group, BinaryHeap::from([Reverse((0, 0, rank, 0))]))]);
        let mut due = Vec::new();
        while !groups.is_empty() {
            if due.is_empty() {
                due = round(&groups, random);
            }
            let group = *due.last().expect("the best group always has a turn");
            let Some(Reverse((_, depth, _, number))) =
                groups.get_mut(&group).and_then(BinaryHeap::pop)
            else {
                groups.remove(&group);
                due.pop();
                continue;
            };
            let at = |number: usize| *seen.get_index(number).expect("it has been seen").0;
            if at(number).boxes == self.floor.targets {
                let back = Vec::from_iter(std::iter::successors(Some(number), |&it| seen[it].0));
                return Ok(self.events(&Vec::from_iter(back.into_iter().rev().map(at))));
            }
            watch.check(0, || *stats)?;
            let Some(live) = deadlocks.live_places(&self.floor, at(number)) else { continue };
            if watch.quota.left(stats.expanded) == 0 {
                return Err(watch.quota.ending());
            }
            for next in self.successors(at(number), live, seen[number].1, most) {
                let Successor { position, features: (group, rank), pushes, least_pushes } = next;
                stats.generated += 1;
                if seen.get(&position).is_none_or(|known| most.is_some() && pushes < known.1) {
                    // With every other seed, it prefers positions that few steps lead to.
                    let (depth, number) =
                        (depth + seed % 2, seen.insert_full(position, (Some(number), pushes)).0);
                    groups.entry(group).or_default().push(Reverse((
                        least_pushes,
                        depth,
                        rank,
                        number,
                    )));
                }
            }
            let bytes =
                seen.capacity() * (size_of::<Position<WORDS>>() + BYTES_BESIDE) + deadlocks.bytes();
            budget.hold_elsewhere(bytes as u64).map_err(Status::from)?;
            (stats.distinct, stats.peak_bytes) = (seen.len() as u64, budget.peak());
            stats.expanded += 1;
            due.pop();
        }
        Ok(None)
    }
}
