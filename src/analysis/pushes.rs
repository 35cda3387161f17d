//! Moves in which a walker shifts what closes the place beside it on to the next, and does nothing
//! else. If every move is a [walk](super::walks) or such a push, all that matters of a state is which
//! places are closed, by what, and the walker's region.

use std::collections::BTreeSet;

use foldhash::HashMap;

use super::places::Place;
use crate::task::cases::{Case, Focus, Splitter, Written};
use crate::task::domains::{Domains, only};

const MOST_CASES: usize = 50_000;

/// `At` says where a slot is.
pub struct Pushes<At> {
    /// By the place that they open. Those that lead to no goal are left out.
    pub from: Vec<Vec<Push<At>>>,
    /// How many places are closed in every state.
    pub closed_count: usize,
    /// In every goal.
    pub must_be_open: Vec<usize>,
    pub must_be_closed: Vec<usize>,
}

/// It applies wherever the walker is `at` its place, `to` is open, and each of the `changes` finds its first code.
pub struct Push<At> {
    pub id: usize,
    pub cost: u64,
    pub at: usize,
    pub to: usize,
    /// Where the walker is afterwards, which is `at` or the place that it has opened.
    pub end: usize,
    /// Slots, each with its code before and after, when the walker has been taken off the board.
    pub changes: Vec<(At, u64, u64)>,
}

/// What the slots say of the places.
struct Meanings<'a> {
    places: &'a [Place<usize>],
    /// By slot, the places that it may close.
    watchers: HashMap<usize, Vec<usize>>,
    /// By slot and code, where the walker then is.
    walker: HashMap<(usize, u64), usize>,
}

impl<'a> Meanings<'a> {
    fn new(places: &'a [Place<usize>]) -> Self {
        let mut watchers = HashMap::<_, Vec<_>>::default();
        for (number, place) in places.iter().enumerate() {
            slots_of(place).for_each(|slot| watchers.entry(slot).or_default().push(number));
        }
        Meanings { places, watchers, walker: places.iter().map(|it| it.shown).zip(0..).collect() }
    }

    fn closes(&self, slot: usize, code: u64, place: usize) -> bool {
        let Place { shown, vacant, needs, .. } = &self.places[place];
        match vacant.filter(|_| shown.0 == slot) {
            Some(vacant) => code != vacant && code != shown.1,
            None => needs.iter().any(|(at, codes)| *at == slot && !codes.contains(code as usize)),
        }
    }

    fn closed_by(&self, slot: usize, code: u64) -> impl Iterator<Item = usize> {
        let watchers = self.watchers.get(&slot).into_iter().flatten().copied();
        watchers.filter(move |&place| self.closes(slot, code, place))
    }

    /// The place that a case opens, if it is a push.
    fn push(&self, splitter: &Splitter, case: &Case) -> Option<(usize, Push<usize>)> {
        let (operator, domains) =
            (&splitter.task.operators[case.operator], &case.condition.domains);
        let cost = splitter.task.terms.constant(operator.cost.value)? as u64;
        let codes = |slot| splitter.propagator.codes(&splitter.task.terms, domains, slot);
        let pinned =
            domains.narrowed.keys().filter_map(|&slot| Some((slot, only(&*codes(slot)?)?)));
        let [at] = Vec::from_iter(pinned.filter_map(|it| self.walker.get(&it).copied()))[..] else {
            return None;
        };
        // A slot that shows the walker is its cell, or else has no other meaning.
        let bare = |slot: usize, code: u64| {
            self.walker.get(&(slot, code)).map_or(Some(code), |&it| self.places[it].vacant)
        };
        let (mut changes, mut ends) = (Vec::new(), Vec::new());
        for (&slot, &written) in &case.writes {
            let (before, Written::Code(after)) = (only(&*codes(slot)?)?, written) else {
                return None;
            };
            ends.extend(self.walker.get(&(slot, after)).copied());
            match (bare(slot, before), bare(slot, after)) {
                (before, after) if before == after => {}
                (Some(before), Some(after)) => changes.push((slot, before, after)),
                _ => return None,
            }
        }
        let opened = Vec::from_iter(changes.iter().flat_map(|it| self.closed_by(it.0, it.1)));
        let closed = Vec::from_iter(changes.iter().flat_map(|it| self.closed_by(it.0, it.2)));
        let (&[from], &[to]) = (&opened[..], &closed[..]) else { return None };
        let end = match (&ends[..], case.writes.contains_key(&self.places[at].shown.0)) {
            ([], false) => at,
            (&[end], true) if end == from => end,
            _ => return None,
        };
        let is_in_line =
            [at, to].iter().all(|it| self.places[from].neighbours.contains(it)) && at != to;
        let is_needed =
            |it: &(usize, u64, u64)| self.closes(it.0, it.1, from) || self.closes(it.0, it.2, to);
        let needs_room = slots_of(&self.places[to]).all(|slot| {
            codes(slot).is_some_and(|it| it.ones().all(|code| !self.closes(slot, code as u64, to)))
        });
        // What else it asks of a slot follows if `to` is open, and just one slot closes `from`.
        let asks_no_more = |slot: usize| {
            let is_in_way = |code: u64| [from, to].iter().any(|&it| self.closes(slot, code, it));
            let mut all = splitter.task.owner(slot).codes();
            codes(slot).is_some_and(|allowed| {
                all.all(|code| allowed.contains(code as usize) || is_in_way(code))
            })
        };
        let others = domains.narrowed.keys().copied();
        let mut others =
            others.filter(|it| !case.writes.contains_key(it) && *it != self.places[at].shown.0);
        let is_plain =
            case.condition.rest.is_empty() && !domains.has_searches() && others.all(asks_no_more);
        (is_in_line && changes.iter().all(is_needed) && needs_room && is_plain)
            .then_some((from, Push { id: operator.id, cost, at, to, end, changes }))
    }

