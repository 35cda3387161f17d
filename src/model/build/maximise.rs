//! `[maximise]`: scores as costs. See [`TOLL`].

use std::sync::Arc;

use super::Builder;
use super::draft::Draft;
use super::goal::call;
use crate::lang::check::{Checked, Checker};
use crate::lang::expr::{self, Clause, Expr, Function, Kind, Op, Statement};
use crate::lang::syntax::{Operator, Piece, Syntax};
use crate::lang::types::Type;
use crate::lang::value::Value;
use crate::model::cost::{LARGEST_SCORE, TOLL};
use crate::model::{Goal, Role, Rule};
use crate::source::wording::grouped;
use crate::source::{Code, Diagnostic, Span, limits};
use crate::spec::{HAS_STOPPED, MOVES_LEFT, Move, Node};

impl Builder<'_> {
    fn counter(&self) -> Option<usize> {
        let file = &self.document.file;
        file.maximise.as_ref().and(file.state.get_index_of(MOVES_LEFT))
    }

    pub(super) fn horizon(&mut self) -> Checked<Option<i64>> {
        let Some(counter) = self.counter() else { return Ok(None) };
        let (declared, limit) = (
            &self.resolved(counter)?.variable.name.span,
            &self.document.root.get("maximise").get("moves").span,
        );
        let error = match self.start[counter] {
            _ if declared != limit => Diagnostic::new(
                Code::Duplicate,
                format!("`[maximise]` gives `{MOVES_LEFT}` its own meaning"),
            )
            .at(declared, "so this needs another name"),
            Value::Int(moves @ ..=limits::SCORED_MOVES) => return Ok(Some(moves)),
            _ => Diagnostic::new(
                Code::Limit,
                format!(
                    "`moves` must be an integer within the limit of {}",
                    grouped(limits::SCORED_MOVES)
                ),
            ),
        };
        self.fail(error.at(limit, "the most moves"))
    }

    pub(super) fn stop_flag(&self) -> Option<usize> {
        self.counter().and(self.document.file.state.get_index_of(HAS_STOPPED))
    }

    /// Whether a solution has ended with `stop`, if any rule could tell that from a last move.
    pub(super) fn has_stopped(&mut self, span: &Span) -> Option<Expr> {
        self.stop_flag().map(|flag| self.checker.stored(flag, Type::Bool, span))
    }

    fn reads_counter(&self, condition: &Function) -> bool {
        self.counter().is_some_and(|it| expr::variables_read([&condition.body]).contains(&it))
    }

    /// `stop` empties `moves_left`, and a condition that reads it has been settled before: it is then this `value`.
    pub(super) fn until_stop(
        &mut self,
        condition: Arc<Function>,
        value: bool,
    ) -> Checked<Arc<Function>> {
        let span = &condition.body.span;
        let Some(has_stopped) = self.has_stopped(span).filter(|_| self.reads_counter(&condition))
        else {
            return Ok(condition);
        };
        let parts = [has_stopped, expr::boolean(value, span), call(&condition)];
        self.checker.function(|_| Ok(expr::branch(Kind::If(parts), Type::Bool, span)))
    }

    pub(super) fn without_moves_left(&mut self, mut goal: Goal) -> Checked<Goal> {
        let Some(counter) = self.counter() else { return Ok(goal) };
        let slot = self.resolved(counter)?.variable.first_slot;
        if goal.cells.iter().any(|it| it.0 == slot) {
            let error = Diagnostic::new(
                Code::Duplicate,
                format!("`[maximise]` gives `{MOVES_LEFT}` its own goal"),
            );
            let help = format!("write a condition, such as `when = \"{MOVES_LEFT} == 0\"`");
            return self.fail(error.at(&goal.span, "this gives it another").help(help));
        }
        goal.cells.push((slot, 0));
        goal.when = goal.when.map(|it| self.until_stop(it, true)).transpose()?;
        Ok(goal)
    }

    /// Makes the move use up one of those that are left, and gives its cost.
    pub(super) fn scored(
        &mut self,
        draft: &mut Draft,
        written: &Move,
        node: &Node,
    ) -> Checked<Expr> {
        if written.cost.is_some() {
            let error = Diagnostic::new(
                Code::UnknownKey,
                "with `[maximise]`, a move has a `score` and no `cost`",
            );
            return self.fail(error.at(node.key("cost"), "this").help("a score may be negative"));
        }
        let span = &node.get("score").span;
        let score = match &written.score {
            Some(score) => {
                self.parse(score, node.get("score")).and_then(|it| self.checker.expression(&it))?
            }
            None => expr::integer(0, span),
        };
        let (score, left) =
            (self.checker.integer(&score, "a score")?, self.checker.global_name(MOVES_LEFT, span)?);
        draft.guard.insert(0, self.checker.derived("a > 0", &[&left], span)?);
        draft.statements.push(self.checker.assign(
            &left,
            Some(Operator::Subtract),
            &expr::integer(1, span),
            span,
        )?);
        let fits = self.checker.derived(
            &format!("-{LARGEST_SCORE} <= a <= {LARGEST_SCORE}"),
            &[&score],
            span,
        )?;
        draft.statements.push(Statement::Block(
            Clause::If(expr::apply(Op::RequireScore, [&fits], Type::Bool, span)),
            Vec::new(),
        ));
        self.checker.derived(&format!("{TOLL} - a"), &[&score], span)
    }

    /// The move that ends a solution early, by paying the tolls of the moves that are left.
    pub(super) fn stop_rule(&mut self, goal: Option<&Arc<Function>>) -> Checked<Option<Rule>> {
        let node = self.document.root.get("maximise");
        let parts = |this: &mut Self| {
            let span = &node.span;
            let (has_stopped, goal) =
                (this.has_stopped(span), goal.filter(|it| this.reads_counter(it)));
            let checker = &mut this.checker;
            let left = checker.global_name(MOVES_LEFT, span)?;
            let mut draft = Draft {
                statements: vec![checker.assign(&left, None, &expr::integer(0, span), span)?],
                ..Draft::default()
            };
            if let Some(has_stopped) = has_stopped {
                draft.guard.push(checker.derived("a > 0", &[&left], span)?);
                draft.guard.extend(goal.map(call));
                draft.statements.push(checker.assign(
                    &has_stopped,
                    None,
                    &expr::boolean(true, span),
                    span,
                )?);
            }
            Ok((
                draft,
                checker.derived(&format!("a * {TOLL}"), &[&left], span)?,
                vec![Piece::Text("stop".to_owned())],
            ))
        };
        self.counter().map(|_| self.new_rule(Role::Move, node, parts)).transpose()
    }
}

/// A bound on the score still to come, as an estimate of the cost.
pub fn estimate(checker: &mut Checker, syntax: &Syntax) -> Checked<Expr> {
    let (bound, span): (_, &Span) = (checker.expression(syntax)?, &syntax.span);
    checker.integer(&bound, "a bound on a score")?;
    let left = checker.global_name(MOVES_LEFT, span)?;
    let most = LARGEST_SCORE * limits::SCORED_MOVES;
    checker.derived(
        &format!("inf if b == inf else a * {TOLL} - (min(b | 0, {most}) if a > 0 else 0)"),
        &[&left, &bound],
        span,
    )
}
