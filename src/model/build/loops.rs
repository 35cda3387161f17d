//! A move's `for`. A loop over a list that depends on the state becomes a loop over a constant
//! and a condition, so that a rule has the same numbered moves in every state.

use std::sync::Arc;

use super::Builder;
use super::draft::Draft;
use super::possible::{Estimator, Possible};
use crate::lang::check::Checked;
use crate::lang::expr::{self, Clause, Comprehension, Expr, Kind, Op, Routine, Stage, Walk};
use crate::lang::syntax::{self, Piece, Syntax, Target};
use crate::lang::types::Type;
use crate::lang::value::{Items, Value};
use crate::source::{Code, Diagnostic};

fn without_aliases(mut value: &Expr) -> &Expr {
    while let Kind::Apply(Op::Alias, of) = &value.kind {
        value = &of[0];
    }
    value
}

/// Whether no item can be in the list twice, and testing for one is quick.
fn is_like_a_set(list: &Expr) -> bool {
    match &without_aliases(list).kind {
        Kind::Call(function, _) => is_like_a_set(&function.body),
        kind => {
            list.ty.is_set()
                || matches!(kind, Kind::Apply(Op::Routine(Routine::Walk(Walk::Reachable)), _))
        }
    }
}

/// A comprehension whose loops are constant, so that they can be the rule's own.
fn as_filter(list: &Expr) -> Option<&Comprehension> {
    let Kind::Comprehension(all) = &without_aliases(list).kind else { return None };
    let is_fixed =
        |it: &Clause| matches!(it, Clause::If(_)) || it.operand().stage == Stage::Constant;
    all.clauses.iter().all(is_fixed).then_some(all)
}

impl Builder<'_> {
    /// Says whether the rule can have moves, which it cannot after a loop over `[]`.
    pub(super) fn add_loops(
        &mut self,
        draft: &mut Draft,
        loops: &[syntax::Clause],
    ) -> Checked<bool> {
        let (mut status, mut is_varying) = (Ok(true), false);
        for clause in loops {
            let added = match clause {
                syntax::Clause::If(condition) => self.checker.condition(condition).map(|it| {
                    draft.add_filter(it);
                    true
                }),
                syntax::Clause::For(target, list) => {
                    self.add_written_loop(draft, target, list, &mut is_varying)
                }
            };
            if added == Ok(false) {
                return added;
            }
            status = status.and(added);
        }
        if is_varying && status.is_ok() {
            for name in loops.iter().flat_map(syntax::Clause::names) {
                let before = if draft.bindings.is_empty() { "" } else { ", " };
                let value = self.checker.name(&name.text, &name.span)?;
                draft
                    .bindings
                    .extend([Piece::Text(format!("{before}{} = ", name.text)), Piece::Hole(value)]);
            }
        }
        status
    }

    fn add_written_loop(
        &mut self,
        draft: &mut Draft,
        target: &Target,
        list: &Syntax,
        is_varying: &mut bool,
    ) -> Checked<bool> {
        let source = self.checker.source(target, list)?;
        if source.is_void() {
            return Ok(false);
        }
        let item = if source.items.stage == Stage::Constant {
            let mut names: Vec<_> = target.names().iter().map(|name| name.text.as_str()).collect();
            names.truncate(if source.is_enumerated() { 1 } else { names.len() });
            let (clause, item) =
                self.checker.unnamed_loop(Arc::clone(&source.items), target.span())?;
            draft.add_clause(Some(&names.join(", ")), clause);
            Ok(item)
        } else {
            *is_varying = true;
            let is_definition = matches!(&source.items.kind, Kind::Call(it, _) if it.is_definition);
            let written_out = is_definition.then(|| self.checker.written_out(list)).flatten();
            match written_out.as_ref().and_then(as_filter).or(as_filter(&source.items)) {
                Some(filter) => Ok(draft.add_comprehension(filter)),
                None => self.varying_loop(draft, &source.items),
            }
        };
        match item {
            Ok(item) => self.checker.bind_item(target, &source, item),
            Err(reported) => self.checker.unpack(target, Err(reported)),
        }
        .map(|()| true)
    }

    /// Adds a move for each value that may be in the list, or else for each position that it may
    /// have. Gives the item.
    fn varying_loop(&mut self, draft: &mut Draft, list: &Expr) -> Checked<Expr> {
        let (span, variables) = (&list.span, self.variables_so_far()?);
        let mut frame = vec![Possible::Unknown; self.checker.frame_size()];
        let mut estimator = Estimator::new(self.evaluator(), &variables);
        estimator.enter(&draft.clauses, &mut frame);
        let possible = estimator.possible(list, &mut frame);
        self.fixed_params |= list.runtime_params;
        let Some(longest) = possible.longest().map(|longest| longest.max(1)) else {
            return self.fail(
                Diagnostic::new(
                    Code::NotConstant,
                    "there is no telling how many moves this `for` makes",
                )
                .at(span, "this changes from state to state, and may be of any length")
                .help("list every possibility here, such as `range(100)`, and choose with `when`"),
            );
        };
        if is_like_a_set(list)
            && let Some(members) =
                possible.items().values().filter(|all| (1..=2 * longest).contains(&all.len()))
        {
            let members = Value::list(self.checker.symbols.set_of(members.to_vec()));
            let members = expr::constant(members, Type::list(list.ty.of_cell().clone()), span);
            let (clause, member) = self.checker.unnamed_loop(members, span)?;
            draft.add_clause(Some("#"), clause);
            draft.guard.push(expr::apply(Op::Contains, [list, &member], Type::Bool, span));
            return Ok(member);
        }
        let list = match list.ty {
            Type::Grid(_) => self.checker.derived("list(a)", &[list], span)?,
            _ => self.checker.sequence(list)?,
        };
        let length = expr::apply(Op::Cols, [&list], Type::Int, span);
        if draft.clauses.is_empty() && draft.guard.is_empty() {
            draft.first_list = Some((Arc::clone(&length), longest));
        }
        let positions = Value::seq(Items::Range { first: 0, step: 1, len: longest }, None);
        let (clause, position) = self
            .checker
            .unnamed_loop(expr::constant(positions, Type::list(Type::Int), span), span)?;
        draft.add_clause(Some("#"), clause);
        draft.guard.push(expr::apply(Op::Less, [&position, &length], Type::Bool, span));
        self.checker.index(&list, &position, span)
    }
}
