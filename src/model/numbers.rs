//! Operators and conversions on the plain evaluator's values.

use super::arithmetic::{self, Fault};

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
) -> Result<Value, Diagnostic> {
    if let Value::Tuple(parts) = a {
        let other = |at: usize| if let Value::Tuple(others) = b { &others[at] } else { b };
        let parts = parts
            .iter()
            .enumerate()
            .map(|(at, it)| combine(operator, it, other(at), &Type::Int, span));
        return parts.collect::<Result<_, _>>().map(Value::Tuple);
    }
    let finite = |value: &Value| (*value != Value::INF).then(|| value.int());
    let integers = |a, b| arithmetic::integers(operator, a, b);
    let result = match ty {
        Type::Bool => integers(a.int(), b.int()).map(|bit| Value::Bool(bit != 0)),
        Type::Int => integers(a.int(), b.int()).map(Value::Int),
        Type::IntOrInf => arithmetic::integers_or_inf(operator, finite(a), finite(b))
            .map(|result| result.map_or(Value::INF, Value::Int)),
        Type::Extended if let (Value::Int(a), Value::Int(b)) = (a, b) => {
            integers(*a, *b).and_then(extended)
        }
        Type::Extended => {
            arithmetic::floats(operator, a.float(), b.float()).map(|result| match operator {
                Operator::Min | Operator::Max => if result == a.float() { a } else { b }.clone(),
                _ if result.is_finite() => Value::Int(result as i64),
                _ => Value::Float(result),
            })
        }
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

/// Terms use the least and the greatest integer for the two infinities.
fn extended(number: i64) -> Result<Value, Fault> {
    if number == i64::MIN || number == i64::MAX {
        Err(Fault::Overflow)
    } else {
        Ok(Value::Int(number))
    }
}

/// By how much an integer exceeds the nearest float.
pub fn rounding_error(number: &Value) -> i64 {
    match *number {
        Value::Int(number) => (i128::from(number) - number as f64 as i128) as i64,
        _ => 0,
    }
}

/// Python's `int`.
pub fn truncate(number: f64) -> Result<i64, Fault> {
    match number {
        _ if number.is_infinite() => Err(Fault::InfiniteInteger),
        _ if number.abs() >= i64::MAX as f64 => Err(Fault::Overflow),
        _ => Ok(number as i64),
    }
}

pub fn less(a: &Value, b: &Value) -> bool {
    match (a, b) {
        (Value::Float(_), _) | (_, Value::Float(_)) => a.float() < b.float(),
        _ => a.int() < b.int(),
    }
}

/// Gives a number the type of `node`.
pub fn convert(number: Value, node: &Node) -> Result<Value, Diagnostic> {
    match (&node.ty, &number) {
        (Type::Float, _) => Ok(Value::Float(number.float())),
        (Type::Int, Value::Float(_)) => {
            Err(arithmetic_fault(Fault::InfiniteInteger, &node.span, "this is `inf`".into()))
        }
        (Type::Extended, Value::Int(_) | Value::Bool(_)) => extended(number.int())
            .map_err(|fault| arithmetic_fault(fault, &node.span, "here".into())),
        (Type::Int | Type::IntOrInf, Value::Bool(_)) => Ok(Value::Int(number.int())),
        _ => Ok(number),
    }
}

pub fn arithmetic_fault(fault: Fault, span: &Span, label: String) -> Diagnostic {
    Diagnostic::new(fault.code(), fault.message()).at(span, label)
}
