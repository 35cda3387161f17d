//! Tells whether a task is a sliding puzzle that a [`Walk`] can search, and leads its states to and from that.

use std::sync::Arc;

use super::Heuristic;
use super::lookups::{Address, Lookups, Probe, Weight};
use super::sliding_paths::{MOST_CELLS, MOST_SOURCES, NO_CELL, automaton};
use super::sliding_walk::{AT_ONCE, Board, MOST_PROBES, SUMS, Share, State, Walk};
use crate::analysis::move_pruning::Automaton;
use crate::search::space::{DepthFirst, Path, Searched, SubtreeSearch};
use crate::task::effects::Effect;
use crate::task::layout::Layout;
use crate::task::term::{Node, Term, Terms};
use crate::task::{Goal, Pins, Task};

/// Larger tables are for longer searches, which pay for comparing more of the blank's paths.
const BYTES_PER_PATH: u64 = 512;
const PATHS: std::ops::RangeInclusive<usize> = 4_000..=400_000;

/// Tables of sliding pieces that are worth such a search.
pub struct SlidingTables {
    pub lookups: Arc<Lookups>,
    /// Its code.
    pub blank: u64,
}

impl Heuristic for SlidingTables {
    fn term(&self, terms: &mut Terms) -> Term {
        self.lookups.term(terms)
    }

    fn description(&self) -> String {
        self.lookups.description()
    }

    fn table_bytes(&self) -> u64 {
        self.lookups.table_bytes()
    }

    fn subtree_search(
        self: Arc<Self>,
        task: &Task,
        _: Option<&Arc<Automaton>>,
        layout: &Layout,
    ) -> Option<Box<dyn SubtreeSearch + Send>> {
        Some(Box::new(SlidingSearch::new(Arc::clone(&self.lookups), self.blank, task, layout)?))
    }
}

struct SlidingSearch {
    lookups: Arc<Lookups>,
    layout: Layout,
    goal: Pins,
    /// Of each cell.
    slots: Vec<usize>,
    blank: u64,
    cost: u64,
    board: Box<Board>,
}

/// Each with the number of its sum.
fn probes(lookups: &Lookups) -> impl Iterator<Item = (usize, &Probe)> {
    let sums = lookups.sums.iter().enumerate();
    sums.flat_map(|(sum, probes)| probes.iter().map(move |it| (sum, it)))
}

/// The slots that a move swaps, the blank's first, if it can be made whenever the blank is there.
fn swap(terms: &mut Terms, effect: &Effect, blank: u64) -> Option<[usize; 2]> {
    let literals = terms.literals(effect.applies, usize::MAX);
    let pins = literals.iter().filter_map(|&it| terms.pinned_by(it));
    let (to, _) = pins.into_iter().find(|&(_, code)| code == blank)?;
    let Node::Slot(from) = terms.node(*effect.writes.get(&to)?) else { return None };
    for (condition, wanted) in literals {
        let slot = terms.sole_slot(condition).filter(|it| [from, to].contains(it))?;
        let mut each = (0..).zip(terms.by_code(condition, slot));
        if each.any(|(code, holds)| (code == blank) == (slot == to) && (holds != 0) != wanted) {
            return None;
        }
    }
    let left_behind = *effect.writes.get(&from)?;
    let is_blank =
        left_behind == terms.slot(to) || terms.constant(left_behind) == Some(blank as i64);
    (is_blank && from != to && effect.writes.len() == 2).then_some([to, from])
}

impl SlidingSearch {
    /// `None` unless the moves do nothing but swap a piece with the `blank`, all at one cost.
    fn new(lookups: Arc<Lookups>, blank: u64, task: &Task, layout: &Layout) -> Option<Self> {
        let mut task = Some(task).filter(|it| !it.normalises())?.clone().unrolled().ok()?;
        let is_plain = task.avoid.value == Term::FALSE && !task.may_fault();
        let effects = task.effects().ok().filter(|_| is_plain && task.has_equal_costs())?;
        let cost = task.terms.constant(effects.first()?.cost).filter(|&it| it > 0)? as u64;
        let is_small = |slot: &usize| task.owner(*slot).code_count <= MOST_CELLS as u64;
        let mut slots = Vec::from_iter(effects.iter().flat_map(|it| it.writes.keys().copied()));
        slots.sort_unstable();
        slots.dedup();
        if slots.len() > MOST_CELLS || !slots.iter().all(is_small) {
            return None;
        }
        let mut sources = [[NO_CELL; MOST_SOURCES]; MOST_CELLS];
        for effect in &effects {
            let swapped = swap(&mut task.terms, effect, blank)?;
            let [to, from] = swapped.map(|slot| slots.partition_point(|&it| it < slot));
            *sources[to].iter_mut().rfind(|it| **it == NO_CELL)? = from as u8;
        }
        let (shares, goal) =
            (shares(&lookups, &slots, (blank, cost))?, Goal::of(&mut task).pins()?);
        let paths = (lookups.table_bytes() / BYTES_PER_PATH) as usize;
        let histories = automaton(&sources, paths.clamp(*PATHS.start(), *PATHS.end()));
        let (layout, board) = (layout.clone(), Box::new(Board { sources, histories, shares }));
        Some(SlidingSearch { lookups, layout, goal, slots, blank, cost, board })
    }

