//! Makes each pattern a list of bit boards to intersect, and leaves out what cannot match or fail.

use fixedbitset::FixedBitSet;
use indexmap::IndexSet;

use crate::reactions::bitboard::Bitboard;
use crate::reactions::pattern::{Code, Equality, MARKS, New, Rewrite, STILL};
use crate::reactions::possible::Possible;
use crate::reactions::{Action, Reaction, Reactions};
use crate::task::Consequences;
use crate::task::layout::{Field, Layout, Place};

/// A *plane* is the bit board of the cells in which a layer holds one of some codes. This has a bit
/// for each plane that is not empty. If there are more planes than bits, some share one.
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
    pub(super) planes_of: Vec<Box<[u32]>>,
    /// Each layer that may have marks, with the plane of its marked cells.
    pub(super) movable: Vec<(usize, u32)>,
    pub(super) marks: Presence,
    pub(super) has_rigid: bool,
    /// By mark, the cells from which its step stays on the board.
    pub(super) may_leave: Vec<Bitboard>,
    /// Each cell's place, column by column.
    pub(super) column_order: Vec<u32>,
    /// The code in each cell of each layer, in a state whose words are all zero.
    pub(super) first_cells: Vec<Code>,
    /// By cell of a layer of values, where the packed state has it.
    pub(super) stored: Vec<Option<Stored>>,
    /// By word of the packed state: the cells in it, and the bits that belong to other variables.
    pub(super) cells_in: Vec<Vec<u32>>,
    pub(super) other_bits: Vec<u64>,
    pub(super) won: Option<Field>,
    /// By the number of a rule, the routine that finds its matches.
    pub(super) stages: Vec<usize>,
}

pub struct Stored {
    pub field: Field,
    pub layer: usize,
    /// If the field holds a place in a list of codes: that list, and each code's place in it.
    pub listed: Option<[Box<[Code]>; 2]>,
}

pub struct Matcher {
    pub needs: Presence,
    pub scans_columns: bool,
    /// The step from one length of a gap to the next.
    pub step: isize,
    pub segments: Vec<Segment>,
    pub parts: Vec<std::ops::Range<usize>>,
    /// All that a match must meet. The first so many are those that planes do not settle.
    pub checks: Vec<Check>,
    pub unsettled: usize,
    pub equalities: Vec<([Spot; 2], Equality)>,
    pub writes: Vec<Store>,
    pub has_copies: bool,
}

pub struct Segment {
    pub origins: Bitboard,
    /// The words of those that are not zero.
    pub span: std::ops::Range<usize>,
    pub probes: Vec<Probe>,
    /// If it follows a gap, the cells from which the gap can grow by one.
    pub may_grow: Option<Bitboard>,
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
}

fn bit_of(plane: usize) -> Presence {
    1 << (plane as u32 % Presence::BITS)
}

impl Compiled {
    pub fn new(consequences: &Consequences, layout: &Layout) -> Compiled {
        let Consequences { reactions, possible, stages, won_slot, .. } = consequences;
        let (board, words) = (&reactions.board, reactions.board.cell_count().div_ceil(64));
        let mut compiler = Compiler { reactions, possible, words, planes: IndexSet::new() };
        let movable = (0..board.layers.len())
            .filter_map(|it| Some((it, compiler.marked(board.marks_of(it))? as u32)));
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

        let (mut first_codes, mut planes_of) = (Vec::new(), Vec::<Vec<u32>>::new());
        for layer in 0..2 * board.layers.len() {
            first_codes.push(planes_of.len());
            planes_of.resize(planes_of.len() + board.code_count(layer), Vec::new());
        }
        for (plane, (layer, codes)) in compiler.planes.iter().enumerate() {
            codes.iter().for_each(|code| planes_of[first_codes[*layer] + code].push(plane as u32));
        }
        let mut column_order = vec![0; board.cell_count()];
        (0..).zip(board.cells(true)).for_each(|(place, cell)| column_order[cell] = place);
        let mut compiled = Compiled {
            reactions: possible.pruned(reactions),
            cell_count: board.cell_count(),
            words,
            plane_count: compiler.planes.len(),
            needs,
            patterns,
            first_codes,
            planes_of: planes_of.into_iter().map(Vec::into_boxed_slice).collect(),
            marks: movable.iter().fold(0, |all, it| all | bit_of(it.1 as usize)),
            movable,
            has_rigid: reactions.all().iter().any(|it| it.rigid.is_some()),
            may_leave: MARKS.map(|step| Bitboard::fitting(board, [step].into_iter())).into(),
            column_order,
            first_cells: Vec::new(),
            stored: Vec::new(),
            cells_in: vec![Vec::new(); layout.width()],
            other_bits: vec![u64::MAX; layout.width()],
            won: won_slot.and_then(|slot| layout.places[slot].field()),
            stages: stages.clone(),
        };
        compiled.find_fields(layout);
        compiled
    }

