//! An alternative of the goal, as places where pieces may end and places that must be filled.

use std::ops::Range;
use std::sync::Arc;

use foldhash::HashMap;
use smallvec::SmallVec;

use super::movement::{Chosen, Movement, Piece};
use crate::analysis::objects::ShownBy;
use crate::search::dijkstra;
use crate::search::matching::{BARRED, LARGEST_COST, least_total};
use crate::search::space::DEAD_END;
use crate::task::cases::{Condition, Splitter};

/// Places and steps that may be gone through for the distances.
const MOST_WORK: usize = 1 << 23;

/// By place. `BARRED` if there is no way.
pub type Distances = Arc<[i64]>;

pub struct Ending {
    /// By kind: where it may end, and how far it is from the nearest such place.
    pub allowed: Vec<Vec<usize>>,
    pub nearest: Vec<Distances>,
    groups: Vec<Group>,
}

/// Pieces, of which each can meet only one of some demands.
struct Group {
    pieces: Range<usize>,
    /// For each demand and each piece in turn, its distances if it can meet that demand.
    distances: Vec<Option<Distances>>,
}

impl Ending {
    pub fn demand_count(&self) -> usize {
        self.groups.iter().map(|it| it.distances.len() / it.pieces.len()).sum()
    }

    /// What it costs to reach, if that is less than `most`.
    #[inline]
    pub fn cost_below(&self, movement: &Movement, pieces: &[Piece], most: i64) -> Option<i64> {
        let nearest = |number: usize| self.nearest[movement.kind_of[number]][pieces[number].place];
        let mut total = 0i64;
        for number in 0..pieces.len() {
            total = Some(total.saturating_add(nearest(number))).filter(|&it| it < most)?;
        }
        for Group { pieces: numbers, distances } in &self.groups {
            // Each piece has been charged its nearest place, and a demand adds what is further.
            let further =
                distances.iter().zip(numbers.clone().cycle()).map(|(distances, number)| {
                    let distance = distances.as_ref().map_or(BARRED, |it| it[pieces[number].place]);
                    if distance == BARRED { BARRED } else { distance - nearest(number) }
                });
            let costs: SmallVec<[i64; 256]> = further.collect();
            total += least_total(&costs.chunks(numbers.len()).collect::<SmallVec<[_; 32]>>())?;
        }
        (total < most).then_some(total)
    }
}

/// By kind and place, whether one of the `endings` allows it there.
pub fn homes(movement: &Movement, endings: &[Ending]) -> Vec<Vec<bool>> {
    let mut homes = Vec::from_iter(movement.steps.iter().map(|it| vec![false; it.len()]));
    for (kind, places) in endings.iter().flat_map(|it| it.allowed.iter().enumerate()) {
        places.iter().for_each(|&place| homes[kind][place] = true);
    }
    homes
}

struct Surveyor<'a> {
    movement: &'a Movement,
    known: HashMap<(usize, Vec<usize>), Distances>,
    work: usize,
}

/// `None` if they would take too long to work out.
pub fn all(
    splitter: &mut Splitter,
    movement: &Movement,
    chosen: &[Chosen],
    alternatives: &[Condition],
) -> Option<Vec<Ending>> {
    let mut surveyor = Surveyor { movement, known: HashMap::default(), work: 0 };
    let mut possible = HashMap::default();
    for Chosen { view, .. } in chosen {
        splitter.task.variables[view.variable]
            .slots()
            .for_each(|slot| _ = possible.entry(slot).or_insert_with(|| view.reach.possible(slot)));
    }
    let can_be_met = |goal: &&Condition| {
        goal.domains
            .narrowed
            .iter()
            .all(|(slot, codes)| possible.get(slot).is_none_or(|it| !it.is_disjoint(codes)))
    };
    alternatives.iter().filter(can_be_met).map(|it| surveyor.ending(splitter, chosen, it)).collect()
}

