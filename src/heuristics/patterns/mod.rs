//! Pattern databases: the true distances in smaller puzzles, which keep only part of the state.

mod addends;
mod bit_sweep;
mod cache;
mod cosets;
mod dense;
mod dense_sweep;
mod explicit;
mod groups;
mod named;
mod partitioning;
mod parts;
mod ranking;
mod sweep;

use std::hash::Hash;
use std::sync::Arc;

use xxhash_rust::xxh3::Xxh3;

use super::builder::{Builder, Report, Resources};
use super::lookups::Lookups;
use super::obstacle::{Culprit, Obstacle};
use super::sliding::Sliding;
use super::sliding_search::SlidingTables;
use super::{Derived, Heuristic, Request, zero};
use crate::search::Status;
use crate::search::limits::Abort;
use crate::source::wording::grouped;
use crate::task::operations::Binary;
use crate::task::term::Node;
use crate::task::unpacked::{Source, Unpacked};
use crate::task::{Task, TooLarge};
use addends::SplitCosts;
use cosets::Blueprint;
use dense::DensePatterns;
pub use named::{Group, Member};
use named::{pattern, sliding_groups};
use parts::{Part, Parts};

/// Raised whenever a stored table would be read differently, or built differently.
const TABLE_VERSION: u32 = 1;
/// The general builder holds every move between its states, so it stops short of the other.
const MOST_EXPLICIT: u64 = 20_000_000;

/// A table of cosets gets this many entries for the work of one state in another kind.
const ENTRIES_PER_STATE: u64 = 32;

/// The states in each table of `pattern-db`, if the file names no groups.
const PATTERN_STATES: u64 = 1_200_000;

pub fn derive(request: &Request) -> Derived {
    Plan::new(request, Patterns::Chosen(PATTERN_STATES))?.carry_out(request)
}

pub fn of_groups(request: &Request, groups: &[Group]) -> Derived {
    Plan::new(request, Patterns::Named(groups))?.carry_out(request)
}

/// Tables of up to so many `states` each, if costs are sums whose [addends] they can share out.
pub fn of_addends(request: &Request, states: u64) -> Result<Option<Arc<dyn Heuristic>>, Status> {
    let has_sum = |task: &Task| {
        let is_sum = |cost| matches!(task.terms.node(cost), Node::Binary(Binary::Add, ..));
        task.operators.iter().any(|it| is_sum(it.cost.value))
    };
    let task = request.unrolled().ok().filter(|it| has_sum(it) && !request.builder.is_dry_run);
    let Some((Ok(effects), task)) = task.map(|mut it| (it.effects(), it)) else { return Ok(None) };
    let affordable = request.builder.resources.table_bytes
        / explicit::STATE_BYTES
        / addends::MOST_PATTERNS as u64;
    let (mut parts, states) = (Parts::new(task, effects, usize::MAX), states.min(affordable));
    let Some(SplitCosts { patterns, effects }) = SplitCosts::of(&mut parts, states) else {
        return Ok(None);
    };
    let built = explicit::added(&parts, (&patterns, &effects), states, request.builder)?.ok();
    let (shares_costs, is_guarded) = (true, request.are_images);
    Ok(built.map(|(it, _)| Arc::new(Lookups { shares_costs, is_guarded, ..it }) as _))
}

#[derive(Clone, Copy)]
pub enum Patterns<'a> {
    /// Chosen so that each has up to this many states.
    Chosen(u64),
    /// The same, with every kind of table and of sum that suits the rules.
    Thorough(u64),
    Named(&'a [Group]),
}

/// How the tables will be made.
pub struct Plan {
    construction: Construction,
    fingerprint: Xxh3,
    start: Vec<u64>,
    /// Empty unless the tables are of the unpacked task.
    sources: Vec<Source>,
}

enum Construction {
    /// Groups of this size, or these groups.
    Sliding(Sliding, Result<usize, Vec<Vec<usize>>>),
    Cosets(Box<Blueprint>),
    Dense(Box<DensePatterns>),
    General {
        parts: Box<Parts>,
        states: u64,
        may_partition: bool,
        named: Option<Vec<Vec<Part>>>,
    },
}

