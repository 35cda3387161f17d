//! What drawing a solution needs beside its states.

use super::Value;
use crate::model::{self, Model};
use crate::output::Ground;

/// What drawing a solution needs beside its states.
#[derive(Debug, Clone, Default)]
pub struct Scenery {
    /// The blank of each variable.
    pub blanks: Vec<Option<Value>>,
    pub ground: Option<Ground>,
    pub looks: model::Looks,
    pub description: Option<String>,
}

impl Scenery {
    pub fn of(model: &Model) -> Scenery {
        let blank = |it: &model::Variable| {
            Some(Value::new(it.blank.as_ref()?, it.ty.of_cell(), &model.symbols))
        };
        Scenery {
            ground: Ground::of(model),
            description: model.description.clone(),
            looks: model.looks.clone(),
            blanks: model.variables.iter().map(blank).collect(),
        }
    }
}
