//! A reasoner's inferences as the steps that a person would name, and the grade that they make.
//!
//! What one condition alone rules out is crossed off without a step, as with pencil marks. A later
//! step that rests on it names the filled cells that led to it.

use std::collections::BTreeSet;
use std::convert::Infallible;

use super::answers::Givens;
use super::reasoner::Reasoner;
use crate::constraints::encode::Lit;
use crate::constraints::propagation::{Propagation, shrink};
use crate::search::Status;

/// The most conditions that a step of a medium puzzle has.
const MEDIUM: usize = 4;
/// More premises than this are left as propagation found them.
const MOST_SHRUNK: usize = 48;

/// How many conditions the hardest step of a fill-in puzzle needs at once.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Difficulty {
    /// Every step needs just one.
    Easy,
    /// Some step needs two, three or four.
    Medium,
    /// Some step needs five or more.
    Hard,
}

impl Difficulty {
    /// `easy`, `medium` or `hard`.
    pub fn name(self) -> &'static str {
        match self {
            Difficulty::Easy => "easy",
            Difficulty::Medium => "medium",
            Difficulty::Hard => "hard",
        }
    }

    pub(crate) fn most_conditions(self) -> usize {
        match self {
            Difficulty::Easy => 1,
            Difficulty::Medium => MEDIUM,
            Difficulty::Hard => usize::MAX,
        }
    }

    pub(crate) fn of(conditions: usize) -> Difficulty {
        let easier = [Difficulty::Easy, Difficulty::Medium].into_iter();
        easier.into_iter().find(|it| conditions <= it.most_conditions()).unwrap_or(Difficulty::Hard)
    }
}

#[derive(Clone, Copy)]
pub struct Rating {
    pub difficulty: Difficulty,
    /// The cells that single conditions leave open.
    pub open_cells: usize,
    /// The steps of several conditions that were taken, up to the first hard one.
    pub combined: u64,
}

pub struct Step {
    pub conditions: Vec<usize>,
    pub filled: Givens,
    /// The candidates that it rules out, of those that a later step needs gone.
    pub ruled_out: Givens,
    /// The filled cells that it rests on.
    pub clues: Givens,
}

impl Reasoner<'_> {
    /// The grade that the steps would have, found without taking the hard ones.
    pub fn rate(&mut self, givens: &Givens, answer: &[u64]) -> Result<Rating, Status> {
        self.begin(givens, answer);
        self.run(1, 1)?;
        let open_cells = self.open_slots().count();
        self.run(1, MEDIUM)?;
        let hardest = if self.open_slots().next().is_some() { usize::MAX } else { self.hardest() };
        let combined = self.inferences.iter().filter(|it| it.conditions.len() > 1).count() as u64;
        Ok(Rating { difficulty: Difficulty::of(hardest), open_cells, combined })
    }

    /// Fills in every cell on which all answers agree.
    pub fn steps(&mut self, givens: &Givens, answer: &[u64]) -> Result<Vec<Step>, Status> {
        self.begin(givens, answer);
        self.run(1, 1)?;
        self.run(1, MEDIUM)?;
        self.run(1, usize::MAX)?;
        let bare = Propagation::new(&self.parts.encoding);
        Tracer { reasoner: self, answer, bare, premises: Default::default() }.steps()
    }
}

/// Finds what each inference rests on.
struct Tracer<'a, 'b> {
    reasoner: &'b mut Reasoner<'a>,
    answer: &'b [u64],
    /// It knows no cell.
    bare: Propagation<'a>,
    premises: foldhash::HashMap<Lit, Vec<Lit>>,
}

impl Tracer<'_, '_> {
    /// The number of the inference that made a literal known, unless it was given.
    fn origin(&self, fact: Lit) -> Option<usize> {
        let place = self.reasoner.known.place(fact);
        self.reasoner.inferences.partition_point(|it| it.begins <= place).checked_sub(1)
    }

    fn spelling(&self, slot: usize) -> Vec<Lit> {
        self.reasoner.parts.encoding.slots[slot].spelling(self.answer[slot] as i64)
    }

    /// The last literal of a slot's value to become known, if all have.
    fn filling(&self, slot: usize) -> Option<Lit> {
        let (lits, known) = (self.spelling(slot), &self.reasoner.known);
        let is_known = lits.iter().all(|&it| known.value(it) == Some(true));
        lits.into_iter().max_by_key(|&it| known.place(it)).filter(|_| is_known)
    }

