//! A puzzle in which moves only flip cells or turn dials is solved as equations, with no search.

use std::sync::Arc;

use crate::analysis::equations::Equations;
use crate::search::Status;
use crate::search::limits::Abort;
use crate::search::space::Path;
use crate::search::verdict::Verdict;
use crate::search::watch::Watch;
use crate::source::Diagnostic;
use crate::source::wording::count;
use crate::strategy::compiled::Walk;
use crate::strategy::configuration::Configuration;
use crate::strategy::reduction::Reduction;
use crate::strategy::run::{Run, Solution};
use crate::strategy::technique::{Declaration, Technique, Turn};

pub const DECLARATION: Declaration = Declaration::reduction::<Elimination>(
    Reduction::Elimination,
    Configuration::is_free_to_find_one,
);

/// The most solutions, and the most sets of unknowns of one size, that are gone through.
const MOST_SOLUTIONS: f64 = 3e8;
const MOST_SETS: f64 = 3e8;

#[derive(Clone, Default)]
struct Elimination {
    /// Once the rules have been looked at.
    applies: Option<bool>,
    has_had_turn: bool,
}

impl Technique for Elimination {
    fn due(&self, run: &Run) -> Option<u64> {
        let is_wanted = |applies: bool| (applies && !self.has_had_turn).then_some(0);
        let first = if run.configuration.is_quick() { 0 } else { run.analysis_due() };
        self.applies.map_or(Some(first), is_wanted)
    }

    fn take_turn(&mut self, run: &mut Run) -> Turn {
        let instance = run.instance;
        let equations = instance.analyses().ok().and_then(|it| it.equations());
        (self.applies, self.has_had_turn) = (Some(equations.is_some()), true);
        let Some(equations) = equations else { return Ok(()) };
        let (modulus, (size, free)) = (equations.modulus, equations.size());
        let (size, free) = (count(size, "equation"), count(free, "free choice"));
        let what = if modulus == 2 { "flips cells" } else { "adds fixed amounts" };
        let sentence = format!(
            "Every move only {what}, so a solution solves {size} modulo {modulus}, with {free}."
        );
        if !run.course.notes.contains(&sentence) {
            run.note(sentence);
        }

        let (target, stop) = (equations.target(instance.start()), run.resources.stop.clone());
        let mut verdict = Verdict::of(Status::Unsolvable);
        if let Some(any) = equations.any_solution(&target) {
            let Some(best) = cheapest(run, equations, &target, any, &mut Watch::new(&stop))? else {
                return Ok(());
            };
            (verdict.ending, verdict.findings.solution) =
                (Status::Solved.into(), Some(played(run, equations, &best)?));
        }
        let compiled = Arc::clone(&run.course.plain);
        run.count(verdict.stats);
        run.learn_optimal(&compiled, verdict);
        run.used.push(Reduction::Elimination);
        run.trusts_formulas = false;
        Ok(())
    }

    fn copy(&self) -> Option<Box<dyn Technique>> {
        Some(Box::new(Elimination { has_had_turn: false, ..*self }))
    }
}

/// `None` if there are too many solutions to tell. The run still gains a bound, and a quick one a solution.
fn cheapest(
    run: &mut Run,
    equations: &Equations,
    target: &[u8],
    any: Vec<u8>,
    watch: &mut Watch,
) -> Result<Option<Vec<u8>>, Abort<Diagnostic>> {
    let is_few = equations.solution_count() <= MOST_SOLUTIONS;
    if is_few && (!run.configuration.is_quick() || run.best.is_some()) {
        return Ok(Some(equations.cheapest(any, watch)?));
    }
    let good = if is_few { any } else { equations.good_solution(target, any, watch)? };
    if run.configuration.is_quick() {
        let (compiled, (path, cost)) =
            (Arc::clone(&run.course.plain), played(run, equations, &good)?);
        run.offer(Solution { compiled, path, cost });
        run.used.push(Reduction::Elimination);
    }
    if is_few {
        return Ok(Some(equations.cheapest(good, watch)?));
    }
    let Some(each) = equations.cost_of_each() else { return Ok(None) };
    // A turn that was cut short goes on from the bound that it came to, unless that may be wrong.
    let least = if run.trusts_formulas { 0 } else { run.findings.bound.div_ceil(each) };
    for size in least..equations.cost(&good) / each {
        if equations.sets_of(size as usize) > MOST_SETS {
            return Ok(None);
        } else if let found @ Some(_) = equations.with_at_most(size as usize, target, watch)? {
            return Ok(found);
        }
        run.findings.bound = run.findings.bound.max((size + 1) * each);
    }
    Ok(Some(good))
}

/// As far as its first goal, since free moves may pass one.
fn played(run: &Run, equations: &Equations, solution: &[u8]) -> Result<(Path, u64), Diagnostic> {
    let mut walk = Walk::new(run.instance, &run.course.plain);
    for wanted in equations.operators(solution) {
        if !walk.is_at_goal()? {
            walk.step(|id, _| id == wanted)?;
        }
    }
    let cost = walk.path.cost();
    Ok((walk.path, cost))
}
