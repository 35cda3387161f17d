//! The routines of a task, as steps over terms that are ready to emit.

use std::sync::Arc;

use foldhash::HashMap;

use super::filter::{self, Filters};
use super::incremental;
use super::listed::{self, Listed};
use super::lower::Lowering;
use super::routine::ONLY_IF_FORBIDDEN;
use super::running_sums::RunningSums;
use super::step::Step;
use super::tabulate::Tabulator;
use crate::search::space::{FORBIDDEN, NOT_ESTIMATED};
use crate::task::layout::Layout;
use crate::task::operations::{Binary, Unary};
use crate::task::term::{Node, Term, Terms};
use crate::task::{
    Fallible, Literal, Operator, PATTERNS, Repeat, Rewriter, Store, Substitution, Task,
};

/// A term with few values, and the one value at which an operator can apply.
pub type Case = (Term, i64);

pub struct Plan {
    /// In the order of their [numbers](super::routine).
    pub routines: Vec<Vec<Step>>,
    /// For each operator.
    pub cases: Vec<Option<Case>>,
    /// What must be brought up to date before any routine runs, but the goal's.
    pub running_sums: Option<RunningSums>,
}

impl Plan {
    /// The tables of listed operators. Their steps are never inside others.
    #[cfg_attr(target_family = "wasm", expect(dead_code, reason = "it is for machine code"))]
    pub fn listed(&self) -> Vec<Arc<Listed>> {
        let steps = self.routines.iter().flatten();
        steps
            .filter_map(|it| if let Step::KeepListed(it) = it { Some(it.clone()) } else { None })
            .collect()
    }
}

/// A few operators are better tried one by one, and so are those that would leave a table mostly empty.
fn is_worth_a_switch(terms: &Terms, pivot: Term, count: usize) -> bool {
    count >= 6 && terms.bounds(pivot).spread() <= 64 * count as u64
}

/// If it `is_depth_first`, every operator gets steps of its own, which a search can descend from.
pub fn plan(task: &mut Task, layout: &Layout, estimate: Fallible, is_depth_first: bool) -> Plan {
    let (sums, estimates) = incremental::estimates(task, estimate);
    let literals = |it: &Operator| task.terms.literals(it.guard.value, usize::MAX);
    let mut guards: Vec<_> = task.operators.iter().map(literals).collect();
    let cases = cases(task, &guards);
    let Task { terms, operators, goal, avoid, reactions, .. } = task;
    let operators = &operators[..operators.partition_point(|it| it.stage != PATTERNS)];
    let last_stage = operators
        .last()
        .map_or(0, |last| last.stage)
        .max(reactions.as_ref().map_or(0, |it| it.last_stage()));
    let is_estimated_afresh = estimates.first() == Some(&terms.int(NOT_ESTIMATED as i64));
    let afresh = [*avoid].into_iter().chain(is_estimated_afresh.then_some(estimate));
    let often = operators
        .iter()
        .flat_map(Operator::terms)
        .chain(afresh.flat_map(|it| [it.value, it.fault]));
    // A depth-first search goes from state to state within the generated code.
    let (running_sums, totals) = (!is_depth_first)
        .then(|| RunningSums::new(terms, layout, operators, &Vec::from_iter(often)))
        .flatten()
        .unzip();
    let mut planner = Planner {
        totals: None,
        terms,
        operators,
        estimates,
        layout,
        is_depth_first,
        tabulator: Tabulator::default(),
        lowering: Lowering::new(layout),
        filters: Filters::default(),
    };

    let is_goal = vec![
        planner.bail(goal.fault),
        planner.return_if(goal.value, Term::TRUE),
        Step::Return(Term::FALSE),
    ];
    // Only now, so that the goal is tested without them.
    planner.totals = totals;
    let forbidden = planner.terms.int(FORBIDDEN as i64);
    let is_enough = match *avoid == Fallible::safe(Term::FALSE) {
        true => Term::FALSE,
        false => {
            let asked = planner.terms.intern(Node::Estimate);
            planner.terms.with(Binary::Eq, asked, ONLY_IF_FORBIDDEN as i64)
        }
    };
    let estimate = vec![
        planner.bail(avoid.fault),
        planner.return_if(avoid.value, forbidden),
        planner.return_if(is_enough, Term::ZERO),
        planner.bail(estimate.fault),
        Step::Return(planner.lower(estimate.value)),
    ];
    let mut stages = vec![Vec::new(); 1 + last_stage];
    stages[0].extend(sums.into_iter().map(|sum| Step::Compute(planner.lower(sum))));

    // Successors come in the order of the file, so only neighbours can share a switch.
    let indices: Vec<_> = (0..operators.len()).collect();
    let pivot = |index: usize| cases[index].map(|(pivot, _)| pivot);
    let mut switches = vec![None; indices.len()];
    let same_stage = |a: usize, b: usize| operators[a].stage == operators[b].stage;
    for run in indices.chunk_by(|&a, &b| pivot(a) == pivot(b) && same_stage(a, b)) {
        let worthy = pivot(run[0]).filter(|&it| is_worth_a_switch(planner.terms, it, run.len()));
        run.iter().for_each(|&index| switches[index] = worthy);
    }
    for run in indices.chunk_by(|&a, &b| switches[a] == switches[b] && same_stage(a, b)) {
        let (first, steps) = (run[0], &mut stages[operators[run[0]].stage]);
        let guards = &mut guards[first..][..run.len()];
        match switches[first] {
            Some(pivot) => steps.push(planner.switch(pivot, first, guards, &cases)),
            None => {
                for (nth, guards) in guards.chunks_mut(listed::MOST_OPERATORS).enumerate() {
                    steps.extend(planner.in_turn(first + nth * listed::MOST_OPERATORS, guards));
                }
            }
        }
    }
    Plan { routines: [is_goal, estimate].into_iter().chain(stages).collect(), cases, running_sums }
}

