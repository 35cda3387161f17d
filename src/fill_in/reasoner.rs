//! Fills cells in as a person would: by the fewest conditions that rule some value out, again and again.
//!
//! A *candidate* is a value that a cell may still have. It looks for conditions that refute one in
//! four ways, each only when those before it have failed or need more conditions.

use std::collections::BTreeSet;
use std::convert::Infallible;

use super::answers::Givens;
use super::parts::Parts;
use crate::constraints::Budget;
use crate::constraints::encode::Lit;
use crate::constraints::propagation::{Propagation, shrink};
use crate::constraints::session::Session;
use crate::search::Status;

/// One condition is searched by itself, as a person goes through combinations, if it has no more open cells than this.
const MOST_COMBINED: usize = 12;
/// Conditions are tried against every candidate of theirs, if those are no more than this.
const MOST_PROBED: usize = 120;
/// A core that is larger than this is shrunk only if it is among the smallest few.
const LARGE_CORE: usize = 12;
const FEW_CORES: usize = 6;
/// How many candidates a solver is asked about, for one step.
const MOST_SEARCHED: usize = 24;

/// Conditions that have ruled candidates out.
pub struct Inference {
    pub conditions: Vec<usize>,
    /// The length that the trail had before.
    pub begins: usize,
}

/// Conditions, and candidates that they refute.
type Refutation = (Vec<usize>, Vec<Lit>);

pub struct Reasoner<'a> {
    pub parts: &'a Parts,
    pub budget: &'a Budget<'a>,
    /// What is known, with every condition switched off.
    pub known: Propagation<'a>,
    pub inferences: Vec<Inference>,
    /// The length of the trail before anything is given.
    bare: usize,
    /// For each variable of the clauses, the slot that it is about.
    pub slot_of: foldhash::HashMap<u32, usize>,
    /// For each slot, the candidates that are not the answer's, and the parts that read it.
    wrong: Vec<Vec<Lit>>,
    readers: Vec<Vec<usize>>,
    /// The parts that have not been propagated, and not been searched, since their cells last changed.
    unpropagated: BTreeSet<usize>,
    unsearched: BTreeSet<usize>,
    /// Those of the last round of probing that are still to be used, the smallest last.
    found: Vec<Refutation>,
    solver: Option<Session<'a>>,
}

impl<'a> Reasoner<'a> {
    pub fn new(parts: &'a Parts, budget: &'a Budget<'a>) -> Self {
        let (known, slots) = (Propagation::new(&parts.encoding), &parts.encoding.slots);
        let lits = slots.iter().enumerate().flat_map(|(slot, it)| {
            it.suppositions().into_iter().map(move |lit| (lit.variable(), slot))
        });
        let mut readers = vec![Vec::new(); slots.len()];
        for (part, scope) in parts.scopes.iter().enumerate() {
            scope.iter().for_each(|&slot| readers[slot].push(part));
        }
        let (inferences, wrong, unpropagated, unsearched, found, solver) = Default::default();
        let (bare, slot_of) = (known.trail().len(), lits.collect());
        Reasoner {
            parts,
            budget,
            known,
            inferences,
            bare,
            slot_of,
            wrong,
            readers,
            unpropagated,
            unsearched,
            found,
            solver,
        }
    }

    /// Forgets all but the `givens`, which the `answer` must keep.
    pub fn begin(&mut self, givens: &Givens, answer: &[u64]) {
        let slots = &self.parts.encoding.slots;
        self.known.undo(self.bare);
        let given = givens.iter().flat_map(|&(slot, code)| slots[slot].spelling(code as i64));
        assert!(self.known.assume(given).is_ok(), "an answer has these givens");
        self.wrong = Vec::from_iter(slots.iter().zip(answer).map(|(slot, &code)| {
            let right = slot.spelling(code as i64);
            slot.suppositions().into_iter().filter(|it| !right.contains(it)).collect()
        }));
        self.unpropagated = (0..self.parts.all.len()).collect();
        self.unsearched = self.unpropagated.clone();
        (self.inferences, self.found) = Default::default();
    }

    pub fn candidates(&self, slot: usize) -> impl Iterator<Item = Lit> {
        self.wrong[slot].iter().copied().filter(|&it| self.known.value(it).is_none())
    }

    /// The slots that have a candidate still to be ruled out.
    pub fn open_slots(&self) -> impl Iterator<Item = usize> {
        (0..self.wrong.len()).filter(|&it| self.candidates(it).next().is_some())
    }

    /// The most conditions that one inference has needed.
    pub fn hardest(&self) -> usize {
        self.inferences.iter().map(|it| it.conditions.len()).max().unwrap_or(0)
    }

    /// Infers all that it can with up to `most` conditions at a time. It takes any inference that has
    /// just `enough` without looking for a smaller one.
    pub fn run(&mut self, enough: usize, most: usize) -> Result<(), Status> {
        while self.infer(enough, most)? {}
        Ok(())
    }

