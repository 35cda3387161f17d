//! A priority queue that is quickest while it is short, and while new entries tend to be the best.

use std::collections::BinaryHeap;

use super::memory::OutOfMemory;
use super::ranked::{Entry, Ranked};

/// The most entries that are kept sorted.
const SORTED: usize = 64;

pub struct ShortQueue {
    /// The best is the last. Each is better than all the `rest`.
    sorted: Vec<Ranked>,
    rest: BinaryHeap<Ranked>,
}

impl ShortQueue {
    pub fn new() -> ShortQueue {
        ShortQueue { sorted: Vec::with_capacity(SORTED), rest: BinaryHeap::new() }
    }

    pub fn len(&self) -> usize {
        self.sorted.len() + self.rest.len()
    }

    /// Lets it hold this many entries without allocating.
    pub fn make_room(&mut self, len: usize) -> Result<(), OutOfMemory> {
        // Room costs nothing until it is used, and growing copies all of it.
        const LEAST: usize = 4096;
        Ok(self.rest.try_reserve(len.max(LEAST).saturating_sub(self.rest.len()))?)
    }

    #[inline(always)]
    pub fn push(&mut self, entry: Entry) {
        let new = Ranked(entry);
        if self.sorted.len() == SORTED {
            self.shorten();
        }
        if self.rest.peek().is_some_and(|best| new <= *best) {
            return self.rest.push(new);
        }
        self.sorted.push(new);
        let (mut at, sorted) = (self.sorted.len() - 1, &mut self.sorted[..]);
        while let Some(&before) = sorted.get(at.wrapping_sub(1))
            && (before.0.f < entry.f || before.0.f == entry.f && new <= before)
        {
            (sorted[at], at) = (before, at - 1);
        }
        sorted[at] = new;
    }

    #[cold]
    fn shorten(&mut self) {
        self.sorted.drain(..SORTED / 2).for_each(|it| self.rest.push(it));
    }

    #[inline(always)]
    pub fn peek(&self) -> Option<&Entry> {
        self.sorted.last().or_else(|| self.rest.peek()).map(|best| &best.0)
    }

    #[inline(always)]
    pub fn pop(&mut self) -> Option<Entry> {
        self.sorted.pop().or_else(|| self.rest.pop()).map(|best| best.0)
    }
}
