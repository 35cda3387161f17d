//! Where the pieces of one kind can go, and where they can appear and vanish.

use fixedbitset::FixedBitSet;

use super::bitboard::Bitboard;
use super::pattern::{Board, MARKS, New, Rewrite, Write};
use super::possible::Possible;
use super::{Action, Changes, Reactions};

/// Some layers, each with some codes other than its blank.
pub type Kind = Vec<(usize, FixedBitSet)>;

pub const UNREACHED: u16 = u16::MAX;

/// It allows all that the rules do, and perhaps more.
pub struct Travel {
    pub kind: Kind,
    /// The cells that may hold such a piece.
    pub places: Bitboard,
    pub sources: Bitboard,
    pub sinks: Bitboard,
    /// By cell, those from which a piece may come to it.
    arrivals: Vec<Vec<u32>>,
}

/// What a write does to the number of such pieces in its cell.
struct Effect<'a> {
    write: &'a Write,
    may_gain: bool,
    may_lose: bool,
    is_sure: bool,
}

/// A rewrite, with the cells where each of its spots can be.
struct Matched<'a> {
    rewrite: &'a Rewrite,
    is_together: bool,
    cells: Vec<Bitboard>,
}

impl Travel {
    pub fn of(kind: Kind, reactions: &Reactions, possible: &Possible) -> Travel {
        let (board, nowhere) = (&reactions.board, Bitboard::empty(&reactions.board));
        let mut places = nowhere.clone();
        kind.iter()
            .for_each(|(layer, codes)| _ = places.add(&possible.ever.any(*layer, codes.ones())));
        let arrivals = vec![Vec::new(); board.cell_count()];
        let mut travel =
            Travel { kind, places, sources: nowhere.clone(), sinks: nowhere, arrivals };
        travel.add_changes(board, &reactions.other_changes);
        for reaction in reactions.all() {
            match &reaction.action {
                Action::Rule(_, changes) => travel.add_changes(board, changes),
                Action::Patterns(patterns) => {
                    for (rewrite, origins) in possible.live_rewrites(reaction) {
                        let cells = rewrite
                            .spots
                            .iter()
                            .map(|it| origins[it.segment].shifted(board.distance(it.offset)));
                        let matched = Matched {
                            rewrite,
                            is_together: patterns.is_together,
                            cells: cells.collect(),
                        };
                        let effects = travel.effects(&matched);
                        travel.add_writes(board, &matched, &effects);
                        travel.add_marks(board, possible, &matched, &effects);
                    }
                }
                Action::Advance | Action::Group(_) => {}
            }
        }
        travel
    }

    fn codes(&self, layer: usize) -> Option<&FixedBitSet> {
        self.kind.iter().find(|it| it.0 == layer).map(|it| &it.1)
    }

    /// Nothing is known of what rules with expressions do.
    fn add_changes(&mut self, board: &Board, changes: &Changes) {
        let written = changes
            .rewrites
            .iter()
            .flat_map(|it| &it.writes)
            .map(|it| it.layer % board.layers.len());
        if written.chain(changes.assigned.iter().copied()).any(|it| self.codes(it).is_some()) {
            (self.sources, self.sinks) = (self.places.clone(), self.places.clone());
        }
    }

