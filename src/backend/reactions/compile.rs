//! Makes each pattern a list of bit boards to intersect, and leaves out what cannot match or fail.

use std::sync::Arc;

use indexmap::IndexSet;

use super::compiled::{
    Check, Compiled, Lines, Matcher, Matchers, Planes, Presence, Probe, Segment, Spot, Store, Turn,
    bit_of, first_word,
};
use super::packing::Packing;
use crate::reactions::bitboard::Bitboard;
use crate::reactions::pattern::{Board, Code, MARKS, New, Offset, Rewrite, STILL, Write};
use crate::reactions::possible::Possible;
use crate::reactions::{Action, Reaction, Reactions};
use crate::task::Consequences;
use crate::task::layout::Layout;

/// So many moves get a turn of their own.
const MOST_TURNS: usize = 8;

/// A test, as the plane of the codes that pass or else of those that fail.
#[derive(Clone, Copy)]
struct Wanted {
    spot: usize,
    plane: usize,
    is_flipped: bool,
    needs: Presence,
    /// About how many cells the plane has.
    at_start: usize,
}

struct Compiler<'a> {
    /// By layer and code, the cells that hold it at the start.
    counts: Vec<Vec<usize>>,
    reactions: &'a Reactions,
    possible: &'a Possible,
    words: usize,
    planes: IndexSet<(usize, Vec<usize>)>,
    lines: foldhash::HashMap<Offset, Arc<Lines>>,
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
    pub fn new(consequences: &Consequences, layout: &Layout, start: &[u64]) -> Compiled {
        let Consequences { reactions, possible, stages, won_slot, .. } = consequences;
        let (board, words) = (&reactions.board, reactions.board.cell_count().div_ceil(64));
        let counts = board.layers.iter().map(|layer| {
            let mut counts = vec![0; layer.code_count];
            start[layer.first_slot..][..board.cell_count()]
                .iter()
                .for_each(|&it| counts[it as usize] += 1);
            counts
        });
        let mut compiler = Compiler {
            counts: counts.collect(),
            reactions,
            possible,
            words,
            planes: IndexSet::new(),
            lines: Default::default(),
        };
        let movable = (0..board.layers.len())
            .filter_map(|it| Some((it, compiler.marked(board.marks_of(it))?)));
        let movable = Vec::from_iter(movable);
        let mut patterns = vec![Matchers::default(); reactions.id_count];
        for reaction in reactions.all() {
            let mut compile = |it| Arc::new(compiler.matcher(reaction, it));
            let rewrites = Vec::from_iter(possible.live_rewrites(reaction).map(&mut compile));
            let unless = Vec::from_iter(possible.live_exceptions(reaction).map(&mut compile));
            let all = rewrites.iter().chain(&unless);
            let reads = all.clone().fold(0, |all, it| all | it.reads);
            let reads_more = !matches!(reaction.action, Action::Patterns(_))
                || all
                    .into_iter()
                    .any(|it| !it.checks.is_empty() || !it.equalities.is_empty() || it.has_copies);
            patterns[reaction.id] = Matchers { needs: 0, reads, reads_more, rewrites, unless };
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
        let mut compiled = Compiled {
            board: board.clone(),
            turns: Vec::new(),
            cell_count: board.cell_count(),
            words,
            plane_count,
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
        };
        let moves = reactions.openings.iter().map(|it| Some(it.0)).take(MOST_TURNS).chain([None]);
        compiled.turns = moves.map(|after| compiled.turn(reactions, &patterns, after)).collect();
        compiled
    }

    /// Leaves out what needs a mark that nothing sets `after` a move, or after any.
    fn turn(&self, reactions: &Reactions, all: &[Matchers], after: Option<usize>) -> Turn {
        let mut reactions = reactions.clone();
        reactions.openings.retain(|it| after.is_none_or(|number| it.0 == number));
        let (mut possible, mut before) = (self.values, Presence::MAX);
        while std::mem::replace(&mut before, possible) != possible {
            for matcher in reactions.all().iter().flat_map(|it| &all[it.id].rewrites) {
                for write in matcher.writes.iter().filter(|_| matcher.needs & !before == 0) {
                    possible |= self.planes_of
                        [self.first_codes[write.layer] + usize::from(write.code)]
                    .bits;
                }
            }
        }
        let mut patterns = all.to_vec();
        patterns.iter_mut().for_each(|it| it.rewrites.retain(|it| it.needs & !possible == 0));
        let reactions = reactions.filter_map(|reaction| match &reaction.action {
            Action::Patterns(it)
                if !it.rewrites.is_empty() && patterns[reaction.id].rewrites.is_empty() =>
            {
                None
            }
            action => Some(action.clone()),
        });
        // A group comes before its members, so this goes from the end.
        for reaction in reactions.all().into_iter().rev() {
            let needs = match &reaction.action {
                Action::Group(members) => {
                    members.iter().map(|it| patterns[it.id].needs).reduce(|a, b| a & b)
                }
                _ => patterns[reaction.id].rewrites.iter().map(|it| it.needs).reduce(|a, b| a & b),
            };
            patterns[reaction.id].needs = needs.unwrap_or(0);
        }
        Turn { after, reactions, patterns }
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

    /// The tests that can fail and that a plane settles, with those that fewest cells pass first.
    fn wanted(&mut self, rewrite: &Rewrite, cells: &[Bitboard]) -> Vec<Wanted> {
        let (board, mut all) = (&self.reactions.board, Vec::new());
        for test in &rewrite.tests {
            let [(layer, codes)] = &test.options[..] else { continue };
            if self.possible.ever.any(*layer, codes.zeroes()).and(&cells[test.spot]).is_empty() {
                continue;
            }
            // No plane has the blank, since keeping that up would be work for every piece that moves.
            let is_flipped = codes.contains(self.empty(*layer));
            let members = Vec::from_iter(
                self.occurring(*layer).filter(|&it| codes.contains(it) != is_flipped),
            );
            let at_start = self
                .counts
                .get(*layer)
                .map_or(0, |counts| 1 + members.iter().map(|&it| counts[it]).sum::<usize>());
            let plane = self.planes.insert_full((*layer, members)).0;
            let marked = (*layer >= board.layers.len()).then(|| self.marked(*layer)).flatten();
            let needs = if is_flipped { 0 } else { bit_of(plane) | marked.map_or(0, bit_of) };
            all.push(Wanted { spot: test.spot, plane, is_flipped, needs, at_start });
        }
        all.sort_by_key(|it| (it.is_flipped, it.at_start));
        all
    }

    fn segment(
        &self,
        Bitboard(words): Bitboard,
        wanted: impl Iterator<Item = (Spot, Wanted)>,
    ) -> Segment {
        let probes =
            wanted.map(|(Spot { distance, .. }, Wanted { plane, is_flipped, .. })| Probe {
                word: first_word(self.words, plane).wrapping_add_signed(distance.div_euclid(64)),
                shift: distance.rem_euclid(64) as u32,
                flip: if is_flipped { u64::MAX } else { 0 },
            });
        let mut probes = probes.peekable();
        // The words before the first plane are zero.
        let first = probes.next_if(|it| it.shift == 0).unwrap_or(Probe {
            word: 0,
            shift: 0,
            flip: u64::MAX,
        });
        let first_word = words.iter().position(|&it| it != 0).unwrap_or(0);
        let end = words.iter().rposition(|&it| it != 0).map_or(0, |it| it + 1);
        Segment {
            origins: words[first_word..end].into(),
            first_word,
            first,
            others: probes.collect(),
        }
    }

    /// `None` if it can change nothing in these `cells`.
    fn store(
        &self,
        reaction: &Reaction,
        write: &Write,
        spots: &[Spot],
        cells: &Bitboard,
    ) -> Option<Store> {
        let (layer, layer_count) = (write.layer, self.reactions.board.layers.len());
        let is_marked = layer >= layer_count && self.occurring(layer).count() > 1;
        let rigid = reaction.rigid.filter(|_| is_marked && write.over.is_none());
        let (code, copy_of) = match write.new {
            New::Code(code) => (code, None),
            New::Copy(source) => (0, Some(spots[source])),
        };
        let is_replaced = |&it: &usize| {
            it != usize::from(code) && write.over.as_ref().is_none_or(|over| over.contains(it))
        };
        let replaced = self.possible.ever.any(layer, self.occurring(layer).filter(is_replaced));
        let rigid = rigid.map(|id| (id as Code + 1, layer + layer_count));
        (copy_of.is_some() || rigid.is_some() || !replaced.and(cells).is_empty()).then(|| Store {
            spot: spots[write.spot],
            layer,
            over: write.over.clone(),
            code,
            copy_of,
            rigid,
        })
    }

    fn matcher(
        &mut self,
        reaction: &Reaction,
        (rewrite, origins): (&Rewrite, &[Bitboard]),
    ) -> Matcher {
        let (board, parts, direction) = (&self.reactions.board, rewrite.parts(), rewrite.direction);
        let distances = Vec::from_iter(rewrite.spots.iter().map(|it| board.distance(it.offset)));
        let cells = Vec::from_iter(
            rewrite.spots.iter().zip(&distances).map(|(it, &far)| origins[it.segment].shifted(far)),
        );
        let wanted = self.wanted(rewrite, &cells);
        // A segment with no gap beside it counts from its first probe, which then needs no shift.
        let anchors = Vec::from_iter((0..origins.len()).map(|segment| {
            let first = wanted.iter().find(|it| rewrite.spots[it.spot].segment == segment);
            first
                .filter(|_| parts.contains(&(segment..segment + 1)))
                .map_or(0, |it| distances[it.spot])
        }));
        let spots = rewrite.spots.iter().zip(&distances);
        let spots =
            Vec::from_iter(spots.map(|(it, far)| Spot {
                segment: it.segment,
                distance: far - anchors[it.segment],
            }));
        let segments = (0..origins.len()).map(|segment| {
            let own =
                wanted.iter().map(|&it| (spots[it.spot], it)).filter(|it| it.0.segment == segment);
            self.segment(origins[segment].shifted(anchors[segment]), own)
        });
        let segments = Vec::from_iter(segments);
        let checks = rewrite.tests.iter().filter(|it| it.options.len() != 1).map(|test| {
            let options = test
                .options
                .iter()
                .map(|(layer, codes)| (layer * board.cell_count(), codes.clone()));
            Check { spot: spots[test.spot], options: options.collect() }
        });
        let writes = rewrite
            .writes
            .iter()
            .filter_map(|it| self.store(reaction, it, &spots, &cells[it.spot]));
        let (checks, writes) = (Vec::from_iter(checks), Vec::from_iter(writes));
        let lines = (parts.len() < origins.len()).then(|| {
            Arc::clone(
                self.lines
                    .entry(direction)
                    .or_insert_with(|| Arc::new(Lines::new(board, direction))),
            )
        });
        let is_in_one_column = parts.len() == 1 && rewrite.spots.iter().all(|it| it.offset.1 == 0);
        let sorts_by_columns = rewrite.scans_columns() && !is_in_one_column;
        let has_copies = writes.iter().any(|it| it.copy_of.is_some());
        let is_settled = checks.is_empty() && rewrite.equalities.is_empty();
        Matcher {
            needs: wanted.iter().fold(0, |all, it| all | it.needs),
            reads: wanted.iter().fold(0, |all, it| all | bit_of(it.plane)),
            is_plain: origins.len() == 1 && is_settled && !sorts_by_columns && !has_copies,
            sorts_by_columns,
            segments,
            parts,
            lines,
            checks,
            equalities: rewrite
                .equalities
                .iter()
                .map(|it| (it.spots.map(|at| spots[at]), *it))
                .collect(),
            has_copies,
            writes,
        }
    }

    /// The code that a layer holds where it holds nothing.
    fn empty(&self, layer: usize) -> usize {
        self.reactions.board.layers.get(layer).map_or(STILL, |it| it.blank.unwrap_or(0)).into()
    }
}
