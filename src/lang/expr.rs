//! The typed tree. Names are resolved, and every conversion is written out.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, OnceLock};

use smallvec::SmallVec;

use super::syntax::Operator;
use super::types::Type;
use super::value::Value;
use crate::source::Span;

/// Shared, because a `let` is the same expression wherever it is used.
pub type Expr = Arc<Node>;

#[derive(Debug, Clone)]
pub struct Node {
    /// Shared only by copies of one node. A leaf has none, which is 0.
    pub id: usize,
    pub kind: Kind,
    pub ty: Type,
    pub stage: Stage,
    pub span: Span,
    pub height: usize,
    pub size: usize,
    /// A bit for each of the model's run-time params that it reads.
    pub runtime_params: u64,
    /// The lowest slot of the frame that it reads without having set it.
    lowest_local: Option<usize>,
    /// Where its value is kept once it has been worked out, if it is closed.
    pub known: Option<Arc<OnceLock<Value>>>,
}

impl Node {
    /// Whether it has one value wherever it is evaluated, and takes work to find it.
    pub fn is_closed(&self) -> bool {
        self.known.is_some()
    }

    /// Whether it has one value wherever it is evaluated.
    pub fn is_fixed(&self) -> bool {
        self.is_closed() || matches!(self.kind, Kind::Constant(_))
    }
}

/// How much of a value depends on the state's contents.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Stage {
    Constant,
    /// A list or a grid whose items vary, but not their number.
    FixedShape,
    Varying,
}

#[derive(Debug, Clone)]
pub enum Kind {
    Constant(Value),
    /// A slot of the current frame.
    Local(usize),
    Variable(usize),
    Call(Arc<Function>, Vec<Expr>),
    /// Evaluates all of its operands.
    Apply(Op, Vec<Expr>),
    /// The condition, then the two results. `and` and `or` become this too.
    If([Expr; 3]),
    Comprehension(Comprehension),
    Reduce {
        reducer: Reducer,
        list: Expr,
        default: Option<Expr>,
    },
}

#[derive(Debug, Clone)]
pub struct Comprehension {
    pub clauses: Vec<Clause>,
    pub item: Expr,
    /// Whether `any` and `all` may stop it early.
    pub is_generator: bool,
}

#[derive(Debug, Clone)]
pub enum Clause {
    For { slot: usize, source: Expr },
    If(Expr),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Op {
    /// Between numbers of one type, between sets, or the lists and cells that `+`, `-` and `*` allow.
    Binary(Operator),
    /// The use of a `let`: its operand, with a place of its own.
    Alias,
    /// From the operand's type of number to the result's.
    Convert,
    /// From an integer to the float that equals it, or faults because none does.
    ExactFloat,
    /// Gives true, or faults because an assigned list or grid has the wrong shape.
    RequireShape,
    /// The same, for a score that is too large.
    RequireScore,
    /// The same, for a list that would be longer than its capacity.
    RequireRoom,
    /// The same, for an item that is not among the values of a list that grows.
    RequireItem,
    /// From a stored list and its padding, to the items before that. From a grid, to a list of such lists.
    Trimmed,
    Not,
    Negate,
    Abs,
    Popcount,
    Sqrt,
    Equal,
    Less,
    /// By how much an integer exceeds the float that it converts to.
    RoundingError,
    /// `int` of a float.
    Truncate,
    MakeCell,
    Row,
    Col,
    MakeList,
    Inside,
    Index,
    GridRow,
    Rows,
    /// A grid's width, or a list's length.
    Cols,
    Cells,
    /// From a start, a stop and a step.
    Range,
    Contains,
    Find,
    /// Gives a list, or faults because it does not have this many items.
    Unpack(usize),
    /// The grid that has the items of a list, and this many columns.
    Reshape,
    MakeTuple,
    Field(usize),
    /// From a list.
    MakeSet,
    Subset,
    /// From a variable's words and its universe, to its set or its list of sets.
    Members,
    /// From a set and a universe, to the list of its words.
    Bits,
    /// From a list of keys and one of values.
    MakeMap,
    Keys,
    Values,
    /// Like `Find`, among the keys of a map.
    FindKey,
    Text(TextOp),
    Routine(Routine),
    /// Takes one or two nodes, and then a graph. Its lists may hold pairs of a node and a weight.
    Graph {
        walk: Walk,
        has_pairs: bool,
    },
}

impl Op {
    /// Whether it may have other than one or two operands.
    pub fn is_variadic(self) -> bool {
        matches!(
            self,
            Op::MakeList
                | Op::MakeTuple
                | Op::Range
                | Op::Text(_)
                | Op::Routine(_)
                | Op::Graph { .. }
        )
    }
}

/// An operation on symbols as strings, with the meaning that it has in Python.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum TextOp {
    Length,
    Letters,
    /// From a string, and the list of the indices to take.
    Select,
    Concatenate,
    /// From a separator and a list.
    Join,
    Contains,
    Count,
    Find,
    Lower,
    Upper,
    IsLower,
    IsUpper,
    IsDigit,
    IsAlpha,
    Ord,
    Chr,
    ToInt,
    FromInt,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Walk {
    Reachable,
    Distance,
    Route,
}

/// A built-in function of whole lists.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Routine {
    Sorted,
    Distinct,
    Matching,
    /// Takes one or two cells, the cells to walk on, and the steps.
    Walk(Walk),
    /// Takes the nodes that the question names, and then a list of edges.
    Edges(Joining),
}

