//! What one instance of a batch leaves for the next: its task, tables and code.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex};

use foldhash::HashMap;

use super::{Algorithm, Backend};
use crate::lang::value::{Symbols, Value};
use crate::model::Model;
use crate::model::domain::Domain;
use crate::search::threads::lock;
use crate::spec::board::Shape;
use crate::strategy::Escalation;
use crate::task::TooLarge;
use crate::task::ground::Grounding;

/// Layouts that are kept at once.
const KEPT: usize = 16;

/// The layouts of a batch, the one used last first.
#[derive(Default)]
pub struct TaskCache(Mutex<VecDeque<Arc<Grounded>>>);

/// The work that all instances of one layout share.
pub struct Grounded {
    key: Key,
    /// `None` if the code reads the run-time params as data.
    runtime_params: Option<Vec<i64>>,
    pub grounding: Result<Grounding, TooLarge>,
    escalations: Mutex<HashMap<Method, Arc<Mutex<Escalation>>>>,
}

/// A way to search.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Method {
    pub heuristic: String,
    pub algorithm: Algorithm,
    pub backend: Backend,
}

/// All that the rules of one file depend on, apart from the start.
#[derive(PartialEq)]
struct Key {
    params: Vec<Option<Value>>,
    variables: Vec<(Shape, Domain)>,
    symbols: Symbols,
    goal: (Vec<(usize, u64)>, bool),
}

impl Grounded {
    pub fn escalation(&self, method: Method) -> Arc<Mutex<Escalation>> {
        Arc::clone(lock(&self.escalations).entry(method).or_default())
    }
}

impl TaskCache {
    /// Only a heuristic that is not derived from the goal `allows_runtime_params` to be left open.
    pub fn prepare(
        &self,
        model: &Model,
        start: &[u64],
        allows_runtime_params: bool,
    ) -> Arc<Grounded> {
        let key = Key {
            params: model.params.clone(),
            variables: model.variables.iter().map(|it| (it.shape, it.domain.clone())).collect(),
            symbols: model.symbols.clone(),
            goal: (model.goal.cells.clone(), model.goal.when.is_some()),
        };
        let mut kept = lock(&self.0);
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
            kept.push_front(Arc::clone(&found));
            return found;
        }
        // A lone instance gains from having its numbers folded in. The second shows that they change.
        let is_open = allows_runtime_params && kept.iter().any(is_like);
        drop(kept);

        let grounded = Arc::new(Grounded {
            key,
            runtime_params: (!is_open).then(|| model.runtime_params.clone()),
            grounding: Grounding::new(model, is_open),
            escalations: Mutex::default(),
        });
        let mut kept = lock(&self.0);
        kept.push_front(Arc::clone(&grounded));
        kept.truncate(KEPT);
        grounded
    }
}
