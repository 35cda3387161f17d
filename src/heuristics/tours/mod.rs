//! Where one walker has to go to many places, to collect or deliver or visit, a solution costs at
//! least the shortest way through them, and what has to be done at each.

mod errands;
mod held_karp;
mod walker;

use std::collections::BTreeMap;
use std::sync::Arc;

use fixedbitset::FixedBitSet;
use indexmap::IndexSet;
use smallvec::SmallVec;

use super::computed::{Attempt, Computed};
use super::lookups::common_divisor;
use crate::analysis::reach::Seeds;
use crate::search::dijkstra;
use crate::search::space::{DEAD_END, MAX_COST};
use crate::search::stop::Stop;
use crate::source::wording::count;
use crate::task::cases::Splitter;
use crate::task::changes::{self, Change};
use crate::task::domains::{Codes, Domains, only};
use crate::task::effects::Effect;
use crate::task::kernel::Estimate;
use crate::task::unpacked::{Source, Unpacked};
use errands::{Errand, Site, Transition};
use held_karp::{BySite, FARTHEST, Sites};
use walker::{Walker, Whereabouts};

const MOST_WALKERS: usize = 4;
const SITES: std::ops::RangeInclusive<usize> = 3..=1024;
const MOST_CASES: usize = 50_000;
const MOST_DISTANCES: usize = 1 << 20;
/// Pairs of sites that are gone through for one state, in up to so many rounds.
const PAIRS_FOR_A_STATE: usize = 20_000;
const MOST_ROUNDS: usize = 20;
/// The longest distance is scaled to this.
const SCALE: u128 = 1 << 20;

pub struct Tours {
    /// The walker's, and then one for each errand.
    sources: Vec<Source>,
    walker: Walker,
    /// By slot and code.
    errands: Vec<Vec<Option<Errand>>>,
    /// By place, the distance to each site, and then to the nearest place at which the walker may end.
    ways: Vec<Vec<i32>>,
    /// The same by site.
    between: Vec<Vec<i32>>,
    /// By site, those that are best at the start.
    tolls: Vec<i32>,
    longest: u64,
    /// Every cost is a multiple of this.
    unit: u64,
}

/// The changes that bear on the walker or on the slots that the goal `demands` something of.
fn changes(
    splitter: &mut Splitter,
    walker: &Walker,
    demands: &BTreeMap<usize, Codes>,
) -> Option<Vec<Change>> {
    let mut effects = splitter.task.effects().ok()?;
    let own = walker.slots();
    for Effect { writes, .. } in &mut effects {
        writes.retain(|slot, _| own.binary_search(slot).is_ok() || demands.contains_key(slot));
    }
    effects.retain(|it| !it.writes.is_empty());
    let pivot = |splitter: &Splitter, _: &Effect, domains: &Domains| {
        let codes = |slot| splitter.propagator.codes(&splitter.task.terms, domains, slot);
        walker.digits().find(|&it| codes(it).is_none_or(|it| only(&it).is_none()))
    };
    changes::all(splitter, &effects, MOST_CASES, pivot).ok()
}

/// By slot. A move that leaves the walker where it is shares its cost among the slots that it writes.
fn transitions<'a>(
    changes: &'a [(Change, Whereabouts)],
    demands: &BTreeMap<usize, Codes>,
    splitter: &mut Splitter,
) -> Option<BTreeMap<usize, Vec<Transition<'a>>>> {
    let mut all = BTreeMap::from_iter(demands.keys().map(|&it| (it, Vec::new())));
    for (change, walker) in changes {
        let cost =
            if walker.to.is_some() { 0 } else { change.cost / change.writes.len().max(1) as u64 };
        for (slot, results) in &change.writes {
            let Some(own) = all.get_mut(slot) else { continue };
            for &(before, after) in results {
                let afters = after.codes(demands[slot].len());
                splitter.propagator.work += 2 * afters.len() as u64;
                own.extend(afters.filter(|&it| it != before).map(|after| Transition {
                    before,
                    after,
                    walker,
                    cost,
                }));
            }
            if splitter.is_exhausted() {
                return None;
            }
        }
    }
    Some(all)
}

