//! A goal that speaks of a counter, such as `coins == 24`, says nothing of where the coins are. But if
//! every move changes the counter as it changes a sum over the cells, the goal holds of that sum too.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use crate::search::stop::Stop;
use crate::task::abstraction::MOST_CODES;
use crate::task::cases::{Focus, Splitter, Written};
use crate::task::effects::writes;
use crate::task::operations::{Binary, Bounds};
use crate::task::term::{Node, Term, Terms};
use crate::task::unpacked::{Source, Unpacked};
use crate::task::{Operator, Rewriter, Store, Substitution, Task};

const MOST_TERMS: usize = 20_000;
const MOST_WORK: u64 = 1_000_000;
const MOST_EQUATIONS: usize = 8_000;

/// In every state, the counter's code is the `offset` plus the weights of the codes in some slots.
pub struct Tally {
    counter: usize,
    offset: i64,
    weights: Vec<(Source, u64, i64)>,
}

/// A slot and a code, whose weight is sought.
type Unknown = (usize, u64);

/// The weights, each times its sign, add up to the `total`.
struct Equation {
    signed: Vec<(Unknown, i64)>,
    total: i64,
}

/// What a term adds to the `counter`, if it is that plus something.
fn gain(terms: &mut Terms, term: Term, counter: usize) -> Option<Term> {
    let count = terms.extents[terms.owner(counter)].code_count;
    match terms.node(terms.unclamped(term, count)) {
        Node::Slot(slot) if slot == counter => Some(Term::ZERO),
        Node::Binary(Binary::Add, a, b) if terms.node(b) == Node::Slot(counter) => Some(a),
        Node::Binary(op @ (Binary::Add | Binary::Sub), a, b) => {
            gain(terms, a, counter).map(|it| terms.binary(op, it, b))
        }
        Node::Select(test, yes, no) => {
            let (yes, no) = (gain(terms, yes, counter)?, gain(terms, no, counter)?);
            Some(terms.select(test, yes, no))
        }
        _ => None,
    }
}

/// The same, for all that an operator stores.
pub fn gain_by(terms: &mut Terms, operator: &Operator, counter: usize) -> Option<Term> {
    let variable = terms.owner(counter);
    let own = Vec::from_iter(operator.stores.iter().copied().filter(|it| it.variable == variable));
    let Some(&after) = writes(terms, &own)?.get(&counter) else { return Some(Term::ZERO) };
    // Where the guard fixes the counter, the sum has been worked out already.
    match operator.pins(terms).into_iter().find(|it| it.0 == counter) {
        Some((_, before)) => Some(terms.with(Binary::Sub, after, before as i64)),
        None => gain(terms, after, counter),
    }
}

impl Task {
    /// Adds to the goal what it says of a counter, said of the sum that the counter follows.
    pub(in crate::task) fn spell_out_counter(&mut self) {
        if self.normalises() || self.terms.param_count() > 0 || self.terms.len() > MOST_TERMS {
            return;
        }
        let mut read = self.terms.slots_touched([self.goal.value]).into_iter();
        let Some(tally) = read.find_map(|slot| self.tally_of(slot)) else { return };
        let terms = &mut self.terms;
        let sum = tally.weights.iter().fold(Term::ZERO, |sum, &(source, code, weight)| {
            let held = source.term(terms);
            let is_there = terms.with(Binary::Eq, held, code as i64);
            let addend = terms.with(Binary::Mul, is_there, weight);
            terms.add(sum, addend)
        });
        let mut in_its_place = Substitution::default();
        in_its_place.insert(terms.slot(tally.counter), terms.with(Binary::Add, sum, tally.offset));
        let of_sum = in_its_place.rewrite(terms, self.goal.value);
        self.goal.value = terms.and(self.goal.value, of_sum);
        self.tally = Some(Arc::new(tally));
    }

    fn tally_of(&mut self, counter: usize) -> Option<Tally> {
        let own = self.owner(counter);
        let may_count = own.len == 1 && own.code_count <= MOST_CODES && self.start.len() > 1;
        let mut operators = self.operators.iter();
        if !may_count || operators.any(|it| gain_by(&mut self.terms, it, counter).is_none()) {
            return None;
        }
        let Unpacked { mut task, sources } =
            Unpacked::of_sets(self.clone().unrolled().ok()?).ok()?;
        let (gained, least, lists) = task.store_gains(counter)?;
        let stop = Stop::default();
        let splitter = &mut Splitter::new(&mut task, MOST_WORK, &stop);
        let weights = lists.into_iter().find_map(|variable| {
            let held = &splitter.task.start[splitter.task.variables[variable].slots()];
            let count = |code: &u64| held.iter().filter(|&it| it == code).count();
            let commonest =
                BTreeSet::from_iter(held.iter().copied()).into_iter().max_by_key(count)?;
            solution(&equations(splitter, (gained, least), variable)?, commonest)
        })?;
        let weights = weights.into_iter().filter(|it| it.1 != 0);
        let weights = weights.map(|((slot, code), weight)| (sources[slot], code, weight)).collect();
        let tally = Tally { counter, offset: 0, weights };
        Some(Tally { offset: tally.offset_in(&self.start), ..tally })
    }

