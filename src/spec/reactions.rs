//! The serde types of `[[reactions]]`. Their comments become the schema's descriptions.

use schemars::JsonSchema;
use serde::Deserialize;

use super::scalars::{Formula, Lines};

/// A rule that runs after every move, on the state that the rules before it have left.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Reaction {
    /// What to call the frames that show it.
    pub name: Option<String>,
    /// It is tried for each combination, such as `i in range(n)`.
    #[serde(rename = "for")]
    pub for_each: Option<String>,
    /// A pattern and what it becomes, such as `rock . -> . rock`, or several to try in turn.
    pub rewrite: Option<Lines>,
    /// A pattern that must be on the board, and is left as it is.
    #[serde(rename = "match")]
    pub pattern: Option<Lines>,
    /// Patterns that must be nowhere on the board.
    pub unless: Option<Lines>,
    /// The variable that its patterns speak of. By default, the level, or the only list or grid.
    pub on: Option<String>,
    /// The directions in which to try its pattern. By default, `orthogonal`.
    pub directions: Option<String>,
    /// Names for use in the rest of the reaction.
    #[serde(rename = "let")]
    pub bindings: Option<Lines>,
    /// The condition under which it applies.
    pub when: Option<Formula>,
    /// The statements that make the new state.
    #[serde(rename = "do")]
    pub statements: Option<Lines>,
    /// Whether all its matches are written at once, even those that spoil one another.
    #[serde(default)]
    pub together: bool,
    /// Moves each marked piece one step, if there is room, and takes off the marks.
    #[serde(default)]
    pub advance: bool,
    /// Reactions that run in order, as one.
    pub group: Option<Vec<Reaction>>,
    /// `true` runs it until it changes nothing, and a number at most so many times.
    pub repeat: Option<Repeat>,
    /// Whether the turn is played again without it, if a piece that it marks is blocked.
    pub rigid: Option<bool>,
    /// A command to obey as soon as it has matched. The rest of the turn is skipped.
    pub then: Option<Command>,
    /// A command, or several, to obey at the end of a turn in which it has matched.
    pub finally: Option<Commands>,
    /// `false` if what it does gets no frames of its own.
    pub show: Option<bool>,
}

/// Whether to repeat until nothing changes, or the most times to run.
#[derive(Deserialize, JsonSchema, Clone, Copy)]
#[serde(untagged)]
pub enum Repeat {
    UntilStill(bool),
    AtMost(i64),
}

/// `cancel` takes the turn back, `restart` goes back to the start, `win` solves the puzzle, and `again` asks for another turn.
#[derive(Deserialize, JsonSchema, Clone, Copy, PartialEq, Eq)]
#[serde(rename_all = "lowercase")]
pub enum Command {
    Cancel,
    Restart,
    Win,
    Again,
}

/// One command, or a list of them.
#[derive(Deserialize, JsonSchema)]
#[serde(untagged)]
pub enum Commands {
    One(Command),
    Many(Vec<Command>),
}

impl Commands {
    pub fn all(&self) -> &[Command] {
        match self {
            Commands::One(command) => std::slice::from_ref(command),
            Commands::Many(commands) => commands,
        }
    }
}
