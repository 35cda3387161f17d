//! What a run has used of its limits, and what is left for its next search.

use std::sync::Arc;
use std::time::Duration;

use web_time::Instant;

use super::compiled::Compiled;
use super::configuration::Growth;
use super::run::Run;
use super::search::Search;
use crate::search::Stats;
use crate::search::limits::Abort;
use crate::search::stop::Stop;
use crate::search::verdict::Verdict;
use crate::search::watch::{News, Watch};
use crate::source::Diagnostic;

impl Run<'_> {
    pub fn search_time(&self) -> Duration {
        self.began_searching.map_or(Duration::ZERO, |began| began.elapsed())
    }

    /// The work of all the searches so far.
    pub fn stats(&self) -> Stats {
        let running = self.search.as_ref().map(|it| it.stats).unwrap_or_default();
        Stats { elapsed: self.search_time(), ..self.earlier.followed_by(running) }
    }

    /// Adds the work of a search that is over.
    pub fn count(&mut self, work: Stats) {
        let peak_bytes =
            self.plan().estimator.build_bytes.max(work.peak_bytes + self.stored_bytes());
        self.earlier = self.earlier.followed_by(Stats { peak_bytes, ..work });
    }

    /// What the optimal search and the techniques hold in this process, without the tables.
    pub fn stored_bytes(&self) -> u64 {
        let ranks = self.ranks.as_ref().map_or(1, |it| it.transport.membership().ranks) as u64;
        let stores =
            |it: &Search| (it.stats.peak_bytes / ranks).saturating_sub(it.compiled.table_bytes());
        self.kept_bytes + self.search.as_ref().map_or(0, stores)
    }

    /// Analyses and the code that they lead to do not count their bytes, so a part of a memory
    /// limit is kept for them.
    fn reserve(&self) -> u64 {
        const UNRESERVED: u64 = 8 << 20;
        const MOST: u64 = 48 << 20;
        let may_analyse = self.configuration.growth != Growth::Fixed;
        let limit = self.resources.stop.limits.memory.filter(|_| may_analyse);
        limit.map_or(0, |it| (it.saturating_sub(UNRESERVED) / 3).min(MOST))
    }

    /// What is left for a search with these rules.
    pub fn stop_for(&self, compiled: &Compiled) -> Stop {
        let all = [compiled, &self.course.approach.compiled]
            .into_iter()
            .chain(self.guides.made.iter().flatten().map(|it| &**it));
        let mut parts = Vec::from_iter(all.flat_map(|it| &it.estimator.derived.parts));
        parts.sort_by_key(|it| Arc::as_ptr(it).addr());
        parts.dedup_by_key(|it| Arc::as_ptr(it).addr());
        let tables: u64 = parts.iter().map(|it| it.table_bytes()).sum();
        let mut stop = self.resources.stop.beside(self.stored_bytes() + tables + self.reserve());
        stop.limits.nodes = stop.limits.nodes.map(|it| it.saturating_sub(self.stats().expanded));
        stop
    }

    /// Runs work that counts as searching, and tells the user of its progress. Its bounds are
    /// passed on only if its estimates `are_bounds`.
    pub fn watched<T>(
        &mut self,
        compiled: &Compiled,
        are_bounds: bool,
        work: impl FnOnce(&mut Self, Watch) -> T,
    ) -> T {
        let began = *self.began_searching.get_or_insert_with(Instant::now);
        let (instance, known, before) = (self.instance, self.findings.bound, self.stats());
        let relay = |news: News| match news {
            News::Progress(bound, stats) => {
                let stats = Stats { elapsed: began.elapsed(), ..before.followed_by(stats) };
                let bound = if are_bounds { known.max(bound) } else { known };
                instance.tell(News::Progress(bound, stats), compiled)
            }
            News::Solution(_) => instance.tell(news, compiled),
        };
        let stop = self.stop_for(compiled);
        let watch = Watch::new(&stop).heard_by(&relay).on(self.resources.schedule);
        work(self, watch)
    }

    /// One turn of a search.
    pub fn go_on(
        &mut self,
        search: &mut Search,
        watch: &mut Watch,
    ) -> Result<Verdict, Abort<Diagnostic>> {
        search.run(
            self.instance,
            self.resources.jit,
            *self.job.threads().start(),
            self.ranks.as_deref_mut(),
            watch,
        )
    }
}
