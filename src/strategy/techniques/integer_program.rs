//! Works out how often each move must be made, and then looks for an order. The cheapest counts are a
//! bound, so if they can be put in order, they are a cheapest solution.

use std::sync::Arc;

use super::sequencing::sequence;
use crate::analysis::Analyses;
use crate::heuristics::{IntegerProgram, Refusal};
use crate::search::limits::Abort;
use crate::search::space::{MAX_COST, Path};
use crate::search::{Limit, Status};
use crate::source::wording::count;
use crate::strategy::configuration::Growth;
use crate::strategy::reduction::Reduction;
use crate::strategy::run::{Run, Solution};
use crate::strategy::technique::{Declaration, Technique, Turn};
use crate::task::cases::affordable;

pub const DECLARATION: Declaration =
    Declaration::reduction::<Counts>(Reduction::IntegerProgram, |it| {
        it.growth != Growth::Fixed && it.is_free_to_find_one()
    });

/// The numbers that the program goes through in about the time of a unit of effort.
const WORK: u64 = 1500;
/// The terms that may be gone through to make it, beyond one for each unit of effort, and at most.
const LEAST_ANALYSIS: u64 = 200_000;
const MOST_ANALYSIS: u64 = 30_000_000;
/// Rows times columns.
const MOST_ENTRIES: u64 = 1 << 22;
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
        let is_suited = |it: &&Analyses| !it.task().normalises() && !it.is_all_in_the_order();
        let analyses =
            run.is_alone().then(|| run.instance.analyses().ok().filter(is_suited)).flatten();
        self.has_given_up = true;
        let Some(Ok(task)) = analyses.map(|it| it.unpacked_from(run.instance.start())) else {
            return;
        };
        let [most_work, entries] = [MOST_ANALYSIS, MOST_ENTRIES].map(|it| affordable(it, stop));
        let earned = effort.saturating_add(LEAST_ANALYSIS).min(most_work);
        match IntegerProgram::attempt(task, earned, entries as usize, stop) {
            Ok(program) => (self.program, self.has_given_up) = (Some(program), false),
            Err(refusal) => self.has_given_up = refusal == Refusal::TooLarge || earned == most_work,
        }
    }

    /// Its work for each unit of effort, beside a search that has come to this bound.
    fn share(&self, program: &IntegerProgram, searched: u64) -> u64 {
        match (&self.solution, self.failed) {
            (Some(_), None) => 2 * WORK,
            (Some(_), Some((least, _))) if program.bound() < least => WORK,
            (None, None) if program.bound() > searched => WORK,
            (None, None) if program.search().has_branched() => WORK / 2,
            _ => WORK / 12,
        }
    }

    fn go_on(&mut self, run: &mut Run, program: &mut IntegerProgram, effort: u64) -> Turn {
        let (began, mut ordering) = (program.search().work(), 0);
        let (searched, stop) = (run.bound(), run.stop_for(&run.course.plain));
        run.cheapest().into_iter().for_each(|it| program.want_below(it));
        loop {
            let work = effort.saturating_mul(self.share(program, searched));
            let end = work.saturating_add(began).saturating_sub(ordering);
            if self.has_given_up || program.search().is_over() || program.search().work() >= end {
                return Ok(());
            }
            if let Some(counts) = program.next(end, &stop)? {
                let found = sequence(run, program, &counts, &mut ordering)?;
                if found.as_ref().is_none_or(|it| it.cost() > program.cost(&counts)) {
                    self.fail(program, &counts);
                }
                // Its bound can never pass that of counts which have no order.
                if self.failed.is_some_and(|it| it.0 < searched) {
                    self.has_given_up = true;
                }
                found.into_iter().for_each(|path| self.keep(run, program, path));
            }
        }
    }

    fn fail(&mut self, program: &mut IntegerProgram, counts: &[u32]) {
        let cost = program.cost(counts);
        let (least, before) = self.failed.filter(|it| it.0 <= cost).unwrap_or((cost, 0));
        self.failed = Some((least, before + 1));
        if before + 1 >= MOST_FAILURES {
            program.want_below(least);
        }
    }

    fn keep(&mut self, run: &mut Run, program: &mut IntegerProgram, path: Path) {
        if self.solution.as_ref().is_none_or(|best| path.cost() < best.cost()) {
            program.want_below(path.cost());
            if run.configuration.is_quick() {
                offer(run, path.clone());
            }
            (self.solution, run.has_unproved_solution) = (Some(path), true);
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
            Some(effort) => {
                let times = if self.program.is_some() { 2 } else { 4 };
                Some(run.inherited.saturating_add(effort.saturating_mul(times).max(1)))
            }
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
            self.has_given_up |= program.search().is_over()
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
