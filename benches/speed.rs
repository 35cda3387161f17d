//! Runs `solve` beside its peers and holds the figures against the targets.
//!
//! `cargo bench -- --baselines DIR --data DIR`. `docs/performance.md` describes the method.

use std::fmt::Write as _;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Instant;

use clap::Parser;
use serde_json::Value;

#[derive(Parser)]
struct Args {
    /// The folder with fifteen.cpp, easy.txt and medium.txt
    #[arg(long)]
    baselines: Option<PathBuf>,
    /// The folder with target-sudoku/*.in and *.out
    #[arg(long)]
    data: Option<PathBuf>,
    /// Runs of each measurement
    #[arg(long, default_value_t = 5)]
    repeats: usize,
    /// Passed by `cargo bench`
    #[arg(long, hide = true)]
    bench: bool,
}

fn main() {
    let args = Args::parse();
    let scratch = tempfile::tempdir().unwrap();
    println!("| Measure | Median | Range | Target | Met |\n|---|--:|--:|--:|---|");
    start_up(&args);
    large_maps(&args, scratch.path());
    match &args.baselines {
        Some(folder) => fifteen(&args, folder, scratch.path()),
        None => eprintln!("skipped the 15-puzzle: no --baselines"),
    }
    match &args.data {
        Some(folder) => target_sudoku(&args, &folder.join("target-sudoku")),
        None => eprintln!("skipped the target sudokus: no --data"),
    }
}

fn report(name: &str, mut samples: Vec<f64>, target: f64) {
    samples.sort_by(f64::total_cmp);
    let (least, median, most) =
        (samples[0], samples[samples.len() / 2], samples[samples.len() - 1]);
    let verdict = if median <= target { "yes" } else { "NO" };
    println!("| {name} | {median:.2} | {least:.2} to {most:.2} | {target} | {verdict} |");
}

/// A finished program: the JSON on each line of its output, and its seconds from start to exit.
struct Run {
    lines: Vec<Value>,
    seconds: f64,
}

impl Run {
    fn of(command: &mut Command) -> Run {
        let began = Instant::now();
        let output = command.output().unwrap();
        let seconds = began.elapsed().as_secs_f64();
        assert!(matches!(output.status.code(), Some(0 | 1)), "{command:?}: {output:?}");
        let lines = String::from_utf8(output.stdout).unwrap();
        Run {
            lines: lines.lines().filter_map(|line| serde_json::from_str(line).ok()).collect(),
            seconds,
        }
    }

    fn column(&self, pointer: &str) -> Vec<f64> {
        self.lines
            .iter()
            .map(|line| line.pointer(pointer).and_then(Value::as_f64).unwrap())
            .collect()
    }

    fn total(&self, pointer: &str) -> f64 {
        self.column(pointer).iter().sum()
    }
}

fn solve(puzzle: impl AsRef<Path>) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_solve"));
    command.arg(Path::new("puzzles").join(puzzle));
    command
}

fn start_up(args: &Args) {
    let runs = (0..10 * args.repeats).map(|_| Run::of(&mut solve("bbwwe.toml")).seconds * 1e3);
    report("`bbwwe.toml`, start to exit, ms", runs.collect(), 20.0);
    let names = fs::read_dir("puzzles").unwrap().map(|entry| entry.unwrap().file_name());
    let names: Vec<_> = names.filter(|name| name != "README.md").collect();
    let load = |name| Run::of(solve(name).arg("--json")).total("/stats/load_seconds") * 1e3;
    let slowest = (0..args.repeats).map(|_| names.iter().map(load).fold(0.0, f64::max));
    report("Slowest shipped puzzle to load and compile, ms", slowest.collect(), 200.0);
}

fn large_maps(args: &Args, scratch: &Path) {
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
        let path = scratch.join("map.txt");
        fs::write(&path, text).unwrap();
        let runs = (0..args.repeats).map(|_| {
            Run::of(solve("grid.toml").args(["--print", "cost", "--input"]).arg(&path)).seconds
        });
        report(&format!("{side} by {side} map, {name}, s"), runs.collect(), 1.0);
    };
    time("30% walls", 1000, |_, _, _, chance| chance < 0.3);
    time("30% walls", 2000, |_, _, _, chance| chance < 0.3);
    time("every cell expanded", 2000, |side, row, col, _| row == side - 9 && col > 0);
}

fn fifteen(args: &Args, baselines: &Path, scratch: &Path) {
    let peer = scratch.join("fifteen");
    let mut compiler = Command::new("g++");
    compiler
        .args(["-O3", "-march=native", "-std=c++17", "-o"])
        .arg(&peer)
        .arg(baselines.join("fifteen.cpp"));
    if !compiler.status().is_ok_and(|status| status.success()) {
        return eprintln!("skipped the 15-puzzle: g++ could not build fifteen.cpp");
    }
    for name in ["easy.txt", "medium.txt"] {
        let (instances, mut bytes) = (baselines.join(name), Vec::new());
        let ratios = (0..args.repeats).map(|_| {
            let theirs =
                Run::of(Command::new(&peer).arg("astar").stdin(File::open(&instances).unwrap()));
            let ours = Run::of(solve("fifteen.toml").args(["--json", "--input"]).arg(&instances));
            assert_eq!(ours.column("/cost"), theirs.column("/cost"));
            bytes.push(ours.total("/stats/peak_bytes") / ours.total("/stats/distinct"));
            ours.total("/stats/search_seconds") / theirs.total("/search_seconds")
        });
        report(&format!("15-puzzle A*, `{name}`, search time over C++'s"), ratios.collect(), 1.5);
        if name == "medium.txt" {
            report("15-puzzle A*, `medium.txt`, bytes a state", bytes, 40.0);
        }
    }
}

fn target_sudoku(args: &Args, folder: &Path) {
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let inputs: Vec<_> =
        paths.filter(|path| path.extension().is_some_and(|it| it == "in")).collect();
    let seconds = |input: &PathBuf| {
        let run =
            Run::of(solve("target-sudoku.toml").args(["--print", "score", "--input"]).arg(input));
        assert_eq!(
            run.lines[0].to_string(),
            fs::read_to_string(input.with_extension("out")).unwrap().trim()
        );
        run.seconds
    };
    let slowest = (0..args.repeats).map(|_| inputs.iter().map(seconds).fold(0.0, f64::max));
    report(&format!("Slowest of {} target sudokus, s", inputs.len()), slowest.collect(), 2.0);
}
