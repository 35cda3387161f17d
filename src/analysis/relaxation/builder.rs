//! Turns a task's operators and terms into the facts and actions of its relaxation.

use std::collections::BTreeMap;
use std::rc::Rc;

use fixedbitset::FixedBitSet;
use foldhash::HashMap;

use super::{ALWAYS, FREE, Fact, Label, Lists, NEVER, Relaxation};
use crate::search::stop::Stop;
use crate::task::cases::{Condition, Focus, Splitter, Written};
use crate::task::domains::{Domains, Support};
use crate::task::operations::{Binary, Unary};
use crate::task::term::{Node, Term};
use crate::task::unpacked::Unpacked;
use crate::task::{Literal, TooLarge};

/// Beyond this, a term counts as having any value.
const MOST_ACTIONS_FOR_TERMS: usize = 60_000;
const MOST_ACTIONS: usize = 200_000;
const MOST_CASES: usize = 12_000;
const MOST_ALTERNATIVES: usize = 512;
/// Pairs of values that are gone through for one operation.
const MOST_PAIRS: usize = 1024;
const FEW_CODES: usize = 6;

struct Action {
    needs: Vec<Fact>,
    makes: Vec<Fact>,
    label: u32,
}

/// Each value that a term may have, with the fact that it does.
type Values = Rc<[(i64, Fact)]>;

struct Builder<'a> {
    splitter: Splitter<'a>,
    fact_count: Fact,
    firsts: BTreeMap<usize, Fact>,
    actions: Vec<Action>,
    labels: Vec<Label>,
    disjunctions: HashMap<Vec<Vec<Fact>>, Fact>,
    truths: HashMap<Literal, Fact>,
    /// For a slot, the facts that it has one of so many lowest codes, and highest.
    others: HashMap<usize, [Vec<Fact>; 2]>,
    values: HashMap<Term, Option<Values>>,
    /// The fact that a code is stored at a computed position in a variable.
    deliveries: HashMap<(usize, Term, i64), Fact>,
}

impl Relaxation {
    pub fn of(
        Unpacked { mut task, sources }: Unpacked,
        most_work: u64,
        stop: &Stop,
    ) -> Result<Relaxation, TooLarge> {
        let operators = task.operators.len();
        let mut builder = Builder {
            splitter: Splitter::new(&mut task, most_work, stop),
            fact_count: NEVER + 1,
            firsts: BTreeMap::new(),
            actions: Vec::new(),
            labels: vec![Label { cost: 0, operator: usize::MAX }],
            disjunctions: HashMap::default(),
            truths: HashMap::default(),
            others: HashMap::default(),
            values: HashMap::default(),
            deliveries: HashMap::default(),
        };
        let alternatives = builder.splitter.alternatives(MOST_ALTERNATIVES);
        let ways = alternatives.iter().map(|it| builder.facts_of(it)).collect();
        let goal = builder.any_of(ways);
        let mut wants_more_work = false;
        for operator in 0..operators {
            // Each gets its share of what is left, so that one that is too large spoils no other.
            let (done, left) = (builder.splitter.propagator.work, (operators - operator) as u64);
            builder.splitter.most_work = done + 2 * most_work.saturating_sub(done) / (left + 1);
            builder.add_operator(operator, (MOST_CASES / operators).max(16));
            wants_more_work |= builder.splitter.is_exhausted();
            if builder.actions.len() > MOST_ACTIONS || stop.check().is_err() {
                return Err(TooLarge);
            }
        }
        let Builder { firsts, actions, labels, fact_count, .. } = builder;
        let (actions, facts) = (relevant(actions, goal, fact_count), fact_count as usize);
        let needs = Lists::new(actions.iter().map(|it| it.needs.iter().copied()));
        let makes = Lists::new(actions.iter().map(|it| it.makes.iter().copied()));
        Ok(Relaxation {
            slots: firsts.into_iter().map(|(slot, first)| (sources[slot], first)).collect(),
            label_of: actions.iter().map(|it| it.label).collect(),
            labelled: Lists::new(actions.iter().map(|it| [it.label])).inverse(labels.len()),
            needed_by: needs.inverse(facts),
            made_by: makes.inverse(facts),
            goal,
            wants_more_work,
            labels,
            needs,
            makes,
        })
    }
}

