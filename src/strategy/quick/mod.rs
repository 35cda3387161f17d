//! `--quick`: several methods take turns to find a solution, and then to better it.

mod phase;
mod phases;
mod searches;
mod shortening;
mod standing;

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
use searches::{Beam, Exact, Novel, Weighted};
use shortening::Shortening;
use standing::{Method, Standing};

/// With no time limit, a solution is bettered until this much time has passed.
const USUAL_TIME: Duration = Duration::from_secs(5);

struct Entrant<'a> {
    method: Box<dyn Method + 'a>,
    spent: Duration,
    /// The cost of the last solution with which it beat all the others.
    best: Option<u64>,
}

impl Entrant<'_> {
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
    let limit = run.limits.time;
    let mut standing = Standing::new(run, brief);
    let methods: [Box<dyn Method>; 6] = [
        Box::new(Exact::new(shared)),
        Box::new(Phases::default()),
        Box::new(Beam::default()),
        Box::new(Weighted::default()),
        Box::new(Novel::default()),
        Box::new(Shortening::default()),
    ];
    let mut entrants =
        Vec::from(methods.map(|method| Entrant { method, spent: Duration::ZERO, best: None }));
    // What is left of the time is for replaying and printing.
    let mut end = limit.map(|time| time.mul_f64(0.98));
    let status = loop {
        let (cheapest, began) = (standing.cheapest(), standing.elapsed());
        let ready = (0..entrants.len()).filter(|&at| entrants[at].method.is_ready(&standing));
        let Some(at) = ready.min_by_key(|&at| entrants[at].debt(cheapest)) else {
            break Status::Limit(Limit::Memory);
        };
        standing.stop_at(end);
        let turn = entrants[at].method.take_turn(&mut standing);
        let entrant = &mut entrants[at];
        entrant.spent += standing.elapsed() - began;
        if standing.cheapest() != cheapest {
            entrant.best = standing.cheapest();
            standing.credit(entrant.method.description());
            end = end.or(Some(USUAL_TIME.max(standing.elapsed().mul_f64(1.25))));
        }
        match turn {
            Err(Setback::Refused(error)) => return Err(error.into()),
            _ if standing.is_settled() => break Status::Solved,
            Ok(()) => {}
            Err(Setback::Stopped(Status::Limit(Limit::Memory))) => _ = entrants.remove(at),
            Err(Setback::Stopped(status)) => break status,
        }
        if end.is_some_and(|end| standing.elapsed() >= end) {
            break Status::Limit(Limit::Time);
        }
    };
    standing.stop_at(limit);
    standing.conclude(status)
}
