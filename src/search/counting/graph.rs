//! The moves that lie on cheapest solutions, once A* has found the cheapest way to each state.

use fixedbitset::FixedBitSet;
use foldhash::HashMap;
use num_bigint::BigUint;
use petgraph::graph::{DiGraph, NodeIndex};
use petgraph::visit::{Dfs, Reversed};

use crate::search::frontier::Frontier;
use crate::search::limits::{Limit, Status};
use crate::search::memory::Budget;
use crate::search::nodes::NodeId;
use crate::search::space::{Space, Successors};
use crate::search::verdict::Halt;
use crate::search::watch::Watch;

/// Steps spent on ways through loops of free moves, of which there can be astronomically many.
pub const MOST_LOOP_STEPS: u64 = 50_000_000;
/// A little over what a node or an edge takes, in the graph and beside it.
const ITEM_BYTES: usize = 64;

/// The start is the first node, and a node with no way on is a goal.
pub struct Graph {
    moves: DiGraph<NodeId, ()>,
    /// Goals first. Only free moves can make a component of several states.
    components: Vec<Vec<NodeIndex>>,
}

/// A state on the way from the start, and the states to which it is a cheapest way.
struct Branch {
    node: NodeId,
    children: Vec<NodeId>,
    tried: usize,
}

impl Graph {
    /// It goes depth first, so that what leads to no goal is never stored.
    pub fn of<S: Space>(
        space: &mut S,
        Frontier { nodes, index, .. }: &Frontier<0>,
        best: u64,
        budget: &mut Budget,
        watch: &mut Watch,
    ) -> Result<Graph, Halt<S::Fault>> {
        let mut graph = DiGraph::<NodeId, ()>::new();
        let mut places = HashMap::from_iter([(0, graph.add_node(0))]);
        budget.claim(nodes.len() as usize / 4)?;
        let [mut begun, mut finished] =
            [(); 2].map(|()| FixedBitSet::with_capacity(nodes.len() as usize));
        let (mut successors, mut goals) = (Successors::default(), Vec::new());
        let (mut branches, mut next) = (Vec::<Branch>::new(), Some(0));
        loop {
            if let Some(node) = next.take().filter(|&node| !begun.put(node as usize)) {
                watch.poll()?;
                let (state, cost) = (nodes.state(node), nodes.cost(node));
                successors.clear();
                if nodes.was_expanded(node) {
                    space.expand(state, 0, &mut successors)?;
                } else if cost == best && space.is_goal(state).map_err(Halt::Fault)? {
                    goals.push(*places.entry(node).or_insert_with(|| graph.add_node(node)));
                }
                let children = successors.records(nodes.width()).filter_map(|(step, _, child)| {
                    let is_tight = |child: &NodeId| nodes.cost(*child) == cost.saturating_add(step);
                    index.find(child, nodes).ok().filter(is_tight)
                });
                budget.reserve(&mut branches)?;
                branches.push(Branch { node, children: children.collect(), tried: 0 });
            }
            let Some(Branch { node, children, tried }) = branches.last_mut() else { break };
            if let Some(&child) = children.get(*tried) {
                (next, *tried) = (Some(child), *tried + 1);
                continue;
            }
            // A child that is unfinished closes a loop, and may yet lead to a goal.
            for &child in &*children {
                if places.contains_key(&child) || !finished[child as usize] {
                    budget.claim(2 * ITEM_BYTES)?;
                    let [from, to] = [*node, child]
                        .map(|it| *places.entry(it).or_insert_with(|| graph.add_node(it)));
                    graph.add_edge(from, to, ());
                }
            }
            finished.insert(*node as usize);
            branches.pop();
        }
        let mut towards_goal = Dfs::empty(&graph);
        towards_goal.stack = goals;
        while towards_goal.next(Reversed(&graph)).is_some() {}
        let useful = |place: NodeIndex, &node: &NodeId| {
            towards_goal.discovered[place.index()].then_some(node)
        };
        let moves = graph.filter_map(useful, |_, ()| Some(()));
        Ok(Graph { components: petgraph::algo::kosaraju_scc(&moves), moves })
    }

    pub fn nodes(&self) -> impl Iterator<Item = NodeId> {
        self.moves.node_weights().copied()
    }

    pub fn has_loops(&self) -> bool {
        self.components.iter().any(|it| it.len() > 1 || self.moves.contains_edge(it[0], it[0]))
    }

    /// The ways from the start to a goal that visit no node twice.
    pub fn count(&self, watch: &mut Watch) -> Result<BigUint, Status> {
        let (graph, len, mut loop_steps) = (&self.moves, self.moves.node_count(), 0);
        let (mut counts, mut component_of) = (vec![BigUint::ZERO; len], vec![usize::MAX; len]);
        let mut is_on_path = vec![false; len];
        for (number, component) in self.components.iter().enumerate() {
            component.iter().for_each(|place| component_of[place.index()] = number);
            for &entry in component {
                let mut count = BigUint::from(graph.neighbors(entry).next().is_none());
                let mut path = vec![(entry, graph.neighbors(entry))];
                is_on_path[entry.index()] = true;
                while let Some((place, ways)) = path.last_mut() {
                    let Some(to) = ways.next() else {
                        is_on_path[place.index()] = false;
                        path.pop();
                        continue;
                    };
                    if is_on_path[to.index()] {
                        continue;
                    }
                    loop_steps += u64::from(component.len() > 1);
                    if loop_steps > MOST_LOOP_STEPS {
                        return Err(Status::Limit(Limit::FreeLoops));
                    }
                    watch.poll()?;
                    if component_of[to.index()] == number {
                        is_on_path[to.index()] = true;
                        path.push((to, graph.neighbors(to)));
                    } else {
                        count += &counts[to.index()];
                    }
                }
                counts[entry.index()] = count;
            }
        }
        Ok(counts.into_iter().next().unwrap_or_default())
    }
}
