//! Where just one move can be made, it is made at once, and the state before it is not stored.

use crate::search::engine::Procedure;
use crate::search::folding::{Fold, Folded};
use crate::search::parallel::checkpoint::Position;
use crate::search::random_walk::random_walk;
use crate::search::space::{Space, Successors};
use crate::strategy::compiled::Transformation;
use crate::strategy::reduction::Reduction;
use crate::strategy::run::Run;
use crate::strategy::technique::{Declaration, Technique, Turn};
use crate::task::layout::Layout;

pub const DECLARATION: Declaration =
    Declaration::reduction::<ForcedMoves>(Reduction::ForcedMoves, |it| !it.counts());

const SAMPLED: usize = 400;

#[derive(Clone, Default)]
struct ForcedMoves {
    has_looked: bool,
    /// The effort at which the search was last too bushy. It may narrow further down.
    last: Option<u64>,
}

struct Chains;

impl Transformation for Chains {
    fn reduction(&self) -> Reduction {
        Reduction::ForcedMoves
    }

    fn conflicts(&self) -> &'static [Reduction] {
        &[Reduction::Folding]
    }

    /// A depth-first search stores nothing anyway.
    fn suits(&self, procedure: Procedure) -> bool {
        matches!(procedure, Procedure::BestFirst(_))
    }

    fn price(&self) -> u64 {
        1
    }

    fn fold(&self, _: &Layout) -> Option<Fold> {
        Some(Fold { moves: Folded::Forced, regions: None })
    }
}

/// Chains that merge are gone through once each, and those that the search would have left
/// unfinished are followed to their ends. So both must be rare.
fn is_narrow_tree(run: &Run) -> bool {
    let leniency = run.resources.schedule.leniency;
    run.latest.is_some_and(|latest| {
        let stats = latest.stats;
        matches!(run.plan().procedure, Procedure::BestFirst(_))
            && 10 * leniency * stats.distinct >= 9 * stats.generated
            && 2 * stats.generated <= 3 * leniency * stats.expanded
    })
}

fn are_most_moves_forced(run: &Run) -> bool {
    let plain = &run.course.plain;
    let (mut space, start) = (run.instance.space(plain), plain.pack(run.instance.start()));
    let (walk, mut next) =
        (random_walk(&mut space, &start, SAMPLED, SAMPLED), Successors::default());
    let is_forced = |state: &&Vec<u64>| {
        space.expand(state, 0, &mut next).is_ok() && next.count(state.len()) == 1
    };
    2 * run.resources.schedule.leniency * walk.iter().filter(is_forced).count() as u64
        > SAMPLED as u64
}

fn fold(run: &mut Run) {
    run.note(
        "A move that is the only one is made at once, so the state before it is not stored.".into(),
    );
    run.adopt(run.compile(run.plan().with(Chains)));
}

impl Technique for ForcedMoves {
    fn due(&self, run: &Run) -> Option<u64> {
        let due = self.last.map_or(run.after(10_000), |it| 2 * it + 1);
        (!self.has_looked && run.latest.is_some()).then_some(due)
    }

    fn take_turn(&mut self, run: &mut Run) -> Turn {
        self.last = Some(run.effort);
        let is_narrow = is_narrow_tree(run);
        self.has_looked = is_narrow || !run.latest.is_some_and(|it| it.is_nearly_a_tree());
        if is_narrow && are_most_moves_forced(run) {
            fold(run);
        }
        Ok(())
    }

    fn copy(&self) -> Option<Box<dyn Technique>> {
        Some(Box::new(self.clone()))
    }

    fn resume(&mut self, run: &mut Run, position: &Position) -> Turn {
        if position.uses(Reduction::ForcedMoves.name()) {
            self.has_looked = true;
            fold(run);
        }
        Ok(())
    }
}