    fn effects<'a>(&self, &Matched { rewrite, is_together, .. }: &Matched<'a>) -> Vec<Effect<'a>> {
        let writes =
            Vec::from_iter(rewrite.writes.iter().filter(|it| self.codes(it.layer).is_some()));
        // Another match, or another part of this one, may have written since a test was passed.
        let is_fresh = !is_together
            && writes
                .iter()
                .all(|it| rewrite.spots[it.spot].segment == rewrite.spots[writes[0].spot].segment);
        let effect = |write: &'a Write| {
            let codes = self.codes(write.layer)?;
            let tested = |spot| rewrite.allowed(spot, write.layer).filter(|_| is_fresh);
            // Whether what is there may be of the kind, and whether it may be of another.
            let may_be = |allowed: Option<FixedBitSet>| {
                allowed.map_or([true; 2], |it| [!it.is_disjoint(codes), !it.is_subset(codes)])
            };
            let (old, replaced) = (may_be(tested(write.spot)), may_be(write.over.clone()));
            let new = match write.new {
                New::Code(code) => [true, false].map(|it| it == codes.contains(code.into())),
                New::Copy(spot) => may_be(tested(spot)),
            };
            let is_written = write
                .over
                .as_ref()
                .is_none_or(|over| tested(write.spot).is_some_and(|it| it.is_subset(over)));
            let is_alone =
                writes.iter().filter(|it| (it.spot, it.layer) == (write.spot, write.layer)).count()
                    == 1;
            Some(Effect {
                write,
                may_gain: new[0] && (!is_alone || old[1] && replaced[1]),
                may_lose: new[1] && (!is_alone || old[0] && replaced[0]),
                is_sure: is_alone && is_written && old[0] != old[1] && new[0] != new[1],
            })
        };
        writes.iter().filter_map(|it| effect(it)).collect()
    }

    /// A piece that is taken from one cell of a pattern and put in another has moved.
    fn add_writes(
        &mut self,
        board: &Board,
        Matched { rewrite, cells, .. }: &Matched,
        effects: &[Effect],
    ) {
        let gains = Vec::from_iter(effects.iter().filter(|it| it.may_gain));
        let losses = Vec::from_iter(effects.iter().filter(|it| it.may_lose));
        for (ends, own, other) in
            [(&mut self.sources, &gains, &losses), (&mut self.sinks, &losses, &gains)]
        {
            if own.len() > other.iter().filter(|it| it.is_sure).count() {
                own.iter()
                    .for_each(|it| _ = ends.add(&cells[it.write.spot].clone().and(&self.places)));
            }
        }
        for (gain, loss) in
            gains.iter().flat_map(|gain| losses.iter().map(move |loss| (gain, loss)))
        {
            let [from, to] = [loss, gain].map(|it| rewrite.spots[it.write.spot]);
            if from.segment == to.segment {
                self.add_steps(
                    &cells[loss.write.spot],
                    board.distance(to.offset) - board.distance(from.offset),
                );
            }
        }
    }

    /// A piece may be given a mark, or be put in a cell that has one.
    fn add_marks(
        &mut self,
        board: &Board,
        possible: &Possible,
        matched: &Matched,
        effects: &[Effect],
    ) {
        let (Matched { rewrite, is_together, cells }, mut marked) = (matched, Vec::new());
        for write in &rewrite.writes {
            let Some(layer) = write.layer.checked_sub(board.layers.len()) else { continue };
            let Some(codes) = self.codes(layer) else { continue };
            // Where a pattern has several parts, another may have put a piece here.
            let is_put = effects.iter().any(|it| {
                it.may_gain && (it.write.spot == write.spot || rewrite.parts().len() > 1)
            });
            // A piece may also come to a cell that was marked while it was empty.
            let blank = board.layers[layer].blank.map(usize::from);
            let may_be_here = |allowed: FixedBitSet| {
                !allowed.is_disjoint(codes) || blank.is_some_and(|it| allowed.contains(it))
            };
            if is_put || *is_together || rewrite.allowed(write.spot, layer).is_none_or(may_be_here)
            {
                let is_written = |&mark: &usize| {
                    matches!(write.new, New::Copy(_)) || write.new == New::Code(mark as _)
                };
                marked.extend(
                    (0..MARKS.len()).filter(is_written).map(|mark| (write.spot, write.layer, mark)),
                );
            }
        }
        let may_empty = |write: &Write| match write.new {
            New::Code(code) => Some(code) == board.layers[write.layer].blank,
            New::Copy(_) => true,
        };
        for Effect { write, .. } in effects.iter().filter(|it| it.may_gain || may_empty(it.write)) {
            let marks = board.marks_of(write.layer);
            if !rewrite
                .writes
                .iter()
                .any(|it| (it.spot, it.layer) == (write.spot, marks) && it.over.is_none())
            {
                marked.extend((0..MARKS.len()).map(|mark| (write.spot, marks, mark)));
            }
        }
        for (spot, marks, mark) in marked {
            let leaving = cells[spot].clone().and(possible.ever.cells(marks, mark));
            let leaving = leaving.and(&Bitboard::fitting(board, [MARKS[mark]].into_iter()));
            self.add_steps(&leaving, board.distance(MARKS[mark]));
        }
    }

    fn add_steps(&mut self, leaving: &Bitboard, distance: isize) {
        for from in leaving.cells().filter(|&it| distance != 0 && self.places.contains(it)) {
            let to = from.wrapping_add_signed(distance);
            if self.places.contains(to) && !self.arrivals[to].contains(&(from as u32)) {
                self.arrivals[to].push(from as u32);
            }
        }
    }

    pub fn is_still(&self) -> bool {
        self.arrivals.iter().all(Vec::is_empty)
    }

    /// By cell, the fewest steps that take a piece from there to one of some `goals`.
    pub fn steps_to(&self, goals: impl Iterator<Item = usize>) -> Vec<u16> {
        let mut steps = vec![UNREACHED; self.arrivals.len()];
        let mut queue = std::collections::VecDeque::from_iter(goals.inspect(|&it| steps[it] = 0));
        while let Some(cell) = queue.pop_front() {
            for &from in &self.arrivals[cell] {
                if steps[from as usize] == UNREACHED {
                    steps[from as usize] = (steps[cell] + 1).min(UNREACHED - 1);
                    queue.push_back(from as usize);
                }
            }
        }
        steps
    }

    /// The places from which a piece may get to one of some `goals`.
    pub fn leading_to(&self, goals: impl Iterator<Item = usize>) -> Bitboard {
        let (steps, mut cells) = (self.steps_to(goals), self.places.clone());
        cells.0.fill(0);
        self.places.cells().filter(|&it| steps[it] != UNREACHED).for_each(|it| cells.insert(it));
        cells
    }
}