/// What is asked of some edges, each of which goes both ways.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Joining {
    Loop,
    Path,
    Connected,
    Reachable,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Reducer {
    Sum,
    Product,
    Any,
    All,
    Min,
    Max,
    /// These two give the loop variable of their comprehension.
    ArgMin,
    ArgMax,
    /// `next`.
    First,
}

/// A closed expression: a definition for one choice of argument types, a goal, a heuristic.
#[derive(Debug)]
pub struct Function {
    /// Distinct among a puzzle's functions.
    pub id: usize,
    pub body: Expr,
    /// The size of its frame. The arguments come first.
    pub slots: usize,
    /// Whether the file defines it, so that a fault inside can say where it was used.
    pub is_definition: bool,
    pub builtin: Option<Builtin>,
}

/// Those of the built-ins written in the language itself that grounding has a better form for.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Builtin {
    Runs,
    Connected,
    ListsEqual,
    Slice,
}

#[derive(Debug, Clone)]
pub enum Statement {
    Write(Write),
    Block(Clause, Vec<Statement>),
}

#[derive(Debug, Clone)]
pub struct Write {
    pub variable: usize,
    /// `None` for a variable that is one value.
    pub place: Option<Expr>,
    /// Combines the value with what earlier writes have left in the cell.
    pub update: Option<Operator>,
    /// For a list that grows. If it changes the length, `place` is the list's first cell.
    pub resize: Option<Resize>,
    pub value: Expr,
    /// The type of the cell.
    pub ty: Type,
    pub span: Span,
}

/// These go on from what earlier writes have left in the list.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Resize {
    /// An item takes the place of another.
    Keep,
    Append,
    /// The value is the padding.
    Pop,
}

impl Statement {
    /// Visits each expression that it evaluates, and each write.
    pub fn visit<'a>(&'a self, read: &mut impl FnMut(&'a Expr), write: &mut impl FnMut(&'a Write)) {
        match self {
            Statement::Write(own) => {
                own.place.iter().chain([&own.value]).for_each(&mut *read);
                write(own);
            }
            Statement::Block(header, body) => {
                read(header.operand());
                body.iter().for_each(|it| it.visit(read, write));
            }
        }
    }
}

/// The variables whose contents some expressions read, and not just their shapes.
pub fn variables_read<'a>(expressions: impl IntoIterator<Item = &'a Expr>) -> Vec<usize> {
    let mut waiting = Vec::from_iter(expressions);
    let (mut read, mut seen) = (Vec::new(), foldhash::HashSet::default());
    while let Some(node) = waiting.pop() {
        match node.kind {
            _ if node.stage == Stage::Constant || !seen.insert(Arc::as_ptr(node)) => {}
            Kind::Variable(index) => read.push(index),
            _ => waiting.extend(node.kind.children()),
        }
    }
    read
}

impl Clause {
    pub fn operand(&self) -> &Expr {
        match self {
            Clause::For { source: operand, .. } | Clause::If(operand) => operand,
        }
    }
}

impl Kind {
    pub fn children(&self) -> SmallVec<[&Expr; 4]> {
        match self {
            Kind::Constant(_) | Kind::Local(_) | Kind::Variable(_) => SmallVec::new(),
            Kind::Call(function, arguments) => arguments.iter().chain([&function.body]).collect(),
            Kind::Apply(_, operands) => operands.iter().collect(),
            Kind::If(parts) => parts.iter().collect(),
            Kind::Comprehension(Comprehension { clauses, item, .. }) => {
                clauses.iter().map(Clause::operand).chain([item]).collect()
            }
            Kind::Reduce { list, default, .. } => default.iter().chain([list]).collect(),
        }
    }
}

pub fn leaf(kind: Kind, ty: Type, stage: Stage, span: &Span) -> Expr {
    let lowest_local = if let Kind::Local(slot) = kind { Some(slot) } else { None };
    Arc::new(Node {
        id: 0,
        kind,
        ty,
        stage,
        span: span.clone(),
        height: 1,
        size: 1,
        runtime_params: 0,
        lowest_local,
        known: None,
    })
}

pub fn constant(value: Value, ty: Type, span: &Span) -> Expr {
    leaf(Kind::Constant(value), ty, Stage::Constant, span)
}

