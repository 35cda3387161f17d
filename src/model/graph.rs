//! Shortest walks between numbered nodes.

use std::array::from_fn;
use std::sync::Arc;

use foldhash::HashMap;
use smallvec::SmallVec;

use crate::search::dijkstra;

/// The distance to a node that cannot be reached.
pub const UNREACHED: i64 = -1;

#[derive(Debug, PartialEq, Eq, Hash)]
pub struct Graph {
    /// The node that each edge leads to, and where the edges of each node begin.
    targets: Vec<u32>,
    firsts: Vec<u32>,
    /// Empty if every edge has the weight 1.
    weights: Vec<i64>,
    /// For each node in turn, the set of its edges' targets. Empty if the graph is large.
    neighbours: Vec<u64>,
}

impl Graph {
    /// From each edge's source, target and weight. Those of one source keep their order.
    pub fn new(nodes: usize, mut edges: Vec<(u32, u32, i64)>) -> Graph {
        edges.sort_by_key(|edge| edge.0);
        let mut firsts = vec![0; nodes + 1];
        edges.iter().for_each(|edge| firsts[edge.0 as usize + 1] += 1);
        (0..nodes).for_each(|node| firsts[node + 1] += firsts[node]);
        let is_weighted = edges.iter().any(|edge| edge.2 != 1);
        let weights = edges.iter().filter(|_| is_weighted).map(|edge| edge.2).collect();
        let words = Some(nodes.div_ceil(64)).filter(|&it| it <= 4).unwrap_or(0);
        let mut neighbours = vec![0; nodes * words];
        for &(from, to, _) in edges.iter().filter(|_| words > 0) {
            neighbours[from as usize * words + to as usize / 64] |= 1 << (to % 64);
        }
        Graph { targets: edges.iter().map(|edge| edge.1).collect(), firsts, weights, neighbours }
    }

    pub fn node_count(&self) -> usize {
        self.firsts.len() - 1
    }

    fn edges_from(&self, node: usize) -> std::ops::Range<usize> {
        self.firsts[node] as usize..self.firsts[node + 1] as usize
    }

    /// The nodes that its edges lead to.
    pub fn neighbours(&self, node: usize) -> impl Iterator<Item = usize> {
        self.targets[self.edges_from(node)].iter().map(|&it| it as usize)
    }

    /// The same nodes, with every edge turned round.
    pub fn reversed(&self) -> Graph {
        let weight = |edge: usize| self.weights.get(edge).copied().unwrap_or(1);
        let edges = (0..self.node_count()).flat_map(|from| {
            self.edges_from(from).map(move |edge| (self.targets[edge], from as u32, weight(edge)))
        });
        Graph::new(self.node_count(), edges.collect())
    }

    /// A set with every node in it, one bit each.
    pub fn everywhere(&self) -> Vec<u64> {
        vec![u64::MAX; self.node_count().div_ceil(64)]
    }

    /// Takes out of `open` each node that can be reached over its nodes.
    pub fn flood(&self, from: usize, open: &mut [u64]) {
        let is_open = from < self.node_count() && open[from / 64] >> (from % 64) & 1 == 1;
        match self.neighbours.len() / self.node_count().max(1) {
            _ if !is_open => {}
            1 => self.flood_words::<1>(from, open),
            2 => self.flood_words::<2>(from, open),
            3 => self.flood_words::<3>(from, open),
            4 => self.flood_words::<4>(from, open),
            _ => self.spread(from, open, |_, _, _| true),
        }
    }

    fn flood_words<const W: usize>(&self, from: usize, set: &mut [u64]) {
        let neighbours = self.neighbours.as_chunks::<W>().0;
        let mut waiting: [u64; W] = from_fn(|word| u64::from(word == from / 64) << (from % 64));
        let mut open: [u64; W] = from_fn(|word| set[word] ^ waiting[word]);
        while waiting != [0; W] {
            for word in 0..W {
                while waiting[word] != 0 {
                    let next = neighbours[64 * word + waiting[word].trailing_zeros() as usize];
                    waiting[word] &= waiting[word] - 1;
                    waiting = from_fn(|at| waiting[at] | next[at] & open[at]);
                    open = from_fn(|at| open[at] & !next[at]);
                }
            }
        }
        set[..W].copy_from_slice(&open);
    }

