//! Tables for permutation puzzles, such as cubes. Stickers are gathered into pieces, a table has an
//! entry for each combination of a few coordinates, and it is also read for the position's images.

mod axis;
mod choice;
mod classes;
mod coordinate;
mod depth_first;
mod distances;
mod lookup;
mod pattern;

use std::hash::{Hash, Hasher};
use std::sync::Arc;

use choice::Unplaced;
use depth_first::CosetSearch;
use lookup::Lookup;
use pattern::{Indexing, Packing, Pattern, Shape};

use crate::analysis::conjugation::{Conjugation, conjugations};
use crate::analysis::move_pruning::Automaton;
use crate::analysis::permutations::Permutations;
use crate::analysis::pieces::{Homes, Orbit, orbits};
use crate::heuristics::builder::Builder;
use crate::heuristics::{Derived, Heuristic, Request};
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
/// With fewer moves, the states lie at too many distances for two bits to tell.
const FEWEST_MOVES_FOR_TWO_BITS: usize = 12;
/// A table of two bits leaves out its last layers, and so is built this many times as fast.
const TWO_BIT_GAIN: u64 = 3;
/// It must tell so many times more positions apart than the table of bytes beside it.
const LEAST_GAIN: u64 = 8;

/// The tables that a task would get.
pub struct Blueprint {
    puzzle: Permutations,
    /// Of the cheapest move. The tables count moves.
    cost: u64,
    code_count: u64,
    /// Those whose pieces can be told from their codes.
    orbits: Vec<(Orbit, Homes)>,
    /// The pieces in all orbits.
    piece_count: usize,
    conjugations: Vec<Conjugation>,
    shapes: Vec<Shape>,
    /// What those have become, once tables are wanted.
    indexings: Vec<Indexing>,
    /// A state that is a goal.
    solved: Vec<u64>,
    pins: Option<Pins>,
}

struct Cosets {
    puzzle: Permutations,
    /// Of the cheapest move. The tables count moves.
    cost: u64,
    /// The greatest of all their look-ups counts.
    stages: Vec<Stage>,
    /// The start that they were made for. Its slots that never move may tell what the goal is.
    start: Vec<u64>,
    /// All that the goal asks, if it only fixes slots.
    goal: Option<Pins>,
    bytes: u64,
    description: String,
}

/// The look-ups in tables of one packing.
struct Stage {
    lookups: Vec<Lookup>,
    /// Whether each move leaves the goal as it is to one of them, which so never counts a solution's last.
    misses_last_move: bool,
}

/// For a start that no moves can turn into the goal.
struct Unreachable(Vec<u64>);

impl Blueprint {
    /// The task must have been unrolled. A table has about so many `entries`.
    pub fn of(task: &Task, entries: u64, request: &Request) -> Option<Blueprint> {
        let puzzle = (request.analyses)().ok()?.permutations()?.clone();
        let (cost, resources) = (*puzzle.costs.as_ref()?.iter().min()?, request.builder.resources);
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
        let goal = puzzle.contents(|slot| goal[slot]);
        let (code_count, all) = (puzzle.code_count, orbits(&puzzle));
        let piece_count = all.iter().map(|it| it.positions.len()).sum();
        let with_homes = |it: Orbit| {
            it.homes(&puzzle, &goal, code_count, most_fillings).map(|homes| (it, homes))
        };
        let orbits: Vec<_> = all.into_iter().filter_map(with_homes).collect();

        let (conjugations, known) =
            (conjugations(&puzzle), Vec::from_iter(orbits.iter().map(|it| &it.0)));
        let within = |bytes: u64| entries.min(bytes / 10 * 8).min(isize::MAX as u64 / 2);
        let symmetric = |entries| axis::shape(&puzzle, &known, &conjugations, entries);
        let fewest = resources.schedule.entries_for_two_bits;
        let packed = (puzzle.moves.len() >= FEWEST_MOVES_FOR_TWO_BITS)
            .then(|| symmetric(within(bytes) * TWO_BIT_GAIN))
            .flatten()
            .filter(|it| it.entries() >= fewest);
        let mut shapes = match packed {
            None => Vec::from_iter(symmetric(within(bytes))),
            // Two bits tell nothing near the goal, so a small table of bytes goes with them.
            Some(shape) => {
                let few = (fewest / 4).min(shape.entries() / 8);
                let small = symmetric(few)
                    .or_else(|| choice::shape(&puzzle, &known, &mut Unplaced::all(&known), few));
                let pays =
                    small.as_ref().is_none_or(|it| shape.cosets() >= LEAST_GAIN * it.cosets());
                let packed = pays.then_some(Shape { packing: Packing::TwoBits, ..shape });
                packed.into_iter().chain(small).collect()
            }
        };
        if shapes.is_empty() {
            let wanted = if conjugations.len() > 2 { 1 } else { MOST_PATTERNS };
            let (entries, mut unplaced) = (within(bytes / wanted as u64), Unplaced::all(&known));
            for _ in 0..wanted {
                shapes.extend(choice::shape(&puzzle, &known, &mut unplaced, entries));
                if unplaced.is_spent() {
                    break;
                }
            }
        }
        (!shapes.is_empty()).then_some(Blueprint {
            puzzle,
            cost,
            code_count,
            orbits,
            piece_count,
            conjugations,
            shapes,
            indexings: Vec::new(),
            solved,
            pins,
        })
    }