    /// `None` unless it has just one blank.
    fn root(&self, codes: &[u64], parent: &[u64], moves_left: i16) -> Option<State> {
        let blank_in = |codes: &[u64]| {
            let mut cells = (0..).zip(&self.slots).filter(|it| codes[*it.1] == self.blank);
            cells.next().map(|it| it.0).filter(|_| cells.next().is_none())
        };
        let (blank, before) = (blank_in(codes)?, blank_in(parent)?);
        let blank_before = if before == blank { NO_CELL } else { before };
        let (history, slack) = (blank.into(), [moves_left; SUMS]);
        let mut state =
            State { moves_left, slack, blank, blank_before, history, ..State::default() };
        state.codes.iter_mut().zip(&self.slots).for_each(|(it, &slot)| *it = codes[slot] as u8);
        for (number, (sum, probe)) in probes(&self.lookups).enumerate() {
            let index = field(probe, self.lookups.keys[probe.key].of(|slot| codes[slot]))?;
            let entry = self.lookups.tables[probe.table].bytes().0[index as usize];
            (state.indices[number], state.entries[number]) = (index, entry);
            state.slack[sum] -= i16::from(entry);
        }
        Some(state)
    }

    /// The states on the way to one whose estimate is zero, if that is a goal.
    fn solution(&self, root: &[u64], blanks: impl Iterator<Item = u8>) -> Option<Path> {
        let blanks = Vec::from_iter(blanks.map(|it| self.slots[usize::from(it)]));
        let (mut codes, mut path) = (root.to_vec(), Path::default());
        for (made, pair) in (1..).zip(blanks.windows(2).rev()) {
            codes.swap(pair[0], pair[1]);
            path.push(&self.layout.pack_codes(codes.iter().copied()), made * self.cost);
        }
        self.goal.iter().all(|&(slot, code)| codes[slot] == code).then_some(path)
    }
}

fn field(probe: &Probe, key: u64) -> Option<u32> {
    let Address::Field { shift, bits: bits @ ..=32 } = probe.address else { return None };
    Some((key >> shift & ((1 << bits) - 1)) as u32)
}

/// `None` unless the tables count moves in bytes, and each piece is in at most one table of each sum.
fn shares(
    lookups: &Lookups,
    slots: &[usize],
    (blank, cost): (u64, u64),
) -> Option<[[Share; SUMS]; MOST_CELLS]> {
    let unfollowed = Share { probe: MOST_PROBES as u8 - 1, by_cell: [0; MOST_CELLS] };
    let mut shares = [[unfollowed; SUMS]; MOST_CELLS];
    for (number, (sum, probe)) in (0..).zip(probes(lookups)) {
        let counts_moves = probe.scale.unit == cost && lookups.tables[probe.table].bytes().1 == 1;
        if !counts_moves || probe.scale.has_dead_ends || sum >= SUMS || number >= unfollowed.probe {
            return None;
        }
        for (slot, weight) in &lookups.keys[probe.key].weights {
            let (Weight::ByCode(weights), Ok(cell)) = (weight, slots.binary_search(slot)) else {
                return None;
            };
            for (code, &weight) in weights.iter().enumerate() {
                let (share, added) = (&mut shares.get_mut(code)?[sum], field(probe, weight)?);
                if added > 0 {
                    let is_free = [number, unfollowed.probe].contains(&share.probe);
                    share.probe = (is_free && code as u64 != blank).then_some(number)?;
                    share.by_cell[cell] = added;
                }
            }
        }
    }
    Some(shares)
}

impl SubtreeSearch for SlidingSearch {
    fn search(&self, DepthFirst { parent, state, left, look, .. }: DepthFirst) -> Option<Searched> {
        let (codes, moves) = (self.layout.codes(state), i16::try_from(left / self.cost).ok()?);
        let root = self.root(&codes, &self.layout.codes(parent), moves)?;
        let tables = probes(&self.lookups).map(|it| self.lookups.tables[it.1.table].bytes().0);
        let mut walk = Walk::new(&self.board, tables, root);
        let (mut expanded, mut generated, mut allowance, mut path) = (0, 0, 0, None);
        while !walk.is_over() {
            if allowance == 0 {
                allowance = look(expanded, generated);
            }
            let taken = walk.take(allowance.min(AT_ONCE as u64) as usize);
            let mut solved = walk.parents().iter().filter(|it| it.slack == [it.moves_left; SUMS]);
            path = solved.find_map(|it| self.solution(&codes, walk.blanks_back_from(it)));
            if taken == 0 || path.is_some() {
                break;
            }
            (expanded, generated) = (expanded + taken, generated + walk.expand());
            allowance -= taken;
        }
        let excess = |moves| u64::from(moves) * self.cost - left % self.cost;
        let least_excess = walk.least_excess().map_or(u64::MAX, excess);
        Some(Searched { expanded, generated, least_excess, met_dead_end: false, path })
    }
}
