//! Which moves make which others possible, if nothing is ever undone. Counts of moves may balance,
//! and yet be no solution: a round trip balances wherever it is, be it far from the walker's way.

use super::branch_and_cut::Cut;
use super::conditions::Conditions;
use petgraph::Direction::{Incoming, Outgoing};
use petgraph::algo::maximum_flow::dinics;
use petgraph::graph::{DiGraph, NodeIndex};
use petgraph::visit::EdgeRef;

/// The capacity for one whole move.
const ONE: u32 = 1 << 16;
/// A cut must be broken by this much.
const LEAST_BREACH: f64 = 0.02;

/// For each condition, after how many rounds of these columns it is met, if ever.
fn rounds(
    conditions: &Conditions,
    are_met: &[bool],
    mut columns: Vec<usize>,
    work: &mut u64,
) -> Vec<u32> {
    let mut rounds = Vec::from_iter(are_met.iter().map(|&it| if it { 0 } else { u32::MAX }));
    for round in 1.. {
        let before = columns.len();
        columns.retain(|&column| {
            let is_possible = conditions.needs[column].iter().all(|&it| rounds[it] < round);
            if is_possible {
                conditions.makes[column].iter().for_each(|&it| rounds[it] = rounds[it].min(round));
            }
            !is_possible
        });
        *work += 10 * before as u64;
        if columns.len() == before {
            break;
        }
    }
    rounds
}

/// Whether these columns might lead to the goal from a state in which those conditions `are_met`.
pub fn may_reach_goal(
    conditions: &Conditions,
    are_met: &[bool],
    columns: Vec<usize>,
    work: &mut u64,
) -> bool {
    let rounds = rounds(conditions, are_met, columns, work);
    conditions.goal.iter().all(|&it| rounds[it] < u32::MAX)
}

/// The columns that can be reached from the start, in order.
pub fn ever_possible(conditions: &Conditions) -> Vec<usize> {
    let mut columns = Vec::from_iter(0..conditions.needs.len());
    let rounds = rounds(conditions, &conditions.at_start, columns.clone(), &mut 0);
    columns.retain(|&column| conditions.needs[column].iter().all(|&it| rounds[it] < u32::MAX));
    columns
}

/// A node for each condition, for the start, and for each column in use. A column is fed by the condition
/// that it gets last, with as much as its amount, and feeds those that it makes.
struct Network {
    graph: DiGraph<(), u32>,
    start: NodeIndex,
    columns: Vec<Option<NodeIndex>>,
}

impl Network {
    fn new(conditions: &Conditions, amounts: &[f64], work: &mut u64) -> Network {
        let capacity = |column: usize| (amounts[column].min(1.0) * f64::from(ONE)).round() as u32;
        let used = Vec::from_iter((0..amounts.len()).filter(|&it| capacity(it) > 0));
        let rounds = rounds(conditions, &conditions.at_start, used.clone(), work);
        let (mut graph, mut columns) = (DiGraph::new(), vec![None; amounts.len()]);
        rounds.iter().for_each(|_| _ = graph.add_node(()));
        let start = graph.add_node(());
        for column in used {
            let unmet = conditions.needs[column].iter().filter(|&&it| rounds[it] > 0);
            let last = unmet.max_by_key(|&&it| rounds[it]);
            let own = *columns[column].insert(graph.add_node(()));
            graph.add_edge(last.map_or(start, |&it| NodeIndex::new(it)), own, capacity(column));
            for &made in conditions.makes[column].iter().filter(|&&it| rounds[it] > 0) {
                graph.add_edge(own, NodeIndex::new(made), 2 * ONE);
            }
        }
        Network { graph, start, columns }
    }

    /// If less than is `wanted` can flow to the `end`: by node, whether it is on that side of a least cut.
    fn cut_off(&self, end: NodeIndex, wanted: f64, work: &mut u64) -> Option<Vec<bool>> {
        let (graph, (total, flows)) = (&self.graph, dinics(&self.graph, self.start, end));
        *work += 250 * graph.edge_count() as u64;
        if f64::from(total) / f64::from(ONE) > wanted - LEAST_BREACH {
            return None;
        }
        let (mut is_inside, mut waiting) = (vec![false; graph.node_count()], vec![end]);
        while let Some(node) = waiting.pop() {
            if !std::mem::replace(&mut is_inside[node.index()], true) {
                let (incoming, outgoing) =
                    (graph.edges_directed(node, Incoming), graph.edges_directed(node, Outgoing));
                waiting.extend(
                    incoming
                        .filter(|it| flows[it.id().index()] < *it.weight())
                        .map(|it| it.source()),
                );
                waiting
                    .extend(outgoing.filter(|it| flows[it.id().index()] > 0).map(|it| it.target()));
            }
        }
        Some(is_inside)
    }
}

/// Take some conditions, of which the start meets none. The move that first makes one true needs none of
/// them. If the goal needs one, such moves are a *landmark*: every solution has one. Otherwise there must be
/// one if any of some [alternatives](Conditions::alternatives) is made that needs one.
pub fn cuts(conditions: &Conditions, amounts: &[f64], work: &mut u64) -> Vec<Cut> {
    let (mut network, mut cuts) = (Network::new(conditions, amounts, work), Vec::new());
    let mut add = |is_inside: Vec<bool>, alternatives: &[usize], demand: f64, work: &mut u64| {
        let has_any = |all: &[usize]| all.iter().any(|&it| is_inside[it]);
        let supply = |column: usize| match has_any(&conditions.needs[column]) {
            true => alternatives.binary_search(&column).ok().map(|_| -1.0),
            false => (has_any(&conditions.makes[column])
                && alternatives.binary_search(&column).is_err())
            .then_some(1.0),
        };
        let row = Vec::from_iter((0..amounts.len()).filter_map(|it| Some((it, supply(it)?))));
        *work += 40 * amounts.len() as u64;
        let supplied: f64 = row.iter().map(|&(column, it)| it * amounts[column]).sum();
        cuts.extend(
            Some((row, demand)).filter(|it| supplied < demand - LEAST_BREACH && !cuts.contains(it)),
        );
    };
    for &wanted in conditions.goal.iter().filter(|&&it| !conditions.at_start[it]) {
        if let Some(is_inside) = network.cut_off(NodeIndex::new(wanted), 1.0, work) {
            add(is_inside, &[], 1.0, work);
        }
    }
    for alternatives in &conditions.alternatives {
        let amount: f64 = alternatives.iter().map(|&it| amounts[it]).sum();
        if amount > LEAST_BREACH {
            let end = network.graph.add_node(());
            alternatives
                .iter()
                .filter_map(|&it| network.columns[it])
                .for_each(|it| _ = network.graph.add_edge(it, end, 2 * ONE));
            if let Some(is_inside) = network.cut_off(end, amount.min(1.0), work) {
                add(is_inside, alternatives, 0.0, work);
            }
            network.graph.remove_node(end);
        }
    }
    cuts
}
