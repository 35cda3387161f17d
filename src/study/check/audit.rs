//! Holds a file's heuristics against the true distances.

use std::cell::OnceCell;
use std::sync::Arc;

use web_time::Instant;

use crate::model::play::{Interpreter, describe};
use crate::model::{Declared, Model, Role};
use crate::search::Status;
use crate::search::engine::Procedure;
use crate::search::limits::Abort;
use crate::search::order::Order;
use crate::search::space::{DEAD_END, Space};
use crate::search::state_graph::{AtGoal, StateGraph};
use crate::search::stop::Stop;
use crate::solver::proof::{LISTING_BYTES, Proof, fall_text, prove_consistent};
use crate::solver::{Solver, estimate_text, naming};
use crate::source::{Code, Diagnostic};
use crate::strategy::{Compiled, Estimator, Instance, Search};
use crate::task::layout::Layout;

/// The size of the sample, where a solver has proved all the file's heuristics.
const FEW_STATES: u64 = 200_000;

/// What [`Puzzle::audit`](crate::Puzzle::audit) found.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Audit {
    /// How many states were checked.
    pub states: u64,
    /// What cut the check short, if those are not all the reachable states. They are then the
    /// states nearest to the start and to one solution, and only a failure is conclusive.
    pub cut_short: Option<Status>,
    /// The file's heuristics, then the built-in ones that apply.
    pub heuristics: Vec<Finding>,
}

/// How one heuristic fared.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Finding {
    /// Its name.
    pub name: String,
    /// An error that shows the state nearest a goal in which it overestimates, if there is one.
    pub overestimate: Option<Diagnostic>,
    /// A warning that shows a move across which it falls by more than the move costs, if there is one.
    pub inconsistency: Option<Diagnostic>,
    /// Whether a solver has proved it admissible and consistent, where the check was cut short.
    pub is_proved: bool,
    /// A warning that shows a state, which may be unreachable, that kept the solver from a proof.
    pub doubt: Option<Diagnostic>,
    /// The sum of its estimates over the sum of the true costs, in the states that can reach a goal.
    pub closeness: Option<f64>,
}

struct Sample {
    layout: Layout,
    graph: StateGraph,
    distances: Vec<u64>,
}

pub fn audit(solver: &Solver) -> Result<Audit, Diagnostic> {
    let (model, layout) = (solver.model, Layout::whole(solver.model));
    let resources = solver.resources();
    let mut candidates = Vec::new();
    for name in naming::names(model.heuristics.keys().map(String::as_str)) {
        // The others are listed to show how close a heuristic can come for nothing.
        let is_declared = model.heuristics.contains_key(name);
        if is_declared || !["zero", "auto", "pattern-db"].contains(&name) {
            match solver.deriving(0, Some(&resources), |it| it.named(name, None)) {
                Ok(heuristic) => candidates.push((name, Arc::new(solver.compile(heuristic, true)))),
                Err(Abort::Refused(error)) if is_declared => return Err(error),
                Err(_) => {}
            }
        }
    }
    let proofs: Vec<_> = model.heuristics.iter().map(|_| OnceCell::new()).collect();
    let proof = |index: usize| {
        proofs[index].get_or_init(|| {
            prove_consistent(
                solver,
                index,
                &Stop::new(solver.options.limits.clone(), Instant::now()),
            )
        })
    };
    let is_proved = |index: &usize| matches!(proof(*index), Proof::Proved);
    // States that fill more than a word are seldom few enough to list, so the solver goes first.
    let own: Vec<_> = candidates.iter().flat_map(|it| it.1.estimator.formulas.clone()).collect();
    let is_settled =
        layout.pack(model, &model.start).len() > 1 && !own.is_empty() && own.iter().all(is_proved);
    let given = &solver.options.limits;
    let is_brief = is_settled && given.memory.is_none() && given.nodes.is_none();
    let states = if is_brief { FEW_STATES } else { u64::MAX };
    let sample = sample(solver, layout, states, candidates.iter().map(|it| &it.1))?;
    let examine_all = |sample: &Sample| -> Result<Vec<_>, Diagnostic> {
        candidates.iter().map(|(name, compiled)| examine(solver, name, compiled, sample)).collect()
    };
    // Rules and heuristics need not be made for what lies past a goal, so a fault there is no error.
    let whole = past_the_goals(solver, &sample).and_then(|it| Some((examine_all(&it).ok()?, it)));
    let (findings, sample) = match whole {
        Some(whole) => whole,
        None => (examine_all(&sample)?, sample),
    };
    let is_cut_short = sample.graph.stopped_by().is_some_and(|it| it != Status::Interrupted);
    let heuristics = findings.into_iter().map(|mut finding| {
        if is_cut_short
            && finding.overestimate.is_none()
            && finding.inconsistency.is_none()
            && let Some((index, _, Declared::Formula(_))) = model.heuristics.get_full(&finding.name)
        {
            match proof(index) {
                Proof::Proved => finding.is_proved = true,
                Proof::Doubted(warning) => finding.doubt = Some(warning.clone()),
                _ => {}
            }
        }
        finding
    });
    Ok(Audit {
        states: sample.graph.len() as u64,
        cut_short: sample.graph.stopped_by(),
        heuristics: heuristics.collect(),
    })
}

