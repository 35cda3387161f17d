//! Finds loops that were written to repeat a step, though every pass reads the same old state.

use foldhash::HashSet;

use crate::lang::expr::{Expr, Kind, Resize, Statement, Write};
use crate::source::{Code, Diagnostic, Span};

/// What the body of a loop reads and writes.
#[derive(Default)]
struct Uses<'a> {
    locals: HashSet<usize>,
    variables: HashSet<usize>,
    writes: Vec<&'a Write>,
    /// Nodes are shared, and each is visited once.
    visited: HashSet<usize>,
}

impl<'a> Uses<'a> {
    fn add_statement(&mut self, statement: &'a Statement) {
        match statement {
            Statement::Write(write) => {
                write.place.iter().chain([&write.value]).for_each(|it| self.add(it, true));
                self.writes.push(write);
            }
            Statement::Block(clause, body) => {
                self.add(clause.operand(), true);
                body.iter().for_each(|it| self.add_statement(it));
            }
        }
    }

    /// A definition's body has a frame of its own, and so is not `in_frame`.
    fn add(&mut self, expr: &Expr, in_frame: bool) {
        match &expr.kind {
            Kind::Local(slot) => self.locals.extend(in_frame.then_some(slot)),
            Kind::Variable(variable) => self.variables.extend([variable]),
            _ if !self.visited.insert(expr.id) => {}
            Kind::Call(function, arguments) => {
                arguments.iter().for_each(|it| self.add(it, in_frame));
                self.add(&function.body, false);
            }
            kind => kind.children().into_iter().for_each(|it| self.add(it, in_frame)),
        }
    }
}

/// A warning, if the loop's item, which is in this `slot`, is never used. An update such as
/// `x += 1` does add up over the passes, unless it depends on what they write.
pub fn idle_loop(slot: usize, body: &[Statement], header: &Span) -> Option<Diagnostic> {
    let mut uses = Uses::default();
    body.iter().for_each(|it| uses.add_statement(it));
    if uses.locals.contains(&slot) {
        return None;
    }
    let is_unseen = |it: &&&Write| {
        it.update.is_none() && it.resize.is_none_or(|it| it == Resize::Keep)
            || uses.variables.contains(&it.variable)
    };
    let write = uses.writes.iter().find(is_unseen)?;
    let warning = Diagnostic::warning(Code::IdleLoop, "every pass of this loop does the same")
        .at(header, "its variable is never used")
        .at(&write.span, "the next pass does not see this")
        .help("statements all read the state before the move, so a loop cannot repeat a step")
        .help("work out the end in an expression, or make each step a move");
    Some(warning)
}