/// The actions that may bring the goal nearer, each with only those of its facts that do.
fn relevant(mut actions: Vec<Action>, goal: Fact, fact_count: Fact) -> Vec<Action> {
    let made_by =
        Lists::new(actions.iter().map(|it| it.makes.iter().copied())).inverse(fact_count as usize);
    let (mut is_wanted, mut waiting) =
        (FixedBitSet::with_capacity(fact_count as usize), vec![goal]);
    while let Some(fact) = waiting.pop() {
        if !is_wanted.put(fact as usize) {
            waiting.extend(made_by.of(fact).iter().flat_map(|&it| &actions[it as usize].needs));
        }
    }
    actions.iter_mut().for_each(|it| it.makes.retain(|&fact| is_wanted[fact as usize]));
    actions.retain(|it| !it.makes.is_empty());
    actions
}

/// `None` if they cannot all hold.
fn conjunction(mut facts: Vec<Fact>) -> Option<Vec<Fact>> {
    facts.sort_unstable();
    facts.dedup();
    facts.retain(|&it| it != ALWAYS);
    (facts.first() != Some(&NEVER)).then_some(facts)
}

/// Operators.
impl Builder<'_> {
    fn add_operator(&mut self, index: usize, most_cases: usize) {
        let Ok(cases) =
            self.splitter.cases(index, Focus { variables: None, keeps_copies: false, most_cases })
        else {
            return self.add_whole(index);
        };
        for case in cases {
            let made = case.writes.iter().filter_map(|(&slot, written)| match *written {
                Written::Code(code) => Some(self.first_of(slot)? + code as Fact),
                Written::Copy(_) => unreachable!("no copies were to be kept"),
            });
            let (makes, needs) = (made.collect(), self.facts_of(&case.condition));
            let label = self.add_label(index, case.cost);
            self.add_action(needs, makes, label);
        }
    }

    fn add_whole(&mut self, index: usize) {
        let operator = self.splitter.task.operators[index].clone();
        let cost = self.splitter.task.terms.bounds(operator.cost.value).low.max(0) as u64;
        let (applies, label) =
            (self.holds((operator.guard.value, true)), self.add_label(index, cost));
        for store in operator.stores {
            let extent = self.splitter.task.terms.extents[store.variable];
            if self
                .splitter
                .propagator
                .codes(&self.splitter.task.terms, &Domains::default(), extent.first_slot)
                .is_none()
            {
                continue;
            }
            let happens = self.holds((store.when, true));
            for &(code, has_it) in self.values_below(store.code, extent.code_count).iter() {
                let delivered = self.delivery(store.variable, store.position, code);
                self.add_action(vec![applies, happens, has_it], vec![delivered], label);
            }
        }
    }

    /// Operators that store at the same position share the work of saying where that is.
    fn delivery(&mut self, variable: usize, position: Term, code: i64) -> Fact {
        let extent = self.splitter.task.terms.extents[variable];
        let at = |this: &mut Self, place: i64| {
            this.first_of(extent.first_slot + place as usize).map(|first| first + code as Fact)
        };
        if let Some(place) = self.splitter.task.terms.constant(position) {
            return at(self, place).unwrap_or(ALWAYS);
        } else if let Some(&known) = self.deliveries.get(&(variable, position, code)) {
            return known;
        }
        let delivered = self.new_facts(1);
        for &(place, is_there) in self.values_below(position, extent.len as u64).iter() {
            let made = Vec::from_iter(at(self, place));
            self.add_action(vec![delivered, is_there], made, FREE);
        }
        self.deliveries.insert((variable, position, code), delivered);
        delivered
    }

    fn add_label(&mut self, index: usize, cost: u64) -> u32 {
        self.labels.push(Label { cost, operator: self.splitter.task.operators[index].id });
        self.labels.len() as u32 - 1
    }

    fn add_action(&mut self, needs: Vec<Fact>, mut makes: Vec<Fact>, label: u32) {
        let Some(mut needs) = conjunction(needs) else { return };
        makes.retain(|it| *it != ALWAYS && !needs.contains(it));
        if needs.is_empty() {
            needs.push(ALWAYS);
        }
        self.actions.push(Action { needs, makes, label });
    }
}

