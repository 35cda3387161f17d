//! The same searches on `solve` and on the `pathfinding` crate, from start to exit.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::Bench;
use crate::measure::Target::AtLeast;
use crate::measure::{Run, input, report, solve, speed_up};

pub fn peer(name: &str, instances: &Path) -> Run {
    Run::of(Command::new(std::env::current_exe().unwrap()).args(["--peer", name]).arg(instances))
}

/// Our run on a file of instances, and then the peer's.
pub fn both(puzzle: &str, options: &str, name: &str, instances: &Path) -> [Run; 2] {
    let (ours, peer) =
        (Run::of(&mut solve(puzzle, &format!("--print cost {options}"))), peer(name, instances));
    [ours.agreeing_with(&peer.costs()), peer]
}

pub fn bbwwe_row(each: usize) -> String {
    format!("{}{}E", "B".repeat(each), "W".repeat(each))
}

pub fn shuffled_stack(size: usize, seed: u64) -> String {
    let mut stack: Vec<_> = (1..=size).map(|it| it.to_string()).collect();
    fastrand::Rng::with_seed(seed).shuffle(&mut stack);
    stack.join(" ")
}

/// The target sudokus, in the order of their names.
pub fn sudoku_files(bench: &Bench) -> Option<Vec<PathBuf>> {
    let paths =
        fs::read_dir(bench.data("target-sudoku")?).unwrap().map(|entry| entry.unwrap().path());
    let mut files: Vec<_> =
        paths.filter(|path| path.extension().is_some_and(|it| it == "in")).collect();
    files.sort();
    Some(files)
}

/// A file with one of them on each line.
pub fn all_sudokus(bench: &Bench) -> Option<PathBuf> {
    let as_line = |file: &PathBuf| fs::read_to_string(file).unwrap().replace('\n', " ") + "\n";
    Some(bench.file("sudokus.txt", &sudoku_files(bench)?.iter().map(as_line).collect::<String>()))
}

pub fn run(bench: &Bench) -> Option<()> {
    let compare =
        |title: &str, puzzle: &str, options: &str, name: &str, instances: Option<PathBuf>| {
            let Some(instances) = instances else { return };
            let options = options.replace("INPUT", &input(&instances));
            let runs = bench.repeat(|| both(puzzle, &options, name, &instances));
            report(&format!("{title}: times faster"), AtLeast(3.0), &runs, speed_up);
        };
    let line = |text: &str| Some(bench.file("instances.txt", text));
    compare(
        "15-puzzle, A*, `medium.txt`",
        "fifteen.toml",
        "--heuristic manhattan INPUT",
        "tiles-astar",
        bench.baseline("medium.txt"),
    );
    compare(
        "15-puzzle, IDA*, `medium.txt`",
        "fifteen.toml",
        "--heuristic manhattan --algorithm idastar INPUT",
        "tiles-idastar",
        bench.baseline("medium.txt"),
    );
    compare(
        "BBWWE, 10 of each colour",
        "bbwwe.toml",
        &format!("--start {}", bbwwe_row(10)),
        "bbwwe",
        line(&bbwwe_row(10)),
    );
    compare(
        "Hanoi, 11 discs on 4 pegs",
        "hanoi.toml",
        "--heuristic away --set discs=11 --set pegs=4",
        "hanoi",
        line("11"),
    );
    let stacks: Vec<_> = (0..20).map(|seed| shuffled_stack(40, seed)).collect();
    compare(
        "40 pancakes, 20 stacks",
        "../benches/puzzles/pancakes-40.toml",
        "INPUT",
        "pancakes",
        line(&stacks.join("\n")),
    );
    let sudokus = all_sudokus(bench);
    compare("Target sudoku, all in one batch", "target-sudoku.toml", "INPUT", "sudoku", sudokus);
    compare(
        "Rush Hour, `rush.txt`",
        "rush-hour.toml",
        "INPUT",
        "rush-hour",
        bench.data("rush-hour/rush.txt"),
    );
    Some(())
}

pub fn some_of_the_maze(bench: &Bench) -> Option<PathBuf> {
    let read =
        |name: &str| Some(fs::read_to_string(bench.data(&format!("movingai/{name}"))?).unwrap());
    bench.file("maze512-32-9.map", &read("maze512-32-9.map")?);
    let scenarios = read("maze512-32-9.map.scen")?;
    Some(bench.file(
        "maze512-32-9.map.scen",
        &scenarios.lines().step_by(80).collect::<Vec<_>>().join("\n"),
    ))
}
