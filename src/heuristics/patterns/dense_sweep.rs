//! Fills a dense table by Dijkstra's algorithm, with a list of states for each distance. A state's
//! images get its distance, and are not expanded.

use std::collections::BTreeMap;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU8, AtomicU16};

use super::ranking::{Images, Ranking};
use crate::backend::{Program, Runner};
use crate::heuristics::builder::Builder;
use crate::search::Status;
use crate::search::memory::{Budget, OutOfMemory};
use crate::search::pages::prefetch;
use crate::search::space::{Space, Successors};
use crate::search::threads::map_on_threads;

/// The states that a thread expands at a time, and that all do before their finds are entered.
const CHUNK: usize = 1 << 12;
const SLAB: usize = 1 << 18;
/// The states whose predecessors wait for memory together.
const AT_ONCE: usize = 32;
/// Greater distances are entered as this.
const FURTHEST: u16 = u16::MAX - 1;

/// By distance, the states that have yet to be expanded.
pub type Layers = BTreeMap<u16, Vec<u64>>;

/// Of the moves.
#[derive(Clone, Copy)]
pub struct Costs {
    /// Their common divisor, in which distances are counted.
    pub unit: u64,
    pub most_units: u16,
    pub are_equal: bool,
}

/// A distance that threads share.
pub trait Entry: Sync {
    const UNREACHED: u16;

    fn get(&self) -> u16;

    fn set(&self, distance: u16);

    /// Gives what it was before.
    fn lower_to(&self, distance: u16) -> u16;
}

macro_rules! entry {
    ($atomic:ty, $plain:ty) => {
        impl Entry for $atomic {
            const UNREACHED: u16 = <$plain>::MAX as u16;

            fn get(&self) -> u16 {
                self.load(Relaxed).into()
            }

            fn set(&self, distance: u16) {
                self.store(distance as $plain, Relaxed);
            }

            fn lower_to(&self, distance: u16) -> u16 {
                self.fetch_min(distance as $plain, Relaxed).into()
            }
        }
    };
}

entry!(AtomicU8, u8);
entry!(AtomicU16, u16);

/// What the threads that build a table share. Its methods say whether the rules got by without bailing out.
pub struct Sweep<'a> {
    /// With the moves reversed.
    pub program: Program,
    pub ranking: Ranking,
    pub images: Images,
    pub costs: Costs,
    pub builder: &'a Builder<'a>,
}

/// States that may be nearer than the table says.
#[derive(Default)]
struct Finds {
    /// For each, its index and its distance.
    entries: Vec<(u32, u16)>,
    states: Vec<u64>,
    /// Room for the same of their images.
    images: Vec<(u32, u16)>,
}

impl Sweep<'_> {
    /// Enters those of the `candidates` that are goals, in a table where nothing has been reached.
    pub fn begin<E: Entry>(
        &self,
        table: &[E],
        candidates: impl Iterator<Item = Vec<u64>>,
        layers: &mut Layers,
    ) -> Result<bool, Status> {
        let (mut space, mut finds) = (Runner::derived(&self.program), Finds::default());
        for (nth, state) in candidates.enumerate() {
            match (space.is_goal(&state), space.is_forbidden(&state)) {
                (Ok(true), Ok(false)) => self.note(table, &state, 0, &mut finds),
                (Ok(_), Ok(_)) => {}
                _ => return Ok(false),
            }
            if nth % CHUNK == 0 {
                self.enter(table, &mut finds, layers);
                self.builder.advance(0)?;
            }
        }
        self.enter(table, &mut finds, layers);
        Ok(true)
    }

    /// Expands the layers, until none is left or the next distances might not fit the entries.
    pub fn go_on<E: Entry>(
        &self,
        table: &[E],
        layers: &mut Layers,
        budget: &mut Budget,
    ) -> Result<bool, Status> {
        let (width, builder) = (self.program.layout.width(), self.builder);
        while let Some(first) = layers.first_entry()
            && first.key().saturating_add(self.costs.most_units).min(FURTHEST) < E::UNREACHED
        {
            let (distance, layer) = first.remove_entry();
            for slab in layer.chunks(SLAB * width) {
                let chunks: Vec<_> = slab.chunks(CHUNK * width).collect();
                let expand = |states: &&[u64]| self.predecessors(table, states, distance);
                for found in map_on_threads(builder.resources.threads, &chunks, expand)? {
                    let Some(found) = found else { return Ok(false) };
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
        Ok(true)
    }

    /// Enters those that the `states`, which are at this `distance`, bring nearer than the table says.
    fn predecessors<E: Entry>(&self, table: &[E], states: &[u64], distance: u16) -> Option<Layers> {
        let (mut space, mut successors) = (Runner::derived(&self.program), Successors::default());
        let (width, unit) = (self.program.layout.width(), self.costs.unit);
        let (mut found, mut finds) = (Layers::new(), Finds::default());
        for some in states.chunks(AT_ONCE * width) {
            for state in some.chunks_exact(width) {
                space.expand(state, 0, &mut successors).ok()?;
                for (cost, _, earlier) in successors.records(width) {
                    if !self.program.avoids || !space.is_forbidden(earlier).ok()? {
                        let units = if unit == 1 { cost } else { cost / unit };
                        let further = distance.saturating_add(units as u16).min(FURTHEST);
                        self.note(table, earlier, further, &mut finds);
                    }
                }
            }
            self.enter(table, &mut finds, &mut found);
        }
        Some(found)
    }

    #[inline(always)]
    fn note<E: Entry>(&self, table: &[E], state: &[u64], distance: u16, finds: &mut Finds) {
        let index = self.ranking.of(state);
        prefetch(&table[index as usize]);
        finds.entries.push((index, distance));
        state.iter().for_each(|&word| finds.states.push(word));
    }

    /// Lowers the entries of the finds and of their images, and adds the states that it has lowered
    /// to their `layers`. Two images that are found together may both be added, which does no harm.
    fn enter<E: Entry>(&self, table: &[E], finds: &mut Finds, layers: &mut Layers) {
        // With one cost, whatever another thread writes meanwhile is the same.
        let lower = |(index, distance): (u32, u16)| match &table[index as usize] {
            entry if entry.get() <= distance => false,
            entry if self.costs.are_equal => {
                entry.set(distance);
                true
            }
            entry => distance < entry.lower_to(distance),
        };
        let states = finds.states.chunks_exact(self.program.layout.width());
        for (&(index, distance), state) in finds.entries.iter().zip(states) {
            if lower((index, distance)) {
                self.images.of(state, |image| {
                    prefetch(&table[image as usize]);
                    finds.images.push((image, distance));
                });
                let layer = layers.entry(distance).or_default();
                state.iter().for_each(|&word| layer.push(word));
            }
        }
        finds.images.drain(..).for_each(|it| _ = lower(it));
        finds.entries.clear();
        finds.states.clear();
    }
}
