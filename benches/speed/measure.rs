//! Runs programs, and prints a row of the table.

use std::fs::File;
use std::io::{Read, Seek};
use std::path::Path;
use std::process::Command;
use std::time::Instant;

use bytesize::ByteSize;
use serde_json::Value;
use wait4::Wait4;

/// A finished program: the JSON on each line of its output, its seconds from start to exit, and its peak memory.
#[derive(Default, Clone)]
pub struct Run {
    pub lines: Vec<Value>,
    pub seconds: f64,
    pub resident_bytes: u64,
}

pub enum Target {
    /// The figure is only reported.
    None,
    AtMost(f64),
    AtLeast(f64),
}

impl Run {
    pub fn of(command: &mut Command) -> Run {
        Run::unless_refused(command).unwrap_or_else(|| panic!("{command:?} was refused"))
    }

    /// `None` for options that do not suit the puzzle.
    pub fn unless_refused(command: &mut Command) -> Option<Run> {
        let (mut output, began) = (tempfile::tempfile().unwrap(), Instant::now());
        let ended = command.stdout(output.try_clone().unwrap()).spawn().unwrap().wait4().unwrap();
        let (seconds, mut text) = (began.elapsed().as_secs_f64(), String::new());
        (ended.status.code() != Some(2)).then_some(())?;
        assert!(matches!(ended.status.code(), Some(0 | 1 | 3)), "{command:?}: {}", ended.status);
        output.rewind().and_then(|()| output.read_to_string(&mut text)).unwrap();
        let lines =
            text.lines().map(|line| serde_json::from_str(line).unwrap_or(Value::Null)).collect();
        Some(Run { lines, seconds, resident_bytes: ended.rusage.maxrss })
    }

    pub fn column(&self, pointer: &str) -> Vec<f64> {
        self.lines
            .iter()
            .map(|line| line.pointer(pointer).and_then(Value::as_f64).unwrap_or(-1.0))
            .collect()
    }

    pub fn total(&self, pointer: &str) -> f64 {
        self.column(pointer).iter().sum()
    }

    /// From lines that are a cost, or that have one. It is -1 without a solution.
    pub fn costs(&self) -> Vec<f64> {
        self.column(if self.lines.first().is_some_and(Value::is_object) { "/cost" } else { "" })
    }

    /// Peers round a fractional cost in their own ways.
    #[track_caller]
    pub fn agreeing_with(self, costs: &[f64]) -> Run {
        let own = self.costs();
        let is_same = |(a, b): (&f64, &f64)| (a - b).abs() <= 2e-5 * a.abs();
        assert!(
            own.len() == costs.len() && own.iter().zip(costs).all(is_same),
            "{own:?} against {costs:?}"
        );
        self
    }
}

/// `solve` on one thread and with no cache, unless the `options` say otherwise.
pub fn solve(puzzle: impl AsRef<Path>, options: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_solve"));
    command.arg(Path::new("puzzles").join(puzzle)).args(["--threads", "1"]);
    command
        .args((!options.contains("--cache-dir")).then_some("--no-cache"))
        .args(shlex::split(options).unwrap());
    command
}

/// The option that reads this file.
pub fn input(path: &Path) -> String {
    format!("--input {}", shlex::try_quote(&path.display().to_string()).unwrap())
}

pub fn reading<'a>(command: &'a mut Command, path: &Path) -> &'a mut Command {
    command.stdin(File::open(path).unwrap())
}

/// Each sample is made from one run of ours and, if there is a peer, the run of it that came next.
pub fn report<const N: usize>(
    name: &str,
    target: Target,
    runs: &[[Run; N]],
    figure: impl Fn(&[Run; N]) -> f64,
) {
    let mut samples: Vec<_> = runs.iter().map(|runs| (figure(runs), runs)).collect();
    samples.sort_by(|a, b| a.0.total_cmp(&b.0));
    let (least, (median, typical), most) =
        (samples[0].0, samples[samples.len() / 2], samples[samples.len() - 1].0);
    let (target, is_met) = match target {
        Target::None => (String::new(), None),
        Target::AtMost(limit) => (format!("≤ {limit}"), Some(median <= limit)),
        Target::AtLeast(limit) => (format!("≥ {limit}"), Some(median >= limit)),
    };
    let range =
        if samples.len() > 1 { format!("{least:.2} to {most:.2}") } else { "one run".to_owned() };
    let [ours, peer] = [0, 1].map(|side| {
        typical.get(side).map_or(String::new(), |run| {
            format!("{:.2} s, {}", run.seconds, ByteSize(run.resident_bytes))
        })
    });
    println!(
        "| {name} | {median:.2} | {range} | {target} | {} | {ours} | {peer} |",
        is_met.map_or("", |it| if it { "yes" } else { "**no**" })
    );
}

/// How many times faster ours is.
pub fn speed_up([ours, peer]: &[Run; 2]) -> f64 {
    peer.seconds / ours.seconds
}
