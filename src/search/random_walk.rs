//! Sample states, the same in every run.

use super::space::{Space, Successors};

/// With more successors than this, a step chooses among the first.
const MOST_CHOICES: usize = 100;

/// So many states, along walks from the start that are no longer than `longest`. A walk also ends
/// at a fault, which is for a search to meet.
pub fn random_walk(
    space: &mut impl Space,
    start: &[u64],
    states: usize,
    longest: usize,
) -> Vec<Vec<u64>> {
    let (mut successors, mut random) = (Successors::default(), fastrand::Rng::with_seed(0));
    let mut walk = vec![start.to_vec()];
    for nth in 1..states {
        if nth % longest == 0 || space.expand(&walk[nth - 1], 0, &mut successors).is_err() {
            successors.clear();
        }
        let next = successors.records(start.len()).take(MOST_CHOICES).map(|(_, _, next)| next);
        let next = next.filter(|it| space.is_forbidden(it).is_ok_and(|it| !it));
        walk.push(random.choice(next.collect::<Vec<_>>()).unwrap_or(start).to_vec());
    }
    walk
}
