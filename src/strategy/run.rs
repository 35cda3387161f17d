//! The searches of one instance, which share its limits and add up their counts.

use std::time::Duration;

use web_time::Instant;

use super::both_ways::Backward;
use super::{Compiled, Instance, covers};
use crate::backend::Runner;
use crate::heuristics::Resources;
use crate::search::counting::{self, RealSpace};
use crate::search::engine::{self, Procedure};
use crate::search::journal::Journal;
use crate::search::limits::{News, Watch};
use crate::search::parallel::handover::finish_on_threads;
use crate::search::threads::Workers;
use crate::search::verdict::Verdict;
use crate::search::{Limits, Stats};
use crate::source::Diagnostic;

/// A thread's stack, messages and half-used pages are not counted, so its share must dwarf them.
const LEAST_BYTES_PER_THREAD: u64 = 64 << 20;

/// Told the bound and the counts of a search that is about to pause, it may give a later count of
/// expansions to pause at.
pub type Extension<'a> = &'a mut (dyn FnMut(u64, Stats) -> Option<u64> + Send);

pub struct Run<'a> {
    pub instance: &'a dyn Instance,
    /// For building tables. Ranks settle these between them.
    pub resources: Resources,
    pub limits: Limits,
    /// The threads that one search may use.
    pub threads: usize,
    /// The work of the searches that are over.
    pub earlier: Stats,
    /// When the first search began.
    pub began_searching: Option<Instant>,
    /// If there is one, each search starts it afresh.
    pub journal: Option<Journal>,
    /// A cost below which an earlier search has found no solution.
    pub(super) known_bound: u64,
    /// Whether the search that is running has estimates that may be too high.
    is_guessing: bool,
    /// Whether its progress is kept from the user.
    pub(super) is_trial: bool,
}

impl<'a> Run<'a> {
    pub fn new(instance: &'a dyn Instance, resources: Resources, threads: usize) -> Self {
        let (limits, earlier) = (resources.limits.clone(), Stats::default());
        let (began_searching, journal) = (None, None);
        Run {
            instance,
            resources,
            limits,
            threads,
            earlier,
            began_searching,
            journal,
            known_bound: 0,
            is_guessing: false,
            is_trial: false,
        }
    }

    pub fn search_time(&self) -> Duration {
        self.began_searching.map_or(Duration::ZERO, |began| began.elapsed())
    }

    /// What the earlier searches and the tables leave for the next.
    pub fn limits_left(&self, compiled: &Compiled) -> Limits {
        let nodes = self.limits.nodes.map(|limit| limit.saturating_sub(self.earlier.expanded));
        let memory = self.limits.memory.map(|limit| limit.saturating_sub(compiled.table_bytes()));
        Limits { nodes, memory, ..self.limits.clone() }
    }

    /// Adds a search's counts to those before it, and gives it the sum.
    pub fn conclude(&mut self, compiled: &Compiled, verdict: &mut Verdict) {
        let peak_bytes = compiled.estimator.build_bytes.max(verdict.stats.peak_bytes);
        self.count(Stats { peak_bytes, ..verdict.stats });
        verdict.stats = self.earlier;
    }

    /// For `work` whose estimates may be too high, and so show no bound.
    pub(super) fn guessing<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        self.is_guessing = true;
        let result = work(self);
        self.is_guessing = false;
        result
    }

    pub(super) fn count(&mut self, work: Stats) {
        self.earlier = self.in_all(work);
    }

    fn in_all(&self, stats: Stats) -> Stats {
        Stats { elapsed: self.search_time(), ..self.earlier.followed_by(stats) }
    }

    /// A watch for work that the time limit covers, and that counts as searching.
    pub fn with_watch<T>(
        &mut self,
        compiled: &Compiled,
        limits: &Limits,
        work: impl FnOnce(Watch) -> T,
    ) -> T {
        self.with_extension(compiled, limits, &mut |_, _| None, work)
    }

    fn with_extension<T>(
        &mut self,
        compiled: &Compiled,
        limits: &Limits,
        extension: Extension,
        work: impl FnOnce(Watch) -> T,
    ) -> T {
        self.began_searching.get_or_insert_with(Instant::now);
        let mut relay = |news: News| match news {
            News::Due(bound, stats, later) => *later = extension(bound, stats),
            _ if self.is_trial => {}
            News::Progress(bound, stats) => {
                let bound = self.known_bound.max(if self.is_guessing { 0 } else { bound });
                self.instance.tell(News::Progress(bound, self.in_all(stats)), compiled)
            }
            News::Solution(_) => self.instance.tell(news, compiled),
        };
        work(Watch::since(self.resources.began, limits, &mut relay))
    }

    /// One search in this process, which pauses after so many expansions unless that is extended.
    pub fn search(
        &mut self,
        compiled: &Compiled,
        procedure: Procedure,
        limits: &Limits,
        mut pause: u64,
        extension: Extension,
    ) -> Result<Verdict, Diagnostic> {
        let (instance, first_pause) = (self.instance, pause);
        let start = compiled.reduced_start(instance);
        let mut verdict = if procedure == Procedure::Bidirectional {
            let backward = Backward::new(instance, &compiled.layout, self.resources.jit)?;
            let spaces = [&mut instance.space(compiled), &mut Runner::derived(&backward.program)];
            let goals = &mut backward.goals();
            self.with_extension(compiled, limits, extension, |watch| {
                engine::search_both_ways(spaces, &start, goals, watch.pausing_after(pause))
            })?
        } else {
            let afforded = limits.memory.filter(|_| matches!(procedure, Procedure::BestFirst(_)));
            let afforded = afforded.map_or(u64::MAX, |limit| limit / LEAST_BYTES_PER_THREAD);
            let count = afforded.clamp(1, self.threads as u64) as usize;
            let own_space = || compiled.reduced(instance);
            let workers = || Workers { count, space: &own_space };
            let mut journal = self.journal.take().map(Journal::emptied);
            let noting =
                &mut |bound, stats| extension(bound, stats).inspect(|later| pause = *later);
            let so_far = self.with_extension(compiled, limits, noting, |watch| {
                let watch = watch.pausing_after(first_pause).keeping(journal.as_mut());
                let Procedure::Count(question) = procedure else {
                    return engine::search(&mut own_space(), workers(), &start, procedure, watch);
                };
                let real = RealSpace {
                    workers: Workers { count, space: &|| instance.space(compiled) },
                    start: &compiled.pack(instance.start()),
                    symmetry: compiled.symmetry(),
                    namer: &|state, operator| instance.move_name(compiled, state, operator),
                    covers: &|visit| covers::each(instance, compiled, visit),
                };
                counting::count(&mut own_space(), &real, question, watch)
            })?;
            self.journal = journal;
            self.with_extension(compiled, limits, extension, |watch| {
                finish_on_threads(workers(), so_far, watch.pausing_after(pause))
            })?
        };
        if let Some((path, _)) =
            verdict.findings.solution.as_mut().filter(|it| !it.0.is_one_of_many)
        {
            *path = compiled.in_real_states(instance, std::mem::take(path))?;
        }
        verdict.stats.peak_bytes += compiled.table_bytes();
        Ok(verdict)
    }
}
