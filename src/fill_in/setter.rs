//! Sets a puzzle: draws an answer with its clues, changes both until the answer is the only one, and
//! takes away the clues that it does not need.

use fastrand::Rng;

use super::answers::{Answer, Answers, Finder, Givens};
use super::changer::Changer;
use super::reasoner::Reasoner;
use super::steps::Difficulty;
use crate::constraints::encode::Lit;
use crate::constraints::fillings::Searched;
use crate::constraints::propagation::Propagation;
use crate::constraints::session::{Randomness, Session};

/// The solver's steps for each slot: to find out whether every clue can be there, and to draw at random.
const ASKING_STEPS: u64 = 300;
const DRAWING_STEPS: u64 = 20;
/// Changes in a row, for each slot, that may bring no gain before it draws anew.
const PATIENCE: usize = 6;

/// What a clue is, and so what it means to take one away.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ClueKind {
    /// A cell of the answer, which is shown or not.
    Given,
    /// A slot of its own, which is always shown. It may have a code that says nothing.
    Own { blank: Option<u64> },
}

/// What may be chosen.
pub struct Brief {
    pub kind: ClueKind,
    /// The slots of the clues, in groups that are shown or taken away together.
    pub groups: Vec<Vec<usize>>,
    /// Givens that every puzzle has.
    pub structure: Givens,
    /// Those, and any others that every answer has.
    pub kept: Givens,
    pub grade: Option<Difficulty>,
}

pub struct Setter<'a> {
    pub brief: &'a Brief,
    /// For the goal together with what else is wanted of a puzzle, and for the goal alone.
    pub drawer: Finder<'a>,
    pub checker: Finder<'a>,
    /// If an easy or a medium puzzle is wanted.
    pub reasoner: Option<Reasoner<'a>>,
    pub random: Rng,
}

pub enum Attempt {
    /// The code of every slot, and what is shown of them.
    Made(Vec<u64>, Givens),
    Failed,
    /// There is no answer, whatever the clues.
    Impossible,
}

/// The candidates that reasoning leaves, and the slots that have any.
struct Doubt {
    candidates: usize,
    slots: Vec<usize>,
}

impl<'a> Setter<'a> {
    pub fn attempt(&mut self) -> Searched<Attempt> {
        let mut rivals = self.checker.session(&self.brief.structure, None);
        self.checker.show_only(0);
        let codes = match self.brief.kind {
            ClueKind::Given => {
                let Some(answer) = self.draw_cheapest()? else { return Ok(Attempt::Impossible) };
                self.checker.rule_out_dearer(&mut rivals, &answer);
                answer.codes
            }
            ClueKind::Own { .. } => {
                let Some((session, codes)) = self.draw_with_clues()? else {
                    return Ok(Attempt::Impossible);
                };
                let changer = Changer::new(session, self.brief.groups.concat(), self.random.fork());
                let Some(codes) = self.improve(&mut rivals, changer, codes)? else {
                    return Ok(Attempt::Failed);
                };
                codes
            }
        };
        let shown = self.all_clues(&codes);
        if self.brief.kind == ClueKind::Given
            && !self.suffices(&mut rivals, &shown, &codes, |_| true)?
        {
            return Ok(Attempt::Failed);
        }
        self.thin_out(&mut rivals, codes, shown)
    }

    fn all_clues(&self, codes: &[u64]) -> Givens {
        self.brief.groups.iter().flatten().map(|&it| (it, codes[it])).collect()
    }