fn sample<'k>(
    solver: &Solver,
    layout: Layout,
    states: u64,
    guides: impl Iterator<Item = &'k Arc<Compiled>>,
) -> Result<Sample, Diagnostic> {
    let (model, jit) = (solver.model, solver.resources().jit);
    let stop = solver.stop.with_memory(solver.options.limits.memory.or(Some(LISTING_BYTES)));
    // In a sample, only states near a goal have known distances, so one solution is added.
    let (brief, mut solution) = (stop.with_nodes(Some(300_000)), None);
    for guide in guides {
        let mut search = Search::new(Arc::clone(guide), Procedure::BestFirst(Order::Weighted(2.0)));
        match solver.watched(guide, &brief, |mut it| search.run(solver, jit, 1, None, &mut it)) {
            Ok(verdict) => solution = verdict.findings.solution,
            Err(Abort::Refused(error)) => return Err(error),
            Err(Abort::Stopped(_)) => {}
        }
        if solution.is_some() {
            break;
        }
    }
    let (start, blind) =
        (layout.pack(model, &model.start), solver.compile(Estimator::default(), true));
    let seeds = solution
        .iter()
        .flat_map(|(path, _)| path.iter().map(|(state, _)| state))
        .chain([&start[..]]);
    let mut rules = solver.space(&blind);
    let graph = solver.watched(&blind, &stop, |watch| {
        StateGraph::explore(&mut rules, seeds, AtGoal::Stop, watch.pausing_after(states))
    })?;
    let distances = graph.distances(&Stop::default()).map_err(|_| {
        Diagnostic::new(Code::Limit, "the memory ran out")
            .help("check a sample, with `--memory-limit`")
    })?;
    Ok(Sample { distances, layout, graph })
}

/// The states that `explore` counts, unless far more of them lie past a goal than before one.
fn past_the_goals(solver: &Solver, before: &Sample) -> Option<Sample> {
    if before.graph.cut_short.is_some() {
        return None;
    }
    let (layout, blind) = (before.layout.clone(), solver.compile(Estimator::default(), true));
    let (start, mut rules) = (layout.pack(solver.model, &solver.model.start), solver.space(&blind));
    let memory = solver.options.limits.memory.or(Some(LISTING_BYTES));
    let stop = solver.stop.with_memory(memory).beside(before.graph.peak_bytes);
    let most = 2 * before.graph.len() as u64 + 5 * FEW_STATES;
    let graph = solver.watched(&blind, &stop, |watch| {
        let seeds = [&start[..]].into_iter();
        StateGraph::explore(&mut rules, seeds, AtGoal::GoOn, watch.pausing_after(most))
    });
    let graph = graph.ok().filter(|it| it.cut_short.is_none())?;
    Some(Sample { distances: graph.distances(&Stop::default()).ok()?, layout, graph })
}

/// The name of a move of this cost between two packed states.
fn move_between(
    model: &Model,
    layout: &Layout,
    [from, to]: [&[u64]; 2],
    cost: u64,
) -> Option<String> {
    let (mut interpreter, from) = (Interpreter::new(model), layout.unpack(model, from));
    let mut successors = Vec::new();
    let listed = interpreter.each_move(&from, &mut |next| {
        successors.push(next);
        true
    });
    listed.ok()?;
    successors.into_iter().filter(|it| it.cost == cost).find_map(|next| {
        let searched = interpreter.normalised(Role::Unshown, next.state).ok()?;
        (layout.pack(model, &searched) == to).then(|| interpreter.name(next.id, &from).ok())?
    })
}

fn examine(
    solver: &Solver,
    name: &str,
    compiled: &Compiled,
    sample: &Sample,
) -> Result<Finding, Diagnostic> {
    let (model, Sample { layout, graph, distances }) = (solver.model, sample);
    let (all, mut rules) = (|| 0..graph.len(), solver.space(compiled));
    let estimates: Vec<_> =
        all().map(|at| rules.estimate(graph.state(at))).collect::<Result<_, _>>()?;
    let place = model.heuristics.get(name).map(Declared::span);
    let amount = |units| estimate_text(units, model);
    let state = |at| describe(model, &layout.unpack(model, graph.state(at)));

    let too_high =
        all().filter(|&at| estimates[at] > distances[at]).min_by_key(|&at| distances[at]);
    let overestimate = too_high.map(|at| {
        let at_most = if graph.cut_short.is_some() { "at most " } else { "" };
        let label = format!(
            "this gives {}, but the true cost is {at_most}{}",
            amount(estimates[at]),
            amount(distances[at])
        );
        Diagnostic::new(Code::Overestimate, format!("the heuristic `{name}` overestimates"))
            .at_if_known(place, label)
            .help(format!("in the state {}", state(at)))
    });

    let too_steep = graph.moves().filter(|&(from, cost, to)| {
        estimates[from] > estimates[to].saturating_add(cost)
            && (estimates[from] != DEAD_END || distances[from] != DEAD_END)
    });
    let inconsistency =
        too_steep.min_by_key(|&(from, ..)| distances[from]).map(|(from, cost, to)| {
            let made = move_between(model, layout, [from, to].map(|it| graph.state(it)), cost);
            let label = fall_text([estimates[from], estimates[to], cost].map(amount), made);
            Diagnostic::warning(
                Code::Inconsistent,
                format!("the heuristic `{name}` is inconsistent, so states may be expanded twice"),
            )
            .at_if_known(place, label)
            .help(format!("from the state {}", state(from)))
            .help(format!("to the state {}", state(to)))
        });
    let alive = all().filter(|&at| distances[at] != DEAD_END);
    let (estimated, actual) = alive.fold((0.0, 0.0), |(estimated, actual), at| {
        let estimate = if estimates[at] == DEAD_END { distances[at] } else { estimates[at] };
        (estimated + estimate as f64, actual + distances[at] as f64)
    });
    Ok(Finding {
        name: name.to_owned(),
        overestimate,
        inconsistency,
        is_proved: false,
        doubt: None,
        closeness: (actual > 0.0).then(|| estimated / actual),
    })
}
