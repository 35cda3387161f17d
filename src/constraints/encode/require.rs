//! Conditions that must hold, which need fewer clauses than a literal does, and propagate better.

use super::cases::Cases;
use super::circuit::Lit;
use super::sums::Sum;
use super::terms::Encoder;
use crate::task::Literal;
use crate::task::operations::Binary;
use crate::task::term::{Node, Term};

impl Encoder<'_> {
    /// Requires the condition wherever `guard` holds.
    pub fn require(&mut self, guard: Lit, condition: Term) {
        for part in self.terms.literals(condition, usize::MAX) {
            if self.circuit.budget.check().is_err() {
                return;
            }
            if self.require_pairs(guard, part).is_none() && !self.require_directly(guard, part) {
                let failures = self.terms.literals_of((part.0, !part.1), usize::MAX).into_iter();
                let ways: Vec<_> = failures.map(|it| ((it.0, !it.1), !self.literal(it))).collect();
                self.circuit.clause(ways.iter().map(|it| it.1).chain([!guard]));
                if ways.len() > 1 {
                    self.add_supports(guard, &ways);
                }
            }
        }
    }

    /// A new literal that requires the condition wherever it holds.
    pub fn switch(&mut self, condition: Term) -> Lit {
        let switch = self.circuit.fresh();
        self.require(switch, condition);
        switch
    }

    /// False if it takes a literal.
    fn require_directly(&mut self, guard: Lit, part: Literal) -> bool {
        match (self.terms.node(part.0), part.1) {
            (Node::Outcome(call, _), true) => self.require_call(guard, call),
            (Node::Binary(Binary::Eq, a, b), true) => {
                self.required_difference(a, b).is_some_and(|sum| {
                    self.sums.require_equal(&mut self.circuit, guard, &sum, 0);
                    true
                })
            }
            (Node::Binary(Binary::Less, a, b), wanted) => {
                let (low, high) = if wanted { (a, b) } else { (b, a) };
                self.required_difference(low, high).is_some_and(|sum| {
                    self.sums.require_at_most(&mut self.circuit, guard, &sum, -i64::from(wanted));
                    true
                })
            }
            _ => false,
        }
    }

    /// A distance has a comparison of its own.
    fn required_difference(&mut self, a: Term, b: Term) -> Option<Sum> {
        let is_distance = |it| matches!(self.terms.node(it), Node::Binary(Binary::Distance, ..));
        (!is_distance(a) && !is_distance(b)).then(|| self.difference(a, b))?
    }

    /// Requires that exactly `count` of the slots hold a code.
    pub fn require_count(&mut self, slots: std::ops::Range<usize>, code: u64, count: usize) {
        let holds = self.slots[slots].iter().map(|it| it.is(&mut self.circuit, code as i64));
        let sum = Sum::new(holds.map(Cases::boolean));
        self.sums.require_equal(&mut self.circuit, Lit::TRUE, &sum, count as i64);
    }
}
