//! Goals that are exact covers, which dancing links list far faster than a SAT solver can.

use std::collections::BTreeMap;
use std::ops::ControlFlow;

use foldhash::{HashMap, HashSet};

use super::budget::Budget;
use super::fillings::{Searched, Visit};
use super::links::each_cover;
use crate::task::ground::Conditions;
use crate::task::kernel::Kernel;
use crate::task::operations::Binary;
use crate::task::term::{Node, Term, Terms};
use crate::task::{Literal, Variable};

const MOST_CODES: u64 = 1 << 12;
const MOST_ADDENDS: usize = 1 << 16;

/// A slot and a code.
type Pin = (usize, u64);

/// The conditions, sorted by their form.
#[derive(Default)]
pub struct Outline {
    /// For each slot, the codes that conditions on it alone leave.
    allowed: Vec<Vec<u64>>,
    /// Pins of which at most one holds, and whether one must.
    groups: Vec<(Vec<Pin>, bool)>,
    /// Patterns of which at least one holds.
    choices: Vec<Vec<Vec<Pin>>>,
    has_others: bool,
}

/// Options must be chosen so that each primary item is in exactly one, and each other in at most one.
#[derive(Default)]
pub struct Cover {
    is_primary: Vec<bool>,
    /// The items of each, and what it writes.
    options: Vec<(Vec<usize>, Vec<Pin>)>,
    /// The code of each slot that no option writes.
    background: Vec<u64>,
    /// Whether every cover is an answer. Every answer is always one cover.
    pub is_exact: bool,
}

struct Reader<'a> {
    terms: &'a Terms,
    tables: HashMap<Term, Option<(usize, Vec<i64>)>>,
    outline: Outline,
}

impl Reader<'_> {
    /// The one slot that a term reads, and its value for each code.
    fn table(&mut self, term: Term) -> Option<&(usize, Vec<i64>)> {
        let terms = self.terms;
        let table = self.tables.entry(term).or_insert_with(|| {
            let slot = terms.sole_slot(term)?;
            let source = terms
                .cone([term], |_| false)
                .into_iter()
                .find(|&it| terms.node(it) == Node::Slot(slot))?;
            let codes = Vec::from_iter(0..terms.extents[terms.owner(slot)].code_count as i64);
            Some((slot, terms.column(term, source, &codes)))
        });
        table.as_ref()
    }

    fn read(&mut self, condition @ (term, wanted): Literal) -> Option<()> {
        if let Some((slot, values)) = self.table(term).cloned() {
            self.outline.allowed[slot].retain(|&code| (values[code as usize] != 0) == wanted);
            return Some(());
        }
        let known = |term| self.terms.constant(term);
        match (self.terms.node(term), wanted) {
            (Node::Binary(Binary::Eq, sum, total), true) => self.count(sum, known(total)?, true),
            (Node::Binary(Binary::Less, sum, total), true) => {
                self.count(sum, known(total)?.checked_sub(1)?, false)
            }
            (Node::Binary(Binary::Less, total, sum), false) => {
                self.count(sum, known(total)?, false)
            }
            (Node::Outcome(call, _), true) => self.distinct(call),
            (Node::Select(..), _) => self.choice(condition),
            _ => None,
        }
    }

    /// A sum that is `total` or less, where that leaves room for one addend.
    fn count(&mut self, sum: Term, mut total: i64, is_required: bool) -> Option<()> {
        let mut pins = Vec::new();
        for addend in self.terms.addends(sum, MOST_ADDENDS)? {
            if let Some(value) = self.terms.constant(addend) {
                total = total.checked_sub(value)?;
                continue;
            }
            let (slot, values) =
                self.table(addend).filter(|it| it.1.iter().all(|it| (0..=1).contains(it)))?;
            pins.extend((0..).zip(values).filter(|it| *it.1 == 1).map(|(code, _)| (*slot, code)));
        }
        (total == 1).then(|| self.add_group(pins, is_required))
    }

    fn distinct(&mut self, call: Term) -> Option<()> {
        let Node::Call(index) = self.terms.node(call) else { return None };
        let call = Some(&self.terms.calls()[index]).filter(|it| *it.kernel == Kernel::Distinct)?;
        let mut holders = BTreeMap::<i64, Vec<Pin>>::new();
        for item in call.arguments.chunks(2) {
            let (slot, values) = self.table(item[1]).filter(|_| item[0] == Term::TRUE)?;
            (0..)
                .zip(values)
                .for_each(|(code, &it)| holders.entry(it).or_default().push((*slot, code)));
        }
        let is_permutation = holders.len() <= call.arguments.len() / 2;
        holders.into_values().for_each(|pins| self.add_group(pins, is_permutation));
        Some(())
    }

    fn add_group(&mut self, mut pins: Vec<Pin>, is_required: bool) {
        pins.sort_unstable();
        for twice in pins.windows(2).filter(|it| it[0] == it[1]) {
            self.outline.allowed[twice[0].0].retain(|&code| code != twice[0].1);
        }
        self.outline.groups.push((pins, is_required));
    }

    fn choice(&mut self, (term, wanted): Literal) -> Option<()> {
        let (terms, mut patterns) = (self.terms, Vec::new());
        for (way, fails) in terms.literals_of((term, !wanted), usize::MAX) {
            let pins =
                terms.literals_of((way, !fails), usize::MAX).into_iter().map(|(test, wanted)| {
                    let (slot, values) = self.table(test)?;
                    let mut codes = (0..).zip(values).filter(|it| (*it.1 != 0) == wanted);
                    codes.next().filter(|_| codes.next().is_none()).map(|it| (*slot, it.0))
                });
            let mut pins: Vec<_> =
                pins.collect::<Option<_>>().filter(|it: &Vec<_>| !it.is_empty())?;
            pins.sort_unstable();
            pins.dedup();
            patterns.extend(pins.windows(2).all(|it| it[0].0 != it[1].0).then_some(pins));
        }
        patterns.sort_unstable();
        patterns.dedup();
        self.outline.choices.push(patterns);
        Some(())
    }
}

