//! What is kept while bytecode is written: registers, labels, and the terms that are at hand.

use foldhash::HashMap;

use super::instruction::{Address, Instruction, Register, Run};
use super::machine::{Bytecode, ESTIMATE, ZERO};
use crate::backend::schedule::Schedule;
use crate::task::term::{Node, TableId, Term, Terms};

/// A place in the code that may not have been reached yet.
pub type Label = Address;

pub struct Assembler<'a> {
    pub terms: &'a Terms,
    pub code: Bytecode,
    pub schedule: Schedule,
    /// By term: whether another term is its only user, and so may fold it into its own instruction.
    pub is_private: Vec<bool>,
    /// By term: its first register, if it has been computed on every path to here.
    known: Vec<Option<Register>>,
    /// The same terms, in order, so that a branch can forget its own.
    learned: Vec<Term>,
    /// How many of those were learned outside the innermost scope.
    outer_count: usize,
    /// The bits still to be tried by each loop around here.
    pub sets_under_way: Vec<Register>,
    constants: HashMap<i64, Register>,
    /// Where each small table begins among the entries.
    pub small_tables: HashMap<TableId, u32>,
    labels: Vec<Address>,
}

impl<'a> Assembler<'a> {
    pub fn new(terms: &'a Terms, is_private: Vec<bool>) -> Self {
        Assembler {
            terms,
            code: Bytecode { registers: vec![0; ESTIMATE as usize + 1], ..Bytecode::default() },
            schedule: Schedule::new(terms, &[], |_| false),
            is_private,
            known: vec![None; terms.len()],
            learned: Vec::new(),
            outer_count: 0,
            sets_under_way: Vec::new(),
            constants: HashMap::from_iter([(0, ZERO)]),
            small_tables: HashMap::default(),
            labels: Vec::new(),
        }
    }

    pub fn emit(&mut self, instruction: Instruction) {
        self.code.instructions.push(instruction);
    }

    /// Emits an instruction whose result goes into a new register, and gives that.
    pub fn compute(&mut self, instruction: impl FnOnce(Register) -> Instruction) -> Register {
        let to = self.registers(1);
        self.emit(instruction(to));
        to
    }

    /// The first of some new registers.
    pub fn registers(&mut self, count: usize) -> Register {
        let first = self.code.registers.len();
        self.code.registers.resize(first + count, 0);
        first as Register
    }

    pub fn constant(&mut self, value: i64) -> Register {
        let registers = &mut self.code.registers;
        *self.constants.entry(value).or_insert_with(|| {
            registers.push(value);
            registers.len() as Register - 1
        })
    }

    pub fn label(&mut self) -> Label {
        self.labels.push(0);
        self.labels.len() as Label - 1
    }

    /// Puts the label at the next instruction.
    pub fn place(&mut self, label: Label) {
        self.labels[label as usize] = self.code.instructions.len() as Address;
    }

    pub fn label_here(&mut self) -> Label {
        let label = self.label();
        self.place(label);
        label
    }

    pub fn known(&self, term: Term) -> Option<Register> {
        self.known[term.index()]
    }

    pub fn learn(&mut self, term: Term, register: Register) {
        self.known[term.index()] = Some(register);
        self.learned.push(term);
    }

    /// For code that may not run, so that nothing after it relies on what it computes.
    pub fn scoped(&mut self, emit: impl FnOnce(&mut Self)) {
        let count = self.learned.len();
        let outer_count = std::mem::replace(&mut self.outer_count, count);
        emit(self);
        self.outer_count = outer_count;
        self.learned.drain(count..).for_each(|term| self.known[term.index()] = None);
    }

    /// Lists the registers that the code after the innermost scope may read, apart from constants.
    pub fn outer_registers(&mut self) -> Run {
        let (terms, first) = (self.terms, self.code.live.len());
        for &term in &self.learned[..self.outer_count] {
            let count = match terms.node(term) {
                Node::Loop(index) => terms.loop_at(index).carried.len(),
                Node::Call(index) => terms.calls()[index].kernel.result_count(),
                _ => 1,
            };
            let held = self.known[term.index()].into_iter().flat_map(|it| (it..).take(count));
            self.code.live.extend(held);
        }
        self.code.live.extend(&self.sets_under_way);
        Run::between(first, self.code.live.len())
    }

    /// Turns labels into addresses. A jump to a jump goes straight on.
    pub fn finish(self) -> Bytecode {
        let Assembler { mut code, labels, .. } = self;
        let resolve = |mut label: Label| {
            while let Instruction::Jump(further) =
                code.instructions[labels[label as usize] as usize]
            {
                label = further;
            }
            labels[label as usize]
        };
        let addresses: Vec<_> = (0..labels.len() as Label).map(resolve).collect();
        let jumps = code.instructions.iter_mut().filter_map(Instruction::target);
        for target in jumps.chain(&mut code.targets).chain(&mut code.routines) {
            *target = addresses[*target as usize];
        }
        code
    }
}
