//! A program as a space for the engine, on whichever back end is ready.

use super::bytecode::Machine;
use super::jit::Native;
use super::program::Program;
use super::reactions;
use super::routine::{BAILED, ESTIMATE, EXPAND, FULL, IS_GOAL, ONLY_IF_FORBIDDEN, normalise};
use super::running_sums::RunningSums;
use crate::search::dominance::Dominance;
use crate::search::folding::{Closure, Fold};
use crate::search::resolution::Resolution;
use crate::search::space::{
    Canonicalise, DepthFirst, FORBIDDEN, Failure, Searched, Space, SubtreeSearch, Successors,
};
use crate::source::{Code, Diagnostic};

/// Instructions of bytecode between two thoughts of compiling.
const REPORTED_AT_ONCE: u64 = 1 << 14;
/// Successors that are compared with one another before they are normalised.
const MOST_COMPARED: usize = 256;

/// A back end only notices a fault, or a loop that is too long. This then goes over the same
/// state, and either explains the fault or gives the answer.
pub type Evaluator<'a> = Box<dyn Space<Fault = Diagnostic> + 'a>;

/// One thread's view of a program.
pub struct Runner<'a> {
    /// `None` leaves everything to the evaluator.
    portable: Option<(&'a Program, Machine<'a>)>,
    native: Option<&'a Native>,
    reactions: Option<Box<reactions::Machine<'a>>>,
    stages: std::ops::Range<usize>,
    /// If normalising is slow, several moves with one result share the work.
    has_slow_stages: bool,
    unnormalised: Vec<u64>,
    params: Vec<i64>,
    /// With the state whose totals are among the params.
    running_sums: Option<(&'a RunningSums, Vec<u64>)>,
    evaluator: Evaluator<'a>,
    width: usize,
    /// Room for a depth-first search, and its registers if it runs on bytecode.
    records: Vec<u64>,
    searching: Option<Machine<'a>>,
    /// Whether the evaluator makes every estimate.
    pub leaves_estimates: bool,
    /// If there is one, every successor is put in its canonical form.
    pub canonical: Option<&'a dyn Canonicalise>,
    pub dominance: Option<&'a Dominance>,
    /// What searches depth first in place of the back end.
    pub subtrees: Option<&'a dyn SubtreeSearch>,
    /// If some moves are folded, which ones, and room for the states on the way.
    pub folding: Option<(&'a Fold, Box<Closure>)>,
}

impl<'a> Runner<'a> {
    pub fn new(program: Option<&'a Program>, params: &[i64], evaluator: Evaluator<'a>) -> Self {
        let sums = program.and_then(Program::running_sums);
        let params = sums.map_or_else(|| params.to_vec(), |it| it.first_params(params));
        Runner {
            running_sums: sums.map(|it| (it, vec![0; evaluator.width()])),
            portable: program.map(|it| (it, it.bytecode.machine(&params))),
            native: program.and_then(Program::native),
            reactions: program
                .and_then(|it| it.reactions.as_ref())
                .map(|it| Box::new(reactions::Machine::new(it))),
            stages: program.map_or(0..0, Program::stages),
            has_slow_stages: program.is_some_and(|it| it.has_slow_stages),
            unnormalised: Vec::new(),
            width: evaluator.width(),
            records: Vec::new(),
            searching: None,
            leaves_estimates: false,
            canonical: None,
            dominance: None,
            subtrees: None,
            folding: None,
            params,
            evaluator,
        }
    }

    /// For a task that was derived from another, and so has no evaluator. A bail-out is an error.
    pub fn derived(program: &'a Program) -> Self {
        // Tables are built by many runners, of which none may do enough to report.
        program.after(0);
        Runner::new(Some(program), &[], Box::new(NoEvaluator(program)))
    }

    #[inline(always)]
    fn run(&mut self, routine: usize, state: &[u64], estimate: u64, buffer: &mut [u64]) -> u64 {
        if routine != IS_GOAL
            && let Some((sums, last)) = &mut self.running_sums
        {
            sums.update(last, state, &mut self.params);
        }
        match self.native {
            Some(native) => native.run(routine, state, &self.params, estimate, buffer),
            None => self.run_bytecode(routine, state, estimate, buffer),
        }
    }

    #[inline(never)]
    fn run_bytecode(
        &mut self,
        routine: usize,
        state: &[u64],
        estimate: u64,
        to: &mut [u64],
    ) -> u64 {
        let Some((program, machine)) = &mut self.portable else { return BAILED };
        if self.running_sums.is_some() {
            machine.set_params(&self.params);
        }
        let result = machine.run(routine, state, estimate, to);
        if machine.executed >= REPORTED_AT_ONCE {
            self.native = program.after(std::mem::take(&mut machine.executed));
        }
        result
    }

    /// What expanding a state takes on bytecode, as a measure that is the same on every machine.
    pub fn instructions_to_expand(&mut self, state: &[u64]) -> Option<u64> {
        let ((_, machine), mut out) = (self.portable.as_mut()?, Successors::default());
        if let Some((sums, last)) = &mut self.running_sums {
            sums.update(last, state, &mut self.params);
            machine.set_params(&self.params);
        }
        loop {
            let before = machine.executed;
            if machine.run(EXPAND, state, 0, out.buffer()) != FULL {
                return Some(machine.executed - before);
            }
            out.grow().ok()?;
        }
    }

    #[inline(never)]
    fn expand_folded(
        &mut self,
        state: &[u64],
        out: &mut Successors,
    ) -> Result<(), Failure<Diagnostic>> {
        let (canonical, mut folding) = (self.canonical.take(), self.folding.take());
        let result = folding.as_mut().map_or(Ok(()), |(fold, closure)| {
            if let Some(result) = fold.expand(state, out) {
                return Ok(result?);
            }
            closure.expand(fold, self, state, out).map(|()| fold.merge_regions(out, self.width))
        });
        (self.canonical, self.folding) = (canonical, folding);
        canonical.inspect(|it| out.canonicalise(self.width, *it));
        // Forced moves are folded only where nearly every state is new, and the sums are at hand now.
        if self.running_sums.is_some() && self.folding.as_ref().is_some_and(|it| it.0.is_forced()) {
            out.estimate_each(self.width, |state| self.estimate(state).ok());
        }
        result
    }

    /// Lets the reactions run on the successors in the first `bytes` of the buffer, and gives what they then take.
    #[inline(never)]
    fn react(&mut self, state: &[u64], buffer: &mut [u64], bytes: u64) -> u64 {
        let Some(mut machine) = self.reactions.take() else { return bytes };
        let routines = &mut |stage: usize, state: &[u64], out: &mut Successors| loop {
            match self.run(EXPAND + stage, state, 0, out.buffer()) {
                FULL if out.grow().is_ok() => {}
                FULL | BAILED => return false,
                bytes => {
                    out.set_filled(bytes as usize / size_of::<u64>());
                    return true;
                }
            }
        };
        let words = machine.play(state, &mut buffer[..bytes as usize / size_of::<u64>()], routines);
        self.reactions = Some(machine);
        words.map_or(BAILED, |words| (words * size_of::<u64>()) as u64)
    }

    /// Normalises the successors in the first `bytes` of the buffer, working in the rest of it.
    fn normalise(&mut self, buffer: &mut [u64], bytes: u64) -> u64 {
        let (records, spare) = buffer.split_at_mut(bytes as usize / size_of::<u64>());
        let size = Successors::STATE + self.width;
        self.unnormalised.clear();
        for at in (0..records.len()).step_by(size) {
            let (earlier, record) = records.split_at_mut(at);
            if self.has_slow_stages && at < MOST_COMPARED * size {
                let made = &record[Successors::ESTIMATE..size];
                let twin = self
                    .unnormalised
                    .chunks_exact(made.len())
                    .position(|it| it.iter().zip(made).all(|(a, b)| a == b));
                self.unnormalised.extend_from_slice(made);
                if let Some(twin) = twin {
                    record[Successors::ESTIMATE..size]
                        .copy_from_slice(&earlier[twin * size..][Successors::ESTIMATE..size]);
                    continue;
                }
            }
            let (header, state) = record[..size].split_at_mut(Successors::STATE);
            let (stages, given) = (self.stages.clone(), (state, header[Successors::ESTIMATE]));
            let normal = normalise(stages, given, spare, |stage, (state, estimate), buffer| {
                self.run(stage, state, estimate, buffer)
            });
            match normal {
                Ok(estimate) => header[Successors::ESTIMATE] = estimate,
                Err(failure) => return failure,
            }
        }
        bytes
    }
}

/// In a batch of brief searches, no one of them may do enough to report.
impl Drop for Runner<'_> {
    fn drop(&mut self) {
        self.portable.iter().for_each(|(program, machine)| program.count(machine.executed));
    }
}

