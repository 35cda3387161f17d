//! Looks for a fault in the rules of a puzzle that has no solution.
//!
//! A move that faults is no part of any solution, so estimates take it for one that cannot be made,
//! and may call the start a dead end. The fault is then what the user needs to hear of.

use super::Instance;
use super::compiled::{Compiled, Form};
use super::techniques::{follow_relaxed_plans, relaxed_plan_of};
use crate::heuristics::Resources;
use crate::search::watch::Watch;
use crate::source::Diagnostic;
use crate::task::unpacked::Unpacked;
use crate::task::{Fallible, Task};

const LEAST_EXPANSIONS: u64 = 5000;
/// It may make one in so many of the expansions that showed there to be no solution.
const SHARE: u64 = 16;

/// A greedy search whose goal is any state that faults. Where the relaxation reaches none, it ends at once.
pub fn seek_fault(
    instance: &dyn Instance,
    Resources { stop, jit, .. }: &Resources,
    expanded: u64,
) -> Result<(), Diagnostic> {
    let to_fault = instance.analyses().and_then(|analyses| {
        let mut task = analyses.unrolled_from(instance.start())?;
        let goal = Fallible::safe(task.fault());
        Unpacked::of(Task { goal, goal_cells: Vec::new(), ..task })
    });
    let relaxed = to_fault.ok().and_then(|it| relaxed_plan_of(it, stop));
    let blind = Compiled::new(instance, Default::default(), Form::default(), *jit);
    let stop = stop.with_nodes(Some(LEAST_EXPANSIONS.max(expanded / SHARE)));
    follow_relaxed_plans(instance, &blind, relaxed.as_ref(), &mut Watch::new(&stop)).map(drop)
}
