//! A permutation puzzle's start as an element of its group, for the methods that work in the group.

use std::sync::Arc;

use indexmap::IndexMap;

use super::standing::{Standing, Turn};
use crate::analysis::group::{Element, Group, MOST_POINTS, Tick, inverse, product, unit};
use crate::analysis::permutations::Permutations;
use crate::search::{Limit, Stats, Status};
use crate::strategy::Instance;
use crate::strategy::compiled::{Compiled, Estimator, Form, Walk};

/// A generator's number is one byte.
const MOST_GENERATORS: usize = 255;
const HIGHEST_POWER: usize = 64;

pub struct Scramble {
    /// The moves and their powers, so that a half turn is one even if it takes two moves. Each has
    /// its inverse among them.
    pub generators: Vec<Generator>,
    /// Where the piece that belongs at each point lies. Generators multiply it from the left.
    pub start: Element,
    compiled: Arc<Compiled>,
}

pub struct Generator {
    /// Where it takes what lies at each point.
    pub element: Element,
    operator: usize,
    pub repeats: usize,
}

impl Scramble {
    /// `None` unless it is such a puzzle, and moves can solve it.
    fn of(
        instance: &dyn Instance,
        compiled: Arc<Compiled>,
        tick: Tick,
    ) -> Result<Option<Scramble>, Status> {
        let task = instance.task().and_then(|it| it.closed()?.clone().unrolled());
        let Ok(mut task) = task else { return Ok(None) };
        let puzzle =
            Permutations::at_any_cost(&mut task).filter(|it| it.slots.len() <= MOST_POINTS);
        task.start = instance.start().to_vec();
        let pins = puzzle.as_ref().and_then(|it| it.with_centres_fixed(&task).goal_pins());
        let Some((puzzle, pins)) = puzzle.zip(pins) else { return Ok(None) };
        let places = in_solving_order(&puzzle);
        let points = inverse(&places);
        let renumbered = |by: &Vec<u16>| {
            let sources = places.iter().map(|&place| points[usize::from(by[usize::from(place)])]);
            inverse(&sources.collect::<Element>())
        };
        let moves: Vec<_> = puzzle
            .moves
            .iter()
            .map(renumbered)
            .zip(task.operators.iter().map(|it| it.id))
            .collect();
        let Some(generators) = with_powers(&moves) else { return Ok(None) };
        let mut group = Group::trivial(places.len());
        for (element, _) in &moves {
            group = group.with(element, f64::MAX, tick)?.unwrap_or(group);
        }
        let slots: Vec<_> = places.iter().map(|&place| puzzle.slots[usize::from(place)]).collect();
        let wanted = |slot: &usize| pins.iter().find(|pin| pin.0 == *slot).map(|pin| pin.1);
        let goal: Vec<_> = slots.iter().map(wanted).collect();
        let suits =
            |home: usize, at: usize| goal[home].is_none_or(|it| instance.start()[slots[at]] == it);
        Ok(group.find(suits, 300_000).map(|start| Scramble { generators, start, compiled }))
    }

    /// Works it out, and counts that as work of the search.
    pub fn find(standing: &mut Standing) -> Result<Option<Scramble>, Status> {
        let (instance, jit) = (standing.run.instance, standing.run.resources.jit);
        let compiled =
            Arc::new(Compiled::new(instance, Estimator::default(), Form::default(), jit));
        watched(standing, &compiled, |tick| Scramble::of(instance, Arc::clone(&compiled), tick))
    }

    /// Runs `work` under the limits, each tick counting as an expansion.
    pub fn watched<T>(
        &self,
        standing: &mut Standing,
        work: impl FnOnce(Tick) -> Result<T, Status>,
    ) -> Result<T, Status> {
        watched(standing, &self.compiled, work)
    }

    /// Plays these generators. Where pieces look alike, the goal may come before the last.
    pub fn offer(&self, word: &[u8], standing: &mut Standing) -> Turn {
        let (instance, compiled) = (standing.run.instance, &self.compiled);
        let generators = word.iter().map(|&number| &self.generators[usize::from(number)]);
        let mut operators = generators.flat_map(|it| std::iter::repeat_n(it.operator, it.repeats));
        let mut walk = Walk::new(instance, compiled);
        operators.try_for_each(|operator| walk.step(|id, _| id == operator))?;
        Ok(standing.offer_if_sound(compiled, walk.path)?)
    }
}

fn watched<T>(
    standing: &mut Standing,
    compiled: &Compiled,
    work: impl FnOnce(Tick) -> Result<T, Status>,
) -> Result<T, Status> {
    let (limits, mut stats) = (standing.run.limits_left(compiled), Stats::default());
    let result = standing.run.with_watch(compiled, &limits, |mut watch| {
        work(&mut || {
            if watch.quota.left(stats.expanded) == 0 {
                return Err(Status::Limit(Limit::Nodes));
            }
            stats.expanded += 1;
            watch.check(0, || stats)
        })
    });
    standing.run.count(Stats { generated: stats.expanded, ..stats });
    result
}

/// The places in an order in which they can be solved while many moves stay free: next comes the
/// one that the fewest free moves disturb, and the nearest to those before it.
fn in_solving_order(puzzle: &Permutations) -> Element {
    let movers = |place: u8| {
        let shifts = |by: &Vec<u16>| by[usize::from(place)] != u16::from(place);
        puzzle.moves.iter().fold(0u128, |all, by| all << 1 | u128::from(shifts(by)))
    };
    let mut waiting: Vec<_> =
        unit(puzzle.slots.len()).into_iter().map(|it| (it, movers(it))).collect();
    let (mut order, mut free, mut last) = (Element::new(), u128::MAX, 0);
    let rank = |movers: u128, free: u128, last: u128| {
        ((movers & free).count_ones(), (movers ^ last).count_ones())
    };
    while let Some(at) = (0..waiting.len()).min_by_key(|&at| rank(waiting[at].1, free, last)) {
        let (place, movers) = waiting.remove(at);
        (free, last) = (free & !movers, movers);
        order.push(place);
    }
    order
}

/// `moves` are elements with their operators' ids. `None` if their inverses would be too many or too long.
fn with_powers(moves: &[(Element, usize)]) -> Option<Vec<Generator>> {
    let (mut all, unit) = (IndexMap::new(), unit(moves[0].0.len()));
    let mut powers: Vec<_> = moves.iter().map(|it| it.0.clone()).collect();
    for repeats in 1..=HIGHEST_POWER {
        for (power, (element, operator)) in powers.iter_mut().zip(moves).filter(|it| *it.0 != unit)
        {
            let next = product(element, power);
            all.entry(std::mem::replace(power, next)).or_insert((*operator, repeats));
        }
    }
    if all.len() > MOST_GENERATORS || all.keys().any(|it| !all.contains_key(&inverse(it))) {
        all.retain(|element, _| {
            moves.iter().any(|it| it.0 == *element || it.0 == inverse(element))
        });
    }
    let is_closed = all.keys().all(|it| all.contains_key(&inverse(it)));
    let generators = all.into_iter().map(|(element, (operator, repeats))| Generator {
        element,
        operator,
        repeats,
    });
    Some(generators.collect::<Vec<_>>())
        .filter(|all| is_closed && (1..=MOST_GENERATORS).contains(&all.len()))
}
