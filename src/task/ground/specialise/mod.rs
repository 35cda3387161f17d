//! Runs the typed tree with the state unknown, leaving terms.
//!
//! Params fold away, definitions are inlined and short loops are unrolled. Beside each value
//! grows one more term, `fault`, which is true exactly where the plain evaluator would stop.

mod components;
mod constraints;
mod folds;
mod lists;
mod lookup;
mod moves;
mod numbers;
mod reducers;
mod routines;
mod sets;
mod sorting;
mod sym;
mod tables;
mod tabulate;
mod variables;

use std::rc::Rc;

use foldhash::{HashMap, HashSet};

use crate::lang::expr::{Expr, Function, Kind, Node, Op, Walk};
use crate::lang::types::Type;
use crate::lang::value::Value;
use crate::model::Model;

use crate::model::eval::{self, Memo};
use crate::task::operations::{Binary, Unary};
use crate::task::term::{Node as TermNode, TableId, Term, Terms};
pub use constraints::Turn;
use sym::{Frame, List, Sym};

/// Tests of each pair among more items would slow a search too much.
const MOST_PAIRED: usize = 20;

/// How far to unroll, and how much work that may take before the attempt is dropped.
#[derive(Clone, Copy)]
pub struct Effort {
    pub longest_unrolled: i64,
    pub longest_unrolled_statement: i64,
    pub terms: usize,
    pub steps: usize,
}

pub struct Specialiser<'a> {
    model: &'a Model,
    pub terms: &'a mut Terms,
    cache: &'a mut Cache,
    effort: Effort,
    last_term: usize,
    fault: Term,
    /// How many loops that were not unrolled are open.
    level: u32,
    /// Whether the next loop is a statement's, which is worth unrolling further.
    is_in_statement: bool,
    /// The value and the fault of each call so far.
    calls: HashMap<(usize, Vec<Term>), (Sym, Term)>,
    /// The same for each operation that was tabulated.
    tabulated: HashMap<(usize, Vec<Term>), (Sym, Term)>,
    /// By the address of the list.
    runs: HashMap<usize, constraints::Runs>,
    unsorted: HashMap<usize, sorting::Unsorted>,
    /// For a `loop` or a `path`, the conditions that make it up, each with the node that it is about.
    pieces: HashMap<Term, Vec<(Option<String>, Term)>>,
    /// For the size of a set that is made of a list, that list and the type of its items.
    set_sizes: HashMap<Term, (Rc<List>, Type)>,
    steps_since_look: usize,
}

/// What stays valid from one attempt to the next.
#[derive(Default, Clone)]
pub struct Cache {
    /// A bit for each run-time param that is read at run time.
    open: u64,
    /// Whether the terms are for a solver of constraints, and so may have no loop.
    is_for_constraints: bool,
    /// Whether a list has been sorted.
    pub has_sorted: bool,
    /// Variables that moves only rearrange, with their codes at the start. Sorted, each is a constant.
    pub rearranged: Vec<(usize, Vec<u64>)>,
    memo: Memo,
    /// The constants that fault, by id.
    faulty: HashSet<usize>,
    lists: tables::Tables,
    lookups: lookup::Lookups,
    terrains: routines::Terrains,
    decoders: HashMap<usize, TableId>,
}

impl Cache {
    pub fn new(open: u64) -> Cache {
        Cache { open, ..Cache::default() }
    }

    pub fn for_constraints() -> Cache {
        Cache { is_for_constraints: true, ..Cache::default() }
    }
}

impl<'a> Specialiser<'a> {
    pub fn new(
        model: &'a Model,
        terms: &'a mut Terms,
        cache: &'a mut Cache,
        effort: Effort,
    ) -> Self {
        let last_term = terms.len() + effort.terms;
        let calls = HashMap::default();
        let effort =
            Effort { steps: if model.stop.cause().is_some() { 0 } else { effort.steps }, ..effort };
        Specialiser {
            model,
            terms,
            cache,
            effort,
            last_term,
            fault: Term::FALSE,
            level: 0,
            is_in_statement: false,
            calls,
            tabulated: HashMap::default(),
            runs: HashMap::default(),
            pieces: HashMap::default(),
            unsorted: HashMap::default(),
            set_sizes: HashMap::default(),
            steps_since_look: 0,
        }
    }

