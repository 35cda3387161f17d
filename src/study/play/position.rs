//! A state reached by hand, and its moves by name.

use crate::model::eval::Evaluated;
use crate::model::play::{Interpreter, MoveId};
use crate::model::{Model, Role, State};
use crate::search::space::MAX_COST;
use crate::solver::Amount;
use crate::source::{Code, Diagnostic};

#[derive(Clone)]
pub struct Position {
    pub state: State,
    /// What the way here cost, in the model's units.
    pub paid: u64,
}

pub struct Legal {
    pub id: MoveId,
    pub name: String,
    pub cost: u64,
    pub next: Position,
    /// The states on the way, if the interpreter keeps them.
    pub frames: Vec<State>,
}

impl Position {
    pub fn start(model: &Model) -> Position {
        Position { state: model.shown_start.clone(), paid: 0 }
    }

    /// An avoided start has none.
    pub fn moves(&self, interpreter: &mut Interpreter) -> Evaluated<Vec<Legal>> {
        let (model, mut successors) = (interpreter.model, Vec::new());
        if !interpreter.is_avoided(&self.state)? {
            interpreter.each_move(&self.state, &mut |next| {
                successors.push(next);
                true
            })?;
        }
        let mut moves = Vec::new();
        for next in successors {
            if interpreter.is_avoided(&next.state)? {
                continue;
            }
            let (name, paid) = (interpreter.name(next.id, &self.state)?, self.paid + next.cost);
            if paid > MAX_COST {
                let most = Amount::new(MAX_COST, model);
                let message = format!("overflow: `{name}` would take the total past {most}");
                let error = Diagnostic::new(Code::Overflow, message);
                return Err(error.at(&model.rules[next.id.rule].cost.span, "with this cost"));
            }
            moves.push(Legal {
                id: next.id,
                name,
                cost: next.cost,
                next: Position { state: next.state, paid },
                frames: next.frames.into_iter().map(|it| it.1).collect(),
            });
        }
        Ok(moves)
    }

    /// Every move that has a name here, legal or not. Only a legal move's name is sure to have one.
    pub fn names(&self, interpreter: &mut Interpreter) -> Vec<(MoveId, String)> {
        let model = interpreter.model;
        let all = model.rules.iter().enumerate().filter(|(_, it)| it.role == Role::Move).flat_map(
            |(rule, family)| (0..family.move_count).map(move |index| MoveId { rule, index }),
        );
        all.filter_map(|id| Some((id, interpreter.name(id, &self.state).ok()?))).collect()
    }
}

/// A name without its letter case, its spacing or its kind of prime.
pub fn folded(name: &str) -> String {
    let words: Vec<_> = name.split_whitespace().collect();
    words.join(" ").replace(", ", ",").replace(['’', '′', '‘', '`', '´'], "'").to_lowercase()
}

/// The `names` that `typed` stands for: itself, or failing that all that fold to the same.
pub fn spelled<'a>(typed: &str, names: impl Iterator<Item = &'a str> + Clone) -> Vec<&'a str> {
    let loosely = folded(typed);
    match names.clone().find(|name| *name == typed) {
        Some(exact) => vec![exact],
        None => names.filter(|name| folded(name) == loosely).collect(),
    }
}
