//! What `solve` chooses by itself, against a plain Dijkstra. Here it chooses at once.

use std::collections::HashMap;
use std::num::NonZeroUsize;

use super::generator::Generator;
use super::hurried;
use super::searches::true_distances;
use super::{Attempts, boards, for_each_puzzle, orders, structured, symmetric};
use crate::analysis::symmetry::{Canonical, Symmetries};
use crate::model::Model;
use crate::model::play::Interpreter;
use crate::search::Status;
use crate::search::space::{Canonicalise, DEAD_END, FORBIDDEN, Space};
use crate::solver::interpreted::{Interpreted, formula, own_estimate};
use crate::task::ground::Grounding;
use crate::task::layout::Layout;
use crate::{Algorithm, Amount, Backend, CheckResult, Optimal, Options, Puzzle, Reduction};

pub type Fired = [Attempts; Reduction::ALL.len()];

/// Says whether the puzzle was worth checking.
pub fn check(puzzle: &Puzzle, model: &Model, text: &str, fired: &Fired) -> bool {
    let layout = Layout::whole(model);
    let Some(distances) = true_distances(model, &layout) else { return false };
    let best = Some(distances[&layout.pack(model, &model.start)]).filter(|&it| it != DEAD_END);
    // Unlike a file's own heuristic, nothing here may be wrong.
    let heuristic = (!model.heuristics.is_empty()).then(|| "auto".to_owned());
    let (threads, backend) = (NonZeroUsize::new(1), Backend::Portable);
    let default = Options { heuristic, threads, backend, ..hurried() };

    let thorough = puzzle.with_solver(
        &default,
        |_| (),
        |solver| {
            Ok(solver.deriving(3, Some(&solver.resources()), |it| it.named("auto", None)).ok())
        },
    );
    if let Some(estimator) = thorough.unwrap() {
        let mut plain = Interpreted::new(model, &layout, &estimator);
        for (state, &distance) in &distances {
            let estimate = plain.estimate(state).unwrap_or(0);
            assert!(estimate <= distance || estimate == FORBIDDEN, "it overestimates\n{text}");
        }
    }

    let only = |kept: &[Reduction]| {
        let without = Reduction::ALL.iter().copied().filter(|it| !kept.contains(it)).collect();
        Options { without, ..default.clone() }
    };
    let mut ways =
        Vec::from_iter(Reduction::ALL.iter().map(|&it| only(&[it, Reduction::Heuristics])));
    ways.extend([only(&[Reduction::Symmetry]), only(&[Reduction::BothEnds]), default.clone()]);
    ways.push(Options {
        threads: NonZeroUsize::new(2),
        backend: Backend::Native,
        ..default.clone()
    });
    // IDA* need not end where there is no solution, and is slow where many moves are free.
    if best.is_some_and(|cost| cost < 12) {
        let deepening = |options| Options { algorithm: Some(Algorithm::IdaStar), ..options };
        ways.extend([deepening(default.clone()), deepening(only(&[Reduction::MovePruning]))]);
    }
    let mut used = Vec::new();
    for options in ways {
        let outcome = puzzle.solve(&options).unwrap_or_else(|error| panic!("{error}\n{text}"));
        let status = if best.is_some() { Status::Solved } else { Status::Unsolvable };
        let expected = (status, best.map(|best| Amount::new(best, model)));
        assert_eq!((outcome.status, outcome.cost), expected, "{:?}\n{text}", outcome.explanation);
        assert!(outcome.used.iter().all(|it| !options.without.contains(it)), "{text}");
        used.extend(outcome.used);
    }
    for (reduction, attempts) in Reduction::ALL.iter().zip(fired) {
        attempts.count(used.contains(reduction).then_some(()));
    }

    let count = |algorithm| {
        let mut options = Options { count: true, algorithm, ..default.clone() };
        options.limits.nodes = Some(100_000);
        puzzle.solve(&options).unwrap().solution_count
    };
    assert_eq!(count(None), count(Some(Algorithm::Dijkstra)), "{text}");
    distances.len() > 3
}

#[test]
fn every_reduction_fires_and_none_changes_a_cost_or_a_count() {
    let fired = Fired::default();
    for_each_puzzle(120, structured::puzzle, |puzzle, model, text| {
        check(puzzle, model, text, &fired)
    });
    // Exact covers are only for counts, and are tested with those. What comes after them needs games.
    for (reduction, attempts) in
        Reduction::ALL.iter().zip(&fired).take_while(|it| *it.0 != Reduction::ExactCover)
    {
        attempts.require_one_in(60, reduction.name());
    }
}

