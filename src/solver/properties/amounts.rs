//! Small puzzles of amounts and of errands, often with a detail for which more is not better, or
//! that takes the walker by a way that an analysis could miss.

use fastrand::Rng;

use super::games::{map, one_of, pick};
use crate::search::matching::least_total;

pub fn puzzle(seed: u64) -> String {
    one_of(&[workshop, fuel, visits, deliveries, heaps, board, assignment], seed)
}

pub fn with_resources(seed: u64) -> String {
    one_of(&[workshop, workshop, fuel], seed)
}

fn workshop(random: &mut Rng) -> String {
    let mut text = format!(
        "state.n = {{ values = 'range(7)', start = [{}, {}, 0] }}\nstate.open.start = false\ngoal.when = '{}'\navoid.when = '{}'\n",
        random.u8(..7),
        random.u8(..4),
        pick(
            random,
            &[
                "n[2] >= 3",
                "n[2] >= 2 and n[0] > 1",
                "n[2] == 3",
                "sum(n) >= 11",
                "n[2] > 1 and n[1] < 2",
                "n[2] * n[1] > 7"
            ]
        ),
        pick(random, &["False", "False", "False", "n[0] == 0 and open", "n[1] > 4"]),
    );
    let recipes = [
        ("True", "n[0] = min(6, n[0] + 2)"),
        ("n[0] < 5", "n[0] += 2"),
        ("n[0] > 0", "n[0] -= 1; n[1] = min(6, n[1] + 2)"),
        ("n[0] >= 2 and open", "n[0] -= 2; n[2] = min(6, n[2] + 1)"),
        ("n[1] >= 2", "n[1] -= 2; n[2] = min(6, n[2] + 1)"),
        ("n[0] + n[1] >= 5", "n[0] = max(0, n[0] - 3); n[2] = min(6, n[2] + 1)"),
        ("True", "n[1] = min(6, n[1] + n[0] // 2); open = not open"),
        ("True", "open = n[1] > 2"),
        ("n[0] > n[1]", "n[1] = n[0]; n[0] = 0"),
        ("open", "n[0] = 6 - n[1]"),
        ("True", "n[1] = (n[1] + 3) % 7"),
        ("True", "if n[0] > 3: n[0] = 1"),
    ];
    for number in [0, 2, 4]
        .into_iter()
        .chain(std::iter::repeat_with(|| random.usize(..recipes.len())).take(2).collect::<Vec<_>>())
    {
        let cost = pick(random, &["1", "1", "1", "2", "3", "0", "1.5", "7 - n[0]", "1 + n[1]"]);
        let (when, does) = recipes[number];
        text += &format!(
            "[[moves]]\nname = 'm{}'\nwhen = '{when}'\ndo = '{does}'\ncost = '{cost}'\n",
            text.len()
        );
    }
    text
}

const AT: &str = "state.at = { values = 'cells(map)', start_from = \"find(map, '@')\" }\n";

fn fuel(random: &mut Rng) -> String {
    let (when, does) = [
        ("fuel > 0", "fuel = 7 if map[at + d] == 'F' else fuel - 1"),
        ("fuel > 0", "fuel = min(7, fuel - 1 + 4 * (map[at + d] == 'F'))"),
        ("fuel < 7", "fuel = 0 if map[at + d] == 'F' else fuel + 1"),
        (
            "fuel > 0 and (map[at + d] != '*' or fuel < 5)",
            "fuel = 7 if map[at + d] == 'F' else fuel - 1",
        ),
    ][random.usize(..4)];
    format!(
        "{}{AT}state.fuel = {{ values = 'range(8)', start = 4 }}\n\
         state.left = {{ values = \"[p for p in cells(map) if map[p] == '*']\", start_from = \"{{p for p in cells(map) if map[p] == '*'}}\" }}\n\
         moves = [{{ name = '{{d}}', for = 'd in orthogonal', when = \"map[at + d] != '#' and {when}\", do = \"at += d; left -= {{at + d}}; {does}\", cost = '{}' }}]\n\
         goal.when = '{}'\n",
        map(random, (3, 4), "@***FF#"),
        pick(random, &["1", "1", "1 + (d == up)", "1 + fuel // 4"]),
        pick(random, &["len(left) == 0", "len(left) < 1", "len(left) == 0 and fuel == 3"]),
    )
}

