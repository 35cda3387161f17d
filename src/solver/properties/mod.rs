//! Seeded property tests. `SOLVE_SEEDS=100000` runs them for longer.

mod boards;
mod generator;

use std::cmp::Reverse;
use std::collections::{BinaryHeap, HashMap, HashSet, VecDeque};
use std::num::NonZeroUsize;

use super::reuse::Shelf;
use super::run::Solver;
use super::spaces::Interpreted;
use super::stack::on_large_stack;
use crate::heuristics::Heuristic;
use crate::model::Model;
use crate::native::Compiled;
use crate::search::Status;
use crate::search::space::{DEAD_END, FORBIDDEN, NOT_ESTIMATED, Space, Successors};
use crate::task::ground::{EFFORTS, Ground};
use crate::task::layout::Layout;
use crate::{Algorithm, Amount, Backend, Event, Optimal, Options, Puzzle};
use generator::Generator;

type Packed = Vec<u64>;

fn for_each_puzzle(
    count: u64,
    generate: impl Fn(u64) -> String,
    check: impl Fn(&Puzzle, &Model, &str) -> bool + Sync,
) {
    let count = std::env::var("SOLVE_SEEDS").map_or(count, |seeds| seeds.parse().unwrap());
    let useful = (0..count).filter(|&seed| {
        let text = format!("# seed {seed}{}", generate(seed));
        on_large_stack(|| {
            let puzzle = Puzzle::from_toml("random", &text)
                .unwrap_or_else(|error| panic!("{error}\n{text}"));
            let model = puzzle.model(&Options::default());
            let (model, _) = match model {
                // Normalising may fault on the start itself.
                Err(error) if format!("{error:?}").contains("in normalising") => return false,
                model => model.unwrap_or_else(|error| panic!("{:?}\n{text}", error.diagnostics())),
            };
            check(&puzzle, &model, &text)
        })
    });
    assert!(useful.count() as u64 > count / 10, "too few puzzles were worth checking");
}

/// Each successor's cost, estimate and state.
fn records(successors: &Successors, width: usize) -> impl Iterator<Item = (u64, u64, Packed)> {
    successors.records(width).map(|(cost, estimate, state)| (cost, estimate, state.to_vec()))
}

/// Walks the reachable states, and says how many it compared.
fn compare_back_ends(
    model: &Model,
    heuristic: &Heuristic,
    mut ground: Ground,
    text: &str,
) -> usize {
    let estimate = heuristic.term(model, &mut ground).unwrap();
    let layout = ground.layout(model, estimate);
    let code = Compiled::new(&mut ground, estimate, layout)
        .unwrap_or_else(|error| panic!("{error}\n{text}"));
    let (layout, width) = (&code.layout, code.layout.width());
    let mut plain = Interpreted::new(model, layout, heuristic);
    let start = layout.pack(model, &model.start);
    let (mut seen, mut waiting) = (HashSet::from([start.clone()]), VecDeque::from([start]));
    let (mut native, mut expected) = (Successors::default(), Successors::default());
    while let Some(state) = waiting.pop_front().filter(|_| seen.len() < 150) {
        let context = || {
            format!(
                "in {}\n{text}",
                crate::model::play::describe(model, &layout.unpack(model, &state))
            )
        };
        assert_eq!(code.is_goal(&state, &[]), plain.is_goal(&state).ok(), "goal {}", context());
        let estimate = code.estimate(&state, &[]);
        assert_eq!(estimate, plain.estimate(&state).ok(), "estimate {}", context());
        let result = plain.expand(&state, 0, &mut expected);
        let expands = code.expand(&state, &[], estimate.unwrap_or(0), &mut native).is_some();
        assert_eq!(expands, result.is_ok(), "{result:?} {}", context());
        if expands {
            let moves =
                |all| records(all, width).map(|(cost, _, next)| (cost, next)).collect::<Vec<_>>();
            assert_eq!(moves(&native), moves(&expected), "successors {}", context());
            for (_, handed_on, next) in
                records(&native, width).filter(|record| record.1 != NOT_ESTIMATED)
            {
                assert_eq!(
                    Some(handed_on),
                    plain.estimate(&next).ok(),
                    "next estimate {}",
                    context()
                );
            }
        }
        // The moves before a fault still lead somewhere worth comparing.
        waiting.extend(
            records(&expected, width)
                .map(|record| record.2)
                .filter(|next| seen.insert(next.clone())),
        );
    }
    seen.len()
}

#[test]
fn both_back_ends_give_the_same_successors_costs_and_faults() {
    for depth in [1, 2, 3] {
        for_each_puzzle(
            120,
            |seed| Generator::new(seed).puzzle(depth),
            |_, model, text| {
                let heuristic = Heuristic::Formula(0);
                let unrolled =
                    compare_back_ends(model, &heuristic, Ground::new(model, false).unwrap(), text);
                let looping = Ground::with_efforts(model, false, &EFFORTS[3..], 0).unwrap();
                assert_eq!(unrolled, compare_back_ends(model, &heuristic, looping, text));
                unrolled > 3
            },
        );
    }
}

