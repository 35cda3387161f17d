//! One way to read a table: for the position itself, or for its image under a conjugation.

use std::sync::Arc;

use super::coordinate::{Coordinate, weight};
use super::pattern::{Pattern, UNREACHED};
use crate::analysis::conjugation::Conjugation;
use crate::analysis::permutations::Permutations;
use crate::analysis::pieces::{Homes, Orbit, filling};
use crate::task::operations::Binary;
use crate::task::term::{Term, Terms};

/// A position's slots, and what each filling of them adds to a key.
type Weights = (Vec<usize>, Vec<i64>);

pub struct Lookup {
    pub pattern: Arc<Pattern>,
    /// What each move is to the image.
    pub moves: Vec<u8>,
    /// For each coordinate, the positions that its key depends on.
    keys: Vec<Vec<Weights>>,
    code_count: u64,
}

impl Lookup {
    /// `None` if the image of a labelled piece is one that cannot be told from its codes.
    pub fn new(
        pattern: &Arc<Pattern>,
        conjugation: &Conjugation,
        (puzzle, code_count): (&Permutations, u64),
        orbits: &[(Orbit, Homes)],
    ) -> Option<Lookup> {
        let image = |place: u16| conjugation.places[usize::from(place)];
        let known: Vec<_> = orbits
            .iter()
            .flat_map(|it| it.0.positions.iter().flatten())
            .map(|&it| image(it))
            .collect();
        let key = |Coordinate { labels, .. }: &Coordinate| {
            if !(0..).zip(labels).all(|(place, &label)| label == 0 || known.contains(&place)) {
                return None;
            }
            let positions = orbits.iter().flat_map(|(orbit, homes)| {
                orbit.positions.iter().zip(&homes.by_position).map(|it| (it, homes.places_read))
            });
            let each = positions.map(|((places, homes), places_read)| {
                let mut weights = vec![0i64; code_count.pow(places_read as u32) as usize];
                for (&filling, lying) in homes {
                    let each = places
                        .iter()
                        .zip(lying)
                        .map(|(&at, &home)| weight(image(at), labels[usize::from(image(home))]));
                    weights[filling as usize] = each.fold(0, u64::wrapping_add) as i64;
                }
                (
                    places[..places_read]
                        .iter()
                        .map(|&place| puzzle.slots[usize::from(place)])
                        .collect(),
                    weights,
                )
            });
            Some(each.filter(|(_, weights): &Weights| weights.iter().any(|&it| it != 0)).collect())
        };
        let keys = pattern.indexing.shape.coordinates().map(key).collect::<Option<_>>()?;
        Some(Lookup {
            pattern: Arc::clone(pattern),
            moves: conjugation.moves.clone(),
            keys,
            code_count,
        })
    }

    /// The value of each coordinate. `None` shows that no moves lead to the goal.
    pub fn values(&self, codes: &[u64]) -> Option<Vec<u16>> {
        let weight = |(slots, weights): &Weights| {
            weights[filling(slots.iter().map(|&it| codes[it]), self.code_count) as usize]
        };
        let keys = self.keys.iter().map(|key| key.iter().map(weight).fold(0, i64::wrapping_add));
        let coordinates = self.pattern.indexing.shape.coordinates();
        coordinates.zip(keys).map(|(it, key)| it.value(key as u64)).collect()
    }

    pub fn distance(&self, codes: &[u64]) -> Option<u8> {
        let (Pattern { indexing, .. }, values) = (&*self.pattern, self.values(codes)?);
        let rows = indexing.shape.rows.iter().zip(&values);
        let row = rows.fold(0, |row, (it, &value)| row * it.len + usize::from(value));
        let index = indexing.index(row, *values.last_chunk()?);
        Some(self.pattern.read(self.pattern.bytes(), index)).filter(|&it| it != UNREACHED)
    }

    /// The same distance, for states that have one.
    pub fn term(&self, terms: &mut Terms) -> Term {
        let mut values = Vec::new();
        for (coordinate, positions) in self.pattern.indexing.shape.coordinates().zip(&self.keys) {
            let mut key = Term::ZERO;
            for (slots, weights) in positions {
                let filling = slots.iter().fold(Term::ZERO, |so_far, &slot| {
                    let (high, code) =
                        (terms.with(Binary::Mul, so_far, self.code_count as i64), terms.slot(slot));
                    terms.add(high, code)
                });
                let table = terms.add_table(weights);
                let weight = terms.lookup(table, filling);
                key = terms.add(key, weight);
            }
            let hashed = coordinate.hash.term(terms, key);
            values.push(terms.look_up_in(&coordinate.values, hashed));
        }
        self.pattern.term(terms, &values)
    }
}
