//! Takes operators apart into cases in which what they write is plain, and a goal into its
//! alternatives. However the rules are worded, they then read alike.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use foldhash::HashSet;

use super::abstraction::MOST_CODES;
use super::domains::{Codes, Domains, Propagator, Support, only};
use super::operations::Binary;
use super::stacks::Stacks;
use super::term::{Node, Term, Terms};
use super::{Literal, Operator, Rewriter, Store, Task, TooLarge};
use crate::search::stop::Stop;

/// A slot that is tested for one in this many of its codes is a position, and each code is a case.
const CODES_PER_TEST: usize = 4;
/// After so many cases, an operator is given up if those so far suggest this many times too many.
const FORECAST: (usize, f64) = (64, 1e4);

/// That one move may take from or add to.
const MOST_STACKS: usize = 3;

/// What holds in some of the states.
#[derive(Clone, Default)]
pub struct Condition {
    pub domains: Domains,
    /// Those that test more than one slot.
    pub rest: Vec<Literal>,
}

impl Condition {
    /// Whether it holds in just those states whose slots have the codes that are left them.
    pub fn is_by_slots_alone(&self) -> bool {
        self.rest.is_empty() && self.domains.is_exact()
    }
}

/// Wherever an operator applies and changes something, one of its cases does the same.
pub struct Case {
    /// Its place in the task.
    pub operator: usize,
    pub condition: Condition,
    pub writes: BTreeMap<usize, Written>,
    /// The least that it may be.
    pub cost: u64,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Written {
    Code(u64),
    /// What another slot held.
    Copy(usize),
}

/// What the cases are to spell out.
#[derive(Clone, Copy)]
pub struct Focus {
    /// Writes to any other variable are left out.
    pub variables: Option<[usize; 2]>,
    pub keeps_copies: bool,
    pub most_cases: usize,
}

/// How some terms read a slot.
#[derive(Default)]
struct Uses {
    /// Those that read it and at most one other.
    terms: usize,
    /// Conditions on it alone.
    tests: usize,
    is_number: bool,
}

/// So much work, or as much as leaves its terms and cases in a quarter of the memory. The search and
/// its tables are held meanwhile.
pub fn affordable(work: u64, stop: &Stop) -> u64 {
    const BYTES_PER_STEP: u64 = 24;
    stop.limits.memory.map_or(work, |limit| work.min(limit / 4 / BYTES_PER_STEP))
}

pub struct Splitter<'a> {
    pub task: &'a mut Task,
    pub propagator: Propagator,
    pub most_work: u64,
    /// If states are assumed to have these, a case settles the height of each that it touches.
    pub stacks: Option<Stacks>,
    stop: &'a Stop,
}

impl<'a> Splitter<'a> {
    /// The task must be an unpacked one.
    pub fn new(task: &'a mut Task, most_work: u64, stop: &'a Stop) -> Self {
        Splitter { propagator: Propagator::new(task), task, most_work, stacks: None, stop }
    }

    pub fn is_exhausted(&self) -> bool {
        self.propagator.work > self.most_work || self.stop.check().is_err()
    }

    /// Uses up the work at once if, by the first so many of `all` the operators, it will not nearly last.
    pub fn forecast(&mut self, began: u64, done: usize, all: usize) {
        let spent = self.propagator.work - began;
        if spent > self.most_work / 8 && spent / done as u64 * all as u64 / 3 > self.most_work {
            self.propagator.work = self.propagator.work.max(self.most_work + 1);
        }
    }

    /// The codes that a slot may hold before a case. It must not have too many.
    pub fn before(&self, case: &Case, slot: usize) -> Codes {
        let codes = self.propagator.codes(&self.task.terms, &case.condition.domains, slot);
        codes.expect("the slot has few codes")
    }

    /// `None` if the literals cannot all hold.
    pub fn condition(&mut self, mut domains: Domains, literals: Vec<Literal>) -> Option<Condition> {
        let rest = self.propagator.assume(&mut self.task.terms, &mut domains, literals)?;
        Some(Condition { domains, rest })
    }

    /// `None` if no state meets it.
    pub fn goal(&mut self) -> Option<Condition> {
        self.condition(Domains::default(), vec![(self.task.goal.value, true)])
    }

