//! An estimate that needs a goal board, for a goal that is only a condition: the least over all
//! the boards that meet it.

use std::collections::BTreeMap;
use std::sync::Arc;

use foldhash::HashMap;

use super::obstacle::{Obstacle, goal_codes};
use super::{Derived, Heuristic, Request};
use crate::search::space::DEAD_END;
use crate::task::operations::Binary;
use crate::task::term::{Node, Term, Terms};
use crate::task::{Rewriter, Substitution, Task};

const MOST_BOARDS: usize = 256;
const MOST_CODES: u64 = 64;
/// Terms that may be rewritten, and choices that may be tried, in listing the boards.
const MOST_WORK: usize = 3_000_000;

/// The code that each slot must hold, if any.
pub type Board = Vec<Option<u64>>;

struct Nearest(Vec<Arc<dyn Heuristic>>);

pub fn derive(request: &Request, towards: fn(&Request, Board) -> Derived) -> Derived {
    let obstacle = match goal_codes((request.analyses)()?.task()) {
        Ok(board) => return towards(request, board),
        Err(obstacle) => obstacle,
    };
    let task = &mut request.unrolled()?;
    let counts = task.piece_counts();
    let Some(boards) = boards(task, &counts) else {
        let why = format!("{}, and the boards that meet it cannot be listed", obstacle.why);
        return Err(Obstacle { why, ..obstacle }.into());
    };
    let parts = boards.into_iter().map(|board| towards(request, board));
    Ok(Arc::new(Nearest(parts.collect::<Result<_, _>>()?)))
}

/// By variable and code. Every state that the task serves has the same, even under a symmetry.
type Counts = BTreeMap<(usize, u64), usize>;

fn is_counted(counts: &Counts, variable: usize) -> bool {
    counts.range((variable, 0)..(variable + 1, 0)).next().is_some()
}

/// Every goal state that has these `counts` of pieces matches one of them.
fn boards(task: &mut Task, counts: &Counts) -> Option<Vec<Board>> {
    let (mut found, mut splits, mut work) = (Vec::new(), HashMap::default(), 0);
    let mut waiting = vec![(task.goal.value, vec![None; task.start.len()])];
    while let Some((rest, board)) = waiting.pop() {
        if work > MOST_WORK || found.len() > MOST_BOARDS {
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

impl Heuristic for Nearest {
    fn description(&self) -> String {
        format!("the least estimate for any of the {} boards that meet the goal", self.0.len())
    }

    fn term(&self, terms: &mut Terms) -> Term {
        let mut least = terms.int(DEAD_END as i64);
        for part in &self.0 {
            let estimate = part.term(terms);
            least = terms.binary(Binary::MinUnsigned, least, estimate);
        }
        least
    }
}