impl Space for Runner<'_> {
    type Fault = Diagnostic;

    fn width(&self) -> usize {
        self.width
    }

    fn state_bits(&self) -> u32 {
        self.evaluator.state_bits()
    }

    fn resolution(&self) -> Option<Resolution> {
        self.evaluator.resolution()
    }

    fn dominance(&self) -> Option<&Dominance> {
        self.dominance
    }

    #[inline]
    fn is_goal(&mut self, state: &[u64]) -> Result<bool, Diagnostic> {
        match self.run(IS_GOAL, state, 0, &mut []) {
            BAILED => self.evaluator.is_goal(state),
            result => Ok(result != 0),
        }
    }

    #[inline(always)]
    fn estimate(&mut self, state: &[u64]) -> Result<u64, Diagnostic> {
        if self.leaves_estimates {
            return self.evaluator.estimate(state);
        }
        match self.run(ESTIMATE, state, 0, &mut []) {
            BAILED => self.evaluator.estimate(state),
            estimate => Ok(estimate),
        }
    }

    #[inline]
    fn is_forbidden(&mut self, state: &[u64]) -> Result<bool, Diagnostic> {
        if self.portable.as_ref().is_some_and(|(program, _)| !program.avoids) {
            return Ok(false);
        }
        match self.run(ESTIMATE, state, ONLY_IF_FORBIDDEN, &mut []) {
            BAILED => self.evaluator.is_forbidden(state),
            estimate => Ok(estimate == FORBIDDEN),
        }
    }

    #[inline(always)]
    fn expand(
        &mut self,
        state: &[u64],
        estimate: u64,
        out: &mut Successors,
    ) -> Result<(), Failure<Diagnostic>> {
        if self.folding.is_some() {
            return self.expand_folded(state, out);
        }
        let estimate = if self.leaves_estimates { 0 } else { estimate };
        loop {
            let mut bytes = self.run(EXPAND, state, estimate, out.buffer());
            if self.reactions.is_some() && bytes != FULL && bytes != BAILED {
                bytes = self.react(state, out.buffer(), bytes);
            }
            if !self.stages.is_empty() && bytes != FULL && bytes != BAILED {
                bytes = self.normalise(out.buffer(), bytes);
            }
            match bytes {
                FULL => out.grow()?,
                BAILED => break self.evaluator.expand(state, estimate, out)?,
                _ => break out.set_filled(bytes as usize / size_of::<u64>()),
            }
        }
        if self.leaves_estimates {
            out.estimate_each(self.width, |_| None);
        }
        if let Some(canonical) = self.canonical {
            out.canonicalise(self.width, canonical);
        }
        Ok(())
    }

    fn depth_first(&mut self, subtree: DepthFirst) -> Option<Searched> {
        match (self.subtrees, self.canonical) {
            _ if self.leaves_estimates || self.folding.is_some() => None,
            (Some(own), _) => own.search(subtree),
            (_, Some(_)) => None,
            _ if let Some(native) = self.native => {
                native.depth_first(subtree, &self.params, &mut self.records)
            }
            _ => {
                let searcher = self.portable.as_ref()?.0.searcher()?;
                let machine =
                    self.searching.get_or_insert_with(|| searcher.code.machine(&self.params));
                searcher.search(subtree, machine, &mut self.records)
            }
        }
    }
}

struct NoEvaluator<'a>(&'a Program);

fn too_many_steps() -> Diagnostic {
    Diagnostic::new(
        Code::Limit,
        "the rules derived from this puzzle take too many steps in a state",
    )
    .help("use `astar`, with a heuristic that needs no tables")
}

impl Space for NoEvaluator<'_> {
    type Fault = Diagnostic;

    fn width(&self) -> usize {
        self.0.layout.width()
    }

    fn state_bits(&self) -> u32 {
        self.0.layout.bits
    }

    fn is_goal(&mut self, _: &[u64]) -> Result<bool, Diagnostic> {
        Err(too_many_steps())
    }

    fn estimate(&mut self, _: &[u64]) -> Result<u64, Diagnostic> {
        Err(too_many_steps())
    }

    fn expand(&mut self, _: &[u64], _: u64, _: &mut Successors) -> Result<(), Failure<Diagnostic>> {
        Err(Failure::Fault(too_many_steps()))
    }
}
