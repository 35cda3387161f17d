//! Facts about a task, which let a search do less.

mod analyses;
pub mod conjugation;
pub mod generators;
pub mod group;
pub mod independence;
pub mod invariants;
pub mod move_pruning;
pub mod permutations;
pub mod pieces;
pub mod subgroups;
pub mod symmetry;
pub mod tiling;
pub mod toggles;

pub use analyses::Analyses;
