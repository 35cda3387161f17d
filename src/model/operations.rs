//! What each operation makes of its operands' values.

use std::sync::Arc;

use super::arithmetic::{self, Fault};
use super::eval::{Evaluated, Evaluator, check_length};
use super::numbers::{arithmetic_fault, combine, convert, less, rounding_error, truncate};
use crate::lang::expr::{Expr, Kind, Node, Op};
use crate::lang::types::Type;
use crate::lang::value::{Items, Seq, Value, bits};
use crate::source::wording::count;
use crate::source::{Code, Diagnostic, Span};

impl Evaluator<'_> {
    /// The operation at a node, on these values in place of its operands.
    pub fn apply(&mut self, node: &Node, values: Vec<Value>) -> Evaluated<Value> {
        let Kind::Apply(op, operands) = &node.kind else {
            unreachable!("only an operation is applied")
        };
        match (*op, &values[..]) {
            (Op::MakeList, _) => Ok(Value::list(values)),
            (Op::MakeTuple, _) => Ok(Value::Tuple(values.into())),
            (Op::Range, _) => range(&values, &node.span),
            (Op::Text(op), _) => self.text(op, &values, &node.span),
            (Op::Routine(routine), _) => self.routine(routine, &values, node, operands),
            (Op::Graph { walk, has_pairs }, _) => {
                self.walk_on_graph((walk, has_pairs), &values, &node.span, operands)
            }
            (op, [only]) => self.unary(op, only, node),
            (op, _) => self.binary(op, &values[0], &values[1], node, operands),
        }
    }

    pub(super) fn unary(&mut self, op: Op, a: &Value, node: &Node) -> Evaluated<Value> {
        let fault = |fault| arithmetic_fault(fault, &node.span, "here".into());
        let whole = |result: Option<i64>| result.ok_or_else(|| fault(Fault::Overflow));
        Ok(match (op, a) {
            (Op::Alias, _) => a.clone(),
            (Op::ExactFloat, _) if rounding_error(a) != 0 => {
                let message = "overflow: `/` would round this integer before dividing";
                return Err(Diagnostic::new(Code::Overflow, message)
                    .at(&node.span, format!("this is {}, which no float holds", a.int()))
                    .help("`//` divides integers of any size, and rounds down"));
            }
            (Op::Convert | Op::ExactFloat, _) => convert(a.clone(), node)?,
            (Op::RequireScore, _) if !a.is_true() => {
                return Err(Diagnostic::new(
                    Code::Overflow,
                    "overflow: a move's score is beyond a billion",
                )
                .at(&node.span, "this"));
            }
            (Op::RequireShape | Op::RequireScore | Op::RequireRoom | Op::RequireItem, _)
                if a.is_true() =>
            {
                a.clone()
            }
            (Op::RequireRoom, _) => return Err(full_list(&node.span)),
            (Op::RequireItem, _) => return Err(not_an_item(&node.span)),
            (Op::RequireShape, _) => {
                return Err(Diagnostic::new(
                    Code::Shape,
                    "a variable keeps the shape of its start",
                )
                .at(&node.span, "this assigns a value of another size"));
            }
            (Op::Not, _) => Value::Bool(!a.is_true()),
            (Op::Negate, &Value::Float(a)) => Value::Float(-a),
            (Op::Negate, &Value::Cell(row, col)) => {
                Value::Cell(whole(row.checked_neg())?, whole(col.checked_neg())?)
            }
            (Op::Negate, _) => convert(Value::Int(whole(a.int().checked_neg())?), node)?,
            (Op::Abs, &Value::Float(a)) => Value::Float(a.abs()),
            (Op::Abs, _) => convert(Value::Int(whole(a.int().checked_abs())?), node)?,
            (Op::Popcount, _) => Value::Int(a.int().unsigned_abs().count_ones().into()),
            (Op::Sqrt, _) if a.float() < 0.0 => return Err(fault(Fault::NotANumber)),
            (Op::Sqrt, _) => Value::Float(a.float().sqrt()),
            (Op::RoundingError, _) => Value::Int(rounding_error(a)),
            (Op::Truncate, _) => Value::Int(truncate(a.float()).map_err(fault)?),
            (Op::Field(at), _) => a.fields()[at].clone(),
            (Op::Unpack(wanted), _) if a.as_seq().len() == wanted => a.clone(),
            (Op::Unpack(wanted), _) => {
                let message = format!(
                    "{} cannot be taken apart into {}",
                    count(a.as_seq().len(), "item"),
                    count(wanted, "name")
                );
                return Err(Diagnostic::new(Code::Shape, message).at(&node.span, "these names"));
            }
            (Op::MakeSet, _) => self.make_set(a, &node.span)?,
            (Op::Keys, _) => a.as_seq().get(0),
            (Op::Values, _) => a.as_seq().get(1),
            (Op::Row, _) => Value::Int(a.cell().0),
            (Op::Col, _) => Value::Int(a.cell().1),
            (Op::Rows, _) => Value::Int(a.as_seq().size().0 as i64),
            (Op::Cols, _) => Value::Int(a.as_seq().size().1 as i64),
            (Op::Cells, _) => {
                let (rows, cols) = a.as_seq().size();
                Value::seq(Items::Cells { rows, cols }, None)
            }
            _ => unreachable!("{op:?} does not take one operand"),
        })
    }

    /// The commonest operations, which are worth a place in the caller.
    #[inline(always)]
    pub(super) fn binary(
        &mut self,
        op: Op,
        a: &Value,
        b: &Value,
        node: &Node,
        operands: &[Expr],
    ) -> Evaluated<Value> {
        match op {
            Op::Binary(operator)
                if let (Value::Int(a), Value::Int(b), Type::Int) = (a, b, &node.ty)
                    && let Ok(result) = arithmetic::integers(operator, *a, *b) =>
            {
                Ok(Value::Int(result))
            }
            Op::Binary(operator) if node.ty.item().is_none() => {
                combine(operator, a, b, &node.ty, &node.span)
            }
            Op::Equal => Ok(Value::Bool(a == b)),
            Op::Inside => Ok(Value::Bool(a.as_seq().position(b).is_some())),
            Op::MakeCell => Ok(Value::Cell(a.int(), b.int())),
            Op::Trimmed => Ok(a.trimmed(b)),
            Op::Index => Ok(a.as_seq().get(self.position(a.as_seq(), b, &node.span)?)),
            _ => self.other_binary(op, a, b, node, operands),
        }
    }

    fn other_binary(
        &mut self,
        op: Op,
        a: &Value,
        b: &Value,
        node: &Node,
        operands: &[Expr],
    ) -> Evaluated<Value> {
        Ok(match op {
            Op::Binary(operator) if node.ty.is_set() => {
                self.combine_sets(operator, a, b, &node.span)?
            }
            Op::Binary(_) => {
                let (a, b) = (a.as_seq(), b.as_seq());
                check_length(a.len().saturating_add(b.len()), &node.span)?;
                self.spend(a.len() + b.len(), &node.span)?;
                Value::list(a.iter().chain(b.iter()).collect())
            }
            Op::Less if let Value::Symbol(_) = a => Value::Bool(self.symbols.order(a, b).is_lt()),
            Op::Less => Value::Bool(less(a, b)),
            Op::Subset => Value::Bool(self.is_subset(a, b, &operands[1])?),
            Op::Members => bits::unpack(a, b.as_seq(), !node.ty.is_set()),
            Op::Bits => self.bits(a, b.as_seq(), &operands[1], &node.span)?,
            Op::MakeMap => self.make_map(a, b, &node.span)?,
            Op::Reshape => Value::seq(a.as_seq().items.clone(), Some(b.int() as usize)),
            Op::GridRow => {
                let (grid, cols) = (a.as_seq(), a.as_seq().size().1);
                let first = self.position(grid, &Value::Cell(b.int(), 0), &node.span)?;
                Value::list((first..first + cols).map(|position| grid.get(position)).collect())
            }
            Op::Contains => Value::Bool(self.search(a.as_seq(), b, &operands[0])?.is_some()),
            Op::Find | Op::FindKey => match self.search(a.as_seq(), b, &operands[0])? {
                Some(position) => a.as_seq().place(position),
                None => {
                    let wanted = self.symbols.show(b, &operands[1].ty);
                    let message = if op == Op::Find {
                        "`find` found nothing"
                    } else {
                        "a map does not have this key"
                    };
                    return Err(Diagnostic::new(Code::NothingFound, message)
                        .at(&node.span, format!("there is no `{wanted}` in it"))
                        .help("test with `in` first"));
                }
            },
            _ => unreachable!("{op:?} does not take two operands"),
        })
    }

    #[inline]
    pub fn position(&self, seq: &Arc<Seq>, place: &Value, span: &Span) -> Evaluated<usize> {
        seq.position(place).ok_or_else(|| self.out_of_bounds(seq, place, span))
    }

    #[cold]
    fn out_of_bounds(&self, seq: &Seq, place: &Value, span: &Span) -> Diagnostic {
        let (shown, (rows, cols)) = (self.symbols.show(place, &Type::Cell), seq.size());
        let (label, help) = match (seq.cols, place) {
            (Some(_), _) => (
                format!("{shown} is outside this {rows} by {cols} grid"),
                "rows and columns count from 0; test with `inside(grid, p)` first",
            ),
            (None, _) if cols == 0 => {
                ("the list is empty".to_owned(), "test with `len(list) > 0` first")
            }
            (None, Value::Int(..0)) => (
                format!("the index is {shown}"),
                "a negative index does not count from the end; write `xs[len(xs) - 1]`",
            ),
            (None, _) => (
                format!("the index is {shown}, and the length is {cols}"),
                "indices count from 0; test with `inside(list, i)` first",
            ),
        };
        Diagnostic::new(Code::OutOfBounds, "an index is out of bounds").at(span, label).help(help)
    }
}

fn range(bounds: &[Value], span: &Span) -> Evaluated<Value> {
    let [first, stop, step] = [0, 1, 2].map(|index| bounds[index].int());
    if step == 0 {
        let error = Diagnostic::new(Code::Arithmetic, "a range cannot have a step of zero");
        return Err(error.at(span, "here"));
    }
    let len = arithmetic::range_length(first, stop, step)
        .map_err(|fault| arithmetic_fault(fault, span, "this range is too long".into()))?;
    let len = usize::try_from(len).map_err(|_| {
        Diagnostic::new(Code::Limit, "in a browser, a range has a limit of 2**32 items")
            .at(span, format!("this has {len}"))
    })?;
    Ok(Value::seq(Items::Range { first, step, len }, None))
}

pub(super) fn full_list(span: &Span) -> Diagnostic {
    Diagnostic::new(Code::Shape, "a list has grown past its capacity")
        .at(span, "there is no room for this")
        .help("rule the move out with `when`, or give the variable a larger `capacity`")
}

pub(super) fn not_an_item(span: &Span) -> Diagnostic {
    Diagnostic::new(Code::OutsideValues, "a list that grows is given an item outside its `values`")
        .at(span, "here")
        .help("rule the move out with `when`; the `blank` is no item either")
}
