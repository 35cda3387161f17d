//! Moves that the back ends read from tables, against the plain evaluator.

use fastrand::Rng;

use super::{Attempts, back_ends, for_each_puzzle};
use crate::backend::{Jit, Program};
use crate::strategy::Estimator;
use crate::task::Fallible;
use crate::task::ground::Grounding;
use crate::task::term::Term;

/// Up to some hundreds of moves that test and set single cells, in states of one to five words.
fn puzzle(seed: u64) -> String {
    let random = &mut Rng::with_seed(seed);
    let (len, values) = (random.usize(4..50), [2, 3, 5, 9, 17, 40][random.usize(..6)]);
    let value = |random: &mut Rng| if random.bool() { 0 } else { random.usize(..values) };
    let start = Vec::from_iter((0..len).map(|_| value(random)));
    let mut text = format!("\nstate.a = {{ start = {start:?}, values = 'range({values})' }}\n");
    text += "goal.when = 'a[0] == 1 and a[1] == 1'\n";
    for _ in 0..[14, 40, 140, 280][random.usize(..4)] {
        let (mut tests, mut writes) = (Vec::new(), Vec::new());
        for _ in 0..random.usize(1..4) {
            let (cell, sign) = (random.usize(..len), ["==", "==", "!=", "<="][random.usize(..4)]);
            tests.push(format!("a[{cell}] {sign} {}", value(random)));
            // The last cell is never written, and so may not be stored.
            writes.push(format!("a[{}] = {}", random.usize(..len - 1), value(random)));
        }
        let (when, cost) = (tests.join(" and "), random.u8(..3));
        text += &format!("[[moves]]\nwhen = '{when}'\ndo = {writes:?}\ncost = {cost}\n");
    }
    text
}

#[test]
fn listed_moves_give_the_evaluators_successors() {
    let listed = Attempts::default();
    for_each_puzzle(60, puzzle, |_, model, text| {
        let grounding = Grounding::new(model, false).expect(text);
        let layout = grounding.task.layout(Fallible::safe(Term::ZERO));
        let program = Program::blind(grounding.task.clone(), layout, Jit::Never);
        listed.count(program.lists_operators().then_some(()));
        back_ends::compare(model, &Estimator::default(), grounding, text) > 3
    });
    listed.require_one_in(2, "listing");
}
