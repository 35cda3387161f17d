//! Hard puzzles with no options, on all cores. Each is run once.

use std::path::Path;
use std::process::Command;
use std::time::Instant;

use crate::Bench;
use crate::measure::Target::{AtLeast, AtMost};
use crate::measure::{Run, Target, input, reading, report, speed_up};
use crate::regret::bare;
use crate::workloads::{bbwwe_row, shuffled_stack};

/// No fewer turns solve any of these.
pub const SCRAMBLES: [&str; 3] = [
    "R U2 F' L D B2 R' F U' L2 D' B R2",
    "F2 D' L U B' R2 D F' L2 U' R B D2",
    "U' B L2 F R' D2 B' U L' F2 D R U2",
];

const CUBE_AS_PIECES: &str = "../benches/puzzles/cube-pieces.toml";

/// With a cache that is empty at first.
pub struct Solver(tempfile::TempDir);

impl Solver {
    pub fn new() -> Solver {
        Solver(tempfile::tempdir().unwrap())
    }

    pub fn run(&self, puzzle: impl AsRef<Path>, options: &str) -> Run {
        let mut command = Command::new(env!("CARGO_BIN_EXE_solve"));
        command
            .arg(Path::new("puzzles").join(puzzle))
            .arg("--json")
            .arg("--cache-dir")
            .arg(self.0.path());
        Run::of(command.args(shlex::split(options).unwrap()))
    }

    fn cube(&self, scramble: &str, options: &str) -> Run {
        self.run("rubiks-cube.toml", &format!("--scramble \"{scramble}\" {options}"))
    }
}

/// The rows of a table of instances, less its header.
fn rows(bench: &Bench, name: &str) -> Option<Vec<Vec<String>>> {
    let text = std::fs::read_to_string(bench.data(name)?).unwrap();
    let rows = text.lines().filter(|line| line.starts_with(|it: char| it.is_ascii_digit()));
    Some(rows.map(|line| line.split('\t').map(str::to_owned).collect()).collect())
}

fn seconds(name: &str, most: f64, runs: impl IntoIterator<Item = Run>) {
    let runs: Vec<_> = runs.into_iter().map(|run| [run]).collect();
    report(&format!("{name}: seconds"), AtMost(most), &runs, |[run]| run.seconds);
}

pub fn figure(name: &str, target: Target, run: &Run, figure: f64) {
    report(name, target, &[[run.clone()]], |_| figure);
}

pub fn solved(run: &Run) -> f64 {
    run.lines.iter().filter(|it| it["status"] == "solved").count() as f64
}

#[track_caller]
fn proved(run: Run) -> Run {
    assert!(run.lines.iter().all(|it| it["status"] == "solved" && it["optimal"] == "proved"));
    run
}

pub fn assorted(bench: &Bench) -> Option<()> {
    let ring = (0..16).map(|it| it.to_string()).collect::<Vec<_>>().join(" ");
    let topspin = format!(
        "state.ring.start = '{}'\ngoal.when = 'ring == range(1, 17)'\n\
         moves = [{{ cycles = '({ring})', inverse = true }}, {{ cycles = '(0 3)(1 2)' }}]",
        shuffled_stack(16, 1)
    );
    let start = |board: &str| format!("--start '{board}'");
    let cases = [
        ("English peg solitaire", bare(bench, "pegs-english.toml"), String::new()),
        (
            "Lights Out, 7 by 7, all on",
            bare(bench, "lights-out.toml"),
            start(&["1111111"; 7].join("/")),
        ),
        ("TopSpin, 16 tokens", bench.file("topspin.toml", &topspin), String::new()),
        ("17 pancakes", bare(bench, "pancakes.toml"), start(&shuffled_stack(17, 1))),
        (
            "12 burnt pancakes",
            bare(bench, "burnt-pancakes.toml"),
            start("12 3 -9 -11 6 1 -10 8 7 -2 -5 4"),
        ),
        ("Water sort, 12 colours", "../tests/data/water-sort-12.toml".into(), String::new()),
    ];
    for (name, puzzle, options) in cases {
        seconds(name, 60.0, [proved(Solver::new().run(puzzle, &options))]);
    }
    let hanoi = Solver::new().run(bare(bench, "hanoi.toml"), "--set discs=16 --set pegs=4");
    seconds("Hanoi, 16 discs on 4 pegs", 10.0, [proved(hanoi).agreeing_with(&[161.0])]);
    Some(())
}

