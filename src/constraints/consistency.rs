//! Proves that an estimate is consistent and 0 at every goal, and so never too high, by asking for
//! a state in which it is not. Any state that keeps the known invariants will do.

use super::budget::Budget;
use super::encode::{Encoder, Lit};
use super::session::Session;
use crate::search::limits::Abort;
use crate::search::space::DEAD_END;
use crate::task::effects::Effect;
use crate::task::operations::{Binary, Bounds};
use crate::task::term::{Node, Term, Terms};
use crate::task::{Memo, Pointer, Rewriter, Substitution, Task, TooLarge};

/// The moves that share one solver.
const MOVES_AT_ONCE: usize = 32;
/// The difference of two such numbers cannot overflow.
const SUBTRACTABLE: Bounds = Bounds { low: -(1 << 61), high: 1 << 61 };

/// A state, which may be unreachable, in which the estimate is wrong.
pub struct Flaw {
    pub codes: Vec<u64>,
    /// The operator across which it falls by more than the cost. `None` if the state is a goal.
    pub operator: Option<usize>,
}

type Proof<T> = Result<T, Abort<TooLarge>>;

/// The task must have been unrolled. `Ok(None)` is a proof.
pub fn consistency<'a>(
    mut task: Task,
    estimate: Term,
    budget: &'a Budget<'a>,
) -> Proof<Option<Flaw>> {
    let effects = task.effects().map_err(Abort::Refused)?;
    let mut speller = Speller::default();
    let estimate = speller.rewrite(&mut task.terms, estimate);
    task.avoid.value = speller.rewrite(&mut task.terms, task.avoid.value);
    if speller.has_failed {
        return Err(Abort::Refused(TooLarge));
    }
    let (is_dead, finite) = dead_and_finite(&mut task.terms, estimate);
    let prover = Prover { pieces: task.piece_counts().into_iter().collect(), task: &task, budget };
    let mut terms = task.terms.clone();
    let is_zero = terms.with(Binary::Eq, estimate, 0);
    let is_excused = terms.or(is_zero, task.avoid.value);
    let is_wrong = terms.select(is_excused, Term::FALSE, task.goal.value);
    if let Some((_, codes)) = prover.first_possible(&terms, &[is_wrong])? {
        return Ok(Some(Flaw { codes, operator: None }));
    }
    // Whatever `min` and `max` make of consistent parts is consistent, and in a part that is a
    // sum, most addends cancel. Only if a part fails is the whole looked at.
    let parts = Some(parts(&task.terms, finite)).filter(|it| *it != [finite]);
    for chunk in effects.chunks(MOVES_AT_ONCE) {
        if let Some(parts) = &parts
            && prover.steep_move(chunk, is_dead, parts)?.is_none()
        {
            continue;
        }
        if let Some(flaw) = prover.steep_move(chunk, is_dead, &[finite])? {
            return Ok(Some(flaw));
        }
    }
    Ok(None)
}

/// Whether the estimate calls a state a dead end, and what it is otherwise.
fn dead_and_finite(terms: &mut Terms, estimate: Term) -> (Term, Term) {
    let dead_end = terms.int(DEAD_END as i64);
    match terms.node(estimate) {
        Node::Select(test, yes, no) if yes == dead_end && terms.bounds(no).low >= 0 => (test, no),
        _ => (terms.equal(estimate, dead_end), terms.with(Binary::Max, estimate, 0)),
    }
}

fn parts(terms: &Terms, estimate: Term) -> Vec<Term> {
    let is_leaf = |term| match terms.node(term) {
        Node::Binary(Binary::Min | Binary::Max, a, b) => [a, b]
            .into_iter()
            .any(|it| terms.constant(it).is_none() && !terms.bounds(it).is_within(SUBTRACTABLE)),
        _ => true,
    };
    let mut parts = terms.cone([estimate], is_leaf);
    parts.retain(|&it| is_leaf(it) && terms.constant(it).is_none());
    parts
}

struct Prover<'a, 't> {
    task: &'t Task,
    /// How often each code occurs in each variable that moves only rearrange.
    pieces: Vec<((usize, u64), usize)>,
    budget: &'a Budget<'a>,
}

