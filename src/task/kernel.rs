//! Work that is better done by a routine written in Rust than by generated loops.

use std::hash::{Hash, Hasher};
use std::sync::Arc;

use smallvec::SmallVec;

use super::operations::Bounds;
use crate::model::terrain::Terrain;
use crate::reactions::bitboard::ones;
use crate::search::matching::{self, LARGEST_COST};
use crate::search::space::MAX_COST;

/// A heuristic's own routine.
pub trait Estimate: Send + Sync {
    /// At most `MAX_COST`, or `DEAD_END`.
    fn of(&self, codes: &[i64]) -> u64;
}

/// It equals only itself.
pub struct SharedEstimate(pub Arc<dyn Estimate>);

impl PartialEq for SharedEstimate {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl Eq for SharedEstimate {}

impl Hash for SharedEstimate {
    fn hash<H: Hasher>(&self, _: &mut H) {}
}

/// A set travels as words with a bit for each member, and a cell as its number.
#[derive(PartialEq, Eq, Hash)]
pub enum Kernel {
    /// From a cell and the open ones, to the first cell reached and all that are.
    Flood(Arc<Terrain>),
    /// From two cells, and the open ones unless all are, to the steps between the two, or -1.
    Distance(Arc<Terrain>),
    /// From the set of rows that take part, and the costs unless they are known, to whether there is
    /// no matching, and its total.
    Matching { rows: usize, cols: usize, costs: Option<Vec<i64>> },
    /// From the codes of some slots, to an estimate.
    Estimate(SharedEstimate),
    /// From whether each item is there and its value, in turn, to whether no two are equal.
    /// This and the next two are only ever written as clauses, and never run.
    Distinct,
    /// From booleans, to whether the runs of true ones have these lengths.
    Runs(Vec<usize>),
    /// From whether each node and each edge is there, to every [`ComponentResult`].
    Components(Arc<Components>),
}

/// The nodes and the edges that an undirected graph may have.
#[derive(PartialEq, Eq, Hash)]
pub struct Components {
    pub node_count: usize,
    pub edges: Vec<[u32; 2]>,
}

#[derive(Clone, Copy)]
pub enum ComponentResult {
    /// Whether there is at most one component.
    IsConnected,
    /// The nodes in a node's component, which are none if it is not there.
    Size(usize),
    AreJoined(usize, usize),
}

/// The numbers of the results.
impl Components {
    pub const IS_CONNECTED: usize = 0;

    pub fn size(&self, node: usize) -> usize {
        1 + node
    }

    pub fn are_joined(&self, from: usize, to: usize) -> usize {
        1 + self.node_count * (1 + from) + to
    }

    pub fn result(&self, number: usize) -> ComponentResult {
        match number.checked_sub(1).map(|it| (it / self.node_count, it % self.node_count)) {
            None => ComponentResult::IsConnected,
            Some((0, node)) => ComponentResult::Size(node),
            Some((after, to)) => ComponentResult::AreJoined(after - 1, to),
        }
    }
}

impl Kernel {
    pub fn result_count(&self) -> usize {
        match self {
            Kernel::Flood(terrain) => 1 + terrain.cells.len().div_ceil(64),
            Kernel::Distance(_) | Kernel::Distinct | Kernel::Runs(_) => 1,
            Kernel::Components(graph) => graph.are_joined(graph.node_count, 0),
            Kernel::Estimate(_) => 1,
            Kernel::Matching { .. } => 2,
        }
    }

    pub fn bounds(&self, result: usize) -> Bounds {
        match (self, result) {
            (Kernel::Flood(terrain), 0) => Bounds::below(terrain.cells.len() as u64),
            (Kernel::Flood(_), _) => Bounds::ANY,
            (Kernel::Estimate(_), _) => Bounds { low: -1, high: MAX_COST as i64 },
            (Kernel::Distance(terrain), _) => Bounds { low: -1, high: terrain.cells.len() as i64 },
            (Kernel::Components(graph), _)
                if let ComponentResult::Size(_) = graph.result(result) =>
            {
                Bounds::below(graph.node_count as u64 + 1)
            }
            (Kernel::Matching { .. }, 0)
            | (Kernel::Distinct | Kernel::Runs(_) | Kernel::Components(_), _) => Bounds::BOOLEAN,
            (&Kernel::Matching { rows, .. }, _) => {
                Bounds { low: -LARGEST_COST * rows as i64, high: LARGEST_COST * rows as i64 }
            }
        }
    }

    pub fn run(&self, arguments: &[i64], results: &mut [i64]) {
        let set = |from: usize| {
            SmallVec::<[u64; 8]>::from_slice(bytemuck::cast_slice(&arguments[from..]))
        };
        match self {
            Kernel::Flood(terrain) => {
                let (first, region) = results.split_at_mut(1);
                let (open, region) = (&arguments[1..], bytemuck::cast_slice_mut::<_, u64>(region));
                region.iter_mut().zip(open).for_each(|(word, &open)| *word = open as u64);
                terrain.graph.flood(arguments[0] as usize, region);
                region.iter_mut().zip(open).for_each(|(word, &open)| *word ^= open as u64);
                let lowest = |at: usize| 64 * at as i64 + i64::from(region[at].trailing_zeros());
                first[0] = region.iter().position(|&word| word != 0).map_or(0, lowest);
            }
            Kernel::Distance(terrain) => {
                let mut open =
                    if arguments.len() > 2 { set(2) } else { terrain.graph.everywhere().into() };
                results[0] = -1;
                terrain.graph.spread(arguments[0] as usize, &mut open, |number, _, distance| {
                    if number as i64 == arguments[1] {
                        results[0] = distance;
                    }
                    results[0] < 0
                });
            }
            Kernel::Distinct | Kernel::Runs(_) | Kernel::Components(_) => {
                unreachable!("no back end is given a constraint")
            }
            Kernel::Estimate(estimate) => results[0] = estimate.0.of(arguments) as i64,
            Kernel::Matching { rows, cols, costs } => {
                let (present, given) = arguments.split_at(rows.div_ceil(64));
                let (costs, mut taking_part) =
                    (costs.as_deref().unwrap_or(given), SmallVec::<[_; 32]>::new());
                for (number, &word) in present.iter().enumerate() {
                    let members = ones(word as u64).map(|bit| 64 * number + bit);
                    taking_part.extend(members.map(|row| &costs[row * cols..][..*cols]));
                }
                let total = matching::least_total(&taking_part);
                results.copy_from_slice(&[total.is_none().into(), total.unwrap_or(0)]);
            }
        }
    }
}
