//! A whole model as terms.

pub mod specialise;
pub mod split;

use std::hash::{Hash, Hasher};

use crate::lang::expr::Function;
use crate::model::Model;
use crate::task::layout::Layout;
use crate::task::operations::Binary;
use crate::task::term::{Node, Term, Terms};
use crate::task::{Rewriter, Substitution};
use specialise::{Cache, Effort, Specialiser};

/// A value, and the condition on which computing it is a fault.
#[derive(Debug, Clone, Copy, Hash)]
pub struct Fallible {
    pub value: Term,
    pub fault: Term,
}

impl Fallible {
    pub fn safe(value: Term) -> Fallible {
        Fallible { value, fault: Term::FALSE }
    }

    pub fn map(self, mut change: impl FnMut(Term) -> Term) -> Fallible {
        Fallible { value: change(self.value), fault: change(self.fault) }
    }
}

#[derive(Debug, Clone, Hash)]
pub struct Move {
    pub rule: usize,
    /// 0, unless it normalises. Analyses take such a move for a free one that may be made at any time.
    pub stage: usize,
    pub repeat: Option<Repeat>,
    /// The move, faults and all, exists only where this term has this value.
    pub case: Option<(Term, i64)>,
    pub guard: Fallible,
    /// In order. They and the cost are valid only where the guard holds.
    pub stores: Vec<Store>,
    pub store_fault: Term,
    pub cost: Fallible,
}

/// Makes a move stand for `count` moves, told apart by `counter`.
#[derive(Debug, Clone, Copy, Hash)]
pub struct Repeat {
    pub counter: Term,
    pub count: usize,
}

#[derive(Debug, Clone, Copy, Hash)]
pub struct Store {
    pub variable: usize,
    pub position: Term,
    pub when: Term,
    pub code: Term,
}

impl Store {
    /// The slot, if it is the same in every state.
    pub fn slot(&self, terms: &Terms) -> Option<usize> {
        Some(terms.extents[self.variable].first_slot + terms.constant(self.position)? as usize)
    }

    /// Every slot that it may write.
    pub fn reach(&self, terms: &Terms) -> std::ops::RangeInclusive<usize> {
        let (first, bounds) =
            (terms.extents[self.variable].first_slot, terms.bounds(self.position));
        first + bounds.low as usize..=first + bounds.high as usize
    }
}

impl Move {
    pub fn rewritten(&self, terms: &mut Terms, rewriter: &mut impl Rewriter) -> Move {
        let repeat =
            self.repeat.map(|it| Repeat { counter: rewriter.rewrite(terms, it.counter), ..it });
        let mut case = self.case.map(|(pivot, value)| (rewriter.rewrite(terms, pivot), value));
        let mut guard = self.guard.map(|term| rewriter.rewrite(terms, term));
        if let Some((pivot, value)) = case.take_if(|(pivot, _)| terms.constant(*pivot).is_some()) {
            let applies = terms.with(Binary::Eq, pivot, value);
            guard = guard.map(|term| terms.and(applies, term));
        }
        let mut new = Move { repeat, case, guard, ..self.with_effects_rewritten(terms, rewriter) };
        // A move that always faults leads nowhere, whatever it would have written.
        if [guard.fault, new.store_fault].contains(&Term::TRUE) {
            new.stores.clear();
        }
        new
    }

    fn with_effects_rewritten(&self, terms: &mut Terms, rewriter: &mut impl Rewriter) -> Move {
        let stores = self.stores.iter().map(|&Store { variable, position, when, code }| {
            let [position, when, code] =
                [position, when, code].map(|term| rewriter.rewrite(terms, term));
            let extent = terms.extents[variable];
            let (position, code) =
                (terms.clamp(position, extent.len as u64), terms.clamp(code, extent.code_count));
            Store { variable, position, when, code }
        });
        let stores = stores.filter(|store| store.when != Term::FALSE).collect();
        let store_fault = rewriter.rewrite(terms, self.store_fault);
        Move {
            stores,
            store_fault,
            cost: self.cost.map(|term| rewriter.rewrite(terms, term)),
            ..*self
        }
    }

    pub fn terms(&self) -> impl Iterator<Item = Term> + '_ {
        let stores = self.stores.iter().flat_map(|store| [store.position, store.when, store.code]);
        let own = [
            self.guard.value,
            self.guard.fault,
            self.store_fault,
            self.cost.value,
            self.cost.fault,
        ];
        own.into_iter().chain(stores).chain(self.case.map(|(pivot, _)| pivot))
    }

    /// The slots whose codes are known wherever the move applies.
    pub fn pins(&self, terms: &Terms) -> Vec<(usize, u64)> {
        let by_case = self.case.and_then(|(pivot, value)| terms.pinned_by_case(pivot, value));
        terms.pins(self.guard.value).into_iter().chain(by_case).collect()
    }

    pub fn is_possible(&self) -> bool {
        self.guard.fault != Term::FALSE
            || (self.guard.value != Term::FALSE
                && (self.store_fault != Term::FALSE || !self.stores.is_empty()))
    }
}

