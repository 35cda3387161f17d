//! Holds searches on several processes against one, all on loopback.
//!
//! `cargo bench --bench cluster`. `docs/guides/cluster.md` gives the figures.

#[path = "../tests/suite/common/mod.rs"]
#[allow(dead_code, reason = "the tests use more of it")]
mod common;

use std::process::ExitCode;
use std::time::Instant;

use clap::Parser;
use common::ranks::Site;
use serde_json::Value;

/// A shuffled 15-puzzle whose search takes more than 500 MiB.
const START: &str = "13 8 15 2/12 10 9 5/3 11 0 7/1 6 4 14";
const SEARCH: &str = "puzzles/fifteen.toml --algorithm astar --heuristic manhattan --threads 1";

#[derive(Parser)]
struct Args {
    /// Runs of each timed search
    #[arg(long, default_value_t = 5, value_parser = clap::value_parser!(u16).range(1..))]
    repeats: u16,
    /// Passed by `cargo bench`
    #[arg(long, hide = true)]
    bench: bool,
}

/// The result, and the seconds from the first start to the last exit. With no ranks it is local.
fn solve(ranks: usize, options: &str) -> (Value, f64) {
    let (site, began) = (Site::new(ranks), Instant::now());
    let run = site.run(&format!("{SEARCH} --start '{START}' --json {options}"));
    (run.json(), began.elapsed().as_secs_f64())
}

fn count(result: &Value, name: &str) -> f64 {
    result["stats"][name].as_f64().unwrap()
}

fn by_rank(result: &Value, name: &str) -> Vec<f64> {
    result["ranks"].as_array().unwrap().iter().map(|it| it[name].as_f64().unwrap()).collect()
}

/// The least, the median and the most.
fn spread(mut samples: Vec<f64>) -> [f64; 3] {
    samples.sort_by(f64::total_cmp);
    [samples[0], samples[samples.len() / 2], samples[samples.len() - 1]]
}

struct Table {
    has_miss: bool,
}

impl Table {
    fn note(&self, measure: &str, figure: String) {
        println!("| {measure} | {figure} | | |");
    }

    fn check(&mut self, measure: &str, figure: String, target: &str, is_met: bool) {
        println!("| {measure} | {figure} | {target} | {} |", if is_met { "yes" } else { "NO" });
        self.has_miss |= !is_met;
    }

    fn capacity(&mut self) -> Value {
        let [(one, _), (four, _)] = [0, 4].map(|ranks| solve(ranks, "--memory-limit 500MiB"));
        let summary = |it: &Value| {
            let millions = count(it, "distinct") / 1e6;
            format!("{}, {millions:.1} million states", it["status"].as_str().unwrap())
        };
        self.check("One process with 500 MiB", summary(&one), "limit", one["limit"] == "memory");
        let is_solved = four["status"] == "solved";
        self.check("Four processes with 500 MiB each", summary(&four), "solved", is_solved);
        for name in ["distinct", "expanded"] {
            let [least, _, most] = spread(by_rank(&four, name));
            let excess = (most / least - 1.0) * 100.0;
            let measure = format!("Most over fewest states {name} by a rank");
            self.check(&measure, format!("{excess:.2}%"), "at most 5%", excess <= 5.0);
        }
        let bytes = count(&four, "peak_bytes") / count(&four, "distinct");
        self.note("Memory for each state, on four", format!("{bytes:.1} bytes"));
        self.traffic(&four, "four");
        four
    }

    fn traffic(&self, result: &Value, ranks: &str) {
        let sent: f64 = by_rank(result, "sent_bytes").iter().sum();
        let [generated, expanded] = ["generated", "expanded"].map(|it| sent / count(result, it));
        let measure = format!("Bytes sent for each state generated (expanded), on {ranks}");
        self.note(&measure, format!("{generated:.1} ({expanded:.1})"));
    }

    fn speed(&mut self, repeats: u16, cost: &Value) {
        let pairs: Vec<_> = (0..repeats).map(|_| [0, 2].map(|ranks| solve(ranks, ""))).collect();
        assert!(pairs.iter().flatten().all(|(result, _)| result["cost"] == *cost));
        self.traffic(&pairs[0][1].0, "two");
        for (side, name) in ["One thread", "Two processes"].into_iter().enumerate() {
            let [_, seconds, _] = spread(pairs.iter().map(|it| it[side].1).collect());
            let [_, states, _] =
                spread(pairs.iter().map(|it| count(&it[side].0, "expanded")).collect());
            self.note(name, format!("{seconds:.2} s, {:.1} million expanded", states / 1e6));
        }
        let [least, median, most] = spread(pairs.iter().map(|[one, two]| one.1 / two.1).collect());
        let figure = format!("{median:.2} ({least:.2} to {most:.2})");
        self.check("Speed-up of two processes", figure, "at least 1.3", median >= 1.3);
    }
}

fn main() -> ExitCode {
    let (args, mut table) = (Args::parse(), Table { has_miss: false });
    println!("| Measure | Figure | Target | Met |\n|---|--:|--:|---|");
    let solved = table.capacity();
    table.speed(args.repeats, &solved["cost"]);
    ExitCode::from(u8::from(table.has_miss))
}