    pub fn cases(&mut self, index: usize, focus: Focus) -> Result<Vec<Case>, TooLarge> {
        let mut whole = self.task.operators[index].clone();
        whole.stores.retain(|it| focus.variables.is_none_or(|all| all.contains(&it.variable)));
        if whole.stores.is_empty() {
            return Ok(Vec::new());
        }
        let guard = self.condition(Domains::default(), vec![(whole.guard.value, true)]);
        let (mut cases, mut waiting) =
            (Vec::new(), Vec::from_iter(guard.map(|it| (it, None, Rc::new(whole), 1.0))));
        // As in Knuth's estimate of a tree's size, each branch stands for an equal share of its parent.
        let (mut leaves, mut share_done) = (0, 0.0);
        while let Some((condition, choice, operator, share)) = waiting.pop() {
            let operator = Rc::new(self.simplified(&operator, &condition, choice));
            let open =
                Vec::from_iter(operator.stores.iter().flat_map(|it| self.open_parts(it, focus)));
            let mut branches = Vec::new();
            if let Some(heights) = self.by_height(&operator, &open, &condition) {
                branches.extend(heights.into_iter().map(|it| (it, None)));
            } else if open.is_empty() {
                cases.extend(self.case(index, condition, &operator));
            } else {
                let pivot =
                    self.rare_change(&operator, &condition).unwrap_or_else(|| self.pivot(&open));
                branches.extend(
                    self.branches(&condition, pivot)?
                        .into_iter()
                        .map(|(value, it)| (it, Some((pivot, value)))),
                );
            }
            if branches.is_empty() {
                (leaves, share_done) = (leaves + 1, share_done + share);
            }
            let share = share / branches.len() as f64;
            waiting.extend(
                branches
                    .into_iter()
                    .rev()
                    .map(|(it, choice)| (it, choice, Rc::clone(&operator), share)),
            );
            if leaves >= FORECAST.0
                && leaves as f64 > FORECAST.1 * share_done * focus.most_cases as f64
            {
                return Err(TooLarge);
            }
            if self.is_exhausted() || cases.len() + waiting.len() > focus.most_cases {
                return Err(TooLarge);
            }
        }
        Ok(cases)
    }

    /// Whether a slot is blank, if the condition says.
    pub fn is_blank(&self, condition: &Condition, slot: usize) -> Option<bool> {
        let blank = self.stacks.as_ref()?.blank;
        let codes = self.propagator.codes(&self.task.terms, &condition.domains, slot)?;
        if codes.contains(blank as usize) { only(&codes).map(|_| true) } else { Some(false) }
    }

    /// The condition for each height of a stack that the `open` terms read, or else that is written.
    fn by_height(
        &mut self,
        operator: &Operator,
        open: &[Term],
        whole: &Condition,
    ) -> Option<Vec<Condition>> {
        let (stacks, terms) = (self.stacks.as_ref()?, &self.task.terms);
        let parts = terms.cone(open.iter().copied(), |_| false);
        let read = parts
            .iter()
            .filter_map(|&it| if let Node::Slot(it) = terms.node(it) { Some(it) } else { None });
        let written =
            operator.stores.iter().filter_map(|it| it.slot(terms)).filter(|_| open.is_empty());
        let mut unsettled =
            BTreeSet::from_iter(read.chain(written).filter_map(|it| stacks.around(it)));
        unsettled.retain(|stack| stack.iter().any(|&it| self.is_blank(whole, it).is_none()));
        self.propagator.work += parts.len() as u64;
        // With more, they are being searched for something, and that is settled first.
        let (stack, blank) =
            (unsettled.first().filter(|_| unsettled.len() <= MOST_STACKS)?.to_vec(), stacks.blank);
        let blanks =
            Vec::from_iter(stack.into_iter().map(|slot| self.task.terms.holds(slot, blank)));
        let heights = (0..=blanks.len()).filter_map(|height| {
            let tests = blanks.iter().enumerate().map(|(level, &it)| (it, level >= height));
            self.condition(whole.domains.clone(), tests.chain(whole.rest.iter().copied()).collect())
        });
        Some(heights.collect())
    }

    /// Every goal state meets one of them. If they would be too many, the goal is left whole.
    pub fn alternatives(&mut self, most: usize) -> Vec<Condition> {
        let Some(whole) = self.goal() else {
            return Vec::new();
        };
        // A goal must leave the operators most of the work.
        let all_work = self.most_work;
        self.most_work = all_work.min(self.propagator.work + all_work / 4);
        let found = self.split_goal(whole.clone(), most);
        self.most_work = all_work;
        found.unwrap_or_else(|TooLarge| vec![whole])
    }

