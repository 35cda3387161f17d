//! Tuples, sets and maps.

use std::sync::Arc;

use super::context::{Checked, Checker};
use super::errors::{disagreement, mismatch};
use crate::lang::expr::{self, Expr, Kind, Op, TextOp, apply};
use crate::lang::syntax::Operator;
use crate::lang::types::Type;
use crate::lang::value::Value;
use crate::source::wording::count;
use crate::source::{Code, Diagnostic, Span};

/// A part of a tuple or a cell.
pub fn field(tuple: &Expr, at: usize, span: &Span) -> Expr {
    match &tuple.ty {
        Type::Tuple(types) => apply(Op::Field(at), [tuple], types[at].clone(), span),
        _ => apply([Op::Row, Op::Col][at], [tuple], Type::Int, span),
    }
}

pub fn keys_and_values(map: &Expr) -> [Expr; 2] {
    let Type::Map(types) = &map.ty else { unreachable!("type-checked as a map") };
    // A variable with `keys` is read in its parts, so that a look-up does not make the whole map.
    if let Kind::Apply(Op::MakeMap, parts) = &map.kind
        && matches!(parts[1].kind, Kind::Variable(_))
    {
        return [0, 1].map(|at| expr::moved(&parts[at], &map.span));
    }
    [(Op::Keys, &types[0]), (Op::Values, &types[1])]
        .map(|(op, ty)| apply(op, [map], Type::list(ty.clone()), &map.span))
}

impl Checker {
    pub(super) fn tuple(&mut self, fields: Vec<Expr>, span: &Span) -> Checked<Expr> {
        if let [row, col] = &fields[..]
            && row.ty.is_whole()
            && col.ty.is_whole()
        {
            let pair = [row, col].map(|part| self.convert(part, &Type::Int));
            return Ok(apply(Op::MakeCell, pair.each_ref(), Type::Cell, span));
        }
        if let Some(other) = fields.iter().find(|it| it.ty.is_collection()) {
            let error = mismatch(other, "a tuple holds numbers, symbols, cells and tuples");
            return self
                .fail(error.help("keep the lists apart, and loop with `for a, b in zip(xs, ys)`"));
        }
        let ty = Type::Tuple(fields.iter().map(|it| it.ty.clone()).collect());
        Ok(expr::branch(Kind::Apply(Op::MakeTuple, fields), ty, span))
    }

    /// What a loop over the value goes through: a string's letters, a map's keys or a tuple's parts.
    pub(super) fn iterable(&mut self, value: &Expr) -> Checked<Expr> {
        let span = &value.span;
        match &value.ty {
            Type::Symbol => {
                Ok(apply(Op::Text(TextOp::Letters), [value], Type::list(Type::Symbol), span))
            }
            Type::Map(_) => Ok(Arc::clone(&keys_and_values(value)[0])),
            ty if let Some(count) = ty.field_count() => {
                let fields: Vec<_> = (0..count).map(|at| field(value, at, span)).collect();
                if fields.iter().try_fold(Type::Nothing, |all, it| all.join(&it.ty)).is_none() {
                    let error = mismatch(value, "the parts of this tuple differ in type");
                    return self.fail(error.help("read one by its number, as in `t[0]`"));
                }
                self.list(&fields, "the parts of a tuple", span)
            }
            _ => Ok(Arc::clone(value)),
        }
    }

    /// The same, with a set as the list of its members.
    pub fn sequence(&mut self, value: &Expr) -> Checked<Expr> {
        match &value.ty {
            Type::Set(member) => Ok(expr::viewed(value, Type::List(Arc::clone(member)))),
            _ => self.iterable(value),
        }
    }

    pub(super) fn rows_of(&mut self, grid: &Expr) -> Checked<Expr> {
        self.derived("[a[r] for r in range(rows(a))]", &[grid], &grid.span)
    }

