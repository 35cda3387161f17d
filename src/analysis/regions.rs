//! Finds a [walker's](super::walks) region in a packed state. Which places are closed is read from
//! tables, for several slots at a time.

use std::collections::BTreeMap;

use smallvec::SmallVec;

use super::corrals::{Corrals, Position};
use super::places::{Neighbours, Place, Set};
use super::pushes::{Push, Pushes};
use crate::search::folding::{Regions, Steps};
use crate::search::memory::OutOfMemory;
use crate::search::space::Successors;
use crate::task::layout::Field;

pub const MOST_PLACES: usize = 512;
/// Neighbouring fields share a table, up to so many bits.
const RUN_BITS: u32 = 8;

type State = SmallVec<[u64; 16]>;

/// What some fields say of the places.
#[derive(Clone, Copy)]
struct Sight<const WORDS: usize> {
    closed: Set<WORDS>,
    walker: Set<WORDS>,
}

struct Map<const WORDS: usize> {
    /// By the value of each run of fields.
    sights: Vec<(Field, Vec<Sight<WORDS>>)>,
    neighbours: Neighbours<WORDS>,
    places: Vec<Place<Field>>,
    corrals: Option<Corrals<WORDS>>,
}

/// A map on which each step costs something, so that it matters where in its region the walker is.
struct PaidMap<const WORDS: usize> {
    map: Map<WORDS>,
    step_cost: u64,
}

pub fn of(places: Vec<Place<Field>>, pushes: Option<Pushes<Field>>) -> Box<dyn Regions> {
    match places.len() {
        ..=64 => Box::new(Map::<1>::new(places, pushes)),
        65..=128 => Box::new(Map::<2>::new(places, pushes)),
        _ => Box::new(Map::<{ MOST_PLACES / 64 }>::new(places, pushes)),
    }
}

pub fn steps(places: Vec<Place<Field>>, pushes: Pushes<Field>, step_cost: u64) -> Box<dyn Steps> {
    let pushes = Some(pushes);
    match places.len() {
        ..=64 => Box::new(PaidMap::<1> { map: Map::new(places, pushes), step_cost }),
        65..=128 => Box::new(PaidMap::<2> { map: Map::new(places, pushes), step_cost }),
        _ => Box::new(PaidMap::<{ MOST_PLACES / 64 }> { map: Map::new(places, pushes), step_cost }),
    }
}

impl<const WORDS: usize> Sight<WORDS> {
    const NOTHING: Self = Sight { closed: Set::EMPTY, walker: Set::EMPTY };

    #[inline(always)]
    fn with(self, other: &Self) -> Self {
        Sight { closed: self.closed | other.closed, walker: self.walker | other.walker }
    }
}

fn sights<const WORDS: usize>(
    places: &[Place<Field>],
    strays: &[(Field, u64)],
) -> Vec<(Field, Vec<Sight<WORDS>>)> {
    let mut by_field = BTreeMap::new();
    let mut tell = |field: Field, sight: &dyn Fn(u64) -> Sight<WORDS>| {
        let sights = by_field.entry((field.offset, field.bits));
        let sights = sights.or_insert_with(|| vec![Sight::NOTHING; 1 << field.bits]);
        (0..).zip(sights).for_each(|(code, so_far)| *so_far = so_far.with(&sight(code)));
    };
    for (at, Place { shown, vacant, needs, .. }) in places.iter().enumerate() {
        let closed =
            |is_closed: bool| Sight { closed: Set::of(is_closed.then_some(at)), ..Sight::NOTHING };
        tell(shown.0, &|code| match code == shown.1 {
            true => Sight { walker: Set::of([at]), ..Sight::NOTHING },
            false => closed(vacant.is_some_and(|it| it != code)),
        });
        for (field, codes) in needs {
            tell(*field, &|code| closed(!codes.contains(code as usize)));
        }
    }
    // A state with one of those seems to have several walkers, and so is left to the rules.
    for &(field, stray) in strays {
        tell(field, &|code| Sight {
            walker: Set::of((0..2).filter(|_| code == stray)),
            ..Sight::NOTHING
        });
    }
    let mut runs = Vec::<(Field, Vec<Sight<WORDS>>)>::new();
    for ((offset, bits), own) in by_field {
        let field = Field { offset, bits };
        match runs.last_mut().filter(|(run, _)| run.goes_on_with(field, RUN_BITS)) {
            Some((run, lower)) => {
                *lower = own.iter().flat_map(|a| lower.iter().map(|b| a.with(b))).collect();
                run.bits += bits;
            }
            None => runs.push((field, own)),
        }
    }
    runs
}

