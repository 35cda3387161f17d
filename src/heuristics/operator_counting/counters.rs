//! Tells the slots that hold amounts from those that hold places, whose codes are counted one by one.

use std::collections::{BTreeMap, BTreeSet};

use fixedbitset::FixedBitSet;

use crate::task::Task;
use crate::task::abstraction::MOST_CODES;
use crate::task::cases::Splitter;
use crate::task::changes::MOST_PIVOTS;
use crate::task::domains::{Domains, only};
use crate::task::effects::Effect;
use crate::task::operations::Binary;
use crate::task::term::Node;

const MOST_PLACES: u64 = 256;
/// A slot on which so many others depend is taken for a cell.
const MANY_STEERED: usize = 4;
const MOST_OVERWRITTEN: u64 = 8;
/// A term that takes more work is not looked into.
const HEAVIEST: u32 = 400;

/// The slots that hold amounts, and not places: moves add to them, and seldom go by them.
#[derive(Clone)]
pub struct Counters {
    slots: FixedBitSet,
    /// Those on which the cost of only one move among several depends.
    seldom_priced: FixedBitSet,
}

impl Counters {
    pub fn of(task: &Task, effects: &[Effect]) -> Counters {
        let (terms, mut counters) = (&task.terms, FixedBitSet::with_capacity(task.start.len()));
        let (mut steers, mut steered) =
            (counters.clone(), BTreeMap::<usize, BTreeSet<usize>>::new());
        for (&slot, &code) in effects
            .iter()
            .flat_map(|it| &it.writes)
            .filter(|it| terms.facts(*it.1).weight <= HEAVIEST)
        {
            for part in terms.cone([code], |_| false) {
                match terms.node(part) {
                    Node::Binary(Binary::Add | Binary::Sub, ..)
                        if terms.operands(part).any(|it| terms.node(it) == Node::Slot(slot)) =>
                    {
                        counters.insert(slot)
                    }
                    Node::Slot(other) if other != slot && task.owner(other).len == 1 => {
                        steers.insert(other);
                        steered.entry(other).or_default().insert(slot);
                    }
                    _ => {}
                }
            }
        }
        let (mut pricings, mut seldom_priced) =
            (BTreeMap::<usize, usize>::new(), FixedBitSet::with_capacity(task.start.len()));
        for slot in effects.iter().flat_map(|it| terms.slots_touched([it.cost])) {
            *pricings.entry(slot).or_default() += 1;
        }
        for (slot, count) in pricings.into_iter().filter(|it| task.owner(it.0).len == 1) {
            let is_seldom =
                count == 1 && effects.len() > 3 && task.owner(slot).code_count <= MOST_CODES;
            if is_seldom { &mut seldom_priced } else { &mut steers }.insert(slot);
        }
        counters.difference_with(&steers);
        // However many cells a map has, they are places, and much depends on which it is.
        let is_amount = |&slot: &usize| {
            let is_cell = task.owner(slot).gaps.is_some()
                || steered.get(&slot).is_some_and(|it| it.len() >= MANY_STEERED);
            task.owner(slot).code_count > if is_cell { MOST_CODES } else { MOST_PLACES }
        };
        counters.extend((0..task.start.len()).filter(is_amount));
        Counters { slots: counters, seldom_priced }
    }

    pub fn contains(&self, slot: usize) -> bool {
        self.slots.contains(slot)
    }

    pub fn without(&self, places: impl Iterator<Item = usize>) -> Counters {
        let mut fewer = self.clone();
        places.for_each(|slot| fewer.slots.remove(slot));
        fewer
    }

    /// The place on which most of what it writes and costs depends.
    pub fn pivot(&self, splitter: &Splitter, effect: &Effect, domains: &Domains) -> Option<usize> {
        let (terms, mut readers) = (&splitter.task.terms, BTreeMap::<usize, usize>::new());
        let writes = effect.writes.iter().map(|(&slot, &code)| (Some(slot), code));
        for (own, term) in
            writes.chain([(None, effect.cost)]).filter(|it| terms.facts(it.1).weight <= HEAVIEST)
        {
            let mut read = terms.slots_read(term).unwrap_or_default();
            read.retain(|&it| {
                (!self.contains(it) || own.is_none() && self.seldom_priced.contains(it))
                    && (Some(it) != own || splitter.task.owner(it).code_count > 2)
            });
            if read.len() <= MOST_PIVOTS {
                read.into_iter().for_each(|slot| *readers.entry(slot).or_default() += 1);
            }
        }
        // What a move gives up counts too, where that is all that it does.
        if let (1, Some(&slot)) = (effect.writes.len(), effect.writes.keys().next())
            && !self.contains(slot)
            && splitter.task.owner(slot).code_count <= MOST_OVERWRITTEN
        {
            readers.entry(slot).or_default();
        }
        let is_open = |slot| {
            splitter.propagator.codes(terms, domains, slot).is_some_and(|it| only(&it).is_none())
        };
        readers.into_iter().filter(|it| is_open(it.0)).max_by_key(|it| it.1).map(|it| it.0)
    }
}
