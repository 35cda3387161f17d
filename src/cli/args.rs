//! The arguments, and how they turn into a puzzle and options.

use std::num::NonZeroUsize;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};
use std::time::Duration;

use bytesize::ByteSize;
use clap::ValueEnum;
use etcetera::BaseStrategy;
use puzzle_solve::{Algorithm, Backend, Distinct, Error, Options, Puzzle, Reduction};
use serde::{Deserialize, Deserializer, de};

use super::values::{duration, variable};

#[derive(clap::Args)]
pub struct CheckArgs {
    /// Puzzle files
    #[arg(value_name = "FILE", required = true)]
    pub files: Vec<PathBuf>,
    /// Hold each heuristic against the true distances, or have a solver prove it; exit with 1 if one overestimates
    #[arg(long)]
    pub heuristics: bool,
    /// Find the pieces and rules of each level that its cheapest cost does not need; exit with 1 if a piece is idle
    #[arg(long, conflicts_with = "heuristics")]
    pub idle: bool,
    /// Draw the start of the one file; - is standard output
    #[arg(long, value_name = "PATH")]
    pub svg: Option<PathBuf>,
    #[command(flatten)]
    pub instance: InstanceArgs,
    #[command(flatten)]
    pub limits: LimitArgs,
}

#[derive(clap::Args)]
pub struct CompareArgs {
    /// A puzzle file, ending in .toml or .ron, or a PuzzleScript game, ending in .txt
    pub file: PathBuf,
    /// The heuristics to try, separated by commas [default: all that apply]
    #[arg(long, value_name = "NAMES", value_delimiter = ',')]
    pub heuristic: Vec<String>,
    /// The algorithms to try, separated by commas [default: astar]
    #[arg(long, value_name = "NAMES", value_delimiter = ',', value_parser = algorithm)]
    pub algorithm: Vec<Algorithm>,
    /// Run the default search with every reduction, and then without each of these [default: those that it used]
    #[arg(long, value_name = "NAMES", num_args = 0..=1, require_equals = true, value_delimiter = ',', value_parser = reductions)]
    pub reductions: Option<Vec<&'static [Reduction]>>,
    /// Read instances as the file's [input] says; - is standard input
    #[arg(long, value_name = "PATH")]
    pub input: Option<PathBuf>,
    /// Print one JSON object for each row
    #[arg(long)]
    pub json: bool,
    /// Print the table as CSV
    #[arg(long, conflicts_with = "json")]
    pub csv: bool,
    /// Write the table and its charts as a page; - is standard output
    #[arg(long, value_name = "PATH")]
    pub html: Option<PathBuf>,
    #[command(flatten)]
    pub instance: InstanceArgs,
    #[command(flatten)]
    pub tuning: TuningArgs,
    #[command(flatten)]
    pub limits: LimitArgs,
}

#[derive(clap::Args)]
pub struct SolveArgs {
    /// A puzzle file, ending in .toml or .ron, or a PuzzleScript game, ending in .txt
    #[arg(value_name = "FILE", required = true)]
    pub file: Option<PathBuf>,
    #[command(flatten)]
    pub instance: InstanceArgs,
    /// Read instances as the file's [input] says; - is standard input
    #[arg(long, value_name = "PATH", help_heading = "Instance")]
    pub input: Option<PathBuf>,
    #[command(flatten)]
    pub question: QuestionArgs,
    /// Say what was found in the rules, what was tried, and what that saved
    #[arg(long, conflicts_with_all = ["print", "csv"], help_heading = "Output")]
    pub explain: bool,
    /// Print one JSON object for each instance, each on one line
    #[arg(long, help_heading = "Output")]
    pub json: bool,
    /// Print a table as CSV, with a row for each instance
    #[arg(long, conflicts_with_all = ["json", "print"], help_heading = "Output")]
    pub csv: bool,

    /// Print one line for each instance: cost, length or a [report] name (-1 if unsolvable, ? if stopped)
    #[arg(long, value_name = "FIELD", conflicts_with = "json", help_heading = "Output")]
    pub print: Option<String>,
    #[command(flatten)]
    pub views: super::views::ViewArgs,
    #[command(flatten)]
    pub cluster: super::cluster::ClusterArgs,
}

