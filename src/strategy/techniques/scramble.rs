//! A permutation puzzle's start as an element of its group, for the techniques that work in the group.

use std::sync::Arc;

use crate::analysis::generators::Generators;
use crate::analysis::group::Element;
use crate::search::watch::Watch;
use crate::search::{Stats, Status};
use crate::strategy::compiled::Walk;
use crate::strategy::run::Run;
use crate::strategy::technique::Turn;
use crate::task::Goal;

const MOST_BOARDS: usize = 8;
const TRIES: usize = 300_000;

pub struct Scramble {
    pub generators: Arc<Generators>,
    /// Where the piece that belongs at each point lies. Generators multiply it from the left.
    pub start: Element,
}

impl Scramble {
    /// `None` unless it is such a puzzle, and moves can solve it.
    pub fn find(run: &mut Run) -> Result<Option<Scramble>, Status> {
        let (Ok(analyses), start) = (run.instance.analyses(), run.instance.start()) else {
            return Ok(None);
        };
        let Some((puzzle, task)) = analyses.permutations().zip(analyses.unrolled_from(start).ok())
        else {
            return Ok(None);
        };
        let mut task = puzzle.with_centres_fixed(&task);
        let goal = Goal::of(&mut task);
        // Of several ways to meet the goal, any will do.
        let boards = goal.pins().map(|_| vec![goal.codes]);
        let Some(boards) = boards.or_else(|| task.first_goal_boards(MOST_BOARDS)) else {
            return Ok(None);
        };
        let Some(generators) = counted(run, |watch| analyses.generators(watch))? else {
            return Ok(None);
        };
        let held = puzzle.contents(|slot| Some(start[slot]));
        let start = boards.iter().find_map(|board| {
            let goal = puzzle.contents(|slot| board[slot]);
            let suits = |home: usize, at: usize| {
                let [home, at] = [home, at].map(|point| usize::from(generators.places[point]));
                goal[home].is_none() || goal[home] == held[at]
            };
            generators.group.find(suits, TRIES / boards.len())
        });
        Ok(start.map(|start| Scramble { generators: Arc::clone(generators), start }))
    }

    /// Plays these generators. Where pieces look alike, one may change nothing, and so be no move,
    /// and the goal may come before the last.
    pub fn offer(&self, word: &[u8], run: &mut Run) -> Turn {
        let generators = word.iter().map(|&number| &self.generators.all[usize::from(number)]);
        let mut operators = generators.flat_map(|it| std::iter::repeat_n(it.operator, it.repeats));
        let plain = Arc::clone(&run.course.plain);
        let mut walk = Walk::new(run.instance, &plain);
        operators.try_for_each(|operator| walk.step_if_any(|id, _| id == operator).map(drop))?;
        Ok(run.offer_if_sound(walk.path)?)
    }
}

/// Runs `work` under the limits, each of its steps counting as an expansion.
pub fn counted<T>(run: &mut Run, work: impl FnOnce(&mut Watch) -> T) -> T {
    run.watched(&Arc::clone(&run.course.plain), false, |run, mut watch| {
        let result = work(&mut watch);
        run.count(Stats { expanded: watch.steps(), generated: watch.steps(), ..Stats::default() });
        result
    })
}
