//! Counts and lists of solutions, against going along every one of them on the plain evaluator.

use std::collections::{BTreeSet, HashMap};
use std::num::NonZeroUsize;

use super::generator::Generator;
use super::hurried;
use super::searches::true_distances;
use super::{Attempts, Packed, boards, for_each_puzzle, structured, symmetric, tilings};
use crate::model::play::Interpreter;
use crate::model::{Model, Role};
use crate::search::Status;
use crate::search::space::{DEAD_END, Space, Successors};
use crate::solver::interpreted::Interpreted;
use crate::strategy::Estimator;
use crate::task::layout::Layout;
use crate::{Algorithm, Backend, Distinct, Options, Puzzle, Reduction, Step};

/// The names of its moves, and the state that it ends in.
type Solution = (Vec<String>, Packed);

/// `None` if there are too many.
fn enumerate(model: &Model, layout: &Layout, left: &HashMap<Packed, u64>) -> Option<Vec<Solution>> {
    let (blind, start) = (Estimator::default(), layout.pack(model, &model.start));
    let (mut plain, mut namer) = (Interpreted::new(model, layout, &blind), Interpreter::new(model));
    let (mut found, mut successors) = (Vec::new(), Successors::default());
    let mut waiting = Vec::from_iter((left[&start] != DEAD_END).then(|| (vec![start], Vec::new())));
    for _ in 0..3000 {
        let Some((states, names)) = waiting.pop() else { return Some(found) };
        let state: &Packed = states.last()?;
        if plain.is_goal(state).ok()? {
            found.push((names, state.clone()));
            continue;
        }
        plain.expand(state, 0, &mut successors).ok()?;
        let moves = successors.operators(layout.width()).zip(successors.records(layout.width()));
        for (id, (cost, _, next)) in moves {
            if left[next].saturating_add(cost) == left[state] && !states.iter().any(|it| it == next)
            {
                let name =
                    namer.name(model.move_numbered(id), &layout.unpack(model, state)).ok()?;
                waiting.push((
                    [&states[..], &[next.to_vec()]].concat(),
                    [&names[..], &[name]].concat(),
                ));
            }
        }
    }
    None
}

fn count(solutions: &[Solution], distinct: Distinct) -> usize {
    let key = |(number, (names, end)): (usize, &Solution)| match distinct {
        Distinct::Order => (number, Vec::new(), Packed::new()),
        Distinct::Moves => (0, sorted(names.clone()), end.clone()),
        Distinct::Ends => (0, Vec::new(), end.clone()),
    };
    BTreeSet::from_iter(solutions.iter().enumerate().map(key)).len()
}

fn sorted<T: Ord>(mut items: Vec<T>) -> Vec<T> {
    items.sort();
    items
}

fn names(steps: &[Step]) -> Vec<String> {
    steps.iter().map(|step| step.name.clone()).collect()
}

/// Symmetry was used, the count went depth first by itself, the three counts all differed, and
/// exact covers were used.
type Seen = [Attempts; 4];

fn check(puzzle: &Puzzle, text: &str, seen: &Seen) -> bool {
    let (threads, backend) = (NonZeroUsize::new(1), Backend::Portable);
    let (mut used, mut counts) = (Vec::new(), BTreeSet::new());
    for &distinct in Distinct::ALL {
        let mut default = Options { distinct: Some(distinct), threads, backend, ..hurried() };
        let (model, _) = &puzzle.model(&default).unwrap();
        // Unlike a file's own heuristic, nothing here may be wrong.
        default.heuristic = (!model.heuristics.is_empty()).then(|| "auto".to_owned());
        let layout = &Layout::whole(model);
        let Some(all) = true_distances(model, layout).and_then(|it| enumerate(model, layout, &it))
        else {
            return false;
        };
        let expected = count(&all, distinct);
        let renames = model.rules.iter().any(|rule| rule.role == Role::Unshown);
        counts.insert(expected);

        let deepening = Options { algorithm: Some(Algorithm::IdaStar), ..default.clone() };
        let mut cramped = default.clone();
        cramped.limits.memory = Some(30_000);
        let shared = Options { threads: NonZeroUsize::new(2), ..deepening.clone() };
        let plain = Options { without: Reduction::ALL.to_vec(), ..default.clone() };
        for (way, mut options) in
            [default, plain, cramped, deepening, shared].into_iter().enumerate()
        {
            // A depth-first search need not end where there is no solution.
            options.limits.nodes = Some(20_000);
            // Deriving tables is most of the work, so only two of the counts have them.
            let is_informed = distinct == Distinct::Order && [0, 3].contains(&way);
            options.without.extend((!is_informed).then_some(Reduction::Heuristics));
            let solve =
                |options| puzzle.solve(&options).unwrap_or_else(|it| panic!("{it}\n{text}"));
            let context = format!("{distinct}, way {way}\n{text}");
            let list = (way != 2 && expected < 40).then_some(expected.saturating_sub(way / 4));
            let outcome = solve(Options { count: true, list, ..options.clone() });
            if let Status::Limit(_) = outcome.status {
                assert!(way != 1, "{context}");
                continue;
            }
            assert_eq!(outcome.solution_count, Some(expected.to_string()), "{context}");
            assert_eq!(outcome.solutions.len(), list.unwrap_or(0), "{context}");
            if distinct == Distinct::Order && list == Some(expected) && !renames {
                let listed = outcome.solutions.iter().map(|it| names(it)).collect();
                assert_eq!(
                    sorted(listed),
                    sorted(all.iter().map(|it| it.0.clone()).collect()),
                    "{context}"
                );
            }
            used.extend(outcome.used);

            options.without.push(Reduction::Heuristics);
            let outcome = solve(Options { unique: true, ..options });
            if !matches!(outcome.status, Status::Limit(_)) {
                assert_eq!(outcome.is_unique, Some(expected == 1), "{context}");
                assert_eq!(outcome.second.is_some(), expected > 1, "{context}");
            }
        }
    }
    let facts = [
        used.contains(&Reduction::Symmetry),
        used.contains(&Reduction::DepthFirst),
        counts.len() == 3,
        used.contains(&Reduction::ExactCover),
    ];
    seen.iter().zip(facts).for_each(|(attempts, fact)| _ = attempts.count(fact.then_some(())));
    true
}

#[test]
fn every_way_of_counting_agrees_with_plain_enumeration() {
    let seen = Seen::default();
    for_each_puzzle(48, structured::puzzle, |puzzle, _, text| check(puzzle, text, &seen));
    let names = ["symmetry", "going depth first", "telling the counts apart"];
    seen.iter().zip(names).for_each(|(attempts, name)| attempts.require_one_in(40, name));
}

#[test]
fn counts_are_exact_under_symmetries_of_positions_and_of_values() {
    let seen = Seen::default();
    for_each_puzzle(30, symmetric::puzzle, |puzzle, _, text| check(puzzle, text, &seen));
    seen[0].require_one_in(5, "symmetry");
}

#[test]
fn counts_are_exact_by_way_of_exact_covers() {
    let seen = Seen::default();
    for_each_puzzle(40, tilings::puzzle, |puzzle, _, text| check(puzzle, text, &seen));
    seen[3].require_one_in(8, "exact covers");
}

#[test]
fn the_same_holds_for_puzzles_with_no_structure() {
    let seen = Seen::default();
    for_each_puzzle(15, boards::puzzle, |puzzle, _, text| check(puzzle, text, &seen));
    let puzzle = |seed| Generator::new(seed).puzzle(1);
    for_each_puzzle(40, puzzle, |puzzle, _, text| check(puzzle, text, &seen));
}
