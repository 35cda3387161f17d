//! Pieces that hold one another where they are for good, as boxes side by side along a wall do.
//!
//! All pieces are first taken to be stuck. One is freed if it has a step that no stuck piece blocks,
//! to a place from which it can still get home. Those that are left will never move.

use smallvec::{SmallVec, smallvec};

use super::endings::{Ending, homes};
use super::movement::{Movement, Piece};
use crate::search::matching::BARRED;

pub struct Deadlocks {
    /// By kind and place: the cases that take it where it can still get home.
    ways_out: Vec<Vec<Vec<usize>>>,
    is_home: Vec<Vec<bool>>,
}

impl Deadlocks {
    /// `None` if every step can be taken back, so that nothing is ever stuck.
    pub fn of(movement: &Movement, endings: &[Ending]) -> Option<Deadlocks> {
        let (mut ways_out, mut is_one_way) = (Vec::new(), false);
        for (kind, steps) in movement.steps.iter().enumerate() {
            let least = |place: usize| endings.iter().map(|it| it.nearest[kind][place]).min();
            let is_live = Vec::from_iter(
                (0..steps.len()).map(|place| least(place).is_some_and(|it| it != BARRED)),
            );
            let live = |place: usize| {
                steps[place].iter().filter(|it| is_live[it.to]).map(|it| it.case).collect()
            };
            ways_out.push((0..steps.len()).map(live).collect());
            let has_way_back =
                |from: usize, to: usize| steps[to].iter().any(|back| back.to == from);
            is_one_way |= (0..steps.len())
                .any(|from| steps[from].iter().any(|it| !has_way_back(from, it.to)));
        }
        (is_one_way && movement.blockers.iter().any(|it| !it.is_empty()))
            .then(|| Deadlocks { ways_out, is_home: homes(movement, endings) })
    }

    pub fn has_any(&self, movement: &Movement, codes: &[i64], pieces: &[Piece]) -> bool {
        let mut is_stuck: SmallVec<[bool; 512]> = smallvec![false; codes.len()];
        pieces.iter().for_each(|it| is_stuck[it.argument] = true);
        let mut stuck: SmallVec<[usize; 32]> = (0..pieces.len()).collect();
        loop {
            let before = stuck.len();
            stuck.retain(|&mut number| {
                let Piece { place, argument } = pieces[number];
                let is_blocked = |&case: &usize| {
                    movement.blockers[case]
                        .iter()
                        .any(|(by, blocking)| is_stuck[*by] && blocking[codes[*by] as usize])
                };
                is_stuck[argument] =
                    self.ways_out[movement.kind_of[number]][place].iter().all(is_blocked);
                is_stuck[argument]
            });
            if stuck.len() == before {
                return stuck
                    .iter()
                    .any(|&it| !self.is_home[movement.kind_of[it]][pieces[it].place]);
            }
        }
    }
}
