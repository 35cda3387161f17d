//! What a move may use up: a cell that is still as it was at the start, a bit, or a counter's value.

use super::partial::Partial;
use crate::task::Task;
use crate::task::operations::Bounds;

/// A slot with more codes than this is no counter, and may be a set.
const FEW_CODES: u64 = 64;

/// A fact about one slot that holds at the start.
pub struct Resource {
    pub slot: usize,
    /// What the slot may hold while it is there, and once it has gone.
    pub present: Partial,
    pub gone: Partial,
}

pub fn is_wide(task: &Task, slot: usize) -> bool {
    let codes = task.owner(slot).code_count;
    codes > FEW_CODES && codes.is_power_of_two()
}

/// In the order of their slots. Whether one stays gone is yet to be shown.
pub fn candidates(task: &Task) -> Vec<Resource> {
    let mut all = Vec::new();
    for slot in (0..task.start.len()).filter(|&it| !task.is_frozen[it]) {
        let (owner, start) = (task.owner(slot), task.start[slot] as i64);
        let mut add = |present, gone| all.push(Resource { slot, present, gone });
        let is_small_scalar = owner.len == 1 && (3..=FEW_CODES).contains(&owner.code_count);
        if is_wide(task, slot) || (is_small_scalar && owner.code_count.is_power_of_two()) {
            for bit in (0..owner.bits()).map(|it| 1 << it) {
                let (zero, one) = (!start & bit, start & bit);
                add(Partial::with_bits(zero, one), Partial::with_bits(one, zero));
            }
        }
        if is_small_scalar {
            for most in start..owner.code_count as i64 - 1 {
                let sides =
                    [Bounds { low: 0, high: most }, Bounds { low: most + 1, high: i64::MAX }];
                add(Partial::within(sides[0]), Partial::within(sides[1]));
            }
        } else if !is_wide(task, slot) {
            add(Partial::exactly(start), Partial::anything_but(start));
        }
    }
    all
}
