//! Finds an assignment with the least penalties, from below. A *core* is a set of wishes that cannot all be
//! granted. Each raises the bound, and gives way to the wish that only one of them is refused (OLL; Andres and
//! others, 2012).

use std::rc::Rc;

use super::encode::{Cases, Lit, Sum};
use super::session::Session;
use crate::search::Status;

/// The solver's steps between two looks at its work, and for the question whether a core needs a wish.
const STEPS_AT_ONCE: u64 = 2000;
const STEPS_TO_SHRINK: u64 = 200;
const LARGEST_SHRUNK: usize = 200;

struct Wish {
    lit: Lit,
    /// What it costs to refuse it.
    penalty: u64,
    /// If it says that fewer than so many of a core are refused: how many are, and that number.
    fewer_than: Option<(Rc<Sum>, i64)>,
}

pub enum Found {
    /// The session has an assignment, which may cost more than the bound.
    Assignment,
    /// It has one that costs just the bound.
    Cheapest,
    Nothing,
    OutOfWork,
}

pub struct Cores {
    wishes: Vec<Wish>,
    /// Those that come of the latest cores. They wait until no other core is left, which keeps cores small.
    waiting: Vec<Wish>,
    /// Wishes with a lower penalty wait too, so that the first cores raise the bound most.
    threshold: u64,
    /// No assignment costs less.
    pub bound: u64,
}

impl Cores {
    /// Each literal costs its penalty where it is false.
    pub fn new(penalties: &[(Lit, u64)]) -> Cores {
        let wishes =
            penalties.iter().map(|&(lit, penalty)| Wish { lit, penalty, fewer_than: None });
        let threshold = penalties.iter().map(|it| it.1).max().unwrap_or(0).div_ceil(2);
        Cores { wishes: wishes.collect(), waiting: Vec::new(), threshold, bound: 0 }
    }

    /// Goes on until it has an assignment, or the session's work has come to the `most` for its bound.
    pub fn next(
        &mut self,
        session: &mut Session,
        most: impl Fn(u64) -> u64,
    ) -> Result<Found, Status> {
        while session.work() < most(self.bound) {
            let asked =
                (0..self.wishes.len()).filter(|&it| self.wishes[it].penalty >= self.threshold);
            let mut asked = Vec::from_iter(asked);
            match session.attempt(&self.lits(&asked), STEPS_AT_ONCE + asked.len() as u64)? {
                None => {}
                Some(true) if !self.waiting.is_empty() => {
                    self.wishes.append(&mut self.waiting);
                    return Ok(Found::Assignment);
                }
                Some(true) => {
                    let penalties = self.wishes.iter().map(|it| it.penalty);
                    let Some(next) = penalties.filter(|&it| it < self.threshold).max() else {
                        return Ok(Found::Cheapest);
                    };
                    self.threshold = next.div_ceil(2);
                }
                Some(false) => {
                    asked.retain(|&it| session.is_blamed(self.wishes[it].lit));
                    let core = self.shrunk(session, asked, most(self.bound))?;
                    if core.is_empty() {
                        return Ok(Found::Nothing);
                    }
                    self.relax(session, &core);
                }
            }
        }
        Ok(Found::OutOfWork)
    }

    fn lits(&self, wishes: &[usize]) -> Vec<Lit> {
        wishes.iter().map(|&it| self.wishes[it].lit).collect()
    }

    /// Without the wishes that it can quickly be shown not to need.
    fn shrunk(
        &self,
        session: &mut Session,
        mut untried: Vec<usize>,
        most_work: u64,
    ) -> Result<Vec<usize>, Status> {
        let mut needed = Vec::new();
        while untried.len() <= LARGEST_SHRUNK
            && session.work() < most_work
            && let Some(wish) = untried.pop()
        {
            let others = self.lits(&[&needed[..], &untried].concat());
            if session.attempt(&others, STEPS_TO_SHRINK)? == Some(false) {
                untried.retain(|&it| session.is_blamed(self.wishes[it].lit));
            } else {
                needed.push(wish);
            }
        }
        Ok([needed, untried].concat())
    }

    fn relax(&mut self, session: &mut Session, core: &[usize]) {
        let penalty = core.iter().map(|&it| self.wishes[it].penalty).min().unwrap_or(0);
        self.bound = self.bound.saturating_add(penalty);
        let refused = Sum::new(self.lits(core).into_iter().map(|it| Cases::boolean(!it)));
        let mut eased = vec![(Rc::new(refused), 1)];
        for &wish in core {
            self.wishes[wish].penalty -= penalty;
            eased.extend(self.wishes[wish].fewer_than.clone());
        }
        self.wishes.retain(|it| it.penalty > 0);
        for (refused, count) in eased {
            let lit = !session.sums.at_least(&mut session.circuit, &refused, count + 1);
            if lit != Lit::TRUE {
                self.waiting.push(Wish { lit, penalty, fewer_than: Some((refused, count + 1)) });
            }
        }
    }
}