    /// What was known of a slot when the trail had this length: its value, or else what it is not.
    fn facts(&self, slot: usize, length: usize) -> Vec<Lit> {
        let known = &self.reasoner.known;
        if self.filling(slot).is_some_and(|it| known.place(it) < length) {
            return self.spelling(slot);
        }
        let candidates = self.reasoner.parts.encoding.slots[slot].suppositions().into_iter();
        candidates
            .map(|it| !it)
            .filter(|&it| known.value(it) == Some(true) && known.place(it) < length)
            .collect()
    }

    /// Few of the earlier facts that an inference needs for one of its own.
    fn premises(&mut self, fact: Lit) -> Result<Vec<Lit>, Status> {
        if let Some(known) = self.premises.get(&fact) {
            return Ok(known.clone());
        }
        self.reasoner.budget.step()?;
        let parts = self.reasoner.parts;
        let inference = &self.reasoner.inferences[self.origin(fact).expect("it was inferred")];
        let scope: BTreeSet<_> =
            inference.conditions.iter().flat_map(|&it| &parts.scopes[it]).collect();
        let earlier =
            Vec::from_iter(scope.into_iter().flat_map(|&it| self.facts(it, inference.begins)));
        let fixed = Vec::from_iter(
            inference.conditions.iter().map(|&it| parts.switches[it]).chain([!fact]),
        );
        let own =
            |core: Vec<Lit>| Vec::from_iter(core.into_iter().filter(|it| !fixed.contains(it)));
        let mut refute =
            |facts: &[Lit]| self.bare.refute(facts.iter().chain(&fixed).copied(), 0).map(own);
        let premises = match refute(&earlier) {
            Some(mut core) if core.len() <= MOST_SHRUNK => {
                let Ok(()) = shrink::<_, Infallible>(&mut core, |rest| Ok(refute(rest)));
                core
            }
            Some(core) => core,
            None => {
                self.reasoner.solver_core(&[&earlier[..], &fixed].concat())?.map_or(earlier, own)
            }
        };
        self.premises.insert(fact, premises.clone());
        Ok(premises)
    }

    /// The filled slots that some facts rest on. It adds to `named` the candidates that they rest on
    /// and that took several conditions to rule out.
    fn clues(&mut self, facts: &[Lit], named: &mut BTreeSet<Lit>) -> Result<Givens, Status> {
        let (mut waiting, mut seen, mut slots) = (facts.to_vec(), BTreeSet::new(), BTreeSet::new());
        while let Some(fact) = waiting.pop() {
            for premise in self.premises(fact)?.into_iter().filter(|&it| seen.insert(it)) {
                let slot = self.reasoner.slot_of[&premise.variable()];
                match self.origin(premise).filter(|_| !self.spelling(slot).contains(&premise)) {
                    None => _ = slots.insert(slot),
                    Some(it) if self.reasoner.inferences[it].conditions.len() > 1 => {
                        _ = named.insert(premise)
                    }
                    Some(_) => waiting.push(premise),
                }
            }
        }
        Ok(slots.into_iter().map(|it| (it, self.answer[it])).collect())
    }

    /// From the last to the first, so that it is known which candidates a later step needs ruled out.
    fn steps(&mut self) -> Result<Vec<Step>, Status> {
        let mut filled = vec![Vec::new(); self.reasoner.inferences.len()];
        for slot in 0..self.answer.len() {
            if let Some((fact, origin)) =
                self.filling(slot).and_then(|it| Some((it, self.origin(it)?)))
            {
                filled[origin].push((slot, fact));
            }
        }
        let (mut steps, mut named) = (Vec::new(), BTreeSet::new());
        for (number, filled) in filled.into_iter().enumerate().rev() {
            let needed =
                Vec::from_iter(named.extract_if(.., |&it| self.origin(it) == Some(number)));
            if filled.is_empty() && needed.is_empty() {
                continue;
            }
            let facts = Vec::from_iter(filled.iter().map(|it| it.1).chain(needed.iter().copied()));
            let ruled_out = needed.iter().filter_map(|&fact| {
                let slot = self.reasoner.slot_of[&fact.variable()];
                let cases = self.reasoner.parts.encoding.slots[slot].as_cases()?;
                let code = cases.iter().find(|it| it.1 == !fact)?.0 as u64;
                filled.iter().all(|it| it.0 != slot).then_some((slot, code))
            });
            steps.push(Step {
                conditions: self.reasoner.inferences[number].conditions.clone(),
                filled: filled.iter().map(|it| (it.0, self.answer[it.0])).collect(),
                ruled_out: ruled_out.collect(),
                clues: self.clues(&facts, &mut named)?,
            });
        }
        steps.reverse();
        Ok(steps)
    }
}
