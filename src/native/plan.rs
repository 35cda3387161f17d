//! The three routines of a puzzle, as steps over terms that are ready to emit.

use std::collections::BTreeMap;

use foldhash::HashMap;

use super::lower::{Lowering, Patch};
use super::tabulate::Tabulator;
use super::{dive, incremental};
use crate::search::space::{FORBIDDEN, NOT_ESTIMATED};
use crate::task::Rewriter;
use crate::task::ground::{Fallible, Ground, Move, Repeat, Store};
use crate::task::layout::Layout;
use crate::task::operations::Unary;
use crate::task::term::{Node, Term, Terms};

#[derive(Debug, Clone)]
pub enum Step {
    /// Skips the rest of the enclosing list of steps unless the term has this value.
    Require(Term, bool),
    /// If the term is true, hands the state over to the plain evaluator.
    Bail(Term),
    /// Has a term ready for all the steps after it, even in the arms of a switch.
    Compute(Term),
    Block(Vec<Step>),
    /// Runs the list with the term's value as its index, if there is one.
    Switch(Term, Vec<Vec<Step>>),
    Repeat(Repeat, Vec<Step>),
    /// Writes a successor's state, and requires it to differ from this one.
    Build(BTreeMap<usize, Term>, Vec<Patch>),
    /// Completes the successor.
    Keep {
        /// The index of the move.
        number: usize,
        cost: Term,
        estimate: Term,
    },
    Return(Term),
    /// In a dive: the state is a goal.
    Found,
    /// In a dive: counts an expansion.
    Count,
    /// In a dive: searches below the successor, with the routine of this index.
    Descend {
        cost: Term,
        estimate: Option<Term>,
        into: usize,
    },
}

pub struct Plan {
    pub is_goal: Vec<Step>,
    pub estimate: Vec<Step>,
    pub expand: Vec<Step>,
    /// Each gives a successor's normal form, unless that is the successor itself.
    pub stages: Vec<Vec<Step>>,
    /// The routines of a dive, which starts in the first, and the least that a move costs.
    pub dive: Option<(Vec<Vec<Step>>, u64)>,
}

/// A few moves are better tried one by one, and so are moves that would leave a table mostly empty.
fn is_worth_a_switch(terms: &Terms, pivot: Term, moves: usize) -> bool {
    moves >= 6 && terms.bounds(pivot).spread() <= 64 * moves as u64
}

pub fn plan(ground: &mut Ground, layout: &Layout, estimate: Fallible, dives: bool) -> Plan {
    let normalises = ground.moves.iter().any(|it| it.stage > 0);
    let updates = (!normalises).then(|| incremental::updates(ground, estimate)).flatten();
    let cases = cases(ground);
    let Ground { terms, moves, goal, avoid, .. } = ground;
    let mut planner =
        Planner { terms, tabulator: Tabulator::default(), lowering: Lowering::new(layout) };

    let mut at_goal = planner.require(goal.value, None);
    at_goal.push(Step::Return(Term::TRUE));
    let is_goal = vec![planner.bail(goal.fault), Step::Block(at_goal), Step::Return(Term::FALSE)];

    let mut if_avoided = planner.require(avoid.value, None);
    if_avoided.push(Step::Return(planner.terms.int(FORBIDDEN as i64)));
    let estimate = vec![
        planner.bail(avoid.fault),
        Step::Block(if_avoided),
        planner.bail(estimate.fault),
        Step::Return(planner.lower(estimate.value)),
    ];

    // Successors come in the order of the file, so only neighbours can share a switch.
    let sums = updates.iter().flat_map(|it| &it.sums);
    let mut stages = vec![Vec::new(); 1 + moves.last().map_or(0, |last| last.stage)];
    stages[0].extend(sums.map(|&sum| Step::Compute(planner.lower(sum))));
    let numbers: Vec<_> = (0..moves.len()).collect();
    let pivot = |number: usize| cases[number].map(|(pivot, _)| pivot);
    for run in numbers.chunk_by(|&a, &b| pivot(a) == pivot(b) && moves[a].stage == moves[b].stage) {
        let expand = &mut stages[moves[run[0]].stage];
        let estimate = |number: usize| updates.as_ref().map(|it| it.estimates[number]);
        let Some(pivot) =
            pivot(run[0]).filter(|&pivot| is_worth_a_switch(planner.terms, pivot, run.len()))
        else {
            expand.extend(
                run.iter().map(|&number| {
                    planner.one_move((number, &moves[number]), None, estimate(number))
                }),
            );
            continue;
        };
        let mut arms = vec![Vec::new(); planner.terms.bounds(pivot).high as usize + 1];
        for (&number, case) in run.iter().map(|number| (number, cases[*number])) {
            let arm = case.map_or(0, |(_, value)| value as usize);
            arms[arm].push(planner.one_move((number, &moves[number]), case, estimate(number)));
        }
        expand.push(Step::Switch(planner.lower(pivot), arms));
    }
    let expand = stages.remove(0);
    let dive =
        (dives && !normalises).then(|| dive::plan(ground, &cases, &is_goal, &expand)).flatten();
    Plan { is_goal, estimate, expand, stages, dive }
}

