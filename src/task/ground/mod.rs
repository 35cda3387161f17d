//! Grounding: from a model to a task, and from the task's packed states back to the model's.

mod conditions;
mod pigeonholes;
pub mod specialise;
mod split;
mod states;
mod strips;

use std::iter::zip;

use fixedbitset::FixedBitSet;

pub use conditions::{Conditions, Part};
use specialise::{Cache, Effort, Specialiser};
pub use states::variables;

use super::live::Live;
use super::term::{Term, Terms};
use super::{Consequences, Fallible, Operator, Task, TooLarge, UNROLLED_OPERATORS};
use crate::lang::expr::Function;
use crate::model::Model;
use crate::reactions::possible::Possible;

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

/// A model's task, and the means to add more of its expressions to the terms.
#[derive(Clone)]
pub struct Grounding {
    pub task: Task,
    /// Slots that may be frozen, but that a checkpoint of format 1 has room for.
    pub saved_slots: Vec<usize>,
    efforts: &'static [Effort],
    cache: Cache,
}

impl Grounding {
    /// If it `is_open`, the model's run-time params are read as data and not folded in.
    pub fn new(model: &Model, is_open: bool) -> Result<Grounding, TooLarge> {
        Grounding::with_efforts(model, is_open, &EFFORTS, UNROLLED_OPERATORS)
    }

    pub fn with_efforts(
        model: &Model,
        is_open: bool,
        efforts: &'static [Effort],
        unrolled_moves: usize,
    ) -> Result<Grounding, TooLarge> {
        let whole = Grounding::of_moves(model, is_open, efforts, unrolled_moves, None)?;
        let live = whole.task.live_moves().filter(|it| it.moves.count_ones(..) <= unrolled_moves);
        let Some(Ok(mut pruned)) =
            live.map(|it| Grounding::of_moves(model, is_open, efforts, unrolled_moves, Some(it)))
        else {
            return Ok(whole);
        };
        // What was found from the whole task holds only where its frozen slots are as they were.
        if zip(&whole.task.is_frozen, &pruned.task.is_frozen).any(|(before, now)| before > now) {
            return Ok(whole);
        }
        pruned.saved_slots = [whole.task.stored_slots(), whole.saved_slots].concat();
        Ok(pruned)
    }

    /// Of those that are `live`, or else of all.
    fn of_moves(
        model: &Model,
        is_open: bool,
        efforts: &'static [Effort],
        unrolled_moves: usize,
        live: Option<Live>,
    ) -> Result<Grounding, TooLarge> {
        let (live_moves, live_codes) = live.map(|it| (it.moves, it.codes)).unzip();
        let (never, variables) = (Fallible::safe(Term::FALSE), variables(model));
        let task = Task {
            terms: Terms::new(&variables),
            variables,
            operators: Vec::new(),
            goal: never,
            goal_cells: model.goal.cells.clone(),
            avoid: never,
            start: model.encode(&model.start).collect(),
            is_frozen: vec![false; model.slot_count()],
            live_codes: live_codes.unwrap_or_default(),
            pointer: None,
            stated_goal: None,
            tally: None,
            reactions: None,
            depends_on_order: false,
        };
        let cache = Cache::new(if is_open { model.free_params } else { 0 });
        let mut grounding = Grounding { task, saved_slots: Vec::new(), efforts, cache };
        grounding.specialise_rules(model, unrolled_moves, live_moves.as_ref())?;
        let task = &mut grounding.task;
        if let Some(reactions) =
            model.projection.as_ref().map(|it| &it.reactions).or(model.reactions.as_ref())
        {
            let consequences = Consequences {
                possible: Possible::of(reactions, &task.start),
                reactions: reactions.clone(),
                stages: (0..model.rules.len()).map(|it| model.stage(it)).collect(),
                won_slot: reactions.won.map(|it| model.variables[it].first_slot),
                has_marks: reactions.has_marks(),
            };
            task.depends_on_order = consequences.depends_on_order(&task.operators);
            task.add_reactions(consequences, model.first_move(model.rules.len()));
        }
        split::split_moves(task, model);
        split::split_swaps(task);
        task.freeze();
        task.drop_failed_searches();
        task.sharpen(EFFORTS[2].terms);
        grounding.task.goal = grounding.specialise_goal(model)?;
        // A goal that asks for order is one board, and far more can be derived from a board.
        if grounding.cache.has_sorted {
            let task = &grounding.task;
            let rearranged = (0..task.variables.len()).filter(|&it| task.rearranges(it));
            grounding.cache.rearranged = rearranged
                .map(|it| (it, task.start[task.variables[it].slots()].to_vec()))
                .collect();
            grounding.task.goal = grounding.specialise_goal(model)?;
            grounding.cache.rearranged.clear();
        }
        if model.stops_at_goal {
            grounding.task.add_needs_of_last_move();
        }
        grounding.task.spell_out_counter();
        grounding.task.fix_ordered_lists();
        grounding.task.fix_tested_slots();
        if let Some(avoid) = &model.avoid {
            grounding.task.avoid = grounding.specialise(model, |it| it.condition(avoid))?;
        }
        grounding.saved_slots = grounding.task.freeze_constants();
        Ok(grounding)
    }

