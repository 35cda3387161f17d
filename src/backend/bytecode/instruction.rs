//! The instructions of the portable machine. It has as many registers as a routine needs.

use crate::task::operations::{Binary, Unary};

pub type Register = u32;
/// The index of an instruction.
pub type Address = u32;

/// A run of items in one of a program's lists.
#[derive(Debug, Clone, Copy)]
pub struct Run {
    pub first: u32,
    pub end: u32,
}

/// Bits of the state, which index a table that begins at `table` among the entries.
#[derive(Debug, Clone, Copy)]
pub struct Probe {
    pub word: u32,
    pub shift: u32,
    pub mask: u32,
    pub table: u32,
}

/// A successor's word gets the `bits`, and keeps what it had where `keep` has a bit.
#[derive(Debug, Clone, Copy)]
pub struct Write {
    pub word: Register,
    pub keep: Register,
    pub bits: Register,
}

/// An instruction that computes names the register for its result first.
#[derive(Debug, Clone, Copy)]
pub enum Instruction {
    Copy(Register, Register),
    /// The word of the state whose index is in a register.
    Word(Register, Register),
    /// Some bits of a word of the state, once it has been rotated to the right.
    Field {
        to: Register,
        word: u32,
        rotation: u8,
        mask: Register,
    },
    /// From a table that begins at this place among the entries.
    Entry(Register, u32, Register),
    /// From the large table of this index.
    LargeEntry(Register, u32, Register),
    /// The sum of a register and the entries that some probes give.
    AddEntries(Register, Register, Run),
    AndEntries(Register, Register, Run),
    /// Like `AddEntries`, for one probe.
    AddEntry(Register, Register, u32),
    Add(Register, Register, Register),
    Sub(Register, Register, Register),
    Mul(Register, Register, Register),
    And(Register, Register, Register),
    Or(Register, Register, Register),
    Xor(Register, Register, Register),
    Shl(Register, Register, Register),
    ShrUnsigned(Register, Register, Register),
    Eq(Register, Register, Register),
    Less(Register, Register, Register),
    Max(Register, Register, Register),
    MinUnsigned(Register, Register, Register),
    TrailingZeros(Register, Register),
    /// Any operation. Those above are frequent enough to be spared a second dispatch.
    Binary(Binary, Register, Register, Register),
    Unary(Unary, Register, Register),
    Select {
        to: Register,
        test: Register,
        yes: Register,
        no: Register,
    },
    /// Copies the register that a run of choices has at the place that another register gives.
    Choose(Register, Register, Run),
    /// Its arguments are in a run of registers, and its results go into those that follow.
    Call {
        kernel: u32,
        arguments: Run,
    },

    Jump(Address),
    /// These jump if whether the two are equal, or the first is less, is as `when` says.
    JumpOnEq {
        a: Register,
        b: Register,
        when: bool,
        to: Address,
    },
    JumpOnLess {
        a: Register,
        b: Register,
        when: bool,
        to: Address,
    },
    JumpUnlessMasked {
        word: u32,
        mask: Register,
        bits: Register,
        to: Address,
    },
    /// Jumps to one of some targets. It goes on if the register is past them.
    Switch(Register, Run),
    /// Clears the lowest bit that is set, and jumps to its target. It goes on if there is none.
    NextBit(Register, Run),
    /// Takes a loop's turns from those that are left, or bails out.
    Spend(Register),

    /// Writes a successor's state, and jumps if that is no other than this one. A depth-first search
    /// may also have it jump if the successor is this state's parent.
    Build(Run, Address),
    /// The same, for one that differs in at most one word. That gets the bits of two registers.
    BuildWord {
        word: u16,
        keep: Register,
        bits: [Register; 2],
        if_unchanged: Address,
    },
    /// Completes the successor.
    Keep {
        operator: Register,
        cost: Register,
        estimate: Register,
    },
    /// Builds and keeps the successors of the listed operators of this index.
    KeepListed(u32),
    /// Counts an expansion of a depth-first search, which may be told to stop.
    Count,
    /// Searches below the successor, with the search's routine of this index, and keeps some registers.
    Descend {
        cost: Register,
        estimate: Register,
        into: u16,
        live: Run,
    },
    Return(Register),
    /// Returns the bytes that the successors fill.
    Finish,
}

impl Instruction {
    /// Where it may jump to, if it has one such place.
    pub fn target(&mut self) -> Option<&mut Address> {
        use Instruction::*;
        match self {
            Jump(to) | JumpOnEq { to, .. } | JumpOnLess { to, .. } => Some(to),
            JumpUnlessMasked { to, .. } | Build(_, to) => Some(to),
            BuildWord { if_unchanged, .. } => Some(if_unchanged),
            _ => None,
        }
    }
}

impl Run {
    pub fn between(first: usize, end: usize) -> Run {
        Run { first: first as u32, end: end as u32 }
    }

    #[inline(always)]
    pub fn of<T>(self, items: &[T]) -> &[T] {
        &items[self.first as usize..self.end as usize]
    }
}
