//! How far a list is from the goal's order, by a measure that one move can change only by little.
//! Each measure is the distance in a simpler puzzle, in which every real move is a few moves.

use std::sync::Arc;

use super::{Computed, Heuristic, swaps};
use crate::search::space::DEAD_END;
use crate::task::effects::Effect;
use crate::task::kernel::Estimate;
use crate::task::term::{Node, Terms};
use crate::task::unpacked::Source;
use crate::task::{Board, Goal, Task};

const LENGTHS: std::ops::RangeInclusive<usize> = 4..=u64::BITS as usize;
const MOST_CODES: usize = 128;
/// Where one move can make more disorder than this, the estimate is not worth its time.
const MOST_BY_A_MOVE: u64 = 4;
const MOST_TRIES: u32 = 400;
const DEAREST: i64 = 1 << 40;

#[derive(Clone, Copy, PartialEq)]
enum Measure {
    /// The swaps of neighbours that it takes: Kendall's distance.
    Inversions,
    /// The items that must be taken out and put in elsewhere: Ulam's distance.
    Insertions,
    /// The swaps of any two: Cayley's distance. Among equal items, it takes a search of up to so many tries.
    Swaps { tries: u32 },
}

/// For each code, a bit for each place at which the goal has it.
type Homes = [u64; MOST_CODES];

struct Disorder {
    measure: Measure,
    slots: Vec<usize>,
    /// The nearest counts.
    goals: Arc<[GoalOrder]>,
    /// The least cost, and how much disorder it mends.
    rate: (u64, u64),
}

struct GoalOrder {
    codes: Vec<u8>,
    homes: Homes,
    has_equal_items: bool,
}

impl GoalOrder {
    fn new(codes: impl IntoIterator<Item = u64>) -> GoalOrder {
        let (codes, mut homes) = (Vec::from_iter(codes.into_iter().map(|it| it as u8)), [0u64; _]);
        codes.iter().enumerate().for_each(|(place, &code)| homes[usize::from(code)] |= 1 << place);
        GoalOrder { has_equal_items: homes.iter().any(|it| it.count_ones() > 1), codes, homes }
    }
}

impl Measure {
    /// `None` if the `codes` are not those of the goal in some order.
    fn of(self, codes: &[i64], goal: &GoalOrder) -> Option<u64> {
        // Equal items keep their order, which makes the fewest inversions.
        let (mut taken, mut inversions, mut targets) = (0u64, 0, [0u8; *LENGTHS.end()]);
        // It has a zero for each item of the longest common subsequence so far.
        let mut unmatched = u64::MAX;
        for (&code, target) in codes.iter().zip(&mut targets) {
            let own = goal.homes[code as usize];
            *target = std::num::NonZero::new(own & !taken)?.trailing_zeros() as u8;
            inversions += u64::from((taken >> *target).count_ones());
            taken |= 1 << *target;
            unmatched = unmatched.wrapping_add(unmatched & own) | (unmatched & !own);
        }
        Some(match self {
            Measure::Inversions => inversions,
            Measure::Insertions => codes.len() as u64 - u64::from(unmatched.count_zeros()),
            Measure::Swaps { tries } if goal.has_equal_items => swaps::at_least(
                codes.iter().map(|&it| it as u8).zip(goal.codes.iter().copied()),
                tries,
            ),
            Measure::Swaps { .. } => swaps::of_permutation(&mut targets[..codes.len()]),
        })
    }
}

/// For each of the `slots`, the place of the one whose code it gets. `None` unless that is a permutation.
fn sources(terms: &Terms, effect: &Effect, slots: &[usize]) -> Option<Vec<i64>> {
    let source =
        |(place, slot): (usize, &usize)| match effect.writes.get(slot).map(|&it| terms.node(it)) {
            None => Some(place as i64),
            Some(Node::Slot(from)) => slots.binary_search(&from).ok().map(|it| it as i64),
            Some(_) => None,
        };
    let sources: Vec<_> = slots.iter().enumerate().map(source).collect::<Option<_>>()?;
    let seen = sources.iter().fold(0u64, |seen, place| seen | 1 << place);
    (seen.count_ones() as usize == slots.len()).then_some(sources)
}

/// For each variable that moves only rearrange, and that the goal or each of its `boards` fixes. The task must
/// have been unrolled.
pub fn all<'a>(
    task: &mut Task,
    boards: impl Fn() -> Option<&'a [Board]>,
) -> Vec<Arc<dyn Heuristic>> {
    let (Ok(effects), fixed) = (task.effects(), Goal::of(task).codes) else { return Vec::new() };
    let mut found = Vec::new();
    for variable in task.variables.iter().filter(|it| it.code_count <= MOST_CODES as u64) {
        let slots = Vec::from_iter(variable.slots().filter(|&it| !task.is_frozen[it]));
        if !LENGTHS.contains(&slots.len()) {
            continue;
        }
        let moves = effects.iter().map(|it| {
            Some((
                task.terms.bounds(it.cost).low.clamp(0, DEAREST) as u64,
                sources(&task.terms, it, &slots)?,
            ))
        });
        let Some(moves) = moves.collect::<Option<Vec<_>>>() else { continue };
        let order = |board: &Board| {
            slots.iter().map(|&it| board[it]).collect::<Option<Vec<_>>>().map(GoalOrder::new)
        };
        let goals = order(&fixed).map(|it| [it].into());
        let goals: Option<Arc<[_]>> = goals.or_else(|| boards()?.iter().map(order).collect());
        let Some(goals) = goals else { continue };
        let in_order = GoalOrder::new(0..slots.len() as u64);
        // That search pays only if it may give the true cost, as where any two can be swapped.
        let tries = if 2 * moves.len() >= slots.len() * (slots.len() - 1) { MOST_TRIES } else { 0 };
        for measure in [Measure::Inversions, Measure::Insertions, Measure::Swaps { tries }] {
            let rates =
                moves.iter().filter_map(|(cost, by)| Some((*cost, measure.of(by, &in_order)?)));
            let rates = Vec::from_iter(rates.filter(|it| it.1 > 0));
            let applies = rates.iter().all(|it| it.0 > 0 && it.1 <= MOST_BY_A_MOVE);
            let best = rates.into_iter().min_by(|a, b| (a.0 * b.1).cmp(&(b.0 * a.1)));
            if let Some(rate) = best.filter(|_| applies) {
                let (slots, goals) = (slots.clone(), Arc::clone(&goals));
                let disorder: Arc<dyn Computed> =
                    Arc::new(Disorder { measure, slots, goals, rate });
                found.push(Arc::new(disorder) as _);
            }
        }
    }
    found
}

impl Estimate for Disorder {
    fn of(&self, codes: &[i64]) -> u64 {
        let (cost, mended) = self.rate;
        let least = self.goals.iter().filter_map(|it| self.measure.of(codes, it)).min();
        least.map_or(DEAD_END, |it| (it * cost).div_ceil(mended))
    }
}

impl Computed for Disorder {
    fn sources(&self) -> Vec<Source> {
        self.slots.iter().copied().map(Source::Slot).collect()
    }

    fn summary(&self) -> String {
        let measure = match self.measure {
            Measure::Inversions => "the pairs that are in the wrong order",
            Measure::Insertions => "the items outside the longest sequence that is in order",
            Measure::Swaps { .. } => "the swaps that would put everything right",
        };
        format!("{measure}, {} at most for each move", self.rate.1)
    }

    fn work(&self, codes: &[i64]) -> u64 {
        (30 * codes.len() * self.goals.len()) as u64
    }

    fn bytes(&self) -> u64 {
        0
    }
}
