//! The portable back end against machine code.

use crate::Bench;
use crate::measure::Target::AtMost;
use crate::measure::{Run, input, report, solve};

pub fn run(bench: &Bench) -> Option<()> {
    let tiles = format!("--heuristic manhattan {}", input(&bench.baseline("medium.txt")?));
    for (name, puzzle, options) in [
        ("15-puzzle, A*", "fifteen.toml", tiles.clone()),
        ("15-puzzle, IDA*", "fifteen.toml", format!("{tiles} --algorithm idastar")),
        (
            "Hanoi, 10 discs on 4 pegs",
            "hanoi.toml",
            "--heuristic away --set discs=10 --set pegs=4".into(),
        ),
        ("Klotski", "klotski.toml", String::new()),
    ] {
        let on =
            |backend| Run::of(&mut solve(puzzle, &format!("{options} --json --backend {backend}")));
        let runs = bench.repeat(|| {
            let (portable, native) = (on("portable"), on("native"));
            [portable.agreeing_with(&native.costs()), native]
        });
        let each = |run: &Run| run.total("/stats/search_seconds") / run.total("/stats/generated");
        let name = format!("{name}: portable time a state over native");
        report(&name, AtMost(8.0), &runs, |[portable, native]| each(portable) / each(native));
    }
    Some(())
}
