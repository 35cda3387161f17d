//! The estimates that need no tables, against true distances, and what goes with them against a plain Dijkstra.

use std::num::NonZeroUsize;
use std::sync::Arc;

use super::generator::Generator;
use super::searches::true_distances;
use super::{
    Attempts, amounts, boards, corrals, for_each_puzzle, games, hurried, orders, regions,
    structured,
};
use crate::analysis::reach::Seeds;
use crate::analysis::relaxation::Relaxation;
use crate::analysis::spreading::Spreading;
use crate::analysis::walks::Walked;
use crate::heuristics::{
    Computed, Landmarks, OperatorCounting, Pieces, RelaxedPlan, Spreads, Tours, pushed, unmet,
};
use crate::model::Model;
use crate::search::Status;
use crate::search::space::{DEAD_END, FORBIDDEN, Space};
use crate::search::stop::Stop;
use crate::solver::interpreted::Interpreted;
use crate::strategy::{Estimator, Instance};
use crate::task::ground::Grounding;
use crate::task::layout::Layout;
use crate::{Amount, Backend, Checkpoint, Options, Puzzle, Reduction};

/// Whether each estimate said something, and whether it found a dead end.
type Useful = [[Attempts; 2]; 7];
/// Their places in that. Those of pieces and landmarks come first.
const RELAXED_PLAN: usize = 2;
const COUNTING: usize = 3;
const TOURS: usize = 4;
const PUSHES: usize = 5;
const SPREADS: usize = 6;

/// Gives what the estimates say that they are.
fn check_estimates(puzzle: &Puzzle, model: &Model, text: &str, useful: &Useful) -> Option<String> {
    const WORK: u64 = 2_000_000;
    let (layout, stop) = (Layout::whole(model), &Stop::default());
    let distances = true_distances(model, &layout)?;
    let found = puzzle.with_solver(
        &hurried(),
        |_| (),
        |it| {
            Ok(it.analyses().ok().map(|all| {
                let mut kinds = [Walked::Freely, Walked::AtAnyCost].into_iter();
                let walks = kinds.find_map(|walked| all.walks_from(it.start(), walked, stop));
                (all.unpacked_from(it.start()), walks)
            }))
        },
    );
    let (Ok(task), walks) = found.unwrap()? else { return None };
    let seeds =
        &Seeds { states: vec![Vec::from_iter(model.encode(&model.start))], are_images: false };
    let mut samples = Vec::from_iter(distances.keys().map(|it| layout.codes(it)));
    samples.sort_unstable();
    let samples = Vec::from_iter(samples.iter().step_by(samples.len().div_ceil(16)).cloned());
    let pieces = Pieces::best(task.clone(), seeds, &samples, WORK, stop);
    let (counting, tours) = (
        OperatorCounting::attempt(task.clone(), WORK, stop),
        Tours::attempt(task.clone(), seeds, WORK, stop),
    );
    let spreading = Spreading::of(&task);
    // With little work, operators are left whole.
    let graph = Relaxation::of(task, if text.len().is_multiple_of(3) { 0 } else { WORK }, stop)
        .ok()
        .map(Arc::new);
    let estimates: [Option<Arc<dyn Computed>>; 7] = [
        pieces.estimate,
        graph.clone().map(|it| Arc::new(Landmarks::new(it)) as _),
        graph.map(|it| Arc::new(RelaxedPlan::new(it)) as _),
        counting.estimate,
        tours.estimate,
        walks.and_then(|it| pushed::of(&it, &seeds.states[0])),
        spreading.map(|it| Arc::new(Spreads::new(it)) as _),
    ];
    for (number, estimate) in estimates.iter().enumerate() {
        let (mut has_bound, mut has_dead_end) = (false, false);
        for ((state, &distance), estimate) in
            distances.iter().filter_map(|it| Some((it, estimate.as_ref()?)))
        {
            let codes = layout.codes(state);
            let found = estimate.of(&estimate.arguments(&codes));
            let is_right = found <= distance || (number == RELAXED_PLAN && found != DEAD_END);
            assert!(
                is_right,
                "{} gives {found} for {distance} in {codes:?}\n{text}",
                estimate.summary()
            );
            (has_bound, has_dead_end) =
                (has_bound || (1..DEAD_END).contains(&found), has_dead_end || found == DEAD_END);
        }
        useful[number]
            .iter()
            .zip([has_bound, has_dead_end])
            .for_each(|(it, has)| _ = it.count(has.then_some(())));
    }
    Some(estimates.iter().flatten().map(|it| it.summary()).collect())
}

