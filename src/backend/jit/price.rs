//! What Cranelift will take to compile a function.

use cranelift_codegen::ir::{Function, ValueDef};
use foldhash::HashMap;

/// What compiling holds for each instruction, and for each live block.
const BYTES: (u64, u64) = (1000, 24);

/// About the most memory that compiling it takes at once.
pub fn bytes(function: &Function) -> u64 {
    BYTES.0 * function.dfg.num_insts() as u64 + BYTES.1 * live_blocks(function)
}

/// For each value, the blocks through which it is kept, added up. Allocating registers takes time
/// and memory in step with this, and it can grow with the square of the code.
pub fn live_blocks(function: &Function) -> u64 {
    let Function { stencil, .. } = function;
    let (layout, flow) = (&stencil.layout, &stencil.dfg);
    let places: HashMap<_, _> = layout.blocks().zip(0u64..).collect();
    let mut kept = vec![0; flow.num_values()];
    for block in layout.blocks() {
        for value in layout.block_insts(block).flat_map(|it| flow.inst_values(it)) {
            let value = flow.resolve_aliases(value);
            let origin = match flow.value_def(value) {
                ValueDef::Result(instruction, _) => layout.inst_block(instruction),
                ValueDef::Param(block, _) => Some(block),
                ValueDef::Union(..) => None,
            };
            let born = origin.and_then(|it| places.get(&it)).unwrap_or(&places[&block]);
            kept[value.as_u32() as usize] = places[&block].saturating_sub(*born);
        }
    }
    kept.iter().sum()
}
