//! What one instance of a batch leaves for the next: analysed rules, tables and machine code.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex};

use foldhash::HashMap;

use super::ladder::Climb;
use super::{Algorithm, Backend};
use crate::heuristics::Heuristic;
use crate::lang::value::{Symbols, Value};
use crate::model::Model;
use crate::model::domain::Domain;
use crate::native::Compiled;
use crate::search::team::lock;
use crate::source::Diagnostic;
use crate::spec::board::Shape;
use crate::task::ground::{Ground, TooLarge};
use crate::task::layout::Layout;

/// Layouts that are kept at once.
const KEPT: usize = 16;

/// The layouts of a batch, the one used last first.
#[derive(Default)]
pub struct Shelf(Mutex<VecDeque<Arc<Prepared>>>);

/// The work that all instances of one layout share.
pub struct Prepared {
    likeness: Likeness,
    /// `None` if the code reads the run-time params as data.
    runtime_params: Option<Vec<i64>>,
    pub ground: Result<Ground, TooLarge>,
    pub kits: Mutex<HashMap<(Method, usize), Arc<Kit>>>,
    pub climbs: Mutex<HashMap<Method, Climb>>,
}

/// A way to search. It has a kit for each level of `auto`.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Method {
    pub heuristic: String,
    pub algorithm: Algorithm,
    pub backend: Backend,
}

/// A heuristic, and the rules compiled with it.
pub struct Kit {
    pub heuristic: Heuristic,
    pub layout: Layout,
    pub code: Option<Compiled>,
    /// Why there is no code, if the user should know.
    pub warning: Option<Diagnostic>,
}

/// All that the rules of one file depend on, apart from the start.
#[derive(PartialEq)]
struct Likeness {
    params: Vec<Option<Value>>,
    variables: Vec<(Shape, Domain)>,
    symbols: Symbols,
    goal: (Vec<(usize, u64)>, bool),
}

impl Shelf {
    /// Only a heuristic that is not derived from the goal `allows_runtime_params` to be left open.
    pub fn prepare(
        &self,
        model: &Model,
        start: &[u64],
        allows_runtime_params: bool,
    ) -> Arc<Prepared> {
        let likeness = Likeness {
            params: model.params.clone(),
            variables: model.variables.iter().map(|it| (it.shape, it.domain.clone())).collect(),
            symbols: model.symbols.clone(),
            goal: (model.goal.cells.clone(), model.goal.when.is_some()),
        };
        let mut kept = lock(&self.0);
        let is_like = |it: &Arc<Prepared>| {
            it.likeness == likeness
                && it.ground.as_ref().is_ok_and(|ground| ground.suits(model, start))
        };
        let has_runtime_params = |it: &Arc<Prepared>| {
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

        let prepared = Arc::new(Prepared {
            likeness,
            runtime_params: (!is_open).then(|| model.runtime_params.clone()),
            ground: Ground::new(model, is_open),
            kits: Mutex::default(),
            climbs: Mutex::default(),
        });
        let mut kept = lock(&self.0);
        kept.push_front(Arc::clone(&prepared));
        kept.truncate(KEPT);
        prepared
    }
}
