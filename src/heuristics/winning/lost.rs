//! States that cannot be won, since a piece is stuck where it must not stay, or too few can still get
//! to where they are needed. A crate in a corner is either.

use std::ops::RangeInclusive;

use fixedbitset::FixedBitSet;

use super::conditions::{Ban, Conditions, Way, always_held};
use crate::heuristics::Heuristic;
use crate::reactions::bitboard::Bitboard;
use crate::reactions::travel::Travel;
use crate::search::space::DEAD_END;
use crate::task::layout::Layout;
use crate::task::operations::Binary;
use crate::task::term::{Node, Term, Terms};
use crate::task::{Consequences, Task};

/// The sets of cells that are counted for one ban, beside their union.
const MOST_REGIONS: usize = 4;

/// How many of some slots must hold one of their codes.
#[derive(Clone)]
struct Count {
    slots: Vec<(usize, FixedBitSet)>,
    allowed: RangeInclusive<usize>,
}

/// A state is lost if it fails a count for each way to win.
#[derive(Clone)]
pub struct Lost {
    ways: Vec<Vec<Count>>,
    /// `None` if nothing can win.
    won_slot: Option<usize>,
}

struct Counter<'a> {
    consequences: &'a Consequences,
    travels: &'a [Travel],
    counts: Vec<Count>,
}

impl Lost {
    /// `None` if it could say nothing.
    pub fn of(task: &Task) -> Option<Lost> {
        let consequences = task.reactions.as_deref()?;
        if task.goal.value == Term::FALSE && task.goal.fault == Term::FALSE {
            return Some(Lost { ways: Vec::new(), won_slot: None });
        }
        let won_slot = consequences.won_slot?;
        let Conditions { travels, ways, is_complete } = Conditions::of(consequences);
        let ways = Vec::from_iter(ways.iter().map(|Way { needs, bans }| {
            let mut counter = Counter { consequences, travels: &travels, counts: Vec::new() };
            for (kind, cells) in needs.iter().flatten() {
                counter.demand(&travels[*kind], travels[*kind].leading_to(cells.cells()), 1);
            }
            bans.iter().for_each(|it| counter.ban(it));
            counter.counts
        }));
        let has_no_other_goal = task.terms.node(task.goal.value) == Node::Slot(won_slot);
        (is_complete && has_no_other_goal && ways.iter().all(|it| !it.is_empty()))
            .then_some(Lost { ways, won_slot: Some(won_slot) })
    }

    pub fn is_lost(&self, layout: &Layout, state: &[u64]) -> bool {
        self.won_slot.is_none_or(|it| layout.code(state, it) == 0)
            && self.ways.iter().all(|counts| counts.iter().any(|it| it.fails_in(layout, state)))
    }

    /// With only the counts that some of these `states` need, since each takes time. `None` if none is lost.
    pub fn for_states(mut self, layout: &Layout, mut states: Vec<Vec<u64>>) -> Option<Lost> {
        states.retain(|it| self.is_lost(layout, it));
        for counts in &mut self.ways {
            let mut left = Vec::from_iter(&states);
            counts.retain(|count| left.extract_if(.., |it| count.fails_in(layout, it)).count() > 0);
        }
        (!states.is_empty()).then_some(self)
    }
}

impl Counter<'_> {
    fn count(&mut self, travel: &Travel, cells: &Bitboard, allowed: RangeInclusive<usize>) {
        let (board, at_rest) =
            (&self.consequences.reactions.board, &self.consequences.possible.at_rest);
        let slots = travel.kind.iter().flat_map(|(layer, codes)| {
            let holders = Vec::from_iter(at_rest.any(*layer, codes.ones()).and(cells).cells());
            holders.into_iter().map(|cell| (board.layers[*layer].first_slot + cell, codes.clone()))
        });
        let slots = Vec::from_iter(slots);
        if *allowed.start() > 0 || slots.len() > *allowed.end() {
            self.counts.push(Count { slots, allowed });
        }
    }

    /// So many pieces must be in a region that none can enter.
    fn demand(&mut self, travel: &Travel, region: Bitboard, least: usize) {
        let may_lose_one = region != travel.places || !travel.sinks.is_empty();
        if may_lose_one && least > 0 && region.clone().and(&travel.sources).is_empty() {
            self.count(travel, &region, least..=usize::MAX);
        }
    }

    fn ban(&mut self, Ban { subjects, cover }: &Ban) {
        let (travels, cover) = (self.travels, cover.map(|it| &self.travels[it]));
        let always =
            Vec::from_iter(subjects.iter().map(|&it| always_held(self.consequences, &travels[it])));
        for (nth, travel) in subjects.iter().map(|&it| &travels[it]).enumerate() {
            let may_stay = |&cell: &usize| {
                travel.sinks.contains(cell)
                    || cover.is_some_and(|it| it.places.contains(cell))
                    || always
                        .iter()
                        .enumerate()
                        .any(|(other, cells)| other != nth && !cells.contains(cell))
            };
            let (free, mut stuck) =
                (travel.leading_to(travel.places.cells().filter(may_stay)), travel.places.clone());
            stuck.0.iter_mut().zip(&free.0).for_each(|(word, free)| *word &= !free);
            self.count(travel, &stuck, 0..=0);
        }
        let (Some(cover), Some(targets)) = (cover, always.into_iter().reduce(|a, b| a.and(&b)))
        else {
            return;
        };
        let regions = Vec::from_iter(targets.cells().map(|it| cover.leading_to([it].into_iter())));
        let all = [cover.leading_to(targets.cells())].into_iter().chain(regions.iter().cloned());
        for region in indexmap::IndexSet::<_>::from_iter(all).into_iter().take(1 + MOST_REGIONS) {
            let inside = regions.iter().filter(|&it| it.clone().and(&region) == *it).count();
            self.demand(cover, region, inside);
        }
    }
}

impl Count {
    fn fails_in(&self, layout: &Layout, state: &[u64]) -> bool {
        !self.allowed.contains(
            &self
                .slots
                .iter()
                .filter(|it| it.1.contains(layout.code(state, it.0) as usize))
                .count(),
        )
    }

    fn fails(&self, terms: &mut Terms) -> Term {
        let count = self.slots.iter().fold(Term::ZERO, |count, (slot, codes)| {
            let cell = terms.slot(*slot);
            let held = codes.ones().fold(Term::FALSE, |any, code| {
                let is_here = terms.with(Binary::Eq, cell, code as i64);
                terms.or(any, is_here)
            });
            terms.add(count, held)
        });
        let most = terms.int(self.slots.len().min(*self.allowed.end()) as i64);
        let (has_few, has_many) = (
            terms.with(Binary::Less, count, *self.allowed.start() as i64),
            terms.less(most, count),
        );
        terms.or(has_few, has_many)
    }
}

impl Heuristic for Lost {
    fn term(&self, terms: &mut Terms) -> Term {
        let won = self.won_slot.map_or(Term::FALSE, |it| terms.slot(it));
        let mut is_lost = terms.not(won);
        for counts in &self.ways {
            let fails = counts.iter().fold(Term::FALSE, |any, count| {
                let fails = count.fails(terms);
                terms.or(any, fails)
            });
            is_lost = terms.and(is_lost, fails);
        }
        let dead_end = terms.int(DEAD_END as i64);
        terms.select(is_lost, dead_end, Term::ZERO)
    }

    fn description(&self) -> String {
        "pieces that are stuck".to_owned()
    }

    /// It finds dead ends, and says nothing of other states.
    fn is_zero(&self) -> bool {
        true
    }
}
