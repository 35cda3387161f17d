//! Goals that are only linear conditions and `distinct`, read as such.

use std::collections::BTreeMap;

use crate::task::Literal;
use crate::task::ground::Conditions;
use crate::task::kernel::Kernel;
use crate::task::operations::{Binary, Bounds};
use crate::task::term::{Node, Term, Terms};

/// No term may pass these, so that no sum of them overflows.
const SMALL: Bounds = Bounds { low: -(1 << 24), high: 1 << 24 };
/// The most values of all the variables together, since a search copies them at each choice.
const MOST_VALUES: u64 = 1 << 18;

/// The variables, each times its factor, add up to at most `total`, or to just that.
#[derive(Clone)]
pub struct Linear {
    pub addends: Vec<(usize, i64)>,
    pub total: i64,
    pub is_exact: bool,
}

/// The first variables are the slots. The others stand for the items of a `distinct` that are sums.
#[derive(Default)]
pub struct System {
    pub slot_count: usize,
    pub bounds: Vec<Bounds>,
    pub linears: Vec<Linear>,
    /// Variables, each plus a constant, that all differ.
    pub distincts: Vec<Vec<(usize, i64)>>,
    /// What is to be low. Its `total` is what must be added to make it the cost.
    pub objective: Option<Linear>,
}

/// The sum of some terms, each times a factor, as slots with their factors and a constant.
fn linear(terms: &Terms, scaled: &[(Term, i64)]) -> Option<(Vec<(usize, i64)>, i64)> {
    let (mut waiting, mut slots, mut constant) = (BTreeMap::<Term, i64>::new(), Vec::new(), 0);
    scaled.iter().for_each(|&(term, factor)| *waiting.entry(term).or_default() += factor);
    while let Some((term, factor)) = waiting.pop_last() {
        if !terms.bounds(term).is_within(SMALL) || !SMALL.contains(factor) {
            return None;
        }
        let mut add = |term, own: i64| *waiting.entry(term).or_default() += own * factor;
        match terms.node(term) {
            _ if factor == 0 => {}
            Node::Int(value) => constant += factor * value,
            Node::Slot(slot) => slots.push((slot, factor)),
            Node::Binary(op @ (Binary::Add | Binary::Sub), a, b) => {
                add(a, 1);
                add(b, if op == Binary::Add { 1 } else { -1 });
            }
            Node::Binary(Binary::Mul, a, b) => {
                add(a, terms.constant(b).filter(|&it| SMALL.contains(it))?)
            }
            Node::Binary(Binary::Shl, a, b) => {
                add(a, 1 << terms.constant(b).filter(|it| (0..24).contains(it))?)
            }
            _ => return None,
        }
    }
    Some((slots, constant))
}

impl System {
    /// `None` unless the goal has both kinds of condition, and no other. The objective is times `sign`.
    pub fn new(conditions: &Conditions, sign: i64) -> Option<System> {
        let Conditions { variables, terms, required, too_large, objective, .. } = conditions;
        if !too_large.is_empty() || variables.iter().any(|it| it.gaps.is_some()) {
            return None;
        }
        let bounds = Vec::from_iter(
            variables.iter().flat_map(|it| vec![Bounds::below(it.code_count); it.len]),
        );
        let mut system = System { slot_count: bounds.len(), bounds, ..System::default() };
        required
            .iter()
            .flat_map(|&it| terms.literals(it, usize::MAX))
            .try_for_each(|it| system.read(terms, it))?;
        if let Some(objective) = *objective {
            let (addends, total) = linear(terms, &[(objective, sign)])?;
            system.objective = Some(Linear { addends, total, is_exact: false });
        }
        let values =
            system.bounds.iter().fold(0u64, |all, it| all.saturating_add(it.spread() + 64));
        (values <= MOST_VALUES && !system.linears.is_empty() && !system.distincts.is_empty())
            .then_some(system)
    }

    fn read(&mut self, terms: &Terms, (term, wanted): Literal) -> Option<()> {
        let (scaled, slack, is_exact) = match (terms.node(term), wanted) {
            (Node::Int(1), true) => return Some(()),
            (Node::Binary(Binary::Eq, a, b), true) => ([(a, 1), (b, -1)], 0, true),
            (Node::Binary(Binary::Eq, a, b), false) => return self.add_distinct(terms, &[a, b]),
            (Node::Binary(Binary::Less, a, b), true) => ([(a, 1), (b, -1)], -1, false),
            (Node::Binary(Binary::Less, a, b), false) => ([(b, 1), (a, -1)], 0, false),
            (Node::Outcome(call, _), true) if let Node::Call(index) = terms.node(call) => {
                let call =
                    Some(&terms.calls()[index]).filter(|it| *it.kernel == Kernel::Distinct)?;
                let items =
                    call.arguments.chunks(2).map(|it| (it[0] == Term::TRUE).then_some(it[1]));
                return self.add_distinct(terms, &items.collect::<Option<Vec<_>>>()?);
            }
            _ => return None,
        };
        let (addends, constant) = linear(terms, &scaled)?;
        self.linears.push(Linear { addends, total: slack - constant, is_exact });
        Some(())
    }

    fn add_distinct(&mut self, terms: &Terms, items: &[Term]) -> Option<()> {
        let mut variables = Vec::new();
        for &item in items {
            let (mut addends, constant) = linear(terms, &[(item, 1)])?;
            if let [(slot, 1)] = addends[..] {
                variables.push((slot, constant));
                continue;
            }
            variables.push((self.bounds.len(), 0));
            addends.push((self.bounds.len(), -1));
            self.bounds.push(terms.bounds(item));
            self.linears.push(Linear { addends, total: -constant, is_exact: true });
        }
        self.distincts.push(variables);
        Some(())
    }
}