impl Tours {
    /// For the walker that gives most at the start, which is the last of the `seeds`.
    pub fn attempt(
        Unpacked { mut task, sources }: Unpacked,
        seeds: &Seeds,
        most_work: u64,
        stop: &Stop,
    ) -> Attempt {
        task.drop_clamps();
        let walkers = Walker::candidates(&task).into_iter().take(MOST_WALKERS);
        let splitter = &mut Splitter::new(&mut task, most_work, stop);
        let found = walkers.filter_map(|walker| {
            let mut tours = Tours::for_walker(splitter, walker, &sources, seeds)?;
            let start = tours.arguments(seeds.states.last()?);
            tours.set_tolls(&start);
            Some((tours.of(&start), tours))
        });
        let estimate = found.max_by_key(|it| it.0).map(|it| Arc::new(it.1) as _);
        Attempt { estimate, wants_more_work: splitter.is_exhausted() }
    }

    fn for_walker(
        splitter: &mut Splitter,
        walker: Walker,
        sources: &[Source],
        seeds: &Seeds,
    ) -> Option<Tours> {
        let goal = splitter.goal()?.domains;
        let mut demands = goal.narrowed.clone();
        demands.retain(|slot, _| walker.digits().all(|it| it != *slot));
        if demands.len() < 2 {
            return None;
        }
        let changes = changes(splitter, &walker, &demands)?.into_iter();
        let changes = changes.map(|change| walker.during(splitter, &change).map(|it| (change, it)));
        let changes: Vec<_> = changes.collect::<Option<_>>()?;
        let (mut sites, mut errands) = (IndexSet::new(), Vec::new());
        let mut own_sources = Vec::from_iter(walker.slots().into_iter().map(|it| sources[it]));
        for (slot, transitions) in transitions(&changes, &demands, splitter)? {
            let first = seeds.states.iter().map(|it| sources[slot].code(it) as usize);
            errands.push(errands::of_slot(&transitions, first, &demands[&slot], &mut sites)?);
            own_sources.push(sources[slot]);
        }
        let mut arriving = vec![Vec::new(); walker.place_count()];
        for (change, whereabouts) in &changes {
            if let Some(to) = whereabouts.to {
                arriving[to].push((whereabouts.from?, change.cost));
            }
        }
        splitter.propagator.work += (sites.len() * (changes.len() + arriving.len()) / 8) as u64;
        if !SITES.contains(&sites.len())
            || sites.len() * arriving.len() > MOST_DISTANCES
            || splitter.is_exhausted()
        {
            return None;
        }
        let end = Site::from_iter(walker.places(splitter, &goal));
        let towards = |it: &Site| {
            dijkstra::distances(arriving.len(), it.iter().copied(), |it| {
                arriving[it].iter().copied()
            })
        };
        let distances: Vec<_> =
            sites.iter().chain([&end]).map(towards).collect::<Result<_, _>>().ok()?;
        let longest = distances
            .iter()
            .flatten()
            .copied()
            .filter(|&it| it != DEAD_END)
            .max()
            .filter(|&it| it > 0)?;
        let scaled = |it: u64| {
            if it == DEAD_END {
                FARTHEST
            } else {
                (u128::from(it) * SCALE / u128::from(longest)) as i32
            }
        };
        let from = |places: &Site| {
            let nearest =
                distances.iter().map(|all| places.iter().map(|&it| all[it]).min().unwrap_or(0));
            Vec::from_iter(nearest.map(scaled))
        };
        let costs =
            splitter.task.operators.iter().map(|it| splitter.task.terms.constant(it.cost.value));
        Some(Tours {
            sources: own_sources,
            ways: (0..arriving.len()).map(|it| from(&Site::from([it]))).collect(),
            between: sites.iter().map(from).collect(),
            tolls: vec![0; sites.len()],
            unit: common_divisor(costs.map(|it| it.unwrap_or(1) as u64)),
            walker,
            errands,
            longest,
        })
    }

