//! A task with a heuristic and its reductions, ready to run.

use std::sync::Arc;

use super::Instance;
use super::reduction::Reduction;
use crate::analysis::move_pruning::Automaton;
use crate::backend::{Jit, Program, Runner};
use crate::heuristics::{Computed, GapToWin, Heuristic, Max, total};
use crate::search::counting::RealSpace;
use crate::search::dominance::Dominance;
use crate::search::engine::Procedure;
use crate::search::folding::{Closure, Fold, ON_THE_WAY};
use crate::search::space::{Canonicalise, Path, Space, SubtreeSearch, Successors};
use crate::search::threads::Workers;
use crate::search::verdict::Verdict;
use crate::source::{Code, Diagnostic};
use crate::task::layout::Layout;
use crate::task::{Goal, Task};

/// The greatest of some estimates.
#[derive(Clone, Default)]
pub struct Estimator {
    /// The numbers of the file's own heuristics, which nothing vouches for.
    pub formulas: Vec<usize>,
    pub derived: Max,
    /// The part that does nearly all the work, if that is known.
    pub strongest: Option<Arc<dyn Heuristic>>,
    /// The most memory that building their tables took.
    pub build_bytes: u64,
}

impl Estimator {
    pub fn is_blind(&self) -> bool {
        self.formulas.is_empty() && self.derived.parts.iter().all(|it| it.is_zero())
    }

    pub fn is_consistent(&self) -> bool {
        self.formulas.is_empty() && self.derived.parts.iter().all(|it| it.is_consistent())
    }
}

/// Leaves a search fewer paths to follow, and a cheapest solution among them.
pub trait Transformation: Send + Sync {
    fn reduction(&self) -> Reduction;

    /// It is set aside while one of these is in use.
    fn conflicts(&self) -> &'static [Reduction] {
        &[]
    }

    fn suits(&self, _: Procedure) -> bool {
        true
    }

    /// How many plain expansions it adds to the time of each.
    fn price(&self) -> u64 {
        0
    }

    /// Whether the searches of a quick run gain by it too.
    fn helps_guides(&self) -> bool {
        false
    }

    /// One more bound, of which and the estimator's the greater counts.
    fn estimate(&self) -> Option<Arc<dyn Heuristic>> {
        None
    }

    /// Whether [the last move](Task::last_move) is the estimate, for as long as there is no other.
    fn charges_last_move(&self) -> bool {
        false
    }

    /// The moves that are made on the way to others.
    fn fold(&self, _: &Layout) -> Option<Fold> {
        None
    }

    fn rewriting(&self) -> Option<&dyn Rewriting> {
        None
    }

    fn dominance(&self, _: &Layout) -> Option<Dominance> {
        None
    }

    /// Whether a state stands for others, and so need not be one that can be reached.
    fn makes_images(&self) -> bool {
        false
    }

    /// What picks that state.
    fn canonical(&self, _: &Layout) -> Option<Box<dyn Canonicalise + Send>> {
        None
    }
}

impl dyn Transformation + '_ {
    /// Whether it needs new code.
    pub fn changes_rules(&self) -> bool {
        self.rewriting().is_some() || self.estimate().is_some() || self.charges_last_move()
    }
}

pub trait Rewriting {
    /// The task that is searched in place of this one. Its first slots and terms are the same.
    fn rewrite(&self, task: &Task) -> Option<Task>;

    /// What tells the moves that may come next, if it has added that to the task.
    fn automaton(&self) -> Option<&Arc<Automaton>> {
        None
    }
}

/// How a task is to be compiled.
#[derive(Clone, Copy, Default)]
pub struct Form<'a> {
    /// Whether every slot is stored, so that other tasks of the instance pack a state alike.
    pub is_whole: bool,
    pub is_depth_first: bool,
    /// Whether the [gap to the goal](Goal::gap) is added to the estimate, which is then no bound.
    pub adds_goal_gap: bool,
    pub transformations: &'a [&'a dyn Transformation],
}

pub struct Compiled {
    pub estimator: Arc<Estimator>,
    pub layout: Layout,
    /// `None` leaves the rules to the plain evaluator.
    pub program: Option<Arc<Program>>,
    /// If so, its estimates may be too high, and only guide a search.
    pub is_rough: bool,
    /// Of the transformations that have taken effect.
    pub reductions: Vec<Reduction>,
    fold: Option<Fold>,
    dominance: Option<Dominance>,
    canonical: Option<Box<dyn Canonicalise + Send>>,
    subtrees: Option<Arc<dyn SubtreeSearch + Send>>,
}

