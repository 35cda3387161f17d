//! Makes each pattern a list of bit boards to intersect, and leaves out what cannot match or fail.

use std::sync::Arc;

use fixedbitset::FixedBitSet;
use indexmap::IndexSet;

use super::packing::Packing;
use crate::reactions::bitboard::Bitboard;
use crate::reactions::pattern::{Board, Code, Equality, MARKS, New, Offset, Rewrite, STILL};
use crate::reactions::possible::Possible;
use crate::reactions::{Action, Reaction, Reactions};
use crate::task::Consequences;
use crate::task::layout::{Field, Layout};

/// A *plane* is the bit board of the cells in which a layer holds one of some codes. This has a bit
/// for each plane that may not be empty. If there are more planes than bits, some share one.
pub type Presence = u128;

pub struct Compiled {
    pub(super) reactions: Reactions,
    pub(super) cell_count: usize,
    /// Words in a bit board. A plane has as many again on each side, so that a shift needs no test.
    pub(super) words: usize,
    pub(super) plane_count: usize,
    /// By the id of a reaction: the planes without which it cannot match, and its patterns.
    pub(super) needs: Vec<Presence>,
    pub(super) patterns: Vec<[Vec<Matcher>; 2]>,
    /// By layer, where its codes begin in `planes_of`.
    pub(super) first_codes: Vec<usize>,
    pub(super) planes_of: Vec<Planes>,
    /// Each layer that may have marks, with the plane of its marked cells.
    pub(super) movable: Vec<(usize, usize)>,
    /// The bits of the planes of values.
    pub(super) values: Presence,
    pub(super) has_rigid: bool,
    /// By mark, the cells from which its step stays on the board.
    pub(super) may_leave: Vec<Bitboard>,
    /// Each cell's place, column by column.
    pub(super) column_order: Vec<u32>,
    pub(super) packing: Packing,
    pub(super) won: Option<Field>,
    /// By the number of a rule, the routine that finds its matches.
    pub(super) stages: Vec<usize>,
}

/// Those that have a code, each by its first word.
pub struct Planes {
    /// If there are fewer, a spare plane makes up the number, since a loop's end is hard to predict.
    pub first: [u32; 2],
    pub others: Box<[u32]>,
    pub bits: Presence,
}

pub struct Matcher {
    pub needs: Presence,
    /// Whether matches in different columns may meet, and must be taken column by column.
    pub sorts_by_columns: bool,
    pub segments: Vec<Segment>,
    pub parts: Vec<std::ops::Range<usize>>,
    /// If it has gaps, the ways in which they grow.
    pub lines: Option<Arc<Lines>>,
    /// The tests that planes do not settle.
    pub checks: Vec<Check>,
    pub equalities: Vec<([Spot; 2], Equality)>,
    pub writes: Vec<Store>,
    pub has_copies: bool,
}

pub struct Segment {
    /// The words of the cells that it may begin at, from the first that is not zero to the last.
    pub origins: Box<[u64]>,
    pub first_word: usize,
    pub probes: Box<[Probe]>,
}

/// The straight lines of cells in one direction.
pub struct Lines {
    /// By cell, the number of its line.
    pub numbers: Vec<u32>,
    pub cells: Vec<Bitboard>,
    /// Whether the direction leads to higher numbers of cells.
    pub is_forward: bool,
}

/// A plane, shifted so that each origin gets the bit of its spot.
pub struct Probe {
    /// The word among all the planes that the first word of origins begins in, and the bit in it.
    pub word: usize,
    pub shift: u32,
    /// All ones if the plane is of the codes that fail.
    pub flip: u64,
}

#[derive(Clone, Copy)]
pub struct Spot {
    pub segment: usize,
    pub distance: isize,
}

pub struct Check {
    pub spot: Spot,
    /// Where each layer begins among the cells, and the codes that pass there.
    pub options: Vec<(usize, FixedBitSet)>,
}

pub struct Store {
    pub spot: Spot,
    pub layer: usize,
    pub over: Option<FixedBitSet>,
    pub code: Code,
    pub copy_of: Option<Spot>,
    /// What its cell then has on the layer that tells rigid reactions, and that layer.
    pub rigid: Option<(Code, usize)>,
}

struct Compiler<'a> {
    reactions: &'a Reactions,
    possible: &'a Possible,
    words: usize,
    planes: IndexSet<(usize, Vec<usize>)>,
    lines: foldhash::HashMap<Offset, Arc<Lines>>,
}

pub fn bit_of(plane: usize) -> Presence {
    1 << (plane as u32 % Presence::BITS)
}

pub fn first_word(words: usize, plane: usize) -> usize {
    (2 * words + 1) * plane + words
}

