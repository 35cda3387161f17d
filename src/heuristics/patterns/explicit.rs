//! Tables for any rules: play a pattern's smaller puzzle to its end, and keep the distances.
//!
//! It is played forwards from the start and solved backwards along the moves found, so neither the
//! moves nor the goal need to be reversible.

use xxhash_rust::xxh3::xxh3_64;

use super::parts::{Part, Parts};
use crate::backend::{Program, Runner};
use crate::heuristics::builder::Builder;
use crate::heuristics::lookups::{Address, Key, Lookups, Probe, Scale, Weight, narrow};
use crate::heuristics::perfect_hash::PerfectHash;
use crate::search::limits::{Ending, News, Watch};
use crate::search::state_graph::{AtGoal, StateGraph};
use crate::search::threads::map_on_threads;
use crate::search::{Limit, Limits, Status};
use crate::task::Fallible;
use crate::task::abstraction::{View, abstracted};
use crate::task::effects::Effect;
use crate::task::table::{Large, Table};
use crate::task::term::Term;

/// About what a finished table takes for each state: its key, its distance and its pilot.
pub const STATE_BYTES: u64 = 13;
const MOST_ADDED: usize = 8;
/// Each further table helps less when only the greatest distance counts, and costs as much to read.
const MOST_COMPARED: usize = 3;

struct Database {
    key: Key,
    hash: PerfectHash,
    members: Table,
    distances: Table,
    scale: Scale,
    states: usize,
}

/// Tables for patterns of up to `states` states each, if there are any.
pub fn chosen(
    parts: &mut Parts,
    states: u64,
    builder: &Builder,
) -> Result<Option<Lookups>, Status> {
    let all = [&parts.wanted[..], &parts.others].concat();
    let mut length =
        (1..=all.len()).take_while(|&length| parts.size(&all[..length]) <= states as f64).count();
    // A wide move can turn out in too many ways, which a smaller pattern sees less of.
    while length > 0
        && abstracted(parts.task.clone(), &parts.effects, &parts.views(&all[..length])).is_err()
    {
        length /= 2;
    }
    let (mut best, mut length, mut may_grow) = (None, length.max(1).min(all.len()), true);
    // Rules that tie pieces together, as a cube's do, leave far fewer states than the bound.
    while length > 0 {
        let patterns = patterns(parts, &all, length);
        let (lookups, most) = match named(parts, &patterns, states, builder) {
            Ok(Ok(built)) => built,
            // A pattern can have far more moves than states, and a smaller one is better than none.
            Err(Status::Limit(Limit::Memory)) if best.is_none() && length > 1 => {
                (length, may_grow) = (length * 3 / 4, false);
                continue;
            }
            Err(Status::Limit(Limit::Memory)) if best.is_some() => break,
            Ok(Err(_)) => break,
            Err(status) => return Err(status),
        };
        best = Some(lookups);
        let growth = |length: usize| parts.size(&all[..length + 1]) / parts.size(&all[..length]);
        let is_loose = 4.0 * most as f64 <= parts.size(&all[..length]);
        if length == all.len()
            || !(is_loose && may_grow)
            || most as f64 * growth(length).powf(0.25) > states as f64
        {
            break;
        }
        length += 1;
    }
    Ok(best)
}

/// Patterns of `length` parts that cover the goal.
fn patterns(parts: &mut Parts, all: &[Part], length: usize) -> Vec<Vec<Part>> {
    let wanted = parts.wanted.clone();
    if length >= wanted.len() {
        return vec![all[..length].to_vec()];
    }
    let apart: Vec<_> = wanted.chunks(length).take(MOST_ADDED).map(<[Part]>::to_vec).collect();
    if parts.charges(&apart).is_some() {
        return apart;
    }
    let firsts = (0..wanted.len()).step_by(length).map(|first| first.min(wanted.len() - length));
    firsts.take(MOST_COMPARED).map(|first| wanted[first..][..length].to_vec()).collect()
}

