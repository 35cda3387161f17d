//! Numbers terms so that two get the same number if they differ only in the order of the parts of
//! an `and`, a sum or the like. Terms with one number are equal in every state.

use std::sync::Arc;

use foldhash::HashMap;
use smallvec::SmallVec;

use crate::task::kernel::Kernel;
use crate::task::operations::{Binary, Unary};
use crate::task::term::{Loop, Node, TableId, Term, Terms};

pub type Form = u32;
type Parts = SmallVec<[Form; 4]>;

#[derive(PartialEq, Eq, Hash)]
enum Shape {
    Leaf(Node),
    Lookup(TableId, Form),
    Unary(Unary, Form),
    Binary(Binary, Parts),
    Select([Form; 3]),
    /// True if all are. Each part is doubled, and one more if it must be false.
    All(Parts),
    /// A read at a computed position: the slots that it chooses among, and what it chooses by.
    Choice(Parts, Form),
    /// A loop is known by its level, and by whether it may stop early.
    Loop(u32, bool, Parts),
    Inner(u32, usize),
    Call(Arc<Kernel>, Parts),
    Outcome(Form, usize),
}

#[derive(Default)]
pub struct Forms {
    numbers: HashMap<Shape, Form>,
    /// The terms that have been numbered, under all renamings together.
    pub work: usize,
}

/// Numbers terms as they would be with each slot replaced by its image.
pub struct Renaming<'a> {
    forms: &'a mut Forms,
    terms: &'a Terms,
    images: &'a [usize],
    known: HashMap<Term, Form>,
}

impl Forms {
    pub fn renaming<'a>(&'a mut self, terms: &'a Terms, images: &'a [usize]) -> Renaming<'a> {
        Renaming { forms: self, terms, images, known: HashMap::default() }
    }

    fn number(&mut self, shape: Shape) -> Form {
        let next = self.numbers.len() as Form;
        self.work += 1;
        *self.numbers.entry(shape).or_insert(next)
    }
}

impl Renaming<'_> {
    /// `None` if it searches a variable.
    pub fn form(&mut self, term: Term) -> Option<Form> {
        if let Some(&known) = self.known.get(&term) {
            return Some(known);
        }
        let shape = match self.terms.node(term) {
            Node::Slot(slot) => Shape::Leaf(Node::Slot(self.images[slot])),
            leaf @ (Node::Int(_) | Node::Float(_) | Node::Param(_)) => Shape::Leaf(leaf),
            Node::SlotAt(variable, position) => self.choice(variable, position)?,
            Node::Lookup(table, index) => Shape::Lookup(table, self.form(index)?),
            Node::Unary(Unary::Not, _) | Node::Select(..) if self.terms.is_boolean(term) => {
                self.condition(term)?
            }
            Node::Unary(op, a) => Shape::Unary(op, self.form(a)?),
            Node::Binary(op, a, b) => self.operation(op, a, b)?,
            Node::Select(test, yes, no) => self.select([test, yes, no])?,
            Node::Loop(index) => {
                let &Loop { id, stops, .. } = self.terms.loop_at(index);
                Shape::Loop(id.level, stops, self.operands(term)?)
            }
            Node::Inner(id, index) => Shape::Inner(id.level, index),
            Node::Call(index) => {
                Shape::Call(Arc::clone(&self.terms.calls()[index].kernel), self.operands(term)?)
            }
            Node::Outcome(of, index) => Shape::Outcome(self.form(of)?, index),
            _ => return None,
        };
        let form = self.forms.number(shape);
        self.known.insert(term, form);
        Some(form)
    }

    fn operands(&mut self, term: Term) -> Option<Parts> {
        self.terms.operands(term).map(|operand| self.form(operand)).collect()
    }

    fn select(&mut self, [test, yes, no]: [Term; 3]) -> Option<Shape> {
        Some(Shape::Select([self.form(test)?, self.form(yes)?, self.form(no)?]))
    }

    /// An `or` is taken as the negation of an `and`.
    fn condition(&mut self, term: Term) -> Option<Shape> {
        let mut literals = self.terms.literals_of((term, true), usize::MAX);
        let is_or = literals == [(term, true)];
        if is_or {
            literals = self.terms.literals_of((term, false), usize::MAX);
        }
        if let (&[(only, _)], Node::Select(test, yes, no)) = (&literals[..], self.terms.node(term))
            && only == term
        {
            return self.select([test, yes, no]);
        }
        let part = |(part, wanted): (Term, bool)| Some(2 * self.form(part)? + Form::from(!wanted));
        let mut parts: Parts = literals.into_iter().map(part).collect::<Option<_>>()?;
        parts.sort_unstable();
        parts.dedup();
        let all = Shape::All(parts);
        Some(if is_or { Shape::Unary(Unary::Not, self.forms.number(all)) } else { all })
    }

    fn operation(&mut self, op: Binary, a: Term, b: Term) -> Option<Shape> {
        use Binary::*;
        let associates = matches!(op, Add | Mul | And | Or | Xor | Min | Max);
        let (mut parts, mut waiting) = (Parts::new(), vec![b, a]);
        while let Some(term) = waiting.pop() {
            match self.terms.node(term) {
                Node::Binary(inner, a, b)
                    if inner == op && associates && waiting.len() + parts.len() < 4096 =>
                {
                    waiting.extend([b, a])
                }
                _ => parts.push(self.form(term)?),
            }
        }
        if op.commutes() {
            parts.sort_unstable();
        }
        Some(Shape::Binary(op, parts))
    }

    /// A position that is something plus a constant chooses by that something, whatever the row.
    fn choice(&mut self, variable: usize, position: Term) -> Option<Shape> {
        const MOST_CHOICES: u64 = 256;
        let bounds = Some(self.terms.bounds(position)).filter(|it| it.spread() < MOST_CHOICES)?;
        let first = self.terms.extents[variable].first_slot;
        let (base, offset) = self.terms.offset(position);
        let slots = (bounds.low..=bounds.high).map(|at| self.images[first + at as usize] as Form);
        let lowest = self.forms.number(Shape::Leaf(Node::Int(bounds.low.wrapping_sub(offset))));
        Some(Shape::Choice(slots.chain([lowest]).collect(), self.form(base)?))
    }
}
