//! Chooses the coordinates of a table: how all the pieces are turned, since every move stirs that,
//! and then where as many as fit lie.

use std::collections::BTreeMap;

use petgraph::unionfind::UnionFind;

use super::coordinate::{Coordinate, Labels};
use super::pattern::{Packing, Shape};
use crate::analysis::permutations::{Permutation, Permutations};
use crate::analysis::pieces::Orbit;

/// A table may be this much larger than asked, if that takes in one more piece.
pub const LEEWAY: f64 = 1.1;
/// A row's bits should stay in the processor's cache while it is built.
pub const MOST_COLUMNS: usize = 1 << 18;

/// The positions of each orbit whose pieces no table has followed yet.
pub struct Unplaced<'a>(Vec<&'a [Vec<u16>]>);

impl<'a> Unplaced<'a> {
    pub fn all(orbits: &[&'a Orbit]) -> Self {
        Unplaced(orbits.iter().map(|it| &it.positions[..]).collect())
    }

    /// The last piece of an orbit lies where the others leave room.
    pub fn is_spent(&self) -> bool {
        self.0.iter().all(|positions| positions.len() <= 1)
    }
}

/// A table of about `entries` entries, which follows the next of the `unplaced` pieces.
pub fn shape(
    puzzle: &Permutations,
    orbits: &[&Orbit],
    unplaced: &mut Unplaced,
    entries: u64,
) -> Option<Shape> {
    let (mut chosen, mut room) = (Vec::new(), entries as f64 * LEEWAY);
    let mut take = |labels: Labels, room: &mut f64| {
        let coordinate = Coordinate::new(puzzle, labels, *room as usize).filter(|it| it.len > 1)?;
        *room /= coordinate.len as f64;
        chosen.push(coordinate);
        Some(())
    };
    for orbit in orbits.iter().filter(|it| it.positions[0].len() > 1) {
        take(orientation_labels(puzzle, orbit, &[]), &mut room);
    }
    // The ways to place some pieces of an orbit, and whether they are told apart.
    while let Some((_, orbit, count, are_distinct)) = (0..orbits.len())
        .flat_map(|orbit| {
            placings(orbits[orbit], unplaced.0[orbit].len())
                .map(move |(ways, count, apart)| (ways, orbit, count, apart))
        })
        .filter(|(ways, ..)| (2.0..=room.min(Coordinate::MOST_VALUES as f64)).contains(ways))
        .max_by(|a, b| a.0.total_cmp(&b.0))
    {
        let (rest, followed) = unplaced.0[orbit].split_at(unplaced.0[orbit].len() - count);
        let mut labels = vec![0; puzzle.place_count()];
        for (nth, places) in (1..).zip(followed) {
            places
                .iter()
                .for_each(|&it| labels[usize::from(it)] = if are_distinct { nth } else { 1 });
        }
        unplaced.0[orbit] = rest;
        take(labels, &mut room);
    }
    chosen.sort_by_key(|it| it.len);
    let inner = chosen.pop()?;
    let outer = match chosen.iter().rposition(|it| it.len * inner.len <= MOST_COLUMNS) {
        Some(at) => chosen.remove(at),
        None => Coordinate::constant(puzzle)?,
    };
    let symmetries = vec![(0..puzzle.moves.len() as u8).collect()];
    Some(Shape { rows: chosen, columns: [outer, inner], symmetries, packing: Packing::Bytes })
}

/// The sets of places between which these moves carry stickers.
pub fn carried<'m>(places: usize, moves: impl Iterator<Item = &'m Permutation>) -> UnionFind<u16> {
    let mut joined = UnionFind::new(places);
    for (place, &from) in moves.flat_map(|it| (0..).zip(it)) {
        joined.union(place, from);
    }
    joined
}

/// How the pieces of an orbit are turned, counted so that the `preferred` moves and as many others as can be turn none.
pub fn orientation_labels(puzzle: &Permutations, orbit: &Orbit, preferred: &[usize]) -> Labels {
    let joined_by =
        |kept: &[usize]| carried(puzzle.place_count(), kept.iter().map(|&by| &puzzle.moves[by]));
    let turns_none = |joined: UnionFind<u16>| {
        orbit.positions.iter().all(|places| {
            (0..places.len()).all(|a| places[..a].iter().all(|&b| !joined.equiv(places[a], b)))
        })
    };
    let mut kept = Vec::new();
    for by in preferred.iter().copied().chain(0..puzzle.moves.len()) {
        kept.push(by);
        if !turns_none(joined_by(&kept)) {
            kept.pop();
        }
    }
    // Each sticker is labelled by the one that it can be carried to in the first position of its set.
    let (joined, mut known) = (joined_by(&kept), BTreeMap::new());
    let mut labels = vec![0; puzzle.place_count()];
    for (nth, &place) in orbit.positions.iter().flat_map(|places| (1..).zip(places)) {
        labels[usize::from(place)] = *known.entry(joined.find(place)).or_insert(nth);
    }
    labels
}

/// For each number of pieces: at most how many ways they can lie, if they are told apart and if not.
fn placings(orbit: &Orbit, pieces: usize) -> impl Iterator<Item = (f64, usize, bool)> {
    let (positions, has_stickers) = (orbit.positions.len(), orbit.positions[0].len() > 1);
    (1..=pieces.min(positions - 1).min(12)).flat_map(move |count| {
        let distinct: f64 = (0..count).map(|placed| (positions - placed) as f64).product();
        let alike = distinct / (1..=count).map(|it| it as f64).product::<f64>();
        let alike = (has_stickers && 2 * count <= positions).then_some((alike, count, false));
        alike.into_iter().chain([(distinct, count, true)])
    })
}
