//! Runs `solve` beside its peers, checks that the costs agree, and holds the figures against the targets.
//!
//! `cargo bench --bench speed -- --baselines DIR --data DIR`. `docs/performance.md` describes the method.

mod back_ends;
mod collections;
mod contest;
mod earlier;
mod editing;
mod fill_in;
mod games;
mod hand_written;
mod hard;
mod heuristics;
mod measure;
mod peers;
mod pencil;
mod planner;
mod puzzlescript;
mod regret;
mod scaling;
mod start_up;
mod tasks;
mod workloads;

use std::path::{Path, PathBuf};

use clap::Parser;

#[derive(Parser)]
struct Args {
    /// The parts to run [default: all]
    #[arg(value_parser = PARTS.map(|part| part.0))]
    parts: Vec<String>,
    /// The folder with fifteen.cpp, easy.txt and medium.txt
    #[arg(long)]
    baselines: Option<PathBuf>,
    /// The folder with cube/, tiles/, sudoku/, target-sudoku/, rush-hour/, sokoban/, movingai/ and puzzlescript/
    #[arg(long)]
    data: Option<PathBuf>,
    /// Fast Downward's fast-downward.py
    #[arg(long, value_name = "PATH")]
    fast_downward: Option<PathBuf>,
    /// The `twips` program, and a checkout of its source, which has its puzzles
    #[arg(long, value_names = ["PATH", "DIR"], num_args = 2)]
    twips: Vec<PathBuf>,
    /// vcube's `vc-optimal`, in a folder where it has made its table 112
    #[arg(long, value_name = "PATH")]
    vcube: Option<PathBuf>,
    /// A checkout of PuzzleScript's own engine
    #[arg(long, value_name = "DIR")]
    puzzlescript: Option<PathBuf>,
    /// An earlier build of `solve`
    #[arg(long, value_name = "PATH")]
    earlier: Option<PathBuf>,
    /// A checkout of the same commit, whose puzzle files the part `earlier` runs
    #[arg(long, value_name = "DIR")]
    earlier_checkout: Option<PathBuf>,
    /// Runs of each measurement. One that takes minutes is run once
    #[arg(long, default_value_t = 5)]
    repeats: usize,
    /// Be one of the peers, on the instances in a file
    #[arg(long, hide = true, num_args = 2)]
    peer: Vec<String>,
    /// Passed by `cargo bench`
    #[arg(long, hide = true)]
    bench: bool,
}

pub struct Bench {
    args: Args,
    scratch: tempfile::TempDir,
}

/// `None` if it lacked something, and has said so.
type Part = fn(&Bench) -> Option<()>;

const PARTS: [(&str, Part); 35] = [
    ("start-up", start_up::run),
    ("editing", editing::run),
    ("cpp", hand_written::run),
    ("pathfinding", workloads::run),
    ("fast-downward", planner::run),
    ("back-ends", back_ends::run),
    ("earlier", earlier::run),
    ("threads", scaling::threads),
    ("growth", scaling::growth),
    ("heuristics", heuristics::against_zero),
    ("korf", heuristics::korf),
    ("regret", regret::run),
    ("hard", hard::assorted),
    ("bbwwe", hard::bbwwe),
    ("cube", hard::cube),
    ("deep-cube", hard::deep_cube),
    ("twisty", hard::twisty),
    ("twenty-four", hard::tiles),
    ("sokoban", hard::sokoban),
    ("sokoban-90", games::standard_levels),
    ("quick", hard::quick),
    ("games", games::cases),
    ("reactions", games::reactions),
    ("wordings", games::wordings),
    ("plain-sokoban", games::plain_sokoban),
    ("puzzlescript-plays", puzzlescript::plays),
    ("puzzlescript-race", puzzlescript::race),
    ("puzzlescript-levels", puzzlescript::levels),
    ("puzzlescript-quick", puzzlescript::quick),
    ("collections", collections::run),
    ("maps", collections::maps),
    ("contest", contest::run),
    ("fill-in", fill_in::run),
    ("pencil", pencil::cases),
    ("setting", pencil::setting),
];

fn main() {
    let args = Args::parse();
    if let [name, path] = &args.peer[..] {
        let run = if name == fill_in::PEER { fill_in::sudoku_by_hand } else { peers::run };
        return run(name, Path::new(path));
    }
    let bench = Bench { args, scratch: tempfile::tempdir().unwrap() };
    let wanted = &bench.args.parts;
    for (name, part) in
        PARTS.iter().filter(|(name, _)| wanted.is_empty() || wanted.iter().any(|it| it == name))
    {
        println!(
            "\n### {name}\n\n| Measure | Median | Range | Target | Met | Ours | Peer |\n|---|--:|--:|--:|---|--:|--:|"
        );
        part(&bench);
    }
}

impl Bench {
    fn given(path: Option<PathBuf>, option: &str) -> Option<PathBuf> {
        let found = path.and_then(|path| path.canonicalize().ok());
        found
            .is_none()
            .then(|| eprintln!("skipped: this needs a file that {option} should lead to"));
        found
    }

    pub fn data(&self, name: &str) -> Option<PathBuf> {
        Bench::given(self.args.data.as_ref().map(|it| it.join(name)), &format!("--data ({name})"))
    }

    pub fn baseline(&self, name: &str) -> Option<PathBuf> {
        Bench::given(
            self.args.baselines.as_ref().map(|it| it.join(name)),
            &format!("--baselines ({name})"),
        )
    }

    /// Writes a scratch file.
    pub fn file(&self, name: &str, text: &str) -> PathBuf {
        let path = self.scratch.path().join(name);
        std::fs::write(&path, text).unwrap();
        path
    }

    pub fn repeat<T>(&self, run: impl FnMut() -> T) -> Vec<T> {
        std::iter::repeat_with(run).take(self.args.repeats.max(1)).collect()
    }

    /// The tiles of these of Korf's instances, a line each.
    pub fn korf(&self, numbers: impl IntoIterator<Item = usize>) -> Option<PathBuf> {
        let all = std::fs::read_to_string(self.data("tiles/korf100.tsv")?).unwrap();
        let tiles: Vec<_> = all.lines().map(|line| line.split('\t').nth(1).unwrap()).collect();
        let numbers: Vec<_> = numbers.into_iter().collect();
        let lines: String =
            numbers.iter().map(|number| format!("{}\n", tiles[number - 1])).collect();
        Some(self.file(&format!("korf-{}-{}.txt", numbers[0], numbers.len()), &lines))
    }
}
