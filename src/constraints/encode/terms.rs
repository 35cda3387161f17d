//! From a term to a number or a literal that has its value in every assignment.

use std::collections::BTreeMap;

use foldhash::{HashMap, HashSet};
use indexmap::IndexMap;

use super::bits::Bits;
use super::cases::Cases;
use super::circuit::{Circuit, Clauses, Lit};
use super::components::{Graph, size_caps};
use super::lemmas::Deferred;
use super::number::{MOST_CASES, Number};
use super::sums::{ADDEND, Sum, Sums};
use crate::constraints::budget::Budget;
use crate::search::Status;
use crate::task::operations::{Binary, Bounds, Unary};
use crate::task::term::{Node, Term, Terms};
use crate::task::{Literal, Variable};

/// Terms that lie deeper than this are encoded from the bottom up, to spare the stack.
const DEEPEST: usize = 200;

/// Clauses, and how to read a state from an assignment that satisfies them.
#[derive(Default)]
pub struct Encoding {
    pub clauses: Clauses,
    /// The code in each slot.
    pub slots: Vec<Number>,
    pub deferred: Vec<Deferred>,
    pub graphs: Vec<Graph>,
}

pub struct Encoder<'a> {
    pub(super) terms: &'a Terms,
    pub circuit: Circuit<'a>,
    pub(super) sums: Sums,
    pub slots: Vec<Number>,
    pub(super) deferred: Vec<Deferred>,
    numbers: HashMap<Term, Number>,
    pub(super) results: HashMap<Term, Vec<Number>>,
    /// By their calls.
    pub(super) graphs: IndexMap<Term, Graph>,
    pub(super) size_caps: HashMap<Term, usize>,
    /// The terms that are an operand of several others.
    shared: HashSet<Term>,
    depth: usize,
}

impl<'a> Encoder<'a> {
    /// It can encode the `roots`, which have no loop, and their parts. `fixed` gives the code of a
    /// slot that has only one.
    pub fn new(
        terms: &'a Terms,
        roots: impl IntoIterator<Item = Term>,
        variables: &[Variable],
        fixed: impl Fn(usize) -> Option<u64>,
        budget: &'a Budget<'a>,
    ) -> Self {
        let mut circuit = Circuit::after(&Clauses::default(), budget);
        let cells = variables.iter().flat_map(|it| it.slots().map(move |slot| (it, slot)));
        let slots = Vec::from_iter(cells.map(|(variable, slot)| match fixed(slot) {
            Some(code) => Number::constant(code as i64),
            None if budget.check().is_err() => Number::constant(0),
            None => any_code(&mut circuit, variable),
        }));
        let roots = Vec::from_iter(roots);
        let (cone, mut seen) = (terms.cone(roots.iter().copied(), |_| false), HashSet::default());
        let mut size_caps = size_caps(terms, &cone);
        roots.iter().for_each(|root| _ = size_caps.remove(root));
        let uses = cone.iter().flat_map(|&term| terms.operands(term));
        let shared = uses.filter(|&operand| !seen.insert(operand)).collect();
        let (sums, deferred, numbers, results, graphs, depth) = Default::default();
        Encoder {
            terms,
            circuit,
            sums,
            slots,
            deferred,
            numbers,
            results,
            graphs,
            size_caps,
            shared,
            depth,
        }
    }

    pub fn finish(mut self) -> Result<Encoding, Status> {
        let graphs = Vec::from_iter(self.graphs.into_values());
        graphs.iter().for_each(|it| it.relate_sizes_to_distances(&mut self.circuit));
        let clauses = self.circuit.take_clauses();
        self.circuit.budget.look()?;
        Ok(Encoding { clauses, slots: self.slots, deferred: self.deferred, graphs })
    }

    pub fn literal(&mut self, (term, wanted): Literal) -> Lit {
        self.number(term).is(&mut self.circuit, 0).is(!wanted)
    }

    /// Its number, if it has been encoded.
    pub(super) fn known(&self, term: Term) -> Option<&Number> {
        self.numbers.get(&term)
    }

