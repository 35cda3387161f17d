//! Tables for any rules: play a pattern's smaller puzzle to its end, and keep the distances.
//!
//! It is played forwards from the start and solved backwards along the moves found, so neither the
//! moves nor the goal need to be reversible.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use xxhash_rust::xxh3::xxh3_64;

use super::partitioning::{MOST_ORDERS, costs_to_share, saturate};
use super::parts::{Part, Parts};
use crate::backend::{Program, Runner};
use crate::heuristics::builder::Builder;
use crate::heuristics::lookups::{Address, Key, Lookups, Probe, Scale, Weight, narrow};
use crate::search::limits::Ending;
use crate::search::state_graph::{AtGoal, StateGraph};
use crate::search::stop::Stop;
use crate::search::threads::map_on_threads;
use crate::search::watch::{News, Watch};
use crate::search::{Limit, Status};
use crate::task::Fallible;
use crate::task::abstraction::{View, abstracted};
use crate::task::effects::Effect;
use crate::task::perfect_hash::PerfectHash;
use crate::task::table::{Large, Table};
use crate::task::term::Term;

/// About what a finished table takes for each state: its key, its distance and its pilot.
pub const STATE_BYTES: u64 = 13;

/// The tables and the most states in one, or the number of a pattern that is too large.
type Built = Result<Result<(Lookups, usize), usize>, Status>;

/// A pattern's smaller puzzle, played to its end.
struct Played {
    graph: StateGraph,
    key: Key,
    /// The key of each state.
    keys: Vec<u64>,
}

struct Database {
    key: Key,
    hash: PerfectHash,
    members: Table,
    /// One for each list of distances that it was given. Only the first is kept if it is all 0.
    distances: Vec<Option<(Table, Scale)>>,
    states: usize,
}

