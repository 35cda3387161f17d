//! A task's reactions, with what they can do to its slots.

use super::operator::Operator;
use crate::reactions::possible::Possible;
use crate::reactions::{Action, Reactions};

/// The stage of the one operator that stands for all patterns. It may write anything wherever they
/// can write something, and gets no code.
pub const PATTERNS: usize = usize::MAX;

pub struct Consequences {
    pub reactions: Reactions,
    pub possible: Possible,
    /// By the number of a rule, its stage.
    pub stages: Vec<usize>,
    pub won_slot: Option<usize>,
    pub has_marks: bool,
}

impl Consequences {
    /// The codes that a slot must have room for, if it is on the board.
    pub fn codes(&self, slot: usize) -> Option<Vec<u64>> {
        let board = &self.reactions.board;
        let layer = board.layers.iter().rposition(|it| it.first_slot <= slot)?;
        let cell =
            Some(slot - board.layers[layer].first_slot).filter(|&it| it < board.cell_count())?;
        let holdings =
            if self.is_private(slot) { &self.possible.at_rest } else { &self.possible.ever };
        Some(holdings.codes(layer, cell).map(|it| it as u64).collect())
    }

    /// Whether no term reads or writes a slot, not even an analysis's, so that what it holds during
    /// a turn is never packed.
    pub fn is_private(&self, slot: usize) -> bool {
        let board = &self.reactions.board;
        let holds = |first: usize| (first..first + board.cell_count()).contains(&slot);
        self.has_marks
            && board.layers.iter().any(|it| !it.is_in_expressions && holds(it.first_slot))
    }

    /// Whether every code of a start has been taken into account.
    pub fn covers(&self, start: &[u64]) -> bool {
        let board = &self.reactions.board;
        board.layers.iter().enumerate().all(|(layer, own)| {
            let mut codes = start[own.first_slot..][..board.cell_count()].iter().enumerate();
            codes.all(|(cell, &code)| {
                self.possible.at_rest.cells(layer, code as usize).contains(cell)
            })
        })
    }

    /// The last stage that belongs to a reaction, or 0.
    pub fn last_stage(&self) -> usize {
        let stages = self.reactions.all().into_iter().filter_map(|it| match it.action {
            Action::Rule(number, _) => Some(self.stages[number]),
            _ => None,
        });
        stages.max().unwrap_or(0)
    }

    /// Whether the outcome may depend on the order in which matches are found.
    pub fn depends_on_order(&self, operators: &[Operator]) -> bool {
        let has_several = |stage: usize| {
            let mut own = operators.iter().filter(|it| it.stage == stage);
            own.next()
                .is_some_and(|first| first.repeat.is_some() || own.any(|it| it.id != first.id))
        };
        !self.reactions.board.layers.is_empty() || (1..=self.last_stage()).any(has_several)
    }
}
