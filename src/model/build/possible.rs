//! What an expression may come to in any state: an abstract interpretation that errs on the large side.

use std::rc::Rc;

use foldhash::HashMap;
use indexmap::IndexSet;

use crate::lang::expr::{Clause, Comprehension, Expr, Kind, Node, Op, Reducer, Routine, Walk};
use crate::lang::syntax::Operator;
use crate::lang::types::Type;
use crate::lang::value::{Items, Seq, Value};
use crate::model::eval::{self, Evaluator};
use crate::model::{Variable, shaped};
use crate::source::{Code, Diagnostic};

/// The most values that are listed for one expression, and the work for all.
const MOST_VALUES: usize = 1 << 20;
const MOST_WORK: usize = 1 << 23;

#[derive(Clone)]
pub enum Possible {
    OneOf(Rc<[Value]>),
    /// A list, a grid or a set.
    List {
        longest: usize,
        items: Rc<Possible>,
    },
    Unknown,
}

impl Possible {
    /// Lists are not compared, since that could take longer than having them twice.
    pub fn one_of(values: impl Iterator<Item = Value>) -> Possible {
        let (mut lists, mut others) =
            (Vec::new(), IndexSet::<_, foldhash::fast::RandomState>::default());
        for (count, value) in values.enumerate() {
            match value {
                _ if count == MOST_VALUES => return Possible::Unknown,
                Value::Seq(_) => lists.push(value),
                _ => _ = others.insert(value),
            }
        }
        Possible::OneOf(lists.into_iter().chain(others).collect())
    }

    fn list(longest: Option<usize>, items: Possible) -> Possible {
        longest
            .map_or(Possible::Unknown, |longest| Possible::List { longest, items: Rc::new(items) })
    }

    fn up_to(most: Option<usize>) -> Possible {
        let most = most.filter(|&most| most < MOST_VALUES);
        most.map_or(Possible::Unknown, |most| Possible::one_of((0..=most as i64).map(Value::Int)))
    }

    pub fn values(&self) -> Option<&[Value]> {
        if let Possible::OneOf(values) = self { Some(values) } else { None }
    }

    pub fn longest(&self) -> Option<usize> {
        match self {
            Possible::OneOf(lists) => {
                Some(lists.iter().map(|it| it.as_seq().len()).max().unwrap_or(0))
            }
            Possible::List { longest, .. } => Some(*longest),
            Possible::Unknown => None,
        }
    }

    pub fn items(&self) -> Possible {
        match self {
            Possible::OneOf(lists) => Possible::one_of(lists.iter().flat_map(Value::cells)),
            Possible::List { items, .. } => Possible::clone(items),
            Possible::Unknown => Possible::Unknown,
        }
    }

    fn or(&self, other: &Possible) -> Possible {
        match (self, other) {
            (Possible::OneOf(a), Possible::OneOf(b)) => {
                Possible::one_of(a.iter().chain(b.iter()).cloned())
            }
            (Possible::Unknown, _) | (_, Possible::Unknown) => Possible::Unknown,
            _ => {
                Possible::list(self.longest().max(other.longest()), self.items().or(&other.items()))
            }
        }
    }
}

pub struct Estimator<'a> {
    pub evaluator: Evaluator<'a>,
    variables: &'a [Variable],
    /// The results of the definitions that take no arguments.
    definitions: HashMap<usize, Possible>,
    work_left: usize,
}

impl<'a> Estimator<'a> {
    pub fn new(evaluator: Evaluator<'a>, variables: &'a [Variable]) -> Self {
        Estimator { evaluator, variables, definitions: HashMap::default(), work_left: MOST_WORK }
    }

