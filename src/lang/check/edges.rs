//! `loop`, `path`, and `connected` and `reachable` over a list of edges.

use std::sync::Arc;

use super::collections::keys_and_values;
use super::context::{Checked, Checker};
use super::errors::{disagreement, mismatch};
use crate::lang::expr::{self, Expr, Joining, Kind, Op, Routine};
use crate::lang::types::Type;
use crate::source::Span;

/// The type of the nodes that an edge of this type joins.
fn node_of(edge: &Type) -> Option<Type> {
    match edge {
        Type::Cell => Some(Type::Int),
        Type::Tuple(ends) if ends.len() == 2 => ends[0].join_keys(&ends[1]),
        _ => None,
    }
}

/// Whether it can only be edges. Pairs of integers are taken for edges between `nodes` that are integers.
pub fn are_edges(ty: &Type, nodes: &Type) -> bool {
    let edge = match ty {
        Type::Map(types) if types[1].is_whole() => &types[0],
        Type::List(edge) | Type::Set(edge) => edge,
        _ => return false,
    };
    node_of(edge).is_some_and(|it| it != Type::Int || *nodes == Type::Int)
}

impl Checker {
    /// `nodes` are single nodes, but for `Connected` a list of them.
    pub(super) fn joining(
        &mut self,
        question: Joining,
        nodes: &[Expr],
        edges: &Expr,
        span: &Span,
    ) -> Checked<Expr> {
        let chosen = match &edges.ty {
            Type::Map(types) if types[1].is_whole() => {
                let [keys, counts] = keys_and_values(edges);
                let body = "[a[i] for i in cells(a) if b[i] > 0]";
                self.derived(body, &[&keys, &counts], &edges.span)?
            }
            _ => self.sequence(edges)?,
        };
        let Some(node) = chosen.ty.item().and_then(node_of) else {
            return self.fail(mismatch(edges, "these are not edges").help(
                "give a list of pairs of nodes, or a variable with `keys = \"edges(map)\"`",
            ));
        };
        let is_node = |it: &&Expr| match question {
            Joining::Connected => it.ty.item().is_some_and(|it| it.join_keys(&node).is_some()),
            _ => it.ty.join_keys(&node).is_some(),
        };
        if let Some(other) = nodes.iter().find(|it| !is_node(it)) {
            let message = format!("these edges join {}", node.plural());
            return self.fail(disagreement(&message, other, edges));
        }
        let ty = if question == Joining::Reachable { Type::list(node) } else { Type::Bool };
        let operands = nodes.iter().map(Arc::clone).chain([chosen]).collect();
        Ok(expr::branch(Kind::Apply(Op::Routine(Routine::Edges(question)), operands), ty, span))
    }
}
