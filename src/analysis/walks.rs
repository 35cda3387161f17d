//! Free moves that only take one walker to a place that is open, and can always be taken back. Then
//! all that matters of its place is the region that it is in, and the region's first place stands for all.

use std::collections::BTreeMap;

use crate::search::folding::Regions;
use crate::search::stop::Stop;
use crate::task::cases::{Case, Focus, Splitter, Written};
use crate::task::domains::{Codes, only};
use crate::task::layout::{Field, Layout};
use crate::task::unpacked::{Source, Unpacked};

const MOST_WORK: u64 = 3_000_000;
const MOST_CASES: usize = 4096;
/// Of a set of places.
const WORDS: usize = 8;

/// `At` says where a slot is.
pub struct Walks<At = Source> {
    places: Vec<Place<At>>,
}

struct Place<At> {
    /// The slot that shows the walker to be here, and its code then.
    shown: (At, u64),
    /// If that slot is a cell of the place's own, its code once the walker has left.
    vacant: Option<u64>,
    /// What other slots must hold for the walker to come here.
    needs: Vec<(At, Codes)>,
    /// A bit for each place.
    neighbours: [u64; WORDS],
}

/// A slot, the walker's code in it, and the code that it leaves behind.
type End = (usize, u64, Option<u64>);

/// The two ends of a case, if it is a step of a walker.
fn ends(splitter: &Splitter, case: &Case, walker: impl Fn(usize, u64) -> bool) -> Option<[End; 2]> {
    let change = |(&slot, &written): (&usize, &Written)| match written {
        Written::Code(after) => Some((
            slot,
            only(&*splitter.propagator.codes(
                &splitter.task.terms,
                &case.condition.domains,
                slot,
            )?)?,
            after,
        )),
        Written::Copy(_) => None,
    };
    match case.writes.iter().map(change).collect::<Option<Vec<_>>>()?[..] {
        [(slot, from, to)] => Some([(slot, from, None), (slot, to, None)]),
        [a, b] => {
            let (from, to) = if walker(a.0, a.1) { (a, b) } else { (b, a) };
            Some([(from.0, from.1, Some(from.2)), (to.0, to.2, Some(to.1))])
        }
        _ => None,
    }
}

impl Walks {
    /// `None` unless all the free operators are such walks. No state may be avoided or normalised.
    pub fn of(Unpacked { mut task, sources }: Unpacked, stop: &Stop) -> Option<Walks> {
        let is_free = |&it: &usize| task.terms.constant(task.operators[it].cost.value) == Some(0);
        let free = Vec::from_iter((0..task.operators.len()).filter(is_free));
        let (splitter, mut cases) = (&mut Splitter::new(&mut task, MOST_WORK, stop), Vec::new());
        for operator in free {
            cases.extend(
                splitter
                    .cases(
                        operator,
                        Focus { variables: None, keeps_copies: false, most_cases: MOST_CASES },
                    )
                    .ok()?,
            );
        }
        // In a cell, the walker is the value of which the start has fewer.
        let task = &*splitter.task;
        let count = |slot: usize, code: u64| {
            task.start[task.owner(slot).slots()].iter().filter(|&&it| it == code).count()
        };
        let (mut needs, mut steps) = (BTreeMap::new(), Vec::new());
        for case in &cases {
            let leaves = |slot: usize, code: u64| match case.writes[&slot] {
                Written::Code(after) => {
                    count(slot, code) <= 1 && count(slot, code) <= count(slot, after)
                }
                Written::Copy(_) => false,
            };
            let [from, to] =
                ends(splitter, case, leaves).filter(|_| case.condition.is_by_slots_alone())?;
            let mut own = case.condition.domains.narrowed.clone();
            own.retain(|slot, _| !case.writes.contains_key(slot));
            if *needs.entry(to).or_insert_with(|| own.clone()) != own {
                return None;
            }
            steps.push([from, to]);
        }
        // A step from a place that none leads to, such as a wall, is never taken back.
        steps.retain(|[from, _]| needs.contains_key(from));
        steps.sort_unstable();
        let all = Vec::from_iter(needs.keys().copied());
        let is_shown = |slot: &usize| all.binary_search_by_key(slot, |it| it.0).is_ok();
        let is_one_walker = match all.first()? {
            (slot, _, None) => all.iter().all(|it| it.0 == *slot && it.2.is_none()),
            _ => all.windows(2).all(|it| it[0].0 != it[1].0 && it[1].2.is_some()),
        };
        let is_reversible =
            steps.iter().all(|&[from, to]| steps.binary_search(&[to, from]).is_ok());
        if all.len() > 64 * WORDS
            || !is_one_walker
            || !is_reversible
            || needs.values().flat_map(BTreeMap::keys).any(is_shown)
        {
            return None;
        }
        let neighbours = |of: End| {
            let mut set = [0; WORDS];
            let places = steps
                .iter()
                .filter(|it| it[0] == of)
                .filter_map(|it| all.binary_search(&it[1]).ok());
            places.for_each(|at| set[at / 64] |= 1 << (at % 64));
            set
        };
        let place = |(end @ (slot, code, vacant), needs): (End, BTreeMap<usize, Codes>)| Place {
            shown: (sources[slot], code),
            needs: needs.into_iter().map(|(slot, codes)| (sources[slot], codes)).collect(),
            neighbours: neighbours(end),
            vacant,
        };
        Some(Walks { places: needs.into_iter().map(place).collect() })
    }