/// Facts.
impl Builder<'_> {
    fn new_facts(&mut self, count: usize) -> Fact {
        self.fact_count += count as Fact;
        self.fact_count - count as Fact
    }

    /// The fact for a slot's code 0, unless it is frozen or has too many codes.
    fn first_of(&mut self, slot: usize) -> Option<Fact> {
        if let Some(&known) = self.firsts.get(&slot) {
            return Some(known);
        }
        let Splitter { task, propagator, .. } = &self.splitter;
        let codes = propagator
            .codes(&task.terms, &Domains::default(), slot)
            .filter(|_| !task.is_frozen[slot])?;
        let first = self.new_facts(codes.len());
        self.firsts.insert(slot, first);
        Some(first)
    }

    fn has_one_of(&mut self, slot: usize, codes: impl IntoIterator<Item = usize>) -> Fact {
        let task = &self.splitter.task;
        if task.is_frozen[slot] {
            return if codes.into_iter().any(|it| it as u64 == task.start[slot]) {
                ALWAYS
            } else {
                NEVER
            };
        }
        let Some(first) = self.first_of(slot) else { return ALWAYS };
        self.any_of(codes.into_iter().map(|code| vec![first + code as Fact]).collect())
    }

    /// The fact that all of one of these lists hold.
    fn any_of(&mut self, ways: Vec<Vec<Fact>>) -> Fact {
        let mut ways = Vec::from_iter(ways.into_iter().filter_map(conjunction));
        ways.sort_unstable();
        ways.dedup();
        match &ways[..] {
            [] => return NEVER,
            [first, ..] if first.is_empty() => return ALWAYS,
            [only] if only.len() == 1 => return only[0],
            _ if let Some(&known) = self.disjunctions.get(&ways) => return known,
            _ => {}
        }
        let fact = self.new_facts(1);
        ways.iter().for_each(|way| self.add_action(way.clone(), vec![fact], FREE));
        self.disjunctions.insert(ways, fact);
        fact
    }

    /// That a slot has some other code. These share their work: it is one below, or one above.
    fn has_other(&mut self, slot: usize, all: &FixedBitSet, code: usize) -> Fact {
        if !self.others.contains_key(&slot) {
            let (mut below, mut above) = (vec![NEVER], vec![NEVER]);
            for (low, high) in (0..all.len()).zip((0..all.len()).rev()) {
                for (chain, code) in [(&mut below, low), (&mut above, high)] {
                    let (so_far, this) =
                        (chain[low], self.has_one_of(slot, all.contains(code).then_some(code)));
                    chain.push(self.any_of(vec![vec![so_far], vec![this]]));
                }
            }
            self.others.insert(slot, [below, above]);
        }
        let [below, above] = &self.others[&slot];
        self.any_of(vec![vec![below[code]], vec![above[all.len() - 1 - code]]])
    }

    fn facts_of(&mut self, Condition { domains, rest }: &Condition) -> Vec<Fact> {
        // A code that is ruled out in many slots, as by `x not in list`, is one fact that many cases share.
        let (mut facts, mut absences) = (Vec::new(), BTreeMap::<_, Vec<Fact>>::new());
        for (&slot, codes) in &domains.narrowed {
            let Splitter { task, propagator, .. } = &self.splitter;
            let (variable, all) = (
                task.terms.owner(slot),
                propagator.codes(&task.terms, &Domains::default(), slot).unwrap_or_default(),
            );
            if all.count_ones(..) > FEW_CODES && all.difference_count(codes) <= 2 {
                all.difference(codes).for_each(|code| {
                    absences
                        .entry((variable, code))
                        .or_default()
                        .push(self.has_other(slot, &all, code))
                });
            } else {
                facts.push(self.has_one_of(slot, codes.ones()));
            }
        }
        facts.extend(absences.into_values().map(|all| self.any_of(vec![all])));
        facts.extend(rest.iter().map(|&it| self.holds(it)));
        facts
    }

    fn holds(&mut self, literal: Literal) -> Fact {
        if let Some(&known) = self.truths.get(&literal) {
            return known;
        }
        let fact = self.work_out(literal).unwrap_or(ALWAYS);
        self.truths.insert(literal, fact);
        fact
    }

    fn work_out(&mut self, (term, wanted): Literal) -> Option<Fact> {
        let Splitter { task, propagator, .. } = &mut self.splitter;
        if let Some((slot, passing)) = propagator.test(&mut task.terms, term) {
            let all = propagator.codes(&task.terms, &Domains::default(), slot)?;
            return Some(self.has_one_of(slot, all.ones().filter(|&it| passing[it] == wanted)));
        }
        let ways = match task.terms.node(term) {
            Node::Int(value) => return Some(if (value != 0) == wanted { ALWAYS } else { NEVER }),
            Node::Unary(Unary::Not, inner) => return Some(self.holds((inner, !wanted))),
            _ if self.actions.len() > MOST_ACTIONS_FOR_TERMS => return None,
            Node::Select(test, yes, no) => {
                let [if_so, if_not] = [yes, no].map(|it| self.holds((it, wanted)));
                // Where one result will surely do, the other need not wait for the test to fail.
                let passes = if if_not == ALWAYS || if_so == NEVER {
                    ALWAYS
                } else {
                    self.holds((test, true))
                };
                let fails = if if_so == ALWAYS || if_not == NEVER {
                    ALWAYS
                } else {
                    self.holds((test, false))
                };
                vec![vec![passes, if_so], vec![fails, if_not]]
            }
            Node::Binary(Binary::Eq, a, b) if wanted => {
                let (a, b) = (self.values(a)?, self.values(b)?);
                let both = |&(value, fact): &(i64, Fact)| {
                    Some(vec![fact, b[b.binary_search_by_key(&value, |it| it.0).ok()?].1])
                };
                a.iter().filter_map(both).collect()
            }
            _ => self.ways(term)?.remove(&wanted.into()).unwrap_or_default(),
        };
        Some(self.any_of(ways))
    }

    /// The same as its values, for a term that is known to be below a count.
    fn values_below(&mut self, term: Term, count: u64) -> Values {
        let known =
            self.values(term).filter(|all| all.iter().all(|it| (0..count as i64).contains(&it.0)));
        known.unwrap_or_else(|| (0..count as i64).map(|value| (value, ALWAYS)).collect())
    }

    /// In rising order. `None` if it may have any.
    fn values(&mut self, term: Term) -> Option<Values> {
        if let Some(known) = self.values.get(&term) {
            return known.clone();
        }
        let terms = &self.splitter.task.terms;
        let values = match terms.constant(term) {
            Some(value) => Some(vec![(value, ALWAYS)]),
            None if terms.is_boolean(term) => {
                Some(vec![(0, self.holds((term, false))), (1, self.holds((term, true)))])
            }
            None => self.ways(term).map(|all| {
                all.into_iter().map(|(value, ways)| (value, self.any_of(ways))).collect()
            }),
        };
        let values = values.map(|all: Vec<_>| all.into_iter().filter(|it| it.1 != NEVER).collect());
        self.values.insert(term, values.clone());
        values
    }

    /// For each value of a term, the lists of facts that give it.
    fn ways(&mut self, term: Term) -> Option<BTreeMap<i64, Vec<Vec<Fact>>>> {
        let mut ways = BTreeMap::<i64, Vec<Vec<Fact>>>::new();
        let mut add =
            |value: i64, facts: &[Fact]| ways.entry(value).or_default().push(facts.to_vec());
        let Splitter { task, propagator, .. } = &mut self.splitter;
        match task.terms.node(term) {
            _ if self.actions.len() > MOST_ACTIONS_FOR_TERMS => return None,
            _ if let Support::One(slot) = propagator.support(&task.terms, term) => {
                let codes = propagator.codes(&task.terms, &Domains::default(), slot)?;
                let values = task.terms.by_code(term, slot);
                codes.ones().for_each(|code| add(values[code], &[self.has_one_of(slot, [code])]));
            }
            Node::Lookup(table, index) => {
                let table = task.terms.table(table).clone();
                let indices = self
                    .values(index)
                    .filter(|all| all.iter().all(|it| (0..table.len() as i64).contains(&it.0)))?;
                indices.iter().for_each(|&(index, fact)| add(table.get(index), &[fact]));
            }
            Node::Unary(op, a) => {
                self.values(a)?.iter().for_each(|&(a, fact)| add(op.apply(a), &[fact]))
            }
            Node::Binary(op, a, b) => {
                let (a, b) = Some((self.values(a)?, self.values(b)?))
                    .filter(|it| it.0.len() * it.1.len() <= MOST_PAIRS)?;
                for &(a, has_a) in a.iter() {
                    b.iter().for_each(|&(b, has_b)| add(op.apply(a, b), &[has_a, has_b]));
                }
            }
            Node::Select(test, yes, no) => {
                for (result, passes) in [(yes, true), (no, false)] {
                    let (values, is_chosen) = (self.values(result)?, self.holds((test, passes)));
                    values.iter().for_each(|&(value, fact)| add(value, &[is_chosen, fact]));
                }
            }
            Node::SlotAt(variable, position) => {
                let extent = task.terms.extents[variable];
                for &(place, is_there) in self.values_below(position, extent.len as u64).iter() {
                    let cell = self.splitter.task.terms.slot(extent.first_slot + place as usize);
                    self.values(cell)?
                        .iter()
                        .for_each(|&(code, fact)| add(code, &[is_there, fact]));
                }
            }
            Node::Find(variable, code) => {
                let slots = task.variables[variable].slots();
                add(slots.len() as i64, &[]);
                (0..).zip(slots).for_each(|(place, slot)| {
                    add(place, &[self.has_one_of(slot, [code as usize])])
                });
            }
            _ => return None,
        }
        Some(ways)
    }
}
