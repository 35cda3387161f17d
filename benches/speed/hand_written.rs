//! The 15-puzzle against a solver written by hand in C++.

use std::path::PathBuf;
use std::process::Command;

use crate::Bench;
use crate::measure::Target::AtMost;
use crate::measure::{Run, input, reading, report, solve};

pub const THREE_BY_FIVE: &str = "--heuristic manhattan --goal '0 1 2 3 4/5 6 7 8 9/10 11 12 13 14' --start '9 13 4 8 7/12 3 14 0 6/2 11 10 5 1'";

pub fn build(bench: &Bench) -> Option<PathBuf> {
    let (program, mut compiler) = (bench.scratch.path().join("fifteen"), Command::new("g++"));
    compiler
        .args(["-O3", "-march=native", "-std=c++17", "-o"])
        .arg(&program)
        .arg(bench.baseline("fifteen.cpp")?);
    let is_built = compiler.status().is_ok_and(|status| status.success());
    (!is_built).then(|| eprintln!("skipped: g++ could not build fifteen.cpp"));
    is_built.then_some(program)
}

fn time([ours, peer]: &[Run; 2]) -> f64 {
    ours.total("/stats/search_seconds") / peer.total("/search_seconds")
}

fn time_per_state(runs @ [ours, peer]: &[Run; 2]) -> f64 {
    time(runs) * peer.total("/generated") / ours.total("/stats/generated")
}

pub fn run(bench: &Bench) -> Option<()> {
    let (program, medium) = (build(bench)?, bench.baseline("medium.txt")?);
    let searches = [
        ("A*, `easy.txt`", "astar", bench.baseline("easy.txt")?, 1.5),
        ("A*, `medium.txt`", "astar", medium.clone(), 1.0),
        (
            "IDA*, Korf 2 and 4 to 7",
            "idastar",
            bench.korf([2, 4, 5, 6, 7]).unwrap_or(medium.clone()),
            1.0,
        ),
    ];
    for (name, algorithm, instances, target) in searches {
        let beside = |puzzle: &str, options: &str| {
            bench.repeat(|| {
                let ours = Run::of(&mut solve(
                    puzzle,
                    &format!("--json --algorithm {algorithm} {options}"),
                ));
                let peer = Run::of(reading(Command::new(&program).arg(algorithm), &instances));
                [
                    if options == THREE_BY_FIVE { ours } else { ours.agreeing_with(&peer.costs()) },
                    peer,
                ]
            })
        };
        let runs = beside("fifteen.toml", &format!("--heuristic manhattan {}", input(&instances)));
        report(&format!("{name}: search time over C++'s"), AtMost(target), &runs, time);
        if algorithm == "astar" && instances == medium {
            report("The same: resident bytes a state", AtMost(32.0), &runs, |[ours, _]| {
                ours.resident_bytes as f64 / ours.total("/stats/distinct")
            });
        }
        if target < 1.5 {
            // Unless the heuristic is named, tables come beside it, and the peer has none.
            let options = format!("--heuristic own {}", input(&instances));
            let runs = beside("../benches/puzzles/fifteen-do.toml", &options);
            report(
                "The same with `do` and an expression: time a state over C++'s",
                AtMost(1.5),
                &runs,
                time_per_state,
            );
            report(
                "A 3 by 5 board: time a state over C++'s",
                AtMost(1.5),
                &beside("fifteen.toml", THREE_BY_FIVE),
                time_per_state,
            );
        }
    }
    Some(())
}
