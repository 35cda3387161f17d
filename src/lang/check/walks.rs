//! `reachable`, `distance` and `route`: over cells, or on a graph.

use std::sync::Arc;

use super::catalogue::orthogonal;
use super::context::{Checked, Checker};
use super::edges::are_edges;
use super::errors::{disagreement, mismatch};
use crate::lang::expr::{self, Builtin, Expr, Joining, Kind, Op, Routine, Stage, Walk};
use crate::lang::types::Type;
use crate::source::Span;

const GRAPHS: &str = "a graph gives each node its neighbours, `{'a': ['b', 'c']}` or `[[1, 2], [0], []]`, \
                      or its neighbours and integer weights, `{'a': {'b': 7}}`";

impl Checker {
    pub(super) fn walk(&mut self, name: &str, arguments: &[Expr], span: &Span) -> Checked<Expr> {
        let (walk, ends, ty) = match name {
            "reachable" => (Walk::Reachable, 1, Type::list(Type::Cell)),
            "distance" => (Walk::Distance, 2, Type::IntOrInf),
            _ => (Walk::Route, 2, Type::list(Type::Direction)),
        };
        if let (Walk::Reachable, [from, edges]) = (walk, arguments)
            && are_edges(&edges.ty, &from.ty)
        {
            return self.joining(Joining::Reachable, &arguments[..1], edges, span);
        }
        if let [place] = &arguments[ends..]
            && (matches!(place.ty, Type::Map(_))
                || (place.ty.is_collection()
                    && !place.ty.of_cell().is_cell()
                    && !arguments[0].ty.is_cell()))
        {
            return self.walk_on_graph(walk, &arguments[..ends], place, span);
        }
        let mut arguments = arguments.to_vec();
        arguments.resize(ends + 2, orthogonal(span));
        let (cells, steps) = (&arguments[ends], &arguments[ends + 1]);
        let has_cells = |ty: &Type| matches!(ty, Type::List(item) | Type::Set(item) if item.is_cell() || **item == Type::Nothing);
        if let Some(end) = arguments[..ends].iter().find(|end| !end.ty.is_cell()) {
            return self.fail(
                mismatch(end, &format!("`{name}` needs a cell here"))
                    .help("a cell is written `(row, col)`"),
            );
        }
        if !has_cells(&cells.ty) {
            let error = mismatch(cells, &format!("`{name}` needs a list of the cells to walk on"));
            return self.fail(error.help("write `[p for p in cells(map) if map[p] != '#']`"));
        }
        let is_per_cell = matches!(&steps.ty, Type::List(own) if has_cells(own));
        if !is_per_cell && !has_cells(&steps.ty) {
            let error = mismatch(steps, "the steps must be a list of directions");
            return self.fail(error.help(
                "write `orthogonal + diagonal`, or give one such list for each of the cells",
            ));
        }
        if let Some(varying) =
            [cells, steps].into_iter().find(|it| it.stage != Stage::Constant && is_per_cell)
        {
            self.constant(varying, "a walk with steps for each cell")?;
        }
        Ok(expr::branch(Kind::Apply(Op::Routine(Routine::Walk(walk)), arguments), ty, span))
    }

    fn walk_on_graph(
        &mut self,
        walk: Walk,
        ends: &[Expr],
        graph: &Expr,
        span: &Span,
    ) -> Checked<Expr> {
        let graph = match graph.ty {
            Type::Grid(_) => self.rows_of(graph)?,
            _ => Arc::clone(graph),
        };
        let (node, edges) = match &graph.ty {
            Type::Map(types) => (types[0].clone(), &types[1]),
            ty => (Type::Int, ty.of_cell()),
        };
        let is_node = |ty: &Type| node.join_keys(ty).is_some();
        let is_weight = |ty: &Type| ty.is_whole() || *ty == Type::Nothing;
        let has_pairs = match (edges, edges.item()) {
            (Type::Map(to), _) if is_node(&to[0]) && is_weight(&to[1]) => false,
            (_, Some(item)) if is_node(item) => false,
            (_, Some(Type::Cell)) if node == Type::Int => true,
            (_, Some(Type::Tuple(pair)))
                if pair.len() == 2 && is_node(&pair[0]) && is_weight(&pair[1]) =>
            {
                true
            }
            _ => return self.fail(mismatch(&graph, "this is not a graph").help(GRAPHS)),
        };
        let mut arguments = Vec::new();
        for end in ends {
            arguments.push(match node {
                Type::Int if end.ty.is_whole() => self.convert(end, &Type::Int),
                _ if is_node(&end.ty) => Arc::clone(end),
                _ => {
                    let message = format!("the nodes of this graph are {}", node.plural());
                    return self.fail(disagreement(&message, end, &graph));
                }
            });
        }
        let ty = if walk == Walk::Distance { Type::IntOrInf } else { Type::list(node) };
        arguments.push(graph);
        Ok(expr::branch(Kind::Apply(Op::Graph { walk, has_pairs }, arguments), ty, span))
    }

    /// Whether a walk from the first of the cells can reach them all.
    pub(super) fn connected(&mut self, arguments: &[Expr], span: &Span) -> Checked<Expr> {
        let cells = self.sequence(&arguments[0])?;
        match arguments {
            [_, edges] if are_edges(&edges.ty, cells.ty.of_cell()) => {
                return self.joining(Joining::Connected, &[cells], edges, span);
            }
            [edges] if are_edges(&edges.ty, &Type::Nothing) => {
                return self.joining(Joining::Connected, &[], edges, span);
            }
            _ => {}
        }
        if cells.ty.item() == Some(&Type::Nothing) {
            return Ok(expr::boolean(true, span));
        }
        if !matches!(&cells.ty, Type::List(item) if item.is_cell()) {
            let error = mismatch(&cells, "`connected` needs a list of cells");
            return self.fail(error.help("write `[p for p in cells(board) if board[p] == 1]`"));
        }
        let steps = arguments.get(1).cloned().unwrap_or_else(|| orthogonal(span));
        self.named_builtin(
            Builtin::Connected,
            "len(a) == 0 or len(reachable(a[0], a, b)) == len(set(a))",
            &[&cells, &steps],
            span,
        )
    }
}