    /// `t[0]`.
    pub(super) fn tuple_item(&mut self, tuple: &Expr, index: &Expr, span: &Span) -> Checked<Expr> {
        let fields = tuple.ty.field_count().unwrap_or(0);
        match index.kind {
            Kind::Constant(Value::Int(at)) if index.runtime_params == 0 => {
                match usize::try_from(at) {
                    Ok(at) if at < fields => Ok(field(tuple, at, span)),
                    _ => self.fail(
                        Diagnostic::new(Code::OutOfBounds, "an index is out of bounds").at(
                            span,
                            format!("the index is {at}, and there are {}", count(fields, "part")),
                        ),
                    ),
                }
            }
            _ => self.iterable(tuple).and_then(|list| self.index(&list, index, span)),
        }
    }

    /// The list, if its items can be looked up.
    fn keys(&mut self, list: &Expr, what: &str) -> Checked<(Type, Expr)> {
        match self.item_type(list, what)? {
            Type::IntOrInf | Type::Extended => {
                Ok((Type::Int, self.convert(list, &Type::list(Type::Int))))
            }
            key if key.is_key() => Ok((key, Arc::clone(list))),
            key => self.fail(
                Diagnostic::new(Code::Type, format!("{what} cannot be {}", key.plural()))
                    .at(&list.span, "these")
                    .help("use integers, symbols, cells, or tuples of those"),
            ),
        }
    }

    pub(super) fn set_of(&mut self, list: &Expr, span: &Span) -> Checked<Expr> {
        let (member, list) = self.keys(list, "the members of a set")?;
        Ok(apply(Op::MakeSet, [&list], Type::set(member), span))
    }

    /// `|`, `&`, `-` and `^`.
    pub(super) fn combine_sets(
        &mut self,
        operator: Operator,
        sets: [&Expr; 2],
        span: &Span,
    ) -> Checked<Expr> {
        let (ty, sets) = self.unify(&sets.map(Arc::clone), "these sets")?;
        Ok(expr::branch(Kind::Apply(Op::Binary(operator), sets), ty, span))
    }

    pub(super) fn map_of(&mut self, keys: &Expr, values: &Expr, span: &Span) -> Checked<Expr> {
        let (key, keys) = self.keys(keys, "the keys of a map")?;
        Ok(apply(Op::MakeMap, [&keys, values], Type::map(key, values.ty.of_cell().clone()), span))
    }

    pub(super) fn require_map<'e>(&mut self, map: &'e Expr, method: &str) -> Checked<&'e Expr> {
        match map.ty {
            Type::Map(_) => Ok(map),
            _ => self.fail(mismatch(map, &format!("`{method}` needs a map"))),
        }
    }

    /// `m[key]`.
    pub(super) fn entry(&mut self, map: &Expr, key: &Expr, span: &Span) -> Checked<Expr> {
        let [keys, values] = keys_and_values(map);
        let key = match keys.ty.of_cell() {
            Type::Int if key.ty.is_whole() => self.convert(key, &Type::Int),
            ty if ty.join_keys(&key.ty).is_some() => Arc::clone(key),
            ty => {
                return self.fail(disagreement(
                    &format!("the keys of this map are {}", ty.plural()),
                    key,
                    map,
                ));
            }
        };
        self.index(&values, &apply(Op::FindKey, [&keys, &key], Type::Int, span), span)
    }

    pub(super) fn map_method(
        &mut self,
        name: &str,
        arguments: &[Expr],
        span: &Span,
    ) -> Checked<Expr> {
        let [keys, values] = keys_and_values(self.require_map(&arguments[0], name)?);
        match (name, arguments) {
            ("keys", [_]) => Ok(keys),
            ("values", [_]) => Ok(values),
            ("items", [_]) => self.zipped(".items", arguments, span),
            ("get", [map, key, default]) => {
                self.derived("a[b] if b in a else c", &[map, key, default], span)
            }
            _ => {
                let usage = if name == "get" { "key, default" } else { "" };
                let error =
                    Diagnostic::new(Code::Arguments, format!("wrong arguments for `{name}`"));
                let error = error.at(span, format!("called with {}", arguments.len() - 1));
                self.fail(error.help(format!("it is written `map.{name}({usage})`")))
            }
        }
    }
}