    /// Adds what the tables depend on, beside the task.
    pub fn describe(&self, fingerprint: &mut impl Hasher) {
        for shape in &self.shapes {
            shape.coordinates().for_each(|it| it.labels.hash(fingerprint));
            (&shape.symmetries, shape.packing).hash(fingerprint);
        }
    }

    /// The expansions that take as long as building the tables.
    pub fn work(&self) -> u64 {
        let work = |it: &Shape| {
            it.entries() / 20 / if it.packing == Packing::Bytes { 1 } else { TWO_BIT_GAIN }
        };
        self.shapes.iter().map(work).sum()
    }

    fn make_indexings(&mut self) -> Result<(), Status> {
        for shape in self.shapes.drain(..) {
            self.indexings.push(Indexing::new(shape)?);
        }
        Ok(())
    }

    pub fn tables(&mut self, builder: &Builder) -> Result<Vec<Table>, Status> {
        self.make_indexings()?;
        self.indexings.iter().map(|it| distances::table(it, builder)).collect()
    }

    pub fn with_tables(mut self, tables: Vec<Table>, start: &[u64]) -> Derived {
        self.make_indexings()?;
        let entries: u64 = self.indexings.iter().map(|it| it.shape.entries()).sum();
        let (symmetries, packing) =
            (self.indexings[0].shape.symmetries.len(), self.indexings[0].shape.packing);
        let patterns = std::mem::take(&mut self.indexings).into_iter().zip(tables);
        let patterns =
            Vec::from_iter(patterns.map(|(it, table)| Arc::new(Pattern::new(it, table))));
        let kinds = patterns.chunk_by(|a, b| a.indexing.shape.packing == b.indexing.shape.packing);
        let stages = Vec::from_iter(kinds.map(|patterns| self.stage(patterns)));
        let lookups = stages.iter().flat_map(|it| &it.lookups);
        if lookups.clone().any(|it| it.distance(start).is_none()) {
            return Ok(Arc::new(Unreachable(start.to_vec())));
        }
        let (stickers, pieces) = (self.puzzle.slots.len(), self.piece_count);
        let subject = if stickers > pieces {
            format!("{stickers} stickers move as {}", count(pieces, "piece"))
        } else {
            format!("the moves permute {pieces} pieces")
        };
        let reduction = match symmetries {
            1 => String::new(),
            _ => format!(", reduced by {symmetries} symmetries,"),
        };
        let description = format!(
            "{subject}, and tables of {} entries{}{reduction} are read in {}",
            grouped(entries),
            if packing == Packing::TwoBits { ", most of two bits" } else { "" },
            count(lookups.count(), "way")
        );
        let bytes = patterns.iter().map(|it| it.bytes().len() as u64).sum();
        Ok(Arc::new(Cosets {
            puzzle: self.puzzle,
            cost: self.cost,
            stages,
            start: start.to_vec(),
            goal: self.pins,
            bytes,
            description,
        }))
    }

    fn stage(&self, patterns: &[Arc<Pattern>]) -> Stage {
        let all =
            self.conjugations.iter().flat_map(|image| patterns.iter().map(move |it| (it, image)));
        let all = all.filter_map(|(it, image)| {
            Lookup::new(it, image, (&self.puzzle, self.code_count), &self.orbits)
        });
        let lookups = self.most_informative(all.collect());
        let is_missed = |by: usize| {
            lookups.iter().any(|Lookup { pattern, moves, .. }| {
                pattern.indexing.shape.coordinates().all(|it| it.after(0, moves[by].into()) == 0)
            })
        };
        Stage { misses_last_move: (0..self.puzzle.moves.len()).all(is_missed), lookups }
    }

    /// Picks look-ups for as long as each spares a good share of the states that a search would
    /// meet, by the formula of Korf, Reid and Edelkamp (2001): low estimates count for most.
    fn most_informative(&self, all: Vec<Lookup>) -> Vec<Lookup> {
        const WORTH_A_LOOK_UP: f64 = 0.9;
        let (mut random, mut codes) = (fastrand::Rng::with_seed(0), self.solved.clone());
        let mut all: Vec<_> = all.into_iter().map(|it| (it, Vec::new())).collect();
        for _ in 0..SAMPLES {
            for _ in 0..25 {
                self.puzzle.play(random.usize(..self.puzzle.moves.len()), &mut codes);
            }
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

impl Cosets {
    fn lookups(&self) -> impl Iterator<Item = &Lookup> {
        self.stages.iter().flat_map(|it| &it.lookups)
    }
}

impl Heuristic for Cosets {
    fn term(&self, terms: &mut Terms) -> Term {
        let moves = self.lookups().fold(Term::ZERO, |most, lookup| {
            let distance = lookup.term(terms);
            terms.binary(Binary::Max, most, distance)
        });
        terms.with(Binary::Mul, moves, self.cost as i64)
    }

    fn covers(&self, start: &[u64]) -> bool {
        let is_alike =
            |slot: usize| self.puzzle.slots.contains(&slot) || start[slot] == self.start[slot];
        (0..start.len()).all(is_alike) && self.lookups().all(|it| it.distance(start).is_some())
    }

    fn table_bytes(&self) -> u64 {
        self.bytes
    }

    fn subtree_search(
        self: Arc<Self>,
        _: &Task,
        automaton: Option<&Arc<Automaton>>,
        layout: &Layout,
    ) -> Option<Box<dyn SubtreeSearch + Send>> {
        if self.puzzle.costs.iter().flatten().any(|&it| it != self.cost) {
            return None;
        }
        let (goal, automaton, layout) =
            (self.goal.clone()?, Arc::clone(automaton?), layout.clone());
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
