//! Each piece is charged its cheapest way to a place where it may end, with no other in its way.
//! Pieces that are alike are matched with the places that the goal wants filled, and of a goal's
//! alternatives the nearest counts.

mod clashes;
mod deadlocks;
mod endings;
mod journeys;
mod movement;
mod pairs;
mod precedence;
pub mod pushed;

use std::sync::Arc;

use fixedbitset::FixedBitSet;
use smallvec::{SmallVec, smallvec};

use super::computed::{Attempt, Computed};
use crate::analysis::objects::{Hop, Objects, ShownBy};
use crate::analysis::reach::Seeds;
use crate::search::matching::BARRED;
use crate::search::space::DEAD_END;
use crate::search::stop::Stop;
use crate::source::wording::count;
use crate::task::cases::Splitter;
use crate::task::kernel::Estimate;
use crate::task::term::Node;
use crate::task::unpacked::{Source, Unpacked};
use crate::task::{Task, TooLarge};
use clashes::Clashes;
use deadlocks::Deadlocks;
use endings::Ending;
pub use journeys::Journeys;
use movement::{Chosen, Movement, Piece};
use pairs::Pairs;
use precedence::Precedence;

const MOST_ALTERNATIVES: usize = 1024;
/// So many of the kinds that move most often may be left uncharged, as a gap or a player is.
const MOST_LEFT_OUT: usize = 2;
const MOST_PIECES: usize = 256;
/// The order of moves must add one part in this many to the estimates.
const LEAST_GAIN: u128 = 50;
const MOST_WORK_FOR_A_STATE: u64 = 1_000_000;

pub struct Pieces {
    movement: Movement,
    endings: Vec<Ending>,
    deadlocks: Option<Deadlocks>,
    pairs: Option<Pairs>,
    precedence: Option<Precedence>,
}

impl Pieces {
    /// The one that gives most in the `samples`, of the ways to see the variables and to share the costs.
    pub fn best(
        Unpacked { mut task, sources }: Unpacked,
        seeds: &Seeds,
        samples: &[Vec<u64>],
        most_work: u64,
        stop: &Stop,
    ) -> Attempt {
        let unpacked =
            seeds.states.iter().map(|codes| sources.iter().map(|it| it.code(codes)).collect());
        let seeds = &Seeds { states: unpacked.collect(), ..*seeds };
        let variables = read_by_goal(&task);
        let splitter = &mut Splitter::new(&mut task, most_work, stop);
        let alternatives = splitter.alternatives(MOST_ALTERNATIVES);
        let in_cells =
            Vec::from_iter(variables.iter().map(|&it| Objects::in_cells(splitter, it, seeds)));
        // A variable whose cells a goal of pieces speaks of is seldom also a list of places.
        let by_place = Vec::from_iter(variables.iter().zip(&in_cells).map(|(&it, cells)| {
            let is_board = cells.is_some() && splitter.task.variables[it].cols.is_some();
            (!is_board).then(|| Objects::by_place(splitter, it, seeds))?
        }));
        let has_choice = in_cells.iter().zip(&by_place).any(|(a, b)| a.is_some() && b.is_some());
        let mut best = None;
        for (first, second) in [(&in_cells, &by_place), (&by_place, &in_cells)]
            .into_iter()
            .take(1 + usize::from(has_choice))
        {
            let views = Vec::from_iter(
                first.iter().zip(second).filter_map(|(a, b)| a.as_ref().or(b.as_ref())),
            );
            for chosen in choices(splitter, &views).into_iter().take_while(|_| stop.check().is_ok())
            {
                let movement = Movement::new(splitter, &sources, &chosen);
                let endings = endings::all(splitter, &movement, &chosen, &alternatives);
                let Some(endings) = endings else { continue };
                let mut pieces =
                    Pieces { movement, endings, deadlocks: None, pairs: None, precedence: None };
                if pieces.work(&[]) > MOST_WORK_FOR_A_STATE {
                    continue;
                }
                let plain = merit(&pieces, samples);
                let mut own = plain;
                if let ([goal], [ending]) = (&alternatives[..], &pieces.endings[..])
                    && pieces.movement.is_one_at_a_time
                    && pieces.movement.kind_of.len() <= precedence::MOST_PIECES
                {
                    let clashes = Clashes::new(splitter, &pieces.movement, &chosen, goal);
                    pieces.precedence = Some(Precedence::new(&pieces.movement, ending, clashes));
                    own = merit(&pieces, samples);
                }
                pieces.precedence.take_if(|_| own.0 <= plain.0 + plain.0 / LEAST_GAIN);
                if best.as_ref().is_none_or(|(so_far, _)| own > *so_far) {
                    best = Some((own, pieces));
                }
            }
        }
        let mut wants_more_work = splitter.is_exhausted();
        let estimate = best.map(|(_, mut pieces)| {
            pieces.deadlocks = Deadlocks::of(&pieces.movement, &pieces.endings);
            match Pairs::of(&pieces.movement, &pieces.endings, most_work) {
                Ok(pairs) => pieces.pairs = pairs,
                Err(TooLarge) => wants_more_work = true,
            }
            Arc::new(pieces) as Arc<dyn Computed>
        });
        Attempt { estimate, wants_more_work }
    }
}

