//! The moves that can ever apply. A board whose signs each stand for two things, such as a box on a
//! target, has many rules, of which only a few suit each cell.

use fixedbitset::FixedBitSet;

use super::operations::Binary;
use super::term::{Node, Term, Terms};
use super::{Operator, Store, Task};

/// With fewer moves there is little to gain, and more would take too long to write out.
const MOVES: std::ops::RangeInclusive<usize> = 64..=1 << 15;
pub const ANY_CODE: u64 = u64::MAX;

pub struct Live {
    /// By id.
    pub moves: FixedBitSet,
    /// By slot, a bit for each code that it can come to hold.
    pub codes: Vec<u64>,
}

/// Whether a set of bits has a code. A slot with more codes than that may hold any or none.
pub fn allows(codes: u64, code: u64) -> bool {
    codes >> code.min(63) & 1 == 1
}

/// Whether a guard asks some cell for a value, as a rewrite's does.
fn tests_a_cell(terms: &Terms, operator: &Operator) -> bool {
    let is_cell = |it: &Term| matches!(terms.node(*it), Node::SlotAt(..));
    terms.literals(operator.guard.value, usize::MAX).into_iter().any(|(test, wanted)| {
        let is_equality = wanted && matches!(terms.node(test), Node::Binary(Binary::Eq, ..));
        is_equality && terms.cone([test], |_| false).iter().any(is_cell)
    })
}

impl Task {
    /// Adds to the `codes` of each slot what moves may have `written` there. A move is held back for as long
    /// as one of its `pins` asks for a code that is neither in those nor in the start. Gives the moves that still are.
    pub(super) fn spread_codes(
        &self,
        pins: &[Vec<(usize, u64)>],
        codes: &mut [u64],
        written: impl Fn(&Store) -> u64,
    ) -> Vec<usize> {
        let mut held_by = vec![Vec::new(); codes.len()];
        let mut waiting = Vec::from_iter(0..self.operators.len());
        while let Some(index) = waiting.pop() {
            let is_missing = |&&(slot, code): &&(usize, u64)| {
                self.start[slot] != code && !allows(codes[slot], code)
            };
            if let Some(&(slot, _)) = pins[index].iter().find(is_missing) {
                held_by[slot].push(index);
                continue;
            }
            for store in &self.operators[index].stores {
                let new = written(store);
                for slot in store.reach(&self.terms) {
                    if new & !codes[slot] != 0 {
                        codes[slot] |= new;
                        waiting.append(&mut held_by[slot]);
                    }
                }
            }
        }
        held_by.concat()
    }

    /// Whether the `image` of each slot with a code that it can hold is such a pair too.
    pub fn keeps_live_codes(&self, image: impl Fn(usize, u64) -> (usize, u64)) -> bool {
        self.live_codes.iter().enumerate().all(|(slot, &codes)| {
            let own = self.owner(slot).codes().take(64).filter(|&code| allows(codes, code));
            own.map(|code| image(slot, code)).all(|(to, code)| allows(self.live_codes[to], code))
        })
    }

    /// `None` unless they are at most half of all, or may now be few enough to have code of their own.
    pub(super) fn live_moves(&self) -> Option<Live> {
        let count = self.operators.iter().map(|it| it.repeat.map_or(1, |it| it.count)).sum();
        let rolled_up = Vec::from_iter(self.operators.iter().filter(|it| it.repeat.is_some()));
        if !MOVES.contains(&count)
            || self.normalises()
            || self.reactions.is_some()
            || self.pointer.is_some()
            || !rolled_up.iter().all(|it| it.case.is_none() && tests_a_cell(&self.terms, it))
        {
            return None;
        }
        if !rolled_up.is_empty() {
            return Some(self.clone().unrolled().ok()?.live());
        }
        let all = FixedBitSet::from_iter(self.operators.iter().map(|it| it.id));
        Some(self.live()).filter(|it| 2 * it.moves.count_ones(..) <= all.count_ones(..))
    }

    fn live(&self) -> Live {
        let bit = |variable: usize, code: Option<i64>| {
            let is_narrow = self.variables[variable].code_count <= u64::BITS.into();
            code.filter(|_| is_narrow).map_or(ANY_CODE, |it| 1 << it)
        };
        let at_start = self.start.iter().enumerate();
        let mut codes = Vec::from_iter(
            at_start.map(|(slot, &it)| bit(self.terms.owner(slot), Some(it as i64))),
        );
        let pins = Vec::from_iter(self.operators.iter().map(|it| it.pins(&self.terms)));
        let written = |store: &Store| bit(store.variable, self.terms.constant(store.code));
        let held = FixedBitSet::from_iter(self.spread_codes(&pins, &mut codes, written));
        let may_fault = |it: &Operator| it.guard.fault != Term::FALSE;
        let live =
            self.operators.iter().enumerate().filter(|it| !held.contains(it.0) || may_fault(it.1));
        Live { moves: live.map(|it| it.1.id).collect(), codes }
    }
}
