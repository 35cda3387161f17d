//! Boards on which every move swaps one piece with the one blank.

use std::collections::BTreeMap;

use super::manhattan::least_cost;
use super::obstacle::{Culprit, Obstacle, goal_codes};
use crate::task::Task;
use crate::task::flow::shifts;
use crate::task::term::Term;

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
}

pub struct Piece {
    pub code: usize,
    pub home: usize,
    /// The least cost of going from one cell to another.
    pub costs: BTreeMap<(usize, usize), u64>,
}

const MOST_CELLS: usize = 400;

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
        })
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
