//! In a permutation puzzle, IDA* skips a sequence of moves if a shorter or an earlier one does the same.

use std::sync::Arc;

use crate::analysis::move_pruning::Automaton;
use crate::search::engine::Procedure;
use crate::source::wording::count;
use crate::strategy::compiled::{Rewriting, Transformation};
use crate::strategy::configuration::Configuration;
use crate::strategy::reduction::Reduction;
use crate::strategy::run::Run;
use crate::strategy::technique::{Declaration, Technique, Turn};
use crate::task::Task;

pub const DECLARATION: Declaration =
    Declaration::reduction::<MovePruning>(Reduction::MovePruning, applies);

/// A count needs every path, and ranks never search depth first.
pub fn applies(configuration: &Configuration) -> bool {
    !configuration.counts() && !configuration.has_ranks()
}

#[derive(Clone, Default)]
struct MovePruning {
    has_looked: bool,
}

impl Transformation for Arc<Automaton> {
    fn reduction(&self) -> Reduction {
        Reduction::MovePruning
    }

    /// A search that stores states would keep one for each state of the automaton.
    fn suits(&self, procedure: Procedure) -> bool {
        procedure.is_depth_first()
    }

    fn rewriting(&self) -> Option<&dyn Rewriting> {
        Some(self)
    }
}

impl Rewriting for Arc<Automaton> {
    fn rewrite(&self, task: &Task) -> Option<Task> {
        let mut task = task.clone().unrolled().ok()?;
        self.add_to(&mut task);
        Some(task)
    }

    fn automaton(&self) -> Option<&Arc<Automaton>> {
        Some(self)
    }
}

impl Technique for MovePruning {
    fn due(&self, run: &Run) -> Option<u64> {
        (!self.has_looked && run.course.plain.program.is_some()).then(|| run.analysis_due())
    }

    fn take_turn(&mut self, run: &mut Run) -> Turn {
        self.has_looked = true;
        let Ok(analyses) = run.instance.analyses() else { return Ok(()) };
        let Some(automaton) = analyses.needless_sequences() else { return Ok(()) };
        run.note(format!(
            "{} are needless, so a depth-first search tries about {:.2} of the {} moves in each state.",
            count(automaton.needless, "short sequence"), automaton.branching, automaton.next[0].len()
        ));
        let plan = run.plan().with(Arc::clone(automaton));
        match automaton.suits(plan.procedure) {
            true => run.adopt(run.compile(plan)),
            false => run.course.approach.plan = plan,
        }
        Ok(())
    }

    fn copy(&self) -> Option<Box<dyn Technique>> {
        Some(Box::new(self.clone()))
    }
}
