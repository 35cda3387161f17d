//! The types of values.

use std::fmt;
use std::sync::Arc;

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum Type {
    Bool,
    Int,
    /// An integer, or `inf`.
    IntOrInf,
    Float,
    Symbol,
    Cell,
    /// A cell that prints as `up`, `down-left` and so on.
    Direction,
    List(Arc<Type>),
    Grid(Arc<Type>),
    /// The items of `[]`.
    Nothing,
}

impl Type {
    pub fn list(item: Type) -> Type {
        Type::List(Arc::new(item))
    }

    pub fn grid(item: Type) -> Type {
        Type::Grid(Arc::new(item))
    }

    /// Numbers widen in this order.
    fn numeric_rank(&self) -> Option<usize> {
        [Type::Bool, Type::Int, Type::IntOrInf, Type::Float].iter().position(|ty| ty == self)
    }

    pub fn is_number(&self) -> bool {
        self.numeric_rank().is_some()
    }

    pub fn is_whole(&self) -> bool {
        matches!(self, Type::Bool | Type::Int | Type::IntOrInf)
    }

    pub fn is_cell(&self) -> bool {
        matches!(self, Type::Cell | Type::Direction)
    }

    pub fn item(&self) -> Option<&Type> {
        match self {
            Type::List(item) | Type::Grid(item) => Some(item),
            _ => None,
        }
    }

    /// The type of one cell, if this is a variable's or a param's.
    pub fn of_cell(&self) -> &Type {
        self.item().unwrap_or(self)
    }

    /// The narrowest type that holds the values of both.
    pub fn join(&self, other: &Type) -> Option<Type> {
        match (self, other) {
            (Type::Nothing, ty) | (ty, Type::Nothing) => Some(ty.clone()),
            _ if self == other => Some(self.clone()),
            _ if self.is_cell() && other.is_cell() => Some(Type::Direction),
            (Type::List(a), Type::List(b)) => a.join(b).map(Type::list),
            (Type::Grid(a), Type::Grid(b)) if a.is_cell() && b.is_cell() => Some(self.clone()),
            _ => Some(
                if self.numeric_rank()? < other.numeric_rank()? { other } else { self }.clone(),
            ),
        }
    }

    /// Whether values of the two types can be equal.
    pub fn compares_with(&self, other: &Type) -> bool {
        match (self, other) {
            (Type::Grid(a), Type::Grid(b)) => a.compares_with(b),
            _ => self.join(other).is_some(),
        }
    }

    pub fn plural(&self) -> String {
        match self {
            Type::Bool => "booleans".into(),
            Type::Int | Type::IntOrInf => "integers".into(),
            Type::Float => "floats".into(),
            Type::Symbol => "symbols".into(),
            Type::Cell => "cells".into(),
            Type::Direction => "directions".into(),
            Type::List(item) => format!("lists of {}", item.plural()),
            Type::Grid(item) => format!("grids of {}", item.plural()),
            Type::Nothing => "nothing".into(),
        }
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Type::Bool => f.write_str("a boolean"),
            Type::Int => f.write_str("an integer"),
            Type::IntOrInf => f.write_str("an integer or `inf`"),
            Type::Float => f.write_str("a float"),
            Type::Symbol => f.write_str("a symbol"),
            Type::Cell => f.write_str("a cell"),
            Type::Direction => f.write_str("a direction"),
            Type::List(item) => write!(f, "a list of {}", item.plural()),
            Type::Grid(item) => write!(f, "a grid of {}", item.plural()),
            Type::Nothing => f.write_str("nothing"),
        }
    }
}
