//! Counts of moves in whole numbers, on puzzles of choosing. Many have a move that breaks a rule which all the
//! others keep.

use fastrand::Rng;

use super::estimates::keep_their_cheapest;
use super::games::{map, one_of, pick};
use super::generator::Generator;
use super::searches::true_distances;
use super::{Attempts, amounts, conditions, for_each_puzzle, games, hurried};
use crate::heuristics::IntegerProgram;
use crate::model::Model;
use crate::search::space::DEAD_END;
use crate::search::stop::Stop;
use crate::strategy::Instance;
use crate::task::layout::Layout;
use crate::{Puzzle, Reduction};

fn puzzle(seed: u64) -> String {
    one_of(&[knapsack, purse, party, roads, prizes], seed)
}

fn numbers(random: &mut Rng, count: usize, below: u32) -> Vec<u32> {
    (0..count).map(|_| random.u32(1..below)).collect()
}

/// A goal, and what a move that takes item `i` has in place of a cost.
fn aim(random: &mut Rng, goal: &str) -> (String, &'static str) {
    match random.u8(..3) {
        0 => (
            format!("goal.when = 'true'\nmaximise.moves = {}\n", random.u8(2..7)),
            "score = 'worth[i] - 2'",
        ),
        1 => (format!("goal.when = '{goal}'\n"), "cost = 'worth[i] / 3'"),
        _ => (format!("goal.when = '{goal}'\n"), "cost = '1 + i % 2'"),
    }
}

fn knapsack(random: &mut Rng) -> String {
    let (goal, price) = aim(random, "sum(worth[j] for j in range(7) if has[j]) >= 17");
    let load = "sum(weight[j] for j in range(7) if has[j])";
    let room = [
        format!("{load} + weight[i] <= 16"),
        format!("{load} < 9 + i"),
        format!("{load} + weight[i] <= 16 or i == 3"),
    ];
    format!(
        "params.weight = {:?}\nparams.worth = {:?}\nstate.has.start_from = '[False] * 7'\n{goal}\
         moves = [{{ name = '{{i}}', for = 'i in range(7)', when = 'not has[i] and ({})', do = 'has[i] = True', {price} }},\n\
         {{ name = 'odd', when = '{}', do = '{}' }}]\n",
        numbers(random, 7, 9),
        numbers(random, 7, 9),
        room[random.usize(..3)],
        pick(random, &["False", "False", "has[0]", "True"]),
        pick(random, &["has[0] = False; has[1] = True", "has[2] = not has[2]", "has[4] = has[5]"]),
    )
}

/// Its number has too many values to go through.
fn purse(random: &mut Rng) -> String {
    let goal = pick(
        random,
        &["sum == 9000", "sum >= 11000", "7000 < sum < 9000", "sum < 0", "sum % 7000 == 1000"],
    );
    let (goal, price) = aim(random, &goal.replace("sum", "cash"));
    let (when, does) = [
        ("cash + 1000 * worth[i] <= 14000", "cash += 1000 * worth[i]"),
        ("True", "cash = min(15000, cash + 1000 * worth[i])"),
        ("cash >= 1000 * worth[i] - 3000", "cash -= 1000 * worth[i]"),
        ("cash < 6000", "cash = cash + 1000 * worth[i] if i != 2 else max(0, 2 * cash)"),
    ][random.usize(..4)];
    format!(
        "params.worth = {:?}\nstate.cash = {{ values = 'range(-3000, 20000)', start = 2000 }}\nstate.left = {{ values = 'range(3)', start = [2, 2, 1, 2] }}\n{goal}\
         moves = [{{ name = '{{i}}', for = 'i in range(4)', when = 'left[i] > 0 and {when}', do = 'left[i] -= 1; {does}', {price} }},\n\
         {{ name = 'odd', when = '{}', do = '{}' }}]\n",
        numbers(random, 4, 7),
        pick(random, &["False", "0 < cash < 16000", "cash == 2000"]),
        pick(random, &["cash = 0", "cash = 16000 - cash", "cash = max(0, cash - 1000)"]),
    )
}

/// Guests exclude one another, but not always both ways.
fn party(random: &mut Rng) -> String {
    let (goal, price) = aim(random, "len(asked) >= 4");
    let feuds = Vec::from_iter((0..8).map(|_| Vec::from_iter((0..8).map(|_| random.u8(..6)))));
    format!(
        "params.feud = {feuds:?}\nparams.worth = {:?}\nstate.asked = {{ values = 'range(8)', start_from = 'set()' }}\n{goal}\
         moves = [{{ name = '{{i}}', for = 'i in range(8)', when = '{} and not any(j in asked for j in range(8) if j != i and ({}))', do = 'asked |= {{i}}', {price} }},\n\
         {{ name = 'odd', when = '{}', do = 'asked -= {{7}}' }}]\n",
        numbers(random, 8, 9),
        pick(random, &["i not in asked", "i not in asked", "True"]),
        pick(random, &["feud[i][j] == 0 or feud[j][i] == 0", "feud[i][j] < 2"]),
        pick(random, &["False", "True"]),
    )
}

