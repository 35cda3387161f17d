//! What one instance of a batch leaves for the next: its task, tables and code.

use std::collections::VecDeque;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex, OnceLock};

use super::Backend;
use super::check_budget::Checks;
use crate::analysis::Analyses;
use crate::constraints::Budget;
use crate::fill_in::Problem;
use crate::lang::value::{Symbols, Value};
use crate::model::Model;
use crate::model::build::BuildCache;
use crate::model::domain::Domain;
use crate::search::limits::Abort;
use crate::search::threads::lock;
use crate::source::Diagnostic;
use crate::spec::board::Shape;
use crate::strategy::{Batch, Configuration};
use crate::task::bookkeeping::Bookkeeping;
use crate::task::ground::Grounding;
use crate::task::{Task, TooLarge};

/// Layouts that are kept at once.
const KEPT: usize = 16;

/// The layouts of a batch, the one used last first.
#[derive(Default)]
pub struct TaskCache {
    pub built: BuildCache,
    /// What the checks of the file's heuristic have left to spend, and have found.
    pub checks: Mutex<Checks>,
    /// About how many instances have yet to be handed out.
    pub instances_left: AtomicUsize,
    kept: Mutex<VecDeque<Arc<Grounded>>>,
    /// Rises with each layout that has to be made, and falls with each that is used again.
    waste: AtomicUsize,
    /// For a fill-in puzzle, the clauses of the last layout.
    problem: Mutex<Option<(ProblemKey, Arc<Problem>)>>,
}

/// With the run-time params, and the codes of the variables that are not filled in.
type ProblemKey = (Key, Vec<i64>, Vec<(usize, u64)>);

/// The work that all instances of one layout share.
pub struct Grounded {
    key: Key,
    /// `None` if the code reads the run-time params as data.
    runtime_params: Option<Vec<i64>>,
    pub grounding: Result<Grounding, TooLarge>,
    analyses: OnceLock<Analyses>,
    without_bookkeeping: OnceLock<Option<(Arc<Grounded>, Bookkeeping)>>,
    batches: Mutex<Vec<(BatchKey, Arc<Batch>)>>,
    pub consistent: Mutex<Vec<Consistent>>,
}

/// One of the file's heuristics that a solver has proved.
pub struct Consistent {
    pub index: usize,
    pub runtime_params: Vec<i64>,
    /// The proof holds for the starts that this suits.
    pub task: Task,
}

/// What instances must be asked alike, to learn from one another.
#[derive(PartialEq)]
pub struct BatchKey {
    pub heuristic: String,
    pub configuration: Configuration,
    pub backend: Backend,
}

/// All that the rules of one file depend on, apart from the start.
#[derive(Clone, PartialEq)]
struct Key {
    params: Vec<Option<Value>>,
    variables: Vec<(Shape, Domain)>,
    symbols: Symbols,
    goal: (Vec<(usize, u64)>, bool),
    /// Telling solutions apart by their moves leaves some rules out.
    rule_count: usize,
    stops_at_goal: bool,
    /// The codes that stand for others.
    projection: Option<Vec<Option<Vec<u16>>>>,
}

impl Key {
    fn of(model: &Model) -> Key {
        Key {
            params: model.params.clone(),
            variables: model.variables.iter().map(|it| (it.shape, it.domain.clone())).collect(),
            symbols: Symbols::clone(&model.symbols),
            goal: (model.goal.cells.clone(), model.goal.when.is_some()),
            rule_count: model.rules.len(),
            stops_at_goal: model.stops_at_goal,
            projection: model.projection.as_ref().map(|it| it.codes.clone()),
        }
    }
}

impl Grounded {
    fn new(
        key: Key,
        runtime_params: Option<Vec<i64>>,
        grounding: Result<Grounding, TooLarge>,
    ) -> Arc<Grounded> {
        let (analyses, without_bookkeeping, batches, consistent) = Default::default();
        Arc::new(Grounded {
            key,
            runtime_params,
            grounding,
            analyses,
            without_bookkeeping,
            batches,
            consistent,
        })
    }