/// The true distance from each reachable state to a goal, unless a rule faults.
fn true_distances(model: &Model, layout: &Layout) -> Option<HashMap<Packed, u64>> {
    let mut plain = Interpreted::new(model, layout, &Heuristic::Zero);
    let start = layout.pack(model, &model.start);
    let mut arriving = HashMap::from([(start.clone(), Vec::new())]);
    let (mut waiting, mut open, mut successors) =
        (vec![start], BinaryHeap::new(), Successors::default());
    while let Some(state) = waiting.pop() {
        if plain.estimate(&state).ok().filter(|_| arriving.len() < 3000)? == FORBIDDEN {
            continue;
        }
        open.extend(plain.is_goal(&state).ok()?.then(|| Reverse((0, state.clone()))));
        plain.expand(&state, 0, &mut successors).ok()?;
        for (cost, _, next) in records(&successors, layout.width()) {
            waiting.extend((!arriving.contains_key(&next)).then(|| next.clone()));
            arriving
                .entry(next)
                .or_default()
                .push((Some(cost).filter(|&cost| cost < 1 << 48)?, state.clone()));
        }
    }
    let mut distances: HashMap<_, _> =
        arriving.keys().map(|state| (state.clone(), DEAD_END)).collect();
    while let Some(Reverse((distance, state))) = open.pop() {
        if distances[&state] == DEAD_END {
            open.extend(
                arriving[&state]
                    .iter()
                    .map(|(cost, before)| Reverse((distance + cost, before.clone()))),
            );
            distances.insert(state, distance);
        }
    }
    Some(distances)
}

/// Says whether the puzzle was worth checking.
fn check_against_true_distances(puzzle: &Puzzle, model: &Model, text: &str) -> bool {
    let layout = Layout::new(model, |_| true);
    let Some(distances) = true_distances(model, &layout) else { return false };
    let best = Some(distances[&layout.pack(model, &model.start)]).filter(|&best| best != DEAD_END);
    let (options, mut observer) =
        (Options { threads: NonZeroUsize::new(1), ..Options::default() }, |_: Event| ());
    let mut solver = Solver::new(model, &options, &Shelf::default(), &mut observer);

    let declared = model.heuristics.keys().map(String::as_str).filter(|name| *name != "own");
    for name in crate::heuristics::names(declared) {
        let Ok(heuristic) = solver.heuristic(name, None, usize::from(name == "auto")) else {
            continue;
        };
        let mut plain = Interpreted::new(model, &layout, &heuristic);
        for (state, distance) in &distances {
            let estimate = plain.estimate(state).unwrap_or(0);
            assert!(estimate <= *distance || estimate == FORBIDDEN, "{name} overestimates\n{text}");
        }
        compare_back_ends(model, &heuristic, Ground::new(model, false).unwrap(), text);
    }

    for &algorithm in Algorithm::ALL {
        let [native, interpreted] = [Backend::Native, Backend::Interpreter].map(|backend| {
            let options = Options {
                heuristic: Some("auto".into()),
                algorithm: Some(algorithm),
                backend,
                ..options.clone()
            };
            let outcome = match puzzle.solve(&options) {
                Err(error) if error.to_string().starts_with("`bidirectional` cannot") => {
                    return None;
                }
                outcome => outcome.unwrap_or_else(|error| panic!("{algorithm}: {error}\n{text}")),
            };
            let best = best.map(|best| Amount::new(best, model));
            assert_eq!(outcome.status == Status::Unsolvable, best.is_none(), "{algorithm}\n{text}");
            assert!(
                outcome.optimal == Optimal::Proved || !algorithm.is_optimal(),
                "{algorithm}\n{text}"
            );
            assert!(
                outcome.cost == best || (outcome.optimal == Optimal::No && outcome.cost > best),
                "{algorithm}\n{text}"
            );
            let stats = outcome.stats;
            Some((stats.expanded, stats.generated, stats.distinct, stats.reopened))
        });
        assert_eq!(native, interpreted, "{algorithm}\n{text}");
    }

    for (algorithm, threads) in [(Algorithm::AStar, 2), (Algorithm::Dijkstra, 3)] {
        let (heuristic, algorithm) = (Some("auto".into()), Some(algorithm));
        let options = Options {
            heuristic,
            algorithm,
            threads: NonZeroUsize::new(threads),
            ..Options::default()
        };
        let outcome = puzzle.solve(&options).unwrap_or_else(|error| panic!("{error}\n{text}"));
        let expected = (best.map(|best| Amount::new(best, model)), Optimal::Proved);
        assert_eq!((outcome.cost, outcome.optimal), expected, "{threads} threads\n{text}");
    }
    distances.len() > 3
}

#[test]
fn searches_agree_with_a_plain_dijkstra_and_derived_heuristics_never_overestimate() {
    for_each_puzzle(150, |seed| Generator::new(seed).puzzle(1), check_against_true_distances);
}

#[test]
fn the_same_holds_where_pieces_move_about() {
    for_each_puzzle(100, boards::puzzle, check_against_true_distances);
}
