//! Free moves, or else the walks of one piece, are folded into the next move that does something.

use std::sync::Arc;

use fixedbitset::FixedBitSet;
use foldhash::fast::FixedState;
use indexmap::IndexSet;

use crate::analysis::Analyses;
use crate::analysis::walks::{Walked, Walks};
use crate::search::engine::Procedure;
use crate::search::folding::{Closure, Fold, Folded, MOST_INNER};
use crate::search::parallel::checkpoint::Position;
use crate::search::space::{Space, Successors};
use crate::strategy::compiled::Transformation;
use crate::strategy::reduction::Reduction;
use crate::strategy::run::Run;
use crate::strategy::technique::{Declaration, Technique, Turn};
use crate::task::flow::shifts;
use crate::task::layout::Layout;
use crate::task::term::Node;
use crate::task::{Operator, Task};

pub const DECLARATION: Declaration =
    Declaration::reduction::<Folding>(Reduction::Folding, |it| !it.counts());

/// The states on the way that are gone through to judge it.
const SAMPLED: u64 = 10_000;
/// So many of those take as long as one state that is stored.
const INNER_PER_EXPANSION: u64 = 4;
/// A variable with fewer values is no place to walk to.
const FEWEST_PLACES: u64 = 8;

#[derive(Clone, Default)]
struct Folding {
    has_looked: bool,
    /// Whether it has found walks that cost something, and waits until they are worth folding.
    is_waiting: bool,
}

#[derive(Clone)]
struct Walking {
    moves: Moves,
    cost: u64,
    walks: Option<Arc<Walks>>,
    price: u64,
}

#[derive(Clone)]
enum Moves {
    Free,
    /// By id.
    Operators(FixedBitSet),
    /// Those that change only this slot.
    OfSlot(usize),
}

impl Transformation for Walking {
    fn reduction(&self) -> Reduction {
        Reduction::Folding
    }

    fn conflicts(&self) -> &'static [Reduction] {
        &[Reduction::MovePruning]
    }

    fn suits(&self, procedure: Procedure) -> bool {
        procedure != Procedure::Bidirectional
    }

    fn price(&self) -> u64 {
        self.price
    }

    fn helps_guides(&self) -> bool {
        true
    }

    fn fold(&self, layout: &Layout) -> Option<Fold> {
        let walks = self.walks.as_deref();
        if let Some(steps) = walks.filter(|_| self.cost > 0).and_then(|it| it.steps(layout)) {
            return Some(Fold { moves: Folded::Steps(steps), regions: None });
        }
        let moves = match &self.moves {
            Moves::Free => Folded::Free,
            Moves::Operators(ids) => Folded::Operators(self.cost, ids.clone()),
            &Moves::OfSlot(slot) => {
                let mut kept = vec![u64::MAX; layout.width()];
                layout.places[slot].field()?.write(&mut kept, 0);
                Folded::Keeping(self.cost, kept)
            }
        };
        let regions = walks.filter(|_| self.cost == 0).and_then(|it| it.regions(layout));
        Some(Fold { moves, regions })
    }
}

/// The moves to fold, and what each costs.
fn candidate(task: &Task) -> Option<(Moves, u64)> {
    let (terms, moves) =
        (&task.terms, Vec::from_iter(task.operators.iter().filter(|it| it.stage == 0)));
    let least = |it: &&Operator| terms.bounds(it.cost.value).low.max(0) as u64;
    if moves.iter().any(|it| terms.constant(it.cost.value) == Some(0)) {
        return Some((Moves::Free, 0));
    }
    // A walker has a part in every move, so that the others wait for it to arrive.
    let places = task
        .variables
        .iter()
        .enumerate()
        .filter(|(_, it)| it.len == 1 && it.code_count >= FEWEST_PLACES);
    let has_others = task.is_frozen.iter().filter(|it| !**it).count() > 1;
    for (index, variable) in places.filter(|_| has_others) {
        let reads = |it: &&Operator| {
            terms
                .cone(it.terms(), |_| false)
                .iter()
                .any(|&it| terms.node(it) == Node::Slot(variable.first_slot))
        };
        let walks = moves.iter().filter(|it| it.stores.iter().any(|it| it.variable == index));
        if let Some(cost) = walks.map(least).min().filter(|_| moves.iter().all(reads)) {
            return Some((Moves::OfSlot(variable.first_slot), cost));
        }
    }
    task.piece_counts().into_iter().filter(|it| it.1 == 1).find_map(|((variable, code), _)| {
        let (mut ids, mut cost) = (FixedBitSet::new(), None);
        for by in &moves {
            let all = shifts(terms, by, variable)
                .filter(|all| all.iter().any(|it| it.code == Some(code)))?;
            if all.len() == 2 && all.iter().all(|it| it.code.is_some()) {
                ids.grow_and_insert(by.id);
                cost = Some(cost.map_or(least(by), |it: u64| it.min(least(by))));
            }
        }
        Some((Moves::Operators(ids), cost?))
    })
}

