//! Finds, improves and counts answers. The plain evaluator has the last word on each that is shown.

use std::ops::ControlFlow;

use super::problem::Problem;
use crate::constraints::Budget;
use crate::constraints::cover::Cover;
use crate::constraints::encode::Lit;
use crate::constraints::fillings::Searched;
use crate::constraints::session::Session;
use crate::model::Model;
use crate::model::play::Interpreter;
use crate::source::{Code, Diagnostic};

/// Dancing links count many answers faster than a SAT solver does, but do not learn from dead ends.
const FEW_ANSWERS: u64 = 8;

/// Checking a tiling takes longer than finding it, so beyond these only those that are listed are checked.
const CHECKED_COVERS: u64 = 100;

/// A cell of an answer that is listed: its code, its value, and about as much again to print it.
const LISTED_CELL_BYTES: u64 = 72;

/// Slots, each with its code.
pub type Givens = Vec<(usize, u64)>;

#[derive(Clone)]
pub struct Answer {
    pub codes: Vec<u64>,
    /// The objective, negated if it is maximised, or 0 if there is none.
    pub cost: i64,
}

/// What is known so far, which stands if the search is stopped.
#[derive(Default)]
pub struct Answers {
    pub best: Option<Answer>,
    /// No answer costs less.
    pub bound: i64,
    /// The answers of the least cost that have been met.
    pub count: u64,
    pub listed: Vec<Answer>,
    pub is_by_exact_cover: bool,
}

/// How many answers to count, and how many of those to keep.
#[derive(Clone, Copy)]
pub struct Wanted {
    pub counted: u64,
    pub listed: usize,
}

/// A problem, and the evaluator that its answers must satisfy.
pub struct Finder<'a> {
    pub problem: &'a Problem,
    pub budget: &'a Budget<'a>,
    interpreter: Interpreter<'a>,
    /// Dearer answers are passed over. It stands in for the clauses of an objective that has none.
    dearest: i64,
}

fn disagreement() -> Diagnostic {
    Diagnostic::new(Code::Internal, "the solver and the evaluator disagree about a filling")
        .help("this is a bug in `solve`; please report it with the puzzle file")
}

impl Answers {
    fn add(&mut self, answer: Answer, wanted: Wanted, budget: &Budget) -> ControlFlow<()> {
        self.count += 1;
        if self.listed.len() < wanted.listed {
            let _seen_at_the_next_step = budget.keep(LISTED_CELL_BYTES * answer.codes.len() as u64);
            self.listed.push(answer.clone());
        }
        if self.count == 1 {
            self.best = Some(answer);
        }
        if self.count < wanted.counted { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    }
}

impl<'a> Finder<'a> {
    pub fn new(model: &'a Model, problem: &'a Problem, budget: &'a Budget<'a>) -> Self {
        Finder { problem, budget, interpreter: Interpreter::new(model), dearest: i64::MAX }
    }

    pub fn session(&self, givens: &Givens, seed: Option<u32>) -> Session<'a> {
        Session::new(&self.problem.answers, givens.iter().copied(), seed, self.budget)
    }

    /// The filling as an answer, if it is one. It is a bug if it is not, and yet `is_sure` to be.
    fn judge(&mut self, codes: Vec<u64>, is_sure: bool) -> Result<Option<Answer>, Diagnostic> {
        let model = self.interpreter.model;
        let state = model.decode(|slot| codes[slot]);
        if !self.interpreter.is_goal(&state)? {
            return if is_sure { Err(disagreement()) } else { Ok(None) };
        }
        let cost = model.goal.objective.as_ref().map_or(Ok(0), |it| {
            let value = self.interpreter.evaluate(&it.function, Vec::new(), &state)?;
            Ok(value.int().saturating_mul(it.sign()))
        });
        cost.map(|cost| Some(Answer { codes, cost }))
    }

    /// Fails with the evaluator's own words if the goal faults on some filling.
    pub fn look_for_faults(&mut self, givens: &Givens) -> Searched<()> {
        let Some(faults) = &self.problem.faults else { return Ok(()) };
        let mut session = Session::new(faults, givens.iter().copied(), None, self.budget);
        session.each_filling(&[], &mut |codes| {
            self.judge(codes, false)?;
            match self.problem.is_complete() {
                true => Err(disagreement().into()),
                false => Ok(ControlFlow::Continue(())),
            }
        })?;
        Ok(())
    }

    /// Says whether it came to the end.
    fn each_answer(
        &mut self,
        session: &mut Session,
        assumptions: &[Lit],
        mut visit: impl FnMut(Answer) -> ControlFlow<()>,
    ) -> Searched<bool> {
        session.each_filling(assumptions, &mut |codes| {
            let answer = self.judge(codes, self.problem.is_complete())?;
            let answer = answer.filter(|it| it.cost <= self.dearest);
            Ok(answer.map_or(ControlFlow::Continue(()), &mut visit))
        })
    }

