//! Steps and terms to Cranelift's form.

mod control;
mod depth_first;
mod kernels;
mod listed;
mod values;

use std::collections::BTreeMap;

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{Block, FuncRef, InstBuilder, MemFlagsData, Value};
use cranelift_codegen::isa::TargetFrontendConfig;
use cranelift_frontend::{FunctionBuilder, Variable};
use foldhash::HashMap;

pub use depth_first::{Callees, Tallies};

use super::instructions;
use crate::backend::lower::Patch;
use crate::backend::routine::{BAILED, FULL};
use crate::backend::schedule::{Point, Region, Schedule};
use crate::backend::step::Step;
use crate::search::space::Successors;
use crate::source::limits;
use crate::task::term::{TableId, Term, Terms};

const WORD: usize = size_of::<u64>();
/// A wider state is copied by `memcpy`.
const WIDEST_INLINE: usize = 8;

/// Writes a routine that takes a state, its estimate, the start and the end of a buffer for
/// successors, and the run-time params.
///
/// With `callees`, it is part of a depth-first search, and takes a state, its estimate, what is
/// left of the bound, and the [`Tallies`].
pub fn emit(
    mut builder: FunctionBuilder,
    target: TargetFrontendConfig,
    terms: &Terms,
    width: usize,
    callees: Option<&Callees<FuncRef>>,
    steps: &[Step],
) {
    let entry = builder.create_block();
    builder.append_block_params_for_function_params(entry);
    builder.switch_to_block(entry);
    let given = builder.block_params(entry);
    let arguments: [_; 5] = std::array::from_fn(|index| given[index.min(given.len() - 1)]);
    let buffer = arguments[2];
    let [next_record, fuel] = [(); 2].map(|()| builder.declare_var(I64));
    builder.def_var(next_record, buffer);
    let all_fuel = builder.ins().iconst(I64, limits::LOOP_STEPS as i64);
    builder.def_var(fuel, all_fuel);
    let [bail, full, done] = [(); 3].map(|()| builder.create_block());
    let schedule = Schedule::new(terms, steps, |_| false);
    let mut emitter = Emitter {
        builder,
        target,
        terms,
        width,
        schedule,
        known: HashMap::default(),
        learned: Vec::new(),
        bases: Vec::new(),
        arguments,
        callees,
        built: BTreeMap::new(),
        next_record,
        fuel,
        bail,
        full,
    };
    emitter.steps(steps, Schedule::ROOT, done);

    let mut builder = emitter.builder;
    builder.switch_to_block(done);
    let end = builder.use_var(next_record);
    let filled = if callees.is_none() {
        builder.ins().isub(end, buffer)
    } else {
        builder.ins().iconst(I64, 0)
    };
    builder.ins().return_(&[filled]);
    for (block, result) in [(bail, BAILED), (full, FULL)] {
        builder.switch_to_block(block);
        builder.set_cold_block(block);
        let result = builder.ins().iconst(I64, result as i64);
        builder.ins().return_(&[result]);
    }
    builder.seal_all_blocks();
    builder.finalize(target);
}

struct Emitter<'a> {
    builder: FunctionBuilder<'a>,
    target: TargetFrontendConfig,
    terms: &'a Terms,
    width: usize,
    schedule: Schedule,
    /// The terms that have been computed on every path to here. A loop has several values.
    known: HashMap<Term, Vec<Value>>,
    /// The same terms, in order, so that a branch can forget its own.
    learned: Vec<Term>,
    /// The addresses of the tables that have been used on every path to here.
    bases: Vec<(TableId, Value)>,
    arguments: [Value; 5],
    callees: Option<&'a Callees<FuncRef>>,
    /// The words of the last successor built that are known without reading it back.
    built: BTreeMap<usize, Value>,
    next_record: Variable,
    /// Loop steps left. Without them, the plain evaluator decides whether that is a fault.
    fuel: Variable,
    bail: Block,
    full: Block,
}

