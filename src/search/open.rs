//! The open list: lowest f first, then lowest h, then newest. A queue takes the oldest instead.

use std::collections::VecDeque;

use super::memory::{Budget, OutOfMemory};
use super::nodes::NodeId;
use super::radix::Radix;
pub use super::ranked::Entry;

/// Buckets while the costs are small integers, and a heap from the moment they are not.
pub enum Open {
    Buckets(Buckets),
    Heap(Box<Radix>),
}

impl Open {
    pub fn new() -> Self {
        Open::Buckets(Buckets::default())
    }

    /// First in, first out. Each entry must have the f after that of the last one taken, and no h.
    pub fn queue() -> Self {
        Open::Buckets(Buckets { is_queue: true, ..Buckets::default() })
    }

    /// For entries that are known to be too sparse for buckets.
    pub fn heap() -> Self {
        Open::Heap(Box::new(Radix::new()))
    }

    #[inline(always)]
    pub fn push(&mut self, entry: Entry, budget: &mut Budget) -> Result<(), OutOfMemory> {
        match self {
            Open::Buckets(buckets) => match buckets.bucket(entry.f, entry.h) {
                Some(bucket) => budget.reserve(bucket).map(|()| bucket.push(entry.node)),
                None => self.push_beyond(entry, budget),
            },
            Open::Heap(heap) => heap.push(entry, budget),
        }
    }

    /// For an entry that has no bucket yet.
    fn push_beyond(&mut self, entry: Entry, budget: &mut Budget) -> Result<(), OutOfMemory> {
        if let Open::Buckets(buckets) = self
            && !buckets.extend_to(entry.f, entry.h, budget)?
        {
            let mut buckets = std::mem::take(buckets);
            *self = Open::heap();
            while let Some(waiting) = buckets.pop(u64::MAX, budget) {
                self.push(waiting, budget)?;
            }
        }
        self.push(entry, budget)
    }

    /// The f of the best entry.
    pub fn lowest_f(&mut self, budget: &mut Budget) -> Option<u64> {
        match self {
            Open::Buckets(buckets) => buckets.lowest_f(budget),
            Open::Heap(heap) => heap.lowest_f(|_| false),
        }
    }

    /// The best entry, if its f is at most `most_f`.
    #[inline(always)]
    pub fn pop(&mut self, most_f: u64, budget: &mut Budget) -> Option<Entry> {
        self.pop_dropping(most_f, budget, |_| false)
    }

    /// The same, but it may drop entries whose node `is_stale`, if that saves sorting them.
    #[inline(always)]
    pub fn pop_dropping(
        &mut self,
        most_f: u64,
        budget: &mut Budget,
        is_stale: impl Fn(NodeId) -> bool,
    ) -> Option<Entry> {
        match self {
            Open::Buckets(buckets) => buckets.pop(most_f, budget),
            Open::Heap(heap) => heap.pop(most_f, is_stale),
        }
    }
}

/// Empty buckets cost memory, and time to step over.
const MAX_SPREAD: u64 = 1 << 12;
const MAX_BUCKETS: usize = 1 << 20;
const WASTE_PER_ENTRY: i64 = 32;

#[derive(Default)]
pub struct Buckets {
    /// One for each f from `lowest_f` up.
    layers: VecDeque<Layer>,
    lowest_f: u64,
    spare: Vec<Layer>,
    bucket_count: usize,
    /// Empty buckets stepped over, beyond what the entries so far have paid for.
    wasted_steps: i64,
    is_queue: bool,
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
        if f.abs_diff(self.lowest_f).max(h) >= MAX_SPREAD
            || self.layers.len() as u64 > MAX_SPREAD
            || self.bucket_count > MAX_BUCKETS
            || self.wasted_steps > MAX_BUCKETS as i64
        {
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
            *layer = self.spare.pop().unwrap_or_default();
            layer.lowest_h = h as usize;
        }
        if layer.by_h.len() > h as usize {
            return Ok(true);
        }
        let more = (h as usize + 1 - layer.by_h.len()).max(layer.by_h.len() / 4);
        budget.enlarge(&mut layer.by_h, more)?;
        layer.by_h.resize_with(layer.by_h.len() + more, Vec::new);
        self.bucket_count += more;
        Ok(true)
    }

    fn lowest_f(&mut self, budget: &mut Budget) -> Option<u64> {
        loop {
            let layer = self.layers.front_mut()?;
            while layer.by_h.get(layer.lowest_h).is_some_and(Vec::is_empty) {
                layer.lowest_h += 1;
            }
            if layer.lowest_h < layer.by_h.len() {
                return Some(self.lowest_f);
            }
            self.retire_layer(budget);
        }
    }

    #[inline(always)]
    fn pop(&mut self, most_f: u64, budget: &mut Budget) -> Option<Entry> {
        loop {
            let layer = self.layers.front_mut().filter(|_| self.lowest_f <= most_f)?;
            while let Some(bucket) = layer.by_h.get_mut(layer.lowest_h) {
                if let Some(node) = bucket.pop() {
                    self.wasted_steps -= WASTE_PER_ENTRY;
                    return Some(Entry { f: self.lowest_f, h: layer.lowest_h as u64, node });
                }
                layer.lowest_h += 1;
            }
            // The rest of a batch may yet add to this layer.
            if self.lowest_f == most_f {
                return None;
            }
            self.retire_layer(budget);
        }
    }

    /// The emptied layer is kept for a later f, without its large buckets.
    #[cold]
    fn retire_layer(&mut self, budget: &mut Budget) {
        const LARGEST_KEPT: usize = 64;
        let mut layer = self.layers.pop_front().unwrap_or_default();
        for bucket in layer.by_h.iter_mut().filter(|bucket| bucket.capacity() > LARGEST_KEPT) {
            budget.release(std::mem::take(bucket).capacity() * size_of::<NodeId>());
        }
        self.wasted_steps += layer.by_h.len() as i64;
        self.spare.extend(Some(layer).filter(|layer| !layer.by_h.is_empty()));
        self.lowest_f += 1;
        // In a queue, the next layer is whole by now.
        if let Some(next) = self.layers.front_mut().filter(|_| self.is_queue) {
            next.by_h.iter_mut().for_each(|bucket| bucket.reverse());
        }
    }
}

#[cfg(test)]
mod tests {
    use std::cmp::Reverse;

    use super::*;

    #[test]
    fn pops_in_order_before_and_after_becoming_a_heap() {
        // In the last, so many share one f that they cannot all be kept sorted.
        for (seed, spread) in [(1, [20; 2]), (2, [5000; 2]), (3, [1 << 40; 2]), (4, [3, 9000])] {
            let mut random = fastrand::Rng::with_seed(seed);
            let (mut open, mut budget) = (Open::new(), Budget::new(None));
            let mut waiting = Vec::new();
            for node in 0..2000 {
                let [f, h] = if node < 500 { [20; 2] } else { spread }.map(|top| random.u64(..top));
                open.push(Entry { f, h, node }, &mut budget).unwrap();
                waiting.push((Reverse(f), Reverse(h), node));
                if random.bool() {
                    waiting.sort();
                    assert_eq!(open.lowest_f(&mut budget), waiting.last().map(|it| it.0.0));
                    let popped = open.pop(u64::MAX, &mut budget).unwrap();
                    assert_eq!(popped.node, waiting.pop().unwrap().2);
                }
            }
        }
    }
}
