//! A goal in its smallest parts, each of which can be switched on by itself.

use std::cell::OnceCell;

use super::problem::encoder;
use crate::constraints::Budget;
use crate::constraints::encode::{Encoder, Encoding, Lit};
use crate::model::Model;
use crate::search::Status;
use crate::task::ground::{Conditions, Part};
use crate::task::term::Node;

pub struct Parts {
    pub all: Vec<Part>,
    pub encoding: Encoding,
    /// For each part, a literal that requires it. They rise.
    pub switches: Vec<Lit>,
    /// For each part, the slots that it reads.
    pub scopes: Vec<Vec<usize>>,
    conditions: Conditions,
    /// For each part, once it is asked for, clauses that have only the parts with its scope.
    apart: Vec<OnceCell<Apart>>,
}

/// The clauses of some parts alone, and each of those parts with its switch.
pub type Apart = (Encoding, Vec<(usize, Lit)>);

impl Parts {
    /// `None` if some part is too large for clauses.
    pub fn new<'a>(model: &Model, budget: &'a Budget<'a>) -> Result<Option<Parts>, Status> {
        let Some((conditions, all)) = Conditions::in_parts(model) else {
            return budget.look().map(|()| None);
        };
        let Conditions { required, terms, variables, .. } = &conditions;
        let mut encoder = encoder(model, &conditions, required.iter().copied(), budget);
        let switches = required.iter().map(|&it| encoder.switch(it)).collect();
        let encoding = encoder.finish()?;
        let mut scopes = Vec::new();
        for &term in required {
            let read =
                terms.cone([term], |_| false).into_iter().flat_map(|it| match terms.node(it) {
                    Node::Slot(slot) => slot..slot + 1,
                    Node::SlotAt(variable, _) | Node::Find(variable, _) => {
                        variables[variable].slots()
                    }
                    _ => 0..0,
                });
            let mut scope = Vec::from_iter(read.filter(|&it| model.owner(it).unknown.is_some()));
            scope.sort_unstable();
            scope.dedup();
            budget.keep(size_of_val(&scope[..]) as u64).and_then(|()| budget.look())?;
            scopes.push(scope);
        }
        let apart = all.iter().map(|_| OnceCell::new()).collect();
        Ok(Some(Parts { all, encoding, switches, scopes, conditions, apart }))
    }

    /// The parts whose switches are among some literals, in order.
    pub fn among(&self, lits: &[Lit]) -> Vec<usize> {
        let mut parts =
            Vec::from_iter(lits.iter().filter_map(|it| self.switches.binary_search(it).ok()));
        parts.sort_unstable();
        parts
    }

    /// The clauses of a part and of those with the same scope, and the switch of each.
    pub fn apart<'a>(&self, part: usize, budget: &'a Budget<'a>) -> Result<&Apart, Status> {
        if let Some(known) = self.apart[part].get() {
            return Ok(known);
        }
        let (Conditions { required, terms, variables, .. }, scope) =
            (&self.conditions, &self.scopes[part]);
        let alike = Vec::from_iter((0..required.len()).filter(|&it| self.scopes[it] == *scope));
        let fixed = |slot: usize| {
            let code = self.encoding.slots[slot].as_cases().map_or(0, |it| it.least());
            scope.binary_search(&slot).is_err().then_some(code as u64)
        };
        let mut encoder =
            Encoder::new(terms, alike.iter().map(|&it| required[it]), variables, fixed, budget);
        let switches = alike.into_iter().map(|it| (it, encoder.switch(required[it]))).collect();
        let encoding = encoder.finish()?;
        budget.keep(encoding.clauses.bytes() + size_of_val(&encoding.slots[..]) as u64)?;
        Ok(self.apart[part].get_or_init(|| (encoding, switches)))
    }
}
