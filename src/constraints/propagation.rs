//! Unit propagation that never chooses and never learns, so that each conflict shows which
//! assumptions lead to it, and most directly.

use std::ops::Range;

use super::connectivity::{Connectivity, Trail};
use super::encode::{Encoding, Lit};

fn index(lit: Lit) -> usize {
    2 * lit.variable() as usize + usize::from(!lit.is_positive())
}

#[derive(Clone, Default)]
enum Reason {
    #[default]
    Assumed,
    Clause(usize),
    /// Literals that are true.
    Given(Box<[Lit]>),
}

/// Literals that cannot all hold. All are true, but for an assumption that was found to be false.
pub struct Conflict {
    causes: Vec<Lit>,
    refused: Option<Lit>,
}

struct Assignment {
    /// By the index of a literal.
    values: Vec<Option<bool>>,
    /// For each variable that has a value, its place in the trail, and why.
    places: Vec<(usize, Reason)>,
    trail: Vec<Lit>,
    conflict: Vec<Lit>,
}

impl Assignment {
    fn set(&mut self, lit: Lit, reason: Reason) {
        (self.values[index(lit)], self.values[index(!lit)]) = (Some(true), Some(false));
        self.places[lit.variable() as usize] = (self.trail.len(), reason);
        self.trail.push(lit);
    }
}

impl Trail for Assignment {
    #[inline]
    fn value(&self, lit: Lit) -> Option<bool> {
        self.values[index(lit)]
    }

    fn imply(&mut self, lit: Lit, reasons: &[Lit]) -> Option<()> {
        match self.value(lit) {
            None => self.set(lit, Reason::Given(reasons.into())),
            Some(true) => {}
            Some(false) => {
                self.conflict = [reasons, &[!lit]].concat();
                return None;
            }
        }
        Some(())
    }
}

pub struct Propagation<'a> {
    encoding: &'a Encoding,
    /// The first two literals of each clause are the ones that are watched.
    lits: Vec<Lit>,
    clauses: Vec<Range<usize>>,
    watchers: Vec<Vec<usize>>,
    assignment: Assignment,
    connectivity: Connectivity,
    /// For each variable, whether a graph reads it.
    is_read: Vec<bool>,
    is_traced: Vec<bool>,
}

impl<'a> Propagation<'a> {
    /// The clauses must have a solution.
    pub fn new(encoding: &'a Encoding) -> Self {
        let count = encoding.clauses.last_variable as usize + 1;
        let mut is_read = vec![false; count];
        let read = encoding.graphs.iter().flat_map(|it| it.lits());
        read.for_each(|it| is_read[it.variable() as usize] = true);
        let assignment = Assignment {
            values: vec![None; 2 * count],
            places: vec![Default::default(); count],
            trail: Vec::new(),
            conflict: Vec::new(),
        };
        let (lits, clauses, connectivity) = Default::default();
        let (watchers, is_traced) = (vec![Vec::new(); 2 * count], vec![false; count]);
        let mut new = Propagation {
            encoding,
            lits,
            clauses,
            watchers,
            assignment,
            connectivity,
            is_read,
            is_traced,
        };
        new.assignment.set(Lit::TRUE, Reason::Given([].into()));
        for clause in encoding.clauses.iter() {
            let mut clause = clause.to_vec();
            clause.sort_unstable();
            clause.dedup();
            match clause[..] {
                [] => {}
                [only] => _ = new.assignment.imply(only, &[]),
                [first, second, ..] => {
                    [first, second]
                        .into_iter()
                        .for_each(|it| new.watchers[index(it)].push(new.clauses.len()));
                    new.clauses.push(new.lits.len()..new.lits.len() + clause.len());
                    new.lits.extend(clause);
                }
            }
        }
        new.propagate(0);
        new
    }

    pub fn value(&self, lit: Lit) -> Option<bool> {
        self.assignment.value(lit)
    }

    /// The literals that are true, in the order in which they became so.
    pub fn trail(&self) -> &[Lit] {
        &self.assignment.trail
    }

    /// Where a literal that has a value stands in the trail.
    pub fn place(&self, lit: Lit) -> usize {
        self.assignment.places[lit.variable() as usize].0
    }

