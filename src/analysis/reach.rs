//! The codes that each slot of a variable can come to hold, beside each code of one other slot. So a
//! wall stays a wall, and no box is where the player is.

use std::ops::Range;
use std::sync::Arc;

use fixedbitset::FixedBitSet;

use crate::task::cases::{Case, Splitter, Written};
use crate::task::domains::{Codes, only};

/// The states that a search may begin in.
pub struct Seeds {
    pub states: Vec<Vec<u64>>,
    /// Whether it may also swap the pieces of a list of places.
    pub are_images: bool,
}

/// No move leads from a state that it allows to one that it does not.
#[derive(Clone)]
pub struct Reach {
    /// The other slot.
    pub context: Option<usize>,
    slots: Range<usize>,
    /// By the context's code, and by position. Slots that may be swapped share one position.
    rows: Vec<Vec<FixedBitSet>>,
}

impl Reach {
    /// Drops the `cases` that never apply or leave the variable alone, and narrows the others.
    pub fn of(
        splitter: &mut Splitter,
        (variable, context): (usize, Option<usize>),
        cases: &mut Vec<Case>,
        seeds: &Seeds,
        is_by_place: bool,
    ) -> Option<Reach> {
        let (task, owner) = (&*splitter.task, &splitter.task.variables[variable]);
        let positions = if is_by_place && seeds.are_images { 1 } else { owner.len };
        let row = vec![FixedBitSet::with_capacity(owner.code_count as usize); positions];
        let rows = vec![row; context.map_or(1, |it| task.owner(it).code_count as usize)];
        let mut reach = Reach { context, slots: owner.slots(), rows };
        for state in &seeds.states {
            for slot in owner.slots() {
                let position = reach.position(slot);
                reach.rows[context.map_or(0, |it| state[it] as usize)][position]
                    .insert(state[slot] as usize);
            }
        }
        let is_used = reach.spread(splitter, cases, is_by_place)?;
        let mut is_used = is_used.into_iter();
        cases.iter_mut().for_each(|case| case.writes.retain(|slot, _| reach.slots.contains(slot)));
        cases.retain(|case| is_used.next() == Some(true) && !case.writes.is_empty());
        let anywhere = Vec::from_iter(reach.slots.clone().map(|slot| reach.possible(slot)));
        cases.iter_mut().for_each(|case| reach.narrow(splitter, case, &anywhere));
        Some(reach)
    }

    fn position(&self, slot: usize) -> usize {
        (slot - self.slots.start).min(self.rows[0].len() - 1)
    }

    pub fn possible(&self, slot: usize) -> FixedBitSet {
        let mut all = FixedBitSet::new();
        self.rows.iter().for_each(|row| all.union_with(&row[self.position(slot)]));
        all
    }

    #[inline]
    pub fn allows(&self, context: usize, position: usize, code: usize) -> bool {
        let row = &self.rows[context];
        row[position.min(row.len() - 1)].contains(code)
    }

    /// Whether a slot may hold a code beside each code of the context that can be reached.
    pub fn always_allows(&self, slot: usize, code: usize) -> bool {
        let mut rows = self.rows.iter().map(|row| &row[self.position(slot)]);
        rows.all(|codes| codes.is_clear() || codes.contains(code))
    }

    /// Says which cases apply somewhere.
    fn spread(
        &mut self,
        splitter: &mut Splitter,
        cases: &[Case],
        is_by_place: bool,
    ) -> Option<Vec<bool>> {
        let tests = |case: &Case| {
            let tested = self
                .slots
                .clone()
                .filter(|it| is_by_place || case.condition.domains.narrowed.contains_key(it));
            Vec::from_iter(tested.map(|slot| (slot, splitter.before(case, slot))))
        };
        let contexts = |case: &Case| {
            self.context.map_or(vec![0], |it| splitter.before(case, it).ones().collect())
        };
        let (tests, contexts): (Vec<_>, Vec<_>) =
            cases.iter().map(|it| (tests(it), contexts(it))).unzip();
        let (mut is_used, mut changed_in) = (vec![false; cases.len()], vec![0; self.rows.len()]);
        for pass in 1.. {
            for (number, case) in cases.iter().enumerate() {
                for &from in &contexts[number] {
                    let holds = |(slot, codes): &(usize, Codes)| {
                        !codes.is_disjoint(&self.rows[from][self.position(*slot)])
                    };
                    if changed_in[from] + 1 < pass
                        || self.rows[from][0].is_clear()
                        || !tests[number].iter().all(holds)
                    {
                        continue;
                    }
                    let to = match self.context.and_then(|it| case.writes.get(&it)) {
                        Some(&Written::Code(to)) => to as usize,
                        Some(Written::Copy(_)) => return None,
                        None => from,
                    };
                    is_used[number] = true;
                    splitter.propagator.work +=
                        if to == from { 1 } else { 1 + self.slots.len() as u64 / 8 };
                    if self.apply(case, &tests[number], from, to)? {
                        changed_in[to] = pass;
                    }
                }
            }
            if splitter.is_exhausted() || !changed_in.contains(&pass) {
                break;
            }
        }
        (!splitter.is_exhausted()).then_some(is_used)
    }

    /// Says whether anything is new. `None` if the case copies from another variable.
    fn apply(
        &mut self,
        case: &Case,
        tests: &[(usize, Codes)],
        from: usize,
        to: usize,
    ) -> Option<bool> {
        let (mut is_news, mut after) = (false, FixedBitSet::new());
        let written = Vec::from_iter(case.writes.range(self.slots.clone()).map(|it| *it.0));
        for slot in if to == from { written } else { self.slots.clone().collect() } {
            let position = self.position(slot);
            let source = match case.writes.get(&slot) {
                Some(&Written::Code(code)) => {
                    is_news |= !self.rows[to][position].put(code as usize);
                    continue;
                }
                Some(&Written::Copy(source)) => {
                    Some(source).filter(|it| self.slots.contains(it))?
                }
                None => slot,
            };
            after.clone_from(&self.rows[from][self.position(source)]);
            if let Ok(test) = tests.binary_search_by_key(&source, |it| it.0) {
                after.intersect_with(&tests[test].1);
            }
            is_news |= !after.is_subset(&self.rows[to][position]);
            self.rows[to][position].union_with(&after);
        }
        Some(is_news)
    }

    /// Adds to a case's condition what follows for the slots that it touches, and from its context.
    fn narrow(&self, splitter: &Splitter, case: &mut Case, anywhere: &[FixedBitSet]) {
        let context = self.context.and_then(|it| only(&splitter.before(case, it)));
        for (slot, anywhere) in self.slots.clone().zip(anywhere) {
            let here = context.map_or(anywhere, |it| &self.rows[it as usize][self.position(slot)]);
            if case.writes.contains_key(&slot) || (context.is_some() && here != anywhere) {
                let mut codes = (*splitter.before(case, slot)).clone();
                codes.intersect_with(here);
                case.condition.domains.narrowed.insert(slot, Arc::new(codes));
            }
        }
    }
}
