//! How a run saves itself, and keeps in step with the other ranks.

use std::sync::Arc;

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::run::Run;
use crate::search::limits::Abort;
use crate::search::parallel::checkpoint::Position;
use crate::search::watch::Watch;
use crate::search::{Limit, Status};
use crate::source::Diagnostic;

impl Run<'_> {
    /// Whether no other rank shares it.
    pub fn is_alone(&self) -> bool {
        self.ranks.as_ref().is_none_or(|it| it.transport.membership().ranks == 1)
    }

    /// Says whether the turns from now on are those of the search that a checkpoint is to hold.
    pub fn set_saving(&mut self, is_saving: bool) {
        let (approach, earlier) = (&self.course.approach, self.earlier);
        if let Some(ranks) = &mut self.ranks {
            let used = approach.reductions().iter().map(|it| it.name().to_owned()).collect();
            ranks.standing =
                is_saving.then_some((Position { level: approach.plan.level, used }, earlier));
        }
    }

    /// Brings the checkpoint up to date, if the run has ended in another turn than a search's.
    pub fn save(&mut self, status: Status) -> Result<(), Abort<Diagnostic>> {
        if self.is_final {
            self.drop_search();
        }
        self.set_saving(true);
        let Some(ranks) = self.ranks.as_mut().filter(|it| it.has_unsaved_work()) else {
            return Ok(());
        };
        if self.is_final {
            let solution = self.best.as_ref();
            let compiled = solution.map_or(&self.course.approach.compiled, |it| &it.compiled);
            // A path of the plain rules cannot be played with any reduction.
            if let Some((position, _)) = &mut ranks.standing
                && Arc::ptr_eq(compiled, &self.course.plain)
            {
                *position = Position { level: 0, used: Vec::new() };
            }
            ranks.save_result(self.instance, compiled, solution.map(|it| &it.path))?;
        } else if let (Status::Interrupted | Status::Limit(Limit::Time), Some(mut search)) =
            (status, self.search.take())
        {
            // It meets the same limit at once, and saves itself.
            let stop = self.stop_for(&search.compiled);
            let turn = self.go_on(&mut search, &mut Watch::new(&stop));
            self.search = Some(search);
            turn?;
        }
        Ok(())
    }

    /// Makes a failure on any rank a failure on all.
    pub fn agree<T>(
        &mut self,
        result: Result<T, Abort<Diagnostic>>,
    ) -> Result<T, Abort<Diagnostic>> {
        match &mut self.ranks {
            Some(ranks) => ranks.transport.agree(result),
            None => result,
        }
    }

    /// Stops every rank if any must stop.
    pub fn poll_together(&mut self) -> Result<(), Abort<Diagnostic>> {
        self.agree(self.resources.stop.check().map_err(Into::into))
    }

    /// What the first rank has.
    pub fn follow<T: Serialize + DeserializeOwned>(&mut self, own: T) -> Result<T, Diagnostic> {
        match &mut self.ranks {
            Some(ranks) => ranks.transport.follow(&own),
            None => Ok(own),
        }
    }
}