fn cases(task: &mut Task, guards: &[Vec<Literal>]) -> Vec<Option<Case>> {
    const MOST_ARMS: u64 = 1 << 15;
    let lone_pieces = task.lone_pieces();
    let terms = &mut task.terms;
    let options =
        task.operators.iter().zip(guards).map(|(candidate, guard)| match candidate.case {
            Some(case) => vec![case],
            None if candidate.guard.fault != Term::FALSE || candidate.repeat.is_some() => {
                Vec::new()
            }
            None => guard
                .iter()
                .filter_map(|&literal| {
                    let (slot, code) = terms.pinned_by(literal)?;
                    let (variable, extent) = (terms.owner(slot), terms.extents[terms.owner(slot)]);
                    let case = match lone_pieces.contains(&(variable, code)) {
                        true => (
                            terms.intern(Node::Find(variable, code)),
                            (slot - extent.first_slot) as i64,
                        ),
                        _ if extent.len == 1 => (terms.slot(slot), code as i64),
                        _ => return None,
                    };
                    Some(case).filter(|(pivot, _)| terms.bounds(*pivot).spread() < MOST_ARMS)
                })
                .collect(),
        });
    let options: Vec<Vec<_>> = options.collect();
    let mut votes = HashMap::<Term, u64>::default();
    options
        .iter()
        .flatten()
        .for_each(|(pivot, _)| *votes.entry(*pivot).or_default() += terms.bounds(*pivot).spread());
    options
        .iter()
        .map(|cases| cases.iter().copied().max_by_key(|(pivot, _)| (votes[pivot], *pivot)))
        .collect()
}

struct Planner<'a> {
    terms: &'a mut Terms,
    operators: &'a [Operator],
    /// For each operator, its successor's.
    estimates: Vec<Term>,
    layout: &'a Layout,
    is_depth_first: bool,
    /// Of the running sums.
    totals: Option<Substitution>,
    tabulator: Tabulator,
    lowering: Lowering<'a>,
    filters: Filters,
}

