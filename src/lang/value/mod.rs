//! Values at run time.

pub mod bits;
mod data;
mod symbols;

pub use data::{DIRECTIONS, Items, Seq, Symbol, Value};
pub use symbols::Symbols;
