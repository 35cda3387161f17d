//! What to say about the parts of Python, and of other languages, that this one leaves out.

use super::syntax::{Name, Syntax};
use crate::source::{Code, Diagnostic, Span, limits};

const METHODS: [&str; 13] = [
    "count", "get", "index", "isalpha", "isdigit", "islower", "isupper", "items", "join", "keys",
    "lower", "upper", "values",
];

/// What to write in place of something from Python, or from another language.
pub fn advice(written: &str) -> Option<&'static str> {
    Some(match written {
        "&&" => "write `and`",
        "||" => "write `or`",
        "!" => "write `not`",
        "===" | "is" => "compare with `==` or `!=`",
        "!==" | "<>" => "write `!=`",
        "=>" => "write `>=`",
        "=<" => "write `<=`",
        "?" => "write `a if condition else b`",
        ":=" => "name the value in `[define]`, or in a move's `let`",
        "lambda" | "def" => "define a function in `[define]`: `\"name(x)\" = \"...\"`",
        "while" => "loops must be bounded; write `for i in range(n)`",
        "elif" => {
            "it follows an `if` statement; in an expression, write `a if c else b if d else e`"
        }
        "None" => "use a value of the same type to mean \"nothing\", such as `-1`",
        "return" => "write the expression alone",
        "import" | "math" => "there are no modules; `sqrt` and `inf` are built in",
        "‘" | "’" | "“" | "”" => "use straight quotes: `'B'`",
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
        known if METHODS.contains(&known) => return Ok(()),
        "find" => format!("write `find({base}, value)`"),
        "add" | "update" | "union" => format!("join sets with `|`, as in `{base} |= {{x}}`"),
        "discard" | "difference" => format!("take from a set with `-`, as in `{base} -= {{x}}`"),
        "intersection" | "issubset" | "issuperset" => "write `&`, `<=` or `>=`".to_owned(),
        "startswith" | "endswith" => format!("compare a slice, as in `{base}[:2] == 'ab'`"),
        "bit_count" => format!("write `popcount({base})`"),
        "append" | "pop" | "insert" | "remove" | "extend" => {
            "a list keeps its length; store a blank in the cells that are not in use, or use a set"
                .to_owned()
        }
        name if base == "math" => format!("there are no modules; write `{name}(...)`"),
        _ => "call a function, or write a comprehension".to_owned(),
    };
    Err(unsupported(&format!("the method `{}` is", name.text), &name.span, &advice))
}

pub fn keyword_argument(keyword: &Name) -> Diagnostic {
    let advice = match keyword.text.as_str() {
        "key" => "write `argmin(key for x in xs)` or `argmax(key for x in xs)`",
        _ => "the only keyword is `default=`, for `min` and `max`; to compare, write `==`",
    };
    unsupported(&format!("`{}=` is", keyword.text), &keyword.span, advice)
}
