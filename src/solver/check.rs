//! Settles whether a result may rest on the file's own heuristic: by a search without it, by a proof,
//! or by a state in which it overestimates.

use std::sync::MutexGuard;
use std::time::Duration;

use web_time::Instant;

use super::attempt::{Attempt, Evidence, attempt};
use super::check_budget::{Checks, work_of};
use super::claim::Pruning;
use super::overestimate::{Overestimate, warning};
use super::proof::{Proof, is_proved, prove_briefly};
use super::solver::Solver;
use super::{Algorithm, Amount, Assumption, Check, CheckResult, Event, Optimal, Options, Outcome};
use crate::constraints::Budget;
use crate::search::space::{DEAD_END, Path, Space};
use crate::search::state_graph::{AtGoal, StateGraph};
use crate::search::stop::Stop;
use crate::search::threads::lock;
use crate::search::watch::Watch;
use crate::search::{Stats, Status};
use crate::source::{Code, Diagnostic};
use crate::strategy::Instance;

/// The states that a second search may expand when other answers rest on the result.
const THOROUGH: u64 = 2_000_000;
/// The first of the two searches gets one part in so many of the budget.
const FIRST_PART: u64 = 8;
/// From this much work on, the second search derives estimates of its own.
const WORK_FOR_TABLES: u64 = 4_000_000;
/// What tables add to the work of each expansion.
const TABLE_WORK: u64 = 30;
/// Compiling one term, and one step of a solver, in the time of a state.
const WORK_PER_TERM: u64 = 5;
const WORK_PER_STEP: u64 = 10;
/// The clauses that are made in that time.
const CLAUSE_BYTES_PER_WORK: u64 = 4;
/// The instructions of bytecode that take as long as storing a state, and the evaluator's slowness.
const INSTRUCTIONS_PER_STATE: u64 = 40;
const INTERPRETED: u64 = 8;
/// What a state adds to a sample, beside its moves.
const WORK_PER_SAMPLED: u64 = 4;
/// The states of a sample for each one of the solution that it spreads from.
const STATES_PER_SEED: usize = 32;
/// Where states are far slower than is usual, the clock ends a check: after this, and as long again
/// as the search took.
const LONGEST: Duration = Duration::from_secs(1);

/// Gives the attempt's outcome, without its assumption if that can be settled.
pub fn settle(solver: &Solver, attempt: Attempt) -> Result<Outcome, Diagnostic> {
    let Attempt { outcome, evidence } = attempt;
    let Some(evidence) = evidence.filter(|it| it.pruning.has_own_heuristic) else {
        return Ok(outcome);
    };
    let is_named = solver.options.heuristic.is_some() && !solver.options.checks_thoroughly;
    let is_final = outcome.optimal == Optimal::Assumed && outcome.lower_bound.is_none();
    if is_named || !is_final || !outcome.assumptions.contains(&Assumption::Heuristic) {
        return Ok(unchecked(solver, outcome, &evidence));
    }
    let began = Instant::now();
    let mut checker = Checker { solver, own: outcome, evidence, spent: Stats::default() };
    let result = match checker.examine() {
        Finding::Holds(result) => {
            let pruning = Pruning { has_own_heuristic: false, ..checker.evidence.pruning };
            checker.own.end(checker.own.status, Amount::ZERO, &pruning);
            result
        }
        Finding::Unsettled => CheckResult::Unsettled,
        Finding::Overestimates(example) => {
            checker.refute(example);
            let second = checker.search_to_the_end()?;
            checker.take_over(second)?;
            CheckResult::Refuted
        }
        Finding::Differs(second) => {
            let example = Overestimate::along(
                &checker.path_of(&second),
                solver.model,
                solver,
                &checker.evidence.compiled,
            );
            checker.refute(example.ok().flatten());
            checker.take_over(*second)?;
            CheckResult::Refuted
        }
    };
    let check = Check { result, stats: Stats { elapsed: began.elapsed(), ..checker.spent } };
    Ok(Outcome { check: Some(check), ..checker.own })
}