impl Prover<'_, '_> {
    /// A move across which one of the `parts` falls by more than its cost, or that leaves a dead end.
    fn steep_move(&self, effects: &[Effect], is_dead: Term, parts: &[Term]) -> Proof<Option<Flaw>> {
        let (mut terms, avoid) = (self.task.terms.clone(), self.task.avoid.value);
        let mut conditions = Vec::new();
        for effect in effects {
            let pins = terms.pins(effect.applies);
            let [mut before, mut after] =
                [(); 2].map(|()| Substitution::of_pins(&mut terms, &pins));
            for (&slot, &code) in &effect.writes {
                let (cell, code) = (terms.slot(slot), before.rewrite(&mut terms, code));
                if terms.constant(cell).is_none() {
                    after.insert(cell, code);
                }
            }
            let mut both =
                |terms: &mut Terms, term| [before.rewrite(terms, term), after.rewrite(terms, term)];
            let ([was_avoided, is_avoided], [was_dead, is_dead]) =
                (both(&mut terms, avoid), both(&mut terms, is_dead));
            let cost = both(&mut terms, effect.cost)[0];
            let is_steep = parts.iter().fold(was_dead, |so_far, &part| {
                let [from, to] = both(&mut terms, part);
                let fall = terms.binary(Binary::Sub, from, to);
                let is_steep = terms.less(cost, fall);
                terms.or(so_far, is_steep)
            });
            let excuses = [was_avoided, is_avoided, is_dead].into_iter();
            let is_wrong =
                excuses.fold(is_steep, |rest, excuse| terms.select(excuse, Term::FALSE, rest));
            conditions.push(terms.and(effect.applies, is_wrong));
            self.budget.spend(before.work() + after.work())?;
        }
        let found = self.first_possible(&terms, &conditions)?;
        Ok(found.map(|(at, codes)| Flaw { codes, operator: Some(effects[at].id) }))
    }

    /// The first condition that holds in some state that keeps the invariants, and that state.
    fn first_possible(
        &self,
        terms: &Terms,
        conditions: &[Term],
    ) -> Proof<Option<(usize, Vec<u64>)>> {
        let Task { variables, start, is_frozen, pointer, .. } = self.task;
        let cone = terms.cone(conditions.iter().copied(), |_| false);
        if cone.into_iter().any(|it| matches!(terms.node(it), Node::Loop(_))) {
            return Err(Abort::Refused(TooLarge));
        }
        // A variable with gaps has a literal for each code, however many those are.
        let listed = variables.iter().filter(|it| it.gaps.is_some());
        self.budget.spend(listed.map(|it| it.len.saturating_mul(it.code_count as usize)).sum())?;
        let fixed = |slot: usize| is_frozen[slot].then(|| start[slot]);
        let mut encoder =
            Encoder::new(terms, conditions.iter().copied(), variables, fixed, self.budget);
        for &((variable, code), count) in &self.pieces {
            encoder.require_count(variables[variable].slots(), code, count);
        }
        if let Some(Pointer { slot, targets }) = pointer
            && let Some(first) = targets[start[*slot] as usize]
        {
            for (code, target) in (0..).zip(targets).filter_map(|it| Some((it.0, (*it.1)?))) {
                let points = encoder.slots[*slot].is(&mut encoder.circuit, code);
                let is_there = encoder.slots[target].is(&mut encoder.circuit, start[first] as i64);
                encoder.circuit.clause([!points, is_there]);
            }
        }
        let switches: Vec<Lit> = conditions.iter().map(|&it| encoder.switch(it)).collect();
        let encoding = encoder.finish()?;
        self.budget.spend(encoding.clauses.len())?;
        let mut session = Session::new(&encoding, [], None, self.budget);
        for (at, switch) in switches.into_iter().enumerate() {
            if session.solve(&[switch])? {
                return Ok(Some((at, session.codes())));
            }
        }
        Ok(None)
    }
}

/// Makes every read of the state a read of one slot, for which something can be substituted.
#[derive(Default)]
struct Speller {
    memo: Memo,
    has_failed: bool,
}

impl Rewriter for Speller {
    fn memo(&mut self) -> &mut Memo {
        &mut self.memo
    }

    fn replace(&mut self, terms: &mut Terms, term: Term) -> Option<Term> {
        if !matches!(terms.node(term), Node::Find(..) | Node::SlotAt(..)) {
            return None;
        }
        let spelled = terms.spelled_out(term);
        self.has_failed |= spelled.is_none();
        Some(self.rewrite(terms, spelled?))
    }
}
