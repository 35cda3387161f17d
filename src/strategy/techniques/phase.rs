//! One phase of a permutation puzzle: with the moves of one group, get into a smaller one. It is a
//! search from both ends among the smaller group's cosets.

use std::collections::hash_map::Entry;

use foldhash::{HashMap, HashSet};
use xxhash_rust::xxh3::xxh3_64;

use crate::analysis::generators::Generator;
use crate::analysis::group::{Element, Group, inverse, unit, write_product};
use crate::analysis::move_pruning::Automaton;
use crate::search::Status;
use crate::search::memory::{Budget, OutOfMemory};
use crate::search::watch::Watch;

/// Beside a coset's element on the rim, its entry among the distances.
const ENTRY_BYTES: usize = 32;
/// Ways out of a phase that are more moves longer than the shortest are not looked for.
const SLACK: usize = 2;

/// Some moves from the start, and where each piece then lies.
#[derive(Clone)]
pub struct Partial {
    pub moves: Vec<u8>,
    pub places: Element,
}

pub struct Phase {
    cosets: Cosets,
    /// For each of its moves: the number in the puzzle, where it takes a place, and the reverse.
    moves: Vec<(u8, Element, Element)>,
    automaton: Automaton,
    /// The moves from each coset near the goal, by the coset's hash.
    distances: HashMap<u64, u8>,
    /// Elements of the cosets that are `radius` moves away, one after another.
    rim: Vec<u8>,
    radius: usize,
    /// Those of the rim before, whose neighbours a turn that was cut short has yet to enter.
    inner: Vec<u8>,
}

struct Cosets {
    group: Group,
    room: [Element; 2],
}

/// The ways out that have been found.
struct Exits {
    found: Vec<Partial>,
    seen: HashSet<Element>,
    wanted: usize,
}

impl Cosets {
    fn hash(&mut self, element: &[u8]) -> u64 {
        let [least, spare] = &mut self.room;
        least.copy_from_slice(element);
        self.group.make_least(least, spare);
        xxh3_64(least)
    }
}

impl Phase {
    pub fn new(generators: &[Generator], allowed: &[usize], goal: Group) -> Phase {
        let both_ways = |&by: &usize| {
            (by as u8, generators[by].element.clone(), inverse(&generators[by].element))
        };
        let moves: Vec<_> = allowed.iter().map(both_ways).collect();
        let sources: Vec<_> =
            moves.iter().map(|it| it.2.iter().map(|&from| from.into()).collect()).collect();
        let solved = unit(generators[0].element.len());
        let mut cosets = Cosets { group: goal, room: [solved.clone(), solved.clone()] };
        Phase {
            distances: HashMap::from_iter([(cosets.hash(&solved), 0)]),
            moves,
            automaton: Automaton::new(&sources, &vec![1; sources.len()]),
            rim: solved,
            radius: 0,
            inner: Vec::new(),
            cosets,
        }
    }

    /// Up to `wanted` of the shortest ways on from the `starts`, none of more moves in all than `most`.
    pub fn exits(
        &mut self,
        starts: &[Partial],
        (wanted, mut most): (usize, usize),
        budget: &mut Budget,
        watch: &mut Watch,
    ) -> Result<Vec<Partial>, Status> {
        self.fill_rim(budget, watch)?;
        let mut exits = Exits { found: Vec::new(), seen: HashSet::default(), wanted };
        let mut length = starts.iter().map(|it| it.moves.len()).min().unwrap_or(usize::MAX);
        while length <= most && exits.found.len() < wanted {
            let near_enough = starts.iter().filter(|it| it.moves.len() <= length);
            let growth = self.automaton.branching.max(1.1);
            let forward = |radius: usize| -> f64 {
                let beyond = near_enough
                    .clone()
                    .filter_map(|it| (length - it.moves.len()).checked_sub(radius));
                beyond.map(|depth| growth.powi(depth as i32)).sum()
            };
            // The cosets near the goal serve later searches too, so they get the larger share.
            while self.radius < usize::from(u8::MAX)
                && 3.0 * forward(self.radius) > self.next_layer()
            {
                (self.inner, self.radius) = (std::mem::take(&mut self.rim), self.radius + 1);
                self.fill_rim(budget, watch)?;
            }
            for start in near_enough {
                let (left, points) = (length - start.moves.len(), start.places.len());
                let (mut moves, mut room) = (start.moves.clone(), vec![0; left * points]);
                self.descend((&start.places, 0), &mut moves, &mut room, &mut exits, watch)?;
            }
            most = if exits.found.is_empty() { most } else { most.min(length + SLACK) };
            length += 1;
        }
        Ok(exits.found)
    }

    /// The work to widen the radius by one.
    fn next_layer(&self) -> f64 {
        (self.rim.len() / self.moves[0].1.len() * self.moves.len()) as f64
    }

    fn fill_rim(&mut self, budget: &mut Budget, watch: &mut Watch) -> Result<(), Status> {
        let mut earlier = self.moves[0].1.clone();
        let points = earlier.len();
        while let Some(last) = self.inner.len().checked_sub(points) {
            watch.step()?;
            self.distances.try_reserve(self.moves.len()).map_err(OutOfMemory::from)?;
            for (_, _, back) in &self.moves {
                write_product(back, &self.inner[last..], &mut earlier);
                if let Entry::Vacant(new) = self.distances.entry(self.cosets.hash(&earlier)) {
                    new.insert(self.radius as u8);
                    budget.claim(ENTRY_BYTES + points)?;
                    self.rim.try_reserve(points).map_err(OutOfMemory::from)?;
                    self.rim.extend(&earlier);
                }
            }
            self.inner.truncate(last);
            budget.release(if self.radius > 1 { points } else { 0 });
        }
        self.inner = Vec::new();
        Ok(())
    }

    /// Finds the ways out that take as many more moves as there is `room` for.
    fn descend(
        &mut self,
        (places, history): (&[u8], u16),
        moves: &mut Vec<u8>,
        room: &mut [u8],
        exits: &mut Exits,
        watch: &mut Watch,
    ) -> Result<(), Status> {
        let left = room.len() / places.len();
        if exits.found.len() >= exits.wanted {
            return Ok(());
        }
        if left <= self.radius || self.rim.is_empty() {
            match self.distances.get(&self.cosets.hash(places)).map(|&it| usize::from(it)) {
                Some(0) if left == 0 && exits.seen.insert(places.to_vec()) => {
                    exits.found.push(Partial { moves: moves.clone(), places: places.to_vec() });
                    return Ok(());
                }
                Some(distance) if (1..=left).contains(&distance) => {}
                _ => return Ok(()),
            }
        }
        watch.step()?;
        let (child, room) = room.split_at_mut(places.len());
        for nth in 0..self.automaton.next[usize::from(history)].len() {
            let (by, history) = self.automaton.next[usize::from(history)][nth];
            let (number, onward, _) = &self.moves[usize::from(by)];
            write_product(onward, places, child);
            moves.push(*number);
            self.descend((child, history), moves, room, exits, watch)?;
            moves.pop();
        }
        Ok(())
    }
}
