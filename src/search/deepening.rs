//! IDA*: depth-first searches under a rising bound on cost plus estimate.

use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};

use super::bounded::{Bounded, Look, Subtree, Tally};
use super::limits::{Ending, Stats, Status, Watch};
use super::memory::Budget;
use super::space::{DEAD_END, FORBIDDEN, MAX_COST, Space};
use super::threads::{Workers, lock, on_threads};
use super::transpositions::Table;
use super::verdict::{Findings, Halt, Verdict};

/// Threads join in once a round has generated this many states.
const WORTH_SHARING: u64 = 400_000;
/// Subtrees differ so much in size that a thread needs this many to get a fair share.
const SUBTREES_PER_THREAD: usize = 2000;

struct Search<'a, 'w, S, const W: usize> {
    bounded: Bounded<'a, S, W>,
    workers: Workers<'a, S>,
    watch: Watch<'w>,
    bound: u64,
}

pub fn run<S: Space, const W: usize>(
    space: &mut S,
    workers: Workers<S>,
    start: &[u64],
    floor: u64,
    watch: Watch,
) -> Result<Verdict, S::Fault> {
    let bounded = Bounded::new(space, Budget::new(watch.limits().memory));
    let mut search = Search::<S, W> { bounded, workers, watch, bound: 0 };
    let ending = search.run(start, floor);
    let stats = Stats { elapsed: search.watch.elapsed(), ..search.bounded.stats() };
    let Tally { solution, met_dead_end, overflowed, .. } = search.bounded.tally;
    let findings = Findings {
        solution,
        bound: search.bound,
        trusted_dead_ends: met_dead_end,
        overflowed,
        ..Findings::default()
    };
    Verdict::new(ending, findings, stats)
}

impl<S: Space, const W: usize> Search<'_, '_, S, W> {
    fn run(&mut self, start: &[u64], floor: u64) -> Result<(), Halt<S::Fault>> {
        let Bounded { space, budget, tally, table, .. } = &mut self.bounded;
        let estimate = space.estimate(start).map_err(Halt::Fault)?;
        tally.met_dead_end = estimate == DEAD_END;
        tally.next_bound = if estimate == FORBIDDEN { DEAD_END } else { estimate.max(floor) };
        self.bound = estimate.max(floor).min(MAX_COST);
        *table = Some(Table::new(
            space.width(),
            space.state_bits(),
            self.watch.limits().memory,
            budget,
        )?);

        let (root, mut last_round) = (Subtree::root(start, estimate), 0);
        while self.bounded.tally.next_bound != DEAD_END && self.bounded.tally.solution.is_none() {
            let Bounded { budget, tally, table: Some(table), .. } = &mut self.bounded else {
                break;
            };
            self.bound = std::mem::replace(&mut tally.next_bound, DEAD_END);
            let (before, was_used) = (tally.generated, table.is_used);
            table.start_round(before, budget)?;
            table.covers(start, 0, true, budget)?;
            // A round that is shared still tries the table first, and keeps to one thread if it pays.
            let is_shared = self.workers.count > 1 && last_round >= WORTH_SHARING && !was_used;
            let expanded_before = self.bounded.stats().expanded;
            let (watch, bound) = (&mut self.watch, self.bound);
            self.bounded.leaves_subtrees = is_shared;
            let subtrees =
                self.bounded.search(&root, bound, &mut |stats| watch.allow(bound, stats));
            let round = subtrees.and_then(|subtrees| self.share(subtrees));
            if let Some(journal) = &mut self.watch.journal {
                journal.count(bound, self.bounded.stats().expanded - expanded_before);
            }
            round?;
            last_round = self.bounded.tally.generated - before;
        }
        Ok(())
    }

    /// Splits the `subtrees` until there are enough, and has every thread take them in turn.
    fn share(&mut self, mut subtrees: Vec<Subtree>) -> Result<(), Halt<S::Fault>> {
        let (watch, bound) = (&mut self.watch, self.bound);
        while (1..SUBTREES_PER_THREAD * self.workers.count).contains(&subtrees.len())
            && self.bounded.tally.solution.is_none()
        {
            for subtree in std::mem::take(&mut subtrees) {
                subtrees.extend(
                    self.bounded.split(&subtree, bound, &mut |stats| watch.allow(bound, stats))?,
                );
            }
        }
        if subtrees.is_empty() || self.bounded.tally.solution.is_some() {
            return Ok(());
        }

        let (waiting, is_over, before) =
            (Mutex::new(subtrees.iter()), AtomicBool::new(false), self.bounded.stats());
        let (&Workers { count, space }, held) = (&self.workers, self.bounded.budget.used());
        let memory = watch.limits().memory.map(|limit| limit.saturating_sub(held) / count as u64);
        let (counts, watch) = ([(); 2].map(|()| AtomicU64::new(0)), Mutex::new(watch));
        let work = |_| {
            let space = &mut space();
            let (mut bounded, mut told) =
                (Bounded::<S, W>::new(space, Budget::among(count, memory)), [0; 2]);
            let look: Look = &mut |own| {
                let mut add = |at: usize, count: u64| {
                    let new = count - std::mem::replace(&mut told[at], count);
                    counts[at].fetch_add(new, Relaxed) + new
                };
                let [expanded, generated] = [add(0, own.expanded), add(1, own.generated)];
                let stats = Stats {
                    expanded: before.expanded + expanded,
                    generated: before.generated + generated,
                    ..before
                };
                if is_over.load(Relaxed) {
                    Err(Status::Solved.into())
                } else {
                    lock(&watch).allow(bound, stats)
                }
            };
            let (mut ending, next) = (bounded.watch_free_moves(memory), || lock(&waiting).next());
            while let Some(subtree) =
                next().filter(|_| ending.is_ok() && bounded.tally.solution.is_none())
            {
                ending = bounded.search(subtree, bound, look).map(drop);
            }
            is_over.fetch_or(ending.is_err() || bounded.tally.solution.is_some(), Relaxed);
            (bounded.tally, bounded.budget.peak(), ending)
        };
        let (mut ending, mut their_bytes) = (Ok(()), 0);
        for (tally, bytes, result) in on_threads(count, work)? {
            their_bytes += bytes;
            self.bounded.tally.add(tally);
            ending = ending.and(result.or_else(|halt| {
                if let Halt::Stopped(Ending::Over(Status::Solved)) = halt {
                    Ok(())
                } else {
                    Err(halt)
                }
            }));
        }
        self.bounded.budget.note_passing(their_bytes);
        if self.bounded.tally.solution.is_some() { Ok(()) } else { ending }
    }
}
