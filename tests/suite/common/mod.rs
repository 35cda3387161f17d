//! Ways to run the program and the library.

pub mod editor;
pub mod ranks;

use std::io::Write;
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::sync::{Arc, Once};

use puzzle_solve::{Backend, Error, Options, Outcome, Puzzle};
use signal_hook::consts::SIGINT;

thread_local! {
    /// Each test has a thread, and so a cache, of its own.
    static CACHE: tempfile::TempDir = tempfile::tempdir().unwrap();
}

pub struct Run {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Run {
    pub fn json(&self) -> serde_json::Value {
        serde_json::from_str(&self.stdout)
            .unwrap_or_else(|_| panic!("{}{}", self.stdout, self.stderr))
    }
}

/// The program with these arguments, quoted as for a shell.
pub fn command(arguments: &str) -> Command {
    // A child inherits an ignored signal, as under a script's `&`, but not a handled one.
    static HEED_CTRL_C: Once = Once::new();
    HEED_CTRL_C.call_once(|| {
        signal_hook::flag::register_conditional_default(SIGINT, Arc::new(true.into())).unwrap();
    });
    let mut command = Command::new(env!("CARGO_BIN_EXE_solve"));
    command.args(shlex::split(arguments).unwrap()).env_remove("CLICOLOR_FORCE");
    CACHE.with(|folder| command.env("SOLVE_CACHE_DIR", folder.path()));
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    command
}

pub fn run_with_input(arguments: &str, input: impl AsRef<[u8]>) -> Run {
    let mut child = command(arguments).spawn().unwrap();
    let _may_not_be_read = child.stdin.take().unwrap().write_all(input.as_ref());
    let output = child.wait_with_output().unwrap();
    let [stdout, stderr] =
        [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    Run { code: output.status.code().unwrap(), stdout, stderr }
}

pub fn run(arguments: &str) -> Run {
    run_with_input(arguments, "")
}

/// The puzzle files in a folder.
pub fn puzzle_files(folder: &str) -> Vec<PathBuf> {
    let paths = std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let mut files: Vec<_> = paths
        .filter(|path| path.extension().is_some_and(|it| it == "toml" || it == "ron"))
        .collect();
    files.sort();
    assert!(!files.is_empty());
    files
}

/// Solves on every back end, which must all agree, and gives the native outcome.
pub fn solve_with(puzzle: &Puzzle, options: &Options) -> Result<Outcome, Error> {
    let backends = [Backend::Native, Backend::Portable, Backend::Interpreter];
    let [native, portable, interpreted] = backends.map(|backend| {
        let mut options = options.clone();
        options.backend = backend;
        puzzle.solve(&options).inspect(|outcome| assert_eq!(outcome.backend, backend))
    });
    let summary = |result: &Result<Outcome, Error>| match result {
        Ok(Outcome { status, cost, optimal, steps, stats, .. }) => {
            let counts = (stats.expanded, stats.generated, stats.distinct, stats.reopened);
            format!("{status:?} {cost:?} {optimal:?} {counts:?} {steps:?}")
        }
        Err(error) => error.to_string(),
    };
    assert_eq!(summary(&native), summary(&interpreted));
    assert_eq!(summary(&portable), summary(&interpreted));
    native
}

pub fn solve(toml: &str) -> Result<Outcome, Error> {
    solve_with(&Puzzle::from_toml("test.toml", toml)?, &Options::default())
}

/// The cost as it prints, or `unsolvable`.
pub fn answer(outcome: &Outcome) -> String {
    outcome.field("cost").unwrap().replace("-1", "unsolvable")
}

pub fn code_of(error: &Error) -> String {
    miette::Diagnostic::code(error).unwrap().to_string()
}

/// Each case is a shipped puzzle, its data, and the costs or else `refused: ` and a part of the error.
pub fn check(cases: &[(&str, &str, &str)]) {
    check_printed("--print cost", cases);
}

/// The same with other `options`. A refusal must lead with the data.
pub fn check_printed(options: &str, cases: &[(&str, &str, &str)]) {
    let wrong = cases.iter().filter_map(|(puzzle, data, wanted)| {
        let run = run_with_input(&format!("puzzles/{puzzle}.toml --input - {options}"), data);
        let found = run.stdout.lines().collect::<Vec<_>>().join(" ");
        let place = run.stderr.split_once("─[").map_or("", |it| it.1);
        let is_right = match wanted.strip_prefix("refused: ") {
            Some(cause) => {
                run.code == 2 && run.stderr.contains(cause) && place.starts_with("standard input:")
            }
            None => found == *wanted && (run.code == 2) == wanted.contains('?'),
        };
        (!is_right).then(|| format!("{puzzle}: {wanted}, not {found}\n{data}\n{}", run.stderr))
    });
    let wrong: Vec<_> = wrong.collect();
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}