    /// Goes back to when the trail had this length.
    pub fn undo(&mut self, length: usize) {
        let Assignment { values, trail, .. } = &mut self.assignment;
        for lit in trail.drain(length..) {
            (values[index(lit)], values[index(!lit)]) = (None, None);
        }
    }

    /// After a conflict, it must be undone.
    pub fn assume(&mut self, lits: impl IntoIterator<Item = Lit>) -> Result<(), Conflict> {
        let first = self.trail().len();
        for lit in lits {
            match self.value(lit) {
                None => self.assignment.set(lit, Reason::Assumed),
                Some(true) => {}
                Some(false) => return Err(Conflict { causes: vec![!lit], refused: Some(lit) }),
            }
        }
        match self.propagate(first) {
            Some(()) => Ok(()),
            None => Err(Conflict {
                causes: std::mem::take(&mut self.assignment.conflict),
                refused: None,
            }),
        }
    }

    /// If the `lits` lead to a conflict, the assumptions behind it that were made since the trail
    /// had the length `since`. It leaves the trail as it was.
    pub fn refute(
        &mut self,
        lits: impl IntoIterator<Item = Lit>,
        since: usize,
    ) -> Option<Vec<Lit>> {
        let length = self.trail().len();
        let core = self.assume(lits).err().map(|conflict| self.trace(conflict, since));
        self.undo(length);
        core
    }

    fn trace(
        &mut self,
        Conflict { causes: mut waiting, refused }: Conflict,
        since: usize,
    ) -> Vec<Lit> {
        let (mut core, mut traced) = (Vec::from_iter(refused), Vec::new());
        while let Some(lit) = waiting.pop() {
            let variable = lit.variable() as usize;
            let (place, reason) = &self.assignment.places[variable];
            if *place < since || std::mem::replace(&mut self.is_traced[variable], true) {
                continue;
            }
            traced.push(variable);
            match reason {
                Reason::Assumed => core.push(lit),
                Reason::Given(causes) => waiting.extend(causes),
                &Reason::Clause(number) => {
                    let others =
                        self.lits[self.clauses[number].clone()].iter().filter(|&&it| it != lit);
                    waiting.extend(others.map(|&it| !it));
                }
            }
        }
        traced.into_iter().for_each(|it| self.is_traced[it] = false);
        core
    }

    /// From this place in the trail on. The graphs come last, since they take longest.
    fn propagate(&mut self, mut next: usize) -> Option<()> {
        loop {
            let mut has_changed = false;
            while let Some(&lit) = self.assignment.trail.get(next) {
                next += 1;
                has_changed |= self.is_read[lit.variable() as usize];
                self.visit_watchers(!lit)?;
            }
            if !has_changed {
                return Some(());
            }
            for graph in &self.encoding.graphs {
                self.connectivity.propagate(graph, &mut self.assignment)?;
            }
        }
    }

    fn visit_watchers(&mut self, falsified: Lit) -> Option<()> {
        let mut at = 0;
        while let Some(&number) = self.watchers[index(falsified)].get(at) {
            let (clause, assignment) =
                (&mut self.lits[self.clauses[number].clone()], &mut self.assignment);
            if clause[0] == falsified {
                clause.swap(0, 1);
            }
            let other = assignment.value(clause[0]);
            let is_free = |&it: &usize| assignment.value(clause[it]) != Some(false);
            if other == Some(true) {
            } else if let Some(free) = (2..clause.len()).find(is_free) {
                clause.swap(1, free);
                self.watchers[index(clause[1])].push(number);
                self.watchers[index(falsified)].swap_remove(at);
                continue;
            } else if other.is_none() {
                assignment.set(clause[0], Reason::Clause(number));
            } else {
                assignment.conflict = clause.iter().map(|&it| !it).collect();
                return None;
            }
            at += 1;
        }
        Some(())
    }
}

/// Leaves out one member of a core after another, wherever `refute` gives a core of the rest.
pub fn shrink<T: Copy + PartialEq, E>(
    core: &mut Vec<T>,
    mut refute: impl FnMut(&[T]) -> Result<Option<Vec<T>>, E>,
) -> Result<(), E> {
    for member in core.clone() {
        let others: Vec<_> = core.iter().copied().filter(|&it| it != member).collect();
        if others.len() < core.len()
            && let Some(smaller) = refute(&others)?
        {
            *core = smaller;
        }
    }
    Ok(())
}
