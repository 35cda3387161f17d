//! What a count of solutions is asked for.

use std::fmt;

/// What tells one solution from another.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Distinct {
    /// Every sequence of moves is a solution of its own.
    #[default]
    Order,
    /// Sequences are one solution if they end alike, and differ only in the order of their moves.
    /// A move is known by its name.
    Moves,
    /// Sequences are one solution if they end in the same state.
    Ends,
}

impl Distinct {
    /// Every way to tell solutions apart.
    pub const ALL: &[Distinct] = &[Distinct::Order, Distinct::Moves, Distinct::Ends];

    /// Its name on the command line and in JSON.
    pub fn name(self) -> &'static str {
        match self {
            Distinct::Order => "order",
            Distinct::Moves => "moves",
            Distinct::Ends => "ends",
        }
    }
}

impl fmt::Display for Distinct {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self.name())
    }
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Question {
    pub distinct: Distinct,
    /// How many solutions to list.
    pub listed: usize,
    /// The count may stop once it has come to this.
    pub enough: Option<usize>,
    pub deepening: Deepening,
    /// No solution costs less.
    pub floor: u64,
}

impl Question {
    pub fn from(self, floor: u64) -> Question {
        Question { floor, ..self }
    }
}

/// When a count goes depth first.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Deepening {
    Never,
    /// Its A* gives up, as if for want of memory, once storing states saves no work.
    WhenItPays,
    AtOnce,
}
