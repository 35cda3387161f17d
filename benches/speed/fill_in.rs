//! Fill-in puzzles, and proofs of heuristics.

use std::path::Path;
use std::process::Command;

use batsat::{BasicSolver, Lit, SolverInterface, lbool};

use crate::Bench;
use crate::measure::Target::{AtLeast, AtMost};
use crate::measure::{Run, input, report, solve, speed_up};
use crate::workloads::{bbwwe_row, shuffled_stack};

pub const PEER: &str = "sudoku-sat";

pub fn run(bench: &Bench) -> Option<()> {
    let alone = |name: &str, most: f64, puzzle: &str, options: &str, wanted: (&str, &str)| {
        let runs = bench.repeat(|| [Run::of(&mut solve(puzzle, &format!("--json {options}")))]);
        assert!(runs.iter().all(|[run]| run.lines[0][wanted.0] == wanted.1), "{name}");
        report(&format!("{name}, s"), AtMost(most), &runs, |[run]| run.seconds);
    };
    let solved = ("status", "solved");
    let sixteen = input(Path::new("benches/puzzles/sudoku-16.txt"));
    alone("16 by 16 sudoku", 1.0, "sudoku-any.toml", &sixteen, solved);
    alone("40 queens", 1.0, "queens-fill.toml", "--set n=40", solved);
    alone("The zebra puzzle", 1.0, "zebra.toml", "", solved);
    for seed in 1..=3 {
        let data = input(&bench.file("random.non", &nonogram(25, seed)));
        alone(
            &format!("25 by 25 nonogram of noise, seed {seed}"),
            1.0,
            "nonogram.toml",
            &data,
            solved,
        );
    }
    alone(
        "Counting the 9,356 pentomino tilings",
        60.0,
        "pentominoes.toml",
        "--count",
        ("solutions", "9356"),
    );
    for (height, width) in [(10, 6), (6, 10)] {
        alone(
            &format!("The same with moves, on {height} rows of {width}"),
            60.0,
            "../tests/data/pentominoes.toml",
            &format!("--count --set height={height} --set width={width}"),
            ("solutions", "9356"),
        );
    }

    // One expansion is enough to show what the result would rest on.
    let proof = |name: &str, puzzle: &str, options: &str, claim: &str| {
        alone(name, 1.0, puzzle, &format!("--prove {options}"), ("optimal", claim));
    };
    let (row, stack) = (bbwwe_row(20), shuffled_stack(30, 1));
    proof(
        "`inversions` proved on BBWWE, 20 of each",
        "bbwwe.toml",
        &format!("--node-limit 1 --start {row}"),
        "proved",
    );
    proof(
        "`gaps` proved on 30 pancakes",
        "pancakes.toml",
        &format!("--node-limit 1 --start '{stack}'"),
        "proved",
    );
    proof("`manhattan` of `grid.toml` refuted", "grid.toml", "--heuristic manhattan", "no");
    sudokus(bench)
}

fn sudokus(bench: &Bench) -> Option<()> {
    let data = bench.data("sudoku/sudoku-top95.txt")?;
    let ours = || Run::of(&mut solve("sudoku-any.toml", &format!("--json {}", input(&data))));
    let beside = |peer: &mut Command, pointer: &str| {
        bench.repeat(|| {
            let (ours, theirs) = (ours(), Run::of(peer));
            let grids = |run: &Run, pointer| {
                Vec::from_iter(run.lines.iter().map(|it| it.pointer(pointer).unwrap().clone()))
            };
            assert_eq!(grids(&ours, "/answer/grid"), grids(&theirs, pointer));
            [ours, theirs]
        })
    };
    let runs = beside(
        Command::new(std::env::current_exe().unwrap()).args(["--peer", PEER]).arg(&data),
        "",
    );
    report("95 hard sudokus, time over clauses written by hand", AtMost(3.0), &runs, |it| {
        1.0 / speed_up(it)
    });
    let mut earlier = Command::new(Bench::given(bench.args.earlier.clone(), "--earlier")?);
    earlier.args(solve("sudoku.toml", &format!("--json {}", input(&data))).get_args());
    let runs = beside(&mut earlier, "/report/solution");
    report(
        "95 hard sudokus, times faster than the earlier build by moves",
        AtLeast(20.0),
        &runs,
        speed_up,
    );
    Some(())
}

/// The clues of a square in which each cell is shaded by the toss of a coin.
fn nonogram(side: usize, seed: u64) -> String {
    let mut random = fastrand::Rng::with_seed(seed);
    let cells: Vec<_> = (0..side * side).map(|_| random.bool()).collect();
    let clues = |first: usize, step: usize| -> String {
        let clue = |line: usize| {
            let line: Vec<_> = (0..side).map(|at| cells[line * first + at * step]).collect();
            let runs =
                line.split(|it| !it).filter(|it| !it.is_empty()).map(|it| it.len().to_string());
            runs.reduce(|all, it| format!("{all},{it}")).unwrap_or("0".to_owned()) + "\n"
        };
        (0..side).map(clue).collect()
    };
    format!("width {side}\nheight {side}\nrows\n{}columns\n{}", clues(side, 1), clues(1, side))
}

/// The textbook encoding, on the same solver: one digit in each cell, and each once in each unit.
pub fn sudoku_by_hand(_: &str, data: &Path) {
    let groups = (0..81).flat_map(|at| {
        let (unit, digit) = (at / 9, at % 9);
        let cell_of_box = |it: usize| 9 * (unit / 3 * 3 + it / 3) + unit % 3 * 3 + it % 3;
        let of_cell: [_; 9] = std::array::from_fn(|it| 9 * at + it);
        let of_row = std::array::from_fn(|it| 9 * (9 * unit + it) + digit);
        let of_col = std::array::from_fn(|it| 9 * (9 * it + unit) + digit);
        [of_cell, of_row, of_col, std::array::from_fn(|it| 9 * cell_of_box(it) + digit)]
    });
    let groups: Vec<_> = groups.collect();
    for line in std::fs::read_to_string(data).unwrap().lines() {
        let (mut solver, mut clause) = (BasicSolver::default(), Vec::new());
        let lits: Vec<_> = (0..729).map(|_| Lit::new(solver.new_var_default(), true)).collect();
        let mut add = |members: &[Lit]| {
            members.clone_into(&mut clause);
            solver.add_clause_reuse(&mut clause);
        };
        for (cell, digit) in line
            .chars()
            .enumerate()
            .filter_map(|it| Some((it.0, it.1.to_digit(10)?.checked_sub(1)?)))
        {
            add(&[lits[9 * cell + digit as usize]]);
        }
        for group in groups.iter().map(|it| it.map(|at| lits[at])) {
            add(&group);
            (0..9).for_each(|a| (0..a).for_each(|b| add(&[!group[a], !group[b]])));
        }
        assert!(solver.solve_limited(&[]) == lbool::TRUE);
        let digit = |cell: &[Lit]| {
            1 + cell.iter().position(|&it| solver.value_lit(it) == lbool::TRUE).unwrap()
        };
        let digits: Vec<_> = lits.chunks(9).map(digit).collect();
        println!("{:?}", digits.chunks(9).collect::<Vec<_>>());
    }
}
