//! `solve` at its best against Fast Downward at its best, from start to exit and with no cache.

use std::fs;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Instant;

use wait4::Wait4;

use crate::Bench;
use crate::measure::Target::AtLeast;
use crate::measure::{Run, input, report, solve, speed_up};
use crate::peers::{Map, scenarios};
use crate::tasks::{self, Task};
use crate::workloads::{bbwwe_row, shuffled_stack};

const SETTINGS: [(&str, &str); 4] = [
    ("blind", "blind()"),
    ("iPDB", "ipdb(max_time=10)"),
    ("LM-cut", "lmcut()"),
    (
        "merge-and-shrink",
        "merge_and_shrink(shrink_strategy=shrink_bisimulation(greedy=false),merge_strategy=merge_sccs(order_of_sccs=topological,merge_selector=score_based_filtering(scoring_functions=[goal_relevance(),dfp(),total_order()])),label_reduction=exact(before_shrinking=true,before_merging=false),max_states=50k,threshold_before_merge=1)",
    ),
];
const MOST_SECONDS: f64 = 300.0;

/// Solves the tasks one after another, unless that takes longer than `seconds`.
fn plan(
    bench: &Bench,
    driver: &Path,
    tasks: &[Task],
    heuristic: &str,
    seconds: f64,
) -> Option<Run> {
    let mut run = Run::default();
    for task in tasks {
        let [domain, problem] = task.files();
        let (mut command, plan) = (Command::new("python3"), bench.file("sas_plan", ""));
        command
            .arg(driver)
            .arg("--overall-time-limit")
            .arg(format!("{:.0}", (seconds - run.seconds).max(0.0) + 2.0));
        command.args([bench.file("domain.pddl", &domain), bench.file("problem.pddl", &problem)]);
        command
            .args(["--search", &format!("astar({heuristic})")])
            .current_dir(bench.scratch.path());
        let began = Instant::now();
        let ended =
            command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().ok()?.wait4().ok()?;
        run.seconds += began.elapsed().as_secs_f64();
        run.resident_bytes = run.resident_bytes.max(ended.rusage.maxrss);
        let plan = fs::read_to_string(plan).ok().filter(|_| run.seconds < seconds)?;
        let cost: f64 = plan.rsplit_once("; cost = ")?.1.split(' ').next()?.parse().ok()?;
        run.lines.push((cost / task.unit).into());
    }
    Some(run)
}

pub fn run(bench: &Bench) -> Option<()> {
    let driver = Bench::given(bench.args.fast_downward.clone(), "--fast-downward")?;
    let cores = std::thread::available_parallelism().ok()?;
    // The setting that is expected to win goes first, and the others get only its time.
    let compare = |name: &str, puzzle: &str, options: &str, first: usize, tasks: Vec<Task>| {
        let mut best = None::<(&str, Run)>;
        for (setting, heuristic) in SETTINGS.into_iter().cycle().skip(first).take(SETTINGS.len()) {
            let seconds = best.as_ref().map_or(MOST_SECONDS, |(_, run)| run.seconds);
            best =
                plan(bench, &driver, &tasks, heuristic, seconds).map(|run| (setting, run)).or(best);
        }
        let Some((setting, peer)) = best else {
            return eprintln!("skipped {name}: Fast Downward found no plan");
        };
        let ours =
            || Run::of(&mut solve(puzzle, &format!("--print cost --threads {cores} {options}")));
        let runs = bench.repeat(|| [ours().agreeing_with(&peer.costs()), peer.clone()]);
        report(&format!("{name}, against {setting}: times faster"), AtLeast(20.0), &runs, speed_up);
    };
    let read = |path: &Path| fs::read_to_string(path).unwrap();
    if let Some(path) = bench.korf([2]) {
        compare(
            "15-puzzle, Korf 2",
            "fifteen.toml",
            &format!("--algorithm idastar --heuristic manhattan {}", input(&path)),
            1,
            vec![tasks::tiles(&read(&path))],
        );
    }
    compare(
        "BBWWE, 10 of each colour",
        "bbwwe.toml",
        &format!("--start {}", bbwwe_row(10)),
        0,
        vec![tasks::bbwwe(&bbwwe_row(10))],
    );
    compare(
        "Hanoi, 12 discs on 4 pegs",
        "hanoi.toml",
        "--set discs=12 --set pegs=4",
        0,
        vec![tasks::hanoi(12)],
    );
    let stack = shuffled_stack(11, 1);
    compare(
        "11 pancakes",
        "pancakes.toml",
        &format!("--start '{stack}'"),
        1,
        vec![tasks::pancakes(&stack)],
    );
    let path = bench.data("target-sudoku/sudoku19.in")?;
    compare(
        "Target sudoku 19",
        "target-sudoku.toml",
        &input(&path),
        0,
        vec![tasks::sudoku(&read(&path))],
    );
    let boards = read(&bench.data("rush-hour/rush.txt")?);
    let boards: Vec<_> = boards.lines().rev().take(80).collect();
    let options = input(&bench.file("boards.txt", &boards.join("\n")));
    compare(
        "Rush Hour, the last 80 boards",
        "rush-hour.toml",
        &options,
        0,
        boards.into_iter().map(tasks::rush_hour).collect(),
    );
    let path = bench.data("movingai/den520d.map.scen")?;
    let last = tasks::map(&Map::beside(&path), scenarios(&read(&path)).nth(887)?);
    compare(
        "Map, the last of `den520d`",
        "movingai.toml",
        &format!("--instance 888 {}", input(&path)),
        0,
        vec![last],
    );
    Some(())
}
