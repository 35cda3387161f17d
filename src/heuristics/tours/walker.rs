//! One thing that goes from place to place, and where it is whenever a move is made.

use std::iter::zip;
use std::ops::Range;

use crate::task::Task;
use crate::task::cases::Splitter;
use crate::task::changes::{Change, MOST_PIVOTS};
use crate::task::domains::{Domains, only};
use crate::task::operations::Bounds;

const FEWEST_PLACES: usize = 5;
const MOST_PLACES: usize = 1 << 14;
/// A board with more codes than this has many that occur once.
const MOST_CODES: u64 = 16;

#[derive(Clone)]
pub enum Walker {
    /// The place is a number whose digits are the codes of some slots, such as a cell and a heading.
    /// Each has its count of codes.
    Slots(Vec<(usize, usize)>),
    /// The place is the one of some slots that holds a code.
    Code(Range<usize>, u64),
}

/// Where it may be before a change, and where it is afterwards if it has moved.
pub struct Whereabouts {
    /// `None` for anywhere.
    pub from: Option<usize>,
    pub to: Option<usize>,
}

impl Walker {
    /// What might be one.
    pub fn candidates(task: &Task) -> Vec<Walker> {
        let mut found = Vec::new();
        for (index, variable) in task.variables.iter().enumerate() {
            let held = &task.start[variable.slots()];
            if variable.slots().all(|it| task.is_frozen[it]) {
                continue;
            } else if variable.len == 1 && variable.code_count >= FEWEST_PLACES as u64 {
                let stores = task
                    .operators
                    .iter()
                    .flat_map(|it| &it.stores)
                    .filter(|it| it.variable == index);
                let mut slots = task.terms.slots_touched(stores.flat_map(|it| [it.when, it.code]));
                slots.insert(variable.first_slot);
                let digits = Vec::from_iter(
                    slots.into_iter().map(|it| (it, task.owner(it).code_count as usize)),
                );
                let places = digits.iter().fold(1usize, |all, it| all.saturating_mul(it.1));
                found.extend(
                    (digits.len() <= MOST_PIVOTS && places <= MOST_PLACES)
                        .then_some(Walker::Slots(digits)),
                );
            } else if variable.len >= FEWEST_PLACES && variable.code_count <= MOST_CODES {
                let is_alone = |code: &u64| held.iter().filter(|&it| it == code).count() == 1;
                found.extend(
                    variable.codes().filter(is_alone).map(|it| Walker::Code(variable.slots(), it)),
                );
            }
        }
        found
    }

    /// In rising order.
    pub fn slots(&self) -> Vec<usize> {
        match self {
            Walker::Slots(digits) => digits.iter().map(|it| it.0).collect(),
            Walker::Code(slots, _) => slots.clone().collect(),
        }
    }

    /// Those whose codes a change must fix.
    pub fn digits(&self) -> impl Iterator<Item = usize> {
        let digits = if let Walker::Slots(digits) = self { &digits[..] } else { &[] };
        digits.iter().map(|it| it.0)
    }

    pub fn place_count(&self) -> usize {
        match self {
            Walker::Slots(digits) => digits.iter().map(|it| it.1).product(),
            Walker::Code(slots, _) => slots.len(),
        }
    }

    /// From the codes of its slots. `None` unless there is just one of it.
    #[inline]
    pub fn place(&self, codes: &[i64]) -> Option<usize> {
        match self {
            Walker::Slots(digits) => {
                zip(digits, codes).try_fold(0, |place, (&(_, count), &code)| {
                    ((code as usize) < count).then(|| place * count + code as usize)
                })
            }
            Walker::Code(_, own) => {
                let first = codes.iter().position(|&it| it == *own as i64)?;
                (!codes[first + 1..].contains(&(*own as i64))).then_some(first)
            }
        }
    }

    /// The places that it may be at in the states of some domains.
    pub fn places(&self, splitter: &Splitter, domains: &Domains) -> Vec<usize> {
        match self {
            Walker::Slots(digits) => digits.iter().fold(vec![0], |places, &(slot, count)| {
                let codes = splitter.propagator.codes(&splitter.task.terms, domains, slot);
                let codes =
                    codes.map_or_else(|| (0..count).collect(), |it| Vec::from_iter(it.ones()));
                places
                    .iter()
                    .flat_map(|place| codes.iter().map(move |code| place * count + code))
                    .collect()
            }),
            Walker::Code(slots, own) => {
                let pinned =
                    domains.narrowed.range(slots.clone()).find(|it| only(it.1) == Some(*own));
                pinned.map_or_else(|| (0..slots.len()).collect(), |it| vec![it.0 - slots.start])
            }
        }
    }

    /// `None` if the change may put it at any of several places, or make another of it.
    pub fn during(&self, splitter: &Splitter, change: &Change) -> Option<Whereabouts> {
        let from = Some(self.places(splitter, &change.condition.domains))
            .filter(|it| it.len() == 1)
            .map(|it| it[0]);
        let after =
            |results: &Vec<(usize, Bounds)>| results.iter().map(|it| it.1).reduce(Bounds::union);
        let to = match self {
            Walker::Slots(_) => {
                let code = |slot: usize| match change.writes.get(&slot) {
                    Some(results) => after(results).filter(|it| it.spread() == 0).map(|it| it.low),
                    None => Some(only(&*splitter.propagator.codes(
                        &splitter.task.terms,
                        &change.condition.domains,
                        slot,
                    )?)? as i64),
                };
                // To write what is no code is a fault, after which it matters not where it is.
                self.place(&self.digits().map(code).collect::<Option<Vec<_>>>()?)
            }
            Walker::Code(slots, own) => {
                let written = change.writes.range(slots.clone());
                match Vec::from_iter(
                    written.filter(|it| after(it.1).is_none_or(|it| it.contains(*own as i64))),
                )[..]
                {
                    [] => None,
                    [(slot, results)]
                        if after(results)?.spread() == 0
                            && change.writes.contains_key(&(slots.start + from?)) =>
                    {
                        Some(slot - slots.start)
                    }
                    _ => return None,
                }
            }
        };
        Some(Whereabouts { from, to: to.filter(|&it| Some(it) != from) })
    }
}
