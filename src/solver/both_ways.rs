//! What `bidirectional` needs beyond the rules: the moves that undo them, and the goal states.

use crate::model::Model;
use crate::native::Compiled;
use crate::source::wording::grouped;
use crate::source::{Code, Diagnostic};
use crate::task::ground::{Fallible, Ground};
use crate::task::layout::Layout;
use crate::task::reverse::reversed;
use crate::task::term::Term;

/// States that are tried as goals, by filling in the cells that the goal leaves open.
const MOST_CANDIDATES: u64 = 1 << 24;

pub struct Backward {
    pub code: Compiled,
    /// Packed, one after another.
    pub goals: Vec<u64>,
}

pub fn backward(
    model: &Model,
    ground: Option<&Ground>,
    layout: &Layout,
) -> Result<Backward, Diagnostic> {
    let refusal = |why: &str| {
        Diagnostic::new(Code::Usage, format!("`bidirectional` cannot search this puzzle: {why}"))
    };
    let irreversible = || {
        refusal("its moves cannot be reversed")
            .help("they overwrite too much, or are too many; use `astar`")
    };
    let ground = ground.ok_or_else(irreversible)?;

    let fixed = ground.goal_codes(model);
    let open: Vec<_> =
        (0..fixed.len()).filter(|&slot| fixed[slot].is_none() && !ground.is_frozen[slot]).collect();
    let candidates =
        open.iter().map(|&slot| model.owner(slot).domain.code_count()).fold(1, u64::saturating_mul);
    if candidates > MOST_CANDIDATES {
        let label = format!(
            "the cells that this leaves open can be filled in over {} ways",
            grouped(MOST_CANDIDATES)
        );
        return Err(refusal("its goal is not one state")
            .at(&model.goal.span, label)
            .help("give the goal as a board, or use `astar`"));
    }
    let mut undoing = reversed(model, ground.clone()).map_err(|_| irreversible())?;
    let code = Compiled::new(&mut undoing, Fallible::safe(Term::ZERO), layout.clone())
        .map_err(|why| refusal(&why.to_string()))?;

    let mut codes: Vec<_> = (0..fixed.len())
        .map(|slot| fixed[slot].filter(|_| !ground.is_frozen[slot]).unwrap_or(ground.start[slot]))
        .collect();
    let mut goals = Vec::new();
    each_filling(model, &open, &mut codes, &mut |codes| {
        let state = layout.pack_codes(codes.iter().copied());
        goals.extend(state.iter().filter(|_| code.is_goal(&state, &[]) == Some(true)));
    });
    Ok(Backward { code, goals })
}

fn each_filling(model: &Model, open: &[usize], codes: &mut [u64], visit: &mut dyn FnMut(&[u64])) {
    let Some((&slot, rest)) = open.split_first() else { return visit(codes) };
    for code in model.owner(slot).domain.codes() {
        codes[slot] = code;
        each_filling(model, rest, codes, visit);
    }
}
