//! What evaluations keep about constant lists, so that the next need not go through them again.

use std::collections::hash_map::Entry;
use std::sync::{Arc, Weak};

use foldhash::HashMap;

use super::graph::Distances;
use super::network::Network;
use super::terrain::Terrain;
use crate::lang::value::{Seq, Value};

#[derive(Default, Clone)]
pub struct Memo {
    pub(super) indices: ByAddress<1, Index>,
    /// By the cells and the steps.
    pub(super) terrains: ByAddress<2, (Arc<Terrain>, Distances)>,
    pub(super) networks: ByAddress<1, (Arc<Network>, Distances)>,
}

/// Something for each `N` lists. A weak reference keeps a list's address its own.
#[derive(Clone)]
pub struct ByAddress<const N: usize, T>(HashMap<[usize; N], ([Weak<Seq>; N], T)>);

impl<const N: usize, T> Default for ByAddress<N, T> {
    fn default() -> Self {
        ByAddress(HashMap::default())
    }
}

impl<const N: usize, T> ByAddress<N, T> {
    pub fn get(&mut self, lists: [&Arc<Seq>; N]) -> Option<&mut T> {
        self.0.get_mut(&lists.map(|list| Arc::as_ptr(list).addr())).map(|(_, kept)| kept)
    }

    pub fn get_or_insert(&mut self, lists: [&Arc<Seq>; N], make: impl FnOnce() -> T) -> &mut T {
        let key = lists.map(|list| Arc::as_ptr(list).addr());
        // Lists that are gone give up their room before the table grows.
        if self.0.len() == self.0.capacity() && !self.0.contains_key(&key) {
            self.0.retain(|_, (lists, _)| lists.iter().all(|list| list.strong_count() > 0));
            self.0.reserve(self.0.len());
        }
        match self.0.entry(key) {
            Entry::Occupied(entry) => &mut entry.into_mut().1,
            Entry::Vacant(entry) => &mut entry.insert((lists.map(Arc::downgrade), make())).1,
        }
    }
}

/// Finds the items of one list: by scanning, until that has cost as much as a table would.
#[derive(Default, Clone)]
pub struct Index {
    scanned: usize,
    positions: Option<Arc<HashMap<Value, usize>>>,
}

impl Index {
    /// The first position of `wanted`, and the steps that it took to find.
    pub fn find(&mut self, list: &Seq, wanted: &Value) -> (Option<usize>, usize) {
        const SCANS_PER_TABLE: usize = 4;
        if self.scanned < SCANS_PER_TABLE * list.len() {
            let position = list.iter().position(|item| item == *wanted);
            let steps = position.map_or(list.len(), |at| at + 1);
            self.scanned += steps;
            return (position, steps);
        }
        let positions = self.positions.get_or_insert_with(|| {
            let mut positions = HashMap::default();
            list.iter().enumerate().for_each(|(at, item)| _ = positions.entry(item).or_insert(at));
            Arc::new(positions)
        });
        (positions.get(wanted).copied(), 1)
    }
}
