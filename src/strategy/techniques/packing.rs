//! Where a walker pushes boxes on to targets, each step of this search brings one box anywhere that
//! it can go. Positions are grouped by their features, and the groups take turns, so that a way
//! which first makes things worse is not starved (Shoham and Schaeffer, 2020).

use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap};
use std::iter::zip;
use std::sync::Arc;

use foldhash::fast::FixedState;
use indexmap::IndexMap;

use super::guided::turn_length;
use crate::analysis::packing::{Deadlocks, Floor, Position, Shift};
use crate::analysis::places::Set;
use crate::analysis::walks::{Event, Walked, Walks};
use crate::search::limits::Ending;
use crate::search::memory::Budget;
use crate::search::watch::Watch;
use crate::search::{Stats, Status, dijkstra};
use crate::strategy::compiled::Walk;
use crate::strategy::run::Run;
use crate::strategy::technique::{Declaration, Grounds, Technique, Turn};

pub const DECLARATION: Declaration = Declaration::always::<Packing>(Grounds::Speed);

/// The best so many places for each box are kept.
const PLACES_FOR_A_BOX: usize = 6;
/// For a box that cannot get to the next stage's place.
const FAR: usize = 50;

#[derive(Default)]
struct Packing {
    /// Once it has been looked for.
    puzzle: Option<Option<(Walks, Box<dyn Router>)>>,
    turns: u32,
}

/// The stages that are left, the regions, and the boxes that stand in doors.
type Group = [u16; 3];
/// Within a group: the pushes that can be made, and how far the boxes are from the next stage's place.
type Rank = (Reverse<u16>, u32);

struct Plan<const WORDS: usize> {
    floor: Floor<WORDS>,
    doors: Set<WORDS>,
    /// The places that hold boxes, each with the distances to the one that the next stage adds.
    stages: Vec<(Set<WORDS>, Vec<Option<usize>>)>,
}

/// Hides the size of the sets.
trait Router: Send + Sync {
    /// `Ok(None)` if it has run out of positions.
    fn route(
        &self,
        seed: u64,
        watch: &mut Watch,
        stats: &mut Stats,
    ) -> Result<Option<Vec<Event>>, Ending>;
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
        Ok(Some(Box::new(Plan { doors: floor.doors(), floor, stages })))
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

