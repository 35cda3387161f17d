//! A task that is ready to run, and the decision to compile it.

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, OnceLock};

use super::bytecode::{Bytecode, Searcher, assemble};
use super::jit::{Draft, Native};
use super::plan::{Plan, plan};
use super::reactions;
use super::routine::FIRST_STAGE;
use super::running_sums::RunningSums;
use crate::search::threads::STACK_BYTES;
use crate::task::layout::Layout;
use crate::task::term::Term;
use crate::task::{Fallible, Task};

/// What compiling costs, in the time that machine code saves on one instruction of bytecode: so
/// much to begin with, and so much for each instruction compiled.
const COMPILING: (u64, u64) = (200_000, 700);

/// The same for each [live block](Draft::live_blocks).
const PER_LIVE_BLOCK: u64 = 100;
/// With more of them, compiling takes so long that no search waits for it, and so no limit does.
const MOST_AWAITED: u64 = 1_000_000;

/// Compiling may take a quarter of a memory limit, and this much in any case.
const ALWAYS_AFFORDED: u64 = 10 << 20;

const SLOW_STAGE_TERMS: usize = 1500;

/// When to make machine code, and with how much memory.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Jit {
    Never,
    /// Once the work so far would have paid for it.
    WhenItPays {
        memory: Option<u64>,
    },
    /// The same, if it would take long.
    AtOnce {
        memory: Option<u64>,
    },
}

pub struct Program {
    pub layout: Layout,
    pub(super) bytecode: Bytecode,
    /// Whether a state may be forbidden.
    pub avoids: bool,
    pub(super) has_slow_stages: bool,
    pub(super) reactions: Option<reactions::Compiled>,
    /// Set by the one attempt to compile.
    native: Arc<OnceLock<Option<Native>>>,
    /// The instructions after which that is next thought of.
    price: AtomicU64,
    jit: Jit,
    searcher: OnceLock<Option<Searcher>>,
    task: Task,
    plan: Plan,
    searches_depth_first: bool,
    /// The instructions that all its runners have carried out.
    executed: AtomicU64,
}

impl Program {
    /// The layout must store at least what [`Task::layout`] does. If it `searches_depth_first`, it
    /// has such a search of its own.
    pub fn new(
        mut task: Task,
        estimate: Fallible,
        layout: Layout,
        jit: Jit,
        searches_depth_first: bool,
    ) -> Program {
        let stages = &task.operators[task.operators.partition_point(|it| it.stage == 0)..];
        let has_slow_stages =
            task.terms.cone(stages.iter().flat_map(|it| it.terms()), |_| false).len()
                > SLOW_STAGE_TERMS;
        let reactions =
            task.reactions.as_ref().map(|it| reactions::Compiled::new(it, &layout, &task.start));
        let searches_depth_first = searches_depth_first && reactions.is_none();
        let plan = plan(&mut task, &layout, estimate, searches_depth_first);
        let bytecode = assemble(&task.terms, &plan.routines);
        let program = Program {
            price: AtomicU64::new(COMPILING.0 + COMPILING.1 * bytecode.size() as u64),
            bytecode,
            avoids: task.avoid != Fallible::safe(Term::FALSE),
            has_slow_stages,
            reactions,
            jit,
            native: Arc::new(if jit == Jit::Never { None.into() } else { OnceLock::new() }),
            searcher: OnceLock::new(),
            executed: AtomicU64::new(0),
            layout,
            task,
            plan,
            searches_depth_first,
        };
        if let Jit::AtOnce { .. } = jit {
            program.compile(0);
        }
        program
    }

    pub fn has_reactions(&self) -> bool {
        self.reactions.is_some()
    }

    /// For a task that is only explored.
    pub fn blind(task: Task, layout: Layout, jit: Jit) -> Program {
        Program::new(task, Fallible::safe(Term::ZERO), layout, jit, false)
    }

    pub fn is_native(&self) -> bool {
        self.native().is_some()
    }

    #[cfg(test)]
    pub fn lists_operators(&self) -> bool {
        !self.plan.listed().is_empty()
    }

    #[cfg(test)]
    pub fn keeps_up_sums(&self) -> bool {
        self.running_sums().is_some()
    }

    pub(super) fn running_sums(&self) -> Option<&RunningSums> {
        self.plan.running_sums.as_ref()
    }

    pub(super) fn native(&self) -> Option<&Native> {
        self.native.get()?.as_ref()
    }

    /// A depth-first search on bytecode, once it is clear that no machine code will come. That could
    /// not take over in the middle of a subtree.
    pub(super) fn searcher(&self) -> Option<&Searcher> {
        if !self.searches_depth_first || self.native.get()?.is_some() {
            return None;
        }
        self.searcher.get_or_init(|| Searcher::new(&self.task, &self.plan)).as_ref()
    }

    /// The numbers of the routines that normalise.
    pub(super) fn stages(&self) -> std::ops::Range<usize> {
        FIRST_STAGE + self.task.reactions.as_ref().map_or(0, |it| it.last_stage())
            ..self.plan.routines.len()
    }

    pub(super) fn count(&self, instructions: u64) {
        self.executed.fetch_add(instructions, Ordering::Relaxed);
    }

    /// Counts instructions of bytecode, and gives the machine code if it is due and can be had.
    pub(super) fn after(&self, instructions: u64) -> Option<&Native> {
        self.count(instructions);
        let executed = self.executed.load(Ordering::Relaxed);
        // Of the threads that see the price paid, one takes it.
        let is_paid = |price| (executed >= price).then_some(u64::MAX);
        if self.price.fetch_update(Ordering::Relaxed, Ordering::Relaxed, is_paid).is_ok() {
            self.compile(executed);
        }
        self.native()
    }

    fn compile(&self, executed: u64) {
        let (Jit::WhenItPays { memory } | Jit::AtOnce { memory }, None) =
            (self.jit, self.native.get())
        else {
            return;
        };
        let draft = Draft::new(&self.task, &self.layout, &self.plan, self.searches_depth_first);
        let is_afforded =
            |it: &Draft| memory.is_none_or(|limit| it.bytes() <= ALWAYS_AFFORDED.max(limit / 4));
        let draft = draft.filter(is_afforded);
        let live = draft.as_ref().map_or(0, Draft::live_blocks);
        let (price, native) = (PER_LIVE_BLOCK * live, Arc::clone(&self.native));
        let compile = move || _ = native.set(draft.and_then(Draft::compile));
        if live <= MOST_AWAITED {
            compile();
        } else if executed < price {
            self.price.store(price, Ordering::Relaxed);
        } else if std::thread::Builder::new().stack_size(STACK_BYTES).spawn(compile).is_err() {
            _ = self.native.set(None);
        }
    }
}
