//! Searches a subtree on coordinates alone. A move is then a few reads of small tables. The large
//! table is read for the successors of several states at once, so that the waits overlap.

use std::sync::Arc;

use super::Cosets;
use super::lookup::Lookup;
use crate::analysis::move_pruning::Automaton;
use crate::search::pages::prefetch;
use crate::search::space::{DepthFirst, Path, Searched, SubtreeSearch};
use crate::task::layout::Layout;

const DEEPEST: u64 = 500;
/// The states that are expanded together.
const AT_ONCE: usize = 32;

pub(super) struct CosetSearch {
    pub cosets: Arc<Cosets>,
    /// Its state is the last slot of the `layout`.
    pub automaton: Arc<Automaton>,
    pub layout: Layout,
    /// Slots, each with the code that it must have.
    pub goal: Vec<(usize, u64)>,
}

/// A state that no look-up so far has cut off.
#[derive(Clone, Copy, Default)]
struct Node {
    /// Its number among the states of the depth before.
    parent: u16,
    by: u8,
    /// Whether some look-up of this stage has left it a move to spare.
    has_slack: bool,
    history: u16,
    /// Where the look-up under way reads. The row then gives way to the index.
    columns: [u16; 2],
    row: usize,
}

/// Some states at one depth, in the order of their moves.
#[derive(Default)]
struct Depth {
    nodes: Vec<Node>,
    /// For each of them, the coordinates of every look-up.
    values: Vec<u16>,
}

struct Walk<'a, 'l> {
    search: &'a CosetSearch,
    /// The coordinates in a state.
    width: usize,
    root: Vec<u64>,
    /// The root's is the first.
    depths: Vec<Depth>,
    look: &'l mut dyn FnMut(u64, u64) -> u64,
    allowance: u64,
    searched: Searched,
}

impl SubtreeSearch for CosetSearch {
    fn search(&self, DepthFirst { state, left, look, .. }: DepthFirst) -> Option<Searched> {
        let (lookups, cost) = (self.cosets.lookups(), self.cosets.cost);
        let (root, moves) =
            (self.layout.codes(state), Some(left / cost).filter(|&it| it <= DEEPEST)?);
        let values = lookups.map(|it| it.values(&root)).collect::<Option<Vec<_>>>()?.concat();
        let (width, first) =
            (values.len(), Node { history: *root.last()? as u16, ..Node::default() });
        let mut depths = vec![Depth { nodes: vec![first], values }];
        depths.resize_with(moves as usize + 1, Depth::default);
        let searched = Searched {
            expanded: 0,
            generated: 0,
            least_excess: u64::MAX,
            met_dead_end: false,
            path: None,
        };
        let mut walk = Walk { search: self, width, root, depths, look, allowance: 0, searched };
        walk.enter(0);
        let least_excess = match walk.searched.least_excess {
            u64::MAX => u64::MAX,
            moves => moves * cost - left % cost,
        };
        Some(Searched { least_excess, ..walk.searched })
    }
}

impl Walk<'_, '_> {
    /// Searches below the states at a depth, and says whether to go on.
    fn enter(&mut self, depth: usize) -> bool {
        let count = self.depths[depth].nodes.len();
        // A solution that leaves moves over would have been found under a lower bound.
        if depth + 1 == self.depths.len() {
            self.searched.least_excess = 1;
            self.searched.path = (0..count).find_map(|number| self.solution(number));
            return self.searched.path.is_none();
        }
        let mut first = 0;
        while first < count {
            if self.allowance == 0 {
                self.allowance = (self.look)(self.searched.expanded, self.searched.generated);
            }
            let taken = (count - first).min(AT_ONCE).min(self.allowance as usize);
            if taken == 0 {
                return false;
            }
            self.allowance -= taken as u64;
            self.expand(depth, first..first + taken);
            if !self.depths[depth + 1].nodes.is_empty() && !self.enter(depth + 1) {
                return false;
            }
            first += taken;
        }
        true
    }

