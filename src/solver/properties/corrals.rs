//! Crowded rooms of boxes, in which many pushes are left out, against a plain Dijkstra.

use std::num::NonZeroUsize;

use fastrand::Rng;

use super::estimates::on_one_thread;
use super::{Attempts, for_each_puzzle, games};
use crate::search::schedule::Schedule;
use crate::{Algorithm, Options, Reduction};

#[derive(Clone, Copy)]
struct Size {
    side: usize,
    /// A room may have a few more of each.
    cells: usize,
    boxes: usize,
}

/// The boxes begin on their targets, and are pulled about until all are off them.
fn room(random: &mut Rng, Size { side, cells, boxes }: Size) -> Option<String> {
    let is_inside = |at: &usize| [at / side, at % side].iter().all(|it| (1..side - 1).contains(it));
    let mut floor = Vec::from_iter((0..side * side).filter(is_inside));
    random.shuffle(&mut floor);
    floor.truncate(cells + random.usize(..5));
    let (mut hero, targets) = (floor[0], floor[1..=boxes + random.usize(..2)].to_vec());
    let mut boxes = targets.clone();
    for _ in 0..400 * (side - 6).pow(2) {
        let step = [1, -1, side as isize, -(side as isize)][random.usize(..4)];
        let [ahead, behind] = [step, -step].map(|it| hero.wrapping_add_signed(it));
        if floor.contains(&ahead) && !boxes.contains(&ahead) {
            boxes.iter_mut().filter(|it| **it == behind && random.bool()).for_each(|it| *it = hero);
            hero = ahead;
        }
    }
    let mut signs = vec!['#'; side * side];
    for (cells, sign) in [(&floor, '-'), (&targets, '.'), (&boxes, '$'), (&vec![hero], '@')] {
        cells.iter().for_each(|&it| signs[it] = sign);
    }
    let rows = Vec::from_iter(signs.chunks(side).map(String::from_iter));
    targets
        .iter()
        .all(|&it| signs[it] == '.')
        .then(|| format!("params.map = '{}'\n", rows.join("/")))
}

fn puzzle(seed: u64) -> String {
    of_size(seed, Size { side: 7, cells: 18, boxes: 3 }, "0")
}

fn with_paid_steps(seed: u64) -> String {
    of_size(seed, Size { side: 7, cells: 18, boxes: 2 }, ["1", "1", "2"][seed as usize % 3])
}

/// One whose states are few enough to list.
pub fn small_room(seed: u64) -> String {
    of_size(seed, Size { side: 7, cells: 14, boxes: 2 }, "0")
}

fn of_size(seed: u64, size: Size, walk: &str) -> String {
    let random = &mut Rng::with_seed(seed);
    let map = std::iter::repeat_with(|| room(random, size)).flatten().next().unwrap();
    // A few have rules that are more than pushes.
    let is_wanted = |text: &String| {
        seed.is_multiple_of(6) || !(text.contains("pull") || text.contains("avoid"))
    };
    let mut rules = std::iter::repeat_with(|| games::boxes_on(random, &map, walk));
    format!("\n{}", rules.find(is_wanted).unwrap())
}

/// Compares a search that has only the reductions `kept` with Dijkstra's. So many are to say the `words`.
fn keep_a_cheapest(
    count: u64,
    puzzle: fn(u64) -> String,
    kept: &[Reduction],
    words: &str,
    share: u64,
) {
    // With more leniency, the ordinary dives always come first.
    let schedule = &*Box::leak(Box::new(Schedule { leniency: 2, ..*on_one_thread().schedule }));
    let said = Attempts::default();
    for_each_puzzle(count, puzzle, |puzzle, _, text| {
        let without =
            Vec::from_iter(Reduction::ALL.iter().copied().filter(|it| !kept.contains(it)));
        let ways = [
            Options { algorithm: Some(Algorithm::Dijkstra), ..on_one_thread() },
            // Tables would be exact, and leave the others nothing to do.
            Options { without, table_memory: Some(0), schedule, ..on_one_thread() },
        ];
        let [plain, reduced] =
            ways.map(|it| puzzle.solve(&it).unwrap_or_else(|it| panic!("{it}\n{text}")));
        assert_eq!((reduced.status, reduced.cost), (plain.status, plain.cost), "{text}");
        said.count(reduced.explanation.iter().find(|it| it.contains(words)));
        plain.cost.is_some()
    });
    said.require_one_in(share, words);
}

#[test]
fn the_pushes_that_are_tried_keep_a_cheapest_solution() {
    keep_a_cheapest(90, puzzle, &[Reduction::Folding], "fenced", 3);
}

#[test]
fn walks_that_cost_something_are_joined_to_pushes_at_their_true_cost() {
    use Reduction::*;
    keep_a_cheapest(60, with_paid_steps, &[Heuristics, Folding, Pieces], "shortest walk", 4);
}

#[test]
fn a_dive_that_packs_boxes_ends_only_at_a_cheapest_solution() {
    use Reduction::*;
    keep_a_cheapest(60, puzzle, &[Heuristics, Folding, Pieces, Dives], "planned order", 40);
}

#[test]
fn a_quick_run_packs_the_boxes_of_a_large_room() {
    let packed = Attempts::default();
    let large = |seed| of_size(seed, Size { side: 11, cells: 56, boxes: 7 }, "0");
    for_each_puzzle(10, large, |puzzle, _, text| {
        let mut options =
            Options { quick: true, threads: NonZeroUsize::new(1), ..Options::default() };
        (options.limits.nodes, options.limits.time) =
            (Some(800), Some(std::time::Duration::from_secs(600)));
        let outcome = puzzle.solve(&options).unwrap_or_else(|it| panic!("{it}\n{text}"));
        packed.count(outcome.explanation.iter().find(|it| it.contains("planned order")));
        outcome.cost.is_some()
    });
    packed.require_one_in(5, "packing");
}
