//! The default against the best choice of options, on gallery puzzles without their own heuristics.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use crate::Bench;
use crate::measure::Target::AtMost;
use crate::measure::{Run, input, report};
use crate::workloads::{bbwwe_row, shuffled_stack};

const CHOICES: [&str; 8] = [
    "--heuristic auto --algorithm astar",
    "--heuristic auto --algorithm idastar",
    "--heuristic manhattan --algorithm astar",
    "--heuristic manhattan --algorithm idastar",
    "--heuristic linear-conflict --algorithm idastar",
    "--heuristic pattern-db --algorithm astar",
    "--algorithm bidirectional",
    "--heuristic zero --algorithm astar",
];

/// A gallery file without what tells how to search, or what to expect.
pub fn bare(bench: &Bench, name: &str) -> PathBuf {
    let text = std::fs::read_to_string(Path::new("puzzles").join(name)).unwrap();
    let mut file: toml::Table = text.parse().unwrap();
    file.retain(|key, _| !["heuristics", "search", "tests"].contains(&key));
    bench.file(name, &file.to_string())
}

/// On all cores and with no cache.
pub fn unaided(program: impl AsRef<Path>, puzzle: &Path, options: &str) -> Command {
    let mut command = Command::new(program.as_ref());
    command
        .arg(puzzle)
        .args(["--no-cache", "--print", "cost"])
        .args(shlex::split(options).unwrap());
    command
}

pub fn run(bench: &Bench) -> Option<()> {
    let level = |number| {
        Some(format!("{} --instance {number}", input(&bench.data("sokoban/microban.xsb")?)))
    };
    let mut random = fastrand::Rng::with_seed(1);
    let minutes = Vec::from_iter((0..19).map(|_| random.u32(1..=60)));
    let mut row =
        |from| Vec::from_iter((0..24).map(|to| if from == to { 0 } else { random.u32(1..100) }));
    let miles = Vec::from_iter((0..24).map(&mut row));
    let cases = [
        ("BBWWE, 10 of each colour", "bbwwe.toml", format!("--start {}", bbwwe_row(10))),
        ("Bridge, 19 people", "bridge.toml", format!("--set 'minutes={minutes:?}'")),
        (
            "24 burnt pancakes",
            "burnt-pancakes.toml",
            "--start='-16 -8 -1 -13 -15 4 5 20 18 21 14 -17 22 11 -19 24 -7 -9 -10 -6 -12 -23 3 -2'".into(),
        ),
        ("15-puzzle, Korf 88", "fifteen.toml", input(&bench.korf([88])?)),
        ("Hanoi, 13 discs on 4 pegs", "hanoi.toml", "--set discs=13 --set pegs=4".into()),
        ("40 pancakes", "pancakes.toml", format!("--start '{}'", shuffled_stack(40, 1))),
        ("English peg solitaire", "pegs-english.toml", String::new()),
        ("20 queens", "queens.toml", "--set n=20".into()),
        (
            "Cube, 13 turns",
            "rubiks-cube.toml",
            format!("--scramble \"{}\"", crate::hard::SCRAMBLES[0]),
        ),
        ("Salesman, 24 cities", "salesman.toml", format!("--set 'miles={miles:?}'")),
        ("Sokoban by moves, Microban 143", "sokoban.toml", level(143)?),
        ("Sokoban by pushes, Microban 123", "sokoban-pushes.toml", level(123)?),
    ];
    for (name, file, instance) in cases {
        let (puzzle, ours) = (bare(bench, file), Path::new(env!("CARGO_BIN_EXE_solve")));
        let default = Run::of(&mut unaided(ours, &puzzle, &format!("{instance} --time-limit 30s")));
        assert!(default.costs() != [-1.0], "{name} was not solved");
        // A rival is stopped once it cannot be the fastest.
        let rival = |program: &Path, options: &str, seconds: f64| {
            let options = format!("{instance} {options} --time-limit {}ms", (seconds * 1e3).ceil());
            let run =
                Run::unless_refused(unaided(program, &puzzle, &options).stderr(Stdio::null()))?;
            (run.costs() != [-1.0]).then(|| run.agreeing_with(&default.costs()))
        };
        let (mut best, mut choice) = (default.clone(), "none is faster");
        for options in CHOICES {
            if let Some(run) =
                rival(ours, options, best.seconds).filter(|it| it.seconds < best.seconds)
            {
                (best, choice) = (run, options);
            }
        }
        let ratio = |[ours, theirs]: &[Run; 2]| ours.seconds / theirs.seconds;
        report(
            &format!("{name}: time over the best choice's ({choice})"),
            AtMost(2.0),
            &[[default.clone(), best]],
            ratio,
        );
        if let Some(earlier) =
            bench.args.earlier.as_ref().and_then(|it| rival(it, "", default.seconds))
        {
            report(
                "The same over an earlier build's default, which finished in that time",
                AtMost(1.3),
                &[[default, earlier]],
                ratio,
            );
        }
    }
    Some(())
}
