//! Until there is a solution, a greedy search follows relaxed plans and the moves that they begin
//! with, in turn with the states that show something new.

use super::guided::{Guidance, guide, relaxed_plan, take_turn, turn_length};
use crate::heuristics::{Computed, RelaxedPlan};
use crate::search::alternation::alternate;
use crate::search::novelty::{Novelty, Preference};
use crate::search::verdict::Verdict;
use crate::search::watch::Watch;
use crate::source::Diagnostic;
use crate::strategy::Instance;
use crate::strategy::compiled::Compiled;
use crate::strategy::run::Run;
use crate::strategy::technique::{Declaration, Grounds, Technique, Turn};

pub const DECLARATION: Declaration = Declaration::always::<Alternation>(Grounds::Speed);

#[derive(Default)]
struct Alternation {
    turns: u32,
}

impl Technique for Alternation {
    fn due(&self, run: &Run) -> Option<u64> {
        (run.best.is_none() && run.guides.may_have_relaxed_plan()).then_some(0)
    }

    fn description(&self) -> Option<String> {
        Some("A greedy search by relaxed plans".to_owned())
    }

    fn take_turn(&mut self, run: &mut Run) -> Turn {
        let Some(relaxed) = relaxed_plan(run)? else { return Ok(()) };
        let (guide, expansions) = (guide(run, Guidance::Gap)?, turn_length(run, self.turns));
        self.turns += 1;
        let turn = take_turn(run, &guide, false, |run, watch| {
            let watch = &mut watch.pausing_after(expansions);
            Ok(follow_relaxed_plans(run.instance, &guide, Some(&relaxed), watch)?)
        });
        turn.map(drop)
    }
}

/// With no `relaxed` plans, it goes by novelty alone.
pub fn follow_relaxed_plans(
    instance: &dyn Instance,
    guide: &Compiled,
    relaxed: Option<&RelaxedPlan>,
    watch: &mut Watch,
) -> Result<Verdict, Diagnostic> {
    let (sources, mut arguments) = (relaxed.map_or(Vec::new(), |it| it.sources()), Vec::new());
    let adviser = &mut |state: &[u64], preferred: &mut Vec<usize>| {
        let codes = guide.layout.codes(state);
        arguments.clear();
        arguments.extend(sources.iter().map(|it| it.code(&codes) as i64));
        // A folded move is named for its last step, which need not be the plan's first.
        let prefer = |id, is_first| preferred.extend((is_first || guide.folds()).then_some(id));
        relaxed.map_or(0, |it| it.plan(&arguments, prefer))
    };
    let (space, start) = (&mut guide.reduced(instance), &guide.pack(instance.start()));
    match Novelty::new(space, start, Preference::FirstSight, watch.memory()) {
        Ok(mut space) => {
            guide.with_real_solution(instance, alternate(&mut space, adviser, start, watch)?)
        }
        Err(full) => Ok(Verdict::of(full.into())),
    }
}
