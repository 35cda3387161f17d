//! What follows about a graph's components from a partial assignment.
//!
//! The edges that are there join nodes into *certain* components, and those that still may be into
//! *possible* ones. Every true component lies between the two.

use std::ops::Range;

use super::encode::{Graph, Lit};

/// The solver's side.
pub trait Trail {
    fn value(&self, lit: Lit) -> Option<bool>;
    /// The `reasons` are true, and imply `lit`. `None` if that is a conflict.
    fn imply(&mut self, lit: Lit, reasons: &[Lit]) -> Option<()>;
}

/// The nodes, ordered so that each component is a run.
#[derive(Default)]
struct Partition {
    order: Vec<usize>,
    runs: Vec<Range<usize>>,
    run_of: Vec<usize>,
}

impl Partition {
    fn fill(&mut self, graph: &Graph, is_usable: impl Fn(Lit) -> bool) {
        self.order.clear();
        self.runs.clear();
        self.run_of.clear();
        self.run_of.resize(graph.members.len(), usize::MAX);
        for first in 0..graph.members.len() {
            if self.run_of[first] != usize::MAX {
                continue;
            }
            let (begin, run) = (self.order.len(), self.runs.len());
            self.run_of[first] = run;
            self.order.push(first);
            let mut next = begin;
            while let Some(&node) = self.order.get(next) {
                next += 1;
                for &(to, edge) in &graph.edges[node] {
                    if self.run_of[to] == usize::MAX && is_usable(edge) {
                        self.run_of[to] = run;
                        self.order.push(to);
                    }
                }
            }
            self.runs.push(begin..next);
        }
    }

    fn with(&self, node: usize) -> &[usize] {
        &self.order[self.runs[self.run_of[node]].clone()]
    }

    fn are_together(&self, a: usize, b: usize) -> bool {
        self.run_of[a] == self.run_of[b]
    }

    /// The edges that leave a node's component: the node inside, the one outside, and the literal.
    fn exits<'a>(
        &'a self,
        graph: &'a Graph,
        node: usize,
    ) -> impl Iterator<Item = (usize, usize, Lit)> + 'a {
        let edges = self
            .with(node)
            .iter()
            .flat_map(|&from| graph.edges[from].iter().map(move |&(to, edge)| (from, to, edge)));
        edges.filter(move |it| !self.are_together(node, it.1))
    }
}

/// It keeps only room to work in, so one serves every graph.
#[derive(Default)]
pub struct Connectivity {
    certain: Partition,
    possible: Partition,
}

struct Round<'a, T> {
    graph: &'a Graph,
    certain: &'a Partition,
    possible: &'a Partition,
    trail: &'a mut T,
    /// For each certain component, whether its exits have been looked at.
    has_grown: Vec<bool>,
}

impl Connectivity {
    /// With every literal assigned, it finds a conflict unless all have their meaning.
    pub fn propagate(&mut self, graph: &Graph, trail: &mut impl Trail) -> Option<()> {
        self.certain.fill(graph, |edge| trail.value(edge) == Some(true));
        self.possible.fill(graph, |edge| trail.value(edge) != Some(false));
        let (certain, possible) = (&self.certain, &self.possible);
        let has_grown = vec![false; certain.runs.len()];
        let mut round = Round { graph, certain, possible, trail, has_grown };
        graph.is_connected.map_or(Some(()), |it| round.connection(it))?;
        round.sizes()?;
        round.pairs()
    }
}