impl Surveyor<'_> {
    fn distances(&mut self, kind: usize, targets: &[usize]) -> Option<Distances> {
        let (key, arriving) = ((kind, targets.to_vec()), &self.movement.arriving[kind]);
        if !self.known.contains_key(&key) {
            self.work += arriving.iter().map(|it| 1 + it.len()).sum::<usize>();
            let found = dijkstra::distances(arriving.len(), targets.iter().copied(), |it| {
                arriving[it].iter().map(|(from, step)| (*from, step.cost))
            });
            let held =
                |it: u64| if it == DEAD_END { BARRED } else { (it as i64).min(LARGEST_COST) };
            self.known.insert(key.clone(), found.ok()?.into_iter().map(held).collect());
        }
        (self.work <= MOST_WORK).then(|| Arc::clone(&self.known[&key]))
    }

    fn ending(
        &mut self,
        splitter: &mut Splitter,
        chosen: &[Chosen],
        goal: &Condition,
    ) -> Option<Ending> {
        let placings = Vec::from_iter(goal.rest.iter().filter_map(|&it| splitter.placing(it)));
        let (task, mut allowed, mut groups) = (&splitter.task, Vec::new(), Vec::new());
        let codes_in =
            |slot| splitter.propagator.codes(&task.terms, &goal.domains, slot).unwrap_or_default();
        for of_variable in chosen.chunk_by(|a, b| a.view.variable == b.view.variable) {
            let (first, slots) =
                (allowed.len(), task.variables[of_variable[0].view.variable].slots());
            self.work += slots.len() * of_variable.len();
            for (number, Chosen { kind, .. }) in (first..).zip(of_variable) {
                let ShownBy::Codes(codes) = &kind.shown_by else {
                    let ShownBy::Slot(slot) = kind.shown_by else {
                        unreachable!("it is one or the other")
                    };
                    allowed.push(codes_in(slot).ones().collect());
                    continue;
                };
                let cells = (0..slots.len()).filter(|&it| !task.is_frozen[slots.start + it]);
                let mut may = Vec::from_iter(
                    cells.filter(|&it| !codes_in(slots.start + it).is_disjoint(codes)),
                );
                let mut must = may.clone();
                must.retain(|&it| {
                    may.len() == kind.count || codes_in(slots.start + it).is_subset(codes)
                });
                if must.len() == kind.count {
                    may.clone_from(&must);
                }
                if kind.count > 1 || must.len() > 1 {
                    groups.push((number..number + 1, must));
                }
                allowed.push(may);
            }
            if let ShownBy::Slot(_) = of_variable[0].kind.shown_by {
                let own = &allowed[first..];
                let is_charged = |slot: &usize| {
                    of_variable
                        .iter()
                        .any(|it| matches!(it.kind.shown_by, ShownBy::Slot(own) if own == *slot))
                };
                let mut must = Vec::from_iter(
                    placings
                        .iter()
                        .filter(|it| it.0.iter().all(is_charged))
                        .map(|it| it.1 as usize),
                );
                let mut anywhere: Vec<usize> = own.concat();
                anywhere.sort_unstable();
                anywhere.dedup();
                if of_variable[0].view.are_apart()
                    && anywhere.len() == own.len()
                    && own.iter().any(|it| it.len() > 1)
                {
                    must = anywhere;
                }
                must.sort_unstable();
                must.dedup();
                if must.len() == own.len() {
                    allowed[first..].iter_mut().for_each(|may| may.retain(|it| must.contains(it)));
                }
                groups.push((first..allowed.len(), must));
            }
        }
        let nearest = allowed
            .iter()
            .enumerate()
            .map(|(kind, it)| self.distances(kind, it))
            .collect::<Option<_>>()?;
        groups.retain(|(_, must)| !must.is_empty());
        let groups = groups.into_iter().map(|(kinds, must)| self.group(kinds, &must, &allowed));
        Some(Ending { groups: groups.collect::<Option<_>>()?, nearest, allowed })
    }

    fn group(
        &mut self,
        kinds: Range<usize>,
        demands: &[usize],
        allowed: &[Vec<usize>],
    ) -> Option<Group> {
        let Movement { numbers, kind_of, .. } = self.movement;
        let (pieces, mut distances) =
            (numbers[kinds.start].start..numbers[kinds.end - 1].end, Vec::new());
        self.work += demands.len() * pieces.len();
        for place in demands {
            for &kind in &kind_of[pieces.clone()] {
                distances.push(if allowed[kind].contains(place) {
                    Some(self.distances(kind, &[*place])?)
                } else {
                    None
                });
            }
        }
        Some(Group { pieces, distances })
    }
}
