//! Switches and loops.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{I32, I64};
use cranelift_codegen::ir::{Block, BlockArg, InstBuilder, JumpTableData, Value};

use super::Emitter;
use crate::backend::schedule::{Region, Schedule};
use crate::backend::step::Step;
use crate::task::Repeat;
use crate::task::term::Term;

fn arguments(values: &[Value]) -> Vec<BlockArg> {
    values.iter().map(|&value| value.into()).collect()
}

impl Emitter<'_> {
    fn jump_among(&mut self, index: Value, blocks: &[Block], otherwise: Block) {
        let mut target = |block| self.builder.func.dfg.block_call(block, &[]);
        let targets: Vec<_> = blocks.iter().map(|&block| target(block)).collect();
        let table = JumpTableData::new(target(otherwise), &targets);
        let (table, index) =
            (self.builder.create_jump_table(table), self.builder.ins().ireduce(I32, index));
        self.builder.ins().br_table(index, table);
    }

    /// The arms have the regions from the `first` on.
    pub(super) fn each_bit(&mut self, set: Term, arms: &[Vec<Step>], first: Region) {
        let (set, left) = (self.value(set), self.builder.declare_var(I64));
        let [choose, after] = [(); 2].map(|()| self.builder.create_block());
        let blocks: Vec<_> = arms.iter().map(|_| self.builder.create_block()).collect();
        self.builder.def_var(left, set);
        self.builder.ins().jump(choose, &[]);
        self.builder.switch_to_block(choose);
        let (set, one) = (self.builder.use_var(left), self.int(1));
        let (lowest, borrowed) = (self.builder.ins().ctz(set), self.builder.ins().isub(set, one));
        let rest = self.builder.ins().band(set, borrowed);
        self.builder.def_var(left, rest);
        self.jump_among(lowest, &blocks, after);
        for (number, (arm, block)) in arms.iter().zip(blocks).enumerate() {
            self.builder.switch_to_block(block);
            self.builder.seal_block(block);
            self.steps(arm, first.next(number), choose);
        }
        self.builder.seal_block(choose);
        self.builder.switch_to_block(after);
        self.builder.seal_block(after);
    }

    pub(super) fn switch(&mut self, pivot: Term, arms: &[Vec<Step>]) {
        let (pivot, after) = (self.value(pivot), self.builder.create_block());
        let blocks: Vec<_> = arms
            .iter()
            .map(|arm| if arm.is_empty() { after } else { self.builder.create_block() })
            .collect();
        self.jump_among(pivot, &blocks, after);
        for (arm, block) in arms.iter().zip(blocks).filter(|(arm, _)| !arm.is_empty()) {
            self.builder.switch_to_block(block);
            self.builder.seal_block(block);
            let own = Schedule::new(self.terms, arm, |term| self.known.contains_key(&term));
            let outer = std::mem::replace(&mut self.schedule, own);
            self.steps(arm, Schedule::ROOT, after);
            self.schedule = outer;
        }
        self.builder.switch_to_block(after);
        self.builder.seal_block(after);
    }

    pub(super) fn repeat(&mut self, repeat: Repeat, inner: &[Step], region: Region) {
        let count = self.int(repeat.count);
        self.count_up(count, &[], false, |this, counter, _| {
            let next = this.builder.create_block();
            this.learn(repeat.counter, vec![counter]);
            this.steps(inner, region, next);
            this.builder.switch_to_block(next);
            this.builder.seal_block(next);
            Vec::new()
        });
    }

    /// A loop that carries values from turn to turn, and gives them at its end.
    pub(super) fn count_up(
        &mut self,
        count: Value,
        first: &[Value],
        stops: bool,
        turn: impl FnOnce(&mut Self, Value, &[Value]) -> Vec<Value>,
    ) -> Vec<Value> {
        let [header, exit] = [(); 2].map(|()| self.builder.create_block());
        let first = [first, &[self.int(0)]].concat();
        let types: Vec<_> =
            first.iter().map(|&value| self.builder.func.dfg.value_type(value)).collect();
        let mut carried: Vec<_> =
            types.iter().map(|&ty| self.builder.append_block_param(header, ty)).collect();
        let counter = carried.pop().expect("the counter comes last");
        self.builder.ins().jump(header, &arguments(&first));
        self.builder.switch_to_block(header);
        let has_more = self.builder.ins().icmp(IntCC::SignedLessThan, counter, count);
        self.continue_if(has_more, true, exit);
        if stops {
            self.continue_if(carried[0], false, exit);
        }
        let mut next = self.scoped(|this| turn(this, counter, &carried));
        let one = self.int(1);
        next.push(self.builder.ins().iadd(counter, one));
        self.builder.ins().jump(header, &arguments(&next));
        self.builder.seal_block(header);
        self.builder.switch_to_block(exit);
        self.builder.seal_block(exit);
        carried
    }
}