    /// Once this is true, loops are cut short and every result must be thrown away.
    pub fn gave_up(&self) -> bool {
        self.effort.steps == 0 || self.terms.len() > self.last_term
    }

    fn spend(&mut self, steps: usize) {
        const STEPS_PER_LOOK: usize = 1 << 14;
        self.effort.steps = self.effort.steps.saturating_sub(steps);
        self.steps_since_look = self.steps_since_look.saturating_add(steps);
        if self.steps_since_look >= STEPS_PER_LOOK && !self.gave_up() {
            self.steps_since_look = 0;
            self.effort.steps *= usize::from(!self.model.stop.is_due());
        }
    }

    /// Drops the attempt, for want of a way to make terms of something.
    fn give_up(&mut self, ty: &Type) -> Sym {
        self.effort.steps = 0;
        self.anything(ty)
    }

    fn raise(&mut self, fault: Term) {
        self.fault = self.terms.or(self.fault, fault);
    }

    fn require(&mut self, condition: Term) {
        let fails = self.terms.not(condition);
        self.raise(fails);
    }

    /// The result of `build`, and apart from it the fault that it raises.
    pub fn apart<T>(&mut self, build: impl FnOnce(&mut Self) -> T) -> (T, Term) {
        let outer = std::mem::replace(&mut self.fault, Term::FALSE);
        let result = build(self);
        (result, std::mem::replace(&mut self.fault, outer))
    }

    /// Builds something that is evaluated only if `condition` holds.
    fn guarded<T>(&mut self, condition: Term, build: impl FnOnce(&mut Self) -> T) -> T {
        let (result, fault) = self.apart(build);
        let fault = self.terms.and_given(condition, fault);
        self.raise(fault);
        result
    }

    pub fn condition(&mut self, function: &Function) -> Term {
        self.inline(function, Vec::new()).term()
    }

    /// A heuristic's value, in the model's units.
    pub fn estimate(&mut self, function: &Function) -> Term {
        let estimate = self.inline(function, Vec::new());
        self.estimate_units(&estimate)
    }

    fn inline(&mut self, function: &Function, mut arguments: Frame) -> Sym {
        arguments.resize(function.slots, Sym::Scalar(Term::ZERO));
        self.eval(&function.body, &mut arguments)
    }

    fn eval(&mut self, node: &Node, frame: &mut Frame) -> Sym {
        self.spend(1);
        match &node.kind {
            _ if self.gave_up() => self.anything(&node.ty),
            Kind::Constant(_) if node.runtime_params & self.cache.open != 0 => Sym::Scalar(
                self.terms.intern(TermNode::Param(node.runtime_params.trailing_zeros() as usize)),
            ),
            Kind::Constant(value) => self.constant(value, &node.ty),
            _ if self.is_worth_evaluating(node) => {
                let (value, fault) = self.evaluate_constant(node, frame.len());
                self.raise(fault);
                value
            }
            Kind::Local(slot) => frame[*slot].clone(),
            Kind::Variable(index) if node.ty.item().is_some() => List::Variable(*index).into(),
            Kind::Variable(index) => self.read(*index, Term::ZERO),
            Kind::Call(function, operands) => {
                let arguments = operands.iter().map(|it| self.eval(it, frame)).collect();
                self.constraint(function, &arguments, operands)
                    .or_else(|| self.slice(function, &arguments))
                    .or_else(|| self.compare_sorted(function, &arguments, operands))
                    .unwrap_or_else(|| self.call(function, arguments))
            }
            Kind::If([condition, yes, no]) => match self.eval(condition, frame).term() {
                Term::TRUE => self.eval(yes, frame),
                Term::FALSE => self.eval(no, frame),
                condition => {
                    let otherwise = self.terms.not(condition);
                    let yes = self.guarded(condition, |this| this.eval(yes, frame));
                    let no = self.guarded(otherwise, |this| this.eval(no, frame));
                    self.choose(condition, &yes, &no, &node.ty)
                }
            },
            Kind::Apply(op @ (Op::Routine(_) | Op::MakeSet), operands) => {
                self.routine(node, *op, operands, frame)
            }
            Kind::Apply(op, operands) => {
                let values: Vec<_> = operands.iter().map(|it| self.eval(it, frame)).collect();
                if self.gave_up() {
                    self.anything(&node.ty)
                } else {
                    self.apply(node, *op, values, operands)
                }
            }
            Kind::Comprehension(comprehension) => self.comprehension(comprehension, frame),
            Kind::Reduce { reducer, list, default } => {
                let default = default.as_ref().map(|default| self.eval(default, frame));
                self.reduce(*reducer, list, default, &node.ty, frame)
            }
        }
    }

