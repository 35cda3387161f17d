//! Every search against a plain Dijkstra, and derived heuristics against true distances.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, HashMap};
use std::num::NonZeroUsize;

use super::generator::Generator;
use super::hurried;
use super::{Attempts, Packed, back_ends, boards, for_each_puzzle};
use crate::model::Model;
use crate::search::Status;
use crate::search::space::{DEAD_END, FORBIDDEN, Space, Successors};
use crate::solver::interpreted::Interpreted;
use crate::solver::naming;
use crate::strategy::Estimator;
use crate::task::ground::Grounding;
use crate::task::layout::Layout;
use crate::{Algorithm, Amount, Backend, Optimal, Options, Puzzle};

/// What a puzzle may refuse.
const OPTIONAL: [&str; 8] = [
    "bidirectional",
    "misplaced",
    "manhattan",
    "pattern-db",
    "auto",
    "linear-conflict",
    "apart",
    "overlapping",
];

type Tried = HashMap<&'static str, Attempts>;

/// The true distance from each reachable state to a goal, unless a rule faults.
pub fn true_distances(model: &Model, layout: &Layout) -> Option<HashMap<Packed, u64>> {
    let blind = Estimator::default();
    let mut plain = Interpreted::new(model, layout, &blind);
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
        for (cost, _, next) in successors.records(layout.width()) {
            let next = next.to_vec();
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
fn check(puzzle: &Puzzle, model: &Model, text: &str, tried: &Tried) -> bool {
    let layout = Layout::whole(model);
    let Some(distances) = true_distances(model, &layout) else { return false };
    let best = Some(distances[&layout.pack(model, &model.start)]).filter(|&best| best != DEAD_END);
    let options = Options { threads: NonZeroUsize::new(1), ..hurried() };
    let claim = if text.contains("show = false") { Optimal::Assumed } else { Optimal::Proved };

    let declared = model.heuristics.keys().map(String::as_str).filter(|name| *name != "own");
    for name in naming::names(declared) {
        let derived = puzzle.with_solver(
            &options,
            |_| (),
            |solver| {
                let (level, resources) = (usize::from(name == "auto"), solver.resources());
                Ok(solver.deriving(level, Some(&resources), |it| it.named(name, None)).ok())
            },
        );
        let derived = derived.unwrap();
        tried.get(name).inspect(|it| _ = it.count(derived.as_ref()));
        let Some(heuristic) = derived else { continue };
        let mut plain = Interpreted::new(model, &layout, &heuristic);
        for (state, distance) in &distances {
            let estimate = plain.estimate(state).unwrap_or(0);
            assert!(estimate <= *distance || estimate == FORBIDDEN, "{name} overestimates\n{text}");
        }
        back_ends::compare(model, &heuristic, Grounding::new(model, false).unwrap(), text);
    }

    for &algorithm in Algorithm::ALL {
        let counts = [Backend::Native, Backend::Portable, Backend::Interpreter].map(|backend| {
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
            assert!(outcome.optimal == claim || !algorithm.is_optimal(), "{algorithm}\n{text}");
            assert!(
                outcome.cost == best || (outcome.optimal == Optimal::No && outcome.cost > best),
                "{algorithm}\n{text}"
            );
            let stats = outcome.stats;
            Some((stats.expanded, stats.generated, stats.distinct, stats.reopened))
        });
        assert_eq!(counts, [counts[0]; 3], "{algorithm}\n{text}");
        tried.get(algorithm.name()).inspect(|it| _ = it.count(counts[0]));
    }

    for (algorithm, threads) in [(Algorithm::AStar, 2), (Algorithm::Dijkstra, 3)] {
        let (heuristic, algorithm) = (Some("auto".into()), Some(algorithm));
        let options =
            Options { heuristic, algorithm, threads: NonZeroUsize::new(threads), ..hurried() };
        let outcome = puzzle.solve(&options).unwrap_or_else(|error| panic!("{error}\n{text}"));
        let expected = (best.map(|best| Amount::new(best, model)), claim);
        assert_eq!((outcome.cost, outcome.optimal), expected, "{threads} threads\n{text}");
    }
    distances.len() > 3
}

/// The first so many of the optional things must each be accepted often enough.
fn check_all(count: u64, generate: impl Fn(u64) -> String, required: usize) {
    let tried = Tried::from(OPTIONAL.map(|name| (name, Attempts::default())));
    for_each_puzzle(count, generate, |puzzle, model, text| check(puzzle, model, text, &tried));
    OPTIONAL[..required].iter().for_each(|name| tried[name].require_one_in(20, name));
}

#[test]
fn searches_agree_with_a_plain_dijkstra_and_derived_heuristics_never_overestimate() {
    check_all(150, |seed| Generator::new(seed).puzzle(1), 2);
}

#[test]
fn the_same_holds_where_pieces_move_about() {
    check_all(100, boards::puzzle, OPTIONAL.len());
}
