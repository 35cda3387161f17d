//! Grounds a rule that lists its moves' preconditions and effects, with no need to evaluate them.

use crate::lang::value::Value;
use crate::model::{Model, Rule};
use crate::task::operations::Binary;
use crate::task::term::{Term, Terms};
use crate::task::{Fallible, Store};

/// The guard and the stores of one of a rule's moves, if it is listed.
pub fn listed(
    model: &Model,
    terms: &mut Terms,
    rule: &Rule,
    index: usize,
) -> Option<(Fallible, Vec<Store>)> {
    let strips = rule.strips.as_ref()?;
    let (listed, variable) = (&strips.moves[index], &model.variables[strips.variable]);
    let code = |value: &Value| variable.domain.encode(value).map(|code| code as i64);
    let mut guard = Term::TRUE;
    for (position, value) in listed.preconditions.iter().rev() {
        let cell = terms.slot(variable.first_slot + position);
        let holds = terms.with(Binary::Eq, cell, code(value)?);
        guard = terms.and(holds, guard);
    }
    let stores = listed.effects.iter().map(|(position, value)| {
        let (position, code) = (terms.int(*position as i64), terms.int(code(value)?));
        Some(Store { variable: strips.variable, position, when: Term::TRUE, code })
    });
    Some((Fallible::safe(guard), stores.collect::<Option<_>>()?))
}
