//! An automaton that reads one number after another, unrolled into a layered decision diagram.

use std::hash::Hash;

use indexmap::IndexSet;

use super::circuit::{Circuit, Lit};

/// From a node of one layer to one of the next, on reading one of the input's cases.
struct Edge {
    from: usize,
    case: usize,
    to: usize,
}

/// It has only the edges that lie on a way from the start to an accepting state.
pub struct Diagram<'a> {
    inputs: &'a [Vec<(i64, Lit)>],
    layers: Vec<Vec<Edge>>,
    /// The most nodes in a layer.
    width: usize,
}

impl<'a> Diagram<'a> {
    /// `step` takes a position, a state and a value. `None` if it would have more than `most_edges`.
    pub fn new<S: Hash + Eq + Copy>(
        inputs: &'a [Vec<(i64, Lit)>],
        start: S,
        step: impl Fn(usize, S, i64) -> Option<S>,
        accepts: impl Fn(S) -> bool,
        mut most_edges: usize,
    ) -> Option<Self> {
        let mut states = IndexSet::<S, foldhash::fast::RandomState>::from_iter([start]);
        let (mut layers, mut width) = (Vec::new(), 1);
        for (position, cases) in inputs.iter().enumerate() {
            let mut edges = Vec::new();
            for (from, state) in std::mem::take(&mut states).into_iter().enumerate() {
                for (case, &(value, _)) in cases.iter().enumerate() {
                    let to = step(position, state, value).map(|next| states.insert_full(next).0);
                    edges.extend(to.map(|to| Edge { from, case, to }));
                }
                if edges.len() > most_edges {
                    return None;
                }
            }
            (most_edges, width) = (most_edges - edges.len(), width.max(states.len()));
            layers.push(edges);
        }
        let mut is_alive: Vec<_> = states.into_iter().map(accepts).collect();
        for edges in layers.iter_mut().rev() {
            edges.retain(|edge| is_alive[edge.to]);
            is_alive = vec![false; width];
            edges.iter().for_each(|edge| is_alive[edge.from] = true);
        }
        Some(Diagram { inputs, layers, width })
    }

    /// Whether it accepts. There must be an input.
    pub fn literal(&self, circuit: &mut Circuit) -> Lit {
        let mut nodes = vec![Lit::TRUE];
        for (edges, cases) in self.layers.iter().zip(self.inputs) {
            let mut entering = vec![Vec::new(); self.width];
            for edge in edges {
                entering[edge.to].push(circuit.all([nodes[edge.from], cases[edge.case].1]));
            }
            nodes = entering.into_iter().map(|edges| circuit.any(edges)).collect();
        }
        circuit.any(nodes)
    }

    /// Requires it to accept wherever `guard` holds. Propagation then rules out every value that
    /// no accepted input has.
    pub fn require(&self, circuit: &mut Circuit, guard: Lit) {
        let mut nodes = vec![guard];
        for (edges, cases) in self.layers.iter().zip(self.inputs) {
            let mut entering = vec![Vec::new(); self.width];
            let mut supports = vec![Vec::new(); cases.len()];
            for leaving in edges.chunk_by(|a, b| a.from == b.from) {
                let node = nodes[leaving[0].from];
                let mut taken = vec![!node];
                for edge in leaving {
                    let input = cases[edge.case].1;
                    let is_taken =
                        if leaving.len() == 1 { node } else { circuit.all([node, input]) };
                    if leaving.len() == 1 {
                        circuit.clause([!node, input]);
                    }
                    [&mut taken, &mut entering[edge.to], &mut supports[edge.case]]
                        .into_iter()
                        .for_each(|list| list.push(is_taken));
                }
                if leaving.len() > 1 {
                    circuit.clause(taken);
                }
            }
            for (support, &(_, input)) in supports.into_iter().zip(cases) {
                circuit.clause(support.into_iter().chain([!guard, !input]));
            }
            nodes = entering.into_iter().map(|edges| circuit.any(edges)).collect();
        }
    }
}
