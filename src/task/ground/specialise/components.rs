//! Graphs whose nodes and edges the state chooses, for a solver of constraints. Whatever is asked
//! of one graph, and however it is worded, becomes a result of the same call.

use std::rc::Rc;
use std::sync::Arc;

use indexmap::{IndexMap, IndexSet};

use super::Specialiser;
use super::sym::{Component, List, Sym};
use crate::lang::expr::{Expr, Joining};
use crate::lang::types::Type;
use crate::lang::value::{Seq, Value};
use crate::model::edges::ends;
use crate::task::kernel::{Components, Kernel};
use crate::task::operations::Binary;
use crate::task::term::{Call, Node, Term};

type Nodes = IndexSet<Value, foldhash::fast::RandomState>;

/// Each term says whether its node or edge is there. An edge is there only if both its ends are.
struct Chosen {
    nodes: Nodes,
    members: Vec<Term>,
    edges: Vec<([u32; 2], Term)>,
}

impl Specialiser<'_> {
    fn components(&mut self, graph: &Chosen) -> (Term, Arc<Components>) {
        self.spend(graph.members.len() + graph.edges.len());
        let (ends, edges): (_, Vec<_>) = graph.edges.iter().copied().unzip();
        let shape = Arc::new(Components { node_count: graph.nodes.len(), edges: ends });
        let kernel = Arc::new(Kernel::Components(Arc::clone(&shape)));
        let arguments = [&graph.members[..], &edges].concat();
        (self.terms.add_call(Call { kernel, arguments }), shape)
    }

    fn is_connected(&mut self, graph: &Chosen) -> Term {
        let call = self.components(graph).0;
        self.terms.intern(Node::Outcome(call, Components::IS_CONNECTED))
    }

    fn component(&mut self, graph: Chosen, from: &Value) -> Sym {
        let Some(from) = graph.nodes.get_index_of(from) else {
            return List::Items(Vec::new()).into();
        };
        let (call, shape) = self.components(&graph);
        List::Component(Component { call, shape, from, nodes: graph.nodes.into_iter().collect() })
            .into()
    }

    pub(super) fn component_size(&mut self, of: &Component) -> Term {
        self.terms.intern(Node::Outcome(of.call, of.shape.size(of.from)))
    }

    pub(super) fn component_items(&mut self, of: &Component, node: &Type) -> Rc<List> {
        let items = of.nodes.iter().enumerate().map(|(to, value)| {
            let is_joined = Node::Outcome(of.call, of.shape.are_joined(of.from, to));
            (self.terms.intern(is_joined), self.constant(value, node))
        });
        Rc::new(List::Items(items.collect()))
    }

    /// The items that may be in a list, each with whether it is. `None` unless all are constants.
    fn candidates(&mut self, list: &Sym, item: &Type) -> Option<Vec<(Term, Value)>> {
        let items = self.items(list.list(), item)?.into_iter();
        items.map(|(is_there, it)| Some((is_there, self.known_value(&it, item)?))).collect()
    }

    /// `None` unless every step can be taken both ways.
    fn chosen_cells(&mut self, cells: &Rc<List>, steps: &List) -> Option<Chosen> {
        let List::Constant(steps) = steps else { return None };
        if !can_be_reversed(steps) || !self.cache.is_for_constraints {
            return None;
        }
        let (numbering, members) = self.members_among(cells, steps)?;
        let terrain = &numbering.terrain;
        let pairs = (0..members.len()).flat_map(|from| {
            let later = terrain.graph.neighbours(from).filter(move |&to| from < to);
            later.map(move |to| ([from as u32, to as u32], Term::TRUE))
        });
        let nodes = terrain.cells.iter().map(|&(row, col)| Value::Cell(row, col)).collect();
        Some(Chosen { nodes, edges: pairs.collect(), members })
    }

    fn keep_edges_of_members(&mut self, graph: &mut Chosen) {
        for ([from, to], is_there) in &mut graph.edges {
            let both = self.terms.and(graph.members[*from as usize], graph.members[*to as usize]);
            *is_there = self.terms.and(*is_there, both);
        }
    }

    pub(super) fn connected_cells(&mut self, cells: &Rc<List>, steps: &List) -> Option<Sym> {
        let mut graph = self.chosen_cells(cells, steps)?;
        self.keep_edges_of_members(&mut graph);
        Some(Sym::Scalar(self.is_connected(&graph)))
    }

    pub(super) fn reachable_cells(
        &mut self,
        from: &Sym,
        cells: &Rc<List>,
        steps: &List,
    ) -> Option<Sym> {
        let from = self.known_value(from, &Type::Cell)?;
        let mut graph = self.chosen_cells(cells, steps)?;
        let start = graph.nodes.get_index_of(&from);
        match start.and_then(|it| self.compared_with(it, &graph.members)) {
            // Equality is transitive, so all starts share the graph in which equal neighbours are joined.
            Some(values) => {
                graph.members.fill(Term::TRUE);
                for ([from, to], is_there) in &mut graph.edges {
                    *is_there = self.terms.equal(values[*from as usize], values[*to as usize]);
                }
            }
            None => self.keep_edges_of_members(&mut graph),
        }
        Some(self.component(graph, &from))
    }

    /// A term for each node, if the members are just the nodes whose term equals that of the `start`.
    fn compared_with(&self, start: usize, members: &[Term]) -> Option<Vec<Term>> {
        let sides = |member: Term| match self.terms.node(member) {
            Node::Binary(Binary::Eq, a, b) => Some([a, b]),
            _ => None,
        };
        let first = members.iter().find_map(|&it| sides(it))?;
        first.into_iter().find_map(|own| {
            let value = |(node, &member): (usize, &Term)| match sides(member) {
                _ if node == start => (member == Term::TRUE).then_some(own),
                Some([a, b]) if a == own => Some(b),
                Some([a, b]) if b == own => Some(a),
                _ => None,
            };
            members.iter().enumerate().map(value).collect()
        })
    }

    /// In a map or a list of each node's neighbours. `None` unless each edge comes with its reverse.
    pub(super) fn reachable_nodes(&mut self, values: &[Sym], operands: &[Expr]) -> Option<Sym> {
        let (node, from) = (&operands[0].ty, self.known_value(&values[0], &operands[0].ty)?);
        let (nodes, lists, list_ty): (Nodes, _, _) = match (&operands[1].ty, &**values[1].list()) {
            (_, List::Constant(_)) => return None,
            (Type::Map(types), List::Items(halves)) if let [keys, lists] = &halves[..] => {
                let keys = self.known_value(&keys.1, &Type::list(node.clone()))?;
                (keys.cells().collect(), self.items(lists.1.list(), &types[1])?, &types[1])
            }
            (Type::List(list), _) => {
                let lists = self.items(values[1].list(), list)?;
                ((0..lists.len() as i64).map(Value::Int).collect(), lists, &**list)
            }
            _ => return None,
        };
        if !nodes.contains(&from) || matches!(list_ty, Type::Map(_)) {
            return None;
        }
        let mut arcs = IndexMap::<[u32; 2], Term>::new();
        for (from, (is_listed, list)) in (0..).zip(lists) {
            for (is_there, to) in
                self.candidates(&list, node).filter(|_| is_listed == Term::TRUE)?
            {
                let arc =
                    arcs.entry([from, nodes.get_index_of(&to)? as u32]).or_insert(Term::FALSE);
                *arc = self.terms.or(*arc, is_there);
            }
        }
        if arcs.iter().any(|(&[from, to], is_there)| arcs.get(&[to, from]) != Some(is_there)) {
            return None;
        }
        let edges = arcs.into_iter().filter(|([from, to], _)| from < to).collect();
        Some(self.component(Chosen { members: vec![Term::TRUE; nodes.len()], nodes, edges }, &from))
    }

    pub(super) fn joining(
        &mut self,
        question: Joining,
        values: &[Sym],
        operands: &[Expr],
    ) -> Option<Sym> {
        let (edges, named) = values.split_last().filter(|_| self.cache.is_for_constraints)?;
        let edge = operands[named.len()].ty.of_cell();
        let node = if let Type::Tuple(ends) = edge { &ends[0] } else { &Type::Int };
        let edges = self.candidates(edges, edge)?;
        let listed = match (question, named) {
            (Joining::Connected, [nodes]) => self.candidates(nodes, node)?,
            (Joining::Reachable, [from]) => vec![(Term::TRUE, self.known_value(from, node)?)],
            _ => Vec::new(),
        };
        let all =
            edges.iter().flat_map(|it| ends(&it.1)).chain(listed.iter().map(|it| it.1.clone()));
        let nodes = Nodes::from_iter(self.model.symbols.set_of(all.collect()));
        let number = |node: &Value| nodes.get_index_of(node).expect("it is among them");
        let edges: Vec<_> = edges
            .iter()
            .map(|(is_there, it)| (ends(it).map(|it| number(&it) as u32), *is_there))
            .collect();
        let present: Vec<_> = match &listed[..] {
            _ if question == Joining::Reachable => {
                (0..nodes.len()).map(|it| (it, Term::TRUE)).collect()
            }
            _ if named.len() == 1 => listed.iter().map(|it| (number(&it.1), it.0)).collect(),
            _ => edges
                .iter()
                .flat_map(|&(ends, is_there)| ends.map(|it| (it as usize, is_there)))
                .collect(),
        };
        let mut members = vec![Term::FALSE; nodes.len()];
        present
            .into_iter()
            .for_each(|(at, is_there)| members[at] = self.terms.or(members[at], is_there));
        let mut graph = Chosen { nodes, members, edges };
        Some(match question {
            Joining::Reachable => self.component(graph, &listed[0].1),
            Joining::Connected => {
                self.keep_edges_of_members(&mut graph);
                Sym::Scalar(self.is_connected(&graph))
            }
            Joining::Loop | Joining::Path => Sym::Scalar(self.is_one_line(&graph, named, node)),
        })
    }

    /// Whether the edges make one line between two `tips`, or with none a loop.
    fn is_one_line(&mut self, graph: &Chosen, tips: &[Sym], node: &Type) -> Term {
        let mut degrees = vec![Term::ZERO; graph.nodes.len()];
        for &(ends, is_there) in &graph.edges {
            ends.into_iter().for_each(|it| {
                degrees[it as usize] = self.terms.add(degrees[it as usize], is_there)
            });
        }
        let (mut pieces, mut are_found) = (Vec::new(), vec![Term::FALSE; tips.len()]);
        for (value, degree) in graph.nodes.iter().zip(degrees) {
            let (here, mut is_tip) = (self.constant(value, node), Term::FALSE);
            for (tip, is_found) in tips.iter().zip(&mut are_found) {
                let is_here = self.equal(tip, &here);
                (is_tip, *is_found) =
                    (self.terms.or(is_tip, is_here), self.terms.or(*is_found, is_here));
            }
            let [none, one, two] = [0, 1, 2].map(|it| self.terms.with(Binary::Eq, degree, it));
            let is_passed = self.terms.or(none, two);
            pieces.push((
                Some(self.model.symbols.show(value, node)),
                self.terms.select(is_tip, one, is_passed),
            ));
        }
        let has_edges = graph.edges.iter().fold(Term::FALSE, |any, it| self.terms.or(any, it.1));
        let is_connected = self.is_connected(graph);
        let whole = are_found.into_iter().fold(has_edges, |all, it| self.terms.and(all, it));
        pieces.push((None, self.terms.and(whole, is_connected)));
        let is_line = pieces.iter().fold(Term::TRUE, |all, it| self.terms.and(all, it.1));
        self.pieces.insert(is_line, pieces);
        let [from, to] = tips else { return is_line };
        let (is_still, is_empty) = (self.equal(from, to), self.terms.not(has_edges));
        self.terms.select(is_still, is_empty, is_line)
    }
}

fn can_be_reversed(steps: &Seq) -> bool {
    steps.iter().all(|step| match step {
        Value::Cell(down, right) => {
            steps.iter().any(|it| it == Value::Cell(down.wrapping_neg(), right.wrapping_neg()))
        }
        _ => false,
    })
}
