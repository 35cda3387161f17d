//! Finds the pieces of a permutation puzzle: places that always move together, as a corner's stickers do.

use foldhash::HashMap;
use indexmap::IndexMap;
use petgraph::unionfind::UnionFind;

use super::permutations::{Permutation, Permutations};

/// Positions between which moves carry pieces. A *position* is the places that one piece takes.
pub struct Orbit {
    pub positions: Vec<Vec<u16>>,
}

pub struct Homes {
    /// A position's *filling* is the codes in so many of its places.
    pub places_read: usize,
    /// For each position and each filling that is a piece, the goal place of what lies in each place.
    pub by_position: Vec<HashMap<u64, Vec<u16>>>,
}

pub fn orbits(puzzle: &Permutations) -> Vec<Orbit> {
    let places = 0..puzzle.place_count();
    // Places that belong to one piece are moved by the same moves, and go on being so.
    // A twist on the spot does not count, since the slot that names the piece has no part in it.
    let moved = |place: usize| {
        let leaves =
            move |by: &Permutation| puzzle.shown_by(by[place].into()) != puzzle.shown_by(place);
        let travels = puzzle.moves.iter().any(leaves);
        let is_moved = move |by: &Permutation| {
            if travels { leaves(by) } else { usize::from(by[place]) != place }
        };
        puzzle.moves.iter().map(move |by| usize::from(is_moved(by)))
    };
    let mut classes = numbered(places.clone().map(|place| moved(place).collect()));
    loop {
        let sources = |place: usize| {
            let from = puzzle.moves.iter().map(|it| classes[usize::from(it[place])]);
            from.chain([classes[place]]).collect()
        };
        let finer = numbered(places.clone().map(sources));
        if std::mem::replace(&mut classes, finer) == classes {
            break;
        }
    }
    let mut positions = IndexMap::<usize, Vec<u16>>::new();
    places
        .clone()
        .for_each(|place| positions.entry(classes[place]).or_default().push(place as u16));
    let mut joined = UnionFind::new(positions.len());
    for (place, &from) in puzzle.moves.iter().flat_map(|it| it.iter().enumerate()) {
        joined.union(classes[place], classes[usize::from(from)]);
    }
    let mut orbits = IndexMap::<usize, Vec<_>>::new();
    positions
        .into_iter()
        .for_each(|(class, it)| orbits.entry(joined.find(class)).or_default().push(it));
    orbits.into_values().map(|positions| Orbit { positions }).collect()
}

/// Gives equal marks the same number, in the order in which they first come.
fn numbered(marks: impl Iterator<Item = Vec<usize>>) -> Vec<usize> {
    let mut seen = indexmap::IndexSet::new();
    marks.map(|mark| seen.insert_full(mark).0).collect()
}

/// The codes in a position's places, as one number.
pub fn filling(codes: impl Iterator<Item = u64>, code_count: u64) -> u64 {
    codes.fold(0, |so_far, code| so_far * code_count + code)
}

impl Orbit {
    /// How each piece can lie in each position. `None` unless the `goal` gives every place a code,
    /// and the codes in a position always tell which piece it holds and how that is turned.
    pub fn homes(
        &self,
        puzzle: &Permutations,
        goal: &[Option<u64>],
        code_count: u64,
        most_fillings: u64,
    ) -> Option<Homes> {
        // Where each sticker has a code of its own, all of them are too many, and one is enough.
        let slots_in = |places: &Vec<u16>| {
            places.partition_point(|&place| usize::from(place) < puzzle.slots.len())
        };
        let size = self.positions.iter().map(slots_in).min()?;
        let fits = |&places: &usize| code_count.saturating_pow(places as u32) <= most_fillings;
        [size]
            .into_iter()
            .chain(1..size)
            .filter(fits)
            .find_map(|it| self.homes_told_by(it, puzzle, goal, code_count))
    }

    fn homes_told_by(
        &self,
        places_read: usize,
        puzzle: &Permutations,
        goal: &[Option<u64>],
        code_count: u64,
    ) -> Option<Homes> {
        let position_of = |place| self.positions.iter().position(|it| it.contains(&place));
        let (mut homes, mut waiting) = (vec![HashMap::default(); self.positions.len()], Vec::new());
        waiting.extend(self.positions.iter().cloned().enumerate());
        // For each move and position: where its piece goes, and which of its places each new one takes.
        let mut arrivals = vec![Vec::new(); self.positions.len()];
        for by in &puzzle.moves {
            for (to, places) in self.positions.iter().enumerate() {
                let sources = places.iter().map(|&place| by[usize::from(place)]);
                let from = position_of(sources.clone().next()?)?;
                let order =
                    sources.map(|it| self.positions[from].iter().position(|&own| own == it));
                arrivals[from].push((to, order.collect::<Option<Vec<_>>>()?));
            }
        }
        while let Some((position, lying)) = waiting.pop() {
            let codes =
                lying.iter().map(|&home| goal[usize::from(home)]).collect::<Option<Vec<_>>>()?;
            match homes[position]
                .insert(filling(codes.into_iter().take(places_read), code_count), lying.clone())
            {
                Some(known) if known != lying => return None,
                Some(_) => {}
                None => waiting.extend(
                    arrivals[position]
                        .iter()
                        .map(|(to, order)| (*to, order.iter().map(|&nth| lying[nth]).collect())),
                ),
            }
        }
        Some(Homes { places_read, by_position: homes })
    }
}
