//! Boards on which every move swaps one piece with the one blank.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use super::lookups::Weight;
use super::manhattan::least_cost;
use super::obstacle::{Culprit, Obstacle, goal_codes};
use crate::analysis::objects::Objects;
use crate::analysis::reach::Seeds;
use crate::search::stop::Stop;
use crate::task::cases::{Splitter, Written};
use crate::task::domains::only;
use crate::task::flow::shifts;
use crate::task::term::{Node, Term};
use crate::task::unpacked::Unpacked;
use crate::task::{Task, Variable};

/// Cells are numbered among those that a move can change.
pub struct Sliding {
    pub variable: usize,
    pub slots: Vec<usize>,
    /// The row and the column of each cell.
    pub places: Vec<(usize, usize)>,
    pub code_count: usize,
    /// Its code.
    pub blank: usize,
    /// The cells where the blank may end.
    pub blank_homes: Vec<usize>,
    /// The pieces that have a goal cell, in the order of those cells.
    pub pieces: Vec<Piece>,
    /// Every way in which some piece can go from one cell to another.
    pub ways: Vec<(usize, usize)>,
    /// If the variable says where each piece is, its slots, and the number of its codes. A piece's
    /// `code` is then its position in the variable, and a cell's "slot" is the code for that cell.
    pub by_place: Option<(Range<usize>, usize)>,
}

pub struct Piece {
    pub code: usize,
    pub home: usize,
    /// The least cost of going from one cell to another.
    pub costs: BTreeMap<(usize, usize), u64>,
}

const MOST_CELLS: usize = 400;
/// Terms that may be gone through to find the moves of a board that is written by places.
const MOST_WORK: u64 = 2_000_000;

impl Sliding {
    /// The first such board that the goal speaks of. The moves must have been unrolled.
    pub fn of(task: &mut Task) -> Result<Sliding, Obstacle> {
        let goal = goal_codes(task)?;
        let mut obstacle = Obstacle {
            why: "its goal fixes no cell of a list or a grid".into(),
            culprit: Culprit::Goal,
            label: "this goal",
        };
        for (index, variable) in task.variables.clone().iter().enumerate().rev() {
            if variable.slots().len() > 1 && goal[variable.slots()].iter().any(Option::is_some) {
                match Sliding::of_variable(task, index, &goal) {
                    Ok(sliding) => return Ok(sliding),
                    Err(found) => obstacle = found,
                }
            }
        }
        Err(obstacle)
    }

    fn of_variable(
        task: &mut Task,
        index: usize,
        goal: &[Option<u64>],
    ) -> Result<Sliding, Obstacle> {
        let Task { terms, operators: moves, start, variables, .. } = task;
        let variable = &variables[index];
        let name = &variable.label;
        let about_variable = |why| Obstacle::in_variable(index, why);

        let (mut swaps, mut blanks) = (Vec::new(), None::<Vec<u64>>);
        for by in moves.iter().filter(|it| it.guard.value != Term::FALSE) {
            let swap = shifts(terms, by, index);
            if swap.as_ref().is_some_and(Vec::is_empty) {
                continue;
            }
            let pinned: Vec<_> = swap.iter().flatten().filter_map(|shift| shift.code).collect();
            let blanks = blanks.get_or_insert_with(|| pinned.clone());
            blanks.retain(|code| pinned.contains(code));
            match swap.as_deref() {
                Some(&[a, b]) if !blanks.is_empty() => swaps.push((by, [a, b])),
                _ => {
                    let why =
                        format!("a move does more to `{name}` than swap one piece with the blank");
                    return Err(Obstacle::in_operator(by.id, why));
                }
            }
        }
        let mut slots: Vec<_> =
            swaps.iter().flat_map(|(_, swap)| swap.map(|shift| shift.from)).collect();
        slots.sort_unstable();
        slots.dedup();
        if slots.len() > MOST_CELLS || variable.code_count > 1 << 12 {
            return Err(about_variable(format!("`{name}` has too many cells or values")));
        }
        let count = |code: u64| slots.iter().filter(|&&slot| start[slot] == code).count();
        let blanks = blanks.into_iter().flatten().filter(|&code| count(code) == 1);
        let blank = blanks.max_by_key(|&code| Some(code) == variable.blank);
        let blank = blank
            .ok_or_else(|| about_variable(format!("`{name}` does not have exactly one blank")))?;

        let cell = |slot| slots.partition_point(|&earlier| earlier < slot);
        let hops =
            || swaps.iter().map(|(by, [a, b])| (*by, if a.code == Some(blank) { *b } else { *a }));
        let mut pieces = Vec::<Piece>::new();
        for (home, &slot) in slots.iter().enumerate() {
            let Some(code) = goal[slot].filter(|&code| code != blank) else { continue };
            if count(code) != 1 || pieces.iter().any(|it| it.code == code as usize) {
                return Err(about_variable(format!(
                    "the pieces of `{name}` are not all different"
                )));
            }
            let mut costs = BTreeMap::new();
            for (by, shift) in hops() {
                if let Some(cost) = least_cost(terms, by, shift, code) {
                    let least = costs.entry((cell(shift.from), cell(shift.to))).or_insert(cost);
                    *least = cost.min(*least);
                }
            }
            pieces.push(Piece { code: code as usize, home, costs });
        }
        let holding =
            |wanted| (0..slots.len()).filter(|&at| goal[slots[at]] == wanted).collect::<Vec<_>>();
        let blank_homes =
            Some(holding(Some(blank))).filter(|it| !it.is_empty()).unwrap_or_else(|| holding(None));
        let cols = variable.cols.unwrap_or(usize::MAX);
        let positions = slots.iter().map(|slot| slot - variable.first_slot);
        Ok(Sliding {
            variable: index,
            places: positions.map(|at| (at / cols, at % cols)).collect(),
            code_count: variable.code_count as usize,
            ways: hops().map(|(_, shift)| (cell(shift.from), cell(shift.to))).collect(),
            blank: blank as usize,
            slots,
            blank_homes,
            pieces,
            by_place: None,
        })
    }

