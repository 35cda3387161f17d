//! The search that was asked for, with the approach that the other techniques have come to.

use std::sync::Arc;

use crate::search::engine::Procedure;
use crate::search::journal::Journal;
use crate::search::limits::Ending;
use crate::search::parallel::checkpoint::Position;
use crate::search::{Limit, Status};
use crate::strategy::Watching;
use crate::strategy::run::{Latest, Recording, Run};
use crate::strategy::search::Search;
use crate::strategy::technique::{Declaration, Grounds, Technique, Turn};

pub const DECLARATION: Declaration = Declaration::always::<Optimal>(Grounds::KeepsCheapest);

/// In a quick run, it gets one part in so many of a limit on expansions.
const NODE_SHARE: u64 = 4;
/// The expansions after which it looks for threads that other instances have no more use for.
const SHORT_TURN: u64 = 2_000_000;

/// The expansions after which it looks at how many successors they make. With twice the ordinary
/// number or more, each counts several times.
const FIRST_TURN: u64 = 1_000;
const ORDINARY_SUCCESSORS: u64 = 16;

#[derive(Default)]
struct Optimal {
    expanded: u64,
    /// Of states, or of its share of the expansions.
    has_run_out: bool,
}

impl Technique for Optimal {
    fn due(&self, run: &Run) -> Option<u64> {
        (!self.has_run_out && !run.is_out_of_memory()).then_some(0)
    }

    fn description(&self) -> Option<String> {
        Some("The optimal search".to_owned())
    }

    /// Its stores are read before any other technique can change the approach that they are for.
    fn resume(&mut self, run: &mut Run, _: &Position) -> Turn {
        run.next_due = run.effort;
        self.take_turn(run)
    }

    fn take_turn(&mut self, run: &mut Run) -> Turn {
        let mut search = run.search.take().unwrap_or_else(|| begin(run));
        let (compiled, before) = (Arc::clone(&search.compiled), search.stats.expanded);
        let limit = run.resources.stop.limits.nodes.filter(|_| run.configuration.is_quick());
        let share = limit.map_or(u64::MAX, |it| it / NODE_SHARE);
        let mut pause = before.saturating_add(share - self.expanded);
        if run.next_due < u64::MAX {
            pause =
                pause.min(before.saturating_add((run.next_due - run.effort).div_ceil(run.price())));
        }
        if run.course.breadth.is_none() {
            pause = pause.min(before.saturating_add(FIRST_TURN));
        }
        let threads = run.job.threads();
        let awaits_threads = threads.start() < threads.end();
        if awaits_threads {
            pause = pause.min(before.saturating_add(run.resources.schedule.after(SHORT_TURN)));
        }
        let mut recording = run.recordings.pop();
        run.set_saving(true);
        let verdict = run.watched(&compiled, true, |run, watch| {
            let mut watch =
                watch.pausing_after(pause).keeping(recording.as_mut().map(|it| &mut it.journal));
            (watch.awaits_threads, watch.generated_earlier) =
                (awaits_threads, run.earlier.generated);
            run.go_on(&mut search, &mut watch)
        });
        run.set_saving(false);
        let stats = search.stats;
        run.recordings.extend(recording.map(|it| Recording { expanded: stats.expanded, ..it }));
        run.search = Some(search);
        let verdict = verdict?;

        let (bound, is_out_of_memory) = (verdict.findings.bound, verdict.ending.is_out_of_memory());
        let work = stats.expanded.saturating_sub(before);
        if stats.expanded >= FIRST_TURN {
            run.course
                .breadth
                .get_or_insert((stats.generated / stats.expanded / ORDINARY_SUCCESSORS).max(1));
        }
        let was_early = run.effort < run.analysis_due();
        (run.effort, self.expanded) =
            (run.effort + work * run.price(), share.min(self.expanded + work));
        run.course.is_tree |=
            was_early && run.effort >= run.analysis_due() && stats.generated < stats.distinct;
        run.latest = Some(Latest { bound, stats, is_out_of_memory });
        let ending = run.learn_optimal(&compiled, verdict);
        self.has_run_out = self.expanded == share || ending == Status::Unsolvable.into();
        match ending {
            Ending::Paused | Ending::Over(Status::Solved | Status::Unsolvable) => {}
            Ending::Over(Status::Limit(Limit::Memory)) => run.drop_search(),
            Ending::Over(status) => return Err(status.into()),
        }
        Ok(())
    }
}

/// A depth-first search begins at the bound so far.
fn begin(run: &mut Run) -> Search {
    let (compiled, floor) = (Arc::clone(&run.course.approach.compiled), run.findings.bound);
    let procedure = match run.plan().procedure {
        Procedure::IterativeDeepening { .. } => Procedure::IterativeDeepening { floor },
        Procedure::Count(question) => Procedure::Count(question.from(floor)),
        procedure => procedure,
    };
    if let Some(Watching { expansions, has_map }) =
        run.job.watching().filter(|_| run.ranks.is_none())
    {
        // Only the first search is shown step by step, and only in real states.
        let is_real = !compiled.is_symmetric() && !compiled.folds();
        let steps = if run.recordings.is_empty() && is_real { expansions } else { 0 };
        let (journal, layout) = (Journal::new(steps, has_map && is_real), compiled.layout.clone());
        run.recordings.truncate(1);
        run.recordings.push(Recording { journal, layout, procedure, expanded: 0 });
    }
    let mut search = Search::new(compiled, procedure);
    search.stats.expanded = run.ranks.as_mut().map_or(0, |it| std::mem::take(&mut it.resumed));
    search
}
