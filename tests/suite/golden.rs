//! The whole output for every shipped puzzle and every bad file, found by folder.
//!
//! `SNAPSHOTS=overwrite cargo test golden` updates the `.out` files.

use std::path::{Path, PathBuf};

use snapbox::{Assert, Data};

use crate::common::{Run, puzzle_files, run, run_with_input};

fn without_times(run: &Run) -> String {
    let lines = run.stdout.lines().filter(|line| !line.starts_with("Time: "));
    let text = run.stderr.lines().chain(lines).map(|line| format!("{}\n", line.trim_end()));
    format!("{}exit {}\n", text.collect::<String>(), run.code)
}

fn compare(actual: &str, folder: &str, file: &Path) {
    let golden = PathBuf::from(format!("{folder}/{}.out", file.file_name().unwrap().display()));
    Assert::new().action_env("SNAPSHOTS").eq(actual, Data::read_from(&golden, None).raw());
}

#[test]
fn every_puzzle_prints_its_golden_solution() {
    for file in puzzle_files("puzzles") {
        compare(
            &without_times(&run(&format!("'{}' --no-cache --threads 1", file.display()))),
            "tests/solutions",
            &file,
        );
    }
}

/// A comment `args: ...` in a file gives its options, `command: ...` a command, and `input: ...` its standard input.
#[test]
fn every_bad_file_gets_its_golden_diagnostics() {
    let games = ["objects", "rules", "meaning"]
        .map(|it| format!("tests/diagnostics/puzzlescript-{it}.txt").into());
    for file in puzzle_files("tests/diagnostics").into_iter().chain(games) {
        let text = String::from_utf8_lossy(&std::fs::read(&file).unwrap()).into_owned();
        let comment = |key| {
            text.lines().find_map(|line| line.trim_start_matches(['#', '/', ' ']).strip_prefix(key))
        };
        let command = comment("command: ").unwrap_or("");
        let arguments =
            format!("{command} '{}' {}", file.display(), comment("args: ").unwrap_or(""));
        let input = comment("input: ").unwrap_or("").replace("\\n", "\n");
        let native = run_with_input(&arguments, &input);
        compare(&without_times(&native), "tests/diagnostics", &file);
        if !native.stderr.contains("solve::interpreted") {
            assert_eq!(
                native.stderr,
                run_with_input(&format!("{arguments} --backend interpreter"), &input).stderr
            );
        }
    }
}