/// Tables for patterns of up to `states` states each, if there are any. Costs are partitioned only
/// if it `may_partition`, since that holds all the patterns' moves at once.
pub fn chosen(
    parts: &mut Parts,
    (states, may_partition): (u64, bool),
    builder: &Builder,
) -> Result<Option<Lookups>, Status> {
    let (all, mut length) = (parts.candidates(), parts.length_within(states));
    // A wide move can turn out in too many ways, which a smaller pattern sees less of.
    while length > 0
        && abstracted(parts.task.clone(), &parts.effects, &parts.views(&all[..length])).is_err()
    {
        length /= 2;
    }
    let (mut best, mut length, mut may_grow) = (None, length.max(1).min(all.len()), true);
    // Rules that tie pieces together, as a cube's do, leave far fewer states than the bound.
    while length > 0 {
        let (lookups, most) = match covering(parts, length, (states, may_partition), builder) {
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

/// Tables for patterns of `length` parts that cover the goal.
fn covering(
    parts: &mut Parts,
    length: usize,
    (states, may_partition): (u64, bool),
    builder: &Builder,
) -> Built {
    let apart = parts.apart(length);
    if apart.len() == 1 {
        return named(parts, &apart, states, builder);
    } else if parts.charges(&apart).is_none() {
        return with_shared_moves(parts, length, (states, may_partition), builder);
    }
    let sum = named(parts, &apart, states, builder)?;
    let Some((added, _)) = sum.as_ref().ok().filter(|_| parts.takes_context_along()) else {
        return Ok(sum);
    };
    let least = added.at_start(&parts.task);
    let other = with_shared_moves(parts, length, (states, may_partition), builder)?;
    let is_greater = other.as_ref().is_ok_and(|it| it.0.at_start(&parts.task) > least);
    Ok(if is_greater { other } else { sum })
}

/// The same, where several patterns count one move.
fn with_shared_moves(
    parts: &mut Parts,
    length: usize,
    (states, may_partition): (u64, bool),
    builder: &Builder,
) -> Built {
    let apart = parts.apart(length);
    if let Some(costs) = costs_to_share(parts, &apart).filter(|_| may_partition)
        && let Ok(built) = partitioned(parts, &apart, &costs, states, builder)?
    {
        return Ok(Ok(built));
    }
    greatest(parts, &parts.overlapping(length), states, builder)
}

/// The expansions that take about as long as building the [`chosen`] tables.
pub fn work(parts: &mut Parts, (states, may_partition): (u64, bool)) -> u64 {
    let length = parts.length_within(states).max(1);
    let apart = parts.apart(length);
    let are_added = apart.len() == 1
        || parts.charges(&apart).is_some()
        || may_partition && costs_to_share(parts, &apart).is_some();
    let patterns = if are_added { apart } else { parts.overlapping(length) };
    patterns.iter().map(|it| 2 * states.min(parts.size(it) as u64)).sum()
}

/// The distances are added if no move changes two patterns, and otherwise the greatest counts.
pub fn named(parts: &mut Parts, patterns: &[Vec<Part>], states: u64, builder: &Builder) -> Built {
    match parts.charged_effects(patterns) {
        Some(effects) => added(parts, (patterns, &effects), states, builder),
        None => greatest(parts, patterns, states, builder),
    }
}

fn greatest(parts: &Parts, patterns: &[Vec<Part>], states: u64, builder: &Builder) -> Built {
    let effects = vec![parts.effects.clone(); patterns.len()];
    Ok(added(parts, (patterns, &effects), states, builder)?.map(|it| (it.0.compared(), it.1)))
}

/// Each pattern has moves with costs of its own, and the distances are added.
pub fn added(
    parts: &Parts,
    each: (&[Vec<Part>], &[Vec<Effect>]),
    states: u64,
    builder: &Builder,
) -> Built {
    let at_once = each.0.len().min(builder.resources.threads);
    let databases = play_each(parts, each, (states, at_once), builder, |played| {
        let distances = played.graph.distances(&builder.resources.stop)?;
        Database::new(played, &[distances], builder)
    })?;
    Ok(databases.map(lookups))
}

fn partitioned(
    parts: &mut Parts,
    patterns: &[Vec<Part>],
    costs: &[u64],
    states: u64,
    builder: &Builder,
) -> Built {
    let mut numbered = parts.effects.clone();
    (0..).zip(&mut numbered).for_each(|(number, it)| it.cost = parts.task.terms.int(number));
    let (count, effects) = (patterns.len(), vec![numbered; patterns.len()]);
    let played = match play_each(parts, (patterns, &effects), (states, count), builder, Ok)? {
        Ok(played) => played,
        Err(too_large) => return Ok(Err(too_large)),
    };
    // For each first pattern, every pattern's distances.
    let in_order = |&first: &usize| {
        let (mut left, mut each) = (costs.to_vec(), vec![Vec::new(); count]);
        for number in (first..count).chain(0..first) {
            each[number] = saturate(&played[number].graph, &mut left, &builder.resources.stop)?;
            builder.advance(0)?;
        }
        Ok::<_, Status>(each)
    };
    let firsts = Vec::from_iter(0..count.min(MOST_ORDERS));
    let mut distances = vec![Vec::new(); count];
    for each in map_on_threads(builder.resources.threads, &firsts, in_order)? {
        distances.iter_mut().zip(each?).for_each(|(all, it)| all.push(it));
    }
    let databases =
        played.into_iter().zip(distances).map(|(it, all)| Database::new(it, &all, builder));
    let (lookups, most) = lookups(databases.collect::<Result<_, _>>()?);
    Ok(Ok((Lookups { shares_costs: true, ..lookups }, most)))
}

/// The first distances of all the databases make one sum, the second another, and so on.
fn lookups(databases: Vec<Database>) -> (Lookups, usize) {
    let (mut lookups, mut most) = (Lookups::default(), 0);
    for (number, Database { key, hash, members, distances, states }) in
        databases.into_iter().enumerate()
    {
        let [pilots, members] = [hash.pilots, members].map(|it| lookups.add_table(it));
        lookups.sums.resize(distances.len(), Vec::new());
        for (sum, (table, scale)) in
            distances.into_iter().enumerate().filter_map(|(sum, it)| Some((sum, it?)))
        {
            let (address, table) = (Address::Hashed { pilots, members }, lookups.add_table(table));
            lookups.sums[sum].push(Probe { key: number, address, table, scale });
        }
        lookups.keys.push(key);
        most = most.max(states);
    }
    (lookups, most)
}

/// What is made of each pattern, so many of which are held `at_once`, or the number of one that is too large.
fn play_each<T: Send>(
    parts: &Parts,
    (patterns, effects): (&[Vec<Part>], &[Vec<Effect>]),
    (states, at_once): (u64, usize),
    builder: &Builder,
    then: impl Fn(Played) -> Result<T, Status> + Sync,
) -> Result<Result<Vec<T>, usize>, Status> {
    builder.expect(patterns.iter().map(|pattern| states.min(parts.size(pattern) as u64)).sum());
    let whole = &builder.resources.stop;
    let stop = whole.with_memory(whole.limits.memory.map(|bytes| bytes / at_once.max(1) as u64));
    let jobs: Vec<_> = patterns.iter().zip(effects).collect();
    let each = map_on_threads(builder.resources.threads, &jobs, |(pattern, effects)| {
        let held = |bytes| builder.has_held(bytes * at_once as u64);
        play(parts, pattern, effects, states, &stop.with_nodes(None), builder, held)?
            .map(&then)
            .transpose()
    })?;
    let each = each.into_iter().collect::<Result<Vec<_>, _>>()?;
    Ok(each.into_iter().enumerate().map(|(number, it)| it.ok_or(number)).collect())
}

/// Whether moves reach most of the fillings of a small pattern, so that a dense table wastes little.
pub fn is_dense(parts: &Parts, builder: &Builder) -> bool {
    const STATES: u64 = 4096;
    let pattern = &parts.candidates()[..parts.length_within(STATES)];
    let quiet = Builder::new(builder.resources, &|_| ());
    let played = play(parts, pattern, &parts.effects, STATES + 1, &Stop::default(), &quiet, |_| ());
    played.ok().flatten().is_some_and(|it| 4.0 * it.graph.len() as f64 > parts.size(pattern))
}

/// `None` if the pattern has more than these `states`, or its rules are too large to play.
fn play(
    parts: &Parts,
    pattern: &[Part],
    effects: &[Effect],
    states: u64,
    stop: &Stop,
    builder: &Builder,
    held: impl Fn(u64),
) -> Result<Option<Played>, Status> {
    let views = parts.views(pattern);
    let Ok(task) = abstracted(parts.task.clone(), effects, &views) else { return Ok(None) };
    let layout = task.layout(Fallible::safe(Term::ZERO));
    let (start, counted) = (layout.pack_codes(task.start.iter().copied()), AtomicU64::new(0));
    let program = Program::blind(task, layout, builder.resources.jit);
    let report = |news: News| {
        if let News::Progress(_, stats) = news {
            let _the_watch_stops_it =
                builder.advance(stats.expanded - counted.swap(stats.expanded, Relaxed));
        }
    };
    let watch = Watch::new(stop).heard_by(&report).pausing_after(states);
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
    Ok(Some(Played { keys: keys.collect(), key, graph }))
}

impl Database {
    fn new(played: Played, lists: &[Vec<u64>], builder: &Builder) -> Result<Database, Status> {
        let Played { graph, key, keys } = played;
        drop(graph);
        builder.advance(0)?;
        let mut sorted: Vec<_> = keys.into_iter().zip(0u32..).collect();
        sorted.sort_unstable();
        // Should two states share a key, the lower distance is right for both.
        let alike = || sorted.chunk_by(|a, b| a.0 == b.0);
        builder.advance(0)?;
        let hash = PerfectHash::new(
            &alike().map(|it| it[0].0).collect::<Vec<_>>(),
            &builder.resources.stop,
        )?;
        let mut members = Large::zeroed(hash.len, size_of::<u64>())?;
        let indices: Vec<_> = alike().map(|it| hash.index(it[0].0)).collect();
        indices.iter().zip(alike()).for_each(|(&index, it)| members.set(index, it[0].0));
        let table = |(nth, list): (usize, &Vec<u64>)| {
            let least = |all: &[(u64, u32)]| {
                all.iter().fold(u64::MAX, |so_far, it| so_far.min(list[it.1 as usize]))
            };
            let distances: Vec<_> = alike().map(least).collect();
            let is_of_use = nth == 0 || distances.iter().any(|&it| it != 0);
            let entries = indices.iter().copied().zip(distances.iter().copied());
            is_of_use.then(|| narrow(hash.len, entries)).transpose()
        };
        let distances = lists.iter().enumerate().map(table).collect::<Result<_, _>>()?;
        Ok(Database { key, members: members.into(), distances, states: indices.len(), hash })
    }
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
