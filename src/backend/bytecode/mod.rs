//! The portable back end: a plan as instructions for a small register machine. It is ready at
//! once, and runs wherever Rust does.

mod assembler;
mod depth_first;
mod descent;
mod instruction;
mod machine;
mod steps;
mod values;

pub use depth_first::Searcher;
pub use machine::{Bytecode, Machine};
pub use steps::assemble;
