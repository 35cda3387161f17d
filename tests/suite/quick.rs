//! `--quick`, as the command shows it. Limits on nodes keep each run short.

use std::time::Duration;

use puzzle_solve::{Options, Puzzle};
use serde_json::json;

use crate::common;
use crate::common::{run, run_with_input};

const SUPERFLIP: &str = "--scramble \"U R2 F B R B2 R U2 L B2 R U' D' R2 F R' L B2 U2 F2\"";

#[test]
fn a_small_puzzle_gets_its_cheapest_solution_and_no_bound() {
    let outcome = run("puzzles/frogs.toml --quick --json").json();
    assert_eq!([&outcome["cost"], &outcome["optimal"]], [&json!(15), &json!("proved")]);
    assert!(outcome.get("lower_bound").is_none());
}

#[test]
fn the_hardest_cube_gets_a_solution_that_verifies_and_a_bound_below_it() {
    let cube = format!("puzzles/rubiks-cube.toml {SUPERFLIP}");
    let printed = run(&format!("{cube} --quick --node-limit 150000 --time-limit 1h --json"));
    let outcome = printed.json();
    assert_eq!(
        (printed.code, &outcome["status"], &outcome["optimal"]),
        (0, &json!("solved"), &json!("no"))
    );
    // It is known to need 20 turns (Reid, 1995).
    assert!(
        outcome["lower_bound"].as_u64().unwrap() <= 20 && outcome["cost"].as_u64().unwrap() >= 20
    );
    assert_eq!(run_with_input(&format!("verify {cube} -"), printed.stdout).code, 0);
}

#[test]
fn a_search_that_meets_a_limit_suggests_it_unless_it_would_not_help() {
    let stopped = |options: &str| run(&format!("puzzles/fifteen.toml --node-limit 10 {options}"));
    assert!(stopped("").stdout.contains("With `--quick`"));
    for options in ["--quick", "--count", "--algorithm greedy"] {
        let printed = stopped(options);
        assert!(printed.code == 3 && !printed.stdout.contains("With `--quick`"), "{options}");
    }
}

#[test]
fn it_is_refused_beside_options_that_ask_for_something_else() {
    for options in ["--count", "--all", "--unique", "--algorithm beam", "--fallback"] {
        let printed = run(&format!("puzzles/frogs.toml --quick {options}"));
        assert!(printed.code == 2 && printed.stderr.contains("`--quick` chooses"), "{options}");
    }
}

#[test]
fn a_sound_heuristic_is_not_blamed_for_the_count_of_unmet_goals() {
    let file = "state.dial = { values = 'range(7)', start_from = '[1] * 24' }
        goal.when = 'all(d == 0 for d in dial)'
        heuristics.any = 'max(min(d, 1) for d in dial)'
        [[moves]]
        for = 'i in range(0, 24, 2), by in [1, 6]'
        do = ['dial[i] = (dial[i] + by) % 7', 'dial[i + 1] = (dial[i + 1] + by) % 7']";
    let puzzle = Puzzle::from_toml("dials.toml", file).unwrap();
    let mut options = Options::default();
    (options.quick, options.limits.nodes) = (true, Some(5000));
    options.limits.time = Some(Duration::from_secs(3600));
    let outcome = puzzle.solve(&options).unwrap();
    assert_eq!(common::answer(&outcome), "12");
    assert!(outcome.warnings.is_empty(), "{:?}", outcome.warnings);
}
