//! The native back end: a plan as machine code, through Cranelift.

mod compile;
mod depth_first;
mod emit;
mod instructions;
mod price;

pub use compile::{Draft, Native};
