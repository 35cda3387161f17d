//! IDA*: depth-first searches under a rising bound on cost plus estimate.

use std::collections::VecDeque;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};

use super::bounded::{Bounded, Look, Pause, Results, Subtree, Walk};
use super::limits::{Ending, Stats, Status};
use super::memory::Budget;
use super::space::{DEAD_END, FORBIDDEN, MAX_COST, Space};
use super::threads::{MOST_SURPLUS, Workers, lock, on_threads};
use super::transpositions::Table;
use super::verdict::{Findings, Halt, Verdict};
use super::watch::Watch;

/// The search between two of its turns.
pub struct Deepening {
    /// The first thread's, which has the table.
    walk: Walk,
    table: Option<Table<0>>,
    round: Round,
}

#[derive(Default)]
struct Round {
    /// Before the first round, it is the floor.
    bound: u64,
    /// The subtrees that are left for the threads.
    waiting: VecDeque<Subtree>,
    /// Those of them that are still to be split, before they are counted again.
    unsplit: usize,
    is_split: bool,
    /// The states that the earlier rounds generated.
    generated_before: u64,
}

/// One turn, with code for the width of the states.
struct Search<'a, 'w, S, const W: usize> {
    bounded: Bounded<'a, S, W>,
    workers: Workers<'a, S>,
    watch: &'a mut Watch<'w>,
    round: &'a mut Round,
}

impl Deepening {
    /// No solution costs less than the `floor`.
    pub fn new(floor: u64, watch: &Watch) -> Deepening {
        let round = Round { bound: floor, ..Round::default() };
        Deepening { walk: Walk::new(Budget::new(watch.memory())), table: None, round }
    }

    pub fn run<S: Space>(
        &mut self,
        space: &mut S,
        workers: Workers<S>,
        start: &[u64],
        watch: &mut Watch,
    ) -> Result<Verdict, S::Fault> {
        let run = match space.width() {
            1 => Deepening::run_at_width::<S, 1>,
            2 => Deepening::run_at_width::<S, 2>,
            _ => Deepening::run_at_width::<S, 0>,
        };
        run(self, space, workers, start, watch)
    }

    fn run_at_width<S: Space, const W: usize>(
        &mut self,
        space: &mut S,
        workers: Workers<S>,
        start: &[u64],
        watch: &mut Watch,
    ) -> Result<Verdict, S::Fault> {
        let Deepening { walk, table, round } = self;
        // The watch is asked inside subtrees too, where a pause would waste what they have done.
        let after = std::mem::replace(&mut watch.quota.pause, u64::MAX);
        let (own, pause) = (table.take().map(Table::of_width), Pause { after, subtrees: 1 });
        let bounded = Bounded::<S, W>::new(space, walk, own, pause);
        let mut search = Search { bounded, workers, watch, round };
        let (end, stats) = (search.run(start), search.bounded.stats());
        *table = search.bounded.table.map(Table::of_width);
        let Results { solution, seen, .. } = &walk.results;
        let findings = Findings {
            solution: solution.clone(),
            bound: round.bound,
            seen: *seen,
            ..Default::default()
        };
        Verdict::new(end, findings, stats)
    }
}

impl<S: Space, const W: usize> Search<'_, '_, S, W> {
    fn run(&mut self, start: &[u64]) -> Result<(), Halt<S::Fault>> {
        let estimate = self.bounded.space.estimate(start).map_err(Halt::Fault)?;
        if self.bounded.table.is_none() {
            self.begin(estimate)?;
        }
        loop {
            let before = self.bounded.walk.results.expanded;
            self.bounded.pause.subtrees = self.subtrees_for_pausing();
            let round = self.finish_round();
            let results = &self.bounded.walk.results;
            if let Some(journal) = self.watch.journal.as_mut().filter(|_| results.expanded > before)
            {
                journal.count(self.round.bound, results.expanded - before);
            }
            round?;
            if results.next_bound == DEAD_END || results.solution.is_some() {
                return Ok(());
            }
            self.begin_round(start, estimate)?;
        }
    }

    /// Small subtrees are slow, so a round gets few if those before it ended far short of the pause.
    fn subtrees_for_pausing(&self) -> u64 {
        let most = self.watch.schedule.subtrees_for_pausing;
        match (self.bounded.pause.after, self.round.generated_before) {
            (u64::MAX, _) => 1,
            (0, _) | (_, 0) => most,
            (pause, before) => (before.saturating_mul(most / 4) / pause).clamp(1, most),
        }
    }

    fn begin(&mut self, estimate: u64) -> Result<(), Halt<S::Fault>> {
        let Bounded { space, walk: Walk { budget, results, .. }, table, .. } = &mut self.bounded;
        results.seen.dead_end = estimate == DEAD_END;
        results.next_bound =
            if estimate == FORBIDDEN { DEAD_END } else { estimate.max(self.round.bound) };
        self.round.bound = estimate.max(self.round.bound).min(MAX_COST);
        *table = Some(Table::new(space.width(), space.state_bits(), self.watch.memory(), budget)?);
        Ok(())
    }