    /// The same, fewest edges first. `visit`
    /// is told the node, the one before it and the number of edges, and says whether to go on.
    #[inline]
    pub fn spread(
        &self,
        from: usize,
        open: &mut [u64],
        mut visit: impl FnMut(usize, usize, i64) -> bool,
    ) {
        let mut enter = |node: usize| {
            let (word, bit) = (&mut open[node / 64], 1 << (node % 64));
            std::mem::replace(word, *word & !bit) & bit != 0
        };
        if from >= self.node_count() || !enter(from) || !visit(from, from, 0) {
            return;
        }
        let (mut queue, mut next) =
            (SmallVec::<[(u32, u32); 128]>::from_slice(&[(from as u32, 0)]), 0);
        while let Some(&(at, distance)) = queue.get(next) {
            next += 1;
            let targets = &self.targets[self.edges_from(at as usize)];
            for &to in targets.iter().filter(|&&to| enter(to as usize)) {
                if !visit(to as usize, at as usize, i64::from(distance) + 1) {
                    return;
                }
                queue.push((to, distance + 1));
            }
        }
    }

    /// Like [`Self::spread`] over all nodes, but by weight. Its order settles which of several
    /// shortest walks `route` gives, which saved solutions depend on.
    fn nearest_first(&self, from: usize, mut visit: impl FnMut(usize, usize, i64) -> bool) {
        if self.weights.is_empty() || from >= self.node_count() {
            return self.spread(from, &mut self.everywhere(), visit);
        }
        let edge = |edge: usize| (self.targets[edge] as usize, self.weights[edge] as u64);
        let edges = |node| self.edges_from(node).map(edge);
        let visit = |node, before, distance| visit(node, before, distance as i64);
        dijkstra::nearest_first(self.node_count(), from, edges, visit)
            .expect("there is room for a few words for each node of a graph that is in memory");
    }

    /// From one node to each.
    pub fn distances(&self, from: usize) -> Vec<i64> {
        let mut distances = vec![UNREACHED; self.node_count()];
        self.nearest_first(from, |to, _, distance| {
            distances[to] = distance;
            true
        });
        distances
    }

    /// The nodes of a shortest walk, with both its ends.
    pub fn route(&self, from: usize, to: usize) -> Option<Vec<usize>> {
        let mut before = vec![None; self.node_count()];
        self.nearest_first(from, |node, earlier, _| {
            before[node] = Some(earlier);
            node != to
        });
        let (mut nodes, mut at) = (vec![to], to);
        while at != from {
            at = before[at]?;
            nodes.push(at);
        }
        nodes.reverse();
        Some(nodes)
    }
}

/// The distances that have been found in one graph: from some nodes to all, and from all to some.
#[derive(Clone, Default)]
pub struct Distances {
    rows: [HashMap<usize, Arc<[i64]>>; 2],
    /// How often a node was a start, and an end, of a distance that was not known.
    misses: [HashMap<usize, u32>; 2],
    reversed: Option<Arc<Graph>>,
}

impl Distances {
    /// The distance, and whether it took a search. That goes out from the end that is asked
    /// about more, so a loop over either end takes few.
    pub fn between(&mut self, graph: &Graph, from: usize, to: usize) -> (i64, bool) {
        const MOST_ENTRIES: usize = 1 << 23;
        let ends = [from, to];
        if let Some(known) =
            (0..2).find_map(|side| Some(self.rows[side].get(&ends[side])?[ends[1 - side]]))
        {
            return (known, false);
        }
        let misses = [0, 1].map(|side| {
            *self.misses[side].entry(ends[side]).and_modify(|it| *it += 1).or_insert(1)
        });
        let side = usize::from(misses[1] > misses[0]);
        let row = match side {
            0 => graph.distances(from),
            _ => self.reversed.get_or_insert_with(|| Arc::new(graph.reversed())).distances(to),
        };
        if self.rows[side].len() * row.len() > MOST_ENTRIES {
            self.rows[side].clear();
        }
        let distance = row[ends[1 - side]];
        self.rows[side].insert(ends[side], row.into());
        (distance, true)
    }
}
