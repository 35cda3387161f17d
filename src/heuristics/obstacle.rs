//! Why a heuristic cannot be derived.

use crate::search::limits::Abort;
use crate::task::{Task, TooLarge};

pub struct Obstacle {
    pub why: String,
    pub culprit: Culprit,
    /// What to say when pointing at the culprit.
    pub label: &'static str,
}

pub enum Culprit {
    Goal,
    LargestRule,
    Variable(usize),
    /// By its id.
    Operator(usize),
    Group(usize),
    /// A group, and a place in it.
    Member(usize, usize),
}

impl Obstacle {
    pub(super) fn in_variable(index: usize, why: String) -> Obstacle {
        Obstacle { why, culprit: Culprit::Variable(index), label: "this variable" }
    }

    pub(super) fn in_operator(id: usize, why: String) -> Obstacle {
        Obstacle { why, culprit: Culprit::Operator(id), label: "this move" }
    }
}

impl From<Obstacle> for Abort<Obstacle> {
    fn from(obstacle: Obstacle) -> Self {
        Abort::Refused(obstacle)
    }
}

impl From<TooLarge> for Abort<Obstacle> {
    fn from(_: TooLarge) -> Self {
        let why = "its rules are too large to analyse".to_owned();
        Obstacle { why, culprit: Culprit::LargestRule, label: "the largest" }.into()
    }
}

/// The code that the goal requires of each slot, if it requires one.
pub(super) fn goal_codes(task: &Task) -> Result<Vec<Option<u64>>, Obstacle> {
    let codes = task.goal_codes();
    // A goal that no move can affect has folded away, and any estimate of it will do.
    if codes.iter().any(Option::is_some) || task.terms.constant(task.goal.value).is_some() {
        return Ok(codes);
    }
    let why = "its goal fixes no cell".to_owned();
    Err(Obstacle { why, culprit: Culprit::Goal, label: "this is a condition, and not a board" })
}