/// For each move, a term with few values and the one value at which the move can apply.
fn cases(ground: &mut Ground) -> Vec<Option<(Term, i64)>> {
    const MOST_ARMS: u64 = 1 << 15;
    // A code that occurs once, as a blank often does, is at one position in every state.
    let mut occurrences = ground.piece_counts();
    occurrences.retain(|&(variable, _), _| {
        let extent = ground.terms.extents[variable];
        !ground.is_frozen[extent.first_slot..][..extent.len].contains(&true)
    });
    let terms = &mut ground.terms;
    let options = ground.moves.iter().map(|candidate| match candidate.case {
        Some(case) => vec![case],
        None if candidate.guard.fault != Term::FALSE || candidate.repeat.is_some() => Vec::new(),
        None => (candidate.pins(terms).into_iter())
            .filter_map(|(slot, code)| {
                let (variable, extent) = (terms.owner(slot), terms.extents[terms.owner(slot)]);
                let case = match occurrences.get(&(variable, code)) {
                    Some(1) => (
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
    tabulator: Tabulator,
    lowering: Lowering<'a>,
}

impl Planner<'_> {
    fn lower(&mut self, term: Term) -> Term {
        let tabulated = self.tabulator.rewrite(self.terms, term);
        self.lowering.rewrite(self.terms, tabulated)
    }

    fn bail(&mut self, fault: Term) -> Step {
        Step::Bail(self.lower(fault))
    }

    /// Tests a condition part by part, so that the first to fail skips the rest.
    fn require(&mut self, condition: Term, known: Option<(usize, u64)>) -> Vec<Step> {
        let mut pins = self.terms.pins(condition);
        pins.retain(|&pin| Some(pin) != known);
        let tests = self.lowering.pin_tests(self.terms, &pins);
        let mut steps: Vec<_> = tests.into_iter().map(|test| Step::Require(test, true)).collect();

        // Neighbouring parts that read one slot are left together, to become one look-up.
        let mut others = self.terms.literals(condition, usize::MAX);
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

    /// `settled` is the case that an enclosing switch has established.
    fn one_move(
        &mut self,
        (number, candidate): (usize, &Move),
        settled: Option<(Term, i64)>,
        estimate: Option<Term>,
    ) -> Step {
        let mut steps = Vec::new();
        if let Some((pivot, value)) = candidate.case.filter(|_| settled.is_none()) {
            let value = self.terms.int(value);
            let applies = self.terms.equal(pivot, value);
            steps.extend(self.require(applies, None));
        }
        steps.push(self.bail(candidate.guard.fault));
        let known = settled.and_then(|(pivot, value)| self.terms.pinned_by_case(pivot, value));
        steps.extend(self.require(candidate.guard.value, known));
        steps.push(self.bail(candidate.store_fault));

        let stores = candidate.stores.iter().map(|&Store { variable, position, when, code }| {
            let [position, when, code] = [position, when, code].map(|term| self.lower(term));
            Store { variable, position, when, code }
        });
        let stores: Vec<_> = stores.collect();
        let (words, patches) = self.lowering.new_words(self.terms, &stores);
        steps.extend([Step::Build(words, patches), self.bail(candidate.cost.fault)]);

        let estimate = match estimate {
            Some(estimate) => self.lower(estimate),
            None => self.terms.int(NOT_ESTIMATED as i64),
        };
        steps.push(Step::Keep { number, cost: self.lower(candidate.cost.value), estimate });
        match candidate.repeat {
            Some(repeat) => {
                Step::Repeat(Repeat { counter: self.lower(repeat.counter), ..repeat }, steps)
            }
            None => Step::Block(steps),
        }
    }
}

impl Step {
    /// The terms that the step itself computes, apart from those of the steps inside it.
    pub fn terms(&self) -> Vec<Term> {
        match self {
            Step::Require(term, _)
            | Step::Bail(term)
            | Step::Compute(term)
            | Step::Switch(term, _)
            | Step::Return(term) => vec![*term],
            Step::Block(_) | Step::Repeat(..) | Step::Found | Step::Count => Vec::new(),
            Step::Descend { cost, estimate, .. } => {
                estimate.iter().copied().chain([*cost]).collect()
            }
            Step::Build(words, patches) => words
                .values()
                .copied()
                .chain(patches.iter().flat_map(|it| [it.word, it.mask, it.bits]))
                .collect(),
            Step::Keep { cost, estimate, .. } => vec![*cost, *estimate],
        }
    }
}