/// A round of towns with prices that need not be alike both ways, nor least by the direct road.
fn visits(random: &mut Rng) -> String {
    let mut row = |_| Vec::from_iter((0..6).map(|_| random.u8(..9)));
    let prices = Vec::from_iter((0..6).map(&mut row));
    let fare = pick(
        random,
        &["price[at][i]", "price[at][i] + 1", "price[at][i] / 3", "price[at][i] + sum(seen)"],
    );
    let (when, does) = [
        ("not seen[i]", "seen[i] = True"),
        ("at != i", "seen[i] = True"),
        ("price[at][i] < 7", "seen[at] = True"),
        ("at != i", "seen[i] = not seen[i]"),
        ("at != i", "seen[i] = True; seen[(i + 2) % 6] = True"),
    ][random.usize(..5)];
    format!(
        "params.price = {prices:?}\nstate.at = {{ values = 'range(6)', start = 0 }}\nstate.seen.start_from = '[False] * 6'\n\
         moves = [{{ name = '{{i}}', for = 'i in range(6)', when = '{when}', do = 'at = i; {does}', cost = '{fare}' }}, \
         {{ name = 'phone', when = '{}', do = 'seen[4] = True; seen[5] = True', cost = 3 }}]\ngoal.when = '{}'\n",
        pick(random, &["False", "False", "True", "at == 1"]),
        pick(
            random,
            &["all(seen)", "all(seen) and at == 0", "sum(seen) == 6 and at > 3", "sum(seen) >= 5"]
        ),
    )
}

fn deliveries(random: &mut Rng) -> String {
    let (state, steps) = match random.bool() {
        true => (
            "",
            "{ name = '{d}', for = 'd in orthogonal', when = \"map[at + d] != '#'\", do = 'at += d' }",
        ),
        false => (
            "state.face = { values = 'range(4)', start = 0 }\ndefine.way = '[up, right, down, left][face]'\n",
            "{ name = 'go', when = \"map[at + way] != '#'\", do = 'at += way' }, { name = 'turn', do = 'face = (face + 1) % 4' }",
        ),
    };
    format!(
        "{}{AT}{state}state.job = {{ values = 'range(3)', start = [0, 0, {}] }}\nmoves = [{steps},\n\
         {{ name = 'take {{i}}', for = 'i in range(3)', when = \"job[i] == 0 and {}\", do = 'job[i] = 1', cost = {} }},\n\
         {{ name = 'leave {{i}}', for = 'i in range(3)', when = \"job[i] == 1 and map[at] == 'ABC'[i]\", do = 'job[i] = 2; {}' }}]\n\
         goal.when = 'all(j == 2 for j in job)'\n",
        map(random, (2, 4), "@abcABC"),
        random.u8(..3),
        pick(
            random,
            &[
                "map[at] == 'abc'[i]",
                "map[at] == 'abc'[i] and 1 not in job",
                "manhattan(at, find(map, 'abc'[i])) <= 1"
            ]
        ),
        random.u8(..3),
        pick(random, &["job[0] = job[0] if i != 0 else 2", "if i == 1: job[2] = 2", "at = (1, 1)"]),
    )
}

