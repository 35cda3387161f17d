//! One search of an instance, just as the options ask, and what it would claim.

use std::sync::Arc;

use web_time::Instant;

use super::claim::Pruning;
use super::job::Job;
use super::joining::{join, signature};
use super::overestimate::Overestimate;
use super::proof::{Proof, prove};
use super::question::Question;
use super::record::Record;
use super::replay::bug;
use super::solver::Solver;
use super::{Algorithm, Amount, Event, Outcome, Share};
use crate::analysis::invariants;
use crate::model::play::Interpreter;
use crate::model::{Model, Role};
use crate::search::engine::Procedure;
use crate::search::limits::Abort;
use crate::search::order::Order;
use crate::search::question::Deepening;
use crate::search::space::{MAX_COST, Path};
use crate::search::threads::{IS_WASM, lock};
use crate::search::verdict::{Findings, Verdict};
use crate::search::{Stats, Status};
use crate::source::{Code, Diagnostic};
use crate::strategy::{Compiled, Growth, Instance, Ranks, Reduction, Searched, drive, seek_fault};
use crate::task::Task;

pub struct Attempt {
    pub outcome: Outcome,
    /// `None` if no search came back.
    pub evidence: Option<Evidence>,
}

/// What a search has shown of the file's own heuristic.
pub struct Evidence {
    pub compiled: Arc<Compiled>,
    pub pruning: Pruning,
    /// The solution, which is empty if there is none.
    pub path: Path,
    pub overestimate: Option<Overestimate>,
    /// Whether the solution is cheaper than the search thought, which only an overestimate explains.
    pub is_undercut: bool,
    pub met_inconsistency: bool,
}

impl Evidence {
    pub fn has_overestimated(&self) -> bool {
        self.overestimate.is_some() || self.is_undercut
    }
}

pub fn attempt(solver: &Solver) -> Result<Attempt, Diagnostic> {
    Job { solver, question: Question::new(solver.model, solver.options)?, ceiling: None }.attempt()
}

impl Job<'_, '_> {
    fn attempt(&self) -> Result<Attempt, Diagnostic> {
        let (solver @ &Solver { model, options, .. }, question) = (self.solver, &self.question);
        let reason = obstruction(solver)?;
        let doubted = question.heuristic.filter(|_| options.prove && reason.is_none());
        let proof = match doubted.map(|(name, _)| prove(solver, name)) {
            Some(Ok(proof)) => proof,
            Some(Err(Abort::Refused(error))) if model.stop.cause().is_none() => {
                return Err(error);
            }
            _ => Proof::Unsettled,
        };
        let mut shares = Vec::new();
        let searched = self.search(reason.is_some(), &mut shares);
        model.stop.lift();
        let told = *lock(&solver.progress);
        let (stats, began_searching) = match &searched {
            Ok(searched) => (searched.verdict.stats, searched.began_searching),
            Err(_) => (Stats { distinct: told.distinct.max(1), ..told }, None),
        };
        let configuration = &question.configuration;
        let mut outcome = Outcome {
            reason,
            weight: question.weight(),
            heuristic: question.heuristic_name().to_owned(),
            stats,
            shares,
            may_be_quick: !configuration.is_quick()
                && !configuration.counts()
                && question.algorithm.is_optimal(),
            load_time: began_searching.unwrap_or_else(|| Instant::now() - stats.elapsed)
                - solver.stop.began,
            ..Outcome::unsolved(model, question.algorithm, options.backend)
        };
        let mut evidence = None;
        match searched {
            Ok(searched) => evidence = Some(self.conclude(&mut outcome, searched, proof)?),
            Err(Abort::Stopped(status)) => {
                outcome.end(status, Amount::bound(0, model), &Pruning::exhaustive(model))
            }
            Err(Abort::Refused(error)) => {
                let status = model.stop.cause().ok_or(error)?;

                outcome.end(status, Amount::bound(0, model), &Pruning::exhaustive(model));
            }
        }
        if outcome.status == Status::Unsolvable && may_hide_fault(&outcome, evidence.as_ref()) {
            let needs_no_record =
                evidence.is_none() || outcome.used.contains(&Reduction::Bookkeeping);
            look_for_fault(solver, needs_no_record, outcome.stats.expanded)?;
        }
        if outcome.status == Status::Unsolvable
            && let Some(sentence) = stuck_at_start(model)
        {
            outcome.reason =
                Some(outcome.reason.map_or(sentence.clone(), |it| it + " " + &sentence));
        }
        outcome.settle_count(options);
        Ok(Attempt { outcome, evidence })
    }

