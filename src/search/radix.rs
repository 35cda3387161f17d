//! A priority queue for costs that are spread too thinly for a bucket each.
//!
//! Only the best few entries are kept in order. The rest wait unsorted, in a list for the first
//! digit in which their f differs from those.

use super::memory::{Budget, OutOfMemory};
use super::nodes::NodeId;
use super::ranked::Entry;
use super::short_queue::ShortQueue;

const DIGIT_BITS: u32 = 8;
const DIGITS: usize = 1 << DIGIT_BITS;
const LISTS: usize = (u64::BITS / DIGIT_BITS) as usize * DIGITS;
/// A list this short is not worth dividing.
const FEW: u32 = 32;

#[derive(Clone, Copy)]
struct Link {
    f: u64,
    h: u64,
    node: NodeId,
    next: u32,
}

#[derive(Clone, Copy, Default)]
struct List {
    first: u32,
    len: u32,
}

pub struct Radix {
    /// Every entry with an f of at most `edge`. It has room for all, so that taking never allocates.
    near: ShortQueue,
    edge: u64,
    /// The most entries of `near` that the budget has been charged for.
    near_charged: usize,
    lists: [List; LISTS],
    /// A bit for each list that has entries, and one for each word of those that has a bit.
    filled: [u64; LISTS / 64],
    filled_words: u32,
    links: Vec<Link>,
    unused: List,
}

impl Radix {
    pub fn new() -> Radix {
        Radix {
            near: ShortQueue::new(),
            edge: 0,
            near_charged: 0,
            lists: [List::default(); LISTS],
            filled: [0; LISTS / 64],
            filled_words: 0,
            links: Vec::new(),
            unused: List::default(),
        }
    }

    #[inline(always)]
    pub fn push(&mut self, entry: Entry, budget: &mut Budget) -> Result<(), OutOfMemory> {
        if self.unused.len == 0 || self.near.len() >= self.near_charged {
            self.make_room(budget)?;
        }
        if entry.f <= self.edge {
            self.near.push(entry);
        } else {
            let at = self.unused.take(&self.links);
            self.links[at as usize] = Link { f: entry.f, h: entry.h, node: entry.node, next: 0 };
            self.file(at);
        }
        Ok(())
    }

    #[cold]
    fn make_room(&mut self, budget: &mut Budget) -> Result<(), OutOfMemory> {
        const AT_ONCE: usize = 64;
        if self.near.len() >= self.near_charged {
            budget.claim((self.near.len() + AT_ONCE - self.near_charged) * size_of::<Entry>())?;
            self.near_charged = self.near.len() + AT_ONCE;
        }
        if self.links.len() + AT_ONCE > self.links.capacity() {
            let more = (self.links.len() / 4).max(16 * AT_ONCE);
            budget.enlarge(&mut self.links, more)?;
        }
        for _ in self.unused.len as usize..AT_ONCE {
            let at = u32::try_from(self.links.len()).map_err(|_| OutOfMemory)?;
            self.links.push(Link { f: 0, h: 0, node: 0, next: 0 });
            self.unused.add(at, &mut self.links);
        }
        self.near.make_room(self.near_charged + self.links.len())
    }

    #[inline(always)]
    fn file(&mut self, at: u32) {
        let f = self.links[at as usize].f;
        let place = (f ^ self.edge).ilog2() / DIGIT_BITS;
        let digit = (f >> (place * DIGIT_BITS)) as usize % DIGITS;
        let list = place as usize * DIGITS + digit;
        self.filled[list / 64] |= 1 << (list % 64);
        self.filled_words |= 1 << (list / 64);
        self.lists[list].add(at, &mut self.links);
    }

    /// The f of the best entry. Those that it finds to be stale on the way are dropped.
    #[inline(always)]
    pub fn lowest_f(&mut self, is_stale: impl Fn(NodeId) -> bool) -> Option<u64> {
        loop {
            match self.near.peek() {
                Some(best) => return Some(best.f),
                None => self.advance(&is_stale)?,
            }
        }
    }

    #[inline(always)]
    pub fn pop(&mut self, most_f: u64, is_stale: impl Fn(NodeId) -> bool) -> Option<Entry> {
        self.lowest_f(is_stale).filter(|&f| f <= most_f)?;
        self.near.pop()
    }

    /// Moves the edge into the lowest list, and deals that out again.
    #[inline(never)]
    fn advance(&mut self, is_stale: impl Fn(NodeId) -> bool) -> Option<()> {
        let word = self.filled_words.trailing_zeros() as usize;
        let bits = self.filled.get_mut(word)?;
        let all = std::mem::take(&mut self.lists[64 * word + bits.trailing_zeros() as usize]);
        *bits &= *bits - 1;
        self.filled_words &= !(u32::from(*bits == 0) << word);
        match all.len <= FEW {
            true => self.sort_in(all, is_stale),
            false => self.divide(all, is_stale),
        }
        Some(())
    }

    /// Moves the edge past all of a short list.
    #[inline(always)]
    fn sort_in(&mut self, list: List, is_stale: impl Fn(NodeId) -> bool) {
        // Which are stale cannot be predicted, so the rest are gathered without a branch.
        let (mut kept, mut count) = ([0; FEW as usize], 0);
        let (mut at, mut last, mut edge) = (list.first, list.first, self.edge);
        for _ in 0..list.len {
            let Link { f, node, next, .. } = self.links[at as usize];
            kept[count] = at;
            count += usize::from(!is_stale(node));
            (at, last, edge) = (next, at, edge.max(f));
        }
        for &at in &kept[..count] {
            let Link { f, h, node, .. } = self.links[at as usize];
            self.near.push(Entry { f, h, node });
        }
        self.links[last as usize].next = self.unused.first;
        (self.edge, self.unused) = (edge, List { len: self.unused.len + list.len, ..list });
    }

    /// Moves the edge to the best of a long list, and files the others by a later digit.
    #[inline(always)]
    fn divide(&mut self, mut all: List, is_stale: impl Fn(NodeId) -> bool) {
        let (mut list, mut least) = (List::default(), u64::MAX);
        while all.len > 0 {
            let at = all.take(&self.links);
            let Link { f, node, .. } = self.links[at as usize];
            least = least.min(f);
            match is_stale(node) {
                true => self.unused.add(at, &mut self.links),
                false => list.add(at, &mut self.links),
            }
        }
        self.edge = least;
        while list.len > 0 {
            let at = list.take(&self.links);
            let Link { f, h, node, .. } = self.links[at as usize];
            if f <= self.edge {
                self.near.push(Entry { f, h, node });
                self.unused.add(at, &mut self.links);
            } else {
                self.file(at);
            }
        }
    }
}

impl List {
    #[inline(always)]
    fn add(&mut self, at: u32, links: &mut [Link]) {
        links[at as usize].next = self.first;
        *self = List { first: at, len: self.len + 1 };
    }

    #[inline(always)]
    fn take(&mut self, links: &[Link]) -> u32 {
        let at = self.first;
        *self = List { first: links[at as usize].next, len: self.len - 1 };
        at
    }
}
