//! Crowded rooms of boxes, in which many pushes are left out, against a plain Dijkstra.

use std::num::NonZeroUsize;

use fastrand::Rng;

use super::{Attempts, for_each_puzzle, games, hurried};
use crate::{Algorithm, Backend, Options, Reduction};

const SIDE: usize = 7;

/// The boxes begin on their targets, and are pulled about until all are off them.
fn room(random: &mut Rng, (cells, boxes): (usize, usize)) -> Option<String> {
    let is_inside = |at: &usize| [at / SIDE, at % SIDE].iter().all(|it| (1..SIDE - 1).contains(it));
    let mut floor = Vec::from_iter((0..SIDE * SIDE).filter(is_inside));
    random.shuffle(&mut floor);
    floor.truncate(cells + random.usize(..5));
    let (mut hero, targets) = (floor[0], floor[1..=boxes + random.usize(..2)].to_vec());
    let mut boxes = targets.clone();
    for _ in 0..400 {
        let step = [1, -1, SIDE as isize, -(SIDE as isize)][random.usize(..4)];
        let [ahead, behind] = [step, -step].map(|it| hero.wrapping_add_signed(it));
        if floor.contains(&ahead) && !boxes.contains(&ahead) {
            boxes.iter_mut().filter(|it| **it == behind && random.bool()).for_each(|it| *it = hero);
            hero = ahead;
        }
    }
    let mut signs = ['#'; SIDE * SIDE];
    for (cells, sign) in [(&floor, '-'), (&targets, '.'), (&boxes, '$'), (&vec![hero], '@')] {
        cells.iter().for_each(|&it| signs[it] = sign);
    }
    let rows = Vec::from_iter(signs.chunks(SIDE).map(String::from_iter));
    targets
        .iter()
        .all(|&it| signs[it] == '.')
        .then(|| format!("params.map = '{}'\n", rows.join("/")))
}

fn puzzle(seed: u64) -> String {
    of_size(seed, (18, 3))
}

/// One whose states are few enough to list.
pub fn small_room(seed: u64) -> String {
    of_size(seed, (14, 2))
}

fn of_size(seed: u64, size: (usize, usize)) -> String {
    let random = &mut Rng::with_seed(seed);
    let map = std::iter::repeat_with(|| room(random, size)).flatten().next().unwrap();
    // A few have rules that are more than pushes.
    let is_wanted = |text: &String| {
        seed.is_multiple_of(6) || !(text.contains("pull") || text.contains("avoid"))
    };
    let mut rules = std::iter::repeat_with(|| games::boxes_on(random, &map, "0"));
    format!("\n{}", rules.find(is_wanted).unwrap())
}

#[test]
fn the_pushes_that_are_tried_keep_a_cheapest_solution() {
    let by_pushes = Attempts::default();
    for_each_puzzle(90, puzzle, |puzzle, _, text| {
        let options =
            Options { threads: NonZeroUsize::new(1), backend: Backend::Portable, ..hurried() };
        let without =
            Vec::from_iter(Reduction::ALL.iter().copied().filter(|&it| it != Reduction::Folding));
        let ways = [
            Options { algorithm: Some(Algorithm::Dijkstra), ..options.clone() },
            Options { without, ..options },
        ];
        let [plain, folded] =
            ways.map(|it| puzzle.solve(&it).unwrap_or_else(|it| panic!("{it}\n{text}")));
        assert_eq!((folded.status, folded.cost), (plain.status, plain.cost), "{text}");
        by_pushes.count(folded.explanation.iter().find(|it| it.contains("fenced")));
        plain.cost.is_some()
    });
    by_pushes.require_one_in(3, "listing the pushes");
}

#[test]
fn the_search_that_packs_boxes_finds_solutions_and_dives_only_to_cheapest_ones() {
    let (packed, dived) = (Attempts::default(), Attempts::default());
    for_each_puzzle(60, puzzle, |puzzle, _, text| {
        let all =
            Options { threads: NonZeroUsize::new(1), backend: Backend::Portable, ..hurried() };
        let mut quick = Options { quick: true, ..all.clone() };
        quick.limits.time = Some(std::time::Duration::from_secs(600));
        let ways =
            [Options { algorithm: Some(Algorithm::Dijkstra), ..all.clone() }, all, quick.clone()];
        let [plain, default, finished] =
            ways.map(|it| puzzle.solve(&it).unwrap_or_else(|it| panic!("{it}\n{text}")));
        assert_eq!([default.cost, finished.cost], [plain.cost; 2], "{text}");
        dived.count(default.used.iter().find(|it| **it == Reduction::Dives));
        quick.limits.nodes = Some(60);
        let early = puzzle.solve(&quick).unwrap_or_else(|it| panic!("{it}\n{text}"));
        assert!(early.cost.is_none() || early.cost >= plain.cost, "{text}");
        packed.count(
            early
                .explanation
                .iter()
                .chain(&finished.explanation)
                .find(|it| it.contains("planned order")),
        );
        plain.cost.is_some()
    });
    packed.require_one_in(20, "packing");
    dived.require_one_in(20, "a dive");
}