    /// Fills in what a search has found.
    fn conclude(
        &self,
        outcome: &mut Outcome,
        searched: Searched,
        proof: Proof,
    ) -> Result<Evidence, Diagnostic> {
        let Searched {
            compiled,
            procedure,
            verdict,
            trusts_formulas,
            is_unsettled,
            used,
            notes,
            lack,
            recordings,
            ..
        } = searched;
        let (solver @ &Solver { model, .. }, question) = (self.solver, &self.question);
        let status = verdict.status().ok_or_else(|| cost_overflow(model))?;
        let Verdict { findings, .. } = verdict;
        let is_breadth_enough = question.algorithm == Algorithm::BreadthFirst
            && solver.task().is_ok_and(Task::has_equal_costs);
        let pruning = Pruning {
            is_greedy: is_unsettled
                || !(question.algorithm.is_optimal()
                    || is_breadth_enough
                    || question.weight() == Some(1.0)),
            has_own_heuristic: trusts_formulas && !matches!(proof, Proof::Proved),
            met_dead_end: findings.seen.dead_end,
            ..Pruning::exhaustive(model)
        };
        outcome.algorithm = match procedure {
            _ if used.contains(&Reduction::ExactCover) => Algorithm::IdaStar,
            Procedure::Count(it) if it.deepening == Deepening::AtOnce => Algorithm::IdaStar,
            Procedure::IterativeDeepening { .. } => Algorithm::IdaStar,
            Procedure::Bidirectional => Algorithm::Bidirectional,
            Procedure::BestFirst(Order::Anytime(_)) => Algorithm::Anytime,
            _ => question.algorithm,
        };
        if question.configuration.growth == Growth::FromNothing
            && used.contains(&Reduction::Heuristics)
        {
            outcome.heuristic = "auto".to_owned();
        }

        (outcome.backend, outcome.used, outcome.explanation) =
            (solver.backend_of(&compiled), used, notes);
        outcome.lack = lack.map(str::to_owned);
        let bound = Amount::bound(findings.bound, model);
        outcome.end(status, bound, &pruning);
        outcome.lower_bound = outcome.lower_bound.or(is_unsettled.then_some(bound));
        outcome.record = Record::new(model, &recordings)?;
        let mut evidence = Evidence {
            compiled,
            pruning,
            path: Path::default(),
            overestimate: None,
            is_undercut: false,
            met_inconsistency: findings.seen.inconsistency,
        };
        match self.add_solutions(outcome, findings, &mut evidence) {
            Ok(()) => {}
            Err(Abort::Stopped(status)) => outcome.end(status, bound, &evidence.pruning),
            Err(Abort::Refused(error)) => return Err(error),
        }
        if let Proof::Refuted(overestimate) = proof {
            evidence.overestimate = Some(overestimate);
        }
        Ok(evidence)
    }

    /// A puzzle that `is_obstructed` needs no search, but ranks must still be sure that they have
    /// the same one.
    fn search(
        &self,
        is_obstructed: bool,
        shares: &mut Vec<Share>,
    ) -> Result<Searched, Abort<Diagnostic>> {
        let (solver, mut resources) = (self.solver, self.solver.resources());
        let mut ranks = None;
        if self.question.configuration.has_ranks() && !IS_WASM {
            let signature = signature(solver, "solve")
                .with("the algorithm", self.question.algorithm)
                .with("the heuristic", self.question.heuristic_name());
            ranks = Some(Ranks::new(join(solver, &mut resources, &signature)?, signature));
        }
        if is_obstructed {
            return Err(Status::Unsolvable.into());
        }
        if let Some(ranks) = &mut ranks {
            ranks.prepare(solver.options.checkpoint.as_ref(), solver, &mut resources.stop)?;
        }
        let searched = drive(self, resources, ranks.as_mut());
        if solver.options.cluster_size().is_some() {
            shares.extend(ranks.iter().flat_map(|it| &it.shares));
        }
        searched
    }