#[test]
fn no_charge_for_unmet_parts_of_a_goal_is_too_high() {
    let charged = Attempts::default();
    for family in [orders::puzzle, orders::seating] {
        for_each_puzzle(60, family, |_, model, text| {
            let layout = Layout::whole(model);
            let Some(distances) = true_distances(model, &layout) else { return false };
            let task = &mut Grounding::new(model, false).unwrap().task.unrolled().unwrap();
            let mut estimator = Estimator::default();
            estimator.derived.parts.extend(unmet::of(task));
            let (mut plain, mut highest) = (Interpreted::new(model, &layout, &estimator), 0);
            for (state, &distance) in &distances {
                let estimate = plain.estimate(state).unwrap();
                assert!(
                    estimate <= distance || estimate == FORBIDDEN,
                    "{estimate} for {distance}\n{text}"
                );
                highest = highest.max(if estimate == FORBIDDEN { 0 } else { estimate });
            }
            charged.count((highest > 1).then_some(()));
            true
        });
    }
    charged.require_one_in(5, "a charge for several parts");
}

#[test]
fn no_bound_from_a_region_that_spreads_is_too_high() {
    let useful = Useful::default();
    for_each_puzzle(120, regions::puzzle, |puzzle, model, text| {
        check_estimates(puzzle, model, text, &useful).is_some()
    });
    useful[SPREADS][0].require_one_in(2, "a bound by spreading");
    useful[SPREADS][1].require_one_in(20, "a cell that no region reaches");
}

#[test]
fn no_bound_from_the_order_of_moves_is_too_high() {
    let (useful, in_the_way) = (Useful::default(), Attempts::default());
    for_each_puzzle(150, orders::puzzle, |puzzle, model, text| {
        let summaries = check_estimates(puzzle, model, text, &useful);
        in_the_way.count(summaries.as_ref().filter(|it| it.contains("in the way")));
        summaries.is_some()
    });
    in_the_way.require_one_in(5, "precedence");
}

#[test]
fn no_bound_is_too_high_and_every_dead_end_is_one() {
    let useful = Useful::default();
    let check = |puzzle: &Puzzle, model: &Model, text: &str| {
        check_estimates(puzzle, model, text, &useful).is_some()
    };
    for_each_puzzle(140, games::puzzle, check);
    useful[..=COUNTING].iter().for_each(|[bounds, _]| bounds.require_one_in(3, "a bound"));
    useful[..=COUNTING].iter().for_each(|[_, dead_ends]| dead_ends.require_one_in(8, "a dead end"));
    for_each_puzzle(40, structured::puzzle, check);
    for_each_puzzle(30, boards::puzzle, check);
    for_each_puzzle(40, super::wordings::puzzle, check);
    for_each_puzzle(60, |seed| Generator::new(seed).puzzle(1), check);
}

#[test]
fn no_bound_from_amounts_tours_or_pushes_is_too_high() {
    let (of_amounts, of_rooms) = (Useful::default(), Useful::default());
    for_each_puzzle(180, amounts::puzzle, |puzzle, model, text| {
        check_estimates(puzzle, model, text, &of_amounts).is_some()
    });
    of_amounts[COUNTING][0].require_one_in(3, "operator counting");
    of_amounts[TOURS][0].require_one_in(3, "a tour");
    for_each_puzzle(30, corrals::small_room, |puzzle, model, text| {
        check_estimates(puzzle, model, text, &of_rooms).is_some()
    });
    of_rooms[PUSHES].iter().for_each(|it| it.require_one_in(4, "the bound on pushes"));
}

#[test]
fn puzzles_of_amounts_keep_their_cheapest_solution() {
    keep_their_cheapest(70, amounts::puzzle, [Reduction::Dominance, Reduction::IntegerProgram]);
}

/// Tables are exact for any puzzle that Dijkstra's algorithm can search here, so these have known costs.
#[test]
fn so_do_tours_and_assignments_that_are_too_large_for_tables() {
    for seed in 0..2 {
        for (reduction, (text, cost)) in [
            (Reduction::Tours, amounts::ring_road(seed)),
            (Reduction::OperatorCounting, amounts::large_assignment(seed)),
        ] {
            let puzzle = Puzzle::from_toml("random", &text).unwrap();
            let (model, _) = puzzle.model(&Options::default()).unwrap();
            let used = solve_in_every_way(
                &puzzle,
                &text,
                Some(Amount::new(cost, &model)),
                &[reduction],
                Options { threads: NonZeroUsize::new(1), ..Options::default() },
            );
            assert!(used.contains(&reduction), "{used:?}\n{text}");
        }
    }
}