    fn split_goal(&mut self, whole: Condition, most: usize) -> Result<Vec<Condition>, TooLarge> {
        let (mut found, mut waiting) = (Vec::new(), vec![whole]);
        while let Some(condition) = waiting.pop() {
            // Several values that must each be somewhere could be so in very many ways.
            let are_placings = condition.rest.len() > 1
                && condition.rest.iter().all(|&it| self.placing(it).is_some());
            let Some((&(first, wanted), others)) =
                condition.rest.split_first().filter(|_| !are_placings)
            else {
                found.push(condition);
                continue;
            };
            let ways = self.task.terms.literals_of((first, !wanted), usize::MAX);
            let open = Vec::from_iter(condition.rest.iter().map(|it| it.0));
            if ways.len() > 1
                && self.position_in(&open).is_none_or(|it| !self.is_compared(it, &open))
            {
                let each = ways.into_iter().map(|(way, fails)| [&[(way, !fails)], others].concat());
                waiting.extend(each.filter_map(|it| self.condition(condition.domains.clone(), it)));
            } else {
                let pivot =
                    self.position_in(&open).or_else(|| self.first_test(first)).ok_or(TooLarge)?;
                waiting.extend(self.branches(&condition, pivot)?.into_iter().map(|it| it.1));
            }
            if self.is_exhausted() || found.len() + waiting.len() > most {
                return Err(TooLarge);
            }
        }
        Ok(found)
    }

    /// If a literal says that one of some slots holds a code: those slots, and the code.
    pub fn placing(&mut self, (term, wanted): Literal) -> Option<(Vec<usize>, u64)> {
        let (terms, mut slots, mut code) = (&mut self.task.terms, Vec::new(), None);
        for (way, fails) in terms.literals_of((term, !wanted), usize::MAX) {
            let (slot, passing) = self.propagator.test(terms, way).filter(|_| !fails)?;
            let own = only(&passing)?;
            if *code.get_or_insert(own) != own {
                return None;
            }
            slots.push(slot);
        }
        Some((slots, code?))
    }

    /// The condition for each value that the pivot may have.
    fn branches(
        &mut self,
        whole: &Condition,
        pivot: Term,
    ) -> Result<Vec<(i64, Condition)>, TooLarge> {
        let (bounds, mut branches) = (self.task.terms.bounds(pivot), Vec::new());
        if bounds.spread() >= MOST_CODES {
            return Err(TooLarge);
        }
        for value in bounds.low..=bounds.high {
            self.propagator.work += 4 + whole.domains.narrowed.len() as u64;
            let chosen = self.task.terms.with(Binary::Eq, pivot, value);
            let Some(Condition { domains, mut rest }) =
                self.condition(whole.domains.clone(), vec![(chosen, true)])
            else {
                continue;
            };
            let terms = &mut self.task.terms;
            let mut known = self.propagator.within(terms, &domains);
            known.memo().insert(pivot, terms.int(value));
            rest.extend(whole.rest.iter().map(|&(it, wanted)| (known.rewrite(terms, it), wanted)));
            branches.extend(self.condition(domains, rest).map(|it| (value, it)));
            if self.propagator.work > self.most_work {
                return Err(TooLarge);
            }
        }
        Ok(branches)
    }

    /// Its stores and its cost where the condition holds, and a pivot has the value of the `choice`.
    pub(super) fn simplified(
        &mut self,
        operator: &Operator,
        condition: &Condition,
        choice: Option<(Term, i64)>,
    ) -> Operator {
        let terms = &mut self.task.terms;
        let mut known = self.propagator.within(terms, &condition.domains);
        let settled = condition.rest.iter().map(|&(it, wanted)| (it, wanted.into()));
        settled.chain(choice).for_each(|(it, value)| known.memo().insert(it, terms.int(value)));
        let mut new = operator.with_effects_rewritten(terms, &mut known);
        // A store of what is there already does nothing, unless it covers an earlier one.
        if new.stores.iter().all(|it| it.slot(terms).is_some()) {
            let mut written = HashSet::default();
            new.stores.retain(|store| {
                let slot = store.slot(terms).expect("its position is known");
                let is_own = known.support(terms, store.code) == Support::One(slot);
                let cell = terms.slot(slot);
                let is_kept = if is_own { terms.equal(cell, store.code) } else { Term::FALSE };
                !written.insert(slot) || known.rewrite(terms, is_kept) != Term::TRUE
            });
        }
        self.propagator.work += 4 + 2 * operator.stores.len() as u64;
        new
    }

    /// If a store leaves most of its slot's codes as they are, the test that it does.
    fn rare_change(&mut self, operator: &Operator, condition: &Condition) -> Option<Term> {
        let Splitter { task, propagator, .. } = self;
        let terms = &mut task.terms;
        operator.stores.iter().find_map(|store| {
            let slot = store
                .slot(terms)
                .filter(|&it| propagator.support(terms, store.code) == Support::One(it))?;
            let cell = terms.slot(slot);
            let is_kept = terms.equal(cell, store.code);
            let ((_, kept), codes) = (
                propagator.test(terms, is_kept)?,
                propagator.codes(terms, &condition.domains, slot)?,
            );
            (2 * kept.intersection_count(&codes) > codes.count_ones(..) && !codes.is_subset(&kept))
                .then_some(is_kept)
        })
    }

