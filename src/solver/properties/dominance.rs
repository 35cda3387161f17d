//! Resources against true distances.

use super::generator::Generator;
use super::searches::true_distances;
use super::{Attempts, amounts, for_each_puzzle, hurried};
use crate::Puzzle;
use crate::model::Model;
use crate::search::dominance::Fronts;
use crate::search::memory::Budget;
use crate::strategy::Instance;
use crate::task::layout::Layout;

/// Says whether some state dominates another.
fn check(puzzle: &Puzzle, model: &Model, text: &str) -> Option<bool> {
    let layout = Layout::whole(model);
    let mut states = Vec::from_iter(true_distances(model, &layout)?);
    let found = puzzle.with_solver(
        &hurried(),
        |_| (),
        |it| Ok(it.analyses().ok().and_then(|it| it.resources().cloned())),
    );
    let Some(resources) = found.unwrap() else { return Some(false) };
    // The farthest come first, so none may be dominated by one that is farther.
    states.sort_unstable_by(|a, b| (b.1, &b.0).cmp(&(a.1, &a.0)));
    let (mut fronts, budget) = (Fronts::new(resources.in_layout(&layout)?), &mut Budget::new(None));
    let mut is_of_use = false;
    for equally_far in states.chunk_by(|a, b| a.1 == b.1) {
        for (state, _) in equally_far {
            assert!(
                !fronts.dominate(state, 0),
                "{:?} in {:?}\n{text}",
                resources.slots,
                layout.codes(state)
            );
        }
        for (node, (state, _)) in (0..).zip(equally_far) {
            is_of_use |= !fronts.add(node, state, 0, budget).unwrap().is_empty();
        }
    }
    Some(is_of_use)
}

#[test]
fn a_state_is_no_farther_from_a_goal_than_one_that_it_dominates() {
    let useful = Attempts::default();
    for_each_puzzle(240, amounts::with_resources, |puzzle, model, text| {
        check(puzzle, model, text).inspect(|it| _ = useful.count(it.then_some(()))).is_some()
    });
    useful.require_one_in(8, "dominance");
    for_each_puzzle(
        100,
        |seed| Generator::new(seed).puzzle(1),
        |puzzle, model, text| check(puzzle, model, text).is_some(),
    );
}