impl Compiled {
    pub fn new(
        instance: &dyn Instance,
        mut estimator: Arc<Estimator>,
        form: Form,
        jit: Jit,
    ) -> Compiled {
        let whole = || Layout::new(instance.variables(), |_| None);
        let (mut reductions, mut automaton, mut subtrees) = (Vec::new(), None, None);
        for transformation in form.transformations {
            if let Some(more) = transformation.estimate() {
                let estimator = Arc::make_mut(&mut estimator);
                estimator.derived.parts.push(more);
                estimator.strongest = None;
                reductions.push(transformation.reduction());
            }
        }
        let program = instance.task_with(&estimator).map(|(mut task, mut estimate)| {
            if form.adds_goal_gap {
                let gap = match task.reactions.as_deref().and_then(GapToWin::of) {
                    Some(gap) => (Arc::new(gap) as Arc<dyn Computed>).term(&mut task.terms),
                    None => Goal::of(&mut task).gap(&mut task.terms),
                };
                estimate.value = total(&mut task.terms, vec![estimate.value, gap]);
            }
            for transformation in form.transformations {
                if transformation.charges_last_move()
                    && estimator.is_blind()
                    && let Some(charge) = task.last_move()
                {
                    estimate.value = charge;
                    reductions.push(transformation.reduction());
                }
                if let Some(rewriting) = transformation.rewriting()
                    && let Some(other) = rewriting.rewrite(&task)
                {
                    (task, automaton) = (other, automaton.or(rewriting.automaton()));
                    reductions.push(transformation.reduction());
                }
            }
            let layout = if form.is_whole { whole() } else { task.layout(estimate) };
            let strongest = estimator.strongest.clone().filter(|_| form.is_depth_first);
            subtrees = strongest
                .and_then(|it| it.subtree_search(&task, automaton, &layout))
                .map(Arc::from);
            let is_depth_first = form.is_depth_first && subtrees.is_none();
            Arc::new(Program::new(task, estimate, layout, jit, is_depth_first))
        });
        let layout = program.as_ref().map_or_else(whole, |it| it.layout.clone());
        let (is_rough, (fold, dominance, canonical)) = (form.adds_goal_gap, Default::default());
        Compiled {
            estimator,
            layout,
            program,
            is_rough,
            reductions,
            fold,
            dominance,
            canonical,
            subtrees,
        }
        .with_search_changed(form.transformations)
    }

    /// The same code, for `transformations` of which those that change the rules are the same too.
    pub fn with_code_shared(&self, transformations: &[&dyn Transformation]) -> Compiled {
        let in_code =
            transformations.iter().filter(|it| it.changes_rules()).map(|it| it.reduction());
        let (fold, dominance, canonical) = Default::default();
        let code = Compiled {
            estimator: Arc::clone(&self.estimator),
            layout: self.layout.clone(),
            program: self.program.clone(),
            is_rough: self.is_rough,
            reductions: in_code.filter(|it| self.reductions.contains(it)).collect(),
            subtrees: self.subtrees.clone(),
            fold,
            dominance,
            canonical,
        };
        code.with_search_changed(transformations)
    }

    /// Takes up those of the `transformations` that need no code.
    fn with_search_changed(mut self, transformations: &[&dyn Transformation]) -> Compiled {
        for it in transformations {
            let layout = &self.layout;
            let (fold, dominance, canonical) =
                (it.fold(layout), it.dominance(layout), it.canonical(layout));
            if fold.is_some() || dominance.is_some() || canonical.is_some() {
                self.reductions.push(it.reduction());
            }
            self.fold = self.fold.or(fold);
            self.dominance = self.dominance.or(dominance);
            self.canonical = self.canonical.or(canonical);
        }
        self
    }

    pub fn has_reactions(&self) -> bool {
        self.program.as_deref().is_some_and(Program::has_reactions)
    }

    /// Whether its estimate brings a depth-first search of its own, which is many times quicker.
    pub fn searches_subtrees(&self) -> bool {
        self.subtrees.is_some()
    }

    pub fn folds(&self) -> bool {
        self.fold.is_some()
    }

    pub fn table_bytes(&self) -> u64 {
        self.estimator.derived.table_bytes()
    }

    pub fn is_symmetric(&self) -> bool {
        self.canonical.is_some()
    }

    fn symmetry(&self) -> Option<&dyn Canonicalise> {
        self.canonical.as_ref().map(|it| &**it as _)
    }

    /// Tells how it packs states from any other way.
    pub(super) fn digest(&self) -> String {
        let folded = if self.folds() { ", folded" } else { "" };
        self.layout.digest() + if self.is_symmetric() { " of images" } else { "" } + folded
    }

    /// Runs `work` on what a count needs of the puzzle in its real states.
    pub(super) fn with_real_space<'a, T>(
        &'a self,
        instance: &'a dyn Instance,
        threads: usize,
        work: impl FnOnce(&RealSpace<Runner<'a>>) -> T,
    ) -> T {
        work(&RealSpace {
            workers: Workers { count: threads, space: &|| instance.space(self) },
            start: &self.pack(instance.start()),
            symmetry: self.symmetry(),
            namer: &|state, operator| instance.move_name(self, state, operator),
        })
    }

    /// A slot that has been added to the task is left at 0.
    pub fn pack(&self, codes: &[u64]) -> Vec<u64> {
        self.layout.pack_codes(codes.iter().copied())
    }

    /// A path whose states are packed for the `other`, as this packs them.
    pub fn repacked(&self, path: &Path, other: &Compiled) -> Path {
        let mut own = Path::default();
        path.iter()
            .for_each(|(state, paid)| own.push(&self.pack(&other.layout.codes(state)), paid));
        own
    }

