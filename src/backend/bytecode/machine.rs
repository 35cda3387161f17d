//! Runs bytecode.

use std::sync::Arc;

use super::descent::{Child, Descent};
use super::instruction::{Address, Instruction, Probe, Register, Write};
use crate::backend::listed::Listed;
use crate::backend::routine::{BAILED, FULL, STOPPED};
use crate::search::space::Successors;
use crate::source::limits;
use crate::task::kernel::Kernel;
use crate::task::table::Table;

/// These registers hold the same in every program.
pub const ZERO: Register = 0;
pub const ESTIMATE: Register = 1;
/// A depth-first search's result at a goal.
pub const FOUND: u64 = 1;

/// A task's routines, as instructions and the lists that they refer to.
#[derive(Default)]
pub struct Bytecode {
    pub(super) instructions: Vec<Instruction>,
    /// Where each routine begins.
    pub(super) routines: Vec<Address>,
    /// What each register holds at first. One that holds a constant is never written.
    pub(super) registers: Vec<i64>,
    /// The register for each run-time param that is read, after its index.
    pub(super) params: Vec<(usize, Register)>,
    pub(super) targets: Vec<Address>,
    pub(super) choices: Vec<Register>,
    pub(super) probes: Vec<Probe>,
    /// How many more there were, which have been joined to their neighbours.
    pub(super) paired_probes: usize,
    pub(super) writes: Vec<Write>,
    pub(super) listed: Vec<Arc<Listed>>,
    pub(super) live: Vec<Register>,
    /// The small tables, one after another.
    pub(super) entries: Vec<i64>,
    pub(super) tables: Vec<Table>,
    pub(super) kernels: Vec<Arc<Kernel>>,
}

/// One thread's registers.
pub struct Machine<'a> {
    pub(super) code: &'a Bytecode,
    pub(super) registers: Vec<i64>,
    /// The instructions carried out so far.
    pub executed: u64,
}

impl Bytecode {
    /// The instructions, with each item of their lists counted as one.
    pub fn size(&self) -> usize {
        self.instructions.len()
            + self.probes.len()
            + self.paired_probes
            + self.writes.len()
            + self.choices.len() / 2
    }

    pub fn machine(&self, params: &[i64]) -> Machine<'_> {
        let mut machine = Machine { code: self, registers: self.registers.clone(), executed: 0 };
        machine.set_params(params);
        machine
    }

    #[inline(always)]
    fn entry(&self, probe: &Probe, state: &[u64]) -> i64 {
        let code = (state[probe.word as usize] >> probe.shift) as u32 & probe.mask;
        self.entries[probe.table as usize + code as usize]
    }
}

impl Machine<'_> {
    pub fn set_params(&mut self, params: &[i64]) {
        self.code
            .params
            .iter()
            .for_each(|&(index, to)| self.registers[to as usize] = params[index]);
    }

    /// Runs a [routine](crate::backend::routine).
    pub fn run(&mut self, routine: usize, state: &[u64], estimate: u64, buffer: &mut [u64]) -> u64 {
        let (result, executed) =
            self.code.execute(routine, &mut self.registers, (state, estimate), buffer, &mut ());
        self.executed += executed;
        result
    }
}

