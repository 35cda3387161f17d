//! What a caller chooses.

use std::fmt;
use std::num::NonZeroUsize;
use std::ops::RangeInclusive;
use std::path::PathBuf;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, LazyLock};

use crate::backend::Jit;
use crate::heuristics::Resources;
use crate::search::parallel::checkpoint::Checkpoint;
use crate::search::question::Distinct;
use crate::search::schedule::Schedule;
use crate::search::stop::Stop;
use crate::search::threads::IS_WASM;
use crate::search::{Algorithm, Limits};
use crate::strategy::Reduction;

/// How to solve a puzzle. The default is what the file says.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct Options {
    /// Replaces the file's `[search] heuristic`. A heuristic that is named here gets no [check](super::Check).
    pub heuristic: Option<String>,
    /// Replaces the file's `[search] algorithm`.
    pub algorithm: Option<Algorithm>,
    /// For `weighted` and `anytime`, how many times the estimate counts. The default is 1.5.
    pub weight: Option<f64>,
    /// For `beam`, the states kept at each depth. The default is 1,000.
    pub width: Option<u64>,
    /// Whether any good solution will do. It is bettered until a limit, or for five seconds if
    /// there is no time limit. The outcome is then `Solved`, with a lower bound unless it is optimal.
    pub quick: bool,
    /// Whether to count the cheapest solutions.
    pub count: bool,
    /// Counts the cheapest solutions, and lists up to this many.
    pub list: Option<usize>,
    /// Whether to say if there is just one cheapest solution, and to give a second if not.
    pub unique: bool,
    /// What tells solutions apart, for those three. The default is [`Distinct::Moves`] with
    /// `unique`, and otherwise [`Distinct::Order`].
    pub distinct: Option<Distinct>,
    /// For a fill-in puzzle, whether to find the cells on which all answers agree.
    pub certain: bool,
    /// For a fill-in puzzle, whether to find the steps by which a person can reason, and their grade.
    pub steps: bool,
    /// The same, for the grade alone.
    pub grade: bool,
    /// Whether to spare the search for a [`Conflict`](crate::Conflict), which may take longer than the verdict.
    pub without_conflict: bool,
    /// Whether first to try to prove that the file's own heuristic never overestimates, so that
    /// the result need not assume it.
    pub prove: bool,
    /// Whether an A* that reaches the memory limit goes on as IDA*.
    pub fallback: bool,
    /// The ways to search less that are not to be chosen.
    pub without: Vec<Reduction>,
    /// Records the search for a [`Page`](crate::Page), a trace or a graph, with this many expansions in full.
    pub record: Option<usize>,
    /// What runs the rules.
    pub backend: Backend,
    /// When to give up.
    pub limits: Limits,
    /// A folder in which to keep pattern databases between runs. By default they are not kept.
    pub cache: Option<PathBuf>,
    /// The most bytes for pattern databases. The default is 1 GiB, or more for a permutation
    /// puzzle if the machine has it. They get at most half of a memory limit.
    pub table_memory: Option<u64>,
    /// How many threads may work. The default is one for each core.
    pub threads: Option<NonZeroUsize>,
    /// Whether other answers rest on this one, so that its check may take long.
    pub(crate) checks_thoroughly: bool,
    pub(crate) schedule: &'static Schedule,
    /// How many threads are still solving instances side by side, if any are.
    pub(crate) workers: Option<Arc<AtomicUsize>>,
    /// The other processes that share the search.
    #[cfg(feature = "cluster")]
    pub cluster: Option<crate::cluster::Cluster>,
    /// Where the search saves itself.
    pub checkpoint: Option<Checkpoint>,
}

impl Options {
    /// Whether the search runs on ranks, be it only one.
    pub(crate) fn has_ranks(&self) -> bool {
        self.checkpoint.is_some() || self.cluster_size().is_some()
    }

