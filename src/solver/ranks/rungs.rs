//! How ranks climb the levels of `auto` together. They go by their summed counts alone, and never by
//! what one machine has in its cache, so that all change tables at the same moment.

use std::sync::Arc;

use super::Party;
use crate::heuristics::{LEVELS, Recipe, Setback};
use crate::search::engine::Verdict;
use crate::search::team::lock;
use crate::search::{Limit, Status};
use crate::shard::checkpoint::{Rung, Saved};
use crate::shard::link::Link;
use crate::shard::terms::{digest, packing};
use crate::solver::choices::Choices;
use crate::solver::ladder::PATIENCE;
use crate::solver::reuse::Kit;
use crate::solver::run::Solver;
use crate::source::{Code, Diagnostic};

impl Solver<'_> {
    pub(super) fn climb_on_ranks(
        &mut self,
        party: &mut Party,
        choices: &Choices,
        mut saved: Option<Saved>,
    ) -> Result<(Arc<Kit>, Verdict), Setback<Diagnostic>> {
        let method = choices.method(self.options);
        let grows = Recipe::grows(self.model, &method.heuristic);
        let kept = (0..LEVELS.len()).rfind(|&it| self.kept_kit(choices, it).is_some()).unwrap_or(0);
        let rung = saved.as_ref().map_or(Rung { level: kept, tried: kept }, |it| it.header.rung);
        let mut rung = party.link.follow(&rung)?;
        rung.level = rung.level.min(LEVELS.len() - 1);
        let mut kit = self.common_kit(&mut *party.link, choices, rung.level)?;
        let (mut misses, mut bound) = (0, 0);
        loop {
            let next = grows.then(|| self.next_level(rung)).flatten();
            let next = party.link.follow(&next)?.filter(|&(level, _)| level < LEVELS.len());
            let due = next.map_or(u64::MAX, |(_, due)| due);
            let mut verdict = self.run_course(party, &kit, rung, due, saved.take())?;
            bound = verdict.findings.bound.max(bound);
            (verdict.findings.bound, self.earlier) = (bound, verdict.stats);

            let is_due = verdict.status == Status::Limit(Limit::Nodes)
                && verdict.stats.expanded < party.node_limit;
            let is_cramped = verdict.status == Status::Limit(Limit::Memory);
            let Some((level, _)) = next.filter(|_| is_due || is_cramped) else {
                return Ok((kit, verdict));
            };
            match self.common_kit(&mut *party.link, choices, level) {
                Ok(larger) if party.link.follow(&self.is_better(&larger, &kit))? => {
                    (rung.level, misses, kit) = (level, 0, larger);
                }
                Ok(_) | Err(Setback::Refused(_)) => misses += 1,
                Err(Setback::Stopped(Status::Limit(Limit::Memory))) => misses = PATIENCE,
                Err(Setback::Stopped(status)) => return Ok((kit, Verdict { status, ..verdict })),
            }
            rung.tried = if misses < PATIENCE { level } else { LEVELS.len() };
            lock(&self.prepared.kits)
                .retain(|(of, level), _| *of != method || *level == rung.level);
        }
    }

    /// The lowest untried level whose tables would be other than the last, and when it is due.
    fn next_level(&mut self, rung: Rung) -> Option<(usize, u64)> {
        let mut tables = |level| self.with_recipe(level, |it| it.preview());
        let last = (1..LEVELS.len()).contains(&rung.tried).then(|| tables(rung.tried)).flatten();
        let last = last.map(|it| it.fingerprint);
        (rung.tried.saturating_add(1)..LEVELS.len()).find_map(|level| {
            Some((level, tables(level).filter(|it| Some(it.fingerprint) != last)?.due))
        })
    }

    fn common_kit(
        &mut self,
        link: &mut dyn Link,
        choices: &Choices,
        level: usize,
    ) -> Result<Arc<Kit>, Setback<Diagnostic>> {
        let kit = link.agree(self.kit(choices, level))?;
        kit.compare_with_others(link)?;
        Ok(kit)
    }
}

impl Kit {
    /// Each rank makes its own. A state must mean the same on all, and so must an estimate.
    pub fn compare_with_others(&self, link: &mut dyn Link) -> Result<(), Diagnostic> {
        let marks = link.gather(&digest(&(packing(&self.layout), self.heuristic.table_bytes())))?;
        let Some(rank) = marks.iter().position(|mark| *mark != marks[0]) else { return Ok(()) };
        let message =
            format!("{} and {} compile the puzzle differently", link.name(0), link.name(rank));
        Err(Diagnostic::new(Code::Cluster, message)
            .help("use one build of `solve`, on processors of one kind"))
    }
}
