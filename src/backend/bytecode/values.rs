//! The instructions that compute each term, or that jump on it.

use super::assembler::{Assembler, Label};
use super::instruction::{Instruction, Probe, Register, Run};
use super::machine::{Bytecode, ESTIMATE, ZERO};
use crate::backend::schedule::Point;
use crate::task::operations::{Binary, Bounds, Unary};
use crate::task::term::{Call, Loop, Node, TableId, Term};

/// A longer table is read where it lies, and not copied among the entries.
const LONGEST_COPIED: usize = 4096;

impl Assembler<'_> {
    pub fn compute_due(&mut self, point: Point) {
        for index in 0..self.schedule.due(point).len() {
            let term = self.schedule.due(point)[index];
            if !self.is_private[term.index()] {
                self.value(term);
            }
        }
    }

    pub fn value(&mut self, term: Term) -> Register {
        if let Some(register) = self.known(term) {
            return register;
        }
        let register = match self.terms.node(term) {
            Node::Int(bits) | Node::Float(bits) => return self.constant(bits),
            Node::Estimate => return ESTIMATE,
            Node::AtMost(inner, _) | Node::Unary(Unary::FromBits, inner) => {
                return self.value(inner);
            }
            Node::Param(index) => return self.param(index),
            _ if let Some((word, rotation, mask)) = self.moved_field(term) => {
                let mask = self.constant(mask);
                self.compute(|to| Instruction::Field { to, word, rotation, mask })
            }
            Node::Word(index) => {
                let index = self.value(index);
                self.compute(|to| Instruction::Word(to, index))
            }
            Node::Lookup(table, index) => self.lookup(table, index),
            Node::Unary(Unary::Not, a) => {
                let a = self.value(a);
                self.compute(|to| Instruction::Eq(to, a, ZERO))
            }
            Node::Unary(op, a) => {
                let a = self.value(a);
                self.compute(|to| match op {
                    Unary::TrailingZeros => Instruction::TrailingZeros(to, a),
                    _ => Instruction::Unary(op, to, a),
                })
            }
            Node::Binary(op @ (Binary::Add | Binary::And), a, b) => self.chain(op, [a, b]),
            Node::Binary(op, a, b) => {
                let (a, b) = (self.value(a), self.value(b));
                self.binary(op, a, b)
            }
            Node::Select(..) if let Some(chosen) = self.choose(term) => chosen,
            Node::Select(test, yes, no) => self.select(term, test, [yes, no]),
            Node::Loop(index) => self.run_loop(term, self.terms.loop_at(index)),
            Node::Call(index) => self.call(&self.terms.calls()[index]),
            Node::Outcome(of, index) => return self.value(of) + index as Register,
            node => unreachable!("{node:?} is lowered, or known inside its loop"),
        };
        self.learn(term, register);
        register
    }

    /// Jumps if a condition is as `when` says.
    pub fn jump_on(&mut self, test: Term, when: bool, to: Label) {
        let jump = match self.terms.node(test) {
            Node::Int(value) if (value != 0) == when => Instruction::Jump(to),
            Node::Int(_) => return,
            _ if let Some(a) = self.known(test) => {
                Instruction::JumpOnEq { a, b: ZERO, when: !when, to }
            }
            Node::Unary(Unary::Not, opposite) => return self.jump_on(opposite, !when, to),
            Node::Binary(Binary::Eq, a, b) => match self.masked_word(a).filter(|_| !when) {
                Some((word, mask)) => {
                    let (mask, bits) = (self.constant(mask), self.value(b));
                    Instruction::JumpUnlessMasked { word, mask, bits, to }
                }
                None => Instruction::JumpOnEq { a: self.value(a), b: self.value(b), when, to },
            },
            Node::Binary(Binary::Less, a, b) => {
                Instruction::JumpOnLess { a: self.value(a), b: self.value(b), when, to }
            }
            _ => Instruction::JumpOnEq { a: self.value(test), b: ZERO, when: !when, to },
        };
        self.emit(jump);
    }

    /// A loop. Each `turn` is told the label that ends it.
    pub fn count_up(
        &mut self,
        counter: Term,
        count: Register,
        turn: impl FnOnce(&mut Self, Label),
    ) {
        let (done, one) = (self.label(), self.constant(1));
        let so_far = self.compute(|to| Instruction::Copy(to, ZERO));
        self.emit(Instruction::JumpOnLess { a: so_far, b: count, when: false, to: done });
        let again = self.label_here();
        self.scoped(|this| {
            this.learn(counter, so_far);
            turn(this, done);
        });
        self.emit(Instruction::Add(so_far, so_far, one));
        self.emit(Instruction::JumpOnLess { a: so_far, b: count, when: true, to: again });
        self.place(done);
    }

    pub fn operands_of(&self, wanted: Binary, term: Term) -> Option<(Term, Term)> {
        match self.terms.node(term) {
            Node::Binary(op, a, b) if op == wanted => Some((a, b)),
            _ => None,
        }
    }

    /// The word and the mask, if the term is some bits of a known word, left in place.
    pub fn masked_word(&self, term: Term) -> Option<(u32, i64)> {
        self.field(term).filter(|(_, shift, _)| *shift == 0).map(|(word, _, mask)| (word, mask))
    }

    /// The word, the shift and the mask, if the term is some bits of a known word.
    fn field(&self, term: Term) -> Option<(u32, u8, i64)> {
        let peel = |op, term, unchanged| {
            let parts = self.operands_of(op, term);
            parts.and_then(|(a, b)| Some((a, self.terms.constant(b)?))).unwrap_or((term, unchanged))
        };
        let term = if let Node::AtMost(inner, _) = self.terms.node(term) { inner } else { term };
        let (shifted, mask) = peel(Binary::And, term, -1);
        let (word, shift) = peel(Binary::ShrUnsigned, shifted, 0);
        let Node::Word(index) = self.terms.node(word) else { return None };
        Some((self.terms.constant(index)? as u32, shift as u8 % 64, mask))
    }

    /// The word, the rotation and the mask, if the term is a field that may have been shifted left.
    fn moved_field(&self, term: Term) -> Option<(u32, u8, i64)> {
        let parts = self.operands_of(Binary::Shl, term);
        let (field, left) =
            parts.map_or(Some((term, 0)), |(a, b)| Some((a, self.terms.constant(b)?)))?;
        let ((word, shift, mask), left) = (self.field(field)?, left as u8 % 64);
        let mask = (mask as u64 & u64::MAX >> shift) << left;
        Some((word, shift.wrapping_sub(left) % 64, mask as i64))
    }

    fn param(&mut self, index: usize) -> Register {
        if let Some(&(_, register)) = self.code.params.iter().find(|it| it.0 == index) {
            return register;
        }
        let register = self.registers(1);
        self.code.params.push((index, register));
        register
    }

    /// Where the table begins among the entries, unless it is too long to be there.
    fn small_table(&mut self, id: TableId) -> Option<u32> {
        let (table, entries) = (self.terms.table(id), &mut self.code.entries);
        (table.len() <= LONGEST_COPIED).then(|| {
            *self.small_tables.entry(id).or_insert_with(|| {
                entries.extend((0..table.len() as i64).map(|index| table.get(index)));
                (entries.len() - table.len()) as u32
            })
        })
    }

    fn lookup(&mut self, id: TableId, index: Term) -> Register {
        let index = self.value(index);
        if let Some(table) = self.small_table(id) {
            return self.compute(|to| Instruction::Entry(to, table, index));
        }
        let table = self.code.tables.len() as u32;
        self.code.tables.push(self.terms.table(id).clone());
        self.compute(|to| Instruction::LargeEntry(to, table, index))
    }

    /// The probe, if the term looks a field of the state up in a small table.
    fn probe(&mut self, term: Term) -> Option<Probe> {
        let Node::Lookup(table, index) = self.terms.node(term) else { return None };
        let (word, shift, mask) = self.field(index).filter(|_| self.known(term).is_none())?;
        Some(Probe {
            word,
            shift: shift.into(),
            mask: mask as u32,
            table: self.small_table(table)?,
        })
    }

    /// A run of one operation, in which all the probes take one instruction.
    fn chain(&mut self, op: Binary, operands: [Term; 2]) -> Register {
        let (mut waiting, mut probes, mut so_far) = (Vec::from(operands), Vec::new(), None);
        while let Some(term) = waiting.pop() {
            let is_link = self.is_private[term.index()] && self.field(term).is_none();
            if let Some((a, b)) = self.operands_of(op, term).filter(|_| is_link) {
                waiting.extend([a, b]);
            } else if let Some(probe) = self.probe(term) {
                probes.push(probe);
            } else {
                let value = self.value(term);
                so_far = Some(so_far.map_or(value, |so_far| self.binary(op, so_far, value)));
            }
        }
        let first = so_far.unwrap_or_else(|| self.constant(if op == Binary::Add { 0 } else { -1 }));
        if probes.is_empty() {
            return first;
        }
        let probes = self.paired(op, probes);
        let run = Run::between(self.code.probes.len(), self.code.probes.len() + probes.len());
        self.code.probes.extend(probes);
        self.compute(|to| match op {
            Binary::Add if run.first + 1 == run.end => Instruction::AddEntry(to, first, run.first),
            Binary::Add => Instruction::AddEntries(to, first, run),
            _ => Instruction::AndEntries(to, first, run),
        })
    }

    /// Joins the probes of narrow fields that lie side by side, for as long as the tables stay small.
    fn paired(&mut self, op: Binary, mut probes: Vec<Probe>) -> Vec<Probe> {
        const WIDEST: u32 = 8;
        const MOST_ENTRIES: usize = 1 << 14;
        let Bytecode { entries, paired_probes, .. } = &mut self.code;
        probes.sort_unstable_by_key(|it| (it.word, it.shift));
        probes.dedup_by(|high, low| {
            let bits = low.mask.trailing_ones();
            let is_pair = (high.word, high.shift) == (low.word, low.shift + bits)
                && bits == low.mask.count_ones()
                && bits + (u32::BITS - high.mask.leading_zeros()) <= WIDEST
                && entries.len() < MOST_ENTRIES;
            if is_pair {
                // A code past the end of a table is in no state, so any entry will do for it.
                let column = |it: &Probe| {
                    let entry = |code| entries.get((it.table + code) as usize).copied();
                    Vec::from_iter((0..=it.mask).map(|code| entry(code).unwrap_or(0)))
                };
                let (lows, highs, table) = (column(low), column(high), entries.len() as u32);
                for high in highs {
                    entries.extend(lows.iter().map(|&low| match op {
                        Binary::Add => low.wrapping_add(high),
                        _ => low & high,
                    }));
                }
                *low = Probe { mask: high.mask << bits | low.mask, table, ..*low };
                *paired_probes += 1;
            }
            is_pair
        });
        probes
    }

    fn binary(&mut self, op: Binary, a: Register, b: Register) -> Register {
        self.compute(|to| match op {
            Binary::Add => Instruction::Add(to, a, b),
            Binary::Sub => Instruction::Sub(to, a, b),
            Binary::Mul => Instruction::Mul(to, a, b),
            Binary::And => Instruction::And(to, a, b),
            Binary::Or => Instruction::Or(to, a, b),
            Binary::Xor => Instruction::Xor(to, a, b),
            Binary::Shl => Instruction::Shl(to, a, b),
            Binary::ShrUnsigned => Instruction::ShrUnsigned(to, a, b),
            Binary::Eq => Instruction::Eq(to, a, b),
            Binary::Less => Instruction::Less(to, a, b),
            Binary::Max => Instruction::Max(to, a, b),
            Binary::MinUnsigned => Instruction::MinUnsigned(to, a, b),
            _ => Instruction::Binary(op, to, a, b),
        })
    }

    /// One instruction for a chain that compares one small number with constants, if all that it
    /// may give is at hand.
    fn choose(&mut self, chain: Term) -> Option<Register> {
        const SHORTEST: usize = 3;
        const MOST_CHOICES: u64 = 64;
        let (mut rest, mut key, mut cases) = (chain, None, Vec::new());
        while let Node::Select(test, yes, no) = self.terms.node(rest)
            && (rest == chain || self.is_private[rest.index()])
            && let Some((number, value)) = self.operands_of(Binary::Eq, test)
            && let Some(value) = self.terms.constant(value)
            && *key.get_or_insert(number) == number
            && (self.known(yes).is_some() || self.terms.constant(yes).is_some())
            && !self.has_shared_terms(rest)
        {
            cases.push((value, yes));
            rest = no;
        }
        let key = key.filter(|_| cases.len() >= SHORTEST)?;
        let bounds =
            Some(self.terms.bounds(key)).filter(|it| it.is_within(Bounds::below(MOST_CHOICES)))?;
        let (key, otherwise, first) = (self.value(key), self.value(rest), self.code.choices.len());
        for value in 0..=bounds.high {
            let chosen = cases.iter().find(|case| case.0 == value).map(|case| self.value(case.1));
            self.code.choices.push(chosen.unwrap_or(otherwise));
        }
        let choices = Run::between(first, self.code.choices.len());
        Some(self.compute(|to| Instruction::Choose(to, key, choices)))
    }

    /// Whether a side of a choice has terms that must be computed as it is entered.
    fn has_shared_terms(&self, choice: Term) -> bool {
        let regions = self.schedule.branches(choice).into_iter().flat_map(|(regions, _)| regions);
        regions.flat_map(|it| self.schedule.due((it, 0))).any(|it| !self.is_private[it.index()])
    }

    fn select(&mut self, choice: Term, test: Term, results: [Term; 2]) -> Register {
        let branches = self.schedule.branches(choice);
        let Some((regions, true)) = branches else {
            // A test for 0 is the choice the other way round.
            let (test, results) = match self.operands_of(Binary::Eq, test) {
                Some((a, Term::ZERO)) if self.known(test).is_none() => {
                    (a, [results[1], results[0]])
                }
                _ => (test, results),
            };
            let test = self.value(test);
            let regions = branches.iter().flat_map(|(regions, _)| regions);
            regions.for_each(|&region| self.compute_due((region, 0)));
            let [yes, no] = results.map(|result| self.value(result));
            return self.compute(|to| Instruction::Select { to, test, yes, no });
        };
        let (to, otherwise, after) = (self.registers(1), self.label(), self.label());
        let branch = |this: &mut Self, side: usize| {
            this.scoped(|this| {
                this.compute_due((regions[side], 0));
                let result = this.value(results[side]);
                this.emit(Instruction::Copy(to, result));
            })
        };
        self.jump_on(test, false, otherwise);
        branch(self, 0);
        self.emit(Instruction::Jump(after));
        self.place(otherwise);
        branch(self, 1);
        self.place(after);
        to
    }

    /// Copies the terms into new registers that lie side by side, and that have `spare` after them.
    fn side_by_side(&mut self, terms: impl Iterator<Item = Term>, spare: usize) -> Register {
        let values: Vec<_> = terms.map(|term| self.value(term)).collect();
        let first = self.registers(values.len() + spare);
        (first..).zip(values).for_each(|(to, from)| self.emit(Instruction::Copy(to, from)));
        first
    }

    /// Gives the first register of its results.
    fn call(&mut self, Call { kernel, arguments }: &Call) -> Register {
        let first = self.side_by_side(arguments.iter().copied(), kernel.result_count());
        let arguments = Run { first, end: first + arguments.len() as Register };
        self.emit(Instruction::Call { kernel: self.code.kernels.len() as u32, arguments });
        self.code.kernels.push(kernel.clone());
        arguments.end
    }

    /// Gives the first register of the values that it carries.
    fn run_loop(&mut self, term: Term, details: &Loop) -> Register {
        let count = self.value(details.count);
        let first = self.side_by_side(details.carried.iter().map(|it| it.first), 0);
        let own = first..first + details.carried.len() as Register;
        self.emit(Instruction::Spend(count));
        self.count_up(details.counter, count, |this, done| {
            if details.stops {
                this.emit(Instruction::JumpOnEq { a: first, b: ZERO, when: false, to: done });
            }
            own.clone().zip(&details.carried).for_each(|(held, it)| this.learn(it.inner, held));
            if let Some(body) = this.schedule.region_of_term(term) {
                this.compute_due((body, 0));
            }
            // All change at once, so one that becomes another's value is set aside first.
            let mut next = Vec::new();
            for (held, carried) in own.clone().zip(&details.carried) {
                next.push(match this.value(carried.next) {
                    from if (first..held).contains(&from) => {
                        this.compute(|to| Instruction::Copy(to, from))
                    }
                    from => from,
                });
            }
            own.zip(next).for_each(|(to, from)| this.emit(Instruction::Copy(to, from)));
        });
        first
    }
}
