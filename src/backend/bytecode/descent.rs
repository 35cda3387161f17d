//! What the machine leaves to a depth-first search.

use super::instruction::Register;

/// A successor that has been built, and the routine to search below it with.
pub struct Child<'a> {
    pub cost: u64,
    pub estimate: u64,
    pub into: usize,
    /// The registers to keep.
    pub live: &'a [Register],
}

pub trait Descent {
    /// Counts an expansion, and says whether the search goes on.
    fn count(&mut self) -> bool;

    /// Whether a successor that has just been built is already known to be the parent.
    fn goes_back(&self, child: &[u64]) -> bool;

    /// The child is in the first of the `records`. Any result but 0 ends the search.
    fn descend(&mut self, child: Child, registers: &mut [i64], records: &mut [u64]) -> u64;
}

/// For the other routines.
impl Descent for () {
    fn count(&mut self) -> bool {
        unreachable!("only a search counts")
    }

    #[inline(always)]
    fn goes_back(&self, _: &[u64]) -> bool {
        false
    }

    fn descend(&mut self, _: Child, _: &mut [i64], _: &mut [u64]) -> u64 {
        unreachable!("only a search descends")
    }
}