    /// Whether the number of solutions is asked for.
    pub(crate) fn counts(&self) -> bool {
        self.count || self.list.is_some() || (self.distinct.is_some() && !self.unique)
    }

    /// What tells solutions apart, if more than one is looked for.
    pub(crate) fn tells_apart(&self) -> Option<Distinct> {
        let usual = if self.unique { Distinct::Moves } else { Distinct::Order };
        (self.counts() || self.unique).then(|| self.distinct.unwrap_or(usual))
    }

    /// Each instance of a batch after the first saves into a folder of its own.
    pub(super) fn for_instance(&self, number: usize) -> Options {
        let mut options = self.clone();
        if let Some(checkpoint) = options.checkpoint.as_mut().filter(|_| number > 1) {
            checkpoint.folder.push(format!("instance-{number}"));
        }
        options
    }

    /// The same, for a search that is neither shared nor saved.
    pub(super) fn on_its_own(self) -> Options {
        Options {
            #[cfg(feature = "cluster")]
            cluster: None,
            checkpoint: None,
            ..self
        }
    }

    pub(crate) fn cluster_size(&self) -> Option<usize> {
        cfg_select! {
            feature = "cluster" => self.cluster.as_ref().map(crate::cluster::Cluster::size),
            _ => None,
        }
    }

    pub(crate) fn resources(&self, stop: Stop) -> Resources {
        const DEFAULT_TABLE_BYTES: u64 = 1 << 30;
        let share_of_limit = self.limits.memory.map_or(u64::MAX, |limit| limit / 2);
        Resources {
            stop,
            schedule: self.schedule,
            table_bytes: self.table_memory.unwrap_or(DEFAULT_TABLE_BYTES).min(share_of_limit),
            may_take_more: self.table_memory.is_none() && !self.has_ranks(),
            cache: self.cache.clone(),
            threads: self.thread_count(),
            jit: self.backend.jit(self.limits.memory),
        }
    }

    /// A memory limit is for the whole run, so one instance may need all of it.
    pub(crate) fn allows_side_by_side(&self) -> bool {
        self.limits.memory.is_none() && !self.has_ranks()
    }

    /// The threads that one search may use, now and once the rest of its batch is over.
    pub(crate) fn threads_for_one(&self) -> RangeInclusive<usize> {
        let workers = self.workers.as_ref().map_or(1, |it| it.load(Relaxed).max(1));
        (self.thread_count() / workers).max(1)..=self.thread_count()
    }

    pub(crate) fn thread_count(&self) -> usize {
        const MOST: usize = 1024;
        static CORES: LazyLock<Option<NonZeroUsize>> =
            LazyLock::new(|| std::thread::available_parallelism().ok());
        let most = if IS_WASM { 1 } else { MOST };
        self.threads.or_else(|| *CORES).map_or(1, NonZeroUsize::get).min(most)
    }
}

/// What runs the rules. All give the same answers, and the same counts unless a reduction rewrites
/// the rules, which `Interpreter` does without.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Backend {
    /// Machine code made at load time. Where none can be made, `Portable` stands in. Rules that are
    /// very slow to compile are treated as under `Auto`.
    Native,
    /// The plain evaluator.
    Interpreter,
    /// Bytecode, which is ready at once and runs anywhere.
    Portable,
    /// `Portable` at first, and `Native` once the work so far would have paid for compiling.
    #[default]
    Auto,
}

impl Backend {
    /// The tasks that are derived for tables and `bidirectional` have no evaluator to run on.
    fn jit(self, memory: Option<u64>) -> Jit {
        match self {
            Backend::Native => Jit::AtOnce { memory },
            Backend::Portable => Jit::Never,
            Backend::Auto | Backend::Interpreter => Jit::WhenItPays { memory },
        }
    }
}

impl fmt::Display for Backend {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            Backend::Native => "native",
            Backend::Interpreter => "interpreter",
            Backend::Portable => "portable",
            Backend::Auto => "auto",
        })
    }
}
