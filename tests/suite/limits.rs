//! The limits hold before and after the search, as well as in it.

use std::io::Read;

use serde_json::Value;
use wait4::Wait4;

use crate::common;
use crate::common::run;

const MIB: u64 = 1 << 20;

/// Linux charges a child with the most memory that its parent has ever held. So a test that measures one runs
/// itself again, in a process that no other test has swollen. False in that process.
fn has_passed_alone() -> bool {
    const ALONE: &str = "SOLVE_TEST_ALONE";
    if std::env::var_os(ALONE).is_some() {
        return false;
    }
    let mut again = std::process::Command::new(std::env::current_exe().unwrap());
    again.args(["--exact", std::thread::current().name().unwrap()]).env(ALONE, "");
    let report = String::from_utf8(again.output().unwrap().stdout).unwrap();
    assert!(report.contains("ok. 1 passed"), "{report}");
    true
}

/// The outcome, and the most memory that the process held.
fn measured(arguments: &str) -> (Value, u64) {
    let (mut child, mut text) = (common::command(arguments).spawn().unwrap(), String::new());
    child.stdout.take().unwrap().read_to_string(&mut text).unwrap();
    (serde_json::from_str(&text).unwrap(), child.wait4().unwrap().rusage.maxrss)
}

/// Whether the process stayed within the limit, beyond what the smallest run takes.
fn assert_within(limit: u64, arguments: &str) -> Value {
    let (_, least) = measured("puzzles/bbwwe.toml --json --backend native");
    let (outcome, held) = measured(&format!("{arguments} --json --memory-limit {limit}"));
    assert!(held < least + limit + limit / 10, "{held} bytes: {arguments}");
    outcome
}

/// A puzzle file, and its path as an argument.
fn saved(text: &str) -> (tempfile::TempPath, String) {
    let path = tempfile::Builder::new().suffix(".toml").tempfile().unwrap().into_temp_path();
    std::fs::write(&path, text).unwrap();
    let argument = format!("'{}'", path.display());
    (path, argument)
}

#[test]
fn goal_states_are_listed_only_as_they_are_needed() {
    if has_passed_alone() {
        return;
    }
    let outcome = assert_within(16 * MIB, "tests/data/open-goal.toml --algorithm bidirectional");
    assert_eq!(outcome["cost"], 1);
}

#[test]
fn building_tables_keeps_the_memory_limit_and_reports_what_it_took() {
    if has_passed_alone() {
        return;
    }
    let outcome = assert_within(24 * MIB, "tests/data/small-space.toml --heuristic pattern-db");
    assert_eq!(outcome["cost"], 9);
    assert!(outcome["stats"]["peak_bytes"].as_u64().unwrap() > 4 * MIB);
}

#[test]
fn a_solution_that_is_too_long_to_hold_meets_the_memory_limit() {
    if has_passed_alone() {
        return;
    }
    let outcome = assert_within(8 * MIB, "puzzles/eight.toml --algorithm dfs --heuristic zero");
    assert_eq!((&outcome["status"], &outcome["limit"]), (&"limit".into(), &"memory".into()));
}

#[test]
fn the_tables_of_idastar_count_on_every_thread() {
    if has_passed_alone() {
        return;
    }
    let arguments =
        "puzzles/hanoi.toml --set discs=12 --set pegs=4 --heuristic zero --algorithm idastar";
    let outcome = assert_within(4 * MIB, &format!("{arguments} --threads 2 --node-limit 2000000"));
    assert!(outcome["stats"]["peak_bytes"].as_u64().unwrap() <= 4 * MIB);
}

#[test]
fn a_bushy_tree_is_split_into_no_more_subtrees_than_the_threads_need() {
    if has_passed_alone() {
        return;
    }
    let (_kept, puzzle) = saved(
        "state.n = { values = 'range(10 ** 15)', start = 1 }
        moves = [{ for = 'k in range(1000)', when = 'n < 10 ** 12', do = 'n = 1000 * n + k' }]
        goal.when = 'n == 1001017'",
    );
    let options = "--algorithm idastar --heuristic zero --backend portable --threads 2";
    assert_eq!(assert_within(16 * MIB, &format!("{puzzle} {options}"))["cost"], 2);
}