impl<T: Trail> Round<'_, T> {
    fn is_true(&self, lit: Lit) -> bool {
        self.trail.value(lit) == Some(true)
    }

    /// That no edge leaves a node's possible component.
    fn enclosure(&self, node: usize) -> Vec<Lit> {
        self.possible.exits(self.graph, node).map(|it| !it.2).collect()
    }

    /// Edges that are there, and join `count` nodes of a certain component to this one of them.
    fn tree(&self, root: usize, count: usize) -> Vec<Lit> {
        let (mut nodes, mut edges, mut next) = (indexmap::indexset![root], Vec::new(), 0);
        while let Some(&node) = nodes.get_index(next).filter(|_| nodes.len() < count) {
            next += 1;
            for &(to, edge) in &self.graph.edges[node] {
                let is_joined = self.certain.are_together(root, to) && self.is_true(edge);
                if is_joined && nodes.len() < count && nodes.insert(to) {
                    edges.push(edge);
                }
            }
        }
        edges
    }

    /// For these `causes`, an edge leaves a node's certain component. That settles the edge if
    /// only one can, or its other end if all lead there.
    fn grow(&mut self, node: usize, causes: &[Lit]) -> Option<()> {
        if std::mem::replace(&mut self.has_grown[self.certain.run_of[node]], true) {
            return Some(());
        }
        let exits = || self.certain.exits(self.graph, node);
        let mut open = exits().filter(|it| !self.is_true(!it.2));
        let Some((_, beyond, edge)) = open.next() else { return Some(()) };
        let forced = match open.next() {
            None => edge,
            Some(other) if other.1 == beyond && open.all(|it| it.1 == beyond) => {
                self.graph.members[beyond]
            }
            Some(_) => return Some(()),
        };
        drop(open);
        if self.is_true(forced) {
            return Some(());
        }
        let closed = exits().map(|it| !it.2).filter(|&it| self.is_true(it));
        let reasons = Vec::from_iter(closed.chain(causes.iter().copied()));
        self.trail.imply(forced, &reasons)
    }

    fn connection(&mut self, holds: Lit) -> Option<()> {
        let members = &self.graph.members;
        let present = Vec::from_iter((0..members.len()).filter(|&it| self.is_true(members[it])));
        let anchor = present.iter().copied().max_by_key(|&it| self.possible.with(it).len());
        if let Some(anchor) = anchor {
            let must_hold = self.is_true(holds);
            for (node, &member) in members.iter().enumerate() {
                let (lit, cause) = match self.trail.value(member) {
                    _ if self.possible.are_together(anchor, node) => continue,
                    Some(true) if !self.is_true(!holds) => (!holds, member),
                    None if must_hold => (!member, holds),
                    _ => continue,
                };
                let reasons = [self.enclosure(node), vec![members[anchor], cause]].concat();
                self.trail.imply(lit, &reasons)?;
            }
            let apart = present.iter().copied().find(|&it| !self.certain.are_together(anchor, it));
            for &node in present.iter().filter(|_| must_hold) {
                let other =
                    if self.certain.are_together(anchor, node) { apart } else { Some(anchor) };
                other
                    .map_or(Some(()), |it| self.grow(node, &[holds, members[node], members[it]]))?;
            }
        }
        let mut left = (0..members.len()).filter(|&it| !self.is_true(!members[it]));
        let first = left.next();
        if self.is_true(holds)
            || first.is_some_and(|first| !left.all(|it| self.certain.are_together(first, it)))
        {
            return Some(());
        }
        let mut reasons = first.map_or(Vec::new(), |it| self.tree(it, usize::MAX));
        reasons.extend(members.iter().map(|&it| !it).filter(|&it| self.is_true(it)));
        self.trail.imply(holds, &reasons)
    }

    fn sizes(&mut self) -> Option<()> {
        // For each certain component, the lowest limit on its size that has been applied.
        let mut limits = vec![usize::MAX; self.certain.runs.len()];
        for (node, reached) in self.graph.sizes.iter().enumerate().filter(|it| it.1.len() > 1) {
            let (least, most) = (self.certain.with(node).len(), self.possible.with(node).len());
            let sure = least.min(reached.len());
            if sure > 1 && !self.is_true(reached[sure - 1]) {
                self.trail.imply(reached[sure - 1], &self.tree(node, sure))?;
            }
            if let Some(&too_many) = reached.get(most).filter(|&&it| !self.is_true(!it)) {
                self.trail.imply(!too_many, &self.enclosure(node))?;
            }
            if let Some(&more) = reached.get(least).filter(|&&it| self.is_true(it)) {
                self.grow(node, &[more])?;
            }
            let limit = (least..reached.len()).find(|&it| self.is_true(!reached[it]));
            let applied = &mut limits[self.certain.run_of[node]];
            if let Some(limit) = limit.filter(|it| it < applied && *it < most) {
                *applied = limit;
                self.keep_within(node, limit, !reached[limit])?;
            }
        }
        Some(())
    }

    /// Rules out each edge that would give a node's component more than `limit` nodes.
    fn keep_within(&mut self, node: usize, limit: usize, cause: Lit) -> Option<()> {
        let room = limit - self.certain.with(node).len();
        for (_, beyond, edge) in self.certain.exits(self.graph, node) {
            if self.certain.with(beyond).len() > room && !self.is_true(!edge) {
                let trees = [self.tree(node, usize::MAX), self.tree(beyond, room + 1), vec![cause]];
                self.trail.imply(!edge, &trees.concat())?;
            }
        }
        Some(())
    }

    fn pairs(&mut self) -> Option<()> {
        for (from, row) in self.graph.joined.iter().enumerate() {
            if row.is_empty() || self.is_true(!row[from]) {
                continue;
            }
            for (to, &is_joined) in row.iter().enumerate() {
                let value = self.trail.value(is_joined);
                if value != Some(false) && !self.possible.are_together(from, to) {
                    let smaller =
                        std::cmp::min_by_key(from, to, |&it| self.possible.with(it).len());
                    self.trail.imply(!is_joined, &self.enclosure(smaller))?;
                } else if value == Some(true) && !self.certain.are_together(from, to) {
                    self.grow(from, &[is_joined])?;
                    self.grow(to, &[is_joined])?;
                }
            }
        }
        Some(())
    }
}
