//! Searches round after round, each with what the escalation has come to.

use std::sync::{Arc, Mutex, MutexGuard, OnceLock};

use super::brief::{Brief, Context};
use super::compiled::{Compiled, Walk};
use super::escalation::{Approach, Escalation, Standing};
use super::reduction::Reduction;
use super::run::{Extension, Run};
use super::schedule::LAST_FIXED_LEVEL;
use crate::analysis::toggles::Toggles;
use crate::heuristics::Resources;
use crate::search::engine::Procedure;
use crate::search::limits::{Ending, Setback};
use crate::search::parallel::checkpoint::Levels;
use crate::search::parallel::transport::{Alone, Transport};
use crate::search::threads::lock;
use crate::search::verdict::Verdict;
use crate::search::{Limit, Limits, Stats, Status};
use crate::source::Diagnostic;

/// Where the rounds run.
pub trait Rounds {
    fn transport(&mut self) -> &mut dyn Transport;

    /// A search from the start, which pauses after so many expansions unless that is extended.
    fn search(
        &mut self,
        run: &mut Run,
        approach: &Approach,
        levels: Levels,
        pause: (u64, Extension),
    ) -> Result<Verdict, Setback<Diagnostic>>;
}

/// In this process alone.
impl Rounds for Alone {
    fn transport(&mut self) -> &mut dyn Transport {
        self
    }

    fn search(
        &mut self,
        run: &mut Run,
        Approach { compiled, procedure }: &Approach,
        _: Levels,
        (pause, extension): (u64, Extension),
    ) -> Result<Verdict, Setback<Diagnostic>> {
        Ok(run.search(compiled, *procedure, &run.limits_left(compiled), pause, extension)?)
    }
}

/// How a run's searches ended.
pub struct Searched {
    /// What the solution was found with, or else what the last round had.
    pub compiled: Arc<Compiled>,
    pub procedure: Procedure,
    pub verdict: Verdict,
    /// Whether the file's own heuristic had a part in the verdict.
    pub trusts_formulas: bool,
    /// Whether a solution cheaper than the verdict's may exist, though the search is over.
    pub is_unsettled: bool,
    pub used: Vec<Reduction>,
    pub notes: Vec<String>,
}

/// The escalation of one instance. It is the batch's, until another thread gives that tables which
/// do not cover this start.
struct Current<'a> {
    shared: &'a Mutex<Escalation>,
    own: OnceLock<Mutex<Escalation>>,
    start: &'a [u64],
}

impl Current<'_> {
    fn lock(&self) -> MutexGuard<'_, Escalation> {
        if self.own.get().is_none() {
            let shared = lock(self.shared);
            if shared.covers(self.start) {
                return shared;
            }
        }
        lock(self.own.get_or_init(Mutex::default))
    }
}

pub fn search(
    run: &mut Run,
    shared: &Mutex<Escalation>,
    brief: &dyn Brief,
    rounds: &mut dyn Rounds,
) -> Result<Searched, Setback<Diagnostic>> {
    let (instance, resources) = (run.instance, &run.resources.clone());
    let context = Context { instance, brief, resources };
    let (mut last, mut standing) = (None::<Searched>, None);
    let current = Current { shared, own: OnceLock::new(), start: instance.start() };
    let mut escalation = lock(shared);
    escalation.keep_for(instance.start());
    // What nobody asked for has to be earned by one search, and not by a batch of brief ones.
    if brief.growth().is_unasked() {
        escalation.effort = 0;
    }
    loop {
        let mut approach =
            match (escalation.catch_up(context, rounds.transport(), standing), &mut last) {
                (Err(Setback::Stopped(status)), Some(so_far)) => {
                    so_far.verdict.ending = status.into();
                    return last.ok_or(status.into());
                }
                (approach, _) => approach?,
            };
        // Larger tables may yet make room, so a search that has run out of it gets them at once.
        if let Some(so_far) = last
            .take_if(|it| is_cramped(&it.verdict) && Arc::ptr_eq(&it.compiled, &approach.compiled))
        {
            let Some(wait) = escalation.to_next_level(brief) else { return Ok(so_far) };
            escalation.effort += wait;
            (last, standing) = (Some(so_far), None);
            continue;
        }
        let (levels, allowance, toggles) =
            (escalation.levels, escalation.allowance(brief), escalation.toggles());
        if let (Procedure::IterativeDeepening { floor }, Some(so_far)) =
            (&mut approach.procedure, &last)
            && (brief.growth().is_unasked() || levels.tried >= LAST_FIXED_LEVEL)
        {
            *floor = so_far.verdict.findings.bound;
        }
        drop(escalation);

        let mut counted = 0;
        let mut verdict = match &toggles {
            Some(toggles) => by_elimination(run, &approach.compiled, toggles)?,
            None => {
                let mut extension = |bound, stats: Stats| {
                    let mut escalation = current.lock();
                    escalation.effort += stats.expanded.saturating_sub(counted);
                    counted = counted.max(stats.expanded);
                    let standing = Standing { bound, stats, is_out_of_memory: false };
                    goes_on(&mut escalation, context, &approach, standing)
                };
                rounds.search(
                    run,
                    &approach,
                    levels,
                    (allowance.unwrap_or(u64::MAX), &mut extension),
                )?
            }
        };
        escalation = current.lock();
        escalation.effort += verdict.stats.expanded.saturating_sub(counted);
        let is_out_of_memory = is_cramped(&verdict);
        standing = Some(Standing {
            bound: verdict.findings.bound,
            stats: verdict.stats,
            is_out_of_memory,
        });
        run.conclude(&approach.compiled, &mut verdict);
        let is_over = verdict.ending != Ending::Paused && !is_out_of_memory;
        let Approach { compiled, procedure } = approach;
        let is_other =
            |wanted: fn(Procedure) -> bool| wanted(procedure) && !wanted(brief.procedure());
        let used = [
            (Reduction::Symmetry, compiled.is_symmetric()),
            (Reduction::Elimination, toggles.is_some()),
            (
                Reduction::Heuristics,
                brief.growth().is_unasked()
                    && levels.level > 0
                    && procedure != Procedure::Bidirectional,
            ),
            (
                Reduction::DepthFirst,
                is_other(|it| matches!(it, Procedure::IterativeDeepening { .. })),
            ),
            (Reduction::MovePruning, compiled.is_pruned()),
            (Reduction::BothEnds, is_other(|it| it == Procedure::Bidirectional)),
        ];
        let used = used.into_iter().filter_map(|(it, is_used)| is_used.then_some(it)).collect();
        let trusts_formulas = !compiled.estimator.formulas.is_empty() && toggles.is_none();
        let round = Searched {
            compiled,
            procedure,
            verdict,
            trusts_formulas,
            is_unsettled: false,
            used,
            notes: escalation.notes.clone(),
        };
        let so_far = last.take().into_iter().fold(round, merged);
        if is_over {
            return Ok(so_far);
        }
        last = Some(so_far);
    }
}

