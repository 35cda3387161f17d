//! Free moves that only take one walker to a place that is open, and can always be taken back. Then
//! all that matters of its place is the region that it is in, and the region's first place stands for all.

use std::collections::BTreeMap;

use super::packing::Floor;
use super::places::Place;
use super::pushes::Pushes;
use super::regions;
use crate::search::folding::{Regions, Steps};
use crate::search::stop::Stop;
use crate::task::cases::{Case, Focus, Splitter, Written};
use crate::task::domains::{Codes, only};
use crate::task::layout::{Field, Layout};
use crate::task::term::{Node, Term};
use crate::task::unpacked::{Source, Unpacked};
use crate::task::{Fallible, Operator, Task};

const MOST_WORK: u64 = 3_000_000;
const MOST_CASES: usize = 4096;

pub struct Walks {
    places: Vec<Place<usize>>,
    /// If all the other moves are such.
    pushes: Option<Pushes<usize>>,
    /// If all steps cost the same.
    step_cost: Option<u64>,
    /// By slot.
    sources: Vec<Source>,
    code_counts: Vec<u64>,
}

/// Which moves are to be the walks.
#[derive(Clone, Copy, PartialEq)]
pub enum Walked {
    Freely,
    /// All that shift just one thing. Regions then keep some solution, but not a cheapest.
    AtAnyCost,
}

/// What a move does to a place.
#[derive(Clone, Copy)]
pub enum Event {
    Arrives(usize),
    Closes(usize),
}

/// What a code in a slot says of the places.
#[derive(Clone, Copy)]
pub enum Meaning {
    Nothing,
    Walker(usize),
    Closes(usize),
    /// The pushes say nothing of a state that has it.
    Stray,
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

/// A move that is free in some states becomes one that always is, and one that never is.
fn split_off_free_moves(Task { operators, terms, .. }: &mut Task) {
    let split = |whole: &Operator| {
        let (cost, bounds) = (whole.cost.value, terms.bounds(whole.cost.value));
        if bounds.low > 0 || bounds.spread() == 0 {
            return vec![whole.clone()];
        }
        let paid = match terms.node(cost) {
            _ if terms.is_boolean(cost) => Term::ONE,
            Node::Select(_, Term::ZERO, paid) | Node::Select(_, paid, Term::ZERO) => paid,
            _ => cost,
        };
        let is_free = terms.equal(cost, Term::ZERO);
        let parts = [(is_free, Term::ZERO), (terms.not(is_free), paid)].map(|(test, cost)| {
            let guard = Fallible::safe(terms.and(whole.guard.value, test));
            Operator { guard, cost: Fallible::safe(cost), ..whole.clone() }
        });
        parts.into()
    };
    *operators = operators.iter().flat_map(split).collect();
}

impl Walks {
    /// `None` unless all that are `walked` are such walks.
    pub fn of(
        Unpacked { mut task, sources }: Unpacked,
        walked: Walked,
        stop: &Stop,
    ) -> Option<Walks> {
        if walked == Walked::Freely {
            split_off_free_moves(&mut task);
        }
        let (is_any, all) = (walked == Walked::AtAnyCost, 0..task.operators.len());
        let is_free = |it: usize| task.terms.constant(task.operators[it].cost.value) == Some(0);
        let walking = Vec::from_iter(all.clone().filter(|&it| is_any || is_free(it)));
        let others = Vec::from_iter(all.filter(|&it| is_any || !is_free(it)));
        let shifts_one_thing = |splitter: &Splitter, case: &Case| {
            let owners = case.writes.keys().map(|&it| splitter.task.terms.owner(it));
            case.writes.len() <= 2 && owners.clone().min() == owners.max()
        };
        let (splitter, mut cases) = (&mut Splitter::new(&mut task, MOST_WORK, stop), Vec::new());
        let most_cases = if is_any { 8 * MOST_CASES } else { MOST_CASES };
        for operator in walking {
            let focus = Focus { variables: None, keeps_copies: false, most_cases };
            cases.extend(splitter.cases(operator, focus).ok()?);
        }
        cases.retain(|it| !is_any || shifts_one_thing(splitter, it));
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
        if all.len() > regions::MOST_PLACES
            || !is_one_walker
            || !is_reversible
            || needs.values().flat_map(BTreeMap::keys).any(is_shown)
        {
            return None;
        }
        let neighbours = |of: End| {
            let own = steps.iter().filter(|it| it[0] == of);
            own.filter_map(|it| all.binary_search(&it[1]).ok()).collect()
        };
        let place = |(end @ (slot, code, vacant), needs): (End, BTreeMap<usize, Codes>)| Place {
            shown: (slot, code),
            needs: needs.into_iter().collect(),
            neighbours: neighbours(end),
            vacant,
        };
        let places = Vec::from_iter(needs.into_iter().map(place));
        splitter.most_work += MOST_WORK;
        let is_walked =
            |splitter: &Splitter, case: &Case| is_any && shifts_one_thing(splitter, case);
        let code_counts = (0..sources.len()).map(|it| splitter.task.owner(it).code_count).collect();
        let cost_of = |it: &Case| {
            let Task { terms, operators, .. } = &*splitter.task;
            terms.constant(operators[it.operator].cost.value).map(|it| it as u64)
        };
        let step_cost =
            cost_of(cases.first()?).filter(|&own| cases.iter().all(|it| cost_of(it) == Some(own)));
        Some(Walks {
            step_cost,
            pushes: Pushes::of(splitter, &places, &others, is_walked),
            places,
            sources,
            code_counts,
        })
    }