/// With the price of an expansion, if it saves most states and seldom goes through one many times.
fn judged(run: &Run, folded: Walking) -> Option<Walking> {
    if folded.walks.as_ref().is_some_and(|it| it.has_only_pushes()) {
        return Some(Walking { price: 1, ..folded });
    }
    let (compiled, leniency) = (&run.course.plain, run.resources.schedule.leniency);
    let (fold, mut space) = (folded.fold(&compiled.layout)?, run.instance.space(compiled));
    let (mut closure, mut successors, width) =
        (Closure::default(), Successors::default(), space.width());
    let mut stored = IndexSet::<_, FixedState>::from_iter([compiled.pack(run.instance.start())]);
    let (mut inner, mut visits, mut expanded) = (IndexSet::<_, FixedState>::default(), 0, 0);
    while visits < SAMPLED
        && let Some(state) = stored.get_index(expanded as usize)
    {
        closure.expand(&fold, &mut space, state, &mut successors).ok()?;
        fold.merge_regions(&mut successors, width);
        (visits, expanded) = (visits + closure.states(width).len() as u64, expanded + 1);
        if closure.states(width).len() > MOST_INNER || run.resources.stop.check().is_err() {
            return None;
        }
        inner.extend(closure.states(width).map(<[u64]>::to_vec));
        let next = successors
            .records(width)
            .map(|it| it.2)
            .take((SAMPLED as usize).saturating_sub(stored.len()));
        stored.extend(
            next.filter(|it| space.is_forbidden(it).is_ok_and(|it| !it)).map(<[u64]>::to_vec),
        );
    }
    let (distinct, saving) = (inner.len() as u64, if folded.cost == 0 { 2 } else { 4 });
    let pays = distinct * leniency >= saving * expanded
        && visits <= INNER_PER_EXPANSION * leniency * distinct;
    (pays && visits > expanded)
        .then_some(Walking { price: visits / expanded / INNER_PER_EXPANSION, ..folded })
}

/// A walker's free steps, or else steps that all cost the same between pushes. The moves to fold have this `cost`.
fn walks_at(run: &Run, analyses: &Analyses, cost: u64) -> Option<Walks> {
    let find = |walked| analyses.walks_from(run.instance.start(), walked, &run.resources.stop);
    match cost {
        0 => find(Walked::Freely),
        _ if analyses.task().avoids() => None,
        _ => find(Walked::AtAnyCost).filter(Walks::has_even_steps),
    }
}

pub fn paid_walks(run: &Run, analyses: &Analyses) -> Option<Walks> {
    let (_, cost) = candidate(&analyses.unrolled().ok()?).filter(|it| it.1 > 0)?;
    walks_at(run, analyses, cost)
}

fn fold_if_it_pays(run: &mut Run) -> Turn {
    let Ok((analyses, task)) = run.instance.analyses().and_then(|it| Ok((it, it.unrolled()?)))
    else {
        return Ok(());
    };
    let found = candidate(&task).and_then(|(moves, cost)| {
        let walks = walks_at(run, analyses, cost);
        let moves = if walks.is_some() && cost == 0 { Moves::Free } else { moves };
        let walks = walks.map(Arc::new);
        judged(run, Walking { moves, cost, walks, price: 0 })
    });
    run.poll_together()?;
    if let Some(folded) = found {
        let what = if matches!(folded.moves, Moves::Free) && folded.walks.is_none() {
            "Free moves"
        } else {
            "The walks of one piece"
        };
        run.note(format!(
            "{what} are folded into the next move, so the states on the way are not stored."
        ));
        if folded.walks.as_ref().is_some_and(|it| it.has_only_pushes()) {
            let saving = match folded.cost {
                0 => "Where pushes must open a fenced area, only those are tried.",
                _ => "Each is joined to the shortest walk that leads to it.",
            };
            run.note(format!("Every other move is a push. {saving}"));
        }
        run.adopt(run.compile(run.plan().with(folded)));
    }
    Ok(())
}

impl Technique for Folding {
    fn due(&self, run: &Run) -> Option<u64> {
        // Such walks are gone through again and again, which pays only for memory or for dear estimates.
        let has_dear_estimate = run.plan().in_use().iter().any(|it| it.estimate().is_some());
        let wait = if self.is_waiting && !has_dear_estimate && !run.configuration.is_quick() {
            10_000_000
        } else {
            50_000
        };
        (!self.has_looked).then(|| run.after(wait))
    }

    fn take_turn(&mut self, run: &mut Run) -> Turn {
        let task = run.instance.analyses().and_then(|it| it.unrolled());
        let found = task.ok().and_then(|it| candidate(&it));
        self.is_waiting = !self.is_waiting && found.is_some_and(|(_, cost)| cost > 0);
        self.has_looked = !self.is_waiting;
        if self.has_looked { fold_if_it_pays(run) } else { Ok(()) }
    }

    fn copy(&self) -> Option<Box<dyn Technique>> {
        Some(Box::new(self.clone()))
    }

    fn resume(&mut self, run: &mut Run, position: &Position) -> Turn {
        self.has_looked = position.uses(Reduction::Folding.name());
        if self.has_looked { fold_if_it_pays(run) } else { Ok(()) }
    }
}
