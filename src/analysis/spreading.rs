//! Slots that change only once a region has spread to their cell, as paint, fire or water does.
//!
//! The region is what `reachable` gives from a fixed cell, over those that are *open*. Whether a cell is
//! open may depend on its own slot, and on one that all cells share, such as the colour of the first.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use foldhash::HashMap;

use crate::task::kernel::Kernel;
use crate::task::term::{Node, Term, Terms};
use crate::task::unpacked::{Source, Unpacked, bits_of};
use crate::task::{Board, Rewriter, Substitution, Task};

pub const MOST_CELLS: usize = 384;
/// Of ways, of goal boards, and of a slot's codes.
const MOST: usize = 64;

pub struct Spreading {
    /// For each cell, those that it spreads to.
    pub neighbours: Vec<Vec<usize>>,
    pub origin: usize,
    /// The least that a move costs which writes in a region.
    pub cost: u64,
    /// A *way* to spread is a region, for one code of the shared slot. Here is that code, if the slot
    /// cannot change before the first step.
    pub ways: Vec<Option<(Source, u64)>>,
    /// Every goal state matches one of so many boards.
    pub board_count: usize,
    pub cells: Vec<Cell>,
}

pub struct Cell {
    pub source: Option<Source>,
    /// One entry, if it has no slot.
    pub by_code: Vec<Content>,
}

/// What follows from the code in a cell's slot.
#[derive(Clone, Copy, Default)]
pub struct Content {
    /// A bit for each way for which it is open, and for each goal board that it matches.
    pub ways: u64,
    pub boards: u64,
    /// Whether a move may change it outside any region.
    pub is_unstable: bool,
}

/// A call that floods, and whether each cell is open to it.
struct Region {
    call: Term,
    kernel: Arc<Kernel>,
    origin: usize,
    open: Vec<Term>,
}

/// A slot that belongs to one cell, and the codes that moves may change outside any region.
struct Owned {
    cell: usize,
    unstable: BTreeSet<usize>,
}

fn regions(task: &mut Task) -> Option<Vec<Region>> {
    let terms = &mut task.terms;
    let written = task.operators.iter().flat_map(|it| &it.stores).flat_map(|it| [it.when, it.code]);
    let mut regions = Vec::new();
    for call in terms.cone(written, |it| matches!(terms.node(it), Node::Call(_))) {
        let Node::Call(index) = terms.node(call) else { continue };
        let whole = terms.calls()[index].clone();
        let Kernel::Flood(terrain) = &*whole.kernel else { continue };
        let count = Some(terrain.cells.len()).filter(|&it| it <= MOST_CELLS)?;
        let origin = Some(terms.constant(whole.arguments[0])? as usize).filter(|&it| it < count)?;
        let mut open =
            Vec::from_iter(whole.arguments[1..].iter().flat_map(|&it| bits_of(terms, it)));
        open.truncate(count);
        regions.push(Region { call, kernel: Arc::clone(&whole.kernel), origin, open });
        if regions.len() > MOST
            || (&regions[0].kernel, regions[0].origin) != (&whole.kernel, origin)
        {
            return None;
        }
    }
    Some(regions).filter(|it| !it.is_empty())
}

/// The terms that ask whether a cell is in a region, each with the region and the cell.
fn memberships(terms: &mut Terms, regions: &[Region]) -> HashMap<Term, (usize, usize)> {
    let mut tests = HashMap::default();
    for (number, region) in regions.iter().enumerate() {
        for cell in 0..region.open.len() {
            let word = terms.intern(Node::Outcome(region.call, 1 + cell / 64));
            let place = terms.int(cell as i64 % 64);
            tests.insert(terms.bit(word, place), (number, cell));
        }
    }
    tests
}

/// A term's value for each code of a slot, unless it reads anything else.
fn by_code(terms: &mut Terms, term: Term, slot: Option<usize>) -> Option<Vec<i64>> {
    let is_local = terms.slots_read(term)?.into_iter().all(|it| Some(it) == slot);
    match slot {
        Some(slot) => is_local.then(|| terms.by_code(term, slot)),
        None => Some(vec![terms.constant(term)?]),
    }
}

