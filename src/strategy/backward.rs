//! What `bidirectional` needs beyond the rules: the moves that undo them, and the goal states.

use super::Instance;
use crate::analysis::Analyses;
use crate::backend::{Jit, Program};
use crate::search::limits::Abort;
use crate::search::stop::Stop;
use crate::source::wording::grouped;
use crate::source::{Code, Diagnostic};
use crate::task::layout::Layout;
use crate::task::reverse::reversed;
use crate::task::{Board, Task, Variable};

/// States that may be tried as goals, by filling in the cells that the goal leaves open.
const MOST_CANDIDATES: u64 = 1 << 24;
/// With more, the boards that meet the goal are listed first.
const FEW_CANDIDATES: u64 = 1 << 12;

pub struct Backward {
    pub program: Program,
    templates: Vec<Template>,
}

/// States among which are all the goals.
pub type Candidates = Box<dyn Iterator<Item = Vec<u64>> + Send>;

/// A board that meets the goal, or may.
#[derive(Clone)]
struct Template {
    /// The code in each slot that is not open.
    codes: Vec<u64>,
    open: Vec<(usize, Variable)>,
}

impl Template {
    fn new(task: &Task, board: &Board) -> Template {
        let open = (0..board.len()).filter(|&slot| board[slot].is_none() && !task.is_frozen[slot]);
        let code = |slot: usize| board[slot].filter(|_| !task.is_frozen[slot]);
        Template {
            codes: (0..board.len()).map(|slot| code(slot).unwrap_or(task.start[slot])).collect(),
            open: open.map(|slot| (slot, task.owner(slot).clone())).collect(),
        }
    }

    fn filling_count(&self) -> u64 {
        self.open.iter().map(|(_, it)| it.code_count).fold(1, u64::saturating_mul)
    }

    /// `None` if some slot cannot hold its code.
    fn filling(&self, mut digits: u64) -> Option<Vec<u64>> {
        let mut codes = self.codes.clone();
        for (slot, variable) in self.open.iter().rev() {
            let code = Some(digits % variable.code_count).filter(|&it| variable.holds(it))?;
            (digits, codes[*slot]) = (digits / variable.code_count, code);
        }
        Some(codes)
    }
}

fn filling_count(templates: &[Template]) -> u64 {
    templates.iter().map(Template::filling_count).fold(0, u64::saturating_add)
}

fn templates(analyses: &Analyses) -> Vec<Template> {
    let task = analyses.task();
    let whole = vec![Template::new(task, &task.goal_codes())];
    match (filling_count(&whole) > FEW_CANDIDATES).then(|| analyses.goal_boards()).flatten() {
        Some(boards) => boards.iter().map(|board| Template::new(task, board)).collect(),
        None => whole,
    }
}

/// The states that have to be tried, to find all the goals.
pub fn candidate_count(analyses: &Analyses) -> u64 {
    filling_count(&templates(analyses))
}

impl Backward {
    pub fn new(
        instance: &dyn Instance,
        layout: &Layout,
        jit: Jit,
        stop: &Stop,
    ) -> Result<Backward, Abort<Diagnostic>> {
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
        let analyses = instance.analyses().map_err(irreversible)?;
        let (task, templates) = (analyses.task(), templates(analyses));
        if filling_count(&templates) > MOST_CANDIDATES {
            let label = format!(
                "the cells that this leaves open can be filled in over {} ways",
                grouped(MOST_CANDIDATES)
            );
            return Err(refusal("its goal is not one state")
                .at(instance.goal_span(), label)
                .help("give the goal as a board, or use `astar`")
                .into());
        }
        let quick = analyses.quickly_reversed().cloned();
        let undoing = quick.map_or_else(|| reversed(task.clone(), u64::MAX, stop), Ok);
        stop.check()?;
        let undoing = undoing.map_err(irreversible)?;
        Ok(Backward { program: Program::blind(undoing, layout.clone(), jit), templates })
    }

    /// Every way to fill in the open slots, packed.
    pub fn goals(&self) -> Candidates {
        let layout = self.program.layout.clone();
        let fillings =
            |it: Template| (0..it.filling_count()).filter_map(move |digits| it.filling(digits));
        Box::new(
            self.templates
                .clone()
                .into_iter()
                .flat_map(fillings)
                .map(move |codes| layout.pack_codes(codes)),
        )
    }
}
