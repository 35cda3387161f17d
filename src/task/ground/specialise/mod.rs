//! Runs the typed tree with the state unknown, leaving terms.
//!
//! Params fold away, definitions are inlined and short loops are unrolled. Beside each value
//! grows one more term, `fault`, which is true exactly where the plain evaluator would stop.

mod folds;
mod lists;
mod moves;
mod numbers;
mod reducers;
mod routines;

use std::rc::Rc;

use foldhash::{HashMap, HashSet};

use crate::lang::expr::{Expr, Function, Kind, Node, Op};
use crate::lang::types::Type;
use crate::lang::value::Value;
use crate::model::Model;
use crate::model::domain::Domain;
use crate::model::eval::{self, Evaluator, Memo};
use crate::task::operations::{Binary, Unary};
use crate::task::term::{Node as TermNode, TableId, Term, Terms};
use lists::List;

/// A value that may depend on the state.
#[derive(Clone)]
pub enum Sym {
    /// A boolean, an integer, a float or a symbol.
    Scalar(Term),
    /// An integer, which is ignored if the flag after it says `inf`.
    OrInf(Term, Term),
    Cell(Term, Term),
    List(Rc<List>),
}

type Frame = Vec<Sym>;

impl Sym {
    fn term(&self) -> Term {
        match *self {
            Sym::Scalar(term) => term,
            _ => unreachable!("type-checked as a scalar"),
        }
    }

    fn pair(&self) -> (Term, Term) {
        match *self {
            Sym::OrInf(a, b) | Sym::Cell(a, b) => (a, b),
            Sym::Scalar(finite) => (finite, Term::FALSE),
            Sym::List(_) => unreachable!("type-checked as a number or a cell"),
        }
    }

    fn list(&self) -> &Rc<List> {
        match self {
            Sym::List(list) => list,
            _ => unreachable!("type-checked as a list or a grid"),
        }
    }

    /// The terms of anything but a list.
    fn parts(&self) -> Vec<Term> {
        match *self {
            Sym::Scalar(term) => vec![term],
            _ => vec![self.pair().0, self.pair().1],
        }
    }

    fn from_parts(ty: &Type, parts: &[Term]) -> Sym {
        match ty {
            Type::IntOrInf => Sym::OrInf(parts[0], parts[1]),
            Type::Cell | Type::Direction => Sym::Cell(parts[0], parts[1]),
            _ => Sym::Scalar(parts[0]),
        }
    }
}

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
}

/// What stays valid from one attempt to the next.
#[derive(Default, Clone)]
pub struct Cache {
    /// A bit for each run-time param that is read at run time.
    open: u64,
    constants: Memo,
    /// The constants that fault, by id.
    faulty: HashSet<usize>,
    lists: lists::Tables,
    terrains: routines::Terrains,
    decoders: HashMap<usize, TableId>,
}

