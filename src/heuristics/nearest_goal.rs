//! An estimate that needs a goal board, for a goal that is only a condition: the least over all
//! the boards that meet it.

use std::sync::Arc;

use super::obstacle::{Obstacle, goal_codes};
use super::{Derived, Heuristic, Request};
use crate::search::space::DEAD_END;
use crate::task::Board;
use crate::task::operations::Binary;
use crate::task::term::{Term, Terms};

struct Nearest(Vec<Arc<dyn Heuristic>>);

pub fn derive(request: &Request, towards: fn(&Request, Board) -> Derived) -> Derived {
    let obstacle = match goal_codes((request.analyses)()?.task()) {
        Ok(board) => return towards(request, board),
        Err(obstacle) => obstacle,
    };
    let Some(boards) = (request.analyses)()?.goal_boards() else {
        let why = format!("{}, and the boards that meet it cannot be listed", obstacle.why);
        return Err(Obstacle { why, ..obstacle }.into());
    };
    let parts = boards.iter().map(|board| towards(request, board.clone()));
    Ok(Arc::new(Nearest(parts.collect::<Result<_, _>>()?)))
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
