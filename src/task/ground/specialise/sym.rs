//! A value that may depend on the state.

use std::rc::Rc;
use std::sync::Arc;

use crate::lang::expr::Comprehension;
use crate::lang::syntax::Operator;
use crate::lang::types::Type;
use crate::lang::value::{Seq, Value};
use crate::model::terrain::Terrain;
use crate::task::kernel::Components;
use crate::task::term::{TableId, Term};

#[derive(Clone)]
pub enum Sym {
    /// A boolean, an integer, a float or a symbol. [`Type::Extended`] has the least and the greatest
    /// integer for its infinities.
    Scalar(Term),
    /// An integer, which is ignored if the flag after it says `inf`.
    OrInf(Term, Term),
    Cell(Term, Term),
    Tuple(Rc<[Sym]>),
    List(Rc<List>),
}

pub type Frame = Vec<Sym>;

impl Sym {
    pub fn term(&self) -> Term {
        match *self {
            Sym::Scalar(term) => term,
            _ => unreachable!("type-checked as a scalar"),
        }
    }

    pub fn pair(&self) -> (Term, Term) {
        match *self {
            Sym::OrInf(a, b) | Sym::Cell(a, b) => (a, b),
            Sym::Scalar(finite) => (finite, Term::FALSE),
            _ => unreachable!("type-checked as a number or a cell"),
        }
    }

    pub fn list(&self) -> &Rc<List> {
        match self {
            Sym::List(list) => list,
            _ => unreachable!("type-checked as a list or a grid"),
        }
    }

    /// The terms of anything but a list.
    pub fn parts(&self) -> Vec<Term> {
        match *self {
            Sym::Scalar(term) => vec![term],
            Sym::Tuple(ref fields) => fields.iter().flat_map(Sym::parts).collect(),
            _ => vec![self.pair().0, self.pair().1],
        }
    }

    pub fn from_parts(ty: &Type, parts: &[Term]) -> Sym {
        Sym::take(ty, &mut &*parts)
    }

    fn take(ty: &Type, parts: &mut &[Term]) -> Sym {
        let mut next = || *parts.split_off_first().expect("a term for each part");
        match ty {
            Type::IntOrInf => Sym::OrInf(next(), next()),
            Type::Cell | Type::Direction => Sym::Cell(next(), next()),
            Type::Tuple(types) => Sym::Tuple(types.iter().map(|ty| Sym::take(ty, parts)).collect()),
            _ => Sym::Scalar(next()),
        }
    }
}

/// A list, a grid, a set or a map. None is ever stored: each is a recipe for its size and its items.
pub enum List {
    Constant(Arc<Seq>),
    Variable(usize),
    Range {
        first: Term,
        step: Term,
        len: Term,
    },
    /// The cells of a grid of this many rows and columns.
    Cells(Term, Term),
    Slice {
        of: Rc<List>,
        offset: Term,
        len: Term,
        /// If it is one of a constant list of lists, that list and the position in it.
        row: Option<(Arc<Seq>, Term)>,
    },
    /// A list as a grid of this many columns.
    Reshaped(Rc<List>, Term),
    /// Items, each with the condition on which it is there.
    Items(Vec<(Term, Sym)>),
    /// A comprehension that was too long to unroll, and is run again wherever it is read.
    Lazy(Comprehension, Frame),
    Joined(Rc<List>, Rc<List>),
    /// One of a list of lists.
    Nth(Rc<List>, Term),
    Region(Region),
    Component(Component),
    Set(Set),
}

impl From<List> for Sym {
    fn from(list: List) -> Sym {
        Sym::List(Rc::new(list))
    }
}

pub enum Set {
    /// The members of a universe whose bits are set in some words.
    Bits(Arc<Seq>, Vec<Term>),
    /// The items of a list.
    Of(Rc<List>),
    Combined(Operator, [Rc<List>; 2]),
}

#[derive(Clone)]
pub struct Numbering {
    pub terrain: Arc<Terrain>,
    /// The terrain's `numbers`.
    pub table: TableId,
}

/// What `reachable` gives.
pub struct Region {
    pub numbering: Numbering,
    pub first: Term,
    pub words: Vec<Term>,
}

/// What it gives for a solver of constraints: those of the `nodes` that are joined to one.
pub struct Component {
    pub call: Term,
    pub shape: Arc<Components>,
    pub from: usize,
    pub nodes: Vec<Value>,
}
