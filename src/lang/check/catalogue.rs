//! The built-in names.

use std::ops::RangeInclusive;
use std::sync::LazyLock;

use crate::lang::expr::{self, Expr};
use crate::lang::types::Type;
use crate::lang::value::{DIRECTIONS, Value};
use crate::source::Span;

/// Each function, how many arguments it takes, and how it is written.
pub const FUNCTIONS: &[(&str, RangeInclusive<usize>, &str)] = &[
    ("range", 1..=3, "range(stop)` or `range(start, stop, step)"),
    ("len", 1..=1, "len(list)"),
    ("abs", 1..=1, "abs(number)"),
    ("sum", 1..=1, "sum(list)"),
    ("prod", 1..=1, "prod(list)"),
    ("implies", 2..=2, "implies(condition, consequence)"),
    ("any", 1..=1, "any(list)"),
    ("all", 1..=1, "all(list)"),
    ("min", 1..=usize::MAX, "min(a, b)` or `min(list, default=d)"),
    ("max", 1..=usize::MAX, "max(a, b)` or `max(list, default=d)"),
    ("argmin", 1..=1, "argmin(score for x in list)"),
    ("argmax", 1..=1, "argmax(score for x in list)"),
    ("next", 1..=2, "next(x for x in list if condition)` or `next((...), default)"),
    ("last", 1..=1, "last(list)"),
    ("groups", 1..=1, "groups(grid)` or `groups(cells)"),
    ("matches", 1..=4, "matches('pattern')"),
    ("cells", 1..=1, "cells(board)"),
    ("rows", 1..=1, "rows(grid)"),
    ("cols", 1..=1, "cols(grid)"),
    ("column", 2..=2, "column(grid, number)"),
    ("columns", 1..=1, "columns(grid)"),
    ("lines", 1..=1, "lines(grid)"),
    ("blocks", 2..=3, "blocks(grid, height, width)"),
    ("windows", 2..=3, "windows(grid, height, width)"),
    ("neighbours", 2..=3, "neighbours(grid, cell)` or `neighbours(grid, cell, steps)"),
    ("ray", 3..=4, "ray(grid, cell, direction)` or `ray(grid, cell, direction, floor)"),
    ("corners", 1..=1, "corners(grid)"),
    ("sides", 1..=1, "sides(cell)"),
    ("edge", 2..=2, "edge(cell, cell)"),
    ("edges", 1..=2, "edges(grid)`, `edges(cells)` or `edges(cells, steps)"),
    ("loop", 1..=1, "loop(edges)"),
    ("path", 3..=3, "path(node, node, edges)"),
    ("inside", 2..=2, "inside(board, place)"),
    ("find", 2..=2, "find(board, value)"),
    ("manhattan", 2..=2, "manhattan(cell, cell)"),
    ("chebyshev", 2..=2, "chebyshev(cell, cell)"),
    ("octile", 2..=2, "octile(cell, cell)"),
    ("euclidean", 2..=2, "euclidean(cell, cell)"),
    ("popcount", 1..=1, "popcount(integer)"),
    ("sqrt", 1..=1, "sqrt(number)"),
    ("gcd", 2..=usize::MAX, "gcd(a, b)"),
    ("sorted", 1..=1, "sorted(list)"),
    ("reversed", 1..=1, "reversed(list)"),
    ("enumerate", 1..=1, "for i, x in enumerate(list)"),
    ("zip", 1..=usize::MAX, "for x, y in zip(list, list)"),
    ("matching", 1..=1, "matching([[cost for y in ys] for x in xs])"),
    ("reachable", 2..=3, "reachable(cell, cells)`, with the steps too, or `reachable(node, graph)"),
    (
        "distance",
        3..=4,
        "distance(cell, cell, cells)`, with the steps too, or `distance(node, node, graph)",
    ),
    ("route", 3..=4, "route(cell, cell, cells)`, with the steps too, or `route(node, node, graph)"),
    ("connected", 1..=2, "connected(cells)`, with the steps too, or `connected(nodes, edges)"),
    ("count", 2..=2, "count(list, value)"),
    ("distinct", 1..=1, "distinct(list)"),
    ("runs", 2..=2, "runs(list, value)"),
    ("list", 1..=1, "list(string)"),
    ("set", 0..=1, "set()` or `set(list)"),
    ("dict", 1..=1, "dict(pairs)"),
    ("rotated", 1..=1, "rotated(grid)"),
    ("reflected", 1..=1, "reflected(grid)"),
    ("rotations", 1..=1, "rotations(grid)"),
    ("orientations", 1..=1, "orientations(grid)"),
    ("int", 1..=1, "int(string)` or `int(number)"),
    ("str", 1..=1, "str(integer)"),
    ("ord", 1..=1, "ord(letter)"),
    ("chr", 1..=1, "chr(integer)"),
    ("lower", 1..=1, "lower(string)"),
    ("upper", 1..=1, "upper(string)"),
    ("islower", 1..=1, "islower(string)"),
    ("isupper", 1..=1, "isupper(string)"),
    ("isdigit", 1..=1, "isdigit(string)"),
    ("isalpha", 1..=1, "isalpha(string)"),
];

pub const VALUES: [&str; 9] =
    ["up", "down", "left", "right", "orthogonal", "diagonal", "knight", "orthogonal3", "inf"];

pub const ORTHOGONAL: [(i64, i64); 4] = [(-1, 0), (1, 0), (0, -1), (0, 1)];
const DIAGONAL: [(i64, i64); 4] = [(-1, -1), (-1, 1), (1, -1), (1, 1)];
const KNIGHT: [(i64, i64); 8] =
    [(-2, -1), (-2, 1), (-1, -2), (-1, 2), (1, -2), (1, 2), (2, -1), (2, 1)];

pub fn is_function(name: &str) -> bool {
    FUNCTIONS.iter().any(|function| function.0 == name)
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
