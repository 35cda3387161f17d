//! What analyses see of the reactions that have no expressions.

use std::sync::Arc;

use super::operations::Binary;
use super::term::{Node, Term};
use super::{Consequences, Fallible, Operator, PATTERNS, Store, Task, TooLarge};
use crate::reactions::bitboard::Bitboard;
use crate::reactions::pattern::{Board, New, Rewrite, Spot, Write};
use crate::reactions::{Action, Commands};

const MOST_OPERATORS: usize = 20_000;

/// A guard and its stores.
type Effect = (Term, Vec<Store>);

fn slot_at(board: &Board, layer: usize, spot: Spot, origin: usize) -> usize {
    board.layers[layer].first_slot + origin.wrapping_add_signed(board.distance(spot.offset))
}

fn free_operator(id: usize, stage: usize, guard: Term, stores: Vec<Store>) -> Operator {
    let (guard, cost) = (Fallible::safe(guard), Fallible::safe(Term::ZERO));
    Operator {
        id,
        stage,
        may_idle: false,
        repeat: None,
        case: None,
        guard,
        stores,
        store_fault: Term::FALSE,
        cost,
    }
}

impl Task {
    fn store(&mut self, slot: usize, code: Term) -> Store {
        let variable = self.terms.owner(slot);
        let position = self.terms.int((slot - self.variables[variable].first_slot) as i64);
        Store { variable, position, when: Term::TRUE, code }
    }

    /// Adds the operator of the stage [`PATTERNS`]. `id` is above that of every other.
    pub(super) fn add_reactions(&mut self, consequences: Consequences, id: usize) {
        let board = &consequences.reactions.board;
        let slots =
            board.layers.iter().flat_map(|it| it.first_slot..it.first_slot + board.cell_count());
        let changing =
            slots.filter(|&slot| consequences.codes(slot).is_some_and(|it| it.len() > 1));
        let unknown = self.terms.intern(Node::Estimate);
        let stores = changing.chain(consequences.won_slot).map(|slot| {
            let code = self.terms.clamp(unknown, self.owner(slot).code_count);
            self.store(slot, code)
        });
        let any_change = free_operator(id, PATTERNS, Term::TRUE, stores.collect());
        self.operators.push(Operator { may_idle: true, ..any_change });
        self.reactions = Some(Arc::new(consequences));
    }

    /// Replaces that operator by several, which between them can do all that reactions do.
    pub(super) fn spell_out_reactions(&mut self) -> Result<(), TooLarge> {
        let Some(consequences) = self.reactions.take() else { return Ok(()) };
        let first_id = self.operators.pop_if(|it| it.stage == PATTERNS).map_or(0, |it| it.id);
        let stage = self.operators.last().map_or(0, |it| it.stage) + 1;
        // Marks would let every piece move for nothing, so their matches tell no more than their writes.
        let matches = (!consequences.has_marks).then(|| self.matches_and_wins(&consequences));
        let found = matches.flatten().or_else(|| self.any_writes(&consequences)).ok_or(TooLarge)?;
        let operators = (first_id..)
            .zip(found)
            .map(|(id, (guard, stores))| free_operator(id, stage, guard, stores));
        self.operators.extend(operators.filter(Operator::is_possible));
        Ok(())
    }

    /// Each cell of the board may take any value that it can hold, and the game may be won. What
    /// lies beside the board is still analysed, so this is `None` if there is nothing there.
    fn any_writes(&mut self, consequences: &Consequences) -> Option<Vec<Effect>> {
        let (mut found, mut has_others) = (Vec::new(), false);
        for slot in 0..self.is_frozen.len() {
            let codes = match consequences.codes(slot) {
                _ if self.is_frozen[slot] => continue,
                None if Some(slot) == consequences.won_slot => vec![1],
                None => {
                    has_others = true;
                    continue;
                }
                Some(codes) => codes,
            };
            for code in codes {
                let code = self.terms.int(code as i64);
                found.push((Term::TRUE, vec![self.store(slot, code)]));
            }
            if found.len() > MOST_OPERATORS {
                return None;
            }
        }
        has_others.then_some(found)
    }

