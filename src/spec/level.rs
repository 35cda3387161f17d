//! `[level]`: a board with layers. Its comments become the schema's descriptions.

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::Deserialize;

use super::board::Split;
use super::scalars::Lines;

/// The param that holds the level's drawing.
pub const LEVEL: &str = "level";
/// What a layer holds where it has no piece.
pub const NO_PIECE: &str = ".";

/// A board whose cells may hold several pieces, one on each layer.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Level {
    /// From the lowest up, the name of each layer and of its pieces, such as `things = "wall crate"`.
    pub layers: IndexMap<String, Lines>,
    /// The pieces that each sign of the drawing stands for, such as `"*" = "crate target"`.
    pub legend: IndexMap<String, String>,
    /// The drawing, or several, which are then the puzzle's instances.
    pub board: Lines,
    /// How a row is cut into cells. By default, every character is one.
    pub split: Option<Split>,
}