impl Outline {
    pub fn new(conditions: &Conditions) -> Outline {
        let Conditions { variables, terms, required, too_large, .. } = conditions;
        if variables.iter().any(|it| it.code_count > MOST_CODES) {
            return Outline { has_others: true, ..Outline::default() };
        }
        let codes = |it: &Variable| vec![it.codes().collect(); it.len];
        let allowed = variables.iter().flat_map(codes).collect();
        let outline = Outline { allowed, has_others: !too_large.is_empty(), ..Outline::default() };
        let mut reader = Reader { terms, tables: HashMap::default(), outline };
        for condition in required.iter().flat_map(|&it| terms.literals(it, usize::MAX)) {
            reader.outline.has_others |= reader.read(condition).is_none();
        }
        reader.outline
    }

    fn allowed(&self, givens: &[Pin]) -> Vec<Vec<u64>> {
        let mut allowed = self.allowed.clone();
        givens.iter().for_each(|&(slot, code)| allowed[slot].retain(|&it| it == code));
        allowed
    }

    /// Where each piece is a choice among patterns, no two pieces can share a cell, and together
    /// they need every cell: the items are the pieces and the cells.
    pub fn tiling(&self, givens: &[Pin]) -> Option<Cover> {
        self.choices.first()?;
        let allowed = self.allowed(givens);
        let is_exact = !self.has_others && self.groups.is_empty();
        let mut cover =
            Cover { is_primary: vec![false; allowed.len()], is_exact, ..Cover::default() };
        let (mut taken, mut needed) = (HashSet::<Pin>::default(), 0);
        for patterns in &self.choices {
            let fits =
                |pins: &&Vec<Pin>| pins.iter().all(|it| allowed[it.0].binary_search(&it.1).is_ok());
            let patterns: Vec<_> = patterns.iter().filter(fits).collect();
            if patterns.iter().copied().flatten().any(|pin| taken.contains(pin)) {
                cover.is_exact = false;
                continue;
            }
            taken.extend(patterns.iter().copied().flatten());
            needed += patterns.iter().map(|it| it.len()).min().unwrap_or(allowed.len() + 1);
            for pins in patterns {
                let items = pins.iter().map(|it| it.0).chain([cover.is_primary.len()]);
                cover.options.push((items.collect(), pins.clone()));
            }
            cover.is_primary.push(true);
        }
        taken.iter().for_each(|&(slot, _)| cover.is_primary[slot] = true);
        let area = cover.is_primary[..allowed.len()].iter().filter(|&&it| it).count();
        if needed > area {
            return Some(Cover { is_primary: vec![true], is_exact: true, ..Cover::default() });
        }
        for (codes, &is_covered) in allowed.iter().zip(&cover.is_primary) {
            cover.background.push(*codes.first().filter(|_| is_covered || codes.len() == 1)?);
        }
        (needed == area).then_some(cover)
    }

    /// Where every condition is a group: an option is a code for a slot, and the items are the slots and the groups.
    pub fn assignment(&self, givens: &[Pin]) -> Option<Cover> {
        if self.has_others || !self.choices.is_empty() || self.groups.is_empty() {
            return None;
        }
        let (allowed, mut groups_of) =
            (self.allowed(givens), HashMap::<Pin, Vec<usize>>::default());
        let required =
            vec![true; allowed.len()].into_iter().chain(self.groups.iter().map(|it| it.1));
        let mut cover =
            Cover { is_primary: required.collect(), is_exact: true, ..Cover::default() };
        for (item, (pins, _)) in (allowed.len()..).zip(&self.groups) {
            pins.iter().for_each(|&pin| groups_of.entry(pin).or_default().push(item));
        }
        for (slot, codes) in allowed.iter().enumerate() {
            let groups = |code: u64| groups_of.get(&(slot, code)).map_or(&[][..], Vec::as_slice);
            let is_needed = |code: u64| groups(code).iter().any(|&it| cover.is_primary[it]);
            // The `false` of a boolean that says "placed here" needs no option.
            let idle = match Vec::from_iter(codes.iter().filter(|&&it| !is_needed(it)))[..] {
                [&only] if groups(only).is_empty() => Some(only),
                _ => None,
            };
            for &code in codes.iter().filter(|&&it| Some(it) != idle) {
                cover.options.push(([&[slot], groups(code)].concat(), vec![(slot, code)]));
            }
            cover.is_primary[slot] = idle.is_none();
            cover.background.push(idle.unwrap_or(0));
        }
        cover.is_primary.contains(&true).then_some(cover)
    }
}

impl Cover {
    pub fn each_filling(&self, budget: &Budget, visit: Visit) -> Searched<()> {
        budget.hold(self.options.iter().map(|it| 150 + 48 * it.0.len() as u64).sum());
        let options = Vec::from_iter(self.options.iter().map(|it| &it.0[..]));
        let mut flow = Ok(ControlFlow::Continue(()));
        each_cover(&self.is_primary, &options, &mut |chosen| {
            let Some(chosen) = chosen else { return budget.step().is_ok() };
            let mut codes = self.background.clone();
            chosen
                .iter()
                .flat_map(|&it| &self.options[it].1)
                .for_each(|&(slot, code)| codes[slot] = code);
            flow = visit(codes);
            matches!(flow, Ok(ControlFlow::Continue(())))
        });
        if flow?.is_break() { Ok(()) } else { Ok(budget.check()?) }
    }
}
