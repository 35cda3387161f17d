//! Finds the pieces that a puzzle cannot tell apart: those whose names could be swapped all over
//! the board without changing any condition, cost or estimate.
//!
//! The name of a piece may be moved about, stored on its board and compared with another. An
//! operation that reads it in any other way parts the pieces for which it can come out differently.

use std::hash::Hash;

use foldhash::HashMap;

use super::possible::{Estimator, Possible};
use crate::lang::expr::{
    Clause, Comprehension, Expr, Function, Kind, Node, Op, Reducer, Routine, Statement,
};
use crate::lang::syntax::Operator;
use crate::lang::types::Type;
use crate::lang::value::Value;
use crate::model::Rule;
use crate::source::Span;

/// The most results that are compared for one operation.
const MOST_RESULTS: usize = 1 << 20;

pub struct Symmetry<'a> {
    estimator: Estimator<'a>,
    board: usize,
    /// The ids of the expressions that give the piece that slides.
    sliding: Vec<usize>,
    pieces: &'a [Value],
    /// A number for each piece. Those that share one are alike so far.
    classes: Vec<usize>,
    /// The first place that parted two pieces.
    pub parted_at: Option<Span>,
    /// Whether each definition without arguments gives pieces.
    definitions: HashMap<usize, bool>,
}

/// For each slot, what it may hold, and whether it has pieces in it.
struct Frame {
    possible: Vec<Possible>,
    has_pieces: Vec<bool>,
}

impl Frame {
    fn new(size: usize) -> Frame {
        Frame { possible: vec![Possible::Unknown; size], has_pieces: vec![false; size] }
    }
}

impl<'a> Symmetry<'a> {
    pub fn new(
        estimator: Estimator<'a>,
        board: usize,
        sliding: Vec<usize>,
        pieces: &'a [Value],
    ) -> Self {
        let classes = vec![0; pieces.len()];
        Symmetry {
            estimator,
            board,
            sliding,
            pieces,
            classes,
            parted_at: None,
            definitions: HashMap::default(),
        }
    }

    /// The groups of several pieces that nothing read so far can tell apart.
    pub fn alike(&self) -> impl Iterator<Item = Vec<Value>> {
        let mut groups = vec![Vec::new(); self.pieces.len()];
        self.pieces
            .iter()
            .zip(&self.classes)
            .for_each(|(piece, &class)| groups[class].push(piece.clone()));
        groups.into_iter().filter(|group| group.len() > 1)
    }

    pub fn read_function(&mut self, function: &Function) {
        self.read_plainly(&function.body, &mut Frame::new(function.slots));
    }

    pub fn read_rule(&mut self, rule: &Rule) {
        let frame = &mut Frame::new(rule.frame_size);
        for (place, parameter) in rule.parameters.iter().enumerate() {
            let values = (0..rule.move_count).map(|index| rule.arguments_of(index)[place].clone());
            frame.possible[parameter.slot] = Possible::one_of(values);
        }
        rule.guard.iter().chain([&rule.cost]).for_each(|it| self.read_plainly(it, frame));
        self.statements(&rule.statements, frame);
    }

    fn statements(&mut self, statements: &[Statement], frame: &mut Frame) {
        for statement in statements {
            match statement {
                Statement::Block(header, body) => {
                    self.clauses(std::slice::from_ref(header), frame);
                    self.statements(body, frame);
                }
                Statement::Write(write) => {
                    write.place.iter().for_each(|place| self.read_plainly(place, frame));
                    match (write.variable == self.board, write.update) {
                        (true, None) => _ = self.mix(&[&write.value], true, frame),
                        (true, Some(_)) => self.part_all(&write.span),
                        (false, _) => self.read_plainly(&write.value, frame),
                    }
                }
            }
        }
    }

    fn clauses(&mut self, clauses: &[Clause], frame: &mut Frame) {
        for clause in clauses {
            let has_pieces = self.has_pieces(clause.operand(), frame);
            if let Clause::For { slot, .. } = clause {
                frame.has_pieces[*slot] = has_pieces;
                self.estimator.enter(std::slice::from_ref(clause), &mut frame.possible);
            }
        }
    }

    /// For an expression whose value matters as it is.
    fn read_plainly(&mut self, node: &Node, frame: &mut Frame) {
        if self.has_pieces(node, frame) {
            self.part_all(&node.span);
        }
    }

