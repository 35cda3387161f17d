//! Counts and lists the cheapest solutions, once A* has found the cheapest way to each state.
//!
//! A solution is a sequence of moves that ends at its first goal and visits no state twice.

use foldhash::HashMap;
use num_bigint::BigUint;
use petgraph::graph::{DiGraph, EdgeIndex, NodeIndex};
use petgraph::visit::{Dfs, Reversed};

use super::index::Index;
use super::limits::{Limit, Status};
use super::memory::Budget;
use super::nodes::{NodeId, Nodes};
use super::space::{Path, Space, Successors};
use super::verdict::{Halt, Solutions};

/// Steps spent on ways through loops of free moves, of which there can be astronomically many.
const MOST_LOOP_STEPS: u64 = 50_000_000;
/// A little over what a node or an edge takes, in the graph and beside it.
const ITEM_BYTES: usize = 64;

type KeepGoing<'a> = &'a mut dyn FnMut() -> Result<(), Status>;

/// The moves that lie on cheapest solutions. An edge says how many earlier moves have the same
/// effect at the same cost. The start is the first node, and a node with no way on is a goal.
pub struct Graph(DiGraph<NodeId, u32>);

impl Graph {
    pub fn of<S: Space, const W: usize>(
        space: &mut S,
        nodes: &Nodes<W>,
        index: &Index,
        best: u64,
        budget: &mut Budget,
        keep_going: KeepGoing,
    ) -> Result<Graph, Halt<S::Fault>> {
        let mut graph = DiGraph::<NodeId, u32>::new();
        let mut places = HashMap::from_iter([(0, graph.add_node(0))]);
        let (mut successors, mut goals, mut repeats) =
            (Successors::default(), Vec::new(), HashMap::default());
        let mut next = 0;
        while let Some(&node) = graph.node_weight(NodeIndex::new(next)) {
            let from = NodeIndex::new(next);
            next += 1;
            keep_going()?;
            if !nodes.was_expanded(node) {
                if nodes.cost(node) == best
                    && space.is_goal(nodes.state(node)).map_err(Halt::Fault)?
                {
                    goals.push(from);
                }
                continue;
            }
            space.expand(nodes.state(node), 0, &mut successors)?;
            repeats.clear();
            for (cost, _, state) in successors.records(nodes.width()) {
                let is_tight =
                    |child: &NodeId| nodes.cost(*child) == nodes.cost(node).saturating_add(cost);
                if let Some(child) = index.find(state, nodes).ok().filter(is_tight) {
                    budget.claim(2 * ITEM_BYTES)?;
                    let to = *places.entry(child).or_insert_with(|| graph.add_node(child));
                    graph.add_edge(
                        from,
                        to,
                        *repeats.entry(child).and_modify(|count| *count += 1).or_insert(0),
                    );
                }
            }
        }
        let mut towards_goal = Dfs::empty(&graph);
        towards_goal.stack = goals;
        while towards_goal.next(Reversed(&graph)).is_some() {}
        let useful = |place: NodeIndex, &node: &NodeId| {
            towards_goal.discovered[place.index()].then_some(node)
        };
        Ok(Graph(reversed_edge_order(&graph.filter_map(useful, |_, &repeat| Some(repeat)))))
    }

    pub fn solutions<const W: usize>(
        &self,
        nodes: &Nodes<W>,
        listed: usize,
        keep_going: KeepGoing,
    ) -> Result<Solutions, Status> {
        let graph = &self.0;
        let is_goal = |place| graph.neighbors(place).next().is_none();
        let mut loop_steps = 0;
        let mut step = |is_in_loop: bool| {
            loop_steps += u64::from(is_in_loop);
            if loop_steps > MOST_LOOP_STEPS {
                Err(Status::Limit(Limit::FreeLoops))
            } else {
                keep_going()
            }
        };

        // Components come goal first. Only free moves can make one of several states.
        let (mut counts, mut component_of) =
            (vec![BigUint::ZERO; graph.node_count()], vec![usize::MAX; graph.node_count()]);
        let mut walker = Walker { graph, is_on_path: vec![false; graph.node_count()] };
        for (number, component) in petgraph::algo::kosaraju_scc(graph).iter().enumerate() {
            component.iter().for_each(|place| component_of[place.index()] = number);
            for &entry in component {
                let mut count = BigUint::from(is_goal(entry));
                walker.walk(entry, &mut |_, to| {
                    let stays = component_of[to.index()] == number;
                    if !stays {
                        count += &counts[to.index()];
                    }
                    step(component.len() > 1).and(Ok(Some(stays)))
                })?;
                counts[entry.index()] = count;
            }
        }

        let (start, mut paths) = (NodeIndex::new(0), Vec::new());
        let path_along = |edges: &[EdgeIndex]| {
            let mut path = Path::default();
            path.is_one_of_many = true;
            path.push(nodes.state(0), 0);
            for &edge in edges {
                let node = graph[graph.raw_edges()[edge.index()].target()];
                path.push_repeat(nodes.state(node), nodes.cost(node), graph[edge]);
            }
            path
        };
        paths.extend((listed > 0 && is_goal(start)).then(|| path_along(&[])));
        walker.walk(start, &mut |edges, to| {
            if paths.len() >= listed {
                return Ok(None);
            }
            paths.extend(is_goal(to).then(|| path_along(edges)));
            step(false).and(Ok(Some(true)))
        })?;
        Ok(Solutions { count: counts.swap_remove(0), listed: paths })
    }
}

/// petgraph gives a node's edges newest first, and solutions should follow the order of the file.
fn reversed_edge_order(graph: &DiGraph<NodeId, u32>) -> DiGraph<NodeId, u32> {
    let mut reordered = graph.filter_map(|_, &node| Some(node), |_, _| None);
    reordered.extend_with_edges(
        graph.raw_edges().iter().rev().map(|edge| (edge.source(), edge.target(), edge.weight)),
    );
    reordered
}

/// Told the edges of a path and its end. It says whether to go on from there, or `None` to stop.
type Visit<'a> = &'a mut dyn FnMut(&[EdgeIndex], NodeIndex) -> Result<Option<bool>, Status>;

struct Walker<'a> {
    graph: &'a DiGraph<NodeId, u32>,
    is_on_path: Vec<bool>,
}

impl Walker<'_> {
    /// Goes along every path from `start` that visits no state twice.
    fn walk(&mut self, start: NodeIndex, visit: Visit) -> Result<(), Status> {
        let (mut stack, mut edges) =
            (vec![(start, self.graph.neighbors(start).detach())], Vec::new());
        self.is_on_path[start.index()] = true;
        while let Some((place, ways)) = stack.last_mut() {
            let Some((edge, to)) = ways.next(self.graph) else {
                self.is_on_path[place.index()] = false;
                stack.pop();
                edges.pop();
                continue;
            };
            if self.is_on_path[to.index()] {
                continue;
            }
            edges.push(edge);
            match visit(&edges, to)? {
                Some(true) => {
                    self.is_on_path[to.index()] = true;
                    stack.push((to, self.graph.neighbors(to).detach()));
                }
                Some(false) => drop(edges.pop()),
                None => break,
            }
        }
        Ok(())
    }
}
