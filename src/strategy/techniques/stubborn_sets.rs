//! Where moves fall into groups that leave one another alone, a search takes one part of the goal
//! that is not met, and tries only the groups that can change it. Some move of those must come
//! sooner or later, and it may as well come first.

use std::sync::Arc;

use crate::analysis::interference::Groups;
use crate::search::engine::Procedure;
use crate::search::parallel::checkpoint::Position;
use crate::source::wording::grouped;
use crate::strategy::approach::Approach;
use crate::strategy::compiled::{Rewriting, Transformation};
use crate::strategy::configuration::Growth;
use crate::strategy::reduction::Reduction;
use crate::strategy::run::Run;
use crate::strategy::technique::{Declaration, Technique, Turn};
use crate::task::Task;
use crate::task::operations::Binary;
use crate::task::term::Term;

pub const DECLARATION: Declaration =
    Declaration::reduction::<StubbornSets>(Reduction::StubbornSets, |it| !it.counts());

#[derive(Clone, Default)]
struct StubbornSets {
    has_looked: bool,
}

impl Transformation for Arc<Groups> {
    fn reduction(&self) -> Reduction {
        Reduction::StubbornSets
    }

    /// Each of those counts on moves that may have been left out.
    fn conflicts(&self) -> &'static [Reduction] {
        &[Reduction::MovePruning, Reduction::Folding]
    }

    fn suits(&self, procedure: Procedure) -> bool {
        procedure != Procedure::Bidirectional
    }

    fn rewriting(&self) -> Option<&dyn Rewriting> {
        Some(self)
    }
}

impl Rewriting for Arc<Groups> {
    fn rewrite(&self, task: &Task) -> Option<Task> {
        let mut task = task.clone();
        let terms = &mut task.terms;
        let (table, part) = (
            terms.add_table(&Vec::from_iter(self.tried().map(i64::from))),
            self.first_unmet(terms),
        );
        let row = terms.with(Binary::Mul, part, self.count as i64);
        for operator in &mut task.operators {
            let (counter, count) =
                operator.repeat.map_or((Term::ZERO, 1), |it| (it.counter, it.count));
            let groups = (operator.id..operator.id + count)
                .map(|id| self.of_move.get(id).map_or(0, |&it| it as i64));
            let group = terms.tabulated(&Vec::from_iter(groups), counter);
            let index = terms.add(row, group);
            let is_tried = terms.lookup(table, index);
            operator.guard.value = terms.and(is_tried, operator.guard.value);
        }
        Some(task)
    }
}

/// Other techniques soon take the rules apart anyway, unless the file has a heuristic of its own.
fn wait(run: &Run) -> u64 {
    run.after(if run.configuration.growth == Growth::FromNothing { 50_000 } else { 1_000_000 })
}

/// With a phrase for it.
fn with_groups(run: &Run) -> Option<(Approach, String)> {
    let groups = run.instance.analyses().ok()?.groups_of_moves()?;
    let what = format!(
        "Mending one part of the goal at a time, with {} independent groups of moves,",
        grouped(groups.count)
    );
    Some((run.compile(run.plan().with(Arc::clone(groups))), what))
}

impl Technique for StubbornSets {
    fn due(&self, run: &Run) -> Option<u64> {
        (!self.has_looked && run.latest.is_some() && run.course.plain.program.is_some())
            .then(|| wait(run))
    }

    fn take_turn(&mut self, run: &mut Run) -> Turn {
        self.has_looked = true;
        let Some((approach, what)) = with_groups(run) else { return Ok(()) };
        let Some(trial) = run.measured_trial(|before| before / 3 * 2)? else { return Ok(()) };
        run.adopt_if_better(&what, approach, trial).map(drop)
    }

    fn copy(&self) -> Option<Box<dyn Technique>> {
        Some(Box::new(self.clone()))
    }

    fn resume(&mut self, run: &mut Run, position: &Position) -> Turn {
        let is_used = position.uses(Reduction::StubbornSets.name());
        self.has_looked = is_used || run.effort > wait(run);
        if is_used && let Some((approach, _)) = with_groups(run) {
            run.adopt(approach);
        }
        Ok(())
    }
}
