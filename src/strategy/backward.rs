//! What `bidirectional` needs beyond the rules: the moves that undo them, and the goal states.

use super::Instance;
use crate::backend::{Jit, Program};
use crate::source::wording::grouped;
use crate::source::{Code, Diagnostic};
use crate::task::Variable;
use crate::task::layout::Layout;
use crate::task::reverse::reversed;

/// States that may be tried as goals, by filling in the cells that the goal leaves open.
const MOST_CANDIDATES: u64 = 1 << 24;

pub struct Backward {
    pub program: Program,
    /// The code in each slot that is not open.
    codes: Vec<u64>,
    open: Vec<(usize, Variable)>,
}

impl Backward {
    pub fn new(instance: &dyn Instance, layout: &Layout, jit: Jit) -> Result<Backward, Diagnostic> {
        let refusal = |why: &str| {
            Diagnostic::new(
                Code::Usage,
                format!("`bidirectional` cannot search this puzzle: {why}"),
            )
        };
        let irreversible = |_| {
            refusal("its moves cannot be reversed")
                .help("they overwrite too much, or are too many; use `astar`")
        };
        let task = instance.analyses().map_err(irreversible)?.task();
        let fixed = task.goal_codes();
        let open = (0..fixed.len()).filter(|&slot| fixed[slot].is_none() && !task.is_frozen[slot]);
        let open: Vec<_> = open.map(|slot| (slot, task.owner(slot).clone())).collect();
        if open.iter().map(|(_, it)| it.code_count).fold(1, u64::saturating_mul) > MOST_CANDIDATES {
            let label = format!(
                "the cells that this leaves open can be filled in over {} ways",
                grouped(MOST_CANDIDATES)
            );
            return Err(refusal("its goal is not one state")
                .at(instance.goal_span(), label)
                .help("give the goal as a board, or use `astar`"));
        }
        let code = |slot: usize| fixed[slot].filter(|_| !task.is_frozen[slot]);
        let codes = (0..fixed.len()).map(|slot| code(slot).unwrap_or(task.start[slot])).collect();
        let undoing = reversed(task.clone()).map_err(irreversible)?;
        Ok(Backward { program: Program::blind(undoing, layout.clone(), jit), codes, open })
    }

    /// Every way to fill in the open slots, packed.
    pub fn goals(&self) -> impl Iterator<Item = Vec<u64>> {
        let mut codes = self.codes.clone();
        (0..self.open.iter().map(|(_, it)| it.code_count).product()).filter_map(
            move |mut digits: u64| {
                for (slot, variable) in self.open.iter().rev() {
                    (digits, codes[*slot]) =
                        (digits / variable.code_count, digits % variable.code_count);
                    if !variable.holds(codes[*slot]) {
                        return None;
                    }
                }
                Some(self.program.layout.pack_codes(codes.iter().copied()))
            },
        )
    }
}