    /// A task with every operator written out, and a heuristic as one of its terms, with as few loops as can be.
    pub fn for_proof(model: &Model, heuristic: &Function) -> Result<(Task, Term), TooLarge> {
        const THOROUGH: [Effort; 1] =
            [Effort { terms: 300_000, steps: 20_000_000, ..conditions::UNROLLING }];
        let mut grounding = Grounding::with_efforts(model, false, &THOROUGH, UNROLLED_OPERATORS)?;
        let estimate = grounding.estimate(model, heuristic)?;
        Ok((grounding.task.unrolled()?, estimate.value))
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
        let mut specialiser =
            Specialiser::new(model, &mut self.task.terms, &mut self.cache, effort);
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
        Ok(Fallible { value, fault }.map(|term| self.task.simplified(term)))
    }

    fn specialise_goal(&mut self, model: &Model) -> Result<Fallible, TooLarge> {
        let when = match &model.goal.when {
            Some(when) => self.specialise(model, |it| it.condition(when))?,
            None => Fallible::safe(Term::TRUE),
        };
        let cells = model.goal.cells.iter().rev().fold(Term::TRUE, |rest, &(slot, code)| {
            let (cell, code) = (self.task.cell(slot), self.task.terms.int(code as i64));
            let matches = self.task.terms.equal(cell, code);
            self.task.terms.and(matches, rest)
        });
        Ok(when.map(|term| self.task.terms.and(cells, term)))
    }

    fn specialise_rules(
        &mut self,
        model: &Model,
        unrolled_moves: usize,
        live: Option<&FixedBitSet>,
    ) -> Result<(), TooLarge> {
        let mut terms_left = 2 * EFFORTS[0].terms;
        for (number, rule) in model.rules.iter().enumerate() {
            let before = self.task.terms.len();
            let first = model.first_move(number);
            let is_live = |index: usize| live.is_none_or(|it| it.contains(first + index));
            let unrolled = (live.is_some()
                || self.task.operators.len() + rule.move_count <= unrolled_moves
                || rule.move_count == 1)
                .then(|| {
                    let effort =
                        Effort { terms: terms_left.clamp(64, EFFORTS[0].terms), ..EFFORTS[0] };
                    self.attempt(model, effort, |it| it.unrolled_moves(number, is_live))
                });
            terms_left = terms_left.saturating_sub(self.task.terms.len() - before);
            let moves = unrolled.flatten().or_else(|| {
                EFFORTS
                    .iter()
                    .find_map(|&effort| self.attempt(model, effort, |it| it.repeated_move(number)))
            });
            self.task
                .operators
                .extend(moves.ok_or(TooLarge)?.into_iter().filter(Operator::is_possible));
            if self.task.terms.len() > 2 * EFFORTS[2].terms {
                return Err(TooLarge);
            }
        }
        Ok(())
    }
}
