//! The value of each term.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{F64, I64};
use cranelift_codegen::ir::{InstBuilder, Value};

use super::{Emitter, Tallies};
use crate::backend::jit::instructions;
use crate::task::operations::{Binary, Unary};
use crate::task::term::{Loop, Node, TableId, Term};

impl Emitter<'_> {
    pub(super) fn value(&mut self, term: Term) -> Value {
        if let Some(values) = self.known.get(&term) {
            return values[0];
        }
        let value = match self.terms.node(term) {
            Node::Int(value) => return self.builder.ins().iconst(I64, value),
            Node::Float(bits) => return self.builder.ins().f64const(f64::from_bits(bits as u64)),
            Node::Estimate => return self.arguments[1],
            Node::Param(index) => {
                let index = self.int(index);
                let in_search = self
                    .is_depth_first()
                    .then(|| self.tally(std::mem::offset_of!(Tallies, params)));
                self.word_at(in_search.unwrap_or(self.arguments[4]), index)
            }
            Node::AtMost(inner, _) => return self.value(inner),
            Node::Word(index) => match self.terms.constant(index) {
                Some(index) => self.old_word(index as usize),
                None => {
                    let index = self.value(index);
                    self.word_at(self.arguments[0], index)
                }
            },
            Node::Lookup(table, index) => {
                let (index, base) = (self.value(index), self.base_of(table));
                instructions::lookup(&mut self.builder, self.terms.table(table), base, index)
            }
            Node::Unary(op, a) => self.unary(op, a),
            Node::Binary(op, a, b) => {
                let (a, b) = (self.value(a), self.value(b));
                instructions::binary(&mut self.builder, op, a, b)
            }
            Node::Select(condition, yes, no) => self.select(term, condition, [yes, no]),
            Node::Loop(index) => {
                let outcomes = self.run_loop(term, self.terms.loop_at(index));
                self.learn(term, outcomes);
                return self.known[&term][0];
            }
            Node::Call(index) => {
                let call = &self.terms.calls()[index];
                let results = self.call_kernel(call);
                self.learn(term, results);
                return self.known[&term][0];
            }
            Node::Outcome(of, index) => {
                self.value(of);
                self.known[&of][index]
            }
            node => unreachable!("{node:?} is lowered, or known inside its loop"),
        };
        self.learn(term, vec![value]);
        value
    }

    /// Only the last few addresses are reused, so that they do not crowd the registers.
    fn base_of(&mut self, table: TableId) -> Value {
        if let Some(&(_, base)) = self.bases.iter().rev().take(4).find(|(known, _)| *known == table)
        {
            return base;
        }
        let base = instructions::base_of(&mut self.builder, self.terms.table(table));
        self.bases.push((table, base));
        base
    }

    fn unary(&mut self, op: Unary, a: Term) -> Value {
        let (ins, opposite) = match (op, self.terms.node(a)) {
            (Unary::Not, Node::Binary(Binary::Eq, x, y)) => ([x, y], IntCC::NotEqual),
            (Unary::Not, Node::Binary(Binary::Less, x, y)) => {
                ([x, y], IntCC::SignedGreaterThanOrEqual)
            }
            _ => {
                let a = self.value(a);
                return instructions::unary(&mut self.builder, op, a);
            }
        };
        let [x, y] = ins.map(|operand| self.value(operand));
        let test = self.builder.ins().icmp(opposite, x, y);
        self.builder.ins().uextend(I64, test)
    }

    fn select(&mut self, choice: Term, condition: Term, results: [Term; 2]) -> Value {
        let condition = self.value(condition);
        let branches = self.schedule.branches(choice);
        let Some((regions, true)) = branches else {
            branches
                .iter()
                .flat_map(|(regions, _)| regions)
                .for_each(|&region| self.compute_due((region, 0)));
            let [yes, no] = results.map(|result| self.value(result));
            return match results {
                [only, Term::FALSE] if self.terms.is_boolean(only) => {
                    self.builder.ins().band(condition, yes)
                }
                [Term::TRUE, only] if self.terms.is_boolean(only) => {
                    self.builder.ins().bor(condition, no)
                }
                _ => self.builder.ins().select(condition, yes, no),
            };
        };
        let [yes, no, after] = [(); 3].map(|()| self.builder.create_block());
        let result = self
            .builder
            .append_block_param(after, if self.terms.facts(choice).is_float { F64 } else { I64 });
        self.builder.ins().brif(condition, yes, &[], no, &[]);
        for ((block, region), term) in [yes, no].into_iter().zip(regions).zip(results) {
            self.builder.switch_to_block(block);
            self.builder.seal_block(block);
            let value = self.scoped(|this| {
                this.compute_due((region, 0));
                this.value(term)
            });
            self.builder.ins().jump(after, &[value.into()]);
        }
        self.builder.switch_to_block(after);
        self.builder.seal_block(after);
        result
    }

    fn run_loop(&mut self, term: Term, details: &Loop) -> Vec<Value> {
        let count = self.value(details.count);
        let first: Vec<_> =
            details.carried.iter().map(|carried| self.value(carried.first)).collect();
        let (fuel, zero) = (self.builder.use_var(self.fuel), self.int(0));
        let steps = self.builder.ins().smax(count, zero);
        let has_fuel = self.builder.ins().icmp(IntCC::SignedLessThanOrEqual, steps, fuel);
        self.continue_if(has_fuel, true, self.bail);
        let fuel = self.builder.ins().isub(fuel, steps);
        self.builder.def_var(self.fuel, fuel);

        self.count_up(count, &first, details.stops, |this, counter, values| {
            this.learn(details.counter, vec![counter]);
            details
                .carried
                .iter()
                .zip(values)
                .for_each(|(carried, &value)| this.learn(carried.inner, vec![value]));
            if let Some(body) = this.schedule.region_of_term(term) {
                this.compute_due((body, 0));
            }
            details.carried.iter().map(|carried| this.value(carried.next)).collect()
        })
    }
}
