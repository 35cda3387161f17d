//! Searches a subtree of a sliding puzzle whose tables are too large for the processor's cache. It
//! reads them for the successors of many states at once, so that the waits overlap.

use std::sync::Arc;

use super::Heuristic;
use super::lookups::{Address, Lookups, Probe, Weight};
use crate::analysis::move_pruning::Automaton;
use crate::search::pages::prefetch;
use crate::search::space::{DepthFirst, Path, Searched, SubtreeSearch};
use crate::task::effects::Effect;
use crate::task::layout::Layout;
use crate::task::term::{Node, Term, Terms};
use crate::task::{Goal, Pins, Task};

/// Of the board, and of the codes in it.
const MOST_CELLS: usize = 32;
/// The last is for the pieces that no table follows.
const MOST_PROBES: usize = 12;
/// The estimate is the greater of so many sums: the position's, and its mirror image's.
const SUMS: usize = 2;
/// The states that are expanded together.
const AT_ONCE: usize = 32;
const MOST_SOURCES: usize = 4;
const NO_CELL: u8 = u8::MAX;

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
    /// For each cell of the blank, the cells from which a piece may move there. The first move's comes
    /// last, and so is the first to be taken from the stack.
    sources: Vec<[u8; MOST_SOURCES]>,
    /// For each code and sum.
    shares: Box<[[Share; SUMS]; MOST_CELLS]>,
}

/// The probe that follows a piece, and what the piece adds to that probe's index in each cell.
#[derive(Clone, Copy)]
struct Share {
    probe: u8,
    by_cell: [u32; MOST_CELLS],
}

#[derive(Clone, Copy, Default)]
struct State {
    codes: [u8; MOST_CELLS],
    /// For each probe, where it reads and what it finds there.
    indices: [u32; MOST_PROBES],
    entries: [u8; MOST_PROBES],
    sums: [u16; SUMS],
    moves_left: u16,
    blank: u8,
    blank_before: u8,
    /// Its place in the trail.
    step: u32,
}

/// How a successor differs from its parent, for each sum.
#[derive(Clone, Copy, Default)]
struct Successor {
    parent: u8,
    from: u8,
    /// Its parent's.
    moves_left: u16,
    probes: [u8; SUMS],
    entries: [u8; SUMS],
    indices: [u32; SUMS],
    sums: [u16; SUMS],
}

struct Walk<'a> {
    search: &'a SlidingSearch,
    tables: [&'a [u8]; MOST_PROBES],
    stack: Vec<State>,
    /// For each state on the stack and each that led to one: the step before, and the blank's cell.
    trail: Vec<(u32, u8)>,
    parents: Vec<State>,
    successors: [Successor; AT_ONCE * MOST_SOURCES],
    least_excess: u16,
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
        let mut sources = vec![[NO_CELL; MOST_SOURCES]; slots.len()];
        for effect in &effects {
            let swapped = swap(&mut task.terms, effect, blank)?;
            let [to, from] = swapped.map(|slot| slots.partition_point(|&it| it < slot));
            *sources[to].iter_mut().rfind(|it| **it == NO_CELL)? = from as u8;
        }
        let (shares, goal) =
            (shares(&lookups, &slots, (blank, cost))?, Goal::of(&mut task).pins()?);
        let layout = layout.clone();
        Some(SlidingSearch { lookups, layout, goal, slots, blank, cost, sources, shares })
    }

    /// `None` unless it has just one blank.
    fn root(&self, codes: &[u64], parent: &[u64], moves_left: u16) -> Option<State> {
        let blank_in = |codes: &[u64]| {
            let mut cells = (0..).zip(&self.slots).filter(|it| codes[*it.1] == self.blank);
            cells.next().map(|it| it.0).filter(|_| cells.next().is_none())
        };
        let (blank, before) = (blank_in(codes)?, blank_in(parent)?);
        let blank_before = if before == blank { NO_CELL } else { before };
        let mut state = State { moves_left, blank, blank_before, ..State::default() };
        state.codes.iter_mut().zip(&self.slots).for_each(|(it, &slot)| *it = codes[slot] as u8);
        for (number, (sum, probe)) in probes(&self.lookups).enumerate() {
            let index = field(probe, self.lookups.keys[probe.key].of(|slot| codes[slot]))?;
            let entry = self.lookups.tables[probe.table].bytes().0[index as usize];
            (state.indices[number], state.entries[number]) = (index, entry);
            state.sums[sum] += u16::from(entry);
        }
        Some(state)
    }

    /// The states on the way to one whose estimate is zero, if that is a goal.
    fn solution(&self, root: &[u64], trail: &[(u32, u8)], last: &State) -> Option<Path> {
        let steps =
            std::iter::successors(Some(last.step), |&it| (it > 0).then(|| trail[it as usize].0));
        let blanks = Vec::from_iter(steps.map(|it| self.slots[usize::from(trail[it as usize].1)]));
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
) -> Option<Box<[[Share; SUMS]; MOST_CELLS]>> {
    let unfollowed = Share { probe: MOST_PROBES as u8 - 1, by_cell: [0; MOST_CELLS] };
    let mut shares = Box::new([[unfollowed; SUMS]; MOST_CELLS]);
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
        let (codes, moves) = (self.layout.codes(state), u16::try_from(left / self.cost).ok()?);
        let root = self.root(&codes, &self.layout.codes(parent), moves)?;
        let mut walk = Walk::new(self, root);
        let (mut expanded, mut generated, mut allowance, mut path) = (0, 0, 0, None);
        while !walk.stack.is_empty() {
            if allowance == 0 {
                allowance = look(expanded, generated);
            }
            let taken = walk.take(allowance.min(AT_ONCE as u64) as usize);
            let mut solved = walk.parents.iter().filter(|it| it.sums == [0; SUMS]);
            path = solved.find_map(|it| self.solution(&codes, &walk.trail, it));
            if taken == 0 || path.is_some() {
                break;
            }
            let successors = walk.list_moves();
            walk.ask_for_entries(successors);
            let kept = walk.cut_off(successors);
            walk.push(kept);
            (expanded, generated) = (expanded + taken, generated + successors as u64);
            allowance -= taken;
        }
        let least_excess = match walk.least_excess {
            u16::MAX => u64::MAX,
            moves => u64::from(moves) * self.cost - left % self.cost,
        };
        Some(Searched { expanded, generated, least_excess, met_dead_end: false, path })
    }
}

