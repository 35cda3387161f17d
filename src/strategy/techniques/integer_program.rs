//! Works out how often each move must be made, and then looks for an order. The cheapest counts are a
//! bound, so if they can be put in order, they are a cheapest solution.

use std::sync::Arc;

use super::sequencing::sequence;
use crate::heuristics::{IntegerProgram, integer_program::MOST_ENTRIES};
use crate::search::limits::Abort;
use crate::search::space::{MAX_COST, Path};
use crate::search::{Limit, Status};
use crate::source::wording::count;
use crate::strategy::configuration::Growth;
use crate::strategy::reduction::Reduction;
use crate::strategy::run::{Run, Solution};
use crate::strategy::technique::{Declaration, Technique, Turn};
use crate::task::cases::{Splitter, affordable};
use crate::task::unpacked::Unpacked;

pub const DECLARATION: Declaration =
    Declaration::reduction::<Counts>(Reduction::IntegerProgram, |it| {
        it.growth != Growth::Fixed && it.is_free_to_find_one()
    });

/// For each unit of effort: the numbers that the program may go through, and the terms that making it may.
const WORK: u64 = 1500;
const ANALYSIS: u64 = 5;
const MOST_ANALYSIS: u64 = 30_000_000;
/// Unless it is ahead of the search, it gets one part in so many of that work.
const SHARE_WHEN_BEHIND: u64 = 12;
/// After so many counts that have no order, only cheaper ones are tried.
const MOST_FAILURES: u32 = 16;

#[derive(Default)]
struct Counts {
    program: Option<IntegerProgram>,
    /// The instance's own effort at its last turn.
    last: Option<u64>,
    has_given_up: bool,
    /// The cheapest that it has found.
    solution: Option<Path>,
    /// The least cost of counts that it found no order for, and how many have failed since.
    failed: Option<(u64, u32)>,
}

impl Counts {
    fn derive(&mut self, run: &Run, effort: u64) {
        let stop = &run.resources.stop;
        let is_alone = run.ranks.as_ref().is_none_or(|it| it.transport.membership().ranks == 1);
        // Where moves only permute, all depends on their order.
        let analyses = run
            .instance
            .analyses()
            .ok()
            .filter(|it| is_alone && !it.task().normalises() && it.permutations().is_none());
        self.has_given_up = true;
        let Some(Ok(Unpacked { mut task, sources })) =
            analyses.map(|it| it.unpacked_from(run.instance.start()))
        else {
            return;
        };
        let most_work = affordable(MOST_ANALYSIS, stop);
        let earned = effort.saturating_mul(ANALYSIS).min(most_work);
        let splitter = &mut Splitter::new(&mut task, earned, stop);
        self.program =
            IntegerProgram::of(splitter, &sources, affordable(MOST_ENTRIES as u64, stop) as usize)
                .ok();
        self.has_given_up =
            self.program.is_none() && !(splitter.is_exhausted() && earned < most_work);
    }

    fn go_on(&mut self, run: &mut Run, program: &mut IntegerProgram, effort: u64) -> Turn {
        let (began, mut ordering) = (program.search().work(), 0);
        let (searched, stop) = (run.bound(), run.stop_for(&run.course.plain));
        loop {
            run.cheapest().into_iter().for_each(|it| program.want_below(it));
            let is_ahead =
                self.failed.map_or(program.bound() > searched || self.solution.is_some(), |it| {
                    program.bound() < it.0 && self.solution.is_some()
                });
            let work = effort.saturating_mul(WORK) / if is_ahead { 1 } else { SHARE_WHEN_BEHIND };
            let end = (began + work).saturating_sub(ordering);
            if program.search().is_over() || program.search().work() >= end {
                return Ok(());
            }
            let Some(counts) = program.next(end, &stop)? else { continue };
            let cost = program.cost(&counts);
            let found = sequence(run, program, &counts, &mut ordering)?;
            if found.as_ref().is_none_or(|it| it.cost() > cost) {
                let (least, failures) =
                    self.failed.filter(|it| it.0 <= cost).map_or((cost, 1), |it| (it.0, it.1 + 1));
                self.failed = Some((least, failures));
                if failures >= MOST_FAILURES {
                    program.want_below(least);
                }
            }
            if let Some(path) =
                found.filter(|it| self.solution.as_ref().is_none_or(|best| it.cost() < best.cost()))
            {
                program.want_below(path.cost());
                if run.configuration.is_quick() {
                    offer(run, path.clone());
                }
                self.solution = Some(path);
            }
        }
    }

    fn is_settled(&self, run: &Run) -> bool {
        let searched = if run.trusts_formulas { 0 } else { run.findings.bound };
        self.solution.as_ref().is_some_and(|it| it.cost() <= searched.max(run.counted_bound))
    }
}

fn offer(run: &mut Run, path: Path) {
    run.offer(Solution { compiled: Arc::clone(&run.course.plain), cost: path.cost(), path });
    run.used.push(Reduction::IntegerProgram);
}

impl Technique for Counts {
    fn due(&self, run: &Run) -> Option<u64> {
        let first = if run.configuration.growth == Growth::BesideOwn { 1_000_000 } else { 40_000 };
        match self.last {
            _ if self.is_settled(run) => Some(0),
            _ if self.has_given_up => None,
            Some(effort) => Some(run.inherited.saturating_add(effort.saturating_mul(2).max(1))),
            None => Some(run.inherited.saturating_add(run.after(first))),
        }
    }

    fn take_turn(&mut self, run: &mut Run) -> Turn {
        let own = run.effort - run.inherited;
        let effort = own.saturating_mul(run.resources.schedule.haste);
        self.last = Some(own);
        if self.program.is_none() && !self.has_given_up {
            self.derive(run, effort);
        }
        if let Some(mut program) = self.program.take() {
            run.kept_bytes = run.kept_bytes.saturating_sub(program.search().bytes());
            let turn = self.go_on(run, &mut program, effort);
            // That there is no solution is left for the search to show.
            if program.bound() <= MAX_COST {
                run.counted_bound = run.counted_bound.max(program.bound());
            }
            self.has_given_up = program.search().is_over()
                || matches!(turn, Err(Abort::Stopped(Status::Limit(Limit::Memory))));
            if !self.has_given_up {
                run.kept_bytes += program.search().bytes();
                self.program = Some(program);
            }
            turn?;
        }
        if self.is_settled(run)
            && let Some(path) = self.solution.take()
        {
            let moves = count(path.iter().len() - 1, "move");
            run.note(format!(
                "An integer program gave the counts of {moves}, and they could be put in order."
            ));
            (run.findings.bound, run.trusts_formulas, run.is_final) = (path.cost(), false, true);
            offer(run, path);
        }
        Ok(())
    }
}
