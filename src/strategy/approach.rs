//! How the optimal search goes about it: an estimate, an algorithm, and transformations of the task.

use std::sync::Arc;

use super::Instance;
use super::compiled::{Compiled, Estimator, Form, Transformation};
use super::reduction::Reduction;
use crate::backend::Jit;
use crate::search::engine::Procedure;

#[derive(Clone)]
pub struct Plan {
    pub estimator: Arc<Estimator>,
    /// Of `auto`.
    pub level: usize,
    pub procedure: Procedure,
    /// What chose the estimator and the procedure, unless they were asked for.
    pub estimator_by: Option<Reduction>,
    pub procedure_by: Option<Reduction>,
    /// All that have been found. Some may be set aside.
    pub transformations: Vec<Arc<dyn Transformation>>,
}

#[derive(Clone)]
pub struct Approach {
    pub plan: Plan,
    pub compiled: Arc<Compiled>,
}

impl Plan {
    pub fn new(estimator: Arc<Estimator>, procedure: Procedure) -> Plan {
        let (estimator_by, procedure_by, transformations) = Default::default();
        Plan { estimator, level: 0, procedure, estimator_by, procedure_by, transformations }
    }

    pub fn with_procedure(&self, procedure: Procedure, procedure_by: Option<Reduction>) -> Plan {
        Plan { procedure, procedure_by, ..self.clone() }
    }

    pub fn with(&self, transformation: impl Transformation + 'static) -> Plan {
        let mut plan = self.clone();
        plan.transformations.push(Arc::new(transformation));
        plan
    }

    /// Whether one that has been found goes by this name.
    pub fn has(&self, reduction: Reduction) -> bool {
        self.transformations.iter().any(|it| it.reduction() == reduction)
    }

    /// Whether states may come to stand for their images, now or with another procedure.
    pub fn has_images(&self) -> bool {
        self.transformations.iter().any(|it| it.makes_images())
    }

    /// Those that suit the procedure, and conflict with nothing else that is in use.
    pub fn in_use(&self) -> Vec<&dyn Transformation> {
        let suited = self.transformations.iter().filter(|it| it.suits(self.procedure));
        let others = suited.clone().map(|it| it.reduction()).chain(self.procedure_by);
        let is_free = |it: &&Arc<dyn Transformation>| {
            !others.clone().any(|other| it.conflicts().contains(&other))
        };
        suited.clone().filter(is_free).map(|it| &**it).collect()
    }

    /// The plain expansions that take as long as one of its own.
    pub fn price(&self) -> u64 {
        1 + self.in_use().iter().map(|it| it.price()).sum::<u64>()
    }

    /// Whether the two need the same code.
    pub fn has_rules_of(&self, other: &Plan) -> bool {
        let changes = |plan: &Plan| {
            let changing = plan.in_use().into_iter().filter(|it| it.changes_rules());
            Vec::from_iter(changing.map(|it| std::ptr::from_ref(it).addr()))
        };
        Arc::ptr_eq(&self.estimator, &other.estimator)
            && self.procedure == other.procedure
            && changes(self) == changes(other)
    }

    pub fn compile(self, instance: &dyn Instance, jit: Jit) -> Approach {
        let form = Form {
            is_whole: self.procedure == Procedure::Bidirectional,
            is_depth_first: self.procedure.is_depth_first(),
            adds_goal_gap: false,
            transformations: &self.in_use(),
        };
        let compiled = Compiled::new(instance, Arc::clone(&self.estimator), form, jit);
        Approach { compiled: Arc::new(compiled), plan: self }
    }
}

impl Approach {
    pub fn reductions(&self) -> Vec<Reduction> {
        let chosen = self.plan.estimator_by.into_iter().chain(self.plan.procedure_by);
        chosen.chain(self.compiled.reductions.iter().copied()).collect()
    }
}
