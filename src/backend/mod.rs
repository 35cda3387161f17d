//! Runs a task, on bytecode at once and as machine code once that pays.
//!
//! `plan` arranges a task's terms into routines, with `tabulate` and `lower` turning them into
//! look-ups and operations on packed words. `schedule` decides where each term is computed. Both
//! back ends, `bytecode` and `jit`, are made from such a plan, and `runner` calls whichever is ready.
//! For IDA*, `search_plan` adds routines that search a whole subtree.

mod bytecode;
mod filter;
mod incremental;
#[cfg_attr(target_family = "wasm", path = "no_jit.rs")]
mod jit;
mod listed;
mod lower;
mod path_records;
mod plan;
mod program;
mod reactions;
mod routine;
mod runner;
mod running_sums;
mod schedule;
mod search_plan;
mod step;
mod tabulate;

pub use program::{Jit, Program};
pub use runner::Runner;
