//! Clauses whose assignments are goal states, each with the ways that the pieces of the start have to go to make it.

use std::collections::BTreeMap;

use super::budget::Budget;
use super::encode::{Circuit, Encoder, Encoding, Lit};
use crate::analysis::objects::{Objects, ShownBy};
use crate::heuristics::Journeys;
use crate::search::Status;

pub struct GoalStates {
    pub encoding: Encoding,
    /// Those of the false literals add up to the distances.
    pub penalties: Vec<(Lit, u64)>,
}

impl GoalStates {
    pub fn new(journeys: &Journeys, budget: &Budget) -> Result<Self, Status> {
        let task = journeys.task();
        let (terms, goal) = (&task.terms, task.goal.value);
        let is_free =
            |slot: usize| !task.is_frozen[slot] && journeys.read.contains(&terms.owner(slot));
        let fixed = |slot: usize| (!is_free(slot)).then(|| task.start[slot]);
        let mut encoder = Encoder::new(terms, [goal], &task.variables, fixed, budget);
        encoder.require(Lit::TRUE, goal);
        let (mut ends, mut penalties) = (journeys.ends.iter(), Vec::new());
        for view in &journeys.views {
            let slots = task.variables[view.variable].slots();
            for slot in slots.clone() {
                for code in view.reach.possible(slot).zeroes() {
                    let is_there = encoder.slots[slot].is(&mut encoder.circuit, code as i64);
                    encoder.circuit.clause([!is_there]);
                }
            }
            let cells = Vec::from_iter(slots.map(|slot| is_free(slot).then_some(slot)));
            for piece in place_pieces(&mut encoder, view, &cells, &mut ends) {
                penalties.extend(step_by_step(&mut encoder.circuit, piece));
            }
        }
        Ok(GoalStates { encoding: encoder.finish()?, penalties })
    }
}

/// For each piece of a view, its distances, each with a literal that says that it goes so far.
/// `cells` has the slot at each position, unless that is frozen.
fn place_pieces<'e>(
    Encoder { circuit, slots, .. }: &mut Encoder,
    view: &Objects,
    cells: &[Option<usize>],
    ends: impl Iterator<Item = &'e Vec<Vec<(usize, u64)>>>,
) -> Vec<Vec<(u64, Lit)>> {
    let (mut pieces, mut arrivals) = (Vec::new(), BTreeMap::<usize, Vec<Lit>>::new());
    for (kind, ends) in view.kinds.iter().zip(ends) {
        let mut of_kind = BTreeMap::<usize, Vec<Lit>>::new();
        for places in ends {
            let lits = match kind.shown_by {
                ShownBy::Codes(_) => circuit.one_hot(places.len()),
                ShownBy::Slot(slot) => {
                    places.iter().map(|it| slots[slot].is(circuit, it.0 as i64)).collect()
                }
            };
            circuit.clause(lits.iter().copied());
            for (&(place, _), &lit) in places.iter().zip(&lits) {
                of_kind.entry(place).or_default().push(lit);
                arrivals.entry(place).or_default().push(lit);
            }
            pieces.push(places.iter().map(|it| it.1).zip(lits).collect());
        }
        let ShownBy::Codes(codes) = &kind.shown_by else { continue };
        for (place, slot) in cells.iter().enumerate().filter_map(|it| Some((it.0, (*it.1)?))) {
            let ways = Vec::from_iter(codes.ones().map(|it| slots[slot].is(circuit, it as i64)));
            let (is_shown, comers) =
                (circuit.any(ways), of_kind.remove(&place).unwrap_or_default());
            comers.iter().for_each(|&it| circuit.clause([!it, is_shown]));
            circuit.clause(comers.into_iter().chain([!is_shown]));
        }
    }
    if view.are_apart() {
        arrivals.values().for_each(|it| circuit.at_most_one(Lit::TRUE, it));
    }
    pieces
}

/// For each distance, the literal that says that a piece goes less far, with how much further that is than the one before.
fn step_by_step(circuit: &mut Circuit, mut piece: Vec<(u64, Lit)>) -> Vec<(Lit, u64)> {
    piece.sort_unstable();
    let (levels, mut is_as_far) = (Vec::from_iter(piece.chunk_by(|a, b| a.0 == b.0)), Lit::FALSE);
    let each = levels.windows(2).rev().map(|pair| {
        is_as_far = circuit.any(pair[1].iter().map(|it| it.1).chain([is_as_far]));
        (!is_as_far, pair[1][0].0 - pair[0][0].0)
    });
    each.collect()
}
