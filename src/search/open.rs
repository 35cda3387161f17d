//! The open list: lowest f first, then lowest h, then newest.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, VecDeque};

use super::memory::{Budget, OutOfMemory};
use super::nodes::NodeId;

#[derive(Clone, Copy)]
pub struct Entry {
    pub f: u64,
    pub h: u64,
    pub node: NodeId,
}

/// Buckets while the costs are small integers, and a heap from the moment they are not.
pub enum Open {
    Buckets(Buckets),
    Heap(BinaryHeap<(Reverse<u64>, Reverse<u64>, NodeId)>),
}

impl Open {
    pub fn new() -> Self {
        Open::Buckets(Buckets::default())
    }

    #[inline]
    pub fn push(&mut self, entry: Entry, budget: &mut Budget) -> Result<(), OutOfMemory> {
        if let Open::Buckets(buckets) = self
            && let Some(bucket) = buckets.bucket(entry.f, entry.h)
        {
            budget.reserve(bucket)?;
            bucket.push(entry.node);
            return Ok(());
        }
        self.push_slowly(entry, budget)
    }

    fn push_slowly(&mut self, entry: Entry, budget: &mut Budget) -> Result<(), OutOfMemory> {
        match self {
            Open::Buckets(buckets) => {
                if !buckets.extend_to(entry.f, entry.h, budget)? {
                    let mut buckets = std::mem::take(buckets);
                    *self = Open::Heap(BinaryHeap::new());
                    while let Some(waiting) = buckets.pop(budget) {
                        self.push(waiting, budget)?;
                    }
                }
                self.push(entry, budget)
            }
            Open::Heap(heap) => {
                let item = (Reverse(entry.f), Reverse(entry.h), entry.node);
                if heap.len() == heap.capacity() {
                    let more = (heap.len() / 4).max(64);
                    budget.claim(more * size_of_val(&item))?;
                    heap.try_reserve_exact(more)?;
                }
                heap.push(item);
                Ok(())
            }
        }
    }

    #[inline]
    pub fn pop(&mut self, budget: &mut Budget) -> Option<Entry> {
        match self {
            Open::Buckets(buckets) => buckets.pop(budget),
            Open::Heap(heap) => {
                heap.pop().map(|(Reverse(f), Reverse(h), node)| Entry { f, h, node })
            }
        }
    }

    /// A node that is likely to be popped soon, `skip` entries from the front.
    #[inline]
    pub fn upcoming(&self, skip: usize) -> Option<NodeId> {
        match self {
            Open::Buckets(buckets) => {
                let layer = buckets.layers.front()?;
                layer.by_h.get(layer.lowest_h)?.iter().nth_back(skip).copied()
            }
            Open::Heap(heap) => heap.as_slice().get(skip).map(|item| item.2),
        }
    }
}

/// Empty buckets cost memory, and time to step over.
const MAX_SPREAD: u64 = 1 << 12;
const MAX_BUCKETS: usize = 1 << 20;

#[derive(Default)]
pub struct Buckets {
    /// One for each f from `lowest_f` up.
    layers: VecDeque<Layer>,
    lowest_f: u64,
    bucket_count: usize,
}

#[derive(Default)]
struct Layer {
    by_h: Vec<Vec<NodeId>>,
    /// Every bucket below this one is empty.
    lowest_h: usize,
}

impl Buckets {
    #[inline]
    fn bucket(&mut self, f: u64, h: u64) -> Option<&mut Vec<NodeId>> {
        let layer = self.layers.get_mut(usize::try_from(f.checked_sub(self.lowest_f)?).ok()?)?;
        let h = usize::try_from(h).ok()?;
        let bucket = layer.by_h.get_mut(h)?;
        layer.lowest_h = layer.lowest_h.min(h);
        Some(bucket)
    }

    /// Adds a bucket for these values, unless that would leave the buckets too sparse.
    fn extend_to(&mut self, f: u64, h: u64, budget: &mut Budget) -> Result<bool, OutOfMemory> {
        if self.layers.is_empty() {
            self.lowest_f = f;
        }
        if f.abs_diff(self.lowest_f).max(h) >= MAX_SPREAD || self.bucket_count > MAX_BUCKETS {
            return Ok(false);
        }
        self.layers.try_reserve(f.abs_diff(self.lowest_f) as usize + 1)?;
        while f < self.lowest_f {
            self.layers.push_front(Layer::default());
            self.lowest_f -= 1;
        }
        let depth = (f - self.lowest_f) as usize;
        if depth >= self.layers.len() {
            self.layers.resize_with(depth + 1, Layer::default);
        }
        let layer = &mut self.layers[depth];
        if layer.by_h.is_empty() {
            layer.lowest_h = h as usize;
        }
        let more = (h as usize + 1 - layer.by_h.len()).max(layer.by_h.len() / 4);
        budget.enlarge(&mut layer.by_h, more)?;
        layer.by_h.resize_with(layer.by_h.len() + more, Vec::new);
        self.bucket_count += more;
        Ok(true)
    }

    #[inline]
    fn pop(&mut self, budget: &mut Budget) -> Option<Entry> {
        loop {
            let layer = self.layers.front_mut()?;
            while let Some(bucket) = layer.by_h.get_mut(layer.lowest_h) {
                if let Some(node) = bucket.pop() {
                    return Some(Entry { f: self.lowest_f, h: layer.lowest_h as u64, node });
                }
                layer.lowest_h += 1;
            }
            let ids: usize = layer.by_h.iter().map(Vec::capacity).sum();
            budget.release(ids * size_of::<NodeId>() + size_of_val(layer.by_h.as_slice()));
            self.bucket_count -= layer.by_h.len();
            self.layers.pop_front();
            self.lowest_f += 1;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn pops_in_order_before_and_after_becoming_a_heap() {
        for (seed, spread) in [(1, 20), (2, 5000), (3, 1 << 40)] {
            let mut random = fastrand::Rng::with_seed(seed);
            let (mut open, mut budget) = (Open::new(), Budget::new(None));
            let mut waiting = Vec::new();
            for node in 0..2000 {
                let top = if node < 500 { 20 } else { spread };
                let (f, h) = (random.u64(..top), random.u64(..top));
                open.push(Entry { f, h, node }, &mut budget).unwrap();
                waiting.push((Reverse(f), Reverse(h), node));
                if random.bool() {
                    waiting.sort();
                    let popped = open.pop(&mut budget).unwrap();
                    assert_eq!(popped.node, waiting.pop().unwrap().2);
                }
            }
        }
    }
}
