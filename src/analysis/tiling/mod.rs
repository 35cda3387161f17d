//! Tilings: puzzles whose moves use up cells and pieces for good, and whose goal needs them used up.
//!
//! The moves of any solution are then an exact cover. The rules may ask for more, such as an order, so
//! a cover need not be a solution.

mod cases;
mod partial;
mod resources;

use std::cell::Cell;
use std::collections::{BTreeMap, BTreeSet};

use cases::{Move, Usage};
use partial::{Evaluation, MOST_WORK, Partial};
use resources::Resource;

use crate::search::stop::Stop;
use crate::task::Task;
use crate::task::operations::Bounds;

/// A puzzle is given up for no tiling, unless by this much work some move has used up so many things.
const FIRST_SIGN: (usize, usize) = (MOST_WORK / 20, 3);

pub struct Tiling {
    /// For each item, whether some move must use it up. At most one can.
    pub is_needed: Vec<bool>,
    pub placements: Vec<Placement>,
}

/// A move, in those states in which it uses up the same items.
pub struct Placement {
    pub items: Vec<usize>,
    operator: usize,
    /// What the slots hold there, where that is less than all.
    conditions: Vec<(usize, Partial)>,
}

impl Placement {
    /// Whether this is what an operator does in the state with these codes.
    pub fn is(&self, operator: usize, code: impl Fn(usize) -> u64) -> bool {
        operator == self.operator
            && self.conditions.iter().all(|(slot, it)| it.allows(code(*slot) as i64))
    }
}

/// What the moves do, as far as they have been read.
struct Reader<'a> {
    task: &'a Task,
    /// What each slot may hold.
    slots: Vec<Partial>,
    resources: Vec<Resource>,
    /// For each resource, whether only moves that need it take it. `None` if it can come back.
    is_exact: Vec<Option<bool>>,
    /// A variable and a code, which a move writes only while the variable lacks it. These are items
    /// too, after the resources.
    marks: Vec<(usize, i64)>,
    hints: Vec<usize>,
    placements: Vec<Placement>,
    /// For each slot, whether some move may write it a second time.
    is_rewritten: Vec<bool>,
}

impl Tiling {
    pub fn of(task: &Task, stop: &Stop) -> Option<Tiling> {
        if task.normalises() {
            return None;
        }
        let slot = |slot: usize| match task.is_frozen[slot] {
            true => Partial::exactly(task.start[slot] as i64),
            false => Partial::within(Bounds::below(task.owner(slot).code_count)),
        };
        let (resources, work) = (resources::candidates(task), &Cell::new(0));
        let mut reader = Reader {
            slots: (0..task.start.len()).map(slot).collect(),
            is_exact: vec![Some(true); resources.len()],
            is_rewritten: vec![false; task.start.len()],
            marks: Vec::new(),
            hints: Vec::new(),
            placements: Vec::new(),
            task,
            resources,
        };
        for operators in task.operators.chunk_by(|a, b| a.id == b.id) {
            let repeat = operators[0].repeat;
            for number in 0..repeat.map_or(1, |it| it.count) {
                let counter = repeat.map(|it| (it.counter, number as i64));
                reader.read(&Move {
                    task,
                    id: operators[0].id + number,
                    operators,
                    counter,
                    work,
                })?;
                let has_sign = || reader.placements.iter().any(|it| it.items.len() >= FIRST_SIGN.1);
                if !(stop.check().is_ok()
                    && work.get() < MOST_WORK
                    && (work.get() < FIRST_SIGN.0 || has_sign()))
                {
                    return None;
                }
            }
        }
        reader.tiling()
    }
}