pub fn cube(bench: &Bench) -> Option<()> {
    let cold = SCRAMBLES.map(|it| proved(Solver::new().cube(it, "")).agreeing_with(&[13.0]));
    seconds("13 turns, empty cache", 120.0, cold.clone());
    let peer =
        |it| twips(bench, "examples/kociemba_multiphase/3x3x3-centerless", "U,L,F,R,B,D", it);
    let runs = cold.into_iter().zip(SCRAMBLES).map(|(ours, it)| Some([ours, peer(it)?]));
    let runs = runs.collect::<Option<Vec<_>>>()?;
    report("The same: times faster than `twips`", AtLeast(1.0), &runs, speed_up);
    Some(())
}

/// Its one line is the length of its solution.
fn twips(bench: &Bench, definition: &str, moves: &str, scramble: &str) -> Option<Run> {
    let [program, checkout] = [0, 1].map(|at| bench.args.twips.get(at).cloned());
    let mut command = Command::new(Bench::given(program, "--twips")?);
    command.arg("search").arg(checkout?.join(format!("src/lib/{definition}.kpuzzle.json")));
    command.args(["--generator-moves", moves, "--min-num-solutions", "1"]);
    let (began, output) = (Instant::now(), command.args(["--scramble-alg", scramble]).output());
    let (seconds, text) = (began.elapsed().as_secs_f64(), output.unwrap().stdout);
    let text = String::from_utf8(text).unwrap();
    let (solution, _) = text.lines().find_map(|it| it.split_once("// solution")).unwrap();
    Some(Run { lines: vec![solution.split_whitespace().count().into()], seconds, ..Run::default() })
}

/// Five scrambles of each, of which no two turns in a row are of one face.
pub fn twisty(bench: &Bench) -> Option<()> {
    let definitions = "scramble/puzzles/definitions";
    let skewb = format!("{definitions}/other_wca/skewb-fixed-corner-with-co-tweaks");
    let pyraminx = format!("{definitions}/pyraminx/pyraminx");
    let cube = "examples/kociemba_multiphase/3x3x3-centerless";
    let three_faces =
        include_str!("../puzzles/cube-pieces.toml").replace("f in range(6)", "f in range(3)");
    let cases = [
        ("2x2x2 cube", "cube.toml".into(), "../../samples/2x2x2/2x2x2", "U,R,F", 30),
        (
            "Pyraminx",
            "../benches/puzzles/pyraminx-pieces.toml".into(),
            &pyraminx,
            "U,L,R,B,u,l,r,b",
            50,
        ),
        ("Skewb", "../benches/puzzles/skewb.toml".into(), &skewb, "U,L,R,B", 30),
        ("Three faces of a cube", bench.file("three.toml", &three_faces), cube, "U,R,F", 17),
    ];
    for (name, puzzle, definition, moves, length) in cases {
        let (mut random, faces) = (fastrand::Rng::with_seed(0), Vec::from_iter(moves.split(',')));
        let pair = |_| {
            let (mut face, mut turns) = (0, Vec::new());
            for _ in 0..length {
                face = (face + random.usize(1..faces.len())) % faces.len();
                turns.push(format!("{}{}", faces[face], ["", "'"][random.usize(..2)]));
            }
            let scramble = turns.join(" ");
            let ours = proved(Solver::new().run(&puzzle, &format!("--scramble \"{scramble}\"")));
            let peer = twips(bench, definition, moves, &scramble)?;
            Some([ours.agreeing_with(&peer.costs()), peer])
        };
        let runs = (0..5).map(pair).collect::<Option<Vec<_>>>()?;
        report(&format!("{name}: times faster than `twips`"), AtLeast(1.0), &runs, speed_up);
    }
    Some(())
}

