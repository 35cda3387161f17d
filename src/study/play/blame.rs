//! Finds the parts of a condition that decided it.

use std::ops::ControlFlow;

use crate::lang::expr::{Clause, Comprehension, Expr, Function, Kind, Op, Reducer};
use crate::lang::value::Value;
use crate::model::eval::{self, Evaluated, Evaluator, GO_ON, Memo};
use crate::model::{Model, State};
use crate::source::Span;
use crate::source::wording::shortened;

const MOST_CAUSES: usize = 4;
/// Values that one label shows.
const MOST_FACTS: usize = 4;
const LONGEST_VALUE: usize = 40;

/// A place, and what it came to.
pub type Cause = (Span, String);

/// Why `condition` has the value that it has in `state`.
pub fn causes(
    model: &Model,
    state: &State,
    condition: &Expr,
    frame: &mut [Value],
) -> Evaluated<Vec<Cause>> {
    let mut constants = Memo::default();
    let evaluator = Evaluator::new(&model.symbols, state, &mut constants);
    let mut explainer = Explainer { model, evaluator, causes: Vec::new() };
    explainer.blame(condition, condition, frame)?;
    explainer.causes.truncate(MOST_CAUSES);
    Ok(explainer.causes)
}

pub fn causes_of(model: &Model, state: &State, function: &Function) -> Evaluated<Vec<Cause>> {
    causes(model, state, &function.body, &mut eval::frame(function.slots))
}

struct Explainer<'a> {
    model: &'a Model,
    evaluator: Evaluator<'a>,
    causes: Vec<Cause>,
}

