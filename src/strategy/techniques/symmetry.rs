//! One state stands for all its images.

use std::sync::Arc;

use crate::analysis::symmetry::{Canonical, Symmetries};
use crate::search::limits::Abort;
use crate::search::parallel::checkpoint::Position;
use crate::search::space::Canonicalise;
use crate::source::Diagnostic;
use crate::source::wording::grouped;
use crate::strategy::approach::{Approach, Plan};
use crate::strategy::compiled::Transformation;
use crate::strategy::reduction::Reduction;
use crate::strategy::run::Run;
use crate::strategy::technique::{Declaration, Technique, Turn};
use crate::task::layout::Layout;

pub const DECLARATION: Declaration =
    Declaration::reduction::<Symmetry>(Reduction::Symmetry, |_| true);

#[derive(Clone, Default)]
struct Symmetry {
    has_looked: bool,
}

impl Transformation for Arc<Symmetries> {
    fn reduction(&self) -> Reduction {
        Reduction::Symmetry
    }

    /// An image has another last move and tries other moves, and the goal's side knows nothing of images.
    fn conflicts(&self) -> &'static [Reduction] {
        &[Reduction::MovePruning, Reduction::StubbornSets, Reduction::BothEnds]
    }

    fn makes_images(&self) -> bool {
        true
    }

    fn canonical(&self, layout: &Layout) -> Option<Box<dyn Canonicalise + Send>> {
        Some(Box::new(Canonical::new(self, layout)?))
    }
}

/// An image of a state may be unreachable, and the file's heuristic need not be right about such a
/// state. So it must give an image what it gives the state itself.
fn symmetries(run: &Run) -> Option<Arc<Symmetries>> {
    let (analyses, formulas) = (run.instance.analyses().ok()?, &run.plan().estimator.formulas);
    let found = if formulas.is_empty() {
        Arc::clone(analyses.symmetries()?)
    } else {
        let (task, estimate) = run.instance.task_with_formulas(formulas)?;
        Arc::new(Symmetries::keeping(task, &[estimate.value, estimate.fault])?)
    };
    Some(found).filter(|it| it.is_worthwhile(run.resources.schedule))
}

/// The present approach with symmetries, and a sentence on them.
fn with_symmetry(run: &mut Run) -> Result<Option<(Approach, String)>, Abort<Diagnostic>> {
    let Some(found) = symmetries(run) else { return Ok(None) };
    let most = match found.order() {
        order @ ..1e18 => grouped(order as u64),
        order => format!("{order:.0e}"),
    };
    let sentence =
        format!("Symmetry: {}, so one state stands for up to {most}.", found.description);
    let estimator = run.estimator(run.plan().level, true)?;
    Ok(Some((run.compile(Plan { estimator, ..run.plan().with(found) }), sentence)))
}

/// Rules that normalise take long to analyse, and may have merged the images already.
fn first_due(run: &Run) -> u64 {
    run.analysis_due().max(if run.instance.normalises() { run.after(50_000) } else { 0 })
}

impl Technique for Symmetry {
    fn due(&self, run: &Run) -> Option<u64> {
        let would_be_used = !run.course.approach.reductions().contains(&Reduction::MovePruning);
        (!self.has_looked && would_be_used).then(|| first_due(run))
    }

    fn take_turn(&mut self, run: &mut Run) -> Turn {
        self.has_looked = true;
        let Some((approach, sentence)) = with_symmetry(run)? else { return Ok(()) };
        // Moves that only permute often lead from a state to none of its images.
        if run.instance.analyses().is_ok_and(|it| it.permutations().is_some()) {
            let Some(trial) = run.measured_trial(|before| before / 3 * 2)? else { return Ok(()) };

            if !run.adopt_if_better("A symmetry", approach, trial)? {
                return Ok(());
            }
        } else {
            run.adopt(approach);
        }
        run.note(sentence);
        Ok(())
    }

    fn copy(&self) -> Option<Box<dyn Technique>> {
        Some(Box::new(self.clone()))
    }

    fn resume(&mut self, run: &mut Run, position: &Position) -> Turn {
        self.has_looked = run.effort > first_due(run);
        if position.uses(Reduction::Symmetry.name())
            && let Some((approach, sentence)) = with_symmetry(run)?
        {
            self.has_looked = true;
            run.adopt(approach);
            run.note(sentence);
        }
        Ok(())
    }
}