/// The first position of 18 turns earns the largest tables, and the others find them in the cache.
pub fn deep_cube(bench: &Bench) -> Option<()> {
    let positions = rows(bench, "cube/nissy125.tsv")?;
    let at = |depth: &'static str| positions.iter().filter(move |row| row[2] == depth);
    let wordings = [("Stickers", "rubiks-cube.toml"), ("Pieces", CUBE_AS_PIECES)];
    for (wording, puzzle) in wordings {
        let solver = Solver::new();
        let deep = |row: &Vec<String>| {
            let run = solver.run(puzzle, &format!("--scramble \"{}\"", row[1]));
            proved(run).agreeing_with(&[row[2].parse().unwrap()])
        };
        let first = deep(at("18").next()?);
        figure(
            &format!("{wording}, 18 turns, empty cache: s"),
            Target::None,
            &first,
            first.seconds,
        );
        let sixteen = Vec::from_iter(at("16").take(5).map(|row| [deep(row)]));
        report(
            &format!("{wording}, five of 16 turns: seconds"),
            AtMost(120.0),
            &sixteen,
            |[run]| run.seconds,
        );
        // Korf's hand-made tables generated 3.7 billion.
        report("The same: billions of states generated", AtMost(3.7), &sixteen, |[run]| {
            run.total("/stats/generated") / 1e9
        });
        seconds(&format!("{wording}, nine of 17 turns"), 10.0, at("17").take(9).map(deep));
        seconds(&format!("{wording}, five of 18 turns"), 120.0, at("18").take(5).map(deep));
        if let Some(vcube) = bench.args.vcube.as_ref().filter(|_| puzzle != CUBE_AS_PIECES) {
            let scrambles = String::from_iter(at("17").map(|row| format!("{}\n", row[1])));
            let scrambles = bench.file("scrambles.txt", &scrambles);
            let mut peer = Command::new(vcube);
            peer.current_dir(vcube.parent()?).arg("--coord=112");
            let runs = [
                proved(solver.run(puzzle, &input(&scrambles))),
                Run::of(reading(&mut peer, &scrambles)),
            ];
            report(
                "All 25 of 17 turns in a batch: time over vcube's",
                Target::None,
                &[runs],
                |it| 1.0 / speed_up(it),
            );
        }
    }
    Some(())
}

pub fn bbwwe(_: &Bench) -> Option<()> {
    for puzzle in ["bbwwe.toml", "bbwwe-costs.toml", "bbwwe-long-jumps.toml"] {
        let run = Solver::new().run(puzzle, &format!("--start {}", bbwwe_row(14)));
        seconds(&format!("`{puzzle}`, 14 of each colour"), 60.0, [proved(run)]);
    }
    Some(())
}

pub fn tiles(bench: &Bench) -> Option<()> {
    let (name, numbers) = ("tiles/korf-felner50.tsv", [25, 32, 38, 40]);
    let (all, chosen) = (rows(bench, name)?, numbers.map(|it| it.to_string()).join(","));
    let run = Solver::new()
        .run("twenty-four.toml", &format!("{} --instance {chosen}", input(&bench.data(name)?)));
    let run = proved(run).agreeing_with(&numbers.map(|it: usize| all[it - 1][2].parse().unwrap()));
    seconds("24-puzzle, Korf and Felner's 25, 32, 38 and 40, empty cache", 90.0, [run]);
    Some(())
}

pub fn sokoban(bench: &Bench) -> Option<()> {
    let levels = |name: &str, options: &str| {
        Some(
            Solver::new()
                .run("sokoban-pushes.toml", &format!("{} {options}", input(&bench.data(name)?))),
        )
    };
    let microban = levels("sokoban/microban.xsb", "--time-limit 60s")?;
    figure(
        "Microban: levels solved in a minute each",
        AtLeast(155.0),
        &microban,
        solved(&microban),
    );
    seconds(
        "The first of the standard 90",
        60.0,
        [levels("sokoban/xsokoban.txt", "--instance 1")?.agreeing_with(&[97.0])],
    );
    Some(())
}

pub fn quick(bench: &Bench) -> Option<()> {
    let cubes = rows(bench, "cube/korf10.tsv")?;
    let runs: Vec<_> = cubes.iter().map(|row| [Solver::new().cube(&row[1], "--quick")]).collect();
    assert!(runs.iter().all(|[run]| solved(run) == 1.0));
    report("Korf's 10 cubes, empty cache: turns", AtMost(30.0), &runs, |[run]| run.costs()[0]);
    seconds("The same", 10.0, runs.into_iter().flatten());

    let name = "tiles/korf-felner50.tsv";
    let run =
        Solver::new().run("twenty-four.toml", &format!("{} --quick", input(&bench.data(name)?)));
    assert_eq!(solved(&run), 50.0);
    let excess =
        |(cost, row): (f64, Vec<String>)| 100.0 * (cost / row[2].parse::<f64>().unwrap() - 1.0);
    let excesses: Vec<_> = run.costs().into_iter().zip(rows(bench, name)?).map(excess).collect();
    figure(
        "Fifty 24-puzzles: % over the optimum, at worst",
        AtMost(25.0),
        &run,
        excesses.iter().copied().fold(0.0, f64::max),
    );
    figure("The same, on average", AtMost(25.0), &run, excesses.iter().sum::<f64>() / 50.0);
    Some(())
}
