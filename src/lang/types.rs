//! The types of values.

use std::fmt;
use std::sync::Arc;

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum Type {
    Bool,
    Int,
    /// An integer, or `inf`.
    IntOrInf,
    /// An integer, `inf` or `-inf`: what is left when an `IntOrInf` is subtracted.
    Extended,
    Float,
    Symbol,
    Cell,
    /// A cell that prints as `up`, `down-left` and so on.
    Direction,
    List(Arc<Type>),
    Grid(Arc<Type>),
    /// Any tuple but a pair of integers, which is a cell. It holds no collection.
    Tuple(Arc<[Type]>),
    /// Its value is the list of its members, in order.
    Set(Arc<Type>),
    /// From keys to values. Its value is a list of two: the list of each.
    Map(Arc<[Type; 2]>),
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

    pub fn set(member: Type) -> Type {
        Type::Set(Arc::new(member))
    }

    pub fn map(key: Type, value: Type) -> Type {
        Type::Map(Arc::new([key, value]))
    }

    /// Numbers widen in this order.
    fn numeric_rank(&self) -> Option<usize> {
        [Type::Bool, Type::Int, Type::IntOrInf, Type::Extended, Type::Float]
            .iter()
            .position(|ty| ty == self)
    }

    pub fn is_number(&self) -> bool {
        self.numeric_rank().is_some()
    }

    pub fn is_whole(&self) -> bool {
        matches!(self, Type::Bool | Type::Int | Type::IntOrInf | Type::Extended)
    }

    pub fn is_cell(&self) -> bool {
        matches!(self, Type::Cell | Type::Direction)
    }

    /// How many parts a tuple or a cell has.
    pub fn field_count(&self) -> Option<usize> {
        match self {
            Type::Tuple(fields) => Some(fields.len()),
            _ => self.is_cell().then_some(2),
        }
    }

    pub fn is_set(&self) -> bool {
        matches!(self, Type::Set(_))
    }

    pub fn is_collection(&self) -> bool {
        matches!(self, Type::List(_) | Type::Grid(_) | Type::Set(_) | Type::Map(_))
    }

    /// Whether its values can be looked up: as members of a set, or keys of a map.
    pub fn is_key(&self) -> bool {
        match self {
            Type::IntOrInf | Type::Extended | Type::Float | Type::Map(_) => false,
            Type::Tuple(fields) => fields.iter().all(Type::is_key),
            _ => self.item().is_none_or(Type::is_key),
        }
    }

    pub fn item(&self) -> Option<&Type> {
        match self {
            Type::List(item) | Type::Grid(item) | Type::Set(item) => Some(item),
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
            (Type::Set(a), Type::Set(b)) => a.join_keys(b).map(Type::set),
            (Type::Map(a), Type::Map(b)) => {
                Some(Type::map(a[0].join_keys(&b[0])?, a[1].join(&b[1])?))
            }
            (Type::Tuple(a), Type::Tuple(b)) if a.len() == b.len() => a
                .iter()
                .zip(b.iter())
                .map(|(a, b)| a.join(b))
                .collect::<Option<_>>()
                .map(Type::Tuple),
            _ => Some(
                if self.numeric_rank()? < other.numeric_rank()? { other } else { self }.clone(),
            ),
        }
    }

    /// Like [`Self::join`], for values that must stay as they are.
    pub fn join_keys(&self, other: &Type) -> Option<Type> {
        let agree = |a: &Type, b: &Type| a.join_keys(b).is_some();
        self.join(other).filter(|_| match (self, other) {
            (Type::Tuple(a), Type::Tuple(b)) => a.iter().zip(b.iter()).all(|(a, b)| agree(a, b)),
            (Type::List(a), Type::List(b)) => agree(a, b),
            _ => self == other || !(self.is_number() && other.is_number()),
        })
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
            Type::Int | Type::IntOrInf | Type::Extended => "integers".into(),
            Type::Float => "floats".into(),
            Type::Symbol => "symbols".into(),
            Type::Cell => "cells".into(),
            Type::Direction => "directions".into(),
            Type::List(item) => format!("lists of {}", item.plural()),
            Type::Grid(item) => format!("grids of {}", item.plural()),
            Type::Set(member) => format!("sets of {}", member.plural()),
            Type::Map(of) => format!("maps from {} to {}", of[0].plural(), of[1].plural()),
            Type::Tuple(fields) => format!("tuples ({})", listed(fields)),
            Type::Nothing => "nothing".into(),
        }
    }
}

fn listed(types: &[Type]) -> String {
    types.iter().map(Type::to_string).collect::<Vec<_>>().join(", ")
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Type::Bool => f.write_str("a boolean"),
            Type::Int => f.write_str("an integer"),
            Type::IntOrInf | Type::Extended => f.write_str("an integer or `inf`"),
            Type::Float => f.write_str("a float"),
            Type::Symbol => f.write_str("a symbol"),
            Type::Cell => f.write_str("a cell"),
            Type::Direction => f.write_str("a direction"),
            Type::List(item) => write!(f, "a list of {}", item.plural()),
            Type::Grid(item) => write!(f, "a grid of {}", item.plural()),
            Type::Set(member) => write!(f, "a set of {}", member.plural()),
            Type::Map(of) if of[0] == Type::Nothing => {
                f.write_str("an empty map (an empty set is `set()`)")
            }
            Type::Map(of) => write!(f, "a map from {} to {}", of[0].plural(), of[1].plural()),
            Type::Tuple(fields) => write!(f, "a tuple ({})", listed(fields)),
            Type::Nothing => f.write_str("nothing"),
        }
    }
}
