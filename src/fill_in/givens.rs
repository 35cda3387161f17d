//! Takes givens away while the answer stays unique, and measures how much reasoning is left.

use super::answers::{Answer, Answers, Finder, Givens};
use crate::constraints::encode::Lit;
use crate::constraints::fillings::Searched;
use crate::constraints::session::Session;

/// How far an answer follows from the givens by unit propagation, and by probing.
pub struct Deduction {
    /// The slots that propagation alone leaves open.
    pub open_slots: usize,
    /// The suppositions that propagation then refutes, one after another.
    pub trials: u64,
    /// Whether those settle every slot.
    pub is_complete: bool,
}

/// Draws an answer that has the `kept` givens, and leaves out each of the `slots` in turn wherever
/// it stays the only cheapest one. Gives the answer, and the givens left. `None` if there is no answer.
pub fn thin_out(
    finder: &mut Finder,
    kept: &Givens,
    slots: &[usize],
    random: &mut fastrand::Rng,
) -> Searched<Option<(Answer, Givens)>> {
    let objective = finder.problem.objective.as_ref();
    let mut tally = Answers { bound: objective.map_or(0, |it| it.least()), ..Answers::default() };
    finder.optimise(&mut finder.session(kept, Some(random.u32(..))), &mut tally)?;
    let Some(answer) = tally.best else { return Ok(None) };

    let mut rivals = finder.session(&Vec::new(), None);
    let spelling = rivals.spelling(&answer.codes);
    rivals.circuit.clause(spelling.into_iter().map(|it| !it));
    rule_out_dearer(finder, &mut rivals, &answer);
    let mut waiting =
        Vec::from_iter(slots.iter().map(|&it| (it, rivals.holds(it, answer.codes[it]))));
    random.shuffle(&mut waiting);
    let mut givens = Vec::new();
    while let Some((slot, holds)) = waiting.pop() {
        let assumptions: Vec<_> = waiting.iter().map(|it| it.1).chain([!holds]).collect();
        if finder.any_answer(&mut rivals, &assumptions)?.is_some() {
            rivals.circuit.clause([holds]);
            givens.push((slot, answer.codes[slot]));
        }
    }
    givens.sort_unstable();
    Ok(Some((answer, givens)))
}

fn rule_out_dearer(finder: &Finder, session: &mut Session, answer: &Answer) {
    if let Some(sum) = &finder.problem.objective {
        let is_dearer = session.sums.at_least(&mut session.circuit, sum, answer.cost + 1);
        session.circuit.clause([!is_dearer]);
    }
}

/// The best cost counts as known.
pub fn deduce(finder: &Finder, givens: &Givens, answer: &Answer) -> Searched<Deduction> {
    let (mut session, slots) = (finder.session(givens, None), &finder.problem.answers.slots);
    let open = |session: &Session| {
        let is_open = |lits: Vec<Lit>| lits.into_iter().any(|it| session.settled(it).is_none());
        slots
            .iter()
            .zip(&answer.codes)
            .filter(|(slot, code)| is_open(slot.spelling(**code as i64)))
            .count()
    };
    rule_out_dearer(finder, &mut session, answer);
    session.propagate()?;
    let (open_slots, mut trials, mut trials_before) = (open(&session), 0, None);
    while trials_before.replace(trials) != Some(trials) {
        for supposed in slots.iter().flat_map(|it| it.suppositions()) {
            if session.settled(supposed).is_none() {
                // One step is the supposition itself, so the solver only propagates.
                let before = finder.budget.conflicts();
                session.attempt(&[supposed], 1)?;
                trials += u64::from(finder.budget.conflicts() > before);
            }
        }
    }
    Ok(Deduction { open_slots, trials, is_complete: open(&session) == 0 })
}
