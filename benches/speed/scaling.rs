//! More threads, more states, and the memory limit.

use crate::Bench;
use crate::measure::Target::{AtLeast, AtMost};
use crate::measure::{Run, input, report, solve};

fn tiles(bench: &Bench, number: usize, options: &str) -> Option<impl Fn(&str) -> Run + use<>> {
    let options =
        format!("--heuristic manhattan --json {} {options}", input(&bench.korf([number])?));
    Some(move |more: &str| Run::of(&mut solve("fifteen.toml", &format!("{options} {more}"))))
}

/// The second side of each row is one thread.
pub fn threads(bench: &Bench) -> Option<()> {
    for (name, number, algorithm, target) in [("IDA*", 49, "idastar", 1.8), ("A*", 3, "astar", 1.5)]
    {
        let run = tiles(bench, number, &format!("--algorithm {algorithm}"))?;
        let runs = bench.repeat(|| {
            let (two, one) = (run("--threads 2"), run(""));
            let pair = std::thread::scope(|scope| {
                [(); 2].map(|()| scope.spawn(|| run(""))).map(|it| it.join().unwrap())
            });
            let [first, second] = pair;
            [two.agreeing_with(&one.costs()), one, first, second]
        });
        let rate = |run: &Run| run.total("/stats/generated") / run.seconds;
        let name = format!("{name} on Korf {number}: times the states a second on two threads");
        report(&name, AtLeast(target), &runs, |[two, one, ..]| rate(two) / rate(one));
        let name = "The same for two separate processes, which is the machine's limit";
        report(name, AtLeast(target), &runs, |[_, one, first, second]| {
            (rate(first) + rate(second)) / rate(one)
        });
    }
    Some(())
}

/// The second side of each row is the smaller search.
pub fn growth(bench: &Bench) -> Option<()> {
    const LIMIT: u64 = 500 << 20;
    let run = tiles(bench, 88, "")?;
    let runs =
        bench.repeat(|| ["30000000", "2800000"].map(|limit| run(&format!("--node-limit {limit}"))));
    let for_ten_times = |[large, small]: &[Run; 2], figure: fn(&Run) -> f64| {
        assert!(small.total("/stats/distinct") >= 5e6);
        10.0 * figure(large) / figure(small) * small.total("/stats/distinct")
            / large.total("/stats/distinct")
    };
    report("Ten times 5 million states: times the time", AtMost(13.0), &runs, |runs| {
        for_ten_times(runs, |run| run.seconds)
    });
    report("The same: times the memory", AtMost(11.0), &runs, |runs| {
        for_ten_times(runs, |run| run.resident_bytes as f64)
    });
    for threads in [1, 2] {
        let runs = bench.repeat(|| [run(&format!("--memory-limit {LIMIT} --threads {threads}"))]);
        let name = format!(
            "A 500 MiB limit, `--threads {threads}`: resident memory's distance from it, %"
        );
        report(&name, AtMost(10.0), &runs, |[run]| {
            100.0 * run.resident_bytes.abs_diff(LIMIT) as f64 / LIMIT as f64
        });
    }
    Some(())
}
