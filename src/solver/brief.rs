//! What the file and the command have asked for, as the strategy wants to know it.

use super::choices::Choices;
use super::estimator::Deriver;
use super::solver::Solver;
use crate::heuristics::auto::{self, Preview};
use crate::heuristics::{Request, Resources};
use crate::search::engine::Procedure;
use crate::search::limits::Setback;
use crate::source::Diagnostic;
use crate::strategy::{Brief, Estimator, Growth, Instance, Reduction};
use crate::task::Task;

pub struct Asked<'a, 's> {
    pub solver: &'a Solver<'s>,
    pub choices: Choices<'a>,
}

impl Asked<'_, '_> {
    fn deriving<T>(
        &self,
        level: usize,
        are_images: bool,
        resources: &Resources,
        work: impl FnOnce(&Deriver) -> T,
    ) -> T {
        let is_thorough = self.choices.growth.is_unasked();
        self.solver.deriving(level, Some(resources), |it| {
            work(&Deriver { request: Request { is_thorough, are_images, ..it.request }, ..*it })
        })
    }
}

impl Brief for Asked<'_, '_> {
    fn procedure(&self) -> Procedure {
        self.choices.procedure
    }

    fn growth(&self) -> Growth {
        self.choices.growth
    }

    fn allows(&self, reduction: Reduction) -> bool {
        self.choices.open.contains(&reduction)
            && (reduction != Reduction::BothEnds
                || self.solver.task().and_then(Task::closed).is_ok())
    }

    fn estimator(
        &self,
        level: usize,
        are_images: bool,
        resources: &Resources,
    ) -> Result<Estimator, Setback<Diagnostic>> {
        let Choices { heuristic, growth, .. } = self.choices;
        self.deriving(level, are_images, resources, |deriver| {
            let own = heuristic.filter(|_| growth != Growth::FromNothing);
            let own = own.map_or(Ok(Estimator::default()), |(name, at)| deriver.named(name, at))?;
            if growth.is_unasked() && level > 0 { deriver.beside(own) } else { Ok(own) }
        })
    }

    fn preview(&self, level: usize, resources: &Resources) -> Option<Preview> {
        self.deriving(level, false, resources, |it| auto::preview(&it.request))
    }
}
