//! `[[tests]]` and `solve test`.

use crate::common::{Run, run};

const LINE: &str = r#"
params.top = 6
state.n = { start = 0, values = "range(top + 2)" }
goal.when = "n == top"

[[moves]]
name = "add {d}"
for = "d in [1, 2]"
when = "n + d <= top + 1"
do = "n += d"
cost = "d / 2"
"#;

fn test(more: &str, options: &str) -> Run {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("line.toml"), format!("{LINE}{more}")).unwrap();
    std::fs::write(folder.path().join("Cargo.toml"), "[package]\nname = 'other'").unwrap();
    run(&format!("test '{}' {options}", folder.path().display()))
}

#[test]
fn each_expectation_can_pass_and_fail() {
    for (entry, code, said) in [
        ("cost = 3\nsolutions = 13\nunsolvable = false", 0, ""),
        ("params = { top = 3 }\ncost = 1.5\nsolutions = 3", 0, ""),
        ("start = 7\nunsolvable = true\nsolutions = 0", 0, ""),
        ("start = '5'\ngoal = 7\ncost = 1", 0, ""),
        ("cost = 3.5", 1, "a solution costs only 3"),
        ("cost = 2", 1, "the cheapest costs 3"),
        ("solutions = 12", 1, "the count is 13"),
        ("unsolvable = true", 1, "it can be solved"),
        ("start = 7\ncost = 1", 1, "no solution was found"),
        ("start = 7\nunsolvable = false", 1, "no solution was found"),
        ("start = 1", 2, "expects nothing"),
        ("cost = -1", 2, "a cost is from zero"),
        ("score = 1", 2, "without `[maximise]`"),
        ("cost = 1\nunsolvable = true", 2, "contradicts itself"),
        ("params = { tpo = 3 }\ncost = 1", 2, "did you mean `top`?"),
        ("start = 99\ncost = 1", 2, "`99` is not a value"),
        ("csot = 1", 2, "did you mean `cost`?"),
    ] {
        let ran = test(&format!("[[tests]]\n{entry}"), "");
        assert!(ran.code == code && ran.stderr.contains(said), "{entry}: {}", ran.stderr);
        assert_eq!(ran.stderr.contains("line.toml:1"), code != 0, "{entry}: {}", ran.stderr);
    }
}

#[test]
fn a_shortcut_is_seen_though_the_heuristic_hides_it() {
    let shortcut = "[[moves]]\nwhen = 'n == 0'\ndo = 'n = top + 1'\ncost = 0\n\
        [[moves]]\nwhen = 'n > top'\ndo = 'n = top'\ncost = 0\n\
        [heuristics]\nleft = 'inf if n > top else (top - n) / 2'\n[[tests]]\ncost = 3";
    let ran = test(shortcut, "");
    assert!(ran.code == 1 && ran.stderr.contains("a solution costs only 0"), "{}", ran.stderr);
}

#[test]
fn every_test_runs_and_is_counted() {
    let ran = test("[[tests]]\nname = 'first'\ncost = 9\n[[tests]]\ncost = 3", "");
    assert_eq!(ran.code, 1);
    assert!(
        ran.stdout.contains("first ... FAILED")
            && ran.stdout.ends_with("test 2 ... ok\n\n1 passed, 1 failed.\n")
    );
}

#[test]
fn nothing_passes_without_having_run() {
    assert_eq!(test("", "").code, 2);
    assert_eq!(test("[[tests]]\ncost = 3", "--node-limit 1").code, 3);
    assert_eq!(run("test no-such-folder").code, 2);
}

#[test]
fn the_shipped_puzzles_pass_their_own_tests() {
    let ran = run("test puzzles");
    assert_eq!(ran.code, 0, "{}", ran.stderr);
}
