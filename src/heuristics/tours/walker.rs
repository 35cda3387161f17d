//! One thing that goes from place to place, and where it is whenever a move is made.

use std::ops::Range;

use crate::task::Task;
use crate::task::cases::Splitter;
use crate::task::changes::Change;
use crate::task::domains::{Domains, only};

const FEWEST_PLACES: usize = 5;
/// A board with more codes than this has many that occur once.
const MOST_CODES: u64 = 16;

#[derive(Clone)]
pub enum Walker {
    /// Its code is the place.
    Slot(usize),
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
        for variable in task.variables.iter().filter(|it| it.slots().any(|it| !task.is_frozen[it]))
        {
            let held = &task.start[variable.slots()];
            if variable.len == 1 && variable.code_count >= FEWEST_PLACES as u64 {
                found.push(Walker::Slot(variable.first_slot));
            } else if variable.len >= FEWEST_PLACES && variable.code_count <= MOST_CODES {
                let is_alone = |code: &u64| held.iter().filter(|&it| it == code).count() == 1;
                found.extend(
                    variable.codes().filter(is_alone).map(|it| Walker::Code(variable.slots(), it)),
                );
            }
        }
        found
    }

    pub fn slots(&self) -> Range<usize> {
        match self {
            &Walker::Slot(slot) => slot..slot + 1,
            Walker::Code(slots, _) => slots.clone(),
        }
    }

    pub fn place_count(&self, task: &Task) -> usize {
        match self {
            &Walker::Slot(slot) => task.owner(slot).code_count as usize,
            Walker::Code(slots, _) => slots.len(),
        }
    }

    /// From the codes of its slots. `None` unless there is just one of it.
    #[inline]
    pub fn place(&self, codes: &[i64]) -> Option<usize> {
        let &Walker::Code(_, own) = self else { return Some(codes[0] as usize) };
        let first = codes.iter().position(|&it| it == own as i64)?;
        (!codes[first + 1..].contains(&(own as i64))).then_some(first)
    }

    /// The places that it may be at in the states of some domains.
    pub fn places(&self, splitter: &Splitter, domains: &Domains) -> Vec<usize> {
        let terms = &splitter.task.terms;
        match self {
            &Walker::Slot(slot) => {
                splitter.propagator.codes(terms, domains, slot).unwrap_or_default().ones().collect()
            }
            Walker::Code(slots, own) => {
                let pinned =
                    domains.narrowed.range(slots.clone()).find(|it| only(it.1) == Some(*own));
                pinned.map_or_else(|| (0..slots.len()).collect(), |it| vec![it.0 - slots.start])
            }
        }
    }

    /// `None` if the change may put it at any of several places, or make another of it.
    pub fn during(&self, splitter: &Splitter, change: &Change) -> Option<Whereabouts> {
        let from =
            Some(self.places(splitter, &change.domains)).filter(|it| it.len() == 1).map(|it| it[0]);
        let mut to = None;
        for (&slot, results) in change.writes.range(self.slots()) {
            let after = results.iter().map(|it| it.1).reduce(|a, b| a.union(b))?;
            let place = match self {
                Walker::Slot(_) => after.low as usize,
                Walker::Code(_, own) if !after.contains(*own as i64) => continue,
                Walker::Code(slots, _) => {
                    let origin = slots.start + from?;
                    let is_left = origin == slot || change.writes.contains_key(&origin);
                    is_left.then_some(slot - slots.start)?
                }
            };
            if after.spread() > 0 || to.replace(place).is_some() {
                return None;
            }
        }
        Some(Whereabouts { from, to: to.filter(|&it| Some(it) != from) })
    }
}
