//! The checked puzzle, and the plain evaluator that defines what it means.

pub mod arithmetic;
pub mod build;
mod collections;
pub mod cost;
pub mod display;
pub mod domain;
pub mod edges;
pub mod eval;
pub mod graph;
pub mod memo;
mod moving;
mod network;
mod numbers;
mod operations;
pub mod path;
pub mod play;
mod react;
mod routines;

pub mod terrain;
mod text;
pub mod variation;
mod walks;

use std::sync::Arc;

use indexmap::IndexMap;

use crate::lang::expr::{Expr, Function, Statement};
use crate::lang::syntax::{Name, Piece};
use crate::lang::types::Type;
use crate::lang::value::{Items, Seq, Symbols, Value, bits};
use crate::reactions::relevance::Projection;
use crate::reactions::{Changes, Reactions};
use crate::search::stop::Stop;
use crate::source::Span;
use crate::spec::board::Shape;
use cost::Scale;
use domain::Domain;
use eval::{Evaluator, Memo};

/// The value of each variable.
pub type State = Vec<Value>;

/// Every run-time param is below this.
pub const RUNTIME_PARAM_LIMIT: u64 = 1 << 24;

pub struct Model {
    pub name: String,
    pub description: Option<String>,
    /// The value of each param, apart from the free run-time params.
    pub params: Vec<Option<Value>>,
    /// The small natural numbers that a data file gave to params.
    pub runtime_params: Vec<i64>,
    /// A bit for each run-time param that no move reads, so that instances can share code though it differs.
    pub free_params: u64,
    pub symbols: Arc<Symbols>,
    pub variables: Vec<Variable>,
    /// Where the search starts.
    pub start: State,
    /// Where play does. It differs only by the rules that are [`Role::Unshown`].
    pub shown_start: State,
    /// Where a restart leads. A game that is asked for a hint moves the other two.
    pub restart: State,
    /// If a score is maximised, the most moves that a solution may have.
    pub horizon: Option<i64>,
    /// The moves, the reactions that have expressions, and then the rules that normalise.
    pub rules: Vec<Rule>,
    pub reactions: Option<Reactions>,
    /// What a search plays in their place, if some of the board cannot affect winning.
    pub projection: Option<Projection>,
    /// Whether nothing is asked of the states that lie past a goal.
    pub stops_at_goal: bool,
    /// Whether `[normalise]` merges states in the search alone, which rests on the file's word.
    pub merges_on_trust: bool,
    pub avoid: Option<Arc<Function>>,
    pub goal: Goal,
    pub scale: Scale,
    pub heuristics: IndexMap<String, Declared>,
    pub reports: IndexMap<String, Report>,
    pub default_heuristic: Option<Name>,
    pub default_algorithm: Option<Name>,
    pub map: Option<Map>,
    pub display: Arc<display::Display>,
    /// The height of its tallest expression, and so how deep the evaluator may recurse.
    pub height: usize,
    /// What cuts slow evaluations short.
    pub stop: Stop,
}

#[derive(Clone)]
pub struct Variable {
    pub name: Name,
    pub ty: Type,
    pub shape: Shape,
    pub domain: Domain,
    pub blank: Option<Value>,
    /// The cells of all variables are numbered in one run of slots.
    pub first_slot: usize,
    /// Where `values` is declared, if it is.
    pub values: Option<Span>,
    /// If its cells are the bits of sets: their universe, and the type that it is read as.
    pub sets: Option<(Arc<Seq>, Type)>,
    pub unknown: Option<Unknown>,
    /// If it is a list that grows, or has one in each row, what fills the cells that are not in use.
    pub padding: Option<Value>,
    /// The slices of a grid, which are more than one in three dimensions.
    pub depth: usize,
    /// If it is read as a map, the key of each cell as it prints.
    pub keys: Option<Arc<[String]>>,
}

