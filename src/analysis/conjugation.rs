//! Renumberings of a permutation puzzle's places that turn its moves into one another, as holding a
//! cube another way does. A position and its image are equally far from solved.

use super::permutations::{Permutation, Permutations, identity};

const MOST_FOUND: usize = 48;
const MOST_WORK: usize = 3_000_000;

#[derive(Clone)]
pub struct Conjugation {
    /// The image of each place.
    pub places: Permutation,
    /// The image of each move.
    pub moves: Vec<u8>,
}

#[derive(Clone)]
struct Partial {
    places: Vec<Option<u16>>,
    moves: Vec<Option<u8>>,
}

struct Finder<'a> {
    moves: &'a [Permutation],
    found: Vec<Conjugation>,
    work: usize,
}

/// The identity, and then others that each map the moves in a way of their own.
pub fn conjugations(puzzle: &Permutations) -> Vec<Conjugation> {
    let (places, moves) = (puzzle.place_count(), puzzle.moves.len());
    let same = Conjugation { places: identity(places), moves: (0..moves as u8).collect() };
    let mut finder = Finder { moves: &puzzle.moves, found: vec![same], work: 0 };
    finder.extend(Partial { places: vec![None; places], moves: vec![None; moves] });
    finder.found
}

impl Finder<'_> {
    /// Chooses an image for a move that touches what has one already, or else for a place.
    fn extend(&mut self, so_far: Partial) {
        let whole_moves: Option<Vec<_>> = so_far.moves.iter().copied().collect();
        let is_known = self.found.iter().any(|it| Some(&it.moves) == whole_moves.as_ref());
        if is_known || self.found.len() >= MOST_FOUND || self.work > MOST_WORK {
            return;
        }
        let touches = |by: &Permutation| {
            (0..)
                .zip(by)
                .zip(&so_far.places)
                .any(|((place, &from), image)| from != place && image.is_some())
        };
        let open_moves = (0..self.moves.len()).filter(|&it| so_far.moves[it].is_none());
        let open_place = so_far.places.iter().position(Option::is_none);
        let next_move =
            open_moves.into_iter().find(|&it| open_place.is_none() || touches(&self.moves[it]));
        let choices: Vec<_> = match (next_move, open_place) {
            (Some(next), _) => {
                let free =
                    (0..self.moves.len() as u8).filter(|&it| !so_far.moves.contains(&Some(it)));
                free.map(|image| so_far.with(|it| it.moves[next] = Some(image))).collect()
            }
            (None, Some(next)) => {
                let free = (0..so_far.places.len() as u16)
                    .filter(|&it| !so_far.places.contains(&Some(it)));
                free.map(|image| so_far.with(|it| it.places[next] = Some(image))).collect()
            }
            (None, None) => {
                let places = so_far.places.iter().flatten().copied().collect();
                return self.found.extend(whole_moves.map(|moves| Conjugation { places, moves }));
            }
        };
        for choice in choices {
            if let Some(settled) = self.settle(choice) {
                self.extend(settled);
            }
        }
    }

    /// Adds the images that follow from those chosen. `None` if they conflict.
    fn settle(&mut self, mut partial: Partial) -> Option<Partial> {
        let mut is_taken = vec![false; partial.places.len()];
        partial.places.iter().flatten().for_each(|&image| is_taken[usize::from(image)] = true);
        let mut waiting: Vec<_> =
            (0..).zip(&partial.places).filter_map(|(at, it)| Some((at, (*it)?))).collect();
        self.work += partial.places.len();
        while let Some((place, image)) = waiting.pop() {
            for (by, its_image) in self.moves.iter().zip(&partial.moves) {
                let Some(its_image) = its_image else { continue };
                self.work += 1;
                let from = usize::from(by[place]);
                let from_image = self.moves[usize::from(*its_image)][usize::from(image)];
                match partial.places[from].replace(from_image) {
                    Some(earlier) if earlier != from_image => return None,
                    Some(_) => {}
                    None if std::mem::replace(&mut is_taken[usize::from(from_image)], true) => {
                        return None;
                    }
                    None => waiting.push((from, from_image)),
                }
            }
        }
        Some(partial)
    }
}

impl Partial {
    fn with(&self, change: impl FnOnce(&mut Partial)) -> Partial {
        let mut copy = self.clone();
        change(&mut copy);
        copy
    }
}