    /// It is made for the first start, and serves those others that have the variable as that does.
    pub fn without_bookkeeping(&self, start: &[u64]) -> Option<(Arc<Grounded>, Bookkeeping)> {
        let made = self.without_bookkeeping.get_or_init(|| {
            let (task, dropped) = self.task().ok()?.without_bookkeeping()?;
            let mut grounding = self.grounding.clone().ok()?;
            grounding.task = task;
            Some((
                Grounded::new(self.key.clone(), self.runtime_params.clone(), Ok(grounding)),
                dropped,
            ))
        });
        made.clone().filter(|it| it.0.task().is_ok_and(|task| task.suits(start)))
    }

    pub fn task(&self) -> Result<&Task, TooLarge> {
        self.grounding.as_ref().map(|it| &it.task).map_err(|it| *it)
    }

    /// Whether its task reads run-time params, so that nothing can be derived from it.
    pub fn is_open(&self) -> bool {
        self.task().is_ok_and(|it| it.terms.param_count() > 0)
    }

    pub fn analyses(&self) -> Result<&Analyses, TooLarge> {
        let task = self.task().ok().filter(|_| !self.is_open()).ok_or(TooLarge)?;
        Ok(self.analyses.get_or_init(|| Analyses::new(task.clone())))
    }

    pub fn batch(&self, key: BatchKey) -> Arc<Batch> {
        let mut all = lock(&self.batches);
        let known = all.iter().position(|it| it.0 == key).unwrap_or_else(|| {
            all.push((key, Arc::default()));
            all.len() - 1
        });
        Arc::clone(&all[known].1)
    }
}

impl TaskCache {
    pub fn problem<'a>(
        &self,
        model: &Model,
        budget: &'a Budget<'a>,
    ) -> Result<Arc<Problem>, Abort<Diagnostic>> {
        let key = (Key::of(model), model.runtime_params.clone(), model.constants().collect());
        if let Some((_, known)) = lock(&self.problem).as_ref().filter(|it| it.0 == key) {
            return Ok(Arc::clone(known));
        }
        let problem = Arc::new(Problem::new(model, budget)?);
        *lock(&self.problem) = Some((key, Arc::clone(&problem)));
        Ok(problem)
    }

    /// Only a heuristic that is not derived from the goal `allows_runtime_params` to be left open.
    pub fn prepare(
        &self,
        model: &Model,
        start: &[u64],
        allows_runtime_params: bool,
    ) -> Arc<Grounded> {
        let (key, mut kept) = (Key::of(model), lock(&self.kept));
        let is_like = |it: &Arc<Grounded>| {
            it.key == key
                && it.grounding.as_ref().is_ok_and(|grounding| grounding.task.suits(start))
        };
        let has_runtime_params = |it: &Arc<Grounded>| {
            it.runtime_params.as_ref().map_or(allows_runtime_params, |runtime_params| {
                *runtime_params == model.runtime_params
            })
        };
        if let Some(found) = kept
            .iter()
            .position(|it| has_runtime_params(it) && is_like(it))
            .and_then(|at| kept.remove(at))
        {
            self.waste.store(self.waste.load(Relaxed).saturating_sub(KEPT / 4), Relaxed);
            kept.push_front(Arc::clone(&found));
            return found;
        }
        // A lone instance gains from having its numbers folded in. The second shows that they change.
        let is_open = allows_runtime_params && kept.iter().any(is_like);
        drop(kept);

        let runtime_params = (!is_open).then(|| model.runtime_params.clone());
        let grounded = Grounded::new(key, runtime_params, Grounding::new(model, is_open));
        let mut kept = lock(&self.kept);
        kept.push_front(Arc::clone(&grounded));
        // Where layouts seldom come back, memory that is freed at once is still in the processor's cache.
        let waste = self.waste.load(Relaxed).min(2 * KEPT) + 1;
        self.waste.store(waste, Relaxed);
        kept.truncate(if waste > KEPT + KEPT / 2 { 2 } else { KEPT });
        grounded
    }
}
