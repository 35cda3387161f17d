//! A state is dropped if another that costs no more has as much of every resource.

use std::collections::BTreeSet;
use std::sync::Arc;

use crate::analysis::monotony::Resources;
use crate::search::dominance::Dominance;
use crate::search::engine::Procedure;
use crate::search::parallel::checkpoint::Position;
use crate::strategy::approach::Approach;
use crate::strategy::compiled::Transformation;
use crate::strategy::reduction::Reduction;
use crate::strategy::run::Run;
use crate::strategy::technique::{Declaration, Technique, Turn};
use crate::task::layout::Layout;

pub const DECLARATION: Declaration =
    Declaration::reduction::<Dominating>(Reduction::Dominance, |it| !it.counts());

#[derive(Clone, Default)]
struct Dominating {
    /// The effort at its last turn. It saves more the deeper a search goes, so it tries again.
    last: Option<u64>,
    is_done: bool,
}

impl Transformation for Arc<Resources> {
    fn reduction(&self) -> Reduction {
        Reduction::Dominance
    }

    fn suits(&self, procedure: Procedure) -> bool {
        matches!(procedure, Procedure::BestFirst(_))
    }

    fn price(&self) -> u64 {
        1
    }

    fn helps_guides(&self) -> bool {
        true
    }

    fn dominance(&self, layout: &Layout) -> Option<Dominance> {
        self.in_layout(layout)
    }
}

/// With a phrase for it.
fn with_resources(run: &Run) -> Option<(Approach, String)> {
    let analyses = run.instance.analyses().ok()?;
    let resources = analyses.resources()?;
    let name = |&(slot, is_more_better): &(usize, bool)| {
        let amount = if is_more_better { "more" } else { "less" };
        format!("{amount} `{}`", analyses.task().owner(slot).label)
    };
    let names = Vec::from_iter(BTreeSet::from_iter(resources.slots.iter().map(name)));
    let what = format!("Dropping a state for one that only has {}", names.join(" or "));
    Some((run.compile(run.plan().with(Arc::clone(resources))), what))
}

impl Technique for Dominating {
    fn due(&self, run: &Run) -> Option<u64> {
        let due = self.last.map_or(run.after(30_000), |it| it.saturating_mul(4).max(it + 1));
        let is_suited = matches!(run.plan().procedure, Procedure::BestFirst(_));
        (!self.is_done && is_suited && run.latest.is_some()).then_some(due)
    }

    fn take_turn(&mut self, run: &mut Run) -> Turn {
        self.last = Some(run.effort);
        self.is_done = match with_resources(run) {
            Some((approach, what)) => run.race(&what, approach, 2)?,
            None => true,
        };
        Ok(())
    }

    fn copy(&self) -> Option<Box<dyn Technique>> {
        Some(Box::new(self.clone()))
    }

    fn resume(&mut self, run: &mut Run, position: &Position) -> Turn {
        self.is_done = position.uses(Reduction::Dominance.name());
        if self.is_done
            && let Some((approach, _)) = with_resources(run)
        {
            run.adopt(approach);
        }
        Ok(())
    }
}