    fn find_fields(&mut self, layout: &Layout) {
        let zeros = vec![0; layout.width()];
        for (layer, own) in self.reactions.board.layers.iter().enumerate() {
            for slot in own.first_slot..own.first_slot + self.cell_count {
                let (field, listed) = match layout.places[slot] {
                    Place::Implied(_) => (None, None),
                    Place::Stored(field) => (Some(field), None),
                    Place::Listed(field, list) => {
                        let (codes, mut places) = (&layout.lists[list], vec![0; own.code_count]);
                        (0..)
                            .zip(codes.iter())
                            .for_each(|(place, &code)| places[code as usize] = place);
                        (
                            Some(field),
                            Some([codes.iter().map(|&it| it as Code).collect(), places.into()]),
                        )
                    }
                };
                if let Some(field) = field {
                    self.cells_in[field.word()].push(self.stored.len() as u32);
                    field.write(&mut self.other_bits, 0);
                }
                self.stored.push(field.map(|field| Stored { field, layer, listed }));
                self.first_cells.push(layout.code(&zeros, slot) as Code);
            }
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
        let mut segments = Vec::from_iter(origins.iter().zip(&rewrite.follows_gap).map(
            |(origins, follows_gap)| {
                let is_used = |word: &u64| *word != 0;
                let span = origins.0.iter().position(is_used).unwrap_or(0)
                    ..origins.0.iter().rposition(is_used).map_or(0, |it| it + 1);
                let may_grow =
                    follows_gap.then(|| Bitboard::fitting(board, [rewrite.direction].into_iter()));
                Segment { origins: origins.clone(), span, probes: Vec::new(), may_grow }
            },
        ));

        let (mut needs, mut checks, mut unsettled) = (0, Vec::new(), 0);
        // Marks are the rarest, and codes that must be there rarer than those that must not.
        let mut tests = Vec::from_iter(&rewrite.tests);
        tests.sort_by_key(|it| {
            it.options.first().map(|(layer, codes)| {
                (codes.contains(self.empty(*layer)), *layer < board.layers.len())
            })
        });
        for test in tests {
            let spot = spot(test.spot);
            let options = test
                .options
                .iter()
                .map(|(layer, codes)| (layer * board.cell_count(), codes.clone()));
            let check = Check { spot, options: options.collect() };
            let [(layer, codes)] = &test.options[..] else {
                checks.insert(0, check);
                unsettled += 1;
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
            let word = ((2 * plane + 1) * self.words + plane)
                .wrapping_add_signed(spot.distance.div_euclid(64));
            let (shift, flip) =
                (spot.distance.rem_euclid(64) as u32, if is_flipped { u64::MAX } else { 0 });
            segments[spot.segment].probes.push(Probe { word, shift, flip });
            checks.push(check);
        }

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
        Matcher {
            needs,
            scans_columns: rewrite.scans_columns(),
            step: board.distance(rewrite.direction),
            segments,
            parts: rewrite.parts(),
            checks,
            unsettled,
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