    fn call(&mut self, function: &Function, arguments: Frame) -> Sym {
        let has_list = arguments.iter().any(|argument| matches!(argument, Sym::List(_)));
        if has_list {
            return self.inline(function, arguments);
        }
        let key = (function.id, arguments.iter().flat_map(Sym::parts).collect());
        let (value, fault) = self.calls.get(&key).cloned().unwrap_or_else(|| {
            let result = self.apart(|this| this.inline(function, arguments));
            self.calls.insert(key, result.clone());
            result
        });
        self.raise(fault);
        value
    }

    fn is_worth_evaluating(&self, node: &Node) -> bool {
        node.is_closed() && node.runtime_params & self.cache.open == 0
    }

    /// The plain evaluator makes a constant, however large, without leaving terms behind.
    fn evaluate_constant(&mut self, node: &Node, slots: usize) -> (Sym, Term) {
        let model = self.model;
        let mut evaluator = model.evaluator(&model.start, &mut self.cache.memo);
        if !self.cache.faulty.contains(&node.id)
            && let Ok(value) = evaluator.eval(node, &mut eval::frame(slots))
        {
            return (self.constant(&value, &node.ty), Term::FALSE);
        }
        if model.stop.cause().is_some() {
            return (self.give_up(&node.ty), Term::TRUE);
        }
        self.cache.faulty.insert(node.id);
        (self.anything(&node.ty), Term::TRUE)
    }

    fn constant(&mut self, value: &Value, ty: &Type) -> Sym {
        match (value, ty) {
            (Value::Seq(seq), _) => List::Constant(seq.clone()).into(),
            (&Value::Cell(row, col), _) => Sym::Cell(self.terms.int(row), self.terms.int(col)),
            (Value::Tuple(fields), Type::Tuple(types)) => Sym::Tuple(
                fields.iter().zip(types.iter()).map(|(it, ty)| self.constant(it, ty)).collect(),
            ),
            (&Value::Float(infinite), Type::Extended) => {
                Sym::Scalar(self.terms.int(infinite as i64))
            }
            (Value::Float(_), Type::IntOrInf) => Sym::OrInf(Term::ZERO, Term::TRUE),
            (_, Type::IntOrInf) => Sym::OrInf(self.terms.int(value.int()), Term::FALSE),
            (&Value::Float(value), _) => Sym::Scalar(self.terms.float(value)),
            _ => Sym::Scalar(self.terms.int(value.int())),
        }
    }

    /// Some value of the type, for where none will be used.
    fn anything(&mut self, ty: &Type) -> Sym {
        match ty {
            _ if ty.is_collection() => List::Items(Vec::new()).into(),
            Type::Tuple(types) => Sym::Tuple(types.iter().map(|it| self.anything(it)).collect()),
            Type::Float => Sym::Scalar(self.terms.float(0.0)),
            _ => Sym::from_parts(ty, &[Term::ZERO; 2]),
        }
    }

    fn choose(&mut self, condition: Term, yes: &Sym, no: &Sym, ty: &Type) -> Sym {
        if let Sym::List(_) = yes {
            let both = List::Items(vec![(Term::TRUE, no.clone()), (Term::TRUE, yes.clone())]);
            return self.item_at(&Rc::new(both), condition, ty);
        }
        Sym::from_parts(ty, &self.choose_terms(condition, &yes.parts(), &no.parts()))
    }

    fn choose_terms(&mut self, condition: Term, yes: &[Term], no: &[Term]) -> Vec<Term> {
        yes.iter().zip(no).map(|(&yes, &no)| self.terms.select(condition, yes, no)).collect()
    }

