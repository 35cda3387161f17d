//! Searches a subtree on coordinates alone. A move is then a few reads of small tables, and the
//! large table is read for all of a state's successors at once, so that the waits overlap.

use std::sync::Arc;

use super::Cosets;
use super::lookup::Lookup;
use crate::analysis::move_pruning::Automaton;
use crate::analysis::permutations::permuted;
use crate::search::pages::prefetch;
use crate::search::space::{DepthFirst, Path, Searched, SubtreeSearch};
use crate::task::layout::Layout;

const DEEPEST: u64 = 500;

pub(super) struct CosetSearch {
    pub cosets: Arc<Cosets>,
    /// Its state is the last slot of the `layout`.
    pub automaton: Arc<Automaton>,
    pub layout: Layout,
    /// Slots, each with the code that it must have.
    pub goal: Vec<(usize, u64)>,
}

/// A look-up, as the inner loop wants it.
struct Reader<'a> {
    distances: &'a [u8],
    moves: &'a [u8],
    /// For each coordinate: its place among a state's values, its size, and its table of moves.
    coordinates: Vec<(usize, usize, &'a [u16])>,
}

/// A successor that no look-up so far has cut off.
#[derive(Clone, Copy, Default)]
struct Child {
    by: u8,
    history: u16,
    index: usize,
}

struct Walk<'a, 'l> {
    search: &'a CosetSearch,
    readers: &'a [Reader<'a>],
    /// The coordinates in a state, and the moves that there are.
    size: (usize, usize),
    root: Vec<u64>,
    path: Vec<(u8, u16)>,
    look: &'l mut dyn FnMut(u64, u64) -> u64,
    allowance: u64,
    searched: Searched,
}

impl SubtreeSearch for CosetSearch {
    fn search(&self, DepthFirst { state, left, look, .. }: DepthFirst) -> Option<Searched> {
        let (lookups, puzzle) = (&self.cosets.lookups, &self.cosets.puzzle);
        let (root, depth) = (
            self.layout.codes(state),
            Some(left / self.cosets.cost).filter(|&it| it <= DEEPEST)? as usize,
        );
        let values =
            lookups.iter().map(|it| it.values(&root)).collect::<Option<Vec<_>>>()?.concat();
        let (mut places, size) = (0.., (values.len(), puzzle.moves.len()));
        let readers: Vec<_> = lookups.iter().map(|it| Reader::new(it, &mut places)).collect();
        let searched = Searched {
            expanded: 0,
            generated: 0,
            least_excess: u64::MAX,
            met_dead_end: false,
            path: None,
        };
        let history = *root.last()? as u16;
        let mut walk = Walk {
            search: self,
            readers: &readers,
            size,
            root,
            path: Vec::new(),
            look,
            allowance: 0,
            searched,
        };
        let (room, children) = (
            &mut vec![0; (depth + 1) * size.0 * size.1],
            &mut vec![Child::default(); (depth + 1) * size.1],
        );
        walk.enter(&values, history, depth, room, children);
        let least_excess = match walk.searched.least_excess {
            u64::MAX => u64::MAX,
            moves => moves * self.cosets.cost - left % self.cosets.cost,
        };
        Some(Searched { least_excess, ..walk.searched })
    }
}

impl<'a> Reader<'a> {
    fn new(
        Lookup { pattern, moves, .. }: &'a Lookup,
        places: &mut impl Iterator<Item = usize>,
    ) -> Self {
        let coordinates = pattern
            .coordinates
            .iter()
            .zip(places)
            .map(|(it, place)| (place, it.len, &it.after[..]));
        Reader { distances: pattern.distances.bytes().0, moves, coordinates: coordinates.collect() }
    }
}

impl Walk<'_, '_> {
    /// Searches below a state with so many moves `left`, and says whether to go on. The `room` is
    /// for the values of its children and theirs.
    fn enter(
        &mut self,
        values: &[u16],
        history: u16,
        left: usize,
        room: &mut [u16],
        children: &mut [Child],
    ) -> bool {
        // A solution that leaves moves over would have been found under a lower bound.
        if left == 0 {
            self.searched.least_excess = 1;
            self.searched.path = self.solution();
            return self.searched.path.is_none();
        }
        if self.allowance == 0 {
            self.allowance = (self.look)(self.searched.expanded, self.searched.generated);
            if self.allowance == 0 {
                return false;
            }
        }
        let ((count, moves), allowed) =
            (self.size, &self.search.automaton.next[usize::from(history)]);
        let ((own, room), (children, theirs)) =
            (room.split_at_mut(count * moves), children.split_at_mut(moves));
        (self.allowance, self.searched.expanded) = (self.allowance - 1, self.searched.expanded + 1);
        self.searched.generated += allowed.len() as u64;
        children
            .iter_mut()
            .zip(allowed)
            .for_each(|(child, &(by, history))| *child = Child { by, history, index: 0 });

        let (mut kept, mut nearest_cut) = (allowed.len(), u8::MAX);
        for reader in self.readers {
            for child in &mut children[..kept] {
                let (by, own) = (
                    usize::from(reader.moves[usize::from(child.by)]),
                    &mut own[usize::from(child.by) * count..],
                );
                child.index = reader.coordinates.iter().fold(0, |index, &(place, len, after)| {
                    own[place] = after[usize::from(values[place]) * moves + by];
                    index * len + usize::from(own[place])
                });
                prefetch(&reader.distances[child.index]);
            }
            for nth in 0..std::mem::take(&mut kept) {
                let distance = reader.distances[children[nth].index];
                let is_within = usize::from(distance) < left;
                nearest_cut = nearest_cut.min(if is_within { u8::MAX } else { distance });
                children[kept] = children[nth];
                kept += usize::from(is_within);
            }
        }
        if nearest_cut != u8::MAX {
            let excess = u64::from(nearest_cut) + 1 - left as u64;
            self.searched.least_excess = self.searched.least_excess.min(excess);
        }
        children[..kept].iter().all(|&Child { by, history, .. }| {
            self.path.push((by, history));
            let goes_on = self.enter(
                &own[usize::from(by) * count..][..count],
                history,
                left - 1,
                room,
                theirs,
            );
            self.path.pop();
            goes_on
        })
    }

    /// The states along the path, if it ends in a goal. The coordinates do not show all of one.
    fn solution(&self) -> Option<Path> {
        let CosetSearch { cosets, layout, goal, .. } = self.search;
        let (puzzle, mut codes, mut path) = (&cosets.puzzle, self.root.clone(), Path::default());
        let mut contents: Vec<_> = puzzle.slots.iter().map(|&slot| codes[slot]).collect();
        for (made, &(by, history)) in (1..).zip(&self.path) {
            contents = permuted(&contents, &puzzle.moves[usize::from(by)]);
            puzzle.slots.iter().zip(&contents).for_each(|(&slot, &code)| codes[slot] = code);
            *codes.last_mut()? = history.into();
            path.push(&layout.pack_codes(codes.iter().copied()), made * cosets.cost);
        }
        goal.iter().all(|&(slot, code)| codes[slot] == code).then_some(path)
    }
}