/// The mean of its finite estimates in 1,024ths, and the number of dead ends.
fn merit(pieces: &Pieces, samples: &[Vec<u64>]) -> (u128, u128) {
    let finite =
        samples.iter().map(|it| pieces.of(&pieces.arguments(it))).filter(|&it| it != DEAD_END);
    let (total, alive) =
        finite.fold((0, 0), |(total, alive), it| (total + u128::from(it), alive + 1));
    (total * 1024 / alive.max(1), samples.len() as u128 - alive)
}

fn read_by_goal(task: &Task) -> Vec<usize> {
    let mut is_read = FixedBitSet::with_capacity(task.variables.len());
    for term in task.terms.cone([task.goal.value], |_| false) {
        match task.terms.node(term) {
            Node::Slot(slot) if !task.is_frozen[slot] => is_read.insert(task.terms.owner(slot)),
            Node::Find(variable, _) | Node::SlotAt(variable, _) => is_read.insert(variable),
            _ => {}
        }
    }
    is_read.ones().collect()
}

fn every_kind<'a>(views: impl IntoIterator<Item = &'a Objects>) -> Vec<Chosen<'a>> {
    let kinds = |view: &'a Objects| view.kinds.iter().map(move |kind| Chosen { view, kind });
    views.into_iter().flat_map(kinds).collect()
}

/// The kinds to charge: all of them, and then all but those that take part in most moves.
fn choices<'a>(splitter: &Splitter, views: &[&'a Objects]) -> Vec<Vec<Chosen<'a>>> {
    let (mut kinds, mut choices) = (every_kind(views.iter().copied()), Vec::new());
    while choices.len() <= MOST_LEFT_OUT && !kinds.is_empty() {
        choices.push(kinds.clone());
        let operators = |it: &Chosen| {
            FixedBitSet::from_iter(it.kind.hops.iter().map(|hop| it.view.cases[hop.case].operator))
                .count_ones(..)
        };
        let busy = |it: &Chosen| (operators(it), sure_hops(splitter, it), it.kind.count);
        let busiest = (0..kinds.len()).max_by_key(|&at| busy(&kinds[at]));
        kinds.remove(busiest.expect("some kind is left"));
    }
    choices.retain(|it| it.iter().map(|it| it.kind.count).sum::<usize>() <= MOST_PIECES);
    choices
}

/// Those whose case applies only if such a piece is there to move. Any tile may slide, but the gap always does.
fn sure_hops(splitter: &Splitter, Chosen { view, kind }: &Chosen) -> usize {
    let ShownBy::Codes(codes) = &kind.shown_by else { return 0 };
    let first = splitter.task.variables[view.variable].first_slot;
    let is_sure =
        |it: &&Hop| splitter.before(&view.cases[it.case], first + it.from).is_subset(codes);
    kind.hops.iter().filter(is_sure).count()
}

impl Estimate for Pieces {
    fn of(&self, codes: &[i64]) -> u64 {
        let mut pieces: SmallVec<[Piece; 32]> =
            smallvec![Piece::default(); self.movement.kind_of.len()];
        if !self.movement.locate(codes, &mut pieces) {
            return 0;
        } else if self
            .deadlocks
            .as_ref()
            .is_some_and(|it| it.has_any(&self.movement, codes, &pieces))
        {
            return DEAD_END;
        }
        let mut least = BARRED;
        for ending in &self.endings {
            least = ending.cost_below(&self.movement, &pieces, least).unwrap_or(least);
        }
        let detours = self.pairs.as_ref().map_or(Some(0), |it| it.detours(&pieces));
        let Some(detours) = detours.filter(|_| least != BARRED) else { return DEAD_END };
        let in_order = self
            .precedence
            .as_ref()
            .map(|it| it.bound(&self.movement, &self.endings[0], codes, &pieces));
        // True costs are whole, so the sum may be rounded up.
        ((least + detours).max(in_order.unwrap_or(0)) as u64).div_ceil(self.movement.divisor)
    }
}

impl Computed for Pieces {
    fn sources(&self) -> Vec<Source> {
        self.movement.sources.clone()
    }

    fn summary(&self) -> String {
        let mut text = format!(
            "the way that each of {} has to go",
            count(self.movement.kind_of.len(), "piece")
        );
        if self.endings.len() > 1 {
            text += &format!(", to the nearest of {} goals", self.endings.len());
        }
        if self.pairs.is_some() {
            text += ", with the detours of pairs that meet";
        }
        if self.precedence.is_some() {
            text += ", with the moves of those that are in the way";
        }
        if self.deadlocks.is_some() {
            text += ", unless some are stuck for good";
        }
        text
    }

    fn work(&self, codes: &[i64]) -> u64 {
        let pieces = self.movement.kind_of.len();
        let matched = self.endings.iter().map(Ending::demand_count).max().unwrap_or(0);
        let each_ending =
            4 * pieces + matched * pieces * (6 + matched / 2) / self.endings.len().isqrt().max(1);
        let beside = self.deadlocks.as_ref().map_or(0, |_| 40 * pieces)
            + 5 * self.pairs.as_ref().map_or(0, Pairs::len)
            + self.precedence.as_ref().map_or(0, Precedence::work);
        (4 * codes.len() + self.endings.len() * each_ending + beside) as u64
    }

    fn bytes(&self) -> u64 {
        self.movement.bytes() + self.pairs.as_ref().map_or(0, Pairs::bytes)
    }

    fn applies_to(&self, codes: &[i64]) -> bool {
        self.movement.locate(codes, &mut vec![Piece::default(); self.movement.kind_of.len()])
    }
}