#[test]
fn rules_that_would_take_much_of_the_limit_to_compile_stay_portable() {
    if has_passed_alone() {
        return;
    }
    let (_kept, puzzle) = saved(
        "state.x = { values = 'range(50)', start_from = '[0] * 30' }
        moves = [{ for = 'i in range(30), j in range(30)', when = 'x[i] < 40', do = 'x[i] += 1 + x[j] % 7' }]
        goal.when = 'x[1] == 1'",
    );
    let arguments = format!("{puzzle} --backend native --heuristic zero");
    assert_eq!(assert_within(16 * MIB, &arguments)["backend"], "portable");
    assert_eq!(measured(&format!("{arguments} --json")).0["backend"], "native");
}

#[test]
fn a_search_that_may_look_for_reductions_leaves_them_room() {
    if has_passed_alone() {
        return;
    }
    let (_kept, puzzle) = saved(
        "state.n = { values = 'range(10 ** 15)', start = 1 }
        moves = [{ for = 'k in range(4)', when = 'n < 10 ** 14', do = 'n = 4 * n + k' }]
        goal.when = 'n == 10 ** 14'",
    );
    let [free, fixed] = ["--algorithm astar", "--heuristic zero"].map(|options| {
        let outcome = assert_within(32 * MIB, &format!("{puzzle} {options} --threads 1"));
        outcome["stats"]["peak_bytes"].as_u64().unwrap()
    });
    assert!(free <= 24 * MIB && fixed > 28 * MIB, "{free} and {fixed} bytes");
}

#[test]
fn the_states_of_a_long_solution_are_written_as_json_one_at_a_time() {
    if has_passed_alone() {
        return;
    }
    let (_kept, puzzle) = saved(
        "state.n = { values = 'range(20001)', start = 0 }
        state.wide = { values = 'range(2)', start_from = '[0] * 100' }
        moves = [{ when = 'n < 20000', do = 'n += 1' }]
        goal.when = 'n == 20000'",
    );
    let [(_, plain), (outcome, held)] =
        ["--print cost", "--json"].map(|it| measured(&format!("{puzzle} {it} --heuristic zero")));
    assert_eq!(outcome["steps"][19_999]["state"]["wide"].as_array().unwrap().len(), 100);
    assert!(held < plain + 32 * MIB, "{held} bytes, and {plain} without the steps");
}

#[test]
fn a_long_solution_is_replayed_move_by_move_without_trying_the_others() {
    let outcome = run("tests/data/water-sort-12.toml --algorithm dfs --json").json();
    assert!(outcome["length"].as_u64().unwrap() > 50_000);
}

#[test]
fn the_answers_that_are_listed_count() {
    if has_passed_alone() {
        return;
    }
    let empty = ["."; 81].concat();
    let outcome = assert_within(4 * MIB, &format!("puzzles/sudoku-any.toml --start {empty} --all"));
    assert_eq!(outcome["limit"], "memory");
    assert!(outcome["answers"].as_array().unwrap().len() > 100);
}

#[test]
fn the_terms_of_a_large_goal_count() {
    if has_passed_alone() {
        return;
    }
    let folder = tempfile::tempdir().unwrap();
    let (data, clues) = (folder.path().join("large.non"), "3,4,5\n".repeat(250));
    std::fs::write(&data, format!("width 250\nheight 250\nrows\n{clues}columns\n{clues}")).unwrap();
    let outcome =
        assert_within(40 * MIB, &format!("puzzles/nonogram.toml --input '{}'", data.display()));
    assert_eq!(outcome["limit"], "memory");
}

#[test]
fn exploring_counts_expansions_as_a_search_does() {
    let explored = run("explore puzzles/hanoi.toml --node-limit 2 --json").json();
    assert_eq!((explored["states"].as_u64(), explored["moves"].as_u64()), (Some(4), Some(5)));
}
