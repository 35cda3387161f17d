//! Tables of cosets, with symmetries and with two bits an entry, against true distances.

use fastrand::Rng;

use super::reductions::{self, Fired};
use super::searches::true_distances;
use super::{Attempts, for_each_puzzle, hurried};
use crate::heuristics::patterns::{Patterns, Plan};
use crate::search::space::Space;
use crate::solver::interpreted::Interpreted;
use crate::strategy::Estimator;
use crate::task::layout::Layout;

/// Pieces on a ring or in a line, written with their twists. Neighbours change places, and are
/// turned opposite ways. Some starts cannot be solved, and in some a move spoils the symmetry.
fn ring(seed: u64, may_be_unsolvable: bool) -> String {
    let random = &mut Rng::with_seed(seed);
    let (len, ways) = [(5, 2), (5, 2), (4, 3)][random.usize(..3)];
    let mut pieces = Vec::from_iter(0..len);
    random.shuffle(&mut pieces);
    let mut twists = Vec::from_iter((1..len).map(|_| random.usize(..ways)));
    twists.push(
        (len * ways - twists.iter().sum::<usize>()
            + usize::from(may_be_unsolvable && random.u8(..8) == 0))
            % ways,
    );
    let mut pick = |choices: &[&'static str]| choices[random.usize(..choices.len())];
    let pairs = pick(&["n", "n", "n - 1"]);
    let goal = pick(&["t == [0] * n", "sum(t) == 0", "max(t) < 1"]);
    let cost = pick(&["1", "1", "2", "1 + k", "2 + (i == 1)"]);
    let mut text = format!(
        "\nparams = {{ n = {len}, ways = {ways} }}
        state.p.start = {pieces:?}
        state.t = {{ start = {twists:?}, values = 'range(ways)' }}
        goal.when = 'p == range(n) and {goal}'\n"
    );
    let turn = "'t[i] = (t[a] + k) % ways', 't[j] = (t[b] - k) % ways'";
    let mut add = |each: &str, (a, b): (&str, &str)| {
        text += &format!(
            "[[moves]]\nname = '{{i}} {{j}} {{k}} {a}'\nfor = '{each}'\nlet = ['a = {a}', 'b = {b}']\ndo = ['p[i] = p[a]', 'p[j] = p[b]', {turn}]\ncost = '{cost}'\n"
        );
    };
    let neighbours = format!("i in range({pairs}), j in [(i + 1) % n]");
    add(&format!("{neighbours}, k in {}", pick(&["[0]", "[0]", "[0]", "range(ways)"])), ("j", "i"));
    add(&format!("{neighbours}, k in range(1, ways)"), ("i", "j"));
    if ways == 2 {
        add("i in range(n), j in [(i + 2) % n], k in [1]", ("i", "j"));
    }
    if pick(&["", "", "", "one more"]) == "one more" {
        add("i in [0], j in [2], k in [1]", ("j", "i"));
    }
    text
}

#[test]
fn no_table_of_cosets_overestimates() {
    const KINDS: [&str; 3] = ["are read in", "symmetries", "two bits"];
    let found = <[Attempts; KINDS.len()]>::default();
    for_each_puzzle(
        10,
        |seed| ring(seed, true),
        |puzzle, model, text| {
            let layout = Layout::whole(model);
            let Some(distances) = true_distances(model, &layout) else { return false };
            for states in [1, 2, 4, 8, 32] {
                let tables = puzzle.with_solver(
                    &hurried(),
                    |_| (),
                    |solver| {
                        Ok(solver.deriving(0, Some(&solver.resources()), |it| {
                            Plan::new(&it.request, Patterns::Thorough(states))
                                .ok()?
                                .carry_out(&it.request)
                                .ok()
                        }))
                    },
                );
                let (Some(tables), mut estimator) = (tables.unwrap(), Estimator::default()) else {
                    continue;
                };
                for (kind, attempts) in KINDS.iter().zip(&found) {
                    attempts.count(tables.description().contains(kind).then_some(()));
                }
                estimator.derived.parts.push(tables);
                let mut plain = Interpreted::new(model, &layout, &estimator);
                for (state, &distance) in &distances {
                    assert!(
                        plain.estimate(state).unwrap() <= distance,
                        "with {states} states\n{text}"
                    );
                }
            }
            true
        },
    );
    KINDS.iter().zip(&found).for_each(|(kind, attempts)| attempts.require_one_in(12, kind));
}

#[test]
fn pieces_with_twists_are_solved_in_the_fewest_moves() {
    let fired = Fired::default();
    for_each_puzzle(
        6,
        |seed| ring(seed, false),
        |puzzle, model, text| reductions::check(puzzle, model, text, &fired),
    );
}
