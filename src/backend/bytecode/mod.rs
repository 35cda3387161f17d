//! The portable back end: a plan as instructions for a small register machine. It is ready at
//! once, and runs wherever Rust does.

mod assembler;
mod instruction;
mod listed;
mod machine;
mod steps;
mod values;

pub use machine::{Bytecode, Machine};
pub use steps::assemble;