#[test]
fn games_keep_their_cheapest_solution_with_each_technique_and_with_all() {
    use Reduction::*;
    keep_their_cheapest(
        84,
        games::puzzle,
        [Pieces, Landmarks, Folding, Dives, DeadEnds, Elimination, LastMove],
    );
}

#[test]
fn so_do_puzzles_of_order() {
    keep_their_cheapest(
        72,
        orders::puzzle,
        [Reduction::Pieces, Reduction::StubbornSets, Reduction::ForcedMoves],
    );
}

pub fn on_one_thread() -> Options {
    Options { threads: NonZeroUsize::new(1), backend: Backend::Portable, ..hurried() }
}

/// With each of those `tried`, and with all: saved and resumed, quickly, and on threads. Gives those that were used.
fn solve_in_every_way(
    puzzle: &Puzzle,
    text: &str,
    best: Option<Amount>,
    tried: &[Reduction],
    all: Options,
) -> Vec<Reduction> {
    let expected = (if best.is_some() { Status::Solved } else { Status::Unsolvable }, best);
    let only = |kept| Options {
        without: Reduction::ALL
            .iter()
            .copied()
            .filter(|it| ![kept, Reduction::Heuristics].contains(it))
            .collect(),
        // Tables would be exact, and leave it nothing to do.
        table_memory: Some(0),
        ..all.clone()
    };
    let folder = tempfile::tempdir().unwrap();
    let mut saved = Options {
        checkpoint: Some(Checkpoint { resume: true, ..Checkpoint::new(folder.path()) }),
        ..all.clone()
    };
    saved.limits.nodes = Some(all.schedule.after(300_000));
    puzzle.solve(&saved).unwrap_or_else(|it| panic!("{it}\n{text}"));
    saved.limits.nodes = None;
    // It often gets there before the others have had a turn.
    let searching = |options| Options { without: vec![Reduction::IntegerProgram], ..options };
    let on_threads =
        Options { threads: NonZeroUsize::new(2), schedule: all.schedule, ..Options::default() };
    let others = [
        saved,
        Options { quick: true, ..all.clone() },
        searching(on_threads),
        searching(all.clone()),
        all.clone(),
    ];
    let mut used = Vec::new();
    for mut options in tried.iter().copied().map(only).chain(others) {
        options.limits.time = options.quick.then_some(std::time::Duration::from_secs(600));
        let outcome = puzzle.solve(&options).unwrap_or_else(|it| panic!("{it}\n{text}"));
        assert_eq!((outcome.status, outcome.cost), expected, "{:?}\n{text}", outcome.explanation);
        used.extend(outcome.used);
    }
    used
}

pub fn keep_their_cheapest<const N: usize>(
    count: u64,
    generate: fn(u64) -> String,
    tried: [Reduction; N],
) {
    let fired = tried.map(|_| Attempts::default());
    for_each_puzzle(count, generate, |puzzle, model, text| {
        let layout = Layout::whole(model);
        let Some(distances) = true_distances(model, &layout) else { return false };
        let best = Some(distances[&layout.pack(model, &model.start)]).filter(|&it| it != DEAD_END);
        let used = solve_in_every_way(
            puzzle,
            text,
            best.map(|it| Amount::new(it, model)),
            &tried,
            on_one_thread(),
        );
        let count = |without: &[Reduction]| {
            let mut options = Options { count: true, without: without.to_vec(), ..on_one_thread() };
            options.limits.nodes = Some(20_000);
            puzzle.solve(&options).unwrap_or_else(|it| panic!("{it}\n{text}")).solution_count
        };
        if let Some((reduced, plain)) = count(&[]).zip(count(Reduction::ALL)) {
            assert_eq!(reduced, plain, "{text}");
        }
        tried
            .iter()
            .zip(&fired)
            .for_each(|(it, attempts)| _ = attempts.count(used.contains(it).then_some(())));
        true
    });
    tried.iter().zip(&fired).for_each(|(it, attempts)| attempts.require_one_in(40, it.name()));
}
