//! Reactions: the rules that run after a move. The evaluator and the back ends share this form of
//! them and the order of a turn, and each keeps the state in its own way.

pub mod bitboard;
pub mod pattern;
pub mod possible;
pub mod relevance;
pub mod travel;
pub mod turn;

use std::sync::Arc;

use crate::source::Span;
use pattern::{Board, Rewrite};

#[derive(Clone, Default)]
pub struct Reactions {
    pub list: Vec<Reaction>,
    /// The moves that rewrite `everywhere`, by their numbers in rising order.
    pub openings: Vec<(usize, Reaction)>,
    /// The moves from this number on have no reactions.
    pub move_count: usize,
    /// What the other moves and `[normalise]` may do to the board.
    pub other_changes: Changes,
    /// Every reaction's id is below this.
    pub id_count: usize,
    /// What the patterns are matched on.
    pub board: Board,
    pub runs_on_start: bool,
    /// The variable that a win sets.
    pub won: Option<usize>,
}

#[derive(Clone)]
pub struct Reaction {
    pub id: usize,
    pub span: Span,
    pub action: Action,
    pub repeat: Repeat,
    /// What a match brings about at once, and what it asks of the end of the turn.
    pub then: Commands,
    pub finally: Commands,
    /// The reaction that is left out of the turn if something that this one marks is blocked.
    pub rigid: Option<usize>,
    /// If what it does is shown, the name of each frame.
    pub frame: Option<Arc<str>>,
}

#[derive(Clone)]
pub enum Action {
    Patterns(Patterns),
    /// The number of one of the model's rules.
    Rule(usize, Changes),
    /// Moves the marked pieces.
    Advance,
    Group(Vec<Reaction>),
}

/// A reaction that needs no expression.
#[derive(Clone)]
pub struct Patterns {
    /// With none, it matches once.
    pub rewrites: Vec<Rewrite>,
    /// It does nothing if one of these matches.
    pub unless: Vec<Rewrite>,
    /// Whether all matches are written, even those that an earlier one has spoiled.
    pub is_together: bool,
}

/// All that a rule with expressions may do to the board.
#[derive(Clone, Default)]
pub struct Changes {
    pub rewrites: Vec<Rewrite>,
    /// The layers that its statements assign to.
    pub assigned: Vec<usize>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Repeat {
    Once,
    AtMost(u64),
    UntilStill,
}

/// A set of commands. Of those in it, the one that is declared first is obeyed.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Commands(u8);

impl Commands {
    pub const NONE: Commands = Commands(0);
    pub const CANCEL: Commands = Commands(1);
    pub const RESTART: Commands = Commands(2);
    pub const WIN: Commands = Commands(4);
    pub const AGAIN: Commands = Commands(8);

    pub fn has(self, other: Commands) -> bool {
        self.0 & other.0 != 0
    }

    pub fn with(self, other: Commands) -> Commands {
        Commands(self.0 | other.0)
    }

    fn without(self, other: Commands) -> Commands {
        Commands(self.0 & !other.0)
    }
}

impl Reaction {
    pub fn commands(&self) -> Commands {
        self.then.with(self.finally)
    }

    /// Visits it, and every reaction inside it.
    pub fn visit<'a>(&'a self, visit: &mut impl FnMut(&'a Reaction)) {
        visit(self);
        if let Action::Group(members) = &self.action {
            members.iter().for_each(|member| member.visit(visit));
        }
    }

    /// A copy in which each that is no group has the action that `change` gives, or else is left out.
    fn filter_map(&self, change: &mut impl FnMut(&Reaction) -> Option<Action>) -> Option<Reaction> {
        let action = match &self.action {
            Action::Group(members) => {
                let left = Vec::from_iter(members.iter().filter_map(|it| it.filter_map(change)));
                (!left.is_empty()).then_some(Action::Group(left))?
            }
            _ => change(self)?,
        };
        Some(Reaction { action, span: self.span.clone(), frame: self.frame.clone(), ..*self })
    }
}

impl Reactions {
    pub fn opening(&self, number: usize) -> Option<&Reaction> {
        let found = self.openings.binary_search_by_key(&number, |it| it.0);
        found.ok().map(|at| &self.openings[at].1)
    }

    /// Every reaction, with those in groups and the openings.
    pub fn all(&self) -> Vec<&Reaction> {
        let mut all = Vec::new();
        let outermost = self.openings.iter().map(|it| &it.1).chain(&self.list);
        outermost.for_each(|reaction| reaction.visit(&mut |it| all.push(it)));
        all
    }

    pub fn has_marks(&self) -> bool {
        self.all().iter().any(|it| matches!(it.action, Action::Advance))
    }

    /// A copy in which each reaction that is no group has the action that `change` gives, or else is left out.
    pub fn filter_map(&self, mut change: impl FnMut(&Reaction) -> Option<Action>) -> Reactions {
        let opening =
            |(number, it): &(usize, Reaction)| Some((*number, it.filter_map(&mut change)?));
        Reactions {
            openings: self.openings.iter().filter_map(opening).collect(),
            list: self.list.iter().filter_map(|it| it.filter_map(&mut change)).collect(),
            other_changes: self.other_changes.clone(),
            board: self.board.clone(),
            ..*self
        }
    }
}
