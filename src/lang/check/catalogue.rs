//! The built-in values.

use std::sync::LazyLock;

use super::glossary::functions;
use crate::lang::expr::{self, Expr};
use crate::lang::types::Type;
use crate::lang::value::{DIRECTIONS, Value};
use crate::source::Span;

pub const ORTHOGONAL: [(i64, i64); 4] = [(-1, 0), (1, 0), (0, -1), (0, 1)];
const DIAGONAL: [(i64, i64); 4] = [(-1, -1), (-1, 1), (1, -1), (1, 1)];
const KNIGHT: [(i64, i64); 8] =
    [(-2, -1), (-2, 1), (-1, -2), (-1, 2), (1, -2), (1, 2), (2, -1), (2, 1)];

pub fn is_function(name: &str) -> bool {
    functions().any(|it| it.name == name)
}

/// Always the same list, so that all walks over some cells share what is known of them.
pub fn orthogonal(span: &Span) -> Expr {
    static STEPS: LazyLock<Value> =
        LazyLock::new(|| Value::list(ORTHOGONAL.map(|(row, col)| Value::Cell(row, col)).into()));
    expr::constant(STEPS.clone(), Type::list(Type::Direction), span)
}

pub fn value(name: &str, span: &Span) -> Option<Expr> {
    let steps: &[(i64, i64)] = match name {
        "inf" => return Some(expr::constant(Value::INF, Type::IntOrInf, span)),
        "orthogonal" => return Some(orthogonal(span)),
        "orthogonal3" => {
            let steps = [[-1, 0, 0], [1, 0, 0], [0, -1, 0], [0, 1, 0], [0, 0, -1], [0, 0, 1]];
            let steps = steps.map(|step| Value::Tuple(step.map(Value::Int).into()));
            let triple = Type::Tuple([Type::Int, Type::Int, Type::Int].into());
            return Some(expr::constant(Value::list(steps.into()), Type::list(triple), span));
        }
        "diagonal" => &DIAGONAL,
        "knight" => &KNIGHT,
        _ => {
            let &(_, row, col) = DIRECTIONS.iter().find(|direction| direction.0 == name)?;
            return Some(expr::constant(Value::Cell(row, col), Type::Direction, span));
        }
    };
    Some(expr::directions(steps, span))
}