    /// What faults has no value.
    pub fn possible(&mut self, node: &Node, frame: &mut [Possible]) -> Possible {
        match &node.kind {
            _ if node.is_fixed() => {
                let value = self.evaluator.eval(node, &mut eval::frame(frame.len()));
                value.map_or_else(failure, |value| Possible::OneOf([value].into()))
            }
            _ if node.ty == Type::Bool => {
                Possible::one_of([false, true].map(Value::Bool).into_iter())
            }
            Kind::Local(slot) => frame[*slot].clone(),
            Kind::Variable(index) => {
                let Variable { domain, ty, shape, .. } = &self.variables[*index];
                let cells = match domain.code_count() <= MOST_VALUES as u64 {
                    true => Possible::one_of(domain.values(ty.of_cell())),
                    false => Possible::Unknown,
                };
                if ty.item().is_some() {
                    Possible::list(Some(shape.cell_count()), cells)
                } else {
                    cells
                }
            }
            Kind::Call(function, _) if let Some(known) = self.definitions.get(&function.id) => {
                known.clone()
            }
            Kind::Call(function, arguments) => {
                let mut inner: Vec<_> =
                    arguments.iter().map(|it| self.possible(it, frame)).collect();
                inner.resize(function.slots, Possible::Unknown);
                let result = self.possible(&function.body, &mut inner);
                self.definitions
                    .extend(arguments.is_empty().then(|| (function.id, result.clone())));
                result
            }
            Kind::If([_, yes, no]) => self.possible(yes, frame).or(&self.possible(no, frame)),
            Kind::Apply(Op::Members, of) => {
                let universe = self.possible(&of[1], frame);
                let set = Possible::list(universe.longest(), universe.items());
                match of[0].kind {
                    Kind::Variable(index) if !node.ty.is_set() => {
                        Possible::list(Some(self.blank(index).len()), set)
                    }
                    _ => set,
                }
            }
            Kind::Apply(op, operands) => {
                let values: Vec<_> = operands.iter().map(|it| self.possible(it, frame)).collect();
                self.combinations(node, *op, &values)
                    .unwrap_or_else(|| self.bound(node, *op, operands, &values))
            }
            Kind::Comprehension(Comprehension { clauses, item, .. }) => {
                Possible::list(self.enter(clauses, frame), self.possible(item, frame))
            }
            Kind::Reduce { reducer: Reducer::Sum, list, .. }
                if *list.ty.of_cell() == Type::Bool =>
            {
                Possible::up_to(self.possible(list, frame).longest())
            }
            Kind::Reduce {
                reducer: Reducer::Min | Reducer::Max | Reducer::First,
                list,
                default,
            } if *list.ty.of_cell() == node.ty => {
                let items = self.possible(list, frame).items();
                default.iter().fold(items, |all, default| all.or(&self.possible(default, frame)))
            }
            Kind::Reduce { reducer: Reducer::ArgMin | Reducer::ArgMax, list, .. }
                if let Kind::Comprehension(Comprehension { clauses, .. }) = &list.kind =>
            {
                self.possible(clauses[0].operand(), frame).items()
            }
            _ => Possible::Unknown,
        }
    }

    /// Binds the names of some loops, and gives the most turns that they can take together.
    pub fn enter(&mut self, clauses: &[Clause], frame: &mut [Possible]) -> Option<usize> {
        let mut turns = Some(1usize);
        for clause in clauses {
            if let Clause::For { slot, source } = clause {
                let list = self.possible(source, frame);
                frame[*slot] = list.items();
                turns = turns.zip(list.longest()).and_then(|(outer, own)| outer.checked_mul(own));
            }
        }
        turns
    }

    /// Tries the operation on every combination of its operands' values, if that is cheap.
    fn combinations(&mut self, node: &Node, op: Op, operands: &[Possible]) -> Option<Possible> {
        let lists: Vec<_> = operands.iter().map(Possible::values).collect::<Option<_>>()?;
        let count = lists.iter().try_fold(1usize, |count, list| count.checked_mul(list.len()))?;
        let makes_lists = matches!(
            op,
            Op::MakeList
                | Op::MakeSet
                | Op::Routine(_)
                | Op::Graph { walk: Walk::Reachable | Walk::Route, .. }
        );
        if count > MOST_VALUES
            || (count > 1
                && (makes_lists || (node.ty.is_collection() && matches!(op, Op::Binary(_)))))
        {
            return None;
        }
        self.work_left = self.work_left.checked_sub(count)?;
        let mut results = Vec::new();
        for mut number in 0..count {
            let values = lists.iter().map(|list| {
                let value = list[number % list.len()].clone();
                number /= list.len();
                value
            });
            match self.evaluator.apply(node, values.collect()).map_err(failure) {
                Ok(value) => results.push(value),
                Err(Possible::Unknown) => return None,
                Err(_) => {}
            }
        }
        Some(Possible::one_of(results.into_iter()))
    }

