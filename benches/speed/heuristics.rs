//! What `auto` gains.

use std::process::Command;

use crate::measure::Target::AtLeast;
use crate::measure::{Run, input, reading, report, solve, speed_up};
use crate::{Bench, hand_written};

pub fn against_zero(bench: &Bench) -> Option<()> {
    let weighted =
        include_str!("../../puzzles/eight.toml").replace("[goal]", "cost = \"t\"\n[goal]");
    for (name, puzzle, instance) in [
        ("Hanoi, 12 discs on 4 pegs", "hanoi.toml".into(), "--set discs=12 --set pegs=4"),
        ("10 pancakes", "pancakes.toml".into(), "--start '3 7 1 10 5 8 2 9 6 4'"),
        ("8-puzzle, a move costs its tile", bench.file("weighted.toml", &weighted), ""),
    ] {
        let [auto, zero] = ["auto", "zero"]
            .map(|it| Run::of(&mut solve(&puzzle, &format!("--json --heuristic {it} {instance}"))));
        let runs = [[auto.agreeing_with(&zero.costs()), zero]];
        report(
            &format!("{name}: times fewer expansions than `zero`"),
            AtLeast(20.0),
            &runs,
            |[auto, zero]| zero.total("/stats/expanded") / auto.total("/stats/expanded"),
        );
    }
    Some(())
}

/// `solve` has all cores here. The hand-written solver takes minutes, so it is run once.
pub fn korf(bench: &Bench) -> Option<()> {
    let peer = Run::of(reading(
        Command::new(hand_written::build(bench)?).arg("idastar"),
        &bench.korf(1..=100)?,
    ));
    assert_eq!(peer.costs().iter().sum::<f64>(), 5305.0);
    let (instances, cores) =
        (input(&bench.data("tiles/korf100.tsv")?), std::thread::available_parallelism().ok()?);
    let (cold, warm): (Vec<_>, Vec<_>) = bench.repeat(|| {
        let cache = tempfile::tempdir().unwrap();
        let options = format!("--algorithm idastar --heuristic auto --print cost --threads {cores} {instances} --cache-dir '{}'", cache.path().display());
        let run = || [Run::of(&mut solve("fifteen.toml", &options)).agreeing_with(&peer.costs()), peer.clone()];
        (run(), run())
    }).into_iter().unzip();
    report("Korf's 100, empty cache: times faster than C++ IDA*", AtLeast(100.0), &cold, speed_up);
    report("The same, warm cache", AtLeast(500.0), &warm, speed_up);
    Some(())
}
