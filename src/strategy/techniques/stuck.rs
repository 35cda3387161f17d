//! Where a reaction wins, its patterns may show that a piece is stuck for good.

use std::sync::Arc;

use crate::heuristics::{Heuristic, Lost};
use crate::search::engine::Procedure;
use crate::search::parallel::checkpoint::Position;
use crate::search::random_walk::random_walk;
use crate::strategy::compiled::Transformation;
use crate::strategy::configuration::Growth;
use crate::strategy::reduction::Reduction;
use crate::strategy::run::Run;
use crate::strategy::technique::{Declaration, Technique, Turn};

pub const DECLARATION: Declaration =
    Declaration::reduction::<Stuck>(Reduction::Stuck, |it| it.growth != Growth::Fixed);

/// States, and the most moves to one.
const WALKS: (usize, usize) = (2000, 500);

#[derive(Clone, Default)]
struct Stuck {
    has_looked: bool,
}

impl Transformation for Lost {
    fn reduction(&self) -> Reduction {
        Reduction::Stuck
    }

    fn suits(&self, procedure: Procedure) -> bool {
        procedure != Procedure::Bidirectional
    }

    fn helps_guides(&self) -> bool {
        true
    }

    fn estimate(&self) -> Option<Arc<dyn Heuristic>> {
        Some(Arc::new(self.clone()))
    }
}

/// It is worth its time if a walk meets such a state.
fn look(run: &mut Run) {
    let Some(lost) = run.instance.analyses().ok().and_then(|it| Lost::of(it.task())) else {
        return;
    };
    let plain = &run.course.plain;
    let walk = random_walk(
        &mut run.instance.space(plain),
        &plain.pack(run.instance.start()),
        WALKS.0,
        WALKS.1,
    );
    if let Some(lost) = lost.for_states(&plain.layout, walk) {
        run.note(
            "A state in which a piece can no longer get to where a win needs it is a dead end."
                .to_owned(),
        );
        run.adopt(run.compile(run.plan().with(lost)));
    }
}

impl Technique for Stuck {
    fn due(&self, run: &Run) -> Option<u64> {
        let wait = if run.configuration.is_quick() { 0 } else { 1_000 };
        (!self.has_looked && run.course.plain.has_reactions()).then(|| run.after(wait))
    }

    fn take_turn(&mut self, run: &mut Run) -> Turn {
        self.has_looked = true;
        look(run);
        Ok(())
    }

    fn copy(&self) -> Option<Box<dyn Technique>> {
        Some(Box::new(self.clone()))
    }

    fn resume(&mut self, run: &mut Run, position: &Position) -> Turn {
        if position.uses(Reduction::Stuck.name()) { self.take_turn(run) } else { Ok(()) }
    }
}