fn is_cramped(verdict: &Verdict) -> bool {
    verdict.ending == Status::Limit(Limit::Memory).into()
}

/// Takes the steps that are due while the search keeps its stores. If none of them is a gain, it
/// gives the count of expansions at which the search is to pause next.
fn goes_on(
    escalation: &mut Escalation,
    context: Context,
    approach: &Approach,
    standing: Standing,
) -> Option<u64> {
    let (resources, held) =
        (context.resources, standing.stats.peak_bytes + approach.compiled.table_bytes());
    resources.limits.memory.is_none_or(|limit| held <= limit / 4).then_some(())?;
    let limits = Limits {
        memory: resources.limits.memory.map(|limit| limit - held),
        ..resources.limits.clone()
    };
    let context = Context { resources: &Resources { limits, ..resources.clone() }, ..context };
    let next = escalation.catch_up(context, &mut Alone::default(), Some(standing)).ok()?;
    let is_unchanged =
        Arc::ptr_eq(&next.compiled, &approach.compiled) && escalation.toggles().is_none();
    let allowance = escalation.allowance(context.brief).unwrap_or(u64::MAX);
    is_unchanged.then(|| standing.stats.expanded.saturating_add(allowance))
}

fn by_elimination(
    run: &Run,
    compiled: &Compiled,
    toggles: &Toggles,
) -> Result<Verdict, Diagnostic> {
    let Some(operators) = toggles.solve(run.instance.start()) else {
        return Ok(Verdict::of(Status::Unsolvable));
    };
    let (mut walk, mut verdict) = (Walk::new(run.instance, compiled), Verdict::of(Status::Solved));
    operators.into_iter().try_for_each(|wanted| walk.step(|id, _| id == wanted))?;
    let cost = walk.path.iter().next_back().map_or(0, |(_, paid)| paid);
    verdict.findings.solution = Some((walk.path, cost));
    Ok(verdict)
}

/// A round that was cut short may still have had the higher bound, or the better solution.
fn merged(mut later: Searched, earlier: Searched) -> Searched {
    let cost =
        |it: &Searched| it.verdict.findings.solution.as_ref().map_or(u64::MAX, |(_, cost)| *cost);
    if cost(&earlier) < cost(&later) && later.verdict.findings.all.is_none() {
        (later.compiled, later.verdict.findings.solution) =
            (earlier.compiled, earlier.verdict.findings.solution);
    }
    // A round that has come to its end needs nothing of the bounds before it.
    let is_final =
        matches!(later.verdict.ending, Ending::Over(Status::Solved | Status::Unsolvable));
    later.trusts_formulas |= earlier.trusts_formulas && !is_final;
    let (findings, earlier) = (&mut later.verdict.findings, earlier.verdict.findings.bound);
    findings.bound = findings.bound.max(earlier);
    later
}
