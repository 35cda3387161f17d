//! Runs a depth-first search on bytecode.

use std::ops::Range;

use super::descent::{Child, Descent};
use super::machine::{Bytecode, FOUND, Machine, are_equal};
use super::steps::assemble;
use crate::backend::path_records;
use crate::backend::plan::Plan;
use crate::backend::routine::{BAILED, ESTIMATE, FIRST_STAGE, normalise};
use crate::backend::search_plan::search_plan;
use crate::search::space::{DepthFirst, FORBIDDEN, MAX_COST, NOT_ESTIMATED, Searched, Successors};
use crate::task::Task;

/// A plan's routines, and after them those of its search.
pub struct Searcher {
    pub code: Bytecode,
    /// The routines that normalise. The search's entry is the next.
    stages: Range<usize>,
    least_cost: u64,
}

/// What all the levels of one search share.
struct Search<'a> {
    code: &'a Bytecode,
    stages: Range<usize>,
    look: &'a mut dyn FnMut(u64, u64) -> u64,
    /// States that may be expanded before the next look.
    allowance: u64,
    tally: Searched,
    /// The registers that the levels above need back.
    saved: Vec<i64>,
    moves_to_goal: usize,
}

/// A state on the path.
struct Level<'s, 'a> {
    search: &'s mut Search<'a>,
    parent: &'s [u64],
    state: &'s [u64],
    /// What is left of the bound.
    left: u64,
}

impl Searcher {
    /// `None` if the rules allow no such search.
    pub fn new(task: &Task, plan: &Plan) -> Option<Searcher> {
        let (search, least_cost) = search_plan(task, plan)?;
        let code = assemble(&task.terms, &[&plan.routines[..], &search].concat());
        Some(Searcher { code, stages: FIRST_STAGE..plan.routines.len(), least_cost })
    }

    /// The `machine` is one for its code. `None` if the search is too deep, or meets a state that
    /// needs the plain evaluator.
    pub fn search(
        &self,
        subtree: DepthFirst,
        machine: &mut Machine,
        records: &mut Vec<u64>,
    ) -> Option<Searched> {
        path_records::begin(records, &subtree, self.least_cost)?;
        let DepthFirst { parent, state, estimate, left, look } = subtree;
        let mut search = Search {
            code: machine.code,
            stages: self.stages.clone(),
            look,
            allowance: 0,
            tally: Searched {
                expanded: 0,
                generated: 0,
                least_excess: u64::MAX,
                met_dead_end: false,
                path: None,
            },
            saved: Vec::new(),
            moves_to_goal: 0,
        };
        let below = &mut records[2 * (Successors::STATE + state.len())..];
        let mut root = Level { search: &mut search, parent, state, left };
        let result = root.expand(0, estimate, &mut machine.registers, below);
        let path = (result == FOUND)
            .then(|| path_records::path(records, state.len(), search.moves_to_goal));
        (result != BAILED).then_some(Searched { path, ..search.tally })
    }
}

impl Search<'_> {
    /// Puts the state in its normal form, and gives what is then known of its estimate, or [`BAILED`].
    #[inline(never)]
    fn normalise(
        &self,
        registers: &mut [i64],
        state: &mut [u64],
        estimate: u64,
        room: &mut [u64],
    ) -> u64 {
        let normal = &mut room[..Successors::STATE + state.len()];
        normalise(self.stages.clone(), (state, estimate), normal, |stage, given, buffer| {
            self.run(stage, registers, given, buffer)
        })
        .unwrap_or(BAILED)
    }

    /// Runs one of the plan's own routines.
    #[inline(never)]
    fn run(
        &self,
        routine: usize,
        registers: &mut [i64],
        given: (&[u64], u64),
        buffer: &mut [u64],
    ) -> u64 {
        self.code.execute(routine, registers, given, buffer, &mut ()).0
    }
}

impl Level<'_, '_> {
    /// Runs the search's routine of this index.
    #[inline(never)]
    fn expand(
        &mut self,
        index: usize,
        estimate: u64,
        registers: &mut [i64],
        records: &mut [u64],
    ) -> u64 {
        let (code, routine) = (self.search.code, self.search.stages.end + index);
        code.execute(routine, registers, (self.state, estimate), records, self).0
    }
}

impl Descent for Level<'_, '_> {
    #[inline(always)]
    fn count(&mut self) -> bool {
        let Search { look, allowance, tally, .. } = &mut *self.search;
        if *allowance == 0 {
            *allowance = look(tally.expanded, tally.generated);
            if *allowance == 0 {
                return false;
            }
        }
        (*allowance, tally.expanded) = (*allowance - 1, tally.expanded + 1);
        true
    }

    #[inline(always)]
    fn goes_back(&self, child: &[u64]) -> bool {
        are_equal(child, self.parent) && self.search.stages.is_empty()
    }

    #[inline(always)]
    fn descend(&mut self, child: Child, registers: &mut [i64], records: &mut [u64]) -> u64 {
        let (search, Child { cost, mut estimate, into, live }) = (&mut *self.search, child);
        let (record, below) = records.split_at_mut(Successors::STATE + self.state.len());
        let (header, state) = record.split_at_mut(Successors::STATE);
        if !search.stages.is_empty() {
            estimate = search.normalise(registers, state, estimate, below);
            if estimate == BAILED {
                return BAILED;
            } else if are_equal(state, self.parent) {
                return 0;
            }
        }
        if estimate == NOT_ESTIMATED {
            estimate = match search.run(ESTIMATE, registers, (state, 0), &mut []) {
                BAILED => return BAILED,
                FORBIDDEN => return 0,
                estimate => estimate,
            };
        }
        search.tally.generated += 1;
        if estimate > MAX_COST {
            search.tally.met_dead_end = true;
            return 0;
        }
        if cost + estimate > self.left {
            search.tally.least_excess = search.tally.least_excess.min(cost + estimate - self.left);
            return 0;
        }

        header[Successors::COST] = cost;
        live.iter().for_each(|&it| search.saved.push(registers[it as usize]));
        let mut next = Level { search, parent: self.state, state, left: self.left - cost };
        let result = next.expand(into, estimate, registers, below);
        live.iter().rev().for_each(|&it| registers[it as usize] = search.saved.pop().unwrap_or(0));
        search.moves_to_goal += usize::from(result == FOUND);
        result
    }
}