impl Emitter<'_> {
    fn int(&mut self, value: usize) -> Value {
        self.builder.ins().iconst(I64, value as i64)
    }

    fn is_depth_first(&self) -> bool {
        self.callees.is_some()
    }

    fn scoped<T>(&mut self, emit: impl FnOnce(&mut Self) -> T) -> T {
        let (count, base_count) = (self.learned.len(), self.bases.len());
        let result = emit(self);
        self.bases.truncate(base_count);
        self.learned.drain(count..).for_each(|term| drop(self.known.remove(&term)));
        result
    }

    fn learn(&mut self, term: Term, values: Vec<Value>) {
        self.known.insert(term, values);
        self.learned.push(term);
    }

    fn compute_due(&mut self, point: Point) {
        for index in 0..self.schedule.due(point).len() {
            self.value(self.schedule.due(point)[index]);
        }
    }

    /// Goes on only if `test` is as `wanted`, and otherwise jumps away.
    fn continue_if(&mut self, test: Value, wanted: bool, otherwise: Block) {
        let next = self.builder.create_block();
        let (yes, no) = if wanted { (next, otherwise) } else { (otherwise, next) };
        self.builder.ins().brif(test, yes, &[], no, &[]);
        self.builder.switch_to_block(next);
        self.builder.seal_block(next);
    }

    /// Emits the steps, and then a jump to `after`.
    fn steps(&mut self, steps: &[Step], region: Region, after: Block) {
        self.scoped(|this| {
            for (index, step) in steps.iter().enumerate() {
                this.compute_due((region, index));
                this.step(step, (region, index), after);
                if let Step::Return(_) | Step::Found = step {
                    return;
                }
            }
            this.builder.ins().jump(after, &[]);
        });
    }

    fn step(&mut self, step: &Step, point: Point, skip: Block) {
        match step {
            Step::Require(Term::TRUE, true) | Step::Bail(Term::FALSE) => {}
            &Step::Require(test, wanted) => {
                let test = self.value(test);
                self.continue_if(test, wanted, skip);
            }
            &Step::Bail(fault) => {
                let fault = self.value(fault);
                self.continue_if(fault, false, self.bail);
            }
            &Step::Compute(term) => _ = self.value(term),
            Step::Block(inner) => {
                let after = self.builder.create_block();
                self.steps(inner, self.schedule.region_of_step(point), after);
                self.builder.switch_to_block(after);
                self.builder.seal_block(after);
            }
            Step::Switch(pivot, arms) => self.switch(*pivot, arms),
            Step::EachBit(set, arms) => {
                self.each_bit(*set, arms, self.schedule.region_of_step(point))
            }
            Step::Repeat(repeat, inner) => {
                self.repeat(*repeat, inner, self.schedule.region_of_step(point))
            }
            Step::Build { words, patches, may_idle } => {
                self.build(words, patches, (!may_idle).then_some(skip))
            }
            &Step::Keep { operator, cost, estimate, .. } => {
                let record = self.builder.use_var(self.next_record);
                for (term, place) in [
                    (operator, Successors::OPERATOR),
                    (cost, Successors::COST),
                    (estimate, Successors::ESTIMATE),
                ] {
                    let value = self.value(term);
                    self.builder.ins().store(
                        MemFlagsData::trusted(),
                        value,
                        record,
                        (place * WORD) as i32,
                    );
                }
                let next = self.end_of(record);
                self.builder.def_var(self.next_record, next);
            }
            Step::KeepListed(listed) => self.keep_listed(listed),
            Step::Count => self.count_expansion(),
            &Step::Descend { cost, estimate, into } => self.descend(cost, estimate, into, skip),
            Step::Found => _ = self.builder.ins().return_(&self.arguments[..1]),
            &Step::Return(result) => {
                let result = self.value(result);
                self.builder.ins().return_(&[result]);
            }
        }
    }

    fn end_of(&mut self, record: Value) -> Value {
        let size = self.int((Successors::STATE + self.width) * WORD);
        self.builder.ins().iadd(record, size)
    }

    fn old_word(&mut self, index: usize) -> Value {
        self.builder.ins().load(
            I64,
            MemFlagsData::trusted().with_readonly(),
            self.arguments[0],
            (index * WORD) as i32,
        )
    }

    /// The address at which to build a successor's state.
    fn room_for_child(&mut self) -> Value {
        if self.is_depth_first() {
            return self.end_of(self.arguments[0]);
        }
        let record = self.builder.use_var(self.next_record);
        let end = self.end_of(record);
        let has_room =
            self.builder.ins().icmp(IntCC::UnsignedLessThanOrEqual, end, self.arguments[3]);
        self.continue_if(has_room, true, self.full);
        let header = self.int(Successors::STATE * WORD);
        self.builder.ins().iadd(record, header)
    }

    fn build(
        &mut self,
        words: &BTreeMap<usize, Term>,
        patches: &[Patch],
        if_unchanged: Option<Block>,
    ) {
        let flags = MemFlagsData::trusted();
        let child = self.room_for_child();
        self.built.clear();
        if self.width > WIDEST_INLINE {
            let size = self.int(self.width * WORD);
            self.builder.call_memcpy(self.target, child, self.arguments[0], size);
        } else {
            for index in (0..self.width).filter(|index| !words.contains_key(index)) {
                let old = self.old_word(index);
                self.builder.ins().store(flags, old, child, (index * WORD) as i32);
                self.built.insert(index, old);
            }
        }
        let mut pairs = Vec::new();
        for (&index, &word) in words {
            let new = self.value(word);
            self.builder.ins().store(flags, new, child, (index * WORD) as i32);
            pairs.push((new, self.old_word(index)));
            self.built.insert(index, new);
        }
        if !patches.is_empty() {
            self.built.clear();
            pairs = self.patch(child, patches, words.keys().copied());
        }
        let Some(skip) = if_unchanged else { return };
        let differences: Vec<_> =
            pairs.into_iter().map(|(new, old)| self.builder.ins().bxor(new, old)).collect();
        let changed = differences.into_iter().reduce(|a, b| self.builder.ins().bor(a, b));
        let changed = changed.unwrap_or_else(|| self.int(0));
        self.continue_if(changed, true, skip);
    }

    /// Applies the patches, and gives the new and old value of every word that may have changed.
    fn patch(
        &mut self,
        child: Value,
        patches: &[Patch],
        stored: impl Iterator<Item = usize>,
    ) -> Vec<(Value, Value)> {
        let flags = MemFlagsData::trusted();
        let mut indices: Vec<_> = stored.map(|index| self.int(index)).collect();
        for patch in patches {
            let [index, mask, bits] =
                [patch.word, patch.mask, patch.bits].map(|term| self.value(term));
            let address = instructions::address(&mut self.builder, child, index, WORD);
            let old = self.builder.ins().load(I64, flags, address, 0);
            let keep = self.builder.ins().bnot(mask);
            let kept = self.builder.ins().band(old, keep);
            let new = self.builder.ins().bor(kept, bits);
            self.builder.ins().store(flags, new, address, 0);
            indices.push(index);
        }
        indices
            .into_iter()
            .map(|index| (self.word_at(child, index), self.word_at(self.arguments[0], index)))
            .collect()
    }

    fn word_at(&mut self, state: Value, index: Value) -> Value {
        let address = instructions::address(&mut self.builder, state, index, WORD);
        self.builder.ins().load(I64, MemFlagsData::trusted(), address, 0)
    }
}
