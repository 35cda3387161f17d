//! How far each piece of one start is from every place, for a goal that too many states meet to list them.

use super::movement::{Chosen, Movement};
use super::{Pieces, endings, every_kind, read_by_goal};
use crate::analysis::objects::{Objects, ShownBy};
use crate::analysis::reach::Seeds;
use crate::heuristics::Refusal;
use crate::search::dijkstra;
use crate::search::space::DEAD_END;
use crate::search::stop::Stop;
use crate::task::Task;
use crate::task::cases::Splitter;
use crate::task::domains::Domains;
use crate::task::term::Node;
use crate::task::unpacked::Unpacked;

/// Pieces times the places that they can get to.
const MOST_ENDS: usize = 1 << 16;

pub struct Journeys {
    unpacked: Unpacked,
    /// The variables that the goal reads.
    pub read: Vec<usize>,
    pub views: Vec<Objects>,
    /// For each kind of each view in turn, and each of its pieces: places, each with its distance.
    pub ends: Vec<Vec<Vec<(usize, u64)>>>,
    /// Distances are in units this many times smaller than the model's costs.
    pub divisor: u64,
}

impl Journeys {
    /// A goal with no more than a `few` alternatives is refused, since [`Pieces`] knows as much of it.
    pub fn attempt(
        mut unpacked: Unpacked,
        few: usize,
        most_work: u64,
        stop: &Stop,
    ) -> Result<Self, Refusal> {
        let Unpacked { task, sources } = &mut unpacked;
        let (read, seeds) =
            (read_by_goal(task), Seeds { states: vec![task.start.clone()], are_images: false });
        let parts = task.terms.cone([task.goal.value], |_| false);
        let has_loop = parts.iter().any(|&it| matches!(task.terms.node(it), Node::Loop(_)));
        let splitter = &mut Splitter::new(task, most_work, stop);
        if has_loop || splitter.alternatives(few).iter().all(|it| it.rest.is_empty()) {
            return Err(Refusal::TooLarge);
        }
        let views = Vec::from_iter(read.iter().filter_map(|&variable| {
            Objects::in_cells(splitter, variable, &seeds)
                .or_else(|| Objects::by_place(splitter, variable, &seeds))
        }));
        if splitter.is_exhausted() {
            return Err(Refusal::WantsMoreWork);
        }
        let chosen = every_kind(&views);
        let Movement { steps, divisor, .. } = Movement::new(splitter, sources, &chosen);
        let (mut ends, mut total) = (vec![Vec::new(); chosen.len()], 0);
        for ((kind, steps), ends) in chosen.iter().zip(&steps).zip(&mut ends) {
            for place in places_at_start(splitter.task, kind) {
                let edges = |from: usize| steps[from].iter().map(|it| (it.to, it.cost));
                let all = dijkstra::distances(steps.len(), [place], edges);
                let all = all.map_err(|_| Refusal::TooLarge)?.into_iter().enumerate();
                let own = Vec::from_iter(all.filter(|it| it.1 != DEAD_END));
                total += own.len();
                if total > MOST_ENDS {
                    return Err(Refusal::TooLarge);
                }
                ends.push(own);
            }
        }
        if total == 0 {
            return Err(Refusal::TooLarge);
        }
        Ok(Journeys { unpacked, read, views, ends, divisor })
    }

    pub fn task(&self) -> &Task {
        &self.unpacked.task
    }

    /// An estimate of the way to a state whose pieces are where these codes of the task have them.
    pub fn towards(&mut self, codes: &[u64], stop: &Stop) -> Option<Pieces> {
        let (Unpacked { task, sources }, chosen) = (&mut self.unpacked, every_kind(&self.views));
        let slots = self.views.iter().flat_map(|it| task.variables[it.variable].slots());
        let pins = slots.map(|slot| (task.terms.holds(slot, codes[slot]), true)).collect();
        let splitter = &mut Splitter::new(task, u64::MAX, stop);
        let target = splitter.condition(Domains::default(), pins)?;
        let movement = Movement::new(splitter, sources, &chosen);
        let endings = endings::all(splitter, &movement, &chosen, &[target])?;
        Some(Pieces { movement, endings, deadlocks: None, pairs: None, precedence: None })
    }
}

fn places_at_start(task: &Task, Chosen { view, kind }: &Chosen) -> Vec<usize> {
    match &kind.shown_by {
        ShownBy::Slot(slot) => vec![task.start[*slot] as usize],
        ShownBy::Codes(codes) => {
            let is_there =
                |slot: usize| !task.is_frozen[slot] && codes.contains(task.start[slot] as usize);
            let cells = task.variables[view.variable].slots().enumerate();
            cells.filter(|it| is_there(it.1)).map(|it| it.0).collect()
        }
    }
}