    /// Makes one inference, unless there is none to be found.
    pub fn infer(&mut self, enough: usize, most: usize) -> Result<bool, Status> {
        let switches = &self.parts.switches;
        while let Some(part) = self.unpropagated.pop_first() {
            self.budget.step()?;
            let facts = self.consequences(&[switches[part]], &[]);
            if self.learn(vec![part], facts) {
                return Ok(true);
            }
        }
        while let Some(part) = self.unsearched.pop_first() {
            if let Some(refutation) = self.combine(part, most)?
                && self.apply(refutation)
            {
                return Ok(true);
            }
        }
        // What the last round found is still true, but a smaller core may have come about since.
        while let Some(refutation) = self.found.pop_if(|it| it.0.len() <= enough.max(2).min(most)) {
            if self.apply(refutation) {
                return Ok(true);
            }
        }
        self.found = self.probe(most)?;
        let best = match self.found.pop() {
            None if most == usize::MAX => self.search()?,
            best => best.filter(|it| it.0.len() <= most),
        };
        Ok(best.is_some_and(|it| self.apply(it)))
    }

    /// What propagation tells of the cells under some switches, also by refuting some `candidates`.
    fn consequences(&mut self, switches: &[Lit], candidates: &[Lit]) -> Vec<Lit> {
        let before = self.known.trail().len();
        assert!(
            self.known.assume(switches.iter().copied()).is_ok(),
            "the answer meets every condition"
        );
        for &candidate in candidates {
            if self.known.value(candidate).is_none()
                && self.known.refute([candidate], usize::MAX).is_some()
            {
                assert!(self.known.assume([!candidate]).is_ok(), "the answer does not have it");
            }
        }
        let new = self.known.trail()[before..].iter().copied();
        let facts = new.filter(|it| self.slot_of.contains_key(&it.variable())).collect();
        self.known.undo(before);
        facts
    }

    /// Takes all else that the conditions rule out, too.
    fn apply(&mut self, (conditions, refuted): Refutation) -> bool {
        if refuted.iter().all(|&it| self.known.value(it).is_some()) {
            return false;
        }
        let scope: BTreeSet<_> = conditions.iter().flat_map(|&it| &self.parts.scopes[it]).collect();
        let mut others = Vec::from_iter(scope.into_iter().flat_map(|&it| self.candidates(it)));
        others.truncate(if others.len() > MOST_PROBED { 0 } else { MOST_PROBED });
        let switches = conditions.iter().map(|&it| self.parts.switches[it]);
        let facts = self
            .consequences(&Vec::from_iter(switches.chain(refuted.iter().map(|&it| !it))), &others);
        self.learn(conditions, facts)
    }

    fn learn(&mut self, conditions: Vec<usize>, facts: Vec<Lit>) -> bool {
        if facts.is_empty() {
            return false;
        }
        self.inferences.push(Inference { conditions, begins: self.known.trail().len() });
        let slots: BTreeSet<_> = facts.iter().map(|it| self.slot_of[&it.variable()]).collect();
        for &part in slots.into_iter().flat_map(|it| &self.readers[it]) {
            self.unpropagated.insert(part);
            self.unsearched.insert(part);
        }
        assert!(self.known.assume(facts).is_ok(), "they hold in the answer");
        true
    }

    /// Goes through the combinations that a small condition allows, with any others on the same cells.
    fn combine(&mut self, part: usize, most: usize) -> Result<Option<Refutation>, Status> {
        let scope = &self.parts.scopes[part];
        let counts = Vec::from_iter(
            scope.iter().map(|&it| self.candidates(it).count()).filter(|&it| it > 0),
        );
        let candidates = Vec::from_iter(scope.iter().flat_map(|&it| self.candidates(it)));
        // Probing tells all that there is to tell of two cells, and nearly all of cells with two values.
        if counts.len() > MOST_COMBINED {
            return Ok(None);
        } else if counts.len() <= 2 || counts.iter().all(|&it| it == 1) {
            let facts = self.consequences(&[self.parts.switches[part]], &candidates);
            return Ok(Some((vec![part], facts.into_iter().map(|it| !it).collect())));
        }
        let (encoding, switches) = self.parts.apart(part, self.budget)?;
        let mut session = Session::new(encoding, [], None, self.budget);
        let mut waiting = Vec::new();
        for &slot in scope {
            let own = encoding.slots[slot].suppositions();
            for (lit, own) in self.parts.encoding.slots[slot].suppositions().into_iter().zip(own) {
                match self.known.value(lit) {
                    Some(value) => session.circuit.clause([own.is(value)]),
                    None => waiting.extend(candidates.contains(&lit).then_some((lit, own))),
                }
            }
        }
        let alone = Vec::from_iter(switches.iter().copied().filter(|it| it.0 == part));
        let are_several = (2..=most).contains(&switches.len());
        for chosen in [&alone].into_iter().chain(are_several.then_some(switches)) {
            let (mut waiting, mut refuted) = (waiting.clone(), Vec::new());
            while let Some((lit, own)) = waiting.pop() {
                match session.solve(&Vec::from_iter(chosen.iter().map(|it| it.1).chain([own])))? {
                    true => waiting.retain(|it| !session.is_true(it.1)),
                    false => refuted.push(lit),
                }
            }
            let refutation = (chosen.iter().map(|it| it.0).collect(), refuted);
            if refutation.1.is_empty() {
            } else if chosen.len() == 1 {
                return Ok(Some(refutation));
            } else {
                self.found.push(refutation);
            }
        }
        Ok(None)
    }

