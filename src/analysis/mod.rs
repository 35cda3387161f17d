//! Facts about a task, which let a search do less.

mod analyses;
pub mod conjugation;
mod corrals;
pub mod equations;
pub mod generators;
pub mod group;
pub mod independence;
pub mod interference;
pub mod invariants;
pub mod monotony;
pub mod move_pruning;
pub mod objects;
pub mod packing;
pub mod permutations;
pub mod pieces;
pub mod places;
mod pushes;
pub mod reach;
mod regions;
pub mod relaxation;
pub mod spreading;
pub mod subgroups;
pub mod symmetry;
pub mod tiling;
pub mod walks;

pub use analyses::Analyses;
