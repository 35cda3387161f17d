//! Literals for what is asked of a graph's components. A propagator gives them their meaning.

use foldhash::HashMap;

use super::cases::Cases;
use super::circuit::{Circuit, Lit};
use super::number::Number;
use crate::task::kernel::{ComponentResult, Components, Kernel};
use crate::task::operations::Binary;
use crate::task::term::{Node, Term, Terms};

/// An undirected graph, with a literal for whether each node and each edge is there.
pub struct Graph {
    pub members: Vec<Lit>,
    /// For each node, its neighbours, each with the literal of the edge to it.
    pub edges: Vec<Vec<(usize, Lit)>>,
    pub is_connected: Option<Lit>,
    /// For each node, whether its component has at least 1 node, at least 2, and so on.
    pub sizes: Vec<Vec<Lit>>,
    /// For each node, whether each node is in its component. Empty if that is never asked.
    pub joined: Vec<Vec<Lit>>,
}

/// The graph, and which result of it, if a term is one.
pub fn component_result(terms: &Terms, term: Term) -> Option<(&Components, ComponentResult)> {
    let Node::Outcome(call, index) = terms.node(term) else { return None };
    let Node::Call(call) = terms.node(call) else { return None };
    let Kernel::Components(shape) = &*terms.calls()[call].kernel else { return None };
    Some((shape, shape.result(index)))
}

/// For each size that is only ever compared, a value that is above all that it is compared with.
pub fn size_caps(terms: &Terms, cone: &[Term]) -> HashMap<Term, usize> {
    let is_size =
        |it: &Term| matches!(component_result(terms, *it), Some((_, ComponentResult::Size(_))));
    let mut caps = HashMap::default();
    for &user in cone.iter().filter(|_| !terms.calls().is_empty()) {
        for size in terms.operands(user).filter(is_size) {
            let cap = match terms.node(user) {
                Node::Binary(Binary::Eq | Binary::Less, a, b) => {
                    let highest = terms.bounds(if a == size { b } else { a }).high;
                    usize::try_from(highest.max(0)).map_or(usize::MAX, |it| it.saturating_add(1))
                }
                _ => usize::MAX,
            };
            caps.entry(size).and_modify(|it: &mut usize| *it = cap.max(*it)).or_insert(cap);
        }
    }
    caps
}

impl Graph {
    /// The `lits` are those of the nodes, and then of the edges.
    pub fn new(shape: &Components, mut lits: Vec<Lit>) -> Graph {
        let count = shape.node_count;
        let mut edges = vec![Vec::new(); count];
        for (&[from, to], lit) in shape.edges.iter().zip(lits.drain(count..)) {
            if lit != Lit::FALSE && from != to {
                edges[from as usize].push((to as usize, lit));
                edges[to as usize].push((from as usize, lit));
            }
        }
        let (sizes, joined) = (vec![Vec::new(); count], vec![Vec::new(); count]);
        Graph { members: lits, edges, is_connected: None, sizes, joined }
    }

    /// Every literal whose value the propagator reads.
    pub fn lits(&self) -> impl Iterator<Item = Lit> {
        let own = self.edges.iter().flatten().map(|it| it.1).chain(self.is_connected);
        let asked = self.sizes.iter().chain(&self.joined).flatten();
        own.chain(self.members.iter().chain(asked).copied())
    }

    /// A size of `cap` stands for any from there on.
    pub fn number(&mut self, circuit: &mut Circuit, result: ComponentResult, cap: usize) -> Number {
        match result {
            ComponentResult::IsConnected => {
                Number::boolean(*self.is_connected.get_or_insert_with(|| circuit.fresh()))
            }
            ComponentResult::AreJoined(from, to) => {
                if self.joined[from].is_empty() && self.joined[to].is_empty() {
                    self.join(circuit, from);
                }
                let lit = self.joined[from].get(to).or(self.joined[to].get(from));
                Number::boolean(*lit.expect("one of the two has its row"))
            }
            ComponentResult::Size(node) => {
                let mut reached = vec![Lit::TRUE, self.members[node]];
                while reached.len() <= cap.min(self.members.len()) {
                    let more = circuit.fresh();
                    circuit.clause([!more, reached[reached.len() - 1]]);
                    reached.push(more);
                }
                self.sizes[node] = reached[1..].to_vec();
                reached.push(Lit::FALSE);
                let exactly = reached.windows(2).map(|pair| circuit.all([pair[0], !pair[1]]));
                Number::Cases(Cases::new((0..).zip(exactly)))
            }
        }
    }

    /// Clauses carry it along the edges, and the propagator rules out what nothing leads to.
    fn join(&mut self, circuit: &mut Circuit, from: usize) {
        let row =
            Vec::from_iter((0..self.members.len()).map(|to| match self.joined[to].get(from) {
                Some(&known) => known,
                None if to == from => self.members[from],
                None => circuit.fresh(),
            }));
        for (to, &is_joined) in row.iter().enumerate().filter(|it| it.0 != from) {
            circuit.clause([!is_joined, self.members[from]]);
            circuit.clause([!is_joined, self.members[to]]);
            circuit.clause(self.edges[to].iter().map(|it| row[it.0]).chain([!is_joined]));
            self.edges[to]
                .iter()
                .for_each(|&(next, edge)| circuit.clause([!row[next], !edge, is_joined]));
            self.edges[to]
                .iter()
                .filter(|it| it.0 == from)
                .for_each(|it| circuit.clause([!it.1, is_joined]));
        }
        self.joined[from] = row;
    }

    /// A component that holds two nodes far apart is large. Only once all is asked is it known
    /// which of those literals there are.
    pub fn relate_sizes_to_distances(&self, circuit: &mut Circuit) {
        let is_asked = self.joined.iter().any(|it| !it.is_empty());
        for (from, sizes) in self.sizes.iter().enumerate().filter(|it| is_asked && it.1.len() > 1) {
            let (mut distances, mut order) = (vec![None; self.members.len()], vec![(from, 0)]);
            distances[from] = Some(0);
            let mut next = 0;
            while let Some(&(node, distance)) = order.get(next) {
                next += 1;
                for &(to, _) in &self.edges[node] {
                    if distances[to].is_none() {
                        distances[to] = Some(distance + 1);
                        order.push((to, distance + 1));
                    }
                }
                if let Some(&is_joined) =
                    self.joined[from].get(node).or(self.joined[node].get(from))
                {
                    circuit.clause([!is_joined, sizes[distance.min(sizes.len() - 1)]]);
                }
            }
        }
    }
}
