//! A move's `path`.

use super::Builder;
use crate::lang::check::Checked;
use crate::lang::expr::Expr;
use crate::lang::types::Type;
use crate::model::{Path, Walk};
use crate::spec::Node;
use crate::spec::display::MovePath;

fn is_cell_list(ty: &Type) -> bool {
    matches!(ty, Type::List(item) | Type::Set(item) if item.is_cell() || **item == Type::Nothing)
}

impl Builder<'_> {
    pub(super) fn path(&mut self, written: &MovePath, node: &Node) -> Checked<Path> {
        let walk = match written {
            MovePath::Walk(walk) => walk,
            MovePath::Steps(steps) => {
                return Ok(Path { walk: None, then: Some(self.directions_of_path(steps, node)?) });
            }
        };
        let [from, to] = [("from", &walk.from), ("to", &walk.to)].map(|(key, text)| {
            self.typed(text, node.get(key), Type::is_cell, &format!("`{key}` must be a cell"))
        });
        let over = self.typed(
            &walk.over,
            node.get("over"),
            is_cell_list,
            "`over` must be a list of cells",
        );
        let then = walk.then.as_ref().map(|then| self.directions_of_path(then, node.get("then")));
        let (from, to, over) = (from?, to?, over?);
        let route = self.checker.derived("route(a, b, c)", &[&from, &to, &over], &node.span)?;
        Ok(Path { walk: Some(Walk { from, to, over, route }), then: then.transpose()? })
    }

    fn directions_of_path(&mut self, text: &str, node: &Node) -> Checked<Expr> {
        self.typed(text, node, is_cell_list, "the steps of a path must be a list of directions")
    }
}
