//! Tables for permutation puzzles, such as cubes. Stickers are gathered into pieces, a table has one
//! byte for each combination of a few coordinates, and it is also read for the position's images.

mod choice;
mod coordinate;
mod depth_first;
mod distances;
mod lookup;

use std::sync::Arc;

use choice::Unplaced;
use coordinate::Coordinate;
use depth_first::CosetSearch;
use lookup::{Lookup, Pattern};

use crate::analysis::conjugation::{Conjugation, conjugations};
use crate::analysis::move_pruning::Automaton;
use crate::analysis::permutations::{Permutations, permuted};
use crate::analysis::pieces::{Homes, Orbit, orbits};
use crate::heuristics::builder::Builder;
use crate::heuristics::{Heuristic, Request};
use crate::search::Status;
use crate::search::space::{DEAD_END, SubtreeSearch};
use crate::source::wording::{count, grouped};
use crate::task::layout::Layout;
use crate::task::operations::Binary;
use crate::task::table::Table;
use crate::task::term::{Term, Terms};
use crate::task::{Goal, Pins, Task};

/// Without images to read, a puzzle gets up to this many tables, each of other pieces.
const MOST_PATTERNS: usize = 2;
const MOST_LOOKUPS: usize = 6;
const SAMPLES: usize = 600;

/// The tables that a task would get.
pub struct Blueprint {
    puzzle: Permutations,
    cost: u64,
    code_count: u64,
    /// Those whose pieces can be told from their codes.
    orbits: Vec<(Orbit, Homes)>,
    /// The pieces in all orbits.
    piece_count: usize,
    conjugations: Vec<Conjugation>,
    patterns: Vec<Vec<Coordinate>>,
    /// A state that is a goal.
    solved: Vec<u64>,
    pins: Option<Pins>,
}

struct Cosets {
    puzzle: Permutations,
    cost: u64,
    /// The greatest counts.
    lookups: Vec<Lookup>,
    /// The start that they were made for. Its slots that never move may tell what the goal is.
    start: Vec<u64>,
    /// All that the goal asks, if it only fixes slots.
    goal: Option<Pins>,
    bytes: u64,
    description: String,
}

/// For a start that no moves can turn into the goal.
struct Unreachable(Vec<u64>);

impl Blueprint {
    /// The task must have been unrolled. A table has about so many `entries`.
    pub fn of(task: &Task, entries: u64, request: &Request) -> Option<Blueprint> {
        let puzzle = (request.analyses)().ok()?.permutations()?.clone();
        let (cost, resources) = (puzzle.cost?, request.builder.resources);
        // The tables are for this start's centres, and an image may have others.
        let is_kept = |slot: usize| task.is_frozen[slot] || puzzle.slots.contains(&slot);
        if request.are_images && !(0..task.start.len()).all(is_kept) {
            return None;
        }
        let (bytes, most_fillings) =
            (resources.compact_table_bytes(), resources.schedule.most_fillings);
        let task = &mut puzzle.with_centres_fixed(task);
        let goal = Goal::of(task);
        let (pins, goal) = (goal.pins(), goal.codes);
        let solved =
            goal.iter().zip(&task.start).map(|(goal, start)| goal.unwrap_or(*start)).collect();
        let goal: Vec<_> = puzzle.slots.iter().map(|&slot| goal[slot]).collect();
        let (code_count, all) = (puzzle.code_count, orbits(&puzzle));
        let piece_count = all.iter().map(|it| it.positions.len()).sum();
        let with_homes = |it: Orbit| {
            it.homes(&puzzle, &goal, code_count, most_fillings).map(|homes| (it, homes))
        };
        let orbits: Vec<_> = all.into_iter().filter_map(with_homes).collect();

        let (conjugations, known) =
            (conjugations(&puzzle), Vec::from_iter(orbits.iter().map(|it| &it.0)));
        let wanted = if conjugations.len() > 2 { 1 } else { MOST_PATTERNS };
        let entries = entries.min(bytes / 10 * 9 / wanted as u64).min(isize::MAX as u64 / 2);
        let (mut unplaced, mut patterns) = (Unplaced::all(&known), Vec::new());
        while patterns.is_empty() || (patterns.len() < wanted && !unplaced.is_spent()) {
            patterns.push(choice::coordinates(&puzzle, &known, &mut unplaced, entries));
        }
        patterns.retain(|it| !it.is_empty());
        (!patterns.is_empty()).then_some(Blueprint {
            puzzle,
            cost,
            code_count,
            orbits,
            piece_count,
            conjugations,
            patterns,
            solved,
            pins,
        })
    }

    /// What the tables depend on, beside the task.
    pub fn labels(&self) -> Vec<Vec<&[u8]>> {
        self.patterns.iter().map(|all| all.iter().map(|it| &it.labels[..]).collect()).collect()
    }

    pub fn entries(&self) -> u64 {
        self.patterns.iter().map(|all| all.iter().map(|it| it.len as u64).product::<u64>()).sum()
    }

    pub fn tables(&self, builder: &Builder) -> Result<Vec<Table>, Status> {
        self.patterns
            .iter()
            .map(|it| distances::table(it, self.puzzle.moves.len(), builder))
            .collect()
    }

