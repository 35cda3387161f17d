//! How often a [region must still spread](crate::analysis::spreading). In the relaxation, a cell that it has
//! reached stays open to every way, and holds whatever the goal asks.
//!
//! A way is a landmark if it alone opens a cell that must change. If it can reach all its cells at once,
//! nothing is lost by taking it now. Otherwise one step takes every way, side by side.

use std::array::from_fn;

use smallvec::{SmallVec, smallvec};

use crate::analysis::spreading::{MOST_CELLS, Spreading};
use crate::heuristics::computed::Computed;
use crate::reactions::bitboard::ones;
use crate::search::space::{DEAD_END, MAX_COST};
use crate::task::kernel::Estimate;
use crate::task::unpacked::Source;

const WORDS: usize = MOST_CELLS / 64;
/// In simple instructions, for each goal board.
const WORK_FOR_A_CELL: usize = 40;

/// A bit for each cell.
type Cells = [u64; WORDS];
const NO_CELLS: Cells = [0; WORDS];

fn both(a: &Cells, b: &Cells) -> Cells {
    from_fn(|at| a[at] & b[at])
}

fn either(a: &Cells, b: &Cells) -> Cells {
    from_fn(|at| a[at] | b[at])
}

fn without(a: &Cells, b: &Cells) -> Cells {
    from_fn(|at| a[at] & !b[at])
}

fn is_empty(cells: &Cells) -> bool {
    cells.iter().fold(0, |all, word| all | word) == 0
}

fn insert(cells: &mut Cells, cell: usize) {
    cells[cell / 64] |= 1 << (cell % 64);
}

#[derive(Clone, Copy)]
struct Reached {
    cells: Cells,
    /// Those from which the next step may start: the origin, and the neighbours of the others.
    near: Cells,
}

impl Reached {
    fn joined(self, other: Reached) -> Reached {
        Reached { cells: either(&self.cells, &other.cells), near: either(&self.near, &other.near) }
    }
}

pub struct Spreads {
    rules: Spreading,
    neighbours: Vec<Cells>,
}

impl Spreads {
    pub fn new(rules: Spreading) -> Spreads {
        let mut neighbours = vec![NO_CELLS; rules.cells.len()];
        for (cell, set) in neighbours.iter_mut().enumerate() {
            rules.neighbours[cell].iter().for_each(|&it| insert(set, it));
        }
        Spreads { rules, neighbours }
    }

    fn enter(&self, reached: &mut Reached, cells: &Cells) {
        reached.cells = either(&reached.cells, cells);
        for (at, &word) in cells.iter().enumerate() {
            for bit in ones(word) {
                reached.near = either(&reached.near, &self.neighbours[64 * at + bit]);
            }
        }
    }

    fn spread(&self, mut reached: Reached, open: &Cells) -> Reached {
        loop {
            let new = without(&both(&reached.near, open), &reached.cells);
            if is_empty(&new) {
                return reached;
            }
            self.enter(&mut reached, &new);
        }
    }

    /// The steps that it takes to reach the `wanted` cells, unless those are `enough` or more.
    fn steps(
        &self,
        mut reached: Reached,
        ways: &[Cells],
        wanted: &Cells,
        enough: u64,
    ) -> Option<u64> {
        let (mut opened, mut opened_twice) = (NO_CELLS, NO_CELLS);
        for open in ways {
            opened_twice = either(&opened_twice, &both(&opened, open));
            opened = either(&opened, open);
        }
        for steps in 0..enough {
            let left = without(wanted, &reached.cells);
            if is_empty(&left) {
                return Some(steps);
            }
            let (left_to_one, mut next) = (without(&left, &opened_twice), reached);
            for open in ways {
                let after = self.spread(reached, open);
                if is_empty(&without(open, &after.cells)) && !is_empty(&both(open, &left_to_one)) {
                    next = after;
                    break;
                }
                next = next.joined(after);
            }
            if next.cells == reached.cells {
                break;
            }
            reached = next;
        }
        None
    }
}

impl Estimate for Spreads {
    fn of(&self, codes: &[i64]) -> u64 {
        let (rules, mut codes) = (&self.rules, codes.iter().map(|&it| it as usize));
        let mut ways: SmallVec<[Cells; 8]> = smallvec![NO_CELLS; rules.ways.len()];
        let mut matched: SmallVec<[Cells; 8]> = smallvec![NO_CELLS; rules.board_count];
        let (mut all, mut unstable) = (NO_CELLS, NO_CELLS);
        for (number, cell) in rules.cells.iter().enumerate() {
            let content = cell.by_code[cell.source.and_then(|_| codes.next()).unwrap_or(0)];
            ones(content.ways).for_each(|way| insert(&mut ways[way], number));
            ones(content.boards).for_each(|board| insert(&mut matched[board], number));
            insert(&mut all, number);
            if content.is_unstable {
                insert(&mut unstable, number);
            }
        }
        let mut start = Reached { cells: NO_CELLS, near: NO_CELLS };
        insert(&mut start.near, rules.origin);
        self.enter(&mut start, &unstable);
        let wanted = matched.iter().map(|it| without(&all, &either(it, &unstable)));
        if wanted.clone().any(|it| is_empty(&it)) {
            return 0;
        }
        let (mut after_first, mut is_first_known) = (start, false);
        for (open, need) in ways.iter().zip(&rules.ways) {
            match need.is_none_or(|(_, code)| codes.next() == Some(code as usize)) {
                true => after_first = after_first.joined(self.spread(start, open)),
                false => is_first_known = true,
            }
        }
        let (start, mut fewest) = (if is_first_known { after_first } else { start }, u64::MAX);
        for wanted in wanted {
            fewest = self.steps(start, &ways, &wanted, fewest).unwrap_or(fewest);
        }
        match fewest {
            u64::MAX => DEAD_END,
            _ => (fewest + u64::from(is_first_known)).saturating_mul(rules.cost).min(MAX_COST),
        }
    }
}

impl Computed for Spreads {
    fn sources(&self) -> Vec<Source> {
        let shared = self.rules.ways.iter().flatten().map(|it| it.0);
        self.rules.cells.iter().filter_map(|it| it.source).chain(shared).collect()
    }

    fn summary(&self) -> String {
        "how often a region must still spread".to_owned()
    }

    fn work(&self, _: &[i64]) -> u64 {
        (WORK_FOR_A_CELL * self.rules.cells.len() * (1 + self.rules.board_count)) as u64
    }

    fn bytes(&self) -> u64 {
        size_of_val(&self.neighbours[..]) as u64
    }
}
