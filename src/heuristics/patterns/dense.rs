//! Tables with an entry for every filling of some slots. They are built backwards from the goal and
//! hold no moves, so they can be a hundred times larger than explicit ones.

use std::collections::BTreeMap;
use std::sync::atomic::AtomicU16;
use std::sync::atomic::Ordering::Relaxed;

use smallvec::SmallVec;

use super::explicit::is_dense;
use super::parts::{Part, Parts};
use super::ranking::{Images, Ranking};
use crate::backend::{Program, Runner};
use crate::heuristics::builder::Builder;
use crate::heuristics::lookups::{
    Address, Key, Lookups, Probe, Scale, Weight, common_divisor, narrow,
};
use crate::search::Status;
use crate::search::memory::{Budget, OutOfMemory};
use crate::search::pages::{Pages, prefetch};
use crate::search::space::{DEAD_END, FORBIDDEN, Space, Successors};
use crate::search::threads::map_on_threads;
use crate::task::abstraction::abstracted;
use crate::task::layout::Layout;
use crate::task::reverse::reversed;
use crate::task::table::{Large, Table};
use crate::task::term::Term;
use crate::task::{Fallible, Task};

/// What an entry takes while its table is built.
pub const ENTRY_BYTES: u64 = 3;
/// Reversing more takes longer than a search can be kept waiting.
const MOST_MOVES: usize = 512;
const UNREACHED: u16 = u16::MAX;
/// The dearest move, in units of the costs' common divisor.
const MOST_UNITS: u64 = 255;
/// The states that a thread expands at a time, and that all do before their finds are entered.
const CHUNK: usize = 1 << 12;
const SLAB: usize = 1 << 18;

/// A pattern's smaller puzzle, with its moves reversed.
pub struct Dense {
    task: Task,
    /// Each slot that is kept, with what one more in its code adds to the index.
    strides: Vec<(usize, u64)>,
    pub len: u64,
    unit: u64,
    has_one_cost: bool,
}

/// Records of a distance above an index, and then a state.
type Finds = Vec<u64>;
/// By distance, the states that have yet to be expanded.
type Layers = BTreeMap<u16, Vec<u64>>;

impl Dense {
    /// `None` unless the patterns keep only slots, their distances can be added, most of their
    /// fillings can be reached, and their moves can be reversed.
    pub fn all(parts: &mut Parts, patterns: &[Vec<Part>], builder: &Builder) -> Option<Vec<Dense>> {
        let mut kept = patterns.iter().flatten().chain(&parts.context);
        if parts.effects.len() > MOST_MOVES || !kept.all(|part| matches!(part, Part::Slot(_))) {
            return None;
        }
        let effects = parts.charged_effects(patterns).filter(|_| is_dense(parts, builder))?;
        let dense = |(pattern, effects): (&Vec<Part>, Vec<_>)| {
            let task = abstracted(parts.task.clone(), &effects, &parts.views(pattern)).ok()?;
            Dense::new(reversed(task).ok()?)
        };
        patterns.iter().zip(effects).map(dense).collect()
    }

    fn new(task: Task) -> Option<Dense> {
        let costs =
            task.operators.iter().map(|it| Some(task.terms.constant(it.cost.value)? as u64));
        let costs: Vec<_> = costs.collect::<Option<_>>()?;
        let unit = common_divisor(costs.iter().copied());
        let (mut strides, mut len) = (Vec::new(), 1u64);
        for slot in (0..task.start.len()).filter(|&slot| !task.is_frozen[slot]) {
            strides.push((slot, len));
            len =
                len.checked_mul(task.owner(slot).code_count).filter(|&it| it <= u32::MAX.into())?;
        }
        costs.iter().all(|cost| cost / unit <= MOST_UNITS).then_some(Dense {
            task,
            strides,
            len,
            unit,
            has_one_cost: costs.iter().all(|&it| it == costs[0]),
        })
    }

