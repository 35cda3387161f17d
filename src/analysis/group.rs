//! The group that some permutations generate, as a chain of stabilisers. The construction is
//! Schreier and Sims's, in the form of Knuth, "Efficient representation of perm groups" (1991).

use std::sync::Arc;

use crate::search::Status;
use crate::search::watch::Watch;

pub const MOST_POINTS: usize = 256;

/// The image of each point.
pub type Element = Vec<u8>;

#[derive(Clone)]
pub struct Group {
    /// Level `k` is for the elements that fix every point before `k`.
    levels: Vec<Level>,
    /// The points whose levels have more than the identity, in order.
    base: Vec<usize>,
}

#[derive(Clone, Default)]
struct Level {
    generators: Vec<Arc<[u8]>>,
    /// For each other point that this one can be taken to: an element that does so, and its inverse.
    transversal: Vec<(u8, Arc<[Element; 2]>)>,
}

enum Job {
    /// The element belongs to this level's group.
    Include(usize, Element),
    /// The level needs an element that takes its point where this one does.
    Cover(usize, Element),
}

pub fn unit(points: usize) -> Element {
    (0..points).map(|point| point as u8).collect()
}

/// `inner` and then `outer`.
pub fn product(outer: &[u8], inner: &[u8]) -> Element {
    inner.iter().map(|&point| outer[usize::from(point)]).collect()
}

pub fn write_product(outer: &[u8], inner: &[u8], to: &mut [u8]) {
    to.iter_mut().zip(inner).for_each(|(image, &point)| *image = outer[usize::from(point)]);
}

pub fn inverse(element: &[u8]) -> Element {
    let mut inverse = element.to_vec();
    (0..element.len()).for_each(|point| inverse[usize::from(element[point])] = point as u8);
    inverse
}

impl Level {
    fn towards(&self, point: u8) -> Option<&[Element; 2]> {
        self.transversal.iter().find(|it| it.0 == point).map(|it| &*it.1)
    }
}

impl Group {
    pub fn trivial(points: usize) -> Group {
        Group { levels: vec![Level::default(); points], base: Vec::new() }
    }

    /// The logarithm to base 2 of the number of elements.
    pub fn bits(&self) -> f64 {
        self.base.iter().map(|&at| (self.levels[at].transversal.len() as f64 + 1.0).log2()).sum()
    }

    pub fn contains(&self, element: &[u8]) -> bool {
        let (mut rest, mut spare) = (element.to_vec(), element.to_vec());
        for (point, level) in self.levels.iter().enumerate() {
            if usize::from(rest[point]) != point {
                let Some([_, back]) = level.towards(rest[point]) else { return false };
                write_product(back, &rest, &mut spare);
                std::mem::swap(&mut rest, &mut spare);
            }
        }
        true
    }

    /// The group with one more generator. `None` if it would have more than so many `bits`.
    pub fn with(
        &self,
        generator: &[u8],
        bits: f64,
        watch: &mut Watch,
    ) -> Result<Option<Group>, Status> {
        let (mut group, mut jobs) = (self.clone(), vec![Job::Include(0, generator.to_vec())]);
        while let Some(job) = jobs.pop() {
            watch.step()?;
            match job {
                Job::Include(_, element) if group.contains(&element) => {}
                Job::Include(at, element) => {
                    let level = &mut group.levels[at];
                    let known = level.transversal.iter().map(|it| product(&element, &it.1[0]));
                    jobs.extend(known.chain([element.clone()]).map(|it| Job::Cover(at, it)));
                    level.generators.push(element.into());
                }
                Job::Cover(at, element) if usize::from(element[at]) == at => {
                    jobs.push(Job::Include(at + 1, element))
                }
                Job::Cover(at, element) => {
                    let level = &mut group.levels[at];
                    if let Some([_, back]) = level.towards(element[at]) {
                        jobs.push(Job::Include(at + 1, product(back, &element)));
                        continue;
                    }
                    jobs.extend(
                        level.generators.iter().map(|it| Job::Cover(at, product(it, &element))),
                    );
                    let back = inverse(&element);
                    level.transversal.push((element[at], Arc::new([element, back])));
                    if let Err(place) = group.base.binary_search(&at) {
                        group.base.insert(place, at);
                    }
                    if group.bits() > bits {
                        return Ok(None);
                    }
                }
            }
        }
        Ok(Some(group))
    }

    /// Replaces an element by the least of its products with the group's, which stands for its coset.
    pub fn make_least(&self, element: &mut Element, spare: &mut Element) {
        for &at in &self.base {
            let images = self.levels[at].transversal.iter();
            let least = images.min_by_key(|it| element[usize::from(it.0)]);
            if let Some((_, by)) = least.filter(|it| element[usize::from(it.0)] < element[at]) {
                write_product(element, &by[0], spare);
                std::mem::swap(element, spare);
            }
        }
    }

    /// An element that takes each point to one that `suits` it, if one turns up in so many `tries`.
    pub fn find(&self, suits: impl Fn(usize, usize) -> bool, tries: usize) -> Option<Element> {
        // For each number of levels chosen, the points whose images the last of them settles.
        let mut settled = vec![Vec::new(); self.base.len() + 1];
        for point in 0..self.levels.len() {
            let moves_it = |&at: &usize| {
                self.levels[at].transversal.iter().any(|it| usize::from(it.1[0][point]) != point)
            };
            settled[self.base.iter().rposition(moves_it).map_or(0, |last| last + 1)].push(point);
        }
        let mut waiting = vec![(0, unit(self.levels.len()))];
        for _ in 0..tries {
            let (depth, element) = waiting.pop()?;
            if settled[depth].iter().all(|&point| suits(point, element[point].into())) {
                let Some(&at) = self.base.get(depth) else { return Some(element) };
                let others = self.levels[at].transversal.iter();
                waiting.extend(others.map(|it| (depth + 1, product(&element, &it.1[0]))));
                waiting.push((depth + 1, element));
            }
        }
        None
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;

    #[test]
    fn a_group_has_the_elements_and_the_cosets_that_listing_gives() {
        for seed in 0..60 {
            let mut random = fastrand::Rng::with_seed(seed);
            let mut shuffled = |moved: usize| {
                let (mut element, first) = (unit(7), random.usize(..=7 - moved));
                random.shuffle(&mut element[first..][..moved]);
                element
            };
            let (generators, other) = ([shuffled(3), shuffled(4)], shuffled(7));
            let group = generators.iter().fold(Group::trivial(7), |group, generator| {
                group
                    .with(generator, f64::MAX, &mut Watch::new(&Default::default()))
                    .unwrap()
                    .unwrap()
            });
            let (mut all, mut waiting) = (BTreeSet::new(), vec![unit(7)]);
            while let Some(element) = waiting.pop() {
                if all.insert(element.clone()) {
                    waiting.extend(generators.iter().map(|it| product(it, &element)));
                }
            }
            assert_eq!(group.bits().exp2().round() as usize, all.len());
            assert!(all.iter().all(|it| group.contains(it)));
            let found = group.find(|point, image| usize::from(other[point]) == image, 1000);
            assert_eq!(found.as_ref(), all.get(&other));
            let mut least = other.clone();
            group.make_least(&mut least, &mut unit(7));
            assert_eq!(Some(least), all.iter().map(|it| product(&other, it)).min());
        }
    }
}
