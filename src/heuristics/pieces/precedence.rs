//! Pieces that must move although they are home, or move twice, because they are in the way of others.
//!
//! Each piece that moves has a first move and a last. Where one piece stands, or must end, can put
//! those in an order with another's. If the order forms a circle, some piece on it moves twice. The
//! blocks world and FreeCell are solved with such bounds.

use std::collections::BTreeMap;

use fixedbitset::FixedBitSet;
use smallvec::{SmallVec, smallvec};

use super::clashes::Clashes;
use super::endings::{Ending, homes};
use super::movement::{Movement, Piece, Step};
use crate::reactions::bitboard::ones;

/// A bit for each piece.
type Set = u64;
pub const MOST_PIECES: usize = Set::BITS as usize;

pub struct Precedence {
    /// By kind and place.
    leaving: Vec<Vec<Needs>>,
    is_home: Vec<Vec<bool>>,
    /// The rest are by kind. These are the needs of every step to a place where it may end.
    arriving: Vec<Needs>,
    has_one_home: Vec<bool>,
    cheapest_step: Vec<i64>,
    /// By piece: those whose last moves, if they move, come before its own.
    end_earlier: Vec<Set>,
    clashes: Clashes,
}

/// What some steps all need.
#[derive(Default)]
struct Needs {
    /// The arguments and codes that show a piece which is in their way.
    blockers: Vec<(usize, FixedBitSet)>,
    /// The pieces that would be so wherever they may end.
    unfinished: Set,
}

/// What follows for the pieces from where they stand.
struct Order {
    /// Those that must move.
    moving: Set,
    /// Those that must come back if they do.
    twice: Set,
    /// Of each, one must move.
    pairs: SmallVec<[Set; 16]>,
    /// By piece, those whose first moves come before its last.
    waits_for: [Set; MOST_PIECES],
}

/// Adds to each set those of its members, and so on.
fn close(sets: &mut [Set]) {
    for via in 0..sets.len() {
        let further = sets[via];
        sets.iter_mut().for_each(|set| *set |= further * (*set >> via & 1));
    }
}

impl Needs {
    fn of<'a>(
        mut steps: impl Iterator<Item = &'a Step>,
        movement: &Movement,
        ending: &Ending,
    ) -> Needs {
        let Some(first) = steps.next() else { return Needs::default() };
        let mut common = BTreeMap::from_iter(movement.blockers[first.case].iter().cloned());
        while let Some(step) = steps.next().filter(|_| !common.is_empty()) {
            common.retain(|argument, codes| {
                let own = movement.blockers[step.case].iter().find(|it| it.0 == *argument);
                own.inspect(|it| codes.intersect_with(&it.1)).is_some() && !codes.is_clear()
            });
        }
        let blocks = |kind: usize, place: usize| {
            let shown = movement.showing(kind, place);
            shown.is_some_and(|(argument, code)| common.get(&argument).is_some_and(|it| it[code]))
        };
        let kinds = (0..ending.allowed.len()).filter(|_| !common.is_empty());
        let kinds = kinds.filter(|&kind| ending.allowed[kind].iter().all(|&it| blocks(kind, it)));
        let unfinished = kinds.flat_map(|it| movement.numbers[it].clone()).map(|it| 1 << it).sum();
        Needs { unfinished, blockers: common.into_iter().collect() }
    }

    /// The pieces that are in the way now.
    #[inline]
    fn blocking(&self, codes: &[i64], shown_by: &[Set]) -> Set {
        let blocks = |(by, blocking): &(usize, FixedBitSet)| {
            shown_by[*by] * Set::from(blocking[codes[*by] as usize])
        };
        self.blockers.iter().map(blocks).fold(0, |all, it| all | it)
    }
}

impl Precedence {
    /// Pieces must move one at a time, and be few enough.
    pub fn new(movement: &Movement, ending: &Ending, clashes: Clashes) -> Precedence {
        let arriving = Vec::from_iter(ending.allowed.iter().enumerate().map(|(kind, homes)| {
            let steps = homes.iter().flat_map(|&it| &movement.arriving[kind][it]);
            Needs::of(steps.map(|it| &it.1), movement, ending)
        }));
        let mut end_earlier = vec![0; movement.kind_of.len()];
        for (piece, &kind) in movement.kind_of.iter().enumerate() {
            let later = ones(arriving[kind].unfinished & !(1 << piece));
            later.for_each(|it| end_earlier[it] |= 1 << piece);
        }
        close(&mut end_earlier);
        let leaving = |all: &Vec<Vec<Step>>| {
            all.iter().map(|steps| Needs::of(steps.iter(), movement, ending)).collect()
        };
        let cheapest = |all: &Vec<Vec<Step>>| all.iter().flatten().map(|it| it.cost as i64).min();
        Precedence {
            leaving: movement.steps.iter().map(leaving).collect(),
            is_home: homes(movement, std::slice::from_ref(ending)),
            has_one_home: ending.allowed.iter().map(|it| it.len() == 1).collect(),
            cheapest_step: movement.steps.iter().map(|it| cheapest(it).unwrap_or(0)).collect(),
            arriving,
            end_earlier,
            clashes,
        }
    }

