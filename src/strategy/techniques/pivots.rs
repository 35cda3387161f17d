//! A batch that asks for many ways through one space learns the distances from a few of its states.

use std::sync::{Arc, Mutex};

use crate::heuristics::{Heuristic, Pivots, SharedSpace};
use crate::search::engine::Procedure;
use crate::search::limits::Abort;
use crate::search::state_graph::{AtGoal, StateGraph};
use crate::search::threads::lock;
use crate::search::watch::Watch;
use crate::search::{Limit, Status};
use crate::source::Diagnostic;
use crate::strategy::compiled::{Compiled, Estimator, Form, Transformation};
use crate::strategy::configuration::Growth;
use crate::strategy::reduction::Reduction;
use crate::strategy::run::Run;
use crate::strategy::technique::{Declaration, Technique, Turn};

pub const DECLARATION: Declaration = Declaration::reduction::<Survey>(Reduction::Pivots, |it| {
    it.growth != Growth::Fixed && !it.has_ranks()
});

/// The expansions that a batch must be expected to take before it is looked at.
const FIRST_WAIT: u64 = 20_000;
/// More make each estimate dearer than they save.
const PIVOTS: [usize; 2] = [8, 24];
/// The expansions that it must be expected to take, for each state and pivot.
const PRICE: u64 = 1;

#[derive(Clone, Default)]
struct Survey {
    /// Once it has been looked for.
    space: Option<Option<Arc<SharedSpace>>>,
    /// The place in [`PIVOTS`] of what comes next.
    level: usize,
    /// For each level. Instances that run side by side wait for one another's.
    built: Arc<Mutex<[Option<Arc<Pivots>>; PIVOTS.len()]>>,
}

impl Transformation for Arc<Pivots> {
    fn reduction(&self) -> Reduction {
        Reduction::Pivots
    }

    fn suits(&self, procedure: Procedure) -> bool {
        procedure != Procedure::Bidirectional
    }

    fn estimate(&self) -> Option<Arc<dyn Heuristic>> {
        Some(Arc::clone(self) as _)
    }
}

impl Technique for Survey {
    /// Only as an instance begins is its task sure to be the batch's.
    fn due(&self, run: &Run) -> Option<u64> {
        let price = match &self.space {
            None => FIRST_WAIT,
            Some(space) => PRICE * space.as_ref()?.size * *PIVOTS.get(self.level)? as u64,
        };
        (run.effort == 0 && run.forecast >= run.resources.schedule.after(price)).then_some(0)
    }

    fn take_turn(&mut self, run: &mut Run) -> Turn {
        let Some(Some(space)) = self.space.clone() else {
            let task = run.instance.task_with(&Estimator::default());
            self.space = Some(task.and_then(|it| SharedSpace::of(it.0)).map(Arc::new));
            return Ok(());
        };
        let (level, built) = (self.level, Arc::clone(&self.built));
        let known = &mut lock(&built)[level];
        if known.is_none() {
            match survey(run, &space, PIVOTS[level]) {
                Ok(pivots) => *known = Some(Arc::new(pivots)),
                Err(Abort::Stopped(
                    status @ (Status::Interrupted | Status::Limit(Limit::Time)),
                )) => {
                    self.space = Some(None);
                    return Err(status.into());
                }
                // A search need not come to the state with the fault, nor take that much memory.
                Err(_) => self.space = Some(None),
            }
        }
        if let Some(pivots) = known.clone() {
            let mut plan = run.plan().clone();
            plan.transformations.retain(|it| it.reduction() != Reduction::Pivots);
            run.note(format!("The batch has learnt the {}.", pivots.description()));
            run.adopt(run.compile(plan.with(pivots)));
            // What was expected held for the estimate before.
            (self.level, run.forecast) = (level + 1, 0);
            run.job.batch().forget_pace();
        }
        Ok(())
    }

    fn copy(&self) -> Option<Box<dyn Technique>> {
        Some(Box::new(self.clone()))
    }
}

/// Goes through all the states that this instance can reach.
fn survey(run: &Run, space: &SharedSpace, pivots: usize) -> Result<Pivots, Abort<Diagnostic>> {
    let blind = Compiled::new(run.instance, Arc::default(), Form::default(), run.resources.jit);
    let (start, mut stop) = (blind.pack(run.instance.start()), run.stop_for(&blind));
    stop.limits.nodes = None;
    let (rules, watch) = (&mut run.instance.space(&blind), Watch::new(&stop));
    let room = watch.memory();
    let graph = StateGraph::explore(rules, [&start[..]].into_iter(), AtGoal::GoOn, watch)?;
    if let Some(status) = graph.stopped_by() {
        return Err(status.into());
    } else if room.is_some_and(|it| graph.peak_bytes + space.bytes(graph.len(), pivots) > it / 2) {
        return Err(Status::Limit(Limit::Memory).into());
    }
    Ok(Pivots::new(space, (&graph, &blind.layout), pivots, &stop)?)
}
