//! Establishes that a file's own heuristic never overestimates: by a solver, or state by state.

use super::cache::Consistent;
use super::interpreted::{formula, own_estimate};
use super::overestimate::{Overestimate, estimate_text};
use super::solver::Solver;
use crate::constraints::{Budget, Flaw, consistency};
use crate::model::Model;
use crate::model::play::{Interpreter, describe};
use crate::search::stop::Stop;

use crate::search::limits::Abort;
use crate::search::space::Space;
use crate::search::state_graph::{AtGoal, StateGraph};
use crate::search::threads::lock;
use crate::source::{Code, Diagnostic};
use crate::strategy::{Estimator, Instance};
use crate::task::Task;
use crate::task::ground::Grounding;
use crate::task::term::Term;

/// What a solver may spend on one heuristic, unless a time limit says how long it has.
const SOLVER_STEPS: u64 = 200_000;
const SOLVER_BYTES: u64 = 256 << 20;
/// Without a memory limit, a space larger than this is not listed.
pub const LISTING_BYTES: u64 = 1 << 30;

#[derive(Clone)]
pub enum Proof {
    Proved,
    Refuted(Overestimate),
    /// A warning that shows where it is inconsistent, in a state that may be unreachable.
    Doubted(Diagnostic),
    Unsettled,
}

/// Asks a solver about the file's heuristic with this index.
pub fn prove_consistent(solver: &Solver, index: usize, stop: &Stop) -> Proof {
    let (model, given) = (solver.model, &stop.limits);
    if is_proved(solver, index) {
        return Proof::Proved;
    }
    let Some(Ok((task, estimate))) =
        formula(model, index).map(|it| Grounding::for_proof(model, it))
    else {
        return Proof::Unsettled;
    };
    let stop = stop.with_nodes(given.time.is_none().then_some(SOLVER_STEPS));
    let stop = stop.with_memory(given.memory.or(Some(SOLVER_BYTES)));
    ask_solver(solver, index, task, estimate, &Budget::new(&stop, solver.options.schedule, &|_| ()))
}

/// The same on the task that the search had, which is soon ready but may have kept some loops.
pub fn prove_briefly<'a>(solver: &Solver, index: usize, budget: &'a Budget<'a>) -> Proof {
    if is_proved(solver, index) {
        return Proof::Proved;
    }
    if !solver.grounded().is_open()
        && let Some((task, estimate)) = solver.task_with_formulas(&[index])
        && let Ok(task) = task.unrolled()
    {
        return ask_solver(solver, index, task, estimate.value, budget);
    }
    Proof::Unsettled
}

/// Whether a proof for an earlier instance of the batch holds for this one too.
pub fn is_proved(solver: &Solver, index: usize) -> bool {
    lock(&solver.grounded().consistent).iter().any(|it| {
        it.index == index
            && it.runtime_params == solver.model.runtime_params
            && it.task.suits(solver.start())
    })
}

fn ask_solver<'a>(
    solver: &Solver,
    index: usize,
    task: Task,
    estimate: Term,
    budget: &'a Budget<'a>,
) -> Proof {
    match consistency(task.clone(), estimate, budget) {
        Ok(None) => {
            let runtime_params = solver.model.runtime_params.clone();
            lock(&solver.grounded().consistent).push(Consistent { index, runtime_params, task });
            Proof::Proved
        }
        Ok(Some(flaw)) => doubt(solver.model, index, flaw).map_or(Proof::Unsettled, Proof::Doubted),
        Err(_) => Proof::Unsettled,
    }
}

/// Holds it against the true cost of every reachable state, if they are few enough.
fn prove_by_listing(solver: &Solver, index: usize) -> Result<Proof, Diagnostic> {
    let (model, stop) = (solver.model, &solver.stop);
    let stop = stop.with_memory(stop.limits.memory.or(Some(LISTING_BYTES)));
    let compiled =
        solver.compile(Estimator { formulas: vec![index], ..Estimator::default() }, true);
    let blind = solver.compile(Estimator::default(), true);
    let (start, mut rules) = (blind.layout.pack(model, &model.start), solver.space(&blind));
    let graph = solver.watched(&blind, &stop, |watch| {
        StateGraph::explore(&mut rules, [&start[..]].into_iter(), AtGoal::Stop, watch)
    })?;
    let Some(Ok(distances)) = graph.stopped_by().is_none().then(|| graph.distances(&stop)) else {
        return Ok(Proof::Unsettled);
    };
    let mut rules = solver.space(&compiled);
    for (at, &distance) in distances.iter().enumerate() {
        let estimate = rules.estimate(graph.state(at))?;
        if estimate > distance {
            let found =
                Overestimate::new(model, &blind.layout, graph.state(at), estimate, distance);
            return Ok(Proof::Refuted(found));
        }
    }
    Ok(Proof::Proved)
}

/// Tries both ways on the file's part of the heuristic with this name, and warns if neither settles it.
pub(super) fn prove(solver: &Solver, name: &str) -> Result<Proof, Abort<Diagnostic>> {
    for index in solver.deriving(0, None, |it| it.named(name, None))?.formulas {
        let (name, declared) =
            solver.model.heuristics.get_index(index).expect("a heuristic's index");
        // Half of the time is left for the other way, and for the search.
        let mut stop = solver.stop.clone();
        stop.limits.time = stop.limits.time.map(|it| it / 2);
        let proof = match prove_consistent(solver, index, &stop) {
            Proof::Proved => continue,
            // A function of the caller's may not give the same twice.
            open if formula(solver.model, index).is_none() => open,
            open => match prove_by_listing(solver, index)? {
                Proof::Proved => continue,
                Proof::Unsettled => open,
                refuted => return Ok(refuted),
            },
        };
        solver.warn(match &proof {
            Proof::Doubted(warning) => warning.clone(),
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

/// What to say of an estimate that falls too far across the move with this name.
pub fn fall_text([before, after, cost]: [String; 3], name: Option<String>) -> String {
    let subject = name.map_or("a move that".to_owned(), |it| format!("the move `{it}`, which"));
    format!("this falls from {before} to {after} across {subject} costs {cost}")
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
            if before <= after.saturating_add(made.cost) {
                return None;
            }
            let [before, after, cost] = [before, after, made.cost].map(text);
            warning
                .at(
                    declared.span(),
                    fall_text([before, after, cost], interpreter.name(id, &state).ok()),
                )
                .help(format!("from the state {}", describe(model, &state)))
                .help(format!("to the state {}", describe(model, &made.state)))
        }
    };
    Some(warning.help("a solver found this state, which the moves may never reach"))
}
