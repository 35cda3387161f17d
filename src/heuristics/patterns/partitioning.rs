//! Saturated cost partitioning (Seipp, Keller and Helmert, 2020). Each pattern in turn keeps only as
//! much of a move's cost as its distances need, and leaves the rest to the next. The distances can
//! then be added, even if some moves change several patterns.

use super::parts::{Part, Parts};
use crate::search::Status;
use crate::search::space::DEAD_END;
use crate::search::state_graph::StateGraph;
use crate::search::stop::Stop;
use crate::task::effects::Effect;

/// Each order of the patterns gives another sum.
pub const MOST_ORDERS: usize = 3;

/// The cost of each move, if sharing them out among these patterns is likely to pay: three moves in four must
/// leave all patterns but one alone.
pub fn costs_to_share(parts: &Parts, patterns: &[Vec<Part>]) -> Option<Vec<u64>> {
    if !patterns.iter().flatten().all(|part| matches!(part, Part::Slot(_))) {
        return None;
    }
    let changed = |effect: &Effect| {
        let is_written =
            |part: &Part| matches!(part, Part::Slot(it) if effect.writes.contains_key(it));
        patterns.iter().filter(|pattern| pattern.iter().any(is_written)).count()
    };
    let wide = parts.effects.iter().filter(|it| changed(it) > 1).count();
    let cost = |it: &Effect| u64::try_from(parts.task.terms.constant(it.cost)?).ok();
    (4 * wide <= parts.effects.len()).then(|| parts.effects.iter().map(cost).collect())?
}

/// The distances in a graph whose moves have their numbers in place of costs. What they need is
/// taken from the costs that are `left`.
pub fn saturate(graph: &StateGraph, left: &mut [u64], stop: &Stop) -> Result<Vec<u64>, Status> {
    let distances = graph.distances_at(|number| left[number as usize], stop)?;
    let mut needed = vec![0; left.len()];
    for (from, number, to) in graph.moves().filter(|it| distances[it.2] != DEAD_END) {
        let most = &mut needed[number as usize];
        *most = distances[from].saturating_sub(distances[to]).max(*most);
    }
    left.iter_mut().zip(needed).for_each(|(cost, needed)| *cost -= needed);
    Ok(distances)
}
