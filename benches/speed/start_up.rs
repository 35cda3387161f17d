//! The time before a search begins.

use std::fmt::Write;
use std::fs;
use std::path::Path;

use crate::Bench;
use crate::measure::Target::AtMost;
use crate::measure::{Run, input, report, solve};

pub fn run(bench: &Bench) -> Option<()> {
    let runs: Vec<_> =
        (0..10).flat_map(|_| bench.repeat(|| [Run::of(&mut solve("bbwwe.toml", ""))])).collect();
    report("`bbwwe.toml`, start to exit, ms", AtMost(20.0), &runs, |[run]| run.seconds * 1e3);
    let names = fs::read_dir("puzzles").unwrap().map(|entry| entry.unwrap().file_name());
    let names: Vec<_> = names.filter(|name| name != "README.md").collect();
    let load = |run: &Run| run.total("/stats/load_seconds") * 1e3;
    let slowest = bench.repeat(|| {
        let runs = names.iter().map(|name| Run::of(&mut solve(name, "--json --node-limit 0")));
        [runs.max_by(|a, b| load(a).total_cmp(&load(b))).unwrap()]
    });
    report("Slowest shipped puzzle to load and compile, ms", AtMost(200.0), &slowest, |[run]| {
        load(run)
    });
    large_maps(bench, |name, map| {
        let options = format!("--print cost {}", input(map));
        let runs = bench.repeat(|| [Run::of(&mut solve("grid.toml", &options))]);
        report(&format!("{name}, s"), AtMost(1.0), &runs, |[run]| run.seconds);
    });
    Some(())
}

/// Gives each one's name and file to `measure`.
pub fn large_maps(bench: &Bench, measure: impl Fn(&str, &Path)) {
    let mut random = fastrand::Rng::with_seed(1);
    let mut time = |name: &str, side: usize, is_wall: fn(usize, usize, usize, f64) -> bool| {
        let mut text = format!("{side} {side}\n");
        for (row, col) in (0..side).flat_map(|row| (0..side).map(move |col| (row, col))) {
            let is_between_ends = (3..2 * side - 5).contains(&(row + col));
            text.push(if is_between_ends && is_wall(side, row, col, random.f64()) {
                '1'
            } else {
                '0'
            });
            text.push(if col + 1 == side { '\n' } else { ' ' });
        }
        writeln!(text, "1 1 {side} {side}").unwrap();
        measure(&format!("{side} by {side} map, {name}"), &bench.file("map.txt", &text));
    };
    time("30% walls", 1000, |_, _, _, chance| chance < 0.3);
    time("30% walls", 2000, |_, _, _, chance| chance < 0.3);
    time("every cell expanded", 2000, |side, row, col, _| row == side - 9 && col > 0);
}