    /// Whether a place may be open in the states of some domains, and whether it may be closed.
    fn may_be(&self, splitter: &Splitter, domains: &Domains, place: usize) -> Option<[bool; 2]> {
        let (mut may_be_open, mut may_be_closed) = (true, false);
        for slot in slots_of(&self.places[place]) {
            let codes = splitter.propagator.codes(&splitter.task.terms, domains, slot)?;
            let closing =
                codes.ones().filter(|&code| self.closes(slot, code as u64, place)).count();
            may_be_open &= closing < codes.count_ones(..);
            may_be_closed |= closing > 0;
        }
        Some([may_be_open, may_be_closed])
    }
}

/// Those that may close a place.
fn slots_of(place: &Place<usize>) -> impl Iterator<Item = usize> {
    place.vacant.map(|_| place.shown.0).into_iter().chain(place.needs.iter().map(|it| it.0))
}

impl Pushes<usize> {
    /// `None` unless the `operators` are all pushes.
    pub fn of(
        splitter: &mut Splitter,
        places: &[Place<usize>],
        operators: &[usize],
    ) -> Option<Self> {
        let meanings = Meanings::new(places);
        let start = &splitter.task.start;
        let closed = Vec::from_iter(
            meanings.watchers.keys().flat_map(|&it| meanings.closed_by(it, start[it])),
        );
        if BTreeSet::from_iter(&closed).len() < closed.len() {
            return None;
        }
        // Where several slots may close a place, no two do at once, or else the places are miscounted.
        let listed = places
            .iter()
            .find(|it| it.needs.len() > 1)
            .map(|it| splitter.task.terms.owner(it.needs[0].0));
        splitter.propagator.unique = listed.and_then(|variable| {
            let mut slots = splitter.task.variables[variable].slots();
            let first = slots.start;
            let closes_alike = |code: u64| {
                let own = Vec::from_iter(meanings.closed_by(first, code));
                own.len() == 1
                    && slots
                        .clone()
                        .all(|slot| meanings.closed_by(slot, code).eq(own.iter().copied()))
            };
            let mut codes = fixedbitset::FixedBitSet::with_capacity(
                splitter.task.owner(first).code_count as usize,
            );
            codes.extend(
                splitter
                    .task
                    .owner(first)
                    .codes()
                    .filter(|&it| closes_alike(it))
                    .map(|it| it as usize),
            );
            slots.next().map(|_| (variable, codes))
        });
        let mut from = Vec::from_iter(places.iter().map(|_| Vec::new()));
        for &operator in operators {
            let focus = Focus { variables: None, keeps_copies: false, most_cases: MOST_CASES };
            let mut cases = splitter.cases(operator, focus).ok()?;
            // The walker is never at what is no place, such as a wall.
            cases.retain(|case| {
                let may_show = |&(slot, code): &(usize, u64)| {
                    splitter.before(case, slot).contains(code as usize)
                };
                meanings.walker.keys().any(may_show)
            });
            for case in &cases {
                let (opened, push) = meanings.push(splitter, case)?;
                from[opened].push(push);
            }
        }
        splitter.propagator.unique = None;
        let goal =
            splitter.condition(Domains::default(), vec![(splitter.task.goal.value, true)])?;
        let ends: Vec<_> = (0..places.len())
            .map(|it| meanings.may_be(splitter, &goal.domains, it))
            .collect::<Option<_>>()?;
        let must_be_closed = Vec::from_iter((0..places.len()).filter(|&it| !ends[it][0]));
        let are_all_placed = must_be_closed.len() == closed.len();
        let must_be_open =
            (0..places.len()).filter(|&it| !ends[it][1] || (are_all_placed && ends[it][0]));
        let mut pushes = Pushes {
            must_be_open: must_be_open.collect(),
            closed_count: closed.len(),
            must_be_closed,
            from,
        };
        pushes.drop_dead_ends();
        Some(pushes)
    }

    /// A place that must be open cannot be closed by what can be pushed to no other kind.
    fn drop_dead_ends(&mut self) {
        let mut dead = BTreeSet::from_iter(self.must_be_open.iter().copied());
        while let Some(&live) =
            dead.iter().find(|&&it| self.from[it].iter().any(|it| !dead.contains(&it.to)))
        {
            dead.remove(&live);
        }
        self.from.iter_mut().for_each(|pushes| pushes.retain(|it| !dead.contains(&it.to)));
    }

    /// The same, with each slot given in another way.
    pub fn map<To>(&self, to: impl Fn(usize) -> Option<To>) -> Option<Pushes<To>> {
        let push = |&Push { id, cost, at, to: closed, end, ref changes }: &Push<usize>| {
            let changes =
                changes.iter().map(|&(slot, before, after)| Some((to(slot)?, before, after)));
            Some(Push { id, cost, at, to: closed, end, changes: changes.collect::<Option<_>>()? })
        };
        Some(Pushes {
            from: self
                .from
                .iter()
                .map(|all| all.iter().map(push).collect())
                .collect::<Option<_>>()?,
            closed_count: self.closed_count,
            must_be_open: self.must_be_open.clone(),
            must_be_closed: self.must_be_closed.clone(),
        })
    }
}