    fn begin_round(&mut self, start: &[u64], estimate: u64) -> Result<(), Halt<S::Fault>> {
        let Bounded { walk, table: Some(table), .. } = &mut self.bounded else { return Ok(()) };
        let generated = walk.results.generated;
        let in_last_round = generated - self.round.generated_before;
        let bound = std::mem::replace(&mut walk.results.next_bound, DEAD_END);
        *self.round = Round { bound, generated_before: generated, ..Round::default() };
        // A first round may take over from a search that had grown large.
        let enough = self.watch.schedule.states_for_sharing;
        let is_large = match generated {
            0 => bound > estimate && self.watch.generated_earlier >= 4 * enough,
            _ => in_last_round >= enough && !table.is_used,
        };
        // A round that is shared still tries the table first, and keeps to one thread if it pays.
        walk.leaves_subtrees = is_large && (self.workers.count > 1 || self.watch.awaits_threads);
        table.start_round(generated, &mut walk.budget)?;
        table.covers(start, 0, true, &mut walk.budget)?;
        self.bounded.begin(&Subtree::root(start, estimate))
    }

    /// Each step leaves what it has not done, so that a later turn can take it up.
    fn finish_round(&mut self) -> Result<(), Halt<S::Fault>> {
        let (watch, bound) = (&mut *self.watch, self.round.bound);
        let wanted = watch.schedule.subtrees_per_thread * self.workers.count;
        loop {
            self.bounded.go_on(bound, &mut |stats| watch.allow(bound, stats))?;
            self.round.waiting.extend(self.bounded.walk.left_over.drain(..));
            if self.round.waiting.is_empty() || self.bounded.walk.results.solution.is_some() {
                return Ok(());
            }
            // All are split before any is split again, which keeps them in the order of the moves.
            if self.round.waiting.len() >= MOST_SURPLUS * wanted {
                self.round.waiting.rotate_left(std::mem::take(&mut self.round.unsplit));
            }
            if self.round.unsplit == 0 {
                self.round.is_split |= self.round.waiting.len() >= wanted;
                if self.round.is_split {
                    return self.share();
                }
                self.round.unsplit = self.round.waiting.len();
            }
            self.round.unsplit -= 1;
            if let Some(subtree) = self.round.waiting.pop_front() {
                self.bounded.begin(&subtree)?;
            }
        }
    }

    /// Has every thread take subtrees in turn.
    fn share(&mut self) -> Result<(), Halt<S::Fault>> {
        let (bound, before, pause) =
            (self.round.bound, self.bounded.stats(), self.bounded.pause.after);
        let (waiting, is_over) = (Mutex::new(&mut self.round.waiting), AtomicBool::new(false));
        let (&Workers { count, space }, held) = (&self.workers, self.bounded.walk.budget.used());
        let memory = self.watch.memory().map(|limit| limit.saturating_sub(held) / count as u64);
        let counts = [before.expanded, before.generated].map(AtomicU64::new);
        let watch = Mutex::new(&mut *self.watch);
        let work = |_| {
            let (space, mut walk) = (&mut space(), Walk::new(Budget::among(count, memory)));
            let (mut bounded, mut told) =
                (Bounded::<S, W>::new(space, &mut walk, None, Pause::NEVER), [0; 2]);
            let look: Look = &mut |own| {
                let mut add = |at: usize, count: u64| {
                    let new = count - std::mem::replace(&mut told[at], count);
                    counts[at].fetch_add(new, Relaxed) + new
                };
                let [expanded, generated] = [add(0, own.expanded), add(1, own.generated)];
                match is_over.load(Relaxed) {
                    true => Err(Status::Solved.into()),
                    false => lock(&watch).allow(bound, Stats { expanded, generated, ..before }),
                }
            };
            let mut end = bounded.watch_free_moves(memory);
            while end.is_ok() && bounded.walk.results.solution.is_none() {
                let next = (counts[0].load(Relaxed) < pause).then(|| lock(&waiting).pop_front());
                let Some(subtree) = next.flatten() else { break };
                end = bounded.begin(&subtree).and_then(|()| bounded.go_on(bound, look));
                if end.is_err() {
                    lock(&waiting).push_front(subtree);
                }
            }
            is_over.fetch_or(end.is_err() || bounded.walk.results.solution.is_some(), Relaxed);
            drop(bounded);
            (walk, end)
        };
        let (mut end, mut their_bytes) = (Ok(()), 0);
        for (walk, theirs) in on_threads(count, work)? {
            their_bytes += walk.budget.peak();
            self.bounded.walk.results.add(walk.results);
            if !matches!(theirs, Err(Halt::Stopped(Ending::Over(Status::Solved)))) {
                end = end.and(theirs);
            }
        }
        self.bounded.walk.budget.note_passing(their_bytes);
        if self.bounded.walk.results.solution.is_some() {
            return Ok(());
        }
        end.and(if self.round.waiting.is_empty() { Ok(()) } else { Err(Ending::Paused.into()) })
    }
}
