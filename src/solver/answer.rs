//! What a result says about a fill-in puzzle, beside its answers.

use super::state::{State, Value};
use crate::fill_in::Difficulty;

/// Conditions and givens that cannot all hold.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Conflict {
    /// Each condition's name, or else its text. One turn of an `all` has its loop variables after that.
    pub conditions: Vec<String>,
    /// Each given's place, such as `grid[0, 3]`, and its value.
    pub givens: Vec<(String, Value)>,
    /// Whether it is established that no smaller set conflicts.
    pub is_smallest: bool,
    /// Whether it is established that none of these can be left out.
    pub(crate) is_irreducible: bool,
    pub(crate) reasons: Vec<Reason>,
    /// Where a picture has the givens.
    pub(crate) places: Vec<(i64, i64)>,
    /// The start without these givens.
    pub(crate) others: State,
}

/// One part of a condition.
#[derive(Debug, Clone, PartialEq)]
pub struct Reason {
    pub name: String,
    /// What tells it from the other parts, with a comma before it.
    pub place: String,
    pub line: usize,
    /// The cells that it is about, such as a clue's, and those that it reads.
    pub cells: Vec<(i64, i64)>,
    pub shaded: Vec<(i64, i64)>,
}

impl std::fmt::Display for Reason {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "{}{}", self.name, self.place)
    }
}

/// How a person can find a fill-in puzzle's answer.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Reasoning {
    /// By the hardest step. It is hard too if the conditions alone leave cells open.
    pub grade: Difficulty,
    /// Empty unless they were asked for.
    pub steps: Vec<Deduction>,
    /// The cells that those leave open, as they must if there are several answers.
    pub open_cells: usize,
}

/// One step towards an answer. Places are written as `grid[0, 3]`.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Deduction {
    /// The places that it fills in, with their values.
    pub filled: Vec<(String, Value)>,
    /// Places, each with a value that it shows them not to have.
    pub ruled_out: Vec<(String, Value)>,
    /// The conditions that it needs at once, named as in a [`Conflict`].
    pub conditions: Vec<String>,
    /// The filled places that it rests on.
    pub clues: Vec<(String, Value)>,
    /// All that is filled in after it.
    pub state: State,
    pub(crate) reasons: Vec<Reason>,
    /// Where a picture has the cells that it is about, and its clues.
    pub(crate) changed: Vec<(i64, i64)>,
    pub(crate) used: Vec<(i64, i64)>,
}

/// How a fill-in puzzle was solved.
#[derive(Debug, Clone, Default)]
pub struct Filling {
    pub has_objective: bool,
    pub is_by_exact_cover: bool,
    pub variables: u32,
    pub clauses: usize,
    pub conflicts: u64,
}

impl Filling {
    pub fn method(&self) -> &'static str {
        if self.is_by_exact_cover { "exact-cover" } else { "sat" }
    }
}