impl Construction {
    /// Each of these adds to the `fingerprint` what it has chosen.
    fn sliding(
        task: &mut Task,
        patterns: Patterns,
        builder: &Builder,
        fingerprint: &mut Xxh3,
    ) -> Option<Construction> {
        let Resources { table_bytes, stop, .. } = builder.resources;
        let is_named = matches!(patterns, Patterns::Named(_));
        let board =
            Sliding::of(task).ok().or_else(|| Sliding::by_place(task, stop).filter(|_| !is_named));
        let board =
            board.filter(|it| it.slots.len() <= sweep::MOST_CELLS && !it.pieces.is_empty())?;
        let groups = match patterns {
            Patterns::Chosen(states) | Patterns::Thorough(states) => {
                Ok(groups::size(&board, states, *table_bytes))
            }
            Patterns::Named(named) => Err(sliding_groups(&board, named)
                .filter(|all| groups::fit(&board, all.iter().map(Vec::len), *table_bytes))?),
        };
        groups.hash(fingerprint);
        Some(Construction::Sliding(board, groups))
    }

    /// For any rules.
    fn of_parts(
        mut task: Task,
        patterns: Patterns,
        builder: &Builder,
        fingerprint: &mut Xxh3,
    ) -> Result<Construction, Abort<Obstacle>> {
        let (effects, table_bytes) = (task.effects()?, builder.resources.table_bytes);
        let affordable = MOST_EXPLICIT.min(table_bytes / explicit::STATE_BYTES / 2);
        let is_thorough = matches!(patterns, Patterns::Thorough(_));
        let (parts, states, named) = match patterns {
            // With two kinds of piece beside a blank, keeping one of them keeps everything.
            Patterns::Chosen(states) | Patterns::Thorough(states) => {
                let mut parts = Parts::new(task, effects, 4)
                    .with_carriers_as_context(states)
                    .with_companions(states);
                let length = parts.length_within(states.min(table_bytes / dense::ENTRY_BYTES));
                if is_thorough
                    && length > 0
                    && let Some(dense) = DensePatterns::of(&mut parts, length, builder)
                    && dense.entries() * dense::ENTRY_BYTES <= table_bytes
                {
                    ("dense", parts.apart(length), parts.context, parts.companions)
                        .hash(fingerprint);
                    return Ok(Construction::Dense(Box::new(dense)));
                }
                let first =
                    parts.wanted.iter().chain(&parts.others).take(1).cloned().collect::<Vec<_>>();
                if first.is_empty() || parts.size(&first) > 64.0 * states.min(affordable) as f64 {
                    return Err(no_small_part(states.min(affordable)).into());
                }
                (parts, states.min(affordable), None)
            }
            Patterns::Named(groups) => {
                let parts = Parts::new(task, effects, 0);
                let patterns = groups.iter().enumerate().map(|(at, it)| pattern(&parts, at, it));
                let patterns = patterns.collect::<Result<Vec<_>, _>>()?;
                (parts, affordable, Some(patterns))
            }
        };
        let may_partition = is_thorough && states <= PATTERN_STATES;
        (states, may_partition, &named, &parts.wanted, &parts.others, &parts.companions)
            .hash(fingerprint);
        Ok(Construction::General { parts: Box::new(parts), states, may_partition, named })
    }
}

/// A pattern can keep some members of a set, or a row with its column, only if those are slots.
fn task_for(request: &Request, patterns: Patterns) -> Result<Unpacked, TooLarge> {
    if let Patterns::Thorough(_) = patterns
        && let Ok(unpacked) = (request.analyses)()?.unpacked_from(request.start)
        && let Some(unpacked) = unpacked.for_tables()
    {
        return Ok(unpacked);
    }
    Ok(Unpacked { task: request.unrolled()?, sources: Vec::new() })
}

impl Plan {
    pub fn new(request: &Request, patterns: Patterns) -> Result<Plan, Abort<Obstacle>> {
        let Unpacked { mut task, sources } = task_for(request, patterns)?;
        let mut fingerprint = Xxh3::new();
        (env!("CARGO_PKG_VERSION"), TABLE_VERSION, &task).hash(&mut fingerprint);
        let construction = if let Some(sliding) =
            Construction::sliding(&mut task, patterns, request.builder, &mut fingerprint)
        {
            sliding
        } else if let (Patterns::Thorough(states), []) = (patterns, &sources[..])
            && let Some(blueprint) = Blueprint::of(&task, ENTRIES_PER_STATE * states, request)
        {
            blueprint.describe(&mut fingerprint);
            Construction::Cosets(Box::new(blueprint))
        } else {
            Construction::of_parts(task, patterns, request.builder, &mut fingerprint)?
        };
        Ok(Plan { construction, fingerprint, start: request.start.to_vec(), sources })
    }

    /// Whether the tables take all of `manhattan` into account.
    pub fn covers_manhattan(&self) -> bool {
        matches!(self.construction, Construction::Sliding(..))
    }