    /// In it, the clues of a group are all blank or none is.
    fn drawing_session(&mut self, randomness: fn(u32) -> Randomness) -> Session<'a> {
        let mut session =
            self.drawer.session(&self.brief.kept, Some(randomness(self.random.u32(..))));
        if let ClueKind::Own { blank: Some(blank) } = self.brief.kind {
            for group in &self.brief.groups {
                for (&slot, &next) in group.iter().zip(group.iter().cycle().skip(1)) {
                    let [is_blank, is_next_blank] = [slot, next].map(|it| session.holds(it, blank));
                    session.circuit.clause([!is_blank, is_next_blank]);
                }
            }
        }
        session
    }

    fn none_blank(&self, session: &mut Session) -> Vec<Lit> {
        let ClueKind::Own { blank: Some(blank) } = self.brief.kind else { return Vec::new() };
        self.brief.groups.iter().flatten().map(|&it| !session.holds(it, blank)).collect()
    }

    fn draw_cheapest(&mut self) -> Searched<Option<Answer>> {
        let bound = self.drawer.problem.objective.as_ref().map_or(0, |it| it.least());
        let (mut session, mut tally) = (
            self.drawing_session(Randomness::OrderAndValues),
            Answers { bound, ..Answers::default() },
        );
        self.drawer.optimise(&mut session, &mut tally)?;
        Ok(tally.best)
    }

    /// Clues with an answer, and a session that has only others like them. No clue is blank, if that can be.
    fn draw_with_clues(&mut self) -> Searched<Option<(Session<'a>, Vec<u64>)>> {
        let (mut session, mut random) = [Randomness::Order, Randomness::OrderAndValues]
            .map(|it| self.drawing_session(it))
            .into();
        let (all, slots) = (self.none_blank(&mut session), session.encoding.slots.len() as u64);
        if session.attempt(&all, ASKING_STEPS * slots)? == Some(true) {
            for session in [&mut session, &mut random] {
                self.none_blank(session).into_iter().for_each(|it| session.circuit.clause([it]));
            }
        }
        let codes = match random.attempt(&[], DRAWING_STEPS * slots)? {
            Some(is_found) => is_found.then(|| random.codes()),
            None => session.solve(&[])?.then(|| session.codes()),
        };
        Ok(codes.map(|it| (session, it)))
    }

    /// Whether these clues leave only one answer, within the grade. A rival differs in a slot that `matters`.
    fn suffices(
        &mut self,
        rivals: &mut Session,
        clues: &Givens,
        codes: &[u64],
        matters: impl Fn(usize) -> bool,
    ) -> Searched<bool> {
        let spelling = rivals.spelling_of(clues);
        if self.checker.rival(rivals, &spelling, codes, matters)?.is_some() {
            return Ok(false);
        }
        Ok(self.reasoned(clues, codes)?.is_none_or(|it| it.candidates == 0))
    }

    /// What steps of the grade leave in doubt, if the grade limits them.
    fn reasoned(&mut self, clues: &Givens, codes: &[u64]) -> Searched<Option<Doubt>> {
        let (Some(reasoner), Some(grade)) = (&mut self.reasoner, self.brief.grade) else {
            return Ok(None);
        };
        reasoner.begin(&[&clues[..], &self.brief.structure].concat(), codes);
        reasoner.run(grade.most_conditions(), grade.most_conditions())?;
        let slots = Vec::from_iter(reasoner.open_slots());
        Ok(Some(Doubt {
            candidates: slots.iter().map(|&it| reasoner.candidates(it).count()).sum(),
            slots,
        }))
    }

    /// What probing leaves in doubt. It is quicker than steps, and falls steadily as a puzzle gets tighter.
    fn probed(&self, propagation: &mut Propagation, codes: &[u64]) -> Doubt {
        let (slots, before) = (&self.checker.problem.answers.slots, propagation.trail().len());
        let givens = self.all_clues(codes).into_iter().chain(self.brief.structure.iter().copied());
        let known =
            propagation.assume(givens.flat_map(|(slot, code)| slots[slot].spelling(code as i64)));
        assert!(known.is_ok(), "an answer has these clues");
        let mut open =
            Vec::from_iter(slots.iter().zip(codes).enumerate().flat_map(|(at, (slot, &code))| {
                let right = slot.spelling(code as i64);
                slot.suppositions()
                    .into_iter()
                    .filter(move |it| !right.contains(it))
                    .map(move |it| (at, it))
            }));
        let mut length = None;
        while length.replace(propagation.trail().len()) != Some(propagation.trail().len()) {
            open.retain(|&(_, candidate)| {
                if propagation.value(candidate).is_none()
                    && propagation.refute([candidate], usize::MAX).is_some()
                {
                    assert!(
                        propagation.assume([!candidate]).is_ok(),
                        "the answer does not have it"
                    );
                }
                propagation.value(candidate).is_none()
            });
        }
        propagation.undo(before);
        Doubt { candidates: open.len(), slots: open.into_iter().map(|it| it.0).collect() }
    }

    /// Climbs towards clues that leave no doubt: by probing until the answer is unique, and then by the grade's steps.
    fn improve(
        &mut self,
        rivals: &mut Session,
        mut changer: Changer,
        mut codes: Vec<u64>,
    ) -> Searched<Option<Vec<u64>>> {
        let mut propagation = Propagation::new(&self.checker.problem.answers);
        for _ in 0..codes.len() / 8 {
            let slots = Vec::from_iter(changer.answer_slots());
            codes = changer.change(&codes, &slots)?.unwrap_or(codes);
        }
        for is_by_steps in [false, true] {
            let mut doubt_of = |this: &mut Self, codes: &[u64]| match is_by_steps {
                true => this.reasoned(&this.all_clues(codes), codes),
                false => Ok(Some(this.probed(&mut propagation, codes))),
            };
            let Some(mut doubt) = doubt_of(self, &codes)? else { break };
            let mut idle = 0;
            while doubt.candidates > 0 {
                if idle > PATIENCE * codes.len() {
                    return Ok(None);
                }
                let clues = rivals.spelling_of(&self.all_clues(&codes));
                if idle == 0
                    && !is_by_steps
                    && self.checker.rival(rivals, &clues, &codes, |_| true)?.is_none()
                {
                    break;
                }
                idle += 1;
                let Some(next) = changer.change(&codes, &doubt.slots)? else { continue };
                if self.all_clues(&next) == self.all_clues(&codes) {
                    continue;
                }
                if let Some(less) =
                    doubt_of(self, &next)?.filter(|it| it.candidates <= doubt.candidates)
                {
                    idle *= usize::from(less.candidates == doubt.candidates);
                    (codes, doubt) = (next, less);
                }
            }
        }
        Ok(Some(codes))
    }

    /// Takes each group away in turn, wherever the rest suffice.
    fn thin_out(
        &mut self,
        rivals: &mut Session,
        mut codes: Vec<u64>,
        mut shown: Givens,
    ) -> Searched<Attempt> {
        let mut groups = Vec::from_iter(&self.brief.groups);
        self.random.shuffle(&mut groups);
        for group in groups {
            let (mut fewer, mut left) = (codes.clone(), shown.clone());
            let is_enough = match self.brief.kind {
                ClueKind::Given => {
                    left.retain(|it| !group.contains(&it.0));
                    self.suffices(rivals, &left, &codes, |it| group.contains(&it))?
                }
                ClueKind::Own { blank: Some(blank) } if codes[group[0]] != blank => {
                    group.iter().for_each(|&it| fewer[it] = blank);
                    left = self.all_clues(&fewer);
                    rivals.solve(&rivals.spelling(&fewer))?
                        && self.suffices(rivals, &left, &fewer, |_| true)?
                }
                ClueKind::Own { .. } => false,
            };
            if is_enough {
                (codes, shown) = (fewer, left);
            }
        }
        shown.extend(&self.brief.structure);
        shown.sort_unstable();
        Ok(Attempt::Made(codes, shown))
    }
}
