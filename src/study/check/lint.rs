//! What `check` finds beyond the errors of loading.

use crate::constraints::Budget;
use crate::fill_in::{Finder, Problem};
use crate::model::play::Interpreter;
use crate::model::{Declared, Model, Role};
use crate::search::limits::Abort;
use crate::solver::{Question, Solver, own_estimate};
use crate::source::{Code, Diagnostic, limits};
use crate::spec::Document;
use crate::strategy::{Estimator, Instance};

/// Runs every rule once, on the start.
pub fn try_start(solver: &Solver) -> Result<(), Diagnostic> {
    let (model, chosen) = (solver.model, Question::new(solver.model, solver.options)?.heuristic);
    let derived = model.heuristics.iter().filter(|(_, it)| !matches!(it, Declared::Formula(_)));
    let mut estimator = Estimator::default();
    for (name, asked_at) in derived.map(|(name, it)| (name.as_str(), Some(it.span()))).chain(chosen)
    {
        estimator = match solver.deriving(0, None, |it| it.named(name, asked_at)) {
            Err(Abort::Refused(error)) => return Err(error),
            derived => derived.unwrap_or_default(),
        };
    }
    let (start, mut interpreter) = (&solver.model.start, Interpreter::new(solver.model));
    if !interpreter.is_avoided(start)? {
        for &index in &estimator.formulas {
            own_estimate(&mut interpreter, index, start)?;
        }
        if !interpreter.is_goal(start)? {
            interpreter.each_move(start, &mut |_| true)?;
        }
    }
    Ok(())
}

/// Looks briefly for a filling on which the goal faults, and gives the conditions that cannot be encoded.
pub fn try_fillings(model: &Model) -> Result<Vec<Diagnostic>, Diagnostic> {
    const MOST_STEPS: u64 = 100_000;
    let stop = model.stop.with_nodes(Some(MOST_STEPS));
    let (budget, mut warnings) = (Budget::new(&stop, Default::default(), &|_| ()), Vec::new());
    let tried = Problem::new(model, &budget).and_then(|problem| {
        warnings = problem.warnings(model);
        Finder::new(model, &problem, &budget).look_for_faults(&model.givens().collect())
    });
    if let Err(Abort::Refused(error)) = tried { Err(error) } else { Ok(warnings) }
}

pub fn warn_of_idle_rules(solver: &Solver) {
    let Ok(task) = solver.task() else { return };
    let mut is_idle = Vec::from_iter(solver.model.rules.iter().map(|rule| rule.role == Role::Move));
    task.operators
        .iter()
        .filter(|it| it.stage == 0)
        .for_each(|it| is_idle[solver.model.move_numbered(it.id).rule] = false);
    for (rule, _) in solver
        .model
        .rules
        .iter()
        .zip(is_idle)
        .filter(|(_, is_idle)| *is_idle)
        .take(limits::DIAGNOSTICS)
    {
        let why = match rule.move_count {
            0 => "its `for` is empty, or its rewrite fits nowhere on the board",
            _ => "its condition is false in every state that the moves can reach",
        };
        solver.warn(
            Diagnostic::warning(Code::IdleMove, "this move can never apply").at(&rule.span, why),
        );
    }
}

pub fn unused_names(document: &Document) -> Vec<Diagnostic> {
    let Document { file, root, .. } = document;
    let mut used = foldhash::HashSet::default();
    for section in [
        "input",
        "define",
        "state",
        "require",
        "moves",
        "reactions",
        "normalise",
        "maximise",
        "avoid",
        "goal",
        "heuristics",
        "report",
        "display",
    ] {
        root.find(section).into_iter().for_each(|node| node.add_words(&mut used));
    }
    let params = file.params.keys().map(|key| ("params", key));
    let declared = params.chain(file.define.keys().map(|key| ("define", key)));
    let named = declared.map(|(section, key)| {
        (key.split('(').next().unwrap_or(key).trim(), root.get(section).key(key))
    });
    let unused = named.filter(|(name, _)| !used.contains(name)).take(limits::DIAGNOSTICS);
    Vec::from_iter(unused.map(|(name, span)| {
        let warning = Diagnostic::warning(Code::Unused, format!("`{name}` is never used"));
        warning.at(span, "declared here").help("use it, or remove it")
    }))
}
