//! From a fill-in puzzle to its outcome.

use std::cell::RefCell;
use std::sync::Arc;

use super::answer::Filling;
use super::cache::TaskCache;
use super::claim::Pruning;
use super::question::wanted_answers;
use super::reasoning::{conflict, reasoning};
use super::replay::bug;
use super::{Algorithm, Amount, Backend, Event, Options, Outcome, Progress, State, Value};
use crate::constraints::Budget;
use crate::fill_in::{Answer, Answers, Finder, Problem};
use crate::lang::value;
use crate::model::play::Interpreter;
use crate::model::{Model, Report, eval};
use crate::search::limits::Abort;
use crate::search::{Stats, Status};
use crate::source::Diagnostic;

/// Answers take longer to show than to find. When time is short, those listed have no more cells than this.
const LISTED_WHEN_LATE: usize = 100_000;

/// It runs until the model's `stop`.
pub fn fill_in(
    model: &Model,
    options: &Options,
    tasks: &TaskCache,
    observer: &mut dyn FnMut(Event),
) -> Result<Outcome, Diagnostic> {
    let wanted = wanted_answers(options)?;
    let mut outcome = Outcome::unsolved(model, Algorithm::default(), Backend::Interpreter);
    let (observer, began) = (RefCell::new(observer), model.stop.began);
    let tell = |stats: Stats| {
        let stats = Stats { elapsed: began.elapsed(), ..stats };
        observer.borrow_mut()(Event::Progress(Progress {
            lower_bound: Amount::ZERO,
            stats,
            round_left: None,
        }))
    };
    let budget = Budget::new(&model.stop, options.schedule, &tell);
    let has_objective = model.goal.objective.is_some();
    let mut filling = Filling { has_objective, ..Filling::default() };
    let mut answers =
        Answers { bound: if has_objective { -i64::MAX } else { 0 }, ..Answers::default() };
    let (givens, problem) = (model.givens().collect(), tasks.problem(model, &budget));
    outcome.load_time = began.elapsed();
    let searched = problem.and_then(|problem: Arc<Problem>| {
        outcome.warnings = problem.warnings(model);
        outcome.warnings.iter().for_each(|it| observer.borrow_mut()(Event::Warning(it)));
        let clauses = &problem.answers.clauses;
        (filling.variables, filling.clauses) = (clauses.last_variable, clauses.len());
        Finder::new(model, &problem, &budget).solve(&givens, wanted, &mut answers)?;
        if let Some(best) = answers.best.as_ref().filter(|_| options.steps || options.grade) {
            outcome.reasoning =
                Some(reasoning(model, (&givens, &best.codes), options.steps, &budget)?);
        }
        Ok(())
    });
    let status = match searched {
        Ok(()) if answers.best.is_some() => Status::Solved,
        Ok(()) => Status::Unsolvable,
        Err(Abort::Stopped(status)) => status,
        Err(Abort::Refused(error)) => model.stop.cause().ok_or(error)?,
    };
    if status == Status::Unsolvable && !options.without_conflict {
        outcome.conflict = conflict(model, &givens, &budget);
    }
    let is_late = model.stop.check().is_err()
        || matches!(status, Status::Limit(_)) && options.limits.time.is_some();
    if is_late {
        answers.listed.truncate((LISTED_WHEN_LATE / model.slot_count().max(1)).max(2));
    }
    model.stop.lift();
    outcome.end(status, Amount::whole(answers.bound), &Pruning::exhaustive(model));
    outcome.add_answers(model, options, &answers)?;
    outcome.stats = Stats { elapsed: began.elapsed() - outcome.load_time, ..budget.stats() };
    (filling.conflicts, filling.is_by_exact_cover) =
        (budget.conflicts(), answers.is_by_exact_cover);
    Ok(Outcome { filling: Some(filling), ..outcome })
}

impl Outcome {
    fn add_answers(
        &mut self,
        model: &Model,
        options: &Options,
        answers: &Answers,
    ) -> Result<(), Diagnostic> {
        let (is_over, is_counting) = (self.lower_bound.is_none(), options.counts());
        let count = is_counting.then(|| answers.count.to_string());
        *(if is_over { &mut self.solution_count } else { &mut self.solutions_so_far }) = count;
        self.is_unique =
            (options.unique && (is_over || answers.count > 1)).then_some(answers.count == 1);
        let decoded = |answer: &Answer| model.decode(|slot| answer.codes[slot]);
        if !answers.best.iter().chain(&answers.listed).all(|it| model.is_filling(&decoded(it))) {
            return Err(bug("an answer changes a cell that was not to be filled in"));
        }
        if options.list.is_some() || answers.count > 1 {
            self.answers =
                answers.listed.iter().map(|it| self.start.with(model, &decoded(it))).collect();
        }
        self.is_scored = model.goal.objective.as_ref().is_some_and(|it| it.is_maximised);
        let Some(best) = &answers.best else { return Ok(()) };
        let (state, mut interpreter) = (decoded(best), Interpreter::new(model));
        (self.answer, self.cost) = (Some(State::of(model, &state)), Some(Amount::whole(best.cost)));
        self.certain =
            self.answer.as_ref().zip(answers.is_certain.as_ref()).map(|(answer, is_certain)| {
                answer.emptied(model, |variable, at| !is_certain[variable.first_slot + at])
            });
        self.report.extend(self.is_scored.then(|| ("score".to_owned(), Value::Int(-best.cost))));
        for (name, report) in &model.reports {
            let Report::Formula(function) = report else { continue };
            let value =
                interpreter.evaluate(function, vec![value::Value::Int(best.cost)], &state)?;
            eval::check_printable(&value, &function.body.span)?;
            self.report.push((name.clone(), Value::new(&value, &function.body.ty, &model.symbols)));
        }
        Ok(())
    }
}