/// What is asked of the search. Python's keywords are read into the same fields.
#[derive(clap::Args, Default, Deserialize)]
#[serde(default)]
#[command(about = None, long_about = None)]
pub struct QuestionArgs {
    /// One of the file's heuristics, or auto, zero, misplaced, manhattan, linear-conflict or pattern-db
    #[arg(long, value_name = "NAME", help_heading = "Search")]
    heuristic: Option<String>,
    /// astar, idastar, dijkstra, bfs, dfs, greedy, weighted, anytime, branch-and-bound, beam or bidirectional
    #[arg(long, value_name = "NAME", value_parser = algorithm, help_heading = "Search")]
    #[serde(deserialize_with = "algorithm_keyword")]
    algorithm: Option<Algorithm>,
    #[command(flatten)]
    #[serde(flatten)]
    tuning: TuningArgs,
    #[command(flatten)]
    #[serde(flatten)]
    limits: LimitArgs,
    /// Take any good solution, and better it until a limit [default: 5s]
    #[arg(long, help_heading = "Search")]
    quick: bool,
    /// First try to prove that the file's own heuristic never overestimates
    #[arg(long, help_heading = "Search")]
    prove: bool,
    /// At the memory limit, go on as idastar from the bound reached
    #[arg(long, help_heading = "Search")]
    fallback: bool,
    /// What not to choose: symmetry, elimination, heuristics, depth-first, move-pruning, both-ends, exact-cover, pieces, landmarks, folding, dives, dead-ends, stuck, pivots, forced-moves, stubborn-sets, dominance, operator-counting, tours, integer-program, nearest-goal, last-move, bookkeeping or all
    #[arg(long, value_name = "NAMES", value_delimiter = ',', value_parser = reductions, help_heading = "Search")]
    #[serde(deserialize_with = "reductions_keyword")]
    without: Vec<&'static [Reduction]>,
    /// Count the cheapest solutions
    #[arg(long, help_heading = "Output")]
    pub count: bool,
    /// Count the cheapest solutions, and list the first 10,000
    #[arg(long, help_heading = "Output")]
    pub all: bool,
    /// Say whether there is just one cheapest solution; if not, show a second and exit with 1
    #[arg(long, help_heading = "Output")]
    pub unique: bool,
    /// Show what reactions do after each move, every instance of a batch, and the reasoning for a fill-in puzzle
    #[arg(long, conflicts_with_all = ["print", "csv"], help_heading = "Output")]
    pub steps: bool,
    /// Show the cells on which all answers of a fill-in puzzle agree
    #[arg(long, help_heading = "Output")]
    pub certain: bool,
    /// Grade a fill-in puzzle as easy, medium or hard
    #[arg(long, help_heading = "Output")]
    grade: bool,
    /// Count solutions that differ in: order, moves (in any order) or ends [default: order, or moves with --unique]
    #[arg(long, value_name = "WHAT", value_parser = distinct, help_heading = "Output")]
    #[serde(deserialize_with = "distinct_keyword")]
    distinct: Option<Distinct>,
    #[command(flatten)]
    #[serde(flatten)]
    pub checkpoint: super::checkpoint::CheckpointArgs,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Instance")]
pub struct InstanceArgs {
    /// Replace the main board; @PATH reads it from a file
    #[arg(long, value_name = "BOARD", allow_hyphen_values = true)]
    start: Option<String>,
    /// Replace the whole goal by this board for the main variable; @PATH reads it from a file
    #[arg(long, value_name = "BOARD", allow_hyphen_values = true)]
    goal: Option<String>,
    /// Replace a param or a variable's start by a number, a boolean, a board or an array; @PATH reads it from a file
    #[arg(long, value_name = "NAME=VALUE", value_parser = assignment)]
    set: Vec<(String, String)>,
    /// Start from the goal after these moves, as in "R U2 F'"
    #[arg(long, value_name = "MOVES", conflicts_with = "start", allow_hyphen_values = true)]
    scramble: Option<String>,
    /// Which of the file's levels or of the instances of --input to take, counted from 1, as in 3,7-9
    #[arg(long = "instance", value_name = "NUMBERS", value_delimiter = ',', value_parser = numbers)]
    selection: Vec<RangeInclusive<usize>>,
}

#[derive(clap::Args, Default, Deserialize)]
#[serde(default)]
#[command(next_help_heading = "Search")]
pub struct TuningArgs {
    /// How many times weighted and anytime count the estimate [default: 1.5]
    #[arg(long, value_name = "W")]
    pub weight: Option<f64>,
    /// The states that beam keeps at each depth [default: 1000]
    #[arg(long, value_name = "N", value_parser = count)]
    pub width: Option<u64>,
}

#[derive(clap::Args, Default, Deserialize)]
#[serde(default)]
#[command(next_help_heading = "Search")]
pub struct LimitArgs {
    /// Stop each instance's search after this long, as in 500ms, 10s or 1h30m
    #[arg(long, value_name = "TIME", value_parser = duration)]
    #[serde(deserialize_with = "duration_keyword")]
    time_limit: Option<Duration>,
    /// Stop when the search holds this much: 2GiB is 2^31 bytes, 2G is 2 billion [default: most of what is available]
    #[arg(long, value_name = "SIZE")]
    memory_limit: Option<ByteSize>,
    /// Stop after expanding this many states
    #[arg(long, value_name = "N", value_parser = count)]
    node_limit: Option<u64>,
    /// What runs the rules; all give the same answers
    #[arg(long, value_enum, default_value_t = BackendName::Auto, ignore_case = true)]
    #[serde(deserialize_with = "backend_keyword")]
    backend: BackendName,
    /// How many threads may work [default: one for each core]
    #[arg(long, value_name = "N")]
    threads: Option<NonZeroUsize>,
    /// The most memory for pattern databases [default: 1GiB, or more for permutation puzzles]
    #[arg(long, value_name = "SIZE", help_heading = "Tables")]
    table_memory: Option<ByteSize>,
    /// Where pattern databases are kept between runs [default: $SOLVE_CACHE_DIR, or `solve` in your cache folder]
    #[arg(long, value_name = "DIR", help_heading = "Tables")]
    cache_dir: Option<PathBuf>,
    /// Neither read nor write the cache
    #[arg(long, help_heading = "Tables")]
    no_cache: bool,
}

#[derive(Clone, Copy, Default, ValueEnum)]
enum BackendName {
    #[default]
    Auto,
    Native,
    Portable,
    Interpreter,
}

fn assignment(text: &str) -> Result<(String, String), &'static str> {
    let (name, value) = text.split_once('=').ok_or("write NAME=VALUE, as in `--set discs=6`")?;
    Ok((name.to_owned(), value.to_owned()))
}

