//! The names of symbols, and with them how values order and print.

use std::cmp::Ordering;
use std::fmt::{self, Write};
use std::sync::{Arc, PoisonError, RwLock};

use foldhash::HashMap;

use super::data::{DIRECTIONS, Symbol, Value};
use crate::lang::types::Type;

/// The names of a puzzle's symbols. Expressions on strings add to them while they are shared.
#[derive(Default)]
pub struct Symbols {
    names: boxcar::Vec<Arc<str>>,
    numbers: RwLock<HashMap<Arc<str>, Symbol>>,
}

impl Clone for Symbols {
    fn clone(&self) -> Symbols {
        let numbers = self.numbers.read().unwrap_or_else(PoisonError::into_inner);
        Symbols { names: self.names.clone(), numbers: RwLock::new(numbers.clone()) }
    }
}

impl PartialEq for Symbols {
    fn eq(&self, other: &Symbols) -> bool {
        self.names().eq(other.names())
    }
}

impl fmt::Debug for Symbols {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_set().entries(self.names()).finish()
    }
}

fn add(
    names: &boxcar::Vec<Arc<str>>,
    numbers: &mut HashMap<Arc<str>, Symbol>,
    name: &str,
) -> Symbol {
    numbers.get(name).copied().unwrap_or_else(|| {
        let name = Arc::<str>::from(name);
        let symbol = Symbol(names.push(Arc::clone(&name)) as u32);
        numbers.insert(name, symbol);
        symbol
    })
}

impl Symbols {
    pub fn intern(&mut self, name: &str) -> Symbol {
        add(&self.names, self.numbers.get_mut().unwrap_or_else(PoisonError::into_inner), name)
    }

    /// Like [`Self::intern`], at the price of a lock.
    pub fn intern_shared(&self, name: &str) -> Symbol {
        self.find(name).unwrap_or_else(|| {
            add(
                &self.names,
                &mut self.numbers.write().unwrap_or_else(PoisonError::into_inner),
                name,
            )
        })
    }

    pub fn find(&self, name: &str) -> Option<Symbol> {
        self.numbers.read().unwrap_or_else(PoisonError::into_inner).get(name).copied()
    }

    pub fn name(&self, symbol: Symbol) -> &str {
        &self.names[symbol.0 as usize]
    }

    pub fn count(&self) -> usize {
        self.names.count()
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.names.iter().map(|(_, name)| &**name)
    }

    /// The place of every symbol in their order.
    pub fn ranks(&self) -> Vec<i64> {
        let mut sorted: Vec<_> = self.names().collect();
        sorted.sort_unstable();
        self.names().map(|name| sorted.partition_point(|other| *other < name) as i64).collect()
    }

    /// Python's order, for two values of one type.
    pub fn order(&self, a: &Value, b: &Value) -> Ordering {
        match (a, b) {
            (Value::Symbol(a), Value::Symbol(b)) => self.name(*a).cmp(self.name(*b)),
            (Value::Cell(..), _) => a.cell().cmp(&b.cell()),
            (Value::Tuple(a), Value::Tuple(b)) => {
                self.first_difference(a.iter().cloned().zip(b.iter().cloned()))
            }
            (Value::Seq(a), Value::Seq(b)) => (self.first_difference(a.iter().zip(b.iter())))
                .then((a.len(), a.cols).cmp(&(b.len(), b.cols))),
            (Value::Float(_), _) | (_, Value::Float(_)) => {
                a.float().partial_cmp(&b.float()).unwrap_or(Ordering::Equal)
            }
            _ => a.int().cmp(&b.int()),
        }
    }

    fn first_difference(&self, pairs: impl Iterator<Item = (Value, Value)>) -> Ordering {
        pairs.map(|(a, b)| self.order(&a, &b)).find(|it| it.is_ne()).unwrap_or(Ordering::Equal)
    }

    /// The members of the set of these values.
    pub fn set_of(&self, mut values: Vec<Value>) -> Vec<Value> {
        values.sort_by(|a, b| self.order(a, b));
        values.dedup();
        values
    }

    /// The value as it appears in a move's name or a message. Long lists are cut short.
    pub fn show(&self, value: &Value, ty: &Type) -> String {
        let mut text = String::new();
        self.write(&mut text, value, ty);
        text
    }

    fn write(&self, out: &mut String, value: &Value, ty: &Type) {
        let _infallible = match (value, ty) {
            (Value::Bool(value), _) => write!(out, "{value}"),
            (Value::Int(value), _) => write!(out, "{value}"),
            (Value::Float(value), _) => write!(out, "{value}"),
            (Value::Symbol(symbol), _) => out.write_str(self.name(*symbol)),
            (Value::Cell(row, col), _) => {
                match DIRECTIONS.iter().find(|named| (named.1, named.2) == (*row, *col)) {
                    Some((name, ..)) if *ty == Type::Direction => out.write_str(name),
                    _ => write!(out, "({row}, {col})"),
                }
            }
            (Value::Tuple(fields), _) => write_all(out, "()", fields.len(), None, |out, at| {
                let ty = if let Type::Tuple(types) = ty { &types[at] } else { ty };
                self.write(out, &fields[at], ty);
            }),
            (Value::Seq(map), Type::Map(types)) => {
                let [keys, values] = [0, 1].map(|part| Arc::clone(map.get(part).as_seq()));
                write_all(out, "{}", keys.len(), None, |out, at| {
                    self.write(out, &keys.get(at), &types[0]);
                    out.push_str(": ");
                    self.write(out, &values.get(at), &types[1]);
                })
            }
            (Value::Seq(seq), _) => {
                let brackets = if ty.is_set() { "{}" } else { "[]" };
                write_all(out, brackets, seq.len(), seq.cols, |out, at| {
                    self.write(out, &seq.get(at), ty.of_cell())
                })
            }
        };
    }
}

fn write_all(
    out: &mut String,
    brackets: &str,
    count: usize,
    cols: Option<usize>,
    write_item: impl Fn(&mut String, usize),
) -> fmt::Result {
    const MAX_BYTES: usize = 2000;
    out.push_str(&brackets[..1]);
    for index in 0..count {
        out.push_str(match cols {
            _ if index == 0 => "",
            Some(cols) if index % cols == 0 => " / ",
            Some(_) => " ",
            None => ", ",
        });
        if out.len() > MAX_BYTES {
            out.push('…');
            break;
        }
        write_item(out, index);
    }
    out.write_str(&brackets[1..])
}
