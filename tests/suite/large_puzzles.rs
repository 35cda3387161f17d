//! The schedule that ships, on puzzles of up to millions of states. Most have one detail that should
//! forbid a reduction. It takes minutes: `cargo test --test suite large_puzzles -- --ignored`.

use std::collections::BTreeSet;

use fastrand::Rng;

use crate::common::run;

/// The rules, and a line of data for each instance.
type Case = (String, Vec<String>);

const INSTANCES: usize = 4;

fn spaced(numbers: impl IntoIterator<Item = usize>) -> String {
    Vec::from_iter(numbers.into_iter().map(|it| it.to_string())).join(" ")
}

/// Keys for the last move, or a table of its own.
fn detail(random: &mut Rng, details: &[&'static str]) -> &'static str {
    details[random.usize(..details.len())]
}

fn lights(random: &mut Rng) -> Case {
    let detail = detail(
        random,
        &[
            "",
            "when = 'i != 7 or x[0] == 1'",
            "cost = '1 + x[3] * (i == 9)'",
            "[avoid]\nwhen = 'sum(x) == 3'",
            "[normalise]\ndo = 'if sum(x[:5]) == 5: x[19] = 0'",
        ],
    );
    let rules = format!(
        "state.x = {{ values = [0, 1], start = '{}' }}\ngoal.when = 'sum(x) == 0'\n[[moves]]\nfor = 'i in range(20)'\n\
         do = 'for j in range(20): if abs(i // 5 - j // 5) + abs(i % 5 - j % 5) <= 1: x[j] = 1 - x[j]'\n{detail}",
        spaced([1; 20])
    );
    (rules, (0..INSTANCES).map(|_| spaced((0..20).map(|_| random.usize(..2)))).collect())
}

fn discs(random: &mut Rng) -> Case {
    let detail = detail(
        random,
        &[
            "",
            "cost = '1 + (d == 8 and to == 1)'",
            "cost = '1 - (d == 0 and to == 2)'",
            "[avoid]\nwhen = 'peg[7] == 1 or peg[7] == 2'",
            "[normalise]\ndo = 'if peg[1] == 3: peg[0] = 3'",
        ],
    );
    let rules = format!(
        "state.peg = {{ values = 'range(5)', start = '{}' }}\ngoal.when = 'all(p == 4 for p in peg)'\n[[moves]]\n\
         for = 'd in range(9), to in range(5)'\nwhen = 'all(peg[s] not in [peg[d], to] for s in range(d))'\ndo = 'peg[d] = to'\n{detail}",
        spaced([0; 9])
    );
    (rules, (0..INSTANCES).map(|_| spaced((0..9).map(|_| random.usize(..4)))).collect())
}

fn rings(random: &mut Rng) -> Case {
    let detail = detail(
        random,
        &[
            "",
            "when = 'i != 3 or x[0] < x[1]'",
            "cost = '1 + (i == 2)'",
            "cost = '1 + (x[i] == 0)'",
            "[avoid]\nwhen = 'x[0] == 1'",
        ],
    );
    let goal = detail_of_goal(random);
    let rules = format!(
        "state.x.start = '{}'\ngoal.when = '{goal}'\n[[moves]]\nfor = 'i in range(10)'\n\
         do = 'for j in range(4): x[(i + j) % 10] = x[(i + 3 - j) % 10]'\n{detail}",
        spaced(0..10)
    );
    (rules, (0..INSTANCES).map(|_| spaced(shuffled(random, 10))).collect())
}

/// The last two hold in every turn of the ring.
fn detail_of_goal(random: &mut Rng) -> &'static str {
    detail(
        random,
        &[
            "x == sorted(x)",
            "all((x[i] + 1) % 10 == x[(i + 1) % 10] for i in range(10))",
            "all(abs(x[i] - x[(i + 5) % 10]) == 5 for i in range(10))",
        ],
    )
}

fn shuffled(random: &mut Rng, len: usize) -> Vec<usize> {
    let mut all = Vec::from_iter(0..len);
    random.shuffle(&mut all);
    all
}

/// Its instances differ in a number that the goal reads.
fn counters(random: &mut Rng) -> Case {
    let detail = detail(
        random,
        &[
            "",
            "cost = '1 + (i == 3 and k == 1)'",
            "cost = '1 + (x[4] == 9)'",
            "[avoid]\nwhen = 'x[0] == 7'",
            "[normalise]\ndo = 'if x[2] == 5: x[2] = 14'",
        ],
    );
    let rules = format!(
        "params.target = 1\ninput.read = 'target'\nstate.x = {{ values = 'range(19)', start = [0, 0, 0, 0, 0] }}\n\
         goal.when = 'sum(v * v * v for v in x) == target'\n[[moves]]\nfor = 'i in range(5), k in [1, 2]'\n\
         when = 'x[i] + k < 19'\ndo = 'x[i] += k'\n{detail}"
    );
    (rules, (0..INSTANCES).map(|_| random.usize(4000..20_000).to_string()).collect())
}

#[test]
#[ignore = "it takes minutes"]
fn no_reduction_changes_a_cost_on_threads_or_in_a_batch() {
    let seeds = std::env::var("SOLVE_SEEDS").map_or(40, |it| it.parse().unwrap());
    let (folder, mut used) = (tempfile::tempdir().unwrap(), BTreeSet::new());
    let [file, data] = ["rules.toml", "data.txt"].map(|name| folder.path().join(name));
    for seed in 0..seeds {
        let (rules, lines) =
            [lights, discs, rings, counters][seed as usize % 4](&mut Rng::with_seed(seed));
        std::fs::write(&file, &rules).unwrap();
        std::fs::write(&data, lines.join("\n")).unwrap();
        let mut results = |options: &str| {
            let run =
                run(&format!("'{}' --input '{}' --json {options}", file.display(), data.display()));
            let all =
                run.stdout.lines().map(|it| serde_json::from_str::<serde_json::Value>(it).unwrap());
            let all = Vec::from_iter(all.map(|it| {
                used.extend(it["used"].as_array().into_iter().flatten().map(ToString::to_string));
                ["status", "cost", "optimal"].map(|key| it[key].to_string())
            }));
            assert_eq!(all.len(), INSTANCES, "{}\n{rules}", run.stderr);
            all
        };
        let plain = results("--algorithm dijkstra --threads 1");
        for options in ["--threads 1", "--threads 3", "--threads 2 --heuristic auto"] {
            assert_eq!(results(options), plain, "seed {seed}, {options}\n{rules}\n{lines:?}");
        }
    }
    for reduction in ["symmetry", "elimination", "heuristics"] {
        assert!(used.iter().any(|it| it.contains(reduction)), "{used:?}");
    }
}
