//! Wordings that grounding or unpacking turns into others, against the plain evaluator.

use fastrand::Rng;

use super::games::{map, one_of, pick};
use super::{for_each_puzzle, hurried};
use crate::{Algorithm, Backend, Options};

pub fn puzzle(seed: u64) -> String {
    one_of(&[named_stacks, headings, swaps, pens, flocks], seed)
}

fn named_stacks(random: &mut Rng) -> String {
    let mut items = [[1, 2, 3, 4], [1, 1, 2, 3]][random.usize(..2)];
    random.shuffle(&mut items);
    let stacks = [("a", 4, &items[..3]), ("b", 3, &items[3..]), ("c", random.usize(2..4), &[])];
    let state = stacks.map(|(name, room, held)| {
        format!(
            "state.{name} = {{ values = 'range(1, 5)', capacity = {room}, start = {held:?} }}\n"
        )
    });
    let mut moves = String::new();
    for ((from, ..), (to, room, _)) in
        stacks.iter().flat_map(|a| stacks.iter().map(move |b| (a, b)))
    {
        let only = pick(random, &["True", "True", "True", "False", "last(FROM) > 1"]);
        let cost = pick(random, &["1", "1", "2", "last(FROM)"]);
        if from != to {
            moves += &format!(
                "{{ when = 'len(FROM) > 0 and len({to}) < {room} and {only}', \
                 do = '{to}.append(last(FROM)); FROM.pop()', cost = '{cost}' }},\n"
            )
            .replace("FROM", from);
        }
    }
    let goal = pick(
        random,
        &["len(a) == 4 and a == sorted(a)", "b == [3, 2, 1]", "len(a) == 0 and 1 in c"],
    );
    format!("{}moves = [{moves}]\ngoal.when = '{goal}'\n", state.concat())
}

/// Two robots, each of which may have to turn, or to park where it belongs.
fn headings(random: &mut Rng) -> String {
    let (second, more, goal) = match random.bool() {
        true => (
            "{ values = 'orthogonal', start_from = '[up, left]' }",
            "{ for = 'i in range(2)', when = 'free(at[i] + own[i])', do = 'at[i] += own[i]' },
             { for = 'i in range(2), d in orthogonal', do = 'own[i] = d', cost = 'COST' }",
            "at == homes",
        ),
        false => (
            "{ start = [false, false] }",
            "{ for = 'i in range(2), d in orthogonal', when = 'not own[i] and free(at[i] + d)', do = 'at[i] += d' },
             { for = 'i in range(2)', when = 'at[i] == homes[i]', do = 'own[i] = True', cost = 'COST' }",
            "all(own)",
        ),
    };
    format!(
        "{}state.at = {{ values = 'cells(map)', start_from = \"[find(map, x) for x in 'ab']\" }}\nstate.own = {second}\n\
         define.homes = \"[find(map, x) for x in 'AB']\"\ndefine.'free(p)' = \"inside(map, p) and map[p] != '#' and p not in at\"\n\
         moves = [{}]\ngoal.when = '{goal}'\n",
        map(random, (2, 3), "abAB"),
        more.replace("COST", pick(random, &["1", "2 + i"])),
    )
}

/// Swaps whose guard asks for a gap at either end, or nearly so.
fn swaps(random: &mut Rng) -> String {
    let mut tiles = [[0, 1, 2, 3, 4, 5], [0, 0, 1, 2, 3, 3]][random.usize(..2)];
    let goal = tiles;
    random.shuffle(&mut tiles);
    let guards = [
        "b[i] == 0 or b[j] == 0",
        "b[i] * b[j] == 0",
        "min(b[i], b[j]) == 0 and b[i] + b[j] != 2 + j",
        "b[i] == 0 or b[j] == 1",
        "b[i] + b[j] <= 3",
    ];
    format!(
        "state.b.start = {tiles:?}\ngoal.when = 'b == {goal:?}'\n\
         moves = [{{ for = 'i, j in [(0, 1), (1, 2), (3, 4), (4, 5), (0, 3), (1, 4), (2, 5), (0, 4)]', \
         when = '{}', do = 'b[i] = b[j]; b[j] = b[i]', cost = '{}' }}]\n",
        pick(random, &guards),
        pick(random, &["1", "1", "b[i] + b[j]"]),
    )
}

/// Sheep vanish into a pen.
fn pens(random: &mut Rng) -> String {
    format!(
        "{}state.b = {{ values = ['#', '-', 's', 'P'], start_from = 'map' }}\ngoal.when = \"{}\"\n\
         moves = [{{ rewrite = 's - -> - s' }}, {{ rewrite = '{}' }}]\n",
        map(random, (3, 3), "sssP#"),
        pick(
            random,
            &["'s' not in b", "all(x != 's' for x in b[1] + b[2])", "all(x in '#-' for x in b)"]
        ),
        pick(random, &["s P -> - P", "s P -> - P", "s P -> P -", "s s -> - P"]),
    )
}

/// A walk over cells that the state chooses.
fn flocks(random: &mut Rng) -> String {
    let goals = [
        "len(reachable(at[0], at)) == 3",
        "connected(at, diagonal)",
        "distance(at[0], at[1], at) == 2",
        "at[2] in reachable(at[0], [p for p in at if p.row < 3] + [(2, 2)])",
    ];
    format!(
        "{}state.at = {{ values = 'cells(map)', start_from = \"[find(map, x) for x in 'abc']\" }}\ngoal.when = '{}'\n\
         moves = [{{ for = 'i in range(3), d in orthogonal', do = 'at[i] += d', \
         when = \"inside(map, at[i] + d) and map[at[i] + d] != '#' and at[i] + d not in at\" }}]\n",
        map(random, (3, 4), "abc##"),
        pick(random, &goals),
    )
}

#[test]
fn every_wording_gets_the_evaluators_cost_and_count() {
    for_each_puzzle(60, puzzle, |puzzle, _, text| {
        let counting = |options| Options { count: true, ..options };
        let plain = Options {
            algorithm: Some(Algorithm::Dijkstra),
            backend: Backend::Interpreter,
            ..Options::default()
        };
        let [own, counted, wanted] =
            [hurried(), counting(hurried()), counting(plain)].map(|it| puzzle.solve(&it).unwrap());
        assert_ne!(own.backend, Backend::Interpreter, "{text}");
        assert_eq!((own.status, own.cost), (wanted.status, wanted.cost), "{text}");
        assert_eq!(counted.solution_count, wanted.solution_count, "{text}");
        wanted.cost.is_some()
    });
}
