//! Facts about a task.

pub mod invariants;
