//! A* that is shared between threads or processes, or that saves itself.

mod course;
mod rungs;
#[cfg(test)]
mod tests;
mod threads;

use std::sync::Arc;
use std::time::Instant;

use super::choices::Choices;
use super::reuse::Kit;
use super::run::Solver;
use super::{Algorithm, Options};
use crate::heuristics::Setback;
use crate::search::best_first::Order;
use crate::search::engine::{Strategy, Verdict};
use crate::search::{Limits, Stats, Status};
use crate::shard::checkpoint::Saved;
use crate::shard::link::{Alone, Link};
use crate::shard::saver::Saver;
use crate::shard::terms::Terms;
use crate::source::{Code, Diagnostic};

/// What one process did in a search that several shared.
#[derive(Debug, Clone, Copy)]
#[non_exhaustive]
pub struct Share {
    /// Its work with the last heuristic, without the time.
    pub stats: Stats,
    /// All that it wrote to the network.
    pub sent_bytes: u64,
}

/// This rank's part in the search.
struct Party {
    link: Box<dyn Link>,
    terms: Terms,
    saver: Option<Saver>,
    /// The expansions allowed to all ranks together, counted as the search counts them.
    node_limit: u64,
}

impl Options {
    /// Whether the search runs on ranks, be it only one.
    pub(crate) fn has_ranks(&self) -> bool {
        self.checkpoint.is_some() || self.cluster_size().is_some()
    }

    /// Whether the file's own choice of algorithm can stand.
    pub(super) fn allows(&self, algorithm: Algorithm) -> bool {
        !self.has_ranks() || matches!(algorithm, Algorithm::AStar | Algorithm::Dijkstra)
    }

    /// Each instance of a batch after the first saves into a folder of its own.
    pub(super) fn for_instance(&self, number: usize) -> Options {
        let mut options = self.clone();
        if let Some(checkpoint) = options.checkpoint.as_mut().filter(|_| number > 1) {
            checkpoint.folder.push(format!("instance-{number}"));
        }
        options
    }

    pub(crate) fn cluster_size(&self) -> Option<usize> {
        cfg_select! {
            feature = "cluster" => self.cluster.as_ref().map(crate::Cluster::size),
            _ => None,
        }
    }
}

impl Solver<'_> {
    /// A puzzle that `is_obstructed` needs no search, but the ranks must still be sure that they
    /// have the same one.
    pub fn search_on_ranks(
        &mut self,
        choices: &Choices,
        is_obstructed: bool,
    ) -> Result<(Arc<Kit>, Verdict), Setback<Diagnostic>> {
        let options = self.options;
        if choices.strategy != Strategy::BestFirst(Order::Cheapest) || options.fallback {
            let message =
                "`--hosts` and `--checkpoint` find one solution, with `astar` or `dijkstra`";
            let help = "leave out `--count`, `--all`, `--fallback` and any other `--algorithm`";
            return Err(Diagnostic::new(Code::Usage, message).help(help).into());
        }
        let terms = (self.terms("solve"))
            .with("the algorithm", choices.algorithm)
            .with("the heuristic", choices.method(options).heuristic);
        let mut link = self.join(&terms)?;
        if is_obstructed {
            return Err(Status::Unsolvable.into());
        }
        let (saver, saved) = self.open_checkpoint(&terms, &mut *link)?;
        let node_limit = link.least(options.limits.nodes.unwrap_or(u64::MAX))?;
        self.climb_on_ranks(&mut Party { link, terms, saver, node_limit }, choices, saved)
    }

    pub fn terms(&self, command: &str) -> Terms {
        Terms::of(self.model)
            .with("the command", command)
            .with("the number of ranks", self.options.cluster_size().unwrap_or(1))
            .with("the back end", self.options.backend)
    }

    /// Meets the other ranks, and settles with them what tables may take, so that all build the same.
    pub fn join(&mut self, terms: &Terms) -> Result<Box<dyn Link>, Setback<Diagnostic>> {
        let mut link = self.connect(terms)?;
        self.began = Instant::now();
        let table_bytes = self.with_recipe(0, |recipe| recipe.workshop.table_bytes);
        let table_memory = Some(link.least(table_bytes)?);
        let interrupt = link.alarm().or_else(|| self.options.limits.interrupt.clone());
        let limits = Limits { interrupt, ..self.options.limits.clone() };
        self.agreed = Some(Arc::new(Options { table_memory, limits, ..self.options.clone() }));
        Ok(link)
    }

    #[cfg(feature = "cluster")]
    fn connect(&mut self, terms: &Terms) -> Result<Box<dyn Link>, Setback<Diagnostic>> {
        let Options { cluster, checkpoint, limits, .. } = self.options;
        let Some(cluster) = cluster else { return Ok(Box::new(Alone::default())) };
        let given = |is_given| if is_given { "on" } else { "off" };
        let terms = (terms.clone())
            .with("`--checkpoint`", given(checkpoint.is_some()))
            .with("`--resume`", given(checkpoint.as_ref().is_some_and(|it| it.resume)));
        cluster.join(&terms, limits, &mut |warning| self.warn(warning))
    }

    #[cfg(not(feature = "cluster"))]
    fn connect(&mut self, _: &Terms) -> Result<Box<dyn Link>, Setback<Diagnostic>> {
        Ok(Box::new(Alone::default()))
    }

    fn open_checkpoint(
        &mut self,
        terms: &Terms,
        link: &mut dyn Link,
    ) -> Result<(Option<Saver>, Option<Saved>), Setback<Diagnostic>> {
        let Some(checkpoint) = &self.options.checkpoint else { return Ok((None, None)) };
        let (saver, saved) = Saver::open(checkpoint, terms, link)?;
        if checkpoint.resume && saved.is_none() {
            let message = format!("`{}` holds no checkpoint", checkpoint.folder.display());
            self.warn(
                Diagnostic::warning(Code::Checkpoint, message).help("the search starts afresh"),
            );
        }
        Ok((Some(saver), saved))
    }
}
