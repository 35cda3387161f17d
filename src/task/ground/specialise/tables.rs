//! Constant lists as tables, for reading them at a position that depends on the state.

use std::rc::Rc;
use std::sync::Arc;

use super::Specialiser;
use super::sym::{List, Sym};
use crate::lang::types::Type;
use crate::lang::value::{Items, Seq, Value};
use crate::model::memo::ByAddress;
use crate::task::operations::{Binary, Unary, to_bits};
use crate::task::term::{TableId, Term};

pub type Tables = ByAddress<1, Arc<Tabled>>;

pub struct Tabled {
    /// One for each part of an item. For a list of lists: where each starts, and its length.
    columns: Vec<TableId>,
    flattened: Option<Arc<Seq>>,
}

/// The numbers that stand for a value that is not a list: one for each of its parts.
fn add_parts(value: &Value, ty: &Type, parts: &mut Vec<i64>) {
    match (value, ty) {
        (Value::Tuple(fields), Type::Tuple(types)) => {
            fields.iter().zip(types.iter()).for_each(|(field, ty)| add_parts(field, ty, parts))
        }
        (&Value::Cell(row, col), _) => parts.extend([row, col]),
        (Value::Float(_), Type::IntOrInf) => parts.extend([0, 1]),
        (_, Type::IntOrInf) => parts.extend([value.int(), 0]),
        (&Value::Float(infinite), Type::Extended) => parts.push(infinite as i64),
        (_, Type::Float) => parts.push(to_bits(value.float())),
        _ => parts.push(value.int()),
    }
}

impl Specialiser<'_> {
    pub(super) fn constant_at(&mut self, seq: &Arc<Seq>, position: Term, item: &Type) -> Sym {
        let position = self.terms.clamp(position, seq.len() as u64);
        match seq.items {
            Items::Range { first, step, .. } => {
                let offset = self.terms.with(Binary::Mul, position, step);
                return Sym::Scalar(self.terms.with(Binary::Add, offset, first));
            }
            Items::Cells { cols, .. } => {
                let cols = self.terms.int(cols as i64);
                return self.cell_at(position, cols);
            }
            _ => {}
        }
        let tabled = self.tabled(seq, item);
        let parts: Vec<_> =
            tabled.columns.iter().map(|&table| self.terms.lookup(table, position)).collect();
        match &tabled.flattened {
            Some(all) => List::Slice {
                of: Rc::new(List::Constant(Arc::clone(all))),
                offset: parts[0],
                len: parts[1],
                row: Some((Arc::clone(seq), position)),
            }
            .into(),
            None => {
                let like = self.anything(item).parts();
                let parts = parts.into_iter().zip(like).map(|(part, like)| {
                    match self.terms.facts(like).is_float {
                        true => self.terms.unary(Unary::FromBits, part),
                        false => part,
                    }
                });
                Sym::from_parts(item, &parts.collect::<Vec<_>>())
            }
        }
    }

    fn tabled(&mut self, seq: &Arc<Seq>, item: &Type) -> Arc<Tabled> {
        if let Some(known) = self.cache.lists.get([seq]) {
            return Arc::clone(known);
        }
        let tabled = Arc::new(self.new_tables(seq, item));
        if !self.gave_up() {
            self.cache.lists.get_or_insert([seq], || Arc::clone(&tabled));
        }
        tabled
    }

    fn new_tables(&mut self, seq: &Seq, item: &Type) -> Tabled {
        let mut flattened = None;
        let columns = match &seq.items {
            _ if item.is_collection() => {
                let lengths = Vec::from_iter(seq.iter().map(|row| row.as_seq().len() as i64));
                let total = lengths.iter().fold(0i64, |sum, &len| sum.saturating_add(len));
                self.spend(total as usize / 8);
                let lengths = if self.gave_up() { Vec::new() } else { lengths };
                let all =
                    seq.iter().take(lengths.len()).flat_map(|row| row.cells().collect::<Vec<_>>());
                flattened = Some(Seq::of(all.collect()));
                let starts =
                    lengths.iter().scan(0, |next, len| Some(std::mem::replace(next, *next + len)));
                vec![starts.collect(), lengths]
            }
            Items::Ints(entries) => {
                return Tabled { columns: vec![self.terms.add_table(entries)], flattened };
            }
            _ => {
                let (width, mut parts) = (self.anything(item).parts().len(), Vec::new());
                seq.iter().for_each(|value| add_parts(&value, item, &mut parts));
                (0..width)
                    .map(|first| parts.iter().copied().skip(first).step_by(width).collect())
                    .collect()
            }
        };
        let columns =
            columns.iter().map(|entries: &Vec<_>| self.terms.add_table(entries)).collect();
        Tabled { columns, flattened }
    }
}
