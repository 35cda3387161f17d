//! Ways to tell whether another way of searching would be better, before the search is given up for it.

use super::Instance;
use super::compiled::Compiled;
use super::run::Run;
use crate::heuristics::Resources;
use crate::search::Status;
use crate::search::engine::Procedure;
use crate::search::limits::Ending;
use crate::search::space::{FORBIDDEN, MAX_COST, Space, Successors};
use crate::source::wording::{count, grouped};

/// The expansions, to within a twentieth of those `allowed`, in which a search from the start ends
/// or shows that nothing costs less than the `bound`.
pub fn expansions_to_reach(
    (instance, resources): (&dyn Instance, &Resources),
    (compiled, procedure): (&Compiled, Procedure),
    bound: u64,
    allowed: u64,
) -> Option<u64> {
    let (mut run, stride) = (Run::new(instance, resources.clone(), 1), allowed.div_ceil(20).max(1));
    run.is_trial = true;
    let limits = crate::search::Limits { nodes: None, ..run.limits_left(compiled) };
    let verdict = run.search(compiled, procedure, &limits, stride, &mut |reached, stats| {
        (reached < bound && stats.expanded < allowed).then_some(stats.expanded + stride)
    });
    let verdict = verdict.ok()?;
    let is_over = matches!(verdict.ending, Ending::Over(Status::Solved | Status::Unsolvable));
    (is_over || verdict.findings.bound >= bound).then_some(verdict.stats.expanded)
}

/// Whether one heuristic's estimates are higher than another's, along a random walk from the start.
pub fn is_better(instance: &dyn Instance, compiled: &Compiled, than: &Compiled) -> bool {
    const STEPS: usize = 40;
    let (mut spaces, mut totals) = ([compiled, than].map(|it| instance.space(it)), [0u128; 2]);
    let (start, mut random) = (than.pack(instance.start()), fastrand::Rng::with_seed(0));
    let (mut state, mut successors) = (start.clone(), Successors::default());
    for _ in 0..STEPS {
        let states = [compiled.pack(&than.layout.codes(&state)), state.clone()];
        for ((total, space), state) in totals.iter_mut().zip(&mut spaces).zip(&states) {
            *total += u128::from(space.estimate(state).unwrap_or(0).min(MAX_COST));
        }
        let _a_fault_is_for_the_search = spaces[1].expand(&state, 0, &mut successors);
        let next = successors.records(state.len()).take(100).map(|(_, _, next)| next);
        let next = next.filter(|it| spaces[1].estimate(it).is_ok_and(|it| it != FORBIDDEN));
        state = random.choice(next.collect::<Vec<_>>()).unwrap_or(&start).to_vec();
    }
    totals[0] > totals[1]
}

/// What came of a trial against a search that had `expanded` so many states.
pub fn judgement(what: &str, took: Option<u64>, expanded: u64) -> String {
    match took {
        Some(took) => format!(
            "{what} got as far in {} as the search before it had in {}.",
            count(took, "expansion"),
            grouped(expanded)
        ),
        None => format!("{what} was tried, and did not save enough."),
    }
}