    pub fn any_answer(
        &mut self,
        session: &mut Session,
        assumptions: &[Lit],
    ) -> Searched<Option<Answer>> {
        let mut found = None;
        self.each_answer(session, assumptions, |answer| {
            found = Some(answer);
            ControlFlow::Break(())
        })?;
        Ok(found)
    }

    /// Finds a cheapest answer, and leaves the session with no dearer ones. It asks for ever
    /// larger gains until one is refused, and then halves the gap.
    pub fn optimise(&mut self, session: &mut Session, answers: &mut Answers) -> Searched<()> {
        if self.has_objective() && self.problem.objective.is_none() {
            return self.optimise_by_listing(session, answers);
        }
        answers.best = self.any_answer(session, &[])?;
        let (Some(sum), mut gain) = (&self.problem.objective, 1i64) else { return Ok(()) };
        while let Some(&Answer { cost, .. }) = answers.best.as_ref() {
            let wanted = cost - gain.min((cost - answers.bound + 1) / 2);
            let is_cheap = !session.sums.at_least(&mut session.circuit, sum, wanted + 1);
            if cost <= answers.bound {
                session.circuit.clause([is_cheap]);
                break;
            }
            match self.any_answer(session, &[is_cheap])? {
                Some(better) if better.cost > wanted => return Err(disagreement().into()),
                Some(better) => {
                    session.circuit.clause([is_cheap]);
                    (answers.best, gain) = (Some(better), gain.saturating_mul(2));
                }
                None => answers.bound = wanted + 1,
            }
        }
        Ok(())
    }

    fn has_objective(&self) -> bool {
        self.interpreter.model.goal.objective.is_some()
    }

    fn optimise_by_listing(
        &mut self,
        session: &mut Session,
        answers: &mut Answers,
    ) -> Searched<()> {
        (self.dearest, answers.bound) = (i64::MAX, -i64::MAX);
        self.each_answer(session, &[], |answer| {
            if answers.best.as_ref().is_none_or(|best| answer.cost < best.cost) {
                answers.best = Some(answer);
            }
            ControlFlow::Continue(())
        })?;
        self.dearest = answers.best.as_ref().map_or(i64::MAX, |best| best.cost);
        Ok(())
    }

    /// Fills in the answers with the cheapest answers that keep the givens.
    pub fn solve(
        &mut self,
        givens: &Givens,
        wanted: Wanted,
        answers: &mut Answers,
    ) -> Searched<()> {
        let (problem, budget) = (self.problem, self.budget);
        answers.bound = problem.objective.as_ref().map_or(answers.bound, |it| it.least());
        self.look_for_faults(givens)?;
        let is_counting = wanted.counted > FEW_ANSWERS;
        let outline = (!self.has_objective()).then(|| problem.outline());
        let known = Vec::from_iter(self.interpreter.model.constants().chain(givens.clone()));
        if let Some(cover) = outline.and_then(|it| it.tiling(&known))
            && (cover.is_exact || is_counting)
        {
            return self.by_exact_cover(&cover, wanted, answers);
        }
        let mut session = self.session(givens, None);
        if self.has_objective() {
            self.optimise(&mut session, answers)?;
            if answers.best.is_none() || wanted.counted == 1 {
                return Ok(());
            }
        }
        let cover = outline.filter(|_| is_counting).and_then(|it| it.assignment(&known));
        let first = Wanted {
            counted: if cover.is_some() { FEW_ANSWERS } else { wanted.counted },
            ..wanted
        };
        let has_ended =
            self.each_answer(&mut session, &[], |answer| answers.add(answer, first, budget))?;
        cover.filter(|_| !has_ended).map_or(Ok(()), |it| self.by_exact_cover(&it, wanted, answers))
    }

    /// The count begins again.
    fn by_exact_cover(
        &mut self,
        cover: &Cover,
        wanted: Wanted,
        answers: &mut Answers,
    ) -> Searched<()> {
        *answers =
            Answers { is_by_exact_cover: true, best: answers.best.take(), ..Answers::default() };
        cover.each_filling(self.budget, &mut |codes| {
            let is_trusted =
                cover.is_exact && answers.count >= CHECKED_COVERS.max(wanted.listed as u64);
            let answer = if is_trusted {
                Some(Answer { codes, cost: 0 })
            } else {
                self.judge(codes, cover.is_exact)?
            };
            Ok(answer.map_or(ControlFlow::Continue(()), |it| answers.add(it, wanted, self.budget)))
        })
    }
}
