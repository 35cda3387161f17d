//! The fewest swaps of any two items that put a list in order.
//!
//! Each place is an edge, from the value that it holds to the one that it should. A cycle of n edges
//! takes n - 1 swaps, so the fewest are the edges less the most cycles that they can be divided into.

use smallvec::SmallVec;

/// The values that a place holds and should hold.
type Edge = (u8, u8);
type Edges = SmallVec<[Edge; 64]>;

/// Each item is the place that it belongs in.
pub fn of_permutation(targets: &mut [u8]) -> u64 {
    let mut count = 0;
    for place in 0..targets.len() {
        while usize::from(targets[place]) != place {
            targets.swap(place, targets[place].into());
            count += 1;
        }
    }
    count
}

/// Where items may be equal. That is NP-hard, so it gives too few if it needs more `tries` at joining two
/// edges. The list must have the right items.
pub fn at_least(places: impl Iterator<Item = Edge>, mut tries: u32) -> u64 {
    let (mut edges, mut swaps) = (Edges::new(), 0);
    for edge in places.filter(|it| it.0 != it.1) {
        swaps += add(&mut edges, edge);
    }
    swaps + without_pairs(edges, &mut tries)
}

/// Two places that hold each other's value are best swapped at once. Gives the swaps that this makes.
fn add(edges: &mut Edges, (from, to): Edge) -> u64 {
    let opposite = edges.iter().position(|&it| it == (to, from));
    match opposite {
        Some(at) => _ = edges.swap_remove(at),
        None => edges.push((from, to)),
    }
    opposite.is_some().into()
}

/// Some edge comes before any other in its cycle, and one swap joins the two.
fn without_pairs(mut edges: Edges, tries_left: &mut u32) -> u64 {
    let least = (2 * edges.len() as u64).div_ceil(3);
    let Some(at) = with_fewest_before(&edges).filter(|_| *tries_left > 0) else { return least };
    let ((middle, to), mut fewest) = (edges.swap_remove(at), u64::MAX);
    for (before, &edge) in edges.iter().enumerate() {
        if edge.1 == middle && fewest > least && !edges[..before].contains(&edge) {
            *tries_left = tries_left.saturating_sub(1);
            let mut joined = edges.clone();
            joined.swap_remove(before);
            let swaps = 1 + add(&mut joined, (edge.0, to));
            fewest = fewest.min(swaps + without_pairs(joined, tries_left));
        }
    }
    fewest.max(least)
}

/// The edge that the fewest kinds of edge lead to.
fn with_fewest_before(edges: &[Edge]) -> Option<usize> {
    let mut sources = [0u64; 128];
    edges.iter().for_each(|&(from, to)| sources[usize::from(to)] |= 1 << (from % 64));
    (0..edges.len()).min_by_key(|&at| sources[usize::from(edges[at].0)].count_ones())
}

#[cfg(test)]
mod tests {
    use std::collections::{HashMap, VecDeque};

    #[test]
    fn a_short_list_gets_its_true_distance() {
        for goal in [[0u8, 0, 1, 1, 2, 2, 3, 3], [0, 0, 0, 1, 1, 2, 3, 4], [0, 0, 1, 1, 2, 3, 4, 5]]
        {
            let (mut distances, mut waiting) = (HashMap::from([(goal, 0)]), VecDeque::from([goal]));
            while let Some(list) = waiting.pop_front() {
                let distance = distances[&list];
                assert_eq!(super::at_least(list.into_iter().zip(goal), 400), distance, "{list:?}");
                for (a, b) in (0..8).flat_map(|a| (0..a).map(move |b| (a, b))) {
                    let mut next = list;
                    next.swap(a, b);
                    distances.entry(next).or_insert_with(|| {
                        waiting.push_back(next);
                        distance + 1
                    });
                }
            }
        }
    }

    #[test]
    fn a_long_list_gets_no_more_than_the_swaps_that_mixed_it() {
        let mut random = fastrand::Rng::with_seed(1);
        for swaps in (0..300).map(|it| it % 60) {
            let goal: [u8; 64] = std::array::from_fn(|_| random.u8(..14));
            let mut list = goal;
            (0..swaps).for_each(|_| list.swap(random.usize(..64), random.usize(..64)));
            let least = super::at_least(list.into_iter().zip(goal), random.u32(..400));
            assert!(least <= swaps, "{list:?} to {goal:?}");
        }
    }
}