impl Bytecode {
    /// Gives the routine's result, and the instructions that it took.
    #[inline(always)]
    pub(super) fn execute(
        &self,
        routine: usize,
        registers: &mut [i64],
        (state, estimate): (&[u64], u64),
        buffer: &mut [u64],
        descent: &mut impl Descent,
    ) -> (u64, u64) {
        use Instruction::*;
        let code = self;
        let (instructions, stride) = (&code.instructions[..], Successors::STATE + state.len());
        let (mut next, mut filled, mut executed) = (code.routines[routine], 0, 0);
        let mut turns_left = limits::LOOP_STEPS as i64;
        macro_rules! r {
            ($register:expr) => {
                registers[$register as usize]
            };
        }
        let own_estimate = estimate as i64;
        r![ESTIMATE] = own_estimate;
        let result = loop {
            let instruction = &instructions[next as usize];
            (next, executed) = (next + 1, executed + 1);
            match *instruction {
                Copy(to, from) => r![to] = r![from],
                Word(to, index) => r![to] = state[r![index] as usize] as i64,
                Field { to, word, rotation, mask } => {
                    r![to] = state[word as usize].rotate_right(rotation.into()) as i64 & r![mask]
                }
                Entry(to, table, index) => {
                    r![to] = code.entries[table as usize + r![index] as usize]
                }
                LargeEntry(to, table, index) => r![to] = code.tables[table as usize].get(r![index]),
                AddEntries(to, first, probes) => {
                    let entries = probes.of(&code.probes).iter().map(|it| code.entry(it, state));
                    r![to] = entries.fold(r![first], i64::wrapping_add);
                }
                AndEntries(to, first, probes) => {
                    let entries = probes.of(&code.probes).iter().map(|it| code.entry(it, state));
                    r![to] = entries.fold(r![first], |all, entry| all & entry);
                }
                AddEntry(to, first, probe) => {
                    r![to] = r![first].wrapping_add(code.entry(&code.probes[probe as usize], state))
                }
                Add(to, a, b) => r![to] = r![a].wrapping_add(r![b]),
                Sub(to, a, b) => r![to] = r![a].wrapping_sub(r![b]),
                Mul(to, a, b) => r![to] = r![a].wrapping_mul(r![b]),
                And(to, a, b) => r![to] = r![a] & r![b],
                Or(to, a, b) => r![to] = r![a] | r![b],
                Xor(to, a, b) => r![to] = r![a] ^ r![b],
                Shl(to, a, b) => r![to] = r![a].wrapping_shl(r![b] as u32),
                ShrUnsigned(to, a, b) => r![to] = (r![a] as u64).wrapping_shr(r![b] as u32) as i64,
                Eq(to, a, b) => r![to] = (r![a] == r![b]).into(),
                Less(to, a, b) => r![to] = (r![a] < r![b]).into(),
                Max(to, a, b) => r![to] = r![a].max(r![b]),
                MinUnsigned(to, a, b) => r![to] = (r![a] as u64).min(r![b] as u64) as i64,
                TrailingZeros(to, a) => r![to] = r![a].trailing_zeros().into(),
                Binary(op, to, a, b) => r![to] = op.apply(r![a], r![b]),
                Unary(op, to, a) => r![to] = op.apply(r![a]),
                Select { to, test, yes, no } => {
                    r![to] = std::hint::select_unpredictable(r![test] != 0, r![yes], r![no])
                }
                Choose(to, key, choices) => {
                    r![to] = r![choices.of(&code.choices)[r![key] as usize]]
                }
                Call { kernel, arguments } => {
                    let kernel = &code.kernels[kernel as usize];
                    let (before, results) = registers.split_at_mut(arguments.end as usize);
                    kernel.run(arguments.of(before), &mut results[..kernel.result_count()]);
                }

                Jump(to) => next = to,
                JumpOnEq { a, b, when, to } if (r![a] == r![b]) == when => next = to,
                JumpOnLess { a, b, when, to } if (r![a] < r![b]) == when => next = to,
                JumpUnlessMasked { word, mask, bits, to }
                    if state[word as usize] as i64 & r![mask] != r![bits] =>
                {
                    next = to
                }
                JumpOnEq { .. } | JumpOnLess { .. } | JumpUnlessMasked { .. } => {}
                Switch(pivot, targets) => {
                    next = *targets.of(&code.targets).get(r![pivot] as usize).unwrap_or(&next)
                }
                NextBit(set, targets) => {
                    let bits = r![set];
                    if bits != 0 {
                        r![set] = bits & bits.wrapping_sub(1);
                        next = code.targets[(targets.first + bits.trailing_zeros()) as usize];
                    }
                }
                Spend(turns) => {
                    turns_left -= r![turns].max(0);
                    if turns_left < 0 {
                        break BAILED;
                    }
                }

                Build(writes, if_unchanged) => {
                    let Some(child) = buffer.get_mut(filled + Successors::STATE..filled + stride)
                    else {
                        break FULL;
                    };
                    copy_words(child, state);
                    for write in writes.of(&code.writes) {
                        let word = &mut child[r![write.word] as usize];
                        *word = (*word as i64 & r![write.keep] | r![write.bits]) as u64;
                    }
                    if are_equal(child, state) || descent.goes_back(child) {
                        next = if_unchanged;
                    }
                }
                BuildWord { word, keep, bits, if_unchanged } => {
                    let Some(child) = buffer.get_mut(filled + Successors::STATE..filled + stride)
                    else {
                        break FULL;
                    };
                    let old = state[word as usize];
                    let new = (old as i64 & r![keep] | r![bits[0]] | r![bits[1]]) as u64;
                    if state.len() > 1 {
                        copy_words(child, state);
                    }
                    child[word as usize] = new;
                    if new == old || descent.goes_back(child) {
                        next = if_unchanged;
                    }
                }
                Keep { operator, cost, estimate } => {
                    let record = &mut buffer[filled..filled + Successors::STATE];
                    record[Successors::OPERATOR] = r![operator] as u64;
                    record[Successors::COST] = r![cost] as u64;
                    record[Successors::ESTIMATE] = r![estimate] as u64;
                    filled += stride;
                }
                KeepListed(index) => {
                    match code.listed[index as usize].expand(state, &mut buffer[filled..]) {
                        Some(more) => filled += more,
                        None => break FULL,
                    }
                }
                Count if descent.count() => {}
                Count => break STOPPED,
                Descend { cost, estimate, into, live } => {
                    let (cost, estimate) = (r![cost] as u64, r![estimate] as u64);
                    let child =
                        Child { cost, estimate, into: into.into(), live: live.of(&code.live) };
                    match descent.descend(child, registers, buffer) {
                        0 => r![ESTIMATE] = own_estimate,
                        result => break result,
                    }
                }
                Return(result) => break r![result] as u64,
                Finish => break (filled * size_of::<u64>()) as u64,
            }
        };
        (result, executed)
    }
}

/// Most states are so narrow that a call to `memcmp` would cost more than the comparison.
#[inline(always)]
pub(super) fn are_equal(a: &[u64], b: &[u64]) -> bool {
    match (a, b) {
        ([a], [b]) => a == b,
        _ => a.iter().zip(b).all(|(a, b)| a == b),
    }
}

/// The same holds for `memcpy`.
#[inline(always)]
fn copy_words(to: &mut [u64], from: &[u64]) {
    match (to, from) {
        ([a], &[x]) => *a = x,
        ([a, b], &[x, y]) => (*a, *b) = (x, y),
        ([a, b, c], &[x, y, z]) => (*a, *b, *c) = (x, y, z),
        (to, from) => to.copy_from_slice(from),
    }
}