/// The cells of a variable that are to be filled in.
#[derive(Clone)]
pub struct Unknown {
    /// What the file writes in them, which may be of another type than the variable.
    pub sign: Value,
    /// What the start holds in them. It need not be one of the `values`.
    pub stand_in: Value,
    /// Whether each cell is one.
    pub cells: Arc<[bool]>,
}

impl Unknown {
    /// What they hold while a start is being read.
    pub const MARK: Value = Value::Int(i64::MIN);
}

/// A family of moves. However it was written, it is a guard, writes and a cost.
pub struct Rule {
    pub role: Role,
    pub span: Span,
    pub frame_size: usize,
    /// What tells its moves apart: the names in `for`, then `at` and `dir`.
    pub parameters: Vec<Parameter>,
    /// The values of the parameters, move after move.
    pub arguments: Vec<Value>,
    pub move_count: usize,
    pub prefix: Option<Prefix>,
    /// Conditions, tried in order.
    pub guard: Vec<Expr>,
    pub statements: Vec<Statement>,
    pub cost: Expr,
    pub name: Vec<Piece<Expr>>,
    pub path: Option<Path>,
    /// The guard and the statements once more, if they are simple enough to list.
    pub strips: Option<Strips>,
    /// Whether it counts even if it changes nothing, as a reaction does, and a move that reactions follow.
    pub may_idle: bool,
    pub changes: Changes,
}

/// Moves as a STRIPS planner lists them. Each only tests and sets cells of one variable.
pub struct Strips {
    pub variable: usize,
    /// Positions in the variable, each with a value.
    cells: Vec<(usize, Value)>,
    /// Where among those each move's preconditions begin, then its effects, and last where they end.
    bounds: Vec<usize>,
}

impl Strips {
    fn new(variable: usize) -> Strips {
        Strips { variable, cells: Vec::new(), bounds: vec![0] }
    }

    /// Ends a move's preconditions, or else its effects.
    fn end_part(&mut self) {
        self.bounds.push(self.cells.len());
    }

    /// A move's preconditions and its effects.
    pub fn of_move(&self, index: usize) -> [&[(usize, Value)]; 2] {
        [2 * index, 2 * index + 1].map(|part| &self.cells[self.bounds[part]..self.bounds[part + 1]])
    }
}

/// A rule whose first loop is over a list that the state chooses has `stride` moves for each
/// position in it. So only its first moves need be tried, as far as the list is long.
pub struct Prefix {
    pub length: Expr,
    pub stride: usize,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Move,
    /// The reactions say when it is applied.
    Reaction,
    /// It is applied after every move.
    Shown,
    /// The same, but only in the search, where it picks one of several equivalent states.
    Unshown,
}

pub enum Report {
    /// It takes the total cost as its argument.
    Formula(Arc<Function>),
    /// The names of the moves, with this between them.
    Moves(String),
}

/// The steps that a move takes.
pub struct Path {
    pub walk: Option<Walk>,
    /// The directions after the walk.
    pub then: Option<Expr>,
}

/// The part of a path that may go any way.
pub struct Walk {
    pub from: Expr,
    pub to: Expr,
    pub over: Expr,
    /// The directions of a shortest way.
    pub route: Expr,
}

pub struct Parameter {
    pub name: String,
    pub slot: usize,
    pub ty: Type,
}

pub struct Goal {
    /// Slots, and the code that each must hold.
    pub cells: Vec<(usize, u64)>,
    /// All the conditions in one.
    pub when: Option<Arc<Function>>,
    pub conditions: Vec<Condition>,
    pub objective: Option<Objective>,
    pub span: Span,
}

pub struct Condition {
    pub name: Option<String>,
    pub function: Arc<Function>,
}

/// An integer by which the answers of a fill-in puzzle are ranked.
pub struct Objective {
    pub function: Arc<Function>,
    pub is_maximised: bool,
}

impl Objective {
    /// The factor that makes it a cost.
    pub fn sign(&self) -> i64 {
        if self.is_maximised { -1 } else { 1 }
    }
}

