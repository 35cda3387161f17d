//! Counts depth first under a rising bound, on as many threads as pay.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Mutex, PoisonError};

use super::found::Found;
use super::walker::{Allowed, Cuts, Guide, Namer, Round, Walker};
use crate::search::limits::{Ending, Stats, Status};
use crate::search::memory::Budget;
use crate::search::question::Question;
use crate::search::schedule::Schedule;
use crate::search::space::{Canonicalise, DEAD_END, MAX_COST, Space};
use crate::search::threads::{MOST_SURPLUS, Workers, lock, on_threads};
use crate::search::verdict::{Findings, Halt, Solutions};
use crate::search::watch::Watch;

/// A walker keeps more for each state than IDA* does, so it shares a round sooner, in fewer parts.
const SOONER: u64 = 4;
const FEWER: usize = 10;
/// A round cannot be taken up in the middle. One that is older than this is finished before a pause.
const WORTH_FINISHING: u64 = 100_000;
const DEEPEST_SPLIT: usize = 32;
/// The bound rises by so much that each round should be this many times the last.
const GROWTH: f64 = 8.0;

/// Told `None` at each step, and the moves of each cover. It says whether to go on.
pub type CoverVisit<'a> = &'a mut dyn FnMut(Option<Allowed>) -> bool;

/// Goes through sets of moves, in exactly one of which each solution lies.
pub type Covers<'a> = &'a dyn Fn(CoverVisit);

type End<F> = Result<(), Halt<F>>;

/// A puzzle in its real states, of which A* may have seen only the canonical ones.
pub struct RealSpace<'a, S: Space> {
    pub workers: Workers<'a, S>,
    pub start: &'a [u64],
    pub symmetry: Option<&'a dyn Canonicalise>,
    pub namer: Namer<'a, S::Fault>,
}

/// How the bound has risen so far.
#[derive(Default)]
pub struct Rise {
    /// That of the next round, unless the floor is higher.
    bound: u64,
    /// The last round's bound and expansions.
    last: Option<(u64, u64)>,
    /// Whether the next round has been begun before. It is then finished.
    was_paused: bool,
}

pub struct Rounds<'a, 'w, S: Space> {
    real: &'a RealSpace<'a, S>,
    question: Question,
    found: Mutex<Found>,
    /// With the counts of all the searches so far.
    watch: Mutex<(&'a mut Watch<'w>, Stats)>,
    schedule: &'w Schedule,
    /// What is held by others, and what that leaves of the limit.
    held: u64,
    memory: Option<u64>,
    /// No solution costs less.
    floor: u64,
    cuts: Cuts,
}

impl<'a, 'w, S: Space> Rounds<'a, 'w, S> {
    pub fn new(
        real: &'a RealSpace<'a, S>,
        question: Question,
        watch: &'a mut Watch<'w>,
        stats: Stats,
        floor: u64,
        held: u64,
    ) -> Self {
        let (memory, schedule) = (watch.stop.beside(held).limits.memory, watch.schedule);
        let found = Found::new(question, Budget::among(2, memory.map(|it| it / 2)));
        let (found, watch) = (Mutex::new(found), Mutex::new((watch, stats)));
        Rounds { real, question, found, watch, schedule, held, memory, floor, cuts: Cuts::NONE }
    }

    pub fn stats(&self) -> Stats {
        lock(&self.watch).1
    }

    /// One round, along the solutions that cost the floor. It is no part of the search's counts.
    pub fn follow(&mut self, guide: Guide) -> End<S::Fault> {
        self.round(self.floor, (Some(guide), None), 1)
    }

    /// A round for each exact cover, and how many there were. `None` if they were given up.
    pub fn go_by_covers(&mut self, each: Covers, ceiling: u64) -> (Option<u64>, End<S::Fault>) {
        let (mut covers, mut steps, mut allowance, mut end) = (0, 0, 0, Ok(()));
        let (mut is_given_up, (enough, least_steps)) = (false, self.schedule.plentiful_covers);
        each(&mut |cover| {
            if cover.is_some() {
                let bound = lock(&self.found).cost.min(ceiling).min(MAX_COST);
                (covers, end) = (covers + 1, self.round(bound, (None, cover), 1));
                is_given_up = covers == enough && end.is_ok() && steps < least_steps * covers;
                return end.is_ok() && !is_given_up;
            }
            let (watch, stats) = &mut *lock(&self.watch);
            if allowance == 0 {
                end = watch
                    .allow(self.floor, *stats)
                    .map(|it| allowance = it.min(1024))
                    .map_err(Halt::from);
            }
            (steps, allowance) = (steps + 1, allowance.saturating_sub(1));
            stats.expanded += u64::from(end.is_ok());
            end.is_ok()
        });
        ((!is_given_up).then_some(covers), end)
    }