/// By slot, and with the least cost of a move that writes in a region.
fn owned_slots(task: &mut Task, regions: &[Region]) -> Option<(BTreeMap<usize, Owned>, u64)> {
    let (effects, tests) = (task.effects().ok()?, memberships(&mut task.terms, regions));
    let (mut outside, terms) = (Substitution::default(), &mut task.terms);
    tests.keys().for_each(|&test| outside.insert(test, Term::FALSE));
    let (mut cells, mut unstable) = (BTreeMap::new(), BTreeMap::new());
    let (mut others, mut cost) = (BTreeSet::new(), u64::MAX);
    for effect in effects {
        let mut used = None;
        for (slot, code) in effect.writes {
            let parts = terms.cone([code], |it| tests.contains_key(&it));
            for &(region, cell) in parts.iter().filter_map(|it| tests.get(it)) {
                // One move must be one step of one way.
                if *used.get_or_insert(region) != region {
                    return None;
                }
                if *cells.entry(slot).or_insert(cell) != cell {
                    others.insert(slot);
                }
                cost = cost.min(terms.bounds(effect.cost).low.max(0) as u64);
            }
            let is_small = terms.extents[terms.owner(slot)].code_count <= MOST as u64;
            let code = outside.rewrite(terms, code);
            let Some(after) = is_small.then(|| by_code(terms, code, Some(slot))).flatten() else {
                others.insert(slot);
                continue;
            };
            let changed = (0..after.len()).filter(|&it| after[it] != it as i64);
            unstable.entry(slot).or_insert_with(BTreeSet::new).extend(changed);
        }
    }
    cells.retain(|slot, _| !others.contains(slot));
    let owned = cells.into_iter().map(|(slot, cell)| {
        (slot, Owned { cell, unstable: unstable.remove(&slot).unwrap_or_default() })
    });
    Some((owned.collect(), cost))
}

/// For each way of a region, the code that it needs in the shared slot, if there is one.
fn ways(
    terms: &Terms,
    region: &Region,
    own: &[Option<usize>],
) -> Option<Vec<Option<(usize, u64)>>> {
    let mut shared = BTreeSet::new();
    for (&is_open, &own) in region.open.iter().zip(own) {
        shared.extend(terms.slots_read(is_open)?.into_iter().filter(|&it| Some(it) != own));
    }
    let Some(slot) = shared.pop_first() else { return Some(vec![None]) };
    let count = terms.extents[terms.owner(slot)].code_count;
    (shared.is_empty() && count <= MOST as u64)
        .then(|| (0..count).map(|code| Some((slot, code))).collect())
}

impl Spreading {
    pub fn of(Unpacked { task, sources }: &Unpacked) -> Option<Spreading> {
        task.terms.calls().iter().find(|it| matches!(*it.kernel, Kernel::Flood(_)))?;
        let task = &mut task.clone();
        let regions = regions(task)?;
        let (owned, cost) = owned_slots(task, &regions).filter(|it| !it.0.is_empty())?;
        let boards = task.goal_boards().filter(|it| it.len() <= MOST)?;
        let mut own = vec![None; regions[0].open.len()];
        owned.iter().for_each(|(&slot, it)| _ = own[it.cell].get_or_insert(slot));
        let cell = |&slot: &Option<usize>| {
            let content = |code: u64| {
                let matches =
                    |board: &Board| slot.and_then(|it| board[it]).is_none_or(|it| it == code);
                let boards = (0..boards.len()).filter(|&it| matches(&boards[it])).map(|it| 1 << it);
                let is_unstable =
                    slot.is_some_and(|it| owned[&it].unstable.contains(&(code as usize)));
                Content { ways: 0, boards: boards.sum(), is_unstable }
            };
            let codes = 0..slot.map_or(1, |it| task.owner(it).code_count);
            Cell { source: slot.map(|it| sources[it]), by_code: codes.map(content).collect() }
        };
        let (mut cells, mut all_ways) = (Vec::from_iter(own.iter().map(cell)), Vec::new());
        let terms = &mut task.terms;
        for region in &regions {
            for pin in ways(terms, region, &own)? {
                let bit = 1u64.checked_shl(all_ways.len() as u32)?;
                let mut pinned = Substitution::of_pins(terms, pin.as_slice());
                for ((cell, &slot), &is_open) in cells.iter_mut().zip(&own).zip(&region.open) {
                    let is_open = pinned.rewrite(terms, is_open);
                    for (content, is_open) in
                        cell.by_code.iter_mut().zip(by_code(terms, is_open, slot)?)
                    {
                        content.ways |= if is_open == 0 { 0 } else { bit };
                    }
                }
                let is_stable = |slot| owned.get(&slot).is_some_and(|it| it.unstable.is_empty());
                all_ways.push(
                    pin.filter(|it| is_stable(it.0)).map(|(slot, code)| (sources[slot], code)),
                );
            }
        }
        let Region { kernel, origin, .. } = regions.into_iter().next()?;
        let Kernel::Flood(terrain) = &*kernel else { return None };
        let neighbours =
            (0..cells.len()).map(|it| terrain.graph.neighbours(it).collect()).collect();
        Some(Spreading {
            neighbours,
            origin,
            cost,
            ways: all_ways,
            board_count: boards.len(),
            cells,
        })
    }
}