impl<const WORDS: usize> Map<WORDS> {
    fn new(places: Vec<Place<Field>>, pushes: Option<Pushes<Field>>) -> Self {
        let strays = pushes.as_ref().map_or(&[][..], |it| &it.strays);
        let (sights, neighbours) = (sights(&places, strays), Neighbours::new(&places));
        Map { sights, neighbours, places, corrals: pushes.map(Corrals::new) }
    }

    /// Takes the walker off the board, and gives its place and the closed ones. `None` unless it
    /// is at just one place, to which it could come back.
    #[inline]
    fn take_off(&self, state: &mut [u64]) -> Option<(usize, Set<WORDS>)> {
        let each = self.sights.iter().map(|(run, sights)| &sights[run.read(state) as usize]);
        let Sight { closed, walker } = each.fold(Sight::NOTHING, Sight::with);
        let here = walker.first().filter(|&it| walker == Set::of([it]) && !closed.has(it))?;
        let Place { shown, vacant, .. } = &self.places[here];
        vacant.inspect(|&code| shown.0.write(state, code));
        Some((here, closed))
    }

    /// The same, with its region for its place.
    #[inline]
    fn lift(&self, state: &mut [u64]) -> Option<[Set<WORDS>; 2]> {
        self.take_off(state).map(|(here, closed)| [self.neighbours.region(here, closed), closed])
    }

    /// Adds what a push leads to from a state without its walker, who is left at the place `end`.
    #[inline]
    fn add_push(
        &self,
        lifted: &[u64],
        push: &Push<Field>,
        (end, walk): (usize, u64),
        out: &mut Successors,
    ) -> Result<(), OutOfMemory> {
        let mut next = State::from_slice(lifted);
        push.changes.iter().for_each(|&(field, _, after)| field.write(&mut next, after));
        self.put(&mut next, end);
        out.push(push.id, push.cost.saturating_add(walk), &next)
    }

    fn put(&self, state: &mut [u64], place: usize) {
        self.places[place].shown.0.write(state, self.places[place].shown.1);
    }
}

impl<const WORDS: usize> Regions for Map<WORDS> {
    fn to_first(&self, state: &mut [u64]) {
        self.lift(state).and_then(|[region, _]| region.first()).inspect(|&it| self.put(state, it));
    }

    fn members(&self, state: &[u64]) -> Vec<Vec<u64>> {
        let mut lifted = state.to_vec();
        let [region, _] = self.lift(&mut lifted).unwrap_or([Set::EMPTY; 2]);
        let at = |place: usize| {
            let mut member = lifted.clone();
            self.put(&mut member, place);
            member
        };
        region.members().map(at).chain([state.to_vec()]).collect()
    }

    fn expand(&self, state: &[u64], out: &mut Successors) -> Option<Result<(), OutOfMemory>> {
        let (corrals, mut lifted) = (self.corrals.as_ref()?, State::from_slice(state));
        let [region, closed] = self.lift(&mut lifted)?;
        let position = Position { state: &lifted, closed, region, neighbours: &self.neighbours };
        let mut pushes = corrals.pushes(&position)?;
        out.clear();
        Some(pushes.try_for_each(|(from, push)| {
            let closed = (closed - Set::of([from])) | Set::of([push.to]);
            let first = self.neighbours.region(push.end, closed).first().unwrap_or(push.end);
            self.add_push(&lifted, push, (first, 0), out)
        }))
    }
}

impl<const WORDS: usize> Steps for PaidMap<WORDS> {
    fn is_step(&self, from: &[u64], to: &[u64]) -> bool {
        let closed = |state| Some(self.map.take_off(&mut State::from_slice(state))?.1);
        closed(from).is_some_and(|before| Some(before) == closed(to))
    }

    /// A corral's pushes may be far away, so here none is put first.
    fn expand(&self, state: &[u64], out: &mut Successors) -> Option<Result<(), OutOfMemory>> {
        let (map, mut lifted) = (&self.map, State::from_slice(state));
        let (corrals, neighbours) = (map.corrals.as_ref()?, &map.neighbours);
        let (here, closed) = map.take_off(&mut lifted)?;
        corrals.wrong(closed)?;
        out.clear();
        let (mut front, mut seen, mut walk) = (Set::of([here]), Set::of([here]), 0u64);
        while front != Set::EMPTY {
            let beside = neighbours.of(front);
            let position = Position { state: &lifted, closed, region: front, neighbours };
            for (_, push) in corrals.legal(&position, beside & closed) {
                if let Err(full) = map.add_push(&lifted, push, (push.end, walk), out) {
                    return Some(Err(full));
                }
            }
            front = beside - closed - seen;
            (seen, walk) = (seen | front, walk.saturating_add(self.step_cost));
        }
        Some(Ok(()))
    }
}