/// An entry of `[heuristics]`. A span is that of its name.
pub enum Declared {
    Formula(Arc<Function>),
    /// Without groups, they are chosen.
    Patterns(Option<Vec<Group>>, Span),
    Max(Vec<Name>, Span),
    /// Not the file's, but a function of the program that runs it.
    Supplied(Supplied, Span),
}

/// Estimates the cost still to pay from a state, or says why it cannot.
pub type Supplied = Arc<dyn Fn(&Model, &State) -> Result<f64, String> + Send + Sync>;

pub struct Group {
    pub members: Vec<Member>,
    pub span: Span,
}

/// A whole variable, or else a value or an index of one.
pub struct Member {
    pub variable: usize,
    pub is_variable: bool,
    /// The variable and the code, if it can be read as a value.
    pub value: Option<(usize, u64)>,
    /// Empty unless it can be read as cells.
    pub slots: std::ops::Range<usize>,
    pub span: Span,
}

impl Declared {
    pub fn span(&self) -> &Span {
        match self {
            Declared::Formula(function) => &function.body.span,
            Declared::Patterns(_, span) | Declared::Max(_, span) | Declared::Supplied(_, span) => {
                span
            }
        }
    }
}

/// A constant grid that a variable walks across.
#[derive(Debug, Clone)]
pub struct Map {
    pub walker: usize,
    pub grid: Arc<Seq>,
    pub ty: Type,
    /// How the file draws the values that its legend renames.
    pub glyphs: Vec<(Value, String)>,
}

impl Rule {
    pub fn arguments_of(&self, index: usize) -> &[Value] {
        &self.arguments[index * self.parameters.len()..][..self.parameters.len()]
    }

    /// Puts one move's arguments in their slots.
    pub fn bind(&self, index: usize, frame: &mut [Value]) {
        for (parameter, value) in self.parameters.iter().zip(self.arguments_of(index)) {
            frame[parameter.slot] = value.clone();
        }
    }
}

impl Variable {
    pub fn slots(&self) -> std::ops::Range<usize> {
        self.first_slot..self.first_slot + self.shape.cell_count()
    }

    /// What the file sees when the variable holds this, and its type.
    pub fn shown(&self, stored: &Value) -> (Value, Type) {
        match &self.sets {
            Some((universe, ty)) => (bits::unpack(stored, universe, !ty.is_set()), ty.clone()),
            None if let Some(padding) = &self.padding => {
                let list = Type::list(self.ty.of_cell().clone());
                (
                    stored.trimmed(padding),
                    if matches!(self.shape, Shape::Grid(..)) { Type::list(list) } else { list },
                )
            }
            None => (stored.clone(), self.ty.clone()),
        }
    }

    /// The type of an index into it.
    pub fn place_type(&self) -> Type {
        if matches!(self.shape, Shape::Grid(..)) { Type::Cell } else { Type::Int }
    }

    pub fn is_unknown(&self, position: usize) -> bool {
        self.unknown.as_ref().is_some_and(|it| it.cells[position])
    }

    pub fn blank_code(&self) -> Option<u64> {
        self.domain.encode(self.blank.as_ref()?)
    }

    pub fn decode(&self, code: u64) -> Value {
        self.domain.decode(code, self.ty.of_cell())
    }

    /// `tiles[1, 2]`, `row[3]` or `here`.
    pub fn cell_name(&self, position: usize) -> String {
        let name = &self.name.text;
        match self.shape {
            _ if let Some(keys) = &self.keys => format!("{name}[{}]", keys[position]),
            Shape::Scalar => name.clone(),
            Shape::List(_) => format!("{name}[{position}]"),
            Shape::Grid(_, cols) => format!("{name}[{}, {}]", position / cols, position % cols),
        }
    }
}