impl Lines {
    fn new(board: &Board, (down, right): Offset) -> Lines {
        let (mut numbers, mut cells) = (vec![0; board.cell_count()], Vec::new());
        for first in board.cells(false).filter(|&it| board.step(it, (-down, -right)).is_none()) {
            let mut line = Bitboard::empty(board);
            for cell in std::iter::successors(Some(first), |&it| board.step(it, (down, right))) {
                line.insert(cell);
                numbers[cell] = cells.len() as u32;
            }
            cells.push(line);
        }
        Lines { numbers, cells, is_forward: board.distance((down, right)) > 0 }
    }
}

impl Compiled {
    pub fn new(consequences: &Consequences, layout: &Layout) -> Compiled {
        let Consequences { reactions, possible, stages, won_slot, .. } = consequences;
        let (board, words) = (&reactions.board, reactions.board.cell_count().div_ceil(64));
        let mut compiler = Compiler {
            reactions,
            possible,
            words,
            planes: IndexSet::new(),
            lines: Default::default(),
        };
        let movable = (0..board.layers.len())
            .filter_map(|it| Some((it, compiler.marked(board.marks_of(it))?)));
        let movable = Vec::from_iter(movable);
        let (mut needs, mut patterns) = (vec![0; reactions.id_count], Vec::new());
        patterns.resize_with(reactions.id_count, Default::default);
        // A group comes before its members, so this goes from the end.
        for reaction in reactions.all().into_iter().rev() {
            let rewrites =
                possible.live_rewrites(reaction).map(|it| compiler.matcher(reaction, it));
            let rewrites = Vec::from_iter(rewrites);
            let unless = possible
                .live_exceptions(reaction)
                .map(|it| compiler.matcher(reaction, it))
                .collect();
            needs[reaction.id] = match &reaction.action {
                Action::Group(members) => {
                    members.iter().map(|it| needs[it.id]).reduce(|a, b| a & b)
                }
                _ => rewrites.iter().map(|it| it.needs).reduce(|a, b| a & b),
            }
            .unwrap_or(0);
            patterns[reaction.id] = [rewrites, unless];
        }

        let (mut first_codes, mut planes_of, mut values) =
            (Vec::new(), Vec::<Vec<usize>>::new(), 0);
        for layer in 0..2 * board.layers.len() {
            first_codes.push(planes_of.len());
            planes_of.resize(planes_of.len() + board.code_count(layer), Vec::new());
        }
        for (plane, (layer, codes)) in compiler.planes.iter().enumerate() {
            codes.iter().for_each(|code| planes_of[first_codes[*layer] + code].push(plane));
            values |= if *layer < board.layers.len() { bit_of(plane) } else { 0 };
        }
        let plane_count = compiler.planes.len();
        let planes_of = planes_of.iter().map(|planes| {
            let mut firsts = planes.iter().map(|&it| first_word(words, it) as u32);
            Planes {
                first: [0, 1].map(|spare| {
                    firsts.next().unwrap_or(first_word(words, plane_count + spare) as u32)
                }),
                others: firsts.collect(),
                bits: planes.iter().fold(0, |all, &it| all | bit_of(it)),
            }
        });
        let mut column_order = vec![0; board.cell_count()];
        (0..).zip(board.cells(true)).for_each(|(place, cell)| column_order[cell] = place);
        Compiled {
            reactions: possible.pruned(reactions),
            cell_count: board.cell_count(),
            words,
            plane_count,
            needs,
            patterns,
            first_codes,
            planes_of: planes_of.collect(),
            movable,
            values,
            has_rigid: reactions.all().iter().any(|it| it.rigid.is_some()),
            may_leave: MARKS.map(|step| Bitboard::fitting(board, [step].into_iter())).into(),
            column_order,
            packing: Packing::new(board, layout),
            won: won_slot.and_then(|slot| layout.places[slot].field()),
            stages: stages.clone(),
        }
    }
}