    /// In bytes if the distances are short enough, as they nearly always are.
    fn narrowed(&self, distances: &[u16]) -> Result<(Table, Scale), OutOfMemory> {
        let past_furthest = distances.iter().map(|it| it.wrapping_add(1)).max().unwrap_or(0);
        if past_furthest > u8::MAX.into() || self.unit > u32::MAX.into() {
            let cost = |&units: &u16| match units {
                UNREACHED => DEAD_END,
                _ => self.unit.saturating_mul(units.into()).min(DEAD_END - 1),
            };
            return narrow(distances.len(), distances.iter().map(cost).enumerate());
        }
        let mut table = Large::zeroed(distances.len(), 1)?;
        table.bytes.iter_mut().zip(distances).for_each(|(entry, &units)| *entry = units as u8);
        let has_dead_ends = distances.contains(&UNREACHED);
        Ok((table.into(), Scale { unit: self.unit, has_dead_ends }))
    }

    /// Every filling that agrees with the codes that the goal names.
    fn goal_candidates(&self, layout: &Layout) -> impl Iterator<Item = Vec<u64>> {
        let (goal, mut codes) = (self.task.goal_codes(), self.task.start.clone());
        let choices = |&(slot, _): &(usize, u64)| {
            let allowed = |code: &u64| goal[slot].is_none_or(|it| it == *code);
            (slot, Vec::from_iter(self.task.owner(slot).codes().filter(allowed)))
        };
        let choices: Vec<_> = self.strides.iter().map(choices).collect();
        (0..choices.iter().map(|it| it.1.len()).product()).map(move |mut digits: usize| {
            for (slot, allowed) in &choices {
                (digits, codes[*slot]) = (digits / allowed.len(), allowed[digits % allowed.len()]);
            }
            layout.pack_codes(codes.iter().copied())
        })
    }

    /// Dijkstra's algorithm, with a list of states for each distance. A state's images get its
    /// distance, and are not expanded. `None` if the rules bail out.
    fn distances(&self, builder: &Builder) -> Result<Option<Pages<u16>>, Status> {
        let layout = self.task.layout(Fallible::safe(Term::ZERO));
        let (ranking, width) = (Ranking::new(&layout, &self.strides), layout.width());
        let images = (self.len >= builder.resources.schedule.entries_for_symmetry)
            .then(|| Images::new(&self.task, &layout, &self.strides, builder.resources.schedule))
            .flatten()
            .unwrap_or_default();
        builder.expect(self.len / (1 + images.count as u64));
        let program = Program::blind(self.task.clone(), layout, builder.resources.jit);
        let mut budget = Budget::new(builder.resources.stop.limits.memory);
        budget.claim((self.len * ENTRY_BYTES) as usize)?;
        let mut table = Pages::<u16>::zeroed(self.len as usize)?.with_huge_pages();
        let sweep =
            Sweep { dense: self, program: &program, ranking, images, table: table.atomic() };
        // Touching fresh pages is slow enough to be worth sharing.
        let parts = Vec::from_iter(sweep.table.chunks(1 << 22));
        let clear = |part: &&[AtomicU16]| part.iter().for_each(|it| it.store(UNREACHED, Relaxed));
        map_on_threads(builder.resources.threads, &parts, clear)?;

        let (mut layers, mut space) = (Layers::new(), Runner::derived(&program));
        let mut candidates = self.goal_candidates(&program.layout).peekable();
        while candidates.peek().is_some() {
            let mut finds = Finds::new();
            for state in candidates.by_ref().take(CHUNK) {
                let (Ok(is_goal), Ok(estimate)) = (space.is_goal(&state), space.estimate(&state))
                else {
                    return Ok(None);
                };
                if is_goal && estimate != FORBIDDEN {
                    finds.extend([sweep.ranking.of(&state).into()].into_iter().chain(state));
                }
            }
            sweep.enter(&finds, &mut layers);
            builder.advance(0)?;
        }
        while let Some((distance, layer)) = layers.pop_first() {
            for slab in layer.chunks(SLAB * width) {
                let chunks: Vec<_> = slab.chunks(CHUNK * width).collect();
                let expand = |states: &&[u64]| sweep.predecessors(states, distance);
                for found in map_on_threads(builder.resources.threads, &chunks, expand)? {
                    let Some(found) = found else { return Ok(None) };
                    for (further, states) in found {
                        let layer = layers.entry(further).or_default();
                        layer.try_reserve(states.len()).map_err(OutOfMemory::from)?;
                        layer.extend(states);
                    }
                }
                budget.hold_elsewhere(layers.values().map(|it| 8 * it.capacity() as u64).sum())?;
                builder.has_held(budget.peak());
                builder.advance((slab.len() / width) as u64)?;
            }
        }
        Ok(Some(table))
    }
}

