//! The reactions that win, as demands on kinds of piece.

use fixedbitset::FixedBitSet;

use crate::reactions::bitboard::Bitboard;
use crate::reactions::pattern::{Board, Rewrite, Test};
use crate::reactions::travel::{Kind, Travel};
use crate::reactions::{Action, Commands, Reaction};
use crate::task::Consequences;

/// Past these, the rest count as unknown.
const MOST_WAYS: usize = 32;

/// Kinds are given by their numbers in `travels`.
pub struct Conditions {
    pub travels: Vec<Travel>,
    /// Any one of them wins.
    pub ways: Vec<Way>,
    /// Whether there is no other way.
    pub is_complete: bool,
}

#[derive(Default)]
pub struct Way {
    /// For each part of the pattern that must match: its kinds, each with the cells where it may be.
    pub needs: Vec<Vec<(usize, Bitboard)>>,
    pub bans: Vec<Ban>,
}

/// No cell may hold all the `subjects`, unless it holds a `cover`.
#[derive(Clone)]
pub struct Ban {
    pub subjects: Vec<usize>,
    pub cover: Option<usize>,
}

fn is_of_pieces(board: &Board, test: &Test) -> bool {
    test.options.iter().all(|(layer, codes)| {
        board
            .layers
            .get(*layer)
            .is_some_and(|it| it.blank.is_none_or(|blank| !codes.contains(blank.into())))
    })
}

impl Conditions {
    pub fn of(consequences: &Consequences) -> Conditions {
        let mut all = Conditions { travels: Vec::new(), ways: Vec::new(), is_complete: true };
        for reaction in consequences.reactions.all() {
            if reaction.commands().has(Commands::WIN) {
                all.add(consequences, reaction);
            }
        }
        all
    }

    fn add(&mut self, consequences: &Consequences, reaction: &Reaction) {
        let (Action::Patterns(patterns), true) = (&reaction.action, self.ways.len() < MOST_WAYS)
        else {
            return self.is_complete = false;
        };
        let (board, possible) = (&consequences.reactions.board, &consequences.possible);
        let bans = Vec::from_iter(
            possible.live_exceptions(reaction).filter_map(|it| self.ban(consequences, it.0)),
        );
        if patterns.rewrites.is_empty() {
            self.ways.push(Way { needs: Vec::new(), bans: bans.clone() });
        }
        for (rewrite, origins) in possible.live_rewrites(reaction) {
            let mut way = Way { needs: Vec::new(), bans: bans.clone() };
            for part in rewrite.parts() {
                let tests = rewrite.tests.iter().filter(|it| {
                    is_of_pieces(board, it) && part.contains(&rewrite.spots[it.spot].segment)
                });
                let needs = tests.map(|test| {
                    let spot = rewrite.spots[test.spot];
                    (
                        self.number(consequences, test.options.clone()),
                        origins[spot.segment].shifted(board.distance(spot.offset)),
                    )
                });
                way.needs.push(needs.collect());
            }
            self.ways.push(way);
        }
    }

    /// Only a pattern of one cell, without marks, is understood.
    fn ban(&mut self, consequences: &Consequences, pattern: &Rewrite) -> Option<Ban> {
        let (board, mut subjects, mut cover) =
            (&consequences.reactions.board, Vec::new(), Kind::new());
        for test in &pattern.tests {
            match &test.options[..] {
                options if is_of_pieces(board, test) => {
                    subjects.push(self.number(consequences, options.to_vec()))
                }
                [(layer, codes)] if *layer < board.layers.len() => {
                    let failing = (0..board.code_count(*layer)).filter(|&it| !codes.contains(it));
                    match cover.iter_mut().find(|it| it.0 == *layer) {
                        Some((_, known)) => known.extend(failing),
                        None => cover.push((*layer, FixedBitSet::from_iter(failing))),
                    }
                }
                _ => return None,
            }
        }
        let cover = (!cover.is_empty()).then(|| self.number(consequences, cover));
        (pattern.spots.len() == 1 && !subjects.is_empty()).then_some(Ban { subjects, cover })
    }

    pub fn number(&mut self, consequences: &Consequences, kind: Kind) -> usize {
        self.travels.iter().position(|it| it.kind == kind).unwrap_or_else(|| {
            self.travels.push(Travel::of(kind, &consequences.reactions, &consequences.possible));
            self.travels.len() - 1
        })
    }
}

/// The cells that always hold a piece of a kind.
pub fn always_held(consequences: &Consequences, Travel { kind, places, .. }: &Travel) -> Bitboard {
    let (mut cells, ever) =
        (Bitboard::empty(&consequences.reactions.board), &consequences.possible.ever);
    let is_held = |&cell: &usize| {
        kind.iter().any(|(layer, codes)| ever.codes(*layer, cell).all(|it| codes.contains(it)))
    };
    places.cells().filter(is_held).for_each(|it| cells.insert(it));
    cells
}