    pub fn deepen(&mut self, rise: &mut Rise, pause: u64) -> End<S::Fault> {
        loop {
            let (bound, before) = (rise.bound.max(self.floor), self.stats().expanded);
            let is_soon = pause.saturating_sub(before) <= self.schedule.after(WORTH_FINISHING);
            let may_pause = pause <= before || (is_soon && !rise.was_paused);
            lock(&self.watch).0.quota.pause = if may_pause { pause } else { u64::MAX };
            rise.was_paused = pause > before;
            let is_shared = before >= self.schedule.states_for_sharing / SOONER;
            self.cuts.least = DEAD_END;
            self.round(bound, (None, None), if is_shared { self.real.workers.count } else { 1 })?;
            if lock(&self.found).first.is_some() || self.cuts.least == DEAD_END {
                return Ok(());
            }
            self.floor = self.cuts.least;
            let work = (self.stats().expanded - before).max(1);
            let step = rise.last.replace((bound, work)).map_or(0.0, |(last_bound, last_work)| {
                let growth = (work as f64 / last_work as f64).max(1.01);
                (bound - last_bound) as f64 * GROWTH.log(growth).min(4.0)
            });
            rise.bound = bound.saturating_add(step.round() as u64).min(MAX_COST);
            rise.was_paused = false;
        }
    }

    fn round(
        &mut self,
        bound: u64,
        (guide, allowed): (Option<Guide>, Option<Allowed>),
        threads: usize,
    ) -> End<S::Fault> {
        let (&RealSpace { start, symmetry, namer, .. }, space) =
            (self.real, self.real.workers.space);
        let (watch, floor, stop) = (&self.watch, self.floor, &Mutex::new(None));
        let tell = |stats: &mut Stats, more: Stats| {
            let held = self.held + lock(&self.found).budget.peak();
            stats.peak_bytes = stats.peak_bytes.max(held + more.peak_bytes * threads as u64);
            if guide.is_none() {
                stats.expanded += more.expanded;
                stats.generated += more.generated;
            }
        };
        let look = &|more| {
            let (watch, stats) = &mut *lock(watch);
            tell(stats, more);
            lock(stop).map_or(Ok(()), Err)?;
            let allowed = match guide {
                Some(_) => watch.look(floor, *stats).map(|()| watch.stride()).map_err(Ending::from),
                None => watch.allow(floor, *stats),
            };
            allowed.inspect_err(|ending| *lock(stop) = Some(*ending))
        };
        let (distinct, costs, found) = (self.question.distinct, (floor, bound), &self.found);
        let symmetry = symmetry.filter(|_| allowed.is_none());
        lock(found).begin_round();
        let round = &Round { start, distinct, symmetry, namer, guide, allowed, costs, found, look };

        let walker = || Walker::new(space(), round, threads, self.memory);
        let subtrees = match threads {
            1 => vec![Vec::new()],
            _ => split(&mut walker(), threads * self.schedule.subtrees_per_thread.div_ceil(FEWER))?,
        };
        let next = AtomicUsize::new(0);
        let shares = on_threads(threads, |_| {
            let mut walker = walker();
            let mut mine = std::iter::from_fn(|| subtrees.get(next.fetch_add(1, Relaxed)));
            let end = mine.try_for_each(|choices| walker.walk(choices));
            if end.is_err() {
                lock(stop).get_or_insert(Status::Solved.into());
            }
            tell(&mut lock(watch).1, Stats { peak_bytes: walker.peak_bytes(), ..walker.untold });
            (walker.cuts, end)
        })?;
        let (cuts, ends): (Vec<_>, Vec<_>) = shares.into_iter().unzip();
        self.cuts = cuts.into_iter().fold(self.cuts, Cuts::and);
        let is_cause = |it: &Halt<_>| !matches!(it, Halt::Stopped(Ending::Over(Status::Solved)));
        ends.into_iter().filter_map(Result::err).max_by_key(is_cause).map_or(Ok(()), Err)
    }

    /// Notes what the finished rounds have shown, and gives the counts.
    pub fn pause(&self, findings: &mut Findings) -> Stats {
        findings.seen.dead_end |= self.cuts.met_dead_end;
        findings.seen.overflow |= self.cuts.overflowed;
        findings.bound = self.floor;
        self.stats()
    }

    /// Adds what it has found to what was found before, and gives the counts.
    pub fn conclude(self, end: &End<S::Fault>, findings: &mut Findings) -> Stats {
        let (stats, mut found) =
            (self.pause(findings), self.found.into_inner().unwrap_or_else(PoisonError::into_inner));

        let is_complete = end.is_ok();
        let known = findings.solution.as_ref().map_or(u64::MAX, |(_, cost)| *cost);
        if found.cost <= known
            && let Some(first) = found.first.take()
        {
            let before = findings.all.take().filter(|_| found.cost == known && !is_complete);
            let count = before.map(|it| it.count).unwrap_or_default().max(found.count.clone());
            let listed = std::mem::take(&mut found.listed);
            findings.all = Some(Solutions { count, listed, is_complete });
            if found.cost < known {
                findings.solution = Some((first, found.cost));
            }
        }
        stats
    }
}

/// The choices that lead to about so many subtrees, in the order of the moves.
fn split<S: Space>(walker: &mut Walker<S>, wanted: usize) -> Result<Vec<Vec<u32>>, Halt<S::Fault>> {
    let mut subtrees = vec![Vec::new()];
    for depth in 0..DEEPEST_SPLIT {
        if subtrees.len() >= wanted {
            break;
        }
        for choices in std::mem::take(&mut subtrees) {
            let is_split = choices.len() == depth && subtrees.len() < MOST_SURPLUS * wanted;
            match if is_split { walker.branches(&choices)? } else { 0 } {
                0 => subtrees.push(choices),
                count => {
                    subtrees.extend((0..count as u32).map(|it| [&choices[..], &[it]].concat()))
                }
            }
        }
    }
    Ok(subtrees)
}