/// Gives cells, row by row, a shape.
pub fn shaped(shape: Shape, cells: Items) -> Value {
    match shape {
        Shape::Scalar => Seq { items: cells, cols: None }.get(0),
        Shape::List(_) => Value::seq(cells, None),
        Shape::Grid(_, cols) => Value::seq(cells, Some(cols)),
    }
}

impl Model {
    pub fn has_unshown_rules(&self) -> bool {
        self.projection.is_some()
            || self.rules.last().is_some_and(|rule| rule.role == Role::Unshown)
    }

    /// All the rules' moves are numbered in one run. This is the number of a rule's first.
    pub fn first_move(&self, rule: usize) -> usize {
        self.rules[..rule].iter().map(|it| it.move_count).sum()
    }

    pub fn evaluator<'a>(&'a self, state: &'a [Value], memo: &'a mut Memo) -> Evaluator<'a> {
        Evaluator::new(&self.symbols, state, memo).until(&self.stop)
    }

    /// The number of a rule's stage: 0 for a move, and then from 1 in the order of the rules.
    pub fn stage(&self, rule: usize) -> usize {
        (rule + 1).saturating_sub(self.rules.partition_point(|it| it.role == Role::Move))
    }

    /// A total in units, without the tolls that maximising adds to it.
    pub fn net(&self, units: u64) -> i64 {
        match self.horizon {
            Some(_) => ((units + cost::TOLL / 2) % cost::TOLL) as i64 - (cost::TOLL / 2) as i64,
            None => units as i64,
        }
    }

    /// Whether it has cells to fill in, in place of moves. Its start then cannot be encoded.
    pub fn is_fill_in(&self) -> bool {
        self.variables.iter().any(|it| it.unknown.is_some())
    }

    /// The slots that have been filled in already, each with its code.
    pub fn givens(&self) -> impl Iterator<Item = (usize, u64)> {
        self.known_cells(|it| it.unknown.is_some())
    }

    /// The same for the variables that have no `unknown`.
    pub fn constants(&self) -> impl Iterator<Item = (usize, u64)> {
        self.known_cells(|it| it.unknown.is_none())
    }

    /// Whether a state differs from the start only in cells that are unknown there.
    pub fn is_filling(&self, state: &State) -> bool {
        self.variables.iter().zip(self.start.iter().zip(state)).all(
            |(variable, (given, filled))| {
                let mut cells = given.cells().zip(filled.cells()).enumerate();
                cells.all(|(at, (given, filled))| variable.is_unknown(at) || given == filled)
            },
        )
    }

    fn known_cells(&self, is_wanted: fn(&Variable) -> bool) -> impl Iterator<Item = (usize, u64)> {
        let variables = self.variables.iter().zip(&self.start).filter(move |it| is_wanted(it.0));
        variables.flat_map(|(variable, value)| {
            let known = value.cells().enumerate().filter(|it| !variable.is_unknown(it.0));
            known.filter_map(|(at, cell)| {
                Some((variable.first_slot + at, variable.domain.encode(&cell)?))
            })
        })
    }

    pub fn slot_count(&self) -> usize {
        self.variables.last().map_or(0, |last| last.slots().end)
    }

    pub fn owner(&self, slot: usize) -> &Variable {
        &self.variables[self.variables.partition_point(|variable| variable.slots().end <= slot)]
    }

    /// The code in each slot of a state whose cells are all within their `values`.
    pub fn encode<'a>(&'a self, state: &'a State) -> impl Iterator<Item = u64> + 'a {
        self.variables.iter().zip(state).flat_map(|(variable, value)| {
            value.cells().map(|cell| variable.domain.encode(&cell).expect("checked when written"))
        })
    }

    pub fn decode(&self, code_in: impl Fn(usize) -> u64) -> State {
        let value = |variable: &Variable| {
            let cell = |slot| variable.decode(code_in(slot));
            match variable.shape {
                Shape::Scalar => cell(variable.first_slot),
                shape => shaped(shape, Items::Values(variable.slots().map(cell).collect())),
            }
        };
        self.variables.iter().map(value).collect()
    }
}
