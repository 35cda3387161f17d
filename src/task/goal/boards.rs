//! The boards that meet a goal that is only a condition, if they are few.

use std::collections::BTreeMap;

use foldhash::HashMap;

use crate::task::term::{Node, Term};
use crate::task::{Rewriter, Substitution, Task};

const MOST_BOARDS: usize = 256;
const MOST_CODES: u64 = 64;
/// Terms that may be rewritten, and choices that may be tried, in listing the boards.
const MOST_WORK: usize = 3_000_000;

/// The code that each slot must hold, if any.
pub type Board = Vec<Option<u64>>;

/// By variable and code. Every state that the task serves has the same, even under a symmetry.
type Counts = BTreeMap<(usize, u64), usize>;

fn is_counted(counts: &Counts, variable: usize) -> bool {
    counts.range((variable, 0)..(variable + 1, 0)).next().is_some()
}

impl Task {
    /// Every goal state with the start's pieces matches one of them. The task must have been unrolled.
    pub fn goal_boards(&mut self) -> Option<Vec<Board>> {
        self.first_goal_boards(MOST_BOARDS + 1).filter(|it| it.len() <= MOST_BOARDS)
    }

    /// The same, but no more than so many of them.
    pub fn first_goal_boards(&mut self, most: usize) -> Option<Vec<Board>> {
        boards(self, &self.piece_counts(), most)
    }
}

fn boards(task: &mut Task, counts: &Counts, most: usize) -> Option<Vec<Board>> {
    let (mut found, mut splits, mut work) = (Vec::new(), HashMap::default(), 0);
    let mut waiting = vec![(task.goal.value, vec![None; task.start.len()])];
    while let Some((rest, board)) = waiting.pop().filter(|_| found.len() < most) {
        if work > MOST_WORK {
            return None;
        }
        let known = splits.entry(rest).or_insert_with(|| split(task, rest, &mut work));
        let Some((slot, by_code)) = known else {
            // A board that fixes nothing would make every estimate 0.
            board.iter().flatten().next()?;
            found.push(board);
            continue;
        };
        let (variable, slots) = (task.terms.owner(*slot), task.owner(*slot).slots());
        for (code, &rest) in (0..).zip(&*by_code).filter(|it| *it.1 != Term::FALSE) {
            let placed = board[slots.clone()].iter().filter(|it| **it == Some(code)).count();
            if !is_counted(counts, variable)
                || placed < *counts.get(&(variable, code)).unwrap_or(&0)
            {
                let mut board = board.clone();
                board[*slot] = Some(code);
                waiting.push((rest, board));
            }
            work += 1 + board.len() / 16;
        }
    }
    Some(found)
}

/// The first slot with few codes that a condition reads, and what is left of the condition for each code.
fn split(task: &mut Task, condition: Term, work: &mut usize) -> Option<(usize, Vec<Term>)> {
    let parts = task.terms.cone([condition], |_| false);
    let read = parts.iter().filter_map(|&it| match task.terms.node(it) {
        Node::Slot(slot) if task.owner(slot).code_count <= MOST_CODES => Some(slot),
        _ => None,
    });
    let slot = read.min()?;
    let by_code = (0..task.owner(slot).code_count).map(|code| {
        *work += parts.len();
        Substitution::of_pins(&mut task.terms, &[(slot, code)]).rewrite(&mut task.terms, condition)
    });
    Some((slot, by_code.collect()))
}