    /// Supposes each candidate in turn under all the conditions, and sees which a conflict needs.
    fn probe(&mut self, most: usize) -> Result<Vec<Refutation>, Status> {
        let (parts, before) = (self.parts, self.known.trail().len());
        let candidates = Vec::from_iter((0..self.wrong.len()).flat_map(|it| self.candidates(it)));
        let mut cores = Vec::new();
        assert!(
            self.known.assume(parts.switches.iter().copied()).is_ok(),
            "the answer meets every condition"
        );
        for candidate in candidates.into_iter().take_while(|_| self.budget.step().is_ok()) {
            cores.extend(
                self.known
                    .refute([candidate], before)
                    .map(|it| (parts.among(&it), vec![candidate])),
            );
        }
        self.known.undo(before);
        cores.sort_by_key(|it| it.0.len());
        let small =
            cores.partition_point(|it| it.0.len() <= LARGE_CORE.min(most.saturating_mul(3)));
        cores.truncate(small.max(FEW_CORES));
        for (core, refuted) in &mut cores {
            self.budget.step()?;
            let Ok(()) = shrink::<_, Infallible>(core, |rest| {
                let assumed = rest.iter().map(|&it| parts.switches[it]).chain([refuted[0]]);
                Ok(self.known.refute(assumed, before).map(|it| parts.among(&it)))
            });
        }
        let is_open = |it: &Refutation| it.1.iter().any(|&it| self.known.value(it).is_none());
        cores.extend(std::mem::take(&mut self.found).into_iter().filter(is_open));
        cores.sort_by_key(|it| it.0.len());
        cores.reverse();
        self.budget.check().map(|()| cores)
    }

    /// If a solver refutes the assumptions, those that it needed.
    pub fn solver_core(&mut self, assumed: &[Lit]) -> Result<Option<Vec<Lit>>, Status> {
        let solver = self
            .solver
            .get_or_insert_with(|| Session::new(&self.parts.encoding, [], None, self.budget));
        let can_hold = solver.solve(assumed)?;
        Ok((!can_hold)
            .then(|| assumed.iter().copied().filter(|&it| solver.is_blamed(it)).collect()))
    }

    /// Asks a solver, which may suppose within suppositions. It forgets the candidates that some answer has.
    fn search(&mut self) -> Result<Option<Refutation>, Status> {
        let parts = self.parts;
        let facts =
            self.known.trail().iter().filter(|it| self.slot_of.contains_key(&it.variable()));
        let facts = Vec::from_iter(facts.copied());
        let core_of = |this: &mut Self, conditions: &[usize], candidate: Lit| {
            let switches = conditions.iter().map(|&it| parts.switches[it]);
            let assumed = Vec::from_iter(facts.iter().copied().chain(switches).chain([candidate]));
            Ok::<_, Status>(this.solver_core(&assumed)?.map(|it| parts.among(&it)))
        };
        let (all, mut cores) = (Vec::from_iter(0..parts.all.len()), Vec::new());
        let mut slots = Vec::from_iter(self.open_slots());
        slots.sort_by_key(|&it| self.candidates(it).count());
        for slot in slots {
            let Some(candidate) =
                self.candidates(slot).next().filter(|_| cores.len() < MOST_SEARCHED)
            else {
                continue;
            };
            match core_of(self, &all, candidate)? {
                Some(core) => cores.push((core, vec![candidate])),
                None => {
                    let solver = self.solver.as_ref().expect("it has just run");
                    self.wrong.iter_mut().for_each(|lits| lits.retain(|&it| !solver.is_true(it)));
                }
            }
        }
        let Some((mut core, refuted)) = cores.into_iter().min_by_key(|it| it.0.len()) else {
            return if self.open_slots().next().is_some() { self.search() } else { Ok(None) };
        };
        shrink(&mut core, |rest| core_of(self, rest, refuted[0]))?;
        Ok(Some((core, refuted)))
    }
}
