//! Pencil puzzles as a setter writes them, beside CP-SAT, and setting new ones.

use std::process::Command;

use serde_json::Value;

use crate::Bench;
use crate::measure::Target::AtMost;
use crate::measure::{Run, report, solve};

const FOLDER: &str = "benches/puzzles/pencil";
/// Below this many seconds, CP-SAT's time sets no target.
const BRIEF: f64 = 0.1;

/// Each kind, the param and the data of an instance, the question, and the number that answers it.
const CASES: [(&str, &str, &str, &str, i64); 10] = [
    ("slitherlink", "clues", "slitherlink-20.txt", "--count --print solutions", 1),
    ("slitherlink", "clues", "slitherlink-10-typo.txt", "--print cost", -1),
    ("masyu", "pearls", "masyu-17.txt", "--count --print solutions", 1),
    ("akari", "map", "akari-25.txt", "--count --print solutions", 1),
    ("star-battle", "regions", "star-battle-10.txt", "--set k=2 --count --print solutions", 6),
    ("fillomino", "grid", "fillomino-10.txt", "--count --print solutions", 1),
    ("fillomino", "grid", "fillomino-17.txt", "--unique --print unique", 2),
    ("hashi", "map", "hashi-25.txt", "--count --print solutions", 96),
    ("golomb", "n", "9", "--print cost", 44),
    ("golomb", "n", "10", "--print cost", 55),
];

const HARD_SUDOKU: &str =
    "800000000003600000070090200050007000000045700000100030001000068008500010090000400";

pub fn cases(bench: &Bench) -> Option<()> {
    let has_peer =
        Command::new("python3").args(["-c", "import ortools"]).output().ok()?.status.success();
    for (kind, param, data, question, wanted) in CASES {
        let (at, path) = if kind == "golomb" {
            ("", data.to_owned())
        } else {
            ("@", format!("{FOLDER}/{data}"))
        };
        let ours = || {
            let options = format!("--set {param}={at}{path} {question}");
            let run = Run::of(&mut solve(format!("../{FOLDER}/{kind}.toml"), &options));
            assert!(run.lines[0] == wanted || (run.lines[0] == false && wanted == 2), "{data}");
            run
        };
        report(&format!("{kind} {data}, s"), AtMost(5.0), &bench.repeat(|| [ours()]), |[run]| {
            run.seconds
        });
        if has_peer {
            let runs = bench.repeat(|| {
                let peer = Run::of(Command::new("python3").args([
                    "benches/python/cp_sat.py",
                    kind,
                    &path,
                ]));
                assert_eq!(peer.lines[0]["result"], wanted, "{data}");
                [ours(), Run { seconds: peer.total("/seconds"), ..peer }]
            });
            let most =
                if runs.iter().all(|it| it[1].seconds < BRIEF) { f64::INFINITY } else { 2.0 };
            report("The same over CP-SAT", AtMost(most), &runs, |[ours, peer]| {
                ours.seconds / peer.seconds
            });
        }
    }
    if !has_peer {
        eprintln!("CP-SAT was skipped: it needs `pip install ortools`");
    }
    Some(())
}

/// Each repeat has another seed.
pub fn setting(bench: &Bench) -> Option<()> {
    let generate =
        |name: &str, most: f64, file: &str, options: &str, is_wanted: &dyn Fn(&[Value]) -> bool| {
            let mut seed = 0;
            let runs = bench.repeat(|| {
                seed += 1;
                let mut command = Command::new(env!("CARGO_BIN_EXE_solve"));
                command.args(["generate", file, "--json", "--seed", &seed.to_string()]);
                let run = Run::of(command.args(options.split_whitespace()));
                assert!(is_wanted(&run.lines), "{name}");
                [run]
            });
            report(&format!("{name}, s"), AtMost(most), &runs, |[run]| run.seconds);
        };
    for kind in ["slitherlink", "nurikabe", "hashi", "kakuro", "akari", "star-battle"] {
        generate(
            &format!("A new 10 by 10 {kind}"),
            10.0,
            &format!("puzzles/{kind}.toml"),
            "",
            &|made| made.len() == 1,
        );
    }
    for kind in ["slitherlink", "sudoku-any"] {
        for grade in ["easy", "medium", "hard"] {
            let (file, options) = (format!("puzzles/{kind}.toml"), format!("--grade {grade}"));
            generate(&format!("A new {kind}, {grade}"), 10.0, &file, &options, &|made| {
                made[0]["difficulty"] == grade
            });
        }
    }
    for (file, costs) in
        [("benches/puzzles/games/lunar.toml", "3-12"), ("puzzles/sokoban-layers.toml", "15-30")]
    {
        let options = format!("--cost {costs} --unique --no-idle --count 10");
        generate(
            &format!("Ten levels of `{file}`, costs {costs}"),
            30.0,
            file,
            &options,
            &|made| made.len() == 10,
        );
    }
    let options = format!("--start {HARD_SUDOKU} --steps --json");
    let runs = bench.repeat(|| [Run::of(&mut solve("sudoku-any.toml", &options))]);
    assert!(runs.iter().all(|[run]| run.lines[0]["grade"] == "hard"));
    report("The steps of Inkala's sudoku of 2012, s", AtMost(5.0), &runs, |[run]| run.seconds);
    Some(())
}
