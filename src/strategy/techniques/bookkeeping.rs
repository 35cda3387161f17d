//! Solves the puzzle without a variable that only keeps count of the moves. No real solution is
//! cheaper than that one, so if the real rules allow its moves, it is a cheapest solution.

use std::sync::Arc;

use crate::heuristics::Resources;
use crate::search::limits::Abort;
use crate::search::space::Path;
use crate::search::verdict::Verdict;
use crate::search::{Limit, Status};
use crate::source::Diagnostic;
use crate::strategy::compiled::{Compiled, Walk};
use crate::strategy::configuration::Growth;
use crate::strategy::reduction::Reduction;
use crate::strategy::run::{Run, Searched};
use crate::strategy::technique::{Declaration, Technique, Turn};
use crate::task::Variable;
use crate::task::bookkeeping::Bookkeeping;

pub const DECLARATION: Declaration =
    Declaration::reduction::<WithoutBookkeeping>(Reduction::Bookkeeping, |it| {
        it.growth == Growth::FromNothing && it.is_free_to_search()
    });

const WAIT: u64 = 10_000;

#[derive(Default)]
struct WithoutBookkeeping {
    has_tried: bool,
}

/// The same moves under the plain rules, as far as those allow them.
fn with_variable(
    run: &Run,
    (path, compiled): (&Path, &Compiled),
    variable: &Variable,
) -> Result<Path, Diagnostic> {
    let plain = &run.course.plain;
    let mut walk = Walk::new(run.instance, plain);
    for (state, _) in path.iter().skip(1) {
        let wanted = compiled.layout.codes(state);
        let is_wanted = |_, next: &[u64]| {
            let mut codes = plain.layout.codes(next).into_iter().enumerate();
            codes.all(|(slot, code)| code == wanted[slot] || variable.slots().contains(&slot))
        };
        if walk.step_if_any(is_wanted)?.is_none() {
            break;
        }
    }
    Ok(walk.path)
}

/// Takes over what the search without the variable has shown, and gives how that ended.
fn learn(run: &mut Run, searched: Searched, dropped: Bookkeeping) -> Result<Status, Diagnostic> {
    let Searched { compiled, verdict, used, notes, lack, .. } = searched;
    let variable = &run.instance.variables()[dropped.variable];
    let (status, findings) = (verdict.status().unwrap_or(Status::Solved), verdict.findings);
    run.count(verdict.stats);
    run.counted_bound = run.counted_bound.max(findings.bound);
    let is_too_dear = dropped.ceiling.is_some_and(|it| findings.bound > it);
    if status == Status::Unsolvable || is_too_dear {
        run.learn_optimal(&Arc::clone(&run.course.plain), Verdict::of(Status::Unsolvable));
    } else if let Some((path, cost)) = findings.solution.filter(|_| status == Status::Solved) {
        // A fault on the way is for the search itself to meet.
        if let Ok(real) = with_variable(run, (&path, &compiled), variable) {
            run.offer_if_sound(real)?;
        }
        run.is_final = run.cheapest() == Some(cost);
        run.findings.bound = run.findings.bound.max(cost);
    }
    let is_given_up = matches!(status, Status::Solved | Status::Limit(Limit::Memory));
    if run.is_final || !(is_given_up || run.configuration.is_quick()) {
        run.inner_lack = lack;
        let name = &variable.label;
        run.note(format!(
            "`{name}` only keeps count of the moves, so the search went on without it."
        ));
        run.course.notes.extend(notes);
        run.used.extend(used.into_iter().chain([Reduction::Bookkeeping]));
    }
    Ok(status)
}

impl Technique for WithoutBookkeeping {
    fn due(&self, run: &Run) -> Option<u64> {
        (!self.has_tried && run.course.plain.program.is_some()).then(|| run.after(WAIT))
    }

    fn take_turn(&mut self, run: &mut Run) -> Turn {
        self.has_tried = true;
        let stop = run.stop_for(&run.course.plain);
        let resources = Resources { stop, ..run.resources.clone() };
        let Some((searched, dropped)) = run.job.drive_without_bookkeeping(resources) else {
            return Ok(());
        };
        let status = match searched {
            Ok(searched) => learn(run, searched, dropped)?,
            Err(Abort::Stopped(status)) => status,
            Err(Abort::Refused(_)) => return Ok(()),
        };
        // In a quick run, its next turn is longer.
        self.has_tried = status != Status::Limit(Limit::Time);
        match status {
            Status::Limit(_) | Status::Interrupted if !run.is_final => Err(status.into()),
            _ => Ok(()),
        }
    }
}
