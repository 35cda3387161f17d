//! Sets and maps, and looking things up, on the plain evaluator.

use std::sync::Arc;

use foldhash::HashSet;
use indexmap::IndexMap;

use super::eval::{Evaluated, Evaluator};
use crate::lang::expr::{Node, Stage};
use crate::lang::syntax::Operator;
use crate::lang::value::bits::Words;
use crate::lang::value::{Items, Seq, Value};
use crate::source::{Code, Diagnostic, Span};

/// A list up to this long is scanned sooner than its table is found.
const SCANNED: usize = 12;

impl Evaluator<'_> {
    /// The first position of `wanted` in a list, which is the value of `of`.
    pub(super) fn search(
        &mut self,
        list: &Arc<Seq>,
        wanted: &Value,
        of: &Node,
    ) -> Evaluated<Option<usize>> {
        let (position, steps) = match list.items {
            Items::Range { first, step, len } => {
                let (offset, step) =
                    (i128::from(wanted.int()) - i128::from(first), i128::from(step));
                (
                    usize::try_from(offset / step)
                        .ok()
                        .filter(|&at| offset % step == 0 && at < len),
                    0,
                )
            }
            Items::Cells { rows, cols } => {
                let within = |part, count| usize::try_from(part).ok().filter(|&part| part < count);
                let (row, col) = wanted.cell();
                (within(row, rows).zip(within(col, cols)).map(|(row, col)| row * cols + col), 0)
            }
            // What is chosen from a constant by the state is as lasting, and nothing else repeats.
            _ if list.len() > SCANNED && of.stage != Stage::FixedShape => {
                self.memo.indices.get_or_insert([list], Default::default).find(list, wanted)
            }
            _ => {
                let position = list.iter().position(|item| item == *wanted);
                (position, position.unwrap_or(list.len()))
            }
        };
        self.spend(steps, &of.span).map(|()| position)
    }

    /// The items of a list, once they are paid for.
    pub(super) fn listed(&mut self, list: &Value, span: &Span) -> Evaluated<Vec<Value>> {
        self.spend(list.as_seq().len().saturating_mul(4), span)?;
        Ok(list.cells().collect())
    }

    pub(super) fn make_set(&mut self, list: &Value, span: &Span) -> Evaluated<Value> {
        let items = self.listed(list, span)?;
        Ok(Value::list(self.symbols.set_of(items)))
    }

    pub(super) fn combine_sets(
        &mut self,
        operator: Operator,
        a: &Value,
        b: &Value,
        span: &Span,
    ) -> Evaluated<Value> {
        let (a, b) = (self.listed(a, span)?, self.listed(b, span)?);
        let has = |set: &[Value], it: &Value| {
            set.binary_search_by(|other| self.symbols.order(other, it)).is_ok()
        };
        let is_kept = |it: &&Value| match operator {
            Operator::BitOr => true,
            Operator::BitAnd => has(&a, it) && has(&b, it),
            Operator::BitXor => has(&a, it) != has(&b, it),
            _ => !has(&b, it),
        };
        Ok(Value::list(self.symbols.set_of(a.iter().chain(&b).filter(is_kept).cloned().collect())))
    }

    pub(super) fn is_subset(&mut self, a: &Value, b: &Value, of_b: &Node) -> Evaluated<bool> {
        for member in a.cells() {
            if self.search(b.as_seq(), &member, of_b)?.is_none() {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// The words that a variable holds for a set. `of` is the universe.
    pub(super) fn bits(
        &mut self,
        set: &Value,
        universe: &Arc<Seq>,
        of: &Node,
        span: &Span,
    ) -> Evaluated<Value> {
        let mut positions = Vec::new();
        for member in set.cells() {
            positions.push(self.search(universe, &member, of)?.ok_or_else(|| {
                let shown = self.symbols.show(&member, of.ty.of_cell());
                Diagnostic::new(Code::OutsideValues, "a move takes a set outside its `values`")
                    .at(span, format!("this puts `{shown}` in it"))
                    .at(&of.span, "the members it may have")
                    .help("rule the move out with `when`, or allow more values")
            })?);
        }
        Ok(Value::seq(Items::Ints(Words::of(universe).pack(positions)), None))
    }

    /// As in Python, a key that comes again keeps its place and takes the later value.
    pub(super) fn make_map(
        &mut self,
        keys: &Value,
        values: &Value,
        span: &Span,
    ) -> Evaluated<Value> {
        let entries = self.listed(keys, span)?.into_iter().zip(values.cells());
        let (keys, values) =
            entries.collect::<IndexMap<_, _, foldhash::fast::RandomState>>().into_iter().unzip();
        Ok(Value::map(keys, values))
    }

    pub(super) fn are_distinct(&mut self, list: &Value, span: &Span) -> Evaluated<bool> {
        let mut seen = HashSet::default();
        Ok(self.listed(list, span)?.into_iter().all(|item| seen.insert(item)))
    }
}
