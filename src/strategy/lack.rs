//! What a run that has stopped at a limit lacked, and what might help.

use super::configuration::Growth;
use super::run::Run;

/// A briefer search says nothing of its estimate.
const TELLING_EFFORT: u64 = 100_000;

/// Whether a list that grows may be what tells all paths apart.
fn keeps_history(run: &Run) -> bool {
    run.course.is_tree && run.instance.variables().iter().any(|it| it.padding.is_some())
}

pub fn lack(run: &Run) -> Option<&'static str> {
    let compiled = &run.course.approach.compiled;
    if run.configuration.growth == Growth::Fixed || run.configuration.counts() {
        return None;
    } else if run.inner_lack.is_some() {
        return run.inner_lack;
    } else if run.has_unproved_solution {
        return Some(
            "A solution was found, but it was not shown to be a cheapest one. A higher limit may do that.",
        );
    } else if run.effort < run.after(TELLING_EFFORT) {
        let is_waiting =
            run.configuration.growth == Growth::FromNothing && compiled.estimator.is_blind();
        return is_waiting.then_some(
            "It stopped before it had tried every estimate, so a higher limit may help a lot.",
        );
    } else if keeps_history(run) {
        return Some(
            "No state was reached twice. If a list records the moves so far, keeping only what matters of it, such as a set and the last item, would help.",
        );
    } else if compiled.estimator.is_blind() {
        return Some(
            "No estimate was found for this goal, so the search was blind. One of your own, in `[heuristics]`, would help.",
        );
    }
    Some(match run.findings.bound <= run.first_estimate() {
        true => {
            "Very many states look as good as the start. An `[avoid]` for those that lead nowhere would help."
        }
        false => {
            "The estimate falls short of the true cost. A closer one, in `[heuristics]`, would help."
        }
    })
}