/// The tables and the most states in one, or the number of a pattern that is too large.
pub fn named(
    parts: &mut Parts,
    patterns: &[Vec<Part>],
    states: u64,
    builder: &Builder,
) -> Result<Result<(Lookups, usize), usize>, Status> {
    let charges = (patterns.len() > 1).then(|| parts.charges(patterns)).flatten();
    let mut effects = vec![parts.effects.clone(); patterns.len()];
    for (number, charged) in charges.iter().flatten().enumerate() {
        for (effects, &is_charged) in effects.iter_mut().zip(charged) {
            effects[number].cost =
                parts.task.terms.select(is_charged, effects[number].cost, Term::ZERO);
        }
    }
    builder.expect(patterns.iter().map(|pattern| states.min(parts.size(pattern) as u64)).sum());
    let parts = &*parts;
    let at_once = patterns.len().min(builder.resources.threads) as u64;
    let limits = Limits {
        nodes: None,
        memory: builder.resources.limits.memory.map(|bytes| bytes / at_once),
        ..builder.resources.limits.clone()
    };
    let jobs: Vec<_> = patterns.iter().zip(&effects).collect();
    let each = map_on_threads(builder.resources.threads, &jobs, |(pattern, effects)| {
        let held = |bytes| builder.has_held(bytes * at_once);
        database(parts, (pattern, effects), (states, &limits), builder, held)
    })?;

    let (mut lookups, mut probes, mut most) = (Lookups::default(), Vec::new(), 0);
    for (number, database) in
        each.into_iter().collect::<Result<Vec<_>, _>>()?.into_iter().enumerate()
    {
        let Some(Database { key, hash, members, distances, scale, states }) = database else {
            return Ok(Err(number));
        };
        let [pilots, members, table] =
            [hash.pilots, members, distances].map(|it| lookups.add_table(it));
        probes.push(Probe {
            key: number,
            address: Address::Hashed { pilots, members },
            table,
            scale,
        });
        lookups.keys.push(key);
        most = most.max(states);
    }
    lookups.sums = if charges.is_some() {
        vec![probes]
    } else {
        probes.into_iter().map(|it| vec![it]).collect()
    };
    Ok(Ok((lookups, most)))
}

/// `None` if the pattern has more than these `states`, or its rules are too large to play.
fn database(
    parts: &Parts,
    (pattern, effects): (&[Part], &[Effect]),
    (states, limits): (u64, &Limits),
    builder: &Builder,
    held: impl Fn(u64),
) -> Result<Option<Database>, Status> {
    let views = parts.views(pattern);
    let Ok(task) = abstracted(parts.task.clone(), effects, &views) else { return Ok(None) };
    let layout = task.layout(Fallible::safe(Term::ZERO));
    let (start, mut counted) = (layout.pack_codes(task.start.iter().copied()), 0);
    let program = Program::blind(task, layout, builder.resources.jit);
    let mut report = |news: News| {
        if let News::Progress(_, stats) = news {
            let _the_watch_stops_it =
                builder.advance(stats.expanded - std::mem::replace(&mut counted, stats.expanded));
        }
    };
    let watch = Watch::since(builder.resources.began, limits, &mut report).pausing_after(states);
    let (space, seeds) = (&mut Runner::derived(&program), [&start[..]].into_iter());
    let Ok(graph) = StateGraph::explore(space, seeds, AtGoal::GoOn, watch) else { return Ok(None) };
    held(graph.peak_bytes);
    match graph.cut_short {
        Some(Ending::Paused) => return Ok(None),
        Some(Ending::Over(status)) => return Err(status),
        None => {}
    }

    builder.advance(0)?;
    let key = key(&views, &parts.task.is_frozen);
    let keys = (0..graph.len()).map(|at| key.of(|slot| program.layout.code(graph.state(at), slot)));
    let mut entries: Vec<_> = keys.zip(graph.distances()?).collect();
    drop(graph);
    builder.advance(0)?;
    // Should two states share a key, the lower distance is right for both.
    entries.sort_unstable();
    entries.dedup_by_key(|(key, _)| *key);
    builder.advance(0)?;
    let hash = PerfectHash::new(&entries.iter().map(|(key, _)| *key).collect::<Vec<_>>())?;
    let mut members = Large::zeroed(hash.len, size_of::<u64>())?;
    for (key, _) in &mut entries {
        let index = hash.index(*key);
        members.set(index, std::mem::replace(key, index as u64));
    }
    let (distances, scale) =
        narrow(hash.len, entries.iter().map(|&(index, distance)| (index as usize, distance)))?;
    Ok(Some(Database {
        key,
        hash,
        members: members.into(),
        distances,
        scale,
        states: entries.len(),
    }))
}

/// Random weights, the same for codes that look alike.
fn key(views: &[View], is_frozen: &[bool]) -> Key {
    let random = |slot: usize, code: u64| xxh3_64(bytemuck::cast_slice(&[slot as u64, code]));
    let weights = views.iter().enumerate().filter(|(slot, _)| !is_frozen[*slot]).filter_map(
        |(slot, view)| match view {
            View::Exact => Some((slot, Weight::Times(random(slot, 0) | 1))),
            View::Hidden => None,
            View::Merged(stand_ins) => Some((
                slot,
                Weight::ByCode(stand_ins.iter().map(|&code| random(slot, code)).collect()),
            )),
        },
    );
    // An empty index holds the key 0, so no state may have it.
    Key { first: random(usize::MAX, 0), weights: weights.collect() }
}
