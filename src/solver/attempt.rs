//! One search of an instance, just as the options ask, and what it would claim.

use std::sync::Arc;

use web_time::Instant;

use super::brief::Asked;
use super::choices::Choices;
use super::claim::Pruning;
use super::joining::{join, signature};
use super::overestimate::Overestimate;
use super::proof::{Proof, prove};
use super::record::Record;
use super::replay::bug;
use super::solver::Solver;
use super::{Algorithm, Amount, Outcome, Share};
use crate::analysis::invariants;
use crate::model::play::Interpreter;
use crate::model::{Model, Role};
use crate::search::engine::Procedure;
use crate::search::journal::Journal;
use crate::search::limits::Setback;
use crate::search::order::Order;
use crate::search::parallel::transport::Alone;
use crate::search::space::{MAX_COST, Path};
use crate::search::threads::{IS_WASM, lock};
use crate::search::verdict::{Findings, Verdict};
use crate::search::{Limit, Stats, Status};
use crate::source::{Code, Diagnostic};
use crate::strategy::{self, Compiled, Growth, Instance, Ranks, Reduction, Run, Searched};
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
    Asked { solver, choices: Choices::new(solver.model, solver.options)? }.attempt()
}

impl Asked<'_, '_> {
    fn attempt(&self) -> Result<Attempt, Diagnostic> {
        let (solver @ &Solver { model, options, began, .. }, choices) =
            (self.solver, &self.choices);
        let reason = obstruction(solver)?;
        let doubted = choices.heuristic.filter(|_| options.prove && reason.is_none());
        let proof = match doubted.map(|(name, _)| prove(solver, name)) {
            Some(Ok(proof)) => proof,
            Some(Err(Setback::Refused(error))) if model.stop.cause().is_none() => {
                return Err(error);
            }
            _ => Proof::Unsettled,
        };
        let (mut run, mut shares) = (solver.run(), Vec::new());
        run.journal = options.record.map(|most| Journal::new(most, model.map.is_some()));
        let searched = self.search(&mut run, reason.is_some(), &mut shares);
        model.stop.lift();
        let mut outcome = Outcome {
            reason,
            weight: choices.weight(),
            heuristic: choices.method(options).heuristic,
            stats: Stats { elapsed: run.search_time(), distinct: 1, ..Stats::default() },
            shares,
            may_be_quick: !options.quick
                && !matches!(choices.procedure, Procedure::Count(_))
                && choices.algorithm.is_optimal(),
            load_time: run.began_searching.unwrap_or_else(Instant::now) - began,
            ..Outcome::unsolved(model, choices.algorithm, options.backend)
        };
        let mut evidence = None;
        match searched {
            Ok(searched) => evidence = Some(self.conclude(&mut outcome, searched, &run, proof)?),
            Err(Setback::Stopped(status)) => {
                outcome.end(status, Amount::bound(0, model), &Pruning::exhaustive(model))
            }
            Err(Setback::Refused(error)) => {
                let status = model.stop.cause().ok_or(error)?;
                outcome.stats = Stats { elapsed: run.search_time(), ..*lock(&solver.progress) };
                outcome.end(status, Amount::bound(0, model), &Pruning::exhaustive(model));
            }
        }
        outcome.settle_count(options);
        Ok(Attempt { outcome, evidence })
    }

