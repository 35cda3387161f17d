//! The native back end: a plan as machine code, through Cranelift.

mod compile;
mod depth_first;
mod emit;
mod instructions;

pub use compile::Native;