    /// An effect for each match and each win. `None` if they are too many.
    fn matches_and_wins(&mut self, consequences: &Consequences) -> Option<Vec<Effect>> {
        let mut found = Vec::new();
        let mut is_winning = vec![false; consequences.reactions.id_count];
        for reaction in consequences.reactions.all() {
            if reaction.commands().has(Commands::WIN) {
                reaction.visit(&mut |it| is_winning[it.id] = true);
            }
            let win = consequences
                .won_slot
                .filter(|_| is_winning[reaction.id])
                .map(|it| self.store(it, Term::ONE));
            match &reaction.action {
                Action::Patterns(patterns) if !patterns.rewrites.is_empty() => {
                    let live = Vec::from_iter(consequences.possible.live_rewrites(reaction));
                    let (board, mut matches) = (&consequences.reactions.board, Vec::new());
                    // A removal looks at what the writes before it have left, which one operator cannot.
                    let has_removal = |it: &Rewrite| {
                        it.writes
                            .iter()
                            .any(|it| it.over.is_some() && it.layer < board.layers.len())
                    };
                    let is_loose = live
                        .iter()
                        .any(|it| it.1.len() > 1 || patterns.is_together && has_removal(it.0));
                    if is_loose {
                        live.iter().for_each(|&it| matches.extend(self.loose_writes(board, it)));
                        matches.push((Term::TRUE, Vec::new()));
                    } else {
                        live.iter().for_each(|&it| matches.extend(self.matches(board, it)));
                    }
                    found.extend(matches.iter().map(|it| (it.0, Vec::from_iter(win))));
                    match patterns.is_together && !is_loose {
                        true => found.push((Term::TRUE, self.all_at_once(matches))),
                        false => found.extend(matches),
                    }
                }
                &Action::Rule(number, _) => {
                    let own =
                        self.operators.iter().filter(|it| it.stage == consequences.stages[number]);
                    let guards = Vec::from_iter(
                        own.filter(|_| win.is_some())
                            .map(|it| it.repeat.map_or(it.guard.value, |_| Term::TRUE)),
                    );
                    found.extend(guards.into_iter().map(|guard| (guard, Vec::from_iter(win))));
                }
                Action::Group(_) => {}
                _ => found.push((Term::TRUE, Vec::from_iter(win))),
            }
            found.retain(|it| !it.1.is_empty());
            if found.len() > MOST_OPERATORS {
                return None;
            }
        }
        Some(found)
    }

    /// Where a pattern has gaps or parts, any write may happen by itself at any time.
    fn loose_writes(
        &mut self,
        board: &Board,
        (rewrite, origins): (&Rewrite, &[Bitboard]),
    ) -> Vec<Effect> {
        let mut found = Vec::new();
        for Write { spot, layer, new, .. } in
            rewrite.writes.iter().filter(|it| it.layer < board.layers.len())
        {
            let codes = Vec::from_iter((0..board.code_count(*layer)).filter(|&it| match *new {
                New::Code(code) => it == usize::from(code),
                New::Copy(source) => {
                    rewrite.allowed(source, *layer).is_none_or(|codes| codes.contains(it))
                }
            }));
            let spot = rewrite.spots[*spot];
            let slots = origins[spot.segment].cells().map(|it| slot_at(board, *layer, spot, it));
            for (slot, code) in slots
                .flat_map(|slot| codes.iter().map(move |&code| (slot, code)))
                .take(MOST_OPERATORS + 1)
            {
                let code = self.terms.int(code as i64);
                found.extend(
                    (!self.is_frozen[slot]).then(|| (Term::TRUE, vec![self.store(slot, code)])),
                );
            }
        }
        found
    }

    /// Those of a pattern that is all of a piece.
    fn matches(
        &mut self,
        board: &Board,
        (rewrite, origins): (&Rewrite, &[Bitboard]),
    ) -> Vec<Effect> {
        let mut found = Vec::new();
        for origin in origins[0].cells().take(MOST_OPERATORS + 1) {
            let slot =
                |layer: usize, spot: usize| slot_at(board, layer, rewrite.spots[spot], origin);
            let (mut guard, mut stores) = (Term::TRUE, Vec::new());
            for test in &rewrite.tests {
                let passes = test.options.iter().fold(Term::FALSE, |any, (layer, codes)| {
                    let passes = self.is_among(slot(*layer, test.spot), codes);
                    self.terms.or(any, passes)
                });
                guard = self.terms.and(guard, passes);
            }
            for equality in &rewrite.equalities {
                let [a, b] = equality.spots.map(|it| self.cell(slot(equality.layer, it)));
                let is_same = self.terms.binary(Binary::Eq, a, b);
                let holds = if equality.is_wanted { is_same } else { self.terms.not(is_same) };
                guard = self.terms.and(guard, holds);
            }
            for write in rewrite.writes.iter().filter(|it| it.layer < board.layers.len()) {
                let target = slot(write.layer, write.spot);
                let code = match write.new {
                    New::Code(code) => self.terms.int(code.into()),
                    New::Copy(source) => self.cell(slot(write.layer, source)),
                };
                let when =
                    write.over.as_ref().map_or(Term::TRUE, |codes| self.is_among(target, codes));
                stores.extend(
                    (!self.is_frozen[target]).then(|| Store { when, ..self.store(target, code) }),
                );
            }
            found.push((guard, stores));
        }
        found
    }

    fn all_at_once(&mut self, matches: Vec<Effect>) -> Vec<Store> {
        let each = matches
            .into_iter()
            .flat_map(|(guard, stores)| stores.into_iter().map(move |it| (guard, it)));
        each.map(|(guard, store)| Store { when: self.terms.and(guard, store.when), ..store })
            .collect()
    }

    fn is_among(&mut self, slot: usize, codes: &fixedbitset::FixedBitSet) -> Term {
        let cell = self.cell(slot);
        match Vec::from_iter(codes.ones())[..] {
            [only] => self.terms.with(Binary::Eq, cell, only as i64),
            _ => {
                let table = self.terms.add_table(&Vec::from_iter(
                    (0..codes.len()).map(|it| codes.contains(it).into()),
                ));
                self.terms.lookup(table, cell)
            }
        }
    }
}