    /// About how many simple instructions a bound takes.
    pub fn work(&self) -> usize {
        let pieces = self.end_earlier.len();
        let blockers = self.leaving.iter().flatten().map(|it| it.blockers.len()).max().unwrap_or(0);
        pieces * (60 + 3 * pieces + 12 * blockers)
    }

    #[inline]
    fn order(&self, movement: &Movement, codes: &[i64], pieces: &[Piece]) -> Order {
        let mut shown_by: SmallVec<[Set; 128]> = smallvec![0; codes.len()];
        pieces.iter().enumerate().for_each(|(piece, it)| shown_by[it.argument] = 1 << piece);
        let kind_of = &movement.kind_of;
        let leaving = |piece: usize| &self.leaving[kind_of[piece]][pieces[piece].place];
        // By piece, those whose first moves come before its first, and before its last.
        let (mut before_first, mut before_last) = ([0; MOST_PIECES], [0; MOST_PIECES]);
        let (mut moving, mut twice) = (0, 0);
        for (piece, &kind) in kind_of.iter().enumerate() {
            before_first[piece] = leaving(piece).blocking(codes, &shown_by);
            before_last[piece] = self.arriving[kind].blocking(codes, &shown_by);
            let is_home = self.is_home[kind][pieces[piece].place];
            moving |= Set::from(!is_home) << piece;
            twice |= Set::from(is_home && self.has_one_home[kind]) << piece;
        }
        close(&mut before_first[..pieces.len()]);

        let mut pairs = SmallVec::<[Set; 16]>::new();
        for (piece, it) in pieces.iter().enumerate() {
            for argument in self.clashes.of(it.argument, codes) {
                let (own, other) = (1 << piece, shown_by[argument]);
                match ones(other).next() {
                    None => {}
                    Some(it) if it == piece || before_first[it] & own != 0 => moving |= own,
                    Some(_) if before_first[piece] & other != 0 => moving |= other,
                    Some(_) => pairs.push(own | other),
                }
            }
        }
        let mut done = 0;
        while let Some(piece) = ones(moving & !done).next() {
            done |= 1 << piece;
            moving |= before_first[piece] | before_last[piece];
            ones(leaving(piece).unfinished & !(1 << piece))
                .for_each(|it| before_last[it] |= 1 << piece);
        }
        let mut waits_for = [0; MOST_PIECES];
        for piece in ones(moving) {
            let direct = before_last[piece];
            before_last[piece] =
                ones(direct).fold(direct | before_first[piece], |all, it| all | before_first[it]);
        }
        for piece in ones(moving) {
            let earlier = self.end_earlier[piece] & moving;
            waits_for[piece] =
                ones(earlier).fold(earlier | before_last[piece], |all, it| all | before_last[it]);
        }
        Order { moving, twice, pairs, waits_for }
    }

    /// What the pieces cost at least. Each must have a way home.
    pub fn bound(
        &self,
        movement: &Movement,
        ending: &Ending,
        codes: &[i64],
        pieces: &[Piece],
    ) -> i64 {
        let Order { mut moving, twice, pairs, waits_for } = self.order(movement, codes, pieces);
        let kind_of = &movement.kind_of;
        let cost = |piece: usize, moves: i64| {
            let nearest = ending.nearest[kind_of[piece]][pieces[piece].place];
            nearest.max(moves * self.cheapest_step[kind_of[piece]])
        };
        let second_move = |piece: usize| cost(piece, 2) - cost(piece, 1);
        let is_twice = |&piece: &usize| {
            (twice | waits_for[piece]) >> piece & 1 == 1 || second_move(piece) == 0
        };
        let mut once = moving - ones(moving).filter(is_twice).map(|it| 1 << it).sum::<Set>();
        let mut total: i64 = ones(moving).map(|it| cost(it, 2 - (once >> it & 1) as i64)).sum();
        while let Some(circle) = circle(&waits_for, &mut once) {
            total += ones(circle).map(second_move).min().unwrap_or(0);
            once &= !circle;
        }
        for pair in pairs {
            if pair & moving == 0 {
                total += ones(pair).map(|it| cost(it, 1)).min().unwrap_or(0);
                moving |= pair;
            }
        }
        total
    }
}

/// Some of those `left` that wait for one another, two if there are such. It drops those that are on no circle.
fn circle(waits_for: &[Set], left: &mut Set) -> Option<Set> {
    while let Some(free) = ones(*left).find(|&it| waits_for[it] & *left == 0) {
        *left -= 1 << free;
    }
    let pair = |piece: usize| {
        let other = ones(waits_for[piece] & *left).find(|&it| waits_for[it] >> piece & 1 == 1)?;
        Some(1 << piece | 1 << other)
    };
    ones(*left).find_map(pair).or_else(|| {
        let next = |piece: usize| (waits_for[piece] & *left).trailing_zeros() as usize;
        let on_it = ones(*left).fold(ones(*left).next()?, |piece, _| next(piece));
        Some(ones(*left).fold((0, on_it), |(all, piece), _| (all | 1 << piece, next(piece))).0)
    })
}
