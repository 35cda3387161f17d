//! The errors for a value of the wrong type.

use crate::lang::expr::{Expr, Kind};
use crate::lang::types::Type;
use crate::lang::value::Value;
use crate::source::{Code, Diagnostic};

pub const ONE_WORD: &str =
    "a `start` such as \"left\" is a list of letters, unless the variable's `values` has that word";

pub fn mismatch(value: &Expr, message: &str) -> Diagnostic {
    Diagnostic::new(Code::Type, message).at(&value.span, format!("this is {}", value.ty))
}

pub fn not_an_integer(value: &Expr, what: &str) -> Diagnostic {
    let error = mismatch(value, &format!("{what} must be an integer"));
    match value.ty {
        Type::Float => error.help("`/` gives a float; `//` divides integers"),
        _ => error,
    }
}

pub fn disagreement(message: &str, value: &Expr, other: &Expr) -> Diagnostic {
    let error = mismatch(value, message).at(&other.span, format!("this is {}", other.ty));
    let quotable = [(value, other), (other, value)].into_iter().find(|(number, symbol)| {
        *number.ty.of_cell() == Type::Int && *symbol.ty.of_cell() == Type::Symbol
    });
    match quotable.map(|(number, symbol)| (&number.kind, &symbol.kind)) {
        Some((Kind::Constant(Value::Int(number)), _)) => error.help(format!(
            "if a board has any cell that is not an integer, all its cells are symbols: \
             write `'{number}'`"
        )),
        Some((_, Kind::Constant(Value::Symbol(_)))) => {
            error.help("a board of digits holds integers, which are written without quotes")
        }
        _ => error,
    }
}
