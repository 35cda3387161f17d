//! What each cell of the board can ever hold, and so where each pattern can match.
//!
//! Turns are played on a board whose cells hold sets of codes, until those stop growing.

use fixedbitset::FixedBitSet;
use foldhash::HashMap;

use super::bitboard::Bitboard;
use super::pattern::{Board, Code, MARKS, New, Offset, Rewrite, STILL};
use super::{Action, Changes, Commands, Patterns, Reaction, Reactions, Repeat};

/// Words of bit boards to go through, before all that is written is taken to be possible anywhere.
const MOST_WORK: usize = 60_000_000;

/// By layer and by code, the cells that may hold it.
#[derive(Clone)]
pub struct Holdings(Vec<Vec<Bitboard>>);

pub struct Possible {
    /// Between moves, and at any time.
    pub at_rest: Holdings,
    pub ever: Holdings,
    /// By the id of a reaction, for each of its rewrites and then each pattern of `unless`.
    /// `None` if it never matches.
    pub matches: Vec<Vec<Option<Origins>>>,
}

/// For each segment of a rewrite, the cells that its offsets may count from.
pub type Origins = Vec<Bitboard>;

impl Holdings {
    pub fn cells(&self, layer: usize, code: usize) -> &Bitboard {
        &self.0[layer][code]
    }

    pub fn codes(&self, layer: usize, cell: usize) -> impl Iterator<Item = usize> {
        (0..self.0[layer].len()).filter(move |&code| self.0[layer][code].contains(cell))
    }

    /// Whether some cell may hold it.
    pub fn has(&self, layer: usize, code: usize) -> bool {
        !self.0[layer][code].is_empty()
    }

    /// The cells that may hold one of some codes.
    pub fn any(&self, layer: usize, codes: impl Iterator<Item = usize>) -> Bitboard {
        let mut cells = Bitboard(smallvec::smallvec![0; self.0[layer][0].0.len()]);
        codes.for_each(|code| _ = cells.add(&self.0[layer][code]));
        cells
    }

    fn add(&mut self, other: &Holdings) -> bool {
        let pairs = self.0.iter_mut().flatten().zip(other.0.iter().flatten());
        pairs.fold(false, |has_grown, (own, other)| own.add(other) | has_grown)
    }
}

struct Analysis<'a> {
    board: &'a Board,
    found: Possible,
    now: Holdings,
    everywhere: Bitboard,
    fitting: HashMap<Vec<Offset>, Bitboard>,
    /// How often `now` and the holdings at rest have grown.
    growth: (usize, usize),
    work: usize,
}

impl Possible {
    /// `start` has the code in each slot of the state.
    pub fn of(reactions: &Reactions, start: &[u64]) -> Possible {
        let board = &reactions.board;
        let everywhere = Bitboard::fitting(board, std::iter::empty());
        let layers = (0..2 * board.layers.len()).map(|layer| {
            let mut holders = vec![Bitboard::empty(board); board.code_count(layer)];
            match board.layers.get(layer) {
                Some(it) => (everywhere.cells())
                    .for_each(|cell| holders[start[it.first_slot + cell] as usize].insert(cell)),
                None => holders[usize::from(STILL)] = everywhere.clone(),
            }
            holders
        });
        let now = Holdings(layers.collect());
        let matches = vec![Vec::new(); reactions.id_count];
        let found = Possible { at_rest: now.clone(), ever: now.clone(), matches };
        let fitting = HashMap::default();
        let mut analysis =
            Analysis { board, found, now, everywhere, fitting, growth: (0, 0), work: 0 };
        loop {
            let before = analysis.growth.1;
            analysis.now = analysis.found.at_rest.clone();
            analysis.change(&reactions.other_changes);
            reactions.openings.iter().for_each(|it| _ = analysis.run(&it.1, false));
            reactions.list.iter().for_each(|it| _ = analysis.run(it, true));
            analysis.change(&reactions.other_changes);
            analysis.rest();
            if analysis.growth.1 == before {
                return analysis.found;
            }
        }
    }

    /// The reactions without those that never match. The rewrites keep their places.
    pub fn pruned(&self, reactions: &Reactions) -> Reactions {
        reactions.filter_map(|reaction| match &reaction.action {
            Action::Patterns(Patterns { rewrites, .. })
                if !rewrites.is_empty() && self.live_rewrites(reaction).next().is_none() =>
            {
                None
            }
            action => Some(action.clone()),
        })
    }

