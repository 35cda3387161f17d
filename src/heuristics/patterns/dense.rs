//! Tables with an entry for every filling of some slots. They are built backwards from the goal and
//! hold no moves, so they can be a hundred times larger than explicit ones.

use std::sync::Mutex;

use super::dense_sweep::{Costs, Layers, Sweep};
use super::explicit::is_dense;
use super::parts::{Part, Parts};
use super::ranking::{Images, Ranking};
use crate::backend::Program;
use crate::heuristics::builder::Builder;
use crate::heuristics::lookups::{
    Address, Key, Lookups, Probe, Scale, Weight, common_divisor, narrow,
};
use crate::search::Status;
use crate::search::memory::Budget;
use crate::search::pages::Pages;
use crate::search::space::DEAD_END;
use crate::search::stop::Stop;
use crate::search::threads::{lock, map_on_threads};
use crate::task::abstraction::abstracted;
use crate::task::effects::Effect;
use crate::task::layout::Layout;
use crate::task::reverse::{QUICK_ENTRIES, reversed};
use crate::task::table::{Large, Table};
use crate::task::term::Term;
use crate::task::{Fallible, Task};

/// The most that an entry takes while its table is built.
pub const ENTRY_BYTES: u64 = 3;
/// Reversing more takes longer than a search can be kept waiting.
const MOST_MOVES: usize = 512;
/// The dearest move, in units of the costs' common divisor.
const MOST_UNITS: u64 = 255;

/// A pattern's smaller puzzle, with its moves reversed.
struct Dense {
    task: Task,
    /// Each slot that is kept, with what one more in its code adds to the index.
    strides: Vec<(usize, u64)>,
    len: u64,
    costs: Costs,
}

/// Patterns whose distances can be added.
pub struct DensePatterns {
    added: Vec<Dense>,
    /// Others, of whose distances the greatest counts. They take the sum's place if they do better.
    compared: Vec<Dense>,
    /// The whole puzzle.
    task: Task,
}

impl DensePatterns {
    /// Of `length` parts each. `None` unless they keep only slots, their distances can be added, most
    /// of their fillings can be reached, and their moves can be reversed.
    pub fn of(parts: &mut Parts, length: usize, builder: &Builder) -> Option<DensePatterns> {
        let apart = parts.apart(length);
        let mut kept = apart.iter().flatten().chain(&parts.context);
        if parts.effects.len() > MOST_MOVES || !kept.all(|part| matches!(part, Part::Slot(_))) {
            return None;
        }
        let effects = parts.charged_effects(&apart).filter(|_| is_dense(parts, builder))?;
        let dense = |pattern: &[Part], effects: &[Effect]| {
            let task = abstracted(parts.task.clone(), effects, &parts.views(pattern)).ok()?;
            Dense::new(reversed(task, QUICK_ENTRIES, &Stop::default()).ok()?)
        };
        let added =
            apart.iter().zip(&effects).map(|it| dense(it.0, it.1)).collect::<Option<_>>()?;
        let has_rivals = apart.len() > 1 && parts.takes_context_along();
        let rivals = if has_rivals { parts.overlapping(length) } else { Vec::new() };
        let compared = rivals.iter().map(|it| dense(it, &parts.effects)).collect::<Option<_>>()?;
        Some(DensePatterns { added, compared, task: parts.task.clone() })
    }

    pub fn entries(&self) -> u64 {
        self.added.iter().chain(&self.compared).map(|it| it.len).sum()
    }

    /// `None` if the rules of one bail out.
    pub fn tables(&self, builder: &Builder) -> Result<Option<Lookups>, Status> {
        let both =
            [sum(&self.compared, builder)?.map(Lookups::compared), sum(&self.added, builder)?];
        let [Some(greatest), Some(sum)] = both else { return Ok(None) };
        Ok([greatest, sum].into_iter().max_by_key(|it| it.at_start(&self.task)))
    }
}

impl Dense {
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
        let most_units = costs.iter().map(|cost| cost / unit).max().unwrap_or(0);
        let are_equal = costs.iter().all(|&it| it == costs[0]);
        let costs = Costs { unit, most_units: most_units as u16, are_equal };
        (most_units <= MOST_UNITS).then_some(Dense { task, strides, len, costs })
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

    /// In bytes for as long as the distances fit, as they nearly always do. `None` if the rules bail out.
    fn table(&self, builder: &Builder) -> Result<Option<(Table, Scale)>, Status> {
        let (layout, len) = (self.task.layout(Fallible::safe(Term::ZERO)), self.len as usize);
        let images = (self.len >= builder.resources.schedule.entries_for_symmetry)
            .then(|| Images::new(&self.task, &layout, &self.strides, builder.resources.schedule))
            .flatten()
            .unwrap_or_default();
        builder.expect(self.len / (1 + images.count() as u64));
        let sweep = Sweep {
            ranking: Ranking::new(&layout, &self.strides),
            program: Program::blind(self.task.clone(), layout, builder.resources.jit),
            costs: self.costs,
            images,
            builder,
        };
        let mut budget = Budget::new(builder.resources.stop.limits.memory);
        budget.claim(len)?;
        let (mut bytes, mut layers) = (Large::zeroed(len, 1)?, Layers::new());
        // Touching fresh pages is slow enough to be worth sharing.
        let parts = Vec::from_iter(bytes.bytes.chunks_mut(1 << 22).map(Mutex::new));
        map_on_threads(builder.resources.threads, &parts, |it| lock(it).fill(u8::MAX))?;
        let entries = bytes.bytes.atomic();
        let goals = self.goal_candidates(&sweep.program.layout);
        if !sweep.begin(entries, goals, &mut layers)?
            || !sweep.go_on(entries, &mut layers, &mut budget)?
        {
            return Ok(None);
        }
        let unit = self.costs.unit;
        if layers.is_empty() && unit <= u32::MAX.into() {
            let has_dead_ends = bytes.bytes.contains(&u8::MAX);
            return Ok(Some((bytes.into(), Scale { unit, has_dead_ends })));
        }

        budget.claim(2 * len)?;
        let mut wide = Pages::<u16>::zeroed(len)?.with_huge_pages();
        let widened =
            bytes.bytes.iter().map(|&it| if it == u8::MAX { u16::MAX } else { it.into() });
        wide.iter_mut().zip(widened).for_each(|(entry, units)| *entry = units);
        drop(bytes);
        if !sweep.go_on(wide.atomic(), &mut layers, &mut budget)? {
            return Ok(None);
        }
        let cost = |&units: &u16| match units {
            u16::MAX => DEAD_END,
            _ => unit.saturating_mul(units.into()).min(DEAD_END - 1),
        };
        Ok(Some(narrow(len, wide.iter().map(cost).enumerate())?))
    }
}

fn sum(patterns: &[Dense], builder: &Builder) -> Result<Option<Lookups>, Status> {
    let (mut lookups, mut probes) = (Lookups::default(), Vec::new());
    for (key, pattern) in patterns.iter().enumerate() {
        let Some((table, scale)) = pattern.table(builder)? else { return Ok(None) };
        let weights = pattern.strides.iter().map(|&(slot, stride)| (slot, Weight::Times(stride)));
        lookups.keys.push(Key { first: 0, weights: weights.collect() });
        let address = Address::Field { shift: 0, bits: u32::BITS };
        probes.push(Probe { key, address, table: lookups.add_table(table), scale });
    }
    Ok(Some(Lookups { sums: vec![probes], ..lookups }))
}
