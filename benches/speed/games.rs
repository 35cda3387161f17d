//! Games that the gallery lacks, written as a new user would, with no options. Each is run once.

use crate::Bench;
use crate::hard::{Solver, figure, solved};
use crate::measure::Target::{AtLeast, AtMost};
use crate::measure::{Run, input, report, speed_up};
use crate::workloads::both;

/// Each with its least cost, unless it has no solution, and the seconds in which to prove that.
const OPTIMAL: [(&str, Option<f64>, f64); 22] = [
    ("floodit", Some(23.0), 30.0),
    ("atomix", Some(19.0), 30.0),
    ("atomix-coords", Some(19.0), 30.0),
    ("blocks-20", Some(28.0), 30.0),
    ("mapf", Some(79.0), 30.0),
    ("fifteen-coords", Some(45.0), 30.0),
    ("knights-tour", Some(63.0), 30.0),
    ("vexed-dead", None, 30.0),
    ("vexed", Some(18.0), 1.0),
    ("relocation", Some(13.0), 30.0),
    ("clock", Some(10.0), 60.0),
    ("dots", Some(104.0), 30.0),
    ("dots-board", Some(104.0), 30.0),
    ("sand", Some(61.0), 30.0),
    ("knapsacks", Some(1077.0), 30.0),
    ("postman", Some(197.0), 30.0),
    ("roster", Some(378.0), 30.0),
    ("two-robots", Some(58.0), 30.0),
    ("party", Some(-777.0), 30.0),
    ("bins", Some(12.0), 30.0),
    ("logistics", Some(27.0), 30.0),
    ("alignment", Some(488.0), 30.0),
];

/// Each with the cost of a good solution.
const QUICK: [(&str, f64); 8] = [
    ("freecell", 105.0),
    ("hungarian-rings", 32.0),
    ("clock", 12.0),
    ("floodit", 23.0),
    ("atomix", 19.0),
    ("vexed", 18.0),
    ("knights-tour", 63.0),
    ("job-shop", 255.0),
];

fn run(name: &str, options: &str) -> Run {
    Solver::new().run(format!("../benches/puzzles/games/{name}.toml"), options)
}

pub fn cases(_: &Bench) -> Option<()> {
    for (name, cost, seconds) in OPTIMAL {
        let run = run(name, &format!("--time-limit {}s", seconds.max(30.0)));
        let line = &run.lines[0];
        let is_over = line["status"] != "limit";
        assert!(
            !is_over || (line["cost"].as_f64(), line["optimal"].as_str()) == (cost, Some("proved"))
        );
        figure(
            &format!("`{name}`, proved: seconds"),
            AtMost(seconds),
            &run,
            if is_over { run.seconds } else { f64::INFINITY },
        );
    }
    for (name, good) in QUICK {
        let run = run(name, "--quick --time-limit 10s");
        let cost = run.lines[0]["cost"].as_f64().unwrap_or(f64::INFINITY);
        figure(&format!("`{name}`, `--quick`: cost"), AtMost((1.1 * good).floor()), &run, cost);
    }
    Some(())
}

pub fn reactions(bench: &Bench) -> Option<()> {
    let board =
        "##########/#.ca..cd.#/#.##..##.#/#......a.#/#.#b..a#.#/#d.#..#..#/##.#.b##.#/##########";
    let (instances, options) = (bench.file("board.txt", board), format!("--start '{board}'"));
    let runs = bench.repeat(|| both("falling-blocks.toml", &options, "falling-blocks", &instances));
    report("Falling blocks: time over a hand-written search's", AtMost(2.0), &runs, |it| {
        1.0 / speed_up(it)
    });
    Some(())
}

pub fn wordings(bench: &Bench) -> Option<()> {
    let level = format!("--instance 111 {}", input(&bench.data("sokoban/microban.xsb")?));
    for (name, files, options, cost) in [
        ("15-puzzle", ["fifteen-board", "fifteen-coords", "fifteen-rows"], "", 45.0),
        ("Atomix", ["atomix", "atomix-coords", "atomix-rows"], "", 19.0),
        ("Ten robots", ["mapf-board", "mapf", "mapf-rows"], "", 79.0),
        ("Microban 111", ["sokoban-board", "sokoban-set", "sokoban-list"], &level, 61.0),
    ] {
        let mut runs = files.map(|file| run(file, options).agreeing_with(&[cost]));
        runs.sort_by(|a, b| a.seconds.total_cmp(&b.seconds));
        let [fastest, _, slowest] = runs;
        figure(
            &format!("{name}: the slowest wording over the fastest"),
            AtMost(3.0),
            &slowest,
            slowest.seconds / fastest.seconds,
        );
    }
    Some(())
}

pub fn plain_sokoban(bench: &Bench) -> Option<()> {
    let levels = input(&bench.data("sokoban/microban.xsb")?);
    let run = run("sokoban-board", &format!("{levels} --time-limit 60s"));
    figure(
        "Microban with no hints: levels solved in a minute each",
        AtLeast(155.0),
        &run,
        solved(&run),
    );
    Some(())
}

pub fn standard_levels(bench: &Bench) -> Option<()> {
    let levels = input(&bench.data("sokoban/xsokoban.txt")?);
    for (name, options, target) in [("optimally", "", 10.0), ("with `--quick`", "--quick", 45.0)] {
        let run = run("sokoban-board", &format!("{levels} --time-limit 10s {options}"));
        figure(
            &format!("Of the standard 90, solved {name} in 10 s each"),
            AtLeast(target),
            &run,
            solved(&run),
        );
    }
    Some(())
}
