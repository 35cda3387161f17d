//! What a result says about a fill-in puzzle, beside its answers.

use super::state::Value;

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
    /// The line of each condition in the file.
    pub(crate) lines: Vec<usize>,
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
