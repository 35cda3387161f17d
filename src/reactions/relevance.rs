//! Finds what cannot affect winning, such as a shadow or the way that a player faces.
//!
//! Each layer's codes begin as one class. A rewrite matters if it gives a command or can change the
//! class in a cell, and the tests of one that matters split the classes, until none is left to add.

use fixedbitset::FixedBitSet;

use super::pattern::{Board, Code, MARKS, New, Rewrite, STILL, Write};
use super::possible::Possible;
use super::{Action, Commands, Patterns, Reaction, Reactions};

/// The game in which codes that play alike are one.
#[derive(Clone)]
pub struct Projection {
    pub reactions: Reactions,
    /// By layer, what stands for each code. `None` if nothing on the layer matters, so that it
    /// stays as it is at the start.
    pub codes: Vec<Option<Vec<Code>>>,
}

struct Classes<'a> {
    board: &'a Board,
    possible: &'a Possible,
    /// By layer and by code, the first code of its class. One that never occurs is in none.
    firsts: Vec<Vec<Option<usize>>>,
    splits: usize,
}

impl Projection {
    /// `None` if everything matters. `start` has the code in each slot.
    pub fn of(reactions: &Reactions, start: &[u64]) -> Option<Projection> {
        let possible = &Possible::of(reactions, start);
        let (reactions, board) = (possible.pruned(reactions), &reactions.board);
        let all = reactions.all();
        // Whether there is another turn depends on whether anything at all has changed.
        if all.iter().any(|it| it.commands().has(Commands::AGAIN)) {
            return None;
        }
        let mut commanding = vec![false; reactions.id_count];
        for reaction in all.iter().filter(|it| it.commands() != Commands::NONE) {
            reaction.visit(&mut |it| commanding[it.id] = true);
        }
        let mut classes = Classes::new(board, possible);
        let mut before = usize::MAX;
        while std::mem::replace(&mut before, classes.splits) != classes.splits {
            all.iter().for_each(|it| classes.heed(it, commanding[it.id]));
            (0..board.layers.len()).for_each(|layer| classes.heed_movement(layer));
        }

        let codes = Vec::from_iter((0..board.layers.len()).map(|it| classes.stand_ins(it, start)));
        let is_unchanged = |layer: usize| {
            let mut occurring = classes.occurring(layer);
            match &codes[layer] {
                Some(codes) => occurring.all(|it| usize::from(codes[it]) == it),
                None => (board.cells(false)).all(|it| possible.ever.codes(layer, it).count() == 1),
            }
        };
        if (0..codes.len()).all(is_unchanged) {
            return None;
        }
        let mut reactions =
            reactions.filter_map(|it| classes.projected(it, commanding[it.id], &codes));
        // With no blank to move into, a layer's pieces stay where they are.
        let layers = reactions.board.layers.iter_mut().zip(&codes);
        layers.filter(|it| it.1.is_none()).for_each(|(layer, _)| layer.blank = None);
        Some(Projection { reactions, codes })
    }
}

impl<'a> Classes<'a> {
    fn new(board: &'a Board, possible: &'a Possible) -> Self {
        let firsts = (0..2 * board.layers.len()).map(|layer| {
            let codes = 0..board.code_count(layer);
            let first = codes.clone().find(|&it| possible.ever.has(layer, it));
            let is_read = board.layers.get(layer).is_some_and(|it| it.is_in_expressions);
            let class = |code| if is_read { Some(code) } else { first };
            codes.map(|it| class(it).filter(|_| possible.ever.has(layer, it))).collect()
        });
        Classes { board, possible, firsts: firsts.collect(), splits: 0 }
    }

    fn occurring(&self, layer: usize) -> impl Iterator<Item = usize> {
        (0..self.firsts[layer].len()).filter(move |&it| self.firsts[layer][it].is_some())
    }

    fn matters(&self, layer: usize) -> bool {
        let mut classes = self.firsts[layer].iter().flatten();
        classes.next().is_some_and(|first| classes.any(|it| it != first))
    }

    fn split(&mut self, layer: usize, key: impl Fn(usize) -> usize) {
        let mut firsts = foldhash::HashMap::default();
        for (code, class) in self.firsts[layer].iter_mut().enumerate() {
            if let Some(old) = class {
                let new = *firsts.entry((*old, key(code))).or_insert(code);
                self.splits += usize::from(std::mem::replace(old, new) != new);
            }
        }
    }

    fn split_by(&mut self, layer: usize, codes: &FixedBitSet) {
        self.split(layer, |code| codes.contains(code).into());
    }