    /// The same board, where a list says where each piece is. The blank may be one of them.
    pub fn by_place(task: &Task, stop: &Stop) -> Option<Sliding> {
        let goal = task.goal_codes();
        let is_full = |it: &Variable| {
            it.slots().filter(|&slot| !task.is_frozen[slot]).count() > 2
                && it.code_count <= MOST_CELLS as u64
                && it.codes().count() <= it.len + 1
        };
        let index = task
            .variables
            .iter()
            .position(|it| is_full(it) && goal[it.slots()].iter().any(Option::is_some))?;
        let (variable, cells) = (
            &task.variables[index],
            Vec::from_iter(task.variables[index].codes().map(|it| it as usize)),
        );
        // The blank's own slot is the one that every move writes.
        let mut always = BTreeSet::from_iter(variable.slots());
        for by in &task.operators {
            let stores = by.stores.iter().filter(|it| it.variable == index);
            if stores
                .clone()
                .filter(|it| matches!(task.terms.node(it.code), Node::Slot(_) | Node::Lookup(..)))
                .count()
                > 2
            {
                return None;
            }
            let written = stores.flat_map(|it| it.reach(&task.terms));
            let written = BTreeSet::from_iter(written);
            always.retain(|it| written.is_empty() || written.contains(it));
        }
        let is_listed = cells.len() == variable.len;
        let mut unpacked =
            (!is_listed || !always.is_empty()).then(|| Unpacked::of(task.clone()).ok())??;
        if unpacked.sources.len() > task.start.len() {
            return None;
        }
        let splitter = &mut Splitter::new(&mut unpacked.task, MOST_WORK, stop);
        // The tables are for any start, so every piece is taken to begin everywhere.
        let everywhere = cells.iter().map(|&code| {
            let mut state = splitter.task.start.clone();
            state[variable.slots()].fill(code as u64);
            state
        });
        let seeds = Seeds { states: everywhere.collect(), are_images: true };
        let objects = Objects::by_place(splitter, index, &seeds)
            .filter(|it| it.are_apart() && it.reach.context.is_none())?;
        always.retain(|slot| {
            is_listed && objects.cases.iter().all(|it| it.writes.contains_key(slot))
        });
        let blank = always.first().copied().unwrap_or(variable.slots().end);

        let cell = |code: u64| cells.binary_search(&(code as usize)).ok();
        let (mut costs, mut ways) = (vec![BTreeMap::new(); variable.len], BTreeSet::new());
        for case in &objects.cases {
            let moved = Vec::from_iter(case.writes.iter().filter(|it| *it.0 != blank));
            let [(&slot, &Written::Code(to))] = moved[..] else { return None };
            let way = (cell(only(&splitter.before(case, slot))?)?, cell(to)?);
            let least = costs[slot - variable.first_slot].entry(way).or_insert(case.cost);
            *least = case.cost.min(*least);
            ways.insert(way);
        }
        let mut pieces = Vec::new();
        for (slot, costs) in variable.slots().zip(costs).filter(|it| it.0 != blank) {
            let Some(home) = goal[slot] else { continue };
            pieces.push(Piece { code: slot - variable.first_slot, home: cell(home)?, costs });
        }
        pieces.sort_by_key(|it| it.home);
        let is_free = |at: &usize| pieces.iter().all(|it| it.home != *at);
        let blank_home = goal.get(blank).copied().flatten().filter(|_| is_listed).and_then(cell);
        let blank_homes = Vec::from_iter(
            (0..cells.len()).filter(is_free).filter(|&it| blank_home.is_none_or(|home| home == it)),
        );
        // Only the choice of groups and of reflections to try rests on this guess at the rows.
        let cols = ways.iter().map(|&(from, to)| cells[from].abs_diff(cells[to])).max()?;
        (pieces.windows(2).all(|it| it[0].home != it[1].home) && !blank_homes.is_empty()).then(
            || Sliding {
                variable: index,
                places: cells.iter().map(|it| (it / cols, it % cols)).collect(),
                code_count: variable.len + 1,
                blank: blank - variable.first_slot,
                ways: ways.into_iter().collect(),
                by_place: Some((variable.slots(), variable.code_count as usize)),
                slots: cells,
                blank_homes,
                pieces,
            },
        )
    }

