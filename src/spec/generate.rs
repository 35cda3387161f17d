//! The serde types of `[generate]`.

use schemars::JsonSchema;
use serde::Deserialize;

use super::scalars::{Formula, Scalar};

/// What `solve generate` may vary, and what must come out.
#[derive(Deserialize, JsonSchema, Default)]
#[serde(deny_unknown_fields)]
pub struct Generate {
    /// The param or the variable that varies.
    pub vary: Option<String>,
    /// A list of the cells of it that may change. The others stay as they are. By default, all but walls may.
    #[serde(rename = "where")]
    pub places: Option<String>,
    /// A list of what those may hold, such as `range(4)`. Without it, the pieces of a level only change places.
    pub values: Option<String>,
    /// What a cell holds that has no clue, or no piece. In a level it is by default the commonest of a space, `.`, `-` and `_`.
    pub blank: Option<Scalar>,
    /// A condition on what is made: on the clues and their answer, or on a level's start.
    pub when: Option<Formula>,
    /// For a fill-in puzzle, the pattern that the clues make.
    pub symmetry: Option<Symmetry>,
    /// For a fill-in puzzle, how hard it is.
    pub grade: Option<Grade>,
    /// What a level's cheapest solution costs: a number, or a range such as `3-12`, or `10-` for 10 and more.
    pub cost: Option<Scalar>,
    /// Whether a level must have just one cheapest solution, whatever the order of its moves.
    #[serde(default)]
    pub unique: bool,
    /// Whether every piece of a level must affect its cheapest cost.
    #[serde(default)]
    pub no_idle: bool,
    /// A move or a reaction without which a level's cost would differ: its `name` as the file has it, or its number.
    pub uses: Option<Scalar>,
}

/// The pattern is the same after a half `turn`, after a `quarter` turn, in a `mirror` from left to right, or across the `diagonal`.
#[derive(Deserialize, JsonSchema, Clone, Copy, PartialEq, Eq)]
#[serde(rename_all = "lowercase")]
pub enum Symmetry {
    None,
    Turn,
    Quarter,
    Mirror,
    Diagonal,
}

/// Its hardest step needs one condition if it is `easy`, up to four if `medium`, and more if `hard`.
#[derive(Deserialize, JsonSchema, Clone, Copy, PartialEq, Eq)]
#[serde(rename_all = "lowercase")]
pub enum Grade {
    Easy,
    Medium,
    Hard,
}
