//! A bound on the shortest way through some sites (Held and Karp, 1970).
//!
//! Such a way is a tree in which each site has two edges, so it costs no less than the cheapest
//! tree. A toll on each edge of a site adds the same to every way, and can make that tree dearer.

use std::hint::select_unpredictable;
use std::iter::zip;

use smallvec::{SmallVec, smallvec};

/// No distance and no toll is above this, so that no sum of three overflows.
pub const FARTHEST: i32 = 1 << 24;

pub type BySite = SmallVec<[i32; 64]>;

/// There is at least one site.
pub struct Sites {
    /// Row by row, and the same both ways.
    pub between: Vec<i32>,
    pub from_start: BySite,
    pub to_end: BySite,
}

impl Sites {
    /// The best bound in so many rounds. Each raises the tolls of the sites that have too many edges, and
    /// lowers the others, by a step that begins as one part in `fineness` of an edge. It leaves the best tolls.
    pub fn bound(&self, tolls: &mut BySite, rounds: usize, fineness: i64) -> i64 {
        let (mut tried, mut surplus) = (tolls.clone(), tolls.clone());
        let (mut best, mut step) = (i64::MIN, 0);
        for round in 0..rounds {
            let bound = self.cheapest_tree(&tried, &mut surplus);
            if round == 0 {
                step = bound.abs() / (fineness * tolls.len() as i64);
            }
            if bound > best {
                best = bound;
                tolls.copy_from_slice(&tried);
            }
            if surplus.iter().all(|&it| it == 0) {
                break;
            }
            for (toll, &surplus) in zip(&mut tried, &surplus) {
                let raised = i64::from(*toll) + step * i64::from(surplus);
                *toll = raised.clamp(-i64::from(FARTHEST), FARTHEST.into()) as i32;
            }
            step -= step * 3 / (rounds as i64 + 3);
        }
        best
    }

    /// By Prim's algorithm, less the tolls that every way pays. It notes each site's edges beyond two.
    fn cheapest_tree(&self, tolls: &[i32], surplus: &mut [i32]) -> i64 {
        let count = tolls.len();
        let mut total = -2 * tolls.iter().map(|&it| i64::from(it)).sum::<i64>();
        surplus.fill(-2);
        for ends in [&self.from_start, &self.to_end] {
            let costs = zip(ends, tolls).map(|(distance, toll)| distance + toll);
            let (cost, site) = zip(costs, 0..).min().expect("there is a site");
            total += i64::from(cost);
            surplus[site] += 1;
        }
        // Those outside the tree, each with its cheapest edge into it, and that edge's other end.
        let mut outside: SmallVec<[(usize, i32, usize); 64]> = smallvec![(0, i32::MAX, 0); count];
        outside.iter_mut().enumerate().for_each(|(site, it)| it.0 = site);
        let (mut outside, mut last) = (&mut outside[1..], 0);
        while !outside.is_empty() {
            let (row, mut nearest) = (&self.between[last * count..][..count], u64::MAX);
            for (at, (site, cost, link)) in outside.iter_mut().enumerate() {
                let edge = row[*site] + tolls[*site] + tolls[last];
                (*cost, *link) = select_unpredictable(edge < *cost, (edge, last), (*cost, *link));
                nearest = nearest.min(((*cost + 2 * FARTHEST) as u64) << 32 | at as u64);
            }
            outside.swap(0, nearest as u32 as usize);
            let (site, cost, link) = outside[0];
            total += i64::from(cost);
            surplus[site] += 1;
            surplus[link] += 1;
            (outside, last) = (&mut outside[1..], site);
        }
        total
    }
}
