//! Facts that the goal rules out pair by pair, as "no two in one place" does. That at most one of them all
//! holds says more than the pairs do, and takes one row.

use fixedbitset::FixedBitSet;
use indexmap::IndexSet;

use crate::reactions::bitboard::ones;
use crate::task::Violation;

const MOST_FACTS: usize = 4096;

/// Slots, each with a bit for some codes. In a goal state, at most one slot holds one of its own.
pub type Clique = Violation;

/// Takes the violations of two slots away, if fewer cliques rule out all that they do.
pub fn take_cliques(violations: &mut Vec<Violation>) -> Vec<Clique> {
    let mut facts = IndexSet::new();
    let mut numbered = |(&slot, &codes): (&usize, &u64)| {
        Vec::from_iter(ones(codes).map(|code| facts.insert_full((slot, code)).0))
    };
    let pairs = violations.iter().filter(|it| it.len() == 2);
    let pairs = Vec::from_iter(pairs.map(|it| Vec::from_iter(it.iter().map(&mut numbered))));
    if facts.len() > MOST_FACTS {
        return Vec::new();
    }
    let mut rivals = vec![FixedBitSet::with_capacity(facts.len()); facts.len()];
    for pair in &pairs {
        for (own, other) in [(&pair[0], &pair[1]), (&pair[1], &pair[0])] {
            own.iter().for_each(|&it| rivals[it].extend(other.iter().copied()));
        }
    }
    let (mut uncovered, mut cliques) = (rivals.clone(), Vec::new());
    for first in 0..facts.len() {
        while !uncovered[first].is_clear() {
            let (mut members, mut candidates) = (vec![first], rivals[first].clone());
            while let Some(next) =
                candidates.intersection(&uncovered[first]).next().or(candidates.minimum())
            {
                candidates.intersect_with(&rivals[next]);
                members.push(next);
            }
            for &member in &members {
                members.iter().for_each(|&other| uncovered[member].remove(other));
            }
            cliques.push(members.iter().map(|&it| (facts[it].0, 1 << facts[it].1)).collect());
            if cliques.len() >= pairs.len() {
                return Vec::new();
            }
        }
    }
    violations.retain(|it| it.len() != 2);
    cliques
}