/// States with one canonical form must be equally far from a goal, and the search must find a cheapest way.
#[test]
fn each_kind_of_symmetry_is_found_and_keeps_every_distance() {
    const KINDS: [&str; 5] =
        ["turns and", "values of", "cells of", "rows of", "groups of variables"];
    let found = <[Attempts; KINDS.len()]>::default();
    for_each_puzzle(150, symmetric::puzzle, |puzzle, model, text| {
        let layout = Layout::whole(model);
        let Some(distances) = true_distances(model, &layout) else { return false };
        let task = Grounding::new(model, false).unwrap().task;
        let symmetries = Symmetries::of(task);
        for (kind, attempts) in KINDS.iter().zip(&found) {
            attempts.count(symmetries.as_ref().filter(|it| it.description.contains(kind)));
        }
        let Some(symmetries) = symmetries else { return true };
        let (canonical, mut known) =
            (Canonical::new(&symmetries, &layout).unwrap(), HashMap::new());
        for (state, distance) in &distances {
            let mut image = state.clone();
            canonical.canonicalise(&mut image);
            assert!(!canonical.canonicalise(&mut image.clone()), "it is not canonical\n{text}");
            assert_eq!(*known.entry(image).or_insert(distance), distance, "{text}");
        }
        let best = Some(distances[&layout.pack(model, &model.start)]).filter(|&it| it != DEAD_END);
        let outcome = puzzle.solve(&hurried()).unwrap_or_else(|it| panic!("{it}\n{text}"));
        assert_eq!(outcome.cost, best.map(|best| Amount::new(best, model)), "{text}");
        true
    });
    KINDS.iter().zip(&found).for_each(|(kind, attempts)| attempts.require_one_in(50, kind));
}

#[test]
fn none_is_misled_by_puzzles_that_were_not_made_for_it() {
    let fired = Fired::default();
    let unguided = |text: String| {
        text.lines().filter(|line| !line.starts_with("heuristics.")).collect::<Vec<_>>().join("\n")
    };
    for_each_puzzle(
        30,
        |seed| unguided(boards::puzzle(seed)),
        |puzzle, model, text| check(puzzle, model, text, &fired),
    );
    for_each_puzzle(24, orders::sorting, |puzzle, model, text| check(puzzle, model, text, &fired));
    for_each_puzzle(12, orders::seating, |puzzle, model, text| check(puzzle, model, text, &fired));
    for_each_puzzle(
        40,
        |seed| Generator::new(seed).puzzle(1),
        |puzzle, model, text| check(puzzle, model, text, &fired),
    );
}

/// A symmetric puzzle with a heuristic that may be neither symmetric nor admissible.
fn with_any_heuristic(seed: u64) -> String {
    let choices: &[&str] = match seed % 5 {
        0 | 1 => &["3 * everyone[1].row", "sum(p != (1, 1) for p in everyone)", "everyone[0].col"],
        2 => &["inf if peg[0] == 1 else 0", "2 * sum(p != 4 for p in peg)", "peg[1]"],
        3 => &["2 * c[1]", "2 * count(c, 0)", "inf if brush == 2 else 0"],
        _ => &["3 * find(b, 'A').col", "4 * find(b, 'R').row", "inf if b[1, 0] == 'R' else 0"],
    };
    let own = choices[seed as usize / 5 % choices.len()];
    format!("{}\n[heuristics]\nown = \"{own}\"", symmetric::puzzle(seed))
}

#[test]
fn the_files_heuristic_has_one_value_on_all_images_and_never_changes_the_cost() {
    let (symmetric, refuted) = (Attempts::default(), Attempts::default());
    for_each_puzzle(120, with_any_heuristic, |puzzle, model, text| {
        let layout = Layout::whole(model);
        let Some(distances) = true_distances(model, &layout) else { return false };
        let mut grounding = Grounding::new(model, false).unwrap();
        let own = grounding.estimate(model, formula(model, 0).unwrap()).unwrap();

        if let Some(symmetries) =
            symmetric.count(Symmetries::keeping(grounding.task, &[own.value, own.fault]))
        {
            let (canonical, mut rules) =
                (Canonical::new(&symmetries, &layout).unwrap(), Interpreter::new(model));
            for state in distances.keys() {
                let mut image = state.clone();
                canonical.canonicalise(&mut image);
                let [real, image] = [state, &image]
                    .map(|it| own_estimate(&mut rules, 0, &layout.unpack(model, it)).ok());
                assert_eq!(real, image, "{text}");
            }
        }
        let best = Some(distances[&layout.pack(model, &model.start)]).filter(|&it| it != DEAD_END);
        let outcome = puzzle.solve(&hurried()).unwrap_or_else(|it| panic!("{it}\n{text}"));
        assert_eq!(outcome.cost, best.map(|best| Amount::new(best, model)), "{text}");
        assert_eq!(outcome.optimal, Optimal::Proved, "{text}");
        refuted.count(outcome.check.filter(|it| it.result == CheckResult::Refuted));
        true
    });
    symmetric.require_one_in(12, "a symmetry");
    refuted.require_one_in(5, "going on without the heuristic");
}
