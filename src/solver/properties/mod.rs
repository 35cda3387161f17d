//! Seeded property tests. `SOLVE_SEEDS=100000` runs them for longer.

mod back_ends;
mod batches;
mod boards;
mod breakpoints;
mod counts;
mod depth_first;
mod fill_in;
mod generator;
mod listed;
mod partition;
mod quick;
mod reductions;
mod searches;
mod structured;
mod symmetric;
mod tables;
mod tilings;

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use super::stack::on_large_stack;
use crate::model::Model;
use crate::{Options, Puzzle};

type Packed = Vec<u64>;

/// How often something was tried, and how often it was not refused.
#[derive(Default)]
struct Attempts([AtomicU64; 2]);

impl Attempts {
    fn count<T>(&self, result: Option<T>) -> Option<T> {
        self.0[0].fetch_add(1, Relaxed);
        result.inspect(|_| _ = self.0[1].fetch_add(1, Relaxed))
    }

    /// A test must not pass by skipping nearly everything.
    #[track_caller]
    fn require_one_in(&self, share: u64, what: &str) {
        let [tried, accepted] = self.0.each_ref().map(|it| it.load(Relaxed));
        assert!(
            accepted > tried / share,
            "{what} was refused in all but {accepted} of {tried} cases"
        );
    }
}

fn for_each_puzzle(
    count: u64,
    generate: impl Fn(u64) -> String,
    check: impl Fn(&Puzzle, &Model, &str) -> bool + Sync,
) {
    let count = std::env::var("SOLVE_SEEDS").map_or(count, |seeds| seeds.parse().unwrap());
    let useful = (0..count).filter(|&seed| {
        let text = format!("# seed {seed}{}", generate(seed));
        on_large_stack(|| {
            let puzzle = Puzzle::from_toml("random", &text)
                .unwrap_or_else(|error| panic!("{error}\n{text}"));
            let model = puzzle.model(&Options::default());
            let (model, _) = match model {
                // Normalising may fault on the start itself.
                Err(error) if format!("{error:?}").contains("in normalising") => return false,
                model => model.unwrap_or_else(|error| panic!("{:?}\n{text}", error.diagnostics())),
            };
            check(&puzzle, &model, &text)
        })
    });
    assert!(useful.count() as u64 > count / 10, "too few puzzles were worth checking");
}