fn heaps(random: &mut Rng) -> String {
    let start = Vec::from_iter((0..5).map(|_| random.u8(..4)));
    let total: u8 = start.iter().sum();
    format!(
        "state.h = {{ values = 'range(6)', start = {start:?} }}\n\
         moves = [{{ name = '{{i}} {{j}}', for = 'i in range(5), j in range(5) if abs(i - j) == 1', when = 'h[i] > 0 and h[j] < 5', \
         do = 'h[i] -= 1; h[j] += 1', cost = '{}' }}, {{ name = 'spill', when = '{}', do = 'h[0] = h[0] // 2; h[4] = min(5, h[4] + h[0])' }}]\n\
         goal.when = '{}'\n",
        pick(random, &["1", "1 + (i < j)", "i % 2", "0.3"]),
        pick(random, &["False", "False", "h[0] > 1"]),
        [
            format!("max(h) <= {}", total.div_ceil(5)),
            "all(x == 2 for x in h)".into(),
            "h[0] + h[1] + h[2] == 0".into(),
            "h[4] >= 4 and h[1] == 1".into(),
            "max(h[:2]) == 0".into(),
            "min(h[3:]) == 5 or h[0] < h[1] < h[2]".into(),
            "max(h) - min(h) <= 1".into(),
            "max(h[:3]) == min(h[1:])".into(),
            "min(h[:2]) + 1 < max(h[2:]) - h[0]".into(),
            "all(x == sum(h) // 4 for x in h[1:])".into(),
        ][random.usize(..10)],
    )
}

/// Each worker in turn takes a job.
fn assignment(random: &mut Rng) -> String {
    let (when, price) = (
        pick(random, &["j not in taken", "j != next"]),
        pick(random, &["price[next][j]", "price[next][j] / 7"]),
    );
    assignment_of(&prices(random, 7), when, price)
        + pick(random, &["goal.when = 'len(taken) >= 6'", "goal.when = 'next == 7'"])
}

fn prices(random: &mut Rng, count: usize) -> Vec<Vec<i64>> {
    let mut row = |_| Vec::from_iter((0..count as i64).map(|job| 20 * job + random.i64(0..300)));
    (0..count).map(&mut row).collect()
}

fn assignment_of(prices: &[Vec<i64>], when: &str, price: &str) -> String {
    let count = prices.len();
    format!(
        "params.price = {prices:?}\nstate.next = {{ values = 'range({count} + 1)', start = 0 }}\nstate.taken = {{ values = 'range({count})', start_from = 'set()' }}\n\
         moves = [{{ name = '{{j}}', for = 'j in range({count})', when = 'next < {count} and {when}', do = 'next += 1; taken |= {{j}}', cost = '{price}' }}]\n"
    )
}

/// With its least cost.
pub fn large_assignment(seed: u64) -> (String, u64) {
    let prices = prices(&mut Rng::with_seed(seed), 22);
    let least = least_total(&Vec::from_iter(prices.iter().map(Vec::as_slice))).unwrap();
    (
        assignment_of(&prices, "j not in taken", "price[next][j]") + "goal.when = 'next == 22'",
        least as u64,
    )
}

/// Towns along a ring of 1,000 miles, which is the shortest way round them all.
pub fn ring_road(seed: u64) -> (String, u64) {
    let random = &mut Rng::with_seed(seed);
    let mut miles = Vec::from_iter((0..25).map(|it| 40 * it + random.u32(..39)));
    random.shuffle(&mut miles);
    let text = format!(
        "params.mile = {miles:?}\nstate.at = {{ values = 'range(25)', start = 0 }}\nstate.seen = {{ values = 'range(25)', start_from = 'set()' }}\n\
         moves = [{{ name = '{{i}}', for = 'i in range(25)', when = 'i not in seen', do = 'at = i; seen |= {{i}}', \
         cost = 'min((mile[at] - mile[i]) % 1000, (mile[i] - mile[at]) % 1000)' }}]\ngoal.when = 'len(seen) == 25 and at == 0'"
    );
    (text, 1000)
}

/// The walker is a sign on a board, and some rules make another of it or take it off.
fn board(random: &mut Rng) -> String {
    let odd = pick(
        random,
        &[
            "@ # - -> - # @",
            "@ o o -> - - @",
            "@ x -> @ @",
            "@ x -> - -",
            "o - -> - o",
            "@ x -> x @",
        ],
    );
    format!(
        "{}state.b = {{ values = ['#', '-', '@', 'o', 'x'], start_from = 'map' }}\n\
         moves = [{{ rewrite = '@ - -> - @' }}, {{ rewrite = '@ o -> - @', cost = {} }}, {{ rewrite = '{odd}', cost = {} }}]\n\
         goal.when = \"'o' not in b\"\n",
        map(random, (3, 3), "@ooox#"),
        random.u8(..3),
        random.u8(..3),
    )
}
