//! A task with a heuristic and its reductions, ready to run.

use std::any::Any;
use std::sync::Arc;

use super::Instance;
use crate::analysis::goal_gap::goal_gap;
use crate::analysis::move_pruning::Automaton;
use crate::analysis::symmetry::{Canonical, Symmetries};
use crate::backend::{Jit, Program, Runner};
use crate::heuristics::patterns::{CosetSearch, Cosets};
use crate::heuristics::{Heuristic, Max, total};
use crate::search::space::{Canonicalise, Path, Space, Successors};
use crate::source::{Code, Diagnostic};
use crate::task::layout::Layout;

/// The greatest of some estimates.
#[derive(Clone, Default)]
pub struct Estimator {
    /// The numbers of the file's own heuristics, which nothing vouches for.
    pub formulas: Vec<usize>,
    pub derived: Max,
    /// The most memory that building their tables took.
    pub build_bytes: u64,
}

/// How a task is to be compiled.
#[derive(Clone, Copy, Default)]
pub struct Form<'a> {
    /// Whether every slot is stored, so that other tasks of the instance pack a state alike.
    pub is_whole: bool,
    pub is_depth_first: bool,
    /// Whether the [gap to the goal](goal_gap) is added to the estimate, which is then no bound.
    pub adds_goal_gap: bool,
    pub symmetries: Option<&'a Symmetries>,
    pub pruning: Option<&'a Arc<Automaton>>,
}

pub struct Compiled {
    pub estimator: Estimator,
    pub layout: Layout,
    /// `None` leaves the rules to the plain evaluator.
    pub program: Option<Program>,
    /// If so, its estimates are not the `estimator`'s alone.
    pub adds_goal_gap: bool,
    canonical: Option<Canonical>,
    is_pruned: bool,
    subtrees: Option<CosetSearch>,
}

impl Compiled {
    pub fn new(instance: &dyn Instance, estimator: Estimator, form: Form, jit: Jit) -> Compiled {
        let whole = || Layout::new(instance.variables(), |_| None);
        let (mut is_pruned, mut subtrees) = (false, None);
        let program = instance.task_with(&estimator).map(|(mut task, mut estimate)| {
            if form.adds_goal_gap {
                let gap = goal_gap(&mut task);
                estimate.value = total(&mut task.terms, vec![estimate.value, gap]);
            }
            if let Some(automaton) = form.pruning
                && let Ok(unrolled) = task.clone().unrolled()
            {
                (task, is_pruned) = (unrolled, true);
                automaton.add_to(&mut task);
            }
            let layout = if form.is_whole { whole() } else { task.layout(estimate) };
            if let ([], [only], Some(automaton)) = (
                &estimator.formulas[..],
                &estimator.derived.parts[..],
                form.pruning.filter(|_| is_pruned).cloned(),
            ) && let Ok(cosets) =
                (Arc::clone(only) as Arc<dyn Any + Send + Sync>).downcast::<Cosets>()
                && let Some(goal) = cosets.goal.clone()
            {
                subtrees = Some(CosetSearch { cosets, automaton, layout: layout.clone(), goal });
            }
            Program::new(task, estimate, layout, jit, form.is_depth_first && subtrees.is_none())
        });
        let layout = program.as_ref().map_or_else(whole, |it| it.layout.clone());
        let canonical = form.symmetries.and_then(|it| Canonical::new(it, &layout));
        let adds_goal_gap = form.adds_goal_gap;
        Compiled { estimator, layout, program, adds_goal_gap, canonical, is_pruned, subtrees }
    }

    pub fn table_bytes(&self) -> u64 {
        self.estimator.derived.table_bytes()
    }

    pub fn is_symmetric(&self) -> bool {
        self.canonical.is_some()
    }

    pub(super) fn symmetry(&self) -> Option<&dyn Canonicalise> {
        self.canonical.as_ref().map(|it| it as _)
    }

    pub fn is_pruned(&self) -> bool {
        self.is_pruned
    }

    /// A slot that has been added to the task is left at 0.
    pub fn pack(&self, codes: &[u64]) -> Vec<u64> {
        self.layout.pack_codes(codes.iter().copied())
    }

    /// The space that a search sees.
    pub(super) fn reduced<'a>(&'a self, instance: &'a dyn Instance) -> Runner<'a> {
        let mut space = instance.space(self);
        space.canonical = self.symmetry();
        space.subtrees = self.subtrees.as_ref().map(|it| it as _);
        space
    }

    pub(super) fn reduced_start(&self, instance: &dyn Instance) -> Vec<u64> {
        let mut start = self.pack(instance.start());
        self.canonical.iter().for_each(|it| _ = it.canonicalise(&mut start));
        start
    }

    /// Turns a path through states that stand for their images into one from the real start.
    pub(super) fn in_real_states(
        &self,
        instance: &dyn Instance,
        path: Path,
    ) -> Result<Path, Diagnostic> {
        let Some(canonical) = &self.canonical else { return Ok(path) };
        let mut walk = Walk::new(instance, self);
        for (wanted, _) in path.iter().skip(1) {
            walk.step(|_, next| {
                let mut image = next.to_vec();
                canonical.canonicalise(&mut image);
                image == wanted
            })?;
        }
        Ok(walk.path)
    }
}

/// A path that is laid move by move from the start.
pub(super) struct Walk<'a> {
    space: Runner<'a>,
    successors: Successors,
    pub path: Path,
}

impl<'a> Walk<'a> {
    pub fn new(instance: &'a dyn Instance, compiled: &'a Compiled) -> Self {
        let mut path = Path::default();
        path.push(&compiled.pack(instance.start()), 0);
        Walk { space: instance.space(compiled), successors: Successors::default(), path }
    }

    /// Makes the cheapest move whose operator and result are wanted.
    pub fn step(&mut self, is_wanted: impl Fn(usize, &[u64]) -> bool) -> Result<(), Diagnostic> {
        let lost = || {
            Diagnostic::new(Code::Internal, "a reduction gave a path that cannot be played")
                .help("`--without all` gets round it; please report it with the puzzle file")
        };
        let (state, paid) = self.path.iter().next_back().ok_or_else(lost)?;
        self.space.expand(state, 0, &mut self.successors).map_err(|_| lost())?;
        let each = self.successors.operators(state.len()).zip(self.successors.records(state.len()));
        let wanted = each.filter(|&(id, (_, _, next))| is_wanted(id, next));
        let (_, (cost, _, next)) = wanted.min_by_key(|(_, record)| record.0).ok_or_else(lost)?;
        self.path.push(next, paid + cost);
        Ok(())
    }
}
