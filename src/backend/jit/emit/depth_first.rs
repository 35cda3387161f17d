//! The steps of a depth-first search in generated code.
//!
//! A routine that finds a goal gives the address of that state among the
//! [records](crate::backend::path_records).

use std::mem::offset_of;

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{Block, FuncRef, InstBuilder, MemFlagsData, Value};

use super::{Emitter, WORD};
use crate::backend::jit::instructions;
use crate::backend::routine::{BAILED, FULL, STOPPED};
use crate::search::space::{DEAD_END, FORBIDDEN, MAX_COST, NOT_ESTIMATED, Successors};
use crate::task::term::Term;

/// What all the routines of one search share.
#[repr(C)]
pub struct Tallies {
    /// States that may be expanded before `look` is called for more.
    pub allowance: u64,
    pub generated: u64,
    /// The least by which a child that was cut off went over the bound.
    pub least_excess: u64,
    pub met_dead_end: u64,
    pub params: *const i64,
    /// Gives a new allowance, or 0 to stop.
    pub look: unsafe extern "C" fn(*mut Tallies) -> u64,
}

/// The routines that a search calls.
pub struct Callees<F> {
    pub estimate: F,
    pub stages: Vec<F>,
    pub search: Vec<F>,
}

impl<F: Copy> Callees<F> {
    pub fn map<G>(&self, mut change: impl FnMut(F) -> G) -> Callees<G> {
        let [stages, search] =
            [&self.stages, &self.search].map(|all| all.iter().map(|&it| change(it)).collect());
        Callees { estimate: change(self.estimate), stages, search }
    }
}

