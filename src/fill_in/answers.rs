//! Finds, improves and counts answers. The plain evaluator has the last word on each that is shown.

use std::ops::ControlFlow;

use super::problem::Problem;
use crate::constraints::Budget;
use crate::constraints::backtracking::{Backtracking, Progress};
use crate::constraints::cover::Cover;
use crate::constraints::encode::Lit;
use crate::constraints::fillings::Searched;
use crate::constraints::session::{Randomness, Session};
use crate::model::Model;
use crate::model::play::Interpreter;
use crate::source::{Code, Diagnostic};

/// Dancing links count many answers faster than a SAT solver does, but do not learn from dead ends.
const FEW_ANSWERS: u64 = 8;

/// The solver's steps before a search over values has a turn, and that search's work for each literal
/// that the solver propagates, which gives it most of the time.
const FIRST_TURN: u64 = 500;
const SEARCH_SHARE: u64 = 200;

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
    /// If it was asked, whether all those answers agree on each slot.
    pub is_certain: Option<Vec<bool>>,
}

/// How many answers to count, and how many of those to keep.
#[derive(Clone, Copy)]
pub struct Wanted {
    pub counted: u64,
    pub listed: usize,
    /// Whether to find the slots on which they all agree.
    pub certain: bool,
}

/// A problem, and the evaluator that its answers must satisfy.
pub struct Finder<'a> {
    pub problem: &'a Problem,
    pub budget: &'a Budget<'a>,
    interpreter: Interpreter<'a>,
    /// Dearer answers are passed over. It stands in for the clauses of an objective that has none.
    dearest: i64,
    /// How many answers are still to be shown, and how many have been met since.
    shown: usize,
    unshown: u64,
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
        let (interpreter, shown) = (Interpreter::new(model), usize::MAX);
        Finder { problem, budget, interpreter, dearest: i64::MAX, shown, unshown: 0 }
    }

    pub fn session(&self, givens: &Givens, randomness: Option<Randomness>) -> Session<'a> {
        Session::new(&self.problem.answers, givens.iter().copied(), randomness, self.budget)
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

    /// From now on, only the next so many answers will be shown.
    pub fn show_only(&mut self, count: usize) {
        (self.shown, self.unshown) = (count, 0);
    }

    /// Like [`judge`](Self::judge). That takes longer than to find an answer, so of those that are
    /// sure to be one and will not be shown, it judges only the 1st, 2nd, 4th, 8th and so on.
    fn accept(&mut self, codes: Vec<u64>, is_sure: bool) -> Result<Option<Answer>, Diagnostic> {
        if is_sure && !self.has_objective() {
            match self.shown.checked_sub(1) {
                Some(left) => self.shown = left,
                None => self.unshown += 1,
            }
            if self.unshown > 0 && !self.unshown.is_power_of_two() {
                return Ok(Some(Answer { codes, cost: 0 }));
            }
        }
        self.judge(codes, is_sure)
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
            let answer = self.accept(codes, self.problem.is_complete())?;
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

    /// Finds a cheapest answer by a solver and a search in turn, each asking for a cheaper one than either has found.
    fn take_turns(
        &mut self,
        session: &mut Session,
        mut search: Backtracking,
        answers: &mut Answers,
    ) -> Searched<()> {
        let (mut steps, mut owed) = (FIRST_TURN, 0);
        loop {
            let progress = match owed {
                0 => {
                    let before = session.work();
                    let asked = self.problem.objective.as_ref().zip(answers.best.as_ref());
                    let is_cheaper = asked.map(|(sum, best)| {
                        !session.sums.at_least(&mut session.circuit, sum, best.cost)
                    });
                    let verdict = session.attempt(is_cheaper.as_slice(), steps)?;
                    (steps, owed) =
                        (steps + steps / 8, 1 + SEARCH_SHARE * (session.work() - before));
                    verdict.map_or(Progress::Paused, |it| {
                        if it { Progress::Found(session.codes()) } else { Progress::Exhausted }
                    })
                }
                _ => search.run(&mut owed, self.budget)?,
            };
            match progress {
                Progress::Found(codes) => answers.best = self.judge(codes, true)?,
                Progress::Paused => continue,
                Progress::Exhausted => return Ok(()),
            }
            match answers.best.as_ref().filter(|_| self.has_objective()) {
                Some(best) => search.limit_cost(best.cost - 1),
                None => return Ok(()),
            }
        }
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
        self.find(givens, wanted, answers)?;
        if let Some(best) = answers.best.as_ref().filter(|_| wanted.certain) {
            let mut session = self.session(givens, None);
            self.rule_out_dearer(&mut session, best);
            self.show_only(0);
            let mut is_certain = vec![true; best.codes.len()];
            while let Some(rival) =
                self.rival(&mut session, &[], &best.codes, |it| is_certain[it])?
            {
                (0..rival.len()).for_each(|it| is_certain[it] &= rival[it] == best.codes[it]);
            }
            answers.is_certain = Some(is_certain);
        }
        Ok(())
    }

    /// The answer, if there is just one.
    pub fn only_answer(&mut self, givens: &Givens) -> Searched<Option<Answer>> {
        let mut answers = Answers::default();
        self.solve(givens, Wanted { counted: 2, listed: 1, certain: false }, &mut answers)?;
        Ok(answers.best.filter(|_| answers.count == 1))
    }

    pub fn rule_out_dearer(&self, session: &mut Session, answer: &Answer) {
        if let Some(sum) = &self.problem.objective {
            let is_dearer = session.sums.at_least(&mut session.circuit, sum, answer.cost + 1);
            session.circuit.clause([!is_dearer]);
        }
    }

    /// An answer that differs from the `codes` in some slot that `matters`.
    pub fn rival(
        &mut self,
        session: &mut Session,
        assumptions: &[Lit],
        codes: &[u64],
        matters: impl Fn(usize) -> bool,
    ) -> Searched<Option<Vec<u64>>> {
        let slots = (0..codes.len()).filter(|&it| matters(it));
        let spelling = Vec::from_iter(
            slots.flat_map(|it| session.encoding.slots[it].spelling(codes[it] as i64)),
        );
        let mut found = None;
        session.each_filling_but(assumptions, &spelling, &mut |codes| {
            let answer = self.accept(codes, self.problem.is_complete())?;
            found = answer.filter(|it| it.cost <= self.dearest).map(|it| it.codes);
            Ok(if found.is_some() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) })
        })?;
        Ok(found)
    }

    fn find(&mut self, givens: &Givens, wanted: Wanted, answers: &mut Answers) -> Searched<()> {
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
        if let Some(system) =
            problem.system.as_ref().filter(|_| self.has_objective() || wanted.counted == 1)
        {
            self.take_turns(
                &mut session,
                Backtracking::new(system, known.iter().copied()),
                answers,
            )?;
            let Some(best) = answers.best.clone() else { return Ok(()) };
            if wanted.counted == 1 {
                let _it_is_enough = answers.add(best, wanted, budget);
                return Ok(());
            }
            self.rule_out_dearer(&mut session, &best);
        } else if self.has_objective() {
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
        self.show_only(wanted.listed.max(1));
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
        self.show_only(wanted.listed.max(1));
        cover.each_filling(self.budget, &mut |codes| {
            let answer = self.accept(codes, cover.is_exact)?;
            Ok(answer.map_or(ControlFlow::Continue(()), |it| answers.add(it, wanted, self.budget)))
        })
    }
}