/// Each stage is a loop of its own over all successors, so that it has no branch to mispredict.
impl<'a> Walk<'a> {
    fn new(search: &'a SlidingSearch, root: State) -> Self {
        let mut tables: [&[u8]; MOST_PROBES] = [&[0]; MOST_PROBES];
        for (table, (_, probe)) in tables.iter_mut().zip(probes(&search.lookups)) {
            *table = search.lookups.tables[probe.table].bytes().0;
        }
        let (mut stack, mut trail) = (Vec::with_capacity(8 * AT_ONCE), Vec::with_capacity(1024));
        stack.push(root);
        trail.push((0, root.blank));
        let (parents, successors) = (Vec::with_capacity(AT_ONCE), [Successor::default(); _]);
        Walk { search, tables, stack, trail, parents, successors, least_excess: u16::MAX }
    }

    fn take(&mut self, most: usize) -> u64 {
        self.trail.truncate(self.stack.last().map_or(0, |top| top.step as usize + 1));
        let rest = self.stack.len().saturating_sub(most);
        self.parents.clear();
        self.parents.extend_from_slice(&self.stack[rest..]);
        self.stack.truncate(rest);
        self.parents.len() as u64
    }

    fn list_moves(&mut self) -> usize {
        let mut count = 0;
        for (parent, state) in (0..).zip(&self.parents) {
            for &from in &self.search.sources[usize::from(state.blank)] {
                (self.successors[count].parent, self.successors[count].from) = (parent, from);
                count += usize::from((from != NO_CELL) & (from != state.blank_before));
            }
        }
        count
    }

    fn ask_for_entries(&mut self, count: usize) {
        for next in &mut self.successors[..count] {
            let parent = &self.parents[usize::from(next.parent)];
            let (from, to) = (usize::from(next.from), usize::from(parent.blank));
            for (sum, share) in
                self.search.shares[usize::from(parent.codes[from])].iter().enumerate()
            {
                let probe = usize::from(share.probe);
                let index = parent.indices[probe] - share.by_cell[from] + share.by_cell[to];
                prefetch(&self.tables[probe][index as usize]);
                (next.probes[sum], next.indices[sum]) = (share.probe, index);
                next.sums[sum] = parent.sums[sum] - u16::from(parent.entries[probe]);
            }
            next.moves_left = parent.moves_left;
        }
    }

    /// Moves those that may reach a goal in time to the front, and counts them.
    fn cut_off(&mut self, count: usize) -> usize {
        let (mut kept, mut least_excess) = (0, self.least_excess);
        for nth in 0..count {
            let mut next = self.successors[nth];
            for sum in 0..SUMS {
                next.entries[sum] =
                    self.tables[usize::from(next.probes[sum])][next.indices[sum] as usize];
                next.sums[sum] += u16::from(next.entries[sum]);
            }
            let excess = (1 + next.sums[0].max(next.sums[1])).saturating_sub(next.moves_left);
            least_excess = least_excess.min(if excess == 0 { u16::MAX } else { excess });
            self.successors[kept] = next;
            kept += usize::from(excess == 0);
        }
        self.least_excess = least_excess;
        kept
    }

    fn push(&mut self, count: usize) {
        for next in &self.successors[..count] {
            let parent = &self.parents[usize::from(next.parent)];
            let state = self.stack.push_mut(*parent);
            state.codes[usize::from(parent.blank)] = parent.codes[usize::from(next.from)];
            for sum in 0..SUMS {
                let probe = usize::from(next.probes[sum]);
                (state.indices[probe], state.entries[probe]) =
                    (next.indices[sum], next.entries[sum]);
            }
            (state.sums, state.moves_left) = (next.sums, next.moves_left - 1);
            (state.blank, state.blank_before) = (next.from, parent.blank);
            state.step = self.trail.len() as u32;
            self.trail.push((parent.step, next.from));
        }
    }
}
