//! `loop`, `path`, and `connected` and `reachable` over a list of edges, on the plain evaluator.

use indexmap::IndexSet;
use petgraph::unionfind::UnionFind;

use super::eval::{Evaluated, Evaluator};
use crate::lang::expr::Joining;
use crate::lang::value::Value;
use crate::source::Span;

/// The two nodes of an edge.
pub fn ends(edge: &Value) -> [Value; 2] {
    match edge {
        &Value::Cell(from, to) => [from, to].map(Value::Int),
        _ => [0, 1].map(|end| edge.fields()[end].clone()),
    }
}

impl Evaluator<'_> {
    pub(super) fn joining(
        &mut self,
        question: Joining,
        arguments: &[Value],
        span: &Span,
    ) -> Evaluated<Value> {
        let (edges, named) = arguments.split_last().expect("the edges come last");
        let edges = Vec::from_iter(self.listed(edges, span)?.iter().map(ends));
        let nodes: IndexSet<Value, foldhash::fast::RandomState> = match (question, named) {
            (Joining::Connected, [nodes]) => self.listed(nodes, span)?.into_iter().collect(),
            _ => named.iter().chain(edges.iter().flatten()).cloned().collect(),
        };
        let (mut groups, mut degrees) = (UnionFind::new(nodes.len()), vec![0; nodes.len()]);
        for edge in &edges {
            if let [Some(from), Some(to)] = edge.each_ref().map(|it| nodes.get_index_of(it)) {
                groups.union(from, to);
                degrees[from] += 1;
                degrees[to] += 1;
            }
        }
        let is_connected = (1..nodes.len()).all(|it| groups.equiv(0, it));
        let are_passed = |degrees: &[usize]| degrees.iter().all(|&it| it == 2);
        Ok(Value::Bool(match question {
            Joining::Connected => is_connected,
            Joining::Loop => !edges.is_empty() && is_connected && are_passed(&degrees),
            Joining::Path if named[0] == named[1] => edges.is_empty(),
            Joining::Path => is_connected && degrees[..2] == [1, 1] && are_passed(&degrees[2..]),
            Joining::Reachable => {
                let reached = nodes.into_iter().enumerate().filter(|it| groups.equiv(0, it.0));
                return Ok(Value::list(self.symbols.set_of(reached.map(|it| it.1).collect())));
            }
        }))
    }
}
