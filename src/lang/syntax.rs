//! Expressions and statements as written.

use crate::source::Span;

#[derive(Debug, Clone)]
pub struct Name {
    pub text: String,
    pub span: Span,
}

#[derive(Debug)]
pub struct Syntax {
    pub form: Form,
    pub span: Span,
}

#[derive(Debug)]
pub enum Form {
    Integer(i64),
    Float(f64),
    Boolean(bool),
    Symbol {
        text: String,
        /// A character after a backslash, with which it makes no escape.
        unknown_escape: Option<char>,
    },
    Name(String),
    Prefix(Prefix, Box<Syntax>),
    Binary(Operator, Box<[Syntax; 2]>),
    And(Box<[Syntax; 2]>),
    Or(Box<[Syntax; 2]>),
    /// `a < b <= c`: the comparisons, and one more operand than there are of them.
    Compare(Vec<Comparison>, Vec<Syntax>),
    /// The condition, then the two results.
    If(Box<[Syntax; 3]>),
    Tuple(Vec<Syntax>),
    List(Vec<Syntax>),
    /// The set of a list's or a comprehension's items.
    Set(Box<Syntax>),
    /// The keys and the values, by turns.
    Map(Vec<Syntax>),
    /// The key and the value, for each combination.
    MapComprehension(Box<[Syntax; 2]>, Vec<Clause>),
    Comprehension {
        item: Box<Syntax>,
        clauses: Vec<Clause>,
        is_generator: bool,
    },
    Call {
        function: Name,
        arguments: Vec<Syntax>,
        default: Option<Box<Syntax>>,
    },
    /// `xs.count(x)`, whose first argument is `xs`.
    Method(Name, Vec<Syntax>),
    Index(Box<[Syntax; 2]>),
    /// A list, and the start, the stop and the step of a part of it.
    Slice(Box<Syntax>, Box<[Option<Syntax>; 3]>),
    Field(Box<Syntax>, Name),
}

/// What a loop or a `let` names: `x`, or the parts of `i, (a, b)`.
#[derive(Debug)]
pub enum Target {
    Name(Name),
    Parts(Vec<Target>, Span),
}

#[derive(Debug)]
pub enum Clause {
    For(Target, Syntax),
    If(Syntax),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Prefix {
    Not,
    Minus,
    Plus,
    Invert,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Operator {
    Add,
    Subtract,
    Multiply,
    Divide,
    FloorDivide,
    Remainder,
    Power,
    BitAnd,
    BitOr,
    BitXor,
    ShiftLeft,
    ShiftRight,
    /// `min` and `max` of two values.
    Min,
    Max,
    Gcd,
}

impl Operator {
    pub fn sign(self) -> &'static str {
        match self {
            Operator::Add => "+",
            Operator::Subtract => "-",
            Operator::Multiply => "*",
            Operator::Divide => "/",
            Operator::FloorDivide => "//",
            Operator::Remainder => "%",
            Operator::Power => "**",
            Operator::BitAnd => "&",
            Operator::BitOr => "|",
            Operator::BitXor => "^",
            Operator::ShiftLeft => "<<",
            Operator::ShiftRight => ">>",
            Operator::Min => "min",
            Operator::Max => "max",
            Operator::Gcd => "gcd",
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Comparison {
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
    In,
    NotIn,
}

#[derive(Debug)]
pub enum Statement {
    Assign {
        target: Syntax,
        update: Option<Operator>,
        value: Syntax,
    },
    /// `xs.append(x)`, whose first argument is `xs`.
    Method(Name, Vec<Syntax>, Span),
    For(Clause, Vec<Statement>),
    /// The condition, then what is done if it holds and if it does not.
    If(Syntax, [Vec<Statement>; 2]),
}

/// A piece of a move's name.
#[derive(Debug)]
pub enum Piece<Hole> {
    Text(String),
    Hole(Hole),
    /// `{*xs}`: the items of a list, with nothing between them.
    Joined(Hole),
}

/// One entry of `[input] read`: a name, with its sizes if it is a list or a grid.
#[derive(Debug)]
pub struct Read {
    pub name: Name,
    pub sizes: Vec<Syntax>,
    pub span: Span,
}

impl Name {
    pub fn new(text: &str, span: &Span) -> Name {
        Name { text: text.to_owned(), span: span.clone() }
    }
}

impl Target {
    pub fn names(&self) -> Vec<&Name> {
        match self {
            Target::Name(name) => vec![name],
            Target::Parts(parts, _) => parts.iter().flat_map(Target::names).collect(),
        }
    }

    pub fn span(&self) -> &Span {
        match self {
            Target::Name(Name { span, .. }) | Target::Parts(_, span) => span,
        }
    }
}

impl Clause {
    pub fn names(&self) -> Vec<&Name> {
        match self {
            Clause::For(target, _) => target.names(),
            Clause::If(_) => Vec::new(),
        }
    }

    pub fn operand(&self) -> &Syntax {
        match self {
            Clause::For(_, operand) | Clause::If(operand) => operand,
        }
    }
}

impl Syntax {
    pub fn children(&self) -> Vec<&Syntax> {
        match &self.form {
            Form::Integer(_) | Form::Float(_) | Form::Boolean(_) => Vec::new(),
            Form::Symbol { .. } | Form::Name(_) => Vec::new(),
            Form::Prefix(_, operand) | Form::Field(operand, _) | Form::Set(operand) => {
                vec![operand]
            }
            Form::Binary(_, pair) | Form::And(pair) | Form::Or(pair) | Form::Index(pair) => {
                pair.iter().collect()
            }
            Form::Slice(list, bounds) => bounds.iter().flatten().chain([&**list]).collect(),
            Form::If(parts) => parts.iter().collect(),
            Form::Compare(_, items)
            | Form::List(items)
            | Form::Tuple(items)
            | Form::Map(items)
            | Form::Method(_, items) => items.iter().collect(),
            Form::MapComprehension(entry, clauses) => {
                clauses.iter().map(Clause::operand).chain(&**entry).collect()
            }
            Form::Comprehension { item, clauses, .. } => {
                clauses.iter().map(Clause::operand).chain([&**item]).collect()
            }
            Form::Call { arguments, default, .. } => {
                arguments.iter().chain(default.as_deref()).collect()
            }
        }
    }
}
