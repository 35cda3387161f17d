//! A task that is ready to run, and the decision to compile it.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicU64, Ordering};

use super::bytecode::{Bytecode, Searcher, assemble};
use super::jit::Native;
use super::plan::{Plan, plan};
use super::routine::FIRST_STAGE;
use crate::task::layout::Layout;
use crate::task::term::Term;
use crate::task::{Fallible, Task};

/// What compiling costs, in the time that machine code saves on one instruction of bytecode: so
/// much to begin with, and so much for each instruction compiled.
const COMPILING: (u64, u64) = (200_000, 700);

/// When to make machine code.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Jit {
    Never,
    /// Once the work so far would have paid for it.
    WhenItPays,
    AtOnce,
}

pub struct Program {
    pub layout: Layout,
    pub(super) bytecode: Bytecode,
    /// Set by the one attempt to compile.
    native: OnceLock<Option<Native>>,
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
        let plan = plan(&mut task, &layout, estimate, searches_depth_first);
        let program = Program {
            bytecode: assemble(&task.terms, &plan.routines),
            native: if jit == Jit::Never { None.into() } else { OnceLock::new() },
            searcher: OnceLock::new(),
            executed: AtomicU64::new(0),
            layout,
            task,
            plan,
            searches_depth_first,
        };
        if jit == Jit::AtOnce {
            program.compile();
        }
        program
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

    pub(super) fn native(&self) -> Option<&Native> {
        self.native.get()?.as_ref()
    }

    /// A depth-first search on bytecode, once it is clear that no machine code will come. That could
    /// not take over in the middle of a subtree.
    pub(super) fn searcher(&self) -> Option<&Searcher> {
        (self.searches_depth_first && self.native.get()?.is_none()).then_some(())?;
        self.searcher.get_or_init(|| Searcher::new(&self.task, &self.plan)).as_ref()
    }

    /// The numbers of the routines that normalise.
    pub(super) fn stages(&self) -> std::ops::Range<usize> {
        FIRST_STAGE..self.plan.routines.len()
    }

    pub(super) fn count(&self, instructions: u64) {
        self.executed.fetch_add(instructions, Ordering::Relaxed);
    }

    /// Counts instructions of bytecode, and gives the machine code if it is due and can be had.
    pub(super) fn after(&self, instructions: u64) -> Option<&Native> {
        self.count(instructions);
        let executed = self.executed.load(Ordering::Relaxed);
        let price = COMPILING.0 + COMPILING.1 * self.bytecode.size() as u64;
        (executed >= price).then(|| self.compile()).flatten()
    }

    fn compile(&self) -> Option<&Native> {
        let Program { task, layout, plan, searches_depth_first, .. } = self;
        let compile = || Native::compile(task, layout, plan, *searches_depth_first);
        self.native.get_or_init(compile).as_ref()
    }
}