/// What the threads that build a table share.
struct Sweep<'a> {
    dense: &'a Dense,
    program: &'a Program,
    ranking: Ranking,
    images: Images,
    table: &'a [AtomicU16],
}

impl Sweep<'_> {
    /// Enters those that the `states`, which are at this `distance`, bring nearer than the table says.
    fn predecessors(&self, states: &[u64], distance: u16) -> Option<Layers> {
        const AT_ONCE: usize = 32;
        let Sweep { dense: Dense { task, unit, .. }, program, table, .. } = *self;
        let (mut space, mut successors) = (Runner::derived(program), Successors::default());
        let (width, avoids) = (program.layout.width(), task.avoid.value != Term::FALSE);
        let (mut found, mut waiting) = (Layers::new(), Finds::new());
        for some in states.chunks(AT_ONCE * width) {
            waiting.clear();
            for state in some.chunks_exact(width) {
                space.expand(state, 0, &mut successors).ok()?;
                for (cost, _, earlier) in successors.records(width) {
                    if avoids && space.estimate(earlier).ok()? == FORBIDDEN {
                        continue;
                    }
                    let units = if *unit == 1 { cost } else { cost / unit };
                    let (index, further) = (self.ranking.of(earlier), u64::from(distance) + units);
                    prefetch(&table[index as usize]);
                    waiting.push(further.min(u64::from(UNREACHED - 1)) << 32 | u64::from(index));
                    earlier.iter().for_each(|&word| waiting.push(word));
                }
            }
            self.enter(&waiting, &mut found);
        }
        Some(found)
    }

    /// Lowers the entries of the finds and of their images, and adds the states that it has lowered
    /// to their `layers`. Two images that are found together may both be added, which does no harm.
    fn enter(&self, finds: &[u64], layers: &mut Layers) {
        let lower = |index: u32, distance: u16| {
            let entry = &self.table[index as usize];
            distance < entry.load(Relaxed) && distance < entry.fetch_min(distance, Relaxed)
        };
        let mut images = SmallVec::<[(u32, u16); 256]>::new();
        for record in finds.chunks_exact(1 + self.program.layout.width()) {
            let (distance, state) = ((record[0] >> 32) as u16, &record[1..]);
            if lower(record[0] as u32, distance) {
                for index in self.images.of(state) {
                    prefetch(&self.table[index as usize]);
                    images.push((index, distance));
                }
                layers.entry(distance).or_default().extend(state);
            }
        }
        for (index, distance) in images {
            // With one cost, whatever another thread writes meanwhile is the same.
            match self.dense.has_one_cost {
                true => self.table[index as usize].store(distance, Relaxed),
                false => _ = lower(index, distance),
            }
        }
    }
}

/// The sum of the patterns' distances. `None` if the rules of one bail out.
pub fn tables(patterns: &[Dense], builder: &Builder) -> Result<Option<Lookups>, Status> {
    let (mut lookups, mut probes) = (Lookups::default(), Vec::new());
    for (key, pattern) in patterns.iter().enumerate() {
        let Some(distances) = pattern.distances(builder)? else { return Ok(None) };
        let (table, scale) = pattern.narrowed(&distances)?;
        let weights = pattern.strides.iter().map(|&(slot, stride)| (slot, Weight::Times(stride)));
        lookups.keys.push(Key { first: 0, weights: weights.collect() });
        let address = Address::Field { shift: 0, bits: u32::BITS };
        probes.push(Probe { key, address, table: lookups.add_table(table), scale });
    }
    Ok(Some(Lookups { sums: vec![probes], ..lookups }))
}