    /// For each box, the best positions that it alone can be pushed to.
    fn successors(
        &self,
        from: Position<WORDS>,
        live: Set<WORDS>,
    ) -> Vec<((Group, Rank), Position<WORDS>)> {
        let (floor, mut all) = (&self.floor, Vec::new());
        for place in (from.boxes & floor.neighbours.of(from.region)).members() {
            let (others, first) = (from.boxes - Set::of([place]), all.len());
            for to in &floor.carry(&floor.pushes, [(place, from.region)], others, live)[1..] {
                let next = Position { boxes: others.with(to.place), region: to.region };
                let is_alone = floor.neighbours.of(Set::of([to.place])) & others == Set::EMPTY;
                if is_alone || floor.frozen(next.boxes, live) - floor.targets == Set::EMPTY {
                    all.push((self.features(next), next));
                }
            }
            all[first..].sort_by_key(|it| it.0);
            all.truncate(first + PLACES_FOR_A_BOX);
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
        seed: u64,
        watch: &mut Watch,
        stats: &mut Stats,
    ) -> Result<Option<Vec<Event>>, Ending> {
        let (start, random) = (self.floor.start(), &mut fastrand::Rng::with_seed(seed));
        let (mut deadlocks, mut budget) = (Deadlocks::default(), Budget::new(watch.memory()));
        // Each position has the number of the one before it.
        let mut seen = IndexMap::<_, _, FixedState>::from_iter([(start, None)]);
        let (group, rank) = self.features(start);
        let mut groups = BTreeMap::from([(group, BinaryHeap::from([Reverse((0, rank, 0))]))]);
        let mut due = Vec::new();
        while !groups.is_empty() {
            if due.is_empty() {
                due = round(&groups, random);
            }
            let group = *due.last().expect("the best group always has a turn");
            let Some(Reverse((depth, _, number))) =
                groups.get_mut(&group).and_then(BinaryHeap::pop)
            else {
                groups.remove(&group);
                due.pop();
                continue;
            };
            let at = |number: usize| *seen.get_index(number).expect("it has been seen").0;
            if at(number).boxes == self.floor.targets {
                let back = Vec::from_iter(std::iter::successors(Some(number), |&it| seen[it]));
                return Ok(self.events(&Vec::from_iter(back.into_iter().rev().map(at))));
            }
            watch.check(0, || *stats)?;
            let Some(live) = deadlocks.live_places(&self.floor, at(number)) else { continue };
            if watch.quota.left(stats.expanded) == 0 {
                return Err(watch.quota.ending());
            }
            for ((group, rank), next) in self.successors(at(number), live) {
                stats.generated += 1;
                if !seen.contains_key(&next) {
                    // Every other turn goes deep first.
                    let depth = depth + (seed % 2) as u32;
                    groups.entry(group).or_default().push(Reverse((depth, rank, seen.len())));
                    seen.insert(next, Some(number));
                }
            }
            let bytes = seen.capacity() * (size_of::<Position<WORDS>>() + 64) + deadlocks.bytes();
            budget.hold_elsewhere(bytes as u64).map_err(Status::from)?;
            (stats.distinct, stats.peak_bytes) = (seen.len() as u64, budget.peak());
            stats.expanded += 1;
            due.pop();
        }
        Ok(None)
    }
}

fn look(run: &Run) -> Result<Option<(Walks, Box<dyn Router>)>, Status> {
    let (start, stop) = (run.instance.start(), &run.resources.stop);
    let analyses = run
        .instance
        .analyses()
        .ok()
        .filter(|it| it.permutations().is_none() && !it.task().normalises());
    let walks = [Walked::Freely, Walked::AtAnyCost].into_iter().find_map(|walked| {
        Walks::of(analyses?.unpacked_from(start).ok()?, walked, stop).filter(Walks::has_only_pushes)
    });
    let Some(walks) = walks else { return Ok(None) };
    let plan = if walks.place_count() <= 192 { Plan::<3>::of } else { Plan::<8>::of };
    Ok(plan(&walks, start, &mut Watch::new(stop))?.map(|plan| (walks, plan)))
}

impl Technique for Packing {
    fn due(&self, run: &Run) -> Option<u64> {
        (run.best.is_none() && !matches!(self.puzzle, Some(None))).then_some(0)
    }

    fn description(&self) -> Option<String> {
        Some("A search that fills the targets in a planned order".to_owned())
    }

    fn take_turn(&mut self, run: &mut Run) -> Turn {
        if self.puzzle.is_none() {
            self.puzzle = Some(look(run)?);
        }
        let Some(Some((walks, plan))) = &self.puzzle else { return Ok(()) };
        let (plain, expansions, mut stats) =
            (Arc::clone(&run.course.plain), turn_length(run, self.turns), Stats::default());
        self.turns += 1;
        let route = run.watched(&plain, false, |_, watch| {
            plan.route(self.turns.into(), &mut watch.pausing_after(expansions), &mut stats)
        });
        run.count(stats);
        let route = match route {
            Ok(route) => route,
            Err(Ending::Paused) => return Ok(()),
            Err(Ending::Over(status)) => return Err(status.into()),
        };
        // The rules may ask more of a move, or of the goal, than the floor knows.
        let mut walk = Walk::new(run.instance, &plain);
        for &event in route.iter().flatten() {
            if !walk.step_if_any(|_, next| walks.shows(event, &plain.layout.codes(next)))? {
                break;
            }
        }
        self.puzzle = Some(None);
        Ok(run.offer_if_sound(walk.path)?)
    }
}
