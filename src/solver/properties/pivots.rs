//! Batches of ways across one map, by the distances from pivots, against plain Dijkstra.

use std::num::NonZeroUsize;
use std::ops::ControlFlow;

use fastrand::Rng;

use super::{Attempts, for_each_puzzle, hurried};
use crate::{Algorithm, Backend, Options, Reduction};

const SIDE: usize = 6;

/// Some have one-way moves, several parts, or a state that the goal leaves open. In some the rules
/// read the target, so that no two instances share a space.
fn map(seed: u64) -> String {
    let random = &mut Rng::with_seed(seed);
    let row =
        |_| String::from_iter((0..SIDE).map(|_| ['0', '1', '1', '2', '5'][random.usize(..5)]));
    let map = Vec::from_iter((0..SIDE).map(row)).join(" / ");
    let mut pick = |choices: &[&'static str]| choices[random.usize(..choices.len())];
    let ways = pick(&["orthogonal", "orthogonal + diagonal", "[(0, 1), (1, 0), (-1, -1)]"]);
    let also = pick(&["True", "True", "map[here + d] >= map[here] - 1", "lamp == 0 or d.row == 0"]);
    let cost = pick(&[
        "1",
        "map[here + d]",
        "map[here] - 1",
        "sqrt(2 + abs(d.row))",
        "1 + (here.row == tr)",
    ]);
    let lamp = pick(&["lamp", "lamp", "1 - lamp", "map[here] % 2"]);
    let avoid = pick(&["False", "False", "False", "here == (2, 2)", "here == (tc, tr + 1)"]);
    let goal = pick(&[
        "here == (tr, tc)",
        "here == (tr, tc)",
        "here == (tr, tc) and lamp == 0",
        "here.row == tr + tc - 3",
        "here.row + here.col == tr and here.col != tc",
        "here == (tr, tc) or here == (0, 0)",
    ]);
    format!(
        "\nparams = {{ map = '{map}', sr = 0, sc = 0, tr = 1, tc = 1 }}
        input.read = 'sr sc tr tc'
        state.here = {{ values = 'cells(map)', start_from = '(sr, sc)' }}
        state.lamp = {{ values = [0, 1], start = 0 }}
        avoid.when = '{avoid}'
        goal.when = '{goal}'
        [[moves]]
        for = 'd in {ways}'
        when = 'inside(map, here + d) and map[here] > 0 and map[here + d] > 0 and ({also})'
        do = ['here += d', 'lamp = {lamp}']
        cost = '0 + ({cost})'"
    )
}

#[test]
fn pivots_change_no_cost_in_a_batch() {
    let learnt = Attempts::default();
    for_each_puzzle(40, map, |puzzle, _, text| {
        let random = &mut Rng::with_seed(text.len() as u64);
        let line = |_| Vec::from_iter((0..4).map(|_| random.usize(..SIDE).to_string())).join(" ");
        let lines = Vec::from_iter((0..30).map(line));
        let read = |data: &str| puzzle.instances("data", data.as_bytes()).unwrap();
        let backend = [Backend::Portable, Backend::Native][random.usize(..2)];
        let options = Options { threads: NonZeroUsize::new(1), backend, ..hurried() };
        let plain = Options { algorithm: Some(Algorithm::Dijkstra), ..Options::default() };
        let mut has_pivots = false;
        read(&lines.join("\n")).solve_each(
            &options,
            |_| (),
            |number, outcome| {
                has_pivots |= outcome.as_ref().is_ok_and(|it| it.used.contains(&Reduction::Pivots));
                let [in_batch, alone] = [
                    outcome,
                    read(&lines[number - 1]).next().unwrap().and_then(|it| it.solve(&plain)),
                ]
                .map(|it| it.ok().map(|it| (it.status, it.cost, it.optimal)));
                assert_eq!(in_batch, alone, "instance {number}\n{text}");
                ControlFlow::Continue(())
            },
        );
        learnt.count(has_pivots.then_some(()));
        true
    });
    learnt.require_one_in(3, "pivots");
}