/// The outcome of just the search that was asked for, with what that has shown.
fn unchecked(solver: &Solver, mut outcome: Outcome, evidence: &Evidence) -> Outcome {
    if let Some(example) = &evidence.overestimate {
        let message = "the heuristic overestimates, so a cheaper solution may exist";
        solver.warn(warning(message, &outcome.heuristic, Some(example), solver.model));
    }
    if evidence.has_overestimated() && outcome.assumptions.contains(&Assumption::Heuristic) {
        (outcome.optimal, outcome.was_overestimate_seen) = (Optimal::No, true);
    }
    outcome
}

enum Finding {
    Holds(CheckResult),
    Unsettled,
    Overestimates(Option<Overestimate>),
    /// A search without the heuristic has come to another result.
    Differs(Box<Attempt>),
}

struct Checker<'a, 's> {
    solver: &'a Solver<'s>,
    /// The outcome of the user's own search.
    own: Outcome,
    evidence: Evidence,
    spent: Stats,
}

impl Checker<'_, '_> {
    fn checks(&self) -> MutexGuard<'_, Checks> {
        lock(&self.solver.tasks.checks)
    }

    fn formulas(&self) -> &[usize] {
        &self.evidence.compiled.estimator.formulas
    }

    fn examine(&mut self) -> Finding {
        if self.evidence.has_overestimated() {
            return Finding::Overestimates(self.evidence.overestimate.clone());
        }
        if self.has_formulas() && self.formulas().iter().all(|&it| is_proved(self.solver, it)) {
            return Finding::Holds(CheckResult::Proved);
        }
        let mut checks = self.checks();
        if let Some(example) = checks.refuted.get(&self.own.heuristic) {
            return Finding::Overestimates(example.clone());
        }
        checks.earn(work_of(self.own.stats));
        checks.is_doubted |= self.evidence.met_inconsistency || self.own.stats.reopened > 0;
        drop(checks);
        // Most puzzles are small enough for the first search, and many of the rest have a quick proof.
        let is_thorough = self.solver.options.checks_thoroughly;
        let small = if is_thorough { None } else { self.search_briefly(FIRST_PART) };
        small
            .or_else(|| self.prove())
            .or_else(|| self.look_near_solution())
            .or_else(|| self.search_briefly(1))
            .unwrap_or(Finding::Unsettled)
    }

    /// A quick search may end with rules that were compiled without them.
    fn has_formulas(&self) -> bool {
        !self.formulas().is_empty()
    }

    /// The user's limits, with these `nodes` in place of theirs and a time limit for slow states.
    fn stop(&self, nodes: Option<u64>) -> Stop {
        let stop = self.solver.stop.with_nodes(nodes);
        match self.solver.options.checks_thoroughly {
            true => stop,
            false => stop.within(LONGEST + self.own.stats.elapsed),
        }
    }

    /// The work of compiling the rules once more.
    fn compiling(&self) -> u64 {
        self.solver.task().map_or(0, |it| WORK_PER_TERM * it.terms.len() as u64)
    }

    /// The states that one expansion handles, itself included.
    fn per_expansion(&self) -> u64 {
        work_of(self.own.stats).div_ceil(self.own.stats.expanded.max(1)).max(2)
    }

    /// How many plain states one of this puzzle's is worth.
    fn weight(&self) -> u64 {
        let Evidence { compiled, path, .. } = &self.evidence;
        let start = compiled.pack(self.solver.start());
        let state = path.iter().nth(path.iter().len() / 2).map_or(&start[..], |it| it.0);
        let instructions = self.solver.space(compiled).instructions_to_expand(state);
        instructions
            .map_or(INTERPRETED, |it| 1 + it / self.per_expansion() / INSTRUCTIONS_PER_STATE)
    }

    /// With one part in so many of the budget.
    fn search_briefly(&mut self, parts: u64) -> Option<Finding> {
        let (own, is_thorough) = (self.own.stats, self.solver.options.checks_thoroughly);
        // Weighing takes time too, which tells in a batch of brief searches.
        if !is_thorough
            && self.checks().for_search(work_of(own), 1) / parts
                <= work_of(own).min(WORK_FOR_TABLES)
        {
            return None;
        }
        let (per_expansion, weight) = (self.per_expansion(), self.weight());
        let work = self.checks().for_search(work_of(own), weight) / parts;
        let work = work.saturating_sub(self.compiling() / weight);
        let has_tables = is_thorough || work >= WORK_FOR_TABLES;
        let nodes = match is_thorough {
            true => self.solver.options.limits.nodes.unwrap_or(THOROUGH),
            false => work / (per_expansion + if has_tables { TABLE_WORK } else { 0 }),
        };
        // A blind search expands what the user's own did, and more.
        if !has_tables && nodes <= own.expanded {
            return None;
        }
        let mut options = self.without_heuristic(has_tables, false).on_its_own();
        options.limits = self.stop(Some(nodes)).limits;
        options.cache.take_if(|_| !is_thorough);
        // It may meet a fault in states that the user's own search had no need of.
        let second = self.search(&options, is_thorough).ok();
        let stats = second.as_ref().map(|it| it.outcome.stats);
        let spent = stats.filter(|_| !has_tables).map_or(work, work_of);
        self.checks().spend_on_search(spent + self.compiling() / weight, weight);
        let second = second.filter(|it| it.outcome.lower_bound.is_none())?;
        let answer = |it: &Outcome| (it.cost, it.solution_count.clone(), it.is_unique);
        Some(match answer(&second.outcome) == answer(&self.own) {
            true => Finding::Holds(CheckResult::Confirmed),
            false => Finding::Differs(Box::new(second)),
        })
    }

    fn prove(&mut self) -> Option<Finding> {
        if !self.has_formulas() || self.solver.options.prove {
            return None;
        }
        let work = self.checks().take_for_proof(self.compiling())?;
        let stop = self.stop(Some(work / WORK_PER_STEP));
        let memory = stop.limits.memory.unwrap_or(u64::MAX).min(work * CLAUSE_BYTES_PER_WORK);
        let stop = stop.with_memory(Some(memory));
        let budget = Budget::new(&stop, self.solver.options.schedule, &|_| ());
        for &index in self.formulas() {
            match prove_briefly(self.solver, index, &budget) {
                Proof::Proved => {}
                Proof::Doubted(_) => {
                    self.checks().doubt_once();
                    return None;
                }
                _ => return None,
            }
        }
        self.checks().proved(work.saturating_sub(budget.steps() * WORK_PER_STEP));
        Some(Finding::Holds(CheckResult::Proved))
    }

    /// Spreads out from the end of the solution, where some true costs are soon known.
    fn look_near_solution(&mut self) -> Option<Finding> {
        let Evidence { compiled, path, .. } = &self.evidence;
        let work = self.checks().take_for_sample()?;
        let states = work / (WORK_PER_SAMPLED + self.per_expansion() * self.weight());
        if compiled.is_rough {
            return None;
        }
        let seeds = path.iter().rev().take(1 + states as usize / STATES_PER_SEED).map(|it| it.0);
        let (stop, mut space) = (self.stop(None), self.solver.space(compiled));
        let watch = Watch::new(&stop).pausing_after(states);
        let graph = StateGraph::explore(&mut space, seeds, AtGoal::Stop, watch).ok()?;
        let estimates = (0..graph.len()).map(|at| space.estimate(graph.state(at)).ok());
        let estimates = estimates.collect::<Option<Vec<_>>>()?;
        let left = graph.distances(&Stop::default()).ok()?;
        let too_high = (0..graph.len()).filter(|&at| estimates[at] > left[at]);
        if let Some(at) = too_high.min_by_key(|&at| left[at]) {
            let (model, layout) = (self.solver.model, &compiled.layout);
            let example =
                Overestimate::new(model, layout, graph.state(at), estimates[at], left[at]);
            return Some(Finding::Overestimates(Some(example)));
        }
        let falls = |(from, cost, to): (usize, u64, usize)| {
            estimates[from] > estimates[to].saturating_add(cost) && estimates[from] != DEAD_END
        };
        let was_doubted = self.checks().is_doubted;
        if was_doubted || !graph.moves().any(falls) {
            return None;
        }
        self.checks().is_doubted = true;
        drop(space);
        self.look_near_solution()
    }

    fn refute(&self, example: Option<Overestimate>) {
        let name = &self.own.heuristic;
        let example = self.checks().refuted.entry(name.clone()).or_insert(example).clone();
        let message =
            format!("the heuristic `{name}` overestimates, so the search went on without it");
        let warning = warning(&message, name, example.as_ref(), self.solver.model);
        self.solver.warn(
            warning.help(format!("correct it, or pass `--heuristic {name}` to use it as it is")),
        );
    }

    /// The user's question, for a search that has none of the file's heuristics.
    fn without_heuristic(&self, has_tables: bool, is_quick: bool) -> Options {
        let plain =
            Options { record: None, prove: false, quick: false, ..self.solver.options.clone() };
        let model = self.solver.model;
        if !has_tables || model.heuristics.contains_key("auto") {
            return Options { heuristic: None, algorithm: Some(Algorithm::Dijkstra), ..plain };
        }
        // The file's own choice may not look for the cheapest.
        let overrules = model.default_algorithm.is_some() && !is_quick;
        let algorithm = overrules.then_some(Algorithm::AStar);
        Options { heuristic: Some("auto".to_owned()), algorithm, quick: is_quick, ..plain }
    }

    fn search_to_the_end(&mut self) -> Result<Attempt, Diagnostic> {
        let mut options = self.without_heuristic(true, self.solver.options.quick);
        // A saved search's counts are of all its sittings, and its limit is for this one.
        if let Some(limit) = options.limits.nodes.as_mut().filter(|_| options.checkpoint.is_none())
        {
            *limit = limit.saturating_sub(self.own.stats.expanded);
        }
        options.checkpoint.iter_mut().for_each(|it| it.folder.push("without-heuristic"));
        self.search(&options, true)
    }

    /// The user hears of its progress only if it `may_take_long`.
    fn search(&mut self, options: &Options, may_take_long: bool) -> Result<Attempt, Diagnostic> {
        let own @ &Solver { model, tasks, .. } = self.solver;
        let mut relay = |event: Event| match event {
            _ if !may_take_long => {}
            Event::Warning(said) if said.kind() == Code::Interpreted => {}
            Event::Warning(warning) => own.warn(warning.clone()),
            event => own.observe(event),
        };
        model.stop.impose();
        let second = attempt(&Solver::new(model, options, tasks, &mut relay, own.stop.began));
        model.stop.lift();
        let stats = second.as_ref().map_or_else(|_| Stats::default(), |it| it.outcome.stats);
        self.spent = self.spent.followed_by(stats);
        second
    }

    /// Another search's solution, packed as the user's own search packs states.
    fn path_of(&self, second: &Attempt) -> Path {
        let (mut path, own) = (Path::default(), &self.evidence.compiled);
        if let Some(Evidence { compiled, path: theirs, .. }) = &second.evidence {
            for (state, paid) in theirs.iter() {
                let state = compiled.layout.unpack(self.solver.model, state);
                path.push(&own.layout.pack(self.solver.model, &state), paid);
            }
        }
        path
    }

    /// Takes what the `second` search found, and keeps what tells of the user's own.
    fn take_over(&mut self, second: Attempt) -> Result<(), Diagnostic> {
        let path = self.own.record.is_some().then(|| self.path_of(&second));
        let own = std::mem::replace(&mut self.own, second.outcome);
        let new = &mut self.own;
        (new.algorithm, new.heuristic, new.backend) = (own.algorithm, own.heuristic, own.backend);
        (new.stats, new.load_time, new.shares) = (own.stats, own.load_time, own.shares);
        (new.used, new.explanation, new.record) = (own.used, own.explanation, own.record);
        let is_own_cheaper = own.cost.is_some_and(|cost| new.cost.is_none_or(|other| cost < other));
        if is_own_cheaper {
            (new.cost, new.steps, new.report) = (own.cost, own.steps, own.report);
            if self.solver.options.quick && matches!(new.status, Status::Limit(_)) {
                (new.status, new.optimal) = (Status::Solved, Optimal::No);
            }
        } else if let Some((record, path)) = new.record.as_mut().zip(path) {
            let mut space = self.solver.space(&self.evidence.compiled);
            record.add_estimates(self.solver.model, &path, &mut space)?;
        }
        Ok(())
    }
}
