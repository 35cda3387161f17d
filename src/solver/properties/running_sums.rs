//! Sums that a runner keeps up, against the plain evaluator.

use fastrand::Rng;

use super::games::pick;
use super::{Attempts, back_ends, for_each_puzzle};
use crate::backend::{Jit, Program};
use crate::solver::solver::with_estimate;
use crate::strategy::Estimator;
use crate::task::ground::Grounding;

/// A grid whose rules read a sum for each row and each column.
fn puzzle(seed: u64) -> String {
    let random = &mut Rng::with_seed(seed);
    let (size, values) = (random.usize(8..10), [2, 3, 5, 10][random.usize(..4)]);
    let mut row = |_| Vec::from_iter((0..size).map(|_| random.usize(..values)));
    let start = Vec::from_iter((0..size).map(&mut row));
    let addend =
        pick(random, &["g[p]", "1 << g[p]", "g[p] != 0", "p.col - 3 * g[p]", "g[p] * g[p] % 3"]);
    let write =
        pick(random, &["g[i, i] = v", "g[i, in_row(i) % 8] = v", "g[i, 0] = g[0, i]; g[0, i] = v"]);
    let avoid = pick(
        random,
        &["in_col(1) == in_row(2)", "any(in_col(c) % 23 == 7 for c in range(8))", "False"],
    );
    format!(
        "\nstate.g = {{ start = {start:?}, values = 'range({values})' }}
        define.'each(p)' = '{addend}'
        define.'in_row(r)' = 'sum(each((r, c)) for c in range({size}))'
        define.'in_col(c)' = '2 + sum(each((r, c)) for r in range({size}))'
        moves = [{{ for = 'i in range(8), v in range(2)', when = '(in_row(i) + v) % 3 != in_col(i) % 3', do = '{write}', cost = 'abs(in_col(7 - i)) % 4' }},
            {{ for = 'p in cells(g)', when = 'in_row(p.row) % 16 == 5 and p.col == in_col(p.col) % 8', do = 'g[p] = 1' }}]
        avoid.when = '{avoid}'
        goal.when = 'in_row(0) == in_col(0) and g[1, 1] == 1'
        heuristics.own = 'max(abs(in_row(r) - in_col(r)) for r in range(8))'"
    )
}

#[test]
fn running_sums_give_the_evaluators_successors_and_estimates() {
    let (kept_up, own) =
        (Attempts::default(), Estimator { formulas: vec![0], ..Estimator::default() });
    for_each_puzzle(24, puzzle, |_, model, text| {
        let grounding = Grounding::new(model, false).expect(text);
        let (task, estimate) = with_estimate(grounding.clone(), model, &own).expect(text);
        let layout = task.layout(estimate);
        kept_up.count(
            Program::new(task, estimate, layout, Jit::Never, false).keeps_up_sums().then_some(()),
        );
        back_ends::compare(model, &own, grounding, text) > 3
    });
    kept_up.require_one_in(2, "keeping up");
}