    pub fn number(&mut self, term: Term) -> Number {
        if let Some(known) = self.numbers.get(&term) {
            return known.clone();
        }
        if self.circuit.budget.check().is_err() {
            return Number::constant(0);
        }
        if self.depth == DEEPEST {
            self.depth += 1;
            for part in self.terms.cone([term], |it| self.numbers.contains_key(&it)) {
                if self.scaled_operands(part).is_none()
                    && !matches!(self.terms.node(part), Node::Call(_))
                {
                    self.number(part);
                }
            }
            self.depth -= 1;
        }
        self.depth += 1;
        let number = self.encode(term);
        self.depth -= 1;
        self.numbers.insert(term, number.clone());
        number
    }

    fn encode(&mut self, term: Term) -> Number {
        let bounds = self.terms.bounds(term);
        if self.scaled_operands(term).is_some()
            && let Some(sum) = self.sum([(term, 1)])
        {
            return self.sums.number_of(&mut self.circuit, &sum);
        }
        match self.terms.node(term) {
            Node::Int(value) | Node::Float(value) => Number::constant(value),
            Node::Slot(slot) => self.slots[slot].clone(),
            Node::SlotAt(variable, position) => self.slot_at(variable, position),
            Node::Find(variable, code) => self.find(variable, code),
            Node::Lookup(table, index) => {
                let (table, index) = (self.terms.table(table).clone(), self.number(index));
                self.function_of(index, bounds, move |it| table.get(it))
            }
            Node::Unary(op, operand) => match self.number(operand) {
                Number::Bits(bits) if op == Unary::Not => Number::boolean(!bits.bit(0)),
                Number::Bits(bits) if op == Unary::Popcount => {
                    self.sums.number_of(&mut self.circuit, &Sum::new(each_bit(&bits)))
                }
                operand => self.function_of(operand, bounds, move |it| op.apply(it)),
            },
            Node::Binary(op @ (Binary::Eq | Binary::Less), a, b)
                if let Some(number) = self.compare(op, a, b) =>
            {
                number
            }
            Node::Binary(op, a, b) => {
                let (a, b) = (self.number(a), self.number(b));
                Number::apply(&mut self.circuit, op, bounds, [&a, &b]).unwrap_or_else(|| {
                    self.defer(vec![a, b], [bounds], move |it| vec![op.apply(it[0], it[1])])
                        .remove(0)
                })
            }
            Node::Select(test, yes, no) => self.select(term, [test, yes, no]),
            Node::Outcome(call, index) => self.outcome(term, call, index),
            node => unreachable!("{node:?} is not encoded"),
        }
    }

    fn function_of(
        &mut self,
        operand: Number,
        bounds: Bounds,
        apply: impl Fn(i64) -> i64 + Send + Sync + 'static,
    ) -> Number {
        match operand.to_cases(&mut self.circuit) {
            Some(cases) => Number::Cases(cases.map(apply)),
            None => self.defer(vec![operand], [bounds], move |it| vec![apply(it[0])]).remove(0),
        }
    }

    pub(super) fn defer(
        &mut self,
        arguments: Vec<Number>,
        bounds: impl IntoIterator<Item = Bounds>,
        apply: impl Fn(&[i64]) -> Vec<i64> + Send + Sync + 'static,
    ) -> Vec<Number> {
        let results =
            Vec::from_iter(bounds.into_iter().map(|it| Bits::fresh(&mut self.circuit, it)));
        let numbers = results.iter().cloned().map(Number::Bits).collect();
        self.deferred.push(Deferred { arguments, results, apply: Box::new(apply) });
        numbers
    }

    fn select(&mut self, term: Term, operands: [Term; 3]) -> Number {
        for wanted in [true, false].into_iter().filter(|_| self.terms.is_boolean(term)) {
            if let parts @ [_, _, ..] = &self.conjuncts((term, wanted))[..] {
                return self.conjunction(parts, wanted);
            }
        }
        let [test, yes, no] = operands.map(|it| self.number(it));
        if let [Some(test), Some(yes), Some(no)] = [&test, &yes, &no].map(Number::as_cases)
            && let Some(cases) = Cases::pointwise(
                [test, yes, no],
                |[test, yes, no]| if test != 0 { yes } else { no },
            )
        {
            return Number::Cases(cases);
        }
        let test = !test.is(&mut self.circuit, 0);
        Number::select(&mut self.circuit, test, [&yes, &no])
    }

