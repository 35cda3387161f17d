//! A rule whose parts are being gathered.

use std::sync::Arc;

use crate::lang::expr::{self, Clause, Comprehension, Expr, Kind, Stage, Statement};
use crate::lang::syntax::Piece;
use crate::model::{Parameter, Path, Strips};
use crate::reactions::pattern::{Offset, Rewrite};
use crate::source::{Span, Text};
use crate::spec::{Lines, Node};

#[derive(Default)]
pub struct Draft {
    /// The loops and filters that give its combinations.
    pub clauses: Vec<Clause>,
    pub parameters: Vec<Parameter>,
    pub guard: Vec<Expr>,
    pub statements: Vec<Statement>,
    /// The name if the file gives none, and what follows it either way.
    pub default_name: Vec<Piece<Expr>>,
    pub name_suffix: Option<Expr>,
    pub path: Option<Path>,
    pub strips: Option<Strips>,
    /// If a loop depends on the state, the names in `for` and their values, to name a move by.
    pub bindings: Vec<Piece<Expr>>,
    /// If the first loop is over positions in a list: its length, and the most that it can be.
    pub first_list: Option<(Expr, usize)>,
    /// For a reaction: which of its patterns this is for, and in which one direction, if not in all.
    pub pattern: usize,
    pub direction: Option<Offset>,
    pub is_together: bool,
    /// What its first so many statements may do to the board, if that is known.
    pub rewrites: (usize, Vec<Rewrite>),
}

impl Draft {
    pub fn add_clause(&mut self, name: Option<&str>, clause: Clause) {
        if let (Some(name), Clause::For { slot, source }) = (name, &clause) {
            let ty = source.ty.of_cell().clone();
            self.parameters.push(Parameter { name: name.to_owned(), slot: *slot, ty });
        }
        self.clauses.push(clause);
    }

    /// A filter that reads the state is a condition of the moves, and any other takes moves away.
    pub fn add_filter(&mut self, condition: Expr) {
        match condition.stage {
            Stage::Constant => self.clauses.push(Clause::If(condition)),
            _ => self.guard.push(condition),
        }
    }

    /// Takes over a comprehension's clauses, and gives its item.
    pub fn add_comprehension(&mut self, all: &Comprehension) -> Expr {
        for clause in &all.clauses {
            match clause {
                Clause::If(condition) => self.add_filter(Arc::clone(condition)),
                Clause::For { .. } => self.add_clause(Some("#"), clause.clone()),
            }
        }
        Arc::clone(&all.item)
    }

    /// `move 2 (v = hall)`, for the rule with this index.
    pub fn name_by_bindings(&mut self, index: usize, span: &Span) -> Vec<Piece<Expr>> {
        let mut name = vec![Piece::Text(format!("move {} (", index + 1))];
        name.append(&mut self.bindings);
        for it in self.parameters.iter().filter(|it| ["at", "dir"].contains(&it.name.as_str())) {
            let value = expr::leaf(Kind::Local(it.slot), it.ty.clone(), Stage::Constant, span);
            name.extend([Piece::Text(format!(", {} = ", it.name)), Piece::Hole(value)]);
        }
        name.push(Piece::Text(")".to_owned()));
        name
    }
}

/// The lines of a key that a rule may leave out.
pub fn texts(lines: &Option<Lines>, node: &Node) -> Vec<Text> {
    lines.as_ref().map_or(Vec::new(), |lines| lines.texts(node))
}
