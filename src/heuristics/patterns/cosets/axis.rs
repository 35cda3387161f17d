//! Chooses a table that symmetry makes many times smaller.
//!
//! An *axis* is a move and all that commute with it, such as the turns of two opposite faces. The
//! table tells nothing apart that those moves change in the goal, so the conjugations that keep the
//! axis mostly keep the table too. For a cube these are Kociemba's coordinates, and his 16 symmetries.

use std::collections::BTreeMap;

use super::choice::{LEEWAY, MOST_COLUMNS, carried, orientation_labels};
use super::classes::MOST_ROWS;
use super::coordinate::{Coordinate, Labels};
use super::pattern::{Packing, Shape};
use crate::analysis::conjugation::Conjugation;
use crate::analysis::permutations::{Permutations, permuted};
use crate::analysis::pieces::Orbit;

const MOST_COMBINATIONS: usize = 5000;

/// What may become a coordinate, with at most how many values it would have.
struct Aspect {
    labels: Labels,
    len: usize,
    is_orientation: bool,
}

/// How some aspects would make a table.
struct Arrangement<'a> {
    rows: Vec<&'a Aspect>,
    columns: Vec<&'a Aspect>,
    symmetries: Vec<&'a Conjugation>,
}

/// The table that tells most positions apart in about so many `entries`, if it tells at least half
/// as many apart as one with no symmetry might.
pub fn shape(
    puzzle: &Permutations,
    orbits: &[&Orbit],
    conjugations: &[Conjugation],
    entries: u64,
) -> Option<Shape> {
    let axes = puzzle.moves.iter().map(|one| {
        let commutes =
            |it: &usize| permuted(one, &puzzle.moves[*it]) == permuted(&puzzle.moves[*it], one);
        let axis: Vec<_> = (0..puzzle.moves.len()).filter(commutes).collect();
        let keeps = |it: &&Conjugation| axis.iter().all(|&by| axis.contains(&it.moves[by].into()));
        (Vec::from_iter(conjugations.iter().filter(keeps)), axis)
    });
    let (symmetries, axis) = axes.min_by_key(|it| std::cmp::Reverse(it.0.len()))?;
    if symmetries.len() < 2 {
        return None;
    }
    let choices = orbits.iter().flat_map(|orbit| {
        [Vec::from_iter(orientation(puzzle, orbit, &axis)), placings(puzzle, orbit, &axis)]
    });
    let choices: Vec<_> = choices.collect();
    // One aspect of each choice, or none.
    let mut combinations = vec![Vec::new()];
    for choice in &choices {
        let longer = combinations.iter().flat_map(|so_far: &Vec<&Aspect>| {
            choice.iter().map(move |aspect| [&so_far[..], &[aspect]].concat())
        });
        let longer: Vec<_> = longer.take(MOST_COMBINATIONS).collect();
        combinations.extend(longer);
    }
    let fits =
        |cosets: f64, symmetries: usize| cosets <= LEEWAY * (entries * symmetries as u64) as f64;
    // Every move stirs how pieces are turned, so that says more than as many ways to place them.
    let merit = |aspects: &Vec<&Aspect>| {
        (aspects.iter().filter(|it| it.is_orientation).count(), Aspect::product(aspects) as u64)
    };
    combinations.retain(|it| fits(Aspect::product(it), symmetries.len()));
    combinations.sort_by_key(merit);
    let best = combinations.chunk_by(|a, b| merit(a) == merit(b)).rev().find_map(|ties| {
        let arranged = ties.iter().filter_map(|it| Arrangement::new(it, &symmetries));
        arranged
            .filter(|it| fits(it.cosets(), it.symmetries.len()))
            .max_by_key(|it| it.symmetries.len())
    });
    best.filter(|it| it.symmetries.len() > 1 && 2.0 * it.cosets() >= entries as f64)?.shape(puzzle)
}

fn orientation(puzzle: &Permutations, orbit: &Orbit, axis: &[usize]) -> Option<Aspect> {
    let labels = orientation_labels(puzzle, orbit, axis);
    let Coordinate { labels, len, .. } = Coordinate::new(puzzle, labels, usize::MAX)?;
    (len > 1).then_some(Aspect { labels, len, is_orientation: true })
}

