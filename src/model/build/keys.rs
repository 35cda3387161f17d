//! `keys`: a variable with one cell to fill in for each edge, each white cell, or any such item.

use std::sync::Arc;

use super::Builder;
use super::starts::{Start, too_large};
use crate::lang::check::{Checked, mismatch};
use crate::lang::expr::{self, Expr};
use crate::lang::types::Type;
use crate::lang::value::{Items, Value};
use crate::source::{Code, Diagnostic, limits};
use crate::spec::board::Shape;

pub struct Keys {
    /// That of a grid, if the keys are all the cells of one.
    pub shape: Shape,
    list: Value,
    written: Expr,
}

impl Builder<'_> {
    pub(super) fn keys(&mut self, index: usize, text: &str) -> Checked<Keys> {
        let (name, _, node) = self.written(index);
        let text = node.get("keys").text(text);
        let function = self.check_when_ready(&text, true).or_else(|cycle| {
            let message = format!("the keys of `{}` depend on itself", name.text);
            let error = Diagnostic::new(Code::Cycle, message).at(&text.content(), "needed here");
            self.fail(
                error.at(&cycle.ok_or(crate::source::Reported)?, "this start is not known yet"),
            )
        })?;
        let written = Arc::clone(&function.body);
        if !matches!(&written.ty, Type::List(key) if key.is_key() && !key.is_collection()) {
            let error =
                mismatch(&written, "`keys` must be a list of cells, edges, numbers or symbols");
            return self.fail(error.help("write `cells(map)` or `edges(map)`"));
        }
        let list = self.evaluate(&function)?;
        let (all, mut seen) = (list.as_seq(), foldhash::HashSet::default());
        if all.len() > limits::STATE_CELLS {
            return self.fail(too_large(&written.span, all.len()));
        }
        if let Some(again) = all.iter().find(|it| !seen.insert(it.clone())) {
            let shown = self.checker.symbols.show(&again, written.ty.of_cell());
            let message = format!("`{}` has the key `{shown}` twice", name.text);
            return self
                .fail(Diagnostic::new(Code::Duplicate, message).at(&written.span, "in this list"));
        }
        let shape = match all.items {
            Items::Cells { rows, cols } => Shape::Grid(rows, cols),
            _ => Shape::List(all.len()),
        };
        Ok(Keys { shape, list, written })
    }

    pub(super) fn give_keys(&mut self, index: usize, start: &mut Start, keys: Keys) -> Checked<()> {
        let Keys { shape, list, written } = keys;
        if start.shape != shape {
            let (name, _, node) = self.written(index);
            let origin = start.board.as_ref().map_or(&node.span, |it| &it.span);
            return self.fail(
                Diagnostic::new(
                    Code::Shape,
                    format!("the start of `{}` does not fit its keys", name.text),
                )
                .at(origin, format!("this is {}", start.shape.describe()))
                .at(&written.span, format!("these make {}", shape.describe())),
            );
        }
        if let Shape::List(_) = shape {
            let shown = list.cells().map(|it| self.checker.symbols.show(&it, written.ty.of_cell()));
            start.keys = Some(shown.collect());
            // Instances share their clauses only if their keys are the same.
            self.read_from_start.push(list.clone());
            self.checker.give_keys(index, expr::constant(list, written.ty.clone(), &written.span));
        }
        Ok(())
    }
}