    /// The boolean that is `value` where all the parts hold.
    fn conjunction(&mut self, parts: &[Literal], value: bool) -> Number {
        let numbers: Vec<_> =
            parts.iter().map(|&(term, wanted)| (self.number(term), wanted)).collect();
        let of_one = numbers.iter().try_fold(Cases::constant(1), |so_far, (number, wanted)| {
            let both = [&so_far, number.as_cases()?];
            Cases::pointwise(both, |[so_far, it]| so_far & i64::from((it != 0) == *wanted))
        });
        if let Some(cases) = of_one {
            return Number::Cases(cases.map(|it| it ^ i64::from(!value)));
        }
        let lits: Vec<_> = parts.iter().map(|&part| self.literal(part)).collect();
        Number::boolean(self.circuit.all(lits).is(value))
    }

    /// Like [`Terms::literals_of`], but a part that others use too stays whole.
    fn conjuncts(&self, whole: Literal) -> Vec<Literal> {
        let (mut found, mut waiting) = (Vec::new(), vec![whole]);
        while let Some(literal @ (term, wanted)) = waiting.pop() {
            let failure = if wanted { Term::FALSE } else { Term::TRUE };
            let is_kept = self.shared.contains(&term) || self.numbers.contains_key(&term);
            match self.terms.node(term) {
                _ if is_kept && literal != whole => found.push(literal),
                Node::Unary(Unary::Not, inner) => waiting.push((inner, !wanted)),
                Node::Select(test, yes, no) if no == failure => {
                    waiting.extend([(yes, wanted), (test, true)])
                }
                Node::Select(test, yes, no) if yes == failure => {
                    waiting.extend([(no, wanted), (test, false)])
                }
                _ => found.push(literal),
            }
        }
        found
    }

    fn cells(&self, variable: usize) -> Vec<Number> {
        let extent = self.terms.extents[variable];
        self.slots[extent.first_slot..][..extent.len].to_vec()
    }

    fn slot_at(&mut self, variable: usize, position: Term) -> Number {
        let (cells, position) = (self.cells(variable), self.number(position));
        let options =
            cells.into_iter().zip(0..).map(|(it, at)| (position.is(&mut self.circuit, at), it));
        let options: Vec<_> = options.filter(|it| it.0 != Lit::FALSE).collect();
        let narrow = options.iter().map(|(lit, cell)| Some((*lit, cell.as_cases()?.clone())));
        match narrow.collect::<Option<Vec<_>>>().filter(|it| !it.is_empty()) {
            Some(options) => Number::Cases(Cases::choose(&mut self.circuit, &options)),
            None => options.iter().fold(Number::constant(0), |otherwise, (is_it, cell)| {
                Number::select(&mut self.circuit, *is_it, [cell, &otherwise])
            }),
        }
    }

    fn find(&mut self, variable: usize, code: u64) -> Number {
        let cells = self.cells(variable);
        let holds = Vec::from_iter(cells.iter().map(|it| it.is(&mut self.circuit, code as i64)));
        Number::Cases(Cases::first_of(&mut self.circuit, &holds, cells.len() as i64))
    }

    /// `None` if the two are better compared bit by bit.
    fn compare(&mut self, op: Binary, a: Term, b: Term) -> Option<Number> {
        if let Some(number) = self.compare_distance(op, a, b) {
            return Some(number);
        }
        let difference = self.difference(a, b)?;
        Some(match difference.as_cases() {
            Some(cases) => Number::Cases(cases.map(|it| op.apply(it, 0))),
            None if op == Binary::Eq => {
                Number::boolean(self.sums.equals(&mut self.circuit, &difference, 0))
            }
            None => Number::boolean(!self.sums.at_least(&mut self.circuit, &difference, 0)),
        })
    }

    /// `abs(x - y)` against a constant needs no case for each pair of values.
    fn compare_distance(&mut self, op: Binary, a: Term, b: Term) -> Option<Number> {
        let is_reversed = self.terms.constant(a).is_some();
        let (distance, limit) = if is_reversed { (b, a) } else { (a, b) };
        let Node::Binary(Binary::Distance, x, y) = self.terms.node(distance) else { return None };
        let limit = self.terms.constant(limit).filter(|&it| it >= 0 && ADDEND.contains(it))?;
        let difference = self.difference(x, y).filter(|it| it.as_cases().is_none())?;
        let (sums, circuit) = (&mut self.sums, &mut self.circuit);
        if op == Binary::Eq {
            let ends = [limit, -limit].map(|it| sums.equals(circuit, &difference, it));
            return Some(Number::boolean(circuit.any(ends)));
        }
        let limit = limit + i64::from(is_reversed);
        let [low, high] = [1 - limit, limit].map(|it| sums.at_least(circuit, &difference, it));
        Some(Number::boolean(circuit.all([low, !high]).is(!is_reversed)))
    }