    /// Replays what was found.
    fn add_solutions(
        &self,
        outcome: &mut Outcome,
        findings: Findings,
        evidence: &mut Evidence,
    ) -> Result<(), Abort<Diagnostic>> {
        let (compiled, pruning) = (&*evidence.compiled, &evidence.pruning);
        let Some((path, claimed)) = &findings.solution else { return Ok(()) };
        let listed = findings.all.iter().flat_map(|it| &it.listed).next();
        let path = listed.filter(|_| self.solver.options.unique).unwrap_or(path);
        let (model, mut replayer) = (self.solver.model, self.solver.replayer(compiled));
        let replayed = replayer.replay(path)?;
        // A path is cheaper than the search thought if its beginning was improved later.
        let is_undercut =
            replayed.cost < *claimed && !pruning.is_greedy && outcome.status == Status::Solved;
        let is_trusted = pruning.has_own_heuristic;
        if replayed.cost > *claimed || (is_undercut && !is_trusted) {
            return Err(bug("the path found does not cost what the search said").into());
        }
        evidence.is_undercut = is_undercut;
        evidence.path = replayed.priced(path);
        if is_trusted {
            evidence.overestimate =
                Overestimate::along(&evidence.path, model, self.solver, compiled)?;
        }
        if let Some(record) = &mut outcome.record {
            record.add_estimates(model, path, &mut self.solver.space(compiled))?;
        }
        outcome.cost = Some(Amount::new(replayed.cost, model));
        outcome.lower_bound = outcome.lower_bound.min(outcome.cost);
        (outcome.steps, outcome.report) = (replayed.steps, replayed.report);
        if let Some(all) = &findings.all {
            outcome.add_count(all, self.solver.options, &mut replayer)?;
        }
        Ok(())
    }
}

/// Why there is no solution, if that can be told without a search.
fn obstruction(solver: &Solver) -> Result<Option<String>, Diagnostic> {
    let model = solver.model;
    let show = |variable: usize, code| {
        let variable = &model.variables[variable];
        model.symbols.show(&variable.decode(code), variable.ty.of_cell())
    };
    let broken =
        solver.task().ok().and_then(|it| invariants::obstruction(it, solver.start(), show));
    if broken.is_none() && Interpreter::new(model).is_avoided(&model.start)? {
        return Ok(Some("The start is one of the states that `[avoid]` rules out.".to_owned()));
    }
    let has_moves = model.rules.iter().any(|rule| rule.role == Role::Move);
    if !has_moves && model.horizon.is_none() && !Interpreter::new(model).is_goal(&model.start)? {
        let advice = "Add `[[moves]]`, or mark cells to be filled in with `unknown`.";
        return Ok(Some(format!("The start is no goal, and there are no moves. {advice}")));
    }
    Ok(broken)
}

/// Whether states were passed over, and not on the word of the file, which may know that they fault.
fn may_hide_fault(outcome: &Outcome, evidence: Option<&Evidence>) -> bool {
    evidence.is_none_or(|Evidence { pruning, .. }| match pruning.met_dead_end {
        true => !pruning.has_own_heuristic,
        false => !outcome.used.is_empty(),
    })
}

/// A count of the moves overflows on any long walk. That is no matter if the verdict `needs_no_record` of them.
fn look_for_fault(solver: &Solver, needs_no_record: bool, expanded: u64) -> Result<(), Diagnostic> {
    let may_fault = |it: &Solver| it.task().is_ok_and(Task::may_fault);
    let simpler = (needs_no_record && may_fault(solver))
        .then(|| solver.grounded().without_bookkeeping(solver.start()));
    let simpler = simpler.flatten().filter(|(_, dropped)| dropped.ceiling.is_none());
    let unheard = &mut |_: Event| ();
    let seek = |it: &Solver| match may_fault(it) {
        true => seek_fault(it, &it.resources(), expanded),
        false => Ok(()),
    };
    simpler.map_or_else(|| seek(solver), |(task, _)| seek(&solver.with_task(task, unheard)))
}

/// A sentence if there are moves, but none can be made. That is mostly a slip in the start or a rule.
fn stuck_at_start(model: &Model) -> Option<String> {
    let mut can_move = model.rules.iter().all(|rule| rule.role != Role::Move);
    let tried = Interpreter::new(model).each_move(&model.shown_start, &mut |_| {
        can_move = true;
        false
    });
    if can_move || tried.is_err() {
        return None;
    }
    let mut variables = model.variables.iter().zip(&model.shown_start);
    let lack = variables.find_map(|(variable, start)| {
        let blank = variable.blank.as_ref().filter(|&it| start.cells().all(|cell| cell != *it))?;
        let blank = model.symbols.show(blank, variable.ty.of_cell());
        Some(format!("There is no blank, `{blank}`, in `{}`.", variable.name.text))
    });
    let advice = lack.unwrap_or("`solve play` says why a move is not legal.".to_owned());
    Some(format!("No move applies at the start. {advice}"))
}

fn cost_overflow(model: &Model) -> Diagnostic {
    let most = Amount::new(MAX_COST, model);
    let error = Diagnostic::new(
        Code::Overflow,
        format!("overflow: no solution costs {most} or less, and no total can be higher"),
    );
    let costs = model.rules.iter().map(|rule| &rule.cost.span).take(3);
    costs
        .fold(error, |error, span| error.at(span, "costs from here add up past it"))
        .help("use smaller costs")
}