impl Explainer<'_> {
    fn holds(&mut self, condition: &Expr, frame: &mut [Value]) -> Evaluated<bool> {
        Ok(self.evaluator.eval(condition, frame)?.is_true())
    }

    /// One piece of text can be several nodes, as `a != b` is. `written` is the outermost of them.
    fn blame(&mut self, node: &Expr, written: &Expr, frame: &mut [Value]) -> Evaluated<()> {
        let written = if node.span == written.span { written } else { node };
        match &node.kind {
            Kind::Apply(Op::Not | Op::Alias, inner) => self.blame(&inner[0], written, frame),
            Kind::If([condition, yes, no]) => {
                let (chosen, other) =
                    if self.holds(condition, frame)? { (yes, no) } else { (no, yes) };
                let literal = |it: &Expr| match &it.kind {
                    Kind::Constant(value) if it.span == node.span => Some(value.is_true()),
                    _ => None,
                };
                // `and` and `or`: the left side matters if it decided, or could have the other way.
                let result = self.holds(chosen, frame)?;
                if literal(chosen).is_some() || literal(other) == Some(!result) {
                    self.blame(condition, written, frame)?;
                }
                literal(chosen).map_or_else(|| self.blame(chosen, written, frame), |_| Ok(()))
            }
            Kind::Call(function, arguments) if function.is_definition => {
                let mut inner = self.frame_for(function, arguments, frame)?;
                self.add_cause(written, frame)?;
                self.blame(&function.body, &function.body, &mut inner)
            }
            Kind::Reduce { reducer: reducer @ (Reducer::Any | Reducer::All), list, .. }
                if let Kind::Comprehension(Comprehension { clauses, item, .. }) = &list.kind
                    && item.span != node.span =>
            {
                if self.seek(clauses, item, *reducer == Reducer::Any, frame)? {
                    self.blame(item, item, frame)
                } else {
                    self.add_cause(written, frame)
                }
            }
            _ if let Some(cause) = self.wrong_cell(node, frame)? => {
                self.causes.push(cause);
                Ok(())
            }
            _ => self.add_cause(written, frame),
        }
    }

    /// A `rewrite` or a `slide` compares cells that have no text of their own, so those are named.
    fn wrong_cell(&mut self, node: &Expr, frame: &mut [Value]) -> Evaluated<Option<Cause>> {
        let variable =
            |board: &Expr| if let Kind::Variable(it) = board.kind { Some(it) } else { None };
        match &node.kind {
            Kind::Apply(Op::Equal, pair)
                if let Kind::Apply(Op::Index, operands) = &pair[0].kind
                    && let Some(variable) =
                        variable(&operands[0]).filter(|_| pair[0].span == node.span) =>
            {
                self.mismatch(variable, node, frame)
            }
            Kind::Call(function, arguments)
                if let Some(variable) = arguments.first().and_then(variable)
                    && let Kind::Reduce { reducer: Reducer::All, list, .. } =
                        &function.body.kind
                    && let Kind::Comprehension(Comprehension { clauses, item, .. }) =
                        &list.kind =>
            {
                let mut inner = self.frame_for(function, arguments, frame)?;
                match self.seek(clauses, item, false, &mut inner)? {
                    true => self.mismatch(variable, item, &mut inner),
                    false => Ok(None),
                }
            }
            _ => Ok(None),
        }
    }

    /// For a `test` that a cell of the variable equals something.
    fn mismatch(
        &mut self,
        variable: usize,
        test: &Expr,
        frame: &mut [Value],
    ) -> Evaluated<Option<Cause>> {
        let Kind::Apply(Op::Equal, pair) = &test.kind else { return Ok(None) };
        let Kind::Apply(Op::Index, operands) = &pair[0].kind else { return Ok(None) };
        let board = self.evaluator.eval(&operands[0], frame)?;
        let place = self.evaluator.eval(&operands[1], frame)?;
        let position = self.evaluator.position(board.as_seq(), &place, &test.span)?;
        let cell = self.model.variables[variable].cell_name(position);
        let (held, wanted) = (self.show(&pair[0], frame)?, self.show(&pair[1], frame)?);
        Ok((held != wanted)
            .then(|| (pair[1].span.clone(), format!("`{cell}` is `{held}`, not `{wanted}`"))))
    }

    fn frame_for(
        &mut self,
        function: &Function,
        arguments: &[Expr],
        frame: &mut [Value],
    ) -> Evaluated<Vec<Value>> {
        let values = arguments.iter().map(|it| self.evaluator.eval(it, frame));
        let mut inner = values.collect::<Evaluated<Vec<_>>>()?;
        inner.resize(function.slots, Value::Bool(false));
        Ok(inner)
    }

    /// Leaves the frame at the first turn of a loop in which `item` is as `wanted`, if there is one.
    fn seek(
        &mut self,
        clauses: &[Clause],
        item: &Expr,
        wanted: bool,
        frame: &mut [Value],
    ) -> Evaluated<bool> {
        let search = self.evaluator.each(clauses, frame, &mut |evaluator, frame| match evaluator
            .eval(item, frame)?
            .is_true()
            == wanted
        {
            true => Ok(ControlFlow::Break(())),
            false => GO_ON,
        });
        Ok(search?.is_break())
    }

    fn add_cause(&mut self, written: &Expr, frame: &mut [Value]) -> Evaluated<()> {
        let (verdict, mut facts) = (self.holds(written, frame)?, Vec::new());
        self.gather(written, frame, &mut facts);
        let separator = if facts.is_empty() { "" } else { ": " };
        let label = format!("this is {verdict}{separator}{}", facts.join(", "));
        self.causes.push((written.span.clone(), label));
        Ok(())
    }

    /// The values of a node's parts, outermost first.
    fn gather(&mut self, node: &Expr, frame: &mut [Value], facts: &mut Vec<String>) {
        let parts = match &node.kind {
            Kind::Call(_, arguments) => arguments.iter().collect(),
            // Their loop variables have no value out here.
            Kind::Comprehension(_) | Kind::Reduce { .. } | Kind::Apply(Op::Alias, _) => return,
            kind => kind.children(),
        };
        for part in parts {
            if facts.len() < MOST_FACTS {
                let fact = self.fact(part, frame).filter(|_| part.span != node.span);
                facts.extend(fact.filter(|fact| !facts.contains(fact)));
                self.gather(part, frame, facts);
            }
        }
    }

    /// `None` for a literal, a whole board, or a part that faults and so must have been skipped.
    fn fact(&mut self, part: &Expr, frame: &mut [Value]) -> Option<String> {
        let (text, value) = (part.span.text(), self.show(part, frame).ok()?);
        let is_literal = text.trim_matches(['\'', '"', '\\']).eq_ignore_ascii_case(&value);
        let text = text.split_whitespace().collect::<Vec<_>>().join(" ");
        let is_board = matches!(part.kind, Kind::Variable(_)) && part.ty.item().is_some();
        (!is_literal && !is_board && value.len() <= LONGEST_VALUE)
            .then(|| format!("`{}` is {value}", shortened(&text, LONGEST_VALUE)))
    }

    fn show(&mut self, node: &Expr, frame: &mut [Value]) -> Evaluated<String> {
        Ok(self.model.symbols.show(&self.evaluator.eval(node, frame)?, &node.ty))
    }
}