impl Planner<'_> {
    fn lower(&mut self, term: Term) -> Term {
        if self.terms.constant(term).is_some() {
            return term;
        }
        let term = self.totals.as_mut().map_or(term, |it| it.rewrite(self.terms, term));
        let tabulated = self.tabulator.rewrite(self.terms, term);
        self.lowering.rewrite(self.terms, tabulated)
    }

    fn bail(&mut self, fault: Term) -> Step {
        Step::Bail(self.lower(fault))
    }

    fn return_if(&mut self, condition: Term, result: Term) -> Step {
        let mut steps = self.require(&self.terms.literals(condition, usize::MAX));
        steps.push(Step::Return(result));
        Step::Block(steps)
    }

    /// Tests a condition part by part, so that the first to fail skips the rest.
    fn require(&mut self, literals: &[Literal]) -> Vec<Step> {
        let pins: Vec<_> = literals.iter().filter_map(|&it| self.terms.pinned_by(it)).collect();
        let tests = self.lowering.pin_tests(self.terms, &pins);
        let mut steps: Vec<_> = tests.into_iter().map(|test| Step::Require(test, true)).collect();

        // Neighbouring parts that read one slot are left together, to become one look-up.
        let mut others = literals.to_vec();
        others.retain(|&literal| self.terms.pinned_by(literal).is_none());
        let sources: Vec<_> =
            others.iter().map(|&(term, _)| self.tabulator.small_source(self.terms, term)).collect();
        let others: Vec<_> = others.into_iter().zip(sources).collect();
        for run in others.chunk_by(|a, b| a.1.is_some() && a.1 == b.1) {
            let test = run.iter().fold(Term::TRUE, |all, &((term, wanted), _)| {
                let holds = if wanted { term } else { self.terms.not(term) };
                self.terms.and(all, holds)
            });
            let test = self.lower(test);
            steps.push(match self.terms.node(test) {
                Node::Unary(Unary::Not, opposite) => Step::Require(opposite, false),
                _ => Step::Require(test, true),
            });
        }
        steps
    }

    /// Jumps to the operators for the `pivot`'s value. The `guards` are those from the `first` on.
    fn switch(
        &mut self,
        pivot: Term,
        first: usize,
        guards: &mut [Vec<Literal>],
        cases: &[Option<Case>],
    ) -> Step {
        let mut arms = vec![Vec::new(); self.terms.bounds(pivot).high as usize + 1];
        for (index, guard) in (first..).zip(guards) {
            let value = cases[index].map_or(0, |(_, value)| value);
            if let known @ Some(_) = self.terms.pinned_by_case(pivot, value) {
                guard.retain(|&literal| self.terms.pinned_by(literal) != known);
            }
            arms[value as usize].push(self.operator(index, None, guard));
        }
        Step::Switch(self.lower(pivot), arms)
    }

    /// The operators from the `first` on: listed if they can be, and otherwise one by one.
    fn in_turn(&mut self, first: usize, guards: &mut [Vec<Literal>]) -> Vec<Step> {
        let these = (&self.operators[first..][..guards.len()], &*guards, &self.estimates[first..]);
        if !self.is_depth_first
            && let Some(listed) = listed::list(self.terms, self.layout, &mut self.filters, these)
        {
            return vec![Step::KeepListed(Arc::new(listed))];
        }
        let firsts = (first..).step_by(filter::MOST_OPERATORS);
        let chunks = firsts.zip(guards.chunks_mut(filter::MOST_OPERATORS));
        chunks.flat_map(|(first, guards)| self.one_by_one(first, guards)).collect()
    }

    /// Tries each operator from the `first` on, or those that a filter lets through.
    fn one_by_one(&mut self, first: usize, guards: &mut [Vec<Literal>]) -> Vec<Step> {
        let operators = &self.operators[first..][..guards.len()];
        let may_filter = operators.iter().all(|it| it.guard.fault == Term::FALSE);
        let tables = may_filter.then(|| self.filters.tables(self.terms, guards)).flatten();
        let set = tables.map(|tables| self.let_through(tables));
        let each = (first..).zip(operators).zip(&*guards);
        let steps: Vec<_> =
            each.map(|((index, it), guard)| self.operator(index, it.case, guard)).collect();
        let Some(set) = set else { return steps };
        let arms = steps.into_iter().map(|step| match step {
            Step::Block(steps) => steps,
            other => vec![other],
        });
        vec![Step::EachBit(set, arms.collect())]
    }

    /// The operators that are in the set for each slot's code.
    fn let_through(&mut self, tables: filter::Tables) -> Term {
        tables.into_iter().fold(self.terms.int(-1), |left, (slot, sets)| {
            let (table, slot) = (self.terms.add_table(&sets), self.terms.slot(slot));
            let code = self.lower(slot);
            let set = self.terms.lookup(table, code);
            self.terms.binary(Binary::And, left, set)
        })
    }

    /// The `case` and the `guard` are what is still to be tested.
    fn operator(&mut self, index: usize, case: Option<Case>, guard: &[Literal]) -> Step {
        let (candidate, mut steps) = (&self.operators[index], Vec::with_capacity(8));
        if let Some((pivot, value)) = case {
            let applies = self.terms.with(Binary::Eq, pivot, value);
            steps.extend(self.require(&self.terms.literals(applies, usize::MAX)));
        }
        steps.push(self.bail(candidate.guard.fault));
        steps.extend(self.require(guard));
        steps.push(self.bail(candidate.store_fault));

        let stores = candidate.stores.iter().map(|&Store { variable, position, when, code }| {
            let [position, when, code] = [position, when, code].map(|term| self.lower(term));
            Store { variable, position, when, code }
        });
        let stores: Vec<_> = stores.collect();
        let (words, patches) = self.lowering.new_words(self.terms, &stores);
        steps.extend([
            Step::Build { words, patches, may_idle: candidate.may_idle },
            self.bail(candidate.cost.fault),
        ]);

        let counter = candidate.repeat.map_or(Term::ZERO, |repeat| repeat.counter);
        let operator = self.terms.with(Binary::Add, counter, candidate.id as i64);
        let [operator, cost, estimate] =
            [operator, candidate.cost.value, self.estimates[index]].map(|term| self.lower(term));
        steps.push(Step::Keep { index, operator, cost, estimate });
        match candidate.repeat {
            Some(repeat) => {
                Step::Repeat(Repeat { counter: self.lower(repeat.counter), ..repeat }, steps)
            }
            None => Step::Block(steps),
        }
    }
}