/// `7`, `7-9`, or `7-` for all from there on.
fn numbers(text: &str) -> Result<RangeInclusive<usize>, &'static str> {
    let (first, last) = text.split_once('-').unwrap_or((text, text));
    let last = if last.trim().is_empty() { Ok(usize::MAX) } else { last.trim().parse() };
    match (first.trim().parse(), last) {
        (Ok(first @ 1..), Ok(last)) if first <= last => Ok(first..=last),
        _ => Err("write numbers from 1 up, or rising ranges, as in `3,7-9`"),
    }
}

fn algorithm(name: &str) -> Result<Algorithm, String> {
    let names: Vec<_> = Algorithm::ALL.iter().map(|algorithm| algorithm.name()).collect();
    Algorithm::named(name).ok_or_else(|| format!("the algorithms are {}", names.join(", ")))
}

fn distinct(name: &str) -> Result<Distinct, &'static str> {
    let named = Distinct::ALL.iter().find(|it| it.name().eq_ignore_ascii_case(name.trim()));
    named.copied().ok_or("solutions may differ in `order`, `moves` or `ends`")
}

fn reductions(name: &str) -> Result<&'static [Reduction], String> {
    let is_named = |it: &&[Reduction]| it[0].name().eq_ignore_ascii_case(name.trim());
    let all = name.trim().eq_ignore_ascii_case("all").then_some(Reduction::ALL);
    let names: Vec<_> = Reduction::ALL.iter().map(|it| it.name()).collect();
    Reduction::ALL
        .chunks(1)
        .find(is_named)
        .or(all)
        .ok_or_else(|| format!("the names are {} and all", names.join(", ")))
}

fn count(text: &str) -> Result<u64, std::num::ParseIntError> {
    text.replace(['_', ','], "").parse()
}

/// Reads a keyword's text as the flag's is read.
fn parsed<'de, D: Deserializer<'de>, T, E: std::fmt::Display>(
    from: D,
    parse: impl Fn(&str) -> Result<T, E>,
) -> Result<T, D::Error> {
    parse(&String::deserialize(from)?).map_err(de::Error::custom)
}

fn algorithm_keyword<'de, D: Deserializer<'de>>(from: D) -> Result<Option<Algorithm>, D::Error> {
    parsed(from, algorithm).map(Some)
}

fn distinct_keyword<'de, D: Deserializer<'de>>(from: D) -> Result<Option<Distinct>, D::Error> {
    parsed(from, distinct).map(Some)
}

