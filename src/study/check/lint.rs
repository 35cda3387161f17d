//! What `check` finds beyond the errors of loading.

use crate::constraints::Budget;
use crate::fill_in::{Finder, Problem};
use crate::model::play::Interpreter;
use crate::model::{Declared, Model, Role};
use crate::search::limits::Abort;
use crate::solver::{Options, Question, Solver, own_estimate};
use crate::source::{Code, Diagnostic, limits};
use crate::spec::Document;

/// Makes the solver, if it has not been made yet.
type Lazy<'a, 's> = &'a dyn Fn() -> &'a Solver<'s>;

/// Derives the heuristics that are no expressions. Gives the numbers of those that are, and that a search would use.
pub fn try_heuristics(
    model: &Model,
    options: &Options,
    solver: Lazy,
) -> Result<Vec<usize>, Diagnostic> {
    let chosen = Question::new(model, options)?.heuristic;
    let derived = model.heuristics.iter().filter(|(_, it)| !matches!(it, Declared::Formula(_)));
    let mut formulas = Vec::new();
    for (name, asked_at) in derived.map(|(name, it)| (name.as_str(), Some(it.span()))).chain(chosen)
    {
        formulas = match model.heuristics.get_full(name) {
            Some((index, _, Declared::Formula(_))) => vec![index],
            None if name == "zero" => Vec::new(),
            _ => match solver().deriving(0, None, |it| it.named(name, asked_at)) {
                Err(Abort::Refused(error)) => return Err(error),
                derived => derived.unwrap_or_default().formulas,
            },
        };
    }
    Ok(formulas)
}

/// Runs every rule once, on the start, and says of each whether it made a move.
pub fn try_start(model: &Model, formulas: &[usize]) -> Result<Vec<bool>, Diagnostic> {
    let (start, mut interpreter) = (&model.start, Interpreter::new(model));
    let mut has_applied = vec![false; model.rules.len()];
    if !interpreter.is_avoided(start)? {
        for &index in formulas {
            own_estimate(&mut interpreter, index, start)?;
        }
        if !interpreter.is_goal(start)? {
            interpreter.each_move(start, &mut |next| {
                has_applied[next.id.rule] = true;
                true
            })?;
        }
    }
    Ok(has_applied)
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

/// A warning for each rule that makes no move in the start, and has none in the task either.
pub fn idle_rules(model: &Model, mut may_apply: Vec<bool>, solver: Lazy) -> Vec<Diagnostic> {
    let moves = model.rules.iter().enumerate().filter(|it| it.1.role == Role::Move);
    if moves.clone().all(|(number, _)| may_apply[number]) {
        return Vec::new();
    }
    let Ok(task) = solver().task() else { return Vec::new() };
    for operator in task.operators.iter().filter(|it| it.stage == 0) {
        may_apply[model.move_numbered(operator.id).rule] = true;
    }
    let idle = moves.filter(|it| !may_apply[it.0]).take(limits::DIAGNOSTICS);
    Vec::from_iter(idle.map(|(_, rule)| {
        let why = match rule.move_count {
            0 => "its `for` is empty, or its rewrite fits nowhere on the board",
            _ => "its condition is false in every state that the moves can reach",
        };
        Diagnostic::warning(Code::IdleMove, "this move can never apply").at(&rule.span, why)
    }))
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