    /// The file for any start, then the one for a start that the first file's tables do not reach.
    fn entries(&self, resources: &Resources) -> Vec<cache::Entry> {
        let mut for_this_start = self.fingerprint.clone();
        self.start.hash(&mut for_this_start);
        let entries = |folder| {
            [&self.fingerprint, &for_this_start].map(|it| cache::Entry::new(folder, it.digest128()))
        };
        resources.cache.as_deref().into_iter().flat_map(entries).collect()
    }

    pub fn is_explicit(&self) -> bool {
        matches!(self.construction, Construction::General { .. })
    }

    /// The expansions that take as long as building its tables, if that can be told.
    pub fn work(&mut self) -> Option<u64> {
        match &mut self.construction {
            Construction::Cosets(blueprint) => Some(blueprint.work()),
            Construction::Dense(patterns) => Some(patterns.entries() / 40),
            Construction::General { parts, states, may_partition, .. } => {
                Some(explicit::work(parts, (*states, *may_partition)))
            }
            Construction::Sliding(..) => None,
        }
    }

    pub fn fingerprint(&self) -> u128 {
        self.fingerprint.digest128()
    }

    pub fn cached_bytes(&self, resources: &Resources) -> Option<u64> {
        self.entries(resources).first().and_then(cache::Entry::bytes)
    }

    pub fn carry_out(mut self, request: &Request) -> Derived {
        let (builder, mut vacant) = (request.builder, None);
        if builder.is_dry_run {
            return zero::derive(request);
        }
        for entry in self.entries(builder.resources) {
            let loaded = entry.load(builder.resources.threads);
            match loaded.map(|it| Lookups { sources: self.sources.clone(), ..it }) {
                Some(lookups) if lookups.covers(&self.start) => {
                    return self.with(lookups, request);
                }
                Some(_) => {}
                None => vacant = vacant.or(Some(entry)),
            }
        }
        let lookups = Lookups { sources: self.sources.clone(), ..self.build(builder)? };
        if let Some(Err(error)) = vacant.map(|entry| entry.store(&lookups)) {
            (builder.tell)(Report::NotCached(error));
        }
        self.with(lookups, request)
    }

    fn with(self, lookups: Lookups, request: &Request) -> Derived {
        let fewest_bytes = request.builder.resources.schedule.bytes_for_prefetching;
        match self.construction {
            Construction::Cosets(blueprint) => blueprint.with_tables(lookups.tables, &self.start),
            Construction::Sliding(Sliding { by_place: Some((slots, _)), .. }, _) => {
                Ok(Arc::new(Lookups { apart: slots, ..lookups }))
            }
            Construction::Sliding(board, _)
                if lookups.table_bytes() >= fewest_bytes && self.sources.is_empty() =>
            {
                Ok(Arc::new(SlidingTables {
                    lookups: Arc::new(lookups),
                    blank: board.blank as u64,
                }))
            }
            _ => Ok(Arc::new(Lookups { is_guarded: request.are_images, ..lookups })),
        }
    }

    fn build(&mut self, builder: &Builder) -> Result<Lookups, Abort<Obstacle>> {
        match &mut self.construction {
            Construction::Sliding(board, groups) => {
                let groups =
                    groups.clone().map_or_else(|named| named, |size| groups::choose(board, size));
                Ok(groups::tables(board, &groups, builder)?)
            }
            Construction::Cosets(blueprint) => {
                Ok(Lookups { tables: blueprint.tables(builder)?, ..Lookups::default() })
            }
            Construction::Dense(patterns) => {
                patterns.tables(builder)?.ok_or(no_small_part(patterns.entries()).into())
            }
            Construction::General { parts, states, may_partition, named: None } => {
                explicit::chosen(parts, (*states, *may_partition), builder)?
                    .ok_or(no_small_part(*states).into())
            }
            Construction::General { parts, states, named: Some(patterns), .. } => {
                let why = format!(
                    "a group makes a puzzle of over {} states, or of too many moves; `--table-memory` sets the limit",
                    grouped(*states)
                );
                let too_large = |number: usize| Obstacle {
                    why,
                    culprit: Culprit::Group(number),
                    label: "this group",
                };
                Ok(explicit::named(parts, patterns, *states, builder)?.map_err(too_large)?.0)
            }
        }
    }
}

fn no_small_part(states: u64) -> Obstacle {
    let why =
        format!("no part of its state makes a simple puzzle of under {} states", grouped(states));
    Obstacle { why, culprit: Culprit::Goal, label: "for this goal" }
}
