//! Runs the propagators inside the SAT solver, as its theory.

use batsat::{TheoryArg, Var, lbool};

use super::connectivity::{Connectivity, Trail};
use super::encode::{Graph, Lit};

/// A round takes time in proportion to the graph, so a large one waits for a change in every so many nodes.
const NODES_PER_CHANGE: usize = 256;

pub fn foreign(lit: Lit) -> batsat::Lit {
    batsat::Lit::new(Var::unsafe_from_idx(lit.variable()), lit.is_positive())
}

pub struct Propagators<'a> {
    graphs: &'a [Graph],
    connectivity: Connectivity,
    /// For each variable, a bit for each graph that reads it. Graphs 64 apart share a bit.
    readers: Vec<u64>,
    /// For each graph, how many of its literals have changed since its last round.
    changes: Vec<usize>,
    /// How much of the trail has been seen, now and at the start of each level.
    seen: usize,
    levels: Vec<usize>,
    /// The levels that the assumptions take. One round after the last is enough for all of them.
    pub assumed: usize,
    /// For each variable that was implied, why.
    reasons: Vec<Vec<batsat::Lit>>,
}

impl<'a> Propagators<'a> {
    pub fn new(graphs: &'a [Graph]) -> Self {
        let lits =
            || graphs.iter().enumerate().flat_map(|(at, it)| it.lits().map(move |lit| (at, lit)));
        let count = lits().map(|it| it.1.variable() as usize + 1).max().unwrap_or(0);
        let mut readers = vec![0; count];
        lits().for_each(|(at, lit)| readers[lit.variable() as usize] |= 1 << (at % 64));
        Propagators {
            graphs,
            connectivity: Connectivity::default(),
            readers,
            changes: vec![1; graphs.len()],
            seen: 0,
            levels: Vec::new(),
            assumed: 0,
            reasons: vec![Vec::new(); count],
        }
    }

    fn run(&mut self, solver: &mut TheoryArg, may_wait: bool) {
        if self.graphs.is_empty() {
            return;
        }
        for lit in &solver.model()[self.seen..] {
            let readers = self.readers.get(lit.var().idx() as usize).copied().unwrap_or(0);
            for (at, count) in self.changes.iter_mut().enumerate().filter(|_| readers != 0) {
                *count += (readers >> (at % 64) & 1) as usize;
            }
        }
        self.seen = solver.model().len();
        let mut trail = Assignment { solver, reasons: &mut self.reasons };
        for (graph, changes) in self.graphs.iter().zip(&mut self.changes) {
            if *changes > if may_wait { graph.members.len() / NODES_PER_CHANGE } else { 0 } {
                *changes = 0;
                if self.connectivity.propagate(graph, &mut trail).is_none() {
                    return;
                }
            }
        }
    }
}

impl batsat::Theory for Propagators<'_> {
    fn final_check(&mut self, solver: &mut TheoryArg) {
        self.run(solver, false);
    }

    /// BatSat goes wrong if a conflict that needs no choice is only raised after one.
    fn partial_check(&mut self, solver: &mut TheoryArg) {
        if !(1..self.assumed).contains(&self.levels.len()) {
            self.run(solver, !self.levels.is_empty());
        }
    }

    fn create_level(&mut self) {
        self.levels.push(self.seen);
    }

    fn pop_levels(&mut self, count: usize) {
        self.seen = self.levels[self.levels.len() - count];
        self.levels.truncate(self.levels.len() - count);
        self.changes.iter_mut().for_each(|it| *it += 1);
    }

    fn n_levels(&self) -> usize {
        self.levels.len()
    }

    fn explain_propagation(&mut self, lit: batsat::Lit) -> &[batsat::Lit] {
        &self.reasons[lit.var().idx() as usize]
    }
}

struct Assignment<'a, 'b> {
    solver: &'a mut TheoryArg<'b>,
    reasons: &'a mut [Vec<batsat::Lit>],
}

impl Trail for Assignment<'_, '_> {
    #[inline]
    fn value(&self, lit: Lit) -> Option<bool> {
        let value = self.solver.value(foreign(lit).var());
        (value != lbool::UNDEF).then(|| (value == lbool::TRUE) == lit.is_positive())
    }

    fn imply(&mut self, lit: Lit, reasons: &[Lit]) -> Option<()> {
        match self.value(lit) {
            Some(true) => {}
            Some(false) => {
                // BatSat would take a conflict of one literal for a fact, without analysing it.
                let clause = reasons.iter().map(|&it| !it).chain([lit, Lit::FALSE]);
                self.solver.raise_conflict(&Vec::from_iter(clause.map(foreign)), false);
                return None;
            }
            None => {
                let kept = &mut self.reasons[lit.variable() as usize];
                kept.clear();
                kept.extend(reasons.iter().map(|&it| foreign(it)));
                self.solver.propagate(foreign(lit));
            }
        }
        Some(())
    }
}
