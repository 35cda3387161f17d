//! Variables with a `capacity`, and grids with a `depth`.
//!
//! A list that grows is stored at its full length, and padded with a value that it cannot hold.

use super::Builder;
use super::starts::{Declared, Start, too_large};
use crate::lang::check::Checked;
use crate::lang::expr;
use crate::lang::syntax::Name;
use crate::lang::types::Type;
use crate::lang::value::{Items, Symbols, Value};
use crate::model::{Unknown, shaped};
use crate::source::wording::count;
use crate::source::{Code, Diagnostic, Reported, Span, limits};
use crate::spec::board::Shape;
use crate::spec::{Formula, Node};

/// A value of the type that is none of these.
fn spare_value(values: &[Value], ty: &Type, symbols: &mut Symbols) -> Option<Value> {
    let below = |least: Option<i64>| least.unwrap_or(0).checked_sub(1);
    match ty {
        Type::Int => below(values.iter().map(Value::int).min()).map(Value::Int),
        Type::Symbol => (1..)
            .map(|it| Value::Symbol(symbols.intern(&".".repeat(it))))
            .find(|it| !values.contains(it)),
        Type::Cell | Type::Direction => {
            let col = values.first().map_or(0, |it| it.cell().1);
            below(values.iter().map(|it| it.cell().0).min()).map(|row| Value::Cell(row, col))
        }
        Type::Tuple(types) => (0..types.len()).find_map(|at| {
            let parts = Vec::from_iter(values.iter().map(|it| it.fields()[at].clone()));
            let mut fields = values.first()?.fields().to_vec();
            fields[at] = spare_value(&parts, &types[at], symbols)?;
            Some(Value::Tuple(fields.into()))
        }),
        _ => None,
    }
}

/// Lists that are no longer than `capacity`, as they are stored.
pub fn padded<T: Clone>(lists: Vec<Vec<T>>, capacity: usize, padding: &T) -> Vec<T> {
    let padding = || std::iter::repeat(padding.clone());
    lists.into_iter().flat_map(|it| it.into_iter().chain(padding()).take(capacity)).collect()
}

impl Builder<'_> {
    /// The value of `capacity` or `depth`.
    pub(super) fn size(
        &mut self,
        Formula(written): &Formula,
        node: &Node,
        key: &str,
    ) -> Checked<usize> {
        let text = node.get(key).text(&written.written());
        let size = self.check_when_ready(&text, false).or_else(|cycle| {
            let error = Diagnostic::new(
                Code::Cycle,
                format!("`{key}` depends on a start that is not known yet"),
            );
            self.fail(error.at(&cycle.ok_or(Reported)?, "this one"))
        })?;
        self.checker.integer(&size.body, &format!("`{key}`"))?;
        self.fixed_params |= size.body.runtime_params;
        match self.evaluate(&size)? {
            Value::Int(size @ 1..) => Ok(size as usize),
            _ => self.fail(
                Diagnostic::new(Code::WrongValue, format!("`{key}` must be 1 or more"))
                    .at(&text.content(), "this is not"),
            ),
        }
    }

    /// Gives a grid three dimensions.
    pub(super) fn give_depth(
        &mut self,
        name: &Name,
        (depth, span): (usize, &Span),
        (shape, board): (Shape, &Span),
    ) -> Checked<()> {
        if !matches!(shape, Shape::Grid(rows, _) if depth > 0 && rows % depth == 0) {
            return self.fail(
                Diagnostic::new(
                    Code::Shape,
                    format!("`{}` cannot be cut into {}", name.text, count(depth, "slice")),
                )
                .at(board, format!("this is {}", shape.describe()))
                .at(span, "the depth")
                .help("draw the slices one below the other, each with as many rows"),
            );
        }
        self.checker.give_depth(&name.text, depth);
        Ok(())
    }

    /// Pads a start to its capacity, if it has one.
    pub(super) fn make_room(
        &mut self,
        index: usize,
        start: &mut Start,
        declared: Option<&Declared>,
    ) -> Checked<()> {
        let (name, written, node) = self.written(index);
        let Some(capacity) = &written.capacity else { return Ok(()) };
        let (capacity, key) = (self.size(capacity, node, "capacity")?, node.key("capacity"));
        let blank = start
            .alphabet
            .blank
            .clone()
            .and_then(|it| start.alphabet.value(&it, &mut self.checker.symbols));
        let cells = Vec::from_iter(self.start[index].cells());
        let (count, width) = match start.shape {
            Shape::Grid(rows, cols) => (rows, cols),
            _ => (1, cells.len()),
        };
        let is_item = |it: &Value| *it != Unknown::MARK && Some(it) != blank.as_ref();
        let rows = Vec::from_iter((0..count).map(|row| {
            Vec::from_iter(cells[row * width..][..width].iter().filter(|it| is_item(it)).cloned())
        }));
        let is_listed =
            declared.map_or(written.values.is_none(), |it| it.1.len() <= limits::STATE_CELLS);
        let values = declared.filter(|_| is_listed).into_iter().flat_map(|it| it.1.iter());
        // An item of the start that is none of the `values` must not pass for padding.
        let taken = Vec::from_iter(values.chain(rows.concat()));
        let padding = blank
            .clone()
            .or_else(|| spare_value(&taken, &start.alphabet.ty, &mut self.checker.symbols));
        let Some(padding) = padding.filter(|_| {
            is_listed
                && start.sets.is_none()
                && written.unknown.is_none()
                && written.depth.is_none()
        }) else {
            return self.fail(
                Diagnostic::new(Code::Type, format!("`{}` cannot grow", name.text))
                    .at(key, "so it cannot have this")
                    .help("a list that grows holds integers, symbols, cells or tuples, of at most 65,536 `values` that do not depend on its start"),
            );
        };
        let longest = rows.iter().map(Vec::len).max().unwrap_or(0);
        if longest > capacity {
            let error = Diagnostic::new(
                Code::Shape,
                format!("the start of `{}` is longer than its capacity", name.text),
            );
            let error = error.at(
                &node.get("capacity").span,
                format!("this is {capacity}, and a list has {longest} items"),
            );
            return self.fail(self.blame_replacements(error));
        } else if count.saturating_mul(capacity) > limits::STATE_CELLS {
            return self.fail(too_large(key, count.saturating_mul(capacity)));
        }
        start.shape = if matches!(start.shape, Shape::Grid(..)) {
            Shape::Grid(count, capacity)
        } else {
            Shape::List(capacity)
        };
        self.start[index] = shaped(start.shape, Items::Values(padded(rows, capacity, &padding)));
        start.replaced =
            start.replaced.take().map(|it| Value::list(it.cells().filter(is_item).collect()));
        self.checker
            .let_grow(index, expr::constant(padding.clone(), start.alphabet.ty.clone(), key));
        start.padding = Some(padding);
        Ok(())
    }
}
