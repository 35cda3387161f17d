//! Goals that are conditions which many states meet, or none.

use fastrand::Rng;

use super::estimates::keep_their_cheapest;
use super::games::{one_of, pick};
use super::searches::true_distances;
use super::{Attempts, amounts, for_each_puzzle, games, hurried};
use crate::constraints::cores::{Cores, Found};
use crate::constraints::session::Session;
use crate::constraints::{Budget, GoalStates};
use crate::heuristics::Journeys;
use crate::model::Model;
use crate::search::space::DEAD_END;
use crate::search::stop::Stop;
use crate::strategy::Instance;
use crate::task::layout::Layout;
use crate::{Puzzle, Reduction};

pub fn puzzle(seed: u64) -> String {
    one_of(&[dials, marbles, tokens, row], seed)
}

fn cost(random: &mut Rng) -> &'static str {
    pick(random, &["1", "1", "1 + i % 3", "i % 2", "7 * i + 2"])
}

/// Numbers that change one at a time, or mostly so.
fn dials(random: &mut Rng) -> String {
    let goal = pick(
        random,
        &[
            "distinct(q)",
            "distinct(q) and distinct([q[i] + i for i in range(4)])",
            "all(q[i] != q[j] and abs(q[i] - q[j]) != i - j for i in range(4) for j in range(i))",
            "all(abs(q[i] - q[i + 1]) == 2 for i in range(3)) and sum(q) % 4 == 1",
            "q[0] * q[1] + q[2] * q[3] == 13 and q[q[0] % 4] > 1",
            "all(abs(q[i] - q[j]) > 1 for i in range(4) for j in range(i))",
        ],
    );
    format!(
        "state.q = {{ values = 'range(6)', start = {:?} }}\ngoal.when = '{goal}'\navoid.when = '{}'\n\
         moves = [{{ name = '{{i}} {{d}}', for = 'i in range(4), d in {}', when = '0 <= q[i] + d < 6', do = 'q[i] += d', cost = '{}' }},\n\
         {{ name = 'odd', when = '{}', do = '{}', cost = 2 }}]\n",
        Vec::from_iter((0..4).map(|_| random.u8(1..4))),
        pick(random, &["False", "False", "q[0] == 4 and q[1] > 1"]),
        pick(random, &["[-1, 1]", "[-1, 1]", "[1]", "[-1, 2]"]),
        cost(random),
        pick(random, &["False", "False", "True", "q[2] == 3"]),
        pick(random, &["q[0] = q[1]; q[1] = q[0]", "q[3] = 5; q[1] = 0", "q[1] = q[2]"]),
    )
}

/// Marbles on a board, of which some may be made or destroyed.
fn marbles(random: &mut Rng) -> String {
    let mut cells = *b"ooox#.......";
    random.shuffle(&mut cells);
    let rows = Vec::from_iter(cells.chunks(4).map(String::from_utf8_lossy));
    let goal = pick(
        random,
        &[
            "connected([p for p in cells(b) if b[p] == 'o'])",
            "not connected([p for p in cells(b) if b[p] == '.'])",
            "all(sum(b[r, c] == 'o' for c in range(4)) == 1 for r in range(3)) and sum(b[r, 1] == '.' for r in range(3)) % 2 == 1",
            "len(reachable((0, 0), [p for p in cells(b) if b[p] == '.' or p == (0, 0)])) == 3",
            "sum(p.row * p.col for p in cells(b) if b[p] in 'ox') == 11",
        ],
    );
    let moves = pick(
        random,
        &[
            "{ rewrite = 'o . -> . o' }",
            "{ rewrite = 'o . -> . o', cost = 2 }, { rewrite = 'x . -> . x' }",
            "{ rewrite = 'o . -> . o' }, { rewrite = 'o x -> x o', cost = 3 }",
            "{ rewrite = 'x . -> . x', cost = 0 }, { rewrite = 'x o . -> . x o' }",
            "{ rewrite = 'o . -> . o' }, { rewrite = 'o x -> . o' }",
            "{ rewrite = '. -> o', cost = 2 }, { rewrite = 'x -> .' }",
        ],
    );
    format!(
        "state.b.start = '''\n{}\n'''\nmoves = [{moves}]\ngoal.when = \"{goal}\"\n",
        rows.join("\n")
    )
}

