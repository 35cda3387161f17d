//! Moves in which a walker shifts what closes the place beside it on to the next, and does nothing
//! else. If every move is a [walk](super::walks) or such a push, all that matters of a state is which
//! places are closed, by what, and the walker's region.

use std::collections::BTreeSet;

use fixedbitset::FixedBitSet;
use foldhash::HashMap;

use super::places::Place;
use crate::task::Task;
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
    /// Slots, each with a code that the rules allow and the pushes say nothing of.
    pub strays: Vec<(At, u64)>,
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
    strays: BTreeSet<(usize, u64)>,
}

impl<'a> Meanings<'a> {
    fn new(places: &'a [Place<usize>]) -> Self {
        let mut watchers = HashMap::<_, Vec<_>>::default();
        for (number, place) in places.iter().enumerate() {
            place.slots().for_each(|slot| watchers.entry(slot).or_default().push(number));
        }
        let walker = places.iter().map(|it| it.shown).zip(0..).collect();
        Meanings { places, watchers, walker, strays: BTreeSet::new() }
    }

    /// The variable whose slots each close one place, with all its codes. If as many places are closed as it
    /// has slots, no code is there twice. Those that close no place become strays.
    fn see_as_list(&mut self, task: &Task) -> Option<(usize, FixedBitSet)> {
        let index = task.terms.owner(*self.watchers.keys().next()?);
        let (variable, first) = (&task.variables[index], task.variables[index].first_slot);
        let is_whole = self.watchers.len() == variable.len
            && variable.slots().all(|it| self.watchers.contains_key(&it));
        for code in variable.codes() {
            let own = Vec::from_iter(self.closed_by(first, code));
            if !is_whole
                || own.len() > 1
                || !variable.slots().all(|it| self.closed_by(it, code).eq(own.clone()))
            {
                return None;
            }
            self.strays
                .extend(variable.slots().filter(|_| own.is_empty()).map(|slot| (slot, code)));
        }
        Some((index, FixedBitSet::from_iter(0..variable.code_count as usize)))
    }

    /// A code that a case needs and that is no part of any place, as that of a box in a wall is.
    fn stray_in(&self, splitter: &Splitter, case: &Case) -> Option<(usize, u64)> {
        let pinned = case
            .writes
            .keys()
            .filter_map(|&slot| Some((slot, only(&splitter.before(case, slot))?)));
        let is_unwatched =
            |slot: usize| !self.watchers.contains_key(&slot) && slot != self.places[0].shown.0;
        pinned.into_iter().find(|it| {
            self.strays.contains(it) || (is_unwatched(it.0) && splitter.task.start[it.0] != it.1)
        })
    }

    fn closes(&self, slot: usize, code: u64, place: usize) -> bool {
        self.places[place].is_closed_by(slot, code)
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
        let needs_room = self.places[to].slots().all(|slot| {
            codes(slot).is_some_and(|it| it.ones().all(|code| !self.closes(slot, code as u64, to)))
        });
        // What else it asks of a slot follows if `to` is open, and just one slot closes `from`.
        let asks_no_more = |slot: usize| {
            let is_in_way = |code: u64| [from, to].iter().any(|&it| self.closes(slot, code, it));
            let mut all = splitter.task.owner(slot).codes();
            codes(slot).is_some_and(|allowed| {
                all.all(|code| {
                    allowed.contains(code as usize)
                        || is_in_way(code)
                        || self.strays.contains(&(slot, code))
                })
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
        for slot in self.places[place].slots() {
            let codes = splitter.propagator.codes(&splitter.task.terms, domains, slot)?;
            let closing =
                codes.ones().filter(|&code| self.closes(slot, code as u64, place)).count();
            may_be_open &= closing < codes.count_ones(..);
            may_be_closed |= closing > 0;
        }
        Some([may_be_open, may_be_closed])
    }
}

impl Pushes<usize> {
    /// `None` unless the `operators` are all pushes, in those cases that are not `walked`.
    pub fn of(
        splitter: &mut Splitter,
        places: &[Place<usize>],
        operators: &[usize],
        is_walked: impl Fn(&Splitter, &Case) -> bool,
    ) -> Option<Self> {
        let (mut meanings, start) = (Meanings::new(places), splitter.task.start.clone());
        let closed = meanings.watchers.keys().flat_map(|&it| meanings.closed_by(it, start[it]));
        let (closed, mut from) =
            (Vec::from_iter(closed), Vec::from_iter(places.iter().map(|_| Vec::new())));
        if places.iter().any(|it| it.slots().count() != 1) || meanings.watchers.len() < places.len()
        {
            splitter.propagator.unique = Some(meanings.see_as_list(splitter.task)?);
        }
        for &operator in operators {
            let focus = Focus { variables: None, keeps_copies: false, most_cases: MOST_CASES };
            for case in splitter.cases(operator, focus).ok()? {
                let may_hold = |&(slot, code): &(usize, u64)| {
                    splitter.before(&case, slot).contains(code as usize)
                };
                // The walker is never at what is no place, such as a wall.
                if !meanings.walker.keys().any(may_hold) || is_walked(splitter, &case) {
                    continue;
                }
                match meanings.push(splitter, &case) {
                    Some((opened, push)) => from[opened].push(push),
                    None => _ = meanings.strays.insert(meanings.stray_in(splitter, &case)?),
                }
            }
        }
        splitter.propagator.unique = None;
        if BTreeSet::from_iter(&closed).len() < closed.len()
            || meanings.strays.iter().any(|it| start[it.0] == it.1)
        {
            return None;
        }
        let goal = splitter.goal()?;
        let ends: Vec<_> = (0..places.len())
            .map(|it| meanings.may_be(splitter, &goal.domains, it))
            .collect::<Option<_>>()?;
        let must_be_closed = Vec::from_iter((0..places.len()).filter(|&it| !ends[it][0]));
        let are_all_placed = must_be_closed.len() == closed.len();
        let must_be_open =
            (0..places.len()).filter(|&it| !ends[it][1] || (are_all_placed && ends[it][0]));
        let strays = meanings.strays.into_iter().collect();
        let mut pushes = Pushes {
            strays,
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
            strays: self
                .strays
                .iter()
                .map(|&(slot, code)| Some((to(slot)?, code)))
                .collect::<Option<_>>()?,
            must_be_open: self.must_be_open.clone(),
            must_be_closed: self.must_be_closed.clone(),
        })
    }
}