pub fn integer(value: i64, span: &Span) -> Expr {
    constant(Value::Int(value), Type::Int, span)
}

pub fn boolean(value: bool, span: &Span) -> Expr {
    constant(Value::Bool(value), Type::Bool, span)
}

/// A node whose stage and measures follow from its children.
pub fn branch(kind: Kind, ty: Type, span: &Span) -> Expr {
    let children = kind.children();
    let height = 1 + children.iter().map(|child| child.height).max().unwrap_or(0);
    let size = match &kind {
        // A definition without arguments is evaluated once.
        Kind::Call(_, arguments) if arguments.is_empty() => 1,
        _ => children.iter().fold(1usize, |size, child| size.saturating_add(child.size)),
    };
    let reads_contents = |operand: &Expr| operand.stage == Stage::Varying;
    let stage = match &kind {
        Kind::Call(function, arguments) if !arguments.iter().any(reads_contents) => {
            function.body.stage
        }
        Kind::Apply(Op::Alias, of) => of[0].stage,
        Kind::Apply(Op::Members, _) if !ty.is_set() => Stage::FixedShape,
        Kind::Apply(Op::Trimmed, of) if matches!(of[0].ty, Type::Grid(_)) => Stage::FixedShape,
        Kind::Apply(Op::Inside, of) if !reads_contents(&of[0]) => of[1].stage,
        Kind::Apply(Op::Rows | Op::Cols | Op::Cells, of) if !reads_contents(&of[0]) => {
            Stage::Constant
        }
        _ if children.iter().all(|child| child.stage == Stage::Constant) => Stage::Constant,
        _ => Stage::Varying,
    };
    let runtime_params = children.iter().fold(0, |all, child| all | child.runtime_params);
    let lowest_local = match &kind {
        Kind::Call(_, arguments) => arguments.iter().filter_map(|it| it.lowest_local).min(),
        // Slots are given out in order, so those from its first loop's on are its own.
        Kind::Comprehension(Comprehension { clauses, .. })
            if let Some(Clause::For { slot, .. }) = clauses.first() =>
        {
            let source = children[0].lowest_local;
            let inner =
                children.iter().filter_map(|it| it.lowest_local).filter(|lowest| lowest < slot);
            inner.chain(source).min()
        }
        _ => children.iter().filter_map(|it| it.lowest_local).min(),
    };
    drop(children);
    static LAST_ID: AtomicUsize = AtomicUsize::new(0);
    let id = LAST_ID.fetch_add(1, Ordering::Relaxed) + 1;
    let is_closed = stage == Stage::Constant && lowest_local.is_none() && height > 1;
    Arc::new(Node {
        known: is_closed.then(Arc::default),
        id,
        kind,
        ty,
        stage,
        span: span.clone(),
        height,
        size,
        runtime_params,
        lowest_local,
    })
}

pub fn apply<const N: usize>(op: Op, operands: [&Expr; N], ty: Type, span: &Span) -> Expr {
    branch(Kind::Apply(op, operands.map(Arc::clone).into()), ty, span)
}

pub fn and(left: Expr, right: Expr, span: &Span) -> Expr {
    branch(Kind::If([left, right, boolean(false, span)]), Type::Bool, span)
}

pub fn not(condition: &Expr, span: &Span) -> Expr {
    apply(Op::Not, [condition], Type::Bool, span)
}

/// A constant as the run-time param of this index.
pub fn runtime_param(constant: &Expr, index: usize) -> Expr {
    Arc::new(Node { runtime_params: 1 << index, ..Node::clone(constant) })
}

/// The same closed expression, keeping its value where an equal one does.
pub fn with_value_of(expr: &Expr, equal: &Expr) -> Expr {
    Arc::new(Node { known: equal.known.clone(), ..Node::clone(expr) })
}

/// The same expression, with a type that holds its own.
pub fn retyped(expr: &Expr, ty: &Type) -> Expr {
    Arc::new(Node { ty: ty.clone(), ..Node::clone(expr) })
}

/// The same list or grid, of which it is known that only the items vary.
pub fn of_fixed_shape(expr: &Expr) -> Expr {
    Arc::new(Node { stage: Stage::FixedShape, ..Node::clone(expr) })
}

/// The same value, seen as another type that is stored alike.
pub fn viewed(expr: &Expr, ty: Type) -> Expr {
    apply(Op::Alias, [expr], ty, &expr.span)
}

/// The same expression, pointed at from another place.
pub fn moved(expr: &Expr, span: &Span) -> Expr {
    Arc::new(Node { span: span.clone(), ..Node::clone(expr) })
}

pub fn directions(steps: &[(i64, i64)], span: &Span) -> Expr {
    let steps = steps.iter().map(|&(row, col)| Value::Cell(row, col)).collect();
    constant(Value::list(steps), Type::list(Type::Direction), span)
}
