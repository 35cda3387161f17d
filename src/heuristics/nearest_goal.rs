//! An estimate that needs a goal board, for a goal that is only a condition: the least over all
//! the boards that meet it.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::obstacle::{Obstacle, goal_codes};
use super::{Derived, Heuristic, Request};
use crate::search::space::DEAD_END;
use crate::task::operations::Binary;
use crate::task::term::{Node, Term, Terms};
use crate::task::{Rewriter, Substitution, Task};

const MOST_BOARDS: usize = 256;
const MOST_CODES: u64 = 64;
/// Terms that may be rewritten in listing the boards.
const MOST_WORK: usize = 1_000_000;

/// The code that each slot must hold, if any.
pub type Board = Vec<Option<u64>>;

struct Nearest {
    parts: Vec<Arc<dyn Heuristic>>,
    /// The slots of each variable that moves only rearrange, and its codes in order.
    contents: Vec<(std::ops::Range<usize>, Vec<u64>)>,
}

pub fn derive(request: &Request, towards: fn(&Request, Board) -> Derived) -> Derived {
    let obstacle = match goal_codes((request.analyses)()?.task()) {
        Ok(board) => return towards(request, board),
        Err(obstacle) => obstacle,
    };
    let task = &mut request.unrolled()?;
    let counts = task.piece_counts();
    let Some(boards) = boards(task, counts.clone()) else {
        let why = format!("{}, and too many boards meet it to list them", obstacle.why);
        return Err(Obstacle { why, ..obstacle }.into());
    };
    let rearranged = task.variables.iter().enumerate().filter(|it| is_counted(&counts, it.0));
    let contents = rearranged.map(|(_, it)| (it.slots(), sorted(&task.start[it.slots()])));
    let parts = boards.into_iter().map(|board| towards(request, board));
    Ok(Arc::new(Nearest { parts: parts.collect::<Result<_, _>>()?, contents: contents.collect() }))
}

type Counts = BTreeMap<(usize, u64), usize>;

fn is_counted(counts: &Counts, variable: usize) -> bool {
    counts.range((variable, 0)..(variable + 1, 0)).next().is_some()
}

fn sorted(codes: &[u64]) -> Vec<u64> {
    let mut codes = codes.to_vec();
    codes.sort_unstable();
    codes
}

/// Every goal state that has these `counts` of pieces matches one of them.
fn boards(task: &mut Task, counts: Counts) -> Option<Vec<Board>> {
    let (mut found, mut work) = (Vec::new(), 0);
    let mut waiting = vec![(task.goal.value, vec![None; task.start.len()])];
    while let Some((rest, board)) = waiting.pop() {
        let terms = &task.terms;
        let read =
            terms.cone([rest], |_| false).into_iter().filter_map(|it| match terms.node(it) {
                Node::Slot(slot) => Some(slot),
                _ => None,
            });
        let Some(slot) = read.min() else {
            board.iter().flatten().next()?;
            found.push(board);
            continue;
        };
        let (index, variable) = (terms.owner(slot), task.owner(slot).clone());
        if variable.code_count > MOST_CODES || work > MOST_WORK || found.len() > MOST_BOARDS {
            return None;
        }
        for code in (0..variable.code_count).rev() {
            let placed = board[variable.slots()].iter().filter(|it| **it == Some(code)).count();
            if is_counted(&counts, index) && placed >= *counts.get(&(index, code)).unwrap_or(&0) {
                continue;
            }
            let mut known = Substitution::of_pins(&mut task.terms, &[(slot, code)]);
            let rest = known.rewrite(&mut task.terms, rest);
            work += known.work() + board.len();
            if rest != Term::FALSE {
                let mut board = board.clone();
                board[slot] = Some(code);
                waiting.push((rest, board));
            }
        }
    }
    Some(found)
}

impl Heuristic for Nearest {
    fn description(&self) -> String {
        format!("the least estimate for any of the {} boards that meet the goal", self.parts.len())
    }

    fn term(&self, terms: &mut Terms) -> Term {
        self.parts.iter().fold(terms.int(DEAD_END as i64), |least, part| {
            let estimate = part.term(terms);
            terms.binary(Binary::MinUnsigned, least, estimate)
        })
    }

    fn covers(&self, start: &[u64]) -> bool {
        self.contents.iter().all(|(slots, codes)| sorted(&start[slots.clone()]) == *codes)
    }
}