    /// Fills in what a search has found.
    fn conclude(
        &self,
        outcome: &mut Outcome,
        searched: Searched,
        run: &Run,
        proof: Proof,
    ) -> Result<Evidence, Diagnostic> {
        let Searched {
            compiled,
            procedure,
            verdict,
            trusts_formulas,
            is_unsettled,
            mut used,
            mut notes,
        } = searched;
        let (solver @ &Solver { model, .. }, choices) = (self.solver, &self.choices);
        let status = verdict.status().ok_or_else(|| cost_overflow(model))?;
        let Verdict { findings, stats, .. } = verdict;
        let is_breadth_enough = choices.algorithm == Algorithm::BreadthFirst
            && solver.task().is_ok_and(Task::has_equal_costs);
        let pruning = Pruning {
            is_greedy: is_unsettled
                || !(choices.algorithm.is_optimal()
                    || is_breadth_enough
                    || choices.weight() == Some(1.0)),
            has_own_heuristic: trusts_formulas && !matches!(proof, Proof::Proved),
            met_dead_end: findings.trusted_dead_ends,
            ..Pruning::exhaustive(model)
        };
        if let Some(covers) = findings.covers {
            used.push(Reduction::ExactCover);
            notes.push(format!(
                "The moves only use up cells and pieces, so each solution is an exact cover. The rules were tried on {}.",
                crate::source::wording::count(covers, "cover")
            ));
        } else if findings.went_depth_first && choices.algorithm != Algorithm::IdaStar {
            used.push(Reduction::DepthFirst);
            notes.push(
                "The count went on depth first, since storing every state did not pay.".to_owned(),
            );
        }
        outcome.algorithm = match procedure {
            _ if findings.went_depth_first => Algorithm::IdaStar,
            Procedure::IterativeDeepening { .. } => Algorithm::IdaStar,
            Procedure::Bidirectional => Algorithm::Bidirectional,
            Procedure::BestFirst(Order::Anytime(_)) => Algorithm::Anytime,
            _ => choices.algorithm,
        };
        if choices.growth == Growth::FromNothing && used.contains(&Reduction::Heuristics) {
            outcome.heuristic = "auto".to_owned();
        }
        outcome.stats = Stats { elapsed: outcome.stats.elapsed, ..stats };
        (outcome.backend, outcome.used, outcome.explanation) =
            (solver.backend_of(&compiled), used, notes);
        let bound = Amount::bound(findings.bound, model);
        outcome.end(status, bound, &pruning);
        outcome.lower_bound = outcome.lower_bound.or(is_unsettled.then_some(bound));
        if let Some(journal) = &run.journal {
            outcome.record = Some(Record::new(model, &compiled.layout, journal, procedure)?);
        }
        let mut evidence = Evidence {
            compiled,
            pruning,
            path: Path::default(),
            overestimate: None,
            is_undercut: false,
            met_inconsistency: findings.met_inconsistency,
        };
        match self.add_solutions(outcome, findings, &mut evidence) {
            Ok(()) => {}
            Err(Setback::Stopped(status)) => outcome.end(status, bound, &evidence.pruning),
            Err(Setback::Refused(error)) => return Err(error),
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
        run: &mut Run,
        is_obstructed: bool,
        shares: &mut Vec<Share>,
    ) -> Result<Searched, Setback<Diagnostic>> {
        let (options, method) = (self.solver.options, self.choices.method(self.solver.options));
        let ranks = match options.has_ranks() {
            false => None,
            true if IS_WASM => {
                let message = "a search in WebAssembly cannot be saved or shared";
                return Err(Diagnostic::new(Code::Usage, message).into());
            }
            true => Some(self.ranks(run)?),
        };
        if is_obstructed {
            return Err(Status::Unsolvable.into());
        }
        let escalation = self.solver.grounded.escalation(method);
        if let Some(mut ranks) = ranks {
            let searched = ranks.solve(run, options.checkpoint.as_ref(), &escalation, self);
            shares.extend(ranks.shares.iter().filter(|_| options.cluster_size().is_some()));
            return searched;
        }
        let searched = if options.quick {
            run.journal = None;
            strategy::quick(run, &escalation, self)
        } else {
            strategy::search(run, &escalation, self, &mut Alone::default())
        };
        // What was compiled as the time ran out may be unfinished, and is not for later instances.
        if self.solver.model.stop.cause().is_some() {
            *lock(&escalation) = Default::default();
        }
        let so_far = searched?;
        let is_cramped = so_far.verdict.ending == Status::Limit(Limit::Memory).into();
        let is_depth_first =
            matches!(so_far.procedure, Procedure::IterativeDeepening { .. } | Procedure::Count(_));
        if !(is_cramped && options.fallback) || is_depth_first {
            return Ok(so_far);
        }
        let (compiled, findings) = (&so_far.compiled, &so_far.verdict.findings);
        let (procedure, limits) =
            (Procedure::IterativeDeepening { floor: findings.bound }, run.limits_left(compiled));
        let mut verdict = run.search(compiled, procedure, &limits, u64::MAX, &mut |_, _| None)?;
        verdict.findings.trusted_dead_ends |= findings.trusted_dead_ends;
        run.conclude(compiled, &mut verdict);
        Ok(Searched { procedure, verdict, ..so_far })
    }

    fn ranks(&self, run: &mut Run) -> Result<Ranks, Setback<Diagnostic>> {
        let (options, choices) = (self.solver.options, &self.choices);
        if choices.procedure != Procedure::BestFirst(Order::Cheapest) || options.fallback {
            let message =
                "`--hosts` and `--checkpoint` find one solution, with `astar` or `dijkstra`";
            let help = "leave out `--count`, `--all`, `--unique`, `--fallback` and any other `--algorithm`";
            return Err(Diagnostic::new(Code::Usage, message).help(help).into());
        }
        run.journal = None;
        let signature = signature(self.solver, "solve")
            .with("the algorithm", choices.algorithm)
            .with("the heuristic", choices.method(options).heuristic);
        Ok(Ranks::new(join(run, options, &signature)?, signature))
    }

    /// Replays what was found.
    fn add_solutions(
        &self,
        outcome: &mut Outcome,
        findings: Findings,
        evidence: &mut Evidence,
    ) -> Result<(), Setback<Diagnostic>> {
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