    fn apply(&mut self, node: &Node, op: Op, mut values: Vec<Sym>, operands: &[Expr]) -> Sym {
        let ty = &node.ty;
        let term = match (op, &values[..]) {
            (Op::Alias, _) => return values.remove(0),
            (Op::MakeList, _) => {
                return self.list_of(values.into_iter().map(|it| (Term::TRUE, it)).collect(), ty);
            }
            (Op::MakeTuple, _) => return Sym::Tuple(values.into()),
            (Op::Field(at), [Sym::Tuple(fields)]) => return fields[at].clone(),
            (Op::Graph { walk: Walk::Reachable, has_pairs: false }, _)
                if self.cache.is_for_constraints
                    && let Some(reached) = self.reachable_nodes(&values, operands) =>
            {
                return reached;
            }
            (Op::Text(_) | Op::Graph { .. }, _) => return self.tabulate(node, &values, operands),
            (Op::MakeMap | Op::Keys | Op::Values, _) => {
                return self.map_operation(node, op, &values, operands);
            }
            (Op::Members | Op::Bits | Op::Subset, _) => {
                return self.set_operation(node, op, &values, operands);
            }
            (Op::Binary(_), _) if ty.is_set() => {
                return self.set_operation(node, op, &values, operands);
            }
            (Op::Reshape, [items, cols]) => {
                return List::Reshaped(Rc::clone(items.list()), cols.term()).into();
            }
            (Op::Unpack(wanted), [list]) => {
                let length = self.size(list.list(), ty).1;
                let fits = self.terms.with(Binary::Eq, length, wanted as i64);
                self.require(fits);
                return list.clone();
            }
            (Op::Binary(_), [Sym::List(a), Sym::List(b)]) => return self.concatenate(a, b, ty),
            (Op::Binary(operator), [a, b]) => return self.arithmetic(operator, a, b, ty),
            (Op::Convert, [a]) => return self.convert(a, &operands[0].ty, ty),
            (Op::ExactFloat, [a]) => {
                let error = self.rounding_error(a, &operands[0].ty);
                let is_exact = self.terms.equal(error, Term::ZERO);
                self.require(is_exact);
                return self.convert(a, &operands[0].ty, ty);
            }
            (Op::Negate, [a]) => return self.negate(a, ty),
            (Op::MakeCell, [row, col]) => return Sym::Cell(row.term(), col.term()),
            (Op::Range, [first, stop, step]) => {
                return self.range(first.term(), stop.term(), step.term());
            }
            (Op::Cells | Op::Index | Op::GridRow | Op::Contains | Op::Find | Op::FindKey, _) => {
                return self.list_operation(op, &values, &operands[0].ty, ty);
            }
            (Op::Inside, [list, place]) => self.locate(list.list(), &operands[0].ty, place).0,
            (Op::Rows, [list]) => self.size(list.list(), &operands[0].ty).0,
            (Op::Cols, [list]) => self.size(list.list(), &operands[0].ty).1,
            (Op::Trimmed, [stored, padding]) => {
                return self.trimmed(stored.list(), &operands[0].ty, padding);
            }
            (Op::RequireShape | Op::RequireScore | Op::RequireRoom | Op::RequireItem, [fits]) => {
                self.require(fits.term());
                Term::TRUE
            }
            (Op::Not, [a]) => self.terms.not(a.term()),
            (Op::Abs, [a]) if *ty == Type::Extended => {
                let negated = self.negate(a, ty).term();
                self.terms.binary(Binary::Max, a.term(), negated)
            }
            (Op::Abs, [a]) => self.absolute(a.term()),
            (Op::Truncate, [a]) => self.truncate(a.term()),
            (Op::RoundingError, [a]) => self.rounding_error(a, &operands[0].ty),
            (Op::Popcount, [a]) => {
                let magnitude = self.magnitude(a.term());
                self.terms.unary(Unary::Popcount, magnitude)
            }
            (Op::Sqrt, [a]) => {
                let root = self.terms.unary(Unary::Sqrt, a.term());
                self.require_number(root)
            }
            (Op::Equal | Op::Less, &[Sym::Scalar(a), Sym::Scalar(b)])
                if let Some(holds) = self.compare_set_size(op, a, b) =>
            {
                holds
            }
            (Op::Equal, [a, b]) => self.equal(a, b),
            (Op::Less, [a, b]) => self.is_before(a, b, &operands[0].ty),
            (Op::Row, [cell]) => cell.pair().0,
            (Op::Col, [cell]) => cell.pair().1,
            _ => unreachable!("{op:?} does not take {} operands", values.len()),
        };
        Sym::Scalar(term)
    }
}