impl Emitter<'_> {
    pub(super) fn tally(&mut self, offset: usize) -> Value {
        self.builder.ins().load(I64, MemFlagsData::trusted(), self.arguments[3], offset as i32)
    }

    fn set_tally(&mut self, offset: usize, value: Value) {
        self.builder.ins().store(MemFlagsData::trusted(), value, self.arguments[3], offset as i32);
    }

    fn add_to_tally(&mut self, offset: usize, amount: i64) {
        let (before, amount) = (self.tally(offset), self.builder.ins().iconst(I64, amount));
        let after = self.builder.ins().iadd(before, amount);
        self.set_tally(offset, after);
    }

    fn return_if(&mut self, test: Value, result: Value) {
        let [leave, stay] = [(); 2].map(|()| self.builder.create_block());
        self.builder.ins().brif(test, leave, &[], stay, &[]);
        self.builder.switch_to_block(leave);
        self.builder.set_cold_block(leave);
        self.builder.ins().return_(&[result]);
        self.builder.switch_to_block(stay);
        [leave, stay].into_iter().for_each(|block| self.builder.seal_block(block));
    }

    fn compare(&mut self, condition: IntCC, value: Value, with: u64) -> Value {
        let with = self.builder.ins().iconst(I64, with as i64);
        self.builder.ins().icmp(condition, value, with)
    }

    pub(super) fn count_expansion(&mut self) {
        let [look, counted] = [(); 2].map(|()| self.builder.create_block());
        let allowance = self.tally(offset_of!(Tallies, allowance));
        self.builder.ins().brif(allowance, counted, &[], look, &[]);

        self.builder.switch_to_block(look);
        self.builder.seal_block(look);
        self.builder.set_cold_block(look);
        let callee = self.tally(offset_of!(Tallies, look));
        let allowance = instructions::call_rust(&mut self.builder, callee, &[self.arguments[3]]);
        self.set_tally(offset_of!(Tallies, allowance), allowance);
        let (is_over, stopped) =
            (self.compare(IntCC::Equal, allowance, 0), self.int(STOPPED as usize));
        self.return_if(is_over, stopped);
        self.builder.ins().jump(counted, &[]);

        self.builder.switch_to_block(counted);
        self.builder.seal_block(counted);
        self.add_to_tally(offset_of!(Tallies, allowance), -1);
    }

    /// Goes into the child that has just been built, with the routine `into`, if it is within the bound.
    pub(super) fn descend(&mut self, cost: Term, estimate: Option<Term>, into: usize, skip: Block) {
        let ([state, _, left, tallies, _], flags) = (self.arguments, MemFlagsData::trusted());
        let stride = ((Successors::STATE + self.width) * WORD) as i32;
        let callees = self.callees.expect("only a search descends");
        let offset = self.int(stride as usize);
        let child = self.builder.ins().iadd(state, offset);
        let normalised = (!callees.stages.is_empty()).then(|| {
            let handed_on = match estimate {
                Some(estimate) => self.value(estimate),
                None => self.int(NOT_ESTIMATED as usize),
            };
            callees.stages.iter().fold(handed_on, |it, &stage| self.normalise(stage, child, it))
        });
        let mut differs = self.int(0);
        for index in 0..self.width {
            let at = (index * WORD) as i32;
            let new = self.built.get(&index).copied();
            let new =
                new.unwrap_or_else(|| self.builder.ins().load(I64, flags, state, stride + at));
            let earlier = self.builder.ins().load(I64, flags, state, at - stride);
            let difference = self.builder.ins().bxor(new, earlier);
            differs =
                if index == 0 { difference } else { self.builder.ins().bor(differs, difference) };
        }
        self.continue_if(differs, true, skip);

        let may_be_special =
            normalised.is_some() || estimate.is_none_or(|it| self.terms.bounds(it).low < 0);
        let estimate = match (normalised, estimate) {
            (Some(kept), _) => self.estimate_if_lost(callees.estimate, kept, child, skip),
            (None, Some(estimate)) => self.value(estimate),
            (None, None) => self.estimate_of(callees.estimate, child, skip),
        };
        self.add_to_tally(offset_of!(Tallies, generated), 1);
        let [cut_off, dead_end] = [(); 2].map(|()| self.builder.create_block());
        if may_be_special {
            let is_finite = self.compare(IntCC::UnsignedLessThanOrEqual, estimate, MAX_COST);
            self.continue_if(is_finite, true, dead_end);
        }
        let cost = self.value(cost);
        let left = self.builder.ins().isub(left, cost);
        let is_within = self.builder.ins().icmp(IntCC::SignedLessThanOrEqual, estimate, left);
        self.continue_if(is_within, true, cut_off);

        let cost_at = ((self.width + Successors::COST) * WORD) as i32;
        self.builder.ins().store(flags, cost, state, cost_at);
        let call = self.builder.ins().call(callees.search[into], &[child, estimate, left, tallies]);
        let result = self.builder.inst_results(call)[0];
        self.return_if(result, result);
        self.builder.ins().jump(skip, &[]);

        self.builder.switch_to_block(dead_end);
        self.builder.seal_block(dead_end);
        let marker = self.int(DEAD_END as usize);
        self.set_tally(offset_of!(Tallies, met_dead_end), marker);
        self.builder.ins().jump(skip, &[]);

        self.builder.switch_to_block(cut_off);
        self.builder.seal_block(cut_off);
        let (excess, least) = (
            self.builder.ins().isub(estimate, left),
            self.tally(offset_of!(Tallies, least_excess)),
        );
        let is_less = self.builder.ins().icmp(IntCC::UnsignedLessThan, excess, least);
        self.continue_if(is_less, true, skip);
        self.set_tally(offset_of!(Tallies, least_excess), excess);
    }

    /// Puts the child in its normal form by one `stage`, and gives what is then known of its estimate.
    fn normalise(&mut self, stage: FuncRef, child: Value, estimate: Value) -> Value {
        let (flags, size) = (MemFlagsData::trusted(), self.int(self.width * WORD));
        let record = self.builder.ins().iadd(child, size);
        let (end, params) = (self.end_of(record), self.tally(offset_of!(Tallies, params)));
        let call = self.builder.ins().call(stage, &[child, estimate, record, end, params]);
        let filled = self.builder.inst_results(call)[0];
        let [changed, after] = [(); 2].map(|()| self.builder.create_block());
        let result = self.builder.append_block_param(after, I64);
        self.builder.ins().brif(filled, changed, &[], after, &[estimate.into()]);
        self.builder.switch_to_block(changed);
        self.builder.seal_block(changed);
        let has_failed = self.compare(IntCC::UnsignedGreaterThanOrEqual, filled, FULL.min(BAILED));
        self.continue_if(has_failed, false, self.bail);
        let mut word = |at: usize| self.builder.ins().load(I64, flags, record, (at * WORD) as i32);
        let words: Vec<_> = (0..self.width).map(|index| word(Successors::STATE + index)).collect();
        let estimate = word(Successors::ESTIMATE);
        for (index, word) in words.into_iter().enumerate() {
            self.builder.ins().store(flags, word, child, (index * WORD) as i32);
        }
        self.builder.ins().jump(after, &[estimate.into()]);
        self.builder.switch_to_block(after);
        self.builder.seal_block(after);
        self.built.clear();
        result
    }

    fn estimate_if_lost(&mut self, by: FuncRef, kept: Value, child: Value, skip: Block) -> Value {
        let [lost, after] = [(); 2].map(|()| self.builder.create_block());
        let result = self.builder.append_block_param(after, I64);
        let is_lost = self.compare(IntCC::Equal, kept, NOT_ESTIMATED);
        self.builder.ins().brif(is_lost, lost, &[], after, &[kept.into()]);
        self.builder.switch_to_block(lost);
        self.builder.seal_block(lost);
        let estimate = self.estimate_of(by, child, skip);
        self.builder.ins().jump(after, &[estimate.into()]);
        self.builder.switch_to_block(after);
        self.builder.seal_block(after);
        result
    }

    fn estimate_of(&mut self, by: FuncRef, child: Value, skip: Block) -> Value {
        let (unused, params) = (self.int(0), self.tally(offset_of!(Tallies, params)));
        let call = self.builder.ins().call(by, &[child, unused, unused, unused, params]);
        let estimate = self.builder.inst_results(call)[0];
        for (special, otherwise) in [(BAILED, self.bail), (FORBIDDEN, skip)] {
            let is_it = self.compare(IntCC::Equal, estimate, special);
            self.continue_if(is_it, false, otherwise);
        }
        estimate
    }
}