impl Reader<'_> {
    fn read(&mut self, whole: &Move) -> Option<()> {
        let mut is_mark = BTreeMap::new();
        for case in whole.cases(self.slots.clone(), &self.resources, &mut self.hints)? {
            let mut usages = Vec::new();
            for &(slot, code) in &case.writes {
                let first = self.resources.partition_point(|it| it.slot < slot);
                let own =
                    (first..).zip(&self.resources[first..]).take_while(|it| it.1.slot == slot);
                usages.extend(own.map(|(number, it)| (number, whole.usage(&case, it, code))));
            }
            if usages.iter().any(|it| it.1 == Usage::Impossible) {
                continue;
            }
            let mut items = BTreeSet::new();
            for (number, usage) in usages {
                let Resource { slot, present, .. } = self.resources[number];
                self.is_rewritten[slot] |= usage != Usage::Consumes || present.value().is_none();
                match usage {
                    Usage::Consumes => _ = items.insert(number),
                    Usage::MayTake => {
                        self.is_exact[number] = self.is_exact[number].and(Some(false))
                    }
                    Usage::MayRestore => self.is_exact[number] = None,
                    Usage::Keeps | Usage::Impossible => {}
                }
            }
            for &(slot, code) in &case.writes {
                let (variable, owner) = (self.task.terms.owner(slot), self.task.owner(slot));
                let Some(code) = whole.code(&case, code) else { continue };
                let is_barred = || {
                    owner.slots().all(|it| {
                        self.task.is_frozen[it] || whole.is_barred_by(&self.slots, it, code)
                    })
                };
                if owner.len > 1 && *is_mark.entry((variable, code)).or_insert_with(is_barred) {
                    let known = self.marks.iter().position(|&it| it == (variable, code));
                    items.insert(self.resources.len() + known.unwrap_or(self.marks.len()));
                    self.marks.extend(known.is_none().then_some((variable, code)));
                }
            }
            let conditions =
                case.slots.into_iter().enumerate().filter(|&(slot, it)| it != self.slots[slot]);
            let (items, conditions) = (items.into_iter().collect(), conditions.collect());
            self.placements.push(Placement { items, operator: whole.id, conditions });
        }
        Some(())
    }

    fn is_needed(&self, number: usize) -> bool {
        let Resource { slot, present, .. } = self.resources[number];
        let narrowed = self.slots[slot].meet(present).map(|it| (slot, it));
        let mut known = Evaluation::new(&self.task.terms, (&self.slots, narrowed), None, None);
        self.is_exact[number] == Some(true) && known.value(self.task.goal.value).value() == Some(0)
    }

    fn tiling(mut self) -> Option<Tiling> {
        let lasts = |&(variable, _): &(usize, i64)| {
            !self.task.variables[variable].slots().any(|it| self.is_rewritten[it])
        };
        let is_item = Vec::from_iter(
            self.is_exact.iter().map(Option::is_some).chain(self.marks.iter().map(lasts)),
        );
        self.placements.iter_mut().for_each(|it| it.items.retain(|&item| is_item[item]));
        let is_needed =
            (0..is_item.len()).map(|it| it < self.resources.len() && self.is_needed(it)).collect();
        let mut tiling = Tiling { is_needed, placements: self.placements };
        tiling.count_areas();
        // Where few items are needed, there is little to choose the next placement by.
        let needed =
            |it: &Placement| it.items.iter().filter(|&&item| tiling.is_needed[item]).count();
        let (count, all) = (tiling.placements.len(), || tiling.placements.iter());
        let is_tight =
            all().all(|it| needed(it) > 0) && all().map(needed).sum::<usize>() > 2 * count;
        is_tight.then_some(tiling)
    }
}

impl Tiling {
    /// If the pieces are needed and are as large as the board, so are its cells, and the other way round.
    fn count_areas(&mut self) {
        for are_pieces_needed in [true, false] {
            let is_piece = |item: &&usize| self.is_needed[**item] == are_pieces_needed;
            let (mut sizes, mut cells) =
                (BTreeMap::<usize, Vec<usize>>::new(), BTreeSet::<usize>::new());
            let each_has_one = self.placements.iter().all(|Placement { items, .. }| {
                let (pieces, rest): (Vec<usize>, Vec<usize>) =
                    items.iter().partition(|it| is_piece(it));
                pieces.first().inspect(|&&piece| sizes.entry(piece).or_default().push(rest.len()));
                cells.extend(rest);
                pieces.len() == 1
            });
            let [least, most] = [Iterator::min, Iterator::max]
                .map(|end| Vec::from_iter(sizes.values().filter_map(|it| end(it.iter().copied()))));
            let without_one = most.iter().sum::<usize>() - most.iter().min().unwrap_or(&0);
            let is_tight = match are_pieces_needed {
                true => least.iter().sum::<usize>() >= cells.len(),
                false => without_one < cells.len(),
            };
            if each_has_one && is_tight {
                return cells.iter().chain(sizes.keys()).for_each(|&it| self.is_needed[it] = true);
            }
        }
    }
}
