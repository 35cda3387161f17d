//! Machine code for one puzzle, made at load time.
//!
//! `plan` arranges the puzzle's terms into three routines, `tabulate` and `lower` turn those
//! terms into look-ups and operations on packed words, `schedule` decides where each is computed,
//! `emit` writes them for Cranelift, and `jit` runs the result.

mod dive;
mod diving;
mod emit;
mod incremental;
mod instructions;
mod jit;
mod lower;
mod plan;
mod schedule;
mod tabulate;
mod unchecked;

pub use jit::{Compiled, Unavailable};
pub use unchecked::Unchecked;