    /// Whether swapping two pieces that are still alike swaps them in the value. If not, it leaves
    /// the value as it is.
    fn has_pieces(&mut self, node: &Node, frame: &mut Frame) -> bool {
        match &node.kind {
            _ if self.sliding.contains(&node.id) => true,
            _ if node.is_closed() => false,
            Kind::Constant(_) => false,
            Kind::Local(slot) => frame.has_pieces[*slot],
            Kind::Variable(index) => *index == self.board,
            Kind::Call(function, _) if let Some(&known) = self.definitions.get(&function.id) => {
                known
            }
            Kind::Call(function, arguments) => {
                let inner = &mut Frame::new(function.slots);
                for (slot, argument) in arguments.iter().enumerate() {
                    inner.has_pieces[slot] = self.has_pieces(argument, frame);
                    inner.possible[slot] = self.estimator.possible(argument, &mut frame.possible);
                }
                let result = self.has_pieces(&function.body, inner);
                self.definitions.extend(arguments.is_empty().then_some((function.id, result)));
                result
            }
            Kind::If([condition, yes, no]) => {
                self.read_plainly(condition, frame);
                self.mix(&[yes, no], false, frame)
            }
            Kind::Comprehension(Comprehension { clauses, item, .. }) => {
                self.clauses(clauses, frame);
                self.has_pieces(item, frame)
            }
            Kind::Reduce { reducer, list, default } => {
                default.iter().chain([list]).for_each(|it| self.read_plainly(it, frame));
                matches!(reducer, Reducer::ArgMin | Reducer::ArgMax)
                    && matches!(&list.kind, Kind::Comprehension(all)
                        if matches!(all.clauses[0], Clause::For { slot, .. } if frame.has_pieces[slot]))
            }
            Kind::Apply(op, operands) => self.operation(node, *op, operands, frame),
        }
    }

    fn operation(&mut self, node: &Node, op: Op, operands: &[Expr], frame: &mut Frame) -> bool {
        let all: Vec<_> = operands.iter().collect();
        match op {
            Op::MakeList => return self.mix(&all, false, frame),
            Op::Binary(Operator::Add) if node.ty.is_collection() => {
                return self.mix(&all, false, frame);
            }
            _ => {}
        }
        let with_pieces: Vec<_> = operands.iter().map(|it| self.has_pieces(it, frame)).collect();
        match (op, &with_pieces[..]) {
            _ if !with_pieces.contains(&true) => {}
            (Op::Alias | Op::Unpack(_), _)
            | (Op::Index | Op::GridRow | Op::Reshape, [true, false]) => return true,
            (Op::Rows | Op::Cols | Op::Cells | Op::Routine(Routine::Distinct), _)
            | (Op::Inside, [true, false])
            | (Op::Equal | Op::Contains | Op::Find, [true, true]) => {}
            (Op::Equal | Op::Contains | Op::Find, [true, false]) => {
                self.single_out(&operands[1], frame)
            }
            (Op::Equal, [false, true]) => self.single_out(&operands[0], frame),
            _ if self.part_by_results(node, operands, &with_pieces, frame).is_some() => {}
            (Op::Contains | Op::Find, [false, true]) => self.single_out(&operands[0], frame),
            _ => self.part_all(&node.span),
        }
        false
    }

    /// Where some values are pieces, or they all `must_be`, a piece that the others name is on its own.
    fn mix(&mut self, values: &[&Expr], must_be: bool, frame: &mut Frame) -> bool {
        let others: Vec<_> = values.iter().filter(|it| !self.has_pieces(it, frame)).collect();
        let has_pieces = must_be || others.len() < values.len();
        others.into_iter().filter(|_| has_pieces).for_each(|it| self.single_out(it, frame));
        has_pieces
    }

    fn single_out(&mut self, named: &Node, frame: &mut Frame) {
        let (mut possible, mut ty) =
            (self.estimator.possible(named, &mut frame.possible), &named.ty);
        while let Some(item) = ty.item() {
            (possible, ty) = (possible.items(), item);
        }
        match possible.values() {
            Some(values) if matches!(ty, Type::Int | Type::Symbol | Type::Nothing) => {
                let keys = self.pieces.iter().map(|piece| values.contains(piece).then_some(piece));
                self.part_by(keys.collect(), &named.span);
            }
            _ => self.part_all(&named.span),
        }
    }

    /// Tries an operation on each piece. `None` unless it takes one, and something that can be listed.
    fn part_by_results(
        &mut self,
        node: &Node,
        operands: &[Expr],
        with_pieces: &[bool],
        frame: &mut Frame,
    ) -> Option<()> {
        let (place, others) = match with_pieces {
            [true] => (0, Possible::OneOf([Value::Int(0)].into())),
            [true, false] => (0, self.estimator.possible(&operands[1], &mut frame.possible)),
            [false, true] => (1, self.estimator.possible(&operands[0], &mut frame.possible)),
            _ => return None,
        };
        let others = others.values().filter(|it| it.len() * self.pieces.len() <= MOST_RESULTS)?;
        if operands[place].ty.is_collection() {
            return None;
        }
        for other in others {
            let results = self.pieces.iter().map(|piece| {
                let mut values = vec![other.clone(); operands.len()];
                values[place] = piece.clone();
                // A piece on which it faults is like no other.
                self.estimator.evaluator.apply(node, values).or(Err(piece))
            });
            let results = results.collect();
            self.part_by(results, &node.span);
        }
        Some(())
    }

    fn part_all(&mut self, span: &Span) {
        self.part_by((0..self.pieces.len()).collect(), span);
    }

    /// Pieces stay alike only if their keys are equal.
    fn part_by<K: Hash + Eq>(&mut self, keys: Vec<K>, span: &Span) {
        let (mut firsts, mut kept) = (HashMap::default(), HashMap::default());
        for (piece, (class, key)) in self.classes.iter_mut().zip(keys).enumerate() {
            let new = *firsts.entry((*class, key)).or_insert(piece);
            if *kept.entry(*class).or_insert(new) != new {
                self.parted_at.get_or_insert_with(|| span.clone());
            }
            *class = new;
        }
    }
}