    /// Those of a reaction's rewrites that can match.
    pub fn live_rewrites<'a>(
        &'a self,
        reaction: &'a Reaction,
    ) -> impl Iterator<Item = (&'a Rewrite, &'a [Bitboard])> {
        let rewrites = match &reaction.action {
            Action::Patterns(patterns) => &patterns.rewrites[..],
            _ => &[],
        };
        let each = rewrites.iter().zip(&self.matches[reaction.id]);
        each.filter_map(|(rewrite, matches)| Some((rewrite, matches.as_deref()?)))
    }

    /// The same for the patterns of its `unless`.
    pub fn live_exceptions<'a>(
        &'a self,
        reaction: &'a Reaction,
    ) -> impl Iterator<Item = (&'a Rewrite, &'a [Bitboard])> {
        let (before, unless) = match &reaction.action {
            Action::Patterns(patterns) => (patterns.rewrites.len(), &patterns.unless[..]),
            _ => (0, &[][..]),
        };
        let each = unless.iter().zip(self.matches[reaction.id].iter().skip(before));
        each.filter_map(|(rewrite, matches)| Some((rewrite, matches.as_deref()?)))
    }
}

impl Analysis<'_> {
    /// The turn may end here.
    fn rest(&mut self) {
        let mut still = self.now.clone();
        self.work += 4 * self.everywhere.0.len() * still.0.iter().map(Vec::len).sum::<usize>();
        still.0.truncate(self.board.layers.len());
        self.growth.1 += usize::from(self.found.at_rest.add(&still));
    }

    fn put(&mut self, layer: usize, code: usize, cells: &Bitboard) {
        let is_hasty = self.work > MOST_WORK && !cells.is_empty();
        let cells = if is_hasty { &self.everywhere } else { cells };
        if self.now.0[layer][code].add(cells) {
            self.found.ever.0[layer][code].add(cells);
            self.growth.0 += 1;
        }
    }

    fn take_away(&mut self, layer: usize, codes: impl Iterator<Item = usize>) {
        codes.for_each(|code| self.now.0[layer][code] = Bitboard::empty(self.board));
    }

    /// Says whether it may match. If it `is_sure` to run, what it always removes is gone afterwards.
    fn run(&mut self, reaction: &Reaction, is_sure: bool) -> bool {
        let is_sure = is_sure && reaction.rigid != Some(reaction.id);
        let mut may_grow = reaction.repeat != Repeat::Once;
        while may_grow {
            let before = self.growth.0;
            let may_match = self.round(reaction, false);
            may_grow = self.growth.0 > before;
            if !may_match || !may_grow && !is_sure {
                return may_match;
            }
        }
        self.round(reaction, is_sure)
    }

    fn round(&mut self, reaction: &Reaction, is_sure: bool) -> bool {
        let may_match = match &reaction.action {
            Action::Group(members) => {
                members.iter().fold(false, |so_far, it| self.run(it, is_sure) | so_far)
            }
            Action::Patterns(patterns) => self.patterns(reaction.id, patterns, is_sure),
            Action::Rule(_, changes) => {
                self.change(changes);
                true
            }
            Action::Advance => {
                (0..self.board.layers.len()).for_each(|layer| self.advance(layer, is_sure));
                true
            }
        };
        // What cancels the turn wherever it is cannot be there afterwards.
        if let Action::Patterns(Patterns { rewrites, unless, .. }) = &reaction.action
            && let ([rewrite], [], true) =
                (&rewrites[..], &unless[..], is_sure && reaction.then == Commands::CANCEL)
            && let ([_], [test], []) =
                (&rewrite.spots[..], &rewrite.tests[..], &rewrite.equalities[..])
        {
            test.options.iter().for_each(|(layer, codes)| self.take_away(*layer, codes.ones()));
        }
        if may_match && reaction.then != Commands::NONE && reaction.then != Commands::CANCEL {
            self.rest();
        }
        may_match
    }

    fn change(&mut self, changes: &Changes) {
        for &layer in &changes.assigned {
            let everywhere = self.everywhere.clone();
            (0..self.board.code_count(layer)).for_each(|code| self.put(layer, code, &everywhere));
        }
        for rewrite in &changes.rewrites {
            self.origins(rewrite).inspect(|origins| self.write(rewrite, origins));
        }
    }

    fn patterns(&mut self, id: usize, patterns: &Patterns, is_sure: bool) -> bool {
        let Patterns { rewrites, unless, is_together } = patterns;
        self.found.matches[id].resize(rewrites.len() + unless.len(), None);
        for (place, pattern) in (rewrites.len()..).zip(unless) {
            self.note_matches((id, place), pattern);
        }
        let mut may_match = rewrites.is_empty();
        for (place, rewrite) in rewrites.iter().enumerate() {
            let Some(origins) = self.note_matches((id, place), rewrite) else { continue };
            may_match = true;
            self.write(rewrite, &origins);
            if is_sure && unless.is_empty() && !(*is_together && rewrites.len() > 1) {
                self.remove_replaced(rewrite);
            }
        }
        may_match
    }

    fn note_matches(&mut self, (id, place): (usize, usize), rewrite: &Rewrite) -> Option<Origins> {
        let origins = self.origins(rewrite)?;
        let all = self.found.matches[id][place].get_or_insert_with(|| origins.clone());
        all.iter_mut().zip(&origins).for_each(|(all, now)| _ = all.add(now));
        Some(origins)
    }

    fn origins(&mut self, rewrite: &Rewrite) -> Option<Origins> {
        let now = &self.now;
        let is_held =
            |(layer, codes): &(usize, FixedBitSet)| codes.ones().any(|it| now.has(*layer, it));
        self.work += 4 * rewrite.tests.len();
        if !rewrite.tests.iter().all(|test| test.options.iter().any(is_held)) {
            return None;
        }
        let mut origins = Vec::from_iter((0..rewrite.follows_gap.len()).map(|segment| {
            let offsets = rewrite.offsets_in(segment);
            let fitting = self.fitting.entry(offsets.clone().collect());
            fitting.or_insert_with(|| Bitboard::fitting(self.board, offsets)).clone()
        }));
        for test in &rewrite.tests {
            let (spot, mut passing) = (rewrite.spots[test.spot], Bitboard::empty(self.board));
            for (layer, codes) in &test.options {
                passing.add(&now.any(*layer, codes.ones()));
                self.work += (4 + codes.count_ones(..)) * passing.0.len();
            }
            let passing = passing.shifted(-self.board.distance(spot.offset));
            origins[spot.segment] = passing.and(&origins[spot.segment]);
        }
        origins.iter().all(|it| !it.is_empty()).then_some(origins)
    }

    fn write(&mut self, rewrite: &Rewrite, origins: &[Bitboard]) {
        let board = self.board;
        let cells = |spot: usize| {
            let spot = rewrite.spots[spot];
            origins[spot.segment].shifted(board.distance(spot.offset))
        };
        for write in &rewrite.writes {
            let targets = cells(write.spot);
            match write.new {
                New::Code(code) => self.put(write.layer, code.into(), &targets),
                New::Copy(source) => {
                    let (allowed, sources) = (rewrite.allowed(source, write.layer), cells(source));
                    for code in 0..board.code_count(write.layer) {
                        let held = sources.clone().and(self.now.cells(write.layer, code));
                        if !held.is_empty() && allowed.as_ref().is_none_or(|it| it.contains(code)) {
                            self.put(write.layer, code, &targets);
                        }
                    }
                }
            }
        }
    }

    /// A rewrite of one cell that tests one layer leaves none of the codes that it replaces there.
    fn remove_replaced(&mut self, rewrite: &Rewrite) {
        let is_simple = rewrite.spots.len() == 1 && rewrite.equalities.is_empty();
        for write in rewrite.writes.iter().filter(|_| is_simple) {
            let New::Code(new) = write.new else { continue };
            let is_own =
                |options: &[(usize, _)]| matches!(options, [(layer, _)] if *layer == write.layer);
            let is_alone = rewrite.writes.iter().filter(|it| it.layer == write.layer).count() == 1;
            if is_alone && rewrite.tests.iter().all(|it| is_own(&it.options)) {
                let sets = [rewrite.allowed(0, write.layer), write.over.clone()];
                let is_replaced = |&code: &usize| {
                    code != usize::from(new) && sets.iter().flatten().all(|it| it.contains(code))
                };
                self.take_away(
                    write.layer,
                    (0..self.board.code_count(write.layer)).filter(is_replaced),
                );
            }
        }
    }

    fn advance(&mut self, layer: usize, is_sure: bool) {
        let (board, marks) = (self.board, self.board.marks_of(layer));
        let Some(blank) = board.layers[layer].blank.map(Code::into) else { return };
        let mut before = usize::MAX;
        while std::mem::replace(&mut before, self.growth.0) != self.growth.0 {
            for (mark, step) in MARKS.into_iter().enumerate().filter(|it| it.1 != (0, 0)) {
                if !self.now.has(marks, mark) {
                    continue;
                }
                let fitting = self.fitting.entry(vec![step]);
                let fitting =
                    fitting.or_insert_with(|| Bitboard::fitting(board, [step].into_iter()));
                let free = self.now.cells(layer, blank).shifted(-board.distance(step));
                let leaving = free.and(fitting).and(self.now.cells(marks, mark));
                self.work += 4 * board.code_count(layer) * leaving.0.len();
                for code in (0..board.code_count(layer)).filter(|&it| it != blank) {
                    let moving = leaving.clone().and(self.now.cells(layer, code));
                    self.put(layer, code, &moving.shifted(board.distance(step)));
                }
                self.put(layer, blank, &leaving);
            }
        }
        let everywhere = self.everywhere.clone();
        self.put(marks, STILL.into(), &everywhere);
        self.take_away(marks, (1..MARKS.len()).filter(|_| is_sure));
    }
}
