//! Folds moves that are not worth a state, such as free ones, forced ones or a walk between two
//! pushes, into the next move that is. The states on the way are gone through, and never stored.
//!
//! Folded moves all cost the same or form one chain, so going through them breadth first finds their cheapest ways.

use fixedbitset::FixedBitSet;
use hashbrown::HashTable;
use hashbrown::hash_table::Entry;

use super::index::hash_of;
use super::memory::OutOfMemory;
use super::space::{Failure, Path, Space, Successors};

/// The states on the way that come after these are stored like any others.
pub const MOST_INNER: usize = 2048;
const SHORT_CHAIN: usize = 32;

/// In place of an operator: the successor is one that folded moves alone lead to.
pub const ON_THE_WAY: usize = usize::MAX;

pub struct Fold {
    pub moves: Folded,
    pub regions: Option<Box<dyn Regions>>,
}

/// Which moves are folded.
pub enum Folded {
    Free,
    /// Each that is the only one in its state.
    Forced,
    /// Those of this cost, by the ids of their operators.
    Operators(u64, FixedBitSet),
    /// Those of this cost that leave these bits of a state as they are.
    Keeping(u64, Vec<u64>),
    Steps(Box<dyn Steps>),
}

/// The steps of a walker whose ways are known without the rules. All cost the same.
pub trait Steps: Send + Sync {
    fn is_step(&self, from: &[u64], to: &[u64]) -> bool;

    /// Replaces `out` by what a shortest walk and then one other move lead to, but for dead ends.
    /// `None` if it cannot tell them without the rules.
    fn expand(&self, state: &[u64], out: &mut Successors) -> Option<Result<(), OutOfMemory>>;
}

/// Sets of states, in each of which free moves lead from any to any other.
pub trait Regions: Send + Sync {
    /// Replaces a state by the one that stands for its region.
    fn to_first(&self, state: &mut [u64]);

    fn members(&self, state: &[u64]) -> Vec<Vec<u64>>;

    /// Replaces `out` by the regions that one move leads to, or by enough of them to keep a cheapest
    /// solution. `None` if it cannot tell them without the rules.
    fn expand(&self, state: &[u64], out: &mut Successors) -> Option<Result<(), OutOfMemory>>;
}

/// The states that folded moves lead to from one state, which is the first.
#[derive(Default)]
pub struct Closure {
    words: Vec<u64>,
    /// For each, the one before it and its cost.
    links: Vec<(u32, u64)>,
    index: HashTable<u32>,
    /// For each successor, the state that it is made from.
    origins: Vec<u32>,
    successors: Successors,
}

impl Fold {
    pub fn is_forced(&self) -> bool {
        matches!(self.moves, Folded::Forced)
    }

    /// The successors, if they can be told without going through the states on the way.
    pub fn expand(&self, state: &[u64], out: &mut Successors) -> Option<Result<(), OutOfMemory>> {
        match &self.moves {
            Folded::Steps(steps) => steps.expand(state, out),
            _ => self.regions.as_ref()?.expand(state, out),
        }
    }

    /// A state on the way stays as it is, since it may be a goal that the first of its region is not.
    pub fn merge_regions(&self, successors: &mut Successors, width: usize) {
        let Some(regions) = &self.regions else { return };
        successors
            .states_mut(width)
            .filter(|it| it.0 != ON_THE_WAY)
            .for_each(|it| regions.to_first(it.1));
    }

    /// Whether the `nth` of a state's `successors` is folded.
    #[inline]
    fn takes(&self, from: &[u64], successors: &Successors, nth: usize, operator: usize) -> bool {
        let (cost, _, to) = successors.record(nth, from.len());
        match &self.moves {
            Folded::Free => cost == 0,
            Folded::Forced => successors.count(from.len()) == 1,
            Folded::Operators(each, ids) => cost == *each && ids.contains(operator),
            Folded::Keeping(each, bits) => {
                let mut words = bits.iter().zip(from.iter().zip(to));
                cost == *each && words.all(|(kept, (a, b))| (a ^ b) & kept == 0)
            }
            Folded::Steps(steps) => steps.is_step(from, to),
        }
    }
}

impl Closure {
    pub fn states(&self, width: usize) -> impl ExactSizeIterator<Item = &[u64]> {
        self.words.chunks_exact(width)
    }

    /// Replaces `out` by what can be reached with folded moves and then one other. A goal on the way
    /// is among them, and so is a state in which the rules fault, for the search to meet.
    pub fn expand<S: Space>(
        &mut self,
        fold: &Fold,
        space: &mut S,
        state: &[u64],
        out: &mut Successors,
    ) -> Result<(), Failure<S::Fault>> {
        let width = state.len();
        self.words.clear();
        self.links.clear();
        self.index.clear();
        self.origins.clear();
        out.clear();
        self.enter(state, 0, 0, fold);
        let (mut successors, mut at) = (std::mem::take(&mut self.successors), 0);
        while let Some(&(before, paid)) = self.links.get(at) {
            let (from, is_first) = (&self.words[at * width..][..width], at == 0);
            let is_inner = at < MOST_INNER
                && (is_first || space.is_goal(from).is_ok_and(|is_goal| !is_goal))
                && (is_first || space.is_forbidden(from).is_ok_and(|is_forbidden| !is_forbidden))
                && match space.expand(from, 0, &mut successors) {
                    Err(Failure::Fault(_)) if !is_first => false,
                    result => result.map(|()| true)?,
                };
            if !is_inner {
                out.push(ON_THE_WAY, paid, from)?;
                self.origins.push(before);
                successors.clear();
            }
            for (nth, operator) in successors.operators(width).enumerate() {
                let (cost, _, next) = successors.record(nth, width);
                if fold.takes(&self.words[at * width..][..width], &successors, nth, operator) {
                    self.enter(next, at, paid.saturating_add(cost), fold);
                } else {
                    out.push(operator, paid.saturating_add(cost), next)?;
                    self.origins.push(at as u32);
                }
            }
            at += 1;
        }
        self.successors = successors;
        Ok(())
    }

    #[inline]
    fn enter(&mut self, state: &[u64], before: usize, cost: u64, fold: &Fold) {
        // A chain meets a state twice only by going round for ever, which can be noticed later.
        if (fold.is_forced() && self.links.len() < SHORT_CHAIN) || self.index_if_new(state) {
            state.iter().for_each(|&word| self.words.push(word));
            self.links.push((before as u32, cost));
        }
    }

    #[inline]
    fn index_if_new(&mut self, state: &[u64]) -> bool {
        let (words, width) = (&self.words, state.len());
        let held = |&number: &u32| &words[number as usize * width..][..width];
        let is_it = |it: &u32| held(it).iter().zip(state).all(|(a, b)| a == b);
        let Entry::Vacant(vacancy) =
            self.index.entry(hash_of(state), is_it, |it| hash_of(held(it)))
        else {
            return false;
        };
        vacancy.insert(self.links.len() as u32);
        true
    }

    /// Adds the states on the way to a successor to a path that ends in the first.
    pub fn lead_to(&self, successor: usize, width: usize, path: &mut Path) {
        let paid = path.cost();
        let back = std::iter::successors(Some(self.origins[successor] as usize), |&at| {
            Some(self.links[at].0 as usize)
        });
        for at in Vec::from_iter(back.take_while(|&at| at != 0)).into_iter().rev() {
            path.push(&self.words[at * width..][..width], paid + self.links[at].1);
        }
    }
}