/// The rules are too large to specialise, even with their loops kept.
#[derive(Debug, Clone, Copy)]
pub struct TooLarge;

/// Unrolled code is fastest, and looping code quickest to compile.
pub const EFFORTS: [Effort; 4] = [
    Effort {
        longest_unrolled: 4096,
        longest_unrolled_statement: 4096,
        terms: 24_000,
        steps: 600_000,
    },
    Effort { longest_unrolled: 8, longest_unrolled_statement: 4096, terms: 24_000, steps: 300_000 },
    Effort {
        longest_unrolled: 1,
        longest_unrolled_statement: 1 << 16,
        terms: 100_000,
        steps: 4_000_000,
    },
    Effort { longest_unrolled: 1, longest_unrolled_statement: 1, terms: 100_000, steps: 4_000_000 },
];
/// Moves that get code of their own.
pub const UNROLLED_MOVES: usize = 4096;

#[derive(Clone)]
pub struct Ground {
    pub terms: Terms,
    pub moves: Vec<Move>,
    pub goal: Fallible,
    pub avoid: Fallible,
    /// The code in each slot at the start.
    pub start: Vec<u64>,
    /// Whether each slot keeps that code in every reachable state.
    pub is_frozen: Vec<bool>,
    /// A slot, and a variable in which it always points at the same code.
    pub(super) pointer: Option<(usize, usize)>,
    efforts: &'static [Effort],
    cache: Cache,
}

/// Of the start, only what no move changes counts.
impl Hash for Ground {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        (&self.terms, &self.moves, self.goal, self.avoid, self.piece_counts()).hash(hasher);
        self.start
            .iter()
            .zip(&self.is_frozen)
            .for_each(|(code, is_frozen)| is_frozen.then_some(code).hash(hasher));
    }
}

impl Ground {
    /// If it `is_open`, the model's run-time params are read at run time and not folded in.
    pub fn new(model: &Model, is_open: bool) -> Result<Ground, TooLarge> {
        Ground::with_efforts(model, is_open, &EFFORTS, UNROLLED_MOVES)
    }

    pub fn with_efforts(
        model: &Model,
        is_open: bool,
        efforts: &'static [Effort],
        unrolled_moves: usize,
    ) -> Result<Ground, TooLarge> {
        let never = Fallible::safe(Term::FALSE);
        let mut ground = Ground {
            terms: Terms::new(model),
            moves: Vec::new(),
            goal: never,
            avoid: never,
            start: model.encode(&model.start).collect(),
            is_frozen: vec![false; model.slot_count()],
            efforts,
            pointer: None,
            cache: Cache::new(if is_open { model.free_params } else { 0 }),
        };
        ground.specialise_rules(model, unrolled_moves)?;
        split::split_moves(&mut ground, model);
        ground.freeze();
        ground.drop_failed_searches();
        ground.sharpen(EFFORTS[2].terms);
        ground.goal = ground.specialise_goal(model)?;
        if let Some(avoid) = &model.avoid {
            ground.avoid = ground.specialise(model, |it| it.condition(avoid))?;
        }
        Ok(ground)
    }

    pub fn estimate(&mut self, model: &Model, heuristic: &Function) -> Result<Fallible, TooLarge> {
        self.specialise(model, |it| it.estimate(heuristic))
    }

    fn attempt<T>(
        &mut self,
        model: &Model,
        effort: Effort,
        build: impl FnOnce(&mut Specialiser) -> T,
    ) -> Option<T> {
        let mut specialiser = Specialiser::new(model, &mut self.terms, &mut self.cache, effort);
        Some(build(&mut specialiser)).filter(|_| !specialiser.gave_up())
    }

    fn specialise(
        &mut self,
        model: &Model,
        build: impl Fn(&mut Specialiser) -> Term,
    ) -> Result<Fallible, TooLarge> {
        let mut attempts = self
            .efforts
            .iter()
            .filter_map(|&effort| self.attempt(model, effort, |it| it.apart(&build)));
        let (value, fault) = attempts.next().ok_or(TooLarge)?;
        let mut frozen = self.certainties();
        Ok(Fallible { value, fault }.map(|term| frozen.rewrite(&mut self.terms, term)))
    }

    fn specialise_goal(&mut self, model: &Model) -> Result<Fallible, TooLarge> {
        let when = match &model.goal.when {
            Some(when) => self.specialise(model, |it| it.condition(when))?,
            None => Fallible::safe(Term::TRUE),
        };
        let cells = model.goal.cells.iter().rev().fold(Term::TRUE, |rest, &(slot, code)| {
            let (cell, code) = (self.cell(slot), self.terms.int(code as i64));
            let matches = self.terms.equal(cell, code);
            self.terms.and(matches, rest)
        });
        Ok(when.map(|term| self.terms.and(cells, term)))
    }

    /// The code in a slot.
    pub fn cell(&mut self, slot: usize) -> Term {
        match self.is_frozen[slot] {
            true => self.terms.int(self.start[slot] as i64),
            false => self.terms.slot(slot),
        }
    }

