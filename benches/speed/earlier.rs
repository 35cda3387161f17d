//! This build against an earlier one, on a workload of each kind that the other parts measure.

use std::path::Path;
use std::process::Command;

use crate::Bench;
use crate::hand_written::THREE_BY_FIVE;
use crate::measure::Target::AtMost;
use crate::measure::{Run, input, report, solve};
use crate::start_up::large_maps;
use crate::workloads::{all_sudokus, bbwwe_row, shuffled_stack, some_of_the_maze, sudoku_files};

/// In the options, it stands for a cache that each build has filled for itself.
const WARM: &str = "--cache-dir WARM";

pub fn run(bench: &Bench) -> Option<()> {
    let earlier = Bench::given(bench.args.earlier.clone(), "--earlier")?;
    let checkout = Bench::given(bench.args.earlier_checkout.clone(), "--earlier-checkout")?;
    let compare = |name: &str, puzzle: &str, options: &str| {
        let programs = [Path::new(env!("CARGO_BIN_EXE_solve")), &earlier];
        let caches = [(); 2].map(|()| tempfile::tempdir().unwrap());
        let run = |side: usize| {
            let cache = format!("--cache-dir '{}'", caches[side].path().display());
            let asked = solve(puzzle, &format!("--print cost {}", options.replace(WARM, &cache)));
            Run::of(Command::new(programs[side]).args(asked.get_args()).current_dir(&checkout))
        };
        let both = || {
            let (ours, theirs) = (run(0), run(1));
            [ours.agreeing_with(&theirs.costs()), theirs]
        };
        options.contains(WARM).then(both);
        let (name, runs) = (format!("{name}: time over the earlier build's"), bench.repeat(both));
        report(&name, AtMost(1.1), &runs, |[ours, theirs]| ours.seconds / theirs.seconds);
    };
    tiles(bench, compare);
    others(bench, compare);
    maps(bench, compare)
}

fn tiles(bench: &Bench, compare: impl Fn(&str, &str, &str)) -> Option<()> {
    let fifteen = |name: &str, options: &str| {
        compare(name, "fifteen.toml", &format!("--heuristic manhattan {options}"))
    };
    let medium = input(&bench.baseline("medium.txt")?);
    let deep = |numbers: &[usize]| {
        Some(format!("--algorithm idastar {}", input(&bench.korf(numbers.to_vec())?)))
    };
    fifteen("15-puzzle, A*, `easy.txt`", &input(&bench.baseline("easy.txt")?));
    fifteen("15-puzzle, A*, `medium.txt`", &medium);
    compare("The same with `do`", "../benches/puzzles/fifteen-do.toml", &medium);
    fifteen("15-puzzle, IDA*", &deep(&[2, 5])?);
    compare("A 3 by 5 board, A*", "fifteen.toml", THREE_BY_FIVE);
    compare("The same, IDA*", "fifteen.toml", &format!("{THREE_BY_FIVE} --algorithm idastar"));
    fifteen("Korf 3, A* on two threads", &format!("--threads 2 {}", input(&bench.korf([3])?)));
    fifteen("Korf 49, IDA* on two threads", &format!("--threads 2 {}", deep(&[49])?));
    let hundred = format!("--heuristic auto --algorithm idastar {}", input(&bench.korf(1..=100)?));
    compare("Korf's 100, `auto`, empty cache", "fifteen.toml", &hundred);
    compare("The same, warm cache", "fifteen.toml", &format!("{hundred} {WARM}"));
    Some(())
}

fn others(bench: &Bench, compare: impl Fn(&str, &str, &str)) -> Option<()> {
    let hanoi = |name: &str, discs: usize, heuristic: &str| {
        let options = format!("--heuristic {heuristic} --set discs={discs} --set pegs=4");
        compare(name, "hanoi.toml", &options)
    };
    let stacks: Vec<_> = (0..20).map(|seed| shuffled_stack(40, seed)).collect();
    let stacks = input(&bench.file("stacks.txt", &stacks.join("\n")));
    let scramble = format!("{WARM} --scramble \"U2 R2 U' F U2 F R2 F R' F2 R2\"");

    compare("`bbwwe.toml`", "bbwwe.toml", "");
    compare("BBWWE, 10 of each colour", "bbwwe.toml", &format!("--start {}", bbwwe_row(10)));
    hanoi("Hanoi, 11 discs", 11, "away");
    hanoi("Hanoi, 12 discs, `auto`", 12, "auto");
    let ten = "--heuristic auto --start '3 7 1 10 5 8 2 9 6 4'";
    compare("10 pancakes, `auto`", "pancakes.toml", ten);
    compare("40 pancakes", "../benches/puzzles/pancakes-40.toml", &stacks);
    compare("2x2x2 cube, warm cache", "cube.toml", &scramble);
    compare("Klotski", "klotski.toml", "");
    compare("Klotski by paths", "klotski-paths.toml", "");
    compare("A short target sudoku", "target-sudoku.toml", &input(sudoku_files(bench)?.last()?));
    compare("All the target sudokus", "target-sudoku.toml", &input(&all_sudokus(bench)?));
    compare("Rush Hour", "rush-hour.toml", &input(&bench.data("rush-hour/rush.txt")?));
    let microban = format!("--instance 1-92 {}", input(&bench.data("sokoban/microban.xsb")?));
    compare("Microban 1 to 92", "sokoban-pushes.toml", &microban);
    Some(())
}

fn maps(bench: &Bench, compare: impl Fn(&str, &str, &str)) -> Option<()> {
    large_maps(bench, |name, map| compare(name, "grid.toml", &input(map)));
    for name in ["arena", "den520d", "Berlin_0_256"] {
        let scenarios = bench.data(&format!("movingai/{name}.map.scen"))?;
        compare(&format!("`{name}`"), "movingai.toml", &input(&scenarios));
    }
    compare("Every 80th of `maze512-32-9`", "movingai.toml", &input(&some_of_the_maze(bench)?));
    Some(())
}
