//! Compiled rules with no evaluator behind them, for derived puzzles whose rules cannot fault.

use std::marker::PhantomData;

use super::Compiled;
use crate::search::space::{Failure, Space, Successors};

/// It never gives a `Fault`. A loop that is too long counts as running out of room.
pub struct Unchecked<'a, Fault>(&'a Compiled, PhantomData<Fault>);

impl<'a, Fault> Unchecked<'a, Fault> {
    pub fn new(code: &'a Compiled) -> Self {
        Unchecked(code, PhantomData)
    }
}

impl<Fault: Send> Space for Unchecked<'_, Fault> {
    type Fault = Fault;

    fn width(&self) -> usize {
        self.0.layout.width()
    }

    fn state_bits(&self) -> u32 {
        self.0.layout.bits
    }

    fn is_goal(&mut self, state: &[u64]) -> Result<bool, Fault> {
        Ok(self.0.is_goal(state, &[]).unwrap_or(true))
    }

    fn estimate(&mut self, state: &[u64]) -> Result<u64, Fault> {
        Ok(self.0.estimate(state, &[]).unwrap_or(0))
    }

    fn expand(
        &mut self,
        state: &[u64],
        estimate: u64,
        out: &mut Successors,
    ) -> Result<(), Failure<Fault>> {
        Ok(self.0.expand(state, &[], estimate, out).ok_or(Failure::OutOfMemory)??)
    }
}
