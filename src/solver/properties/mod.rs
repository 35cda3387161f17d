//! Seeded property tests. `SOLVE_SEEDS=100000` runs them for longer.

mod amounts;
mod back_ends;
mod batches;
mod boards;
mod breakpoints;
mod conditions;
mod corrals;
mod counts;
mod depth_first;
mod dominance;
mod estimates;
mod every_run;
mod fill_in;
mod games;
mod generator;
mod goals;
mod growing;
mod integer_programs;
mod listed;
mod orders;
mod partition;
mod pivots;
mod potentials;
mod quick;
mod reactions;
mod reductions;
mod regions;
mod running_sums;
mod searches;
mod setting;
mod structured;
mod symmetric;
mod tables;
mod tilings;
mod twisty;
mod wordings;

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Duration;

use super::stack::on_large_stack;
use crate::model::Model;
use crate::search::schedule::Schedule;
use crate::{Options, Puzzle};

type Packed = Vec<u64>;

/// Options under which a small puzzle goes through all that a large one does.
fn hurried() -> Options {
    const SMALL: Schedule = Schedule {
        haste: 10_000,
        leniency: 8,
        threads_after: Duration::ZERO,
        open_for_threads: 2,
        states_for_sharing: 4,
        subtrees_per_thread: 21,
        subtrees_for_pausing: 4,
        tree_states: 20,
        plentiful_covers: (20, 6),
        bits_for_deepening: 0,
        fewest_images: 2.0,
        entries_for_symmetry: 1,
        entries_for_two_bits: 150,
        bytes_for_prefetching: 0,
        most_fillings: 60,
        first_slice: Duration::ZERO,
        phase_bits: [2.0, 4.0, 8.0],
        most_blocked: 6,
    };
    Options { schedule: &SMALL, ..Options::default() }
}

/// How often something was tried, and how often it was not refused.
#[derive(Default)]
pub struct Attempts([AtomicU64; 2]);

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
                // Normalising and reactions may fault on the start itself.
                Err(error)
                    if ["in normalising", "on the start"]
                        .iter()
                        .any(|it| format!("{error:?}").contains(it)) =>
                {
                    return false;
                }
                model => model.unwrap_or_else(|error| panic!("{:?}\n{text}", error.diagnostics())),
            };
            check(&puzzle, &model, &text)
        })
    });
    assert!(useful.count() as u64 > count / 10, "too few puzzles were worth checking");
}