    /// What keeps a store from being plain.
    fn open_parts(&self, store: &Store, focus: Focus) -> impl Iterator<Item = Term> + use<> {
        let terms = &self.task.terms;
        let is_copy = focus.keeps_copies && matches!(terms.node(store.code), Node::Slot(_));
        let code = if is_copy { Term::ZERO } else { store.code };
        [store.when, store.position, code]
            .map(|it| terms.constant(it).is_none().then_some(it))
            .into_iter()
            .flatten()
    }

    fn case(&self, index: usize, condition: Condition, plain: &Operator) -> Option<Case> {
        let (terms, mut writes) = (&self.task.terms, BTreeMap::new());
        for store in &plain.stores {
            let written = match terms.node(store.code) {
                Node::Slot(slot) => Written::Copy(slot),
                _ => Written::Code(terms.bounds(store.code).low as u64),
            };
            writes.insert(store.slot(terms).expect("its position is plain"), written);
        }
        writes.retain(|&slot, written| match *written {
            Written::Copy(source) => source != slot,
            Written::Code(code) => {
                self.propagator.codes(terms, &condition.domains, slot).and_then(|it| only(&it))
                    != Some(code)
            }
        });
        let cost = terms.bounds(plain.cost.value).low.max(0) as u64;
        (!writes.is_empty()).then_some(Case { operator: index, condition, writes, cost })
    }

    /// The term whose values do most to settle the `open` ones.
    fn pivot(&mut self, open: &[Term]) -> Term {
        if let Some(position) = self.position_in(open) {
            return position;
        }
        let (terms, mut inner) = (&self.task.terms, open[0]);
        loop {
            let varying =
                Vec::from_iter(terms.operands(inner).filter(|&it| terms.constant(it).is_none()));
            inner = match (terms.node(inner), &varying[..]) {
                (Node::Select(test, ..), _) => return test,
                (node, &[only]) if node.is_plain() => only,
                _ => return open[0],
            };
        }
    }

    /// A search among the `open` terms, or else the slot that they most use as a number.
    fn position_in(&mut self, open: &[Term]) -> Option<Term> {
        let terms = &mut self.task.terms;
        // The results of a choice are mostly copied, and it is the choice that has to be settled.
        let mut waiting = Vec::from_iter(open.iter().map(|&it| (it, false)));
        let (mut seen, mut uses) = (HashSet::default(), BTreeMap::<usize, Uses>::new());
        while let Some((term, is_result)) = waiting.pop() {
            if terms.constant(term).is_some() || !seen.insert((term, is_result)) {
                continue;
            }
            self.propagator.work += 1;
            let support = self.propagator.support(terms, term);
            let slots = match support {
                Support::One(slot) => vec![slot],
                Support::Two(a, b) => vec![a, b],
                _ => Vec::new(),
            };
            slots.into_iter().for_each(|slot| uses.entry(slot).or_default().terms += 1);
            match terms.node(term) {
                Node::Find(..) => return Some(term),
                _ if let (Support::One(slot), true) = (support, terms.is_boolean(term)) => {
                    uses.entry(slot).or_default().tests += 1
                }
                Node::Slot(slot) => uses.entry(slot).or_default().is_number |= !is_result,
                Node::Select(test, yes, no) => {
                    waiting.extend([(test, false), (yes, true), (no, true)])
                }
                Node::Loop(_) => {}
                _ => waiting.extend(terms.operands(term).map(|it| (it, false))),
            }
        }
        let is_position = |(slot, uses): &(usize, Uses)| {
            let codes = self
                .propagator
                .codes(terms, &Domains::default(), *slot)
                .map_or(0, |it| it.count_ones(..));
            codes > 2
                && (uses.is_number || uses.tests >= CODES_PER_TEST.max(codes / CODES_PER_TEST))
        };
        let (slot, _) = uses.into_iter().rev().filter(is_position).max_by_key(|it| it.1.terms)?;
        Some(terms.slot(slot))
    }

    /// Whether a position is read by more than tests of it alone.
    fn is_compared(&mut self, position: Term, open: &[Term]) -> bool {
        let terms: &Terms = &self.task.terms;
        let is_test = |it: Term| terms.is_boolean(it) && terms.sole_slot(it).is_some();
        terms.cone(open.iter().copied(), is_test).contains(&position)
    }

    fn first_test(&mut self, term: Term) -> Option<Term> {
        let terms = &mut self.task.terms;
        let parts = terms.cone([term], |_| false);
        self.propagator.work += parts.len() as u64;
        parts.into_iter().find(|&it| self.propagator.test(terms, it).is_some())
    }
}
