//! Calls from generated code to a [`Kernel`], through arrays on the stack.
#![allow(unsafe_code)]

use std::sync::Arc;

use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{
    AbiParam, InstBuilder, MemFlagsData, Signature, StackSlotData, StackSlotKind, Value,
};

use super::{Emitter, WORD};
use crate::task::kernel::Kernel;
use crate::task::term::Call;

/// `words` holds `count` arguments, and then room for the results, which has been filled.
unsafe extern "C" fn run(kernel: &Kernel, words: *mut i64, count: usize) {
    // SAFETY: the code that `call_kernel` writes passes a stack slot of this size, which is its alone.
    let words = unsafe { std::slice::from_raw_parts_mut(words, count + kernel.result_count()) };
    let (arguments, results) = words.split_at_mut(count);
    kernel.run(arguments, results);
}

impl Emitter<'_> {
    /// The code holds the kernel's address, so the kernel must outlive it.
    pub(super) fn call_kernel(&mut self, Call { kernel, arguments }: &Call) -> Vec<Value> {
        let (count, flags) = (arguments.len(), MemFlagsData::trusted());
        let end = count + kernel.result_count();
        let slot = StackSlotData::new(
            StackSlotKind::ExplicitSlot,
            (end * WORD) as u32,
            WORD.ilog2() as u8,
        );
        let slot = self.builder.create_sized_stack_slot(slot);
        let words = self.builder.ins().stack_addr(I64, slot, 0);
        for index in 0..end {
            let value = match arguments.get(index) {
                Some(&argument) => self.value(argument),
                None => self.int(0),
            };
            self.builder.ins().store(flags, value, words, (index * WORD) as i32);
        }
        let mut signature = Signature::new(self.builder.func.signature.call_conv);
        signature.params = vec![AbiParam::new(I64); 3];
        let (signature, callee) = (
            self.builder.import_signature(signature),
            self.int((run as *const ()).expose_provenance()),
        );
        let passed = [self.int(Arc::as_ptr(kernel).expose_provenance()), words, self.int(count)];
        self.builder.ins().call_indirect(signature, callee, &passed);
        (count..end)
            .map(|index| self.builder.ins().load(I64, flags, words, (index * WORD) as i32))
            .collect()
    }
}
