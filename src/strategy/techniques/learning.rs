//! A beam search follows an estimate that is learnt from the puzzle's own moves. Each turn learns for
//! twice as long, and keeps twice as many states.

use std::sync::Arc;

use crate::backend::Runner;
use crate::heuristics::{Learnt, Walker};
use crate::search::parallel_beam::Beam;
use crate::search::space::{MAX_COST, Space};
use crate::search::threads::Workers;
use crate::source::wording::grouped;
use crate::strategy::backward::Backward;
use crate::strategy::compiled::{Compiled, Estimator, Form};
use crate::strategy::configuration::Growth;
use crate::strategy::run::Run;
use crate::strategy::technique::{Declaration, Grounds, Technique, Turn};
use crate::task::layout::Layout;

pub const DECLARATION: Declaration = Declaration {
    applies: |it| it.growth != Growth::Fixed,
    ..Declaration::always::<Learning>(Grounds::Speed)
};

/// The boards that are tried as goals, and the goals that walks may begin at.
const MOST_CANDIDATES: usize = 1 << 16;
const MOST_GOALS: usize = 1024;
/// Of the first turn.
const STEPS: u64 = 30_000;
const WIDTH: u64 = 256;
/// Unless a solution is known that is shorter.
const LONGEST_WALK: usize = 80;

#[derive(Default)]
struct Learning {
    /// Once it has been tried.
    lesson: Option<Option<Lesson>>,
    turns: u32,
    /// That of its last turn.
    width: u64,
}

struct Lesson {
    backward: Backward,
    goals: Vec<Vec<u64>>,
    learnt: Learnt,
}

impl Lesson {
    /// `None` unless the moves can be reversed, and some goals can be listed.
    fn new(run: &Run) -> Option<Lesson> {
        run.instance.analyses().ok()?.quickly_reversed()?;
        let layout = Layout::new(run.instance.variables(), |_| None);
        let backward =
            Backward::new(run.instance, &layout, run.resources.jit, &run.resources.stop).ok()?;
        let mut space = Runner::derived(&backward.program);
        let candidates = backward.goals().take(MOST_CANDIDATES);
        let is_goal = |it: &Vec<u64>| space.is_goal(it).unwrap_or(false);
        let goals = Vec::from_iter(candidates.filter(is_goal).take(MOST_GOALS));
        goals.first()?;
        let learnt =
            Learnt::new(run.instance.variables(), &layout, &mut Walker::new(space, &goals, 0))?;
        Some(Lesson { backward, goals, learnt })
    }
}

impl Technique for Learning {
    fn due(&self, run: &Run) -> Option<u64> {
        (!matches!(self.lesson, Some(None)) && !run.course.plain.has_reactions()).then_some(0)
    }

    fn description(&self) -> Option<String> {
        Some(format!("A beam search of width {} with a learnt estimate", grouped(self.width)))
    }

    fn take_turn(&mut self, run: &mut Run) -> Turn {
        let lesson = self.lesson.get_or_insert_with(|| Lesson::new(run));
        let Some(Lesson { backward, goals, learnt }) = lesson else { return Ok(()) };
        let (doubled, known) =
            (self.turns.min(30), run.best.as_ref().map(|it| it.path.iter().len()));
        self.turns += 1;
        let walker = &mut Walker::new(Runner::derived(&backward.program), goals, self.turns.into());
        let longest = known.map_or(LONGEST_WALK, |it| it.min(LONGEST_WALK));
        learnt.train(
            walker,
            run.resources.schedule.after(STEPS) << doubled,
            longest,
            &run.resources.stop,
        )?;

        let mut estimator = Estimator::default();
        estimator.derived.parts.push(Arc::new(learnt.clone()));
        let guide =
            Compiled::new(run.instance, Arc::new(estimator), Form::default(), run.resources.jit);
        self.width = run.resources.schedule.after(WIDTH) << doubled;
        follow(run, &guide, self.width as usize)
    }
}

fn follow(run: &mut Run, guide: &Compiled, width: usize) -> Turn {
    let (instance, below, mut beam) =
        (run.instance, run.cheapest().unwrap_or(MAX_COST), Beam::default());
    let workers = Workers { count: *run.job.threads().start(), space: &|| instance.space(guide) };
    let start = guide.pack(instance.start());
    let found = run.watched(guide, false, |_, mut watch| {
        beam.run(workers, &start, (width, below), &mut watch)
    });
    run.count(beam.stats);
    found?.map_or(Ok(()), |path| Ok(run.offer_if_sound(run.course.plain.repacked(&path, guide))?))
}