impl Cache {
    pub fn new(open: u64) -> Cache {
        Cache { open, ..Cache::default() }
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
        }
    }

    /// Once this is true, loops are cut short and every result must be thrown away.
    pub fn gave_up(&self) -> bool {
        self.effort.steps == 0 || self.terms.len() > self.last_term
    }

    fn spend(&mut self, steps: usize) {
        self.effort.steps = self.effort.steps.saturating_sub(steps);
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
            Kind::Call(function, arguments) => {
                let arguments = arguments.iter().map(|it| self.eval(it, frame)).collect();
                self.call(function, arguments)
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
            Kind::Apply(Op::Routine(routine), operands) => {
                self.routine(*routine, operands, &node.ty, frame)
            }
            Kind::Apply(op, operands) => {
                let values: Vec<_> = operands.iter().map(|it| self.eval(it, frame)).collect();
                self.apply(*op, values, operands, &node.ty)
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
        let mut evaluator = Evaluator::new(&model.symbols, &model.start, &mut self.cache.constants);
        if !self.cache.faulty.contains(&node.id)
            && let Ok(value) = evaluator.eval(node, &mut eval::frame(slots))
        {
            return (self.constant(&value, &node.ty), Term::FALSE);
        }
        self.cache.faulty.insert(node.id);
        (self.anything(&node.ty), Term::TRUE)
    }

    fn constant(&mut self, value: &Value, ty: &Type) -> Sym {
        match (value, ty) {
            (Value::Seq(seq), _) => List::Constant(seq.clone()).into(),
            (&Value::Cell(row, col), _) => Sym::Cell(self.terms.int(row), self.terms.int(col)),
            (Value::Float(_), Type::IntOrInf) => Sym::OrInf(Term::ZERO, Term::TRUE),
            (_, Type::IntOrInf) => Sym::OrInf(self.terms.int(value.int()), Term::FALSE),
            (&Value::Float(value), _) => Sym::Scalar(self.terms.float(value)),
            _ => Sym::Scalar(self.terms.int(value.int())),
        }
    }

    /// Some value of the type, for where none will be used.
    fn anything(&mut self, ty: &Type) -> Sym {
        match ty {
            Type::List(_) | Type::Grid(_) => List::Items(Vec::new()).into(),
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

    fn apply(&mut self, op: Op, mut values: Vec<Sym>, operands: &[Expr], ty: &Type) -> Sym {
        let term = match (op, &values[..]) {
            (Op::Alias, _) => return values.remove(0),
            (Op::MakeList, _) => {
                return self.list_of(values.into_iter().map(|it| (Term::TRUE, it)).collect(), ty);
            }
            (Op::Binary(_), [Sym::List(a), Sym::List(b)]) => return self.concatenate(a, b, ty),
            (Op::Binary(operator), [a, b]) => return self.arithmetic(operator, a, b, ty),
            (Op::Convert, [a]) => return self.convert(a, ty),
            (Op::Negate, [a]) => return self.negate(a, ty),
            (Op::MakeCell, [row, col]) => return Sym::Cell(row.term(), col.term()),
            (Op::Range, [first, stop, step]) => {
                return self.range(first.term(), stop.term(), step.term());
            }
            (Op::Cells | Op::Index | Op::GridRow | Op::Contains | Op::Find, _) => {
                return self.list_operation(op, &values, &operands[0].ty, ty);
            }
            (Op::Inside, [list, place]) => self.locate(list.list(), &operands[0].ty, place).0,
            (Op::Rows, [list]) => self.size(list.list(), &operands[0].ty).0,
            (Op::Cols, [list]) => self.size(list.list(), &operands[0].ty).1,
            (Op::RequireShape | Op::RequireScore, [fits]) => {
                self.require(fits.term());
                Term::TRUE
            }
            (Op::Not, [a]) => self.terms.not(a.term()),
            (Op::Abs, [a]) => self.absolute(a.term()),
            (Op::Popcount, [a]) => {
                let magnitude = self.magnitude(a.term());
                self.terms.unary(Unary::Popcount, magnitude)
            }
            (Op::Sqrt, [a]) => {
                let root = self.terms.unary(Unary::Sqrt, a.term());
                self.require_number(root)
            }
            (Op::Equal, [a, b]) => self.equal(a, b),
            (Op::Less, [a, b]) => self.less(a, b),
            (Op::Rank, [symbol]) => self.rank(symbol.term()),
            (Op::Row, [cell]) => cell.pair().0,
            (Op::Col, [cell]) => cell.pair().1,
            _ => unreachable!("{op:?} does not take {} operands", values.len()),
        };
        Sym::Scalar(term)
    }

    fn rank(&mut self, symbol: Term) -> Term {
        let ranks = self.model.symbols.ranks();
        self.spend(ranks.len() / 8);
        self.terms.tabulated(&ranks, symbol)
    }

    /// The value at a position in a variable.
    fn read(&mut self, variable: usize, position: Term) -> Sym {
        let code = self.terms.slot_at(variable, position);
        match &self.model.variables[variable].domain {
            &Domain::Range { first, step, .. } => {
                let scaled = self.terms.with(Binary::Mul, code, step);
                Sym::Scalar(self.terms.with(Binary::Add, scaled, first))
            }
            Domain::Sorted(keys) => {
                let decoder = *self
                    .cache
                    .decoders
                    .entry(variable)
                    .or_insert_with(|| self.terms.add_table(keys));
                Sym::Scalar(self.terms.lookup(decoder, code))
            }
            Domain::Cells(area) => {
                let row = self.terms.with(Binary::Shr, code, area.col_bits().into());
                let col = self.terms.with(Binary::And, code, (1 << area.col_bits()) - 1);
                let col = self.terms.clamp(col, area.cols);
                Sym::Cell(
                    self.terms.with(Binary::Add, row, area.top),
                    self.terms.with(Binary::Add, col, area.left),
                )
            }
        }
    }

    /// A value's code in a variable, and whether it has one.
    fn encode(&mut self, variable: usize, value: &Sym) -> (Term, Term) {
        let domain = &self.model.variables[variable].domain;
        let (code, is_value) = match domain {
            &Domain::Range { first, step, count } => {
                self.encode_in_range(value.term(), first, step, count)
            }
            Domain::Sorted(keys) => match self.terms.node(value.term()) {
                TermNode::Lookup(table, code)
                    if self.cache.decoders.get(&variable) == Some(&table) =>
                {
                    (code, Term::TRUE)
                }
                _ => self.binary_search(keys, value.term()),
            },
            Domain::Cells(area) => {
                let (row, col) = value.pair();
                let (row, is_row) = self.encode_in_range(row, area.top, 1, area.rows);
                let (col, is_col) = self.encode_in_range(col, area.left, 1, area.cols);
                let mut is_value = self.terms.and(is_row, is_col);
                if let Some(members) = &area.members {
                    let table = *self.cache.decoders.entry(variable).or_insert_with(|| {
                        self.terms
                            .add_table(&members.iter().map(|&it| it.into()).collect::<Vec<_>>())
                    });
                    let position = self.terms.with(Binary::Mul, row, area.cols as i64);
                    let position = self.terms.add(position, col);
                    let is_member = self.terms.lookup(table, position);
                    is_value = self.terms.and(is_value, is_member);
                }
                let row = self.terms.with(Binary::Shl, row, area.col_bits().into());
                (self.terms.add(row, col), is_value)
            }
        };
        (code, is_value)
    }

    fn encode_in_range(&mut self, value: Term, first: i64, step: i64, count: u64) -> (Term, Term) {
        let last = first.wrapping_add(step.wrapping_mul(count as i64 - 1));
        let is_under = self.terms.with(Binary::Less, value, first);
        let is_within = match last.checked_add(1) {
            Some(end) => self.terms.with(Binary::Less, value, end),
            None => Term::TRUE,
        };
        let is_within = self.terms.select(is_under, Term::FALSE, is_within);
        let offset = self.terms.with(Binary::Sub, value, first);
        let rest = self.terms.with(Binary::Remainder, offset, step);
        let is_on_step = self.terms.with(Binary::Eq, rest, 0);
        (self.terms.with(Binary::Quotient, offset, step), self.terms.and(is_within, is_on_step))
    }

    fn binary_search(&mut self, keys: &[i64], wanted: Term) -> (Term, Term) {
        self.spend(keys.len() / 8);
        let (table, mut low, mut len) = (self.terms.add_table(keys), Term::ZERO, keys.len());
        while len > 1 {
            let middle = self.terms.with(Binary::Add, low, (len / 2) as i64);
            let key = self.terms.lookup(table, middle);
            let is_before = self.terms.less(wanted, key);
            low = self.terms.select(is_before, low, middle);
            len -= len / 2;
        }
        let key = self.terms.lookup(table, low);
        (low, self.terms.equal(key, wanted))
    }
}
