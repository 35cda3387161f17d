//! The places that a walker can go to, and sets of them.

use std::ops::{BitAnd, BitOr, Sub};

use crate::reactions::bitboard::ones;
use crate::task::domains::Codes;

/// `At` says where a slot is. A place is *closed* if some slot keeps the walker from it.
#[derive(Clone)]
pub struct Place<At> {
    /// The slot that shows the walker to be here, and its code then.
    pub shown: (At, u64),
    /// If that slot is a cell of the place's own, its code once the walker has left.
    pub vacant: Option<u64>,
    /// What other slots must hold for the walker to come here.
    pub needs: Vec<(At, Codes)>,
    pub neighbours: Vec<usize>,
}

impl<At: Copy> Place<At> {
    /// The same, with each slot given in another way.
    pub fn map<To>(&self, to: impl Fn(At) -> Option<To>) -> Option<Place<To>> {
        let needs = self.needs.iter().map(|(at, codes)| Some((to(*at)?, codes.clone())));
        Some(Place {
            shown: (to(self.shown.0)?, self.shown.1),
            vacant: self.vacant,
            needs: needs.collect::<Option<_>>()?,
            neighbours: self.neighbours.clone(),
        })
    }
}

impl Place<usize> {
    /// The slots that may close it.
    pub fn slots(&self) -> impl Iterator<Item = usize> {
        self.vacant.map(|_| self.shown.0).into_iter().chain(self.needs.iter().map(|it| it.0))
    }

    pub fn is_closed_by(&self, slot: usize, code: u64) -> bool {
        match self.vacant.filter(|_| self.shown.0 == slot) {
            Some(vacant) => code != vacant && code != self.shown.1,
            None => {
                self.needs.iter().any(|(at, codes)| *at == slot && !codes.contains(code as usize))
            }
        }
    }

    /// `code` gives what a slot holds.
    pub fn is_closed(&self, code: impl Fn(usize) -> u64) -> bool {
        self.slots().any(|slot| self.is_closed_by(slot, code(slot)))
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Set<const WORDS: usize>([u64; WORDS]);

impl<const WORDS: usize> Set<WORDS> {
    pub const EMPTY: Self = Set([0; WORDS]);

    #[inline(always)]
    pub fn of(places: impl IntoIterator<Item = usize>) -> Self {
        let mut set = Self::EMPTY;
        places.into_iter().for_each(|place| set.0[place / 64 % WORDS] |= 1 << (place % 64));
        set
    }

    #[inline(always)]
    pub fn with(self, place: usize) -> Self {
        self | Set::of([place])
    }

    #[inline(always)]
    pub fn has(&self, place: usize) -> bool {
        self.0[place / 64 % WORDS] >> (place % 64) & 1 == 1
    }

    #[inline(always)]
    pub fn first(&self) -> Option<usize> {
        let word = self.0.iter().position(|&it| it != 0)?;
        Some(64 * word + self.0[word].trailing_zeros() as usize)
    }

    pub fn count(&self) -> usize {
        self.0.iter().map(|it| it.count_ones() as usize).sum()
    }

    #[inline(always)]
    pub fn members(self) -> impl Iterator<Item = usize> {
        self.0
            .into_iter()
            .enumerate()
            .flat_map(|(word, bits)| ones(bits).map(move |it| 64 * word + it))
    }

    #[inline(always)]
    fn zip(self, other: Self, join: impl Fn(u64, u64) -> u64) -> Self {
        Set(std::array::from_fn(|word| join(self.0[word], other.0[word])))
    }
}

impl<const WORDS: usize> BitOr for Set<WORDS> {
    type Output = Self;

    #[inline(always)]
    fn bitor(self, other: Self) -> Self {
        self.zip(other, |a, b| a | b)
    }
}

impl<const WORDS: usize> BitAnd for Set<WORDS> {
    type Output = Self;

    #[inline(always)]
    fn bitand(self, other: Self) -> Self {
        self.zip(other, |a, b| a & b)
    }
}

impl<const WORDS: usize> Sub for Set<WORDS> {
    type Output = Self;

    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        self.zip(other, |a, b| a & !b)
    }
}

/// By place, those beside it.
pub struct Neighbours<const WORDS: usize>(Vec<Set<WORDS>>);

impl<const WORDS: usize> Neighbours<WORDS> {
    pub fn new<At>(places: &[Place<At>]) -> Self {
        Neighbours(places.iter().map(|it| Set::of(it.neighbours.iter().copied())).collect())
    }

    #[inline(always)]
    pub fn of(&self, places: Set<WORDS>) -> Set<WORDS> {
        places.members().fold(Set::EMPTY, |all, place| all | self.0[place])
    }

    /// Where a walker can go from a place. It spreads a whole front at a time, so that no place waits for another.
    #[inline]
    pub fn region(&self, from: usize, closed: Set<WORDS>) -> Set<WORDS> {
        let [mut region, mut front] = [Set::of([from]); 2];
        while front != Set::EMPTY {
            front = self.of(front) - closed - region;
            region = region | front;
        }
        region
    }
}