    pub fn with_tables(mut self, tables: Vec<Table>, start: &[u64]) -> Arc<dyn Heuristic> {
        let (bytes, coordinates) = (self.entries(), std::mem::take(&mut self.patterns));
        let patterns = coordinates.into_iter().zip(tables);
        let patterns: Vec<_> = patterns
            .map(|(coordinates, distances)| Arc::new(Pattern { coordinates, distances }))
            .collect();
        let all =
            self.conjugations.iter().flat_map(|image| patterns.iter().map(move |it| (it, image)));
        let all = all.filter_map(|(it, image)| {
            Lookup::new(it, image, (&self.puzzle, self.code_count), &self.orbits)
        });
        let lookups = self.most_informative(all.collect());
        if lookups.iter().any(|it| it.distance(start).is_none()) {
            return Arc::new(Unreachable(start.to_vec()));
        }
        let (stickers, pieces) = (self.puzzle.slots.len(), self.piece_count);
        let subject = if stickers > pieces {
            format!("{stickers} stickers move as {}", count(pieces, "piece"))
        } else {
            format!("the moves permute {pieces} pieces")
        };
        let description = format!(
            "{subject}, and tables of {} entries are read in {}",
            grouped(bytes),
            count(lookups.len(), "way")
        );
        Arc::new(Cosets {
            puzzle: self.puzzle,
            cost: self.cost,
            lookups,
            start: start.to_vec(),
            goal: self.pins,
            bytes,
            description,
        })
    }

    /// Picks look-ups for as long as each spares a good share of the states that a search would
    /// meet, by the formula of Korf, Reid and Edelkamp (2001): low estimates count for most.
    fn most_informative(&self, all: Vec<Lookup>) -> Vec<Lookup> {
        const WORTH_A_LOOK_UP: f64 = 0.9;
        let (mut random, slots, mut codes) =
            (fastrand::Rng::with_seed(0), &self.puzzle.slots, self.solved.clone());
        let mut contents: Vec<_> = slots.iter().map(|&slot| codes[slot]).collect();
        let mut all: Vec<_> = all.into_iter().map(|it| (it, Vec::new())).collect();
        for _ in 0..SAMPLES {
            for _ in 0..25 {
                contents = permuted(
                    &contents,
                    &self.puzzle.moves[random.usize(..self.puzzle.moves.len())],
                );
            }
            slots.iter().zip(&contents).for_each(|(&slot, &code)| codes[slot] = code);
            all.iter_mut()
                .for_each(|(it, distances)| distances.push(it.distance(&codes).unwrap_or(0)));
        }
        let base = (self.puzzle.moves.len() as f64 - 1.0).clamp(1.5, 4.0);
        let (mut chosen, mut greatest) = (Vec::new(), vec![0u8; SAMPLES]);
        while chosen.len() < MOST_LOOKUPS {
            let states = |with: &[u8]| -> f64 {
                greatest.iter().zip(with).map(|(a, b)| base.powi(-i32::from(*a.max(b)))).sum()
            };
            let best =
                (0..all.len()).min_by(|&a, &b| states(&all[a].1).total_cmp(&states(&all[b].1)));
            let is_worth_it = |&at: &usize| {
                chosen.is_empty() || states(&all[at].1) < WORTH_A_LOOK_UP * states(&greatest)
            };
            let Some((lookup, distances)) = best.filter(is_worth_it).map(|at| all.remove(at))
            else {
                break;
            };
            greatest.iter_mut().zip(distances).for_each(|(most, it)| *most = it.max(*most));
            chosen.push(lookup);
        }
        chosen
    }
}

impl Heuristic for Cosets {
    fn term(&self, terms: &mut Terms) -> Term {
        let moves = self.lookups.iter().fold(Term::ZERO, |most, lookup| {
            let distance = lookup.term(terms);
            terms.binary(Binary::Max, most, distance)
        });
        terms.with(Binary::Mul, moves, self.cost as i64)
    }

    fn covers(&self, start: &[u64]) -> bool {
        let is_alike =
            |slot: usize| self.puzzle.slots.contains(&slot) || start[slot] == self.start[slot];
        (0..start.len()).all(is_alike) && self.lookups.iter().all(|it| it.distance(start).is_some())
    }

    fn table_bytes(&self) -> u64 {
        self.bytes
    }

    fn subtree_search(
        self: Arc<Self>,
        automaton: &Arc<Automaton>,
        layout: &Layout,
    ) -> Option<Box<dyn SubtreeSearch + Send>> {
        let (goal, automaton, layout) = (self.goal.clone()?, Arc::clone(automaton), layout.clone());
        Some(Box::new(CosetSearch { cosets: self, automaton, layout, goal }))
    }

    fn description(&self) -> String {
        self.description.clone()
    }
}

impl Heuristic for Unreachable {
    fn term(&self, terms: &mut Terms) -> Term {
        terms.int(DEAD_END as i64)
    }

    fn covers(&self, start: &[u64]) -> bool {
        start == self.0
    }

    fn description(&self) -> String {
        "the pieces lie or are turned in a way that no moves can undo".to_owned()
    }
}