/// For each set of positions that the axis keeps: where its pieces lie, told apart or not.
fn placings(puzzle: &Permutations, orbit: &Orbit, axis: &[usize]) -> Vec<Aspect> {
    let mut joined = carried(puzzle.place_count(), axis.iter().map(|&by| &puzzle.moves[by]));
    let is_still =
        |place: u16| axis.iter().all(|&by| puzzle.moves[by][usize::from(place)] == place);
    for places in &orbit.positions {
        places.iter().for_each(|&place| _ = joined.union(place, places[0]));
    }
    let mut sets = BTreeMap::<_, Vec<_>>::new();
    for places in &orbit.positions {
        sets.entry((!is_still(places[0])).then(|| joined.find(places[0])))
            .or_default()
            .push(places);
    }
    let mut aspects = Vec::new();
    for (set, are_distinct) in sets.values().flat_map(|set| [(set, false), (set, true)]) {
        let ways = (0..set.len()).map(|placed| {
            (orbit.positions.len() - placed) as f64
                / if are_distinct { 1.0 } else { placed as f64 + 1.0 }
        });
        let len = ways.product::<f64>().round() as usize;
        if (2..=Coordinate::MOST_VALUES).contains(&len) {
            let mut labels = vec![0; puzzle.place_count()];
            orbit.positions.iter().flatten().for_each(|&place| labels[usize::from(place)] = 1);
            for (nth, places) in (2..).zip(set) {
                places
                    .iter()
                    .for_each(|&it| labels[usize::from(it)] = if are_distinct { nth } else { 2 });
            }
            aspects.push(Aspect { labels, len, is_orientation: false });
        }
    }
    aspects
}

/// Tells whether places that look alike in all the aspects have images that do.
fn keeping(aspects: &[&Aspect]) -> impl Fn(&Conjugation) -> bool + use<> {
    let mut looks = vec![0u128; aspects.first().map_or(0, |it| it.labels.len())];
    for aspect in aspects {
        looks
            .iter_mut()
            .zip(&aspect.labels)
            .for_each(|(all, &it)| *all = *all << 8 | u128::from(it));
    }
    let mut places = Vec::from_iter(0..looks.len());
    places.sort_unstable_by_key(|&it| looks[it]);
    let do_fit = aspects.len() <= size_of::<u128>();
    move |conjugation| {
        let image = |place: usize| looks[usize::from(conjugation.places[place])];
        do_fit
            && places
                .windows(2)
                .all(|it| looks[it[0]] != looks[it[1]] || image(it[0]) == image(it[1]))
    }
}

impl<'a> Arrangement<'a> {
    /// The columns are the largest aspects that the symmetries keep by themselves, and that the others can do without.
    fn new(aspects: &[&'a Aspect], symmetries: &[&'a Conjugation]) -> Option<Self> {
        let keeps = keeping(aspects);
        let symmetries = Vec::from_iter(symmetries.iter().copied().filter(|it| keeps(it)));
        let is_kept = |aspects: &[&Aspect]| symmetries.iter().copied().all(keeping(aspects));
        let (mut rows, mut columns, mut width) = (aspects.to_vec(), Vec::new(), 1);
        rows.sort_by_key(|it| it.len);
        for at in (0..rows.len()).rev() {
            let others = [&rows[..at], &rows[at + 1..]].concat();
            let fits = columns.len() < 2 && width * rows[at].len <= MOST_COLUMNS;
            // With few rows, most would be their own images.
            if fits
                && Aspect::product(&others) >= (symmetries.len().pow(2)) as f64
                && is_kept(&rows[at..=at])
                && is_kept(&others)
            {
                width *= rows[at].len;
                columns.insert(0, rows.remove(at));
            }
        }
        (!columns.is_empty() && Aspect::product(&rows) <= MOST_ROWS as f64).then_some(Arrangement {
            rows,
            columns,
            symmetries,
        })
    }

    fn cosets(&self) -> f64 {
        Aspect::product(&self.rows) * Aspect::product(&self.columns)
    }

    fn shape(&self, puzzle: &Permutations) -> Option<Shape> {
        let coordinate = |it: &&Aspect| Coordinate::new(puzzle, it.labels.clone(), it.len);
        let columns = match &self.columns[..] {
            [outer, inner] => [coordinate(outer)?, coordinate(inner)?],
            only => [Coordinate::constant(puzzle)?, coordinate(only.first()?)?],
        };
        let rows = self.rows.iter().map(coordinate).collect::<Option<_>>()?;
        let symmetries = self.symmetries.iter().map(|it| it.moves.clone()).collect();
        Some(Shape { rows, columns, symmetries, packing: Packing::Bytes })
    }
}

impl Aspect {
    fn product(all: &[&Aspect]) -> f64 {
        all.iter().map(|it| it.len as f64).product()
    }
}
