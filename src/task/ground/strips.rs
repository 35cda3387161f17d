//! Grounds a rule that lists its moves' preconditions and effects, with no need to evaluate them.

use foldhash::HashMap;

use crate::lang::value::Value;
use crate::model::{Model, Rule};
use crate::task::operations::Binary;
use crate::task::term::{Term, Terms};
use crate::task::{Fallible, Store};

/// The test for each position and code that a move has asked for.
pub type Tests = HashMap<(usize, i64), Term>;

/// The guard and the stores of one of a rule's moves, if it is listed.
pub fn listed(
    model: &Model,
    (terms, tests): (&mut Terms, &mut Tests),
    rule: &Rule,
    index: usize,
) -> Option<(Fallible, Vec<Store>)> {
    let strips = rule.strips.as_ref()?;
    let ([preconditions, effects], variable) =
        (strips.of_move(index), &model.variables[strips.variable]);
    let code = |value: &Value| variable.domain.encode(value).map(|code| code as i64);
    let mut guard = Term::TRUE;
    for &(position, ref value) in preconditions.iter().rev() {
        let code = code(value)?;
        let holds = *tests.entry((position, code)).or_insert_with(|| {
            let cell = terms.slot(variable.first_slot + position);
            terms.with(Binary::Eq, cell, code)
        });
        guard = terms.and(holds, guard);
    }
    let mut stores = Vec::with_capacity(effects.len());
    for (position, value) in effects {
        let (position, code) = (terms.int(*position as i64), terms.int(code(value)?));
        stores.push(Store { variable: strips.variable, position, when: Term::TRUE, code });
    }
    Some((Fallible::safe(guard), stores))
}
