//! Pattern databases: the true distances in smaller puzzles, which keep only part of the state.

mod cache;
mod groups;
mod parts;
pub mod perfect_hash;
mod survey;
mod sweep;

use std::hash::Hash;

use xxhash_rust::xxh3::Xxh3;

use super::lookups::Lookups;
use super::sliding::Sliding;
use super::workshop::{Job, Workshop};
use super::{Obstacle, Setback};
use crate::model::{Group, Model};
use crate::source::wording::grouped;
use crate::task::ground::Ground;
use parts::{Part, Parts};

/// Raised whenever a stored table would be read differently, or built differently.
const TABLE_VERSION: u32 = 1;
/// The general builder holds every move between its states, so it stops short of the other.
const MOST_SURVEYED: u64 = 20_000_000;

pub enum Patterns<'a> {
    /// Chosen so that each has up to this many states.
    Chosen(u64),
    Named(&'a [Group]),
}

/// How the tables will be made.
pub struct Plan<'a> {
    method: Method<'a>,
    fingerprint: Xxh3,
    start: Vec<u64>,
}

enum Method<'a> {
    /// Groups of this size, or these groups.
    Sliding(Sliding, Result<usize, Vec<Vec<usize>>>),
    General {
        parts: Box<Parts<'a>>,
        states: u64,
        named: Option<(&'a [Group], Vec<Vec<Part>>)>,
    },
}

impl<'a> Plan<'a> {
    /// The `ground` is as the model gave it, apart from having been unrolled.
    pub fn new(
        model: &'a Model,
        mut ground: Ground,
        patterns: Patterns<'a>,
        table_bytes: u64,
    ) -> Result<Plan<'a>, Setback> {
        let mut fingerprint = Xxh3::new();
        (env!("CARGO_PKG_VERSION"), TABLE_VERSION, &ground).hash(&mut fingerprint);
        for variable in &model.variables {
            (variable.shape, variable.blank_code()).hash(&mut fingerprint);
        }
        model.goal.cells.hash(&mut fingerprint);

        let start = ground.start.clone();
        let board = Sliding::of(model, &mut ground)
            .ok()
            .filter(|it| it.slots.len() <= sweep::MOST_CELLS && !it.pieces.is_empty());
        let groups = board.as_ref().and_then(|board| match patterns {
            Patterns::Chosen(states) => Some(Ok(groups::size(board, states, table_bytes))),
            Patterns::Named(named) => sliding_groups(model, board, named)
                .filter(|all| groups::fit(board, all.iter().map(Vec::len), table_bytes))
                .map(Err),
        });
        if let Some((board, groups)) = board.zip(groups) {
            groups.hash(&mut fingerprint);
            return Ok(Plan { method: Method::Sliding(board, groups), fingerprint, start });
        }

        let effects = ground.effects().map_err(|_| Obstacle::too_large(model))?;
        let affordable = MOST_SURVEYED.min(table_bytes / survey::STATE_BYTES / 2);
        let (parts, states, named) = match patterns {
            // With two kinds of piece beside a blank, keeping one of them keeps everything.
            Patterns::Chosen(states) => {
                let parts = Parts::new(model, ground, effects, 4);
                let first =
                    parts.wanted.iter().chain(&parts.others).take(1).cloned().collect::<Vec<_>>();
                if first.is_empty() || parts.size(&first) > 64.0 * states.min(affordable) as f64 {
                    return Err(no_small_part(model, states.min(affordable)).into());
                }
                (parts, states.min(affordable), None)
            }
            Patterns::Named(groups) => {
                let parts = Parts::new(model, ground, effects, 0);
                let patterns = groups.iter().map(|group| pattern(&parts, group)).collect::<Result<
                    Vec<_>,
                    _,
                >>(
                )?;
                (parts, affordable, Some((groups, patterns)))
            }
        };
        (states, named.as_ref().map(|(_, patterns)| patterns), &parts.wanted, &parts.others)
            .hash(&mut fingerprint);
        Ok(Plan {
            method: Method::General { parts: Box::new(parts), states, named },
            fingerprint,
            start,
        })
    }

    /// Whether the tables take all of `manhattan` into account.
    pub fn covers_manhattan(&self) -> bool {
        matches!(self.method, Method::Sliding(..))
    }

    /// The file for any start, then the one for a start that the first file's tables do not reach.
    fn entries(&self, workshop: &Workshop) -> Vec<cache::Entry> {
        let mut for_this_start = self.fingerprint.clone();
        self.start.hash(&mut for_this_start);
        let entries = |folder| {
            [&self.fingerprint, &for_this_start].map(|it| cache::Entry::new(folder, it.digest128()))
        };
        workshop.cache.into_iter().flat_map(entries).collect()
    }

    pub fn is_surveyed(&self) -> bool {
        matches!(self.method, Method::General { .. })
    }

    pub fn fingerprint(&self) -> u128 {
        self.fingerprint.digest128()
    }

    pub fn cached_bytes(&self, workshop: &Workshop) -> Option<u64> {
        self.entries(workshop).first().and_then(cache::Entry::bytes)
    }

    pub fn carry_out(mut self, workshop: &Workshop) -> Result<Lookups, Setback> {
        workshop.run(|job| {
            let mut vacant = None;
            for entry in self.entries(workshop) {
                match entry.load() {
                    Some(lookups) if lookups.covers(&self.start) => return Ok(lookups),
                    Some(_) => {}
                    None => vacant = vacant.or(Some(entry)),
                }
            }
            let lookups = self.build(job)?;
            if let Some(Err(error)) = vacant.map(|entry| entry.store(&lookups)) {
                (workshop.tell)(super::workshop::Report::NotCached(error));
            }
            Ok(lookups)
        })
    }

    fn build(&mut self, job: &Job) -> Result<Lookups, Setback> {
        match &mut self.method {
            Method::Sliding(board, groups) => {
                let groups =
                    groups.clone().map_or_else(|named| named, |size| groups::choose(board, size));
                Ok(groups::tables(board, &groups, job)?)
            }
            Method::General { parts, states, named: None } => survey::chosen(parts, *states, job)?
                .ok_or(no_small_part(parts.model, *states).into()),
            Method::General { parts, states, named: Some((groups, patterns)) } => {
                let why = format!(
                    "a group makes a puzzle of over {} states, or of too many moves; `--table-memory` sets the limit",
                    grouped(*states)
                );
                let too_large = |number: usize| Obstacle {
                    why,
                    span: groups[number].span.clone(),
                    label: "this group",
                };
                Ok(survey::named(parts, patterns, *states, job)?.map_err(too_large)?.0)
            }
        }
    }
}