    /// What the kind of operation says of its result.
    fn bound(&self, node: &Node, op: Op, operands: &[Expr], values: &[Possible]) -> Possible {
        let like = |list: &Possible| Possible::list(list.longest(), list.items());
        match (op, values) {
            (Op::Alias | Op::Unpack(_), [only]) => only.clone(),
            (Op::MakeList, _) => {
                let items = values.iter().fold(Possible::OneOf([].into()), |all, it| all.or(it));
                Possible::list(Some(values.len()), items)
            }
            (Op::Index, [list, _]) => list.items(),
            (Op::Trimmed, [grid, _])
                if let (Kind::Variable(index), Type::Grid(_)) =
                    (&operands[0].kind, &operands[0].ty) =>
            {
                let (rows, cols) = self.blank(*index).size();
                Possible::list(Some(rows), Possible::list(Some(cols), grid.items()))
            }
            (Op::Trimmed, [list, _]) => like(list),
            (Op::Rows, [list]) => Possible::up_to(list.longest().map(|it| it.max(1))),
            (Op::Cols, [list]) => Possible::up_to(list.longest()),
            (Op::Cells, [grid]) => Possible::list(grid.longest(), self.places(&operands[0])),
            (Op::Find, [list, _]) if node.ty == Type::Int => Possible::up_to(list.longest()),
            (Op::Find, _) => self.places(&operands[0]),
            (Op::GridRow, [grid, _]) if let Kind::Variable(index) = operands[0].kind => {
                Possible::list(Some(self.blank(index).size().1), grid.items())
            }
            (
                Op::GridRow | Op::Reshape | Op::MakeSet | Op::Routine(Routine::Sorted),
                [list, ..],
            ) => like(list),
            (Op::Routine(Routine::Walk(Walk::Reachable)), [_, cells, _]) => like(cells),
            (Op::Graph { walk: Walk::Reachable | Walk::Route, .. }, [.., graph]) => {
                Possible::list(most_nodes(graph), Possible::Unknown)
            }
            (Op::Binary(Operator::Subtract | Operator::BitAnd), [set, _]) if node.ty.is_set() => {
                like(set)
            }
            (Op::Binary(_), [a, b]) if node.ty.is_collection() => {
                let longest = a.longest().zip(b.longest()).and_then(|(a, b)| a.checked_add(b));
                Possible::list(longest, a.items().or(&b.items()))
            }
            _ => Possible::Unknown,
        }
    }

    /// Something of a variable's shape.
    fn blank(&self, variable: usize) -> Seq {
        let shape = self.variables[variable].shape;
        Seq::clone(
            shaped(shape, Items::Range { first: 0, step: 1, len: shape.cell_count() }).as_seq(),
        )
    }

    /// The cells of a grid, if its size is known.
    fn places(&self, grid: &Node) -> Possible {
        let (rows, cols) = match &grid.kind {
            Kind::Variable(index) => self.blank(*index).size(),
            Kind::Constant(grid) => grid.as_seq().size(),
            _ => return Possible::Unknown,
        };
        Possible::one_of(Value::seq(Items::Cells { rows, cols }, None).cells())
    }
}

/// A fault leaves no value, but a limit that is met here may not be met in a state.
fn failure(fault: Diagnostic) -> Possible {
    if fault.kind() == Code::Limit { Possible::Unknown } else { Possible::OneOf([].into()) }
}

/// Every node of a graph is written in it somewhere.
fn most_nodes(graph: &Possible) -> Option<usize> {
    fn size(value: &Value) -> usize {
        match value {
            Value::Seq(seq) if let Items::Values(items) = &seq.items => {
                1 + items.iter().map(size).sum::<usize>()
            }
            Value::Seq(seq) => 1 + seq.len(),
            _ => 1,
        }
    }
    graph.values()?.iter().map(size).max()
}
