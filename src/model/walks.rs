//! `reachable`, `distance` and `route`, on the plain evaluator.

use std::sync::Arc;

use super::eval::{Evaluated, Evaluator};
use super::graph::{Distances, Graph, UNREACHED};
use super::network::Network;
use super::terrain::Terrain;
use crate::lang::expr::{Expr, Stage, Walk};
use crate::lang::value::{Seq, Value};
use crate::source::wording::grouped;
use crate::source::{Code, Diagnostic, Span, limits};

fn finite_or_inf(distance: i64) -> Value {
    if distance == UNREACHED { Value::INF } else { Value::Int(distance) }
}

/// The numbers of the nodes that can be reached.
fn reached(graph: &Graph, from: usize) -> impl Iterator<Item = usize> {
    graph.distances(from).into_iter().enumerate().filter(|it| it.1 != UNREACHED).map(|it| it.0)
}

fn no_way(span: &Span, from: &str, to: &str) -> Diagnostic {
    Diagnostic::new(Code::NothingFound, "`route` found no way")
        .at(span, format!("from {from} to {to}"))
}

impl Evaluator<'_> {
    pub(super) fn walk_on_cells(
        &mut self,
        walk: Walk,
        arguments: &[Value],
        span: &Span,
        operands: &[Expr],
    ) -> Evaluated<Value> {
        let [ends @ .., cells, steps] = arguments else {
            unreachable!("a walk has cells and steps")
        };
        let lists = [cells.as_seq(), steps.as_seq()];
        let terrain = match self.memo.terrains.get(lists) {
            Some((known, _)) => Arc::clone(known),
            None => self.terrain(lists, span)?,
        };
        let (from, cell) = (terrain.number(ends[0].cell()), |(row, col)| Value::Cell(row, col));
        let is_constant = operands[ends.len()..].iter().all(|it| it.stage == Stage::Constant);
        let kept = is_constant.then(|| {
            self.memo.terrains.get_or_insert(lists, || (Arc::clone(&terrain), Distances::default()))
        });
        if let (Walk::Distance, Some((_, distances))) = (walk, kept) {
            let ends = from.zip(terrain.number(ends[1].cell()));
            let (distance, is_new) = ends.map_or((UNREACHED, false), |(from, to)| {
                distances.between(&terrain.graph, from, to)
            });
            self.spend(if is_new { terrain.cells.len() } else { 0 }, span)?;
            return Ok(finite_or_inf(distance));
        }
        self.spend(terrain.cells.len(), span)?;
        if walk == Walk::Reachable {
            let reached = reached(&terrain.graph, from.unwrap_or(usize::MAX));
            return Ok(Value::list(reached.map(|at| cell(terrain.cells[at])).collect()));
        }
        match (terrain.route(ends[0].cell(), ends[1].cell()), walk) {
            (steps, Walk::Distance) => {
                Ok(finite_or_inf(steps.map_or(UNREACHED, |it| it.len() as i64)))
            }
            (Some(steps), _) => Ok(Value::list(steps.into_iter().map(cell).collect())),
            (None, _) => {
                let [from, to] = [0, 1].map(|end| format!("{:?}", ends[end].cell()));
                Err(no_way(span, &from, &to)
                    .help("both ends must be among the cells; test with `reachable` first"))
            }
        }
    }

    fn terrain(&mut self, [cells, steps]: [&Arc<Seq>; 2], span: &Span) -> Evaluated<Arc<Terrain>> {
        self.spend(cells.len(), span)?;
        let listed: Vec<_> = cells.iter().map(|cell| cell.cell()).collect();
        let terrain = Terrain::new(&listed, steps).ok_or_else(|| {
            let message = format!(
                "the rectangle around a walk's cells has a limit of {} cells",
                grouped(limits::LIST_ITEMS)
            );
            Diagnostic::new(Code::Limit, message)
                .at(span, "these lie too far apart, or have too many steps")
        })?;
        self.spend(terrain.numbers.len() / 8, span).map(|()| Arc::new(terrain))
    }

    pub(super) fn walk_on_graph(
        &mut self,
        (walk, has_pairs): (Walk, bool),
        arguments: &[Value],
        span: &Span,
        operands: &[Expr],
    ) -> Evaluated<Value> {
        let (written, ends) = arguments.split_last().expect("a walk has a graph");
        let (written, of) = (written.as_seq(), &operands[ends.len()]);
        let network = match self.memo.networks.get([written]) {
            Some((known, _)) => Arc::clone(known),
            None => Arc::new(Network::new(written, &of.ty, has_pairs, &of.span, || {
                self.spend(4, span)
            })?),
        };
        let symbols = self.symbols;
        let show = |end: usize| format!("`{}`", symbols.show(&ends[end], &operands[end].ty));
        let number = |end: usize| {
            network.nodes.get_index_of(&ends[end]).ok_or_else(|| {
                Diagnostic::new(Code::NothingFound, format!("the graph has no node {}", show(end)))
                    .at(&operands[end].span, "this")
                    .at(&of.span, "is not in this")
            })
        };
        let (_, distances) = self
            .memo
            .networks
            .get_or_insert([written], || (Arc::clone(&network), Distances::default()));
        let (Network { nodes, graph }, from) = (&*network, number(0)?);
        let (result, is_new) = match walk {
            Walk::Reachable => {
                (Value::list(reached(graph, from).map(|at| nodes[at].clone()).collect()), true)
            }
            Walk::Distance => {
                let (distance, is_new) = distances.between(graph, from, number(1)?);
                (finite_or_inf(distance), is_new)
            }
            Walk::Route => {
                let route = graph.route(from, number(1)?);
                let route = route.ok_or_else(|| {
                    no_way(span, &show(0), &show(1)).help("test with `reachable` first")
                })?;
                (Value::list(route[1..].iter().map(|&at| nodes[at].clone()).collect()), true)
            }
        };
        self.spend(if is_new { nodes.len() } else { 0 }, span).map(|()| result)
    }
}
