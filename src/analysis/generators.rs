//! A permutation puzzle's moves as the generators of a group.

use indexmap::IndexMap;

use super::group::{Element, Group, MOST_POINTS, inverse, product, unit};
use super::permutations::Permutations;
use crate::search::Status;
use crate::search::watch::Watch;

/// A generator's number is one byte.
const MOST_GENERATORS: usize = 255;
const HIGHEST_POWER: usize = 64;

pub struct Generators {
    /// The moves and their powers, so that a half turn is one even if it takes two moves. Each has
    /// its inverse among them.
    pub all: Vec<Generator>,
    pub group: Group,
    /// The place of each point.
    pub places: Element,
}

pub struct Generator {
    /// Where it takes what lies at each point.
    pub element: Element,
    /// Its operator's id.
    pub operator: usize,
    pub repeats: usize,
}

impl Generators {
    /// `None` if there are too many places or generators.
    pub fn of(puzzle: &Permutations, watch: &mut Watch) -> Result<Option<Generators>, Status> {
        if puzzle.place_count() > MOST_POINTS {
            return Ok(None);
        }
        let places = in_solving_order(puzzle);
        let points = inverse(&places);
        let renumbered = |by: &Vec<u16>| {
            let sources = places.iter().map(|&place| points[usize::from(by[usize::from(place)])]);
            inverse(&sources.collect::<Element>())
        };
        let moves =
            Vec::from_iter(puzzle.moves.iter().map(renumbered).zip(puzzle.ids.iter().copied()));
        let Some(all) = with_powers(&moves) else { return Ok(None) };
        let mut group = Group::trivial(places.len());
        for (element, _) in &moves {
            group = group.with(element, f64::MAX, watch)?.unwrap_or(group);
        }
        Ok(Some(Generators { all, group, places }))
    }
}

/// The places in an order in which they can be solved while many moves stay free: next comes the
/// one that the fewest free moves disturb, and the nearest to those before it.
fn in_solving_order(puzzle: &Permutations) -> Element {
    let movers = |place: u8| {
        let shifts = |by: &Vec<u16>| by[usize::from(place)] != u16::from(place);
        puzzle.moves.iter().fold(0u128, |all, by| all << 1 | u128::from(shifts(by)))
    };
    let mut waiting: Vec<_> =
        unit(puzzle.place_count()).into_iter().map(|it| (it, movers(it))).collect();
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
