//! Dense tables and partitioned costs, at sizes that cut small puzzles into several patterns.

use fastrand::Rng;

use super::searches::true_distances;
use super::{Attempts, for_each_puzzle};
use crate::heuristics::patterns::{Patterns, Plan};
use crate::search::space::{FORBIDDEN, Space};
use crate::solver::interpreted::Interpreted;
use crate::strategy::Estimator;
use crate::task::layout::Layout;
use crate::{Algorithm, Amount, Options, Reduction};

/// Dials that mostly turn alone, some one way only, and a move or two that turn a pair.
fn dials(seed: u64) -> String {
    let random = &mut Rng::with_seed(seed);
    let mut text = format!(
        "\nstate.d = {{ start = '0 1 0 2 1', values = 'range(3)' }}\ngoal.state.d = '{}'\navoid.when = '{}'\n",
        ["2 2 2 0 0", "1 ? 2 1 0", "2 0 1 1 2"][random.usize(..3)],
        ["False", "False", "d[1] == 0 and d[2] == 2"][random.usize(..3)],
    );
    for number in 0..random.usize(7..11) {
        let (dial, other, step) = (number % 5, random.usize(..5), random.usize(1..3));
        let when = [
            format!("d[{other}] != {step}"),
            format!("d[{dial}] < 2"),
            "True".into(),
            "True".into(),
        ];
        let also =
            if number > 7 { format!("; d[{other}] = (d[{other}] + 1) % 3") } else { String::new() };
        text += &format!(
            "[[moves]]\nname = 'm{number}'\nwhen = '{}'\ndo = 'd[{dial}] = (d[{dial}] + {step}) % 3{also}'\ncost = {}\n",
            when[random.usize(..4)],
            [0, 1, 1, 2, 2, 6][random.usize(..6)],
        );
    }
    text
}

#[test]
fn no_table_overestimates_and_independent_moves_lose_no_solution() {
    let [dense, partitioned, ordered] = [(); 3].map(|()| Attempts::default());
    for_each_puzzle(60, dials, |puzzle, model, text| {
        let layout = Layout::whole(model);
        let Some(distances) = true_distances(model, &layout) else { return false };
        for states in [3, 9, 27, 243] {
            let tables = puzzle.with_solver(
                &Options::default(),
                |_| (),
                |solver| {
                    Ok(solver.deriving(0, Some(&solver.run().resources), |it| {
                        let plan = Plan::new(&it.request, Patterns::Thorough(states)).ok()?;
                        Some((plan.is_explicit(), plan.carry_out(&it.request).ok()?))
                    }))
                },
            );
            let Some((is_explicit, tables)) = tables.unwrap() else { continue };
            dense.count((!is_explicit).then_some(()));
            partitioned.count(tables.description().contains("share").then_some(()));
            let mut estimator = Estimator::default();
            estimator.derived.parts.push(tables);
            let mut plain = Interpreted::new(model, &layout, &estimator);
            for (state, &distance) in &distances {
                let estimate = plain.estimate(state).unwrap();
                let is_right =
                    if states == 243 { estimate == distance } else { estimate <= distance };
                assert!(
                    is_right || estimate == FORBIDDEN,
                    "{estimate} for {distance} in {states}\n{text}"
                );
            }
        }
        let best = distances[&layout.pack(model, &model.start)];
        if best < 20 {
            let (algorithm, without) = (Some(Algorithm::IdaStar), vec![Reduction::Heuristics]);
            let outcome =
                puzzle.solve(&Options { algorithm, without, ..Options::default() }).unwrap();
            assert_eq!(outcome.cost, Some(Amount::new(best, model)), "{text}");
            ordered.count(outcome.used.contains(&Reduction::MovePruning).then_some(()));
        }
        true
    });
    dense.require_one_in(8, "a dense table");
    partitioned.require_one_in(12, "cost partitioning");
    ordered.require_one_in(8, "one order of independent moves");
}