fn roads(random: &mut Rng) -> String {
    format!(
        "{}state.road = {{ values = 'cells(map)', start_from = \"{{find(map, '@')}}\" }}\n\
         moves = [{{ name = '{{p}}', for = \"p in cells(map) if map[p] != '#'\", when = '{}', do = '{}', cost = '1 + p.row * p.col % 3' }}]\n\
         goal.when = \"{}\"\n",
        map(random, (3, 3), "@TTT#"),
        pick(
            random,
            &[
                "any(p + d in road for d in orthogonal)",
                "sum(p + d in road for d in orthogonal) == 1",
                "p + up in road or p + left in road or p + right not in road"
            ]
        ),
        pick(random, &["road |= {p}", "road |= {p}", "road = (road | {p}) - {p + up}"]),
        pick(
            random,
            &[
                "all(p in road for p in cells(map) if map[p] == 'T')",
                "all(any(p + d in road for d in [up, left, right]) for p in cells(map) if map[p] == 'T')"
            ]
        ),
    )
}

/// No town has to be visited.
fn prizes(random: &mut Rng) -> String {
    let (goal, price) = aim(random, "sum(seen) >= 3 and at == 0");
    let miles = Vec::from_iter((0..5).map(|_| numbers(random, 5, 6)));
    format!(
        "params.miles = {miles:?}\nparams.worth = {:?}\nstate.at = {{ values = 'range(5)', start = 0 }}\nstate.fuel = {{ values = 'range(10)', start = 9 }}\n\
         state.seen.start_from = '[False] * 5'\n{goal}\
         moves = [{{ name = '{{i}}', for = 'i in range(5)', when = '{} and miles[at][i] <= fuel', do = 'at = i; seen[i] = True; fuel -= miles[at][i]', {price} }}]\n",
        numbers(random, 5, 9),
        pick(random, &["not seen[i]", "not seen[i] and i != at", "i != at"]),
    )
}

/// From several states, once no cheaper counts are left. Says whether it was exact for any but a goal.
fn check_bounds(puzzle: &Puzzle, model: &Model, text: &str) -> Option<bool> {
    let (layout, stop) = (Layout::whole(model), &Stop::default());
    let mut distances = Vec::from_iter(true_distances(model, &layout)?);
    distances.retain(|it| it.1 != DEAD_END);
    distances.sort_unstable();
    let samples = Vec::from_iter(distances.iter().step_by(distances.len().div_ceil(6).max(1)));
    let tasks = puzzle.with_solver(
        &hurried(),
        |_| (),
        |it| {
            Ok(Vec::from_iter(
                samples.iter().map(|(state, _)| it.analyses()?.unpacked_from(&layout.codes(state))),
            ))
        },
    );
    let mut is_exact = false;
    for (task, (state, distance)) in tasks.unwrap().into_iter().zip(samples) {
        let mut program = IntegerProgram::attempt(task.ok()?, 2_000_000, 1 << 20, stop).ok()?;
        while let Some(counts) = program.next(20_000_000, stop).unwrap() {
            program.want_below(program.cost(&counts));
        }
        assert!(
            program.bound() <= *distance,
            "{} for {distance} in {:?}\n{text}",
            program.bound(),
            layout.codes(state)
        );
        is_exact |= *distance > 0 && program.bound() == *distance;
    }
    Some(is_exact)
}

#[test]
fn no_bound_from_whole_counts_is_too_high() {
    let exact = Attempts::default();
    let check = |puzzle: &Puzzle, model: &Model, text: &str| {
        check_bounds(puzzle, model, text).map(|it| exact.count(it.then_some(()))).is_some()
    };
    for_each_puzzle(150, puzzle, check);
    exact.require_one_in(2, "an exact bound");
    for_each_puzzle(70, amounts::puzzle, check);
    for_each_puzzle(40, conditions::puzzle, check);
    for_each_puzzle(32, games::puzzle, check);
    for_each_puzzle(20, super::wordings::puzzle, check);
    for_each_puzzle(60, |seed| Generator::new(seed).puzzle(1), check);
}

#[test]
fn puzzles_of_choosing_keep_their_cheapest_solution() {
    keep_their_cheapest(60, puzzle, [Reduction::IntegerProgram]);
}
