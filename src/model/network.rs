//! A graph as a puzzle writes it: a map or a list that gives each node its neighbours.

use std::sync::Arc;

use indexmap::IndexSet;

use super::graph::Graph;
use crate::lang::types::Type;
use crate::lang::value::{Seq, Value};
use crate::source::{Code, Diagnostic, Span};

/// No walk over edges this heavy can overflow, in a graph that fits in a list.
const HEAVIEST: i64 = 1 << 38;

pub struct Network {
    /// The keys, and then the nodes that are only neighbours.
    pub nodes: IndexSet<Value, foldhash::fast::RandomState>,
    pub graph: Graph,
}

/// The keys of a map, and its values.
fn halves(map: &Seq) -> [Arc<Seq>; 2] {
    [0, 1].map(|half| Arc::clone(map.get(half).as_seq()))
}

impl Network {
    /// `pay` is called for each edge, and may refuse.
    pub fn new(
        written: &Arc<Seq>,
        ty: &Type,
        has_pairs: bool,
        span: &Span,
        mut pay: impl FnMut() -> Result<(), Diagnostic>,
    ) -> Result<Network, Diagnostic> {
        let (mut nodes, lists, list_ty): (IndexSet<_, _>, _, _) = match ty {
            Type::Map(types) => {
                let [keys, lists] = halves(written);
                (keys.iter().collect(), lists, &types[1])
            }
            _ => (
                (0..written.len() as i64).map(Value::Int).collect(),
                Arc::clone(written),
                ty.of_cell(),
            ),
        };
        let mut edges = Vec::new();
        for (from, list) in (0..).zip(lists.iter()) {
            let (targets, weights) = match list_ty {
                Type::Map(_) => halves(list.as_seq()).map(Some).into(),
                _ => (Some(Arc::clone(list.as_seq())), None),
            };
            for (at, target) in targets.iter().flat_map(|it| it.iter()).enumerate() {
                pay()?;
                let (to, weight) = match target {
                    Value::Cell(to, weight) if has_pairs => (Value::Int(to), Value::Int(weight)),
                    Value::Tuple(pair) if has_pairs => (pair[0].clone(), pair[1].clone()),
                    to => (to, weights.as_ref().map_or(Value::Int(1), |it| it.get(at))),
                };
                if !matches!(ty, Type::Map(_)) && !nodes.contains(&to) {
                    let label = format!(
                        "node {from} leads to {}, and the last is {}",
                        to.int(),
                        nodes.len() - 1
                    );
                    let error =
                        Diagnostic::new(Code::OutOfBounds, "an edge leads out of the graph");
                    return Err(error.at(span, label).help("the nodes of a list count from 0"));
                }
                let to = nodes.insert_full(to).0 as u32;
                match weight {
                    Value::Float(f64::INFINITY) => {}
                    _ if (0.0..=HEAVIEST as f64).contains(&weight.float()) => {
                        edges.push((from, to, weight.int()))
                    }
                    _ => {
                        let error = Diagnostic::new(
                            Code::Arithmetic,
                            "an edge's weight must be from 0 to 2**38, or `inf`",
                        );
                        return Err(error.at(span, format!("one here is {}", weight.float())));
                    }
                }
            }
        }
        Ok(Network { graph: Graph::new(nodes.len(), edges), nodes })
    }
}