    pub fn place_count(&self) -> usize {
        self.places.len()
    }

    /// From the state with these codes.
    pub fn floor<const WORDS: usize>(&self, codes: &[u64]) -> Option<Floor<WORDS>> {
        Floor::new(&self.places, self.pushes.as_ref()?, |slot| self.sources[slot].code(codes))
    }

    /// For each slot that bears on the places, by code. A code that has several is a stray.
    pub fn meanings(&self) -> Option<Vec<(Source, Vec<Meaning>)>> {
        let mut all = BTreeMap::new();
        let mut tell = |slot: usize, code: u64, meaning| {
            let own = all
                .entry(slot)
                .or_insert_with(|| vec![Meaning::Nothing; self.code_counts[slot] as usize]);
            let own = &mut own[code as usize];
            *own = if let Meaning::Nothing = own { meaning } else { Meaning::Stray };
        };
        for (number, place) in self.places.iter().enumerate() {
            tell(place.shown.0, place.shown.1, Meaning::Walker(number));
            for slot in place.slots() {
                let closing =
                    (0..self.code_counts[slot]).filter(|&it| place.is_closed_by(slot, it));
                closing.for_each(|code| tell(slot, code, Meaning::Closes(number)));
            }
        }
        for &(slot, code) in &self.pushes.as_ref()?.strays {
            tell(slot, code, Meaning::Stray);
        }
        Some(all.into_iter().map(|(slot, meanings)| (self.sources[slot], meanings)).collect())
    }

    /// Whether the state with these codes can have come of an event.
    pub fn shows(&self, event: Event, codes: &[u64]) -> bool {
        let code = |slot: usize| self.sources[slot].code(codes);
        match event {
            Event::Arrives(place) => code(self.places[place].shown.0) == self.places[place].shown.1,
            Event::Closes(place) => self.places[place].is_closed(code),
        }
    }

    pub fn has_only_pushes(&self) -> bool {
        self.pushes.is_some()
    }

    /// Whether the cost of a walk follows from its length, and every other move is a push.
    pub fn has_even_steps(&self) -> bool {
        self.step_cost.is_some() && self.has_only_pushes()
    }

    fn places_in(&self, layout: &Layout) -> Option<Vec<Place<Field>>> {
        self.places.iter().map(|it| it.map(|slot| self.sources[slot].field(layout))).collect()
    }

    fn pushes_in(&self, layout: &Layout) -> Option<Pushes<Field>> {
        self.pushes.as_ref()?.map(|slot| self.sources[slot].field(layout))
    }

    pub fn regions(&self, layout: &Layout) -> Option<Box<dyn Regions>> {
        Some(regions::of(self.places_in(layout)?, self.pushes_in(layout)))
    }

    pub fn steps(&self, layout: &Layout) -> Option<Box<dyn Steps>> {
        Some(regions::steps(self.places_in(layout)?, self.pushes_in(layout)?, self.step_cost?))
    }
}