    /// Whether a write can put a cell in another class.
    fn changes_class(&self, rewrite: &Rewrite, write: &Write, is_together: bool) -> bool {
        let New::Code(new) = write.new else { return self.matters(write.layer) };
        // Other writes may have come between the test and this one.
        let is_fresh = rewrite.parts().len() == 1 && !is_together;
        let sets =
            [rewrite.allowed(write.spot, write.layer).filter(|_| is_fresh), write.over.clone()];
        let classes = &self.firsts[write.layer];
        self.occurring(write.layer).any(|old| {
            sets.iter().flatten().all(|it| it.contains(old))
                && classes[old] != classes[usize::from(new)]
        })
    }

    fn is_needed(&self, reaction: &Reaction, rewrite: &Rewrite, is_together: bool) -> bool {
        let mut writes = rewrite.writes.iter();
        reaction.rigid.is_some() || writes.any(|it| self.changes_class(rewrite, it, is_together))
    }

    fn heed(&mut self, reaction: &Reaction, commands: bool) {
        let Action::Patterns(Patterns { rewrites, is_together, .. }) = &reaction.action else {
            return;
        };
        let (possible, mut is_needed) = (self.possible, commands && rewrites.is_empty());
        for (rewrite, _) in possible.live_rewrites(reaction) {
            if commands || self.is_needed(reaction, rewrite, *is_together) {
                is_needed = true;
                self.heed_tests(rewrite);
            }
            // Whether a rigid piece is blocked matters, whatever it is.
            let marked = rewrite.writes.iter().filter(|it| it.layer >= self.board.layers.len());
            for write in marked.filter(|_| reaction.rigid.is_some()) {
                let layer = write.layer - self.board.layers.len();
                let blank = self.board.layers[layer].blank.map(usize::from);
                self.split(layer, |code| (Some(code) == blank).into());
                self.split(write.layer, |mark| mark);
            }
        }
        possible
            .live_exceptions(reaction)
            .filter(|_| is_needed)
            .for_each(|it| self.heed_tests(it.0));
    }

    fn heed_tests(&mut self, rewrite: &Rewrite) {
        let options = rewrite.tests.iter().flat_map(|it| &it.options);
        options.for_each(|(layer, codes)| self.split_by(*layer, codes));
        rewrite.equalities.iter().for_each(|it| self.split(it.layer, |code| code));
        for write in &rewrite.writes {
            if let Some(over) =
                write.over.as_ref().filter(|_| self.changes_class(rewrite, write, true))
            {
                self.split_by(write.layer, over);
            }
        }
    }

    /// Where pieces that matter can move, so do their marks and the room for them.
    fn heed_movement(&mut self, layer: usize) {
        let marks = self.board.marks_of(layer);
        if self.matters(layer) && self.occurring(marks).any(|it| MARKS[it] != (0, 0)) {
            let blank = self.board.layers[layer].blank.map(usize::from);
            self.split(layer, |code| (Some(code) == blank).into());
            self.split(marks, |mark| if MARKS[mark] == (0, 0) { STILL.into() } else { mark });
        }
    }

    /// The blank stands for its class, or else a code that the start has, so that pictures stay like it.
    fn stand_ins(&self, layer: usize, start: &[u64]) -> Option<Vec<Code>> {
        let (own, classes) = (&self.board.layers[layer], &self.firsts[layer]);
        let at_start =
            start[own.first_slot..][..self.board.cell_count()].iter().map(|&it| it as usize);
        let preferred = own.blank.map(usize::from).into_iter().chain(at_start);
        let stand_in = |code: usize| match classes[code] {
            Some(first) => {
                preferred.clone().find(|&it| classes[it] == Some(first)).unwrap_or(first)
            }
            None => code,
        };
        self.matters(layer).then(|| (0..own.code_count).map(|it| stand_in(it) as Code).collect())
    }

    fn projected(
        &self,
        reaction: &Reaction,
        commands: bool,
        codes: &[Option<Vec<Code>>],
    ) -> Option<Action> {
        let Action::Patterns(patterns) = &reaction.action else {
            return Some(reaction.action.clone());
        };
        let write = |write: &Write| {
            let new = match (codes.get(write.layer), write.new) {
                (Some(None), _) => return None,
                (Some(Some(codes)), New::Code(code)) => New::Code(codes[usize::from(code)]),
                // A piece that does not matter stays where it is.
                (None, _) if !self.matters(write.layer) => return None,
                (_, new) => new,
            };
            Some(Write { new, ..write.clone() })
        };
        let live = self.possible.live_rewrites(reaction).map(|it| it.0);
        let needed =
            live.filter(|it| commands || self.is_needed(reaction, it, patterns.is_together));
        let rewrites = Vec::from_iter(needed.map(|it| Rewrite {
            writes: it.writes.iter().filter_map(write).collect(),
            ..it.clone()
        }));
        let unless = self.possible.live_exceptions(reaction).map(|it| it.0.clone()).collect();
        (!rewrites.is_empty() || commands && patterns.rewrites.is_empty())
            .then(|| Action::Patterns(Patterns { rewrites, unless, ..*patterns }))
    }
}
