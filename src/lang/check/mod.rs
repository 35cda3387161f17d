//! Syntax to the typed tree. An error is reported once, and what depends on it stays quiet.

mod builtins;
mod catalogue;
mod collections;
mod comparisons;
mod context;
mod edges;
mod errors;
mod expressions;
pub mod glossary;
mod grids;
mod growing;
mod idle_loops;
mod lists;
mod loops;
mod names;
mod operators;
mod reducers;
mod shapes;
mod solids;
mod statements;
mod text;
mod walks;

pub use catalogue::ORTHOGONAL;
pub use context::{Checked, Checker, Definition, Meaning, Mention};
pub use errors::mismatch;
