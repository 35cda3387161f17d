//! `--quick`: several methods take turns to find a solution, and then to better it.

mod phase;
mod phases;
mod scramble;
mod searches;
mod shortening;
mod sifting;
mod standing;
mod subgoals;

use std::sync::Mutex;
use std::time::Duration;

use super::brief::Brief;
use super::escalation::Escalation;
use super::rounds::Searched;
use super::run::Run;
use crate::search::limits::Setback;
use crate::search::{Limit, Status};
use crate::source::Diagnostic;
use phases::Phases;
use scramble::Scramble;
use searches::{Beam, Exact, Novel, Weighted};
use shortening::Shortening;
use sifting::Sifting;
use standing::{Method, Standing, Turn};
use subgoals::Subgoals;

/// With no time limit, a solution is bettered until this much time has passed.
const USUAL_TIME: Duration = Duration::from_secs(5);

struct Entrant<'a> {
    method: Box<dyn Method + 'a>,
    spent: Duration,
    /// The cost of the last solution with which it beat all the others.
    best: Option<u64>,
}

impl<'a> Entrant<'a> {
    fn new(method: impl Method + 'a) -> Self {
        Entrant { method: Box::new(method), spent: Duration::ZERO, best: None }
    }

    /// Says whether it had the memory that it needed.
    fn take_turn(&mut self, standing: &mut Standing) -> Result<bool, Setback<Diagnostic>> {
        let (cheapest, began) = (standing.cheapest(), standing.elapsed());
        let turn = self.method.take_turn(standing);
        self.spent += standing.elapsed() - began;
        if standing.cheapest() != cheapest {
            self.best = standing.cheapest();
            standing.credit(self.method.description());
            let usual = USUAL_TIME.max(standing.elapsed().mul_f64(1.25));
            standing.stop_at(standing.run.limits.time.or(Some(usual)));
        }
        match turn {
            Err(Setback::Stopped(Status::Limit(Limit::Memory))) => Ok(false),
            turn => turn.map(|()| true),
        }
    }

    /// The entrant for whom this is least has the next turn, so success earns time.
    fn debt(&self, cheapest: Option<u64>) -> Duration {
        self.spent
            * match self.best {
                best if best == cheapest => 1,
                Some(_) => 2,
                None => 6,
            }
    }
}

/// Its verdict is `Solved` if it has a solution and was not interrupted. The bound is below the
/// solution's cost unless that is a cheapest one.
pub fn quick(
    run: &mut Run,
    shared: &Mutex<Escalation>,
    brief: &dyn Brief,
) -> Result<Searched, Setback<Diagnostic>> {
    let (limit, mut standing) = (run.limits.time, Standing::new(run, brief));
    // What is left of the time is for replaying and printing.
    standing.stop_at(limit.map(|time| time.mul_f64(0.98)));
    let status = match take_turns(&mut standing, shared) {
        Ok(()) => Status::Solved,
        Err(Setback::Stopped(status)) => status,
        Err(refused) => return Err(refused),
    };
    standing.stop_at(limit);
    standing.conclude(status)
}

/// Goes on until a solution is known to be a cheapest one.
fn take_turns(standing: &mut Standing, shared: &Mutex<Escalation>) -> Turn {
    let mut exact = Entrant::new(Exact::new(shared));
    let has_room = exact.take_turn(standing)?;
    if standing.is_settled() {
        return Ok(());
    }
    let slice = standing.run.limits.time.map_or(USUAL_TIME, |time| time / 3);
    let scramble = standing.within(slice, Scramble::find).ok().flatten();
    let mut entrants = Vec::from_iter(has_room.then_some(exact));
    if let Some(scramble) = &scramble {
        entrants
            .extend([Entrant::new(Phases::new(scramble)), Entrant::new(Sifting::new(scramble))]);
    }
    entrants.push(Entrant::new(Subgoals::default()));
    entrants.extend([false, true].map(|is_rough| Entrant::new(Beam::new(is_rough))));
    entrants.extend([
        Entrant::new(Weighted::default()),
        Entrant::new(Novel::default()),
        Entrant::new(Shortening::default()),
    ]);
    while !standing.is_settled() {
        standing.run.limits.check(standing.elapsed())?;
        let ready = (0..entrants.len()).filter(|&at| entrants[at].method.is_ready(standing));
        let next = ready.min_by_key(|&at| entrants[at].debt(standing.cheapest()));
        let next = next.ok_or(Status::Limit(Limit::Memory))?;
        if !entrants[next].take_turn(standing)? {
            entrants.remove(next);
        }
    }
    Ok(())
}
