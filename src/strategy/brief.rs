//! What a strategy is told of the run that it is for.

use super::Instance;
use super::compiled::Estimator;
use super::reduction::Reduction;
use super::schedule::Growth;
use crate::heuristics::Resources;
use crate::heuristics::auto::Preview;
use crate::search::engine::Procedure;
use crate::search::limits::Setback;
use crate::source::Diagnostic;

/// What the file and the command have asked for, and what they leave open.
pub trait Brief: Sync {
    fn procedure(&self) -> Procedure;

    fn growth(&self) -> Growth;

    fn allows(&self, reduction: Reduction) -> bool;

    /// If states `are_images`, they need not be ones that can be reached from the start.
    fn estimator(
        &self,
        level: usize,
        are_images: bool,
        resources: &Resources,
    ) -> Result<Estimator, Setback<Diagnostic>>;

    fn preview(&self, level: usize, resources: &Resources) -> Option<Preview>;
}

#[derive(Clone, Copy)]
pub struct Context<'a> {
    pub instance: &'a dyn Instance,
    pub brief: &'a dyn Brief,
    pub resources: &'a Resources,
}
