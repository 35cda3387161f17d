//! Operators and conversions on the plain evaluator's values.

use super::arithmetic::{self, Fault};
use super::eval::Evaluated;
use crate::lang::expr::Node;
use crate::lang::syntax::Operator;
use crate::lang::types::Type;
use crate::lang::value::{Symbols, Value};
use crate::source::{Diagnostic, Span};

/// Applies an operator to numbers or cells, for a result of type `ty`.
pub fn combine(
    operator: Operator,
    a: &Value,
    b: &Value,
    ty: &Type,
    span: &Span,
) -> Evaluated<Value> {
    let finite = |value: &Value| (*value != Value::INF).then(|| value.int());
    let integers = |a, b| arithmetic::integers(operator, a, b);
    let result = match ty {
        Type::Bool => integers(a.int(), b.int()).map(|bit| Value::Bool(bit != 0)),
        Type::Int => integers(a.int(), b.int()).map(Value::Int),
        Type::IntOrInf => arithmetic::integers_or_inf(operator, finite(a), finite(b))
            .map(|result| result.map_or(Value::INF, Value::Int)),
        Type::Float => arithmetic::floats(operator, a.float(), b.float()).map(Value::Float),
        _ => {
            let (a, b) = (a.cell(), if let &Value::Int(n) = b { (n, n) } else { b.cell() });
            integers(a.0, b.0).and_then(|row| Ok(Value::Cell(row, integers(a.1, b.1)?)))
        }
    };
    result.map_err(|fault| {
        let [a, b] = [a, b].map(|value| Symbols::default().show(value, &Type::Cell));
        arithmetic_fault(fault, span, format!("this is {a} {} {b}", operator.sign()))
    })
}

pub fn less(a: &Value, b: &Value) -> bool {
    match (a, b) {
        (Value::Float(_), _) | (_, Value::Float(_)) => a.float() < b.float(),
        _ => a.int() < b.int(),
    }
}

/// Gives a number the type of `node`.
pub fn convert(number: Value, node: &Node) -> Evaluated<Value> {
    match (&node.ty, &number) {
        (Type::Float, _) => Ok(Value::Float(number.float())),
        (Type::Int, Value::Float(_)) => {
            Err(arithmetic_fault(Fault::InfiniteInteger, &node.span, "this is `inf`".into()))
        }
        (Type::Int | Type::IntOrInf, Value::Bool(_)) => Ok(Value::Int(number.int())),
        _ => Ok(number),
    }
}

pub fn arithmetic_fault(fault: Fault, span: &Span, label: String) -> Diagnostic {
    Diagnostic::new(fault.code(), fault.message()).at(span, label)
}
