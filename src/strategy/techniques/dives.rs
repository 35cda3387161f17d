//! A solution that costs no more than the bound is a cheapest one, however it is found. Where the
//! bound has stood still for long, a few dives may find one among the very many states that tie.

use std::sync::Arc;

use crate::search::dive::Dive;
use crate::search::engine::Procedure;
use crate::search::limits::Ending;
use crate::search::verdict::Halt;
use crate::strategy::configuration::Configuration;
use crate::strategy::reduction::Reduction;
use crate::strategy::run::{Run, Solution};
use crate::strategy::technique::{Declaration, Technique, Turn};

pub const DECLARATION: Declaration =
    Declaration::reduction::<Dives>(Reduction::Dives, Configuration::is_free_to_search);

pub fn conclude(run: &mut Run, dive: &str) {
    run.note(format!("{dive} found a solution that costs no more than the bound."));
    run.used.push(Reduction::Dives);
    run.is_final = true;
}

/// The dives get one part in so many of the effort. IDA* takes far less time for a state than they do.
const SHARE: u64 = 40;
/// Where the first estimate has never had to rise, it is likely to be the cost.
const SHARE_AT_FIRST_BOUND: u64 = 8;
const SHARE_BESIDE_DEPTH_FIRST: u64 = 2000;
const MOST_EXPANSIONS: u64 = 200_000;

#[derive(Default)]
struct Dives {
    /// The effort and the bound at its last turn.
    last: Option<(u64, u64)>,
}

impl Technique for Dives {
    fn due(&self, run: &Run) -> Option<u64> {
        let is_informed = !run.course.approach.compiled.estimator.is_blind();
        let due = self
            .last
            .map_or(run.after(100_000), |(effort, _)| effort.saturating_mul(2).max(effort + 1));
        (is_informed && run.plan().procedure != Procedure::Bidirectional).then_some(due)
    }

    fn take_turn(&mut self, run: &mut Run) -> Turn {
        let bound = run.findings.bound;
        let earlier = self.last.replace((run.effort, bound)).map(|it| it.1);
        if earlier != Some(bound) && run.first_estimate() < bound {
            return Ok(());
        }
        let (compiled, seed) = (Arc::clone(&run.course.approach.compiled), run.effort);
        let share = match run.plan().procedure.is_depth_first() {
            true => SHARE_BESIDE_DEPTH_FIRST,
            false if run.first_estimate() >= bound => SHARE_AT_FIRST_BOUND,
            false => SHARE,
        };
        let effort = run.effort.saturating_mul(run.resources.schedule.leniency.pow(2));
        let allowed = (effort / share).min(MOST_EXPANSIONS) / run.price();
        let (found, stats) = run.watched(&compiled, false, |run, watch| {
            let space = &mut compiled.reduced(run.instance);
            let mut dive = Dive::new(space, bound, seed);
            (
                dive.run(&compiled.reduced_start(run.instance), &mut watch.pausing_after(allowed)),
                dive.stats,
            )
        });
        run.count(stats);
        match found {
            Ok(Some(path)) => {
                let path = compiled.in_real_states(run.instance, path)?;
                let cost = path.cost();
                run.offer(Solution { compiled, path, cost });
                conclude(run, "A dive");
                Ok(())
            }
            Err(Halt::Stopped(Ending::Over(status))) => Err(status.into()),
            // A fault in the rules is for the search itself to meet.
            Ok(None) | Err(_) => Ok(()),
        }
    }
}
