//! Potentials, and the search from both ends that they guide, against true distances.

use std::sync::Arc;

use fastrand::Rng;

use super::searches::true_distances;
use super::{Attempts, for_each_puzzle, hurried, structured};
use crate::Puzzle;
use crate::heuristics::Potential;
use crate::model::Model;
use crate::search::engine::Procedure;
use crate::search::limits::Abort;
use crate::search::space::{DEAD_END, FORBIDDEN, Space, Successors};
use crate::search::watch::Watch;
use crate::solver::interpreted::Interpreted;
use crate::strategy::{Estimator, Instance, Search};
use crate::task::layout::Layout;

/// Tiles in a row, which slide, jump and change colour, with goals that many rows meet.
fn row(seed: u64) -> String {
    let random = &mut Rng::with_seed(seed);
    let mut tiles = [&b"BBBWWWE"[..], b"BBWWWEE", b"BBRWWE"][random.usize(..3)].to_vec();
    random.shuffle(&mut tiles);
    let start = String::from_utf8(tiles).unwrap();
    let mut pick = |choices: &[&'static str]| choices[random.usize(..choices.len())];
    let goal = pick(&[
        "sum(r[i] == 'B' and r[j] == 'W' for j in cells(r) for i in range(j)) == 0",
        "all(r[i] != 'B' or r[j] != 'W' for j in cells(r) for i in range(j))",
        "all(r[i] != r[i + 1] for i in range(len(r) - 1))",
        "r[0] == 'W' and r[1] == 'W' and r[5] != 'W'",
        "not any(r[i] == 'W' and r[i + 1] == 'B' for i in range(len(r) - 1)) and r[0] == 'E'",
    ]);
    let avoid = pick(&["False", "False", "r[2] == 'E' and r[3] == 'B'"]);
    let mut text = format!(
        "\nstate.r = {{ start = '{start}', values = ['B', 'W', 'R', 'E'] }}\ngoal.when = \"{goal}\"\navoid.when = \"{avoid}\"\n"
    );
    let last = ["{t} ? ? E -> E ? ? {t}", "B W E -> E B W", "R E -> E W", "B W -> W B"];
    for rewrite in ["{t} E -> E {t}", "{t} ? E -> E ? {t}", pick(&last)] {
        let cost = pick(&["1", "1", "1", "2", "3", "0", "1.5", "1 + (r[0] == 'B')"]);
        let ways = pick(&["", "", "", "directions = 'right'"]);
        text += &format!("[[moves]]\nrewrite = '{rewrite}'\ncost = \"{cost}\"\n{ways}\n");
    }
    text
}

/// Says whether there was a potential above zero at the start.
fn check(puzzle: &Puzzle, model: &Model, text: &str) -> Option<bool> {
    let layout = Layout::whole(model);
    let (distances, start) = (true_distances(model, &layout)?, layout.pack(model, &model.start));
    let checked = puzzle.with_solver(
        &hurried(),
        |_| (),
        |solver| {
            let analyses = solver.analyses().unwrap();
            let Some(potential) = Potential::of(analyses, solver.start(), 1 << 22, &solver.stop)
            else {
                return Ok(false);
            };
            let mut estimator = Estimator::default();
            estimator.derived.parts.push(Arc::new(potential));
            let (mut plain, mut successors) =
                (Interpreted::new(model, &layout, &estimator), Successors::default());
            for (state, &distance) in &distances {
                let estimate = plain.estimate(state)?;
                if estimate == FORBIDDEN {
                    continue;
                }
                assert!(estimate <= distance, "it overestimates\n{text}");
                assert!(plain.expand(state, 0, &mut successors).is_ok());
                for (cost, _, next) in successors.records(layout.width()) {
                    let after = plain.estimate(next)?;
                    assert!(
                        after == FORBIDDEN || estimate <= cost + after,
                        "it is inconsistent\n{text}"
                    );
                }
            }
            let compiled = Arc::new(solver.compile(estimator.clone(), true));
            let (jit, watch) = (solver.resources().jit, &mut Watch::new(&solver.stop));
            match Search::new(compiled, Procedure::Bidirectional).run(solver, jit, 1, None, watch) {
                Err(Abort::Refused(error))
                    if error.to_string().starts_with("`bidirectional` cannot") =>
                {
                    Ok(false)
                }
                verdict => {
                    let cost = verdict.ok().unwrap().findings.solution.map_or(DEAD_END, |it| it.1);
                    assert_eq!(cost, distances[&start], "{text}");
                    Ok((1..FORBIDDEN).contains(&plain.estimate(&start)?))
                }
            }
        },
    );
    Some(checked.unwrap())
}

#[test]
fn a_potential_is_consistent_and_leads_both_ends_to_a_cheapest_way() {
    let useful = Attempts::default();
    for_each_puzzle(80, row, |puzzle, model, text| {
        check(puzzle, model, text).inspect(|it| _ = useful.count(it.then_some(()))).is_some()
    });
    useful.require_one_in(4, "a potential");
    for_each_puzzle(36, structured::puzzle, |puzzle, model, text| {
        check(puzzle, model, text).is_some()
    });
}
