//! The Cranelift instructions for each operation. Integers and booleans are `I64`.

use cranelift_codegen::ir::condcodes::{FloatCC, IntCC};
use cranelift_codegen::ir::types::{F64, I64};
use cranelift_codegen::ir::{AbiParam, InstBuilder, MemFlagsData, Signature, Value};
use cranelift_frontend::FunctionBuilder;

use crate::lang::syntax::Operator;
use crate::task::operations::{Binary, Unary};
use crate::task::table::Table;

/// The operations that have no instruction, which generated code calls back for.
const CALLED: [Binary; 6] = [
    Binary::Gcd,
    Binary::Power,
    Binary::PowerFails,
    Binary::Float(Operator::FloorDivide),
    Binary::Float(Operator::Remainder),
    Binary::Float(Operator::Power),
];

extern "C" fn call_back(operation: usize, a: i64, b: i64) -> i64 {
    CALLED[operation].apply(a, b)
}

pub fn unary(builder: &mut FunctionBuilder, op: Unary, a: Value) -> Value {
    if op == Unary::Not {
        let one = builder.ins().iconst(I64, 1);
        return builder.ins().bxor(a, one);
    }
    let ins = builder.ins();
    match op {
        Unary::Not | Unary::Popcount => ins.popcnt(a),
        Unary::TrailingZeros => ins.ctz(a),
        Unary::ToFloat => ins.fcvt_from_sint(F64, a),
        Unary::FromBits => ins.bitcast(F64, MemFlagsData::new(), a),
        Unary::FloatNegate => ins.fneg(a),
        Unary::FloatAbs => ins.fabs(a),
        Unary::Sqrt => ins.sqrt(a),
        Unary::Ceil => ins.ceil(a),
        Unary::Nearest => ins.nearest(a),
        Unary::ToInt => ins.fcvt_to_sint_sat(I64, a),
    }
}

pub fn binary(builder: &mut FunctionBuilder, op: Binary, a: Value, b: Value) -> Value {
    if let Some(operation) = CALLED.iter().position(|&called| called == op) {
        return call(builder, operation, [a, b], op.gives_float());
    }
    let ins = builder.ins();
    let result = match op {
        Binary::Add => ins.iadd(a, b),
        Binary::Sub | Binary::Distance => ins.isub(a, b),
        Binary::Mul => ins.imul(a, b),
        Binary::MulOverflows => ins.smul_overflow(a, b).1,
        Binary::Quotient => ins.sdiv(a, b),
        Binary::Remainder => ins.srem(a, b),
        Binary::Shl => ins.ishl(a, b),
        Binary::Shr => ins.sshr(a, b),
        Binary::ShrUnsigned => ins.ushr(a, b),
        Binary::And => ins.band(a, b),
        Binary::Or => ins.bor(a, b),
        Binary::Xor => ins.bxor(a, b),
        Binary::Min => ins.smin(a, b),
        Binary::Max => ins.smax(a, b),
        Binary::MinUnsigned => ins.umin(a, b),
        Binary::Eq => ins.icmp(IntCC::Equal, a, b),
        Binary::Less => ins.icmp(IntCC::SignedLessThan, a, b),
        Binary::FloatEq => ins.fcmp(FloatCC::Equal, a, b),
        Binary::FloatLess => ins.fcmp(FloatCC::LessThan, a, b),
        Binary::Float(Operator::Add) => ins.fadd(a, b),
        Binary::Float(Operator::Subtract) => ins.fsub(a, b),
        Binary::Float(Operator::Multiply) => ins.fmul(a, b),
        Binary::Float(Operator::Divide) => ins.fdiv(a, b),
        Binary::Float(_) | Binary::Gcd | Binary::Power | Binary::PowerFails => {
            unreachable!("{op:?} is called for")
        }
    };
    match op {
        Binary::Distance => builder.ins().iabs(result),
        Binary::MulOverflows | Binary::Eq | Binary::Less | Binary::FloatEq | Binary::FloatLess => {
            builder.ins().uextend(I64, result)
        }
        _ => result,
    }
}

fn call(
    builder: &mut FunctionBuilder,
    operation: usize,
    operands: [Value; 2],
    on_floats: bool,
) -> Value {
    let [a, b] = operands
        .map(|it| if on_floats { builder.ins().bitcast(I64, MemFlagsData::new(), it) } else { it });
    let operation = builder.ins().iconst(I64, operation as i64);
    let callee = builder.ins().iconst(I64, (call_back as *const ()).expose_provenance() as i64);
    let result = call_rust(builder, callee, &[operation, a, b]);
    if on_floats { unary(builder, Unary::FromBits, result) } else { result }
}

/// Calls the `extern "C"` function at an address. Its arguments and its result are each a word.
pub fn call_rust(builder: &mut FunctionBuilder, callee: Value, arguments: &[Value]) -> Value {
    let mut signature = Signature::new(builder.func.signature.call_conv);
    signature.params = vec![AbiParam::new(I64); arguments.len()];
    signature.returns = vec![AbiParam::new(I64)];
    let signature = builder.import_signature(signature);
    let call = builder.ins().call_indirect(signature, callee, arguments);
    builder.inst_results(call)[0]
}

/// The address of the item at `index` in an array of items of `size` bytes.
pub fn address(builder: &mut FunctionBuilder, base: Value, index: Value, size: usize) -> Value {
    let offset = match size {
        1 => index,
        _ => {
            let scale = builder.ins().iconst(I64, i64::from(size.ilog2()));
            builder.ins().ishl(index, scale)
        }
    };
    builder.ins().iadd(base, offset)
}

/// The code holds this address, so the table must outlive it.
pub fn base_of(builder: &mut FunctionBuilder, table: &Table) -> Value {
    builder.ins().iconst(I64, table.bytes().0.as_ptr().expose_provenance() as i64)
}

pub fn lookup(builder: &mut FunctionBuilder, table: &Table, base: Value, index: Value) -> Value {
    let size = table.bytes().1;
    let address = address(builder, base, index, size);
    let flags = MemFlagsData::trusted().with_readonly();
    match table {
        Table::U8(_) => builder.ins().uload8(I64, flags, address, 0),
        Table::I16(_) => builder.ins().sload16(I64, flags, address, 0),
        Table::I32(_) => builder.ins().sload32(flags, address, 0),
        Table::Large(_) if size == 1 => builder.ins().uload8(I64, flags, address, 0),
        Table::Large(_) if size == 2 => builder.ins().uload16(I64, flags, address, 0),
        Table::Large(_) if size == 4 => builder.ins().uload32(flags, address, 0),
        Table::I64(_) | Table::Large(_) => builder.ins().load(I64, flags, address, 0),
    }
}