    fn specialise_rules(&mut self, model: &Model, unrolled_moves: usize) -> Result<(), TooLarge> {
        let mut terms_left = 2 * EFFORTS[0].terms;
        for (number, rule) in model.rules.iter().enumerate() {
            let before = self.terms.len();
            let unrolled = (self.moves.len() + rule.move_count <= unrolled_moves
                || rule.move_count == 1)
                .then(|| {
                    let effort =
                        Effort { terms: terms_left.clamp(64, EFFORTS[0].terms), ..EFFORTS[0] };
                    self.attempt(model, effort, |it| it.unrolled_moves(number))
                });
            terms_left = terms_left.saturating_sub(self.terms.len() - before);
            let moves = unrolled.flatten().or_else(|| {
                EFFORTS
                    .iter()
                    .find_map(|&effort| self.attempt(model, effort, |it| it.repeated_move(number)))
            });
            self.moves.extend(moves.ok_or(TooLarge)?.into_iter().filter(Move::is_possible));
            if self.terms.len() > 2 * EFFORTS[2].terms {
                return Err(TooLarge);
            }
        }
        Ok(())
    }

    /// Finds the slots that no move can ever write: a move is held back for as long as its guard
    /// asks a slot that is still frozen for another code.
    fn freeze(&mut self) {
        let mut held_by = vec![Vec::new(); self.start.len()];
        let mut waiting: Vec<_> = (0..self.moves.len()).collect();
        self.is_frozen.fill(true);
        while let Some(index) = waiting.pop() {
            let mut pins = self.moves[index].pins(&self.terms).into_iter();
            if let Some((slot, _)) =
                pins.find(|&(slot, code)| self.is_frozen[slot] && self.start[slot] != code)
            {
                held_by[slot].push(index);
                continue;
            }
            for slot in self.moves[index].stores.iter().flat_map(|store| store.reach(&self.terms)) {
                self.is_frozen[slot] = false;
                waiting.append(&mut held_by[slot]);
            }
        }
        for index in held_by.into_iter().flatten() {
            let held = &mut self.moves[index];
            (held.guard.value, held.stores) = (Term::FALSE, Vec::new());
        }
        if self.is_frozen.contains(&true) {
            let mut frozen = self.certainties();
            let moves = self.moves.iter().map(|it| it.rewritten(&mut self.terms, &mut frozen));
            self.moves = moves.filter(Move::is_possible).collect();
        }
    }

    /// Puts what each guard has established into the move's stores and cost.
    pub(super) fn sharpen(&mut self, mut work_left: usize) {
        for candidate in self.moves.iter_mut().filter(|it| it.repeat.is_none()) {
            let pins = candidate.pins(&self.terms);
            if !pins.is_empty() && work_left > 0 {
                let mut known = Substitution::of_pins(&mut self.terms, &pins);
                *candidate = candidate.with_effects_rewritten(&mut self.terms, &mut known);
                work_left = work_left.saturating_sub(known.work());
            }
        }
    }

    /// What holds in every reachable state.
    pub(super) fn certainties(&mut self) -> Substitution {
        let frozen = (0..self.start.len()).filter(|&slot| self.is_frozen[slot]);
        let pins: Vec<_> = frozen.map(|slot| (slot, self.start[slot])).collect();
        let mut known = Substitution::of_pins(&mut self.terms, &pins);
        for (search, len) in self.sure_searches() {
            known.insert(self.terms.with(Binary::Less, search, len), Term::TRUE);
        }
        known
    }

    /// The code that the goal requires of each slot, if it requires one.
    pub fn goal_codes(&self, model: &Model) -> Vec<Option<u64>> {
        let mut codes = vec![None; model.slot_count()];
        for (slot, code) in model.goal.cells.iter().copied().chain(self.terms.pins(self.goal.value))
        {
            codes[slot] = Some(code);
        }
        codes
    }

    pub fn has_equal_costs(&self) -> bool {
        let mut costs = self
            .moves
            .iter()
            .filter(|it| it.stage == 0)
            .map(|it| self.terms.constant(it.cost.value));
        costs.next().is_none_or(|first| first.is_some() && costs.all(|cost| cost == first))
    }

    /// A layout without the slots that need no place, if `also` is computed too.
    pub fn layout(&self, model: &Model, also: Fallible) -> Layout {
        let conditions =
            [self.goal, self.avoid, also].into_iter().flat_map(|it| [it.value, it.fault]);
        let roots = self.moves.iter().flat_map(Move::terms).chain(conditions);
        let mut is_whole = vec![false; self.terms.extents.len()];
        for term in self.terms.cone(roots, |_| false) {
            if let Node::SlotAt(variable, _) | Node::Find(variable, _) = self.terms.node(term) {
                is_whole[variable] = true;
            }
        }
        for store in self.moves.iter().flat_map(|it| &it.stores) {
            is_whole[store.variable] |= store.slot(&self.terms).is_none();
        }
        Layout::new(model, |slot| !self.is_frozen[slot] || is_whole[self.terms.owner(slot)])
    }
}