fn no_small_part(model: &Model, states: u64) -> Obstacle {
    let why =
        format!("no part of its state makes a simple puzzle of under {} states", grouped(states));
    Obstacle { why, span: model.goal.span.clone(), label: "for this goal" }
}

/// The groups as pieces of the board, if that is what they name and no piece is in two.
fn sliding_groups(model: &Model, board: &Sliding, groups: &[Group]) -> Option<Vec<Vec<usize>>> {
    let (owner, mut seen) = (model.owner(board.slots[0]).first_slot, foldhash::HashSet::default());
    let mut pieces = |group: &Group| {
        let members = group.members.iter().map(|member| {
            let (_, code) = member
                .value
                .filter(|(variable, _)| model.variables[*variable].first_slot == owner)?;
            Some(board.pieces.iter().position(|piece| piece.code as u64 == code))
        });
        let pieces: Vec<_> = members.collect::<Option<Vec<_>>>()?.into_iter().flatten().collect();
        pieces.iter().all(|&piece| seen.insert(piece)).then_some(pieces)
    };
    let groups: Vec<_> = groups.iter().map(&mut pieces).collect::<Option<_>>()?;
    Some(groups.into_iter().filter(|group| !group.is_empty()).collect())
}

/// A member is a piece if moves carry its variable's values about, and otherwise cells.
fn pattern(parts: &Parts, group: &Group) -> Result<Vec<Part>, Obstacle> {
    let all = || parts.context.iter().chain(&parts.wanted).chain(&parts.others);
    let mut pattern = Vec::new();
    for member in &group.members {
        let is_carried = |variable: usize| {
            all().any(|part| matches!(part, Part::Piece(of, _) if *of == variable))
        };
        let is_named = |part: &&Part| match part {
            Part::Piece(of, _) if member.is_variable => member.variable == *of,
            Part::Piece(of, codes) => member
                .value
                .is_some_and(|(variable, code)| variable == *of && codes.contains(&code)),
            Part::Slot(slot) => member.slots.contains(slot),
        };
        let name = &parts.model.variables[member.variable].name.text;
        let why = match is_carried(member.variable) {
            _ if member.is_variable => None,
            true => member.value.is_none().then(|| {
                format!("moves carry the values of `{name}` about, so a group lists values")
            }),
            false => member.slots.is_empty().then(|| {
                format!("moves change the cells of `{name}` in place, so a group lists indices")
            }),
        };
        if let Some(why) = why {
            return Err(Obstacle { why, span: member.span.clone(), label: "this is not one" });
        }
        let new: Vec<_> = all()
            .filter(is_named)
            .filter(|part| !pattern.contains(*part) && !parts.context.contains(part))
            .cloned()
            .collect();
        pattern.extend(new);
    }
    Ok(pattern)
}