/// Tokens as a list of places or as a set.
fn tokens(random: &mut Rng) -> String {
    let mut places = Vec::from_iter(0..9);
    random.shuffle(&mut places);
    let (start, step) = (&places[..3], pick(random, &["[-1, 1]", "[1, 3]", "[-3, 2]"]));
    let goal = pick(
        random,
        &[
            "sum(x * x for x in t) % 11 == 3",
            "all(any(abs(x - y) <= 1 for x in t) for y in range(8))",
            "sum(x for x in t) == 17 and sum(x % 2 for x in t) == 1",
        ],
    );
    let (start, rule) = match random.bool() {
        true => (
            format!("start = {start:?}"),
            format!(
                "for = 'i in range(3), d in {step}', when = '0 <= t[i] + d < 9 and t[i] + d not in t', do = 't[i] += d'"
            ),
        ),
        false => (
            format!("start_from = 'set({start:?})'"),
            format!(
                "for = 'i in range(9), d in {step} if 0 <= i + d < 9', when = 'i in t and i + d not in t', do = 't = t - {{i}} | {{i + d}}'"
            ),
        ),
    };
    format!(
        "state.t = {{ values = 'range(9)', {start} }}\ngoal.when = '{goal}'\nmoves = [{{ name = '{{i}} {{d}}', {rule}, cost = '{}' }}]\n",
        cost(random)
    )
}

/// A row that few orders suit.
fn row(random: &mut Rng) -> String {
    let mut items = [[0, 0, 1, 1, 2, 2], [0, 1, 2, 3, 4, 5]][random.usize(..2)];
    random.shuffle(&mut items);
    let goal = pick(
        random,
        &[
            "all(r[i] == r[5 - i] for i in range(3))",
            "sum(r[i] != r[i + 1] for i in range(5)) == 2",
            "sum(r[i] > r[(i + 1) % 6] for i in range(6)) == 1",
            "all(r[i] + r[i + 1] in [1, 3, 5, 7] for i in range(5))",
        ],
    );
    format!(
        "state.r.start = {items:?}\ngoal.when = '{goal}'\n\
         moves = [{{ name = '{{i}} {{j}}', for = 'i in range(6), j in range(i) if {}', do = '{}', cost = '{}' }}]\n",
        pick(random, &["i - j == 1", "True"]),
        pick(random, &["r[i] = r[j]; r[j] = r[i]", "r[j] = r[i]; r[j + 1:i + 1] = r[j:i]"]),
        cost(random),
    )
}

/// `DEAD_END` if no goal state is left.
fn least_way(journeys: &Journeys) -> u64 {
    let (stop, schedule) = (Stop::default(), hurried().schedule);
    let budget = Budget::new(&stop, schedule, &|_| ());
    let GoalStates { encoding, penalties } = GoalStates::new(journeys, &budget).unwrap();
    let (mut session, mut cores) =
        (Session::new(&encoding, [], None, &budget), Cores::new(&penalties));
    loop {
        match cores.next(&mut session, |_| 300_000).unwrap() {
            Found::Assignment => {}
            Found::Nothing => return DEAD_END,
            Found::Cheapest | Found::OutOfWork => return cores.bound.div_ceil(journeys.divisor),
        }
    }
}

/// From several states. Says whether it was exact for any but a goal.
fn check_bounds(puzzle: &Puzzle, model: &Model, text: &str) -> Option<bool> {
    let layout = Layout::whole(model);
    let mut distances = Vec::from_iter(true_distances(model, &layout)?);
    distances.sort_unstable();
    let mut is_exact = false;
    for (state, distance) in distances.iter().step_by(distances.len().div_ceil(4)) {
        let codes = layout.codes(state);
        let task = puzzle.with_solver(
            &hurried(),
            |_| (),
            |it| Ok(it.analyses().and_then(|it| it.unpacked_from(&codes))),
        );
        let Ok(journeys) = Journeys::attempt(task.unwrap().ok()?, 0, 300_000, &Stop::default())
        else {
            break;
        };
        let bound = least_way(&journeys);
        assert!(bound <= *distance, "{bound} for {distance} in {codes:?}\n{text}");
        is_exact |= *distance > 0 && bound == *distance;
    }
    Some(is_exact)
}

#[test]
fn no_way_to_the_nearest_goal_is_too_long() {
    let exact = Attempts::default();
    let check = |puzzle: &Puzzle, model: &Model, text: &str| {
        check_bounds(puzzle, model, text).map(|it| exact.count(it.then_some(()))).is_some()
    };
    for_each_puzzle(120, puzzle, check);
    exact.require_one_in(4, "an exact bound");
    for_each_puzzle(30, amounts::puzzle, check);
    for_each_puzzle(20, games::puzzle, check);
}

#[test]
fn puzzles_whose_goal_is_a_condition_keep_their_cheapest_solution() {
    keep_their_cheapest(60, puzzle, [Reduction::NearestGoal, Reduction::IntegerProgram]);
}
