//! The serde types of `[display]`, and of a move's `path`.

use schemars::JsonSchema;
use serde::Deserialize;

use super::scalars::{Formula, Lines};

/// A glyph, or a glyph and a colour. Under the key `layers`, the layers of the picture.
#[derive(Deserialize, JsonSchema)]
#[serde(untagged)]
pub enum Look {
    Glyph(String),
    // Before `Styled`, as serde would read an empty array as a struct.
    Layers(Vec<Layer>),
    Styled(Style),
}

/// How a value is shown.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Style {
    /// The text that stands for it.
    pub glyph: Option<String>,
    /// Its colour: a CSS name such as `teal`, or `#1b9e77`.
    pub color: Option<String>,
    /// For a piece of a level: rows of digits, each the number of one of its `colors`, or `.` for none.
    pub sprite: Option<String>,
    /// The sprite's colours, from 0 on, separated by spaces.
    pub colors: Option<String>,
}

/// Shapes of one kind, drawn over the layers before it.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Layer {
    /// A list or a grid. A shape is drawn for each `cell`, with its `value`, unless that is blank or false. A blank keeps its `square`.
    pub board: Option<String>,
    /// One shape for each combination, such as `p in goals`. It may read the state. With no `board` or `for`, the layer is one shape.
    #[serde(rename = "for")]
    pub for_each: Option<String>,
    /// A list with a clue, or a list of clues, for each row or column.
    pub clues: Option<String>,
    /// Where the `clues` go. By default, `left`.
    pub side: Option<Side>,
    /// Names for use in the rest of the layer.
    #[serde(rename = "let")]
    pub bindings: Option<Lines>,
    /// The condition under which a shape is drawn.
    pub when: Option<Formula>,
    /// What is drawn. By default, a `tile`.
    pub shape: Option<Figure>,
    /// Its centre: a cell, `[row, column]` with fractions, or a column of row 0. By default, the cell that the layer loops over.
    pub at: Option<String>,
    /// The other end of a `line` or an `arrow`, the cell across a `wall`, or the far corner of any other shape.
    pub to: Option<String>,
    /// How many places a circle has. `at` and `to` are then numbers, counted clockwise from 0 at the top.
    pub around: Option<Formula>,
    /// Its size in cells: a number, or `[height, width]`. For a line, its thickness.
    pub size: Option<Formula>,
    /// Whether shapes with the same `at` pile up from there, the first at the bottom.
    pub stack: Option<bool>,
    /// What a shape stands for. It gives the usual text and colour, and tells pieces apart as they move.
    pub value: Option<Formula>,
    /// The text on it, with `{expression}` holes.
    pub text: Option<String>,
    /// What a terminal shows in place of `text`, with `{expression}` holes. An empty one hides the layer there.
    pub glyph: Option<String>,
    /// A CSS colour, with `{expression}` holes. Empty, it is the usual one.
    pub color: Option<String>,
    /// Whether the layer's one shape follows the `path` of each move, and has its route drawn.
    pub walks: Option<bool>,
    /// How the names of some moves begin. Each such move leaves the layer behind, drawn from the state before it. So a picture can show what the state forgets.
    pub left_by: Option<String>,
}

/// A `square` fills its cell, as do the triangles `upward` and `downward`, and a `tile` leaves a margin. Neighbours of one value join up as a `block`, or inside a `border`.
#[derive(Deserialize, JsonSchema, Debug, Clone, Copy, PartialEq, Eq)]
#[serde(rename_all = "lowercase")]
pub enum Figure {
    Square,
    Tile,
    Block,
    Circle,
    Ring,
    Diamond,
    Triangle,
    Upward,
    Downward,
    Star,
    Cross,
    Cup,
    Border,
    Wall,
    Line,
    Arrow,
    Text,
}

/// Clues for rows go `left` or `right`, and those for columns `above` or `below`.
#[derive(Deserialize, JsonSchema, Debug, Clone, Copy, PartialEq, Eq)]
#[serde(rename_all = "lowercase")]
pub enum Side {
    Left,
    Right,
    Above,
    Below,
}

/// A list of directions, or a walk that may go any way.
#[derive(Deserialize, JsonSchema)]
#[serde(untagged)]
pub enum MovePath {
    Steps(String),
    Walk(Walk),
}

/// A walk up, down, left and right. Pictures show a shortest one, and `verify` accepts any.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Walk {
    /// The cell where it begins.
    pub from: String,
    /// The cell where it ends.
    pub to: String,
    /// The list of the cells that it may touch.
    pub over: String,
    /// A list of the directions that follow it, such as a push.
    pub then: Option<String>,
}
