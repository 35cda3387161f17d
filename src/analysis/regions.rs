//! Finds a [walker's](super::walks) region in a packed state. Which places are open is read from
//! tables, for several slots at a time.

use std::collections::BTreeMap;

use crate::search::folding::Regions;
use crate::task::domains::Codes;
use crate::task::layout::Field;

/// Neighbouring fields share a table, up to so many bits.
const RUN_BITS: u32 = 8;

/// `At` says where a slot is.
pub struct Place<At> {
    /// The slot that shows the walker to be here, and its code then.
    pub shown: (At, u64),
    /// If that slot is a cell of the place's own, its code once the walker has left.
    pub vacant: Option<u64>,
    /// What other slots must hold for the walker to come here.
    pub needs: Vec<(At, Codes)>,
    pub neighbours: Vec<usize>,
}

/// A bit for each place.
type Set<const WORDS: usize> = [u64; WORDS];

/// What some fields say of the places.
#[derive(Clone, Copy)]
struct Sight<const WORDS: usize> {
    closed: Set<WORDS>,
    walker: Set<WORDS>,
}

struct Map<const WORDS: usize> {
    /// By the value of each run of fields.
    sights: Vec<(Field, Vec<Sight<WORDS>>)>,
    neighbours: Vec<Set<WORDS>>,
    places: Vec<Place<Field>>,
}

pub const MOST_PLACES: usize = 512;

pub fn of(places: Vec<Place<Field>>) -> Box<dyn Regions> {
    match places.len() {
        ..=64 => Box::new(Map::<1>::new(places)),
        65..=128 => Box::new(Map::<2>::new(places)),
        129..=256 => Box::new(Map::<4>::new(places)),
        _ => Box::new(Map::<{ MOST_PLACES / 64 }>::new(places)),
    }
}

fn insert(set: &mut [u64], place: usize) {
    set[place / 64] |= 1 << (place % 64);
}

#[inline(always)]
fn first(set: &[u64]) -> Option<usize> {
    set.iter().position(|&it| it != 0).map(|word| 64 * word + set[word].trailing_zeros() as usize)
}

impl<const WORDS: usize> Sight<WORDS> {
    const NOTHING: Self = Sight { closed: [0; WORDS], walker: [0; WORDS] };

    #[inline(always)]
    fn with(self, other: &Self) -> Self {
        let union = |a: Set<WORDS>, b: &Set<WORDS>| std::array::from_fn(|word| a[word] | b[word]);
        Sight {
            closed: union(self.closed, &other.closed),
            walker: union(self.walker, &other.walker),
        }
    }
}

impl<const WORDS: usize> Map<WORDS> {
    fn new(places: Vec<Place<Field>>) -> Self {
        let mut by_field = BTreeMap::new();
        let mut tell = |field: Field, note: &dyn Fn(u64, &mut Sight<WORDS>)| {
            let sights = by_field.entry((field.offset, field.bits));
            let sights = sights.or_insert_with(|| vec![Sight::NOTHING; 1 << field.bits]);
            (0..).zip(sights).for_each(|(code, sight)| note(code, sight));
        };
        let mut neighbours = vec![[0; WORDS]; places.len()];
        for (at, place) in places.iter().enumerate() {
            tell(place.shown.0, &|code, sight| match place.vacant {
                _ if code == place.shown.1 => insert(&mut sight.walker, at),
                Some(vacant) if code != vacant => insert(&mut sight.closed, at),
                _ => {}
            });
            for (field, codes) in &place.needs {
                tell(*field, &|code, sight| {
                    if !codes.contains(code as usize) {
                        insert(&mut sight.closed, at);
                    }
                });
            }
            place.neighbours.iter().for_each(|&it| insert(&mut neighbours[at], it));
        }
        let mut sights = Vec::<(Field, Vec<Sight<WORDS>>)>::new();
        for ((offset, bits), own) in by_field {
            let field = Field { offset, bits };
            match sights.last_mut().filter(|(run, _)| run.goes_on_with(field, RUN_BITS)) {
                Some((run, lower)) => {
                    *lower = own.iter().flat_map(|a| lower.iter().map(|b| a.with(b))).collect();
                    run.bits += bits;
                }
                None => sights.push((field, own)),
            }
        }
        Map { sights, neighbours, places }
    }

    /// Takes the walker off the board, and gives its region. That is empty unless it is at just one
    /// place, to which it could come back.
    #[inline]
    fn lift(&self, state: &mut [u64]) -> Set<WORDS> {
        let each = self.sights.iter().map(|(run, sights)| &sights[run.read(state) as usize]);
        let Sight { closed, walker } = each.fold(Sight::NOTHING, Sight::with);
        let is_alone = walker.iter().map(|it| it.count_ones()).sum::<u32>() == 1;
        let is_open = |here: &usize| is_alone && closed[here / 64] >> (here % 64) & 1 == 0;
        let Some(here) = first(&walker).filter(is_open) else { return [0; WORDS] };
        let Place { shown, vacant, .. } = &self.places[here];
        vacant.inspect(|&code| shown.0.write(state, code));
        // A whole front at a time, so that its places need not wait for one another.
        let (mut region, mut front) = (walker, walker);
        while front != [0; WORDS] {
            let mut beside = [0; WORDS];
            for (word, mut bits) in front.into_iter().enumerate() {
                while bits != 0 {
                    let next = &self.neighbours[64 * word + bits.trailing_zeros() as usize];
                    beside = std::array::from_fn(|it| beside[it] | next[it]);
                    bits &= bits - 1;
                }
            }
            front = std::array::from_fn(|it| beside[it] & !closed[it] & !region[it]);
            region = std::array::from_fn(|it| region[it] | front[it]);
        }
        region
    }

    fn put(&self, state: &mut [u64], place: usize) {
        self.places[place].shown.0.write(state, self.places[place].shown.1);
    }
}

impl<const WORDS: usize> Regions for Map<WORDS> {
    fn to_first(&self, state: &mut [u64]) {
        first(&self.lift(state)).inspect(|&place| self.put(state, place));
    }

    fn members(&self, state: &[u64]) -> Vec<Vec<u64>> {
        let mut lifted = state.to_vec();
        let region = self.lift(&mut lifted);
        let at = |place: usize| {
            let mut member = lifted.clone();
            self.put(&mut member, place);
            member
        };
        let places = (0..self.places.len()).filter(|it| region[it / 64] >> (it % 64) & 1 == 1);
        places.map(at).chain([state.to_vec()]).collect()
    }
}
