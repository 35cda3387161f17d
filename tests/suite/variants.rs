//! A change to the rules can make the file's own heuristic overestimate. The answer stays a cheapest one.

use puzzle_solve::{CheckResult, Optimal, Options, Puzzle};
use serde_json::{Value, json};

use crate::common::ranks;
use crate::common::{run, run_with_input};

const CHEAP_JUMP: &str = "tests/data/faults/bbwwe-cheap-jump.toml";

/// Every row of four tiles of each colour and a gap.
fn all_starts() -> String {
    let tiles = (0u32..256).filter(|bits| bits.count_ones() == 4);
    let row = |(bits, gap): (u32, usize)| {
        let mut row: String =
            (0..8).map(|at| if bits >> at & 1 == 1 { 'B' } else { 'W' }).collect();
        row.insert(gap, 'E');
        row + "\n"
    };
    tiles.flat_map(|bits| (0..9).map(move |gap| (bits, gap))).map(row).collect()
}

fn lines_of(output: &str) -> Vec<Value> {
    output.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

#[test]
fn every_start_of_a_variant_gets_its_cheapest_cost() {
    let starts = all_starts();
    let costs = |options: &str| {
        run_with_input(&format!("{CHEAP_JUMP} --input - --print cost {options}"), &starts)
    };
    let cheapest = costs("--heuristic zero").stdout;
    assert_eq!(cheapest.lines().count(), 630);
    for options in ["--threads 1", "--threads 4", "--algorithm idastar", "--quick"] {
        let run = costs(options);
        assert_eq!((run.code, &run.stdout), (0, &cheapest), "{options}");
        assert_eq!(run.stderr.matches("solve::overestimate").count(), 1, "{}", run.stderr);
    }
    let mut puzzle = Puzzle::load(CHEAP_JUMP).unwrap();
    for (start, cost) in starts.lines().zip(cheapest.lines()) {
        let outcome = puzzle.set_start(start).solve(&Options::default()).unwrap();
        assert_eq!(
            (outcome.field("cost").unwrap(), outcome.optimal),
            (cost.to_owned(), Optimal::Proved)
        );
    }
}

#[test]
fn the_counts_stay_those_of_the_users_own_search() {
    let asked = format!("{CHEAP_JUMP} --start BBBBWWWWE --json");
    let (checked, own) = (run(&asked), run(&format!("{asked} --heuristic inversions")).json());
    assert!(checked.stderr.contains("in the state row = "), "{}", checked.stderr);
    let checked = checked.json();
    assert_eq!((&own["cost"], &own["check"]), (&json!(17), &Value::Null));
    assert_eq!((&checked["cost"], &checked["optimal"]), (&json!(15), &json!("proved")));
    assert_eq!(checked["check"]["result"], "refuted");
    assert_eq!(checked["stats"]["expanded"], own["stats"]["expanded"]);
    assert!(checked["check"]["expanded"].as_u64().unwrap() > 0);
}

#[test]
fn a_start_too_large_for_a_second_search_is_caught_near_its_goal() {
    let asked = format!("{CHEAP_JUMP} --start BBBBBBBBWWWWWWWWE --print cost");
    assert_eq!(run(&asked).stdout, run(&format!("{asked} --heuristic zero")).stdout);
}

#[test]
fn other_questions_and_views_get_the_same_answer() {
    let asked = format!("{CHEAP_JUMP} --start BBBBWWWWE --json");
    for options in ["--count", "--unique", "--prove", "--trace", "--html /dev/null", "--fallback"] {
        let [ours, plain] =
            ["", "--heuristic zero"].map(|it| run(&format!("{asked} {options} {it}")).json());
        for field in ["cost", "optimal", "solutions", "unique"] {
            assert_eq!(ours[field], plain[field], "{options}: {field}");
        }
    }
}

#[test]
fn a_saved_or_shared_search_goes_on_without_it_too() {
    for ranks in [0, 2].into_iter().filter(|&it| it == 0 || cfg!(feature = "cluster")) {
        let site = ranks::Site::new(ranks);
        let asked = format!("{CHEAP_JUMP} --start BBBBBBBWWWWWWWE --print cost");
        let cheapest = run(&format!("{asked} --heuristic zero")).stdout;
        for options in ["--checkpoint $DIR/saved", "--checkpoint $DIR/saved --resume"] {
            assert_eq!(site.run(&format!("{asked} {options}")).stdout, cheapest, "{options}");
        }
    }
}

#[test]
fn a_limit_after_an_overestimate_claims_nothing_and_keeps_the_solution() {
    let asked = format!("{CHEAP_JUMP} --start BBBBBBWWWWWWE --json");
    let own = run(&format!("{asked} --heuristic inversions")).json();
    let limit = own["stats"]["expanded"].as_u64().unwrap() + 300;
    let stopped = run(&format!("{asked} --node-limit {limit}"));
    assert_eq!((stopped.code, &stopped.json()["cost"]), (3, &own["cost"]));
    assert!(stopped.json()["lower_bound"].as_u64() < own["cost"].as_u64());
}

#[test]
fn one_proof_serves_a_whole_batch() {
    let run = run_with_input("puzzles/bbwwe.toml --input - --json --threads 1", all_starts());
    let outcomes = lines_of(&run.stdout);
    assert!(outcomes.iter().all(|it| it["optimal"] == "proved"));
    assert_eq!(
        outcomes[629 - 9 * 10]["check"],
        json!({"result": "proved", "expanded": 0, "generated": 0})
    );
}

/// A walk along a line, which the heuristic knows, with more moves that it does not.
fn line(length: u64, more: &str) -> Puzzle {
    let text = format!(
        "state.x = {{ start = 5, values = 'range({length})' }}
        goal.when = 'x == 20'
        heuristics.steps = 'abs(x - 20)'
        moves = [{{ when = 'x > 0', do = 'x -= 1' }}, {{ when = 'x < {length} - 1', do = 'x += 1' }}, {more}]"
    );
    Puzzle::from_toml("line", &text).unwrap()
}

#[test]
fn a_shortcut_that_the_search_never_saw_is_found() {
    let outcome =
        line(30, "{ when = 'x == 0', do = 'x = 19' }").solve(&Options::default()).unwrap();
    assert_eq!((outcome.field("cost").unwrap(), outcome.warnings.len()), ("7".to_owned(), 1));
    assert_eq!(outcome.check.unwrap().result, CheckResult::Refuted);
}

#[test]
fn a_batch_finds_a_shortcut_that_few_of_its_instances_would_take() {
    let text = "params = { gx = 0, gy = 0 }
        input.read = 'x y gx gy'
        state = { x = { start = 0, values = 'range(60)' }, y = { start = 0, values = 'range(60)' } }
        goal.when = 'x == gx and y == gy'
        heuristics.straight = 'abs(x - gx) + abs(y - gy)'
        [[moves]]
        for = 'd in orthogonal'
        when = '0 <= x + d.col < 60 and 0 <= y + d.row < 60'
        do = ['x += d.col', 'y += d.row']
        [[moves]]
        when = 'x == 2 and y == 3'
        do = ['x = 57', 'y = 58']";
    let mut random = fastrand::Rng::with_seed(1);
    let trips = Vec::from_iter((0..200).map(|_| [(); 4].map(|()| random.i64(0..60))));
    let data = String::from_iter(trips.iter().map(|[x, y, gx, gy]| format!("{x} {y} {gx} {gy}\n")));
    let instances = Puzzle::from_toml("portal", text).unwrap().instances("trips", data.as_bytes());
    for (puzzle, [x, y, gx, gy]) in instances.unwrap().zip(trips) {
        let walked = (x - gx).abs() + (y - gy).abs();
        let by_portal = (x - 2).abs() + (y - 3).abs() + 1 + (57 - gx).abs() + (58 - gy).abs();
        let cost = puzzle.unwrap().solve(&Options::default()).unwrap().cost.unwrap();
        assert_eq!(cost.as_f64(), walked.min(by_portal) as f64);
    }
}

#[test]
fn a_solution_by_elimination_owes_nothing_to_the_heuristic() {
    let found = run("puzzles/lights-out.toml --start 11111/11111/11111/11111/11111 --json").json();
    assert_eq!((&found["used"][0], &found["optimal"]), (&json!("elimination"), &json!("proved")));
}

#[test]
fn a_fault_that_only_the_check_meets_is_no_error() {
    let outcome = line(30, "{ when = 'x == 0', do = 'x = 1 // x' }").solve(&Options::default());
    assert_eq!(outcome.unwrap().field("cost").unwrap(), "15");
}

#[test]
fn it_is_assumed_only_once_the_budget_has_run_out() {
    let mut puzzle = Puzzle::from_toml(
        "plane",
        "state = { x = { start = 0, values = 'range(3000)' }, y = { start = 0, values = 'range(3000)' } }
        goal.when = 'x == 2000 and y == 2000'
        moves = [{ when = 'x < 2000', do = 'x += 1' }, { when = 'y < 2000', do = 'y += 1' }]",
    )
    .unwrap();
    let number = |state: &puzzle_solve::State, name| {
        state.get(name).unwrap().to_string().parse::<f64>().unwrap()
    };
    puzzle.add_heuristic("left", move |state| Ok(4000.0 - number(state, "x") - number(state, "y")));
    let outcome = puzzle.solve(&Options::default()).unwrap();
    let check = outcome.check.unwrap();
    assert_eq!((outcome.optimal, check.result), (Optimal::Assumed, CheckResult::Unsettled));
    assert!((1000..100_000).contains(&check.stats.expanded), "{check:?}");
}
