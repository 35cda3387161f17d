//! The built-in functions that take whole lists, on the plain evaluator.

use super::eval::{Evaluated, Evaluator};
use crate::lang::expr::{Expr, Node, Routine};
use crate::lang::value::{Seq, Value};
use crate::search::matching::{self, BARRED, LARGEST_COST};

use crate::source::{Code, Diagnostic, Span};

impl Evaluator<'_> {
    pub(super) fn routine(
        &mut self,
        routine: Routine,
        arguments: &[Value],
        node: &Node,
        operands: &[Expr],
    ) -> Evaluated<Value> {
        let (first, span) = (&arguments[0], &node.span);
        match routine {
            Routine::Sorted => {
                let mut items = self.listed(first, span)?;
                items.sort_by(|a, b| self.symbols.order(a, b));
                Ok(Value::list(items))
            }
            Routine::Distinct => self.are_distinct(first, span).map(Value::Bool),
            Routine::Matching => self.matching(first.as_seq(), span),
            Routine::Edges(question) => self.joining(question, arguments, span),
            Routine::Walk(walk) => self.walk_on_cells(walk, arguments, span, operands),
        }
    }

    fn matching(&mut self, rows: &Seq, span: &Span) -> Evaluated<Value> {
        let cols = rows.iter().map(|row| row.as_seq().len()).max().unwrap_or(0).max(1);
        self.spend(rows.len().saturating_mul(cols).saturating_mul(rows.len().max(4)), span)?;
        let mut costs = Vec::new();
        for row in rows.iter() {
            for cost in row.cells() {
                if cost != Value::INF && cost.int().unsigned_abs() > LARGEST_COST as u64 {
                    let error = Diagnostic::new(
                        Code::Overflow,
                        "overflow: a cost in `matching` is beyond 2**40",
                    );
                    return Err(error.at(span, format!("one is {}", cost.int())));
                }
                costs.push(if cost == Value::INF { BARRED } else { cost.int() });
            }
            costs.resize(costs.len() + cols - row.as_seq().len(), BARRED);
        }
        Ok(matching::least_total(&costs.chunks(cols).collect::<Vec<_>>())
            .map_or(Value::INF, Value::Int))
    }
}