    pub fn in_layout(&self, layout: &Layout) -> Option<Walks<Field>> {
        let place = |Place { shown, vacant, needs, neighbours }: &Place<Source>| {
            let needs = needs.iter().map(|(at, codes)| Some((at.field(layout)?, codes.clone())));
            Some(Place {
                shown: (shown.0.field(layout)?, shown.1),
                vacant: *vacant,
                needs: needs.collect::<Option<_>>()?,
                neighbours: *neighbours,
            })
        };
        Some(Walks { places: self.places.iter().map(place).collect::<Option<_>>()? })
    }
}

impl Walks<Field> {
    /// Takes the walker off the board, and `visit`s the places of its region. There are none unless
    /// it is at just one place, to which it could come back.
    #[inline]
    fn lift(&self, state: &mut [u64], mut visit: impl FnMut(usize)) {
        let has_needs = |state: &[u64], it: &Place<Field>| {
            it.needs.iter().all(|(field, codes)| codes[field.read(state) as usize])
        };
        let mut shown =
            self.places.iter().enumerate().filter(|(_, it)| it.shown.0.read(state) == it.shown.1);
        let (Some((here, place)), None) = (shown.next(), shown.next()) else { return };
        if !has_needs(state, place) {
            return;
        }
        place.vacant.inspect(|&code| place.shown.0.write(state, code));
        // Which places are open follows no pattern, so it is worked out for all of them without a branch.
        let (mut open, mut waiting) = ([0u64; WORDS], [0u64; WORDS]);
        for (at, it) in self.places.iter().enumerate() {
            let is_open =
                it.vacant.is_none_or(|code| it.shown.0.read(state) == code) & has_needs(state, it);
            open[at / 64 % WORDS] |= u64::from(is_open) << (at % 64);
        }
        let words = self.places.len().div_ceil(64);
        waiting[here / 64] = 1 << (here % 64);
        open[here / 64] ^= waiting[here / 64];
        while let Some(word) = waiting[..words].iter().position(|&it| it != 0) {
            let at = 64 * word + waiting[word].trailing_zeros() as usize;
            waiting[word] &= waiting[word] - 1;
            visit(at);
            for (word, &next) in self.places[at].neighbours[..words].iter().enumerate() {
                (waiting[word], open[word]) =
                    (waiting[word] | next & open[word], open[word] & !next);
            }
        }
    }

    fn put(&self, state: &mut [u64], place: usize) {
        self.places[place].shown.0.write(state, self.places[place].shown.1);
    }
}

impl Regions for Walks<Field> {
    fn to_first(&self, state: &mut [u64]) {
        let mut first = usize::MAX;
        self.lift(state, |place| first = first.min(place));
        if first != usize::MAX {
            self.put(state, first);
        }
    }

    fn members(&self, state: &[u64]) -> Vec<Vec<u64>> {
        let (mut lifted, mut region) = (state.to_vec(), Vec::new());
        self.lift(&mut lifted, |place| region.push(place));
        let at = |place: usize| {
            let mut member = lifted.clone();
            self.put(&mut member, place);
            member
        };
        region.into_iter().map(at).chain([state.to_vec()]).collect()
    }
}