    /// `a - b`, unless they are better compared bit by bit.
    pub(super) fn difference(&mut self, a: Term, b: Term) -> Option<Sum> {
        let is_count = |it| matches!(self.terms.node(it), Node::Unary(Unary::Popcount, _));
        let has_sum =
            [a, b].into_iter().any(|it| is_count(it) || self.scaled_operands(it).is_some());
        if !(has_sum || [a, b].into_iter().all(|it| self.number(it).as_cases().is_some())) {
            return None;
        }
        self.sum([(a, 1), (b, -1)])
    }

    /// The terms, each with a factor, of which a term is the exact sum.
    fn scaled_operands(&self, term: Term) -> Option<[(Term, i64); 2]> {
        let Node::Binary(op, a, b) = self.terms.node(term) else { return None };
        if !self.terms.bounds(term).is_within(ADDEND) {
            return None;
        }
        Some(match (op, self.terms.constant(b)) {
            (Binary::Add, _) => [(a, 1), (b, 1)],
            (Binary::Sub, _) => [(a, 1), (b, -1)],
            (Binary::Mul, Some(factor)) => [(a, factor), (b, 0)],
            (Binary::Shl, Some(places @ 0..62)) => [(a, 1 << places), (b, 0)],
            _ => return None,
        })
    }

    /// The sum of some terms, each times a factor. `None` if an addend is too large.
    pub fn sum(&mut self, scaled: impl IntoIterator<Item = (Term, i64)>) -> Option<Sum> {
        let (mut waiting, mut addends) = (BTreeMap::<Term, i64>::new(), Vec::new());
        scaled.into_iter().for_each(|(term, factor)| *waiting.entry(term).or_default() += factor);
        // The newest comes first, so a term that several use is met once, and may have cancelled.
        while let Some((term, factor)) = waiting.pop_last() {
            if factor == 0 {
            } else if let Some(operands) = self.scaled_operands(term) {
                for (operand, own) in operands {
                    let total = waiting.entry(operand).or_default();
                    *total = total.checked_add(own.checked_mul(factor)?)?;
                }
            } else {
                for cases in self.addends(term) {
                    let fits =
                        |it: i64| it.checked_mul(factor).is_some_and(|it| ADDEND.contains(it));
                    if !fits(cases.least()) || !fits(cases.greatest()) {
                        return None;
                    }
                    addends.push(cases.map(|it| it * factor));
                }
            }
        }
        Some(Sum::new(addends))
    }

    fn addends(&mut self, term: Term) -> Vec<Cases> {
        if let Node::Unary(Unary::Popcount, word) = self.terms.node(term)
            && let Number::Bits(bits) = self.number(word)
        {
            return each_bit(&bits).collect();
        }
        match self.number(term) {
            Number::Cases(cases) => vec![cases],
            Number::Bits(bits) => {
                bits.weighted().map(|(it, bit)| Cases::new([(0, !bit), (it, bit)])).collect()
            }
        }
    }
}

fn each_bit(word: &Bits) -> impl Iterator<Item = Cases> {
    (0..64).map(|place| Cases::boolean(word.bit(place)))
}

/// A number that can be each code of the variable, and nothing else.
fn any_code(circuit: &mut Circuit, variable: &Variable) -> Number {
    if variable.code_count <= MOST_CASES as u64 || variable.gaps.is_some() {
        let codes: Vec<_> = variable.codes().map(|code| code as i64).collect();
        let lits = circuit.one_hot(codes.len());
        return Number::Cases(Cases::new(codes.into_iter().zip(lits)));
    }
    let bounds = Bounds::below(variable.code_count);
    let bits = Bits::fresh(circuit, bounds);
    let is_over = Bits::less(circuit, [&Bits::constant(bounds.high), &bits]);
    circuit.clause([!is_over]);
    Number::Bits(bits)
}
