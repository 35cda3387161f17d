//! This build against an earlier one, on a workload of each kind that the other parts measure.

use std::process::Command;

use crate::Bench;
use crate::measure::Target::AtMost;
use crate::measure::{Run, input, report, solve};
use crate::workloads::{bbwwe_row, shuffled_stack, sudoku_files};

pub fn run(bench: &Bench) -> Option<()> {
    let earlier = Bench::given(bench.args.earlier.clone(), "--earlier")?;
    let compare = |name: &str, puzzle: &str, options: &str| {
        let mut ours = solve(puzzle, &format!("--print cost {options}"));
        let mut theirs = Command::new(&earlier);
        theirs.args(ours.get_args());
        let runs = bench.repeat(|| {
            let (ours, theirs) = (Run::of(&mut ours), Run::of(&mut theirs));
            [ours.agreeing_with(&theirs.costs()), theirs]
        });
        let name = format!("{name}: time over the earlier build's");
        report(&name, AtMost(1.1), &runs, |[ours, theirs]| ours.seconds / theirs.seconds);
    };
    let data = |name: &str| Some(input(&bench.data(name)?));
    let tiles = format!("--heuristic manhattan {}", input(&bench.baseline("medium.txt")?));
    let deep = format!("--heuristic manhattan --algorithm idastar {}", input(&bench.korf([2, 5])?));
    let stacks: Vec<_> = (0..20).map(|seed| shuffled_stack(40, seed)).collect();
    let stacks = input(&bench.file("stacks.txt", &stacks.join("\n")));
    let hundred = format!("--heuristic auto --algorithm idastar {}", input(&bench.korf(1..=100)?));

    compare("`bbwwe.toml`", "bbwwe.toml", "");
    compare("15-puzzle, A*", "fifteen.toml", &tiles);
    compare("15-puzzle, IDA*", "fifteen.toml", &deep);
    compare("Korf's 100, `auto`, empty cache", "fifteen.toml", &hundred);
    compare("BBWWE, 10 of each colour", "bbwwe.toml", &format!("--start {}", bbwwe_row(10)));
    compare("Hanoi, 11 discs", "hanoi.toml", "--heuristic away --set discs=11 --set pegs=4");
    compare(
        "Hanoi, 12 discs, `auto`",
        "hanoi.toml",
        "--heuristic auto --set discs=12 --set pegs=4",
    );
    compare("40 pancakes", "../benches/puzzles/pancakes-40.toml", &stacks);
    compare("Klotski", "klotski.toml", "");
    compare("Klotski by paths", "klotski-paths.toml", "");
    compare("Target sudoku", "target-sudoku.toml", &input(sudoku_files(bench)?.last()?));
    compare("Rush Hour", "rush-hour.toml", &data("rush-hour/rush.txt")?);
    compare("`Berlin_0_256`", "movingai.toml", &data("movingai/Berlin_0_256.map.scen")?);
    let microban = format!("--instance 1-92 {}", data("sokoban/microban.xsb")?);
    compare("Microban 1 to 92", "sokoban-pushes.toml", &microban);
    Some(())
}