    /// The space that a search sees.
    pub(super) fn reduced<'a>(&'a self, instance: &'a dyn Instance) -> Runner<'a> {
        let mut space = instance.space(self);
        space.canonical = self.symmetry();
        space.dominance = self.dominance.as_ref();
        space.folding = self.fold.as_ref().map(|it| (it, Box::default()));
        space.subtrees = self.subtrees.as_ref().map(|it| &**it as _);
        space
    }

    pub(super) fn reduced_start(&self, instance: &dyn Instance) -> Vec<u64> {
        let mut start = self.pack(instance.start());
        self.canonical.iter().for_each(|it| _ = it.canonicalise(&mut start));
        start
    }

    /// Turns a path of the reduced space into one of single moves from the real start.
    pub(super) fn in_real_states(
        &self,
        instance: &dyn Instance,
        path: Path,
    ) -> Result<Path, Diagnostic> {
        if !self.is_symmetric() && !self.folds() {
            return Ok(path);
        }
        let regions = self.fold.as_ref().and_then(|it| it.regions.as_ref());
        let image = |state: &[u64]| {
            let mut members = regions.map_or_else(|| vec![state.to_vec()], |it| it.members(state));
            self.canonical
                .iter()
                .for_each(|it| members.iter_mut().for_each(|member| _ = it.canonicalise(member)));
            members.into_iter().min()
        };
        let mut walk = Walk::new(instance, self);
        walk.folding = self.fold.as_ref().map(|it| (it, Closure::default()));
        // A goal may be anywhere in a region, so the way to one may be shorter, or take one more walk.
        let mut space = instance.space(self);
        let mut is_near_goal = |id, next: &[u64]| {
            regions.is_some() && id == ON_THE_WAY && space.is_goal(next).unwrap_or(false)
        };
        for wanted in path.iter().skip(1).map(|it| image(it.0)).chain(regions.map(|_| None)) {
            if regions.is_none() || !walk.is_at_goal()? {
                walk.step(|id, next| is_near_goal(id, next) || image(next) == wanted)?;
            }
        }
        Ok(walk.path)
    }

    pub(super) fn with_real_solution(
        &self,
        instance: &dyn Instance,
        mut verdict: Verdict,
    ) -> Result<Verdict, Diagnostic> {
        if let Some((path, cost)) =
            verdict.findings.solution.as_mut().filter(|it| !it.0.is_one_of_many)
        {
            *path = self.in_real_states(instance, std::mem::take(path))?;
            if self.fold.as_ref().is_some_and(|it| it.regions.is_some()) {
                *cost = path.cost();
            }
        }
        Ok(verdict)
    }
}

/// A path that is laid move by move from the start.
pub(super) struct Walk<'a> {
    space: Runner<'a>,
    successors: Successors,
    folding: Option<(&'a Fold, Closure)>,
    pub path: Path,
}

impl<'a> Walk<'a> {
    pub fn new(instance: &'a dyn Instance, compiled: &'a Compiled) -> Self {
        let mut path = Path::default();
        path.push(&compiled.pack(instance.start()), 0);
        Walk {
            space: instance.space(compiled),
            successors: Successors::default(),
            folding: None,
            path,
        }
    }

    pub fn is_at_goal(&mut self) -> Result<bool, Diagnostic> {
        self.path.iter().next_back().map_or(Ok(false), |(state, _)| self.space.is_goal(state))
    }

    /// Makes the cheapest move whose operator and result are wanted.
    pub fn step(&mut self, is_wanted: impl FnMut(usize, &[u64]) -> bool) -> Result<(), Diagnostic> {
        self.step_if_any(is_wanted)?.map(drop).ok_or_else(lost)
    }

    /// The same, and gives its operator if there is one.
    pub fn step_if_any(
        &mut self,
        mut is_wanted: impl FnMut(usize, &[u64]) -> bool,
    ) -> Result<Option<usize>, Diagnostic> {
        let (state, paid) = self.path.iter().next_back().ok_or_else(lost)?;
        let expanded = match &mut self.folding {
            Some((fold, closure)) => {
                closure.expand(fold, &mut self.space, state, &mut self.successors)
            }
            None => self.space.expand(state, 0, &mut self.successors),
        };
        expanded.map_err(|_| lost())?;
        let each = self.successors.operators(state.len()).zip(self.successors.records(state.len()));
        let wanted = each.enumerate().filter(|&(_, (id, (_, _, next)))| is_wanted(id, next));
        let Some((nth, (id, (cost, _, next)))) = wanted.min_by_key(|(_, (_, record))| record.0)
        else {
            return Ok(None);
        };
        self.folding
            .iter()
            .for_each(|(_, closure)| closure.lead_to(nth, next.len(), &mut self.path));
        self.path.push(next, paid + cost);
        Ok(Some(id))
    }
}

fn lost() -> Diagnostic {
    Diagnostic::new(Code::Internal, "a reduction gave a path that cannot be played")
        .help("`--without all` gets round it; please report it with the puzzle file")
}
