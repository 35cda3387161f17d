//! An instance and its question, as the strategy wants to know them.

use std::ops::RangeInclusive;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use super::Event;
use super::cache::BatchKey;
use super::estimator::Deriver;
use super::question::Question;
use super::solver::Solver;
use crate::heuristics::auto::{self, Preview};
use crate::heuristics::{Request, Resources};
use crate::search::engine::Procedure;
use crate::search::limits::Abort;
use crate::search::order::Order;
use crate::source::Diagnostic;
use crate::strategy::{
    self, Aim, Batch, Configuration, Estimator, Growth, Instance, Searched, Watching, drive,
};
use crate::task::bookkeeping::Bookkeeping;

pub struct Job<'a, 's> {
    pub solver: &'a Solver<'s>,
    pub question: Question<'a>,
    pub ceiling: Option<u64>,
}

impl Job<'_, '_> {
    fn deriving<T>(
        &self,
        level: usize,
        are_images: bool,
        resources: &Resources,
        work: impl FnOnce(&Deriver) -> T,
    ) -> T {
        let is_thorough = self.question.configuration.growth.is_unasked();
        self.solver.deriving(level, Some(resources), |it| {
            work(&Deriver { request: Request { is_thorough, are_images, ..it.request }, ..*it })
        })
    }
}

impl strategy::Job for Job<'_, '_> {
    fn instance(&self) -> &dyn Instance {
        self.solver
    }

    fn configuration(&self) -> &Configuration {
        &self.question.configuration
    }

    fn watching(&self) -> Option<Watching> {
        let has_map = self.solver.model.map.is_some();
        self.solver.options.record.map(|expansions| Watching { expansions, has_map })
    }

    fn threads(&self) -> RangeInclusive<usize> {
        self.solver.options.threads_for_one()
    }

    fn batch(&self) -> Arc<Batch> {
        self.solver.grounded().batch(BatchKey {
            heuristic: self.question.heuristic_name().to_owned(),
            configuration: self.question.configuration.clone(),
            backend: self.solver.options.backend,
        })
    }

    fn instances_left(&self) -> u64 {
        self.solver.tasks.instances_left.load(Relaxed) as u64
    }

    fn was_cut_short(&self) -> bool {
        self.solver.model.stop.cause().is_some()
    }

    fn estimator(
        &self,
        level: usize,
        are_images: bool,
        resources: &Resources,
    ) -> Result<Estimator, Abort<Diagnostic>> {
        let (heuristic, growth) = (self.question.heuristic, self.question.configuration.growth);
        self.deriving(level, are_images, resources, |deriver| {
            let own = heuristic.filter(|_| growth != Growth::FromNothing);
            let own = own.map_or(Ok(Estimator::default()), |(name, at)| deriver.named(name, at))?;
            if growth.is_unasked() && level > 0 { deriver.beside(own) } else { Ok(own) }
        })
    }

    fn preview(&self, level: usize, resources: &Resources) -> Option<Preview> {
        self.deriving(level, false, resources, |it| auto::preview(&it.request))
    }

    fn ceiling(&self) -> Option<u64> {
        self.ceiling
    }

    fn drive_without_bookkeeping(
        &self,
        resources: Resources,
    ) -> Option<(Result<Searched, Abort<Diagnostic>>, Bookkeeping)> {
        self.solver.analyses().ok()?;
        let (grounded, dropped) =
            self.solver.grounded().without_bookkeeping(self.solver.start())?;
        let mut question = self.question.clone();
        question.configuration.aim = Aim::Search(Procedure::BestFirst(Order::Cheapest));
        let ceiling = self.ceiling.into_iter().chain(dropped.ceiling).min();
        let observer = &mut |event: Event| self.solver.observe(event);
        let solver = &self.solver.with_task(grounded, observer);
        Some((drive(&Job { solver, question, ceiling }, resources, None), dropped))
    }
}
