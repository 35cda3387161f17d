//! The built-in functions of strings.

use std::sync::Arc;

use super::context::{Checked, Checker};
use super::errors::mismatch;
use crate::lang::expr::{Expr, Op, TextOp, apply};
use crate::lang::types::Type;
use crate::source::Span;

impl Checker {
    pub(super) fn text_function(&mut self, name: &str, value: &Expr, span: &Span) -> Checked<Expr> {
        let (op, ty) = match (name, &value.ty) {
            ("str", Type::Symbol) => return Ok(Arc::clone(value)),
            ("int", Type::Float) => return Ok(apply(Op::Truncate, [value], Type::Int, span)),
            ("int", Type::Symbol) => (TextOp::ToInt, Type::Int),
            ("int", _) => {
                return self.integer(value, "the argument of `int`, unless a float or a string,");
            }
            ("str", Type::Bool) => return self.derived("'True' if a else 'False'", &[value], span),
            ("str" | "chr", _) => {
                let number = self.integer(value, &format!("the argument of `{name}`"))?;
                let op = if name == "str" { TextOp::FromInt } else { TextOp::Chr };
                return Ok(apply(Op::Text(op), [&number], Type::Symbol, span));
            }
            (_, ty) if *ty != Type::Symbol => {
                let error = mismatch(value, &format!("`{name}` needs a symbol"));
                return self.fail(match ty.item() {
                    Some(Type::Symbol) => {
                        error.help(format!("for each letter, write `[{name}(c) for c in ...]`"))
                    }
                    _ => error,
                });
            }
            ("ord", _) => (TextOp::Ord, Type::Int),
            ("lower", _) => (TextOp::Lower, Type::Symbol),
            ("upper", _) => (TextOp::Upper, Type::Symbol),
            ("islower", _) => (TextOp::IsLower, Type::Bool),
            ("isupper", _) => (TextOp::IsUpper, Type::Bool),
            ("isdigit", _) => (TextOp::IsDigit, Type::Bool),
            _ => (TextOp::IsAlpha, Type::Bool),
        };
        Ok(apply(Op::Text(op), [value], ty, span))
    }

    /// `', '.join(words)`.
    pub(super) fn join(&mut self, separator: &Expr, words: &Expr, span: &Span) -> Checked<Expr> {
        let words = self.sequence(words)?;
        if separator.ty != Type::Symbol {
            return self.fail(mismatch(separator, "`join` follows the string that goes between"));
        }
        if !matches!(words.ty.item(), Some(Type::Symbol | Type::Nothing)) {
            let error = mismatch(&words, "`join` needs a list of symbols");
            return self.fail(error.help("`str(n)` makes a symbol of an integer"));
        }
        Ok(apply(Op::Text(TextOp::Join), [separator, &words], Type::Symbol, span))
    }
}