fn duration_keyword<'de, D: Deserializer<'de>>(from: D) -> Result<Option<Duration>, D::Error> {
    parsed(from, duration).map(Some)
}

fn backend_keyword<'de, D: Deserializer<'de>>(from: D) -> Result<BackendName, D::Error> {
    parsed(from, |name| {
        BackendName::from_str(name, true)
            .or(Err("the back ends are auto, native, portable and interpreter"))
    })
}

fn reductions_keyword<'de, D: Deserializer<'de>>(
    from: D,
) -> Result<Vec<&'static [Reduction]>, D::Error> {
    parsed(from, |names| names.split(',').filter(|it| !it.is_empty()).map(reductions).collect())
}

impl InstanceArgs {
    /// The files that `@PATH` names.
    pub fn files(&self) -> impl Iterator<Item = PathBuf> {
        let values = self.set.iter().map(|(_, value)| value).chain(&self.start).chain(&self.goal);
        values.filter_map(|value| Some(value.strip_prefix('@')?.into()))
    }

    pub fn load(&self, file: &Path) -> Result<Puzzle, Error> {
        let mut puzzle = Puzzle::load(file)?;
        for (name, value) in &self.set {
            match value.strip_prefix('@').filter(|path| !path.is_empty()) {
                Some(path) => puzzle.set_from_file(name, path)?,
                None => puzzle.set(name, value),
            };
        }
        // A board may begin with `@`, as a Sokoban player does, so only an existing file counts.
        let existing =
            |board: &str| board.strip_prefix('@').map(PathBuf::from).filter(|path| path.is_file());
        if let Some(board) = &self.start {
            match existing(board) {
                Some(path) => puzzle.set_start_from_file(path)?,
                None => puzzle.set_start(board),
            };
        }
        if let Some(board) = &self.goal {
            match existing(board) {
                Some(path) => puzzle.set_goal_from_file(path)?,
                None => puzzle.set_goal(board),
            };
        }
        if let Some(moves) = &self.scramble {
            puzzle.set_scramble(moves);
        }
        self.selection.iter().for_each(|numbers| _ = puzzle.select(numbers.clone()));
        Ok(puzzle)
    }
}

impl SolveArgs {
    pub fn options(&self) -> Options {
        let mut options = self.question.options();
        options.record = self.views.record();
        options
    }
}

impl QuestionArgs {
    pub fn options(&self) -> Options {
        const MOST_LISTED: usize = 10_000;
        let mut options = self.limits.options();
        (options.heuristic, options.algorithm) = (self.heuristic.clone(), self.algorithm);
        (options.weight, options.width) = (self.tuning.weight, self.tuning.width);
        (options.fallback, options.without) = (self.fallback, self.without.concat());
        (options.quick, options.prove) = (self.quick, self.prove);
        options.checkpoint = self.checkpoint.checkpoint();
        (options.count, options.list) = (self.count, self.all.then_some(MOST_LISTED));
        (options.unique, options.distinct) = (self.unique, self.distinct);
        (options.certain, options.steps, options.grade) = (self.certain, self.steps, self.grade);
        options
    }

    /// The fields that a result gains from the questions that are asked.
    pub fn answers(&self) -> impl Iterator<Item = &'static str> + use<> {
        let counts = self.count || self.all || (self.distinct.is_some() && !self.unique);
        let asked = [
            ("solutions", counts),
            ("unique", self.unique),
            ("certain", self.certain),
            ("grade", self.grade),
        ];
        asked.into_iter().filter(|it| it.1).map(|it| it.0)
    }
}

impl LimitArgs {
    pub fn options(&self) -> Options {
        let mut options = Options::default();
        options.backend = match self.backend {
            BackendName::Auto => Backend::Auto,
            BackendName::Portable => Backend::Portable,
            BackendName::Native => Backend::Native,
            BackendName::Interpreter => Backend::Interpreter,
        };
        options.limits.time = self.time_limit;
        options.limits.memory = self.memory_limit.map(|size| size.as_u64());
        options.limits.nodes = self.node_limit;
        (options.threads, options.table_memory) =
            (self.threads, self.table_memory.map(|size| size.as_u64()));
        let named = || variable("SOLVE_CACHE_DIR").map(PathBuf::from);
        let usual = || Some(etcetera::choose_base_strategy().ok()?.cache_dir().join("solve"));
        options.cache =
            self.cache_dir.clone().or_else(named).or_else(usual).filter(|_| !self.no_cache);
        options
    }
}
