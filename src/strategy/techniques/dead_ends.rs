//! Where things vanish only together, a few that are left over never can: the last block of a colour.
//! Walks suggest such counts, and the SAT solver proves that no move leads out of them or to a goal.

use std::ops::Range;
use std::sync::Arc;

use crate::constraints::{Budget, consistency};
use crate::heuristics::Heuristic;
use crate::search::engine::Procedure;
use crate::search::parallel::checkpoint::Position;
use crate::search::random_walk::random_walk;
use crate::search::space::DEAD_END;
use crate::source::wording::count;
use crate::strategy::compiled::Transformation;
use crate::strategy::configuration::Growth;
use crate::strategy::reduction::Reduction;
use crate::strategy::run::Run;
use crate::strategy::technique::{Declaration, Technique, Turn};
use crate::task::Task;
use crate::task::operations::Binary;
use crate::task::term::{Term, Terms};

pub const DECLARATION: Declaration =
    Declaration::reduction::<DeadEnds>(Reduction::DeadEnds, |it| it.growth != Growth::Fixed);

/// States, and the most moves to one.
const WALKS: (usize, usize) = (1200, 150);
const MOST_CODES: u64 = 32;
const MOST_LEFT_OVER: usize = 3;
/// The solver's steps for one proof.
const MOST_STEPS: u64 = 60_000;

#[derive(Clone, Default)]
struct DeadEnds {
    has_looked: bool,
}

/// A code is in some of these slots, but in no more than so many.
#[derive(Clone)]
struct LeftOver {
    slots: Range<usize>,
    code: u64,
    most: usize,
}

#[derive(Clone)]
struct AnyOf(Vec<LeftOver>);

impl Heuristic for AnyOf {
    fn term(&self, terms: &mut Terms) -> Term {
        let mut is_dead = Term::FALSE;
        for LeftOver { slots, code, most } in &self.0 {
            let count = slots.clone().fold(Term::ZERO, |count, slot| {
                let cell = terms.slot(slot);
                let is_here = terms.with(Binary::Eq, cell, *code as i64);
                terms.add(count, is_here)
            });
            let (has_some, has_few) =
                (terms.less(Term::ZERO, count), terms.with(Binary::Less, count, *most as i64 + 1));
            let is_left_over = terms.and(has_some, has_few);
            is_dead = terms.or(is_dead, is_left_over);
        }
        let dead_end = terms.int(DEAD_END as i64);
        terms.select(is_dead, dead_end, Term::ZERO)
    }

    fn description(&self) -> String {
        "values of which too few are left".to_owned()
    }

    /// It finds dead ends, and says nothing of other states.
    fn is_zero(&self) -> bool {
        true
    }
}

impl Transformation for AnyOf {
    fn reduction(&self) -> Reduction {
        Reduction::DeadEnds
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

/// For each code whose count falls along the walks and never rises, the left-overs that they never leave.
fn candidates(run: &Run, task: &Task) -> Vec<Vec<LeftOver>> {
    let boards = task.variables.iter().enumerate().filter(|(index, it)| {
        it.len > MOST_LEFT_OVER && it.code_count <= MOST_CODES && !task.conserves(*index)
    });
    let (boards, plain, mut all) = (Vec::from_iter(boards), &run.course.plain, Vec::new());
    if boards.is_empty() {
        return all;
    }
    let start = plain.pack(run.instance.start());
    let walk = random_walk(&mut run.instance.space(plain), &start, WALKS.0, WALKS.1);
    let states = Vec::from_iter(walk.iter().map(|it| plain.layout.codes(it)));
    for (slots, code) in boards.iter().flat_map(|(_, it)| it.codes().map(|code| (it.slots(), code)))
    {
        let counts = Vec::from_iter(
            states.iter().map(|it| it[slots.clone()].iter().filter(|&&it| it == code).count()),
        );
        let steps =
            (1..walk.len()).filter(|&at| walk[at] != start).map(|at| (counts[at - 1], counts[at]));
        // Things that also vanish one by one leave nothing over.
        let fewest = steps
            .clone()
            .filter(|(before, after)| before != after)
            .map(|(before, after)| before.saturating_sub(after))
            .min();
        let sizes = (1..fewest.unwrap_or(2).min(MOST_LEFT_OVER + 1)).rev();
        all.extend(
            (counts[0] > 1)
                .then(|| sizes.map(|most| LeftOver { slots: slots.clone(), code, most }).collect()),
        );
    }
    let has_fallen = |slots: &Range<usize>| {
        let sorted = |state: &Vec<u64>| {
            let mut codes = state[slots.clone()].to_vec();
            codes.sort_unstable();
            codes
        };
        states.iter().any(|it| sorted(it) != sorted(&states[0]))
    };
    all.retain(|sizes| sizes.first().is_some_and(|it| has_fallen(&it.slots)));
    all
}

fn look(run: &mut Run) -> Turn {
    let Ok(task) = run.instance.analyses().and_then(|it| it.unrolled_from(run.instance.start()))
    else {
        return Ok(());
    };
    // The proofs rest on how many there are of each piece, which an image need not keep.
    if run.plan().has_images() && !task.piece_counts().is_empty() {
        return Ok(());
    }
    // The search is held meanwhile.
    let memory = run.follow(run.resources.stop.limits.memory.map(|it| it / 4))?;
    let (stop, mut proved) =
        (run.resources.stop.with_memory(memory).with_nodes(Some(MOST_STEPS)), Vec::new());
    'codes: for sizes in candidates(run, &task) {
        for left_over in sizes {
            let (mut task, budget) =
                (task.clone(), Budget::new(&stop, run.resources.schedule, &|_| ()));
            let estimate = AnyOf(vec![left_over.clone()]).term(&mut task.terms);
            let estimate = task.simplified(estimate);
            match consistency(task, estimate, &budget) {
                Ok(None) if estimate != Term::ZERO => {
                    proved.push(left_over);
                    break;
                }
                Ok(_) => {}
                Err(_) => break 'codes,
            }
        }
    }
    run.poll_together()?;
    if !proved.is_empty() {
        run.note(format!(
            "For {}, a state with too few left is a dead end.",
            count(proved.len(), "value")
        ));
        run.adopt(run.compile(run.plan().with(AnyOf(proved))));
    }
    Ok(())
}

impl Technique for DeadEnds {
    fn due(&self, run: &Run) -> Option<u64> {
        let first = if run.configuration.growth == Growth::BesideOwn { 1_000_000 } else { 55_000 };
        (!self.has_looked).then(|| run.after(first))
    }

    fn take_turn(&mut self, run: &mut Run) -> Turn {
        self.has_looked = true;
        look(run)
    }

    fn copy(&self) -> Option<Box<dyn Technique>> {
        Some(Box::new(self.clone()))
    }

    fn resume(&mut self, run: &mut Run, position: &Position) -> Turn {
        self.has_looked = position.uses(Reduction::DeadEnds.name());
        if self.has_looked { look(run) } else { Ok(()) }
    }
}
