//! Public collections of instances, against their published answers.

use std::fs;

use crate::Bench;
use crate::measure::Target::{AtLeast, AtMost};
use crate::measure::{Run, input, report, solve, speed_up};
use crate::workloads::{both, sudoku_files};

pub fn run(bench: &Bench) -> Option<()> {
    // Microban's output is large, and a program's peak memory starts from that of its parent.
    for part in [klotski, cube, target_sudoku, rush_hour, microban] {
        part(bench);
    }
    Some(())
}

/// One field of each line that has a number there.
fn column(path: &std::path::Path, field: usize) -> Vec<f64> {
    fs::read_to_string(path)
        .unwrap()
        .lines()
        .filter_map(|line| line.split_whitespace().nth(field)?.parse().ok())
        .collect()
}

fn slowest(runs: impl Iterator<Item = Run>) -> [Run; 1] {
    [runs.max_by(|a, b| a.seconds.total_cmp(&b.seconds)).unwrap()]
}

fn klotski(bench: &Bench) -> Option<()> {
    for (puzzle, cost) in [("klotski.toml", 116.0), ("klotski-paths.toml", 81.0)] {
        let runs =
            bench.repeat(|| [Run::of(&mut solve(puzzle, "--print cost")).agreeing_with(&[cost])]);
        report(&format!("`{puzzle}`, cost {cost}, s"), AtMost(1.0), &runs, |[run]| run.seconds);
    }
    Some(())
}

/// The first scramble needs 11 turns, which no position exceeds.
fn cube(bench: &Bench) -> Option<()> {
    let mut random = fastrand::Rng::with_seed(0);
    let mut turn =
        || ["U", "R", "F"][random.usize(..3)].to_owned() + ["", "2", "'"][random.usize(..3)];
    let mut scrambles = vec!["U2 R2 U' F U2 F R2 F R' F2 R2".to_owned()];
    scrambles.extend((0..100).map(|_| (0..40).map(|_| turn()).collect::<Vec<_>>().join(" ")));
    let cache = bench.scratch.path().join("cube");
    let run = |moves: &String| {
        Run::of(&mut solve(
            "cube.toml",
            &format!("--print cost --cache-dir '{}' --scramble \"{moves}\"", cache.display()),
        ))
    };
    assert_eq!(scrambles.iter().map(|moves| run(moves).costs()[0]).collect::<Vec<_>>()[0], 11.0);
    report(
        "2x2x2 cube, slowest of 101 positions, warm cache, s",
        AtMost(1.0),
        &[slowest(scrambles.iter().map(run))],
        |[run]| run.seconds,
    );
    Some(())
}

fn target_sudoku(bench: &Bench) -> Option<()> {
    let files = sudoku_files(bench)?;
    let run = |file: &std::path::PathBuf| {
        Run::of(&mut solve("target-sudoku.toml", &format!("--print score {}", input(file))))
            .agreeing_with(&column(&file.with_extension("out"), 0))
    };
    report(
        &format!("Slowest of {} target sudokus, s", files.len()),
        AtMost(2.0),
        &bench.repeat(|| slowest(files.iter().map(run))),
        |[run]| run.seconds,
    );
    Some(())
}

fn rush_hour(bench: &Bench) -> Option<()> {
    let path = bench.data("rush-hour/rush.txt")?;
    let runs = bench.repeat(|| {
        [Run::of(&mut solve("rush-hour.toml", &format!("--print cost {}", input(&path))))
            .agreeing_with(&column(&path, 0))]
    });
    report("Rush Hour, mean ms a board", AtMost(20.0), &runs, |[run]| {
        1e3 * run.seconds / run.lines.len() as f64
    });
    Some(())
}

fn microban(bench: &Bench) -> Option<()> {
    let known = fs::read_to_string(bench.data("sokoban/microban-optimal.tsv")?).unwrap();
    let run = Run::of(&mut solve(
        "sokoban-pushes.toml",
        &format!("--json --time-limit 10s {}", input(&bench.data("sokoban/microban.xsb")?)),
    ));
    for (cost, line) in
        run.costs().iter().zip(known.lines().skip(1)).filter(|(cost, _)| **cost >= 0.0)
    {
        assert!(
            line.split('\t')
                .skip(1)
                .take(2)
                .all(|pushes| pushes == "-" || pushes == cost.to_string()),
            "{cost} for {line}"
        );
    }
    let solved = |[run]: &[Run; 1]| run.costs().iter().filter(|&&cost| cost >= 0.0).count() as f64;
    report("Microban levels solved by pushes, within 10 s each", AtLeast(150.0), &[[run]], solved);
    Some(())
}

/// It takes ten minutes, nearly all for the maze.
pub fn maps(bench: &Bench) -> Option<()> {
    for (name, target) in
        [("arena", 1.0), ("den520d", 5.0), ("Berlin_0_256", 5.0), ("maze512-32-9", 5.0)]
    {
        let path = bench.data(&format!("movingai/{name}.map.scen"))?;
        let pair = || {
            let [ours, peer] = both("movingai.toml", &input(&path), "map", &path);
            [ours.agreeing_with(&column(&path, 8)), peer]
        };
        // The peer takes minutes on the maze.
        let runs = if name.starts_with("maze") { vec![pair()] } else { bench.repeat(pair) };
        report(&format!("Map, `{name}`: times faster"), AtLeast(target), &runs, speed_up);
    }
    Some(())
}