    /// Fills the next depth with those successors of some states that may lead to a goal in time.
    fn expand(&mut self, depth: usize, parents: std::ops::Range<usize>) {
        let (CosetSearch { cosets, automaton, .. }, width) = (self.search, self.width);
        let left = self.depths.len() - depth - 2;
        let [own, next, ..] = &mut self.depths[depth..] else { return };
        next.nodes.clear();
        self.searched.expanded += parents.len() as u64;
        for parent in parents {
            let allowed = &automaton.next[usize::from(own.nodes[parent].history)];
            let child =
                |&(by, history)| Node { parent: parent as u16, by, history, ..Node::default() };
            next.nodes.extend(allowed.iter().map(child));
        }
        self.searched.generated += next.nodes.len() as u64;

        let mut values = &own.values[..];
        for stage in &cosets.stages {
            for lookup in &stage.lookups {
                if let Some(nearest) = cut_off(lookup, (values, width), &mut next.nodes, left) {
                    self.searched.least_excess =
                        self.searched.least_excess.min((nearest - left) as u64);
                }
                values = &values[lookup.pattern.indexing.shape.rows.len() + 2..];
            }
            let (before, needs_slack) = (next.nodes.len(), stage.misses_last_move && left > 0);
            next.nodes.retain_mut(|it| std::mem::take(&mut it.has_slack) || !needs_slack);
            if next.nodes.len() < before {
                self.searched.least_excess = 1;
            }
        }

        next.values.clear();
        for node in &next.nodes {
            let mut values = own.values[usize::from(node.parent) * width..].iter();
            for Lookup { pattern, moves, .. } in cosets.lookups() {
                let by = usize::from(moves[usize::from(node.by)]);
                for (coordinate, &value) in pattern.indexing.shape.coordinates().zip(&mut values) {
                    next.values.push(coordinate.after(value, by));
                }
            }
        }
    }

    /// The states along the path to one at the last depth, if that is a goal. The coordinates do
    /// not show all of one.
    fn solution(&self, mut number: usize) -> Option<Path> {
        let CosetSearch { cosets, layout, goal, .. } = self.search;
        if self.depths.last()?.values[number * self.width..][..self.width].iter().any(|&it| it > 0)
        {
            return None;
        }
        let mut nodes = Vec::new();
        for depth in self.depths[1..].iter().rev() {
            nodes.push(depth.nodes[number]);
            number = depth.nodes[number].parent.into();
        }
        let (mut codes, mut path) = (self.root.clone(), Path::default());
        for (made, node) in (1..).zip(nodes.iter().rev()) {
            cosets.puzzle.play(node.by.into(), &mut codes);
            *codes.last_mut()? = node.history.into();
            path.push(&layout.pack_codes(codes.iter().copied()), made * cosets.cost);
        }
        goal.iter().all(|&(slot, code)| codes[slot] == code).then_some(path)
    }
}

/// Drops the nodes that a look-up puts more moves from the goal than are `left`, and gives the
/// least of their distances. Their parents' `values` begin with this look-up's.
fn cut_off(
    Lookup { pattern, moves, .. }: &Lookup,
    (values, width): (&[u16], usize),
    nodes: &mut Vec<Node>,
    left: usize,
) -> Option<usize> {
    let (indexing, bytes) = (&pattern.indexing, pattern.bytes());
    let (rows, columns) = (&indexing.shape.rows, &indexing.shape.columns);
    for node in nodes.iter_mut() {
        let by = usize::from(moves[usize::from(node.by)]);
        let values = &values[usize::from(node.parent) * width..][..rows.len() + 2];
        let each = rows.iter().zip(values);
        node.row =
            each.fold(0, |row, (it, &value)| row * it.len + usize::from(it.after(value, by)));
        node.columns = [0, 1].map(|at| columns[at].after(values[rows.len() + at], by));
        indexing.classes.iter().for_each(|it| prefetch(&it.of_row[node.row]));
    }
    for node in nodes.iter_mut() {
        node.row = indexing.index(node.row, node.columns);
        prefetch(&bytes[pattern.address(node.row)]);
    }
    let (mut kept, mut nearest) = (0, u8::MAX);
    for nth in 0..nodes.len() {
        let (node, distance) = (nodes[nth], pattern.read(bytes, nodes[nth].row));
        let is_within = usize::from(distance) <= left;
        nearest = nearest.min(if is_within { u8::MAX } else { distance });
        nodes[kept] = Node { has_slack: node.has_slack | (usize::from(distance) < left), ..node };
        kept += usize::from(is_within);
    }
    nodes.truncate(kept);
    (nearest != u8::MAX).then_some(nearest.into())
}
