//! Judges heuristics by their estimates in states near and far from the start.

use std::sync::Arc;

use super::Heuristic;
use crate::backend::{Jit, Program, Runner};
use crate::search::random_walk::random_walk;
use crate::task::term::{Term, Terms};
use crate::task::{Fallible, Formula, Task};

const SAMPLES: usize = 240;
const LONGEST_WALK: usize = 60;
/// A heuristic is worth its time if it adds one part in this many to the others.
const LEAST_GAIN: u128 = 50;

/// The codes of the states along some random walks.
fn samples(task: &Task) -> Vec<Vec<u64>> {
    let layout = task.layout(Fallible::safe(Term::ZERO));
    let (start, program) = (
        layout.pack_codes(task.start.iter().copied()),
        Program::blind(task.clone(), layout, Jit::Never),
    );
    let walk = random_walk(&mut Runner::derived(&program), &start, SAMPLES, LONGEST_WALK);
    walk.iter().map(|state| program.layout.codes(state)).collect()
}

/// Those of the `candidates` that add enough to the greatest of the others. Earlier ones win ties.
pub fn useful(task: &Task, candidates: Vec<Arc<dyn Heuristic>>) -> Vec<Arc<dyn Heuristic>> {
    let states = samples(task);
    let estimates = |heuristic: &Arc<dyn Heuristic>| {
        let mut terms = Terms::new(&task.variables);
        let term = heuristic.term(&mut terms);
        let formula = Formula::new(terms, term);
        states.iter().map(|codes| formula.value(codes) as u64).collect::<Vec<_>>()
    };
    let mut rest: Vec<_> = candidates.into_iter().map(|it| (estimates(&it), it)).collect();
    // A dead end counts as a little more than any estimate.
    let all = rest.iter().flat_map(|(estimates, _)| estimates);
    let dead_end = all.filter(|&&it| it != u64::MAX).max().map_or(1, |most| most + most / 4 + 1);
    let (mut chosen, mut greatest) = (Vec::new(), vec![0; states.len()]);
    loop {
        let total = |with: &[u64]| -> u128 {
            greatest.iter().zip(with).map(|(&a, &b)| u128::from(dead_end.min(b).max(a))).sum()
        };
        let enough = total(&greatest) + total(&greatest) / LEAST_GAIN;
        let best = (0..rest.len()).rev().max_by_key(|&at| total(&rest[at].0));
        let Some(best) = best.filter(|&at| total(&rest[at].0) > enough) else { return chosen };
        let (estimates, heuristic) = rest.remove(best);
        greatest
            .iter_mut()
            .zip(estimates)
            .for_each(|(most, it)| *most = dead_end.min(it).max(*most));
        chosen.push(heuristic);
    }
}
