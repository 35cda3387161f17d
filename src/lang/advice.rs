//! What to say about the parts of Python, and of other languages, that this one leaves out.

use super::syntax::{Name, Syntax};
use crate::source::{Code, Diagnostic, Span, limits};

const METHODS: [&str; 13] = [
    "count", "get", "index", "isalpha", "isdigit", "islower", "isupper", "items", "join", "keys",
    "lower", "upper", "values",
];

/// The methods that are statements.
pub const RESIZING: [&str; 3] = ["append", "extend", "pop"];

/// What to write in place of something from Python, or from another language.
pub fn advice(written: &str) -> Option<&'static str> {
    Some(match written {
        "&&" => "write `and`",
        "||" => "write `or`",
        "!" => "write `not`; it takes in a whole comparison, so `!a == b` is `(not a) == b`",
        "===" | "is" => "compare with `==` or `!=`",
        "!==" | "<>" => "write `!=`",
        "=>" => "for \"a implies b\", write `implies(a, b)`; for \"at least\", write `>=`",
        "=<" => "write `<=`",
        "?" => "write `a if condition else b`",
        ":=" => "name the value in `[define]`, or in a move's `let`",
        "lambda" | "def" => "define a function in `[define]`: `\"name(x)\" = \"...\"`",
        "while" => {
            "statements all read the state before the move, so no loop can go on from its last pass; work out the end in an expression, or write a reaction with `repeat = true`"
        }
        "elif" => {
            "it follows an `if` statement; in an expression, write `a if c else b if d else e`"
        }
        "None" => {
            "use a value of the same type to mean \"nothing\", one that cannot occur otherwise"
        }
        "return" => "write the expression alone",
        "import" | "math" => "there are no modules; `sqrt` and `inf` are built in",
        "‘" | "’" | "“" | "”" => "use straight quotes: `'B'`",
        _ => return None,
    })
}

/// What to write in place of one of Python's built-in functions.
pub fn python_advice(name: &str) -> Option<&'static str> {
    Some(match name {
        "map" | "filter" | "tuple" => "write a comprehension: `[f(x) for x in xs if c]`",
        "frozenset" => "write `set(xs)`; a set is a value, and never changes in place",
        "floor" => "`a // b` divides and rounds down; for a float, write `int(x // 1)`",
        "round" => "`int((x + 0.5) // 1)` is the nearest integer, with halves rounded up",
        "ceil" => "`-(-a // b)` divides and rounds up; for a float, write `-int(-x // 1)`",
        "float" => "`/` gives a float, and infinity is `inf`",
        "bool" => "compare with zero: `x != 0`",
        "product" => "write `prod(xs)`",
        "pow" => "write `a ** b`, or `a ** b % m`",
        "divmod" => "write `a // b` and `a % b`",
        "print" => "to print a value with the solution, name it in `[report]`",
        "swap" => "statements read the old state, so `[\"a = b\", \"b = a\"]` swaps",
        _ => return None,
    })
}

pub fn unsupported(subject: &str, span: &Span, advice: &str) -> Diagnostic {
    Diagnostic::new(Code::Unsupported, format!("{subject} not supported"))
        .at(span, "not part of the puzzle language")
        .help(advice)
}

pub fn too_deep(span: &Span) -> Diagnostic {
    let message = format!("nested deeper than the limit of {}", limits::EXPRESSION_DEPTH);
    Diagnostic::new(Code::Limit, message)
        .at(span, "too deep here")
        .help("each operator in a chain adds a level; `sum`, `any` and `all` of a list do not")
}

pub fn check_method(base: &Syntax, name: &Name) -> Result<(), Diagnostic> {
    let base = base.span.text();
    let advice = match name.text.as_str() {
        known if METHODS.contains(&known) || RESIZING.contains(&known) => return Ok(()),
        "find" => format!("write `find({base}, value) if value in {base} else -1`"),
        "add" => format!("join sets with `|`, as in `{base} |= {{x}}`"),
        "update" => format!("join sets with `|`, as in `{base} |= other`"),
        "discard" => format!("take from a set with `-`, as in `{base} -= {{x}}`"),
        "union" => format!("write `{base} | other`"),
        "difference" => format!("write `{base} - other`"),
        "intersection" => format!("write `{base} & other`"),
        "issubset" => format!("write `{base} <= other`"),
        "issuperset" => format!("write `{base} >= other`"),
        "startswith" => format!("compare a slice, as in `{base}[:2] == 'ab'`"),
        "endswith" => format!("compare a slice, as in `{base}[-2:] == 'ab'`"),
        "bit_count" => format!("write `popcount({base})`"),
        "insert" | "remove" => {
            format!("give `{base}` a `capacity`, and assign it a list of another length")
        }
        name if base == "math" => python_advice(name)
            .map_or_else(|| format!("there are no modules; write `{name}(...)`"), str::to_owned),
        _ => "call a function, or write a comprehension".to_owned(),
    };
    Err(unsupported(&format!("the method `{}` is", name.text), &name.span, &advice))
}

pub fn keyword_argument(keyword: &Name) -> Diagnostic {
    let advice = match keyword.text.as_str() {
        "key" => {
            "for `min` or `max`, write `argmin(key for x in xs)` or `argmax(key for x in xs)`; to sort, sort pairs `(key, x)`"
        }
        _ => "the only keyword is `default=`, for `min`, `max` and `next`; to compare, write `==`",
    };
    unsupported(&format!("`{}=` is", keyword.text), &keyword.span, advice)
}
