//! Establishes that a file's own heuristic never overestimates: by a solver, or state by state.

use web_time::Instant;

use super::Amount;
use super::interpreted::{formula, own_estimate};
use super::solver::Solver;
use crate::constraints::{Budget, Flaw, consistency};
use crate::model::play::{Interpreter, describe};
use crate::model::{Model, Stop};
use crate::search::Limits;
use crate::search::limits::Setback;
use crate::search::space::{DEAD_END, Space};
use crate::search::state_graph::{AtGoal, StateGraph};
use crate::search::threads::lock;
use crate::source::{Code, Diagnostic};
use crate::strategy::{Estimator, Instance};
use crate::task::ground::Grounding;

/// What a solver may spend on one heuristic, unless a time limit says how long it has.
const SOLVER_STEPS: u64 = 200_000;
const SOLVER_BYTES: u64 = 256 << 20;
/// Without a memory limit, a space larger than this is not listed.
pub const LISTING_BYTES: u64 = 1 << 30;

#[derive(Clone)]
pub enum Proof {
    Proved,
    /// A warning that shows a reachable state in which it overestimates.
    Refuted(Diagnostic),
    /// A warning that shows where it is inconsistent, in a state that may be unreachable.
    Doubted(Diagnostic),
    Unsettled,
}

pub fn estimate_text(units: u64, model: &Model) -> String {
    if units == DEAD_END { "inf".to_owned() } else { Amount::new(units, model).to_string() }
}

/// Asks a solver about the file's heuristic with this index. The time limit counts from `began`.
pub fn prove_consistent(solver: &Solver, index: usize, began: Instant) -> Proof {
    let (model, given) = (solver.model, &solver.options.limits);
    let key = (index, model.runtime_params.clone());
    if lock(&solver.grounded.consistent).contains(&key) {
        return Proof::Proved;
    }
    let Some(Ok((task, estimate))) =
        formula(model, index).map(|it| Grounding::for_proof(model, it))
    else {
        return Proof::Unsettled;
    };
    let stop = Stop::new(given.time.and_then(|it| began.checked_add(it)), given.interrupt.clone());
    let nodes = given.time.is_none().then_some(SOLVER_STEPS);
    let limits = Limits { nodes, memory: given.memory.or(Some(SOLVER_BYTES)), ..Limits::default() };
    match consistency(task, estimate, &Budget::new(&limits, &stop, &|_| ())) {
        Ok(None) => {
            lock(&solver.grounded.consistent).push(key);
            Proof::Proved
        }
        Ok(Some(flaw)) => doubt(model, index, flaw).map_or(Proof::Unsettled, Proof::Doubted),
        Err(_) => Proof::Unsettled,
    }
}

/// Holds it against the true cost of every reachable state, if they are few enough.
fn prove_by_listing(solver: &Solver, index: usize) -> Result<Proof, Diagnostic> {
    let (model, given) = (solver.model, &solver.options.limits);
    let limits = Limits { memory: given.memory.or(Some(LISTING_BYTES)), ..given.clone() };
    let compiled =
        solver.compile(Estimator { formulas: vec![index], ..Estimator::default() }, true);
    let (blind, mut run) = (solver.compile(Estimator::default(), true), solver.run());
    let (start, mut rules) = (blind.layout.pack(model, &model.start), solver.space(&blind));
    let graph = run.with_watch(&blind, &limits, |watch| {
        StateGraph::explore(&mut rules, [&start[..]].into_iter(), AtGoal::Stop, watch)
    })?;
    let Some(Ok(distances)) = graph.stopped_by().is_none().then(|| graph.distances()) else {
        return Ok(Proof::Unsettled);
    };
    let mut rules = solver.space(&compiled);
    for (at, &distance) in distances.iter().enumerate() {
        let estimate = rules.estimate(graph.state(at))?;
        if estimate > distance {
            let (name, declared) = model.heuristics.get_index(index).expect("a heuristic's index");
            let [estimate, distance] = [estimate, distance].map(|it| estimate_text(it, model));
            let state = describe(model, &blind.layout.unpack(model, graph.state(at)));
            let warning = Diagnostic::warning(
                Code::Overestimate,
                format!("the heuristic `{name}` overestimates"),
            )
            .at(declared.span(), format!("this gives {estimate}, but the true cost is {distance}"));
            return Ok(Proof::Refuted(warning.help(format!("in the state {state}"))));
        }
    }
    Ok(Proof::Proved)
}

/// Tries both ways on the file's part of the heuristic with this name, and warns if they fail.
pub(super) fn prove(solver: &Solver, name: &str) -> Result<Proof, Setback<Diagnostic>> {
    for index in solver.deriving(0, None, |it| it.named(name, None))?.formulas {
        let (name, declared) =
            solver.model.heuristics.get_index(index).expect("a heuristic's index");
        // Half of the time is left for the other way, and for the search.
        let earlier = solver.options.limits.time.and_then(|it| solver.began.checked_sub(it / 2));
        let proof = match prove_consistent(solver, index, earlier.unwrap_or(solver.began)) {
            Proof::Proved => continue,
            // A function of the caller's may not give the same twice.
            open if formula(solver.model, index).is_none() => open,
            open => match prove_by_listing(solver, index)? {
                Proof::Proved => continue,
                Proof::Unsettled => open,
                refuted => refuted,
            },
        };
        solver.warn(match &proof {
            Proof::Refuted(warning) | Proof::Doubted(warning) => warning.clone(),
            _ => Diagnostic::warning(
                Code::Heuristic,
                format!("the heuristic `{name}` could not be proved"),
            )
            .at(declared.span(), "the solver gave up on this, and the states are too many to list")
            .help("a `--time-limit` lets the solver work for half that long"),
        });
        return Ok(proof);
    }
    Ok(Proof::Proved)
}

/// The flaw in the evaluator's words. `None` if that faults there.
fn doubt(model: &Model, index: usize, flaw: Flaw) -> Option<Diagnostic> {
    let (name, declared) = model.heuristics.get_index(index)?;
    let (state, mut interpreter) = (model.decode(|slot| flaw.codes[slot]), Interpreter::new(model));
    let before = own_estimate(&mut interpreter, index, &state).ok()?;
    let text = |units| estimate_text(units, model);
    let warning = Diagnostic::warning(
        Code::Inconsistent,
        format!("the heuristic `{name}` could not be proved"),
    );
    let warning = match flaw.operator.map(|id| model.move_numbered(id)) {
        None => warning
            .at(declared.span(), format!("this gives {} in a goal", text(before)))
            .help(format!("in the state {}", describe(model, &state))),
        Some(id) => {
            let made = interpreter.attempt(id, &state)?;
            let after = own_estimate(&mut interpreter, index, &made.state).ok()?;
            (before > after.saturating_add(made.cost)).then_some(())?;
            let [before, after, cost] = [before, after, made.cost].map(text);
            warning
                .at(
                    declared.span(),
                    format!("this falls from {before} to {after} across a move that costs {cost}"),
                )
                .help(format!("from the state {}", describe(model, &state)))
                .help(format!("to the state {}", describe(model, &made.state)))
        }
    };
    Some(warning.help("a solver found this state, which the moves may never reach"))
}