    /// Makes each operator store in a new slot by how much its gain is above the least. Gives that
    /// slot, the least, and the lists that are written with a gain.
    fn store_gains(&mut self, counter: usize) -> Option<(usize, i64, BTreeSet<usize>)> {
        let (variable, terms) = (self.variables.len(), &mut self.terms);
        let gains = self.operators.iter().map(|it| gain_by(terms, it, counter));
        let gains: Vec<_> = gains.collect::<Option<_>>()?;
        let bounds = gains.iter().map(|&it| terms.bounds(it)).reduce(Bounds::union);
        let bounds = bounds.filter(|it| it.spread() < MOST_CODES - 1)?;
        let mut lists = BTreeSet::new();
        for (operator, gain) in self.operators.iter_mut().zip(gains) {
            lists.extend(
                operator.stores.iter().map(|it| it.variable).filter(|_| gain != Term::ZERO),
            );
            let code = terms.with(Binary::Sub, gain, bounds.low);
            operator.stores.push(Store { variable, position: Term::ZERO, when: Term::TRUE, code });
        }
        lists.retain(|&it| terms.extents[it].len > 1 && terms.extents[it].code_count <= MOST_CODES);
        // With a code to spare, no store there is left out for changing nothing.
        Some((self.add_variable("gain".into(), 1, bounds.spread() + 2), bounds.low, lists))
    }
}

/// What the cases of all operators ask of the weights in a variable.
fn equations(
    splitter: &mut Splitter,
    (gained, least): (usize, i64),
    variable: usize,
) -> Option<Vec<Equation>> {
    let variables = Some([variable, splitter.task.terms.owner(gained)]);
    let focus = Focus { variables, keeps_copies: false, most_cases: MOST_EQUATIONS };
    let mut all = Vec::new();
    for operator in 0..splitter.task.operators.len() {
        for case in splitter.cases(operator, focus).ok()? {
            let mut own = Equation { signed: Vec::new(), total: least };
            for (&slot, &written) in &case.writes {
                let Written::Code(after) = written else { return None };
                if slot == gained {
                    own.total += after as i64;
                    continue;
                }
                // The gain is the same whichever of its codes the slot had, so they all weigh alike.
                let before = splitter.before(&case, slot);
                let first = (slot, before.minimum()? as u64);
                let alike = |other| Equation { signed: vec![(first, 1), (other, -1)], total: 0 };
                all.extend(before.ones().skip(1).map(|code| alike((slot, code as u64))));
                if !before.contains(after as usize) {
                    own.signed.extend([((slot, after), 1), (first, -1)]);
                }
            }
            if all.len() > MOST_EQUATIONS || (own.signed.is_empty() && own.total != 0) {
                return None;
            }
            all.push(own);
        }
    }
    Some(all)
}

/// Weights that meet every equation, if they are found by taking 0 for whatever is still open.
fn solution(equations: &[Equation], weightless: u64) -> Option<BTreeMap<Unknown, i64>> {
    let mut users = BTreeMap::<Unknown, Vec<&Equation>>::new();
    for equation in equations {
        equation.signed.iter().for_each(|it| users.entry(it.0).or_default().push(equation));
    }
    let mut guesses = Vec::from_iter(users.keys().copied());
    guesses.sort_by_key(|it| (it.1 != weightless, usize::MAX - users[it].len()));
    let mut weights = BTreeMap::new();
    for guess in guesses {
        let mut waiting = vec![(guess, 0i64)];
        while let Some((unknown, weight)) = waiting.pop() {
            if weights.contains_key(&unknown) {
                continue;
            }
            weights.insert(unknown, Some(weight).filter(|it| it.unsigned_abs() < MOST_CODES)?);
            for Equation { signed, total } in &users[&unknown] {
                let known = signed.iter().filter_map(|(it, sign)| Some(sign * weights.get(it)?));
                let lacking = total - known.sum::<i64>();
                match Vec::from_iter(signed.iter().filter(|it| !weights.contains_key(&it.0)))[..] {
                    [] if lacking != 0 => return None,
                    [&(last, sign)] => waiting.push((last, sign * lacking)),
                    _ => {}
                }
            }
        }
    }
    Some(weights)
}

impl Tally {
    fn offset_in(&self, codes: &[u64]) -> i64 {
        let held = self.weights.iter().filter(|(source, code, _)| source.code(codes) == *code);
        codes[self.counter] as i64 - held.map(|it| it.2).sum::<i64>()
    }

    pub fn holds_in(&self, codes: &[u64]) -> bool {
        self.offset_in(codes) == self.offset
    }
}
