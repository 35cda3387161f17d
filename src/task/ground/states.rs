//! A model's variables, states and moves, as a task has them.

use std::sync::Arc;

use crate::model::domain::Domain;
use crate::model::play::MoveId;
use crate::model::{self, Model, State};
use crate::spec::board::Shape;
use crate::task::layout::Layout;
use crate::task::variable::{Gaps, Variable};

pub fn variables(model: &Model) -> Arc<[Variable]> {
    let variable = |it: &model::Variable| Variable {
        label: it.name.text.as_str().into(),
        first_slot: it.first_slot,
        len: it.shape.cell_count(),
        cols: if let Shape::Grid(_, cols) = it.shape { Some(cols) } else { None },
        rows: Vec::new(),
        code_count: it.domain.code_count(),
        blank: it.blank_code(),
        padding: it.padding.as_ref().and_then(|padding| it.domain.encode(padding)),
        gaps: match &it.domain {
            Domain::Cells(cells) => Some(Gaps {
                col_bits: cells.col_bits(),
                cols: cells.cols,
                members: cells.members.clone(),
            }),
            _ => None,
        },
    };
    model.variables.iter().map(variable).collect()
}

impl Layout {
    /// A layout that stores every slot of the model.
    pub fn whole(model: &Model) -> Layout {
        Layout::new(&variables(model), |_| None)
    }

    pub fn pack(&self, model: &Model, state: &State) -> Vec<u64> {
        self.pack_codes(model.encode(state))
    }

    pub fn unpack(&self, model: &Model, words: &[u64]) -> State {
        model.decode(|slot| self.code(words, slot))
    }
}

impl Model {
    /// The move that an operator's id stands for.
    pub fn move_numbered(&self, mut index: usize) -> MoveId {
        let mut rule = 0;
        while index >= self.rules[rule].move_count {
            (index, rule) = (index - self.rules[rule].move_count, rule + 1);
        }
        MoveId { rule, index }
    }
}