    /// The same for each slot, of weights by cell and by piece.
    pub fn weights_by_slot(&self, by_cell: Vec<Vec<u64>>) -> Vec<(usize, Weight)> {
        let Some((slots, codes)) = self.by_place.clone() else {
            return self
                .slots
                .iter()
                .copied()
                .zip(by_cell.into_iter().map(Weight::ByCode))
                .collect();
        };
        let of_piece = |(piece, slot): (usize, usize)| {
            let mut weights = vec![0; codes];
            self.slots.iter().zip(&by_cell).for_each(|(&code, it)| weights[code] = it[piece]);
            (slot, Weight::ByCode(weights))
        };
        slots.enumerate().map(of_piece).collect()
    }

    pub fn are_neighbours(&self, a: usize, b: usize) -> bool {
        let (a, b) = (self.places[a], self.places[b]);
        a.0.abs_diff(b.0) + a.1.abs_diff(b.1) == 1
    }

    /// A reflection of the board that keeps every way, cost and goal, as each cell's image.
    pub fn symmetry(&self) -> Option<Vec<usize>> {
        let ends = |part: fn(&(usize, usize)) -> usize| {
            Some(self.places.iter().map(part).min()? + self.places.iter().map(part).max()?)
        };
        let (rows, cols) = (ends(|place| place.0)?, ends(|place| place.1)?);
        let reflections: [&dyn Fn(usize, usize) -> (usize, usize); 4] = [
            &|row, col| (col, row),
            &|row, col| (cols - col, rows - row),
            &|row, col| (row, cols - col),
            &|row, col| (rows - row, col),
        ];
        reflections.iter().find_map(|reflect| {
            let image =
                |&(row, col): &_| self.places.iter().position(|&it| it == reflect(row, col));
            let images: Vec<_> = self.places.iter().map(image).collect::<Option<_>>()?;
            Some(images).filter(|images| !images.is_sorted() && self.is_kept_by(images))
        })
    }

    fn is_kept_by(&self, images: &[usize]) -> bool {
        let way = |&(from, to): &(usize, usize)| (images[from], images[to]);
        let has_twin = |piece: &Piece| {
            let costs = piece.costs.iter().map(|(from_to, &cost)| (way(from_to), cost)).collect();
            self.pieces.iter().any(|twin| twin.home == images[piece.home] && twin.costs == costs)
        };
        self.ways.iter().all(|it| self.ways.contains(&way(it)))
            && self.blank_homes.iter().all(|&home| self.blank_homes.contains(&images[home]))
            && self.pieces.iter().all(has_twin)
    }
}