    fn place(&self, codes: &[i64]) -> Option<usize> {
        self.walker.place(&codes[..codes.len() - self.errands.len()])
    }

    fn errands<'a>(&'a self, codes: &'a [i64]) -> impl Iterator<Item = &'a Option<Errand>> {
        let own = &codes[codes.len() - self.errands.len()..];
        self.errands.iter().zip(own).map(|(by_code, &code)| &by_code[code as usize])
    }

    /// The sites that are still to be visited.
    fn left(&self, codes: &[i64]) -> SmallVec<[usize; 64]> {
        let mut left = FixedBitSet::with_capacity(self.tolls.len());
        left.extend(self.errands(codes).flatten().flat_map(|it| it.sites.iter().copied()));
        left.ones().collect()
    }

    fn sites(&self, place: usize, left: &[usize]) -> Sites {
        let mut between = Vec::with_capacity(left.len().pow(2));
        for &a in left {
            between.extend(left.iter().map(|&b| self.between[a][b].min(self.between[b][a])));
        }
        Sites {
            from_start: left.iter().map(|&it| self.ways[place][it]).collect(),
            to_end: left.iter().map(|&it| self.between[it][self.tolls.len()]).collect(),
            between,
        }
    }

    fn set_tolls(&mut self, start: &[i64]) {
        let left = self.left(start);
        if let Some(place) = self.place(start).filter(|_| !left.is_empty()) {
            let mut tolls = BySite::from_elem(0, left.len());
            self.sites(place, &left).bound(&mut tolls, 20 * rounds(left.len()), 3);
            left.iter().zip(tolls).for_each(|(&site, toll)| self.tolls[site] = toll);
        }
    }
}

fn rounds(sites: usize) -> usize {
    (PAIRS_FOR_A_STATE / sites.pow(2).max(1)).clamp(1, MOST_ROUNDS)
}

impl Estimate for Tours {
    fn of(&self, codes: &[i64]) -> u64 {
        let Some(place) = self.place(codes) else { return 0 };
        let chores =
            self.errands(codes).flatten().fold(0u64, |sum, it| sum.saturating_add(it.cost));
        let (left, ways) = (self.left(codes), &self.ways[place]);
        let farthest = left.iter().map(|&it| ways[it]).fold(ways[self.tolls.len()], i32::max);
        if chores == DEAD_END || farthest == FARTHEST {
            return DEAD_END;
        }
        let mut walk = i64::from(farthest);
        if !left.is_empty() {
            let tolls = &mut left.iter().map(|&it| self.tolls[it]).collect();
            walk = walk.max(self.sites(place, &left).bound(tolls, rounds(left.len()), 4));
        }
        let walk = (walk as u128 * u128::from(self.longest)).div_ceil(SCALE);
        (walk + u128::from(chores)).next_multiple_of(self.unit.into()).min(MAX_COST.into()) as u64
    }
}

impl Computed for Tours {
    fn sources(&self) -> Vec<Source> {
        self.sources.clone()
    }

    fn summary(&self) -> String {
        format!(
            "the shortest way through up to {} that must be visited",
            count(self.tolls.len(), "place")
        )
    }

    fn work(&self, codes: &[i64]) -> u64 {
        let left = self.left(codes).len();
        (8 * codes.len() + 3 * left * left * (1 + rounds(left))) as u64
    }

    fn bytes(&self) -> u64 {
        (size_of::<i32>() * (self.ways.len() + self.between.len()) * self.tolls.len()) as u64
    }

    fn applies_to(&self, codes: &[i64]) -> bool {
        self.errands(codes).all(Option::is_some)
    }
}