impl Compiler<'_> {
    fn occurring(&self, layer: usize) -> impl Iterator<Item = usize> {
        (0..self.reactions.board.code_count(layer))
            .filter(move |&it| self.possible.ever.has(layer, it))
    }

    /// The plane of the cells that have any mark on this layer of marks, if one can.
    fn marked(&mut self, layer: usize) -> Option<usize> {
        let marks = Vec::from_iter(self.occurring(layer).filter(|&it| it != usize::from(STILL)));
        (!marks.is_empty()).then(|| self.planes.insert_full((layer, marks)).0)
    }

    fn matcher(
        &mut self,
        reaction: &Reaction,
        (rewrite, origins): (&Rewrite, &[Bitboard]),
    ) -> Matcher {
        let (board, ever) = (&self.reactions.board, &self.possible.ever);
        let spot = |at: usize| Spot {
            segment: rewrite.spots[at].segment,
            distance: board.distance(rewrite.spots[at].offset),
        };
        let cells = |spot: Spot| origins[spot.segment].shifted(spot.distance);
        let mut probes = Vec::from_iter(origins.iter().map(|_| Vec::new()));
        let (mut needs, mut checks) = (0, Vec::new());
        // Marks are the rarest, and codes that must be there rarer than those that must not.
        let mut tests = Vec::from_iter(&rewrite.tests);
        tests.sort_by_key(|it| {
            it.options.first().map(|(layer, codes)| {
                (codes.contains(self.empty(*layer)), *layer < board.layers.len())
            })
        });
        for test in tests {
            let spot = spot(test.spot);
            let [(layer, codes)] = &test.options[..] else {
                let options = test
                    .options
                    .iter()
                    .map(|(layer, codes)| (layer * board.cell_count(), codes.clone()));
                checks.push(Check { spot, options: options.collect() });
                continue;
            };
            if ever.any(*layer, codes.zeroes()).and(&cells(spot)).is_empty() {
                continue;
            }
            // No plane has the blank, since keeping that up would be work for every piece that moves.
            let is_flipped = codes.contains(self.empty(*layer));
            let members =
                self.occurring(*layer).filter(|&it| codes.contains(it) != is_flipped).collect();
            let plane = self.planes.insert_full((*layer, members)).0;
            if !is_flipped {
                let marked = (*layer >= board.layers.len()).then(|| self.marked(*layer)).flatten();
                needs |= bit_of(plane) | marked.map_or(0, bit_of);
            }
            let word =
                first_word(self.words, plane).wrapping_add_signed(spot.distance.div_euclid(64));
            let (shift, flip) =
                (spot.distance.rem_euclid(64) as u32, if is_flipped { u64::MAX } else { 0 });
            probes[spot.segment].push(Probe { word, shift, flip });
        }
        let segments = origins.iter().zip(probes).map(|(Bitboard(words), probes)| {
            let first_word = words.iter().position(|&it| it != 0).unwrap_or(0);
            let end = words.iter().rposition(|&it| it != 0).map_or(0, |it| it + 1);
            Segment { origins: words[first_word..end].into(), first_word, probes: probes.into() }
        });

        let writes = rewrite.writes.iter().filter_map(|write| {
            let (spot, layer) = (spot(write.spot), write.layer);
            let is_marked = layer >= board.layers.len() && self.occurring(layer).count() > 1;
            let rigid = reaction.rigid.filter(|_| is_marked && write.over.is_none());
            let (code, copy_of) = match write.new {
                New::Code(code) => (code, None),
                New::Copy(source) => (
                    0,
                    Some(Spot {
                        segment: rewrite.spots[source].segment,
                        distance: board.distance(rewrite.spots[source].offset),
                    }),
                ),
            };
            let is_replaced = |&it: &usize| {
                it != usize::from(code) && write.over.as_ref().is_none_or(|over| over.contains(it))
            };
            let may_change = copy_of.is_some()
                || !ever
                    .any(layer, self.occurring(layer).filter(is_replaced))
                    .and(&cells(spot))
                    .is_empty();
            let rigid = rigid.map(|id| (id as Code + 1, layer + board.layers.len()));
            (may_change || rigid.is_some()).then(|| Store {
                spot,
                layer,
                over: write.over.clone(),
                code,
                copy_of,
                rigid,
            })
        });
        let writes = Vec::from_iter(writes);
        let (parts, direction) = (rewrite.parts(), rewrite.direction);
        let is_in_one_column = parts.len() == 1 && rewrite.spots.iter().all(|it| it.offset.1 == 0);
        let lines = (parts.len() < origins.len()).then(|| {
            Arc::clone(
                self.lines
                    .entry(direction)
                    .or_insert_with(|| Arc::new(Lines::new(board, direction))),
            )
        });
        Matcher {
            needs,
            sorts_by_columns: rewrite.scans_columns() && !is_in_one_column,
            segments: segments.collect(),
            parts,
            lines,
            checks,
            equalities: rewrite.equalities.iter().map(|it| (it.spots.map(spot), *it)).collect(),
            has_copies: writes.iter().any(|it| it.copy_of.is_some()),
            writes,
        }
    }

    /// The code that a layer holds where it holds nothing.
    fn empty(&self, layer: usize) -> usize {
        self.reactions.board.layers.get(layer).map_or(STILL, |it| it.blank.unwrap_or(0)).into()
    }
}
