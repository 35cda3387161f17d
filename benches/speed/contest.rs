//! Contest problems from their raw input, beside plain Python with the same models.

use std::path::PathBuf;
use std::process::Command;

use crate::Bench;
use crate::measure::Target::{AtLeast, AtMost};
use crate::measure::{Run, input, reading, report, solve, speed_up};

/// What to call it, its puzzle, and the params that are set, in the order in which the peer takes them.
type Problem = (&'static str, &'static str, &'static [(&'static str, u32)]);

const PROBLEMS: [Problem; 8] = [
    ("Burrow, rooms of four", "burrow", &[]),
    ("Lift, five pairs", "lift", &[]),
    ("Vault, 26 keys on 81 by 81", "vault", &[]),
    ("Cart, runs of 4 to 10 on 141 by 141", "cart", &[("least", 4), ("most", 10)]),
    ("15 valves, one walker", "valves", &[("minutes", 30), ("walkers", 1)]),
    ("15 valves, two walkers", "valves", &[("minutes", 26), ("walkers", 2)]),
    ("Ladder among 5,000 words", "word-ladder", &[]),
    ("Storms on 25 by 120", "storms", &[]),
];

/// A run this short meets the target whatever the peer takes.
const INSTANT_MS: f64 = 50.0;

pub fn run(bench: &Bench) -> Option<()> {
    for (title, name, params) in PROBLEMS {
        let data = generated(bench, name, 1);
        let settings: String =
            params.iter().map(|(key, it)| format!(" --set {key}={it}")).collect();
        let options = format!("--print cost {}{settings}", input(&data));
        let runs = bench.repeat(|| {
            let ours = Run::of(&mut solve(format!("{name}.toml"), &options));
            let mut peer = python("peers", name);
            peer.args(params.iter().map(|(_, value)| value.to_string()));
            let peer = Run::of(reading(&mut peer, &data)).agreeing_with(&ours.costs());
            [ours, peer]
        });
        let milliseconds = |[ours, _]: &[Run; 2]| ours.seconds * 1e3;
        if 2 * runs.iter().filter(|it| milliseconds(it) < INSTANT_MS).count() > runs.len() {
            report(&format!("{title}, ms"), AtMost(INSTANT_MS), &runs, milliseconds);
        } else {
            report(&format!("{title}, times faster"), AtLeast(5.0), &runs, speed_up);
        }
    }
    // The burrow and the lift are a few lines at any size that can be solved.
    for name in ["vault", "cart", "valves", "word-ladder", "storms"] {
        let options = [10, 1].map(|scale| {
            format!("--node-limit 0 --print cost {}", input(&generated(bench, name, scale)))
        });
        let runs = bench.repeat(|| {
            options.each_ref().map(|it| Run::of(&mut solve(format!("{name}.toml"), it)))
        });
        let title = format!("`{name}.toml`, times longer to load ten times the input");
        report(&title, AtMost(15.0), &runs, |[large, usual]| large.seconds / usual.seconds);
    }
    Some(())
}

fn python(script: &str, puzzle: &str) -> Command {
    let mut command = Command::new("python3");
    command.arg(format!("benches/python/{script}.py")).arg(puzzle);
    command
}

fn generated(bench: &Bench, puzzle: &str, scale: u32) -> PathBuf {
    let output = python("generate", puzzle).arg(scale.to_string()).output().unwrap();
    assert!(output.status.success(), "{output:?}");
    bench.file(&format!("{puzzle}-{scale}.txt"), &String::from_utf8(output.stdout).unwrap())
}
